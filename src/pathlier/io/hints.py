"""What the options and the sample table say about one file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pathlier.data.labels import label_key
from pathlier.errors import suggestion
from pathlier.io.journal import Journal
from pathlier.io.matching.sample_ids import AnyId
from pathlier.io.options import EVERY_FILE, ReadOptions


@dataclass(frozen=True)
class Hints:
    """`known` holds the sample table's IDs. `used`, which files share, collects the options that applied."""

    options: ReadOptions | None = None
    layer: str = ""
    known: AnyId = field(default_factory=AnyId)
    threads: int = 1
    used: set[str] = field(default_factory=set)

    def value(self, option: str, exactly: bool = False) -> str | None:
        """What the option says of this file or, unless `exactly`, of every file."""
        given: dict[str, str] = getattr(self.options, option, {})
        return given.get(self.layer, None if exactly else given.get(EVERY_FILE))

    def is_id_column(self, name: str) -> bool:
        return (wanted := self.value("id_column")) is not None and label_key(name) == label_key(wanted)

    def pick(self, option: str, names: Sequence[str], journal: Journal, insist: bool = False) -> int | None:
        """The position of the sheet or column that `option` names. One given for every file may be absent."""
        if (wanted := self.value(option)) is None:
            return None
        if label_key(wanted) in (keys := list(map(label_key, names))):
            self.used.add(option)
            return keys.index(label_key(wanted))
        if insist or self.value(option, exactly=True):
            flag = option.replace("_", "-")
            raise journal.error(f"--{flag} names {wanted!r}, which is not there. {suggestion(wanted, names)}")
        return None
