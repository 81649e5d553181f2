"""Reading one new sample as the cohort was read, and refusing it where it was measured otherwise."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data import Layer, Note
from pathlier.data.arrays import Floats
from pathlier.data.layer import kind_of, name_key
from pathlier.errors import InputError, listing, suggestion
from pathlier.io.cohort import read_cohort
from pathlier.io.journal import Journal
from pathlier.io.options import ReadOptions
from pathlier.io.tables.text import is_path
from pathlier.patients.layers import StoredLayer
from pathlier.patients.lookup import find_sample
from pathlier.patients.store import PatientStore
from pathlier.prepare.scales import value_range
from pathlier.scores.platform import PlatformRange

# A lone column under such a heading names no patient, so it cannot be the wrong one.
_NO_ID = re.compile(
    r"(values?|sample|tumou?r|raw|norm(ali[sz]ed)?|counts?|reads|[tcr]pm|[fr]pkm|rsem|uq|unstranded|log2?|ratio|"
    r"signal|intensity|beta|gene|expr(ession)?|copy|number|[\W_])*",
    re.IGNORECASE,
)
_COPY_UNITS = {
    "log2": "log2 ratios",
    "copies": "copies",
    "copies_less_2": "copies less 2",
    "gistic": "GISTIC calls",
}


@dataclass(frozen=True, eq=False)
class NewSample:
    """A sample that is not the cohort's.

    Attributes:
        layers: Each of her layers as it was read, with her sample alone.
        values: The same, for the genes of the cohort's layer and in their order.
        novel_mutations: The gene and layer of each mutation in a gene that the cohort has no row for.
    """

    sample: str
    layers: Mapping[str, Layer]
    values: Mapping[str, Floats]
    novel_mutations: list[tuple[str, str]]
    notes: tuple[Note, ...]


def read_new_sample(
    store: PatientStore, sample: str, sources: Mapping[str, object], **reading: Any
) -> NewSample:
    """`sources` has a file, DataFrame, Series or AnnData for some layers. `reading` is `ReadOptions`."""
    if not isinstance(sources, Mapping) or not sources:
        raise InputError(f'Name each layer of the new sample, as in {{"{store.facts["layers"][0]}": FILE}}.')
    options = ReadOptions.resolve(**reading)
    for name in [*sources, *options.scales, *options.probe_maps]:
        if name not in store.stored:
            raise InputError(f"The study has no layer {name!r}. {suggestion(name, store.stored)}")
    layers, values, novel, notes = {}, {}, [], list[Note]()
    for name, stored in store.stored.items():
        if name not in sources:
            continue
        journal = Journal(sources[name], f"layer {name!r}")
        layers[name] = layer = _read_layer(stored, sample, sources[name], options, journal, notes)
        rows = _rows(layer.features, stored.layer.features)
        unlisted = 0 if layer.kind == "mutation" else np.nan  # a list of mutations leaves out the other genes
        values[name] = np.where(rows < 0, unlisted, layer.values[rows, 0]).astype(np.float32)
        others = np.setdiff1d(np.flatnonzero(~np.isnan(layer.values[:, 0])), rows)
        if layer.kind == "mutation":
            novel += [(gene, name) for gene in layer.features[others[layer.values[others, 0] > 0]]]
        else:
            _check_like_cohort(stored, layer, values[name], journal)
            if len(others):
                text = (
                    f"Genes of {name} that the cohort lacks, so that they cannot be judged: {len(others):,}."
                )
                notes.append(
                    Note("genes_not_in_reference", "info", text, genes=layer.features[others].tolist())
                )
    return NewSample(sample, layers, values, novel, tuple(notes))


def _read_layer(
    stored: StoredLayer,
    sample: str,
    source: object,
    options: ReadOptions,
    journal: Journal,
    notes: list[Note],
) -> Layer:
    name, kind = stored.layer.name, stored.layer.kind
    if isinstance(source, pd.Series):
        source = source.to_frame(sample if source.name is None else str(source.name))
    elif isinstance(source, Layer):
        source = source.to_frame()
    key = name if (kind_of(name) or "other") == kind else kind
    own: dict[str, Any] = {
        option: {
            key if layer == name else layer: each for layer, each in value.items() if layer in (name, "*")
        }
        for option, value in options
        if isinstance(value, dict)
    }
    cohort = read_cohort({key: source}, **(dict(options) | own))
    layer = cohort.layers[key]
    layer = layer.select(samples=[_own_column(layer.samples, sample, source, journal)])

    probes = layer.probes or layer
    if (rows := probes.features.get_indexer(stored.probe_genes.index)).max(initial=-1) >= 0:
        genes = pd.Series(np.where(rows < 0, np.nan, probes.values[rows, 0]), stored.probe_genes.to_numpy())
        genes = genes.groupby(level=0).mean()
        return Layer(
            name, genes.to_numpy()[:, None], genes.index, layer.samples, kind, probes, unit=layer.unit
        )
    values = layer.values.copy()
    if options.collapse != "average" and kind != "mutation":
        repeated = [gene for entry in cohort.log if entry.action == "matched" for gene in entry.names]
        if layer.probe_genes is not None and kind != "copy_number":
            repeated += layer.probe_genes[layer.probe_genes.duplicated()].tolist()
        if (is_unsure := layer.features.isin(repeated)).any():
            values[is_unsure] = np.nan
            text = (
                f"Genes of {name} left out, since the file has several rows for each and the cohort used "
                f"only one: {listing(layer.features[is_unsure])}."
            )
            notes.append(Note("repeated_genes", "warning", text, genes=layer.features[is_unsure].tolist()))
    return Layer(
        name, values, layer.features, layer.samples, kind, layer.probes, layer.probe_genes, layer.unit
    )


def _own_column(columns: pd.Index, sample: str, source: object, journal: Journal) -> str:
    if (found := find_sample(sample, dict(zip(columns, columns, strict=True)))) is not None:
        return found
    # A file that names no sample has its own name put over its values.
    is_unnamed = is_path(source) and Path(source).name.startswith(f"{columns[0]}.")
    if len(columns) == 1 and (is_unnamed or _NO_ID.fullmatch(columns[0]) or kind_of(columns[0])):
        return str(columns[0])
    raise journal.error(f"there is no sample {sample!r}, only {listing(columns)}. Use the same ID in both.")


def _rows(own: pd.Index, wanted: pd.Index) -> Any:
    """The row of each wanted gene, by its spelling or else despite case, or -1."""
    rows = own.get_indexer(wanted)
    spare = {name_key(own[row]): row for row in np.setdiff1d(np.arange(len(own)), rows).tolist()}
    rows[rows < 0] = [spare.get(name_key(gene), -1) for gene in wanted[rows < 0].tolist()]
    return rows


def _check_like_cohort(stored: StoredLayer, layer: Layer, values: Floats, journal: Journal) -> None:
    name, measured = layer.name, np.flatnonzero(~np.isnan(values))
    if not len(measured):
        raise journal.error(
            f"none of its features, such as {listing(layer.features[:3])}, is a gene of the study's "
            f"{name}, such as {listing(stored.layer.features[:3])}. Give --hgnc FILE or "
            f"--probe-map {name}=FILE."
        )
    platform = PlatformRange.fit(stored.layer.values, stored.scale, measured)
    clauses = [
        _other_unit(layer, stored.layer.unit),
        platform.evidence(values[:, None])[0] if platform else _beyond_range(values[measured], stored.layer),
    ]
    if evidence := "; ".join(filter(None, clauses)):
        raise journal.error(
            f"the sample is on another scale or platform than the study's {name}, so its calls would be "
            f"artefacts: {evidence}. Process it as the cohort was, or name its scale with "
            f"--scale {name}=SCALE. A gene-pair test needs no common scale: see `pathlier predict`."
        )


def _beyond_range(values: Floats, cohort: Layer) -> str:
    """All that a handful of genes can show."""
    low, high = value_range(cohort.values)
    if np.mean((values < low) | (values > high)) <= 0.5:
        return ""
    return f"most of its values lie outside all of the cohort's, which run from {low:.3g} to {high:.3g}"


def _other_unit(layer: Layer, unit: str) -> str:
    """One sample shows its unit less clearly than a cohort does. An unclear one passes for log2 ratios."""
    if layer.unit not in _COPY_UNITS or unit not in _COPY_UNITS or layer.unit == unit:
        return ""
    is_whole = not np.nansum(layer.values % 1)
    if (unit == "copies_less_2" and layer.unit != "copies") or (
        unit == "gistic" and is_whole and layer.unit == "log2"
    ):
        return ""
    return f"its values are {_COPY_UNITS[layer.unit]}, and the cohort's are {_COPY_UNITS[unit]}"
