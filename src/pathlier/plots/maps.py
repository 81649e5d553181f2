"""Which gene is hit in which patient, and in which layers (Ochs et al., Figures 8 and 9)."""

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
    Sheet,
    label_columns,
    label_rows,
    panel_title,
    styled,
)
from pathlier.plots.cells import draw_group_bar
from pathlier.plots.groups import Groups, outcome_groups, response_of
from pathlier.plots.keys import Key, group_keys, legend_height, patch_key
from pathlier.plots.palette import MUTED, WASH, Colours, layer_colours, wants_paper
from pathlier.plots.selection import best_row
from pathlier.plots.text import SMALL, fit, widest
from pathlier.plots.wording import CALLERS, counted, layer_label, row_label, some_of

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
    subtype: str | None = None,
    colours: Colours = "safe",
    max_genes: int = 30,
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """Genes by cases for one pathway, by default the best. A comparison gives a panel for each caller.

    An outcome without controls has calls in every sample, so its map shows them all, sorted by outcome.

    Args:
        colours: "safe" divides a cell among the layers that are hit. "paper" mixes red, green and blue on
            black, for up to three layers.
        max_genes: The genes hit in the most cases are kept.
    """
    best = best_row(result.pathways, pathway, direction, subtype)
    pathway, direction, layers = best["pathway"], best["direction"], result.facts["layers"]
    if isinstance(result, CallerComparison):
        maps = {CALLERS[name]: result.outlier_map(pathway, direction, name) for name in COMPARED_CALLERS}
    else:
        maps = {"": result.outlier_map(pathway, direction)}
    whole = list(maps.values())[-1]
    if whole.empty:
        raise InputError(f"No gene of {pathway!r} is measured. Choose another pathway.")
    groups, weights = _outcome(result, whole.columns, best.get("class"))
    genes, order = _staircase(list(maps.values()), max_genes, weights)
    order = order if groups is None else order[np.argsort(groups.codes[order], kind="stable")]
    cases = whole.columns[order]
    paper = wants_paper(colours)
    draw, keys = (_draw_mixed, _mixed_keys(layers)) if paper else (_draw_striped, _striped_keys(layers))
    keys += [] if groups is None else group_keys(groups)

    labels = [fit(gene, 1.1, SMALL) for gene in genes]
    names = [fit(case, 1.2, 6) for case in cases] if len(cases) * len(maps) <= _MOST_NAMED_CASES else []
    left, height = 0.2 + widest([*labels, "outcome"]), _ROW * len(genes)
    top = 0.55 if len(maps) > 1 or groups is not None else 0.42
    below = top + height + widest(names, 6) + 0.16
    sheet = Sheet(figure, PAGE_WIDTH, below + 0.2 + legend_height(keys))
    sheet.title(
        row_label(best), ": outliers " + ("both ways" if direction == "mixed" else f"towards {direction}")
    )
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
    columns, first = counted(len(cases), "case"), "most often hit first"
    if groups is not None:
        bar = sheet.panel(left, top - 0.16, step - 0.12, 0.12)
        draw_group_bar(bar, groups.take(order))
        label_rows(bar, ["outcome"])
        columns, first = counted(len(cases), "sample"), "those whose hits go most with the outcome first"
    rows = f"Rows: {some_of(len(genes), len(whole))} genes, {first}."
    has_calls = any(codes.any(axis=None) for codes in maps.values())
    sheet.remark(left, below, f"Columns: {columns}. {rows if has_calls else 'No gene has an outlier call.'}")
    sheet.legend(keys, below + 0.14, left)
    return sheet.figure


def _outcome(
    result: OutlierResult | CallerComparison, samples: pd.Index, subtype: str | None
) -> tuple[Groups | None, Floats]:
    """The samples' groups, unless all are cases, and how much a hit in each counts for its gene."""
    if isinstance(result, CallerComparison) or result.facts["outcome"]["kind"] == "two_groups":
        return None, np.ones(len(samples))
    response = response_of(result.samples.set_index("sample").loc[samples], result.facts)
    target = next(each for each in response.targets if subtype in (None, each.name))
    return outcome_groups(response), target.residuals(
        np.empty((len(samples), 0)), np.zeros(len(samples), np.intp)
    )


def _staircase(maps: list[pd.DataFrame], max_genes: int, weights: Floats) -> tuple[pd.Index, Ints]:
    """The genes whose hits weigh most, and an order of the samples in which private hits form a staircase."""
    hits = [codes.to_numpy() != 0 for codes in maps]
    is_hit = np.any(hits, axis=(0, 2))
    count = min(max(is_hit.sum(), _FEWEST_ROWS), max_genes)
    rows = np.lexsort([*(-(hit @ weights) for hit in hits), ~is_hit])[:count]
    return maps[-1].index[rows], np.lexsort(~hits[-1][rows[::-1]])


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
