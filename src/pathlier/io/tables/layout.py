"""A table in a text: its separator, its header, and rows that have a cell for each column."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import multimode

from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.tables.text import PROJECTED_FROM, PathLike, pieces

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}

_HEAD_LINES, _HEAD_CHARACTERS = 50, 300_000
_PLAIN_CELL = re.compile(r'[^"]*|"[^"]*"')
_COMMENT_MARKS = ("#", "!", '"#', "```")
_UNCLOSED = "a quote opens here and takes in the rows below. Close it or remove it."


@dataclass
class Layout:
    """A table whose first lines have been looked at, and whose body can be read once.

    Attributes:
        top: The first lines of the file. `rest` yields the others.
        n_lines: About how many lines the file has.
        start: The line number of the header.
        head: The first rows below the header, as wide as the header.
        n_rows: Once the body is read, its rows. `last_skipped` is then its last comment.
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

    def rows(self, n_cut: int, pad: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and its first `n_cut` cells. Any others follow as one, with tabs between.

        With `pad`, a row may lack its last cells, in formats whose writers leave out empty ones.
        """
        separator, width, blank = self.separator, len(self.header), self.separator + ' \t"'
        least = 0 if pad else max((place for place, name in enumerate(self.header, 1) if name), default=0)
        lines = enumerate(chain(self.top[self.start :], self.rest), self.start + 1)
        for number, line in lines:
            if not line.lstrip(blank):
                continue
            if line.startswith(_COMMENT_MARKS) and len(split(line, separator)) != width:
                self.last_skipped = line
                continue
            if not (cells := self._plain_cells(line, n_cut)):
                cells = self._checked_cells(chain([line], (below for _, below in lines)), number, least)
                cells[n_cut:] = ["\t".join(cells[n_cut:])] * (n_cut < width)
            self.n_rows += 1
            yield number, cells

    def _plain_cells(self, line: str, n_cut: int) -> list[str] | None:
        """The quick way, for a whole row in which quotes at most enclose some of the first cells."""
        separator = self.separator
        if line.count(separator) != len(self.header) - 1 or (separator != "\t" and "\t" in line):
            return None
        cells = line.split(separator, n_cut)
        if '"' in line:
            if '"' in "".join(cells[n_cut:]) or not all(map(_PLAIN_CELL.fullmatch, cells[:n_cut])):
                return None
            cells = [cell.strip('"') for cell in cells]
        cells[-1] = cells[-1].replace(separator, "\t")
        return cells

    def _checked_cells(self, lines: Iterator[str], number: int, least: int) -> list[str]:
        """The next row, which a quoted cell may carry over several lines. Pandas would fill a short one."""
        separator, width = self.separator, len(self.header)
        reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error:
            raise self.journal.error(f"a cell is too long, or {_UNCLOSED}", number) from None
        if "\n" in (text := "".join(cells)) and any(
            "\n" in c and c.count(separator) >= width - 1 for c in cells
        ):
            raise self.journal.error(_UNCLOSED, number)
        if any(map(str.strip, cells[width:])) or len(cells) < least:
            raise self.journal.error(
                f"the row of {cells[0][:40]!r} has {len(cells):,} cells, but the header on line {self.start} "
                f"has {width:,}. If the file was cut short, get it again. Otherwise give each row one cell "
                f"for each column, and put quotes around text that has {SEPARATORS[separator]}.",
                number,
            )
        return _resized([cell.replace("\t", " ") for cell in cells] if "\t" in text else cells, width)


def split(line: str, separator: str) -> list[str]:
    """The cells of one line, without their quotes."""
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]
    except csv.Error:
        return line.split(separator)


def open_table(path: PathLike, journal: Journal, hints: Hints | None = None) -> Layout:
    stream, top, share, characters = pieces(path, journal, hints or Hints()), list[str](), 1.0, 0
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
    rest = (line for lines, _ in stream for line in lines)
    layout = Layout(journal, separator, top, rest, round(len(top) / share))
    layout.restart(header, start)
    return layout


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
