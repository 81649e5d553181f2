"""One sample table: reading it, and finding the column that has its IDs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from pathlier.data.labels import is_missing, label_key
from pathlier.errors import InputError
from pathlier.io.formats.matrix_files import is_series_matrix, series_samples
from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.matching.sample_ids import AnyId, KnownSamples
from pathlier.io.tables.columns import PATIENT_HEADINGS, ROW_NUMBER_HEADINGS, SAMPLE_HEADINGS
from pathlier.io.tables.layout import open_table
from pathlier.io.tables.numbers import decimal_mark, looks_numeric, parse_number
from pathlier.io.tables.table import PARQUET, find_column, heading, read_parquet, read_rows, texts, with_index
from pathlier.io.tables.text import PathLike, existing, extension, numbered_lines

# Numbers can match numeric IDs by chance, so a match counts by what its column's heading says.
_SAMPLE_TRUST, _PATIENT_TRUST, _NAMED_TRUST, ROW_NUMBER_TRUST = 1.0, 1 / 2, 1 / 4, 1 / 16
_MOST_ID_COLUMNS = 200
_GROUPED = re.compile(r"-?\d{1,3}([,. ]\d{3})*([.,]\d+)?")
_SPOILED_AS_NUMBER = re.compile(r"0\d|\d{16}|\D*inf", re.I)
_ID_HEADINGS = (*SAMPLE_HEADINGS, "submitterid", *PATIENT_HEADINGS, "fileid")
# The GDC gives a case one row for each treatment, and a sample one row for each file.
_GDC_HEADINGS = ("treatmenttype", "treatmentstreatmenttype", "fileid")


@dataclass
class SampleTable:
    """A table whose IDs are in one of its columns. A file's cells are still text."""

    frame: pd.DataFrame
    journal: Journal
    hints: Hints = field(default_factory=Hints)

    def __post_init__(self) -> None:
        self.frame = _distinct_columns(self.frame.reset_index(drop=True))
        if self.frame.empty:
            raise self.journal.error("the sample table has no values. Give one row for each sample.")

    @classmethod
    def read(cls, source: object, hints: Hints | None = None) -> SampleTable:
        hints = hints or Hints()
        journal = Journal(source, "the sample table")
        if isinstance(source, pd.DataFrame | pd.Series):
            frame = with_index(
                source.to_frame(source.name or "label") if isinstance(source, pd.Series) else source
            )
        elif extension(path := existing(source, journal)) in PARQUET:
            frame = with_index(read_parquet(path, journal))
        else:
            layout = open_table(path, journal, hints)
            is_series, has_metadata = is_series_matrix(layout.preamble), "#STRING" in "".join(layout.preamble)
            frame = series_samples(layout) if is_series else read_rows(layout, pad=has_metadata)
            frame = _without_comments(frame, journal)
        table = cls(frame, journal, hints)
        journal.add("read", f"A sample table of {len(frame):,} rows and {sum(map(bool, frame)):,} columns.")
        return table

    def with_samples_in_rows(self, sides: Iterable[list[str]]) -> SampleTable:
        """Turn a table whose header, rather than any column, has the names on one side of a matrix."""
        if (side := self.hints.value("samples_in", exactly=True)) is None:
            cells, header = AnyId(chain(*self.id_columns.values())), AnyId(self.frame.columns[1:])
            in_cells = in_header = 0.0
            for names in sides:
                if (in_cells := max(in_cells, cells.share(names))) > 0.5:
                    return self
                in_header = max(in_header, header.share(names))
            side = "columns" if in_header > max(0.1, 2 * in_cells) else "rows"
        if side == "rows":
            return self
        self.journal.add("read", "The samples are in columns.")
        frame = self.frame.iloc[:, 1:].T.set_axis(texts(self.frame.iloc[:, 0]), axis=1)
        return SampleTable(with_index(frame.rename_axis("sample")), self.journal, self.hints)

    @cached_property
    def id_columns(self) -> dict[str, list[str]]:
        """The columns that could hold IDs, as text."""
        if (named := self.hints.pick("id_column", list(self.frame.columns), self.journal)) is not None:
            return {self.frame.columns[named]: texts(self.frame.iloc[:, named])}
        # A matrix may serve as its own sample table, and its thousands of genes are no IDs.
        names = [
            name
            for place, (name, cell) in enumerate(
                zip(self.frame.columns, texts(self.frame.iloc[0]), strict=True)
            )
            if place < _MOST_ID_COLUMNS or _is_id_heading(name) or not looks_numeric(cell)
        ]
        columns = {name: texts(self.frame[name]) for name in names}
        return {
            name: cells
            for place, (name, cells) in enumerate(columns.items())
            if place == 0 or _is_id_heading(name) or 3 * len(set(cells)) > len(cells)
        }

    def best_column(self, names: Iterable[str]) -> tuple[float, str]:
        """The column that tells most of these samples apart, and a score to compare with other tables."""
        matches = self._matches(names)
        scores = {name: count * self._trust(name) for name, count in matches.items()}
        best = max(scores, key=lambda name: (scores[name], id_role(name) == "sample"))
        return scores[best], best

    def check_unrivalled(self, column: str, names: list[str]) -> None:
        """Refuse where another column puts most samples in other rows, and no heading decides."""
        matches, trust = self._matches(names), self._trust(column)
        tied = (_PATIENT_TRUST, _NAMED_TRUST) if trust in (_PATIENT_TRUST, _NAMED_TRUST) else (trust,)
        for name, count in matches.items():
            if self.is_numbered(column):
                is_rival = 2 * count > min(len(set(names)), len(self.frame)) and self._trust(name) in tied
            else:
                is_rival = count == matches[column] and (
                    id_role(column) != "sample" or id_role(name) == "sample"
                )
            if is_rival and name != column and self._disagree(column, name, names):
                raise self.journal.error(
                    f"the IDs in both {column!r} and {name!r} match the samples, in different rows. Name the "
                    "right one with --id-column samples=NAME, or call it 'sample' and no other."
                )

    def _disagree(self, left: str, right: str, names: list[str]) -> bool:
        known = [KnownSamples(self.id_columns[column]) for column in (left, right)]
        rows = set(zip(self.id_columns[left], self.id_columns[right], strict=True))
        pairs = ((known[0].row(name), known[1].row(name)) for name in names)
        return any(all(pair) and pair not in rows for pair in pairs)

    def is_numbered(self, column: str) -> bool:
        return all(looks_numeric(cell) or is_missing(cell) for cell in self.id_columns[column])

    def _matches(self, names: Iterable[str]) -> dict[str, float]:
        """How many samples each column tells apart, without the likes of age: repeats that match a few."""
        distinct = set(names)
        counts = {name: KnownSamples(cells).coverage(distinct) for name, cells in self.id_columns.items()}
        most = max(counts.values())
        return {
            name: count
            for (name, count), cells in zip(counts.items(), self.id_columns.values(), strict=True)
            if count >= 0.8 * most or (count and (_is_id_heading(name) or _are_distinct(cells)))
        }

    def _trust(self, column: str) -> float:
        role = id_role(column)
        if role == "sample" or not self.is_numbered(column):
            return _SAMPLE_TRUST
        return _PATIENT_TRUST if _is_id_heading(column) else _NAMED_TRUST if role else ROW_NUMBER_TRUST

    def indexed(self, column: str, needed: Iterable[str] | None = None) -> pd.DataFrame:
        """The rows of the needed IDs (all by default), one for each, indexed by this column."""
        frame = self.frame.drop(columns=column).set_axis(pd.Index(texts(self.frame[column]), dtype=object))
        frame = frame[frame.index != "" if needed is None else frame.index.isin(list(needed))]
        frame = _typed(frame.drop(columns="", errors="ignore"), self.journal)
        return self._merged(frame) if frame.index.has_duplicates else frame

    def _merged(self, frame: pd.DataFrame) -> pd.DataFrame:
        variety = frame.map(label_key, na_action="ignore").groupby(level=0, sort=False).nunique()
        disputed = variety.columns[(variety > 1).any()]
        if len(disputed) and find_column(self.frame.columns, _GDC_HEADINGS) is None:
            sample = variety.index[variety[disputed[0]] > 1][0]
            raise self.journal.error(
                f"{sample!r} has several rows, which disagree on {disputed[0]!r}. Keep one row for it."
            )
        self.journal.count(
            "matched", "IDs with several rows, merged", frame.index[frame.index.duplicated()].unique()
        )
        self.journal.count("dropped", "Columns left blank where an ID's rows disagree", disputed)
        return frame.groupby(level=0, sort=False).first().mask(variety > 1)


