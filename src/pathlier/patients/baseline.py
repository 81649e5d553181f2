"""How the reference samples fare when they are judged on the same layers and genes as a patient."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools, Floats
from pathlier.data.outcomes.base import MIN_CLASS_SIZE
from pathlier.patients.store import PatientStore
from pathlier.scores.calls import SortedGenes
from pathlier.scores.pathways import overall_score
from pathlier.scores.scale import LayerScale

_NEARLY_ALL = 0.99


@dataclass(frozen=True, eq=False)
class Baseline:
    """The layers here are those of the patient's that enough reference samples have.

    Attributes:
        scores: By layer, pathways x reference samples.
        n_calls: By layer, each reference sample's number of calls, or NaN where it lacks the layer.
    """

    samples: pd.Index
    n_pathways: int
    scales: Mapping[str, LayerScale]
    scores: Mapping[str, Floats]
    n_calls: Mapping[str, Floats]

    @classmethod
    def of(cls, store: PatientStore, measured: Mapping[str, Bools | None]) -> Self:
        """`measured` marks the genes that the patient has in each of her layers. None stands for all."""
        is_reference = store.samples["is_reference"].to_numpy()
        samples, scales, scores, n_calls = store.ids[is_reference], {}, {}, {}
        for number, (name, stored) in enumerate(store.stored.items()):
            if name not in measured or stored.is_reference.sum() < MIN_CLASS_SIZE:
                continue
            scales[name] = stored.scale
            scores[name] = store.arrays["scores"][number][:, is_reference]
            n_calls[name] = store.arrays["n_calls"][number][is_reference]
            if (has_gene := measured[name]) is not None and has_gene.mean() < _NEARLY_ALL:
                values = stored.layer.aligned(samples=samples)
                values[~has_gene] = np.nan
                scores[name] = stored.scores(values).score
                counts = stored.count_calls(stored.scale.apply(values), np.ones(len(samples), bool))
                n_calls[name] = np.where(np.isnan(n_calls[name]), np.nan, counts)
        return cls(samples, len(store.pathways), scales, scores, n_calls)

    def overall(self, scores: Mapping[str, Floats]) -> Floats:
        """A patient's score over these layers, from her score in each. NaN where there is no layer."""
        if not self.scales:
            return np.full(self.n_pathways, np.nan)
        return overall_score([scores[name] for name in self.scales], list(self.scales.values()))

    def excess(self, score: Floats) -> Floats:
        """Each pathway's overall score less the reference's median, in interquartile ranges."""
        median, spread = self._median_and_spread
        return (score - median) / spread

    def percentiles(
        self, sample: str, score: Floats, layer: str | None = None, rows: slice | list[int] = slice(None)
    ) -> Floats:
        """For these pathways, the percentage of other reference samples that score lower. Ties halve."""
        others = (self._overall if layer is None else self.scores[layer])[rows][:, self.samples != sample]
        own = score[rows, None]
        below, above, equal = (
            np.count_nonzero(is_so, axis=1) for is_so in (others < own, others > own, others == own)
        )
        compared = below + above + equal
        return np.asarray(100 * (below + equal / 2) / np.where(compared > 0, compared, np.nan))

    @cached_property
    def typical_calls(self) -> tuple[float, float, float]:
        """The 5th, 50th and 95th percentile of the number of calls. NaN if no sample has all layers."""
        totals = np.sum([np.zeros(len(self.samples)), *self.n_calls.values()], axis=0)
        totals = totals[~np.isnan(totals)] if self.n_calls else totals[:0]
        low, median, high = np.percentile(totals, [5, 50, 95]) if len(totals) else [np.nan] * 3
        return float(low), float(median), float(high)

    @cached_property
    def typical_by_layer(self) -> dict[str, float]:
        return {name: float(np.nanmedian(counts)) for name, counts in self.n_calls.items()}

    @cached_property
    def _overall(self) -> Floats:
        return (
            self.overall(self.scores)
            if self.scales
            else np.full((self.n_pathways, len(self.samples)), np.nan)
        )

    @cached_property
    def _median_and_spread(self) -> tuple[Floats, Floats]:
        lower, median, upper = map(SortedGenes(self._overall).quartile, (1, 2, 3))
        return median, np.where(upper > lower, upper - lower, np.nan)
