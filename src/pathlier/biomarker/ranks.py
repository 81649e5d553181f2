"""The ranks of features within each sample, which are all that a pair test sees."""

from typing import NamedTuple

import numpy as np

from pathlier.compiled import kernel, summing_kernel
from pathlier.data.arrays import Floats, Ints
from pathlier.parallel import Jobs, run_chunks, slices, thread_count

BITS = 6  # of a bin
MEASURED = 1 << BITS  # a flag above the bin: there is a value
BLURRED = 2 << BITS  # another flag: a different value of the sample shares the bin
_VALUES_PER_CHUNK = 500_000


class Ranks(NamedTuple):
    """Samples x features. A sample's row depends on no other sample, so every fold can share them.

    Attributes:
        doubled: Twice the average rank within the sample, and 0 where missing.
        bins: The rank on a coarse scale, with its flags.
    """

    doubled: Ints
    bins: Ints


def rank_within_samples(values: Floats, jobs: Jobs) -> Ranks:
    """Rank each row of samples x features."""
    ranks = Ranks(np.zeros(values.shape, np.int32), np.zeros(values.shape, np.uint8))
    chunks = slices(len(values), max(1, _VALUES_PER_CHUNK // values.shape[1]))
    # The rows are filled in place, so this step stays on local threads.
    run_chunks(_rank_rows, (values, ranks), chunks, jobs=thread_count(jobs))
    return ranks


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


def _rank_rows(shared: tuple[Floats, Ranks], rows: slice) -> None:
    values, ranks = shared
    block = np.array(values[rows], order="C")
    is_missing = np.isnan(block)
    block[is_missing] = np.inf  # NaN would turn off NumPy's vectorised sort
    for row, measured in enumerate((~is_missing).sum(axis=1)):
        order = block[row].argsort()[:measured]
        _rank_sample(block[row], order, ranks.doubled[rows][row], ranks.bins[rows][row])


@kernel
def _rank_sample(values: Floats, order: Ints, ranks: Ints, bins: Ints) -> None:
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
