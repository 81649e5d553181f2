"""The table of pathways: their figures side by side, both rules of significance, and their order."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pathlier.data.arrays import Array, Floats
from pathlier.graph.options import GraphOptions
from pathlier.graph.performance import Performance
from pathlier.graph.permuted import PermutationNull
from pathlier.graph.specificity import RandomSetTest
from pathlier.inference.adjustment import false_discovery_rate, is_finding

MEASURES = ("auc", "accuracy")
PAPER_THRESHOLD = 0.55


def tested_table(
    performances: Sequence[Performance],
    permuted: PermutationNull,
    random: RandomSetTest,
    layers: Sequence[str],
    options: GraphOptions,
) -> pd.DataFrame:
    """A row for each tested pathway, in the order given."""
    figures = {measure: np.array([getattr(each, measure) for each in performances]) for measure in MEASURES}
    gains, weights = (
        np.array([getattr(each, name) for each in performances]) for name in ("gain", "weights")
    )
    columns: dict[str, Array] = {measure: figures[measure][:, 0, 0] for measure in MEASURES}
    columns["balanced_accuracy"] = np.array([each.balanced_accuracy for each in performances])
    columns |= {f"{measure}_lci": figures[measure][:, 0, 1] for measure in MEASURES}
    for position, suffix in enumerate(("", "_lci")):
        for measure in MEASURES:
            columns |= _by_layer(measure + suffix, layers, figures[measure][:, 1:, position])
    columns |= _by_layer("weight", layers, weights)
    single = figures["auc"][:, 1:, 0]
    columns["best_layer"] = np.array(layers, object)[np.nan_to_num(single, nan=-1).argmax(axis=1)]
    columns |= {"best_layer_auc": np.fmax.reduce(single, axis=1), "auc_random": random.mean}
    columns |= dict(zip(("gain", "gain_low", "gain_high"), gains.T, strict=True))
    columns |= {
        "statistic": permuted.statistic,
        "auc_null": permuted.mean,
        "p_value": permuted.p_value,
        "p_adjusted": permuted.p_adjusted,
        "q_value": false_discovery_rate(permuted.p_value),
        "p_specific": random.p_value,
        "significant": is_finding(permuted.p_adjusted, random.p_value),
    }
    for measure in MEASURES:
        columns |= _paper_columns(measure, figures[measure], options)
    if options.significance == "paper":
        columns["significant"] = columns["paper_significant_auc"] | columns["paper_significant_accuracy"]
    return pd.DataFrame(columns)


def ranked_table(listed: pd.DataFrame, tested: pd.DataFrame, options: GraphOptions) -> pd.DataFrame:
    """All the `listed` pathways, best first. Those that were not tested come last, with empty figures."""
    table = listed.join(tested.set_axis(listed.index[listed["tested"]]))
    for column in tested.select_dtypes(bool):
        table[column] = table[column].eq(True).astype(bool)
    table["best_layer"] = table["best_layer"].fillna("none")
    evidence = "paper_rank_auc" if options.significance == "paper" else "p_adjusted"
    keys = {"significant": False, evidence: True, "auc": False, "pathway": True}
    return table.sort_values(list(keys), ascending=list(keys.values()), ignore_index=True)


def _by_layer(prefix: str, layers: Sequence[str], values: Floats) -> dict[str, Array]:
    return {f"{prefix}_{layer}": column for layer, column in zip(layers, values.T, strict=True)}


def _paper_columns(measure: str, figures: Floats, options: GraphOptions) -> dict[str, Array]:
    """The paper's rule and ranking: the integration's lower limit against the best layer's mean."""
    margins = figures[:, 0, 1] - np.fmax.reduce(figures[:, 1:, 0], axis=1)
    # Means of the same figures can differ in the last digit, which must not pass for a lead.
    passes = (figures[:, 0, 0] > PAPER_THRESHOLD + 1e-12) & (margins > 1e-12)
    ranks = np.where(np.isnan(margins), np.nan, 1.0 + np.argsort(np.lexsort([-margins, ~passes])))
    columns = {f"paper_margin_{measure}": margins, f"paper_rank_{measure}": ranks}
    return columns | ({f"paper_significant_{measure}": passes} if options.significance == "paper" else {})
