"""What the figures of one pathway show: its patients' scores, its network, its ROC curves and its nulls."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Array, Floats
from pathlier.graph.inputs import GraphInputs, Members
from pathlier.graph.labels import SplitLabels
from pathlier.graph.performance import PathwayFits, fit_pathway
from pathlier.graph.permuted import BINS, histogram
from pathlier.graph.propagation import PathwayGraphs, Propagation
from pathlier.graph.statistics import Statistic
from pathlier.inference.roc import mean_roc, roc_curve

STRONGEST_EDGES = 200
_FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


class ShownPathway(NamedTuple):
    """`random` is targets x random sets: their concordances."""

    name: str
    members: Members
    random: Floats


def patient_tables(shared: tuple[GraphInputs, Statistic], pathway: ShownPathway) -> dict[str, pd.DataFrame]:
    """One pathway's part of the tables `scores`, `edges`, `roc` and `null`."""
    inputs, statistic = shared
    graphs, targets = inputs.graphs(pathway.members), inputs.design.response.targets
    fits, parts = fit_pathway(inputs, graphs), []
    permuted: Floats = np.empty((len(targets), 0))
    if inputs.options.permutations:
        permuted = statistic.concordances(graphs)[:, 1:]
    for index, target in enumerate(targets):
        keys = {"pathway": pathway.name} | ({"class": target.name} if len(targets) > 1 else {})
        rows = slice(index * inputs.labels.shape[1], (index + 1) * inputs.labels.shape[1])
        shown = rows if pathway.name in inputs.options.details else slice(rows.start, rows.start + 1)
        tables = {
            "scores": _scores(inputs, fits, shown),
            "edges": _strongest_edges(inputs, graphs, fits.integrated, rows.start),
            "roc": _curves(inputs, fits, index, rows),
            "null": _histograms(inputs.design.response.measure, permuted[index], pathway.random[index]),
        }
        parts.append({name: pd.DataFrame({**keys, **columns}) for name, columns in tables.items()})
    return {name: pd.concat([part[name] for part in parts]) for name in parts[0]}


def _models(inputs: GraphInputs, fits: PathwayFits) -> Mapping[str, tuple[SplitLabels, Propagation | None]]:
    """The integration and each layer, by the suffix of their columns."""
    layers = enumerate(zip(inputs.design.layers, inputs.layer_labels, strict=True))
    alone = {f"_{name}": (labels, fits.layers.get(k)) for k, (name, labels) in layers}
    return {"": (inputs.labels, fits.integrated), **alone}


def _scores(inputs: GraphInputs, fits: PathwayFits, shown: slice) -> dict[str, Array]:
    design = inputs.design
    splits, samples = np.nonzero(inputs.labels.test[shown])
    cells, outcome = (shown.start + splits, samples), design.response.table()
    if inputs.callers:
        outcome = {"label": np.where(design.is_case, "case", "control")}
    columns: dict[str, Array] = {"split": splits + 1, "sample": design.samples.to_numpy()[samples]}
    # In these tables, `class` is the class that is tested against the rest.
    columns |= {"label" if name == "class" else name: values[samples] for name, values in outcome.items()}
    for position, (suffix, (labels, fit)) in enumerate(_models(inputs, fits).items()):
        is_scored = labels.test[cells] & labels.is_scored[cells[0]] & (fit is not None)
        fit = fit or fits.integrated
        columns["score" + suffix] = np.where(is_scored, fit.scores[cells].astype(np.float64), np.nan)
        if inputs.callers:
            calls = inputs.callers[position].calls(fit.for_calls(inputs.options))[cells]
            columns["call" + suffix] = np.where(is_scored, np.where(calls, "case", "control"), "none")
    return columns


def _curves(inputs: GraphInputs, fits: PathwayFits, target: int, rows: slice) -> dict[str, Array]:
    """The mean true positive rate at each false positive rate, after a first point at the origin."""
    has_curve, is_case = inputs.design.response.measure == "auc", inputs.labels.pairs[target].observed
    columns = {"false_positive_rate": np.r_[0, _FALSE_POSITIVE_RATES]}
    for suffix, (labels, fit) in _models(inputs, fits).items():
        rates = np.full(len(_FALSE_POSITIVE_RATES) + 1, np.nan)
        if has_curve and fit is not None and (scored := labels.is_scored[rows]).any():
            splits = zip(fit.scores[rows][scored], labels.test[rows][scored], strict=True)
            curves = [roc_curve(scores[test], is_case[test]) for scores, test in splits]
            rates = np.r_[0, mean_roc(curves, _FALSE_POSITIVE_RATES)]
        columns["true_positive_rate" + suffix] = rates
    return {name: values if has_curve else values[:0] for name, values in columns.items()}


def _strongest_edges(
    inputs: GraphInputs, graphs: PathwayGraphs, fit: Propagation, row: int
) -> dict[str, Array]:
    """The fused network of the first split is sum(a_k W_k), the system's negated off-diagonal."""
    test, samples = inputs.splits.scored[0].test, inputs.design.samples.to_numpy()
    system = graphs.system(fit.settings[fit.chosen[row]], fit.weights[row])
    sources, targets = (test[side] for side in np.triu_indices(len(test), 1))
    weights = -system[sources, targets].astype(np.float64)
    kept = np.argsort(-weights, kind="stable")[: min(STRONGEST_EDGES, np.count_nonzero(weights > 0))]
    return {"source": samples[sources[kept]], "target": samples[targets[kept]], "weight": weights[kept]}


def _histograms(measure: str, permuted: Floats, random: Floats) -> dict[str, Array]:
    counts = {"permutations": histogram(permuted), "random_sets": histogram(random)}
    bins = np.flatnonzero(counts["permutations"] + counts["random_sets"])
    return {measure: (bins + 0.5) / BINS, **{name: values[bins] for name, values in counts.items()}}
