"""The outlier calls of a cohort against its reference, and their counts (equations 7 and 8)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.outliers.measurements import MeasuredLayer, Measurements, with_samples
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.result import DIRECTIONS
from pathlier.parallel import Jobs, iter_chunks, slices, thread_count
from pathlier.scores.calls import NormalRange, SortedGenes

_BLOCK_CELLS = 250_000


class Hits(NamedTuple):
    """One entry per call. The first four are positions, and `value` and `median` are as they were read."""

    direction: Ints
    layer: Ints
    gene: Ints
    sample: Ints
    value: Floats
    median: Floats
    z: Floats

    @classmethod
    def joined(cls, parts: Iterable[Hits]) -> Hits:
        empty = cls(*np.empty((7, 0), np.int8))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def take(self, entries: Bools | Ints) -> Hits:
        return Hits._make(column[entries] for column in self)


def find_hits(data: Measurements, options: OutlierOptions, jobs: Jobs = 1) -> Hits:
    """The calls in every sample of the design, over all layers."""
    blocks = [block for index, layer in enumerate(data.layers) for block in _blocks(data, index, layer)]
    return Hits.joined(iter_chunks(_block_hits, options, blocks, jobs=thread_count(jobs)))


def layer_hits(data: Measurements, index: int, layer: MeasuredLayer, options: OutlierOptions) -> Hits:
    return Hits.joined(_block_hits(options, block) for block in _blocks(data, index, layer))


def _blocks(data: Measurements, index: int, layer: MeasuredLayer) -> list[tuple[int, MeasuredLayer, Bools]]:
    """Pieces of a layer, each with which of its samples, and then its outside ones, are the reference."""
    is_reference = data.design.samples[layer.view.samples].append(layer.outside).isin(data.design.reference)
    pieces = slices(len(layer.view.rows), max(_BLOCK_CELLS // len(is_reference), 1))
    return [(index, layer.take(rows), is_reference) for rows in pieces]


def _block_hits(options: OutlierOptions, block: tuple[int, MeasuredLayer, Bools]) -> Hits:
    index, layer, is_reference = block
    samples, parts = layer.view.samples.astype(np.int16), []
    values = raw = with_samples(layer.view, layer.outside).values()
    normal = NormalRange.fit(values, layer.scale, is_reference, options.caller, options.alpha)
    calls, median = normal.calls(values[:, : len(samples)], is_reference[: len(samples)]), normal.median
    if layer.raw.layer is not layer.view.layer:
        raw = with_samples(layer.raw, layer.outside).values()
        median = SortedGenes(raw.compress(is_reference, axis=1)).quartile(2)
    for direction, tails in enumerate(layer.scale.tails):
        rows, columns = np.divmod(np.flatnonzero(calls[tails].any(axis=0)), len(samples))
        labels = (np.full(len(rows), each, np.int16) for each in (direction, index))
        z = (values[rows, columns] - normal.median[rows]) / normal.spread[rows]
        genes = layer.view.genes[rows].astype(np.int32)
        parts.append(Hits._make([*labels, genes, samples[columns], raw[rows, columns], median[rows], z]))
    return Hits.joined(parts)


def count_hits(hits: Hits, data: Measurements, once_per_patient: bool, target: int = 0) -> Ints:
    """Directions x genes: the calls in a target's cases."""
    in_case = data.cases[target][hits.sample]
    cells = (hits.direction.astype(np.int64) * len(data.genes) + hits.gene)[in_case]
    if once_per_patient:
        patients = data.design.patients[hits.sample[in_case]]
        span = data.design.patients.max() + 1
        cells = np.unique(cells * span + patients) // span
    return np.bincount(cells, minlength=2 * len(data.genes)).reshape(2, -1)


def calls_table(hits: Hits, data: Measurements, caller: str) -> pd.DataFrame:
    """The calls in the listed samples, by gene and then by sample."""
    hits = hits.take(data.is_listed[hits.sample])
    hits = hits.take(np.argsort(hits.gene.astype(np.int64) * len(data.design) + hits.sample, kind="stable"))
    return pd.DataFrame(
        {
            "gene": data.genes.take(hits.gene),
            "sample": data.design.samples.take(hits.sample),
            "layer": pd.Index(data.layer_names).take(hits.layer),
            "direction": pd.Index(DIRECTIONS).take(hits.direction),
            "caller": pd.Index([caller]).repeat(len(hits.gene)),
            "value": hits.value.astype(float),
            "reference_median": hits.median.astype(float),
            "z": hits.z.astype(float).round(2),
        },
        copy=False,
    )


def in_each_direction(name: str, labels: pd.Index, directions: tuple[str, ...] = DIRECTIONS) -> pd.DataFrame:
    """The first two columns of a table whose others are raveled arrays of directions x labels."""
    places = np.tile(np.arange(len(labels)), len(directions))
    return pd.DataFrame({name: labels.take(places), "direction": pd.Index(directions).repeat(len(labels))})
