"""Whether a pathway predicts better than random genes, by a margin that would hold in other patients.

Every random set copies some pathway's size and layer coverage, and serves all pathways of like size. What is
left of the difference in size is taken out by regression. Together they stand for decoy collections.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import ndtri

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.graph.inputs import GraphInputs, Members
from pathlier.graph.statistics import Standing, Statistic
from pathlier.inference.adjustment import LEVEL, permutation_p, tie_floor
from pathlier.inference.decoys import decoy_fdr
from pathlier.inference.random_sets import compositions, gene_classes
from pathlier.inference.seeds import stream
from pathlier.parallel import Jobs, run_chunks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LEAST_RANDOM_SETS = 19

# Sets are of like size if, in every layer, their gene counts plus the padding are within this ratio.
_LIKE_RATIO = 1.6
_PADDING = 3
_LEAST_SPREAD = 0.1
_TAIL_SHARE = 0.1
_LEAST_TAIL_SCALE = 0.3
_LEAST_DECOYS = 1e-3  # a fitted tail cannot be trusted without end


class Specificity(NamedTuple):
    """Pathways x targets.

    Attributes:
        strength, concordance: The means of random sets of the pathway's size.
        excess: How many of their SDs the pathway's strength lies above that mean.
        advantage, advantage_error: Its concordance less theirs, and the standard error of that over patients.
        decoys: How many rows of a decoy collection's table have as large an excess, on average.
    """

    strength: Floats
    concordance: Floats
    excess: Floats
    p_value: Floats
    advantage: Floats
    advantage_error: Floats
    decoys: Floats

    @classmethod
    def blank(cls, shape: Sequence[int]) -> Specificity:
        return cls(*np.full((len(cls._fields), *shape), np.nan))

    def advantage_limits(self) -> tuple[Floats, Floats]:
        margin = ndtri(1 - LEVEL / 2) * self.advantage_error
        return self.advantage - margin, self.advantage + margin

    def q_values(self, p_adjusted: Floats) -> Floats:
        """The false discovery rate, or 1 for a row that fails the permutation test or has no advantage."""
        passes = (p_adjusted <= LEVEL) & (self.advantage_limits()[0] > 0)
        excess = np.where(np.isnan(p_adjusted), np.nan, self.excess)
        return decoy_fdr(excess.ravel(), passes.ravel(), self.decoys.ravel()).reshape(excess.shape)


class RandomPool:
    """Random sets for the rows of `membership`, at least `count` of like size for each.

    Pathways with the same size in every layer are of one kind, and a kind's place is its log sizes.
    """

    def __init__(
        self,
        inputs: GraphInputs,
        statistic: Statistic,
        membership: csr_array,
        count: int,
        seed: int,
        jobs: Jobs,
    ) -> None:
        counted = [
            [layer.size(rows) for layer, rows in zip(inputs.layers, members, strict=True)]
            for members in inputs.all_members(membership)
        ]
        sizes, first, self._kinds = np.unique(counted, axis=0, return_index=True, return_inverse=True)
        self._places = np.where(sizes > 0, np.log(sizes + _PADDING), -1.0)
        self._copied, self._is_large_enough = _share_out(self._places, count), count >= LEAST_RANDOM_SETS
        drawn = _draw(inputs, membership[first], sizes, self._copied, seed)
        chunks = inputs.batches(drawn, len(inputs.labels) if inputs.options.is_refitted else 0)
        outputs = run_chunks(
            _standings, (inputs, statistic), chunks, jobs=jobs, label="Random gene sets", holds_gil=True
        )
        self._standing = Standing(*map(np.concatenate, zip(*outputs, strict=True)))

        strengths, concordances, influences = self._standing
        self._nulls = [self._moved(kind, strengths) for kind in range(len(sizes))]
        means, averaging = np.array([null.mean(axis=0) for null in self._nulls]), self._averaging()
        self._means = Standing(
            means, (averaging @ concordances).clip(0, 1), np.tensordot(averaging, influences, 1)
        )
        self._spreads = np.maximum([null.std(axis=0) for null in self._nulls], _LEAST_SPREAD)
        self._excesses = (strengths - means[self._copied]) / self._spreads[self._copied]

    def compare(self, pathways: Standing) -> Specificity:
        """`pathways` has an entry for each row of the membership, or for sets of just the same sizes."""
        strength, concordance, influence = (each[self._kinds] for each in self._means)
        excess = (pathways.strength - strength) / self._spreads[self._kinds]
        p_values = [
            permutation_p(np.count_nonzero(self._nulls[kind] >= floor, axis=0), len(self._nulls[kind]))
            for kind, floor in zip(self._kinds, tie_floor(pathways.strength), strict=True)
        ]
        shares = tail_share(excess, self._excesses, self._pathways_served())
        return Specificity(
            strength,
            concordance,
            excess,
            np.array(p_values),
            pathways.concordance - concordance,
            np.linalg.norm(pathways.influence - influence, axis=2).astype(np.float64),
            np.maximum(excess.size * shares, _LEAST_DECOYS if self._is_large_enough else excess.size),
        )

    def concordances(self, row: int) -> Floats:
        """Targets x the random sets of one pathway, moved to its size."""
        return self._moved(self._kinds[row], self._standing.concordance).T.clip(0, 1)

    def _averaging(self) -> Floats:
        """Kinds x random sets: the weights that give the mean of a kind's sets, moved to its size."""
        weights = np.zeros((len(self._places), len(self._copied)), np.float32)
        for kind, row in enumerate(weights):
            alike, offsets, trend = self._regression(kind)
            row[alike] = 1 / len(offsets) - offsets.mean(axis=0) @ trend
        return weights

    def _pathways_served(self) -> Floats:
        """How many pathways each random set stands for, so that together they match the collection."""
        served = np.zeros(len(self._copied))
        for place, pathways in zip(self._places, np.bincount(self._kinds), strict=True):
            alike = _are_alike(self._places - place)[self._copied]
            served[alike] += pathways / np.count_nonzero(alike)
        return served

    def _regression(self, kind: int) -> tuple[Bools, Floats, Floats]:
        """A kind's random sets, how their sizes differ from its own, and what gives a trend in those."""
        offsets = self._places[self._copied] - self._places[kind]
        offsets = offsets[alike := _are_alike(offsets)]
        centred = offsets - offsets.mean(axis=0)
        # The ridge leaves alone any direction in which the sizes hardly vary.
        trend = np.linalg.solve(centred.T @ centred + 0.1 * np.eye(offsets.shape[1]), centred.T)
        return alike, offsets, trend

    def _moved(self, kind: int, values: Floats) -> Floats:
        alike, offsets, trend = self._regression(kind)
        moved: Floats = values[alike] - offsets @ (trend @ values[alike])
        return moved


