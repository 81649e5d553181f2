"""The compiled loops of the pair search.

Every pair is first compared on coarse bins of its ranks. The bins are stored bit by bit, so that one logical
operation serves a word of samples and a tile of features. That gives an upper bound on the pair's score, and
only pairs whose bound could win are scored exactly.
"""

import heapq
from typing import Any

import numpy as np
from numba import float32, uint32
from numba.extending import intrinsic

from pathlier.biomarker.layout import TILE, Bins, Samples, aligned_zeros
from pathlier.biomarker.ranks import BITS
from pathlier.compiled import kernel, summing_kernel
from pathlier.data.arrays import Floats, Ints

_ONE = 1 << 20  # a score of 1, as a bound. Bounds are integers, whose maximum vectorises
_ROUNDING = 100  # bounds are summed in float32, and rounding must never discard a pair


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(_context: Any, _word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.sitofp(builder.ctpop(arguments[0]), context.get_value_type(float32))

    return float32(uint32), generate


@summing_kernel
def _bound_tile(bins: Bins, published: bool, row: int, tile: int, sums: Floats, bounds: Ints) -> int:
    """Bound the scores of a feature with each later one of a tile, and return the highest bound.

    A bound supposes that every doubt falls the pair's way. A sample's weight is in doubt if it lacks a value,
    has unequal values in one bin, or is in no word. `sums` is room for 4 * TILE numbers.
    """
    one, half = np.float32(1), np.float32(0.5)
    sums[:] = 0
    at, own_tile = np.uint64(row % TILE), np.uint64(row // TILE)
    for word in range(len(bins.weights)):
        own, others = bins.planes[own_tile, word, at:], bins.planes[np.uint64(tile), word]
        a = (own[5 * TILE], own[4 * TILE], own[3 * TILE], own[2 * TILE], own[TILE], own[0])
        flips = (
            a[0] ^ a[1],
            a[1] ^ a[2],
            a[2] ^ a[3],
            a[3] ^ a[4],
            a[4] ^ a[5],
            a[5] ^ np.uint32(0xFFFFFFFF),
        )
        measured, weight = own[BITS * TILE], bins.weights[word]
        side = np.uint64(2 * TILE * (word >= bins.split))
        for column in range(TILE):
            # From the highest bit down, a sample leaves `equal` at the bit that decides, and is below if its
            # own bit there is 0. Summed by parts, that takes two instructions a bit.
            both = equal = np.uint32(measured & others[BITS * TILE + column])
            below = np.uint32(equal & ~a[0])
            for bit in range(BITS):
                equal = np.uint32(equal & ~(a[bit] ^ others[(BITS - 1 - bit) * TILE + column]))
                below = np.uint32(below ^ (equal & flips[bit]))
            sums[side + np.uint64(column)] += weight * _count_bits(below)
            sums[side + np.uint64(TILE + column)] += weight * _count_bits(np.uint32(both ^ below ^ equal))
    blurred, missing, ceilings = bins.blurred, bins.missing, bins.ceilings
    blurred0, blurred1 = blurred[0, row], blurred[1, row]
    unseen0, unseen1 = missing[0, row] + bins.spare[0], missing[1, row] + bins.spare[1]
    highest = np.int32(0)
    for column in range(TILE):
        other = np.uint64(tile * TILE + column)
        less0, more0, less1, more1 = (
            sums[column],
            sums[TILE + column],
            sums[2 * TILE + column],
            sums[3 * TILE + column],
        )
        doubt0 = (
            min(one - less0 - more0, min(blurred0, blurred[0, other]) + unseen0 + missing[0, other]) * half
        )
        doubt1 = (
            min(one - less1 - more1, min(blurred1, blurred[1, other]) + unseen1 + missing[1, other]) * half
        )
        less, more = less1 - less0 + doubt1 - doubt0, more1 - more0 + doubt1 - doubt0
        centre = max(abs(less), abs(more)) if published else abs(less - more) * half
        bound = min(centre + doubt0 + doubt1, ceilings[other])
        bounds[other] = np.int32(bound * np.float32(_ONE))
        highest = max(highest, np.int32(bound * np.float32(_ONE)))
    if tile == row // TILE:
        bounds[tile * TILE : row + 1] = 0
        return int(bounds[row : (tile + 1) * TILE].max())
    return int(highest)


@kernel
def bound_rows(bins: Bins, published: bool, start: int, stop: int) -> Ints:
    """For each of these features, which lie in one tile, the highest bound of its pairs with later ones."""
    sums, bounds = aligned_zeros(4 * TILE, np.float32), aligned_zeros(len(bins.ceilings), np.int32)
    highest = np.zeros(stop - start, np.int64)
    for tile in range(start // TILE, len(bins.planes)):
        for row in range(start, stop):
            bound = _bound_tile(bins, published, row, tile, sums, bounds)
            highest[row - start] = max(highest[row - start], bound)
    return highest


@summing_kernel
def _compare(
    samples: Samples, a: int, b: int, start: int, stop: int
) -> tuple[int, float, float, float, float]:
    """How many of these samples have both values; their weight; that of a < b and a > b; their shift."""
    ranks, weights = samples.ranks, samples.weights
    count, both, less, more, shift = 0, 0.0, 0.0, 0.0, 0.0
    for place in range(stop - start):
        sample = np.uint64(start + place)
        rank_a, rank_b = ranks[a, sample], ranks[b, sample]
        measured = (rank_a > 0) & (rank_b > 0)
        weight = weights[sample] if measured else 0.0
        count += measured
        both += weight
        less += weight if rank_a < rank_b else 0.0
        more += weight if rank_a > rank_b else 0.0
        shift += weight * np.int32(rank_a - rank_b)
    return count, both, less, more, shift


@kernel
def _score(samples: Samples, a: int, b: int) -> tuple[float, float, bool, float]:
    """The pair's score, its rank tie-break, whether a < b marks the positive side, and what a tie votes.

    With equal weights each is one rounding of a ratio of integers, so equal ratios are equal floats. A pair
    that is measured in under half of a side scores 0, since a few samples can be separated by chance.
    """
    split, size = samples.split, len(samples.weights)
    count0, n0, less0, more0, shift0 = _compare(samples, a, b, 0, split)
    count1, n1, less1, more1, shift1 = _compare(samples, a, b, split, size)
    if 2 * count0 < split or 2 * count1 < size - split:
        return 0.0, 0.0, True, 0.0
    less, more, scale = less1 * n0 - less0 * n1, more1 * n0 - more0 * n1, 2 * n0 * n1
    shift = abs(shift1 * n0 - shift0 * n1) / scale
    if not samples.published:
        return abs(less - more) / scale, shift, less > more, 0.5
    strict, loose = max(less, more), -min(less, more)
    return 2 * max(strict, loose) / scale, shift, less >= more, 1.0 * (loose > strict)


@kernel
def _entry(samples: Samples, labels: Ints, a: int, b: int) -> tuple[float, float, int, int, int, int]:
    """A pair as a heap orders it: by higher score, larger shift, then lower labels."""
    score, shift, _, _ = _score(samples, a, b)
    return -score, -shift, min(labels[a], labels[b]), max(labels[a], labels[b]), a, b


@kernel
def _unscored(bound: int, row: int) -> tuple[float, float, int, int, int, int]:
    """An entry that comes before every pair that this bound allows."""
    return -(bound + _ROUNDING) / _ONE, -np.inf, -1, -1, row, -1


@kernel
def choose_pairs(samples: Samples, bins: Bins, labels: Ints, highest: Ints, k: int) -> Floats:
    """Up to k rows of first label, second label, tie vote and score: greedily, with no feature used twice.

    A heap holds, for each feature, its best pair with a later one or a bound on that. A pair at the top whose
    features are both free beats all that is left. Any other entry at the top is worked out again.
    """
    sums, bounds = aligned_zeros(4 * TILE, np.float32), aligned_zeros(len(bins.ceilings), np.int32)
    is_free, chosen, count = bins.ceilings, np.empty((k, 4)), 0
    heap = [_unscored(highest[row], row) for row in range(len(highest)) if highest[row] > 0]
    heapq.heapify(heap)
    while len(heap) and count < k:
        _, _, _, _, row, partner = heapq.heappop(heap)
        if not is_free[row]:
            continue
        if partner >= 0 and is_free[partner]:
            a, b = (row, partner) if labels[row] < labels[partner] else (partner, row)
            score, _, as_given, tie_vote = _score(samples, a, b)
            a, b = (a, b) if as_given else (b, a)
            chosen[count] = 1.0 * labels[a], 1.0 * labels[b], tie_vote, score
            is_free[a], is_free[b], count = 0, 0, count + 1
            continue
        bound = 0
        for tile in range(row // TILE, len(bins.planes)):
            bound = max(bound, _bound_tile(bins, samples.published, row, tile, sums, bounds))
        if bound and len(heap) and _unscored(bound, row)[0] > heap[0][0]:
            heapq.heappush(heap, _unscored(bound, row))
        elif bound:
            best = _entry(samples, labels, row, row + int(np.argmax(bounds[row:])))
            for other in range(row + 1, len(labels)):
                if bounds[other] > 0 and bounds[other] + _ROUNDING >= -best[0] * _ONE:
                    entry = _entry(samples, labels, row, other)
                    best = entry if entry < best else best
            if best[0] < 0:
                heapq.heappush(heap, best)
    return chosen[:count]
