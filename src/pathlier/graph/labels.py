"""The labels that spread over a graph in each split, and how well the scores order the test patients."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathlier.data import ComparablePairs, Design
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.base import Target
from pathlier.data.outcomes.regression import linear_fit, with_bends
from pathlier.graph.options import GraphOptions
from pathlier.inference.concordance import pair_wins
from pathlier.inference.splits import Split


class Tally(NamedTuple):
    """... x samples: each sample's pairs that the scores put in the right order, and all its pairs."""

    wins: Floats
    counts: Floats

    @classmethod
    def of(cls, scores: Floats, pairs: Sequence[ComparablePairs]) -> Tally:
        """`scores` is targets x ... x samples. Identical patients tie, whatever the solver's last digits."""
        # In double precision a Gaussian kernel's scores span hundreds of orders of magnitude.
        largest = np.fmax.reduce(np.abs(scores), axis=None, initial=0)
        tolerance = (4e-6 * float(largest), 0.0) if scores.dtype == np.float32 else (0.0, 3e-12)
        wins, counts = zip(
            *(pair_wins(*each, tolerance) for each in zip(scores, pairs, strict=True)), strict=True
        )
        return cls(np.array(wins), np.array(counts))

    @property
    def concordance(self) -> Floats:
        """NaN where no pair was compared."""
        counts = self.counts.sum(axis=-1)
        value: Floats = self.wins.sum(axis=-1) / np.where(counts > 0, counts, np.nan)
        return value

    def pooled(self) -> Tally:
        """Summed over the splits, which are the axis before the samples."""
        return Tally(self.wins.sum(axis=-2), self.counts.sum(axis=-2))

    def influence(self, patients: Ints) -> Floats:
        """Targets x patients: how far each moves the concordance. Its norm is the jackknife's error."""
        shares = (
            (self.wins - self.concordance[:, None] * self.counts)
            * 2
            / self.counts.sum(axis=1)[:, None].clip(1)
        )
        return np.array([np.bincount(patients, row) for row in shares], np.float32)


class SplitLabels:
    """A row for each target and split, target by target.

    Args:
        gaps: Samples x indicators of which layers or genes were not measured. Patients who share a gap are
            neighbours whatever their biology, so the labels are made to say nothing of it.
        included: The samples to use, such as those of one layer. By default all.
        targets: By default the design's own.

    Attributes:
        train, test: Rows x samples.
        values: Rows x samples: the y that spreads over the graph. It is computed from the training patients
            alone, and is 0 for all others.
        is_scored: Whether a row has pairs to compare on both sides of its split.
    """

    def __init__(
        self,
        design: Design,
        splits: Sequence[Split],
        options: GraphOptions,
        gaps: Floats,
        *,
        included: Bools | None = None,
        targets: Sequence[Target] = (),
    ) -> None:
        targets = targets or design.response.targets
        included = np.ones(len(design), bool) if included is None else included
        self.patients, self.pairs = design.patients, compared_pairs(design, targets, options)
        self.shape = len(targets), len(splits), len(design)
        sides, values = np.zeros((2, *self.shape), bool), np.zeros(self.shape)
        is_scored = np.zeros(self.shape[:2], bool)
        for index, split in enumerate(splits):
            train, test = (side[included[side]] for side in split)
            sides[0][:, index, train] = sides[1][:, index, test] = True
            is_scored[:, index] = [has_pairs(each, train) and has_pairs(each, test) for each in self.pairs]
            if options.labels == "signs":
                values[:, index, train] = [2.0 * each.observed[train] - 1 for each in self.pairs]
            elif len(train):
                # Twice the residual is +1 and -1 for two groups of equal size, as in the paper.
                values[:, index, train] = 2 * residuals(design, targets, gaps, train)
        self.train, self.test = sides.reshape(2, is_scored.size, len(design))
        self.values = values.reshape(self.train.shape).astype(options.precision)
        self.is_scored = is_scored.ravel()
        self._hidden = np.where(self.test & self.is_scored[:, None], 0, np.nan).astype(options.precision)

    def __len__(self) -> int:
        return len(self.values)

    def tally(self, scores: Floats) -> Tally:
        """Targets x splits x samples: the pairs among each row's test samples."""
        return Tally.of((scores + self._hidden).reshape(self.shape), self.pairs)

    def agreement(self, scores: Floats) -> Floats:
        """Each row's correlation of the scores with the labels, among the training samples."""
        centred = (scores - self._training_mean(scores)) * self.train
        spread = np.sqrt(self._training_mean(centred**2))
        standard = centred / np.where(spread > 1e-6 * np.abs(scores).max(axis=1)[:, None], spread, np.inf)
        correlations: Floats = np.vecdot(standard, self.unit_values) / np.sqrt(self._training_size[:, 0])
        return correlations

    @cached_property
    def centred_values(self) -> Floats:
        return np.where(self.train, self.values - self._training_mean(self.values), 0)

    @cached_property
    def unit_values(self) -> Floats:
        """The labels with mean 0 and length 1."""
        lengths = np.linalg.norm(self.centred_values, axis=1, keepdims=True)
        return self.centred_values / np.where(lengths > 0, lengths, np.inf)

    @cached_property
    def recentring(self) -> Floats:
        """Rows x samples: what every other label gains when this patient leaves the training set."""
        return recentring(self.centred_values, self.train, self.patients)

    def _training_mean(self, values: Floats) -> Floats:
        mean: Floats = (values * self.train).sum(axis=1, keepdims=True) / self._training_size
        return mean

    @cached_property
    def _training_size(self) -> Floats:
        size: Floats = np.maximum(self.train.sum(axis=1, keepdims=True), 1).astype(self.values.dtype)
        return size


