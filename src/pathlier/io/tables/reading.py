"""A text table or a DataFrame into a matrix: its numbers, and the annotation beside them."""

import re
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats
from pathlier.data.labels import is_missing
from pathlier.errors import listing
from pathlier.io.barcodes import barcode_in
from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.tables.columns import (
    ROW_NUMBER_HEADINGS,
    SYMBOL_HEADINGS,
    TRAIT_HEADINGS,
    Columns,
    choose_columns,
    is_annotation,
    is_lfq,
    is_measure,
    is_summary,
)
from pathlier.io.tables.layout import SEPARATORS, Layout
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.numbers import LOGICAL, decimal_mark, is_text, looks_numeric, to_numbers
from pathlier.io.tables.table import as_text, check_size, heading, texts, with_index
from pathlier.io.tables.workbook import cell_text
from pathlier.prepare.scales import beta_values

FLOAT32_FROM = 100_000_000

_SMALL_FILE = 5_000_000
_SAMPLED_CELLS = 5_000
_FEWEST_ROWS, _TOP_ROWS, _MOST_MEASURES = 8, 200, 5
_COMMON_MISSING = ["", "NA", "NaN", "nan", "N/A", "null", "NULL", "#N/A", "[Not Available]"]
_ROUNDS_EXACTLY = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