def read_sample_table(path: PathLike) -> pd.DataFrame:
    """A sample table indexed by its IDs, with numbers as numbers and `[Not Available]` and its kin as NaN.

    With no layer to match, the IDs are the column with a name such as `sample`, or else the first.
    """
    if extension(path) == ".cls":
        return pd.DataFrame({"class": read_classes(path, Journal(path))})
    table = SampleTable.read(path)
    filled = {name: cells for name, cells in table.id_columns.items() if not all(map(is_missing, cells))}
    names = list(filled) or list(table.id_columns)
    place = find_column(names, SAMPLE_HEADINGS)
    if place is None and len(set(table.id_columns[names[0]])) < len(table.frame):
        place = find_column(map(_unnumbered, names), _ID_HEADINGS)
    return table.indexed(names[place or 0]).rename_axis("sample")


def class_table(path: PathLike, names: list[str]) -> SampleTable:
    """A CLS file as a table of these samples, in their order."""
    journal = Journal(path)
    classes = read_classes(path, journal)
    if len(classes) != len(names):
        raise journal.error(
            f"it labels {len(classes):,} samples, but the first layer has {len(names):,} columns. "
            "Give the CLS file that belongs to that matrix."
        )
    journal.add("read", "The column 'class', in the order of the first layer's samples.")
    return SampleTable(pd.DataFrame({"sample": names, "class": classes}), journal)


