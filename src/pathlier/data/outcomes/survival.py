"""The time to an event, which some patients have not had by their last follow-up."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.columns import as_texts, column
from pathlier.data.labels import label_key
from pathlier.data.outcomes.base import Columns, ComparablePairs, Outcome, Reading, Target, crossed
from pathlier.data.outcomes.cox import RiskSets
from pathlier.data.outcomes.two_groups import read_groups, read_times
from pathlier.errors import InputError, listing

MIN_EVENTS = 5

_EVENT_WORDS = {"1", "true", "yes", "event", "dead", "deceased", "died"}
_NO_EVENT = re.compile(r"cens|alive|living|surviv(ed|or)|free$")
_ENDPOINTS = {
    "os": "Overall survival",
    "dss": "Disease-specific survival",
    "dfs": "Disease-free survival",
    "efs": "Event-free survival",
    "pfs": "Progression-free survival",
    "rfs": "Relapse-free survival",
    "dmfs": "Distant metastasis-free survival",
    "dfi": "Disease-free interval",
    "pfi": "Progression-free interval",
}
_MOST_BLANK = 0.1
_Z = 1.959963984540054
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class EventTimes(Target):
    effect_unit: ClassVar[str] = "log hazard ratio per SD of the score"

    time: Floats
    event: Bools
    event_name: str = "event"

    @property
    def name(self) -> str:
        return self.event_name

    @property
    def phrase(self) -> str:
        return "with worse survival"

    def residuals(self, covariates: Floats, strata: Ints) -> Floats:
        """Martingale residuals: the events that a patient had, less those expected in her follow-up."""
        residuals: Floats = self._risk_sets(strata).fit(covariates.T[None]).martingale[0]
        return residuals

    def coefficients(self, predictors: Floats, strata: Ints) -> Floats:
        coefficients: Floats = self._risk_sets(strata).fit(predictors.T[None]).coefficients[0]
        return coefficients

    def pairs(self, strata: Ints) -> ComparablePairs:
        """Harrell's: an event against any later time, and against a censoring at the same time."""
        return ComparablePairs(crossed(-self.time, self.event), self.event, strata)

    def effects(self, scores: Floats, covariates: Floats, strata: Ints, patients: Ints) -> dict[str, Floats]:
        """The hazard ratio per SD of each score, given the covariates, with Wald's 95% limits."""
        log_ratio, error = self.standard_effects(scores, covariates, strata, patients)
        limits = np.exp(np.clip([log_ratio, log_ratio - _Z * error, log_ratio + _Z * error], -700, 700))
        return dict(zip(("hazard_ratio", "hazard_low", "hazard_high"), limits, strict=True))

    def standard_effects(self, scores: Floats, covariates: Floats, strata: Ints, patients: Ints) -> Floats:
        """A sample whose score is NaN is left out of that row. A patient's samples count as copies of one."""
        log_ratio, error = np.full((2, len(scores)), np.nan)
        is_scored = ~np.isnan(scores)
        alike = pd.factorize(np.array([row.tobytes() for row in np.packbits(is_scored, axis=1)], object))[0]
        varies = np.fmax.reduce(scores, axis=1) > np.fmin.reduce(scores, axis=1)
        for pattern in np.unique(alike[varies]):
            rows = np.flatnonzero(varies & (alike == pattern))
            if self.event[kept := is_scored[rows[0]]].any():
                fitted = self.take(kept)._log_ratios(scores[rows][:, kept], covariates[kept], strata[kept])
                copies = np.bincount(patients[kept & self.event])
                log_ratio[rows], error[rows] = (
                    fitted[0],
                    fitted[1] * np.sqrt((copies**2).sum() / copies.sum()),
                )
        return np.array([log_ratio, error])

    def split_groups(self) -> Ints:
        is_mixed = np.count_nonzero(~self.event) >= MIN_EVENTS
        return (self.event & is_mixed).astype(np.intp)

    def shortage(self) -> str | None:
        if self.event.sum() >= MIN_EVENTS:
            return None
        return (
            f"there are {self.event.sum()} events in {len(self.event):,} samples, and survival needs "
            f"at least {MIN_EVENTS}. Check which value --case names, or choose a commoner event."
        )

    def summary(self, patients: Ints) -> str:
        events, everyone = len(np.unique(patients[self.event])), len(np.unique(patients))
        return f"{endpoint_title(self.event_name)}, {events:,} events in {everyone:,} patients"

    def _risk_sets(self, strata: Ints) -> RiskSets:
        return RiskSets(self.time, self.event, strata)

    def _log_ratios(self, scores: Floats, covariates: Floats, strata: Ints) -> Floats:
        """2 x rows: each score's coefficient and its standard error."""
        risk_sets, fitted = self._risk_sets(strata), []
        start = np.append(0.0, self.coefficients(covariates, strata))
        standard = scores / scores.std(axis=1, ddof=1, keepdims=True, dtype=float)
        for part in np.array_split(
            standard, min(len(scores), 1 + scores.size * len(start) // _CELLS_AT_ONCE)
        ):
            shared = np.broadcast_to(covariates.T, (len(part), *covariates.T.shape))
            fit = risk_sets.fit(np.concatenate([part[:, None], shared], axis=1), start)
            fitted.append([fit.coefficients[:, 0], np.sqrt(np.abs(fit.covariance[:, 0, 0]))])
        return np.hstack(fitted)


@dataclass(frozen=True, init=False)
class Survival(Outcome):
    """The time to an event.

    Args:
        time: The column of times to the event or to the last follow-up. Of several columns, a sample takes
            the first that has a value.
        event: The column that says who had the event.
        case: Its value, or values, for an event. By default 1, or a word such as Dead or 1:DECEASED.
        control: Its values for censored patients. Needed only where there are several.
        shared: `patient`, `strata`, `adjust` and `reference`, as in `Outcome`.
    """

    kind: ClassVar[str] = "survival"
    describes_patients: ClassVar[bool] = True
    __hash__ = Outcome.__hash__

    time: str
    case: tuple[str, ...]
    control: tuple[str, ...]

    def __init__(
        self, time: Columns, event: str, case: object = None, control: object = None, **shared: Any
    ) -> None:
        super().__init__(event, **shared)
        self._set(time=",".join(as_texts(time)), case=as_texts(case), control=as_texts(control))

    @property
    def event(self) -> str:
        return self.label

    @property
    def columns(self) -> tuple[str, ...]:
        return (*super().columns, *self.time.split(","))

    def read(self, table: pd.DataFrame, source: str) -> Reading:
        is_usual = (
            self.case in ((), ("1",))
            and not column(table, self.label, source).map(label_key).isin(self.case).any()
        )
        case = self._usual_event_values(table, source) if is_usual else self.case
        had_event, _, reasons = read_groups(table, self.label, case, self.control, source)
        times = read_times(table, self.time, had_event, source)
        if had_event.all():
            self._require_no_blank_censoring(table, reasons.index, len(had_event), source)
        if len(negative := times[times < 0]):
            raise InputError(
                f"{source}: column {self.time!r} has the negative time {negative.iloc[0]:g} for sample "
                f"{negative.index[0]!r}, and {len(negative):,} in all. Correct them, or leave them empty."
            )
        known = times.dropna()
        untimed = pd.Series(f"no {self.time}", times.index.difference(known.index), dtype=object)
        response = EventTimes(known.to_numpy(float), had_event[known.index].to_numpy(bool), self.label)
        return Reading(known.index, response, pd.concat([reasons, untimed]))

    def _require_no_blank_censoring(
        self, table: pd.DataFrame, blank: pd.Index, n_events: int, source: str
    ) -> None:
        """Some tables mark only the events. Leaving the others out would keep just those who died."""
        n_followed = read_times(table, self.time, pd.Series(True, blank), source).count()
        if n_followed > _MOST_BLANK * n_events:
            raise InputError(
                f"{source}: column {self.label!r} marks {n_events:,} events and nobody as censored, while "
                f"{n_followed:,} samples have a time and a blank. Write 0 for those without an event, or "
                "remove their times."
            )

    def _usual_event_values(self, table: pd.DataFrame, source: str) -> tuple[str, ...]:
        values = column(table, self.label, source).unique().tolist()
        keys = list(map(label_key, values))
        events = tuple(
            value for value, key in zip(values, keys, strict=True) if key.split(":")[0] in _EVENT_WORDS
        )
        # 1 is no event in R's coding of 1 and 2, in a column called "censored", or as "1:Alive".
        is_reversed = any(_NO_EVENT.search(label_key(text)) for text in (self.label, *events))
        if not events or is_reversed or any(key.split(":")[0] == "2" for key in keys):
            raise InputError(
                f"{source}: column {self.label!r} has the values {listing(values)}. "
                "Say which marks an event with --case."
            )
        return events


def endpoint_title(label: str) -> str:
    """An event column as a reader would name it: OS_STATUS is "Overall survival". Others stay as they are."""
    return _ENDPOINTS.get(re.sub(r"[\W_]*(event|status)$", "", label.casefold()), label)
