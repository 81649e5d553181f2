"""One gene's values, by outcome, with the outliers marked (Ochs et al., Figures 4 and 5)."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.data import Cohort, Design, Layer, Outcome, build_design
from pathlier.errors import InputError
from pathlier.plots.canvas import AnyFigure, panel_grid, panel_title, styled
from pathlier.plots.groups import outcome_groups
from pathlier.plots.keys import Key, group_keys, line_key, marker_key
from pathlier.plots.palette import INK, MUTED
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
    contrast: Outcome | Design,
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
    contrast: Outcome | Design,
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
        *group_keys(outcome_groups(design.response)),
        marker_key("outlier call", INK, ms=3.5),
        line_key("median of controls" if design.has_controls else "median", MUTED, linewidth=0.7),
    ]


def _draw_bars(ax: Axes, layer: Layer, gene: str, design: Design, called: pd.Series) -> None:
    """Bars rise or fall from the median of the controls, or of all samples, sorted within each group."""
    row = layer_values(layer, [gene], design.samples).max()
    base, total = (row[~design.is_case] if design.has_controls else row).dropna().median(), row.count()
    if np.isnan(base):
        ax.set_axis_off()
        missing = fit(f"not measured in {layer_label(layer.name)}", 1.8, SMALL)
        ax.text(0, 0.85, missing, transform=ax.transAxes, size=SMALL, color=MUTED)
        return
    groups, left, shown = outcome_groups(design.response).each(), 0.0, []
    for rows, _, colour in groups:
        values = row.iloc[rows].dropna().sort_values()
        edges = left + np.arange(len(values) + 1)
        ax.fill_between(
            np.repeat(edges, 2)[1:-1], np.repeat(values.to_numpy(), 2), base, color=colour, linewidth=0
        )
        shown.append(pd.DataFrame({"left": edges[:-1], "value": values}))
        left = edges[-1] + 0.08 * total / len(groups)
    bars = pd.concat(shown)
    if total <= 60:
        ax.vlines(bars["left"], 0, 1, transform=ax.get_xaxis_transform(), color="white", linewidth=0.4)
    outliers = bars[bars.index.isin(called)]
    ax.plot(outliers["left"] + 0.5, outliers["value"], "o", color=INK, ms=3.5 if total < 150 else 2, mew=0)
    ax.axhline(base, color=MUTED, linewidth=0.7)
    ax.margins(0.03, 0.08)
    ax.set_xticks([])
    ax.set_xlabel(f"{total:,} samples; {counted(len(outliers), 'outlier')}", size=SMALL, color=MUTED)
