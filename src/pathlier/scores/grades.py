"""Where a value lies in its cohort, whatever the outcome: as a capped z-score, and as a graded outlier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pathlier.compiled import summing_kernel
from pathlier.data.arrays import Floats
from pathlier.scores.calls import SortedGenes
from pathlier.scores.scale import LayerScale

_Z_LIMIT = 2.5
_FULL_GRADE = 1.5


@dataclass(frozen=True, eq=False)
class CohortSpread:
    """Each gene's distribution in a cohort.

    Attributes:
        deviation: The standard deviation. Infinite for a constant gene, whose z-score is then 0.
        starts: (High, low) x genes: where a value starts to count as an outlier.
        unit: The offset or 1.5 IQR, whichever is larger. A grade rises from half a unit past the quartile
            to its cap at two, so that no cut-off decides between neighbouring values.
        weights: (High, low) x genes. Genes that are often outliers count less.
        usual: (High, low) x genes: the mean weighted grade.
    """

    mean: Floats
    deviation: Floats
    starts: Floats
    unit: Floats
    weights: Floats
    usual: Floats

    @classmethod
    def fit(cls, values: Floats, scale: LayerScale) -> Self:
        """Fit on genes x samples, with NaN for missing values."""
        ordered = SortedGenes(values)
        counts, least = np.maximum(ordered.counts, 1), ordered.at(0 * ordered.counts)
        if scale.kind == "mutation":
            unit = np.full(len(values), 1e-6)
            starts = np.array([least + scale.offset, np.full(len(least), -np.inf)])
        else:
            lower, upper = ordered.quartile(1), ordered.quartile(3)
            unit = np.maximum(1.5 * (upper - lower), max(scale.offset, 1e-12))
            starts = np.array([upper + unit / 2, lower - unit / 2])
        starts, unit = starts.astype(np.float64), unit.astype(np.float64)
        sums, squares, *grades = _row_totals(values, least, starts, unit)
        variance = squares / counts - (sums / counts) ** 2
        deviation = np.sqrt(np.where(variance > 0, variance, np.inf))
        weights = 1 / np.sqrt(1 + values.shape[1] * np.array(grades) / counts)
        return cls(least + sums / counts, deviation, starts, unit, weights, weights * grades / counts)

    def standardised(self, values: Floats) -> Floats:
        """Genes x samples: z-scores, capped so that an outlier does not pass for a shift. NaN stays."""
        z = np.subtract(values, self.mean[:, None], out=np.empty(values.shape, np.float32))
        z /= self.deviation[:, None].astype(np.float32)
        return np.clip(z, -_Z_LIMIT, _Z_LIMIT, out=z)

    def hits(self, values: Floats) -> Floats:
        """(High, low) x genes x samples: how clear and how rare an outlier each value is. 0 if missing.

        A sample that has outliers throughout the layer counts less for each.
        """
        hits, expected = _weighted_grades(values, self.starts, self.unit, self.weights, self.usual)
        # The prior keeps a quiet sample, or a small gene panel, from inflating a few hits.
        prior = expected / 2 + 1
        hits *= ((expected + prior) / (hits.sum(axis=1, dtype=float) + prior)).astype(np.float32)[:, None]
        return hits


@summing_kernel
def _grade(units: float) -> float:
    return min(units, _FULL_GRADE) ** 2 if units > 0 else 0.0


@summing_kernel
def _row_totals(values: Floats, least: Floats, starts: Floats, unit: Floats) -> Floats:
    """4 x genes: the sums of the values above the least, of their squares, and of the high and low grades."""
    totals = np.zeros((4, len(values)))
    for gene in range(len(values)):
        floor, high_start, low_start, scale = least[gene], starts[0, gene], starts[1, gene], 1 / unit[gene]
        total = squares = high = low = 0.0
        for sample in range(values.shape[1]):
            value = values[gene, sample]
            above = 0.0 if np.isnan(value) else np.float64(value - floor)
            total += above
            squares += above * above
            high += _grade((value - high_start) * scale)
            low += _grade((low_start - value) * scale)
        totals[:, gene] = total, squares, high, low
    return totals


@summing_kernel
def _weighted_grades(
    values: Floats, starts: Floats, unit: Floats, weights: Floats, usual: Floats
) -> tuple[Floats, Floats]:
    """The weighted grades, and for each tail and sample their usual sum over the genes that it has."""
    n_genes, n_samples = values.shape
    grades, expected = np.empty((2, n_genes, n_samples), np.float32), np.zeros((2, n_samples))
    for tail, sign in enumerate((1.0, -1.0)):
        for gene in range(n_genes):
            start, scale = starts[tail, gene], sign / unit[gene]
            weight, mean = weights[tail, gene], usual[tail, gene]
            for sample in range(n_samples):
                value = values[gene, sample]
                grades[tail, gene, sample] = weight * _grade((value - start) * scale)
                expected[tail, sample] += 0.0 if np.isnan(value) else mean
    return grades, expected
