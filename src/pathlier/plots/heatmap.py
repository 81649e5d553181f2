"""The clustered heatmap of a pathway (Ochs et al., Figure 2)."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from pathlier.data import Cohort, Design, build_design
from pathlier.data.arrays import Floats, Ints
from pathlier.data.columns import column
from pathlier.data.outcomes.base import Outcome
from pathlier.errors import InputError
from pathlier.plots.canvas import (
    PAGE_WIDTH,
    AnyFigure,
    Sheet,
    broken_line,
    label_rows,
    styled,
)
from pathlier.plots.cells import DIVERGING, MOST_SAMPLES, draw_cells, draw_picture
from pathlier.plots.groups import outcome_groups
from pathlier.plots.keys import Key, colour_bar, group_keys, legend_height, patch_key
from pathlier.plots.palette import MUTED, WASH, Colours, layer_colours, wants_paper
from pathlier.plots.selection import HEATMAP_GENES, layer_values, most_variable, spread_evenly
from pathlier.plots.text import SMALL, fit, widest
from pathlier.plots.wording import layer_label, pathway_label, some_of, value_label

_ROW = 0.105
_BAR = 0.12
_TREE = 0.4


@styled
def pathway_heatmap(
    cohort: Cohort,
    contrast: Outcome | Design,
    genes: Iterable[str],
    layer: str,
    *,
    name: str = "Genes",
    annotate: Sequence[str] = (),
    max_genes: int = HEATMAP_GENES,
    colours: Colours = "safe",
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """Genes by samples, clustered without the labels, under a bar that shows each sample's outcome.

    Args:
        name: The pathway's name, for the title.
        annotate: Columns of the sample table to show as further bars.
        max_genes: The most variable genes are kept. The labels play no part in that choice either.
        colours: "paper" shows the values as they are, from red to yellow. By default methylation and
            mutations are shown as they are, and other layers less each gene's median.
    """
    design, source, genes = build_design(cohort, contrast), cohort.layer(layer), list(genes)
    measured = most_variable(layer_values(source, genes, design.samples), max_genes)
    if measured.empty:
        raise InputError(f"Layer {layer!r} measures none of these genes. Choose another layer.")
    values = measured.iloc[:, spread_evenly(measured.shape[1], MOST_SAMPLES)]
    centred = values.sub(values.median(axis=1), axis=0)
    bars, keys = _bars(cohort, design, values.columns, annotate)
    gene_labels = [fit(gene, 1.1, SMALL) for gene in values.index]
    bar_labels = [fit(label, 1.1, SMALL) for label in ("outcome", *annotate)]

    left = 0.2 + widest([*gene_labels, *bar_labels])
    width, height = PAGE_WIDTH - left - _TREE - 0.15, max(_ROW * len(values), 0.8)
    top = 0.38 + _TREE + _BAR * len(bars) + 0.04
    sheet = Sheet(figure, PAGE_WIDTH, top + height + 0.68 + legend_height(keys))
    sheet.title(pathway_label(name), f": {layer_label(layer)}")
    filled = centred.fillna(0).to_numpy()
    columns = _cluster(sheet.panel(left, 0.38, width, _TREE), filled.T, upright=True)
    rows = _cluster(sheet.panel(left + width + 0.02, top, _TREE, height), filled, upright=False)

    bar_ax = sheet.panel(left, 0.38 + _TREE, width, _BAR * len(bars))
    draw_picture(bar_ax, bars[:, columns])
    label_rows(bar_ax, bar_labels)

    shown, shades, span, meaning = _colour_scale(values, centred, source.kind, colours)
    ax = sheet.panel(left, top, width, height)
    scale = draw_cells(ax, shown[np.ix_(rows, columns)], shades, span)
    label_rows(ax, [gene_labels[row] for row in rows], size=6.5)

    extent = (
        f"{some_of(values.shape[1], measured.shape[1])} samples; {some_of(len(values), len(genes))} genes"
    )
    if len(values) < len(genes):
        extent += ", the most variable" if len(values) == max_genes else ", all that the layer measures"
    extent += "; grey is missing" if values.isna().any(axis=None) else ""
    sheet.remark(left, top + height + 0.13, extent)
    bar = sheet.panel(left, top + height + 0.3, 1.3, 0.08)
    colour_bar(bar, *scale, fit(value_label(layer, source.kind), 2, SMALL) + meaning)
    sheet.legend(keys, top + height + 0.62, left)
    return sheet.figure


def _bars(
    cohort: Cohort, design: Design, samples: pd.Index, annotate: Sequence[str]
) -> tuple[Floats, list[Key]]:
    """Bars x samples x RGB, and their legend."""
    groups = outcome_groups(design.response).take(design.samples.get_indexer(samples))
    bars, keys = [[groups.colours[code] for code in groups.codes]], group_keys(groups)
    named = [f"{name}: " + column(cohort.samples, name, cohort.source) for name in annotate]
    colour_of = layer_colours(value for bar in named for value in sorted(set(bar[bar.index.isin(samples)])))
    bars += [[colour_of.get(value, WASH) for value in bar.reindex(samples)] for bar in named]
    keys += [patch_key(value, colour) for value, colour in colour_of.items()]
    return np.array([[to_rgb(colour) for colour in bar] for bar in bars]), keys


def _cluster(ax: Axes, points: Floats, *, upright: bool) -> Ints:
    """Draw the complete-linkage tree of the rows, and return the order of its leaves."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    ax.set_axis_off()
    n = len(points)
    if n < 2:
        return np.arange(n)
    merges = linkage(points, "complete")
    order = leaves_list(merges)
    places, heights = np.argsort(order).astype(float).tolist(), [0.0] * n
    links = []
    for first, second, height, _ in merges.tolist():
        a, b = int(first), int(second)
        links.append(
            [(places[a], heights[a]), (places[a], height), (places[b], height), (places[b], heights[b])]
        )
        places.append((places[a] + places[b]) / 2)
        heights.append(height)
    line = broken_line(np.array(links))
    ax.plot(*(line.T if upright else line.T[::-1]), color=MUTED, linewidth=0.4 if n < 300 else 0.25)
    tallest = (0, 1.03 * heights[-1] or 1)
    if upright:
        ax.set(xlim=(-0.5, n - 0.5), ylim=tallest)
    else:
        ax.set(xlim=tallest, ylim=(n - 0.5, -0.5))
    return order


def _colour_scale(
    values: pd.DataFrame, centred: pd.DataFrame, kind: str, colours: Colours
) -> tuple[Floats, str, tuple[float, float], str]:
    """The values to show, the colour map's name, its span, and what the key adds to the layer's name."""
    is_fraction = kind in ("methylation", "mutation")
    if wants_paper(colours) or is_fraction:
        span = (0, 1) if is_fraction else (np.nanmin(values), np.nanmax(values))
        return values.to_numpy(), "autumn" if colours == "paper" else "YlGnBu", span, ""
    reach = float(f"{np.nanquantile(np.abs(centred), 0.99):.2g}") or 1.0
    return centred.to_numpy(), DIVERGING, (-reach, reach), ", less the gene's median"
