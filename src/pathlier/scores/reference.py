"""All that is fitted on a layer, frozen, so that a sample gets the same answer alone as in any batch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pathlier.data import Layer
from pathlier.data.arrays import Array
from pathlier.prepare.depth import DepthCorrection
from pathlier.scores.calls import Caller, NormalRange
from pathlier.scores.grades import CohortSpread
from pathlier.scores.scale import LayerScale


@dataclass(frozen=True, eq=False)
class LayerReference:
    """`normal` gives calls and z-scores, and `cohort` set scores. Both take what `scale.apply` returns."""

    scale: LayerScale
    normal: NormalRange
    cohort: CohortSpread

    @classmethod
    def fit(
        cls,
        layer: Layer,
        normal: Iterable[str] | None = None,
        *,
        caller: Caller = "rank",
        alpha: float = 0.05,
        **scaling: Any,
    ) -> Self:
        """`normal` names the samples that count as normal, by default all. `scaling` goes to the scale."""
        scale = LayerScale.fit(layer, **scaling)
        values = scale.apply(layer.values)
        is_normal = None if normal is None else layer.samples.isin(list(normal))
        normal_range = NormalRange.fit(values, scale, is_normal, caller, alpha)
        return cls(scale, normal_range, CohortSpread.fit(values, scale))

    def to_arrays(self) -> dict[str, Array]:
        """Plain arrays, which `numpy.savez` stores without pickle."""
        scale = vars(self.scale) | {"genes": self.scale.genes.to_numpy(str)}
        depth = scale.pop("depth")
        parts = {"scale": scale, "normal": vars(self.normal), "cohort": vars(self.cohort)}
        parts["depth"] = vars(depth) if depth else {}
        return {f"{part}.{name}": np.asarray(each) for part in parts for name, each in parts[part].items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        parts: dict[str, dict[str, Any]] = {"scale": {}, "normal": {}, "cohort": {}, "depth": {}}
        for key, array in arrays.items():
            part, name = key.split(".")
            parts[part][name] = array if array.ndim else array.item()
        parts["scale"]["genes"] = pd.Index(parts["scale"]["genes"].tolist())
        scale = LayerScale(
            **parts["scale"], depth=DepthCorrection(**parts["depth"]) if parts["depth"] else None
        )
        return cls(scale, NormalRange(**parts["normal"]), CohortSpread(**parts["cohort"]))
