"""An outcome as the user names it, and its values in some samples."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from pathlier.data.arrays import Array, Bools, Floats, Ints
from pathlier.data.columns import as_texts
from pathlier.data.outcomes.regression import linear_fit
from pathlier.errors import InputError

MIN_CLASS_SIZE = 3

type Columns = str | Iterable[str] | None


class ComparablePairs(NamedTuple):
    """Sample i should outscore j if `observed[i]`, `levels[i] > levels[j]`, and they share a group."""

    levels: Ints
    observed: Bools
    groups: Ints

    def take(self, rows: Ints | Bools) -> ComparablePairs:
        return ComparablePairs(self.levels[rows], self.observed[rows], self.groups[rows])

    def within(self, codes: Ints) -> ComparablePairs:
        """Only the pairs that also share one of these codes, such as a fold."""
        return self._replace(groups=crossed(self.groups, codes))


class Reading(NamedTuple):
    """The samples that have the outcome, their values, and the reason why each other sample has none."""

    samples: pd.Index
    response: Response
    reasons: pd.Series


@dataclass(frozen=True, init=False)
class Outcome(ABC):
    """What every kind of outcome takes.

    Args:
        patient: A column that names each sample's patient.
        strata: Columns, such as the batch, within whose crossed values samples are compared.
        adjust: Covariates. A sample that lacks one is left out.
        reference: The samples that count as normal, as `{column: value}`. By default the controls, or
            the whole cohort where there are none.
    """

    kind: ClassVar[str]
    describes_patients: ClassVar[bool] = False

    label: str
    patient: str | None
    strata: tuple[str, ...]
    adjust: tuple[str, ...]
    reference: dict[str, tuple[str, ...]]

    def __init__(
        self,
        label: str,
        *,
        patient: str | None = None,
        strata: Columns = None,
        adjust: Columns = None,
        reference: Mapping[str, object] | None = None,
    ) -> None:
        if not isinstance(reference, Mapping | None):
            raise InputError(
                f"reference is {reference!r}. Give a column and its value, as {{'tissue': 'normal'}}."
            )
        self._set(
            label=label,
            patient=patient,
            strata=tuple(dict.fromkeys(as_texts(strata))),
            adjust=tuple(dict.fromkeys(as_texts(adjust))),
            reference={name: as_texts(values) for name, values in (reference or {}).items()},
        )

    @abstractmethod
    def read(self, table: pd.DataFrame, source: str) -> Reading:
        """The outcome in a sample table, which messages call `source`."""

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column of the sample table that the outcome uses."""
        return (self.label, *as_texts(self.patient), *self.strata, *self.adjust, *self.reference)

    @property
    def is_as_published(self) -> bool:
        """Whether the papers define their methods for it."""
        return False

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **{each.name: getattr(self, each.name) for each in fields(self)}}

    def with_options(self, **shared: Any) -> Self:
        """A copy with another `patient`, `strata`, `adjust` or `reference`."""
        changed = object.__new__(type(self))
        changed._set(**vars(self))
        own = {each.name: getattr(self, each.name) for each in fields(Outcome)}
        Outcome.__init__(changed, **(own | shared))
        return changed

    def __hash__(self) -> int:
        return hash((self.kind, self.columns))

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)


@dataclass(frozen=True, eq=False)
class Response(ABC):
    """An outcome's values. Each array field has an entry per sample.

    Attributes:
        measure: What a concordance is called for this kind, in tables: "auc" or "concordance".
    """

    measure: ClassVar[str] = "concordance"

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, **{name: values[rows] for name, values in self.arrays().items()})

    def arrays(self) -> dict[str, Array]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def codes(self) -> Ints:
        """A code shared by the samples whose outcomes are equal."""
        return crossed(*self.arrays().values())

    @property
    @abstractmethod
    def targets(self) -> tuple[Target, ...]:
        """What scores are tested against: the outcome itself, or each class against the rest."""

    @abstractmethod
    def split_groups(self) -> Ints:
        """Codes from 0 that every split keeps in proportion."""

    @abstractmethod
    def shortage(self) -> str | None:
        """Why these samples are too few to analyse, and the fix. None if they are enough."""

    @abstractmethod
    def summary(self, patients: Ints) -> str:
        """The outcome and its counts, as a title."""

    def table(self) -> dict[str, Array]:
        """The columns that stand for the outcome in a result's tables."""
        return self.arrays()


class Target(Response):
    """One thing that a score can be higher or lower with. `effect_unit` describes its `standard_effects`."""

    effect_unit: ClassVar[str]

    @property
    def targets(self) -> tuple[Target, ...]:
        return (self,)

    @property
    @abstractmethod
    def name(self) -> str:
        """What a high score points to, such as the cases' name."""

    @property
    @abstractmethod
    def phrase(self) -> str:
        """What follows "higher" or "lower" in a finding, such as "in Basal"."""

    @abstractmethod
    def residuals(self, covariates: Floats, strata: Ints) -> Floats:
        """The outcome less what the covariates (samples x columns) and the strata explain."""

    @abstractmethod
    def coefficients(self, predictors: Floats, strata: Ints) -> Floats:
        """The weights of the kind's own regression on the predictors (samples x columns), within strata."""

    @abstractmethod
    def pairs(self, strata: Ints) -> ComparablePairs:
        """Which samples a concordance compares."""

    def effects(self, scores: Floats, covariates: Floats, strata: Ints, patients: Ints) -> dict[str, Floats]:
        """Columns that this kind adds to a table with a row for each of `scores` (rows x samples)."""
        return {}

    def standard_effects(self, scores: Floats, covariates: Floats, strata: Ints, patients: Ints) -> Floats:
        """(Effect, standard error) x rows of `scores`, free of the scores' unit, for pooling cohorts.

        A missing score is the row's mean. The error is the larger of the usual one and the sandwich over
        patients, both under no effect, so that a few extreme scores cannot make it small.
        """
        residuals, is_scored = self.residuals(covariates, strata), ~np.isnan(scores)
        sizes = np.maximum(is_scored.sum(axis=1), 1)
        filled = np.where(is_scored, scores, (np.nansum(scores, axis=1) / sizes)[:, None]).astype(float)
        adjusted = linear_fit(filled.T, covariates, strata)[1].T
        freedom = sizes * max(1 - (len(np.unique(strata)) + covariates.shape[1]) / len(strata), 1e-9)
        spread, information = np.sqrt((adjusted**2).sum(axis=1) / freedom), is_scored @ residuals**2
        terms = adjusted * residuals / np.where((spread > 1e-7) & (information > 0), spread, np.nan)[:, None]
        sandwich = (pd.DataFrame(terms.T).groupby(patients).sum().to_numpy() ** 2).sum(axis=0)
        effects = np.array([terms.sum(axis=1), np.sqrt(np.maximum(sandwich, information))])
        return np.where(np.isnan(effects[0]), np.nan, effects / np.maximum(information, 1e-300))


def crossed(*columns: Array) -> Ints:
    """Codes from 0, in sorted order, for the combinations of these columns' values."""
    codes = np.zeros(len(columns[0]), np.intp)
    for values in columns:
        own = np.unique(values, return_inverse=True)[1]
        codes = np.unique(codes * (own.max(initial=0) + 1) + own, return_inverse=True)[1]
    return codes


def without_value(table: pd.DataFrame, known: pd.Index, reason: str) -> pd.Series:
    """The same reason for each sample of the table that is not among `known`."""
    return pd.Series(reason, table.index.difference(known), dtype=object)
