"""TCGA and TARGET barcodes, which name a patient, then a kind of sample, then ever smaller parts of it."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

_BARCODE = re.compile(
    r"(?P<patient>TCGA-[A-Z0-9]{2}-[A-Z0-9]{4}|(?P<target>TARGET)-\d\d-[A-Z0-9]+)"
    r"(?:-(?P<code>(?(target)(?:[A-Za-z][A-Za-z0-9]*-)*)\d\d(?(target)(?:[-.]\d(?!\d))?))"
    r"(?P<part>[A-Z](?:-[A-Z0-9]+)*)?)?"
)
_SAMPLE_TYPES = {
    "01": "primary tumour",
    "02": "recurrent tumour",
    "03": "primary tumour, blood",
    "04": "recurrent tumour, bone marrow",
    "05": "new primary tumour",
    "06": "metastasis",
    "07": "further metastasis",
    "09": "primary tumour, bone marrow",
    "10": "normal blood",
    "11": "normal tissue",
    "14": "normal bone marrow",
    "40": "recurrent tumour, blood",
}
_PRIMARY = ("01", "09", "03")


class Barcode(NamedTuple):
    """`TCGA-AB-1234-01A-11R` is ("TCGA-AB-1234", "01", "A-11R"). A patient's barcode has no code.

    TARGET tells a patient's samples of one type apart within the code, as in "EOI2-14" and "50.2".
    """

    patient: str
    code: str
    part: str

    @property
    def sample(self) -> str:
        """The barcode down to the kind of sample. Barcodes that share it are replicates."""
        return f"{self.patient}-{self.code}" if self.code else self.patient

    @property
    def type_code(self) -> str:
        return self.code.rpartition("-")[2][:2]

    @property
    def is_normal(self) -> bool:
        return self.type_code.startswith("1")

    @property
    def is_tumour(self) -> bool:
        return self.type_code.startswith(("0", "4"))

    @property
    def sample_type(self) -> str | None:
        return _SAMPLE_TYPES.get(self.type_code, f"type {self.type_code}") if self.code else None

    def shared_parts(self, other: Barcode) -> int:
        """How far two barcodes of one sample agree: on the vial, then the portion, and so on."""
        pairs = zip(self.part.split("-"), other.part.split("-"), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1] != "", pairs)))

    @property
    def precedence(self) -> tuple[int, str, str]:
        """Sorts a patient's samples with the primary tumour first."""
        rank = _PRIMARY.index(self.type_code) if self.type_code in _PRIMARY else len(_PRIMARY)
        return rank, self.code, self.part


@lru_cache(maxsize=2**17)
def parse_barcode(name: str) -> Barcode | None:
    """The parts of a barcode, despite case and R's dots, or None if the name is not one."""
    if name[:2].upper() not in ("TC", "TA"):
        return None
    match = _BARCODE.fullmatch(re.sub(r"[._ ]", "-", name.upper()))
    if not match:
        return None
    return Barcode(match["patient"], re.sub(r"-(?=\d$)", ".", match["code"] or ""), match["part"] or "")


def barcode_in(file_name: str) -> str | None:
    match = _BARCODE.search(file_name)
    return match[0] if match and match["code"] else None
