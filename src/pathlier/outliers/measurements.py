"""The part of a cohort that outlier analysis reads, with each layer's scale settled and applied."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, Layer, Note
from pathlier.data.arrays import Bools, Ints
from pathlier.data.outcomes.base import MIN_CLASS_SIZE
from pathlier.data.view import LayerView
from pathlier.errors import InputError, suggestion
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.result import CallFacts, LayerFacts
from pathlier.scores.scale import LayerScale

MAX_SAMPLES = np.iinfo(np.int16).max

_PAPER_BITS = {"expression": 1, "methylation": 2, "copy_number": 4}


@dataclass(frozen=True, eq=False)
class MeasuredLayer:
    """One layer's values in the design's samples.

    Attributes:
        view: The values that are analysed, after `scale` was applied.
        raw: The same genes and samples as they were read.
        outside: The IDs of the reference samples that are not in the design.
    """

    scale: LayerScale
    view: LayerView
    raw: LayerView
    outside: pd.Index

    def take(self, rows: slice | Bools | Ints) -> MeasuredLayer:
        return replace(self, view=self.view.take(rows), raw=self.raw.take(rows))

    def with_offset(self, offset: float) -> MeasuredLayer:
        return replace(self, scale=replace(self.scale, offset=offset))


@dataclass(frozen=True, eq=False)
class Measurements:
    """The genes, samples and layers of one analysis. Layers are in name order."""

    genes: pd.Index
    design: Design
    layers: tuple[MeasuredLayer, ...]
    notes: tuple[Note, ...] = ()

    @property
    def layer_names(self) -> list[str]:
        return [layer.scale.name for layer in self.layers]

    @cached_property
    def cases(self) -> Bools:
        """Targets x samples: the cases, the class, those with the event, or a measurement's upper half."""
        design, cases = self.design, []
        for target, pairs in zip(design.response.targets, design.pairs, strict=True):
            is_high = target.residuals(design.covariates[:, :0], 0 * design.strata) > 0
            cases.append(is_high if pairs.observed.all() else pairs.observed)
        return np.array(cases)

    @property
    def is_listed(self) -> Bools:
        """The samples whose calls are listed: the cases where there are controls, and otherwise all."""
        return self.design.is_case if self.design.has_controls else np.ones(len(self.design), bool)

    def within(self, design: Design) -> Measurements:
        """The measurements of a part of the design, with the same genes and scales."""
        layers = []
        for layer in self.layers:
            if layer.scale.name in design.layers:
                places = design.samples.get_indexer(self.design.samples[layer.view.samples])
                kept = places >= 0
                view, raw = (
                    replace(each, columns=each.columns[kept], samples=places[kept], n_samples=len(design))
                    for each in (layer.view, layer.raw)
                )
                layers.append(replace(layer, view=view, raw=raw))
        return replace(self, design=design, layers=tuple(layers))

    def facts(self) -> CallFacts:
        scales, design = {layer.scale.name: layer.scale for layer in self.layers}, self.design
        layers = {
            name: LayerFacts(
                offset=scales[name].offset,
                direction=scales[name].direction,
                bit=bit,
                depth_corrected=scales[name].depth is not None,
                in_copies=bool(scales[name].unit),
            )
            for name, bit in sorted(_bits(scales.values()).items(), key=lambda pair: pair[1])
        }
        return {
            "outcome": design.facts(),
            "layers": layers,
            "cases": design.samples[self.is_listed].tolist(),
            "n_controls": int((~self.is_listed).sum()),
            "case_name": design.case_name if design.has_controls else None,
            "control_name": design.control_name if design.has_controls else None,
            "n_reference": len(design.reference),
            "n_genes": len(self.genes),
        }


