"""Applying a saved test to a file of new samples."""

import logging
from pathlib import Path

import pandas as pd

from pathlier.biomarker.model import load_biomarker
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
    patient: str | None = None,
    **reading: Path,
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The calls and, given a sample table or a label column of the file itself, their performance."""
    marker = load_biomarker(model)
    _log.info("%r", marker)  # it names the layer, since ranks cannot tell that a file holds another
    values = marker.read(file, **reading)
    calls = marker.predict(values, pair_votes=votes).round({"probability": 4})
    if all(flag is None for flag in (samples, label, case, control, patient)):
        return calls, None

    from pathlier.io.journal import Journal
    from pathlier.io.matching.joining import patients_of, read_rows_for

    table, source = read_rows_for(samples or file, list(values.columns)), str(samples or file)
    labels = table if label is None else column(table, label, source)
    patients = patients_of(table, Journal(source)) if patient is None else column(table, patient, source)
    return calls, marker.performance(values, labels, case=case, control=control, patients=patients)
