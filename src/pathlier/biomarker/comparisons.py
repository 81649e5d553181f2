"""Which samples a figure may compare: those of one stratum, scored by one test, given the covariates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pathlier.data import Design
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.base import Target, crossed
from pathlier.data.outcomes.regression import linear_fit, with_bends
from pathlier.data.outcomes.two_groups import TwoGroups
from pathlier.inference.concordance import Concordance, concordance
from pathlier.inference.intervals import auc_error, effective_size

FOLD_INFLATION = 1.5
"""In cross-validation each of two patients helps to train the test that scores the other. Their errors are
then correlated, which multiplies the variance of a figure by between 1 and 2."""

_SMALL_STRATUM = 0.1  # of the samples
_MIN_UNITS = 5


@dataclass(frozen=True, eq=False)
class Comparisons:
    """One target in some samples. Pooling folds would bias a figure, and pooling strata would credit a batch.

    Attributes:
        folds: For each sample, the fold whose test scored it, or 0 for the final test.
    """

    design: Design
    target: Target
    folds: Ints

    @classmethod
    def of(cls, design: Design, folds: Ints | None = None) -> list[Comparisons]:
        """One for each of the design's targets."""
        folds = np.zeros_like(design.strata) if folds is None else folds
        return [cls(design, target, folds) for target in design.response.targets]

    @cached_property
    def cells(self) -> Ints:
        return crossed(self.folds, self.design.strata)

    def adjusted(self, scores: Floats) -> Floats:
        """Rows x samples, less what the covariates explain. A sample that any row lacks is NaN."""
        is_known = ~np.isnan(scores).any(axis=0)
        if not self.design.covariates[is_known].size:
            return scores
        adjusted = np.full(scores.shape, np.nan)
        fitted = linear_fit(
            scores.T[is_known], with_bends(self.design.covariates[is_known]), self.cells[is_known]
        )
        adjusted[:, is_known] = fitted[1].T.round(12)
        return adjusted

    def concordance(self, scores: Floats, *, across_patients: bool = False) -> Concordance:
        """For each row of scores. Two groups get Hanley and McNeil's error, which holds with few samples.

        `across_patients` leaves out a patient's comparisons with itself, unless there are no others. They are
        easier than those that a new patient faces, and a small fold has many.
        """
        given = (self.adjusted(scores), self.target.pairs(self.cells), self.design.patients)
        found = concordance(*given, across_patients=across_patients)
        found = concordance(*given) if across_patients and not found.n_pairs.any() else found
        if not self.is_binary:
            return found
        cases, controls = np.maximum(self.sizes, 1).tolist()
        areas = np.nan_to_num(found.value, nan=0.5)
        return found._replace(error=np.array([auc_error(area, cases, controls) for area in areas]))

    @property
    def is_binary(self) -> bool:
        """Whether the target is two groups, or a class against the rest. What follows is only for those."""
        return isinstance(self.target, TwoGroups)

    @property
    def is_case(self) -> Bools:
        return self.target.arrays()["is_case"]

    @cached_property
    def weights(self) -> Floats:
        """Weights that spread both groups alike over strata and covariates, with a mean of 1 in each, or 0.

        A sample counts by the chance of the other group, which for strata is Mantel and Haenszel's weight.
        """
        if not is_stratified(self.design.strata) and not self.design.covariates.size:
            return np.ones(len(self.folds))
        weights: Floats = np.abs(self.target.residuals(self.design.covariates, self.cells))
        if weights.any():
            for side in (self.is_case, ~self.is_case):
                weights[side] /= weights[side].mean()
        return weights

    @cached_property
    def sizes(self) -> tuple[float, float]:
        """How many independent cases, and controls, the samples are worth."""
        sides = (self.is_case, ~self.is_case)
        cases, controls = (effective_size(self.design.patients[side], self.weights[side]) for side in sides)
        return cases, controls

    def groups(self, *, across_patients: bool) -> list[tuple[int, Bools]]:
        """The same comparisons as counts, each with the samples whose every case meets every control."""
        return list(self._groups(across_patients)) or list(self._groups(False))

    def _groups(self, across_patients: bool) -> Iterator[tuple[int, Bools]]:
        is_case, patients = self.is_case, self.design.patients
        for cell in np.unique(self.cells):
            cases, controls = (self.cells == cell) & is_case, (self.cells == cell) & ~is_case
            paired = np.intersect1d(patients[cases], patients[controls]) if across_patients else patients[:0]
            parts = [np.where(patients == patient, cases, controls) for patient in paired]
            for rows in [*parts, controls | (cases & ~np.isin(patients, paired))]:
                if count := int((rows & cases).sum() * (rows & controls).sum()):
                    yield count, rows


def is_stratified(strata: Ints) -> bool:
    return bool((strata != strata[:1]).any())


def small_strata_joined(design: Design) -> Design:
    """For splitting: each small stratum as one patient, as its parts would have nobody to compare with."""
    _, first, of_sample = np.unique(design.patients, return_index=True, return_inverse=True)
    stratum = design.strata[first][of_sample]
    is_small = np.bincount(stratum)[stratum] <= _SMALL_STRATUM * len(design)
    joined = replace(design, patients=np.where(is_small, -1 - stratum, design.patients))
    return joined if min(joined.patients_per_group()) >= _MIN_UNITS else design
