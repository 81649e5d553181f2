"""The clustered heatmap of a pathway (Ochs et al., Figure 2)."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize, to_rgb

from pathlier.data import Cohort, Contrast, Design, build_design
from pathlier.data.arrays import Floats, Ints
from pathlier.data.columns import column
from pathlier.errors import InputError
from pathlier.plots.canvas import (
    PAGE_WIDTH,
    AnyFigure,
    Key,
    Sheet,
    class_keys,
    colour_bar,
    label_rows,
    legend_height,
    patch_key,
    styled,
    widest,
)
from pathlier.plots.palette import CASE, CONTROL, FAINT, MUTED, WASH, Colours, layer_colours, wants_paper
from pathlier.plots.selection import HEATMAP_GENES, layer_values, most_variable, spread_evenly
from pathlier.plots.text import SMALL, fit
from pathlier.plots.wording import layer_label, pathway_label, some_of, value_label

_MOST_SAMPLES = 1000
_ROW = 0.105
_BAR = 0.12
_TREE = 0.4


@styled
def pathway_heatmap(
    cohort: Cohort,
    contrast: Contrast | Design,
    genes: Iterable[str],
    layer: str,
    *,
    name: str = "Genes",
    annotate: Sequence[str] = (),
    max_genes: int = HEATMAP_GENES,
    colours: Colours = "safe",
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """Genes by samples, clustered without the labels, under a bar that shows each sample's class.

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
    values = measured.iloc[:, spread_evenly(measured.shape[1], _MOST_SAMPLES)]
    centred = values.sub(values.median(axis=1), axis=0)
    bars, keys = _bars(cohort, design, values.columns, annotate)
    gene_labels = [fit(gene, 1.1, SMALL) for gene in values.index]
    bar_labels = [fit(label, 1.1, SMALL) for label in ("class", *annotate)]

    left = 0.2 + widest([*gene_labels, *bar_labels])
    width, height = PAGE_WIDTH - left - _TREE - 0.15, max(_ROW * len(values), 0.8)
    top = 0.38 + _TREE + _BAR * len(bars) + 0.04
    sheet = Sheet(figure, PAGE_WIDTH, top + height + 0.68 + legend_height(keys))
    sheet.title(pathway_label(name), f": {layer_label(layer)}")
    filled = centred.fillna(0).to_numpy()
    columns = _cluster(sheet.panel(left, 0.38, width, _TREE), filled.T, upright=True)
    rows = _cluster(sheet.panel(left + width + 0.02, top, _TREE, height), filled, upright=False)

    bar_ax = sheet.panel(left, 0.38 + _TREE, width, _BAR * len(bars))
    bar_ax.imshow(bars[:, columns], aspect="auto", interpolation="none")
    label_rows(bar_ax, bar_labels)
    bar_ax.set_axis_off()

    shown, scale, norm, meaning = _colour_scale(values, centred, source.kind, colours)
    ax = sheet.panel(left, top, width, height)
    ax.imshow(scale(norm(shown[np.ix_(rows, columns)]), bytes=True), aspect="auto", interpolation="none")
    label_rows(ax, [gene_labels[row] for row in rows], size=6.5)
    ax.set_axis_off()

    extent = (
        f"{some_of(values.shape[1], measured.shape[1])} samples; {some_of(len(values), len(genes))} genes"
    )
    if len(values) < len(genes):
        extent += ", the most variable" if len(values) == max_genes else ", all that the layer measures"
    extent += "; grey is missing" if values.isna().any(axis=None) else ""
    sheet.text(left, top + height + 0.13, extent, size=SMALL, color=MUTED)
    bar = sheet.panel(left, top + height + 0.3, 1.3, 0.08)
    colour_bar(bar, scale, norm, fit(value_label(layer, source.kind), 2, SMALL) + meaning)
    sheet.legend(keys, top + height + 0.62, left)
    return sheet.figure


def _bars(
    cohort: Cohort, design: Design, samples: pd.Index, annotate: Sequence[str]
) -> tuple[Floats, list[Key]]:
    """Bars x samples x RGB, and their legend."""
    is_case = design.is_case[design.samples.get_indexer(samples)]
    bars = [[CASE if case else CONTROL for case in is_case]]
    keys = class_keys(design.case_name, design.control_name)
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
    places, heights = np.argsort(order).tolist(), [0.0] * n
    links = []
    for first, second, height, _ in merges.tolist():
        a, b = int(first), int(second)
        links.append(
            [(places[a], heights[a]), (places[a], height), (places[b], height), (places[b], heights[b])]
        )
        places.append((places[a] + places[b]) / 2)
        heights.append(height)
    # One broken line keeps an SVG small.
    line = np.concatenate([np.array(links), np.full((n - 1, 1, 2), np.nan)], axis=1).reshape(-1, 2)
    ax.plot(*(line.T if upright else line.T[::-1]), color=MUTED, linewidth=0.4 if n < 300 else 0.25)
    tallest = (0, 1.03 * heights[-1] or 1)
    ax.set(xlim=(-0.5, n - 0.5), ylim=tallest) if upright else ax.set(xlim=tallest, ylim=(n - 0.5, -0.5))
    return order


def _colour_scale(
    values: pd.DataFrame, centred: pd.DataFrame, kind: str, colours: Colours
) -> tuple[Floats, Colormap, Normalize, str]:
    is_fraction = kind in ("methylation", "mutation")
    if wants_paper(colours) or is_fraction:
        shown, name, meaning = values.to_numpy(), "autumn" if colours == "paper" else "YlGnBu", ""
        norm = Normalize(0, 1) if is_fraction else Normalize(np.nanmin(shown), np.nanmax(shown))
    else:
        shown, name, meaning = centred.to_numpy(), "PuOr_r", ", less the gene's median"
        reach = float(f"{np.nanquantile(np.abs(shown), 0.99):.2g}") or 1.0
        norm = Normalize(-reach, reach)
    return shown, colormaps[name].with_extremes(bad=FAINT), norm, meaning
