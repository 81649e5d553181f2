"""What the figures of one pathway show: its patients' scores and calls, its network and its ROC curves."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Array, Bools, Floats, Ints
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.labels import SplitLabels
from pathlier.graph.performance import fit_pathway
from pathlier.graph.propagation import Propagation
from pathlier.inference.metrics import mean_roc, roc_curve

STRONGEST_EDGES = 200
_FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


class PatientTables(NamedTuple):
    scores: pd.DataFrame
    edges: pd.DataFrame
    roc: pd.DataFrame


def patient_tables(inputs: GraphInputs, request: tuple[str, Ints]) -> PatientTables:
    """The tables of `GraphResult` for one pathway, given as its name and genes."""
    name, genes = request
    design, options, fits = inputs.design, inputs.options, fit_pathway(inputs, genes)
    splits, samples = np.nonzero(inputs.labels.test[: None if name in options.details else 1])
    scores: dict[str, Array] = {
        "split": splits + 1,
        "sample": design.samples.to_numpy()[samples],
        "label": _class_names(design.is_case[samples]),
    }
    roc = {"false_positive_rate": np.r_[0, _FALSE_POSITIVE_RATES]}
    methods: list[tuple[str, SplitLabels, Propagation | None]] = [("", inputs.labels, fits.integrated)]
    methods += [
        (f"_{layer}", inputs.layer_labels[k], fits.layers.get(k)) for k, layer in enumerate(design.layers)
    ]
    for suffix, labels, fit in methods:
        scores["score" + suffix], scores["call" + suffix] = (
            np.full(len(splits), np.nan),
            np.full(len(splits), "none"),
        )
        roc["true_positive_rate" + suffix] = np.full(len(_FALSE_POSITIVE_RATES) + 1, np.nan)
        if fit is not None and not np.isnan(labels.pairs).all():
            is_scored = labels.test[splits, samples] & ~np.isnan(labels.pairs[splits])
            calls = _class_names(labels.calls(fit.for_calls(options))[splits, samples])
            scores["score" + suffix][is_scored] = fit.scores[splits, samples][is_scored]
            scores["call" + suffix] = np.where(is_scored, calls, "none")
            roc["true_positive_rate" + suffix] = _mean_roc(labels, fit.scores)
    tables = scores, _strongest_edges(inputs, genes, fits.integrated), roc
    return PatientTables(*(pd.DataFrame({"pathway": name, **columns}) for columns in tables))


def _class_names(is_case: Bools) -> Array:
    return np.where(is_case, "case", "control")


def _mean_roc(labels: SplitLabels, scores: Floats) -> Floats:
    """The mean true positive rate at each false positive rate, after a first point at the origin."""
    curves = [
        roc_curve(row[test], is_case[test])
        for row, is_case, test, pairs in zip(scores, labels.is_case, labels.test, labels.pairs, strict=True)
        if pairs > 0
    ]
    return np.concatenate([[0], mean_roc(curves, _FALSE_POSITIVE_RATES)])


def _strongest_edges(inputs: GraphInputs, genes: Ints, fit: Propagation) -> dict[str, Array]:
    """The fused network of the first split is sum(a_k W_k), the system's negated off-diagonal."""
    test, samples = inputs.splits.scored[0].test, inputs.design.samples.to_numpy()
    system = inputs.graphs(genes).system(fit.settings[fit.chosen[0]], fit.weights[0])
    sources, targets = (test[side] for side in np.triu_indices(len(test), 1))
    weights = -system[sources, targets].astype(np.float64)
    kept = np.argsort(-weights, kind="stable")[: min(STRONGEST_EDGES, np.count_nonzero(weights > 0))]
    return {"source": samples[sources[kept]], "target": samples[targets[kept]], "weight": weights[kept]}
