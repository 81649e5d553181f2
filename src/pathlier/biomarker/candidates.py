"""The features that a search may pair, in each layer that a test may use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pathlier.biomarker.options import TrainingOptions
from pathlier.data import Cohort, Design, Layer
from pathlier.data.arrays import Bools
from pathlier.data.layer import name_key
from pathlier.data.view import LayerView
from pathlier.errors import InputError, listing
from pathlier.prepare.depth import CORRECTED_KINDS, DepthCorrection

LOW_COUNTS = "low counts, whose order follows a sample's depth"

# A gene is paired if most samples have about 30 reads, or a few have 160. In doublings above ten reads:
_READ, _MARKER = 1.5, 4
_FEW_SAMPLES = 0.03


type Platform = Iterable[str] | pd.DataFrame | Layer
"""The features that a target platform measures: their names, or a matrix that has them."""
type Genes = frozenset[str] | None
"""Genes as `name_keys`. None stands for every gene."""


@dataclass(frozen=True, eq=False)
class Candidates(LayerView):
    """A layer's genes or its probes, sorted by name.

    Attributes:
        gene_layer: For probes, the layer of their genes.
        left_out: By reason, the features that may not be paired.
    """

    gene_layer: Layer | None = None
    left_out: Mapping[str, list[str]] = field(default_factory=dict)

    def among(self, genes: Genes) -> Bools:
        """Which features belong to these genes."""
        if genes is None:
            return np.ones(len(self.rows), bool)
        is_wanted = np.zeros(len(self.rows), bool)
        is_wanted[[place for gene in genes for place in self._places.get(gene, ())]] = True
        return is_wanted

    def measured_by(self, features: frozenset[str], platform: str) -> Self:
        is_measured = np.array([name_key(name) in features for name in self.features.tolist()], bool)
        return self._only(is_measured, f"not measured by {platform}")

    def gene_of(self, feature: str) -> str:
        return feature if self.gene_layer is None else ", ".join(self._genes_by_probe.get(feature, ()))

    def probe_of(self, feature: str) -> str:
        """The one probe whose values a feature has. Empty where there is none, as for an average."""
        layer = self.layer
        if self.gene_layer is not None:
            return feature
        if layer.probes is None:
            return ""
        probes = sorted(self._probes_by_gene.get(feature, ()))
        own = layer.values[layer.features.get_loc(feature)]
        for probe, values in zip(probes, layer.probes.aligned(probes, layer.samples), strict=True):
            if np.allclose(values, own, rtol=1e-6, atol=0, equal_nan=True):
                return probe
        return ""

    def without_low_counts(self) -> Self:
        """In logged counts, only the genes with enough reads in most samples, or many in a few.

        Ties at zero and a few stray reads decide the order of the others, so it follows a sample's depth.
        """
        if self.layer.kind not in CORRECTED_KINDS:
            return self
        values = self.values(np.float32)
        if (depth := DepthCorrection.fit(values)) is None or depth.floor[1] <= depth.floor[0]:
            return self
        counts = np.count_nonzero(~np.isnan(values), axis=1)
        is_read = 2 * np.count_nonzero(values >= depth.floor[1] + _READ, axis=1) > counts
        is_marker = np.count_nonzero(values >= depth.floor[1] + _MARKER, axis=1) > _FEW_SAMPLES * counts
        return self._only(is_read | is_marker, LOW_COUNTS)

    def _only(self, is_kept: Bools, reason: str) -> Self:
        if is_kept.all():
            return self
        return replace(
            self.take(is_kept), left_out={**self.left_out, reason: self.features[~is_kept].tolist()}
        )

    @cached_property
    def _links(self) -> list[tuple[str, str]]:
        """Each probe with its gene. A probe may repeat."""
        genes = (self.gene_layer or self.layer).probe_genes
        return [] if genes is None else list(zip(genes.index.tolist(), genes.tolist(), strict=True))

    @cached_property
    def _genes_by_probe(self) -> dict[str, list[str]]:
        return _grouped(self._links)

    @cached_property
    def _probes_by_gene(self) -> dict[str, list[str]]:
        return _grouped((gene, probe) for probe, gene in self._links)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        return _grouped(
            (name_key(gene), place)
            for place, feature in enumerate(self.features.tolist())
            for gene in ([feature] if self.gene_layer is None else self._genes_by_probe.get(feature, ()))
        )


def name_keys(names: Iterable[str], what: str) -> frozenset[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"{what} is {str(names)[:80]!r}. Give a list of names.")
    return frozenset(map(name_key, names))


def candidate_layers(cohort: Cohort, design: Design, options: TrainingOptions) -> list[Candidates]:
    """The layers that a test may use, by name."""
    return [_candidates(cohort.layers[name], design, options) for name in _names(cohort, design, options)]


def usable_features(
    layers: list[Candidates],
    options: TrainingOptions,
    platform: Platform | None = None,
    external: Mapping[str, Cohort] | None = None,
) -> list[Candidates]:
    """The layers cut to what is read reliably, and to what the platform and each external cohort measure."""
    layers = layers if options.low_counts else [each.without_low_counts() for each in layers]
    if platform is not None:
        measured, examples = _platform_features(platform), listing(layers[0].features[:3])
        if not (layers := _with_pairs(each.measured_by(measured, "the platform") for each in layers)):
            raise InputError(
                f"The platform measures no two features of a layer. It has {listing(sorted(measured), 3)}; "
                f"the cohort has {examples}. Use one kind of name in both."
            )
    for name, other in (external or {}).items():
        names = listing(each.layer.name for each in layers)
        shared = (each for each in layers if each.layer.name in other.layers)
        layers = _with_pairs(
            each.measured_by(_platform_features(other.layers[each.layer.name]), f"the cohort {name!r}")
            for each in shared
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


def _grouped[Item](items: Iterable[tuple[str, Item]]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for key, item in items:
        groups.setdefault(key, []).append(item)
    return groups


def _with_pairs(layers: Iterable[Candidates]) -> list[Candidates]:
    return [each for each in layers if len(each.rows) >= 2]
