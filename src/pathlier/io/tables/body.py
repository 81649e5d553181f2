"""The numbers of a text matrix, which pandas parses in blocks of rows."""

import csv
import io
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats
from pathlier.io.tables.layout import Layout
from pathlier.io.tables.numbers import LOGICAL, checked_numbers
from pathlier.io.tables.table import check_size, text_frame
from pathlier.parallel import iter_stream
from pathlier.progress import report_progress

FLOAT32_FROM = 100_000_000

_BLOCK_CELLS = 300_000
_MOST_THREADS = 4  # more would wait for the one that cuts the rows
_EXACT_UP_TO = 1_000_000
_COMMON_MISSING = {"", "NA", "NaN", "nan", "N/A", "null", "NULL", "#N/A", "[Not Available]"}


class Block(NamedTuple):
    """Some rows' line numbers, and their cells row after row. Runs of numbers have tabs between."""

    lines: list[int]
    labels: list[str]
    numbers: list[str]


class Body(NamedTuple):
    """How to read the rows of a matrix.

    Attributes:
        labels, numbers: The positions of these columns in the header.
        unused: The names of the columns of numbers that may hold anything.
        missing: What the first rows write for a missing value.
    """

    layout: Layout
    labels: list[int]
    numbers: list[int]
    unused: Container[str]
    mark: str
    missing: set[str]
    is_logical: bool

    def read(self, threads: int) -> tuple[Floats, pd.DataFrame]:
        """The numbers, and the labels indexed by line number."""
        layout, width = self.layout, len(self.numbers)
        check_size(size := layout.n_lines * width, layout.journal)
        # Room for the whole file, so that its numbers are never copied. Rows left over take no memory.
        values = np.empty((layout.n_lines * 5 // 4, width), np.float32 if size > FLOAT32_FROM else np.float64)
        if size > _EXACT_UP_TO:
            # Having freed a block this big, glibc reuses the parser's buffers rather than page in new ones.
            bytes(32_000_000)
        lines, labels = list[int](), list[str]()
        for block, numbers in iter_stream(Body._parsed, self, self._blocks(), min(threads, _MOST_THREADS)):
            lines += block.lines
            labels += block.labels
            if len(lines) > len(values):
                values.resize((len(lines) * 5 // 4, width), refcheck=False)
            with np.errstate(over="ignore"):  # what float32 cannot hold is refused later, as infinite
                values[len(lines) - len(numbers) : len(lines)] = numbers
            if size > _EXACT_UP_TO:
                report_progress(
                    f"Reading {layout.journal.source}", len(lines), max(len(lines), layout.n_lines)
                )
        return values[: len(lines)], text_frame(labels, lines, range(len(self.labels)))

    def _blocks(self) -> Iterator[Block]:
        # The numbers that end a row, which are most often all of them, are never cut apart.
        n_cut, apart = len(self.layout.header), list(self.numbers)
        while apart and apart[-1] == n_cut - 1:
            n_cut = apart.pop()
        places = [*apart, n_cut] if apart != self.numbers else apart
        block, n_rows = Block([], [], []), _BLOCK_CELLS // len(self.numbers)
        for line, cells in self.layout.rows(n_cut):
            block.lines.append(line)
            block.labels.extend(map(cells.__getitem__, self.labels))
            block.numbers.extend(map(cells.__getitem__, places))
            if len(block.lines) > n_rows:
                yield block
                block = Block([], [], [])
        if block.lines:
            yield block

    def _parsed(self, block: Block) -> tuple[Block, Floats]:
        """Pandas takes the cells as one long column, which is quicker and holds the GIL less than many."""
        text, shape = "\t".join(["value", *block.numbers, ""]), (len(block.lines), len(self.numbers))
        for word, digit in LOGICAL.items() if self.is_logical else ():
            text = text.replace(word, digit)
        try:
            column = pd.read_csv(
                io.BytesIO(text.encode()),
                sep="\0",
                lineterminator="\t",
                quoting=csv.QUOTE_NONE,
                skip_blank_lines=False,
                skipinitialspace=" " in text,  # it keeps pandas off its quickest path
                dtype=np.float64,
                decimal=self.mark,
                na_values=list(_COMMON_MISSING | self.missing),
                keep_default_na=False,
                low_memory=False,
            )
            return block, column.to_numpy().reshape(shape)
        except ValueError:
            cells = np.array(text.split("\t")[1:-1], dtype=object).reshape(shape)
            names = [self.layout.header[at] for at in self.numbers]
            return block, checked_numbers(
                cells, block.lines, names, self.mark, self.layout.journal, self.unused
            )
