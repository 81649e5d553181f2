"""Whether a new sample was measured like a cohort. If not, most of its genes would pass for outliers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pathlier.data.arrays import Floats, Ints
from pathlier.scores.calls import SortedGenes
from pathlier.scores.scale import LayerScale

_MOST_GENES = 1500
_LEAST_GENES = 20
# Beyond the cohort's own range: a level in offsets, and a width and a distance as factors.
_LEVEL_MARGIN = 1.5
_WIDTH_MARGIN = 1.3
_DISTANCE_MARGIN = 1.25
_COPY_LEVEL_MARGIN = 0.5
_COPY_WIDTH_MARGIN = 2


@dataclass(frozen=True, eq=False)
class PlatformRange:
    """Three traits of a whole sample, and their range in a cohort.

    The *level* is its median difference from the genes' means, the *width* the SD of its values, and the
    *distance* the SDs from their means that nine in ten of its genes keep within, apart from the level.

    Attributes:
        rows: The genes that are compared.
        usual, limits: (Low, high) x traits: the cohort's range, and the range that is accepted.
    """

    rows: Ints
    means: Floats
    deviations: Floats
    usual: Floats
    limits: Floats

    @classmethod
    def fit(cls, values: Floats, scale: LayerScale, rows: Ints | None = None) -> Self | None:
        """Fit on some `rows` of genes x samples, as read. None where there is too little to compare."""
        rows = np.arange(len(values)) if rows is None else rows
        rows = rows[:: 1 + len(rows) // _MOST_GENES]
        varies = np.fmax.reduce(values[rows], axis=1) > np.fmin.reduce(values[rows], axis=1)
        rows = rows[varies]
        if scale.kind == "mutation" or len(rows) < _LEAST_GENES:
            return None
        cohort = values[rows].astype(np.float64)
        cohort = cohort[:, ~np.isnan(cohort).all(axis=0)]
        means = np.nanmean(cohort, axis=1)
        residuals = cohort - means[:, None]
        deviations = np.maximum(np.nanstd(residuals - _medians(residuals), axis=1), scale.offset / 4 + 1e-9)
        usual = np.quantile(_traits(cohort, means, deviations), [0.005, 0.995], axis=1)
        (low, narrow, _), (high, wide, far) = usual
        # A new sample lies further from a cohort's means than its own do, the more so the fewer they are.
        slack = 1 + 4 / cohort.shape[1]
        margin = scale.offset * _LEVEL_MARGIN + (slack - 1) * (high - low)
        limits = np.array(
            [
                [low - margin, narrow / _WIDTH_MARGIN / slack, 0],
                [high + margin, wide * _WIDTH_MARGIN * slack, far * _DISTANCE_MARGIN * slack],
            ]
        )
        if scale.kind == "copy_number":  # a real genome may be flat, or changed throughout, but is centred
            margin -= scale.offset * (_LEVEL_MARGIN - _COPY_LEVEL_MARGIN)
            limits = np.array(
                [[low - margin, 0, 0], [high + margin, wide * _COPY_WIDTH_MARGIN * slack, np.inf]]
            )
        return cls(rows, means, deviations, usual, limits)

    def evidence(self, values: Floats) -> list[str]:
        """For each sample of genes x samples, a clause on how it differs from the cohort, or blank."""
        values = values[self.rows]
        is_judged = np.count_nonzero(~np.isnan(values), axis=0) >= max(_LEAST_GENES, len(values) / 2)
        traits = np.full((values.shape[1], 3), np.nan)
        traits[is_judged] = _traits(values[:, is_judged], self.means, self.deviations).T
        is_out = (traits < self.limits[0]) | (traits > self.limits[1])
        phrases = (
            "its median gene is {:+.2f} from that gene's mean in the cohort (the cohort's samples: "
            "{:+.2f} to {:+.2f})",
            "its values have a standard deviation of {:.2g} (the cohort's samples: {:.2g} to {:.2g})",
            "apart from any shift, a tenth of its genes lie over {:.2f} standard deviations from their means "
            "(the cohort's samples: {:.2f} to {:.2f})",
        )
        return [
            "; ".join(
                phrases[trait].format(own[trait], *self.usual[:, trait]) for trait in np.flatnonzero(out)
            )
            for own, out in zip(traits, is_out, strict=True)
        ]


def _traits(values: Floats, means: Floats, deviations: Floats) -> Floats:
    residuals = values - means[:, None]
    levels = _medians(residuals)
    ordered = SortedGenes(np.ascontiguousarray(np.abs(residuals - levels).T) / deviations)
    distances = ordered.at(9 * ordered.counts // 10)
    return np.array([levels, np.nanstd(values, axis=0), distances])


def _medians(values: Floats) -> Floats:
    return SortedGenes(np.ascontiguousarray(values.T)).quartile(2)
