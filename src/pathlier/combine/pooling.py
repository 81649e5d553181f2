"""Random-effects meta-analysis of many rows at once. Arrays are rows x cohorts, NaN where one lacks a row."""

from typing import NamedTuple

import numpy as np

from pathlier.data.arrays import Floats


class Pooled(NamedTuple):
    """`heterogeneity` is I squared: the share of the effects' variance that sampling does not explain."""

    effect: Floats
    error: Floats
    heterogeneity: Floats


def pool(effects: Floats, errors: Floats) -> Pooled:
    """As metafor's `rma` with its defaults. Every row needs two cohorts."""
    is_known = ~np.isnan(effects + errors)
    effects, variances = np.where(is_known, effects, 0), np.where(is_known, errors**2, np.inf)
    between = _between_variance(effects, variances)
    weights, fixed = 1 / (variances + between[:, None]), 1 / variances
    typical = (is_known.sum(axis=1) - 1) / (fixed.sum(axis=1) - (fixed**2).sum(axis=1) / fixed.sum(axis=1))
    mean = np.average(effects, axis=1, weights=weights)
    return Pooled(mean, weights.sum(axis=1) ** -0.5, between / (between + typical))


def without_strongest(z: Floats) -> Floats:
    """Stouffer's z of each row's cohorts, but for the one with the largest z."""
    ascending = np.sort(z, axis=1)
    others = np.count_nonzero(~np.isnan(z), axis=1) - 1
    combined: Floats = (np.nansum(ascending, axis=1) - ascending[np.arange(len(z)), others]) / np.sqrt(others)
    return combined


def _between_variance(effects: Floats, variances: Floats) -> Floats:
    """The restricted maximum likelihood estimate: the best of a grid, then bisection on the slope."""

    def likelihood_and_slope(between: Floats) -> tuple[Floats, Floats]:
        weights = 1 / (variances + between[..., None])
        total = weights.sum(axis=-1, keepdims=True)
        squares = (effects - (weights * effects).sum(axis=-1, keepdims=True) / total) ** 2
        logs = np.log(np.where(weights > 0, weights, 1))
        likelihood = (logs - weights * squares).sum(axis=-1) - np.log(total[..., 0])
        return likelihood, (weights**2 * (squares + 1 / total) - weights).sum(axis=-1)

    largest = np.ptp(effects, axis=1) ** 2 + variances.min(axis=1)
    grid = np.outer(np.append(0, np.geomspace(1e-6, 2, 40)), largest)
    best, rows = likelihood_and_slope(grid)[0].argmax(axis=0), np.arange(len(effects))
    low, high = grid[np.maximum(best - 1, 0), rows], grid[np.minimum(best + 1, len(grid) - 1), rows]
    for _ in range(40):
        middle = (low + high) / 2
        rises = likelihood_and_slope(middle)[1] > 0
        low, high = np.where(rises, middle, low), np.where(rises, high, middle)
    return np.asarray(low)
