"""ROC curves."""

from collections.abc import Sequence

import numpy as np

from pathlier.data.arrays import Bools, Floats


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
