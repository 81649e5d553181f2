"""Picking out of a cohort or a result the part that a figure shows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pathlier.data import Layer, Result
from pathlier.data.arrays import Ints
from pathlier.data.layer import name_key
from pathlier.errors import InputError, suggestion

HEATMAP_GENES = 40


def matching(known: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """Those of the known names that are wanted, despite case."""
    keys = set(map(name_key, wanted))
    return [name for name in known if name_key(name) in keys]


def layer_values(layer: Layer, features: Iterable[str], samples: pd.Index) -> pd.DataFrame:
    """Features x samples, for those of the features that the layer has. NaN where it lacks a sample."""
    found = matching(layer.features.tolist(), features)
    return pd.DataFrame(layer.aligned(found, samples), index=found, columns=samples)


def most_variable(values: pd.DataFrame, count: int = HEATMAP_GENES) -> pd.DataFrame:
    """The rows that vary most, without empty rows or columns."""
    measured = values.dropna(how="all")
    spread = np.nanvar(measured.to_numpy(), axis=1) if len(measured) else np.empty(0)
    return measured.iloc[np.argsort(-spread, kind="stable")[:count]].dropna(axis=1, how="all")


def spread_evenly(total: int, most: int) -> Ints:
    return np.linspace(0, total - 1, min(total, most)).round().astype(int)


def rows_with(table: pd.DataFrame, **wanted: str | None) -> pd.DataFrame:
    """The rows with each wanted value. None stands for the value in the first, and so best, row left."""
    for column, value in wanted.items():
        if table.empty:
            raise InputError(f"The result holds no {column} for this figure.")
        rows = table[table[column] == (table[column].iloc[0] if value is None else value)]
        if rows.empty:
            choices = suggestion(value, table[column].unique())
            raise InputError(f"The result holds no {column} {value!r} for this figure. {choices}")
        table = rows
    return table


def leading_rows(pathways: pd.DataFrame) -> pd.DataFrame:
    """The tested outlier rows, with each group of overlapping findings shown by its best member."""
    tested = pathways[pathways["p_wilcoxon"].notna()]
    return tested[(tested["group"] == "") | (tested["group"] == tested["pathway"])]


def follows_paper(result: Result) -> bool:
    """Whether an outlier or graph result's `significant` is the published rule, not the calibrated one."""
    return result.options.get("rule") == "bonferroni" or result.options.get("significance") == "paper"
