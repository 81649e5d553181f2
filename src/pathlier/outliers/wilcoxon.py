"""The published set test: limma's wilcoxGST on the genes' counts."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from pathlier.data import Note
from pathlier.data.arrays import Floats, Ints
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.inference.adjustment import bonferroni

UNCALIBRATED_NOTE = Note(
    "published_rule", "warning", "These are the published p-values, which also find pathways in noise."
)


def wilcoxon_p(counts: Ints, membership: csr_array) -> Floats:
    """Each set's one-sided Mann-Whitney p against all other genes, with tie and continuity correction.

    NaN for sets too small to test, and 1 where all counts tie or no gene is outside the set.
    """
    n, inside = len(counts), np.diff(membership.indptr).astype(float)
    ties = np.bincount(counts).astype(float)
    midranks = np.cumsum(ties) - (ties - 1) / 2
    excess = membership @ midranks[counts] - inside * (n + 1) / 2
    variance = inside * (n - inside) / 12 * ((n + 1) - (ties**3 - ties).sum() / (n * (n - 1)))
    varies = variance > 0
    p_values = np.ones(len(inside))
    p_values[varies] = ndtr((0.5 - excess[varies]) / np.sqrt(variance[varies]))
    return np.where(inside < MIN_SET_SIZE, np.nan, p_values)


def published_test(counts: Ints, membership: csr_array) -> tuple[Floats, Floats]:
    """Directions x sets: the p-values, and their Bonferroni adjustment within each direction."""
    p_values = [wilcoxon_p(one_direction, membership) for one_direction in counts]
    return np.array(p_values), np.array([bonferroni(one_direction) for one_direction in p_values])
