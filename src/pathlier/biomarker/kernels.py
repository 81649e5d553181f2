"""The compiled loops of the pair search.

Every pair is first compared on coarse bins of its ranks. The bins are stored bit by bit, so that one logical
operation serves a word of samples and a tile of features. That gives an upper bound on the pair's score, and
only pairs whose bound could win are scored exactly.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np
from numba import uint32
from numba.extending import intrinsic

from pathlier.compiled import kernel, summing_kernel
from pathlier.data.arrays import Floats, Ints

TILE = 256  # features compared at once
WORD = 32  # samples compared at once
BITS = 6  # of a bin
MEASURED = 1 << BITS  # a flag above the bin: there is a value
BLURRED = 2 << BITS  # another flag: a different value of the sample shares the bin
_ONE = 1 << 20  # a score of 1, as a bound. Bounds are integers, whose maximum vectorises
_ROUNDING = 100  # bounds are summed in float32, and rounding must never discard a pair


class Samples(NamedTuple):
    """The training samples for exact scores: those with negative residuals, then those with positive ones.

    Attributes:
        ranks: Features x samples: twice the within-sample average rank, and 0 where missing.
        weights: The sizes of the residuals, with so few bits that their sums are exact.
        split: The first sample of the positive side.
        published: Whether a tie counts as "not less". Otherwise it counts half.
    """

    ranks: Ints
    weights: Floats
    split: int
    published: bool


class Bins(NamedTuple):
    """The same samples for bounds. All weights are shares of their side's total.

    Attributes:
        planes: Tiles x words x ((BITS + 1) * TILE): each bit of the bins, lowest first, then MEASURED.
        weights: The weight that each word gives each of its samples. A sample may be in several words.
        split: The first word of the positive side.
        spare: For each side, the weight that no word holds.
        blurred: Sides x padded features: the weight of the samples where another value shares the bin.
        missing: The same for the samples without a value.
        ceilings: For each padded feature, 1 while it is free to be paired, and else 0.
    """

    planes: Ints
    weights: Floats
    split: int
    spare: Floats
    blurred: Floats
    missing: Floats
    ceilings: Floats


@kernel
def rank_sample(values: Floats, order: Ints, ranks: Ints, bins: Ints) -> None:
    """Fill one sample's `ranks` and flagged `bins`. `order` lists its measured features, ascending."""
    count = len(order)
    scale = (1 << BITS) / (2 * count + 1)
    values_in_bin = np.zeros(1 << BITS, np.int64)
    start = 0
    while start < count:
        stop = start + 1
        while stop < count and values[order[stop]] == values[order[start]]:
            stop += 1
        rank = start + stop + 1
        values_in_bin[int(rank * scale)] += 1
        for place in range(start, stop):
            ranks[order[place]] = rank
        start = stop
    for feature in range(len(ranks)):
        if ranks[feature] > 0:
            own = int(ranks[feature] * scale)
            bins[feature] = own + MEASURED + BLURRED * (values_in_bin[own] > 1)


@kernel
def by_feature(ranks: Ints, rows: Ints, columns: Ints) -> Ints:
    """`ranks[rows][:, columns].T`, copied a few samples at a time so that they stay in the cache."""
    turned = np.empty((len(columns), len(rows)), ranks.dtype)
    for start in range(0, len(rows), 8):
        for feature, column in enumerate(columns):
            for sample in range(start, min(start + 8, len(rows))):
                turned[feature, sample] = ranks[rows[sample], column]
    return turned


@kernel
def fill_words(weights: Floats, tolerance: float) -> tuple[Ints, Floats]:
    """Words (their samples, padded with -1) and their weights, which hold all but `tolerance` of `weights`.

    Each word takes the samples with the most weight left, and gives them all the least of those weights.
    """
    left, words, shares = weights.copy(), [], []
    while left.sum() > tolerance:
        heaviest = np.argsort(-left, kind="mergesort")[:WORD]
        count = np.argmax(left[heaviest] * np.arange(1, len(heaviest) + 1)) + 1
        words.append(heaviest[:count])
        shares.append(left[heaviest[count - 1]])
        left[heaviest[:count]] -= shares[-1]
    members = np.full((len(words), WORD), -1)
    for word, own in enumerate(words):
        members[word, : len(own)] = own
    return members, np.array(shares)


@kernel
def slice_bits(bins: Ints, members: Ints, planes: Ints) -> None:
    """Write the flagged bins (samples x padded features) of each word's members into the planes."""
    for tile in range(len(planes)):
        for word in range(len(members)):
            plane = planes[tile, word]
            for place in range(WORD):
                if members[word, place] >= 0:
                    own = bins[members[word, place], tile * TILE : (tile + 1) * TILE]
                    for bit in range(BITS + 1):
                        for column in range(TILE):
                            flag = np.uint32(np.uint32(own[column]) >> np.uint32(bit)) & np.uint32(1)
                            plane[bit * TILE + column] |= np.uint32(np.uint32(flag) << np.uint32(place))


