"""An outcome of any kind as a few coloured groups of samples, which is how figures show it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats, Ints
from pathlier.data.outcomes.base import Response
from pathlier.data.outcomes.classes import ClassLabels
from pathlier.data.outcomes.continuous import Measurement
from pathlier.data.outcomes.survival import EventTimes
from pathlier.data.outcomes.two_groups import TwoGroups, group_title
from pathlier.plots.palette import CASE, CONTROL, LOW_TO_HIGH, distinct_colours
from pathlier.plots.wording import class_labels

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult


class Groups(NamedTuple):
    """`codes` holds each sample's position in `names` and `colours`."""

    codes: Ints
    names: Sequence[str]
    colours: Sequence[str]

    def take(self, rows: Ints) -> Groups:
        return self._replace(codes=self.codes[rows])

    def each(self) -> list[tuple[Ints, str, str]]:
        """The samples, name and colour of each group that has a sample."""
        return [
            (np.flatnonzero(self.codes == code), self.names[code], self.colours[code])
            for code in np.unique(self.codes)
        ]


def outcome_groups(response: Response) -> Groups:
    """Controls come before cases, censored patients before events, and low values before high ones."""
    match response:
        case TwoGroups(is_case, case, control, label):
            return Groups(is_case.astype(np.intp), group_names(label, case, control)[::-1], (CONTROL, CASE))
        case ClassLabels(classes, names, label):
            return Groups(classes, [group_title(label, name) for name in names], distinct_colours(len(names)))
        case EventTimes(event=event):
            return Groups(event.astype(np.intp), ("censored", "event"), (CONTROL, CASE))
        case Measurement(value, name):
            parts = thirds(value)
            spans = [(float(value[rows].min()), float(value[rows].max())) for rows, _, _ in parts.each()]
            return parts._replace(
                names=[f"{name} {low:.4g}" + f" to {high:.4g}" * (high > low) for low, high in spans]
            )
    return named_groups(response.split_groups())


def group_names(label: str, case: str, control: str) -> tuple[str, str]:
    return class_labels(group_title(label, case), group_title(label, control))


def named_groups(labels: Any) -> Groups:
    """A group for each label, in sorted order or in that of a categorical's categories."""
    found = pd.Categorical(labels).remove_unused_categories()
    names = [str(name) for name in found.categories]
    return Groups(found.codes.astype(np.intp), names, distinct_colours(len(names)))


def ranked_parts(values: Floats, count: int) -> Ints:
    """Each value's part, from 0 for the lowest. Equal values stay together, so there may be fewer parts."""
    parts = (count * (pd.Series(values).rank().to_numpy() - 0.5) / len(values)).astype(np.intp)
    return np.unique(parts, return_inverse=True)[1]


def thirds(values: Floats) -> Groups:
    codes = ranked_parts(values, 3)
    shown = [[1], [0, 2], [0, 1, 2]][codes.max()]
    return Groups(codes, [("low", "middle", "high")[at] for at in shown], [LOW_TO_HIGH[at] for at in shown])


def response_of(table: pd.DataFrame, facts: Mapping[str, Any]) -> Response:
    """The outcome that a result's table holds. `facts` has `outcome`, and the names of two groups."""
    label = facts["outcome"]["label"]
    if "is_case" in table:
        return TwoGroups(table["is_case"].to_numpy(bool), facts["case_name"], facts["control_name"], label)
    if "event" in table:
        return EventTimes(table["time"].to_numpy(float), table["event"].to_numpy(bool), label)
    if "value" in table:
        return Measurement(table["value"].to_numpy(float), label)
    names = pd.Index(list(facts["outcome"]["targets"]))
    return ClassLabels(names.get_indexer(table["class"]), tuple(names), label)


def set_response(table: pd.DataFrame, biomarker: BiomarkerResult, samples: str) -> Response:
    """The outcome of one of a test's sets. Further and external sets may have read another column."""
    facts = biomarker.facts
    is_own = samples in ("training", facts["held_out_set"]) or "value" in table
    outcome = {**facts["outcome"], "label": facts["outcome"]["label"] if is_own else ""}
    return response_of(table, {"outcome": outcome, **facts["sets"][samples]})
