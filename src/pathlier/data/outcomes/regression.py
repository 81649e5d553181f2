"""Linear and logistic regression with an intercept for each stratum."""

import numpy as np

from pathlier.data.arrays import Bools, Floats, Ints

# Keeps a coefficient finite where a covariate's rare category has only one class, or no event.
RIDGE = 1e-6
_MOST_BENDS, _VALUES_PER_BEND = 3, 25


def with_bends(covariates: Floats) -> Floats:
    """The covariates, and columns that let a fit bend at the quantiles of each numeric one.

    A middle class is rare at both ends of a covariate. A straight fit would leave that curve in the
    residuals, and genes that curve with the covariate would seem to mark the class. So would
    a gene-pair test, whose votes level off at both ends.
    """
    bends = []
    for column in covariates.T:
        count = min(len(np.unique(column)) // _VALUES_PER_BEND, _MOST_BENDS)
        knots = np.quantile(column, np.linspace(0, 1, count + 2)[1:-1])
        bends += [np.maximum(column - knot, 0) for knot in knots]
    return np.column_stack([covariates, *bends])


def centred(values: Floats, strata: Ints, weights: Floats | None = None) -> Floats:
    """Samples x columns, less each stratum's weighted mean."""
    weights = np.ones(len(strata)) if weights is None else weights
    totals = np.zeros((strata.max(initial=0) + 1, values.shape[1]))
    np.add.at(totals, strata, values * weights[:, None])
    means = totals / np.maximum(np.bincount(strata, weights, 1), 1e-300)[:, None]
    within: Floats = values - means[strata]
    return within


def linear_fit(values: Floats, predictors: Floats, strata: Ints) -> tuple[Floats, Floats]:
    """The coefficients (predictors x columns) and residuals of `values` (samples x columns)."""
    values, predictors = centred(values, strata), centred(predictors, strata)
    coefficients = np.linalg.pinv(predictors, rtol=1e-10) @ values
    return coefficients, values - predictors @ coefficients


def logistic_fit(is_case: Bools, predictors: Floats, strata: Ints) -> tuple[Floats, Floats]:
    """The coefficients and residuals, by reweighted least squares."""
    residuals = centred(is_case[:, None].astype(float), strata)[:, 0]
    coefficients, is_mixed = np.zeros(predictors.shape[1]), residuals != 0
    if not predictors.size or not is_mixed.any():
        return coefficients, residuals
    # A stratum of one class is fitted exactly by its intercept.
    labels, predictors, strata = is_case[is_mixed], predictors[is_mixed], strata[is_mixed]
    chances = labels - residuals[is_mixed]
    log_odds = np.log(chances / (1 - chances))
    for _ in range(60):
        weights = np.maximum(chances * (1 - chances), 1e-10)
        within = centred(predictors, strata, weights)
        curvature = (within.T * weights) @ within + RIDGE * np.eye(len(coefficients))
        step = np.linalg.solve(curvature, within.T @ (labels - chances) - RIDGE * coefficients)
        intercepts = np.bincount(strata, labels - chances)[strata] / np.bincount(strata, weights)[strata]
        change = within @ step + intercepts
        damping = min(1.0, 4 / max(np.abs(change).max(), 1e-300))
        coefficients, log_odds = coefficients + damping * step, log_odds + damping * change
        chances = np.exp(-np.logaddexp(0, -log_odds))
        if np.abs(change * weights).max() < 1e-10:
            break
    residuals[is_mixed] = labels - chances
    return coefficients, residuals
