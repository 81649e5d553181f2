"""An outcome applied to a cohort: the samples, values, patients and strata that every analysis uses."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypedDict

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.notes import Note
from pathlier.data.outcomes.base import ComparablePairs, Outcome, Response
from pathlier.data.outcomes.regression import linear_fit
from pathlier.data.outcomes.two_groups import Contrast, TwoGroups
from pathlier.errors import InputError


class OutcomeFacts(TypedDict):
    """What a report needs to speak of the outcome.

    Attributes:
        kind: "two_groups", "survival", "classes" or "continuous".
        measure: "auc" or "concordance".
        targets: The name of each target, and the phrase that follows "higher" or "lower" in its findings.
    """

    kind: str
    label: str
    title: str
    measure: str
    targets: dict[str, str]
    adjust: list[str]
    strata: list[str]
    n_samples: int
    n_patients: int


@dataclass(frozen=True, eq=False)
class Design:
    """One entry per sample that has the outcome, sorted by ID so that the inputs' order changes nothing.

    Attributes:
        outcome: As the user named it.
        samples: Sample IDs.
        response: The outcome's values.
        patients: A code shared by the samples of one patient.
        strata: A code shared by the samples of one stratum.
        covariates: Samples x columns: numbers in units of their SD, and indicators of categories.
        layers: The layers with enough samples, in the cohort's order.
        measured: Layers x samples: whether the layer has the sample.
        named_reference: The samples that the outcome's `reference` names. They need not be in the design.
        traits: Features that are really columns of the outcome. No `LayerView` shows them.
        left_out: Why each of the cohort's other samples is not in the design.
    """

    outcome: Outcome
    samples: pd.Index
    response: Response
    patients: Ints
    strata: Ints
    covariates: Floats
    layers: tuple[str, ...]
    measured: Bools
    named_reference: pd.Index | None = None
    traits: frozenset[str] = frozenset()
    left_out: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    @classmethod
    def independent(cls, response: Response | Bools) -> Design:
        """The design of a plain array: one layer, and each sample its own patient. Booleans mark cases."""
        response = response if isinstance(response, Response) else TwoGroups(response)
        n = len(response.codes())
        return cls(
            Contrast("class", "case"),
            pd.Index(np.arange(n).astype(str)),
            response,
            np.arange(n),
            np.zeros(n, np.intp),
            np.empty((n, 0)),
            ("values",),
            np.ones((1, n), bool),
        )

    def take(self, rows: Ints | Bools) -> Design:
        """The design of some of the samples, such as a training set. Its residuals come from them alone."""
        return replace(
            self,
            samples=self.samples[rows],
            response=self.response.take(rows),
            patients=self.patients[rows],
            strata=self.strata[rows],
            covariates=self.covariates[rows],
            measured=self.measured[:, rows],
        )

    def permuted(self, indices: Ints) -> Design:
        """The same samples, each with the outcome of the sample that `indices` names."""
        return replace(self, response=self.response.take(indices))

    def noted(self, *notes: Note) -> Design:
        return replace(self, notes=(*self.notes, *notes))

    @cached_property
    def residuals(self) -> Floats:
        """Targets x samples: the outcome less what the covariates and strata explain."""
        return np.array([target.residuals(self.covariates, self.strata) for target in self.response.targets])

    @cached_property
    def pairs(self) -> tuple[ComparablePairs, ...]:
        """For each target, the pairs of samples that a concordance compares: those of one stratum."""
        return tuple(target.pairs(self.strata) for target in self.response.targets)

    @cached_property
    def split_groups(self) -> Ints:
        return self.response.split_groups()

    def adjusted(self, scores: Floats) -> Floats:
        """Rows x samples, less their linear fit on the covariates and strata. There must be no NaN."""
        return linear_fit(scores.T, self.covariates, self.strata)[1].T

    @property
    def has_controls(self) -> bool:
        return isinstance(self.response, TwoGroups)

    @property
    def two_groups(self) -> TwoGroups:
        """For what the papers define by a control group."""
        if not isinstance(self.response, TwoGroups):
            raise InputError(
                "The published methods compare cases with controls, so they need two groups. Name those with "
                "--label and --case, or use the default options."
            )
        return self.response

    @property
    def is_case(self) -> Bools:
        return self.two_groups.is_case

    @property
    def case_name(self) -> str:
        return self.two_groups.case_name

    @property
    def control_name(self) -> str:
        return self.two_groups.control_name

    @property
    def reference(self) -> pd.Index:
        """The samples that count as normal: those named, or else the controls, or else the whole design."""
        if self.named_reference is not None:
            return self.named_reference
        return self.samples[~self.is_case] if self.has_controls else self.samples

    def patients_per_group(self) -> tuple[int, ...]:
        """How many patients have a sample in each split group: for two groups, controls and then cases."""
        groups = self.split_groups
        return tuple(
            len(np.unique(self.patients[groups == each])) for each in range(groups.max(initial=0) + 1)
        )

    def layer_patterns(self) -> Ints:
        """A code for each sample, shared by those that the same layers measure."""
        return np.unique(self.measured[np.argsort(self.layers)], axis=1, return_inverse=True)[1].ravel()

    def facts(self) -> OutcomeFacts:
        return {
            "kind": self.outcome.kind,
            "label": self.outcome.label,
            "title": self.response.summary(self.patients),
            "measure": self.response.measure,
            "targets": {target.name: target.phrase for target in self.response.targets},
            "adjust": list(self.outcome.adjust),
            "strata": list(self.outcome.strata),
            "n_samples": len(self),
            "n_patients": len(np.unique(self.patients)),
        }

    def __len__(self) -> int:
        return len(self.samples)
