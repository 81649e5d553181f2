"""A table in a text: its separator and header are found here, and pandas parses its body."""

import csv
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import multimode
from typing import Any

import pandas as pd

from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.tables.body import Body
from pathlier.io.tables.text import PROJECTED_FROM, PathLike, Piece, pieces
from pathlier.progress import report_progress

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}

_HEAD_LINES, _HEAD_CHARACTERS = 50, 300_000
_CELLS_AT_ONCE = 10_000
_FEWEST_CELLS, _BLOCK_ROWS, _MOST_CELLS = 500_000, 2_000, 20_000_000
_COMMENT_MARKS = ("#", "!", '"#', "```")
_UNCLOSED = "a quote opens here and takes in the rows below. Close it or remove it."


@dataclass
class Layout:
    """A table whose first lines have been looked at, and whose body can be parsed once.

    Attributes:
        top: The first lines of the file. `rest` yields the others.
        n_lines: About how many lines the file has.
        start: The line number of the header.
        head: The first rows below the header, as wide as the header.
        n_rows: Once the body is parsed, its rows. `last_skipped` is then its last comment.
    """

    journal: Journal
    separator: str
    top: list[str]
    rest: Iterator[str]
    n_lines: int
    start: int = 0
    header: list[str] = field(default_factory=list)
    head: list[list[str]] = field(default_factory=list)
    n_rows: int = 0
    last_skipped: str = ""

    @property
    def preamble(self) -> list[str]:
        """The lines above the header: comments, titles, or a format's metadata."""
        return self.top[: max(0, self.start - 1)]

    def restart(self, header: list[str], start: int) -> None:
        """Use this header, for a body that begins below line `start`."""
        self.header, self.start = [name.strip() for name in header], start
        self.head = [
            _resized(cells, len(header)) for cells in _rows(self.top, self.separator, start).values()
        ]

    def name_columns(self, names: list[str]) -> None:
        """Take the header for a row of data, in a format that has none."""
        self.restart(names + [""] * (len(self.header) - len(names)), self.start - 1)

    def skip_row(self) -> None:
        """Take the first row of `head` out of the body: it belongs to the header."""
        self.restart(self.header, min(_rows(self.top, self.separator, self.start)))

    def parse(
        self, text: Sequence[int], numbers: Sequence[int] = (), pad: bool = False, **options: Any
    ) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Blocks of the text and of the numbers, indexed by line and position. `options` go to pandas.

        With `pad`, a row may lack its last cells, in formats whose writers leave out empty ones.
        """
        size = min(max(_BLOCK_ROWS, _FEWEST_CELLS // len(self.header)), 1 + _MOST_CELLS // len(self.header))
        options |= {"sep": self.separator, "header": None, "skipinitialspace": True, "keep_default_na": False}
        # Text gets a space for a while, or pandas would take the gene NA for a missing value.
        options |= {"usecols": [*text, *numbers], "converters": dict.fromkeys(text, " {}".format)}
        body = Body(self._checked_rows(pad), 1 + _CELLS_AT_ONCE // len(self.header))
        for block in body.parsed(self.journal, chunksize=size, **options):
            labels = block[list(text)].map(str.strip).astype(object)
            for place in text if numbers else ():
                del block[place]
            self.n_rows += len(block)
            if self.n_lines > size:
                report_progress(f"Reading {self.journal.source}", self.n_rows, max(self.n_rows, self.n_lines))
            yield labels, block

    def _checked_rows(self, pad: bool) -> Iterator[tuple[int, str]]:
        """The rows that are neither blank nor comments. Pandas would fill a short one in silence."""
        separator, width = self.separator, len(self.header)
        least = max((place for place, name in enumerate(self.header, 1) if name), default=0)
        lines = enumerate(chain(self.top[self.start :], self.rest), self.start + 1)
        for number, line in lines:
            if not line.lstrip(separator + ' \t"'):
                continue
            parts = line.split('"') if '"' in line else [line]
            if len(parts) % 2 and "".join(parts[::2]).count(separator) == width - 1:
                yield number, line
            elif line.startswith(_COMMENT_MARKS):
                self.last_skipped = line
            else:
                cells = self._cells(chain([line], (below for _, below in lines)), number)
                if any(map(str.strip, cells[width:])) or (len(cells) < least and not pad):
                    raise self.journal.error(
                        f"the row of {cells[0][:40]!r} has {len(cells):,} cells, but the header on line "
                        f"{self.start} has {width:,}. If the file was cut short, get it again. Otherwise "
                        "give each row one cell for each column, and put quotes around text that has "
                        f"{SEPARATORS[separator]}.",
                        number,
                    )
                quoted = (cell.replace('"', '""') for cell in _resized(cells, width))
                yield number, '"' + f'"{separator}"'.join(quoted) + '"'

    def _cells(self, lines: Iterator[str], number: int) -> list[str]:
        """The next row, which a quoted cell may carry over several lines."""
        reader = csv.reader((line + "\n" for line in lines), delimiter=self.separator, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error:
            raise self.journal.error(f"a cell is too long, or {_UNCLOSED}", number) from None
        if any("\n" in cell and cell.count(self.separator) >= len(self.header) - 1 for cell in cells):
            raise self.journal.error(_UNCLOSED, number)
        return cells


def split(line: str, separator: str) -> list[str]:
    """The cells of one line, without their quotes."""
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]
    except csv.Error:
        return line.split(separator)


def open_table(path: PathLike, journal: Journal, hints: Hints | None = None) -> Layout:
    hints = hints or Hints()
    stream, top, share, characters = pieces(path, journal, hints), list[str](), 1.0, 0
    for lines, share in stream:  # noqa: B007
        top, characters = top + lines, characters + sum(map(len, lines))
        if characters > PROJECTED_FROM and len(_sample(top)) > 5:  # GEO's comments can take megabytes
            break
    separator = _separator(list(_sample(top).values()))
    if not (rows := _rows(top, separator)):
        raise journal.error("the file is empty, or has only comments. Export or download it again.")
    start = _header_line(rows)
    header, below = rows[start], [cells for number, cells in rows.items() if number > start]
    longer = [cells for cells in below if len(cells) == len(header) + 1]
    if commented := _commented_header(top[: start - 1], separator, len(header)):
        header, start = commented, start - 1
    elif 2 * len(longer) > len(below) and any(cells[-1] for cells in longer):
        header = ["", *header]  # R writes no name above its row names
    rest = (
        line for lines, _ in (_ahead(stream) if hints.threads > 1 and share < 1 else stream) for line in lines
    )
    layout = Layout(journal, separator, top, rest, round(len(top) / share))
    layout.restart(header, start)
    return layout


def _ahead(stream: Iterator[Piece]) -> Iterator[Piece]:
    """The next piece is unpacked while this one is parsed."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, stream, None)
        while piece := coming.result():
            coming = pool.submit(next, stream, None)
            yield piece


