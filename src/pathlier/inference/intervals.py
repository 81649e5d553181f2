"""95% intervals for the figures of a diagnostic test. Sample sizes may be fractional: effective sizes."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri

from pathlier.data.arrays import Floats, Ints

_TAIL = 0.025
_Z = float(ndtri(1 - _TAIL))


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan


def effective_size(patients: Ints, weights: Floats | None = None) -> float:
    """Kish's size of a group of samples, supposing the worst: that a patient's samples are copies."""
    totals = np.bincount(np.unique(patients, return_inverse=True)[1], weights)
    return float(totals.sum() ** 2 / (totals**2).sum()) if totals.any() else 0.0


def proportion(share: float, size: float) -> Estimate:
    """Clopper and Pearson's exact interval."""
    hits, misses = share * size, (1 - share) * size
    low = betaincinv(hits, misses + 1, _TAIL) if hits > 0 else 0.0
    high = betaincinv(hits + 1, misses, 1 - _TAIL) if misses > 0 else 1.0
    return Estimate(share, float(low), float(high))


def widened(share: Estimate, deviation: float) -> Estimate:
    """The interval of a share that has a further, independent error of this standard deviation."""
    below, above = (math.hypot(limit - share.value, _Z * deviation) for limit in (share.low, share.high))
    return Estimate(share.value, max(share.value - below, 0.0), min(share.value + above, 1.0))


def mean_of_two(one: Estimate, other: Estimate) -> Estimate:
    """The mean of independent estimates, with their distances to each limit added in squares."""
    mean = (one.value + other.value) / 2
    below = math.hypot(one.value - one.low, other.value - other.low)
    above = math.hypot(one.high - one.value, other.high - other.value)
    return Estimate(mean, mean - below / 2, mean + above / 2)


def auc_error(auc: float, cases: float, controls: float) -> float:
    """Hanley and McNeil's standard error, supposing the worse case: that the smaller class varies more."""
    weights = sorted(((1 - auc) / (2 - auc), auc / (1 + auc)))
    extra = sum(
        weight * max(size - 1, 0) for weight, size in zip(weights, sorted((cases, controls)), strict=True)
    )
    return math.sqrt(auc * (1 - auc) * (1 + extra) / (cases * controls))


def auc_interval(auc: float, cases: float, controls: float) -> Estimate:
    """Every AUC within 1.96 of its own standard errors of the observed one. It has width even at 1."""
    low = _root(lambda true: true + _Z * auc_error(true, cases, controls) - auc, 0.0, auc)
    high = _root(lambda true: true - _Z * auc_error(true, cases, controls) - auc, auc, 1.0)
    return Estimate(auc, min(low, auc), max(high, auc))


def fisher_test(tp: int, fp: int, fn: int, tn: int) -> tuple[Estimate, float]:
    """The conditional odds ratio with its exact interval, and the two-sided p-value, as R's fisher.test."""
    from scipy.stats import contingency, fisher_exact

    table = np.array([[tp, fp], [fn, tn]])
    ratio = contingency.odds_ratio(table)
    low, high = ratio.confidence_interval(1 - 2 * _TAIL)
    p_value = max(float(fisher_exact(table).pvalue), np.finfo(float).tiny)
    return Estimate(float(ratio.statistic), float(low), float(high)), float(p_value)


def _root(rising: Callable[[float], float], low: float, high: float) -> float:
    """Bisection never evaluates the ends, where an AUC's standard error vanishes and makes a false root."""
    for _ in range(56):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return (low + high) / 2
