"""What the permutations say about the cohort as a whole, and about the best rows' statistics."""

import numpy as np
import pandas as pd

from pathlier.data.arrays import Ints
from pathlier.inference.adjustment import LEVEL
from pathlier.inference.seeds import stream
from pathlier.outliers.calibrated import PathwayTest, sets_of
from pathlier.outliers.count_permutations import permuted_counts
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.ranking import Verdicts
from pathlier.outliers.wilcoxon import published_test
from pathlier.parallel import Jobs

_N_HISTOGRAMS, _BINS = 30, 30
_RANDOM_SETS, _RANDOM_SIZE = 200, 50
_ANY_OF_SEVEN = 2.45
"""The z that one of a set's seven statistics reaches in about one permutation of twenty."""


def random_sets_passing(profiles: Profiles, verdicts: Verdicts, found: Ints, seed: int) -> float:
    """The share of random gene sets that go with the outcome at about p = 0.05.

    They avoid the genes that were `found` where enough others are left, so that a strong pathway in a small
    panel does not pass for a genome-wide difference.
    """
    rng, pool = stream(seed, "genome-wide"), np.setdiff1d(profiles.background, found)
    pool = pool if len(pool) >= _RANDOM_SIZE else profiles.background
    size = min(_RANDOM_SIZE, int(profiles.pathways.sizes.max()))
    names = np.column_stack([rng.choice(pool, size, replace=False) for _ in range(_RANDOM_SETS)])
    memberships = [sets_of([np.arange(size)], size)] * len(profiles.layers)
    z = [genes.statistics(genes.standing(memberships, names))[1] for genes in verdicts.random_genes]
    return float(np.mean(np.max(z, axis=1) >= _ANY_OF_SEVEN))


def bonferroni_error_rate(
    profiles: Profiles, test: PathwayTest, options: OutlierOptions, jobs: Jobs
) -> float:
    """The share of up to 512 permutations in which the published rule passes a pathway."""
    counts = permuted_counts(
        profiles.data, options, profiles.data.design.is_case[test.permutations[:512]], jobs
    )
    adjusted = (published_test(each, profiles.pathways.membership)[1] for each in counts.transpose(2, 0, 1))
    return float(np.mean([(each <= LEVEL).any() for each in adjusted]))


def null_histograms(table: pd.DataFrame, test: PathwayTest | None, verdicts: Verdicts | None) -> pd.DataFrame:
    """The `nulls` table for the best rows of `ranked_pathways`."""
    best, bins = table.head(0 if test is None else _N_HISTOGRAMS), [np.empty((0, 4))]
    if test is not None and verdicts is not None:
        for place in zip(*np.unravel_index(best.index.to_numpy(), verdicts.statistic.shape), strict=True):
            own = place[0], verdicts.statistic[place], place[2]
            counts, edges = np.histogram(test.null[own].astype(float), _BINS)
            bins.append(
                np.column_stack([np.full(_BINS, test.z[own]), edges[:-1], edges[1:], counts / counts.sum()])
            )
    labels = best.filter(["pathway", "class", "direction", "evidence"]).take(
        np.arange(len(best)).repeat(_BINS)
    )
    figures = dict(zip(("observed", "low", "high", "share"), np.vstack(bins).T, strict=True))
    return labels.reset_index(drop=True).assign(**figures)
