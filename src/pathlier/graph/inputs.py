"""Everything that the work on each pathway shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pathlier.data import Cohort, Design
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.graph.calls import Caller
from pathlier.graph.intervals import Resampling
from pathlier.graph.labels import SplitLabels
from pathlier.graph.options import GraphOptions
from pathlier.graph.profiles import GraphLayer
from pathlier.graph.propagation import PathwayGraphs, candidate_settings
from pathlier.graph.splitting import Splitting
from pathlier.parallel import slices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Members = tuple[Ints, ...]
"""A gene set as its rows in each layer. A layer that is left out has none."""


@dataclass(frozen=True)
class GraphInputs:
    """The design's layers must be in name order, so that the order they were given in changes nothing.

    Attributes:
        gaps: Samples x indicators of the layers and gene panels that only some samples have.
        labels: The observed labels on each split, for the integration.
        layer_labels: The same for each layer alone.
        callers: For two groups, what makes the calls of the integration and then of each layer.
    """

    design: Design
    layers: Sequence[GraphLayer]
    splits: Splitting
    options: GraphOptions
    gaps: Floats
    labels: SplitLabels
    layer_labels: Sequence[SplitLabels]
    callers: Sequence[Caller]
    resampling: Resampling

    @classmethod
    def of(cls, cohort: Cohort, design: Design, splits: Splitting, options: GraphOptions) -> GraphInputs:
        layers = [GraphLayer.of(cohort, design, name, options) for name in design.layers]
        partial = design.measured[~design.measured.all(axis=1)]
        gaps = np.hstack([partial.T, *(layer.panels for layer in layers)])
        labels = SplitLabels(design, splits.scored, options, gaps)
        layer_labels = [
            SplitLabels(design, splits.scored, options, layer.panels, included=has) if gaps.size else labels
            for layer, has in zip(layers, design.measured, strict=True)
        ]
        callers = [
            Caller(each, design.is_case, options) for each in (labels, *layer_labels) if design.has_controls
        ]
        resampling = Resampling.of(design, splits.scored)
        return cls(design, layers, splits, options, gaps, labels, layer_labels, callers, resampling)

    @property
    def coverage(self) -> Bools:
        """Layers x the cohort's genes: whether the layer has usable values for the gene."""
        return np.array([layer.rows >= 0 for layer in self.layers])

    def members(self, genes: Ints) -> Members:
        return tuple(layer.rows_of(genes, self.options.min_layer_genes) for layer in self.layers)

    def all_members(self, membership: csr_array) -> list[Members]:
        return [self.members(genes) for genes in np.split(membership.indices, membership.indptr[1:-1])]

    def graphs(self, members: Members) -> PathwayGraphs:
        profiles = [layer.profiles(rows) for layer, rows in zip(self.layers, members, strict=True)]
        return PathwayGraphs(profiles, self.options)

    def batches[Item](self, items: Sequence[Item], rows: int) -> list[Sequence[Item]]:
        """Chunks of about a tenth of a second, where each item's graphs spread this many rows of labels."""
        n, options = len(self.design), self.options
        settings = len(candidate_settings(tuple(range(len(self.layers))), options))
        factorisations = 3 * rows if options.weights == "optimised" else min(rows, 3)
        overhead, factorising, multiplying = 1e-3, 5e-12 * n**3 * factorisations, 2e-11 * n**2 * (rows + 400)
        seconds = settings * (overhead + factorising + multiplying)
        return [items[part] for part in slices(len(items), max(1, int(0.1 / seconds)))]
