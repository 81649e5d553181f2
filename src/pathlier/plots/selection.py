"""Picking out of a cohort or a result the part that a figure shows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, Layer, Result
from pathlier.data.arrays import Ints
from pathlier.data.columns import column
from pathlier.data.layer import name_key
from pathlier.errors import InputError, suggestion

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult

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


def stratum_names(cohort: Cohort, design: Design) -> pd.Series:
    """Each sample's stratum by its values, such as "A, female". Blank without strata."""
    values = [
        column(cohort.samples, name, cohort.source).reindex(design.samples).fillna(f"no {name}")
        for name in design.outcome.strata
    ]
    names = pd.Series([", ".join(each) for each in zip(*values, strict=True)] or [""] * len(design))
    return names.groupby(design.strata).transform("first")


def rows_with(table: pd.DataFrame, **wanted: str | None) -> pd.DataFrame:
    """The rows with each wanted value. None stands for the value in the first, and so best, row left."""
    for key, value in wanted.items():
        if table.empty:
            raise InputError(f"The result holds no {key} for this figure.")
        rows = table[table[key] == (table[key].iloc[0] if value is None else value)]
        if rows.empty:
            choices = suggestion(value, table[key].unique())
            raise InputError(f"The result holds no {key} {value!r} for this figure. {choices}")
        table = rows
    return table


def best_row(
    table: pd.DataFrame, pathway: str | None = None, direction: str | None = None, subtype: str | None = None
) -> pd.Series:
    """The first row with those of the values that are given. `subtype` is a value of the column `class`."""
    if subtype is not None and "class" not in table:
        raise InputError(f"This result has no classes. Leave out subtype={subtype!r}.")
    wanted = {"direction": direction, "class": subtype}
    return rows_with(table, pathway=pathway, **{key: each for key, each in wanted.items() if each}).iloc[0]


def rows_of(table: pd.DataFrame, row: pd.Series) -> pd.DataFrame:
    """The part of a table that is about a row of another: its pathway, direction and class."""
    keys = [key for key in ("pathway", "direction", "class") if key in table and key in row]
    return table[(table[keys] == row[keys]).all(axis=1)]


def row_keys(table: pd.DataFrame) -> list[str]:
    return [key for key in ("pathway", "class") if key in table]


def leading_rows(outliers: OutlierResult) -> pd.DataFrame:
    """The best of each group of overlapping findings, and then the other pathways, nearest miss first."""
    tested = outliers.pathways[outliers.pathways["evidence"] != ""]
    found, others = tested[tested["significant"]], tested[~tested["significant"]]
    others = others if follows_paper(outliers) else others.sort_values("p_adjusted", kind="stable")
    rows = pd.concat([found, others]).drop_duplicates(row_keys(tested))
    return rows[(rows["group"] == "") | (rows["group"] == rows["pathway"])]


def layer_sign(under_activation: str, direction: str) -> int:
    """Which way a layer's values move in a row: 1, -1, or 0 for either way."""
    signs = {"up": 1, "activation": 1, "down": -1, "silencing": -1}
    return signs.get(under_activation, 0) * signs.get(direction, 0)


def follows_paper(result: Result) -> bool:
    """Whether an outlier or graph result's `significant` is the published rule, not the calibrated one."""
    return result.options.get("rule") == "bonferroni" or result.options.get("significance") == "paper"
