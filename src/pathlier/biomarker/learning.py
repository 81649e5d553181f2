"""From ranks to voting rules: their pairs, how many of them, and their cut-offs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pathlier.biomarker.comparisons import Comparisons, small_strata_joined
from pathlier.biomarker.options import AUTO_SIZES, Cutoff, RuleOptions
from pathlier.biomarker.ranks import Ranks
from pathlier.biomarker.search import Pairs, is_worth_sharing, side_weights, top_pairs
from pathlier.biomarker.voting import all_tied, cast_votes, tally
from pathlier.data import Design
from pathlier.data.arrays import Floats, Ints
from pathlier.inference.splits import Split, fold_splits
from pathlier.parallel import Jobs, run_chunks, thread_count

type CutoffRule = Literal["majority", "midpoint", "trained", "median"]

NEARLY = 0.02
"""A difference in AUC or concordance that is too small to matter."""

FOLDS = 5

_MIN_PAIRED_PER_CLASS = 300
_LEAST_SPREAD = 1e-3


class Search(NamedTuple):
    """For each target, the most pairs that are tried, and their scores as sizes x all ranked samples."""

    pairs: list[Pairs]
    scores: Floats


class Rule(NamedTuple):
    """One target's pairs and cut-off, with what their training samples looked like.

    Attributes:
        shares: 2 x k: each pair's mean vote where the residuals are negative, and positive.
        scores: Those of the training samples.
    """

    pairs: Pairs
    cutoff: float
    cutoff_rule: CutoffRule
    shares: Floats
    scores: Floats

    @property
    def spread(self) -> float:
        """The SD of the training scores: the unit in which different rules' scores can be compared."""
        return max(float(self.scores.std()), _LEAST_SPREAD)


class HeldOut(NamedTuple):
    """How a test did on held-out folds, as a mean over its targets.

    Attributes:
        value, error: The AUC or concordance, and its standard error.
        gap: The mean score where the residuals are positive, less that where they are negative.
    """

    value: float
    error: float
    gap: float

    @property
    def merit(self) -> tuple[float, float]:
        """What layers are ordered by. One with few samples must do better, and the gap settles a draw."""
        return round(self.value - self.error, 9), self.gap

    def beats(self, other: HeldOut, errors: float) -> bool:
        """Whether it is ahead by enough to matter, and by so many of its standard errors."""
        return self.value - other.value > max(errors * self.error, NEARLY)

    @property
    def can_be_beaten(self) -> bool:
        return self.value < 1 - NEARLY