def read_classes(path: PathLike, journal: Journal) -> list[str]:
    """The class of each sample in a CLS file, which lists them in the order of a matrix's columns."""
    lines = [line.split() for _, line in numbered_lines(path, journal) if line.strip()]
    if len(lines) < 3 or not lines[0][0].isdecimal() or not lines[1][0].startswith("#"):
        raise journal.error("a CLS file has a line of counts, a line of # and the classes, then the labels.")
    names, labels = " ".join(lines[1])[1:].split(), [label for line in lines[2:] for label in line]
    if str(len(labels)) != lines[0][0]:
        raise journal.error(f"it declares {lines[0][0]} samples but labels {len(labels)}. Correct it.", 1)
    codes = list(dict.fromkeys(labels))
    if set(codes) <= set(names):
        return labels
    # GSEA gives the first name to the first code that it meets, and GenePattern to the lowest.
    if len(codes) != len(names) or (codes != sorted(codes) and "".join(codes).isdigit()):
        raise journal.error("it is unclear which label is which class. Write the class names as labels.", 3)
    return [names[codes.index(label)] for label in labels]


def _is_id_heading(name: str) -> bool:
    key = heading(_unnumbered(name))
    return key in _ID_HEADINGS or key.endswith(("sampleid", "submitterid", "barcode"))


def _unnumbered(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name)


def id_role(name: str) -> str:
    """What a heading says that its column holds: "sample", "patient", blank for row numbers, or itself."""
    key = heading(_unnumbered(name))
    if key in PATIENT_HEADINGS:
        return "patient"
    if key in (*SAMPLE_HEADINGS[:-1], "specimen", "specimenid") or key.endswith("sampleid"):
        return "sample"
    # R's read.csv calls a column of row names X.
    return "" if key in (*ROW_NUMBER_HEADINGS, "x") else key


def _are_distinct(cells: list[str]) -> bool:
    known = [cell for cell in cells if not is_missing(cell)]
    return len(set(known)) > 0.9 * len(known)


def _without_comments(frame: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    """Drop the rows that begin with #, unless that is how most IDs are written."""
    first = frame.iloc[:, 0]
    marked = [cell for cell in first if cell.startswith("#") and not is_missing(cell)]
    if 2 * len(marked) > len(frame):
        return frame
    journal.count("dropped", "Rows that are commented out", marked, "samples")
    return frame[~first.isin(marked)]


def _distinct_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Of columns with one name or none, drop blanks and repeats. Number the rest, so none is guessed."""
    by_name: dict[str, list[pd.Series]] = {}
    for place, name in enumerate(map(str, frame.columns)):
        column = frame.iloc[:, place]
        if name or not place or any(texts(column)):
            by_name.setdefault(name or ("unnamed" if place else ""), []).append(column)
    columns = {}
    for name, namesakes in by_name.items():
        kept = namesakes
        if len(namesakes) > 1:
            by_cells = {tuple(texts(column)): column for column in namesakes}
            kept = [by_cells[cells] for cells in by_cells if not all(map(is_missing, set(cells)))]
        for number, column in enumerate(kept, 1):
            columns[name if len(kept) == 1 else f"{name} ({number})"] = column
    return pd.DataFrame(columns)


def _typed(frame: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    columns = {name: _typed_column(frame[name], journal) for name in frame.columns}
    return pd.DataFrame(columns, index=frame.index)


def _typed_column(column: pd.Series, journal: Journal) -> pd.Series:
    """Missing values as NaN, and text as numbers where that loses nothing (`007` stays text)."""
    if not (column.dtype == object or isinstance(column.dtype, pd.StringDtype)):
        return column
    cells = texts(column)
    known = [cell for cell in dict.fromkeys(cells) if cell.isdigit() or not is_missing(cell)]
    try:
        mark = decimal_mark(known, "\t", journal)
        numbers = [parse_number(cell, mark) for cell in known]
    except InputError:
        numbers = [None]
    if None in numbers and all(map(_GROUPED.fullmatch, known)):
        journal.add("warning", f"Column {column.name!r} stays text: it may have thousands separators.")
    is_text = None in numbers or len(set(numbers)) < len(known) or any(map(_SPOILED_AS_NUMBER.match, known))
    meaning = dict(zip(known, known if is_text else numbers, strict=True))
    typed = np.array([meaning.get(cell, np.nan) for cell in cells], object if is_text else np.float64)
    if not is_text and (typed % 1 == 0).all() and (np.abs(typed) < 1e15).all():
        typed = typed.astype(np.int64)
    return pd.Series(typed, column.index, typed.dtype)
