"""Outlier calls and z-scores against the samples that count as normal (equations 1-6 of Ochs et al.)."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.base import MIN_CLASS_SIZE
from pathlier.scores.scale import LayerScale

type Caller = Literal["rank", "fence"]

_NORMAL_IQR = 1.349


@dataclass(frozen=True, eq=False)
class NormalRange:
    """What is usual for each gene.

    Attributes:
        spread: The standard deviation that the quartiles imply, and at least a quarter of the offset, so
            that a nearly constant gene gives no huge z-score.
        limits: (High, low) x genes: a value beyond its limit is called. NaN where none can be.
        own_limits: The same for a reference sample, which is judged against the other ones.
    """

    median: Floats
    spread: Floats
    limits: Floats
    own_limits: Floats

    @classmethod
    def fit(
        cls,
        values: Floats,
        scale: LayerScale,
        is_reference: Bools | None = None,
        caller: Caller = "rank",
        alpha: float = 0.05,
    ) -> Self:
        """Fit on genes x samples. The rank caller uses the reference samples, and the fence caller all."""
        values = values.astype(np.float64, copy=False)
        reference = SortedGenes(values if is_reference is None else values.compress(is_reference, axis=1))
        lower, median, upper = (reference.quartile(which) for which in (1, 2, 3))
        spread = np.maximum((upper - lower) / _NORMAL_IQR, scale.offset / 4)
        if scale.kind == "mutation":
            # Every mutation is a hit, however common it is in the reference, unless all samples have it.
            least = np.fmin.reduce(values, axis=1)
            limits = own_limits = np.array([least + scale.offset, np.full(len(least), np.nan)])
        elif caller == "fence":
            limits = own_limits = np.array([_upper_fence(values), -_upper_fence(-values)])
        else:
            # A reference sample that could be called is itself extreme, so its limit is one place further in.
            limits, own_limits = (_rank_limits(reference, scale.offset, alpha, skip) for skip in (0, 1))
        return cls(median, np.where(spread > 0, spread, np.nan), limits, own_limits)

    def z(self, values: Floats) -> Floats:
        """Genes x samples: the distance from the median, in spreads. NaN for a gene with no spread."""
        return (values - self.median[:, None]) / self.spread[:, None]

    def calls(self, values: Floats, is_reference: Bools | bool = False) -> Bools:
        """(High, low) x genes x samples. `is_reference` marks the samples that the range was fitted on."""
        (high, low), (own_high, own_low) = self.limits[..., None], self.own_limits[..., None]
        calls = np.array([values > high, values < low])
        if np.any(is_reference):  # its own limits are never further out
            calls |= np.array([values > own_high, values < own_low]) & is_reference
        return calls


class SortedGenes:
    """Each gene's values in rising order, from genes x samples with NaN for missing values."""

    def __init__(self, values: Floats) -> None:
        self._values = np.sort(values, axis=1) if values.shape[1] else np.full((len(values), 1), np.nan)
        self.counts: Ints = np.count_nonzero(~np.isnan(values), axis=1)

    def at(self, places: Ints) -> Floats:
        return self._values[np.arange(len(places)), np.clip(places, 0, np.maximum(self.counts - 1, 0))]

    def quartile(self, which: int) -> Floats:
        """By linear interpolation."""
        place, quarters = np.divmod(which * (self.counts - 1), 4)
        below, above = self.at(place), self.at(place + 1)
        interpolated: Floats = below + (above - below) * (quarters / 4).astype(below.dtype)
        return interpolated


def tolerated_controls(most: int, alpha: float) -> Ints:
    """For 0 to `most` controls, the largest number that may reach an outlier (equation 6). -1: no calls."""
    controls = np.arange(MIN_CLASS_SIZE, max(most, MIN_CLASS_SIZE) + 1)
    # alpha * N can round to either side of a whole number, so settle it with the equation's own division.
    nearest = np.rint(alpha * controls).astype(np.intp)
    return np.concatenate([np.full(MIN_CLASS_SIZE, -1), nearest - (nearest / controls > alpha)])


def _upper_fence(values: Floats) -> Floats:
    """Equations 1-3. The rescaling of equation 1 cancels, so it is left out."""
    ordered = SortedGenes(values)
    lower, upper = ordered.quartile(1), ordered.quartile(3)
    return upper + (upper - lower)


def _rank_limits(reference: SortedGenes, offset: float, alpha: float, skip: int) -> Floats:
    tolerated = tolerated_controls(int(reference.counts.max(initial=0)), alpha)[reference.counts]
    high, low = reference.at(reference.counts - 1 - tolerated - skip), reference.at(tolerated + skip)
    return np.where(tolerated < 0, np.nan, [high + offset, low - offset])
