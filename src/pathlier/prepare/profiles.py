"""Samples as unit vectors over genes, so that the product of two is their correlation."""

import numpy as np

from pathlier.data.arrays import Floats
from pathlier.prepare.collapse import row_moments

_MOST_SDS = 2.5


def sample_profiles(values: Floats) -> Floats:
    """Genes x samples: z-scores that no shift of a whole sample, and no few genes, can dominate."""
    deviations = (values - row_moments(values)[1][:, None]).astype(np.float32)
    deviations -= row_moments(deviations.T)[1]
    deviations /= np.sqrt(row_moments(deviations)[2])[:, None] + 1e-6
    return unit_columns(np.clip(np.nan_to_num(deviations, copy=False), -_MOST_SDS, _MOST_SDS))


def unit_columns(values: Floats) -> Floats:
    """Each column with mean 0 and length 1, or all 0 if it is constant."""
    centred: Floats = values - values.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=0) + 1e-6
    return centred
