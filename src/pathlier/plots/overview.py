"""The best pathways, with the outlier and the graph evidence side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.data.arrays import Bools, Floats
from pathlier.errors import InputError
from pathlier.inference.adjustment import LEVEL
from pathlier.plots.canvas import (
    PAGE_WIDTH,
    AnyFigure,
    Key,
    Sheet,
    legend_height,
    marker_key,
    styled,
    widest,
)
from pathlier.plots.palette import ACCENT, CASE, CONTROL, INK, MUTED, RULE
from pathlier.plots.selection import follows_paper, leading_rows
from pathlier.plots.text import SMALL, wrap
from pathlier.plots.wording import ARROWS, class_labels, pathway_labels

if TYPE_CHECKING:
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import OutlierResult

_LABEL_SIZE = 6.5
_LABEL_WIDTH = 2.5
_GAP = 0.24


class _Column(NamedTuple):
    """A panel of dots. `found` fills a dot, and `beside` holds what the dots are compared with."""

    title: str
    values: Floats
    ticks: dict[float, str]
    found: Bools | None = None
    beside: Floats | None = None
    reference: float | None = None


@styled
def pathway_overview(
    outliers: OutlierResult | None = None,
    graph: GraphResult | None = None,
    *,
    top: int = 12,
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """A row for each of the best pathways. Overlapping outlier findings share the row of the best one."""
    rows = _rows(outliers, graph, top)
    columns: list[_Column] = []
    keys: list[Key] = []
    labels = pathway_labels(rows["pathway"])
    if outliers is not None:
        case, control = class_labels(outliers.facts["case_name"], outliers.facts["control_name"])
        columns += _outlier_columns(outliers, rows)
        keys += [
            marker_key(case, CASE),
            marker_key(control, CONTROL, "s", ms=4),
        ]
    paper = any(follows_paper(result) for result in (outliers, graph) if result is not None)
    keys += [marker_key("passes the published rule" if paper else "finding", ACCENT)]
    keys += [marker_key("does not" if paper else "not a finding", "white", mec=MUTED)]
    if graph is not None:
        columns += _graph_columns(graph, rows, alone=outliers is None)
        keys += (
            [marker_key("random gene sets", INK, "|")] if graph.pathways["auc_random"].notna().any() else []
        )

    labels = [wrap(label, _LABEL_WIDTH, _LABEL_SIZE) for label in labels]
    left = 0.32 + widest([line for label in labels for line in label.split("\n")], _LABEL_SIZE)
    height = len(rows) * (0.25 if any("\n" in label for label in labels) else 0.2)
    sheet = Sheet(figure, PAGE_WIDTH, 0.72 + height + 0.4 + legend_height(keys))
    sheet.title("The best pathways")
    step = (PAGE_WIDTH - left) / len(columns)
    names = sheet.panel(0.08, 0.72, left - 0.25, height)
    _draw_names(names, labels, rows)
    if outliers is not None:
        meaning = "   ".join(f"{arrow} {direction}" for direction, arrow in ARROWS.items())
        sheet.text(left - 0.07, 0.6, meaning, ha="right", size=6, color=MUTED)
    for place, column in enumerate(columns):
        _draw_column(sheet.panel(left + place * step, 0.72, step - _GAP, height), column)
    sheet.legend(keys, 0.72 + height + 0.33)
    return sheet.figure


def _rows(outliers: OutlierResult | None, graph: GraphResult | None, top: int) -> pd.DataFrame:
    if outliers is None:
        if graph is None:
            raise InputError("The overview needs an outlier result, a graph result or both.")
        return graph.pathways[graph.pathways["tested"]].head(top)
    rows = leading_rows(outliers.pathways)
    if graph is not None:
        # The best graph findings get a row even where their outlier evidence is weak.
        predictive = graph.pathways.loc[graph.pathways["significant"], "pathway"].head(top // 3)
        best = outliers.pathways.drop_duplicates("pathway")
        extra = best[best["pathway"].isin(predictive) & ~best["pathway"].isin(rows["pathway"].head(top))]
        return pd.concat([rows.head(top), extra])
    return rows.head(top)


def _outlier_columns(outliers: OutlierResult, rows: pd.DataFrame) -> list[_Column]:
    cases, controls = rows["hits_per_case"].to_numpy(), rows["hits_per_control"].to_numpy()
    most = _round_up(np.nanmax([*cases, *controls, 1]))
    shares = {0.0: "0", 0.5: "50", 1.0: "100%"}
    columns = [
        _Column(
            "Samples with\nan outlier",
            rows["cases_hit"].to_numpy(),
            shares,
            beside=rows["controls_hit"].to_numpy(),
        ),
        _Column("Outliers\nper sample", cases, {0: "0", most: f"{most:g}"}, beside=controls),
    ]
    if follows_paper(outliers):
        return [*columns, _p_column("Outliers:\nBonferroni p", rows, "p_bonferroni")]
    return columns + (
        [_p_column("Outliers:\nadjusted p", rows, "p_adjusted")] if outliers.options["permutations"] else []
    )


def _graph_columns(graph: GraphResult, rows: pd.DataFrame, *, alone: bool) -> list[_Column]:
    table = graph.pathways.set_index("pathway").reindex(rows["pathway"])
    auc, random = table["auc"].to_numpy(), table["auc_random"].to_numpy()
    lowest = np.floor(np.nanmin([*auc, *random, 0.5]) * 10) / 10
    ticks = {lowest: f"{lowest:g}" if lowest < 0.25 else "", 0.5: "0.5", 1.0: "1"}
    columns = [_Column("Graph:\ntest AUC", auc, ticks, table["significant"].eq(True).to_numpy(), random, 0.5)]
    if alone and graph.options["permutations"]:
        columns.append(_p_column("Graph:\nadjusted p", rows, "p_adjusted"))
    return columns


def _p_column(title: str, rows: pd.DataFrame, name: str) -> _Column:
    strength = -np.log10(np.maximum(rows[name].to_numpy(), 1e-300))
    most, level = int(np.ceil(np.nanmax([*strength, 3]) - 0.01)), -np.log10(LEVEL)
    ticks = {0.0: "1", most: "0.001" if most == 3 else f"1e-{most}"} | ({level: "0.05"} if most <= 5 else {})
    return _Column(title, strength, ticks, rows["significant"].to_numpy(), reference=level)


def _round_up(value: float) -> float:
    unit = 10 ** np.floor(np.log10(value))
    return float(np.ceil(value / unit) * unit)


def _draw_names(ax: Axes, labels: list[str], rows: pd.DataFrame) -> None:
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.set_axis_off()
    place = ax.get_yaxis_transform()
    for row, label in enumerate(labels):
        ax.text(1, row, label, transform=place, ha="right", va="center", size=_LABEL_SIZE, linespacing=1.05)
    for row, direction in enumerate(rows.get("direction", [])):
        ax.annotate(
            ARROWS[direction], (1, row), (2.5, 0), place, "offset points", va="center", size=6, color=MUTED
        )


def _draw_column(ax: Axes, column: _Column) -> None:
    y, low, high = np.arange(len(column.values)), min(column.ticks), max(column.ticks)
    limits = (low - 0.07 * (high - low), high + 0.07 * (high - low))
    ax.hlines(y, *limits, color=RULE, linewidth=0.5, zorder=0)
    if column.reference is not None:
        ax.axvline(column.reference, color=MUTED, linewidth=0.5, linestyle=(0, (3, 2)), zorder=1)
    if column.found is None and column.beside is not None:
        ax.hlines(y, column.beside, column.values, color=MUTED, linewidth=1, zorder=1)
        ax.plot(column.beside, y, "s", color=CONTROL, ms=4.6, mew=0)
        ax.plot(column.values, y, "o", color=CASE, ms=4.6, mew=0)
    elif column.found is not None:
        ax.plot(column.values[column.found], y[column.found], "o", color=ACCENT, ms=5)
        ax.plot(
            column.values[~column.found], y[~column.found], "o", color="white", mec=MUTED, mew=0.8, ms=4.5
        )
        if column.beside is not None:
            ax.plot(column.beside, y, "|", color=INK, ms=6, mew=0.9)
    ax.set_xticks(list(column.ticks), list(column.ticks.values()))
    ax.set(xlim=limits, ylim=(len(y) - 0.5, -0.5))
    ax.yaxis.set_visible(False)
    ax.spines["left"].set_visible(False)
    ax.set_title(column.title, loc="left", y=1, pad=4, size=SMALL)
