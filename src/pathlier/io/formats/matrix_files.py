"""Matrix files: the one text reader, with a few facts about GCT and GEO series matrices."""

import re
from itertools import islice
from pathlib import Path

import pandas as pd

from pathlier.io.hints import Hints
from pathlier.io.tables.layout import Layout, split
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.reading import read_delimited
from pathlier.io.tables.table import check_size


def read_matrix_file(layout: Layout, path: Path, hints: Hints) -> Matrix:
    if layout.preamble and re.match(r'"?#1\.[23]\b', layout.preamble[0]):
        return _read_gct(layout, path, hints)
    if is_series_matrix(layout.preamble):
        return _read_series_matrix(layout, path, hints)
    return read_delimited(layout, path, hints)


def _read_gct(layout: Layout, path: Path, hints: Hints) -> Matrix:
    """Line 2 counts the rows and samples and, from version 1.3, the annotation columns and rows."""
    journal = layout.journal
    size_line = layout.top[1].replace('"', "")
    if not re.fullmatch(r"(\d{1,9}[\s,;]+\d{1,9}[\s,;]+){1,2}", size_line + " "):
        raise journal.error("a GCT file gives its numbers of rows and samples here. Export it again.", 2)
    n_rows, n_samples, n_columns, n_sample_rows = [*map(int, re.findall(r"\d+", size_line)), 1, 0][:4]
    check_size(n_rows * n_samples, journal)
    layout.top += islice(layout.rest, n_sample_rows)
    above = [split(line, layout.separator) for line in layout.top[2 : 3 + n_sample_rows]]
    layout.restart(above[0] if above else [""], 3 + n_sample_rows)
    matrix = read_delimited(layout, path, hints, n_labels=1 + n_columns)
    found = layout.n_rows, sum(map(bool, layout.header[1 + n_columns :]))
    if found != (n_rows, n_samples):
        raise journal.error(
            f"the file declares {n_rows:,} rows and {n_samples:,} samples, but has {found[0]:,} and "
            f"{found[1]:,}. If it was cut short, get it again. If you cut it, correct this line.",
            2,
        )
    if n_sample_rows:
        table = pd.DataFrame(dict(enumerate(pd.Series(cells[1 + n_columns :]) for cells in above)))
        matrix.tables.append(table.set_axis(["sample", *(cells[0] for cells in above[1:])], axis=1))
    return matrix


def is_series_matrix(lines: list[str]) -> bool:
    return any(line.startswith("!Sample_geo_accession") for line in lines)


def _read_series_matrix(layout: Layout, path: Path, hints: Hints) -> Matrix:
    if not layout.head:
        raise layout.journal.error(
            "this series matrix describes samples but has no values, as is usual for sequencing. Give it as "
            "--samples, and the series' supplementary matrix as the layer."
        )
    matrix = read_delimited(layout, path, hints, n_labels=1)
    if "!series_matrix_table_end" not in layout.last_skipped:
        raise layout.journal.error("the closing !series_matrix_table_end is missing. Download it again.")
    matrix.tables.append(series_samples(layout))
    return matrix


def series_samples(layout: Layout) -> pd.DataFrame:
    """The `!Sample_` lines as a table, with a column for each `name: value` characteristic.

    The second channel of an array holds another sample, so its characteristics end in `_ch2`.
    """
    samples: dict[int, dict[str, str]] = {}
    for line in layout.preamble:
        if line.startswith("!Sample_"):
            field, *cells = split(line.removeprefix("!Sample_").rstrip(), layout.separator)
            for sample, cell in enumerate(cells):
                name, colon, value = cell.partition(":")
                is_pair = colon and field.startswith("characteristics")
                name, value = (name.strip(), value.strip()) if is_pair else (field, cell)
                name += "_ch2" * (bool(is_pair) and field.endswith("_ch2"))
                if value:
                    samples.setdefault(sample, {}).setdefault(name, value)
    return pd.DataFrame(list(samples.values()), dtype=object).fillna("")
