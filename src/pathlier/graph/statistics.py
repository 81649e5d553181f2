"""How closely a pathway's graphs follow the outcome: the statistic that permutations and random sets test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import logit

from pathlier.data.arrays import Floats, Ints
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.labels import SplitLabels, Tally, mean_over_splits, recentring, residuals
from pathlier.graph.propagation import PathwayGraphs
from pathlier.inference.permutations import permute
from pathlier.parallel import slices

_BLOCK_SAMPLES = 128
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
        strengths: Under every permutation.
        concordances: Under all of them, or under enough for their mean.
    """

    strengths: Floats
    concordances: Floats


class NeighbourStatistic:
    """Leaves out one patient at a time, and scores her by her neighbours' residuals: `W r`.

    The strength is `r'W r` as a z-score. It needs no splits, and all permutations are one matrix product.
    """

    def __init__(self, inputs: GraphInputs, seed: int) -> None:
        design, everyone = inputs.design, np.arange(len(inputs.design), dtype=np.int32)
        gaps = inputs.gaps if inputs.options.is_adjusted else inputs.gaps[:, :0]
        nuisance = replace(design, covariates=np.hstack([design.covariates, gaps]))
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
        self._observed = self._labellings(slice(1))
        self._few = self._labellings(slice(2 + _CELLS_FOR_A_MEAN // len(design)))
        self.rows = self._residuals[0].size // 2

    def standing(self, graphs: PathwayGraphs) -> Standing:
        return self._standing(NeighbourGraph(graphs.edges(), self._patients))

    def test(self, graphs: PathwayGraphs) -> tuple[Standing, Shuffled]:
        graph = NeighbourGraph(graphs.edges(), self._patients)
        return self._standing(graph), Shuffled(self.strengths(graph), self._concordances(graph, self._few))

    def strengths(self, graph: NeighbourGraph) -> Floats:
        """Targets x labellings, the observed one first."""
        return graph.z_scores(graph.quadratic_forms(self._residuals))

    def concordances(self, graphs: PathwayGraphs) -> Floats:
        """Targets x labellings, the observed one first."""
        graph, parts = NeighbourGraph(graphs.edges(), self._patients), slices(len(self._orders), 128)
        return np.hstack([self._concordances(graph, self._labellings(part)) for part in parts])

    def _standing(self, graph: NeighbourGraph) -> Standing:
        labels, shifts = self._observed.values[:, 0], self._observed.recentring[:, 0]
        scores = graph.scores(labels, shifts)
        forms = np.vecdot(scores - shifts * graph.degrees, labels)
        tally = Tally.of(scores, self._pairs)
        return Standing(graph.z_scores(forms), tally.concordance, tally.influence(self._patients))

    def _concordances(self, graph: NeighbourGraph, labellings: _Labellings) -> Floats:
        # Moving each score to the sample whose outcome it met lets all permutations share one list of pairs.
        scores = graph.scores(labellings.values, labellings.recentring)
        return Tally.of(np.take_along_axis(scores, labellings.inverse[None], axis=2), self._pairs).concordance

    def _labellings(self, part: slice) -> _Labellings:
        values = np.ascontiguousarray(self._residuals[..., part].transpose(1, 2, 0))
        shifts = np.array([recentring(each, np.ones(each.shape, bool), self._patients) for each in values])
        return _Labellings(values, shifts, np.argsort(self._orders[part], axis=1, kind="stable"))


class _Labellings(NamedTuple):
    """Targets x labellings x samples, twice, and the inverse of each labelling's permutation."""

    values: Floats
    recentring: Floats
    inverse: Ints


class NeighbourGraph:
    """Symmetric edges, without those that join the samples of one patient."""

    def __init__(self, edges: Floats, patients: Ints) -> None:
        has_repeats = np.bincount(patients).max() > 1
        self._edges = edges * (patients[:, None] != patients) if has_repeats else edges
        self.degrees = self._edges @ np.ones(len(edges), edges.dtype)

    def scores(self, labels: Floats, recentring: Floats) -> Floats:
        """The sum of each sample's neighbours' labels (... x samples), centred without her own."""
        sums: Floats = (labels.reshape(-1, len(self._edges)) @ self._edges).reshape(labels.shape)
        return sums + recentring * self.degrees

    def quadratic_forms(self, labels: Floats) -> Floats:
        """`r'W r` for labels that are samples x ..., from the upper triangle alone."""
        columns = labels.reshape(len(labels), -1)
        forms = np.zeros(columns.shape[1])
        for rows in slices(len(columns), _BLOCK_SAMPLES):
            band = self._edges[rows, rows.start :].copy()
            band[:, : len(band)] /= 2
            forms += 2 * np.einsum("sl,sl->l", band @ columns[rows.start :], columns[rows])
        return forms.reshape(labels.shape[1:])

    def z_scores(self, forms: Floats) -> Floats:
        """Quadratic forms of standardised labels, by their mean and SD under free permutations."""
        n, degrees = len(self._edges), self.degrees.astype(np.float64)
        squares, total = np.vecdot(self._edges, self._edges).sum(dtype=np.float64), degrees.sum()
        variance = 2 * (squares - 2 * degrees @ degrees / (n - 2) + total**2 / (n - 1) / (n - 2))
        z_scores: Floats = (forms + total / (n - 1)) / (
            np.sqrt(variance) if variance > 1e-5 * squares else np.inf
        )
        return z_scores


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
        return self.standing(graphs), Shuffled(_strength(concordances), concordances)

    def concordances(self, graphs: PathwayGraphs) -> Floats:
        """Targets x labellings, the observed one first. One that no split can score gets 0.5."""
        means = [mean_over_splits(each.tally(graphs.fit(each).scores).concordance) for each in self._blocks]
        return np.nan_to_num(np.hstack(means), nan=0.5).reshape(self._shape)


Statistic: TypeAlias = NeighbourStatistic | RefittedStatistic


def statistic_of(inputs: GraphInputs, seed: int) -> Statistic:
    return (RefittedStatistic if inputs.options.is_refitted else NeighbourStatistic)(inputs, seed)


def _strength(concordances: Floats) -> Floats:
    """Log odds, which keep the order of concordances and stay finite at 0 and 1."""
    log_odds: Floats = logit(0.002 + 0.996 * concordances)
    return 4 * log_odds
