"""The part of a cohort that outlier analysis reads, with each layer's offset, tails and bit settled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, Layer, Note
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.base import MIN_CLASS_SIZE
from pathlier.errors import InputError, suggestion
from pathlier.inference.exchangeable import testable
from pathlier.outliers.options import OutlierOptions, Pointing
from pathlier.parallel import slices

MAX_SAMPLES = np.iinfo(np.int16).max

_OFFSETS = {"expression": 1.0, "methylation": 0.1, "copy_number": 0.5, "protein": 0.5, "mutation": 0.0}
_POINTING: dict[str, Pointing] = {"methylation": "down", "mutation": "either"}
_PAPER_BITS = {"expression": 1, "methylation": 2, "copy_number": 4}
_TAILS = {"up": (1, -1), "down": (-1, 1), "either": (1, 1)}
_BLOCK_CELLS = 250_000


@dataclass(frozen=True, eq=False)
class LayerView:
    """Some rows and columns of a layer. Nothing is copied until `values` is called.

    Attributes:
        rows, columns: Positions in the layer.
        genes, samples: The same, as positions among the analysis's genes and in its design.
    """

    layer: Layer
    rows: Ints
    columns: Ints
    genes: Ints
    samples: Ints
    offset: float = 0.0
    pointing: Pointing = "up"

    @property
    def is_mutation(self) -> bool:
        return self.layer.kind == "mutation"

    def tails(self) -> list[tuple[int, int]]:
        """Each direction that the layer informs, with the sign that makes its tail the right tail."""
        signs = enumerate(_TAILS[self.pointing])
        return [(direction, sign) for direction, sign in signs if sign > 0 or not self.is_mutation]

    def values(self, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        """A new array, genes x samples."""
        values = np.empty((len(self.rows), len(self.columns)), dtype)
        for rows in self._block_rows():
            values[rows] = self.layer.values[self.rows[rows]].take(self.columns, axis=1)
        return values

    def take(self, rows: slice | Bools) -> LayerView:
        return replace(self, rows=self.rows[rows], genes=self.genes[rows])

    def blocks(self) -> Iterator[LayerView]:
        """The view in pieces that fit in the processor's cache."""
        return map(self.take, self._block_rows())

    def _block_rows(self) -> list[slice]:
        return slices(len(self.rows), max(_BLOCK_CELLS // len(self.layer.samples), 1))


@dataclass(frozen=True, eq=False)
class Measurements:
    """The genes, samples and layers of one analysis.

    Attributes:
        layers: In name order, so that the order they were given in changes nothing.
        coverage: Layers x genes: how many cases have a value, or -1 where no sample has.
    """

    genes: pd.Index
    design: Design
    layers: tuple[LayerView, ...]
    coverage: Ints
    notes: tuple[str, ...] = ()

    @property
    def layer_names(self) -> list[str]:
        return [view.layer.name for view in self.layers]

    def take(self, is_kept: Bools) -> Measurements:
        """The measurements of some of the genes."""
        position = np.cumsum(is_kept) - 1
        views = (view.take(is_kept[view.genes]) for view in self.layers)
        layers = tuple(replace(view, genes=position[view.genes]) for view in views)
        return replace(self, genes=self.genes[is_kept], layers=layers, coverage=self.coverage[:, is_kept])

    def without_offsets(self) -> Measurements:
        return replace(self, layers=tuple(replace(view, offset=0.0) for view in self.layers))

    def facts(self) -> dict[str, Any]:
        """The layers, in the order of their bits, and the groups."""
        bits = _bits(view.layer for view in self.layers)
        layers = {
            view.layer.name: {"offset": view.offset, "direction": view.pointing, "bit": bits[view.layer.name]}
            for view in sorted(self.layers, key=lambda view: bits[view.layer.name])
        }
        return {
            "outcome": self.design.facts(),
            "layers": layers,
            "cases": self.design.samples[self.design.is_case].tolist(),
            "n_controls": int((~self.design.is_case).sum()),
            "case_name": self.design.case_name,
            "control_name": self.design.control_name,
            "n_genes": len(self.genes),
        }


def gather(cohort: Cohort, design: Design, options: OutlierOptions, *, to_test: bool = False) -> Measurements:
    """Apply the options to the design's samples, or raise `InputError`. No other sample has any effect.

    `to_test` also leaves out what would keep the calibrated test's permutations from moving the labels.
    """
    require_layers(cohort, options.offsets, "offsets")
    require_layers(cohort, options.directions, "directions")
    if len(design) > MAX_SAMPLES:
        raise InputError(f"Outlier analysis takes up to {MAX_SAMPLES:,} samples, not {len(design):,}.")
    notes = []
    if options.shared_samples and (n_partial := int((~design.measured.all(axis=0)).sum())):
        partial, design = design.samples[~design.measured.all(axis=0)].tolist(), _shared_samples(design)
        text = f"Samples left out because they lack a layer: {n_partial:,}."
        notes.append(Note("samples_not_used", "info", text, samples=partial, reason="lacks a layer"))
    if to_test and options.permutations and options.rule == "calibrated":
        design = testable(design)

    present = sorted(name for name, has in zip(design.layers, design.measured, strict=True) if has.any())
    views = [_view(cohort, design, name, options) for name in present]
    coverage = np.full((len(views), len(cohort.genes)), -1)
    is_complete = np.zeros(coverage.shape, bool)
    for index, view in enumerate(views):
        has_value = ~np.isnan(view.layer.values)[view.rows].take(view.columns, axis=1)
        n_cases = np.count_nonzero(has_value & design.is_case[view.samples], axis=1)
        coverage[index, view.genes] = np.where(has_value.any(axis=1), n_cases, -1)
        is_complete[index, view.genes] = has_value.all(axis=1)
    layers = tuple(view.take(covered[view.genes] >= 0) for view, covered in zip(views, coverage, strict=True))

    is_kept: Bools = coverage.max(axis=0) >= 0
    if options.complete_genes and (n_incomplete := int(is_kept.sum() - is_complete.all(axis=0).sum())):
        lost, is_kept = cohort.genes[is_kept & ~is_complete.all(axis=0)].tolist(), is_complete.min(axis=0)
        text = f"Genes left out because a layer lacks them or has missing values: {n_incomplete:,}."
        notes.append(Note("genes_left_out", "info", text, genes=lost, reason="not complete in every layer"))
        if not is_kept.any():
            raise InputError(
                "No gene is complete in every layer, as the published analysis needs. "
                "Use the default preset, set complete_genes to false, or leave out the sparsest layer."
            )
    return Measurements(cohort.genes, design, layers, coverage, (*design.notes, *notes)).take(is_kept)


def require_layers(cohort: Cohort, names: Iterable[str], option: str) -> None:
    for name in names:
        if name not in cohort.layers:
            raise InputError(
                f"{option} names {name!r}, which is not a layer. {suggestion(name, cohort.layers)}"
            )


def _shared_samples(design: Design) -> Design:
    shared = design.take(np.flatnonzero(design.measured.all(axis=0)))
    cases, controls = int(shared.is_case.sum()), int((~shared.is_case).sum())
    if min(cases, controls) < MIN_CLASS_SIZE:
        raise InputError(
            f"Only {cases} cases and {controls} controls have every layer, and each class needs at least "
            f"{MIN_CLASS_SIZE}. Turn shared_samples off, so that each layer uses its own samples."
        )
    return shared


def _view(cohort: Cohort, design: Design, name: str, options: OutlierOptions) -> LayerView:
    layer = cohort.layers[name]
    samples = np.flatnonzero(design.measured[design.layers.index(name)])
    genes = cohort.genes.get_indexer(layer.features)
    view = LayerView(
        layer,
        rows=np.argsort(genes),
        columns=layer.samples.get_indexer(design.samples[samples]),
        genes=np.sort(genes),
        samples=samples,
        pointing=options.directions.get(name, _POINTING.get(layer.kind, "up")),
    )
    offset = options.offsets.get(name, _OFFSETS.get(layer.kind))
    return replace(view, offset=_typical_spread(view) if offset is None else offset)


def _typical_spread(view: LayerView) -> float:
    """The standard deviation of the median gene that varies, to three digits."""
    spreads = []
    for block in view.blocks():
        values = block.values()
        varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
        spreads += np.nanstd(values[varies], axis=1).tolist()
    return float(f"{np.median(spreads):.3g}") if spreads else 0.0


def _bits(layers: Iterable[Layer]) -> dict[str, int]:
    """Equation 9's three bits go to its three kinds of layer, and further layers take 8, 16 and so on."""
    unused, next_bit, bits = dict(_PAPER_BITS), 8, {}
    for layer in sorted(layers, key=lambda layer: layer.name != layer.kind):
        if layer.kind in unused:
            bits[layer.name] = unused.pop(layer.kind)
        else:
            bits[layer.name], next_bit = next_bit, 2 * next_bit
    return bits
