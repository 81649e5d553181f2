"""Matching the spellings of a sample in one file to those in another."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from pathlier.io.barcodes import Barcode, parse_barcode

_EXACT, _RESPELLED = 1000, 999
WITHIN = -100  # the closeness of an ID inside a longer name, at best

_FILE = re.compile(
    r".\.([bs]am|cram|cel|rcc|idat|f(ast)?q|raw|mzml|wiff|sf|tab|results|txt|tsv|counts?)\b|\.d$|/.*/", re.I
)
_ADDED_BY_TOOLS = re.compile(r"_S\d+_L\d{3}|Aligned\.|ReadsPerGene\.")  # bcl2fastq and STAR
# The intensities of MaxQuant and FragPipe, best first.
_INTENSITIES = [
    re.compile(pattern, re.I)
    for pattern in (
        r"LFQ.intensity.(.+)",
        r"(.+).MaxLFQ.Intensity",
        r"Intensity.(.+)",
        r"(.+)\WIntensity",
        r"iBAQ.(.+)",
        r"Reporter.intensity.corrected.(?:\d+.)?(.+)",
    )
]
_WORDS = re.compile(r"[^\W\d_]+|\d+|\+")
_NUMBER = re.compile(r"x?0*(\d+)(\.0)?")


class Match(NamedTuple):
    """The known ID that a name stands for. Of several names for one ID, the closest are the ones to use."""

    id: str
    closeness: int


@lru_cache(maxsize=2**17)
def sample_key(name: str) -> str:
    """What is left of an ID once R and spreadsheets have had it: `X007.a` and `007-A` share a key."""
    text = unicodedata.normalize("NFKC", name).casefold().strip()
    if number := _NUMBER.fullmatch(text):
        return number[1]
    return ".".join(_WORDS.findall(re.sub(r"^x(?=\d)", "", text))) or text


@lru_cache(maxsize=2**17)
def _inner_names(name: str) -> list[tuple[str, int]]:
    """What may be the ID in a file's path or an intensity's heading, likeliest first, with its closeness."""
    if not _FILE.search(name):
        found = (pattern.fullmatch(name) for pattern in _INTENSITIES if "i" in name.lower())
        return [(match[1], WITHIN - rank) for rank, match in enumerate(found) if match]
    inner = []
    for part in reversed(re.split(r"[/\\]", _ADDED_BY_TOOLS.sub(".", name))):
        words = re.findall(r"[^\W_]+\+?", part)[:20]
        spans = sorted(combinations(range(len(words) + 1), 2), key=lambda span: span[0] - span[1])
        # A number further on is a lane or a replicate.
        inner += ["-".join(words[a:b]) for a, b in spans if not (a and words[a].isdigit())]
    return [(part, WITHIN) for part in inner]


class AnyId:
    """Everything that could be a sample's or a patient's ID. It holds a name in any spelling."""

    def __init__(self, ids: Iterable[str] = ()) -> None:
        self._keys = {self._key(name) for name in set(ids) if name}

    @staticmethod
    def _key(name: str) -> str:
        return barcode.patient if (barcode := parse_barcode(name)) else sample_key(name)

    def __contains__(self, name: object) -> bool:
        names = (str(name), *(inner for inner, _ in _inner_names(str(name)))) if self._keys else ()
        return any(self._key(each) in self._keys for each in names)

    def __len__(self) -> int:
        return len(self._keys)

    def share(self, names: Iterable[str]) -> float:
        distinct = set(names)
        return sum(name in self for name in distinct) / max(1, len(distinct))


class KnownSamples:
    """The IDs of a table, against which other files' names are matched."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = dict.fromkeys(filter(None, ids))
        self._by_key: dict[str, list[str]] = defaultdict(list)
        self._by_patient: dict[str, list[tuple[Barcode, str]]] = defaultdict(list)
        for name in self._ids:
            self._by_key[sample_key(name)].append(name)
            if barcode := parse_barcode(name):
                self._by_patient[barcode.patient].append((barcode, name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def match(self, name: str) -> Match | None:
        """The same sample, never another of its patient. A patient's barcode stands for the tumour."""
        if own := self._match(name):
            return own
        found = ((self._match(inner), closeness) for inner, closeness in _inner_names(name))
        return next((Match(match.id, closeness) for match, closeness in found if match), None)

    def _match(self, name: str) -> Match | None:
        if name in self._ids:
            return Match(name, _EXACT)
        respelled = self._by_key.get(sample_key(name), [])
        if len(respelled) == 1:
            return Match(respelled[0], _RESPELLED)
        if not self._by_patient or (barcode := parse_barcode(name)) is None:
            return None
        candidates = [
            (-barcode.shared_parts(known), known.precedence, known_name)
            for known, known_name in self._by_patient.get(barcode.patient, [])
            if known.code == barcode.code or (not barcode.code and known.is_tumour)
        ]
        if not candidates:
            return None
        unshared, _, best = min(candidates)
        return Match(best, -unshared if barcode.code else -1)

    def patient_row(self, name: str) -> str | None:
        """The ID that is the barcode of this sample's patient."""
        barcode = parse_barcode(name) if self._by_patient else None
        known = self._by_patient.get(barcode.patient, []) if barcode else []
        return next((known_name for known_barcode, known_name in known if not known_barcode.code), None)

    def row(self, name: str) -> str | None:
        """The ID whose row describes this sample: its own, or else its patient's."""
        match = self.match(name)
        return match.id if match else self.patient_row(name)

    def coverage(self, names: Collection[str]) -> float:
        """How many of these names are told apart by the IDs.

        A match through the patient counts a little less, so that a column of samples beats one of patients.
        """
        own = {name: match.id for name in names if (match := self.match(name))}
        patients = {self.patient_row(name) for name in names if name not in own} - {None}
        return len(set(own.values())) + 0.9 * len(patients)
