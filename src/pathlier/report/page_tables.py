"""The tables that the page sorts, filters and downloads, as JSON values.

A table is `values`, a list for each column of its download, and `columns`, those that the page shows.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from pathlier.plots.wording import auc_text, capitalised, layer_label, p_text, split_pathway
from pathlier.report.evidence import EvidenceText
from pathlier.report.pathway_rows import PathwayRow
from pathlier.report.phrases import measure_name, rule_of, signed

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult

MOST_VALUES = 250_000  # about 1 MB of the page
_BEST_GENES = 5_000
_KEYS = ("pathway", "class", "direction")


class Column(NamedTuple):
    """A column on show.

    Attributes:
        meaning: For the glossary.
        descends: Whether the first click puts large values first.
        text: How each value is written, unless as it is.
    """

    key: str
    label: str
    meaning: str = ""
    kind: str = "number"
    descends: bool = False
    text: list[str] | None = None


def pathway_table(evidence: EvidenceText, rows: list[PathwayRow]) -> dict[str, Any]:
    values: dict[str, list[Any]] = {"pathway": [row.pathway for row in rows]}
    values |= {"class": [row.target for row in rows]} if rows[0].target else {}
    values |= {"direction": [row.direction for row in rows]} if evidence.content.outliers else {}
    for prefix, found in (
        ("outlier_", [row.outliers for row in rows]),
        ("graph_", [row.graph for row in rows]),
    ):
        values |= {
            f"{prefix}{key}": [each.get(key) for each in found] for key in found[0] if key not in _KEYS
        }

    def written(
        key: str, label: str, meaning: str, write: Callable[[float], str], descends: bool = False
    ) -> Column:
        text = ["" if pd.isna(value) else write(value) for value in values[key]]
        return Column(key, label, meaning, "number", descends, text)

    columns = [
        Column("pathway", "Pathway", kind="name", text=[split_pathway(row.pathway)[0] for row in rows])
    ]
    content, measure = evidence.content, evidence.outcome["measure"]
    if content.outliers is not None:
        effects = [evidence.effect_text(evidence.effect(row)) for row in rows]
        key = "outlier_hazard_ratio" if evidence.has_hazards else "outlier_effect_size"
        meaning = "Of a score that points in the row's direction, with its 95% interval. "
        meaning += "1 is no effect." if evidence.has_hazards else "0.5 is no effect, and 1 a perfect order."
        columns += [
            Column("direction", "Direction", kind="words", text=[evidence.movement(row) for row in rows]),
            Column(key, capitalised(evidence.effect_name), meaning, "number", True, effects),
        ]
    elif rows[0].target:
        columns.append(Column("class", "Class", kind="words"))
    if (first := content.outliers or content.graph) is not None:
        prefix = "outlier_" if first is content.outliers else "graph_"
        whose = "Of the outlier analysis." if first is content.outliers else "Of graph learning."
        tests = [
            (prefix + key, label, f"{whose} {meaning}")
            for key, (label, meaning) in _tests(rule_of(content, first)).items()
        ]
        columns += [written(*each, p_text) for each in tests if each[0] in values]
    if content.graph is not None:
        name = measure_name(evidence.outcome)
        held_out = (
            "How well graph learning on the pathway's genes predicts patients that it was not trained on."
        )
        lead = f"Its {name} less that of as many random genes, with one patient left out at a time."
        columns += [
            written(f"graph_{measure}", f"Held-out {name}", held_out, auc_text, True),
            written("graph_advantage", "Lead over random genes", lead, signed, True),
        ]
    results = [", ".join(text for text, _ in evidence.marks(row)) for row in rows]
    shown = [column for column in columns if column.text is None or any(column.text)]
    if len(rows) * len(values) > MOST_VALUES:
        kept = {*_KEYS, *(column.key for column in shown), "outlier_significant", "graph_significant"}
        values = {key: column for key, column in values.items() if key in kept}
    return _table(values, [*shown, Column("result", "Result", kind="words", text=results)])


def gene_table(outliers: OutlierResult) -> dict[str, Any]:
    """Each gene's stronger row. A large table keeps the genes of the sets and the best others."""
    genes, layers = outliers.genes, list(outliers.facts["layers"])
    genes = genes.drop_duplicates([name for name in ("gene", "class") if name in genes])
    columns = [
        Column("gene", "Gene", kind="name"),
        Column("class", "Class", kind="words"),
        *(Column(f"effect_{name}", f"Change in {layer_label(name)}", descends=True) for name in layers),
        Column("direction", "Direction", kind="words"),
        Column("count", "Outlier calls", descends=True),
        Column("p_value", "p"),
        Column("q_value", "q"),
        Column("not_tested", "Not tested", kind="words"),
    ]
    shown = [each for each in columns if each.key in genes and genes[each.key].dropna().ne("").any()]
    is_large = len(genes) * len(shown) > MOST_VALUES
    if is_large:
        genes = genes[genes["gene"].isin(outliers.members["gene"]) | (np.arange(len(genes)) < _BEST_GENES)]
    return _table({each.key: genes[each.key].tolist() for each in shown}, shown, digits=2 if is_large else 3)


def _tests(rule: str) -> dict[str, tuple[str, str]]:
    """The columns of the tests that bear on a rule, each with its label and its meaning."""
    chance = "Could chance give this, in any of the pathways tested? It comes from shuffling the outcome."
    if rule == "paper":
        published = "The published test, which treats genes as independent and so passes too many pathways."
        return {"p_bonferroni": ("Bonferroni p", published), "p_adjusted": ("Permutation p", chance)}
    if rule == "version_1":
        random = "Would as many random genes do as well? It is not adjusted for the number of pathways."
        return {"p_adjusted": ("Adjusted p", chance), "p_specific": ("p against random genes", random)}
    decoys = "The false discovery rate against decoys: the same gene sets with the genes' names shuffled."
    return {"p_adjusted": ("Adjusted p", chance), "q_specific": ("q against decoys", decoys)}


def _table(values: dict[str, list[Any]], columns: list[Column], digits: int = 6) -> dict[str, Any]:
    def stored(value: Any) -> Any:
        if isinstance(value, float):
            return float(f"{value:.{digits}g}") if math.isfinite(value) else None
        return None if value is pd.NA else value

    return {
        "values": {name: [stored(value) for value in column] for name, column in values.items()},
        "columns": [column._asdict() for column in columns],
    }
