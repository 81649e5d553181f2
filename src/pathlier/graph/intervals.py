"""Limits for a mean over splits. Each function takes rows x splits, with NaN for a split not scored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from pathlier.data import Design
from pathlier.data.arrays import Floats
from pathlier.graph.labels import mean_over_splits
from pathlier.inference.adjustment import LEVEL
from pathlier.inference.splits import Split


class Resampling(NamedTuple):
    """How much the splits overlap, and how many case and control patients there are, and are ever tested."""

    test_to_train: float
    patients: tuple[int, int]
    tested: tuple[int, int]

    @classmethod
    def of(cls, design: Design, splits: Sequence[Split]) -> Resampling:
        test_to_train = float(np.mean([len(test) / len(train) for train, test in splits]))
        tested = design.take(np.unique(np.concatenate([test for _, test in splits])))
        return cls(test_to_train, design.patients_per_class(), tested.patients_per_class())


def paper_limits(values: Floats) -> Floats:
    """Rows x (mean, mean - 1.96 SE). The splits share patients, so this is no confidence limit."""
    means, variances, counts = _moments(values)
    return np.column_stack([means, means - 1.96 * np.sqrt(variances / counts)])


def corrected_limits(values: Floats, resampling: Resampling, tail: float = LEVEL / 2) -> Floats:
    """(mean, low, high) x rows, by Nadeau and Bengio's variance, which more splits cannot shrink to zero."""
    means, variances, counts = _moments(values)
    # However many splits there are, they know the variance no better than the smaller class does.
    freedom = np.minimum(counts, min(resampling.tested)) - 1
    margins = stdtrit(freedom, 1 - tail) * np.sqrt(variances * (1 / counts + resampling.test_to_train))
    return np.array([means, means - margins, means + margins])


def gain_interval(leads: Floats, resampling: Resampling) -> Floats:
    """The integration's lead over the best layer and its 95% limits, from its lead over each layer.

    The gain is the least of the true leads. The least of the lower limits is below it whenever the truly
    best layer's limit holds, so that side needs no correction. The upper side must hold for whichever
    layer looks best, so it shares its error among them.
    """
    leads = leads[~np.isnan(leads).all(axis=1)]
    if len(leads) < 2:
        return np.full(3, np.nan)
    means, lows, _ = corrected_limits(leads, resampling)
    highs = corrected_limits(leads, resampling, LEVEL / 2 / len(leads))[2]
    return np.array([means.min(), lows.min(), highs.min()])


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    means, scored = mean_over_splits(values), np.count_nonzero(~np.isnan(values), axis=1)
    counts = np.where(scored > 1, scored, np.nan)
    return means, np.nansum((values - means[:, None]) ** 2, axis=1) / (counts - 1), counts
