"""From a score to a probability, fitted on held-out samples."""

from typing import NamedTuple

import numpy as np

from pathlier.biomarker.comparisons import FOLD_INFLATION, Comparisons
from pathlier.data.arrays import Floats


class Curve(NamedTuple):
    """The log odds of a case are intercept + slope * score."""

    intercept: float
    slope: float


def calibrate(scores: Floats, compared: Comparisons) -> Curve:
    """A logistic curve that claims no more than cross-validated scores have shown.

    Platt's softened labels keep a perfect separation from giving certainty. The slope is then shrunk by the
    part of its likelihood ratio that chance would give, to 0 where the scores show nothing within strata.
    """
    is_case, patients, balance = compared.is_case, compared.design.patients, compared.weights
    _, of_sample, counts = np.unique(2 * patients + is_case, return_inverse=True, return_counts=True)
    weights = 1 / counts[of_sample]
    cases, controls = weights[is_case].sum(), weights[~is_case].sum()
    targets = np.where(is_case, (cases + 1) / (cases + 2), 1 / (controls + 2))
    constant, none = np.ones((len(scores), 1)), np.zeros(len(scores))
    effective = weights * balance
    if balance.any():
        for side in (is_case, ~is_case):  # uneven weights hold less evidence
            effective[side] *= effective[side].sum() / (effective * balance)[side].sum()

    (_, slope), fitted = _logistic_fit(np.column_stack([constant, scores]), targets, effective, none)
    evidence = 2 * (fitted - _logistic_fit(constant, targets, effective, none)[1])
    slope = slope * (1 - FOLD_INFLATION / evidence) if slope > 0 and evidence > FOLD_INFLATION else 0.0
    (intercept,), _ = _logistic_fit(constant, targets, weights, slope * scores)
    return Curve(float(intercept), float(slope))


def _logistic_fit(inputs: Floats, targets: Floats, weights: Floats, offset: Floats) -> tuple[Floats, float]:
    """The coefficients and their log likelihood, by Newton's method with steps halved until they gain."""

    def likelihood(coefficients: Floats) -> float:
        log_odds = offset + inputs @ coefficients
        return float(weights @ (targets * log_odds - np.logaddexp(0, log_odds)))

    best = np.zeros(inputs.shape[1])
    for _ in range(100):
        chance = np.exp(-np.logaddexp(0, -(offset + inputs @ best)))
        curvature = (inputs.T * (weights * chance * (1 - chance))) @ inputs
        step = np.linalg.lstsq(curvature, inputs.T @ (weights * (targets - chance)))[0]
        while likelihood(best + step) < likelihood(best):
            step /= 2
        best = best + step
        if np.abs(step).max() < 1e-9:
            break
    return best, likelihood(best)
