"""The statistics of gene sets under any permutation of the outcome.

No one statistic has power against every kind of change:

- *burden*: each patient has her own genes hit. It compares the sets' burden scores with the outcome.
- *shift*: the genes move together, perhaps by little. It sums their t.
- *genes*: a few genes move far. It sums the squares of what their t has beyond `FAR`.
- *mixed*: genes move both ways. It sums the size of their t, less twice the size of the shift, so it is
  positive only where the lesser side has over a quarter of the movement.

The last three are computed in each layer, standardised, and then joined over the layers.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pathlier.compiled import kernel, summing_kernel
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.outliers.association import Association
from pathlier.outliers.gene_statistics import to_t

FAR = 1.5
EVIDENCE = np.array(["burden", "burden", "shift", "shift", "genes", "genes", "mixed"])
DIRECTION = np.array([0, 1, 0, 1, 0, 1, 2])
"""With `EVIDENCE`, what the seven statistics of a set are. Directions are positions in `ROW_DIRECTIONS`."""


class LayerSets(NamedTuple):
    """What a layer's statistics need: some genes' profiles, and sets x those genes."""

    association: Association
    profiles: Floats
    freedom: int
    membership: csr_array

    def parts(self, target: int, permutations: Ints | None) -> Floats:
        t = to_t(self.profiles @ self.association.residuals(target, permutations), self.freedom)
        return tested_parts(set_sums(t, self.membership))

    def without_idle_genes(self) -> LayerSets:
        used = np.unique(self.membership.indices)
        if len(used) == len(self.profiles):
            return self
        return self._replace(profiles=self.profiles[used], membership=self.membership[:, used])


@dataclass(frozen=True, eq=False)
class SetStatistics:
    """Statistics are made of parts: the burden in each direction, then four parts for each layer.

    Attributes:
        burden: Directions x sets x specimens, adjusted and of length 1.
        tails: Layers x directions x (high, low), as `LayerScale.tails`.
        means, scales: Targets x parts x sets x 1: what standardises the parts. A part that no permutation
            moves has the scale 0.
    """

    association: Association
    burden: Floats
    layers: tuple[LayerSets, ...]
    tails: Bools
    means: Floats
    scales: Floats

    def raw_parts(self, target: int, permutations: Ints | None) -> Floats:
        """Parts x sets x permutations, or one column for the observed outcome."""
        burden = self.burden @ self.association.residuals(target, permutations)
        return np.concatenate([burden, *(layer.parts(target, permutations) for layer in self.layers)])

    def parts(self, target: int, permutations: Ints | None) -> Floats:
        parts = self.raw_parts(target, permutations)
        parts -= self.means[target]
        parts *= self.scales[target]
        return parts

    def z(self, target: int, permutations: Ints | None) -> Floats:
        """The seven statistics x sets x permutations."""
        return joined(self.parts(target, permutations), self.tails, self.scales[target, 2::4] > 0)

    def first(self, n_sets: int) -> SetStatistics:
        """The statistics of the first sets, without the genes that only the others hold."""
        layers = [
            each._replace(membership=each.membership[:n_sets]).without_idle_genes() for each in self.layers
        ]
        means, scales = (each[:, :, :n_sets] for each in (self.means, self.scales))
        return replace(self, burden=self.burden[:, :n_sets], layers=tuple(layers), means=means, scales=scales)


def set_sums(t: Floats, membership: csr_array) -> Floats:
    """4 x sets x columns, from genes x columns: the sums of t, of its size, and of its far ends squared."""
    return _set_sums(
        t, membership.indptr.astype(np.int64), membership.indices.astype(np.int32), membership.data
    )


def gene_terms(t: Floats) -> Floats:
    """What each gene adds to `set_sums`."""
    return np.array([t, np.abs(t), np.maximum(t - FAR, 0) ** 2, np.maximum(-t - FAR, 0) ** 2])


def tested_parts(sums: Floats) -> Floats:
    """A layer's parts from its `set_sums`, in place: the shift, the mixed part, and the two far ends."""
    sums[1] -= 2 * np.abs(sums[0])
    np.sqrt(sums[2:], out=sums[2:])  # which gives them a nearly normal tail
    return sums


def by_layer(parts: Floats, tails: Bools) -> list[list[Floats | None]]:
    """For each statistic after the burdens, each layer's part in its direction. None where it has none."""
    layers, statistics = parts[2:].reshape(len(tails), 4, *parts.shape[1:]), []
    for high, low in ((layers[:, 0], -layers[:, 0]), (layers[:, 2], layers[:, 3])):
        statistics += [
            [toward(*each) for each in zip(high, low, own, strict=True)] for own in tails.swapaxes(0, 1)
        ]
    return [
        *statistics,
        [layer[1] if own[:, 1].any() else None for layer, own in zip(layers, tails, strict=True)],
    ]


def toward(high: Floats, low: Floats, tails: Bools) -> Floats | None:
    """The evidence for a direction, from that for the high and the low tail."""
    return np.maximum(high, low) if tails.all() else high if tails[0] else low if tails[1] else None


def joined(parts: Floats, tails: Bools, has_layer: Bools) -> Floats:
    """The seven statistics from standardised parts x ..., where `has_layer` is layers x ....

    A change may be in one layer or in all, and one layer's fall must not hide another's rise. So the layers
    are joined by the length of their positive parts.
    """
    z = np.zeros((len(EVIDENCE), *parts.shape[1:]), np.float32)
    z[:2] = parts[:2]
    for length, layers in zip(z[2:], by_layer(parts, tails), strict=True):
        present = [layer for layer in layers if layer is not None]
        if len(present) == 1:
            length[:] = present[0]
        elif present:
            best = np.full(length.size, -np.inf, np.float32)
            for layer in present:
                _add_positive(layer.ravel(), length.ravel(), best)
            np.sqrt(length, out=length)
            length += best.reshape(length.shape)
            # With this allowance for the number of layers, the upper tail is close to a normal one.
            count = has_layer[[layer is not None for layer in layers]].sum(axis=0)
            length -= (np.sqrt(np.maximum(count, 1) / 2) - np.sqrt(1 / 2)).astype(np.float32)
    return z


@kernel
def _add_positive(parts: Floats, squares: Floats, best: Floats) -> None:
    """Add the positive parts to `squares`. `best` is the largest part so far, or 0 once one is positive."""
    zero = np.float32(0)
    for index in range(len(parts)):
        positive = max(parts[index], zero)
        squares[index] += positive * positive
        best[index] = max(best[index], parts[index] - positive)


@summing_kernel
def _set_sums(t: Floats, starts: Ints, genes: Ints, weights: Floats) -> Floats:
    n_sets, n_columns = len(starts) - 1, t.shape[1]
    sums, far, zero = np.zeros((4, n_sets, n_columns), np.float32), np.float32(FAR), np.float32(0)
    for row in range(n_sets):
        total, size, high, low = sums[0, row], sums[1, row], sums[2, row], sums[3, row]
        for entry in range(starts[row], starts[row + 1]):
            values, weight = t[genes[entry]], weights[entry]
            for column in range(n_columns):
                value = values[column]
                above, below = max(value - far, zero), max(-value - far, zero)
                total[column] += weight * value
                size[column] += weight * abs(value)
                high[column] += weight * above * above
                low[column] += weight * below * below
    return sums
