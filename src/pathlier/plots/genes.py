"""One gene's values, controls beside cases, with the outliers marked (Ochs et al., Figures 4 and 5)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.data import Cohort, Contrast, Design, Layer, build_design
from pathlier.errors import InputError
from pathlier.plots.canvas import (
    AnyFigure,
    Key,
    class_keys,
    line_key,
    marker_key,
    panel_grid,
    panel_title,
    styled,
)
from pathlier.plots.palette import CASE, CONTROL, INK, MUTED
from pathlier.plots.selection import layer_values, matching, rows_with
from pathlier.plots.text import SMALL, fit
from pathlier.plots.wording import CALLERS, counted, layer_label, value_label

if TYPE_CHECKING:
    from pathlier.outliers.result import CallerComparison, OutlierResult

_PANEL_HEIGHT = 1.35


@styled
def gene_profile(
    outliers: OutlierResult,
    cohort: Cohort,
    contrast: Contrast | Design,
    gene: str | None = None,
    direction: str | None = None,
    *,
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """A panel for each layer and a bar for each sample. By default, the best gene in its direction."""
    design = build_design(cohort, contrast)
    if gene is not None:
        gene = next(iter(matching(outliers.genes["gene"].unique(), [gene])), gene)
    best = rows_with(outliers.genes, gene=gene, direction=direction).iloc[0]
    gene, direction = best["gene"], best["direction"]
    calls = outliers.calls[outliers.calls["gene"] == gene]
    calls = calls[calls["direction"] == direction]
    layers = [cohort.layer(name) for name in outliers.facts["layers"]]

    sheet, panels = panel_grid(figure, len(layers), _PANEL_HEIGHT, _keys(design), gap=0.5)
    sheet.title(gene, f": outliers towards {direction}")
    for ax, layer in zip(panels, layers, strict=True):
        called = calls.loc[calls["layer"] == layer.name, "sample"]
        panel_title(ax, fit(value_label(layer.name, layer.kind), 1.7))
        _draw_bars(ax, layer, gene, design, called)
    return sheet.figure


@styled
def caller_top_genes(
    comparison: CallerComparison,
    cohort: Cohort,
    contrast: Contrast | Design,
    layer: str | None = None,
    direction: str = "activation",
    *,
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """Each caller's top gene in one layer: by default methylation, as in the paper, or else the first."""
    design, known = build_design(cohort, contrast), list(comparison.facts["layers"])
    source = cohort.layer(layer or ("methylation" if "methylation" in known else known[0]))
    summary = rows_with(comparison.summary, direction=direction)
    if not summary["max_count"].any():
        raise InputError(f"No caller finds an outlier towards {direction}. Choose the other direction.")
    calls = comparison.calls[comparison.calls["gene"].isin(summary["top_gene"])]
    calls = calls[(calls["direction"] == direction) & (calls["layer"] == source.name)]

    sheet, panels = panel_grid(figure, len(summary), _PANEL_HEIGHT, _keys(design), gap=0.5)
    sheet.title(f"Each caller's top gene towards {direction}", f": {value_label(source.name, source.kind)}")
    for ax, row in zip(panels, summary.to_dict("records"), strict=True):
        caller, gene = row["caller"], row["top_gene"]
        panel_title(ax, f"{CALLERS[caller]}: {fit(gene, 0.75) if row['max_count'] else 'no calls'}")
        if row["max_count"]:
            called = calls["sample"][(calls["caller"] == caller) & (calls["gene"] == gene)]
            _draw_bars(ax, source, gene, design, called)
        else:
            ax.set_axis_off()
    return sheet.figure


def _keys(design: Design) -> list[Key]:
    return [
        *reversed(class_keys(design.case_name, design.control_name)),
        marker_key("outlier call", INK, ms=3.5),
        line_key("median of controls", MUTED, linewidth=0.7),
    ]


def _draw_bars(ax: Axes, layer: Layer, gene: str, design: Design, called: pd.Series) -> None:
    """Bars rise or fall from the controls' median, sorted within each class."""
    row = layer_values(layer, [gene], design.samples).max()
    controls, cases = (row[side].dropna().sort_values() for side in (~design.is_case, design.is_case))
    if controls.empty or cases.empty:
        ax.set_axis_off()
        missing = fit(f"not measured in {layer_label(layer.name)}", 1.8, SMALL)
        ax.text(0, 0.85, missing, transform=ax.transAxes, size=SMALL, color=MUTED)
        return
    total, base = len(controls) + len(cases), float(controls.median())
    start = len(controls) + 0.04 * total
    for values, left, colour in ((controls, 0.0, CONTROL), (cases, start, CASE)):
        edges = np.repeat(left + np.arange(len(values) + 1), 2)[1:-1]
        ax.fill_between(edges, np.repeat(values.to_numpy(), 2), base, color=colour, linewidth=0)
    if total <= 60:
        gaps = np.r_[np.arange(len(controls)), start + np.arange(len(cases))]
        ax.vlines(gaps, 0, 1, transform=ax.get_xaxis_transform(), color="white", linewidth=0.4)
    is_called = cases.index.isin(called)
    size = 3.5 if total < 150 else 2
    ax.plot(
        start + 0.5 + np.flatnonzero(is_called), cases[is_called].to_numpy(), "o", color=INK, ms=size, mew=0
    )
    ax.axhline(base, color=MUTED, linewidth=0.7)
    ax.set_xticks([])
    ax.margins(0.03, 0.08)
    caption = f"{total:,} samples; {counted(is_called.sum(), 'outlier')}"
    ax.text(0.5, -0.05, caption, transform=ax.transAxes, ha="center", va="top", size=SMALL, color=MUTED)
