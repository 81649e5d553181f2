"""Finding the sample that an ID names. A near miss is another person, so none is ever offered."""

from collections.abc import Mapping

from pathlier.errors import InputError, listing
from pathlier.io.barcodes import Barcode, parse_barcode
from pathlier.io.matching.sample_ids import sample_key


def find_sample(wanted: str, patient_of: Mapping[str, str]) -> str | None:
    """The one sample that `wanted` names, or None. Several matches are listed in an `InputError`.

    The first rule that matches decides: the sample's exact ID, the patient's, either of them despite case
    and punctuation, and a longer or shorter form of a barcode.
    """
    if wanted in patient_of:
        return wanted
    key, barcode = sample_key(wanted), parse_barcode(wanted.strip())
    matches = (
        [sample for sample, patient in patient_of.items() if patient == wanted]
        or [sample for sample, patient in patient_of.items() if key in map(sample_key, (sample, patient))]
        or [sample for sample in patient_of if barcode and _is_same_sample(barcode, parse_barcode(sample))]
    )
    if len(matches) > 1:
        raise InputError(
            f"{wanted!r} matches {len(matches)} samples: {listing(matches, 20)}. Name one of them."
        )
    return matches[0] if matches else None


def _is_same_sample(wanted: Barcode, known: Barcode | None) -> bool:
    if known is None or known.patient != wanted.patient:
        return False
    if not known.code:  # a column under a patient's barcode holds her tumour
        return not wanted.is_normal
    if not wanted.code:
        return True
    parts = zip(wanted.part.split("-"), known.part.split("-"), strict=False)
    return wanted.code == known.code and all(one == other for one, other in parts if one and other)
