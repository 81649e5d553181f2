"""How often a score puts two comparable samples in the right order. For two groups, this is the AUC."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, stdtrit

from pathlier.compiled import kernel
from pathlier.data import ComparablePairs
from pathlier.data.arrays import Bools, Floats, Ints

# With fewer degrees of freedom, intervals near 1 get much wider and cover no better.
_LEAST_FREEDOM = 5


class Concordance(NamedTuple):
    """An entry for each row of scores. `value` and `error` are NaN where no pair can be compared.

    `freedom` is Satterthwaite's for the error. It is small where few patients make the discordant pairs.
    """

    value: Floats
    error: Floats
    n_pairs: Floats
    freedom: Floats

    def limits(self) -> tuple[Floats, Floats]:
        """The 95% interval, on the logit scale. It has width even where every pair is in order."""
        margin = 0.5 / (self.n_pairs + 1)
        value = np.clip(self.value, margin, 1 - margin)
        # Near 0 and 1 the jackknife sees almost no variation, though one more sample could add some.
        least = 1 / np.sqrt(self.n_pairs * value * (1 - value) + 1e-300)
        reach = stdtrit(np.maximum(self.freedom, _LEAST_FREEDOM), 0.975) * np.fmax(
            self.error / (value * (1 - value)), least
        )
        log_odds = np.log(value / (1 - value))
        low, high = (expit(log_odds + side * reach) for side in (-1, 1))
        return np.minimum(low, self.value), np.maximum(high, self.value)


def concordance(
    scores: Floats, pairs: ComparablePairs, patients: Ints | None = None, *, across_patients: bool = False
) -> Concordance:
    """The concordance of each row of `scores` (... x samples), as R's `survival::concordance` gives it.

    A tie counts half, every pair weighs the same, and a sample whose score is NaN is in no pair. The error is
    the infinitesimal jackknife's, over `patients`. `across_patients` leaves out pairs within a patient.
    """
    wins, counts = pair_wins(scores, pairs)
    if patients is not None:
        if across_patients:
            own_wins, own_counts = pair_wins(scores, pairs.within(patients))
            wins, counts = wins - own_wins, counts - own_counts
        order = np.argsort(patients, kind="stable")
        starts = np.unique(patients[order], return_index=True)[1]
        wins, counts = (np.add.reduceat(each[..., order], starts, axis=-1) for each in (wins, counts))
    n_pairs = counts.sum(axis=-1) / 2
    known = np.where(n_pairs > 0, n_pairs, np.nan)
    value = wins.sum(axis=-1) / 2 / known
    squares = (wins - value[..., None] * counts) ** 2
    freedom = (2 * squares.sum(axis=-1) ** 2 + 1e-9) / ((squares**2).sum(axis=-1) + 1e-10)
    return Concordance(value, np.sqrt(squares.sum(axis=-1)) / known, n_pairs, freedom)


def pair_wins(
    scores: Floats, pairs: ComparablePairs, tolerance: tuple[float, float] = (0.0, 0.0)
) -> tuple[Floats, Floats]:
    """For each sample, its pairs that are in the right order, and all its pairs. Shaped as `scores`.

    Scores tie if they are within the absolute or the relative `tolerance`.
    """
    order = np.lexsort((pairs.levels, pairs.groups))
    rows = scores.reshape(math.prod(scores.shape[:-1]), len(order))
    known, present, sizes = _pack(np.ascontiguousarray(rows, np.float64), order)
    ascending, (wins, counts) = (
        np.argsort(known[:, : sizes.max(initial=0)], axis=1),
        np.zeros((2, *rows.shape)),
    )
    levels, groups = (each.astype(np.int64) for each in (pairs.levels, pairs.groups))
    _count_pairs(known, ascending, present, sizes, levels, pairs.observed, groups, *tolerance, wins, counts)
    return wins.reshape(scores.shape), counts.reshape(scores.shape)


@kernel
def _pack(scores: Floats, order: Ints) -> tuple[Floats, Ints, Ints]:
    """Each row's scores that are not NaN, in this order and padded with infinity; their samples; how many."""
    known, present = np.empty(scores.shape), np.empty(scores.shape, np.int32)
    sizes, largest = np.empty(len(scores), np.int64), np.finfo(np.float64).max
    for row in range(len(scores)):
        n = 0
        for sample in order:
            known[row, n], present[row, n] = min(scores[row, sample], largest), sample
            n += not np.isnan(scores[row, sample])
        known[row, n:], sizes[row] = np.inf, n
    return known, present, sizes


@kernel
def _count_pairs(
    scores: Floats,
    ascending: Ints,
    present: Ints,
    sizes: Ints,
    levels: Ints,
    observed: Bools,
    groups: Ints,
    absolute: float,
    relative: float,
    wins: Floats,
    counts: Floats,
) -> None:
    """Rows come packed, by group and level. A Fenwick tree counts the partners' scores below each one."""
    ranks = np.empty(len(levels), np.int64)
    tree, tied = np.zeros(len(levels) + 1, np.int32), np.zeros(len(levels) + 1, np.int32)
    for row in range(len(scores)):
        samples, n, rank, last = present[row], sizes[row], 0, np.nan
        for place in ascending[row, :n]:
            score = scores[row, place]
            rank += not (score == last or score - last <= absolute + relative * abs(last))
            ranks[place], last = rank, score
        # Upwards, an observed sample meets lower levels. Downwards, any meets the observed higher ones.
        for first, step in ((0, 1), (n - 1, -1)):
            entered, waiting = 0, first
            for place in range(first, first + n * step, step):
                sample = samples[place]
                if place == first or groups[sample] != groups[samples[waiting]]:
                    entered, waiting = 0, place
                    tree[: rank + 1], tied[: rank + 1] = 0, 0
                while levels[samples[waiting]] != levels[sample]:
                    if step > 0 or observed[samples[waiting]]:
                        node = ranks[waiting]
                        entered, tied[node] = entered + 1, tied[node] + 1
                        while node <= rank:
                            tree[node] += 1
                            node += node & -node
                    waiting += step
                if entered and (step < 0 or observed[sample]):
                    node, below = ranks[place] - 1, 0
                    while node > 0:
                        below += tree[node]
                        node -= node & -node
                    beaten = below + tied[ranks[place]] / 2
                    wins[row, sample] += beaten if step > 0 else entered - beaten
                    counts[row, sample] += entered
