"""Everything that the work on each pathway shares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathlier.data import Cohort, Design
from pathlier.data.arrays import Bools, Ints
from pathlier.graph.intervals import Resampling
from pathlier.graph.labels import SplitLabels
from pathlier.graph.options import GraphOptions
from pathlier.graph.profiles import GraphLayer
from pathlier.graph.propagation import PathwayGraphs, candidate_settings
from pathlier.graph.splitting import Splitting
from pathlier.parallel import slices


@dataclass(frozen=True)
class GraphInputs:
    """The design's layers must be in name order, so that the order they were given in changes nothing.

    Attributes:
        labels: The observed labels on each split, for the integration.
        layer_labels: The same for each layer alone.
    """

    design: Design
    layers: Sequence[GraphLayer]
    splits: Splitting
    options: GraphOptions
    labels: SplitLabels
    layer_labels: Sequence[SplitLabels]
    resampling: Resampling

    @classmethod
    def of(cls, cohort: Cohort, design: Design, splits: Splitting, options: GraphOptions) -> GraphInputs:
        sources = [GraphLayer.of(cohort, design, name, options) for name in design.layers]
        labels = SplitLabels(design, splits.scored, options)
        layer_labels = [
            labels if design.measured.all() else SplitLabels(design, splits.scored, options, layer=layer)
            for layer in range(len(sources))
        ]
        return cls(
            design, sources, splits, options, labels, layer_labels, Resampling.of(design, splits.scored)
        )

    @property
    def coverage(self) -> Bools:
        """Layers x the cohort's genes: whether the layer has usable values for the gene."""
        return np.array([source.rows >= 0 for source in self.layers])

    def graphs(self, genes: Ints) -> PathwayGraphs:
        return PathwayGraphs([source.profiles(genes, self.options) for source in self.layers], self.options)

    def seconds(self, labels: int) -> float:
        """Roughly how long one pathway takes over this many labels. It only sizes the chunks."""
        n, options = len(self.design), self.options
        settings = len(candidate_settings(tuple(range(len(self.layers))), options))
        factorisations = 3 * labels if options.weights == "optimised" else 3
        return settings * (1e-3 + 1e-11 * n**3 * factorisations + 1e-10 * n**2 * labels)


def batches(gene_sets: Sequence[Ints], seconds_each: float) -> list[Sequence[Ints]]:
    """Chunks of about a tenth of a second: long beside their overhead, short enough to share out evenly."""
    return [gene_sets[part] for part in slices(len(gene_sets), max(1, int(0.1 / seconds_each)))]
