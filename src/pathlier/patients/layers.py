"""One layer as a result folder keeps it: its values, and the reference that was fitted on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pathlier.data import Design, Layer
from pathlier.data.arrays import Array, Bools, Floats, Ints
from pathlier.scores.calls import Caller, NormalRange, SortedGenes
from pathlier.scores.pathways import LayerScorer, LayerScores
from pathlier.scores.reference import LayerReference
from pathlier.scores.scale import LayerScale
from pathlier.scores.scoring import in_single_precision

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SAMPLES_AT_ONCE = 64
_COMPARED_SAMPLES = 16


@dataclass(frozen=True, eq=False)
class StoredLayer:
    """All that it takes to judge a sample of the layer, of the cohort or new.

    Attributes:
        layer: Every sample's values as they were read, in single precision.
        is_reference: Which of the layer's samples count as normal.
        scale, normal: What calls are made with, as the outlier analysis has them.
        scorer: What scores are made with, as `score_pathways` has it.
        medians: Each gene's median in the reference, as read.
        probe_genes: The gene of each probe whose values went into one, indexed by probe. Usually empty.
    """

    layer: Layer
    is_reference: Bools
    medians: Floats
    scale: LayerScale
    normal: NormalRange
    scorer: LayerScorer
    probe_genes: pd.Series

    @classmethod
    def fit(
        cls,
        source: Layer,
        design: Design,
        membership: csr_array,
        caller: Caller,
        alpha: float,
        **scaling: Any,
    ) -> tuple[Self, LayerScores, Ints]:
        """The layer, and its samples' scores and numbers of calls. `scaling` is `LayerScale.fit`'s."""
        layer = in_single_precision(source)
        scale = LayerScale.fit(layer, direction=scaling.get("direction"))
        prepared = scale.apply(layer.values)
        scorer, scores = LayerScorer.fit(scale, prepared, membership)

        is_reference = layer.samples.isin(design.reference)
        is_used = is_reference | layer.samples.isin(design.samples)
        is_used |= not is_used.any()
        if not is_used.all() or scaling.get("offset") is not None or False in scaling.values():
            scale = LayerScale.fit(layer.select(samples=layer.samples[is_used]), **scaling)
            prepared = scale.apply(layer.values)
        used = prepared if is_used.all() else prepared.compress(is_used, axis=1)
        stored = cls(
            layer,
            is_reference,
            SortedGenes(layer.values.compress(is_reference, axis=1)).quartile(2),
            scale,
            NormalRange.fit(used, scale, is_reference[is_used], caller, alpha),
            scorer,
            _contributing_probes(source),
        )
        return stored, scores, stored.count_calls(prepared, is_reference)

    def scores(self, values: Floats) -> LayerScores:
        """The scores of genes x samples, as read."""
        return self.scorer.score(self.scorer.scale.apply(values))

    def calls(self, values: Floats, samples: pd.Index, is_reference: Bools) -> pd.DataFrame:
        """`gene sample layer direction change value reference_median z cohort_share`, of genes x samples."""
        prepared = self.scale.apply(values)
        is_high, is_low = self.normal.calls(prepared, is_reference)
        rows, columns = np.nonzero(is_high | is_low)
        tails = is_low[rows, columns].astype(np.intp)
        ways = {(True, False): "activation", (False, True): "silencing"}
        directions = [ways.get(tuple(counts_for), "either") for counts_for in self.scale.tails.T.tolist()]
        is_mutation = self.layer.kind == "mutation"
        changes = ["mutated", ""] if is_mutation else ["high", "low"]
        z = (prepared[rows, columns] - self.normal.median[rows]) / self.normal.spread[rows]
        return pd.DataFrame(
            {
                "gene": self.layer.features[rows],
                "sample": samples[columns],
                "layer": self.layer.name,
                "direction": pd.Index(directions)[tails],
                "change": pd.Index(changes)[tails],
                "value": values[rows, columns].astype(np.float64),
                "reference_median": self.medians[rows].astype(np.float64),
                "z": np.nan if is_mutation else z,
                "cohort_share": self.scorer.cohort.mean[rows] if is_mutation else np.nan,
            }
        )

    def count_calls(self, prepared: Floats, is_reference: Bools) -> Ints:
        blocks = (slice(at, at + _SAMPLES_AT_ONCE) for at in range(0, len(is_reference), _SAMPLES_AT_ONCE))
        counts = [self.normal.calls(prepared[:, at], is_reference[at]).sum(axis=(0, 1)) for at in blocks]
        return np.concatenate([np.empty(0, np.intp), *counts])

    def to_arrays(self) -> dict[str, Array]:
        weights = self.scorer.weights
        fitted = {
            f"{use}.{name}": array
            for use, scale in (("calls", self.scale), ("scores", self.scorer.scale))
            for name, array in LayerReference(scale, self.normal, self.scorer.cohort).to_arrays().items()
        }
        return fitted | {
            "values": self.layer.values,
            "samples": self.layer.samples.to_numpy(str),
            "unit": np.array(self.layer.unit),
            "is_reference": self.is_reference,
            "medians": self.medians,
            "weights": weights.data,
            "weight_genes": weights.indices,
            "weight_starts": weights.indptr,
            "probes": self.probe_genes.index.to_numpy(str),
            "probe_genes": self.probe_genes.to_numpy(str),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        from scipy.sparse import csr_array

        reference, scoring = (LayerReference.from_arrays(under(arrays, use)) for use in ("calls", "scores"))
        scale, starts = reference.scale, arrays["weight_starts"]
        weights = csr_array(
            (arrays["weights"], arrays["weight_genes"], starts), (len(starts) - 1, len(scale.genes))
        )
        samples, unit = pd.Index(arrays["samples"].tolist()), arrays["unit"].item()
        return cls(
            Layer(scale.name, arrays["values"], scale.genes, samples, scale.kind, unit=unit),
            arrays["is_reference"],
            arrays["medians"],
            scale,
            reference.normal,
            LayerScorer(scoring.scale, scoring.cohort, weights),
            pd.Series(arrays["probe_genes"].tolist(), arrays["probes"].tolist(), object),
        )


def under(arrays: Mapping[str, Array], prefix: object) -> dict[str, Array]:
    """The arrays whose names start with the prefix and a dot, under the rest of their names."""
    return {name.split(".", 1)[1]: arrays[name] for name in arrays if name.startswith(f"{prefix}.")}


def _contributing_probes(layer: Layer) -> pd.Series:
    """For each gene, the probe whose values it has, or else all its probes, which were then averaged."""
    if layer.probes is None or layer.probe_genes is None:
        return pd.Series(dtype=object)
    pairs, samples = (
        layer.probe_genes[layer.probe_genes.isin(layer.features)],
        layer.samples[:_COMPARED_SAMPLES],
    )
    own, of_gene = layer.probes.aligned(pairs.index, samples), layer.aligned(pairs, samples)
    is_chosen = np.isclose(own, of_gene, equal_nan=True).all(axis=1)
    chosen = pd.Series(np.asarray(is_chosen), pairs.index)
    return pairs[chosen | ~pairs.isin(pairs[chosen])]
