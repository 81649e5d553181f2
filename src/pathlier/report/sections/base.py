"""What each method gives the report."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from pathlier.data import Note, Result
from pathlier.data.design import OutcomeFacts
from pathlier.report.content import ReportContent
from pathlier.report.references import Citations


class Answer(NamedTuple):
    """`verdict` is a sentence that also stands alone, in the terminal.

    `is_positive` is for results that hold up: never for the published rules, which are not calibrated.
    """

    topic: str
    verdict: str
    text: str = ""
    is_positive: bool = False


class Caution(NamedTuple):
    heading: str
    text: str


@dataclass(frozen=True, eq=False)
class Section[R: Result](ABC):
    """One method's part of the report.

    Attributes:
        title: If it has a chapter of its own, which is the template of its result's name.
        told: The codes of the notes that the section says in its own words.
    """

    title: ClassVar[str] = ""
    told: ClassVar[tuple[str, ...]] = ()

    content: ReportContent
    result: R

    @property
    def outcome(self) -> OutcomeFacts:
        return self.content.cohort.outcome

    @abstractmethod
    def answers(self) -> Iterator[Answer]:
        """For the top of the page and the terminal."""

    @abstractmethod
    def methods(self, cite: Citations) -> str:
        """A paragraph for a manuscript."""

    def cautions(self) -> Iterator[Caution]:
        """What changes how the answers should be read."""
        for note in self.result.notes:
            if note.severity == "blocking":
                yield Caution("Nothing could have reached significance.", note)

    def terms(self) -> dict[str, str]:
        """Entries for the glossary of the pathway table."""
        return {}

    def could_find(self) -> bool:
        return all(note.severity != "blocking" for note in self.result.notes)

    def untold_notes(self) -> list[Note]:
        return [note for note in self.result.notes if note.code not in self.told]
