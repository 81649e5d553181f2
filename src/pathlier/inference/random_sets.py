"""Random gene sets matched on size and on which layers measure their genes."""

from typing import TYPE_CHECKING

import numpy as np

from pathlier.data.arrays import Array, Ints
from pathlier.inference.seeds import stream

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def gene_classes(traits: Array) -> Ints:
    """A code for each gene, shared by genes with equal traits (traits x genes), such as layer coverage."""
    return np.unique(traits, axis=1, return_inverse=True)[1].ravel()


def compositions(membership: csr_array, classes: Ints) -> Ints:
    """Sets x classes: how many genes of each class a set holds."""
    return np.asarray(membership @ np.eye(classes.max() + 1, dtype=np.float32)[classes]).astype(np.intp)


def relieve_small_classes(needed: Ints, classes: Ints) -> Ints:
    """Where a set holds most of a class, its random sets would be itself. Draw from the largest instead."""
    pools = np.bincount(classes)
    largest = pools.argmax()
    moved = np.where(2 * needed > pools, needed, 0)
    moved[:, largest] = 0
    moved[needed[:, largest] + moved.sum(axis=1) > pools[largest]] = 0
    relieved = needed - moved
    relieved[:, largest] += moved.sum(axis=1)
    return relieved


class RandomSets:
    """`count` random orders of each class's genes. A matched set takes the first few genes of each class.

    Sets of different sizes are therefore nested, so a sum over every size is one running sum.

    Attributes:
        orders: For each class, draws x genes: as many gene positions as the largest composition needs.
    """

    def __init__(self, classes: Ints, needed: Ints, count: int, seed: int) -> None:
        """`needed` is sets x classes, as `compositions` gives it."""
        rng = stream(seed, "random sets")
        self.orders: list[Ints] = []
        for code, most in enumerate(needed.max(axis=0)):
            pool = np.flatnonzero(classes == code).astype(np.int32)
            draws = [rng.choice(pool, most, replace=False) for _ in range(count if most else 0)]
            self.orders.append(np.array(draws, np.int32).reshape(count, most))

    def matched(self, draw: int, composition: Ints) -> Ints:
        """The gene positions of one random set with this composition, ascending."""
        parts = [order[draw, :size] for order, size in zip(self.orders, composition, strict=True)]
        return np.sort(np.hstack(parts))
