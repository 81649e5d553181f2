"""How closely a pathway's graphs follow the outcome: the statistic that permutations and random sets test."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from pathlier.data.arrays import Floats, Ints
from pathlier.data.outcomes.regression import with_bends
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.labels import SplitLabels, Tally, mean_over_splits, recentring, residuals
from pathlier.graph.propagation import PathwayGraphs
from pathlier.inference.permutations import permute
from pathlier.parallel import slices

_LABELLINGS_AT_ONCE = 512
_REFITTED_ROWS = 256
# The mean concordance of B permutations of n samples has an error near 0.7 / sqrt(B n).
_CELLS_FOR_A_MEAN = 10_000


class Standing(NamedTuple):
    """One gene set under the observed outcome. Each array leads with the targets.

    Attributes:
        strength: What is compared with random sets. Larger is stronger.
        concordance: Of held-out scores.
        influence: Targets x patients: how far each moves that concordance.
    """

    strength: Floats
    concordance: Floats
    influence: Floats


class Shuffled(NamedTuple):
    """Targets x labellings, the observed one first.

    Attributes:
        agreements: What the permutation test compares.
        strengths: As in `Standing`.
        concordances: Only enough of the labellings for their mean.
    """

    agreements: Floats
    strengths: Floats
    concordances: Floats


class NeighbourStatistic:
    """Leaves out one patient at a time, and scores her by her neighbours' residuals: `W r`.

    It needs no splits, and all permutations are one matrix product. They compare the correlation of `W r`
    with `r`, which finds a weak direction beside a pathway's main ones. The strength is `r'W r` as a z-score,
    which still tells gene sets apart where all of them predict almost perfectly.
    """

    def __init__(self, inputs: GraphInputs, seed: int) -> None:
        design, everyone = inputs.design, np.arange(len(inputs.design), dtype=np.int32)
        gaps = inputs.gaps if inputs.options.is_adjusted else inputs.gaps[:, :0]
        nuisance = replace(design, covariates=np.hstack([with_bends(design.covariates), gaps]))
        self._patients, self._pairs = design.patients, inputs.labels.pairs
        self._orders = np.vstack([everyone, permute(nuisance, inputs.options.permutations, seed)])
        # Samples x targets x labellings. Permuted residuals would follow the covariates by chance.
        self._residuals = np.empty(
            (len(design), len(self._pairs), len(self._orders)), inputs.options.precision
        )
        for target, own in enumerate(residuals(design, design.response.targets, gaps, everyone)):
            for part in slices(len(self._orders), 1024):
                permuted = nuisance.adjusted(own[self._orders[part]]).round(10)
                self._residuals[:, target, part] = permuted.T / np.maximum(permuted.std(axis=1), 1e-300)
        self._observed = np.ascontiguousarray(self._residuals[..., 0].T)
        self._recentring = recentring(self._observed, np.ones(self._observed.shape, bool), self._patients)
        self.rows = self._residuals[0].size

    def standing(self, graphs: PathwayGraphs) -> Standing:
        return self._standing(NeighbourGraph(graphs.edges(), self._patients))

    def test(self, graphs: PathwayGraphs) -> tuple[Standing, Shuffled]:
        graph = NeighbourGraph(graphs.edges(), self._patients)
        operator, few = graph.operator(), slice(2 + _CELLS_FOR_A_MEAN // len(self._patients))
        agreements, forms = self.agreements(operator)
        shuffled = Shuffled(agreements, forms / graph.null_sd, self._concordances(operator, few))
        return self._standing(graph), shuffled

    def agreements(self, operator: Floats) -> Floats:
        """2 x targets x labellings: how the scores correlate with the residuals, and their inner product."""
        columns = self._residuals.reshape(len(operator), -1)
        figures, least = np.empty((2, columns.shape[1])), 1e-8 * np.vdot(operator, operator) + 1e-30
        for part in slices(columns.shape[1], _LABELLINGS_AT_ONCE):
            scores = operator @ columns[:, part]
            products = np.einsum("sl,sl->l", scores, columns[:, part])
            squares = np.einsum("sl,sl->l", scores, scores).astype(np.float64)
            figures[:, part] = products / np.sqrt(len(operator) * (squares + least)), products
        return figures.reshape(2, *self._residuals.shape[1:])

    def concordances(self, graphs: PathwayGraphs) -> Floats:
        """Targets x labellings, the observed one first."""
        operator = NeighbourGraph(graphs.edges(), self._patients).operator()
        return np.hstack([self._concordances(operator, part) for part in slices(len(self._orders), 128)])

    def _standing(self, graph: NeighbourGraph) -> Standing:
        scores = graph.scores(self._observed, self._recentring)
        tally, strength = (
            Tally.of(scores, self._pairs),
            np.vecdot(scores, self._observed, dtype=np.float64) / graph.null_sd,
        )
        return Standing(strength, tally.concordance, tally.influence(self._patients))

    def _concordances(self, operator: Floats, labellings: slice) -> Floats:
        scores = np.tensordot(self._residuals[..., labellings], operator, (0, 1))
        # Moving each score to the sample whose outcome it met lets all permutations share one list of pairs.
        inverse = np.argsort(self._orders[labellings], axis=1)
        return Tally.of(np.take_along_axis(scores, inverse[None], axis=2), self._pairs).concordance


class NeighbourGraph:
    """Symmetric edges, without those that join the samples of one patient."""

    def __init__(self, edges: Floats, patients: Ints) -> None:
        self._own = np.diag_indices(len(edges))
        if np.bincount(patients).max() > 1:
            self._own = np.nonzero(patients[:, None] == patients)
            edges = edges.copy()
            edges[self._own] = 0
        self._edges, self._patients, self._degrees = edges, patients, edges @ np.ones(len(edges), edges.dtype)

    def scores(self, labels: Floats, recentring: Floats) -> Floats:
        """Rows x samples: the sum of each sample's neighbours' labels, centred without her own."""
        scores: Floats = labels @ self._edges + recentring * self._degrees
        return scores

    def operator(self) -> Floats:
        """The matrix that gives `scores` from a column of centred labels of every sample."""
        operator, others = self._edges.copy(), len(self._edges) - np.bincount(self._patients)[self._patients]
        operator[self._own] = (self._degrees / others)[self._own[0]]
        return operator

    @cached_property
    def null_sd(self) -> float:
        """The SD, under free permutations, of the inner product of standardised labels with their scores."""
        n, degrees = len(self._edges), self._degrees.astype(np.float64)
        squares, total = np.vecdot(self._edges, self._edges).sum(dtype=np.float64), degrees.sum()
        variance = 2 * (squares - 2 * degrees @ degrees / (n - 2) + total**2 / (n - 1) / (n - 2))
        return float(np.sqrt(variance)) if variance > 1e-5 * squares else np.inf


class RefittedStatistic:
    """The mean test concordance of the whole procedure, run again for each permutation."""

    def __init__(self, inputs: GraphInputs, seed: int) -> None:
        design, options, splits = inputs.design, inputs.options, inputs.splits.permuted
        orders = np.vstack([np.arange(len(design)), permute(design, options.permutations, seed)])
        targets = [target.take(order) for target in design.response.targets for order in orders]
        self._labels, self._shape = inputs.labels, (len(design.response.targets), len(orders))
        self._blocks: Sequence[SplitLabels] = [
            SplitLabels(design, splits, options, inputs.gaps, targets=targets[part])
            for part in slices(len(targets), max(_REFITTED_ROWS // len(splits), 1))
        ]
        self.rows = len(targets) * len(splits)

    def standing(self, graphs: PathwayGraphs) -> Standing:
        tally = self._labels.tally(graphs.fit(self._labels).scores)
        mean = mean_over_splits(tally.concordance)
        return Standing(_strength(mean), mean, tally.pooled().influence(self._labels.patients))

    def test(self, graphs: PathwayGraphs) -> tuple[Standing, Shuffled]:
        concordances = self.concordances(graphs)
        return self.standing(graphs), Shuffled(concordances, _strength(concordances), concordances)

    def concordances(self, graphs: PathwayGraphs) -> Floats:
        """Targets x labellings, the observed one first. One that no split can score gets 0.5."""
        means = [mean_over_splits(each.tally(graphs.fit(each).scores).concordance) for each in self._blocks]
        return np.nan_to_num(np.hstack(means), nan=0.5).reshape(self._shape)


type Statistic = NeighbourStatistic | RefittedStatistic


def statistic_of(inputs: GraphInputs, seed: int) -> Statistic:
    return (RefittedStatistic if inputs.options.is_refitted else NeighbourStatistic)(inputs, seed)


def _strength(concordances: Floats) -> Floats:
    """Log odds, which keep the order of concordances and stay finite at 0 and 1."""
    log_odds: Floats = logit(0.002 + 0.996 * concordances)
    return 4 * log_odds
