"""From ranks to a voting rule: its pairs, how many of them, and its cut-off."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathlier.biomarker.comparisons import Comparisons, balanced_samples, small_strata_joined
from pathlier.biomarker.options import Cutoff, RuleOptions
from pathlier.biomarker.search import Pairs, Ranks, top_pairs
from pathlier.biomarker.voting import all_tied, cast_votes, tally
from pathlier.data import Design
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.inference.intervals import auc_error
from pathlier.inference.splits import Split, fold_splits
from pathlier.parallel import Jobs

AUTO_MAX_PAIRS = 25
_FOLDS = 5


class Rule(NamedTuple):
    """Pairs and a cut-off, with what their training samples looked like.

    Attributes:
        shares: k x 2: each pair's mean vote in the controls and in the cases.
        spread: The standard deviation of the scores. Divided by it, different rules' scores are comparable.
        saw_all_tied: Whether some sample had every pair tied.
    """

    pairs: Pairs
    cutoff: float
    shares: Floats
    spread: float
    saw_all_tied: bool


class HeldOutAuc(NamedTuple):
    """How one number of pairs did on held-out folds.

    Attributes:
        gap: The cases' mean score less the controls'.
    """

    k: int
    auc: float
    error: float
    gap: float

    @property
    def merit(self) -> tuple[float, float]:
        """What layers are compared by. One with few samples must do better, and the gap settles a draw."""
        return round(self.auc - self.error, 9), self.gap


@dataclass(frozen=True)
class Learner:
    """Learns from the samples of `design`, which are the `rows` of `ranks`, and from no others."""

    ranks: Ranks
    rows: Ints
    design: Design
    options: RuleOptions
    seed: int
    jobs: Jobs

    def rule(self, k: int) -> Rule | None:
        """The rule of the top k pairs, or of as many as score above 0. None if none does."""
        everyone = np.arange(len(self.rows))
        samples = balanced_samples(self.design, everyone)
        if not len(samples) or not len((pairs := self._search(samples, k)).scores):
            return None
        values, is_case = self._values(everyone, pairs), self.design.is_case[samples]
        votes = cast_votes(values[samples], pairs.tie_votes)
        cutoff = choose_cutoff(votes, is_case, self.options.cutoff)
        shares = np.column_stack([np.nanmean(votes[side], axis=0) for side in (~is_case, is_case)])
        saw_all_tied = (all_tied(values) & ~np.isnan(values.sum(axis=2)).all(axis=1)).any()
        return Rule(pairs, cutoff, shares, _spread(votes, cutoff), bool(saw_all_tied))

    def held_out_auc(self) -> HeldOutAuc:
        """Cross-validate the options' k, or else the largest odd k within a standard error of the best.

        The largest, because on another platform some pairs stop working, and a larger vote outlasts that.
        """
        most = min(AUTO_MAX_PAIRS, self.ranks.doubled.shape[1] // 2)
        sizes = list(range(1, most + 1, 2)) if self.options.k == "auto" else [self.options.k]
        scores, folds = self._held_out_scores(sizes)
        is_case, compared = self.design.is_case, Comparisons.of(self.design, folds)
        weights, (cases, controls) = compared.weights(), np.maximum(compared.sizes(), 1).tolist()
        aucs = []
        for k, row in zip(sizes, scores, strict=True):
            known, weighted = ~np.isnan(row), np.nan_to_num(row) * weights
            area = compared.take(known).auc(row[known])
            area = 0.5 if math.isnan(area) else area
            gap = weighted[is_case].mean() - weighted[~is_case].mean()
            aucs.append(HeldOutAuc(k, area, auc_error(area, cases, controls), gap))
        best = max(aucs, key=lambda each: each.auc)
        return [each for each in aucs if each.auc >= best.auc - best.error - 1e-12][-1]

    def _held_out_scores(self, sizes: list[int]) -> tuple[Floats, Ints]:
        """Sizes x samples, and each sample's fold. Top pairs are nested, so one search serves all sizes."""
        scores, folds = np.full((len(sizes), len(self.rows)), np.nan), np.zeros(len(self.rows), np.intp)
        for fold, (others, test) in enumerate(training_folds(self.design, self.seed)):
            train = balanced_samples(self.design, others)
            folds[test], is_case = fold, self.design.is_case[train]
            if is_case.all() or not is_case.any():
                continue
            pairs = self._search(train, sizes[-1])
            seen, unseen = (cast_votes(self._values(side, pairs), pairs.tie_votes) for side in (train, test))
            for row, k in enumerate(sizes if len(pairs.scores) else []):
                cutoff = choose_cutoff(seen[:, :k], is_case, self.options.cutoff)
                held_out = tally(unseen[:, :k], cutoff)
                scaled = held_out.scores / _spread(seen[:, :k], cutoff)
                scores[row, test] = np.where(held_out.voting > 0, scaled, np.nan)
        return scores, folds

    def _search(self, samples: Ints, k: int) -> Pairs:
        published, is_case = self.options.ties == "published", self.design.is_case[samples]
        return top_pairs(self.ranks, self.rows[samples], is_case, k, published=published, jobs=self.jobs)

    def _values(self, samples: Ints, pairs: Pairs) -> Floats:
        """Samples x pairs x 2. Ranks order two features as their values do."""
        ranks = self.ranks.doubled[self.rows[samples, None, None], pairs.features]
        return np.where(ranks > 0, ranks, np.nan)


def training_folds(design: Design, seed: int) -> list[Split]:
    return fold_splits(small_strata_joined(design), _FOLDS, seed)


def choose_cutoff(pair_votes: Floats, is_case: Bools, method: Cutoff) -> float:
    """More votes than this call a case. `pair_votes` is training samples x pairs.

    A majority transfers between platforms better than a cut-off fitted to one. But where each pair marks
    only a few cases, or few controls, a majority calls everyone alike. So "auto" keeps it only while it lies
    in the middle third between the classes' mean votes, and otherwise takes their midpoint.
    """
    k = pair_votes.shape[1]
    majority: float = k / 2
    if method == "majority":
        return majority
    if method == "trained":
        nearest_first = sorted((votes + 0.5 for votes in range(k)), key=lambda cutoff: abs(cutoff - majority))
        weights = np.where(is_case, (~is_case).sum(), -is_case.sum())
        return float(max(nearest_first, key=lambda cutoff: weights @ (tally(pair_votes, cutoff).scores > 0)))
    controls, cases = (float(np.nanmean(pair_votes[side], axis=0).sum()) for side in (~is_case, is_case))
    midpoint = (controls + cases) / 2
    return majority if abs(majority - midpoint) <= (cases - controls) / 6 else round(midpoint, 6)


def _spread(pair_votes: Floats, cutoff: float) -> float:
    return max(float(tally(pair_votes, cutoff).scores.std()), 1e-3)
