"""Applying a saved test to a file of new samples."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from pathlier.biomarker.model import NO_CALL, load_biomarker
from pathlier.data.columns import column

_log = logging.getLogger(__name__)


def predict_file(
    model: Path,
    file: Path,
    *,
    votes: bool = False,
    samples: Path | None = None,
    label: str | None = None,
    case: list[str] | None = None,
    control: list[str] | None = None,
    time: str | None = None,
    strata: list[str] | None = None,
    patient: str | None = None,
    **reading: Any,
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The calls and, given a sample table or a label column of the file itself, their performance."""
    marker = load_biomarker(model)
    values, table, patients = marker.read(file, **reading), None, None
    if any(flag is not None for flag in (samples, label, case, control, time, strata, patient)):
        from pathlier.io.journal import Journal
        from pathlier.io.matching.joining import patients_of, read_rows_for

        table, source = read_rows_for(samples or file, list(values.columns)), str(samples or file)
        patients = patients_of(table, Journal(source)) if patient is None else column(table, patient, source)
    calls = marker.predict(values, pair_votes=votes, patients=patients)
    calls = calls.round(dict.fromkeys(["probability", "score", *marker.score_columns], 4))
    performance, warnings, notes = None, list(_warnings(calls)), []
    if table is not None:
        performance = marker.performance(
            values,
            table,
            label=label,
            case=case,
            control=control,
            time=time,
            strata=strata,
            patients=patients,
        )
        notes = performance.attrs["notes"]
    # One line, because the table of figures follows it on the same stream.
    _log.log(logging.WARNING if warnings else logging.INFO, "%s", " ".join([repr(marker), *warnings, *notes]))
    return calls, performance


def _warnings(calls: pd.DataFrame) -> Iterator[str]:
    if count := int(calls["in_training"].sum()):
        yield f"Not new: {count:,} of the {len(calls):,} samples are from training patients."
    if len(reasons := calls.loc[calls["call"] == NO_CALL, "reason"]):
        count, usual = len(reasons), reasons.mode()[0]
        yield f"No call for {count:,} of the {len(calls):,} samples, mostly because {usual}."
    if (calls["call"] == NO_CALL).all() and calls["abstained"].all():
        yield "If their platform lacks the test's features, train again with --platform."
