"""The permutation test: the whole procedure again, on the same splits, for each permuted labelling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.graph.cholesky import invert
from pathlier.graph.concordance import LANES, split_pair_wins
from pathlier.graph.inputs import GraphInputs, batches
from pathlier.graph.labels import SplitLabels, label_offsets, mean_over_splits, nuisance, pair_counts
from pathlier.graph.propagation import PathwayGraphs, candidate_settings
from pathlier.inference.adjustment import MaxStatistic, null_p
from pathlier.inference.permutations import permute
from pathlier.inference.splits import Split
from pathlier.parallel import Jobs, iter_chunks, slices

BINS = 100
_LINEAR_BLOCK = 8 * LANES


@dataclass(frozen=True)
class PermutationNull:
    """An entry per pathway, all NaN without permutations.

    Attributes:
        statistic: The mean AUC over the permuted splits.
        mean, upper: The mean and the 95th percentile of the same under permuted labels.
        histograms: Pathways x `BINS` from 0 to 1.
    """

    statistic: Floats
    mean: Floats
    upper: Floats
    p_value: Floats
    p_adjusted: Floats
    histograms: Ints


def permutation_test(
    inputs: GraphInputs, gene_sets: Sequence[Ints], seed: int, jobs: Jobs
) -> PermutationNull:
    """Each pathway's p-value, and Westfall and Young's adjustment of it."""
    count = inputs.options.permutations
    figures, histograms = np.full((5, len(gene_sets)), np.nan), np.zeros((len(gene_sets), BINS), np.intp)
    statistic, mean, upper, p_value, p_adjusted = figures
    if count:
        # The observed labels come first, so that they go through the very same arithmetic.
        labellings = np.vstack(
            [inputs.design.is_case, inputs.design.is_case[permute(inputs.design, count, seed)]]
        )
        observed, largest = np.empty(len(gene_sets)), np.full(count, -np.inf)
        for index, aucs in enumerate(labelling_aucs(inputs, gene_sets, labellings, jobs)):
            null = aucs[1:]
            statistic[index], mean[index], upper[index] = aucs[0], null.mean(), np.quantile(null, 0.95)
            p_value[index] = null_p(aucs[:1], null)[0]
            histograms[index] = histogram(null)
            # Nulls differ in spread between pathways, and in centre where a stratum or layer is tied to
            # the label. Standardising over all labellings alike keeps them exchangeable.
            standard = (aucs - aucs.mean()) / max(aucs.std(), 1e-6)
            observed[index] = standard[0]
            np.maximum(largest, standard[1:], out=largest)
        family = MaxStatistic(observed.max(keepdims=True), largest[None])
        p_adjusted[:] = np.maximum(family.p_adjusted(observed[None])[0], p_value)
    return PermutationNull(statistic, mean, upper, p_value, p_adjusted, histograms)


def histogram(aucs: Floats) -> Ints:
    return np.bincount(np.clip(aucs * BINS, 0, BINS - 1).astype(np.intp), minlength=BINS)


def labelling_aucs(
    inputs: GraphInputs, gene_sets: Sequence[Ints], labellings: Bools, jobs: Jobs
) -> Iterator[Floats]:
    """For each pathway in turn, the mean test AUC of every labelling, or 0.5 if no split can score it."""
    options, splits = inputs.options, inputs.splits.permuted
    blocks: Sequence[_LinearBlock | _RefittedBlock]
    if options.is_learned or options.precision == "float64":
        size = int(np.clip(1 / inputs.seconds(len(splits)), 16, 256))
        blocks = [_RefittedBlock(splits, labellings[part]) for part in slices(len(labellings), size)]
        seconds = inputs.seconds(size * len(splits)) / 4
    else:
        blocks = [_LinearBlock(inputs, splits, labellings[p]) for p in slices(len(labellings), _LINEAR_BLOCK)]
        seconds = inputs.seconds(min(len(labellings), _LINEAR_BLOCK) * len(splits) // 25)
    groups = batches(gene_sets, seconds)
    chunks = [(group, block) for group in groups for block in range(len(blocks))]
    outputs = iter_chunks(_run_block, (inputs, blocks), chunks, jobs=jobs, label="Graph permutations")
    while parts := list(islice(outputs, len(blocks))):
        yield from np.nan_to_num(np.hstack(parts), nan=0.5)


def _run_block(
    shared: tuple[GraphInputs, Sequence[_LinearBlock | _RefittedBlock]], chunk: tuple[Sequence[Ints], int]
) -> Floats:
    (inputs, blocks), (gene_sets, block) = shared, chunk
    return blocks[block].aucs(inputs, map(inputs.graphs, gene_sets))


@dataclass(frozen=True)
class _RefittedBlock:
    """Labellings for which everything is learned afresh."""

    splits: Sequence[Split]
    labellings: Bools

    def aucs(self, inputs: GraphInputs, pathways: Iterator[PathwayGraphs]) -> Floats:
        labels = SplitLabels(inputs.design, self.splits, inputs.options, labellings=self.labellings)
        aucs = np.array([labels.aucs(graphs.fit(labels).scores) for graphs in pathways])
        return mean_over_splits(aucs.reshape(len(aucs), len(self.splits), -1), axis=1)


class _LinearBlock:
    """Labellings that share one operator G = (I + L)^-1 for each pathway.

    With z the classes, H the nuisance indicators and b their offsets, a split's test scores are
    G[test, train] (z - H b)[train] = (G z)[test] - G[test, test] z[test] - G[test, train] H[train] b.
    One product G z serves every split, and what is left is a product over the test samples alone.
    """

    def __init__(self, inputs: GraphInputs, splits: Sequence[Split], labellings: Bools) -> None:
        self._count = len(labellings)
        labellings = np.pad(labellings, [(0, -self._count % LANES), (0, 0)])
        indicators = nuisance(inputs.design, None)
        self._is_case = np.ascontiguousarray(labellings.T)
        self._cases = self._is_case.astype(np.float32)
        self._pairs = np.array([pair_counts(labellings, split) for split in splits])
        self._indicators, self._splits = indicators.astype(np.float32), splits
        self._offsets = [
            label_offsets(indicators, split.train, labellings, inputs.options).T.astype(np.float32)
            for split in splits
        ]
        # The user's own splits may leave samples on neither side. They are taken out like test samples.
        everyone = np.arange(len(inputs.design))
        self._untrained = [np.r_[test, np.setdiff1d(everyone, np.r_[train, test])] for train, test in splits]

    def aucs(self, inputs: GraphInputs, pathways: Iterator[PathwayGraphs]) -> Floats:
        systems = (each.system(candidate_settings(each.layers, inputs.options)[0]) for each in pathways)
        return np.array([self._mean_aucs(invert(system)) for system in systems])

    def _mean_aucs(self, operator: Floats) -> Floats:
        np.fill_diagonal(operator, 0)  # it cancels, and would only cost precision
        whole, reach = operator @ self._cases, operator @ self._indicators
        largest, wins = reach.sum(axis=1).max(), np.empty(self._pairs.shape)
        # Fresh arrays of this size for each split would cost more in page faults than the copies do.
        rights, excesses = np.empty((2, len(whole) + reach.shape[1], whole.shape[1]), np.float32)
        for index, ((_, test), untrained) in enumerate(zip(self._splits, self._untrained, strict=True)):
            inner = operator.take(test, axis=0).take(untrained, axis=1)
            left = np.hstack([inner, reach[test] - inner @ self._indicators[untrained]])
            right = rights[: left.shape[1]]
            self._cases.take(untrained, axis=0, out=right[: len(untrained)], mode="clip")
            right[len(untrained) :] = self._offsets[index]
            excess = np.matmul(left, right, out=excesses[: len(test)])
            wins[index] = split_pair_wins(whole, excess, self._is_case, test, largest)
        return mean_over_splits(wins / self._pairs, axis=0)[: self._count]
