"""Two scores for each gene set and sample, neither of which needs an outcome.

*Shift* is high when the set's genes are all a little high. *Burden* is high when the sample has outliers in
the set, whichever genes they fall in.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pathlier.data.arrays import Bools, Floats
from pathlier.scores.reference import LayerReference

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SATURATION = 1.5


class SetScores(NamedTuple):
    """NaN where a sample has none of a set's genes.

    Attributes:
        shift: Layers x sets x samples: the mean capped z-score, in the layer's own sign.
        overall: Sets x samples: the mean of the layers' shifts, with activation positive.
        burden: (Activation, silencing) x sets x samples, from 0 to 1.
    """

    shift: Floats
    overall: Floats
    burden: Floats


def score_sets(layers: Iterable[tuple[LayerReference, Floats, csr_array]]) -> SetScores:
    """Each layer gives its reference, its prepared values for the same samples, and sets x its genes."""
    shifts, signs, loads = [], [], np.zeros(())
    for reference, values, membership in layers:
        spread, tails, is_missing = reference.cohort, reference.scale.tails, np.isnan(values)
        shifts.append(mean_shift(spread.standardised(values), membership))
        signs.append(reference.scale.sign)
        loads = loads + outlier_load(spread.hits(values), spread.usual, tails, is_missing, membership)
    overall = mean_over_layers(np.array(shifts), np.array(signs))
    return SetScores(np.array(shifts), overall, np.where(np.isnan(overall), np.nan, burden(*loads)))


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
    observed = [membership @ tail for tail in hits]
    expected = [_measured_sum(membership, tail, is_missing) for tail in usual]
    loads = np.array([observed, expected], np.float32)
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
