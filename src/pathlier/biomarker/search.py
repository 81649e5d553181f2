"""The exact search for the k top scoring pairs that share no feature.

A pair's score is its mean vote where the residuals are positive less that where they are negative, each
sample weighing as much as its residual. For two groups that is the difference between cases and controls.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pathlier.biomarker import kernels
from pathlier.biomarker.kernels import BITS, TILE, Bins, Samples
from pathlier.data.arrays import Floats, Ints
from pathlier.parallel import Jobs, run_chunks, slices, thread_count

_VALUES_PER_CHUNK = 500_000
_WEIGHT_STEPS = 2.0**24
_COMPARISONS_TO_SHARE = 5e9


class Ranks(NamedTuple):
    """Samples x features. A sample's row depends on no other sample, so every fold can share them.

    Attributes:
        doubled: Twice the average rank within the sample, and 0 where missing.
        bins: The rank on a coarse scale, with the flags of `kernels`.
    """

    doubled: Ints
    bins: Ints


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


def rank_within_samples(values: Floats, jobs: Jobs) -> Ranks:
    """Rank each row of samples x features."""
    ranks = Ranks(np.zeros(values.shape, np.int32), np.zeros(values.shape, np.uint8))
    chunks = slices(len(values), max(1, _VALUES_PER_CHUNK // values.shape[1]))
    # The rows are filled in place, so this step stays on local threads.
    run_chunks(_rank_rows, (values, ranks), chunks, jobs=thread_count(jobs))
    return ranks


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
    for own, strengths in zip(
        residuals, kernels.rank_correlations(ranks.doubled, rows, residuals), strict=True
    ):
        # A pair belongs to its earlier feature. With the strongest first, few lose their best partner.
        columns = np.argsort(-np.abs(strengths), kind="stable")[:keep]
        found.append(_search(ranks, rows, columns, side_weights(own), k, published, jobs))
    return found


def is_worth_sharing(n_features: int, n_samples: int) -> bool:
    """Whether one search is large enough to spread over the jobs."""
    return n_features**2 * n_samples > _COMPARISONS_TO_SHARE


def search_memory(n_features: int, n_samples: int) -> int:
    """Bytes that ranking and searching take beyond the values themselves."""
    return 20 * n_features * (n_samples + 2 * kernels.WORD) + 30_000_000


def _search(
    ranks: Ranks, rows: Ints, columns: Ints, sides: Floats, k: int, published: bool, jobs: Jobs
) -> Pairs:
    chosen: Floats = np.empty((0, 4))
    if sides.any(axis=1).all():
        side, members = np.nonzero(sides)
        samples = Samples(
            kernels.by_feature(ranks.doubled, rows[members], columns),
            sides[side, members],
            int((side == 0).sum()),
            published,
        )
        bins = _lay_out(ranks.bins, rows[members], columns, samples)
        jobs = jobs if is_worth_sharing(len(columns), len(rows)) else 1
        highest = run_chunks(_bound_rows, (bins, published), slices(len(columns), TILE), jobs=jobs)
        chosen = kernels.choose_pairs(samples, bins, columns, np.concatenate(highest), k)
    return Pairs(chosen[:, :2].astype(np.intp), chosen[:, 2], chosen[:, 3])


def _lay_out(all_bins: Ints, rows: Ints, columns: Ints, samples: Samples) -> Bins:
    n_tiles = math.ceil(len(columns) / TILE)
    bins = all_bins[rows].take(np.resize(columns, n_tiles * TILE), axis=1)
    blurred, missing = np.zeros((2, 2, n_tiles * TILE), np.float32)
    words, weights, spare = [], [], np.zeros(2, np.float32)
    for side, own in enumerate((slice(0, samples.split), slice(samples.split, None))):
        shares = samples.weights[own] / samples.weights[own].sum()
        # Spare weight loosens the bounds. That costs little while it is small beside a chance score.
        members, held = kernels.fill_words(
            shares, 0.3 * math.sqrt(shares @ shares) * (shares.std() > 0) + 1e-9
        )
        spare[side] = 1 - held @ (members >= 0).sum(axis=1)
        words.append(np.where(members < 0, -1, members + own.start))
        weights.append(held)
        kernels.weigh_doubts(bins[own], shares, blurred[side], missing[side])
    planes = np.zeros((n_tiles, sum(map(len, words)), (BITS + 1) * TILE), np.uint32)
    kernels.slice_bits(bins, np.concatenate(words), planes)
    ceilings = (np.arange(n_tiles * TILE) < len(columns)).astype(np.float32)
    return Bins(
        planes, np.concatenate(weights, dtype=np.float32), len(words[0]), spare, blurred, missing, ceilings
    )


def _bound_rows(shared: tuple[Bins, bool], rows: slice) -> Ints:
    return kernels.bound_rows(*shared, rows.start, rows.stop)


def _rank_rows(shared: tuple[Floats, Ranks], rows: slice) -> None:
    values, ranks = shared
    block = np.array(values[rows], order="C")
    is_missing = np.isnan(block)
    block[is_missing] = np.inf  # NaN would turn off NumPy's vectorised sort
    for row, measured in enumerate((~is_missing).sum(axis=1)):
        order = block[row].argsort()[:measured]
        kernels.rank_sample(block[row], order, ranks.doubled[rows][row], ranks.bins[rows][row])
