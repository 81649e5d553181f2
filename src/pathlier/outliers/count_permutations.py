"""The genes' outlier counts, called afresh under each permutation of cases and controls.

A gene's samples are sorted once. A case is called if few enough controls lie beyond it or within the offset
of it. So each permutation only goes inwards from the extreme until it has passed too many controls, and
hundreds of them do that together, in vector registers.
"""

from typing import NamedTuple

import numpy as np

from pathlier.compiled import kernel
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.inference.adjustment import permutation_p
from pathlier.outliers.measurements import MeasuredLayer, Measurements
from pathlier.outliers.options import OutlierOptions
from pathlier.parallel import Jobs, run_chunks, slices, thread_count
from pathlier.scores.calls import NormalRange, tolerated_controls

_LANES = 512
_BLOCK_CELLS = 200_000
_ENOUGH_REACHED = 200


class _Labellings(NamedTuple):
    """Samples x labellings with 1 for a control, and layers x labellings: the number of controls."""

    is_control: Ints
    n_controls: Ints

    @classmethod
    def of(cls, data: Measurements, is_case: Bools) -> _Labellings:
        is_control = np.ascontiguousarray(~is_case.T, np.int16)
        return cls(
            is_control, np.array([is_control[layer.view.samples].sum(axis=0) for layer in data.layers])
        )


type _Shared = tuple[Measurements, OutlierOptions, list[_Labellings]]


def permuted_counts(data: Measurements, options: OutlierOptions, is_case: Bools, jobs: Jobs) -> Ints:
    """Directions x genes x labellings: the counts when `is_case` (labellings x samples) marks the cases."""
    shared = data, options, [_Labellings.of(data, is_case)]
    return np.hstack(run_chunks(_block_counts, shared, _blocks(data), jobs=thread_count(jobs)))


def count_p_values(data: Measurements, options: OutlierOptions, permutations: Ints, jobs: Jobs) -> Floats:
    """Directions x genes: how often permutations give a gene as many calls in cases as it has.

    A gene stops once 200 have, which fixes its p-value to within 7% (Besag and Clifford).
    """
    is_case = data.design.is_case
    batches = [is_case[None], *(is_case[permutations[rows]] for rows in slices(len(permutations), _LANES))]
    shared = data, options, [_Labellings.of(data, batch) for batch in batches]
    return np.hstack(run_chunks(_block_p_values, shared, _blocks(data), jobs=thread_count(jobs)))


