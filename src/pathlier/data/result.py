"""What every analysis returns, in a form that a result folder can hold whole."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from html import escape
from typing import Any

import pandas as pd

from pathlier.data.notes import Note


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Subclasses add DataFrame fields, the main table first.

    Each table is flat: a default index, and columns of text, numbers or booleans. It is saved under its
    field's name and read back the same.

    Attributes:
        options: Every option in force, as JSON values.
        facts: Findings that are not tables, as JSON values. Each subclass types them.
        notes: What a reader of the tables must know.
    """

    options: dict[str, Any] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    def tables(self) -> dict[str, pd.DataFrame]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}

    def _heading(self) -> str:
        sizes = ", ".join(f".{name} ({len(table):,} rows)" for name, table in self.tables().items())
        return f"{type(self).__name__}: {sizes}"

    def __repr__(self) -> str:
        main = next(iter(self.tables().values()))
        return "\n".join([self._heading(), *self.notes, repr(main.head(10))])

    def _repr_html_(self) -> str:
        main = next(iter(self.tables().values()))
        text = "".join(f"<p>{escape(line)}</p>" for line in (self._heading(), *self.notes))
        return text + main.head(10).to_html(index=False, float_format="{:.3g}".format)
