"""Cases against controls."""

import math
import re
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.columns import as_texts, column, covered, headings, numbers
from pathlier.data.labels import label_key
from pathlier.data.outcomes.base import (
    MIN_CLASS_SIZE,
    ComparablePairs,
    Outcome,
    Reading,
    Target,
    without_value,
)
from pathlier.data.outcomes.regression import logistic_fit
from pathlier.errors import InputError, listing

_NEEDS_ITS_COLUMN = re.compile(
    r"([\d.]+|[ivx]+[abc]?|true|false|yes|no|pos(itive)?|neg(ative)?|high|low"
    r"|early|late|mut\w*|wild.?type|wt|[-+, ])++",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class TwoGroups(Target):
    measure: ClassVar[str] = "auc"
    effect_unit: ClassVar[str] = "difference in score between the groups, in SD"

    is_case: Bools
    case_name: str = "case"
    control_name: str = "control"
    label: str = ""

    @property
    def name(self) -> str:
        return self.case_name

    @property
    def phrase(self) -> str:
        return f"in {group_title(self.label, self.case_name)}"

    def residuals(self, covariates: Floats, strata: Ints) -> Floats:
        return logistic_fit(self.is_case, covariates, strata)[1]

    def coefficients(self, predictors: Floats, strata: Ints) -> Floats:
        return logistic_fit(self.is_case, predictors, strata)[0]

    def pairs(self, strata: Ints) -> ComparablePairs:
        return ComparablePairs(self.is_case.astype(np.intp), self.is_case, strata)

    def split_groups(self) -> Ints:
        return self.is_case.astype(np.intp)

    def shortage(self) -> str | None:
        cases, controls = int(self.is_case.sum()), int((~self.is_case).sum())
        if min(cases, controls) >= MIN_CLASS_SIZE:
            return None
        return (
            f"a class is too small, with {cases} of {self.case_name!r} and {controls} of "
            f"{self.control_name!r}, and each class needs at least {MIN_CLASS_SIZE} samples. Pool values by "
            "repeating --case or --control, or choose another column."
        )

    def summary(self, patients: Ints) -> str:
        cases, controls = self.is_case.sum(), (~self.is_case).sum()
        case, control = (group_title(self.label, name) for name in (self.case_name, self.control_name))
        return f"{case} ({cases:,} samples) against {control} ({controls:,})"


@dataclass(frozen=True, init=False)
class Contrast(Outcome):
    """Two groups of samples, by the values of a column of the sample table.

    Columns and values match despite case and spaces. A stage takes its sub-stages ("III" takes
    "Stage IIIB"), and so does a range ("IA-IIB").

    Args:
        label: The column.
        case: Its value, or values, for cases.
        control: The same for controls. May be left out where the column has just two values.
        time: A column of times to the event or to the last follow-up, or two columns joined by a comma.
            `label` is then the event column, and `case` its value for an event.
        within: With `time`, and in its unit: cases had the event by then, controls were followed that long
            without it, and patients censored earlier are left out.
        shared: `patient`, `strata`, `adjust` and `reference`, as in `Outcome`.
    """

    kind: ClassVar[str] = "two_groups"
    __hash__ = Outcome.__hash__

    case: tuple[str, ...]
    control: tuple[str, ...]
    time: str | None
    within: float | None

    def __init__(
        self,
        label: str,
        case: object,
        control: object = None,
        *,
        time: str | None = None,
        within: float | None = None,
        **shared: Any,
    ) -> None:
        super().__init__(label, **shared)
        if (time is None) != (within is None):
            raise InputError("An event within a time needs both time and within. For survival, use Survival.")
        if within is not None and not (isinstance(within, Real) and 0 < float(within) < math.inf):
            raise InputError(f"--within is {within!r}. Give a positive number, in the unit of {time!r}.")
        within = None if within is None else float(within)
        self._set(case=as_texts(case), control=as_texts(control), time=time, within=within)
        if not self.case:
            raise InputError(f"No value of {label!r} marks the cases. Name one with --case.")

    @property
    def columns(self) -> tuple[str, ...]:
        return (*super().columns, *(self.time.split(",") if self.time else ()))

    @property
    def is_as_published(self) -> bool:
        return not self.adjust and not self.reference

    def read(self, table: pd.DataFrame, source: str) -> Reading:
        is_case, control_name, reasons = read_groups(table, self.label, self.case, self.control, source)
        if not control_name:
            values = listing(column(table, self.label, source).unique())
            raise InputError(
                f"{source}: column {self.label!r} has the values {values}. No value is left for the controls."
            )
        case_name = ", ".join(self.case)
        if self.time is not None and self.within is not None:
            case_name = f"{self.label} {case_name} by {self.time} {self.within:g}"
            control_name = f"no {case_name}"
            times = read_times(table, self.time, is_case, source)
            is_case = _event_within(is_case, times, self.within, source)
            why = np.select(
                [times.isna(), times < 0],
                [f"no {self.time}", f"a negative {self.time}"],
                f"censored before {self.time} {self.within:g}",
            )
            reasons = pd.concat([reasons, pd.Series(why, times.index, dtype=object).drop(is_case.index)])
        return Reading(
            is_case.index, TwoGroups(is_case.to_numpy(bool), case_name, control_name, self.label), reasons
        )


def group_title(label: str, value: str) -> str:
    """A group as a reader would name it: "Basal" says enough, and "negative" becomes "ER-negative"."""
    if not label or not _NEEDS_ITS_COLUMN.fullmatch(value):
        return value
    subject = re.sub(r"[\W_](status|group)$", "", label, flags=re.IGNORECASE)
    if value.lower() in ("positive", "negative"):
        return f"{subject.upper() if len(subject) <= 4 else subject}-{value.lower()}"
    return f"{subject} {value}"


def read_groups(
    table: pd.DataFrame, label: str, case: tuple[str, ...], control: tuple[str, ...], source: str
) -> tuple[pd.Series, str, pd.Series]:
    """Whether each sample of either group is a case, the controls' name, and why others are in neither."""
    values = column(table, label, source)
    keys = values.map(label_key)
    case_keys = covered(values, case, source, spared=control)
    control_names = control or tuple(values[~keys.isin(case_keys)].groupby(keys).first())
    if not control and len(control_names) > 1:
        raise InputError(
            f"{source}: column {label!r} has the values {listing(values.unique())}. "
            "Name the controls with --control."
        )
    control_keys = covered(values, control_names, source, spared=case)
    if both := sorted(values[keys.isin(case_keys & control_keys)].unique()):
        raise InputError(f"{listing(both)} marks both cases and controls. Give it to one.")
    in_either = keys.isin(case_keys | control_keys)
    neither = pd.Series(f"{label} in neither group", values.index[~in_either], dtype=object)
    reasons = pd.concat([without_value(table, values.index, f"no {label}"), neither])
    return keys[in_either].isin(case_keys), ", ".join(control_names), reasons


def read_times(table: pd.DataFrame, name: str, had_event: pd.Series, source: str) -> pd.Series:
    """The time of each sample of `had_event`, from the first of the named columns that has one, or NaN."""
    names = [name] if headings(table, name) else name.split(",")
    given = pd.concat([numbers(table, part, source) for part in names])
    times: pd.Series = given[~given.index.duplicated()].reindex(had_event.index).rename(name)
    if not had_event.all() and times[~had_event].isna().all():
        raise InputError(
            f"{source}: column {name!r} has no time for any patient without an event. Add their "
            "follow-up times, as in --time days_to_death,days_to_last_follow_up."
        )
    return times


def _event_within(had_event: pd.Series, times: pd.Series, within: float, source: str) -> pd.Series:
    is_case = had_event & times.between(0, within)
    if not is_case.any() or not (times[~is_case] >= within).any():
        raise InputError(
            f"{source}: --within {within:g} leaves a class empty, since {times.name!r} runs from "
            f"{times.min():g} to {times.max():g}. Give --within in the unit of that column."
        )
    return is_case[is_case | (times >= within)]
