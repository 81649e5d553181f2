"""What the permutations say about the cohort as a whole, and about the best rows' statistics."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pathlier.data.arrays import Bools
from pathlier.inference.adjustment import LEVEL
from pathlier.inference.seeds import stream
from pathlier.outliers.calibrated import PathwayTest, permutation_test
from pathlier.outliers.details import N_BEST
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.ranking import Pathways
from pathlier.outliers.statistics import GENE_PILOT, STATISTICS
from pathlier.outliers.wilcoxon import published_test
from pathlier.parallel import single_threaded_blas, slices

N_PROBES, PROBE_SIZE = 30, 50
_BINS = 30
_NULL_COLUMNS = {"pathway": str, "direction": str, "evidence": str} | dict.fromkeys(
    ("observed", "low", "high", "share"), float
)


def random_sets_passing(data: Measurements, in_finding: Bools, options: OutlierOptions, seed: int) -> float:
    """The share of random gene sets with `p_value` at most 0.05 in a direction.

    They avoid the genes of the findings where enough others are left, so that a strong pathway in a small
    panel does not pass for a genome-wide difference.
    """
    pool = np.flatnonzero(~in_finding)
    if len(pool) < PROBE_SIZE:
        pool = np.arange(len(in_finding))
    rng, size = stream(seed, "probes"), min(PROBE_SIZE, len(pool))
    probes = np.zeros((N_PROBES, len(data.genes)), np.float32)
    for probe in probes:
        probe[rng.choice(pool, size, replace=False)] = 1
    is_used = probes.max(axis=0) > 0
    brief = options.model_copy(update={"permutations": min(options.permutations, 2048)})
    test = permutation_test(data.take(is_used), csr_array(probes[:, is_used]), brief, seed, jobs=1)
    return float((test.p_value <= LEVEL).any(axis=0).mean())


def bonferroni_error_rate(test: PathwayTest, pathways: Pathways) -> float:
    """The share of up to 512 label permutations in which the published rule passes a pathway."""
    raw = replace(test.statistics.walks, expected=np.empty(0, np.float32))
    labels = test.labels[:512]
    alarms = [
        (published_test(counts.astype(np.intp), pathways.membership)[1] <= LEVEL).any()
        for batch in slices(len(labels), GENE_PILOT)
        for counts in raw.counts(labels[batch]).transpose(2, 0, 1)
    ]
    return float(np.mean(alarms))


def null_histograms(table: pd.DataFrame, pathways: Pathways, test: PathwayTest | None) -> pd.DataFrame:
    """The `nulls` table for the best rows of `ranked_pathways`, from up to 2,048 permutations."""
    bins = []
    if test is not None:
        best = table[table["evidence"] != ""].head(N_BEST)
        directions, sets = np.divmod(best.index.to_numpy(), len(pathways.names))
        sets = np.searchsorted(pathways.tested, sets)
        with single_threaded_blas():
            null = test.statistics.take(sets).evaluate(test.labels[:2048])[0]
        labels = best[["pathway", "direction", "evidence"]].to_numpy().tolist()
        for place, (label, direction, index) in enumerate(zip(labels, directions, sets, strict=True)):
            statistic = STATISTICS.index(label[2])
            counts, edges = np.histogram(null[statistic, direction, place].round(6), _BINS)
            observed = test.observed[statistic, direction, index]
            shares = counts / counts.sum()
            bins += [(*label, observed, *each) for each in zip(edges[:-1], edges[1:], shares, strict=True)]
    return pd.DataFrame(bins, columns=list(_NULL_COLUMNS)).astype(_NULL_COLUMNS)
