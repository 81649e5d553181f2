"""The genes' outlier counts, called afresh under each permutation of cases and controls.

A gene's samples are sorted once, most extreme first. A case is called if few enough controls lie beyond it
or within the offset of it. So each permutation only goes down the list until it has passed too many
controls, and hundreds of them do that together, in vector registers.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathlier.compiled import kernel
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.inference.adjustment import permutation_p
from pathlier.outliers.measurements import MeasuredLayer, Measurements
from pathlier.outliers.options import OutlierOptions
from pathlier.parallel import Jobs, iter_chunks, slices, thread_count
from pathlier.scores.calls import NormalRange, tolerated_controls

_LANES = 512
_BLOCK_CELLS = 100_000


class _Labellings(NamedTuple):
    """In batches: samples x labellings with 1 for a control, and each layer's number of controls."""

    is_control: list[Ints]
    n_controls: list[list[Ints]]


def permuted_counts(
    data: Measurements, options: OutlierOptions, is_case: Bools, genes: Ints, direction: int, jobs: Jobs
) -> Iterator[Ints]:
    """Blocks of `genes` x labellings: the counts when `is_case` (labellings x samples) marks the cases."""
    batches = [np.ascontiguousarray(~is_case[rows].T, np.int16) for rows in slices(len(is_case), _LANES)]
    n_controls = [[batch[layer.view.samples].sum(axis=0) for batch in batches] for layer in data.layers]
    shared = data, options, direction, _Labellings(batches, n_controls)
    blocks = [genes[rows] for rows in slices(len(genes), max(_BLOCK_CELLS // len(data.design), 1))]
    return iter_chunks(_block_counts, shared, blocks, jobs=thread_count(jobs))


def count_p_values(data: Measurements, options: OutlierOptions, permutations: Ints, jobs: Jobs) -> Floats:
    """Directions x genes: how often permutations give a gene as many calls in cases as it has."""
    p_values, every_gene = np.ones((2, len(data.genes))), np.arange(len(data.genes))
    is_case = data.design.is_case[permutations]
    for direction in range(2):
        real = permuted_counts(data, options, data.design.is_case[None], every_gene, direction, jobs)
        observed = np.vstack([*real])[:, 0]
        genes, done = np.flatnonzero(observed), 0
        for block in permuted_counts(data, options, is_case, genes, direction, jobs):
            own, done = genes[done : done + len(block)], done + len(block)
            reached = np.count_nonzero(block >= observed[own, None].astype(block.dtype), axis=1)
            p_values[direction, own] = permutation_p(reached, len(permutations))
    return p_values


def _block_counts(shared: tuple[Measurements, OutlierOptions, int, _Labellings], genes: Ints) -> Ints:
    data, options, direction, labellings = shared
    lists = [
        (index, each)
        for index, layer in enumerate(data.layers)
        for each in _sorted_tails(layer, genes, direction, options)
    ]
    patients = np.unique(data.design.patients, return_inverse=True)[1]
    n_patients, batches = patients.max() + 1 if options.once_per_patient else 0, []
    for number, is_control in enumerate(labellings.is_control):
        counts = np.zeros((len(genes), is_control.shape[1]), np.int32)
        is_counted = np.zeros((len(genes), n_patients, is_control.shape[1]), bool)
        for index, each in lists:
            _add_calls(*each, labellings.n_controls[index][number], is_control, patients, is_counted, counts)
        batches.append(counts)
    return np.hstack(batches)


def _sorted_tails(
    layer: MeasuredLayer, genes: Ints, direction: int, options: OutlierOptions
) -> Iterator[tuple[Ints, Floats, Ints, Floats, float, Ints]]:
    """The first arguments of `_add_calls`, for each tail that counts in the direction."""
    view = layer.view.take(np.isin(layer.view.genes, genes))
    values, n_samples = view.values(), len(view.samples)
    limits, offset = np.full((2, len(values)), -np.inf), layer.scale.offset
    tolerated = tolerated_controls(n_samples, options.alpha)
    if layer.scale.kind == "mutation" or options.caller == "fence":
        # These calls ignore the labels, so no control ever stands in the way of one.
        limits = NormalRange.fit(values, layer.scale, caller="fence").limits * [[1], [-1]]
        offset, tolerated = -np.inf, np.zeros_like(tolerated)
    for tail in np.flatnonzero(layer.scale.tails[direction]):
        extreme = np.where(np.isnan(values), -np.inf, -values if tail else values)
        order = np.argsort(-extreme, axis=1)
        falling = np.take_along_axis(extreme, order, axis=1)
        yield (
            np.searchsorted(genes, view.genes),
            falling,
            view.samples[order],
            limits[tail],
            offset,
            tolerated,
        )


@kernel
def _add_calls(
    rows: Ints,
    falling: Floats,
    samples: Ints,
    limits: Floats,
    offset: float,
    tolerated: Ints,
    n_controls: Ints,
    is_control: Ints,
    patients: Ints,
    is_counted: Bools,
    counts: Ints,
) -> None:
    """Add to `counts` (rows x labellings) the calls in genes' `falling` values, which end in the missing."""
    lanes, n_samples = len(n_controls), falling.shape[1]
    room, calls, full_room = np.empty(lanes, np.int16), np.empty(lanes, np.int16), np.empty(lanes, np.int16)
    full_room[:] = tolerated[n_controls]
    for gene in range(len(rows)):
        values, order, n = falling[gene], samples[gene], n_samples
        for lane in range(lanes):
            room[lane], calls[lane] = full_room[lane], 0
        if values[-1] == -np.inf:
            present = n_controls.copy()
            while n and values[n - 1] == -np.inf:
                n -= 1
                present -= is_control[order[n]]
            room[:] = tolerated[present]
        passed, is_open = 0, True
        for place in range(n):
            while is_open and passed < n and values[passed] + offset >= values[place]:
                controls, signs = is_control[order[passed]], np.int16(-1)
                for lane in range(lanes):
                    room[lane] -= controls[lane]
                    signs = np.int16(signs & room[lane])
                passed, is_open = passed + 1, signs >= 0
            if not is_open or not values[place] > limits[gene]:
                break
            controls = is_control[order[place]]
            if is_counted.size:
                counted = is_counted[rows[gene], patients[order[place]]]
                for lane in range(lanes):
                    if room[lane] >= 0 and not controls[lane] and not counted[lane]:
                        calls[lane], counted[lane] = calls[lane] + 1, True
            else:
                for lane in range(lanes):
                    calls[lane] += (room[lane] >= 0) & (controls[lane] == 0)
        row = counts[rows[gene]]
        for lane in range(lanes):
            row[lane] += calls[lane]
