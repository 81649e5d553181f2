"""Training samples, laid out in memory for the pair search."""

import math
from typing import Any, NamedTuple

import numpy as np

from pathlier.biomarker.ranks import BITS, BLURRED, Ranks
from pathlier.compiled import kernel
from pathlier.data.arrays import Array, Floats, Ints

TILE = 256  # features compared at once
WORD = 32  # samples compared at once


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


def lay_out(ranks: Ranks, rows: Ints, columns: Ints, sides: Floats, published: bool) -> tuple[Samples, Bins]:
    """These rows and columns of the ranks. `sides` is 2 x rows: their weights on each side."""
    side, members = np.nonzero(sides)
    by_feature = _by_feature(ranks.doubled, rows[members], columns)
    samples = Samples(by_feature, sides[side, members], int((side == 0).sum()), published)
    return samples, _bins(ranks.bins, rows[members], columns, samples)


@kernel
def aligned_zeros(size: int, dtype: Any) -> Array:
    """Four-byte zeros that start on a cache line. A vector across two lines loads at half the speed."""
    room = np.zeros(size + 16, dtype)
    start = (16 - np.int64(room.ctypes.data) // 4 % 16) % 16
    return room[start : start + size]


def _bins(all_bins: Ints, rows: Ints, columns: Ints, samples: Samples) -> Bins:
    n_tiles = math.ceil(len(columns) / TILE)
    bins = all_bins[rows].take(np.resize(columns, n_tiles * TILE), axis=1)
    blurred, missing = aligned_zeros(4 * n_tiles * TILE, np.float32).reshape(2, 2, -1)
    words, weights, spare = [], [], np.zeros(2, np.float32)
    for side, own in enumerate((slice(0, samples.split), slice(samples.split, None))):
        shares = samples.weights[own] / samples.weights[own].sum()
        # Spare weight loosens the bounds. That costs little while it is small beside a chance score.
        tolerance = 0.4 * math.sqrt(shares @ shares) if shares.min() < shares.max() else 1e-9
        members, held = _fill_words(shares, tolerance)
        spare[side] = 1 - held @ (members >= 0).sum(axis=1)
        words.append(np.where(members < 0, -1, members + own.start))
        weights.append(held)
        _weigh_doubts(bins[own], shares, blurred[side], missing[side])
    shape = (n_tiles, sum(map(len, words)), (BITS + 1) * TILE)
    planes = aligned_zeros(math.prod(shape), np.uint32).reshape(shape)
    _slice_bits(bins, np.concatenate(words), planes)
    ceilings = (np.arange(n_tiles * TILE) < len(columns)).astype(np.float32)
    return Bins(
        planes, np.concatenate(weights, dtype=np.float32), len(words[0]), spare, blurred, missing, ceilings
    )


@kernel
def _by_feature(ranks: Ints, rows: Ints, columns: Ints) -> Ints:
    """`ranks[rows][:, columns].T`, copied a few samples at a time so that they stay in the cache."""
    turned = np.empty((len(columns), len(rows)), ranks.dtype)
    for start in range(0, len(rows), 8):
        for feature, column in enumerate(columns):
            for sample in range(start, min(start + 8, len(rows))):
                turned[feature, sample] = ranks[rows[sample], column]
    return turned


@kernel
def _fill_words(weights: Floats, tolerance: float) -> tuple[Ints, Floats]:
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
def _slice_bits(bins: Ints, members: Ints, planes: Ints) -> None:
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
def _weigh_doubts(bins: Ints, weights: Floats, blurred: Floats, missing: Floats) -> None:
    """Add up, for each feature, the weights of one side's samples where it is blurred or missing."""
    for sample in range(len(bins)):
        weight = np.float32(weights[sample])
        for feature in range(len(blurred)):
            blurred[feature] += weight * np.float32(bins[sample, feature] >= BLURRED)
            missing[feature] += weight * np.float32(bins[sample, feature] == 0)
