"""Labellings to learn from and to be scored on. A row is one labelling on one split, and is one row."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pathlier.data import Design
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.graph.concordance import pair_wins
from pathlier.graph.options import GraphOptions
from pathlier.inference.splits import Split


def nuisance(design: Design, layer: int | None) -> Floats:
    """Samples x indicators of what must not predict the class: the stratum, and which layers were measured.

    Patients who share a batch, or who lack the same layer, are neighbours whatever their biology.
    """
    strata = design.strata[:, None] == np.unique(design.strata)
    partial = design.measured[~design.measured.all(axis=1)] if layer is None else design.measured[:0]
    return np.hstack([strata, partial.T]).astype(np.float64)


def label_offsets(indicators: Floats, train: Ints, labellings: Bools, options: GraphOptions) -> Floats:
    """Labellings x indicators, such that a training label is is_case - offsets @ indicators.

    With one stratum and complete layers, the balanced offset is the share of cases.
    """
    if options.labels == "signs":
        halves = np.linalg.pinv(indicators[train]).sum(axis=1) / 2
        return np.tile(halves, (len(labellings), 1))
    return labellings[:, train] @ np.linalg.pinv(indicators[train], rtol=1e-10).T


def pair_counts(labellings: Bools, split: Split) -> Floats:
    """Each labelling's case-control pairs in the test set, or NaN if either side lacks a class."""
    cases = [labellings[:, side].sum(axis=1) for side in split]
    train, test = (count * (len(side) - count) for count, side in zip(cases, split, strict=True))
    return np.where((train > 0) & (test > 0), test, np.nan)


