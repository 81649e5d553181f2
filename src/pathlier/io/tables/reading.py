"""A text table or a DataFrame into a matrix: its numbers, and the annotation beside them."""

from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats
from pathlier.data.labels import is_missing
from pathlier.errors import listing
from pathlier.io.barcodes import barcode_in
from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.tables.annotation import settle_annotation
from pathlier.io.tables.body import Body
from pathlier.io.tables.columns import Columns, choose_columns, is_annotation, is_measure
from pathlier.io.tables.layout import SEPARATORS, Layout
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.numbers import LOGICAL, decimal_mark, is_text, looks_numeric, to_numbers
from pathlier.io.tables.table import as_text, texts, with_index
from pathlier.io.tables.workbook import cell_text
from pathlier.prepare.scales import beta_values

_SAMPLED_CELLS = 5_000
_NO_NUMBERS = (
    "there are no numbers below the header. Give a matrix with one column of names, and a column of numbers "
    "for each sample or gene."
)


def read_delimited(layout: Layout, path: Path, hints: Hints, n_labels: int = 0) -> Matrix:
    """Read the body of a matrix. Its first `n_labels` columns are annotation whatever they hold."""
    journal, measures = layout.journal, _settle_header(layout)
    header, head = layout.header, list(zip(*layout.head, strict=True)) or [()] * len(layout.header)
    has_truths = [not LOGICAL.keys().isdisjoint(cells) for cells in head]
    is_logical = 2 * sum(has_truths) >= len(head)
    is_label = [
        at < n_labels or (is_text(cells) and not (is_logical and has_truths[at]))
        for at, cells in enumerate(head)
    ]
    # Whole numbers in the first column are IDs, unless the names are in the last.
    is_label[0] |= all(map(str.isdigit, head[0])) and not (is_label[-1] and is_annotation(header[-1]))
    columns, unused = _columns(header, is_label, measures, hints, journal)
    used = (cell for at in columns.values if header[at] not in unused for cell in head[at])
    sampled = list(islice(used, _SAMPLED_CELLS))
    mark = decimal_mark(sampled, layout.separator, journal)
    marks = ", with decimal commas" if mark == "," else ""
    journal.add("read", f"Header on line {layout.start}; {SEPARATORS[layout.separator]}{marks}.")
    chosen = columns.values + columns.unmethylated
    missing = {cell for cell in set(sampled) if not cell[-1:].isdigit() and is_missing(cell)}
    body = Body(layout, columns.labels, chosen, unused, mark, missing, is_logical)
    values, labels = body.read(hints.threads)
    if not len(values):
        raise journal.error(_NO_NUMBERS)
    labels.columns = pd.Index(measures or header)[columns.labels]
    name = barcode_in(path.name) or path.name.split(".")[0]
    return settle_annotation(_matrix(values, labels, columns, name, journal), hints, journal)


def matrix_of_frame(frame: pd.DataFrame, journal: Journal, hints: Hints) -> Matrix:
    """Copy a DataFrame whose names are in its index or in columns of text."""
    if frame.empty:
        raise journal.error(_NO_NUMBERS)
    levels = [frame.columns.get_level_values(level) for level in range(frame.columns.nlevels)]
    header = [cell_text(name) for name in max(reversed(levels), key=lambda names: names.nunique())]
    head = [[] if kind.kind in "biuf" else texts(frame.iloc[:50, at]) for at, kind in enumerate(frame.dtypes)]
    columns, unused = _columns(header, list(map(is_text, head)), None, hints, journal)
    chosen, names = columns.values + columns.unmethylated, pd.Index(header)
    mark = decimal_mark([cell for at in chosen for cell in head[at]], "\t", journal)
    labels = as_text(with_index(frame.iloc[:, columns.labels].set_axis(names[columns.labels], axis=1)))
    cells = frame.iloc[:, chosen]
    cells.columns = names[chosen]
    cells.index = labels.index = pd.RangeIndex(1, len(frame) + 1)
    values = np.array(to_numbers(cells, mark, journal, unused), order="C")
    return settle_annotation(_matrix(values, labels, columns, "sample", journal), hints, journal)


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
        is_shifted = named < len(header) and all(header[:named])
        if is_shifted and any(looks_numeric(cells[named]) for cells in layout.head[:1]):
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


def _matrix(values: Floats, labels: pd.DataFrame, columns: Columns, name: str, journal: Journal) -> Matrix:
    """The matrix of the chosen columns. `name` is the sample's, where the header names none."""
    if columns.unmethylated:
        if np.isinf(values).any():
            raise journal.error("a methylated or unmethylated signal is infinite. Give a number, or NA.")
        values = beta_values(*np.split(values, 2, axis=1))
        journal.convert("were computed from methylated and unmethylated signals, as M / (M + U + 100)")
    elif columns.measure:
        journal.add("read", f"The measure read for each sample is {columns.measure!r}.")
    return Matrix(values, labels, columns.samples or [name], scale=columns.scale)
