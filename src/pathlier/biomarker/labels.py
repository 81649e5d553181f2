"""The true outcomes of new samples, read by the rules that read those of the training samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pathlier.biomarker.model_file import ClassModel, ModelFile, ScoreModel
from pathlier.biomarker.recognition import by_sample
from pathlier.data import (
    Classes,
    Cohort,
    Continuous,
    Contrast,
    Design,
    Layer,
    Outcome,
    Survival,
    build_design,
)
from pathlier.data.columns import column, headings
from pathlier.data.labels import label_key
from pathlier.data.layer import name_key
from pathlier.data.outcomes.base import MIN_CLASS_SIZE, Columns
from pathlier.data.outcomes.classes import ClassLabels
from pathlier.errors import InputError, listing
from pathlier.io.barcodes import parse_barcode

_SOURCE = "The labels"


def labelled_design(
    record: ModelFile,
    labels: pd.Series | pd.DataFrame,
    patients: pd.Series,
    *,
    label: str | None,
    case: object,
    control: object,
    time: str | None,
    strata: Columns,
) -> Design:
    """The design of those new samples that have a label. `patients` is indexed by all of them."""
    if case is None and control is not None:
        raise InputError("The controls' label is given without the cases'. Name those with --case.")
    name = label or str((isinstance(labels, pd.Series) and labels.name) or record.label)
    table = by_sample(labels if isinstance(labels, pd.DataFrame) else labels.to_frame(name), "labels")
    keys = patients.index.map(name_key)
    if not keys.isin(table.index).any():
        raise InputError(
            f"No new sample has a label. The samples are {listing(patients.index, 3)}; the labels are for "
            f"{listing(labels.index, 3)}. Use the same sample IDs in both."
        )
    table = table.reindex(keys).set_axis(patients.index)
    outcome, known = _outcome(record, table, name, case, control, time)
    outcome = outcome.with_options(
        strata=[each for each in record.strata if headings(table, each)] if strata is None else strata,
        adjust=[each for each in record.adjust if headings(table, each)],
    )
    design = _design(outcome, table, patients, known)
    if not len(design):
        raise InputError(
            f"Column {name!r} has the values {listing(column(table, name, _SOURCE).unique())}, and the test "
            f"knows {listing(known)}. Use those, or say which values to compare with --case and --control."
        )
    return with_classes(design, known)


def with_classes(design: Design, names: Sequence[str]) -> Design:
    """A design of several classes, named and ordered as a test's. Samples of other classes are left out."""
    if not isinstance(design.response, ClassLabels):
        return design
    places = {label_key(name): place for place, name in enumerate(names)}
    codes = np.array([places.get(label_key(name), -1) for name in design.response.table()["class"]], np.intp)
    return replace(design, response=replace(design.response, classes=codes, names=tuple(names))).take(
        codes >= 0
    )


def _outcome(
    record: ModelFile, table: pd.DataFrame, name: str, case: object, control: object, time: str | None
) -> tuple[Outcome, tuple[str, ...]]:
    """The test's outcome in the column `name`, and the values that this need not show."""
    if time is not None and not (isinstance(record, ScoreModel) and record.time):
        raise InputError("The test was not trained on times to an event. Leave out --time.")
    if case is not None and record.kind in ("classes", "continuous"):
        raise InputError(f"The test of {record.label!r} has no cases and controls. Leave out --case.")
    if isinstance(record, ClassModel):
        return Classes(name), tuple(each.name for each in record.classes)
    if record.kind == "continuous":
        return Continuous(name), ()
    trained = record.case.values, record.control.values
    if record.kind == "survival":
        return Survival(time or record.time, name, *(trained if case is None else (case, control))), ()
    if case is not None and time is None:
        return Contrast(name, case, control), _exact_values(table, name, case, control)
    values = table.get(name)
    if (
        values is not None
        and pd.api.types.infer_dtype(values) == "boolean"
        and ("TRUE" not in map(name_key, trained[0] + trained[1]))
    ):
        return Contrast(name, "True", "False"), ("True", "False")
    if record.horizon is None:
        return Contrast(name, *trained), trained[0] + trained[1]
    if len(table.columns) == 1:
        raise InputError(
            f"The test calls {record.case.name!r}, which column {name!r} alone cannot tell. Give the whole "
            "sample table, or name the classes with --case and --control."
        )
    events = trained if case is None else (case, control)
    return Contrast(name, *events, time=time or record.horizon.time, within=record.horizon.within), ()


def _exact_values(table: pd.DataFrame, name: str, case: object, control: object) -> tuple[str, ...]:
    """The column's values, once it is sure that it has those that the user named."""
    Contrast(name, case, control).read(table, _SOURCE)
    return tuple(column(table, name, _SOURCE).unique())


def _design(outcome: Outcome, table: pd.DataFrame, patients: pd.Series, known: tuple[str, ...]) -> Design:
    """A study needs a few samples of each class and new samples do not, so stand-ins make up the numbers."""
    labels = column(table, outcome.label, _SOURCE)
    if isinstance(outcome, Classes):
        labels = labels[labels.map(label_key).isin([label_key(value) for value in known])]
    table = table.drop(columns=headings(table, outcome.label)).assign(**{outcome.label: labels})
    values = [value for value in known for _ in range(MIN_CLASS_SIZE)]
    stand_ins = table.iloc[[int(table.count(axis=1).argmax())] * len(values)]
    stand_ins = stand_ins.assign(**{outcome.label: values}).set_axis(
        [f"stand-in {n}" for n in range(len(values))]
    )
    padded = pd.concat([table, stand_ins]) if values else table
    present = Layer("calls", np.zeros((1, len(padded))), pd.Index(["call"]), padded.index)
    normals = frozenset(
        name for name in table.index if (barcode := parse_barcode(name)) and barcode.is_normal
    )
    design = build_design(Cohort({"calls": present}, padded, patients, normals, source=_SOURCE), outcome)
    return design.take(design.samples.isin(table.index))