def tail_share(excess: Floats, decoys: Floats, weights: Floats) -> Floats:
    """The weighted share of `decoys` (sets x targets) that reach each excess.

    A large collection needs far smaller shares than the draws can show, so an exponential tail is fitted to
    the top tenth. It is longer than a normal one, as are the tails of small sets.
    """
    order = np.argsort(decoys, axis=None)
    values, weights = decoys.ravel()[order], np.repeat(weights, decoys.shape[1])[order]
    beyond = np.cumsum(weights[::-1])[::-1] / weights.sum()
    start = int(np.count_nonzero(beyond >= _TAIL_SHARE)) - 1
    scale = max(np.average(values[start:], weights=weights[start:]) - values[start], _LEAST_TAIL_SCALE)
    counted = beyond[np.searchsorted(values, excess).clip(max=start)]
    shares: Floats = counted * np.exp(-(excess - values[start]).clip(0) / scale)
    return shares


def stacked(standings: Sequence[Standing]) -> Standing:
    return Standing(*map(np.array, zip(*standings, strict=True)))


def _are_alike(offsets: Floats) -> Bools:
    alike: Bools = np.abs(offsets).max(axis=1) <= np.log(_LIKE_RATIO)
    return alike


def _share_out(places: Floats, count: int) -> Ints:
    """Which kind each random set copies, so that every kind has `count` sets of like size."""
    alike = np.array([_are_alike(places - place) for place in places], np.float32)
    copies = np.zeros(len(places), np.float32)
    while (lacking := np.maximum(count - alike @ copies, 0)).any():
        # Kinds of like size share their need, so the draws spread over the sizes and can show a trend.
        shares = lacking / np.maximum(alike @ np.sign(lacking), 1)
        copies += np.diff(np.ceil(np.cumsum(shares, dtype=float)), prepend=0)
    return np.repeat(np.arange(len(places)), copies.astype(np.intp))


def _draw(inputs: GraphInputs, kinds: csr_array, sizes: Ints, copied: Ints, seed: int) -> list[Members]:
    """Each set has its kind's gene count for every combination of layers, and no more loci."""
    rng, classes = stream(seed, "graph random sets"), gene_classes(inputs.coverage)
    pools = [np.flatnonzero(classes == code) for code in range(classes.max() + 1)]
    needed, drawn = compositions(kinds, classes), []
    for kind in copied:
        parts = [
            rng.choice(*each, replace=False) for each in zip(pools, needed[kind], strict=True) if each[1]
        ]
        layers = zip(inputs.layers, inputs.members(np.sort(np.hstack(parts))), sizes[kind], strict=True)
        drawn.append(tuple(layer.thinned(rows, size, rng) for layer, rows, size in layers))
    return drawn


def _standings(shared: tuple[GraphInputs, Statistic], sets: Sequence[Members]) -> Standing:
    inputs, statistic = shared
    return stacked([statistic.standing(inputs.graphs(members)) for members in sets])
