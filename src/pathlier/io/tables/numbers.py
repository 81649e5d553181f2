"""Cells into numbers, refusing whatever could be read in two ways."""

import re
import unicodedata
from collections.abc import Container, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathlier.data.arrays import Floats
from pathlier.data.labels import is_missing
from pathlier.io.journal import Journal

LOGICAL = {"TRUE": "1", "True": "1", "FALSE": "0", "False": "0"}

_NUMBERS = {mark: re.compile(rf"[-+]?(\d+\{mark}?\d*|\{mark}\d+)([eE][-+]?\d+)?", re.ASCII) for mark in ".,"}
_GROUPED = {mark: re.compile(rf"-?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_NUMBER_LIKE = re.compile(r"[-+\u2212(<>]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[-%)]?|[-+]?inf(inity)?", re.I)
_PLAIN = "Save plain numbers, without thousands separators"


def looks_numeric(cell: str) -> bool:
    """Whether a person meant a number, even if it is not written as one can be read."""
    return _NUMBER_LIKE.fullmatch(cell) is not None


def is_text(cells: Sequence[str]) -> bool:
    """Whether most of the known cells are words. A few words among numbers are errors in the numbers."""
    if all(map(looks_numeric, cells[:3])):
        return False
    known = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(looks_numeric, known)) < len(known)


def decimal_mark(cells: Sequence[str], separator: str, journal: Journal) -> str:
    """Whether these cells have decimal points or decimal commas."""
    commas = [cell for cell in cells if "," in cell and _NUMBERS[","].fullmatch(cell)]
    points = [cell for cell in cells if "." in cell]
    mark, name, marked = (",", "comma", commas) if len(commas) > len(points) else (".", "point", points)
    if marked and all(map(_GROUPED[mark].fullmatch, marked)):
        # Beside 12 and 345, 6.789 is 6789. Without semicolons, so is 6,789 beside anything.
        longest_whole = max((len(cell) for cell in cells if cell.isdigit()), default=0)
        if longest_whole == 3 or (mark == "," and separator != ";"):
            raise journal.error(f"{marked[0]!r} may have a decimal {name} or a thousands {name}. {_PLAIN}.")
    return mark


def parse_number(cell: str, mark: str) -> float | None:
    """NaN for a cell that says nothing is known, and None for any other that is no number."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
    if _NUMBERS[mark].fullmatch(text) or text.lower().lstrip("+-") in ("inf", "infinity"):
        return float(text.replace(",", "."))
    return np.nan if is_missing(text) else None


def to_numbers(frame: pd.DataFrame, mark: str, journal: Journal, unused: Container[str] = ()) -> Floats:
    """The values of a frame indexed by line number. Text is refused, but for NaN in `unused` columns."""
    is_typed = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
    if is_typed.all() and all(isinstance(dtype, np.dtype) for dtype in frame.dtypes):
        return frame.to_numpy(dtype=np.float64)
    values = np.empty(frame.shape)
    values[:, is_typed] = frame.loc[:, is_typed].to_numpy(dtype=np.float64, na_value=np.nan)
    cells, names = frame.loc[:, ~is_typed].to_numpy(dtype=object), list(frame.columns[~is_typed])
    values[:, ~is_typed] = checked_numbers(cells, list(frame.index), names, mark, journal, unused)
    return values


def checked_numbers(
    cells: NDArray[np.object_],
    lines: list[int],
    names: list[str],
    mark: str,
    journal: Journal,
    unused: Container[str],
) -> Floats:
    """The slow way, cell by cell, which knows every word for a missing value and finds what is no number."""
    flat, distinct = pd.factorize(cells.ravel(), use_na_sentinel=False)
    codes = flat.reshape(cells.shape)
    parsed = [parse_number(cell, mark) if isinstance(cell, str) else _plain(cell) for cell in distinct]
    is_word = np.array([number is None for number in parsed], bool)[codes]
    for row, column in np.argwhere(is_word & np.array([name not in unused for name in names], bool))[:1]:
        cell, marks = str(cells[row, column]).strip(), "commas" if mark == "," else "points"
        fix = f"{_PLAIN}, all with decimal {marks}" if looks_numeric(cell) else "Give a number, or NA"
        raise journal.error(
            f"column {names[column]!r} has {cell[:40]!r}, which is not a number. {fix}.", lines[row]
        )
    return np.array(parsed, dtype=np.float64)[codes]


def _plain(cell: object) -> float | None:
    """A cell that pandas has typed already, in a column of mixed types."""
    return float(cell) if isinstance(cell, int | float) else parse_number(str(cell), ".")
