"""A layer's values over one pathway, ready to compare patients by."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, LayerView
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.graph.options import GraphOptions
from pathlier.io.cytobands import cytoband_codes
from pathlier.parallel import slices
from pathlier.prepare.copy_number import copies_gained, copy_number_unit
from pathlier.prepare.depth import CORRECTED_KINDS, DepthCorrection

CLIP = 3.0

_LEAST_PANEL_SAMPLES = 3
_LEAST_PANEL_SHARE = 0.05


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

    def take(self, genes: Ints | Bools) -> GeneScale:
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
    """A layer as every pathway's graph sees it: corrected, scaled and adjusted once.

    Attributes:
        rows: The row of each of the cohort's genes, or -1 if it is absent or not usable.
        values: Rows x the design's samples, with no gaps.
        known: The same shape: where there was a value. None if there always was.
        loci: A code shared by the rows that count as one event. None if each counts for itself.
        panels: Samples x indicators, one for each large group of samples that lack just the same genes.
    """

    rows: Ints
    values: Floats
    known: Bools | None
    loci: Ints | None
    panels: Floats
    is_depth_corrected: bool

    @classmethod
    def of(cls, cohort: Cohort, design: Design, name: str, options: GraphOptions) -> GraphLayer:
        view = LayerView.of(cohort.layer(name), design, cohort.genes)
        values, depth = view.padded(np.dtype(options.precision).type), None
        if options.correct_depth and view.layer.kind in CORRECTED_KINDS:
            depth = DepthCorrection.fit(values[:, view.samples])
            values = depth.apply(values) if depth else values
        is_copy_number = view.layer.kind == "copy_number"
        if options.common_copy_unit and is_copy_number:
            values = copies_gained(values, copy_number_unit(view.layer))
        known, rows = ~np.isnan(values), np.full(len(cohort.genes), -1)
        for block in slices(len(values), 512):
            scale = GeneScale.of(values[block])
            usable = np.flatnonzero(scale.usable(options))
            own = block.start + usable
            rows[view.genes[own]] = own
            scaled = scale.take(usable).apply(values[own], options).values
            values[own] = _adjusted(scaled, design, view.samples) if options.is_adjusted else scaled
        return cls(
            rows,
            values,
            None if known.all() else known,
            cytoband_codes(view.features) if options.loci and is_copy_number else None,
            _panels(known[rows[rows >= 0]], view.samples),
            depth is not None,
        )

    def rows_of(self, genes: Ints, least: int) -> Ints:
        """The rows of these of the cohort's genes, or none if there are under `least`."""
        rows: Ints = self.rows[genes]
        rows = rows[rows >= 0]
        return rows if len(rows) >= least else rows[:0]

    def size(self, rows: Ints) -> int:
        """How many independent events the rows stand for."""
        return len(rows if self.loci is None else set(self.loci[rows].tolist()))

    def thinned(self, rows: Ints, size: int, rng: np.random.Generator) -> Ints:
        """The rows of at most `size` of their loci, chosen at random."""
        if self.loci is None or self.size(rows) <= size:
            return rows
        loci, places = np.unique(self.loci[rows], return_inverse=True)
        return rows[rng.permutation(len(loci))[places] < size]

    def profiles(self, rows: Ints) -> Profiles | None:
        """The genes of a locus together weigh as much as one gene. None for no rows."""
        if not len(rows):
            return None
        values = self.values[rows]
        if self.loci is not None:
            values /= np.sqrt(np.bincount(self.loci[rows])[self.loci[rows]], dtype=values.dtype)[:, None]
        known = np.ones((1, values.shape[1]), bool) if self.known is None else self.known[rows]
        return Profiles(values, np.logical_or.reduce(known))


def _adjusted(values: Floats, design: Design, samples: Ints) -> Floats:
    """Each gene less what the covariates and strata explain, so that no graph can take credit for that."""
    if design.covariates.size or design.strata.any():
        own = values[:, samples]
        # Rounding removes what least squares leaves of a zero, which a cosine would magnify.
        values[:, samples] = (design.take(samples).adjusted(own) + own.mean(axis=1)[:, None]).round(9)
    return values


def _panels(known: Bools, samples: Ints) -> Floats:
    patterns = np.packbits(known[~known[:, samples].all(axis=1)], axis=0).T
    codes = np.full(known.shape[1], -1)
    codes[samples] = pd.factorize(np.array([each.tobytes() for each in patterns[samples]], object))[0]
    sizes = np.bincount(codes[samples])
    is_large = sizes >= max(_LEAST_PANEL_SAMPLES, _LEAST_PANEL_SHARE * len(samples))
    indicators: Bools = codes[:, None] == np.flatnonzero(is_large & (sizes < len(samples)))
    return indicators.astype(np.float64)
