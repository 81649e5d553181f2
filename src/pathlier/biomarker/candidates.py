"""The features that a search may pair, in each layer that a test may use."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from pathlier.biomarker.options import TrainingOptions
from pathlier.data import Cohort, Design, Layer
from pathlier.data.arrays import Bools
from pathlier.data.layer import name_key
from pathlier.data.view import LayerView
from pathlier.errors import InputError, listing

Platform: TypeAlias = "Iterable[str] | pd.DataFrame | Layer"
"""The features that a target platform measures: their names, or a matrix that has them."""
Genes: TypeAlias = frozenset[str] | None
"""Genes as `name_keys`. None stands for every gene."""


@dataclass(frozen=True, eq=False)
class Candidates(LayerView):
    """A layer's genes or its probes, sorted by name. For probes, `gene_layer` is the layer of their genes."""

    gene_layer: Layer | None = None

    def among(self, genes: Genes) -> Bools:
        """Which features belong to these genes."""
        if genes is None:
            return np.ones(len(self.rows), bool)
        is_wanted = np.zeros(len(self.rows), bool)
        is_wanted[[place for gene in genes for place in self._places.get(gene, ())]] = True
        return is_wanted

    def measured_by(self, features: frozenset[str]) -> Self:
        return self.take(np.array([name_key(name) in features for name in self.features.tolist()], bool))

    def gene_of(self, feature: str) -> str:
        return feature if self.gene_layer is None else ", ".join(self._genes[self._genes.index == feature])

    def probe_of(self, feature: str) -> str:
        """The one probe whose values a feature has. Empty where there is none, as for an average."""
        layer = self.layer
        if self.gene_layer is not None:
            return feature
        if layer.probes is None or layer.probe_genes is None:
            return ""
        probes = sorted(layer.probe_genes.index[layer.probe_genes == feature])
        own = layer.aligned([feature])[0]
        for probe, values in zip(probes, layer.probes.aligned(probes, layer.samples), strict=True):
            if np.allclose(values, own, rtol=1e-6, atol=0, equal_nan=True):
                return str(probe)
        return ""

    @cached_property
    def _genes(self) -> pd.Series:
        """The gene of each feature, indexed by feature. A probe may repeat."""
        genes = None if self.gene_layer is None else self.gene_layer.probe_genes
        return self.features.to_series() if genes is None else genes[genes.index.isin(self.features)]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        rows = self.features.get_indexer(self._genes.index).tolist()
        for gene, place in zip(self._genes.tolist(), rows, strict=True):
            places.setdefault(name_key(gene), []).append(place)
        return places


def name_keys(names: Iterable[str], what: str) -> frozenset[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"{what} is {str(names)[:80]!r}. Give a list of names.")
    return frozenset(map(name_key, names))


def usable_layers(
    cohort: Cohort,
    design: Design,
    options: TrainingOptions,
    platform: Platform | None = None,
    external: Mapping[str, Cohort] | None = None,
) -> list[Candidates]:
    """The layers that a test may use, cut to what the platform and each external cohort measure."""
    layers = [_candidates(cohort.layers[name], design, options) for name in _names(cohort, design, options)]
    if platform is not None:
        measured, examples = _platform_features(platform), listing(layers[0].features[:3])
        if not (layers := _with_pairs(each.measured_by(measured) for each in layers)):
            raise InputError(
                f"The platform measures no two features of a layer. It has {listing(sorted(measured), 3)}; "
                f"the cohort has {examples}. Use one kind of name in both."
            )
    for name, other in (external or {}).items():
        names = listing(each.layer.name for each in layers)
        shared = (each for each in layers if each.layer.name in other.layers)
        layers = _with_pairs(
            each.measured_by(_platform_features(other.layers[each.layer.name])) for each in shared
        )
        if not layers:
            raise InputError(
                f"External cohort {name!r}, with the layers {listing(other.layers)}, shares no two features "
                f"with {names}. Give its layers and features the same names as in the training cohort."
            )
    return layers


def require_features(layers: list[Candidates], genes: Genes, needed: int) -> None:
    counts = {each.layer.name: int(each.among(genes).sum()) for each in layers}
    if max(counts.values()) < needed:
        found = ", ".join(f"{name} has {count:,}" for name, count in counts.items())
        names = "" if genes is None else f" of the genes {listing(sorted(genes), 3)}"
        raise InputError(
            f"The pairs need {needed} features, and {found}{names}. Lower k or search more genes, named as "
            f"in the layers: {listing(map(layers[0].gene_of, layers[0].features[:3]))}."
        )


def _names(cohort: Cohort, design: Design, options: TrainingOptions) -> list[str]:
    if options.layer is None:
        # Two mutation calls are nearly always tied, so that layer is used only when asked for or alone.
        graded = [name for name in design.layers if cohort.layers[name].kind != "mutation"]
        return sorted(graded or design.layers)
    if cohort.layer(options.layer).name not in design.layers:
        raise InputError(
            f"Layer {options.layer!r} has too few samples with the outcome for a biomarker. "
            f"Choose from {listing(design.layers)}."
        )
    return [options.layer]


def _candidates(layer: Layer, design: Design, options: TrainingOptions) -> Candidates:
    matrix = layer.probes if options.probes and layer.probes is not None else layer
    names = sorted(matrix.features.tolist())
    # A model matches names despite case, so it could not tell two such spellings apart.
    is_unique = ~pd.Index(list(map(name_key, names)), dtype=object).duplicated(keep=False)
    view = Candidates.of(matrix, design, pd.Index(names, dtype=object)[is_unique])
    return view if matrix is layer else replace(view, gene_layer=layer)


def _platform_features(platform: Platform) -> frozenset[str]:
    if isinstance(platform, Layer):
        measured = platform.features[np.flatnonzero(~np.isnan(platform.values).all(axis=1))].tolist()
        return name_keys(measured, "platform") | (
            frozenset() if platform.probes is None else _platform_features(platform.probes)
        )
    if isinstance(platform, pd.DataFrame):  # in either orientation: sample IDs match no feature
        measured_frame = platform.dropna(how="all").dropna(how="all", axis=1)
        return name_keys([*measured_frame.index, *measured_frame.columns], "platform")
    return name_keys(platform, "platform")


def _with_pairs(layers: Iterable[Candidates]) -> list[Candidates]:
    return [each for each in layers if len(each.rows) >= 2]
