"""Tables of text: sample tables, maps, segments, mutations. Every cell stays as it was written."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats
from pathlier.errors import InputError
from pathlier.io.journal import Journal
from pathlier.io.tables.layout import Layout, open_table
from pathlier.io.tables.numbers import decimal_mark, to_numbers
from pathlier.io.tables.text import PathLike, existing, extension
from pathlier.io.tables.workbook import cell_text

MAX_VALUES = 1_000_000_000
MAX_CELLS = 50_000_000
PARQUET = (".parquet", ".pq")

_PUNCTUATION = re.compile(r"[\W_]")


@lru_cache(maxsize=2**17)
def heading(name: object) -> str:
    """A column name without case, spaces or punctuation: `loc.start` and `Loc Start` are the same."""
    return text if (text := str(name).lower()).isalnum() else _PUNCTUATION.sub("", text)


def find_column(columns: Iterable[object], headings: Sequence[str]) -> int | None:
    """The position of the column with the earliest of these headings."""
    found = [heading(name) for name in columns]
    return next((found.index(name) for name in headings if name in found), None)


def read_table(path: PathLike, journal: Journal, pad: bool = False) -> pd.DataFrame:
    """All of a table, indexed by line number."""
    if extension(path) in PARQUET:
        return as_text(with_index(read_parquet(existing(path, journal), journal)))
    return read_rows(open_table(path, journal), pad=pad)


def read_rows(layout: Layout, columns: dict[str, int] | None = None, pad: bool = False) -> pd.DataFrame:
    """The table's body, or only these columns under new names, indexed by line number."""
    places = list(range(len(layout.header)) if columns is None else columns.values())
    check_size(layout.n_lines * len(places), layout.journal, MAX_CELLS)
    lines, kept = list[int](), list[str]()
    for line, cells in layout.rows(max(places) + 1, pad):
        lines.append(line)
        kept.extend(map(cells.__getitem__, places))
    if not lines:
        raise layout.journal.error("the table has a header but no rows. Export it again.")
    return text_frame(kept, lines, layout.header if columns is None else list(columns))


def text_frame(cells: list[str], lines: list[int], names: Sequence[object]) -> pd.DataFrame:
    """The table of cells that are listed row after row."""
    grid = np.array(list(map(str.strip, cells)), dtype=object).reshape(len(lines), len(names))
    return pd.DataFrame(grid, lines, list(names), dtype=object)


def numeric(column: pd.Series, journal: Journal) -> Floats:
    """The numbers of a column that `read_rows` gave, NaN where a cell is missing."""
    try:
        return np.array(column.tolist(), dtype=np.float64)
    except ValueError:
        mark = decimal_mark(column.iloc[:10_000].tolist(), "\t", journal)
        return to_numbers(column.to_frame(), mark, journal)[:, 0]


def read_parquet(path: Path, journal: Journal) -> pd.DataFrame:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise journal.error("Parquet needs pyarrow. Install pathlier with its 'parquet' extra.") from None
    try:
        shape = parquet.read_metadata(path)
        check_size(shape.num_rows * shape.num_columns, journal)
        table = parquet.read_table(path)
        table.validate(full=True)
        frame: pd.DataFrame = table.to_pandas()
        return frame
    except InputError:
        raise
    except (ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise journal.error(f"the Parquet file cannot be read ({error}). Save it again.") from None


def check_size(values: float, journal: Journal, limit: int | None = None) -> None:
    if values > (limit := limit or MAX_VALUES):
        raise journal.error(
            f"there are about {values:,.0f} values, over the limit of {limit:,}. "
            "Keep only the samples and features that you need."
        )


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its index as its first columns, blank-named where the index has no name."""
    levels = [pd.DataFrame({0: frame.index.get_level_values(level)}) for level in range(frame.index.nlevels)]
    names = ["" if name is None else cell_text(name) for name in (*frame.index.names, *frame.columns)]
    return pd.concat([*levels, frame.reset_index(drop=True)], axis=1, ignore_index=True).set_axis(
        names, axis=1
    )


def texts(values: pd.Series | pd.Index) -> list[str]:
    """Each value as text, blank where it is missing."""
    cells = zip(values.tolist(), np.asarray(values.isna()).tolist(), strict=True)
    return ["" if is_absent else cell_text(cell) for cell, is_absent in cells]


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    cells = {place: texts(frame.iloc[:, place]) for place in range(frame.shape[1])}
    return pd.DataFrame(cells, index=frame.index, dtype=object).set_axis(frame.columns, axis=1)
