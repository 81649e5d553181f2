"""How far gene sets stand out from random genes, for the real collection and for decoy collections.

A decoy collection is the real one with the gene names shuffled. Every statistic is a sum over genes, or is
close to one, so a decoy needs only the genes' observed terms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from pathlier.data.arrays import Floats, Ints
from pathlier.inference.seeds import stream
from pathlier.outliers.calibrated import PathwayTest
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.statistics import gene_terms, joined, tested_parts
from pathlier.parallel import Jobs, iter_chunks, slices, thread_count

_ROWS_AT_ONCE = 50_000
_STEP = 0.01
_TILTS = np.geomspace(0.01, 30, 32)


class TailScale(NamedTuple):
    """Turns the sum over a set into a z-score among random sets of its size, whatever the genes' skew.

    The z-score is the signed root of the large-deviation rate, which for normal values is the usual one.

    Attributes:
        means, roots: A grid of means over a set, and the z-score of each for a set of one gene.
    """

    means: Floats
    roots: Floats
    n_genes: int

    @classmethod
    def fit(cls, values: Floats) -> Self:
        centre, spread = (values.mean(dtype=float), values.std(dtype=float)) if len(values) else (0, 0)
        if spread < 1e-6:
            return cls(np.zeros(1), np.zeros(1), len(values))
        # Values that round to the same step share one term, at their mean.
        standard, tilts = (values - centre) / spread, np.concatenate([-_TILTS[::-1], [0], _TILTS])
        steps = ((standard - standard.min()) / _STEP).astype(np.intp)
        counts = np.bincount(steps)
        standard, counts = np.bincount(steps, standard)[counts > 0] / counts[counts > 0], counts[counts > 0]
        ends = np.where(tilts > 0, standard.max(), standard.min())
        weights = np.exp(tilts[:, None] * (standard - ends[:, None])) * counts
        means = weights @ standard / weights.sum(axis=1)
        rates = tilts * (means - ends) - np.log(weights.sum(axis=1) / len(values))
        return cls(centre + spread * means, np.sign(tilts) * np.sqrt(2 * np.abs(rates)), len(values))

    def excess(self, sums: Floats, sizes: Floats) -> Floats:
        # Genes are drawn without replacement, so a large set varies less. A set of all has no excess.
        reach = np.sqrt(sizes / np.maximum(1 - sizes / max(self.n_genes, 1), 0.2)) * (sizes < self.n_genes)
        excess: Floats = np.interp(sums / np.maximum(sizes, 1e-9), self.means, self.roots) * reach
        return excess


class Standing(NamedTuple):
    """Parts x sets x collections, as `SetStatistics` has them, and layers x sets x collections."""

    excess: Floats
    z: Floats
    has_layer: Floats


@dataclass(frozen=True, eq=False)
class RandomGenes:
    """One target's gene terms, and the scale of their sums over random genes.

    Attributes:
        terms: For each layer, genes x the four `gene_terms`, whether the gene is measured, and the two
            directions' hit products and hit variances.
    """

    profiles: Profiles
    by_size: Floats
    scales: tuple[TailScale, ...]
    terms: tuple[Floats, ...]

    @classmethod
    def of(cls, profiles: Profiles, test: PathwayTest, target: int) -> Self:
        pool, layers = profiles.background, profiles.layers
        pooled = list(np.sum([layer.hit_products[target][:, pool] for layer in layers], axis=0))
        terms = []
        for layer in layers:
            moves = gene_terms(layer.t[target])
            pooled += list(moves[:, pool[layer.is_measured[pool]]])
            own = np.vstack([moves, layer.is_measured, layer.hit_products[target], layer.hit_variances])
            terms.append(np.ascontiguousarray(own.T, np.float32))
        return cls(profiles, test.by_size[target], tuple(map(TailScale.fit, pooled)), tuple(terms))

    def standing(self, memberships: Sequence[csr_array], names: Ints) -> Standing:
        """Each layer's sets x columns, where `names` (columns x collections) says which gene a column is.

        `z` is what the permutations would give, to a close approximation.
        """
        excess: list[Floats] = []
        z, has_layer, hits = [], [], np.zeros((), np.float32)
        for terms, membership, by_size in zip(self.terms, memberships, self.by_size, strict=True):
            totals = membership @ terms.take(names, axis=0).reshape(len(names), -1)
            totals = np.moveaxis(totals.reshape(len(totals), names.shape[1], -1), 2, 0).copy()
            sums, sizes = totals[:4], totals[4]
            scales = self.scales[2 + len(excess) :]
            excess += [scale.excess(each, sizes) for scale, each in zip(scales, sums, strict=False)]
            means, factors = by_size.take(np.rint(sizes).astype(np.intp), axis=2, mode="clip")
            z += list((tested_parts(sums) - means) * factors)
            has_layer.append(sizes > 0)
            hits = hits + totals[5:]
        sizes = np.max([membership.sum(axis=1) for membership in memberships], axis=0)[:, None]
        hit_excess = [scale.excess(each, sizes) for scale, each in zip(self.scales[:2], hits, strict=False)]
        hit_z = hits[:2] / np.sqrt(hits[2:] + 1e-9)
        return Standing(
            np.array(hit_excess + excess, np.float32), np.array([*hit_z, *z]), np.array(has_layer)
        )

    def real(self) -> Standing:
        names = np.arange(len(self.profiles.data.genes))[:, None]
        return self.standing([layer.membership for layer in self.profiles.layers], names)

    def statistics(self, standing: Standing) -> tuple[Floats, Floats]:
        """The excess and the z of the seven statistics."""
        tails, has_layer = self.profiles.tails, standing.has_layer > 0
        return joined(standing.excess, tails, has_layer), joined(standing.z, tails, has_layer)


def decoy_statistics(genes: RandomGenes, count: int, seed: int, jobs: Jobs) -> tuple[Floats, Floats]:
    """The excess and the z, each statistics x sets x collections."""
    profiles, n_sets = genes.profiles, len(genes.profiles.pathways.names)
    used = np.unique(profiles.pathways.membership.indices)
    memberships = [layer.decoy_membership[:, used] for layer in profiles.layers]
    batches = slices(count, int(np.clip(_ROWS_AT_ONCE // n_sets, 16, 128)))
    parts = iter_chunks(_decoy_batch, (genes, memberships, seed), batches, jobs=thread_count(jobs))
    excess, z = np.concatenate(list(parts), axis=-1)
    return excess, z


def _decoy_batch(shared: tuple[RandomGenes, list[csr_array], int], batch: slice) -> Floats:
    genes, memberships, seed = shared
    rng, n_used = stream(seed, "decoys", batch.start), memberships[0].shape[1]
    names = [
        rng.choice(genes.profiles.background, n_used, replace=False) for _ in range(batch.start, batch.stop)
    ]
    return np.array(genes.statistics(genes.standing(memberships, np.column_stack(names))))
