"""A matrix as its source has it, before anything is matched or converted."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools, Floats
from pathlier.data.cohort import Axis
from pathlier.io.journal import Journal
from pathlier.io.tables.table import as_text


@dataclass
class Matrix:
    """Numbers with names on both sides. Which side has the samples may still be unknown.

    Attributes:
        values: Rows x columns. The array is the matrix's own, so it may be changed in place.
        labels: The text beside each row, in one or more columns. The first names the row.
        columns: The name of each column of values.
        kind: The kind of layer, where the format tells it.
        scale: The scale of the values, where the format tells it.
        tables: The sample tables that the source carries.
        is_oriented: Whether the format tells that the samples are in columns.
    """

    values: Floats
    labels: pd.DataFrame
    columns: list[str]
    kind: str = ""
    scale: str | None = None
    tables: list[pd.DataFrame] = field(default_factory=list)
    is_oriented: bool = False

    @classmethod
    def of(cls, frame: pd.DataFrame, kind: str = "") -> Matrix:
        """Take a frame of numbers that a reader has made."""
        values, labels = (
            np.array(frame, dtype=np.float64),
            pd.DataFrame({"": list(frame.index)}, dtype=object),
        )
        return cls(values, labels, list(frame.columns), kind, is_oriented=True)

    @property
    def rows(self) -> list[str]:
        return self.label(0)

    def label(self, place: int) -> list[str]:
        names: list[str] = self.labels.iloc[:, place].tolist()
        return names

    def transposed(self, label: int = 0) -> Matrix:
        """Rows as columns, named by this column of the labels."""
        labels = pd.DataFrame({"": self.columns}, dtype=object)
        return replace(self, values=self.values.T, labels=labels, columns=self.label(label))

    def to_labels(self, is_moved: Bools) -> None:
        """Take these columns of numbers for annotation."""
        moved = pd.DataFrame(self.values[:, is_moved], self.labels.index, pd.Index(self.columns)[is_moved])
        self.labels = pd.concat([self.labels, as_text(moved)], axis=1)
        self.keep_columns(~is_moved)

    def drop_rows(self, is_dropped: Bools, reason: str, journal: Journal, axis: Axis = "features") -> None:
        names = self.labels.iloc[:, 0][is_dropped]
        journal.count("dropped", reason, [name or f"row {row}" for row, name in names.items()], axis)
        self.keep_rows(~is_dropped)

    def drop_columns(self, is_dropped: Bools, reason: str, journal: Journal, axis: Axis = "samples") -> None:
        names = [self.columns[place] or f"unnamed {place + 1}" for place in np.flatnonzero(is_dropped)]
        journal.count("dropped", reason, names, axis)
        self.keep_columns(~is_dropped)

    def keep_rows(self, kept: Bools) -> None:
        if not kept.all():
            self.values, self.labels = self.values[kept], self.labels[kept]

    def keep_columns(self, kept: Bools) -> None:
        if not kept.all():
            self.values = np.compress(kept, self.values, axis=1)
            self.columns = [name for name, is_kept in zip(self.columns, kept, strict=True) if is_kept]

    def check_finite(self, journal: Journal) -> None:
        if (is_infinite := np.isinf(self.values)).any():
            row, column = np.unravel_index(is_infinite.argmax(), is_infinite.shape)
            raise journal.error(
                f"{self.rows[row]!r} is {self.values[row, column]} in sample {self.columns[column]!r}. If it "
                "is the logarithm of 0, add 1 first or give the values before that step. Otherwise write NA."
            )