@kernel
def weigh_doubts(bins: Ints, weights: Floats, blurred: Floats, missing: Floats) -> None:
    """Add up, for each feature, the weights of one side's samples where it is blurred or missing."""
    for sample in range(len(bins)):
        weight = np.float32(weights[sample])
        for feature in range(len(blurred)):
            blurred[feature] += weight * np.float32(bins[sample, feature] >= BLURRED)
            missing[feature] += weight * np.float32(bins[sample, feature] == 0)


@summing_kernel
def rank_correlations(ranks: Ints, rows: Ints, residuals: Floats) -> Floats:
    """Targets x features: each feature's correlation with the residuals in these rows, times a constant.

    A missing value counts as the feature's mean.
    """
    counts, sums, squares = np.zeros((3, ranks.shape[1]))
    products, weights = np.zeros((2, len(residuals), ranks.shape[1]))
    for place, row in enumerate(rows):
        own = ranks[row]
        for feature in range(len(own)):
            rank = np.float64(own[feature])
            counts[feature] += rank > 0
            sums[feature] += rank
            squares[feature] += rank * rank
        for target in range(len(residuals)):
            residual = residuals[target, place]
            for feature in range(len(own)):
                products[target, feature] += residual * own[feature]
                weights[target, feature] += residual * (own[feature] > 0)
    means = sums / np.maximum(counts, 1)
    correlations: Floats = (products - weights * means) / np.sqrt(np.maximum(squares - sums * means, 0) + 1)
    return correlations


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(_context: Any, _word: Any) -> Any:
    return uint32(uint32), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@summing_kernel
def _bound_tile(bins: Bins, published: bool, row: int, tile: int, sums: Floats, bounds: Ints) -> int:
    """Bound the scores of a feature with each later one of a tile, and return the highest bound.

    A bound supposes that every doubt falls the pair's way. A sample's weight is in doubt if it lacks a value,
    has unequal values in one bin, or is in no word. `sums` is room for 4 * TILE numbers.
    """
    planes, zero, one, half = bins.planes, np.float32(0), np.float32(1), np.float32(0.5)
    sums[:] = 0
    for word in range(len(bins.weights)):
        at = row % TILE
        own, others = planes[row // TILE, word], planes[tile, word]
        a = (
            own[at],
            own[TILE + at],
            own[2 * TILE + at],
            own[3 * TILE + at],
            own[4 * TILE + at],
            own[5 * TILE + at],
        )
        measured, weight = own[BITS * TILE + at], bins.weights[word]
        side = np.uint64(2 * TILE * (word >= bins.split))
        for column in range(TILE):
            below, not_above = np.uint32(0), np.uint32(0xFFFFFFFF)
            for bit in range(BITS):  # the highest bit that differs decides
                b = others[bit * TILE + column]
                differs = a[bit] ^ b
                below = np.uint32(below ^ (differs & (below ^ b)))
                not_above = np.uint32(not_above ^ (differs & (not_above ^ b)))
            both = measured & others[BITS * TILE + column]
            sums[side + np.uint64(column)] += weight * np.float32(
                np.int32(_count_bits(np.uint32(below & both)))
            )
            sums[side + np.uint64(TILE + column)] += weight * np.float32(
                np.int32(_count_bits(np.uint32(~not_above & both)))
            )
    blurred, missing, ceilings = bins.blurred, bins.missing, bins.ceilings
    blurred0, blurred1 = blurred[0, row], blurred[1, row]
    unseen0, unseen1 = missing[0, row] + bins.spare[0], missing[1, row] + bins.spare[1]
    highest, first = np.int32(0), np.int32(row - tile * TILE)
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
        bound = min(centre + doubt0 + doubt1, ceilings[other]) if np.int32(column) > first else zero
        bounds[other] = np.int32(bound * np.float32(_ONE))
        highest = max(highest, np.int32(bound * np.float32(_ONE)))
    return int(highest)


@kernel
def bound_rows(bins: Bins, published: bool, start: int, stop: int) -> Ints:
    """For each of these features, which lie in one tile, the highest bound of its pairs with later ones."""
    sums, bounds = np.empty(4 * TILE, np.float32), np.empty(len(bins.ceilings), np.int32)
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
def score_pair(samples: Samples, a: int, b: int) -> tuple[float, float, bool, float]:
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
    score, shift, _, _ = score_pair(samples, a, b)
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
    sums, bounds = np.empty(4 * TILE, np.float32), np.empty(len(bins.ceilings), np.int32)
    is_free, chosen, count = bins.ceilings, np.empty((k, 4)), 0
    heap = [_unscored(highest[row], row) for row in range(len(highest)) if highest[row] > 0]
    heapq.heapify(heap)
    while len(heap) and count < k:
        _, _, _, _, row, partner = heapq.heappop(heap)
        if not is_free[row]:
            continue
        if partner >= 0 and is_free[partner]:
            a, b = (row, partner) if labels[row] < labels[partner] else (partner, row)
            score, _, as_given, tie_vote = score_pair(samples, a, b)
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
