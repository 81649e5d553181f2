"""The true classes of new samples, read by the rules that defined the classes in training."""

from typing import TypeVar

import pandas as pd

from pathlier.biomarker.model_file import ModelFile
from pathlier.data import Contrast
from pathlier.data.columns import column
from pathlier.data.layer import name_key
from pathlier.errors import InputError, listing

Labels = TypeVar("Labels", pd.Series, pd.DataFrame)

_SOURCE = "The labels"


def read_classes(
    record: ModelFile, labels: pd.Series | pd.DataFrame, case: object, control: object
) -> pd.Series:
    """Whether each sample with a label of either class is a case, indexed by `name_key`."""
    if case is None and control is not None:
        raise InputError("The controls' label is given without the cases'. Name those with --case.")
    if isinstance(labels, pd.DataFrame):
        return _assign(record, _by_sample(labels, "labels"), record.label, case, control)
    labels = _by_sample(labels, "labels")
    name, known = str(labels.name or record.label), {*record.case.values, *record.control.values}
    is_boolean = pd.api.types.infer_dtype(labels) == "boolean" and "TRUE" not in map(name_key, known)
    if case is None and is_boolean:
        return labels.dropna().astype(bool)
    if case is None and record.horizon is not None:
        raise InputError(
            f"The test calls {record.case.name!r}, which column {name!r} alone cannot tell. Give the whole "
            "sample table, or name the classes with --case and --control."
        )
    return _assign(record, labels.to_frame(name), name, case, control)


def labelled_calls(calls: pd.DataFrame, classes: pd.Series, patients: pd.Series | None) -> pd.DataFrame:
    """The calls that have a class, with the further columns that `performance_table` needs."""
    keys = calls["sample"].map(name_key)
    is_case = keys.map(classes)
    if is_case.isna().all():
        raise InputError(
            f"No new sample has a label of either class. The samples are {listing(calls['sample'], 3)}; "
            f"the labels are for {listing(classes.index, 3)}. Use the same sample IDs in both."
        )
    known = keys if patients is None else keys.map(_by_sample(patients.astype(object), "patients"))
    known = known.where(known.notna(), keys)
    return calls.assign(is_case=is_case, patient=known, stratum=0, fold=0)[is_case.notna()]


def _assign(record: ModelFile, table: pd.DataFrame, name: str, case: object, control: object) -> pd.Series:
    if case is not None:
        return _is_case(Contrast(name, case, control), table)
    if record.horizon is not None:
        events = record.case.values, record.control.values
        return _is_case(Contrast(name, *events, **record.horizon.model_dump()), table)
    # New samples need not show every value seen in training, so each value gets a stand-in row.
    values = column(table, name, _SOURCE)
    padded = pd.DataFrame({name: [*values, *record.case.values, *record.control.values]})
    classes = _is_case(Contrast(name, record.case.values, record.control.values), padded)
    classes = classes[classes.index < len(values)]
    if classes.empty:
        raise InputError(
            f"Column {name!r} has the values {listing(values.unique())}, and the test calls "
            f"{record.case.name!r} against {record.control.name!r}. Say which values to compare with --case "
            "and --control."
        )
    return classes.set_axis(values.index[classes.index])


def _by_sample(values: Labels, what: str) -> Labels:
    keyed = values.set_axis([name_key(sample) for sample in values.index])
    if keyed.index.has_duplicates:
        repeated = listing(values.index[keyed.index.duplicated()].unique())
        raise InputError(f"The {what} list samples twice: {repeated}. List each one once.")
    return keyed


def _is_case(contrast: Contrast, table: pd.DataFrame) -> pd.Series:
    samples, response, _ = contrast.read(table, _SOURCE)
    return pd.Series(response.arrays()["is_case"], samples)
