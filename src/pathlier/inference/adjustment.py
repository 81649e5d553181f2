"""P-values from permutations, and their adjustment for many tests. Larger statistics are more extreme."""

import numpy as np
from numpy.typing import ArrayLike

from pathlier.data.arrays import Bools, Floats, Ints

LEVEL = 0.05


def is_finding(p_adjusted: ArrayLike, q_specific: ArrayLike) -> Bools:
    """A finding beats both shuffled outcomes and decoys. A missing value makes none."""
    return (np.asarray(p_adjusted) <= LEVEL) & (np.asarray(q_specific) <= LEVEL)


def tie_floor(observed: Floats) -> Floats:
    """The least value that ties with each observed one. Rounding must not hide a tie and shrink a p-value."""
    return observed - 1e-5 * np.maximum(np.abs(observed), 1e-2)


def permutation_p(as_extreme: Ints | Floats, permutations: int | Ints) -> Floats:
    """(1 + b) / (1 + B), which is never 0."""
    return (1 + as_extreme) / (1 + permutations)


def null_p(observed: Floats, null: Floats) -> Floats:
    """The p-value of each observed statistic against one shared null sample. NaN stays NaN."""
    as_extreme = len(null) - np.searchsorted(np.sort(null), tie_floor(observed), side="left")
    return np.where(np.isnan(observed), np.nan, permutation_p(as_extreme, len(null)))


class MaxStatistic:
    """Westfall and Young's single-step adjustment, for one family of tests with several kinds of statistic.

    Each kind is standardised by its own maximum over the tests, so it gets a like share of the error rate
    whatever its tail. The observed maximum is pooled with the permuted ones, which keeps the test exact.

    Args:
        observed: The largest observed statistic of each kind.
        maxima: Kinds x permutations: the same under each permutation.
    """

    def __init__(self, observed: Floats, maxima: Floats) -> None:
        pooled = np.column_stack([maxima, observed])
        self._centre, self._spread = pooled.mean(axis=1), np.maximum(pooled.std(axis=1), 0.05)
        self._null = self.evidence(maxima).max(axis=0)

    def evidence(self, statistics: Floats) -> Floats:
        """Statistics (kinds x ...) on the scale that all kinds share."""
        shared: Floats = ((statistics.T - self._centre) / self._spread).T
        return shared

    def p_adjusted(self, statistics: Floats) -> Floats:
        """The family-wise p-values of statistics (kinds x ...), real or decoy."""
        return null_p(self.evidence(tie_floor(statistics)), self._null)


def false_discovery_rate(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's q-values over the p-values that are not NaN."""
    from scipy.stats import false_discovery_control

    q_values, is_tested = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    q_values[is_tested] = false_discovery_control(p_values[is_tested])
    return q_values


def holm(p_values: Floats) -> Floats:
    """Holm's family-wise adjustment over the p-values that are not NaN."""
    ascending = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[ascending] = np.maximum.accumulate(p_values[ascending] * np.arange(len(ascending), 0, -1))
    return adjusted.clip(max=1.0)


def bonferroni(p_values: Floats) -> Floats:
    """Bonferroni's adjustment over the p-values that are not NaN."""
    return (p_values * int(np.count_nonzero(~np.isnan(p_values)))).clip(max=1.0)