def _sample(lines: list[str], start: int = 0) -> dict[int, str]:
    """The first lines below line `start` that are neither blank nor comments, by line number."""
    sample, characters = dict[int, str](), 0
    for number, line in enumerate(islice(lines, start, None), start + 1):
        if line.strip() and not line.startswith((*_COMMENT_MARKS, "sep=", "SEP=")):
            sample[number], characters = line, characters + len(line)
        if len(sample) >= _HEAD_LINES or (len(sample) > 5 and characters > _HEAD_CHARACTERS):
            break
    return sample


def _rows(lines: list[str], separator: str, start: int = 0) -> dict[int, list[str]]:
    rows = {number: split(line, separator) for number, line in _sample(lines, start).items()}
    return {
        number: list(map(str.strip, cells)) for number, cells in rows.items() if any(map(str.strip, cells))
    }


def _separator(lines: list[str]) -> str:
    """Tabs, or whichever cuts most lines into the same number of cells. Text often has the later ones."""

    def regularity(separator: str) -> int:
        widths = [len(split(line, separator)) for line in lines]
        usual = max(multimode(widths))
        return 0 if usual == 1 else widths.count(usual) + (widths[0] == usual - 1 > 1)

    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    return next(filter(regularity, [max(";,", key=regularity), " "]), "\t")


def _header_line(rows: dict[int, list[str]]) -> int:
    """The first row that names over half of the columns in use. Titles and export details name fewer."""
    width = max(multimode(map(len, rows.values())))
    used = len({place for cells in rows.values() for place, cell in enumerate(cells[:width]) if cell})
    for number, cells in rows.items():
        named = 1 + sum(map(bool, cells[1:]))
        is_detail = named <= 2 < used and (cells[0].endswith(":") or number + 1 not in rows)
        is_r_header = (
            len(cells) == width - 1 == 1 and rows.get(number + 1, [""])[-1].lstrip("-")[:1].isdigit()
        )
        if (2 * named > used and not is_detail) or is_r_header:
            return number
    return min(rows)


def _commented_header(above: list[str], separator: str, width: int) -> list[str] | None:
    """UCSC's `#id ...` header. cBioPortal's four commented rows above the real header are not one."""
    before, last = (split(line, separator) for line in ["", "", *above][-2:])
    is_full = [len(cells) == width > 1 and all(cells[1:]) for cells in (before, last)]
    is_remark = last[0].startswith(("# ", "##")) and separator != "\t"
    is_header = is_full == [False, True] and last[0].startswith("#") and not is_remark
    return [last[0].lstrip("# "), *last[1:]] if is_header else None


def _resized(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * (width - len(cells)))[:width]