class SplitLabels:
    """Every labelling on every split, split by split, for the integration or for the samples of one layer.

    Attributes:
        is_case, train, test: Rows x samples.
        values: Rows x samples: the y that spreads over the graph, 0 outside the training set.
        pairs: The case-control pairs among each row's test samples, NaN where it cannot be scored.
    """

    def __init__(
        self,
        design: Design,
        splits: Sequence[Split],
        options: GraphOptions,
        *,
        layer: int | None = None,
        labellings: Bools | None = None,
    ) -> None:
        labellings = design.is_case[None] if labellings is None else labellings
        included = np.ones(len(design), bool) if layer is None else design.measured[layer]
        indicators, shape = nuisance(design, layer), (len(splits), *labellings.shape)
        train, test, labels, pairs = np.zeros(shape, bool), np.zeros(shape, bool), np.zeros(shape), []
        for index, sides in enumerate(splits):
            split = Split(*(side[included[side]] for side in sides))
            train[index][:, split.train] = test[index][:, split.test] = True
            labels[index] = (
                labellings - label_offsets(indicators, split.train, labellings, options) @ indicators.T
            )
            pairs.append(pair_counts(labellings, split))
        self.train, self.test = train.reshape(-1, len(design)), test.reshape(-1, len(design))
        # Twice the residual is +1 and -1 for signs. Rounding removes what least squares leaves of a zero.
        self.values = (2 * labels * train).round(10).reshape(self.train.shape).astype(options.precision)
        self.is_case, self.pairs = np.tile(labellings, (len(splits), 1)), np.concatenate(pairs)
        self._patients, self._call_rule = design.patients, options.call_rule

    def __len__(self) -> int:
        return len(self.values)

    def aucs(self, scores: Floats) -> Floats:
        """Each row's AUC on its test samples."""
        tested = self._tested.pick(scores)
        # Scores are sums of both signs, so their rounding error is that of somewhat larger numbers.
        summed = 4 * np.abs(np.nan_to_num(tested)).max()
        return pair_wins(tested, self._tested_cases, summed) / self.pairs

    def decision(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each row's threshold, and +1 or -1 for the side of it that is called a case."""
        case, control = (picker.medians(scores) for picker in self._trained)
        side = np.sign(case - control) if self._call_rule == "median" else np.ones(len(self))
        return (case + control) / 2, side

    def calls(self, scores: Floats) -> Bools:
        """Rows x samples: whether the sample is called a case. A tie is a case."""
        threshold, side = self.decision(scores)
        return (scores - threshold[:, None]) * side[:, None] >= 0

    def accuracies(self, calls: Bools) -> tuple[Floats, Floats]:
        """Each row's accuracy and balanced accuracy on its test samples."""
        right, usable = calls == self.is_case, self.pairs / self.pairs
        classes = self.test & self.is_case, self.test & ~self.is_case
        hits = np.array([np.count_nonzero(right & members, axis=1) for members in classes])
        sizes = np.array([np.count_nonzero(members, axis=1) for members in classes]) * usable
        return hits.sum(axis=0) / sizes.sum(axis=0), (hits / sizes).mean(axis=0)

    def agreement(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each row's correlation of scores with training labels, and the scores standardised there."""
        centred = scores - self._training_mean(scores)
        spread = np.sqrt(self._training_mean(centred**2))
        standard = centred / np.where(spread > 1e-6 * np.abs(scores).max(axis=1)[:, None], spread, np.inf)
        return (standard * self._unit_labels).sum(axis=1), standard

    @cached_property
    def same_patient(self) -> tuple[Ints, Ints]:
        """The rows and columns of all pairs of samples from one patient, the diagonal included."""
        rows, columns = np.nonzero(self._patients[:, None] == self._patients)
        return rows, columns

    @cached_property
    def recentring(self) -> Floats:
        """Rows x samples: what every other label gains when this patient leaves the training set.

        Without it, leaving a case out tips the rest towards controls, and held-out scores oppose the truth.
        """
        own = np.zeros((self._patients.max() + 1, len(self), 2))
        np.add.at(own, self._patients, np.array([self._centred_labels, self.train]).T)
        labels, samples = own[self._patients].T
        shift: Floats = labels / np.maximum(self._training_size - samples, 1)
        return np.ascontiguousarray(shift, self.values.dtype)

    def _training_mean(self, values: Floats) -> Floats:
        mean: Floats = (values * self.train).sum(axis=1, keepdims=True) / self._training_size
        return mean

    @cached_property
    def _training_size(self) -> Floats:
        size: Floats = np.maximum(self.train.sum(axis=1, keepdims=True), 1).astype(self.values.dtype)
        return size

    @cached_property
    def _centred_labels(self) -> Floats:
        return np.where(self.train, self.values - self._training_mean(self.values), 0)

    @cached_property
    def _unit_labels(self) -> Floats:
        spread = np.sqrt(self._training_mean(self._centred_labels**2))
        return self._centred_labels / np.where(spread > 0, spread * self._training_size, np.inf)

    @cached_property
    def _tested(self) -> _Picker:
        return _Picker(self.test)

    @cached_property
    def _tested_cases(self) -> Bools:
        return self._tested.pick(self.is_case.astype(float)) > 0

    @cached_property
    def _trained(self) -> tuple[_Picker, _Picker]:
        return _Picker(self.train & self.is_case), _Picker(self.train & ~self.is_case)


class _Picker:
    """Takes each row's chosen samples out of rows x samples, into a column padded with NaN."""

    def __init__(self, chosen: Bools) -> None:
        self._counts, self._rows = chosen.sum(axis=1), np.arange(len(chosen))
        first = np.argsort(~chosen, axis=1, kind="stable")[:, : max(self._counts.max(), 1)]
        self._cells = np.ascontiguousarray(first.T + self._rows * chosen.shape[1])
        self._padding = np.flatnonzero(np.arange(len(self._cells))[:, None] >= self._counts)

    def pick(self, values: Floats) -> Floats:
        picked = values.take(self._cells)
        picked.ravel()[self._padding] = np.nan
        return picked

    def medians(self, values: Floats) -> Floats:
        ordered = np.sort(self.pick(values), axis=0)
        lower, upper = (ordered[middle // 2, self._rows] for middle in (self._counts - 1, self._counts))
        medians: Floats = (lower + upper) / 2
        return medians


def mean_over_splits(values: Floats, axis: int = -1) -> Floats:
    """The mean over the splits that could be scored, or NaN if none could."""
    counts = np.count_nonzero(~np.isnan(values), axis=axis)
    mean: Floats = np.nansum(values, axis=axis) / np.where(counts > 0, counts, np.nan)
    return mean
