"""Which gene is hit in which patient, and in which layers (Ochs et al., Figures 8 and 9)."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.errors import InputError
from pathlier.outliers.result import COMPARED_CALLERS, CallerComparison, OutlierResult
from pathlier.plots.canvas import (
    PAGE_WIDTH,
    AnyFigure,
    Key,
    Sheet,
    label_columns,
    label_rows,
    legend_height,
    panel_title,
    patch_key,
    styled,
    widest,
)
from pathlier.plots.palette import MUTED, WASH, Colours, layer_colours, wants_paper
from pathlier.plots.selection import rows_with
from pathlier.plots.text import SMALL, fit
from pathlier.plots.wording import CALLERS, counted, layer_label, pathway_label, some_of

_ROW = 0.115
_FEWEST_ROWS = 5
_MOST_NAMED_CASES = 45
_MOST_VECTOR_BOXES = 4000


@styled
def outlier_map(
    result: OutlierResult | CallerComparison,
    pathway: str | None = None,
    direction: str | None = None,
    *,
    colours: Colours = "safe",
    max_genes: int = 30,
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """Genes by cases for one pathway, by default the best. A comparison gives a panel for each caller.

    Args:
        colours: "safe" divides a cell among the layers that are hit. "paper" mixes red, green and blue on
            black, for up to three layers.
        max_genes: The genes hit in the most cases are kept.
    """
    best = rows_with(result.pathways, pathway=pathway, direction=direction).iloc[0]
    pathway, direction, layers = best["pathway"], best["direction"], result.facts["layers"]
    if isinstance(result, CallerComparison):
        maps = {CALLERS[name]: result.outlier_map(pathway, direction, name) for name in COMPARED_CALLERS}
    else:
        maps = {"": result.outlier_map(pathway, direction)}
    whole = list(maps.values())[-1]
    if whole.empty:
        raise InputError(f"No gene of {pathway!r} is measured. Choose another pathway.")
    genes, cases = _staircase(list(maps.values()), max_genes)
    paper = wants_paper(colours)
    draw, keys = (_draw_mixed, _mixed_keys(layers)) if paper else (_draw_striped, _striped_keys(layers))

    labels = [fit(gene, 1.1, SMALL) for gene in genes]
    names = [fit(case, 1.2, 6) for case in cases] if len(cases) * len(maps) <= _MOST_NAMED_CASES else []
    left, top, height = 0.2 + widest(labels), 0.42 + 0.13 * (len(maps) > 1), _ROW * len(genes)
    below = top + height + widest(names, 6) + 0.16
    sheet = Sheet(figure, PAGE_WIDTH, below + 0.2 + legend_height(keys))
    sheet.title(pathway_label(pathway), f": outliers towards {direction}")
    step = (PAGE_WIDTH - left) / len(maps)
    for place, (caller, codes) in enumerate(maps.items()):
        ax = sheet.panel(left + place * step, top, step - 0.12, height)
        shown = codes.loc[genes, cases].to_numpy()
        hit = np.stack([(shown & layer["bit"]) != 0 for layer in layers.values()], axis=-1)
        draw(ax, hit, layers)
        _draw_gaps(ax, shown.shape, len(cases) * len(maps), "black" if paper else "white")
        label_rows(ax, labels if place == 0 else [], size=6.5)
        label_columns(ax, names, size=6)
        if caller:
            panel_title(ax, caller)
    extent = (
        f"Columns: {counted(len(cases), 'case')}. Rows: "
        f"{some_of(len(genes), len(whole))} genes, most often hit first."
    )
    sheet.text(left, below, extent, size=SMALL, color=MUTED)
    sheet.legend(keys, below + 0.14, left)
    return sheet.figure


def _staircase(maps: list[pd.DataFrame], max_genes: int) -> tuple[pd.Index, pd.Index]:
    """The genes most often hit, and the cases sorted by them, so that private hits form a staircase."""
    hits = [codes.to_numpy() != 0 for codes in maps]
    n_hit = np.count_nonzero(np.any(hits, axis=(0, 2)))
    rows = np.lexsort([-hit.sum(axis=1) for hit in hits])[: min(max(n_hit, _FEWEST_ROWS), max_genes)]
    return maps[-1].index[rows], maps[-1].columns[np.lexsort(~hits[-1][rows[::-1]])]


def _draw_striped(ax: Axes, hit: Bools, layers: dict[str, Any]) -> None:
    """`hit` is genes x cases x layers. A cell is divided among its layers."""
    _draw_ground(ax, hit, WASH)
    turns, totals = hit.cumsum(axis=-1) - 1, hit.sum(axis=-1)
    for layer, colour in enumerate(layer_colours(layers).values()):
        genes, cases = np.nonzero(hit[..., layer])
        heights = 1 / totals[genes, cases]
        _draw_boxes(ax, cases, genes + turns[genes, cases, layer] * heights, heights, colour)


def _draw_mixed(ax: Axes, hit: Bools, layers: dict[str, Any]) -> None:
    _draw_ground(ax, hit, "black")
    mixes = hit @ _primaries(layers)
    for colour in np.unique(mixes[hit.any(axis=-1)], axis=0):
        genes, cases = np.nonzero((mixes == colour).all(axis=-1))
        _draw_boxes(ax, cases, genes, np.ones(len(genes)), colour)


def _draw_ground(ax: Axes, hit: Bools, colour: str) -> None:
    ax.add_artist(Rectangle((-0.5, -0.5), hit.shape[1], hit.shape[0], facecolor=colour, linewidth=0))
    ax.set(xlim=(-0.5, hit.shape[1] - 0.5), ylim=(hit.shape[0] - 0.5, -0.5))
    ax.set_axis_off()


def _draw_boxes(ax: Axes, lefts: Ints, tops: Floats | Ints, heights: Floats, colour: Any) -> None:
    """All the boxes of one colour as one path, which stays sharp in print and is quick to draw."""
    x, y = lefts[:, None] + np.array([0, 1, 1, 0]), tops[:, None] + heights[:, None] * np.array([0, 0, 1, 1])
    boxes = Path.make_compound_path_from_polys(np.stack([x, y], axis=-1) - 0.5)
    ax.add_artist(PathPatch(boxes, facecolor=colour, linewidth=0, rasterized=len(lefts) > _MOST_VECTOR_BOXES))


def _draw_gaps(ax: Axes, shape: tuple[int, ...], across: int, colour: str) -> None:
    right, bottom = shape[1] - 0.5, shape[0] - 0.5
    ax.hlines(np.arange(0.5, bottom), -0.5, right, color=colour, linewidth=0.8)
    if across <= 200:
        ax.vlines(np.arange(0.5, right), -0.5, bottom, color=colour, linewidth=min(0.8, 60 / across))


def _striped_keys(layers: dict[str, Any]) -> list[Key]:
    keys = [patch_key(layer_label(name), colour) for name, colour in layer_colours(layers).items()]
    return [*keys, patch_key("no call", WASH, MUTED)]


def _mixed_keys(layers: dict[str, Any]) -> list[Key]:
    primary = dict(zip(map(layer_label, layers), _primaries(layers), strict=True))
    mixes = [mix for size in range(len(layers) + 1) for mix in combinations(primary, size)]
    colours = [sum((primary[name] for name in mix), np.zeros(3)) for mix in mixes]
    names = ["all three" if len(mix) == 3 else " + ".join(mix) or "no call" for mix in mixes]
    return [patch_key(name, colour, MUTED) for name, colour in zip(names, colours, strict=True)]


def _primaries(layers: dict[str, Any]) -> Floats:
    """Layers x RGB. Bits 1, 2 and 4 are red, green and blue, and other layers take the colours left."""
    if len(layers) > 3:
        raise InputError(f"The paper's colours mix three layers, not {len(layers)}. Use colours='safe'.")
    bits = [layer["bit"] for layer in layers.values()]
    spare = iter(bit for bit in (1, 2, 4) if bit not in bits)
    return np.eye(3)[[(bit if bit <= 4 else next(spare)).bit_length() - 1 for bit in bits]]
