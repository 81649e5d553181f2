"""The false discovery rate against decoy collections: the user's gene sets with the gene names shuffled."""

import numpy as np

from pathlier.data.arrays import Bools, Floats
from pathlier.inference.adjustment import tie_floor

_DECOY_ROWS = 100_000


def n_decoys(n_sets: int) -> int:
    """How many collections to draw. Rows are pooled over the sets, so a large collection needs fewer."""
    return int(np.clip(_DECOY_ROWS // n_sets, 200, 1000))


def decoys_beyond(excess: Floats, decoy_excess: Floats, collections: float) -> Floats:
    """For each row, how many decoy rows of one collection stand out at least as far, on average.

    `decoy_excess` holds the rows of all the `collections` that passed the permutation test. One is added to
    the count, as in a permutation p-value.
    """
    below = np.searchsorted(np.sort(decoy_excess, axis=None), tie_floor(excess))
    return (decoy_excess.size - below + 1) / collections


def decoy_fdr(excess: Floats, passes: Bools, expected: Floats) -> Floats:
    """`q_specific` for the rows of one table. It is 1 where a row fails the permutation test.

    Args:
        excess: How far each row stands out from its decoys. NaN for a row that was not tested.
        passes: Whether it passes the permutation test.
        expected: How many decoy rows pass and stand out as far, as `decoys_beyond` gives it.
    """
    q_values = np.where(np.isnan(excess), np.nan, 1.0)
    rows = np.flatnonzero(passes & ~np.isnan(excess))
    rows = rows[np.argsort(excess[rows], kind="stable")]
    q_values[rows] = np.minimum.accumulate(expected[rows] / np.arange(len(rows), 0, -1)).clip(max=1)
    return q_values