def gather(cohort: Cohort, design: Design, options: OutlierOptions) -> Measurements:
    """Apply the options to the design's samples and reference, or raise `InputError`."""
    require_layers(cohort, options.offsets, "offsets")
    require_layers(cohort, options.directions, "directions")
    if options.rule == "bonferroni":
        design.two_groups  # noqa: B018  (refuses any other outcome)
    if len(design) > MAX_SAMPLES:
        raise InputError(f"Outlier analysis takes up to {MAX_SAMPLES:,} samples, not {len(design):,}.")
    if options.shared_samples:
        design = _shared_samples(design)

    present = sorted(name for name, has in zip(design.layers, design.measured, strict=True) if has.any())
    views = [LayerView.of(cohort.layers[name], design, cohort.genes) for name in present]
    has_any, has_all = np.zeros((2, len(views), len(cohort.genes)), bool)
    for index, view in enumerate(views):
        has_value = ~np.isnan(view.layer.values)[view.rows].take(view.columns, axis=1)
        has_any[index, view.genes], has_all[index, view.genes] = has_value.any(axis=1), has_value.all(axis=1)
    is_kept: Bools = has_any.max(axis=0)
    notes = list(design.notes)
    if options.complete_genes and (lost := cohort.genes[is_kept & ~has_all.all(axis=0)].tolist()):
        is_kept = has_all.min(axis=0)
        if not is_kept.any():
            raise InputError(
                "No gene is complete in every layer, as the published analysis needs. "
                "Use the default preset, set complete_genes to false, or leave out the sparsest layer."
            )
        text = f"Genes left out because a layer lacks them or has missing values: {len(lost):,}."
        notes.append(Note("genes_left_out", "info", text, genes=lost, reason="not complete in every layer"))

    positions, layers = np.cumsum(is_kept) - 1, []
    for view, is_measured in zip(views, has_any, strict=True):
        if (view := view.take(is_measured[view.genes])).genes.size:
            layer = _measured(replace(view, genes=positions[view.genes]), design, options)
            layers.append(layer.take(is_kept[view.genes]))
    notes += _scale_notes([layer.scale for layer in layers])
    return Measurements(cohort.genes[is_kept], design, tuple(layers), tuple(notes))


def with_samples(view: LayerView, more: pd.Index) -> LayerView:
    """A view whose `values` have these samples as further columns."""
    return replace(view, columns=np.concatenate([view.columns, view.layer.samples.get_indexer(more)]))


def require_layers(cohort: Cohort, names: Iterable[str], option: str) -> None:
    for name in names:
        if name not in cohort.layers:
            raise InputError(
                f"{option} names {name!r}, which is not a layer. {suggestion(name, cohort.layers)}"
            )


def _measured(raw: LayerView, design: Design, options: OutlierOptions) -> MeasuredLayer:
    source = raw.layer
    outside = design.reference.difference(design.samples).intersection(source.samples)
    used = with_samples(raw, outside)
    values, samples = used.values(np.float32), source.samples[used.columns]
    layer = Layer(source.name, values, raw.features, samples, source.kind, unit=source.unit)
    scale = LayerScale.fit(
        layer,
        offset=options.offsets.get(layer.name),
        direction=options.directions.get(layer.name),
        correct_depth=options.correct_depth,
        common_unit=options.common_copy_unit,
    )
    if scale.depth is None and scale.unit != "log2":  # other units differ by a constant, which moves no call
        return MeasuredLayer(scale, raw, raw, outside)
    rows, columns = np.arange(len(raw.rows)), np.arange(len(raw.columns))
    view = replace(raw, layer=replace(layer, values=scale.apply(values)), rows=rows, columns=columns)
    return MeasuredLayer(scale, view, raw, outside)


def _shared_samples(design: Design) -> Design:
    has_all: Bools = design.measured.min(axis=0)
    if has_all.all():
        return design
    shared, partial = design.take(np.flatnonzero(has_all)), design.samples[~has_all].tolist()
    if len(shared) < MIN_CLASS_SIZE or shared.response.shortage():
        raise InputError(
            f"Only {len(shared)} samples have every layer, which leaves too few of some outcome. "
            "Turn shared_samples off, so that each layer uses its own samples."
        )
    text = f"Samples left out because they lack a layer: {len(partial):,}."
    return shared.noted(Note("samples_not_used", "info", text, samples=partial, reason="lacks a layer"))


def _scale_notes(scales: list[LayerScale]) -> list[Note]:
    notes = []
    if corrected := [scale.name for scale in scales if scale.depth is not None]:
        text = f"Each sample's overall level, such as its depth, was taken out of {' and '.join(corrected)}."
        notes.append(Note("depth_corrected", "info", text, layers=corrected))
    for scale in scales:
        if scale.unit == "log2":
            text = f"The log2 ratios of {scale.name} were turned into copies before outliers were called."
            notes.append(Note("copy_number_unit", "info", text, layer=scale.name, unit=scale.unit))
    return notes


def _bits(scales: Iterable[LayerScale]) -> dict[str, int]:
    """Equation 9's three bits go to its three kinds of layer, and further layers take 8, 16 and so on."""
    unused, next_bit, bits = dict(_PAPER_BITS), 8, {}
    for scale in sorted(scales, key=lambda scale: scale.name != scale.kind):
        if scale.kind in unused:
            bits[scale.name] = unused.pop(scale.kind)
        else:
            bits[scale.name], next_bit = next_bit, 2 * next_bit
    return bits
