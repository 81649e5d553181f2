"""The best pathways' effects: as a forest plot, and by class."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.errors import InputError
from pathlier.plots.canvas import PAGE_WIDTH, AnyFigure, Sheet, label_columns, label_rows, panel_title, styled
from pathlier.plots.cells import DIVERGING, draw_cells
from pathlier.plots.forest import NUMBERS_WIDTH, draw_intervals, row_labels
from pathlier.plots.keys import colour_bar, legend_height, marker_key
from pathlier.plots.palette import ACCENT, INK, MUTED
from pathlier.plots.selection import follows_paper, leading_rows, row_keys
from pathlier.plots.text import SMALL, fit, widest
from pathlier.plots.wording import ARROWS, capitalised, measure_label, pathway_labels

if TYPE_CHECKING:
    from pathlier.data.design import OutcomeFacts
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import OutlierResult

_CHANGES = {"activation": "activated", "silencing": "silenced", "mixed": "changed both ways"}
_TOP = 0.6


@styled
def pathway_overview(
    outliers: OutlierResult | None = None,
    graph: GraphResult | None = None,
    *,
    top: int = 12,
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """A forest plot of the best pathways. Overlapping outlier findings share the row of the best one."""
    results = [each for each in (outliers, graph) if each is not None]
    if not results:
        raise InputError("The overview needs an outlier result, a graph result or both.")
    rows, outcome = _rows(outliers, graph, top), results[0].facts["outcome"]
    paper = any(map(follows_paper, results))
    keys = [
        marker_key("passes the published rule" if paper else "finding", ACCENT),
        marker_key("does not" if paper else "not a finding", "white", mec=MUTED),
    ]
    if graph is not None and graph.pathways[f"{outcome['measure']}_random"].notna().any():
        keys.append(marker_key("random gene sets", INK, "|"))
    names = pathway_labels(rows["pathway"])
    if "class" in rows:
        names = [
            f"{fit(subtype, 0.8, SMALL)}: {name}" for subtype, name in zip(rows["class"], names, strict=True)
        ]
    labels, width, height = row_labels(names)

    left = width + 0.36
    step = min((PAGE_WIDTH - left) / len(results), 3.6)
    sheet = Sheet(figure, max(left + step * len(results), 5.0), _TOP + height + 0.66 + legend_height(keys))
    sheet.title("The best pathways: " + outcome["title"])
    panels = [
        sheet.panel(left + step * place, _TOP, step - NUMBERS_WIDTH - 0.15, height)
        for place in range(len(results))
    ]
    label_rows(panels[0], labels, gap=12, linespacing=1.05)
    if outliers is not None:
        _draw_outliers(panels[0], rows, outcome)
        sheet.remark(0.08, sheet.height - 0.12, _arrow_meanings(rows["direction"], outcome))
    if graph is not None:
        _draw_graph(panels[-1], rows[row_keys(rows)].merge(graph.pathways, how="left"), outcome["measure"])
    sheet.legend(keys, _TOP + height + 0.44)
    return sheet.figure


@styled
def class_heatmap(
    outliers: OutlierResult, scores: pd.DataFrame, *, top: int = 40, figure: AnyFigure | None = None
) -> AnyFigure:
    """The best pathways of each class, coloured by their mean score in every class. Findings are marked.

    Args:
        scores: Samples x pathways, such as `study.scores.table`.
    """
    if "class" not in outliers.pathways:
        raise InputError("This figure needs an outcome with several classes. Use pathway_overview.")
    outcome, samples = outliers.facts["outcome"], outliers.samples
    classes, best = list(outcome["targets"]), _best_of_each_class(leading_rows(outliers), top)
    names = best.sort_values(["class", "direction"], kind="stable")["pathway"].unique()
    own = scores.reindex(index=samples["sample"], columns=names)
    means = ((own - own.mean()) / own.std()).groupby(samples["class"].to_numpy()).mean().reindex(classes)
    found = outliers.pathways[outliers.pathways["significant"]].drop_duplicates(["pathway", "class"])
    found = found[found["pathway"].isin(names)]
    marks = found.pivot(index="pathway", columns="class", values="direction")
    arrows = marks.reindex(index=names, columns=classes).map(lambda each: ARROWS.get(each, "")).to_numpy()
    labels = [fit(name, 2.9, SMALL) for name in pathway_labels(names)]
    columns = [fit(name, 1.2, SMALL) for name in classes]

    left, height = widest(labels) + 0.2, 0.15 * len(names)
    width, foot = min(PAGE_WIDTH - left - 0.15, 0.5 * len(classes)), 0.4 + height + widest(columns) + 0.2
    sheet = Sheet(figure, max(left + width + 0.15, 5.0), foot + 0.55)
    sheet.title("Pathways by class: " + outcome["title"])
    ax = sheet.panel(left, 0.4, width, height)
    reach = np.ceil(np.nanmax(np.abs(means.to_numpy()), initial=0.5) * 2) / 2
    scale = draw_cells(ax, means.to_numpy(float).T, DIVERGING, (-reach, reach), arrows)
    label_rows(ax, labels)
    label_columns(ax, columns)
    colour_bar(sheet.panel(0.2, foot, 1.3, 0.08), *scale, "mean score, in SDs from that of all samples")
    meanings = _arrow_meanings(found["direction"], outcome)
    sheet.remark(0.08, foot + 0.4, f"Findings: {meanings}" if meanings else "No cell is a finding.")
    return sheet.figure


def _rows(outliers: OutlierResult | None, graph: GraphResult | None, top: int) -> pd.DataFrame:
    if outliers is None:
        assert graph is not None
        return _best_of_each_class(graph.pathways[graph.pathways["tested"]], top)
    rows = _best_of_each_class(leading_rows(outliers), top)
    if graph is not None:
        # The best graph findings get a row even where their outlier evidence is weak.
        keys = row_keys(rows)
        predictive = graph.pathways.loc[graph.pathways["significant"], keys].head(top // 3)
        both = pd.concat([rows, predictive.merge(outliers.pathways.drop_duplicates(keys))])
        rows = both.drop_duplicates(keys)
    return rows.sort_values("class", kind="stable") if "class" in rows else rows


def _best_of_each_class(table: pd.DataFrame, top: int) -> pd.DataFrame:
    if "class" not in table:
        return table.head(top)
    return (
        table.groupby("class").head(-(-top // table["class"].nunique())).sort_values("class", kind="stable")
    )


def _arrow_meanings(directions: pd.Series, outcome: OutcomeFacts) -> str:
    phrases = list(outcome["targets"].values())
    where = fit(phrases[0], 1.1, SMALL) if len(phrases) == 1 else "in the class"
    return "    ".join(
        f"{ARROWS[each]} {_CHANGES[each]} {where}" for each in ARROWS if each in set(directions)
    )


def _intervals(table: pd.DataFrame, estimate: str, stem: str) -> pd.DataFrame:
    names = {estimate: "estimate", f"{stem}_low": "low", f"{stem}_high": "high", "significant": "significant"}
    return table.reindex(columns=list(names)).rename(columns=names)


def _draw_outliers(ax: Axes, rows: pd.DataFrame, outcome: OutcomeFacts) -> None:
    if "hazard_ratio" in rows:
        draw_intervals(ax, _intervals(rows, "hazard_ratio", "hazard"), "Hazard ratio per SD", 1, log=True)
    else:
        name = capitalised(measure_label(outcome["measure"]))
        draw_intervals(ax, _intervals(rows, "effect_size", "effect"), f"{name} of the score", 0.5)
    label_rows(ax, [ARROWS[direction] for direction in rows["direction"]], size=6, color=MUTED)
    panel_title(ax, "Outlier analysis")


def _draw_graph(ax: Axes, rows: pd.DataFrame, measure: str) -> None:
    random = rows[f"{measure}_random"].to_numpy(float)
    draw_intervals(
        ax,
        _intervals(rows, measure, measure),
        f"Held-out {measure_label(measure)}",
        0.5,
        reach=random.tolist(),
    )
    ax.plot(random, np.arange(len(rows)), "|", color=INK, ms=7, mew=0.9)
    panel_title(ax, "Graph learning")