def residuals(design: Design, targets: Sequence[Target], gaps: Floats, rows: Ints) -> Floats:
    """Targets x `rows`: the outcome less what covariates, strata and gaps explain, from those rows alone."""
    covariates, strata = with_bends(design.covariates[rows]), design.strata[rows]
    values = np.array([target.take(rows).residuals(covariates, strata) for target in targets])
    if gaps.size:
        values = linear_fit(values.T, np.hstack([covariates, gaps[rows]]), strata)[1].T
    return values.round(10)  # removes what least squares leaves of a zero


def compared_pairs(design: Design, targets: Sequence[Target], options: GraphOptions) -> list[ComparablePairs]:
    """Pairs within a stratum. All pairs where the labels ignore strata, or no stratum has any."""
    within = options.is_adjusted and all(has_pairs(each, np.arange(len(design))) for each in design.pairs)
    return [target.pairs(design.strata * within) for target in targets]


def has_pairs(pairs: ComparablePairs, rows: Ints) -> bool:
    levels, observed, groups = pairs.take(rows)
    lowest = np.full(groups.max(initial=0) + 1, levels.max(initial=0))
    np.minimum.at(lowest, groups, levels)
    return bool((observed & (levels > lowest[groups])).any())


def recentring(labels: Floats, is_labelled: Bools, patients: Ints) -> Floats:
    """Rows x samples: what the other centred labels gain when each sample's patient loses her label.

    Without it, leaving a case out tips the rest towards controls, and held-out scores oppose the truth.
    """
    others = is_labelled.sum(axis=1, keepdims=True) - patient_totals(is_labelled.astype(float), patients)
    shifts: Floats = patient_totals(labels, patients) / np.maximum(others, 1).astype(labels.dtype)
    return shifts


def patient_totals(values: Floats, patients: Ints) -> Floats:
    """Rows x samples: the sum over each sample's patient."""
    if np.bincount(patients).max() == 1:
        return values
    return np.array([np.bincount(patients, row) for row in values], values.dtype)[:, patients]


def mean_over_splits(values: Floats) -> Floats:
    """The mean over the last axis of the splits that could be scored, or NaN if none could."""
    counts = np.count_nonzero(~np.isnan(values), axis=-1)
    mean: Floats = np.nansum(values, axis=-1) / np.where(counts > 0, counts, np.nan)
    return mean
