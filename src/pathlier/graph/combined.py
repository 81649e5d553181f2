"""One model over many pathways: a weighted vote of every pathway's graph in every layer.

A graph's weight is the squared z of the correlation between its held-out scores and the labels, among the
training patients, or 0 if that is negative. Each split has its own weights and threshold, so its test
patients choose nothing. A weight depends on no other graph, so the vote is summed as pathways stream past.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.intervals import corrected_limits
from pathlier.graph.labels import SplitLabels, mean_over_splits
from pathlier.graph.propagation import Propagation
from pathlier.inference.intervals import auc_interval


class CombinedModel:
    """The vote so far.

    Attributes:
        votes: Layers x splits x samples: the weighted sum of standardised scores.
        weights: For each pathway added, layers x splits.
    """

    def __init__(self, inputs: GraphInputs) -> None:
        self.votes = np.zeros((len(inputs.layers), *inputs.labels.values.shape))
        self.weights: list[Floats] = []

    def add(self, fits: Mapping[int, Propagation], layer_labels: Sequence[SplitLabels]) -> None:
        """Add one pathway, given the fit of each layer that covers it."""
        weights = np.zeros(self.votes.shape[:2])
        for layer, fit in fits.items():
            labels = layer_labels[layer]
            correlations, standard = labels.agreement(fit.held_out)
            weights[layer] = np.maximum(correlations, 0) ** 2 * labels.train.sum(axis=1)
            self.votes[layer] += weights[layer][:, None] * standard * (labels.train | labels.test)
        self.weights.append(weights)

    def merge(self, other: CombinedModel) -> None:
        self.votes += other.votes
        self.weights += other.weights

    def tables(self, inputs: GraphInputs, names: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The model's test performance, and each pathway's contribution. Both are empty with no pathway."""
        layers, labels, precision = inputs.design.layers, inputs.labels, inputs.options.precision
        weights = np.reshape(self.weights, (-1, *self.votes.shape[:2]))
        totals = weights.sum(axis=(0, 1))
        shares = (weights / np.where(totals > 0, totals, 1)).sum(axis=2) / max(np.count_nonzero(totals), 1)
        columns = [f"contribution_{layer}" for layer in layers]
        contributions = pd.DataFrame(shares, columns=columns)
        contributions.insert(0, "contribution", shares.sum(axis=1))
        contributions.insert(0, "pathway", names[: len(shares)])

        scores = self.votes.sum(axis=0).astype(precision)
        (auc,), (low,), (high,) = corrected_limits(labels.aucs(scores)[None], inputs.resampling).clip(0, 1)
        # Splits that all score 1 have no variance, so the interval is at least that of one AUC. Each patient
        # both trains and is tested, which near 0.5 can double its variance: so at most half count.
        cases, controls = np.minimum(np.divide(inputs.resampling.patients, 2), inputs.resampling.tested)
        _, least, most = auc_interval(auc, cases, controls)
        row = {"auc": auc, "auc_low": np.fmin(low, least), "auc_high": np.fmax(high, most)}
        row["accuracy"], row["balanced_accuracy"] = map(
            mean_over_splits, labels.accuracies(labels.calls(scores))
        )
        for layer, own, votes in zip(layers, inputs.layer_labels, self.votes, strict=True):
            row[f"auc_{layer}"] = mean_over_splits(own.aucs(votes.astype(precision)))
        row |= dict(zip(columns, shares.sum(axis=0), strict=True))
        return (
            pd.DataFrame([row], dtype=float).head(len(shares)),
            contributions.sort_values("contribution", ascending=False, kind="stable", ignore_index=True),
        )
