"""Spreading labels over a pathway's graphs: f = (I + sum(a_k L_k))^-1 y, with any choice of settings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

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


class Setting(NamedTuple):
    """One way to fuse layers: those listed share the total weight c."""

    similarity: Similarity
    c: float
    layers: tuple[int, ...]


@dataclass(frozen=True)
class Propagation:
    """The outcome of each row.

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
    """The graphs of one pathway, each built when it is first needed.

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

    def fit(self, labels: SplitLabels, *, layer: int | None = None, hold_out: bool = False) -> Propagation:
        """Fit the integration, or one layer. Among several settings, each row takes the one whose
        held-out scores agree best with its training labels."""
        settings = candidate_settings(self.layers if layer is None else (layer,), self._options)
        chosen = np.zeros(len(labels), np.intp)
        best = self._spread(settings[0], labels, hold_out or len(settings) > 1)
        if len(settings) > 1:
            best_agreement = labels.agreement(best[1])[0]
            for position, setting in enumerate(settings[1:], start=1):
                rival = self._spread(setting, labels, hold_out=True)
                agreement = labels.agreement(rival[1])[0]
                wins = agreement > best_agreement + 1e-5
                for kept, better in zip(best, rival, strict=True):
                    kept[wins] = better[wins]
                best_agreement[wins], chosen[wins] = agreement[wins], position
        return Propagation(*best, settings, chosen)

    def system(self, setting: Setting, weights: Floats | None = None) -> Floats:
        """I + sum(a_k L_k), with equal weights unless they are given for the cohort's layers."""
        weights = self._equal_weights(setting) if weights is None else weights
        terms = (float(weights[k]) * self.network(setting.similarity, k).laplacian for k in setting.layers)
        system = next(terms)
        for term in terms:
            system += term
        system.ravel()[:: len(system) + 1] += 1
        return system

    def _equal_weights(self, setting: Setting) -> Floats:
        weights = np.zeros(self._layer_count)
        weights[list(setting.layers)] = setting.c / len(setting.layers)
        return weights

    def _spread(self, setting: Setting, labels: SplitLabels, hold_out: bool) -> tuple[Floats, Floats, Floats]:
        weights = np.tile(self._equal_weights(setting), (len(labels), 1))
        if self._options.weights == "optimised" and len(setting.layers) > 1:
            laplacians = np.array([self.network(setting.similarity, k).laplacian for k in setting.layers])
            scores, weights[:, setting.layers] = optimise_weights(laplacians, labels.values, setting.c)
            if not hold_out:
                return scores, scores, weights
            operators = (invert(self.system(setting, row)) for row in weights)
            rows = [_held_out(each, labels, slice(t, t + 1)) for t, each in enumerate(operators)]
            return scores, np.where(labels.train, np.vstack(rows), scores), weights
        if not hold_out:
            scores = solve(self.system(setting), labels.values)
            return scores, scores, weights
        operator = invert(self.system(setting))
        return labels.values @ operator, _held_out(operator, labels, slice(None)), weights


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
    """Each patient's score as if it alone had moved to the test set. `operator` is overwritten."""
    operator[labels.same_patient] = 0
    reach = labels.train[rows].astype(operator.dtype) @ operator
    scores: Floats = labels.values[rows] @ operator + labels.recentring[rows] * reach
    return scores
