"""Spreading labels over a pathway's graphs: f = (I + sum(a_k L_k))^-1 y, with any choice of settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from pathlier.compiled import kernel
from pathlier.data.arrays import Floats, Ints
from pathlier.graph.cholesky import invert, solve
from pathlier.graph.labels import SplitLabels
from pathlier.graph.network import Network
from pathlier.graph.optimiser import optimise_weights
from pathlier.graph.options import GraphOptions, Similarity
from pathlier.graph.profiles import Profiles

# What "auto" chooses among. The default comes first, so that it wins a tie.
SIMILARITIES: tuple[Similarity, ...] = ("cosine", "pearson", "spearman", "gaussian")
TOTAL_WEIGHTS = (1.0, 0.2, 5.0, 25.0)

_MANY_NEIGHBOURS = 40


class Setting(NamedTuple):
    """One way to fuse layers: those listed share the total weight c."""

    similarity: Similarity
    c: float
    layers: tuple[int, ...]


@dataclass(frozen=True)
class Propagation:
    """Where each row of labels spread to.

    Attributes:
        scores: Rows x samples.
        held_out: The same, except that no training patient's score uses its own label. Without
            `hold_out`, it is `scores`.
        weights: Rows x the cohort's layers.
        chosen: Each row's position in `settings`.
    """

    scores: Floats
    held_out: Floats
    weights: Floats
    settings: Sequence[Setting]
    chosen: Ints

    def for_calls(self, options: GraphOptions) -> Floats:
        return self.scores if options.call_rule == "median" else self.held_out


class PathwayGraphs:
    """The graphs of one pathway, each built once, when it is first needed.

    Attributes:
        layers: The positions of the layers that cover the pathway.
    """

    def __init__(self, profiles: Sequence[Profiles | None], options: GraphOptions) -> None:
        self._profiles: Mapping[int, Profiles] = {k: each for k, each in enumerate(profiles) if each}
        self._networks: dict[tuple[Similarity, int], Network] = {}
        self._layer_count, self._options = len(profiles), options
        self.layers = tuple(self._profiles)

    def network(self, similarity: Similarity, layer: int) -> Network:
        if (similarity, layer) not in self._networks:
            self._networks[similarity, layer] = Network(self._profiles[layer], similarity, self._options)
        return self._networks[similarity, layer]

    def edges(self, layer: int | None = None) -> Floats:
        """One layer's edges, or the sum of all, with no setting learned. Do not write to them."""
        similarity = SIMILARITIES[0] if self._options.similarity == "auto" else self._options.similarity
        layers = self.layers if layer is None else (layer,)
        edges = [self.network(similarity, k).edges for k in layers]
        return edges[0] if len(edges) == 1 else _weighted_sum(edges, [1.0] * len(edges))

    def fit(self, labels: SplitLabels, *, layer: int | None = None, hold_out: bool = False) -> Propagation:
        """Fit the integration, or one layer. Among several settings, each row takes the one whose
        held-out scores agree best with its training labels."""
        settings = candidate_settings(self.layers if layer is None else (layer,), self._options)
        chosen = np.zeros(len(labels), np.intp)
        best = self._spread(settings[0], labels, hold_out or len(settings) > 1)
        if len(settings) > 1:
            best_agreement = labels.agreement(best[1])
            for position, setting in enumerate(settings[1:], start=1):
                rival = self._spread(setting, labels, hold_out=True)
                agreement = labels.agreement(rival[1])
                wins = agreement > best_agreement + 1e-5
                for kept, better in zip(best, rival, strict=True):
                    kept[wins] = better[wins]
                best_agreement[wins], chosen[wins] = agreement[wins], position
        return Propagation(*best, settings, chosen)

    def system(self, setting: Setting, weights: Floats | None = None) -> Floats:
        """I + sum(a_k L_k), with equal weights unless they are given for the cohort's layers."""
        weights = self._equal_weights(setting) if weights is None else weights
        own = weights[list(setting.layers)].tolist()
        networks = [self.network(setting.similarity, k) for k in setting.layers]
        system = _weighted_sum([each.edges for each in networks], [-weight for weight in own])
        np.fill_diagonal(system, 1 + sum(a * each.diagonal for a, each in zip(own, networks, strict=True)))
        return system

    def _equal_weights(self, setting: Setting) -> Floats:
        weights = np.zeros(self._layer_count)
        weights[list(setting.layers)] = setting.c / len(setting.layers)
        return weights

    def _spread(self, setting: Setting, labels: SplitLabels, hold_out: bool) -> tuple[Floats, Floats, Floats]:
        weights = np.tile(self._equal_weights(setting), (len(labels), 1))
        if self._options.weights == "optimised" and len(setting.layers) > 1:
            networks = [self.network(setting.similarity, k) for k in setting.layers]
            laplacians = np.array([np.diag(each.diagonal) - each.edges for each in networks])
            scores, weights[:, setting.layers] = optimise_weights(laplacians, labels.values, setting.c)
            if not hold_out:
                return scores, scores, weights
            operators = (invert(self.system(setting, row)) for row in weights)
            rows = [_held_out(each, labels, slice(t, t + 1)) for t, each in enumerate(operators)]
            return scores, np.where(labels.train, np.vstack(rows), scores), weights
        system = self.system(setting)
        if hold_out and self._needs_inverse(labels):
            operator = invert(system)
            return labels.values @ operator, _held_out(operator, labels, slice(None)), weights
        diagonal = system.diagonal().copy()
        scores = solve(system, labels.values)
        return scores, scores - labels.values / diagonal if hold_out else scores, weights

    def _needs_inverse(self, labels: SplitLabels) -> bool:
        """Among many neighbours, too little of a patient's label comes back to her to move a threshold."""
        is_sparse = self._options.neighbours * len(labels.patients) < _MANY_NEIGHBOURS
        return is_sparse or self._options.is_tuned or int(np.bincount(labels.patients).max()) > 1


def candidate_settings(layers: tuple[int, ...], options: GraphOptions) -> list[Setting]:
    """The one setting that the options fix, or all those that their "auto" values leave open."""
    similarities = SIMILARITIES if options.similarity == "auto" else (options.similarity,)
    totals = TOTAL_WEIGHTS if options.c == "auto" else (options.c,)
    if len(layers) == 1 and options.single_layer_c != "same":
        totals = (options.single_layer_c,)
    mixes = [layers]
    if options.weights == "auto" and len(layers) > 1:
        mixes += [tuple(k for k in layers if k != left_out) for left_out in layers]
        mixes += [(k,) for k in layers]
    return [Setting(*each) for each in product(similarities, totals, dict.fromkeys(mixes))]


def _held_out(operator: Floats, labels: SplitLabels, rows: slice) -> Floats:
    """Each patient's score as if she alone had moved to the test set. `operator` is overwritten."""
    operator[labels.patients[:, None] == labels.patients] = 0
    reach = labels.train[rows].astype(operator.dtype) @ operator
    scores: Floats = labels.values[rows] @ operator + labels.recentring[rows] * reach
    return scores


def _weighted_sum(matrices: Sequence[Floats], weights: Sequence[float]) -> Floats:
    total = matrices[0] * weights[0]
    for matrix, weight in zip(matrices[1:], weights[1:], strict=True):
        _add_multiple(total.ravel(), matrix.ravel(), total.dtype.type(weight))
    return total


@kernel
def _add_multiple(total: Floats, values: Floats, weight: np.floating) -> None:
    for i in range(len(total)):
        total[i] += weight * values[i]
