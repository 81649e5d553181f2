"""One unit for copy number, so that a call does not depend on how the file states it."""

import numpy as np

from pathlier.data import Layer
from pathlier.data.arrays import Floats
from pathlier.prepare.scales import detect_scale

_MOST_DOUBLINGS = 10


def copy_number_unit(layer: Layer) -> str:
    """One of log2, copies, copies_less_2, gistic and as_is: as reading found it, or else by the values."""
    return layer.unit or detect_scale(layer.values, "copy_number") or "as_is"


def copies_gained(values: Floats, unit: str) -> Floats:
    """A new array of the copies above two, negative for a loss. A step of GISTIC's calls is one copy."""
    if unit == "log2":
        gained: Floats = 2 * np.exp2(np.minimum(values, _MOST_DOUBLINGS)) - 2
        return gained
    return values - (2 if unit == "copies" else 0)
