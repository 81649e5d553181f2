"""The pathway score that users see, in one layer and over several.

It is a weighted mean of the set's z-scores. Genes that move with the rest of the set weigh more, which finds
a programme that runs through half of a set. What lies beyond the cap counts again for any gene alike, which
finds a private hit. The outlier test's shift has no such weights, since its decoys could not share them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from pathlier.compiled import summing_kernel
from pathlier.data.arrays import Floats, Ints
from pathlier.prepare.depth import MIN_GENES
from pathlier.scores.grades import CohortSpread
from pathlier.scores.scale import LayerScale
from pathlier.scores.sets import burden, mean_over_layers, mean_shift, outlier_load

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CAP = 3.0
_FURTHEST = 8.0
_TAIL_WEIGHT = 5.0
_LEAST_WEIGHT = 0.2


class LayerScores(NamedTuple):
    """One layer's `score` (sets x samples, NaN where no gene is measured) and its `outlier_load`."""

    score: Floats
    load: Floats


@dataclass(frozen=True, eq=False)
class LayerScorer:
    """Scores any sample of a layer on its own. `weights` is sets x the scale's genes."""

    scale: LayerScale
    cohort: CohortSpread
    weights: csr_array

    @classmethod
    def fit(cls, scale: LayerScale, values: Floats, membership: csr_array) -> tuple[Self, LayerScores]:
        """The scorer, and the scores of the samples that it was fitted on. `values` is as in `score`."""
        cohort, weights = CohortSpread.fit(values, scale), membership.copy()
        capped, beyond = _split_z(values, scale, cohort)
        weights.data = np.float32(_LEAST_WEIGHT) + np.maximum(_correlations(capped, membership), 0)
        scorer = cls(scale, cohort, weights)
        score = scorer._score(capped, beyond)
        del capped, beyond  # the load needs their memory
        return scorer, LayerScores(score, scorer._load(values))

    @property
    def membership(self) -> csr_array:
        members: csr_array = self.weights.sign()
        return members

    def score(self, values: Floats) -> LayerScores:
        """`values` is genes x samples, as `scale.apply` returns them."""
        return LayerScores(self._score(*_split_z(values, self.scale, self.cohort)), self._load(values))

    def _score(self, capped: Floats, beyond: Floats) -> Floats:
        tail = np.float32(_TAIL_WEIGHT) * mean_shift(beyond, self.membership)
        return mean_shift(capped, self.weights) + tail

    def _load(self, values: Floats) -> Floats:
        hits, tails = self.cohort.hits(values), self.scale.tails
        return outlier_load(hits, self.cohort.usual, tails, np.isnan(values), self.membership)


def overall_score(scores: Sequence[Floats], scales: Sequence[LayerScale]) -> Floats:
    """The mean of the layers' scores, with activation positive.

    A layer with no direction, such as mutation, counts only where there is no other.
    """
    used = [place for place, scale in enumerate(scales) if scale.direction != "either"] or range(len(scales))
    signs = np.array([scales[place].sign for place in used], np.float32)
    return mean_over_layers(np.array([scores[place] for place in used]), signs).astype(np.float32)


def overall_burden(layers: Sequence[LayerScores]) -> Floats:
    """(Activation, silencing) x sets x samples, from 0 to 1. NaN where no layer has a gene of the set."""
    is_missing = np.all([np.isnan(each.score) for each in layers], axis=0)
    return np.where(is_missing, np.nan, burden(*sum(each.load for each in layers)))  # type: ignore[misc]


def _split_z(values: Floats, scale: LayerScale, cohort: CohortSpread) -> tuple[Floats, Floats]:
    """Genes x samples: z-scores less their sample's mean, up to the cap and beyond it."""
    # A nearly constant gene must not give a new sample a huge z-score, nor a rare mutation its carrier.
    least = 0.5 if scale.kind == "mutation" else scale.offset / 4
    z = np.subtract(values, cohort.mean[:, None], dtype=np.float32)
    z /= np.maximum(cohort.deviation, least)[:, None].astype(np.float32)
    np.clip(z, -_FURTHEST, _FURTHEST, out=z)
    is_constant = np.isinf(cohort.deviation)
    is_counted = ~(np.isnan(z) | is_constant[:, None])
    counts = np.count_nonzero(is_counted, axis=0)
    # In a small panel, a sample's mean may be the very pathway.
    means = z.sum(axis=0, dtype=float, where=is_counted) / np.where(counts >= MIN_GENES, counts, np.inf)
    z -= means.astype(np.float32)
    z[is_constant] *= 0  # NaN stays
    capped = np.clip(z, -_CAP, _CAP)
    return capped, np.subtract(z, capped, out=z)


def _correlations(z: Floats, membership: csr_array) -> Floats:
    """For each gene of each set, the cosine of its z-scores with the set's sum. 0 for a constant gene."""
    if (is_missing := np.isnan(z)).any():
        z = np.where(is_missing, np.float32(0), z)
    sums = membership @ z
    of_genes, of_sets = (np.fmax(np.sqrt(np.vecdot(each, each)), 1e-9) for each in (z, sums))
    products = np.empty(membership.nnz, np.float32)
    _multiply_members(z, sums, membership.indptr, membership.indices, products)
    products /= of_genes[membership.indices] * np.repeat(of_sets, np.diff(membership.indptr))
    return products


@summing_kernel
def _multiply_members(genes: Floats, sets: Floats, starts: Ints, members: Ints, products: Floats) -> None:
    for row in range(len(sets)):
        for place in range(starts[row], starts[row + 1]):
            gene, product = members[place], np.float32(0)
            for sample in range(genes.shape[1]):
                product += genes[gene, sample] * sets[row, sample]
            products[place] = product
