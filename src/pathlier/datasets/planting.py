"""Planting a known effect in a cohort, real or simulated, for power studies."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pathlier.data import Cohort, Layer
from pathlier.data.arrays import Floats
from pathlier.errors import InputError
from pathlier.inference.seeds import stream

_HIT_SIZES = {"expression": 3.0, "methylation": -0.35, "copy_number": 1.0, "protein": 3.0}


@dataclass(frozen=True)
class Effect:
    """What happens to one pathway in the cases.

    Attributes:
        kind: "private" moves `hits` random genes in each case, each in one random layer. "shared" moves
            the same `share` of the genes in every case, in every layer but copy number, where single genes
            do not move a little in everyone.
        direction: Activation raises expression and copy number and lowers methylation; silencing is the
            reverse.
        size: A multiple of a full hit, which is 3 in log2 expression, 0.35 in beta and 1 in copy number.
        layers: The names of the layers that may move, if not all.
        subtype: In a simulation of classes, the one that carries the effect, if not the cases' A.
    """

    kind: Literal["private", "shared"] = "private"
    direction: Literal["activation", "silencing"] = "activation"
    size: float = 1.0
    hits: int = 1
    share: float = 0.5
    layers: tuple[str, ...] | None = None
    subtype: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in ("private", "shared") or self.direction not in ("activation", "silencing"):
            raise InputError("An effect is 'private' or 'shared', and 'activation' or 'silencing'.")

    def describe(self) -> str:
        what = self.direction + (f" in {self.subtype}" if self.subtype else "")
        if self.kind == "private":
            return f"{what}, through different genes in each patient"
        return f"{what}, through a shift that every patient shares"


def plant(
    cohort: Cohort, genes: Iterable[str], cases: Iterable[str], effect: Effect, seed: int = 0
) -> Cohort:
    """A copy of the cohort in which these genes carry the effect in these samples."""
    rng = stream(seed, "planting")
    genes, cases = sorted(set(genes)), sorted(set(cases))
    kinds = _HIT_SIZES.keys() - ({"copy_number"} if effect.kind == "shared" else set())
    layers = [layer for layer in map(cohort.layer, effect.layers or cohort.layers) if layer.kind in kinds]
    rows = np.array([layer.features.get_indexer(genes) for layer in layers])  # type: ignore[arg-type]
    if not (rows >= 0).any():
        raise InputError("No layer that this effect can move has a gene of the pathway. Choose other genes.")
    columns = np.array([layer.samples.get_indexer(cases) for layer in layers])  # type: ignore[arg-type]

    is_measured = (rows >= 0)[:, :, None] & (columns >= 0)[:, None, :]
    if effect.kind == "shared":
        is_hit = is_measured & (rng.permutation(len(genes)) < effect.share * len(genes))[:, None]
    else:
        is_hit = np.zeros_like(is_measured)
        for case in range(len(cases)):
            available = np.flatnonzero(is_measured[:, :, case].any(axis=0))
            for gene in rng.permutation(available)[: effect.hits]:
                is_hit[rng.choice(np.flatnonzero(is_measured[:, gene, case])), gene, case] = True

    changed = dict(cohort.layers)
    for index, layer in enumerate(layers):
        hit_genes, hit_cases = np.nonzero(is_hit[index])
        values, cells = layer.values.copy(), (rows[index, hit_genes], columns[index, hit_cases])
        values[cells] = _moved(values[cells], layer, effect)
        changed[layer.name] = replace(layer, values=values, probes=None, probe_genes=None)
    return replace(cohort, layers=changed)


def _moved(values: Floats, layer: Layer, effect: Effect) -> Floats:
    moved = values + _HIT_SIZES[layer.kind] * effect.size * (1 if effect.direction == "activation" else -1)
    return np.clip(moved, 0, 1) if layer.kind == "methylation" else moved
