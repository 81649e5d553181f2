"""Limits for a mean over splits. The splits are the last axis, with NaN for one that was not scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from pathlier.data import Design
from pathlier.data.arrays import Floats, Ints
from pathlier.graph.labels import mean_over_splits
from pathlier.inference.adjustment import LEVEL
from pathlier.inference.concordance import Concordance, concordance
from pathlier.inference.splits import Split


class Resampling(NamedTuple):
    """How much the splits overlap, and how much their test patients can tell.

    Attributes:
        fewest: The patients ever tested, in the smallest split group.
        pairs: For each target, the comparable pairs among the patients ever tested.
    """

    test_to_train: float
    fewest: int
    pairs: Floats

    @classmethod
    def of(cls, design: Design, splits: Sequence[Split]) -> Resampling:
        test_to_train = float(np.mean([len(test) / len(train) for train, test in splits]))
        rows: Ints = np.unique(np.concatenate([test for _, test in splits]))
        tested = design.take(rows)
        pairs = np.array([concordance(np.zeros(len(rows)), each).n_pairs for each in tested.pairs])
        repeats = len(rows) / len(np.unique(tested.patients))
        return cls(test_to_train, min(tested.patients_per_group()), pairs / repeats**2)


def paper_limit(values: Floats) -> Floats:
    """The mean less 1.96 SE. The splits share patients, so this is no confidence limit."""
    means, variances, counts = _moments(values)
    return means - 1.96 * np.sqrt(variances / counts)


def corrected_limits(values: Floats, resampling: Resampling, tail: float | Floats = LEVEL / 2) -> Floats:
    """The mean, low and high."""
    means, errors, freedom = _corrected_errors(values, resampling)
    margins = stdtrit(freedom, 1 - tail) * errors
    return np.array([means, means - margins, means + margins])


def concordance_limits(values: Floats, errors: Floats, resampling: Resampling) -> Floats:
    """The mean, low and high for concordances (... x targets x splits), inside 0 to 1.

    `errors` are the jackknife's, over patients. They hold the interval open where splits are few or alike.
    Each patient both trains and is tested, which can double the variance, so only half of them count.
    """
    means, corrected, _ = _corrected_errors(values, resampling)
    errors, freedom = np.fmax(corrected, np.sqrt(2) * errors), np.array(max(resampling.fewest - 1.0, 1))
    return np.array([means, *Concordance(means, errors, resampling.pairs / 4, freedom).limits()])


def gain_interval(leads: Floats, resampling: Resampling) -> Floats:
    """The integration's lead over the best layer and its 95% limits, from its lead over each layer.

    `leads` is layers x ... x splits. The gain is the least of the true leads. The least of the lower limits
    is below it whenever the truly best layer's limit holds, so that side needs no correction. The upper side
    must hold for whichever layer looks best, so it shares its error among them.
    """
    means, lows, _ = corrected_limits(leads, resampling)
    layers = np.count_nonzero(~np.isnan(means), axis=0)
    highs = corrected_limits(leads, resampling, LEVEL / 2 / np.maximum(layers, 1))[2]
    return np.where(layers > 1, np.fmin.reduce([means, lows, highs], axis=1), np.nan)


def _corrected_errors(values: Floats, resampling: Resampling) -> tuple[Floats, Floats, Floats]:
    """The mean, Nadeau and Bengio's error, which more splits cannot shrink to zero, and its freedom."""
    means, variances, counts = _moments(values)
    # However many splits there are, they know the variance no better than the smaller group does.
    freedom = np.minimum(counts, resampling.fewest) - 1
    return means, np.sqrt(variances * (1 / counts + resampling.test_to_train)), freedom


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    means, scored = mean_over_splits(values), np.count_nonzero(~np.isnan(values), axis=-1)
    counts = np.where(scored > 1, scored, np.nan)
    return means, np.nansum((values - means[..., None]) ** 2, axis=-1) / (counts - 1), counts