@dataclass(frozen=True, eq=False)
class Learner:
    """Learns from the samples of `design`, which are the `rows` of `ranks`, and from no others.

    Attributes:
        splits: The folds of `design` that judge each number of pairs.
        preselect: How many features are paired, or None for all.
        searches: Those made so far in these ranks, by their rows. Nested folds ask for the same ones again.
    """

    ranks: Ranks
    rows: Ints
    design: Design
    splits: list[Split]
    options: RuleOptions
    jobs: Jobs
    preselect: int | None = None
    searches: dict[bytes, Search] = field(default_factory=dict)

    @cached_property
    def rules(self) -> list[Rule]:
        """A rule of k pairs for each target, or of as many as score above 0. Empty if a target has none."""
        return self.rules_of(self.k)

    def rules_of(self, k: int) -> list[Rule]:
        """The same for any k up to the largest tried. Top pairs are nested, so one search serves all."""
        found, is_binary = self.search().pairs, self.design.response.measure == "auc"
        if not all(len(pairs.scores) for pairs in found):
            return []
        heads = [pairs.head(k) for pairs in found]
        return [
            fit_rule(pairs, self.votes(pairs, self.rows), side_weights(own), self.options.cutoff, is_binary)
            for pairs, own in zip(heads, self.design.residuals, strict=True)
        ]

    def search(self, among: Ints | None = None) -> Search:
        """The search in these of the design's samples, or in all of them."""
        rows = self.rows if among is None else self.rows[among]
        if (key := rows.tobytes()) not in self.searches:
            residuals = (self.design if among is None else self.design.take(among)).residuals
            k, published = self.sizes[-1], self.options.ties == "published"
            found = top_pairs(
                self.ranks, rows, residuals, k, published=published, jobs=self.jobs, keep=self.n_paired
            )
            everyone = np.arange(len(self.ranks.doubled))
            scores = [_scores_by_size(self.votes(pairs, everyone), self.sizes, rows) for pairs in found]
            self.searches[key] = Search(found, np.array(scores))
        return self.searches[key]

    @property
    def k(self) -> int:
        """The options' k, or else the most pairs that fewer do not clearly beat.

        The most, because on another platform some pairs stop working, and a larger vote outlasts that.
        """
        if self.options.k != "auto":
            return self.options.k
        best = max(self.by_size.values(), key=lambda each: each.value)
        return max(k for k, each in self.by_size.items() if best.value - each.value <= 2 * best.error + 1e-12)

    @property
    def small_k(self) -> int:
        """The fewest pairs that do nearly as well as k."""
        return min(k for k, each in self.by_size.items() if each.value >= self.held_out.value - NEARLY)

    @property
    def held_out(self) -> HeldOut:
        return self.by_size[self.k]

    @cached_property
    def by_size(self) -> dict[int, HeldOut]:
        trained = [train for train, _ in self.splits]
        if is_worth_sharing(self.n_paired, len(self.rows)):
            searches = [self.search(each) for each in trained]
        else:
            searches = run_chunks(Learner.search, self, trained, jobs=thread_count(self.jobs))
        scores = np.empty((*searches[0].scores.shape[:2], len(self.rows)))
        for search, (_, test) in zip(searches, self.splits, strict=True):
            scores[..., test] = search.scores[..., self.rows[test]]
        return dict(zip(self.sizes, judge(self.design, self.splits, scores), strict=True))

    @property
    def sizes(self) -> list[int]:
        """The numbers of pairs to try."""
        if self.options.k != "auto":
            return [self.options.k]
        most = (self.n_paired // 2 - 1) | 1  # the largest odd number of disjoint pairs
        return sorted({min(k, most) for k in AUTO_SIZES})

    @property
    def saw_all_tied(self) -> bool:
        """Whether some training sample had every pair tied."""
        values = np.concatenate([self._values(rule.pairs, self.rows) for rule in self.rules], axis=1)
        return bool((all_tied(values) & ~np.isnan(values.sum(axis=2)).all(axis=1)).any())

    def votes(self, pairs: Pairs, rows: Ints) -> Floats:
        """Samples x pairs."""
        return cast_votes(self._values(pairs, rows), pairs.tie_votes)

    def _values(self, pairs: Pairs, rows: Ints) -> Floats:
        """Samples x pairs x 2. Ranks order two features as their values do."""
        ranks = self.ranks.doubled[rows[:, None, None], pairs.features]
        return np.where(ranks > 0, ranks, np.nan)

    @property
    def n_paired(self) -> int:
        n_features: int = self.ranks.doubled.shape[1]
        if self.preselect is None:
            return n_features
        # Several classes share twice what two groups get, so that the time does not grow with their number.
        share = max(2 * self.preselect // len(self.design.response.targets), _MIN_PAIRED_PER_CLASS)
        return min(n_features, max(min(share, self.preselect), self.options.min_features))


def training_folds(design: Design, seed: int) -> list[Split]:
    return fold_splits(small_strata_joined(design), FOLDS, seed)


def fold_numbers(splits: list[Split], design: Design) -> pd.Series:
    """By sample ID, the fold that holds it out, counted from 1."""
    folds = np.zeros(len(design), np.intp)
    for fold, (_, test) in enumerate(splits, start=1):
        folds[test] = fold
    return pd.Series(folds, design.samples)


def judge(design: Design, splits: list[Split], scores: Floats) -> list[HeldOut]:
    """From held-out scores, as targets x tests x samples, how each test did."""
    figures = []
    compared = Comparisons.of(design, fold_numbers(splits, design).to_numpy())
    for each, own, residuals in zip(compared, scores, design.residuals, strict=True):
        found, sides = each.concordance(own), side_weights(residuals)
        means = np.nan_to_num(own) @ sides.T / np.maximum(sides.sum(axis=1), 1)
        errors = np.nan_to_num(found.error, nan=0.5)
        figures.append([np.nan_to_num(found.value, nan=0.5), errors, means[:, 1] - means[:, 0]])
    return [HeldOut(*each) for each in np.mean(figures, axis=0).T.tolist()]


def fit_rule(pairs: Pairs, votes: Floats, sides: Floats, method: Cutoff, is_binary: bool) -> Rule:
    """`votes` is training samples x pairs, and `sides` the samples' `side_weights`.

    A majority transfers between platforms better than a cut-off fitted to one. But where each pair marks
    only a few cases, or few controls, a majority calls everyone alike. So "auto" keeps it only while it lies
    in the middle third between the groups' mean votes, and otherwise takes their midpoint.
    """
    k, is_cast = votes.shape[1], ~np.isnan(votes)
    shares = (sides @ np.where(is_cast, votes, 0) / (sides @ is_cast)).clip(max=1)
    controls, cases = shares.sum(axis=1).tolist()
    rule: CutoffRule
    cutoff, rule = k / 2, "majority"
    if method == "trained":
        weights = sides[1] * sides[0].sum() - sides[0] * sides[1].sum()
        nearest_first = sorted(np.arange(k) + 0.5, key=lambda each: abs(each - k / 2))
        cutoff = max(nearest_first, key=lambda each: weights @ (tally(votes, each).scores > 0))
        rule = "trained"
    elif method == "auto" and not is_binary:
        cutoff, rule = _halving(np.nanmean(votes[is_cast.any(axis=1)], axis=1) * k), "median"
    elif method == "auto" and abs(k - controls - cases) > (cases - controls) / 3:
        cutoff, rule = round((controls + cases) / 2, 6), "midpoint"
    return Rule(pairs, float(cutoff), rule, shares, tally(votes, cutoff).scores)


def _halving(totals: Floats) -> float:
    """The cut between two totals that comes nearest to halving them, however many are equal."""
    levels, counts = np.unique(totals.round(6), return_counts=True)
    below = np.abs(counts.cumsum() - len(totals) / 2).argmin()
    return round(float(levels[below : below + 2].mean()), 6) if len(levels) > 1 else float(levels[0] / 2)


def _scores_by_size(votes: Floats, sizes: list[int], trained: Ints) -> Floats:
    """Sizes x samples: the share of the first pairs' votes, standardised in the `trained` samples.

    An abstention counts as the mean vote. A sample on which no pair votes is NaN.
    """
    is_used = np.arange(votes.shape[1]) < np.array(sizes)[:, None]
    totals, voting = is_used @ np.nan_to_num(votes).T, is_used @ (1.0 - np.isnan(votes)).T
    means = totals[:, trained].sum(axis=1) / np.maximum(voting[:, trained].sum(axis=1), 1)
    scores = (totals - means[:, None] * voting) / np.maximum(is_used.sum(axis=1, keepdims=True), 1)
    return np.where(
        voting > 0, scores / scores[:, trained].std(axis=1, keepdims=True).clip(_LEAST_SPREAD), np.nan
    )
