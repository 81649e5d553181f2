"""How well pathways and the biomarker predict: ROC curves (Dellinger et al., Figure 2) and gains."""

from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.errors import InputError
from pathlier.plots.canvas import single_panel, styled
from pathlier.plots.keys import line_key, marker_key
from pathlier.plots.palette import ACCENT, FAINT, INK, MUTED, layer_colours
from pathlier.plots.selection import best_row, rows_of
from pathlier.plots.text import fit
from pathlier.plots.wording import auc_text, capitalised, counted, layer_label, measure_label, row_label

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult
    from pathlier.graph.result import GraphResult

_DASHES = (":", "-.", "--")


class _Curve(NamedTuple):
    name: str
    auc: float
    points: pd.DataFrame
    colour: str
    style: dict[str, Any]


@styled
def layer_roc(
    graph: GraphResult, pathway: str | None = None, *, subtype: str | None = None, ax: Axes | None = None
) -> Axes:
    """A pathway's ROC curves on test patients, for each layer and for their integration."""
    if graph.facts["outcome"]["measure"] != "auc":
        raise InputError("ROC curves need groups or classes. Use score_by_outcome for this outcome.")
    row = rows_of(graph.pathways, best_row(graph.roc, pathway, subtype=subtype)).iloc[0]
    roc, layers = rows_of(graph.roc, row), graph.facts["layers"]

    def curve(name: str, suffix: str, colour: str, **style: Any) -> _Curve:
        points = roc[["false_positive_rate", f"true_positive_rate{suffix}"]]
        return _Curve(name, row[f"auc{suffix}"], points, colour, style)

    curves = [curve("integration" if len(layers) > 1 else layer_label(layers[0]), "", INK, linewidth=1.7)]
    if len(layers) > 1:
        curves += [
            curve(layer_label(layer), f"_{layer}", colour, linewidth=1.3, linestyle=dashes)
            for (layer, colour), dashes in zip(layer_colours(layers).items(), cycle(_DASHES))
        ]
    extent = f"Test patients, mean of {counted(graph.facts['splits'], 'split')}"
    return _draw_roc(ax, row_label(row), extent, curves)


@styled
def biomarker_roc(biomarker: BiomarkerResult, *, ax: Axes | None = None) -> Axes:
    """The gene-pair test's ROC curve in each set. Sets that hold training patients are dotted."""
    if biomarker.roc.empty:
        raise InputError("A ROC curve needs two groups. Use biomarker_calls for this outcome.")
    aucs = biomarker.performance[biomarker.performance["metric"] == "auc"]
    own = {biomarker.facts["held_out_set"]: ACCENT, "training": MUTED}
    colours = layer_colours(name for name in aucs["set"] if name not in own) | own
    curves = []
    for name, held_out, auc in zip(aucs["set"], aucs["held_out"], aucs["value"], strict=True):
        points = biomarker.roc.loc[
            biomarker.roc["set"] == name, ["false_positive_rate", "true_positive_rate"]
        ]
        style = {"linewidth": 1.7} if held_out else {"linewidth": 1.1, "linestyle": ":"}
        curves.append(_Curve(name if held_out else f"{name} (optimistic)", auc, points, colours[name], style))
    extent = f"{counted(biomarker.facts['k'], 'pair')} in {layer_label(biomarker.facts['layer'])}"
    return _draw_roc(ax, "The gene-pair test", extent, curves)


def _draw_roc(ax: Axes | None, title: str, extent: str, curves: list[_Curve]) -> Axes:
    curves = [curve for curve in curves if not np.isnan(curve.auc)]
    keys = [line_key(f"{fit(c.name, 1.9)}: AUC {auc_text(c.auc)}", c.colour, **c.style) for c in curves]
    ax = single_panel(ax, title, extent, keys)
    ax.plot([0, 1], [0, 1], color=FAINT, linewidth=0.6)
    for curve in reversed(curves):
        ax.plot(*curve.points.to_numpy().T, color=curve.colour, **curve.style)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    ax.set(xlabel="False positive rate (1 - specificity)", ylabel="True positive rate (sensitivity)")
    return ax


@styled
def integration_gain(graph: GraphResult, *, ax: Axes | None = None) -> Axes:
    """Every pathway's AUC or concordance with all layers against that of its best layer alone."""
    if len(graph.facts["layers"]) < 2:
        raise InputError("Integration needs at least two layers, and this result has one.")
    measure = graph.facts["outcome"]["measure"]
    table, name = graph.pathways[graph.pathways[measure].notna()], capitalised(measure_label(measure))
    points = table[[f"best_layer_{measure}", measure]].to_numpy()
    point = "a pathway in one class" if "class" in table else "a pathway"
    gains = (table["gain_low"] > 0).to_numpy()
    keys = [
        marker_key(f"gain's 95% interval is above 0 ({gains.sum():,})", ACCENT, "^"),
        marker_key(f"no gain shown ({(~gains).sum():,})", FAINT),
    ]
    ax = single_panel(ax, "Does combining layers help?", f"A point is {point}; above the line it helps", keys)
    limits = (np.nanmin(points, initial=1) - 0.02, np.nanmax(points, initial=0) + 0.02)
    ax.plot(limits, limits, color=MUTED, linewidth=0.6)
    size = 4 if len(points) < 300 else 2.2
    ax.plot(*points[~gains].T, "o", color=FAINT, ms=size, mew=0, alpha=0.8)
    ax.plot(*points[gains].T, "^", color=ACCENT, ms=size + 1.5, mew=0)
    ax.set(
        xlim=limits,
        ylim=limits,
        xlabel=f"{name} of the best single layer",
        ylabel=f"{name} of all layers together",
    )
    return ax
