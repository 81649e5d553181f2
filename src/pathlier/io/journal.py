"""What reading one source has to tell the user."""

import os
from collections.abc import Collection

from pathlier.data.cohort import Action, Axis, LogEntry
from pathlier.errors import InputError, listing


class Journal:
    """The log entries and errors of one source, each of which names it."""

    def __init__(self, source: object, unnamed: str = "the input", layer: str = "") -> None:
        self.source = str(source) if isinstance(source, str | os.PathLike) else unnamed
        self.layer = layer
        self.entries: list[LogEntry] = []

    def add(self, action: Action, text: str, step: str = "") -> None:
        self.entries.append(LogEntry(self.source, action, text, layer=self.layer, step=step))

    def convert(self, step: str) -> None:
        self.add("converted", f"The values {step}.", step)

    def count(self, action: Action, reason: str, names: Collection[object], axis: Axis = "") -> None:
        """Log the names that a rule applied to, unless there are none. `axis` marks dropped ones."""
        if len(names):
            text, listed = f"{reason}: {len(names):,} ({listing(names)}).", tuple(map(str, names))
            self.entries.append(LogEntry(self.source, action, text, listed, axis, self.layer, reason))

    def error(self, text: str, line: int | None = None) -> InputError:
        return InputError(f"{self.source}{'' if line is None else f', line {line}'}: {text}")
