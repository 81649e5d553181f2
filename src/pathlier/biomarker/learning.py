"""From ranks to voting rules: their pairs, how many of them, and their cut-offs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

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

_FOLDS = 5
_LEAST_SHARE = 300


class Found(NamedTuple):
    """One target's top pairs, with the training samples' votes (samples x pairs) and `side_weights`."""

    pairs: Pairs
    votes: Floats
    sides: Floats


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
        """Divided by it, different rules' scores are comparable."""
        return max(float(self.scores.std()), 1e-3)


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
        preselect: How many features are paired, or None for all.
    """

    ranks: Ranks
    rows: Ints
    design: Design
    options: RuleOptions
    seed: int
    jobs: Jobs
    preselect: int | None = None

    @cached_property
    def rules(self) -> list[Rule]:
        """A rule of k pairs for each target, or of as many as score above 0. Empty if a target has none."""
        return self.rules_of(self.k)

    def rules_of(self, k: int, found: list[Found] | None = None) -> list[Rule]:
        """The same for any k up to the largest tried. Top pairs are nested, so one `search` serves all."""
        found, is_binary = found or self._found, self.design.response.measure == "auc"
        if not all(len(each.pairs.scores) for each in found):
            return []
        return [
            fit_rule(pairs.head(k), votes[:, :k], sides, self.options.cutoff, is_binary)
            for pairs, votes, sides in found
        ]

    def search(self) -> list[Found]:
        """For each target, the most pairs that are tried."""
        residuals, k, published = self.design.residuals, self.sizes[-1], self.options.ties == "published"
        best = top_pairs(
            self.ranks, self.rows, residuals, k, published=published, jobs=self.jobs, keep=self.n_paired
        )
        return [
            Found(pairs, self.votes(pairs, self.rows), side_weights(own))
            for pairs, own in zip(best, residuals, strict=True)
        ]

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
        splits = training_folds(self.design, self.seed)
        if is_worth_sharing(self.n_paired, len(self.rows)):
            parts = [_held_out_scores(self, split) for split in splits]
        else:
            parts = run_chunks(_held_out_scores, self, splits, jobs=thread_count(self.jobs))
        scores = np.empty((*parts[0].shape[:2], len(self.rows)))
        for part, (_, test) in zip(parts, splits, strict=True):
            scores[..., test] = part
        return dict(zip(self.sizes, judge(self.design, splits, scores), strict=True))

    @property
    def sizes(self) -> list[int]:
        """The numbers of pairs to try."""
        if self.options.k != "auto":
            return [self.options.k]
        most = (self.n_paired // 2 - 1) | 1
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
        share = min(
            self.preselect, max(2 * self.preselect // len(self.design.response.targets), _LEAST_SHARE)
        )
        return min(n_features, max(share, self.options.min_features))

    @cached_property
    def _found(self) -> list[Found]:
        return self.search()


def training_folds(design: Design, seed: int) -> list[Split]:
    return fold_splits(small_strata_joined(design), _FOLDS, seed)


def fold_numbers(splits: list[Split], n_samples: int) -> Ints:
    """The fold that holds out each sample, counted from 1."""
    folds = np.zeros(n_samples, np.intp)
    for fold, (_, test) in enumerate(splits, start=1):
        folds[test] = fold
    return folds


def judge(design: Design, splits: list[Split], scores: Floats) -> list[HeldOut]:
    """From held-out scores, as targets x tests x samples, how each test did."""
    figures = []
    compared = Comparisons.of(design, fold_numbers(splits, len(design)))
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
        cutoff, rule = (
            max(nearest_first, key=lambda each: weights @ (tally(votes, each).scores > 0)),
            "trained",
        )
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


def _held_out_scores(learner: Learner, split: Split) -> Floats:
    """Targets x sizes x held-out samples, in units of each rule's spread. NaN where no pair votes."""
    fold = replace(learner, rows=learner.rows[split.train], design=learner.design.take(split.train))
    scores = np.full((len(learner.design.residuals), len(learner.sizes), len(split.test)), np.nan)
    found = fold.search()
    votes = [fold.votes(each.pairs, learner.rows[split.test]) for each in found]
    for size, k in enumerate(learner.sizes):
        for target, rule in enumerate(fold.rules_of(k, found)):
            held_out = tally(votes[target][:, :k], rule.cutoff)
            scores[target, size] = np.where(held_out.voting > 0, held_out.scores / rule.spread, np.nan)
    return scores
