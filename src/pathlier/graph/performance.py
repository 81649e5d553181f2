"""How well each pathway predicts the observed labels, alone in each layer and integrated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathlier.data.arrays import Floats, Ints
from pathlier.graph.combined import CombinedModel
from pathlier.graph.inputs import GraphInputs, batches
from pathlier.graph.intervals import gain_interval, paper_limits
from pathlier.graph.labels import mean_over_splits
from pathlier.graph.propagation import Propagation, Setting
from pathlier.parallel import Jobs, iter_chunks


class PathwayFits(NamedTuple):
    integrated: Propagation
    layers: dict[int, Propagation]


@dataclass(frozen=True)
class Performance:
    """One pathway's figures. Rows are the integration and then each layer, NaN for a layer left out.

    Attributes:
        auc, accuracy: The mean over the splits and the paper's lower limit, in two columns.
        gain: What integration adds to the best layer, and its interval.
    """

    auc: Floats
    accuracy: Floats
    balanced_accuracy: float
    weights: Floats
    gain: Floats
    choices: Counter[Setting]


def measure_pathways(
    inputs: GraphInputs, gene_sets: Sequence[Ints], jobs: Jobs
) -> tuple[list[Performance], CombinedModel]:
    """Each pathway's performance, and the model over all of them, which is built from the same fits."""
    chunks = batches(gene_sets, 3 * inputs.seconds(len(inputs.labels)))
    performances, combined = [], CombinedModel(inputs)
    for measured, part in iter_chunks(_measure_batch, inputs, chunks, jobs=jobs, label="Pathway graphs"):
        performances += measured
        combined.merge(part)
    return performances, combined


def fit_pathway(inputs: GraphInputs, genes: Ints) -> PathwayFits:
    graphs, options = inputs.graphs(genes), inputs.options
    hold_out = options.call_rule == "midpoint"
    layers = {
        k: graphs.fit(inputs.layer_labels[k], layer=k, hold_out=hold_out or options.combined)
        for k in graphs.layers
    }
    return PathwayFits(graphs.fit(inputs.labels, hold_out=hold_out), layers)


def _measure_batch(inputs: GraphInputs, gene_sets: Sequence[Ints]) -> tuple[list[Performance], CombinedModel]:
    performances, combined = [], CombinedModel(inputs)
    for genes in gene_sets:
        fits = fit_pathway(inputs, genes)
        performances.append(_performance(inputs, fits))
        if inputs.options.combined:
            combined.add(fits.layers, inputs.layer_labels)
    return performances, combined


def _performance(inputs: GraphInputs, fits: PathwayFits) -> Performance:
    integrated, options = fits.integrated, inputs.options
    figures = np.full((3, 1 + len(inputs.layers), len(inputs.labels)), np.nan)
    rows = [(0, inputs.labels, integrated)]
    rows += [(1 + k, inputs.layer_labels[k], fit) for k, fit in fits.layers.items()]
    for row, labels, fit in rows:
        figures[:, row] = labels.aucs(fit.scores), *labels.accuracies(labels.calls(fit.for_calls(options)))
    aucs, accuracies, balanced = figures
    # A layer is compared with the integration on the patients who have that layer.
    leads = [
        (aucs[0] if labels is inputs.labels else labels.aucs(integrated.scores)) - aucs[row]
        for row, labels, _ in rows[1:]
    ]
    return Performance(
        auc=paper_limits(aucs),
        accuracy=paper_limits(accuracies),
        balanced_accuracy=float(mean_over_splits(balanced[0])),
        weights=integrated.weights.mean(axis=0),
        gain=gain_interval(np.array(leads), inputs.resampling),
        choices=Counter(integrated.settings[position] for position in integrated.chosen.tolist()),
    )
