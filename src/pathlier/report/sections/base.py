"""What each method gives the report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from pathlier.data import Note, Result
from pathlier.report.content import ReportContent
from pathlier.report.references import Citations

if TYPE_CHECKING:
    pass

R = TypeVar("R", bound=Result)


class Listed(NamedTuple):
    pathway: str
    direction: str | None
    text: str


class Answer(NamedTuple):
    """`is_positive` is for results that hold up: never for the published rules, which are not calibrated."""

    question: str
    verdict: str
    is_positive: bool
    text: str
    listed: tuple[Listed, ...] = ()
    closing: str = ""


class Caution(NamedTuple):
    heading: str
    text: str


@dataclass(frozen=True, eq=False)
class Section(ABC, Generic[R]):
    """One method's part of the report.

    Attributes:
        told: The codes of the notes that the section says in its own words.
    """

    told: ClassVar[tuple[str, ...]] = ()

    content: ReportContent
    result: R

    @abstractmethod
    def answer(self) -> Answer:
        """The method's question and its answer, for the top of the page and the terminal."""

    def cautions(self) -> Iterator[Caution]:
        """What changes how the answer should be read."""
        for note in blocking_notes(self.result):
            yield Caution("Nothing could have reached significance.", note)

    @abstractmethod
    def methods(self, cite: Citations) -> str:
        """A paragraph for a manuscript."""


def coded_notes(result: Result) -> list[Note]:
    return [note if isinstance(note, Note) else Note("", "warning", note) for note in result.notes]


def blocking_notes(result: Result) -> list[Note]:
    return [note for note in coded_notes(result) if note.severity == "blocking"]
