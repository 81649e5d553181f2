"""A layer's values over one pathway, ready to compare patients by."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathlier.data import Cohort, Design, LayerView
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.graph.options import GraphOptions

CLIP = 3.0


class Profiles(NamedTuple):
    """Genes x samples with no gaps, and which samples had any value."""

    values: Floats
    present: Bools


class GeneScale(NamedTuple):
    """Each gene's mean and SD. The mean is NaN for a gene with no value, and a constant gene has SD 0."""

    means: Floats
    sds: Floats

    @classmethod
    def of(cls, values: Floats) -> GeneScale:
        """`values` is genes x samples."""
        values = np.ascontiguousarray(values, np.float64)
        known = ~np.isnan(values)
        counts = np.where(known.any(axis=1), known.sum(axis=1), np.nan)
        means = np.where(known, values, 0).sum(axis=1) / counts
        deviations = np.where(known, values - means[:, None], 0)
        varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
        return cls(means, np.where(varies, np.sqrt((deviations**2).sum(axis=1) / counts), 0))

    def usable(self, options: GraphOptions) -> Bools:
        """A constant gene cannot be standardised, but it does shape a raw profile."""
        return self.sds > 0 if options.standardise else ~np.isnan(self.means)

    def take(self, genes: Ints) -> GeneScale:
        return GeneScale(self.means[genes], self.sds[genes])

    def apply(self, values: Floats, options: GraphOptions) -> Profiles:
        """The profiles over these genes, which must be usable. A missing value takes its gene's mean."""
        missing = np.isnan(values)
        values = np.where(missing, self.means[:, None], values)
        if options.standardise:
            values -= self.means[:, None]
            values /= self.sds[:, None]
            np.clip(values, -CLIP, CLIP, out=values)
        return Profiles(values, np.logical_not(missing.all(axis=0)))


@dataclass(frozen=True)
class GraphLayer:
    """A layer's usable genes.

    Attributes:
        rows: The view's row for each of the cohort's genes, or -1 if it is absent or not usable.
    """

    view: LayerView
    rows: Ints
    scale: GeneScale

    @classmethod
    def of(cls, cohort: Cohort, design: Design, name: str, options: GraphOptions) -> GraphLayer:
        view = LayerView.of(cohort.layer(name), design, cohort.genes)
        scale = GeneScale(*np.hstack([GeneScale.of(block.values()) for block in view.blocks()]))
        rows, usable = np.full(len(cohort.genes), -1), np.flatnonzero(scale.usable(options))
        rows[view.genes[usable]] = usable
        return cls(view, rows, scale)

    def profiles(self, genes: Ints, options: GraphOptions) -> Profiles | None:
        """The profiles over these of the cohort's genes, or None if the layer has too few of them."""
        rows = self.rows[genes]
        rows = rows[rows >= 0]
        if len(rows) < options.min_layer_genes:
            return None
        return self.scale.take(rows).apply(self.view.take(rows).padded(), options)
