"""How a layer's values are read: their unit, the least change that matters, and which way is activation."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from pathlier.data import Layer
from pathlier.data.arrays import Bools, Floats
from pathlier.prepare.copy_number import copies_gained, copy_number_unit
from pathlier.prepare.depth import CORRECTED_KINDS, DepthCorrection

type Pointing = Literal["up", "down", "either"]

_OFFSETS = {"expression": 1.0, "methylation": 0.1, "copy_number": 0.5, "protein": 0.5, "mutation": 0.0}
_POINTING: dict[str, Pointing] = {"methylation": "down", "mutation": "either"}
_TAILS = {"up": [[1, 0], [0, 1]], "down": [[0, 1], [1, 0]], "either": [[1, 1], [1, 1]]}


@dataclass(frozen=True, eq=False)
class LayerScale:
    """What must be done to a layer's values before samples are compared.

    Attributes:
        offset: The least change that matters, in the unit that `apply` returns.
        direction: Which way the layer moves under activation.
        unit: The unit that copy number is converted from, into copies gained. Blank for no conversion.
    """

    name: str
    kind: str
    genes: pd.Index
    offset: float
    direction: Pointing
    unit: str = ""
    depth: DepthCorrection | None = None

    @classmethod
    def fit(
        cls,
        layer: Layer,
        *,
        offset: float | None = None,
        direction: Pointing | None = None,
        correct_depth: bool = True,
        common_unit: bool = True,
    ) -> Self:
        """An `offset` that is given is in the layer's own unit, so copy number then stays in that unit."""
        is_converted = common_unit and offset is None and layer.kind == "copy_number"
        is_corrected = correct_depth and layer.kind in CORRECTED_KINDS
        offset = _OFFSETS.get(layer.kind) if offset is None else offset
        return cls(
            layer.name,
            layer.kind,
            layer.features,
            _typical_spread(layer.values) if offset is None else offset,
            direction or _POINTING.get(layer.kind, "up"),
            copy_number_unit(layer) if is_converted else "",
            DepthCorrection.fit(layer.values) if is_corrected else None,
        )

    def apply(self, values: Floats, unit: str | None = None) -> Floats:
        """`genes` x any samples, made comparable. `unit` is that of copy number from another file.

        Where nothing needs doing, `values` itself is returned.
        """
        if self.unit:
            return copies_gained(values, unit or self.unit)
        return values if self.depth is None else self.depth.apply(values)

    @property
    def tails(self) -> Bools:
        """(Activation, silencing) x (high, low): whether values in that tail count in that direction."""
        tails = np.array(_TAILS[self.direction], bool)
        tails[:, 1] &= self.kind != "mutation"  # the lack of a mutation is no hit
        return tails

    @property
    def sign(self) -> int:
        """The factor that makes activation positive."""
        return -1 if self.direction == "down" else 1


def _typical_spread(values: Floats) -> float:
    """The standard deviation of the median gene that varies, to three digits."""
    varying = values[np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)]
    return float(f"{np.median(np.nanstd(varying, axis=1)):.3g}") if len(varying) else 0.0
