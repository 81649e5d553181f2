"""How well scores and calls separate two classes."""

from collections.abc import Sequence

import numpy as np

from pathlier.data.arrays import Bools, Floats, Ints


def auc(scores: Floats | Ints, is_case: Bools) -> float:
    """The chance that a case outscores a control, a tie counting half. NaN without both classes."""
    cases, controls = scores[is_case], np.sort(scores[~is_case])
    if not len(cases) or not len(controls):
        return float("nan")
    beaten = np.searchsorted(controls, cases, "left") + np.searchsorted(controls, cases, "right")
    return float(beaten.sum() / (2 * len(cases) * len(controls)))


def balanced_accuracy(called_case: Bools, is_case: Bools) -> float:
    """The mean of sensitivity and specificity."""
    return auc(called_case.astype(np.int8), is_case)


def roc_curve(scores: Floats, is_case: Bools) -> tuple[Floats, Floats]:
    """False and true positive rates at every threshold, from (0, 0) to (1, 1)."""
    thresholds = np.unique(scores)[::-1]
    false_rate, true_rate = (
        np.concatenate([[0.0], 1 - np.searchsorted(np.sort(side), thresholds) / len(side)])
        for side in (scores[~is_case], scores[is_case])
    )
    return false_rate, true_rate


def mean_roc(
    curves: Sequence[tuple[Floats, Floats]], false_rates: Floats, weights: Floats | None = None
) -> Floats:
    """The mean of the curves' true positive rates at each of these false positive rates."""
    mean: Floats = np.average([np.interp(false_rates, *curve) for curve in curves], axis=0, weights=weights)
    return mean.clip(max=1)