def read_delimited(layout: Layout, path: Path, hints: Hints, n_labels: int = 0) -> Matrix:
    """Read the body of a matrix. Its first `n_labels` columns are annotation whatever they hold."""
    journal, measures = layout.journal, _settle_header(layout)
    header, head = layout.header, list(zip(*layout.head, strict=True)) or [()] * len(layout.header)
    is_logical = [not LOGICAL.keys().isdisjoint(cells) for cells in head]
    is_label = [at < n_labels or is_text(cells) for at, cells in enumerate(head)]
    if 2 * sum(is_logical) >= len(head):
        is_label = [label and not logical for label, logical in zip(is_label, is_logical, strict=True)]
    # Whole numbers in the first column are IDs, unless the names are in the last.
    is_label[0] |= all(map(str.isdigit, head[0])) and not (is_label[-1] and is_annotation(header[-1]))
    columns, unused = _columns(header, is_label, measures, hints, journal)
    chosen = columns.values + columns.unmethylated
    used = [at for at in chosen if header[at] not in unused][: _SAMPLED_CELLS // max(1, len(layout.head))]
    sampled = [cell for at in used for cell in head[at]]
    mark = decimal_mark(sampled, layout.separator, journal)
    marks = ", with decimal commas" if mark == "," else ""
    journal.add("read", f"Header on line {layout.start}; {SEPARATORS[layout.separator]}{marks}.")
    check_size(size := layout.n_lines * len(chosen), journal)
    options: dict[str, Any] = {"decimal": mark, "na_values": _COMMON_MISSING}
    # Older pandas can miss the last bit of a number with over 15 digits, unless it takes three times as long.
    if (
        not _ROUNDS_EXACTLY
        and size < _SMALL_FILE
        and re.search(r"\d{16}", " ".join(sampled).replace(mark, ""))
    ):
        options["float_precision"] = "round_trip"
    # Room for the whole file, so that its numbers are never copied. Rows left over take no memory.
    values = np.empty(
        (layout.n_lines * 5 // 4, len(chosen)), np.float32 if size > FLOAT32_FROM else np.float64
    )
    labels = []
    for block in layout.parse(columns.labels, chosen, **options):
        labels.append(pd.DataFrame({at: block.pop(at) for at in columns.labels}, block.index))
        block.columns = pd.Index(header)[sorted(chosen)]
        if layout.n_rows > len(values):
            values.resize((layout.n_rows + len(values) // 4, len(chosen)), refcheck=False)
        with np.errstate(over="ignore"):  # what float32 cannot hold is refused later, as infinite
            values[layout.n_rows - len(block) : layout.n_rows] = to_numbers(block, mark, journal, unused)
    if not labels:
        raise journal.error(_NO_NUMBERS)
    values = values[: layout.n_rows]
    if chosen != sorted(chosen):
        values = values[:, np.searchsorted(sorted(chosen), chosen)]
    beside = (
        pd.concat(labels).astype(object).set_axis([(measures or header)[at] for at in columns.labels], axis=1)
    )
    name = barcode_in(path.name) or path.name.split(".")[0]
    return _assembled(values, beside, columns, name, hints, journal)


def matrix_of_frame(frame: pd.DataFrame, journal: Journal, hints: Hints) -> Matrix:
    """Copy a DataFrame whose names are in its index or in columns of text."""
    levels = [frame.columns.get_level_values(level) for level in range(frame.columns.nlevels)]
    header = [cell_text(name) for name in max(reversed(levels), key=lambda names: names.nunique())]
    heads = {
        at: texts(frame.iloc[:50, at]) for at, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"
    }
    columns, unused = _columns(
        header, [is_text(heads.get(at, ())) for at in range(len(header))], None, hints, journal
    )
    chosen = columns.values + columns.unmethylated
    mark = decimal_mark([cell for at in chosen for cell in heads.get(at, ())], "\t", journal)
    cells = frame.iloc[:, chosen].set_axis([header[at] for at in chosen], axis=1)
    cells.index = pd.RangeIndex(1, len(frame) + 1)
    beside = with_index(frame.iloc[:, columns.labels].set_axis([header[at] for at in columns.labels], axis=1))
    labels = as_text(beside).set_axis(cells.index)
    return _assembled(
        np.array(to_numbers(cells, mark, journal, unused), order="C"),
        labels,
        columns,
        "sample",
        hints,
        journal,
    )


_NO_NUMBERS = (
    "there are no numbers below the header. Give a matrix with one column of names, and a named column of "
    "numbers for each sample or gene."
)


def _columns(
    header: list[str], is_label: list[bool], measures: list[str] | None, hints: Hints, journal: Journal
) -> tuple[Columns, set[str]]:
    """The columns, and those that may hold anything: the sample table names others as the samples."""
    is_label = [label or hints.is_id_column(name) for label, name in zip(is_label, header, strict=True)]
    columns = choose_columns(header, is_label, hints.known, measures)
    if not columns.values:
        raise journal.error(_NO_NUMBERS)
    unknown = {header[at] for at in columns.values if header[at] not in hints.known}
    # Numbers, such as Entrez IDs, match by chance.
    n_named = sum(header[at] not in unknown and not header[at].isdigit() for at in columns.values)
    return columns, unknown if n_named > 1 else set()


def _settle_header(layout: Layout) -> list[str] | None:
    """Deal with a header of no rows or two. Returns a second row that names measures."""
    header, journal, named = layout.header, layout.journal, sum(map(bool, layout.header))
    if not is_annotation(header[0]):
        are_values = all(looks_numeric(cell) or cell == "NA" for cell in header[1:])
        if are_values and len(header) == 2:
            layout.name_columns(["", "signal"])
            return None
        if are_values and "." in "".join(header[1:]):
            raise journal.error("the first row has values. Add a header that names them.", layout.start)
        # A spreadsheet saves R's short header with its blank at the wrong end.
        if (
            layout.head
            and named < len(header)
            and all(header[:named])
            and looks_numeric(layout.head[0][named])
        ):
            raise journal.error(
                "the last column of numbers has no name, so the names may stand one column too far left. Put "
                "each name above its column, and 'gene' above the first.",
                layout.start,
            )
    if len(layout.head) < 2:
        return None
    second, third = layout.head[:2]
    words = [cell for cell, below in zip(second[1:], third[1:], strict=True) if looks_numeric(below)]
    is_one_row = len(words) == 1 and not is_annotation(second[0])
    if any(map(looks_numeric, words)) or all(map(is_missing, words)) or is_one_row:
        return None
    layout.skip_row()
    journal.add("read", f"Line {layout.start} has no numbers, and is taken as part of the header.")
    if any(map(is_measure, second)):
        return [below or above for above, below in zip(header, second, strict=True)]
    if len(set(second)) == len(second) > len(set(header)) and not barcode_in(header[-1]):
        layout.header = second
    elif len(set(zip(header, second, strict=True))) > len(set(header)):
        raise journal.error(
            f"each sample has several measures ({listing(dict.fromkeys(words))}), and it is unclear which to "
            "read. Keep one column for each sample.",
            layout.start,
        )
    return None


def _assembled(
    values: Floats, labels: pd.DataFrame, columns: Columns, name: str, hints: Hints, journal: Journal
) -> Matrix:
    """The matrix of the chosen columns. `name` is the sample's, where the header names none."""
    if columns.unmethylated:
        if np.isinf(values).any():
            raise journal.error("a methylated or unmethylated signal is infinite. Give a number, or NA.")
        values = beta_values(*np.split(values, 2, axis=1))
        journal.add("converted", "Methylated and unmethylated signals to beta values, M / (M + U + 100).")
    elif columns.measure:
        journal.add("read", f"The measure read for each sample is {columns.measure!r}.")
    names = columns.samples or [name]
    matrix = Matrix(values, labels, names, "protein" * any(map(is_lfq, names)), columns.scale)
    is_whole = (values[:_TOP_ROWS] > np.floor(values[:_TOP_ROWS])).sum(axis=0) == 0
    are_fractions = is_whole.mean() < 0.25
    if is_whole[0] and _has_ids_first(matrix, are_fractions):
        matrix.to_labels(np.arange(len(names)) == 0)
    if are_fractions and not any(name in hints.known for name in names):
        set_traits_aside(matrix, journal)
    matrix.labels = _names_first(matrix.labels, hints, journal)
    _check_not_long(matrix, journal)
    journal.count("read", "Columns taken as annotation", list(filter(None, matrix.labels.columns[1:])))
    matrix.drop_rows(np.array(list(map(is_summary, matrix.rows)), bool), "Totals and tallies", journal, "")
    matrix.drop_columns(np.array(list(map(is_summary, matrix.columns))), "Totals and tallies", journal, "")
    matrix.drop_columns(
        np.array([not name for name in matrix.columns], bool), "Columns with no name", journal, ""
    )
    if not matrix.values.size:
        raise journal.error(_NO_NUMBERS)
    return matrix


def is_row_numbers(name: object, cells: list[str]) -> bool:
    return heading(name) in ROW_NUMBER_HEADINGS and all(map(str.isdigit, cells))


def set_traits_aside(matrix: Matrix, journal: Journal) -> None:
    """Whole numbers under a word such as `relapsed`, among symbols or IDs, are annotation."""
    is_word = np.array([name != name.upper() and not any(map(str.isdigit, name)) for name in matrix.columns])
    if len(matrix.values) >= _FEWEST_ROWS and is_word.mean() < 0.25:
        is_word[is_word] = ~(matrix.values[:, is_word] > np.floor(matrix.values[:, is_word])).any(axis=0)
        journal.count("read", "Columns taken as traits", pd.Index(matrix.columns)[is_word])
        matrix.to_labels(is_word)


def _has_ids_first(matrix: Matrix, are_fractions: bool) -> bool:
    """Whether only pandas' default index stands before distinct numbers, as `reset_index` leaves IDs."""
    first, (n_rows, n_columns) = matrix.values[:, 0], matrix.values.shape
    if matrix.labels.shape[1] != 1 or n_rows < _FEWEST_ROWS or n_columns < 2 or matrix.rows[:2] != ["0", "1"]:
        return False
    is_counted = (first[1:] > first[:-1]).all() or first.max() == first.min() + n_rows - 1
    return len(set(first)) == n_rows and bool(is_counted or are_fractions)


def _names_first(labels: pd.DataFrame, hints: Hints, journal: Journal) -> pd.DataFrame:
    """Without empty columns, and led by the one that --id-column names or the first that can name rows."""
    names, cells = list(labels.columns), [labels.iloc[:, at].tolist() for at in range(labels.shape[1])]
    used = [at for at, column in enumerate(cells) if any(column)]
    if (named := hints.pick("id_column", names, journal)) is not None:
        others = [at for at in used if at != named and heading(names[at]) not in SYMBOL_HEADINGS]
        return labels.iloc[:, [named, *others]]
    if not used:
        return pd.DataFrame({"": [str(number) for number in range(1, len(labels) + 1)]}, dtype=object)

    # Row numbers may be IDs themselves, so they yield only to a column that tells most rows apart.
    fewest = len(labels) / 2 if is_row_numbers(names[used[0]], cells[used[0]]) else min(len(labels) / 2, 10)

    def unfitness(at: int) -> tuple[bool, bool, bool]:
        is_varied = is_annotation(names[at]) or len(set(cells[at])) > fewest
        return heading(names[at]) in TRAIT_HEADINGS, not is_varied, is_row_numbers(names[at], cells[at])

    return labels.iloc[:, sorted(used, key=unfitness)]


def _check_not_long(matrix: Matrix, journal: Journal) -> None:
    """Refuse a table whose rows only a pair of columns tells apart, as a gene and a sample do."""
    if len(matrix.columns) > _MOST_MEASURES or (n_rows := len(matrix.values)) < _FEWEST_ROWS:
        return
    columns = [(name, matrix.label(at)) for at, name in enumerate(matrix.labels.columns)]
    repeating = [(name, cells) for name, cells in columns if not is_row_numbers(name, cells)]
    if all(2 * len(set(cells)) <= n_rows for _, cells in repeating):
        for (first, left), (second, right) in combinations(repeating, 2):
            if len(set(zip(left, right, strict=True))) > 0.9 * n_rows:
                raise journal.error(
                    f"there is a row for each {first!r} and {second!r}. To have it read as a long table, "
                    "call its columns gene, sample and value."
                )
