"""From a model's scores on each split to the columns that say how well it predicts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathlier.data.arrays import Array, Floats
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.intervals import concordance_limits, gain_interval, paper_limit
from pathlier.graph.labels import mean_over_splits


class SplitScores(NamedTuple):
    """The first three are (the integration, then each layer) x targets x splits, NaN where not scored.

    Attributes:
        leads: Layers x targets x splits: the integration less the layer, on the patients who have the layer.
        error: For each target, the jackknife's standard error of the integration's concordance.
    """

    concordance: Floats
    accuracy: Floats
    balanced_accuracy: Floats
    leads: Floats
    error: Floats


def score_splits(inputs: GraphInputs, models: Sequence[tuple[Floats, Floats] | None]) -> SplitScores:
    """`models` has the integration and then each layer: its scores, and those that it calls from."""
    figures = np.full((4, len(models), *inputs.labels.shape[:2]), np.nan)
    concordance, accuracy, balanced, leads = figures
    integrated = next(filter(None, models))[0]
    overall = inputs.labels.tally(integrated)
    for row, (labels, model) in enumerate(zip([inputs.labels, *inputs.layer_labels], models, strict=True)):
        if model is not None:
            rival = overall if labels is inputs.labels else labels.tally(integrated)
            concordance[row] = (rival if model[0] is integrated else labels.tally(model[0])).concordance
            leads[row] = rival.concordance - concordance[row]
            if inputs.callers:
                accuracy[row], balanced[row] = inputs.callers[row].accuracies(model[1])
    error = np.linalg.norm(overall.pooled().influence(inputs.design.patients), axis=1)
    return SplitScores(concordance, accuracy, balanced, leads[1:], error)


def split_figures(inputs: GraphInputs, models: Sequence[SplitScores]) -> dict[str, Array]:
    """Columns of models x targets, named as in the tables."""
    *by_layer, errors = zip(*models, strict=True)
    concordance, accuracy, balanced, leads = (np.stack(each, axis=1) for each in by_layer)
    measure, layers = inputs.design.response.measure, inputs.design.layers
    columns = with_limits(measure, concordance_limits(concordance[0], np.array(errors), inputs.resampling))
    measures = {measure: concordance}
    if inputs.callers:
        measures["accuracy"] = accuracy
        columns |= {
            "accuracy": mean_over_splits(accuracy[0]),
            "balanced_accuracy": mean_over_splits(balanced[0]),
        }
    columns |= {f"{name}_lci": paper_limit(values[0]) for name, values in measures.items()}
    for suffix, summary in (("", mean_over_splits), ("_lci", paper_limit)):
        for name, values in measures.items():
            columns |= dict(
                zip((f"{name}{suffix}_{layer}" for layer in layers), summary(values[1:]), strict=True)
            )
    return columns | with_limits("gain", gain_interval(leads, inputs.resampling))


def with_limits(name: str, figures: Floats | Sequence[Floats]) -> dict[str, Array]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))
