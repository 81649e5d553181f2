"""The table of pathways: their figures side by side, both rules of significance, and their order."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pathlier.data import Design
from pathlier.data.arrays import Array, Floats
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.options import GraphOptions
from pathlier.graph.performance import Performances
from pathlier.graph.permuted import PermutationFigures
from pathlier.graph.scoring import with_limits
from pathlier.graph.specificity import Specificity
from pathlier.inference.adjustment import false_discovery_rate, is_finding

PAPER_MEASURES = ("auc", "accuracy")
PAPER_THRESHOLD = 0.55


def tested_columns(
    inputs: GraphInputs,
    performances: Performances,
    permuted: PermutationFigures,
    p_adjusted: Floats,
    random: Specificity,
) -> dict[str, Array]:
    """Columns of tested pathways x targets."""
    layers, measure, chunks = inputs.design.layers, inputs.design.response.measure, performances.figures
    columns = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
    weights = np.array(performances.weights)
    columns |= {f"weight_{layer}": weights[..., k] for k, layer in enumerate(layers)}
    single, q_specific = _by_layer(columns, measure, layers), random.q_values(p_adjusted)
    columns |= {
        "best_layer": np.array(layers, object)[np.nan_to_num(single, nan=-1).argmax(axis=0)],
        f"best_layer_{measure}": np.fmax.reduce(single),
        "statistic": permuted.concordance,
        f"{measure}_null": permuted.null_concordance,
        f"{measure}_random": random.concordance,
        **with_limits("advantage", [random.advantage, *random.advantage_limits()]),
        "excess": random.excess,
        "p_value": permuted.p_value,
        "p_adjusted": p_adjusted,
        "q_value": false_discovery_rate(permuted.p_value.ravel()).reshape(p_adjusted.shape),
        "p_specific": random.p_value,
        "q_specific": q_specific,
        "significant": is_finding(p_adjusted, q_specific),
    }
    for name in PAPER_MEASURES if inputs.callers else ():
        columns |= _paper_columns(columns, name, layers, inputs.options)
    if inputs.options.significance == "paper":
        columns["significant"] = columns["paper_significant_auc"] | columns["paper_significant_accuracy"]
    return columns


def ranked_table(inputs: GraphInputs, listed: pd.DataFrame, tested: Mapping[str, Array]) -> pd.DataFrame:
    """All the `listed` pathways, best first. Those that were not tested come last, with empty figures."""
    figures = target_rows(inputs.design, tested, listed.loc[listed["tested"], "pathway"].tolist())
    keys = [name for name in ("pathway", "class") if name in figures]
    table = target_rows(inputs.design, {}, listed["pathway"].tolist()).merge(listed)
    table = table.merge(figures, "left", on=keys)
    for column in figures.select_dtypes(bool):
        table[column] = table[column].eq(True).astype(bool)
    table["best_layer"] = table["best_layer"].fillna("none")
    ranks = {"paper_rank_auc": True}
    if inputs.options.significance != "paper":
        ranks = {"excess": False, "p_adjusted": True}
    ranks = {"significant": False, **ranks, inputs.design.response.measure: False}
    ranks |= dict.fromkeys(keys, True)
    return table.sort_values(list(ranks), ascending=list(ranks.values()), ignore_index=True)


def target_rows(
    design: Design, columns: Mapping[str, Array], pathways: Sequence[str] | None = None
) -> pd.DataFrame:
    """Columns of rows x targets as a table, which names the class where there are several."""
    names = [target.name for target in design.response.targets]
    keys: dict[str, Array] = {} if pathways is None else {"pathway": np.repeat(pathways, len(names))}
    if len(names) > 1:
        keys["class"] = np.tile(names, 1 if pathways is None else len(pathways))
    return pd.DataFrame(keys | {name: values.ravel() for name, values in columns.items()})


def _by_layer(columns: Mapping[str, Array], measure: str, layers: Sequence[str]) -> Floats:
    return np.array([columns[f"{measure}_{layer}"] for layer in layers])


def _paper_columns(
    columns: Mapping[str, Array], measure: str, layers: Sequence[str], options: GraphOptions
) -> dict[str, Array]:
    """The paper's rule and ranking: the integration's lower limit against the best layer's mean."""
    margins = (columns[f"{measure}_lci"] - np.fmax.reduce(_by_layer(columns, measure, layers))).ravel()
    # Means of the same figures can differ in the last digit, which must not pass for a lead.
    passes = (columns[measure].ravel() > PAPER_THRESHOLD + 1e-12) & (margins > 1e-12)
    ranks = np.where(np.isnan(margins), np.nan, 1.0 + np.argsort(np.lexsort([-margins, ~passes])))
    own = {f"paper_margin_{measure}": margins, f"paper_rank_{measure}": ranks}
    return own | ({f"paper_significant_{measure}": passes} if options.significance == "paper" else {})
