"""Checked rows, streamed through one call of `pandas.read_csv`."""

import io
import warnings
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from pathlier.io.journal import Journal


class Body(io.TextIOBase):
    """Rows, each with its line number, as a file."""

    def __init__(self, rows: Iterator[tuple[int, str]], n_at_once: int) -> None:
        self._rows, self._n_at_once, self._lines = rows, n_at_once, deque[int]()

    def read(self, size: int | None = -1) -> str:
        rows = dict(islice(self._rows, self._n_at_once))
        self._lines += rows
        return "\n".join([*rows.values(), ""])

    def parsed(self, journal: Journal, **options: Any) -> Iterator[pd.DataFrame]:
        """Blocks of rows, indexed by line number."""
        unclosed = journal.error("a quote opens and takes in the rows below. Close it or remove it.")
        try:
            reader = pd.read_csv(self, **options)
            while True:
                # A column may have numbers in one stretch and text in the next.
                with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                    block = reader.get_chunk()
                block.index = [self._lines.popleft() for _ in range(len(block))]
                yield block
        except (StopIteration, pd.errors.EmptyDataError):
            if self._lines:
                raise unclosed from None
        except pd.errors.ParserError as error:
            # This is how pandas reports Ctrl-C during `read`.
            raise KeyboardInterrupt if "on source failed" in str(error) else unclosed from None
