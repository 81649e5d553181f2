"""What a random gene set must match: how many of its genes each combination of layers measures."""

from typing import TYPE_CHECKING

import numpy as np

from pathlier.data.arrays import Array, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def gene_classes(traits: Array) -> Ints:
    """A code for each gene, shared by genes with equal traits (traits x genes), such as layer coverage."""
    return np.unique(traits, axis=1, return_inverse=True)[1].ravel()


def compositions(membership: csr_array, classes: Ints) -> Ints:
    """Sets x classes: how many genes of each class a set holds."""
    return np.asarray(membership @ np.eye(classes.max() + 1, dtype=np.float32)[classes]).astype(np.intp)
