"""The calibrated pathway test: three statistics, one set of label permutations, and random gene sets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.inference.adjustment import LEVEL, MaxStatistic, permutation_p, tie_floor
from pathlier.inference.permutations import permute
from pathlier.inference.random_sets import gene_classes
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.specificity import compare_with_random_sets
from pathlier.outliers.statistics import SetStatistics, fit_statistics
from pathlier.parallel import Jobs, iter_chunks, single_threaded_blas


@dataclass(frozen=True, eq=False)
class PathwayTest:
    """The outcome of the permutations, for the tested sets.

    Attributes:
        labels: Permutations x samples.
        observed: Statistics x directions x sets: the z-scores.
        evidence: The same on a scale that all three statistics share across the family of sets.
        p_adjusted: The same as family-wise p-values, which allow for all statistics, directions and sets.
        p_value: Directions x sets, for the largest of the three z-scores.
        gene_parts: Statistics x directions x genes: what each gene adds to a set's statistic.
        gene_p: Directions x genes, for the counts. None unless asked for.
    """

    statistics: SetStatistics
    labels: Bools
    observed: Floats
    evidence: Floats
    p_adjusted: Floats
    p_value: Floats
    gene_parts: Floats
    gene_p: Floats | None


def permutation_test(
    data: Measurements,
    membership: csr_array,
    options: OutlierOptions,
    seed: int,
    jobs: Jobs,
    *,
    test_genes: bool = False,
    label: str | None = None,
) -> PathwayTest:
    count, real = options.permutations, data.design.is_case[None]
    n_pilot = min(max(count // 2, 512), 2048)
    pilot, labels = np.split(data.design.is_case[permute(data.design, n_pilot + count, seed)], [n_pilot])
    statistics, gene_parts = fit_statistics(data, membership, pilot, options, jobs)
    with single_threaded_blas():
        observed = statistics.evaluate(real)[0][..., 0]
        gene_bars = tie_floor(statistics.walks.counts(real)[..., 0]) if test_genes else None

    shared = statistics, tie_floor(observed.max(axis=0)), gene_bars
    maxima, sets_reached, genes_reached = [], np.zeros((), np.intp), np.zeros((), np.intp)
    for batch in iter_chunks(_test_batch, shared, statistics.batches(labels), jobs=jobs, label=label):
        maxima.append(batch[0])
        sets_reached, genes_reached = sets_reached + batch[1], genes_reached + batch[2]

    family = MaxStatistic(observed.max(axis=(1, 2)), np.hstack(maxima))
    evidence = family.evidence(tie_floor(observed))
    p_value = permutation_p(sets_reached, count)
    p_adjusted = np.maximum(family.p_adjusted(observed), p_value)
    gene_p = permutation_p(genes_reached, count) if test_genes else None
    return PathwayTest(statistics, labels, observed, evidence, p_adjusted, p_value, gene_parts, gene_p)


def judge_specificity(
    test: PathwayTest, data: Measurements, membership: csr_array, seed: int
) -> tuple[Ints, Floats, Floats]:
    """Directions x sets: the statistic that speaks for each row, with its p_specific and its excess.

    One statistic must pass both tests: a shift that any set shows lends nothing to a chance burden. So of
    the statistics that pass the permutation test the most specific speaks, and otherwise the strongest.
    """
    classes = gene_classes(data.coverage >= 0)
    p_specific, excess = compare_with_random_sets(test.gene_parts, membership, classes, seed)
    is_candidate = (test.p_adjusted <= LEVEL) | (test.evidence == test.evidence.max(axis=0))
    chosen = np.lexsort((-excess, p_specific, ~is_candidate), axis=0)[:1]
    p_chosen, excess_chosen = (np.take_along_axis(each, chosen, axis=0)[0] for each in (p_specific, excess))
    return chosen[0], p_chosen, excess_chosen


def _test_batch(
    shared: tuple[SetStatistics, Floats, Floats | None], labels: Bools
) -> tuple[Floats, Ints, Ints]:
    statistics, set_bars, gene_bars = shared
    z, genes_reached = statistics.evaluate(labels, gene_bars)
    sets_reached = np.count_nonzero((z >= set_bars[:, :, None]).any(axis=0), axis=2)
    return z.max(axis=(1, 2)), sets_reached, genes_reached