def _blocks(data: Measurements) -> list[slice]:
    return slices(len(data.genes), max(_BLOCK_CELLS // len(data.design), 1))


def _block_counts(shared: _Shared, genes: slice) -> Ints:
    block, is_open = _Block(*shared[:2], genes), np.ones(genes.stop - genes.start, bool)
    return np.array([block.counts(direction, shared[2][0], is_open) for direction in range(2)])


def _block_p_values(shared: _Shared, genes: slice) -> Floats:
    block, (real, *batches) = _Block(*shared[:2], genes), shared[2]
    reached, done = np.zeros((2, 2, genes.stop - genes.start), np.intp)
    for direction in range(2):
        observed = block.counts(direction, real, np.ones(reached.shape[1], bool))
        for batch in batches:
            if (is_open := (observed[:, 0] > 0) & (reached[direction] < _ENOUGH_REACHED)).any():
                counts = block.counts(direction, batch, is_open)
                reached[direction, is_open] += np.count_nonzero(counts >= observed[is_open], axis=1)
                done[direction, is_open] += counts.shape[1]
    return permutation_p(reached, done)


class _Block:
    """Some genes, sorted in every layer."""

    def __init__(self, data: Measurements, options: OutlierOptions, genes: slice) -> None:
        self._layers = [_sorted(layer, genes, options) for layer in data.layers]
        self._tails = [layer.scale.tails for layer in data.layers]
        self._patients = np.unique(data.design.patients, return_inverse=True)[1]
        self._n_tracked = self._patients.max() + 1 if options.once_per_patient else 0

    def counts(self, direction: int, labellings: _Labellings, is_open: Bools) -> Ints:
        """The open genes x labellings."""
        is_control, n_controls = labellings
        places = np.where(is_open, np.cumsum(is_open) - 1, -1)
        counts = np.zeros((np.count_nonzero(is_open), is_control.shape[1]), np.int32)
        is_counted = np.zeros((len(counts), self._n_tracked, is_control.shape[1]), bool)
        for layer, tails, controls in zip(self._layers, self._tails, n_controls, strict=True):
            for tail in np.flatnonzero(tails[direction]).tolist():
                _add_calls(*layer, tail, places, controls, is_control, self._patients, is_counted, counts)
        return counts


def _sorted(
    layer: MeasuredLayer, genes: slice, options: OutlierOptions
) -> tuple[Ints, Floats, Ints, Ints, Floats, float, Ints]:
    view = layer.view.take(slice(*np.searchsorted(layer.view.genes, [genes.start, genes.stop])))
    values, offset = view.values(), layer.scale.offset
    limits, tolerated = (
        np.full((2, len(values)), -np.inf),
        tolerated_controls(len(view.samples), options.alpha),
    )
    if layer.scale.kind == "mutation" or options.caller == "fence":
        # These calls ignore the labels, so no control ever stands in the way of one.
        limits = NormalRange.fit(values, layer.scale, caller="fence").limits * [[1], [-1]]
        offset, tolerated = -np.inf, np.zeros_like(tolerated)
    values[np.isnan(values)] = np.inf  # which sorts last as NaN does, but keeps NumPy on its vectorised sort
    return (
        view.genes - genes.start,
        values,
        np.argsort(values, axis=1),
        view.samples,
        limits,
        offset,
        tolerated,
    )


@kernel
def _add_calls(
    rows: Ints,
    values: Floats,
    ascending: Ints,
    samples: Ints,
    limits: Floats,
    offset: float,
    tolerated: Ints,
    tail: int,
    places: Ints,
    n_controls: Ints,
    is_control: Ints,
    patients: Ints,
    is_counted: Bools,
    counts: Ints,
) -> None:
    """Add one tail's calls to `counts`, at the genes' `places` that are not -1.

    `room` is how many more controls each labelling may pass.
    """
    lanes, sign = len(n_controls), 1 - 2 * tail
    room, calls, full_room = np.empty(lanes, np.int16), np.empty(lanes, np.int16), np.empty(lanes, np.int16)
    full_room[:] = tolerated[n_controls]
    for gene in range(len(rows)):
        row = places[rows[gene]]
        if row < 0:
            continue
        own, order, n = values[gene], ascending[gene], values.shape[1]
        for lane in range(lanes):
            room[lane], calls[lane] = full_room[lane], 0
        if own[order[-1]] == np.inf:
            present = n_controls.copy()
            while n and own[order[n - 1]] == np.inf:
                n -= 1
                present -= is_control[samples[order[n]]]
            room[:] = tolerated[present]
        passed, has_room = 0, True
        for place in range(n):
            column = order[place if tail else n - 1 - place]
            while has_room and passed < n:
                other = order[passed if tail else n - 1 - passed]
                if sign * own[other] + offset < sign * own[column]:
                    break
                controls, signs = is_control[samples[other]], np.int16(-1)
                for lane in range(lanes):
                    room[lane] -= controls[lane]
                    signs = np.int16(signs & room[lane])
                passed, has_room = passed + 1, bool(signs >= 0)
            if not has_room or not sign * own[column] > limits[tail, gene]:
                break
            controls = is_control[samples[column]]
            if is_counted.size:
                counted = is_counted[row, patients[samples[column]]]
                for lane in range(lanes):
                    if room[lane] >= 0 and not controls[lane] and not counted[lane]:
                        calls[lane], counted[lane] = calls[lane] + 1, True
            else:
                for lane in range(lanes):
                    calls[lane] += (room[lane] >= 0) & (controls[lane] == 0)
        for lane in range(lanes):
            counts[row, lane] += calls[lane]
