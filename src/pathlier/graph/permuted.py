"""Whether a pathway predicts at all: its p-values from permutations of the outcome."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathlier.data.arrays import Floats, Ints
from pathlier.graph.statistics import Shuffled
from pathlier.inference.adjustment import LEVEL, MaxStatistic, permutation_p, tie_floor

BINS = 100


class PermutationFigures(NamedTuple):
    """One pathway's figures, an entry per target.

    Attributes:
        concordance, null_concordance: Under the observed outcome, and the mean under permutations.
        critical: The strength at which a permutation test would reject.
        evidence: The observed agreement on the scale that all pathways share.
    """

    concordance: Floats
    null_concordance: Floats
    critical: Floats
    p_value: Floats
    evidence: Floats


class PermutationNull:
    """Collects pathways one by one, for one family-wise error over all pathways and targets."""

    def __init__(self, permutations: int) -> None:
        self.figures: list[PermutationFigures] = []
        self._largest = np.full(permutations, -np.inf)

    def add(self, shuffled: Shuffled) -> None:
        (agreements, strengths, concordances), count = shuffled, len(self._largest)
        as_extreme = np.count_nonzero(agreements[:, 1:] >= tie_floor(agreements[:, :1]), axis=1)
        # Nulls differ in spread between pathways, and in centre where a stratum or layer is tied to the
        # outcome. Standardising over all labellings alike keeps them exchangeable.
        evidence = agreements - agreements.mean(axis=1, keepdims=True)
        evidence /= np.maximum(evidence.std(axis=1, keepdims=True), 1e-4)
        np.maximum(self._largest, evidence[:, 1:].max(axis=0), out=self._largest)
        self.figures.append(
            PermutationFigures(
                concordances[:, 0],
                concordances[:, 1:].mean(axis=1),
                np.sort(strengths)[:, min(int((1 - LEVEL) * count) + 1, count)],
                permutation_p(as_extreme, count),
                evidence[:, 0],
            )
        )

    def merge(self, other: PermutationNull) -> None:
        self.figures += other.figures
        np.maximum(self._largest, other._largest, out=self._largest)

    def table(self, shape: Sequence[int]) -> tuple[PermutationFigures, Floats]:
        """The figures as pathways x targets, and the adjusted p-values. All NaN without permutations."""
        if not self.figures:
            blank = np.full(shape, np.nan)
            return PermutationFigures(*[blank] * len(PermutationFigures._fields)), blank
        figures = PermutationFigures(*np.stack(self.figures, axis=1))
        family = MaxStatistic(figures.evidence.max()[None], self._largest[None])
        adjusted = family.p_adjusted(figures.evidence.reshape(1, -1)).reshape(shape)
        return figures, np.maximum(adjusted, figures.p_value)


def histogram(concordances: Floats) -> Ints:
    known = concordances[~np.isnan(concordances)]
    return np.bincount(np.clip(known * BINS, 0, BINS - 1).astype(np.intp), minlength=BINS)
