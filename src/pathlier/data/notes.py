"""What a reader of a result must know."""

from typing import Any, Literal, Self

type Severity = Literal["info", "warning", "blocking"]
"""A warning changes how the result should be read. A blocking note says that nothing could be found."""


class Note(str):
    """A sentence for people, with a code and JSON values for programs. No code may read the sentence."""

    code: str
    severity: Severity
    values: dict[str, Any]

    def __new__(cls, code: str, severity: Severity, text: str, /, **values: Any) -> Self:
        note = super().__new__(cls, text)
        note.code, note.severity, note.values = code, severity, values
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str, str, str], dict[str, Any]]:
        return (self.code, self.severity, str(self)), self.values

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "severity": self.severity, "text": str(self), "values": self.values}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["code"], stored["severity"], stored["text"], **stored["values"])
