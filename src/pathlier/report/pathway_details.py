"""What the page needs to open a top pathway, as compact JSON values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathlier.plots.selection import leading_rows
from pathlier.plots.wording import percent, split_pathway
from pathlier.report.content import ReportContent
from pathlier.report.evidence import Row, graph_reading, graph_summary, outlier_reading, outlier_summary

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult

_MOST_FINDINGS = 100
_BEST_ROWS = 20


def pathway_details(content: ReportContent) -> list[dict[str, Any]]:
    """The findings and the best rows of each analysis, in words. Those that stand for a group come first."""
    outliers, graph = content.outliers, content.graph
    wanted: dict[tuple[str, str | None], None] = {}
    outlier_rows: dict[tuple[str, str | None], Row] = {}
    graph_rows: dict[str, Row] = {}
    if outliers is not None:
        tested = outliers.pathways[outliers.pathways["p_wilcoxon"].notna()]
        outlier_rows = {(row["pathway"], row["direction"]): row for row in tested.to_dict("records")}
        for table in (leading_rows(tested), tested):
            best = _best(table)
            wanted |= dict.fromkeys(zip(best["pathway"], best["direction"], strict=True))
    if graph is not None:
        tested = graph.pathways[graph.pathways["tested"]]
        graph_rows = {row["pathway"]: row for row in tested.to_dict("records")}
        stronger = dict(reversed(outlier_rows.keys()))
        wanted |= {(pathway, stronger.get(pathway)): None for pathway in _best(tested)["pathway"]}

    details = []
    for pathway, direction in wanted:
        title, collection = split_pathway(pathway)
        detail: dict[str, Any] = {
            "pathway": pathway,
            "direction": direction,
            "title": title,
            "collection": collection,
        }
        if outliers is not None and (row := outlier_rows.get((pathway, direction))):
            detail |= _outlier_detail(outliers, row)
        if graph is not None and (row := graph_rows.get(pathway)):
            detail |= {"graph": [graph_summary(graph, row), graph_reading(graph, row)]}
        details.append(detail)
    return details


def _best(table: pd.DataFrame) -> pd.DataFrame:
    place = np.arange(len(table))
    return table[(place < _BEST_ROWS) | (table["significant"] & (place < _MOST_FINDINGS))]


def _outlier_detail(outliers: OutlierResult, row: Row) -> dict[str, Any]:
    table = outliers.pathways
    overlapping = []
    if row["group"]:
        group = table.loc[
            (table["group"] == row["group"]) & (table["direction"] == row["direction"]), "pathway"
        ]
        overlapping = [split_pathway(name)[0] for name in group if name != row["pathway"]]
    return {
        "outliers": [outlier_summary(outliers, row), outlier_reading(outliers, row)],
        "isFinding": row["significant"],
        "leads": row["group"] in ("", row["pathway"]),
        "overlapping": overlapping,
        "inControls": "No control has the same layers to compare with"
        if pd.isna(row["controls_hit"])
        else f"{percent(row['controls_hit'])} of controls are hit too, with "
        f"{row['hits_per_control']:.1f} calls on average",
    }
