"""Which cases may be compared with which controls: those of one stratum, scored by one test."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathlier.data import ComparablePairs, Design
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.inference.concordance import concordance
from pathlier.inference.intervals import effective_size

_SMALL_STRATUM = 0.1  # of the samples
_MIN_UNITS = 5


class Comparisons(NamedTuple):
    """One entry per sample. Pooling folds would bias a figure, and pooling strata would credit a batch."""

    is_case: Bools
    patients: Ints
    strata: Ints
    folds: Ints

    @classmethod
    def of(cls, design: Design, folds: Ints | None = None) -> Comparisons:
        folds = np.zeros_like(design.strata) if folds is None else folds
        return cls(design.is_case, design.patients, design.strata, folds)

    def take(self, rows: Bools) -> Comparisons:
        return Comparisons(self.is_case[rows], self.patients[rows], self.strata[rows], self.folds[rows])

    def weights(self) -> Floats:
        """Weights that spread both classes alike over the strata. A class's mean is 1, or 0 if none compare.

        They are Mantel and Haenszel's: a sample counts by the other class's share of its stratum.
        """
        if not is_stratified(self.strata):
            return np.ones(len(self.is_case))
        cells = self._cells()
        case_share = (np.bincount(cells, self.is_case) / np.bincount(cells))[cells]
        weights: Floats = np.abs(self.is_case - case_share)
        if weights.any():
            for side in (self.is_case, ~self.is_case):
                weights[side] /= weights[side].mean()
        return weights

    def sizes(self) -> tuple[float, float]:
        """How many independent cases, and controls, the samples are worth."""
        weights = self.weights()
        cases, controls = (
            effective_size(self.patients[s], weights[s]) for s in (self.is_case, ~self.is_case)
        )
        return cases, controls

    def groups(self, *, across_patients: bool = False) -> list[tuple[float, Bools]]:
        """Samples whose every case is compared with every control, and their share of all comparisons.

        `across_patients` leaves out a patient's comparisons with itself, unless there are no others. They are
        easier than those that a new patient faces, and a small fold has many.
        """
        found = list(self._groups(across_patients)) or list(self._groups(False))
        total = sum(weight for weight, _ in found)
        return [(weight / total, rows) for weight, rows in found]

    def auc(self, scores: Floats, *, across_patients: bool = False) -> float:
        pairs = ComparablePairs(self.is_case.astype(np.intp), self.is_case, self._cells())
        found = concordance(scores, pairs, self.patients, across_patients=across_patients)
        return float(found.value if found.n_pairs else concordance(scores, pairs).value)

    def _cells(self) -> Ints:
        return np.unique(self.folds * (self.strata.max(initial=0) + 1) + self.strata, return_inverse=True)[1]

    def _groups(self, across_patients: bool) -> Iterator[tuple[float, Bools]]:
        is_case, patients, cells = self.is_case, self.patients, self._cells()
        for cell in np.unique(cells):
            inside = cells == cell
            cases, controls = inside & is_case, inside & ~is_case
            paired = np.intersect1d(patients[cases], patients[controls]) if across_patients else patients[:0]
            parts = [np.where(patients == patient, cases, controls) for patient in paired]
            for rows in [*parts, controls | (cases & ~np.isin(patients, paired))]:
                if count := int((rows & cases).sum() * (rows & controls).sum()):
                    yield count, rows


def is_stratified(strata: Ints) -> bool:
    return bool((strata != strata[:1]).any())


def balanced_samples(design: Design, samples: Ints) -> Ints:
    """Some of these positions, some repeated, so that every stratum has as many cases as controls.

    The pair search counts samples, so this stands in for `Comparisons.weights`. It at most doubles them.
    """
    strata, is_case = design.strata[samples], design.is_case[samples]
    if not is_stratified(strata):
        return samples
    picks = [samples[:0]]
    for stratum in np.intersect1d(strata[is_case], strata[~is_case]):
        cases, controls = (samples[(strata == stratum) & side] for side in (is_case, ~is_case))
        quota = 4 * len(cases) * len(controls) // (len(cases) + len(controls))
        picks += [side[np.arange(quota) * len(side) // quota] for side in (cases, controls)]
    return np.concatenate(picks)


def small_strata_joined(design: Design) -> Design:
    """For splitting: each small stratum as one patient, as its parts would have nobody to compare with."""
    _, first, of_sample = np.unique(design.patients, return_index=True, return_inverse=True)
    stratum = design.strata[first][of_sample]
    is_small = np.bincount(stratum)[stratum] <= _SMALL_STRATUM * len(design)
    joined = replace(design, patients=np.where(is_small, -1 - stratum, design.patients))
    return joined if min(joined.patients_per_class()) >= _MIN_UNITS else design
