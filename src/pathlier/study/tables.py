"""Tables as TSV files that are safe to open in a spreadsheet and read back as they were."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import pandas as pd

# A spreadsheet would run such text as a formula. A lone sign and a plain number are harmless.
_FORMULA = re.compile(r"'*(?![+-](\d+\.?\d*)?\Z)[=+\-@\t\r]")


def write_table(table: pd.DataFrame, target: Path | TextIO) -> None:
    """Missing values are empty cells, and text that looks like a formula gets a leading apostrophe."""
    is_gzip = isinstance(target, Path) and target.suffix == ".gz"
    _respelled(table, _shielded).to_csv(
        target,
        sep="\t",
        index=False,
        lineterminator="\n",
        compression={"method": "gzip", "compresslevel": 1, "mtime": 0} if is_gzip else None,
    )


def write_numbers(table: pd.DataFrame, path: Path) -> None:
    """A wide table of floats under its index, to six digits, several times faster than `write_table`."""
    row_format = "\t%.6g" * table.shape[1] + "\n"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerow(
            map(_shielded, [str(table.index.name), *table.columns])
        )
        first_cell = csv.writer(file, delimiter="\t", lineterminator="")
        for name, row in zip(table.index, table.to_numpy().tolist(), strict=True):
            first_cell.writerow([_shielded(name)])
            file.write((row_format % tuple(row)).replace("nan", ""))


def column_types(table: pd.DataFrame) -> dict[str, str]:
    """What `read_table` needs to know of each column. In "text?", an empty cell is a missing value."""
    return {str(name): _column_type(table[name]) for name in table.columns}


def read_table(path: Path, types: dict[str, str]) -> pd.DataFrame:
    if not types:
        return pd.DataFrame()
    table = pd.read_csv(
        path,
        sep="\t",
        header=0,
        names=list(types),
        dtype={name: str if kind.startswith("text") else kind for name, kind in types.items()},
        keep_default_na=False,
        na_values={name: [""] for name, kind in types.items() if kind != "text"},
    )
    return _respelled(table, _unshielded).set_axis(list(types), axis="columns")


def _column_type(column: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(column):
        return str(column.dtype)
    return "text?" if column.isna().any() else "text"


def _respelled(table: pd.DataFrame, respell: Callable[[str], str]) -> pd.DataFrame:
    changed = {}
    for name in table.columns:
        if not pd.api.types.is_numeric_dtype(table[name]):
            spellings = {text: respell(text) for text in table[name].unique() if isinstance(text, str)}
            if spellings := {text: new for text, new in spellings.items() if new != text}:
                kind = table[name].dtype if isinstance(table[name].dtype, pd.StringDtype) else object
                changed[name] = table[name].astype(kind).replace(spellings)
    return table.assign(**changed).rename(columns=respell)


def _shielded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _unshielded(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
