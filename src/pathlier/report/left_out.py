"""Every sample and feature that a study did not use, with its reason."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from pathlier.data import Cohort, Design, Note, Result

# For notes that name what they leave out: the axis, the key of the names, and a reason if they give none.
_NOTES = {
    "genes_left_out": ("features", "genes", ""),
    "samples_not_used": ("samples", "samples", ""),
    "repeats_not_tested": ("samples", "samples", "a further sample of a patient"),
    "traits": ("features", "features", "a column of the sample table that the study uses"),
}
ACCOUNTED_NOTES = (*_NOTES, "samples_left_out")


class LeftOut(NamedTuple):
    """`cohort` names an external one. `layer` and `analysis` are blank where it is left out of all."""

    cohort: str
    axis: str
    layer: str
    analysis: str
    reason: str
    name: str


def left_out_table(
    cohorts: Mapping[str, tuple[Cohort, Design]], results: Mapping[str, Result | None]
) -> pd.DataFrame:
    """`cohorts` has the study's own under ""."""
    rows = [row for name, (cohort, design) in cohorts.items() for row in _of_cohort(name, cohort, design)]
    shared = set(cohorts[""][1].notes)
    for analysis, result in results.items():
        own = [] if result is None else [note for note in result.notes if note not in shared]
        rows += _of_notes("", analysis, own)
    return pd.DataFrame(rows, columns=list(LeftOut._fields), dtype=object)


def _of_cohort(name: str, cohort: Cohort, design: Design) -> Iterator[LeftOut]:
    for entry in cohort.log:
        if entry.axis:
            yield from (
                LeftOut(name, entry.axis, entry.layer, "", entry.reason, each) for each in entry.names
            )
    for sample, reason in design.left_out.items():
        yield LeftOut(name, "samples", "", "", reason, sample)
    yield from _of_notes(name, "", design.notes)


def _of_notes(cohort: str, analysis: str, notes: Iterable[Note]) -> Iterator[LeftOut]:
    for note in notes:
        if note.code in _NOTES:
            axis, key, reason = _NOTES[note.code]
            layer, reason = note.values.get("layer", ""), note.values.get("reason", reason)
            yield from (LeftOut(cohort, axis, layer, analysis, reason, name) for name in note.values[key])
