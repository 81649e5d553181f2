"""Finding samples whose ID stands for one tumour in one layer and for another tumour in a second layer."""

from typing import NamedTuple

import numpy as np

from pathlier.data import Layer
from pathlier.data.arrays import Floats
from pathlier.prepare.profiles import sample_profiles, unit_columns

# Whether a gene's value in a layer of this kind rises or falls with its expression.
_SIGNS = {"expression": 1, "protein": 1, "copy_number": 1, "methylation": -1}
_MIN_GENES, _MOST_GENES = 100, 2000
_MIN_SAMPLES, _MOST_SAMPLES = 12, 5000
_MOST_COMPONENTS = 20
_SDS_BEYOND_CHANCE = 1.0
_SDS_BEYOND_OWN = 3.0
_MIN_CLEAR = 5


class Pairing(NamedTuple):
    """Of the samples that two layers share, those that have a clear partner in the other layer.

    Attributes:
        right: How many are their own partner.
        wrong: The others, each as its ID in the first layer and its partner's ID in the second.
    """

    compared: int
    right: int
    wrong: dict[str, str]

    @property
    def is_mostly_wrong(self) -> bool:
        return len(self.wrong) >= max(self.right + 1, self.compared / 10)


def pair_samples(first: Layer, second: Layer) -> Pairing:
    """Match the samples of two layers by their values. Unrelated layers give no clear partners."""
    genes = first.features.intersection(second.features).sort_values()
    genes = genes[:: len(genes) // _MOST_GENES + 1]
    samples = first.samples.intersection(second.samples)[:_MOST_SAMPLES]
    sign = _SIGNS.get(first.kind, 0) * _SIGNS.get(second.kind, 0)
    if not sign or len(genes) < _MIN_GENES or len(samples) < _MIN_SAMPLES:
        return Pairing(0, 0, {})
    one, other = (_individual(sample_profiles(layer.aligned(genes, samples))) for layer in (first, second))
    likeness = (sign * one.T) @ other
    own, partners = np.arange(len(samples)), likeness.argmax(axis=1)
    best = likeness[own, partners]
    noise = np.maximum(_spread_of_rest(likeness), _spread_of_rest(likeness.T)[partners])
    by_chance = np.sqrt(2 * np.log(len(samples)))
    is_clear = (best >= likeness.max(axis=0)[partners]) & (best > (by_chance + _SDS_BEYOND_CHANCE) * noise)
    if is_clear.sum() < _MIN_CLEAR:
        return Pairing(len(samples), 0, {})
    under_own_ids = np.maximum(likeness.diagonal(), likeness.diagonal()[partners])
    is_wrong = is_clear & (best - under_own_ids > _SDS_BEYOND_OWN * noise)
    wrong = dict(zip(samples[is_wrong], samples[partners[is_wrong]], strict=True))
    return Pairing(len(samples), int((is_clear & (partners == own)).sum()), wrong)


def _individual(profiles: Floats) -> Floats:
    """The profiles without their main components: subtypes and common gains, which many tumours share."""
    size = min(_MOST_COMPONENTS, profiles.shape[1] // 10, len(profiles) // 20)
    basis: Floats = np.random.default_rng(0).standard_normal((len(profiles), size), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(profiles @ (profiles.T @ basis)).Q
    return unit_columns(profiles - basis @ (basis.T @ profiles))


def _spread_of_rest(rows: Floats) -> Floats:
    """Each row's root mean square without its greatest value."""
    squares = np.einsum("ij,ij->i", rows, rows) - rows.max(axis=1) ** 2
    spreads: Floats = np.sqrt(np.maximum(squares, 0) / (rows.shape[1] - 1))
    return spreads
