"""The columns of a sample table, as labels or as numbers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pathlier.data.labels import is_missing, label_key, stages_within
from pathlier.errors import InputError, listing, suggestion


def column(table: pd.DataFrame, name: str, source: str) -> pd.Series:
    """A column of the sample table, found despite case and spaces, as text without its missing values."""
    found = headings(table, name)
    if not found and label_key(name) == label_key(table.index.name):
        return table.index.to_series().astype(str)
    if not found:
        fix = (
            suggestion(name, table.columns) if table.shape[1] else "Give a table that has it with --samples."
        )
        raise InputError(f"{source} has no column {name!r}. {fix}")
    if len(found) > 1:
        raise InputError(f"{source} has several columns called {name!r}: {listing(found)}. Rename one.")
    values: pd.Series = table[found[0]].dropna().astype(str).str.strip()
    if pd.api.types.is_float_dtype(table[found[0]]):  # one blank makes pandas hold grade 3 as 3.0
        values = values.str.removesuffix(".0")
    return values[~values.isin([value for value in values.unique() if is_missing(value)])]


def headings(table: pd.DataFrame, name: str) -> list[str]:
    """The headings that a name stands for: itself, or else those that differ only in case and spaces."""
    exact = [known for known in table.columns if known == name]
    return exact or [known for known in table.columns if label_key(known) == label_key(name)]


def numbers(table: pd.DataFrame, name: str, source: str) -> pd.Series:
    """A column as floats, without its missing values."""
    text = column(table, name, source)
    values: pd.Series = pd.to_numeric(text, errors="coerce").astype(float)
    # Reading leaves a column as text where 1.400 might be 1400.
    is_text = not all(pd.api.types.is_numeric_dtype(table[known]) for known in headings(table, name))
    is_grouped = text.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}") & is_text
    is_grouped &= all(is_grouped[text.str.contains(".", regex=False)])
    if len(bad := text[~np.isfinite(values) | is_grouped]):
        raise InputError(
            f"{source}: column {name!r} has {bad.iloc[0]!r} for sample {bad.index[0]!r}. "
            "Give each value as a plain number."
        )
    return values


def matching(table: pd.DataFrame, name: str, values: object, source: str) -> pd.Index:
    """The samples whose column `name` has any of `values`, by the rules of a contrast."""
    found = column(table, name, source)
    return found.index[found.map(label_key).isin(covered(found, as_texts(values), source))]


def covered(
    values: pd.Series, wanted: tuple[str, ...], source: str, spared: tuple[str, ...] = ()
) -> set[str]:
    """The keys of the values that `wanted` names. A stage leaves out the sub-stages that `spared` names."""
    keys = set(map(label_key, values.unique()))
    others = keys - set(map(label_key, spared))
    named: set[str] = set()
    absent_stages = []
    for value in wanted:
        stages = stages_within(value, others, "stage" in label_key(values.name))
        found = (keys & {label_key(value)}) | (stages or set())
        # cBioPortal writes a code and its meaning together, as in 1:DECEASED.
        found = found or {key for key in keys if label_key(value) in key.split(":", 1)}
        if not found and stages is None:
            raise _no_such_value(values, value, source)
        if not found:
            absent_stages.append(value)
        named |= found
    # A group of stages may name one that this cohort happens to lack.
    if not named and absent_stages:
        raise _no_such_value(values, absent_stages[0], source)
    return named


def as_texts(given: object) -> tuple[str, ...]:
    """Nothing, one value or several, as a tuple of text."""
    if given is None:
        return ()
    return (
        tuple(map(str, given))
        if isinstance(given, Iterable) and not isinstance(given, str)
        else (str(given),)
    )


def _no_such_value(values: pd.Series, value: str, source: str) -> InputError:
    if values.empty:
        return InputError(f"{source}: column {values.name!r} is empty for these samples. Choose another.")
    reason = ", which stands for a missing value and cannot be a group" if is_missing(value) else ""
    choices = suggestion(value, sorted(values.unique()))
    return InputError(f"{source}: column {values.name!r} has no value {value!r}{reason}. {choices}")
