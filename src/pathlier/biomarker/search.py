"""The exact search for the k top scoring pairs that share no feature.

A pair's score is its mean vote where the residuals are positive less that where they are negative, each
sample weighing as much as its residual. For two groups that is the difference between cases and controls.
"""

from typing import NamedTuple

import numpy as np

from pathlier.biomarker.kernels import bound_rows, choose_pairs
from pathlier.biomarker.layout import TILE, WORD, Bins, lay_out
from pathlier.biomarker.ranks import Ranks, rank_correlations
from pathlier.data.arrays import Floats, Ints
from pathlier.parallel import Jobs, run_chunks, slices

_WEIGHT_STEPS = 2.0**24
_COMPARISONS_TO_SHARE = 5e9


class Pairs(NamedTuple):
    """Pairs, best first.

    Attributes:
        features: k x 2 columns. The first being below the second is a vote for a positive residual.
        tie_votes: What equal values vote.
    """

    features: Ints
    tie_votes: Floats
    scores: Floats

    def head(self, k: int) -> Pairs:
        return Pairs(self.features[:k], self.tie_votes[:k], self.scores[:k])


def side_weights(residuals: Floats) -> Floats:
    """2 x samples: the weights of the negative and of the positive side. The heaviest of each is 1."""
    sides = np.array([-residuals, residuals])
    sides[sides < 1e-9] = 0
    steps: Floats = np.rint(sides / sides.max(axis=1, keepdims=True, initial=1e-9) * _WEIGHT_STEPS)
    return steps / _WEIGHT_STEPS


def top_pairs(
    ranks: Ranks,
    rows: Ints,
    residuals: Floats,
    k: int,
    *,
    published: bool,
    jobs: Jobs,
    keep: int | None = None,
) -> list[Pairs]:
    """For each target's residuals in these rows, the top k pairs; fewer if no more score above 0.

    Only the `keep` features whose ranks correlate most with the residuals are paired, or all of them. Equal
    scores are ordered by the difference between the sides in mean rank difference, then by column.
    """
    found = []
    for own, strengths in zip(residuals, rank_correlations(ranks.doubled, rows, residuals), strict=True):
        # A pair belongs to its earlier feature. With the strongest first, few lose their best partner.
        columns = np.argsort(-np.abs(strengths), kind="stable")[:keep]
        found.append(_search(ranks, rows, columns, side_weights(own), k, published, jobs))
    return found


def is_worth_sharing(n_features: int, n_samples: int) -> bool:
    """Whether one search is large enough to spread over the jobs."""
    return n_features**2 * n_samples > _COMPARISONS_TO_SHARE


def search_memory(n_features: int, n_samples: int) -> int:
    """Bytes that ranking and searching take beyond the values themselves."""
    return 20 * n_features * (n_samples + 2 * WORD) + 30_000_000


def _search(
    ranks: Ranks, rows: Ints, columns: Ints, sides: Floats, k: int, published: bool, jobs: Jobs
) -> Pairs:
    chosen: Floats = np.empty((0, 4))
    if sides.any(axis=1).all():
        samples, bins = lay_out(ranks, rows, columns, sides, published)
        jobs = jobs if is_worth_sharing(len(columns), len(rows)) else 1
        highest = run_chunks(_bound_rows, (bins, published), slices(len(columns), TILE), jobs=jobs)
        chosen = choose_pairs(samples, bins, columns, np.concatenate(highest), k)
    return Pairs(chosen[:, :2].astype(np.intp), chosen[:, 2], chosen[:, 3])


def _bound_rows(shared: tuple[Bins, bool], rows: slice) -> Ints:
    return bound_rows(*shared, rows.start, rows.stop)
