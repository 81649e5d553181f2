"""Two scores for each gene set and sample, neither of which needs an outcome.

*Shift* is high when the set's genes are all a little high. *Burden* is high when the sample has outliers in
the set, whichever genes they fall in.
"""

from typing import TYPE_CHECKING

import numpy as np

from pathlier.data.arrays import Bools, Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SATURATION = 1.5


def mean_shift(z: Floats, membership: csr_array) -> Floats:
    """Sets x samples: the mean of the z-scores (genes x samples) that are not NaN."""
    is_missing = np.isnan(z)
    measured = _measured_sum(membership, np.ones(len(z)), is_missing)
    known = np.where(is_missing, 0, z) if is_missing.any() else z
    shift: Floats = membership @ known / np.where(measured > 1e-3, measured, np.nan)
    return shift.astype(np.float32)


def mean_over_layers(shifts: Floats, weights: Floats) -> Floats:
    """The weighted mean of layers x sets x samples, over the layers that have a value."""
    present = np.count_nonzero(~np.isnan(shifts), axis=0)
    total = np.tensordot(weights, np.nan_to_num(shifts), 1)
    mean: Floats = total / np.where(present, present, np.nan)
    return mean


def outlier_load(
    hits: Floats, usual: Floats, tails: Bools, is_missing: Bools, membership: csr_array
) -> Floats:
    """(Observed, expected) x directions x sets x samples: one layer's summed `CohortSpread.hits`."""
    loads = np.empty((2, len(hits), membership.shape[0], is_missing.shape[1]), np.float32)
    for tail, own in enumerate(hits):
        loads[0, tail], loads[1, tail] = membership @ own, _measured_sum(membership, usual[tail], is_missing)
    return np.asarray(np.einsum("dt,ktsn->kdsn", tails.astype(np.float32), loads))


def burden(observed: Floats, expected: Floats) -> Floats:
    """The load, saturated so that many samples with one hit outweigh one sample with many."""
    return -np.expm1(-observed / (_SATURATION * expected + 1e-12))


def _measured_sum(membership: csr_array, gene_values: Floats, is_missing: Bools) -> Floats:
    """Sets x samples: the sum of a value for each gene, over the genes that the sample has."""
    gappy = np.flatnonzero(is_missing.any(axis=1))
    values = gene_values.astype(np.float32)
    absent = membership[:, gappy] @ (is_missing[gappy] * values[gappy, None])
    present: Floats = np.maximum((membership @ values)[:, None] - absent, 0)
    return present
