"""The outlier callers, on plain arrays of genes x samples with NaN for missing values.

Each calls the right tail. Negate the values for the left one.
"""

import numpy as np

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.base import MIN_CLASS_SIZE


def tolerated_controls(most: int, alpha: float) -> Ints:
    """For 0 to `most` controls, the largest number that may reach an outlier (equation 6). -1: no calls."""
    controls = np.arange(MIN_CLASS_SIZE, max(most, MIN_CLASS_SIZE) + 1)
    # alpha * N can round to either side of a whole number, so settle it with the equation's own division.
    nearest = np.rint(alpha * controls).astype(np.intp)
    return np.concatenate([np.full(MIN_CLASS_SIZE, -1), nearest - (nearest / controls > alpha)])


def rank_calls(values: Floats, is_case: Bools, offset: float, alpha: float) -> Bools:
    """Equations 4-6 for the cases. A control is judged in the same way against the other controls."""
    controls = np.sort(values.compress(~is_case, axis=1), axis=1)
    n_controls = np.count_nonzero(~np.isnan(controls), axis=1)
    tolerated = tolerated_controls(controls.shape[1], alpha)[n_controls]
    if not (tolerated >= 0).any():
        return np.zeros(values.shape, bool)
    # A control that could be called is itself among the largest, so its bar is one place further down.
    case_bar, control_bar = (
        np.where(tolerated < 0, np.inf, _at(controls, n_controls - tolerated - down) + offset)[:, None]
        for down in (1, 2)
    )
    return values > np.where(is_case, case_bar, control_bar)


def fence_calls(values: Floats) -> Bools:
    """Equations 1-3. The rescaling of equation 1 cancels, so it is left out."""
    lower, upper = quartiles(values)
    return values > (upper + (upper - lower))[:, None]


def mutation_calls(values: Floats, offset: float) -> Bools:
    """Every mutation is a hit, however common it is among the controls, unless all samples have it."""
    calls: Bools = values > np.fmin.reduce(values, axis=1, keepdims=True) + offset
    return calls


def quartiles(values: Floats) -> tuple[Floats, Floats]:
    """Each gene's first and third quartile, by linear interpolation."""
    ascending = np.sort(values, axis=1)
    last = np.count_nonzero(~np.isnan(ascending), axis=1) - 1

    def quartile(which: int) -> Floats:
        place, quarters = np.divmod(which * last, 4)
        below, above = _at(ascending, place), _at(ascending, np.minimum(place + 1, last))
        interpolated: Floats = below + (above - below) * (quarters / 4).astype(values.dtype)
        return interpolated

    return quartile(1), quartile(3)


def _at(ascending: Floats, places: Ints) -> Floats:
    return ascending[np.arange(len(ascending)), np.maximum(places, 0)]
