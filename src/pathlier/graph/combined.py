"""One model over many pathways.

In each layer it has two parts. One is a vote of every pathway's graph, which finds a signal in a few
pathways. The other is a ridge over all their genes, which finds one that is spread thin. Every weight comes
from a split's training patients, and none that a training patient's score gets has used her own outcome.
"""

from collections.abc import Sequence

import numpy as np

from pathlier.data.arrays import Array, Floats
from pathlier.graph.cholesky import invert
from pathlier.graph.covariates import covariate_figures
from pathlier.graph.inputs import GraphInputs, Members
from pathlier.graph.labels import SplitLabels, patient_totals
from pathlier.graph.profiles import GraphLayer
from pathlier.graph.propagation import PathwayGraphs
from pathlier.graph.scoring import score_splits, split_figures
from pathlier.graph.statistics import NeighbourGraph
from pathlier.parallel import slices

_RIDGE = 3.0  # the penalty, as a multiple of a patient's mean squared profile


class Vote:
    """The pathways' vote so far. A weight depends on no other graph, so it is summed as they stream past.

    Attributes:
        scores: Layers x rows of labels x samples.
        weights: For each pathway added, layers x rows of labels.
    """

    def __init__(self, inputs: GraphInputs) -> None:
        self.scores = np.zeros((len(inputs.layers), *inputs.labels.values.shape), inputs.options.precision)
        self.weights: list[Floats] = []

    def add(self, inputs: GraphInputs, graphs: PathwayGraphs) -> None:
        weights = np.zeros(self.scores.shape[:2])
        for layer in graphs.layers:
            labels = inputs.layer_labels[layer]
            scores, weights[layer] = _weighted(_held_out(graphs.edges(layer), labels), labels, 0)
            self.scores[layer] += scores
        self.weights.append(weights)

    def merge(self, other: Vote) -> None:
        self.scores += other.scores
        self.weights += other.weights


def combined_model(
    inputs: GraphInputs, vote: Vote, sets: Sequence[Members]
) -> tuple[dict[str, Array], dict[str, Array]]:
    """The model's columns (1 x targets), and each pathway's contribution (pathways x targets)."""
    scores, shares = np.zeros_like(vote.scores), np.reshape(vote.weights, (-1, *vote.scores.shape[:2]))
    layers = zip(inputs.layers, inputs.layer_labels, strict=True) if inputs.options.combined else ()
    for k, (layer, labels) in enumerate(layers):
        own = [members[k] for members in sets]
        voted, vote_weights = _weighted(vote.scores[k], labels, 1)
        pooled, ridge_weights = _weighted(_held_out(_ridge(layer, own), labels), labels, 1)
        scores[k] = (voted + pooled) * (labels.train | labels.test)
        sizes = np.array([[len(rows)] for rows in own], float)
        shares[:, k] = _shares(shares[:, k], 0) * vote_weights + _shares(sizes, 0) * ridge_weights
    # Pathways x layers x targets x splits. Every split counts the same.
    by_split = _shares(shares, (0, 1)).reshape(*shares.shape[:2], *inputs.labels.shape[:2])
    shares = _shares(by_split.sum(axis=3), (0, 1))
    by_layer = {f"contribution_{name}": shares[:, k] for k, name in enumerate(inputs.design.layers)}

    total = scores.sum(axis=0)
    figures = split_figures(inputs, [score_splits(inputs, [(each, each) for each in (total, *scores)])])
    columns = {name: values for name, values in figures.items() if name in _reported(inputs)}
    columns |= {name: values.sum(axis=0, keepdims=True) for name, values in by_layer.items()}
    if inputs.design.covariates.size:
        columns |= covariate_figures(inputs, total)
    return columns, {"contribution": shares.sum(axis=1), **by_layer}


def _reported(inputs: GraphInputs) -> set[str]:
    measure = inputs.design.response.measure
    names = {name + suffix for name in (measure, "gain") for suffix in ("", "_low", "_high")}
    return names | {
        "accuracy",
        "balanced_accuracy",
        *(f"{measure}_{layer}" for layer in inputs.design.layers),
    }


def _held_out(edges: Floats, labels: SplitLabels) -> Floats:
    return NeighbourGraph(edges, labels.patients).scores(labels.centred_values, labels.recentring)


def _weighted(scores: Floats, labels: SplitLabels, least: float) -> tuple[Floats, Floats]:
    """Held-out scores, standardised and weighted, and each row's weight.

    A weight is `least` plus the squared z of the scores' agreement with the training labels, if that is
    positive. A patient enters it twice, by her score and as a neighbour, and both are taken out of her own.
    """
    spread = np.sqrt(np.vecdot(scores, scores) / scores.shape[1])[:, None]
    standard = scores / np.where(spread > 0, spread, np.inf)
    terms = standard * labels.unit_values
    agreement = terms.sum(axis=1, keepdims=True)
    own = np.maximum(agreement - 2 * patient_totals(terms, labels.patients), 0)
    weights = (least + np.maximum(agreement, 0) ** 2 / 2) * (spread > 0)
    return standard * (least + own * own / 2), weights[:, 0]


def _ridge(layer: GraphLayer, sets: Sequence[Array]) -> Floats:
    """Samples x samples: the weight of each other sample's label in a ridge fit on the sets' genes."""
    rows, n = np.unique(np.concatenate(sets)), layer.values.shape[1]
    system = np.zeros((n, n), layer.values.dtype)
    for part in slices(len(rows), 2048):
        values = layer.values[rows[part]]
        values -= values.mean(axis=1, keepdims=True)
        system += values.T @ values
    # A patient who lacks the layer has no profile, and so neither gives nor takes.
    system /= system.diagonal().mean() or 1
    system[np.diag_indices(n)] += _RIDGE
    weights = -invert(system)
    np.fill_diagonal(weights, 0)
    return weights


def _shares(weights: Floats, axis: int | tuple[int, ...]) -> Floats:
    totals = weights.sum(axis=axis, keepdims=True)
    return weights / np.where(totals > 0, totals, 1)
