"""How much the results depend on the caller and on the offsets (Ochs et al., Figures 6 and 7)."""

from itertools import product
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle

from pathlier.outliers.result import COMPARED_CALLERS
from pathlier.plots.canvas import (
    PAGE_WIDTH,
    AnyFigure,
    Sheet,
    label_columns,
    label_rows,
    panel_title,
    styled,
)
from pathlier.plots.cells import draw_cells
from pathlier.plots.keys import colour_bar, patch_key
from pathlier.plots.palette import layer_colours
from pathlier.plots.text import SMALL, fit, widest
from pathlier.plots.wording import CALLERS, layer_label, some_of

if TYPE_CHECKING:
    from pathlier.outliers.result import CallerComparison, OffsetSweep

_CENTRES = np.array([(-0.52, 0.3), (0.52, 0.3), (0, -0.6)])
_REGION_REACH = {1: 1.7, 2: 2.35, 3: 0}  # how far out a region's middle lies, by the circles that form it
_MOST_LABELS = 32


@styled
def caller_overlap(comparison: CallerComparison, *, figure: AnyFigure | None = None) -> AnyFigure:
    """Venn diagrams of the three callers' top genes and significant pathways, in each direction."""
    colours = layer_colours(COMPARED_CALLERS)
    sheet = Sheet(figure, PAGE_WIDTH, 2.8)
    sheet.title("Agreement between the outlier callers")
    subjects = {"genes": "Top genes", "pathways": "Pathways"}
    for place, (subject, direction) in enumerate(
        product(subjects, comparison.overlaps["direction"].unique())
    ):
        ax = sheet.panel(0.08 + 1.78 * place, 0.55, 1.68, 1.68)
        regions = comparison.overlaps
        _draw_venn(ax, regions[(regions["of"] == subject) & (regions["direction"] == direction)], colours)
        panel_title(ax, f"{subjects[subject]}, {direction}")
    meaning = (
        "Top genes have over half of a caller's largest count. "
        "Pathways are those that pass the published rule."
    )
    sheet.remark(0.08, 2.38, meaning)
    places = zip(colours.items(), ("left", "right", "below"), strict=True)
    keys = [
        patch_key(f"{CALLERS[name]} ({place})", to_rgba(tint, 0.25), tint) for (name, tint), place in places
    ]
    sheet.legend(keys, 2.54)
    return sheet.figure


def _draw_venn(ax: Axes, regions: pd.DataFrame, colours: dict[str, str]) -> None:
    for centre, colour in zip(_CENTRES, colours.values(), strict=True):
        ax.add_artist(Circle(centre, 1, facecolor=to_rgba(colour, 0.2), edgecolor=colour, linewidth=0.8))
    for inside, size in zip(regions[list(COMPARED_CALLERS)].to_numpy(bool), regions["size"], strict=True):
        x, y = _CENTRES[inside].mean(axis=0) * _REGION_REACH[inside.sum()]
        ax.text(x, y, f"{size:,}", ha="center", va="center", size=SMALL if size < 1000 else 5.5)
    ax.set(xlim=(-1.56, 1.56), ylim=(-1.71, 1.41), aspect="equal")
    ax.set_axis_off()


@styled
def sweep_correlations(
    sweep: OffsetSweep, direction: str = "activation", *, figure: AnyFigure | None = None
) -> AnyFigure:
    """Correlations between settings of the offsets: of the genes' counts, and of the pathways' p-values."""
    subjects: dict[Literal["counts", "p_values"], str] = {
        "counts": "Outlier counts of genes",
        "p_values": "P-values of pathways",
    }
    matrices = [sweep.correlation_matrix(subject, direction).to_numpy(float) for subject in subjects]
    stride = -(-len(sweep.settings) // _MOST_LABELS)
    labels = [
        fit(name, 1.1, 6) if at % stride == 0 else "" for at, name in enumerate(sweep.settings["setting"])
    ]
    room = widest(labels, 6) + 0.2
    side = (PAGE_WIDTH - room - 0.3) / 2
    span = np.floor(np.nanmin(matrices, initial=0) * 10) / 10, 1

    bottom = 0.55 + side + room
    sheet = Sheet(figure, PAGE_WIDTH, bottom + 0.55)
    sheet.title(f"Agreement between settings of the offsets: {direction}")
    for place, (title, matrix) in enumerate(zip(subjects.values(), matrices, strict=True)):
        ax = sheet.panel(room + place * (side + 0.18), 0.55, side, side)
        scale = draw_cells(ax, matrix, "viridis", span)
        panel_title(ax, title)
        label_rows(ax, labels if place == 0 else [], size=6)
        label_columns(ax, labels, size=6)
    order = ", ".join(map(layer_label, sweep.facts["layers"]))
    sheet.remark(
        room,
        bottom,
        f"Offsets for {order}; {some_of(sum(map(bool, labels)), len(labels))} settings are labelled.",
    )
    meaning = "Pearson's r" + ("; grey where a setting has no calls" if np.isnan(matrices).any() else "")
    colour_bar(sheet.panel(room, bottom + 0.2, 1.3, 0.08), *scale, meaning)
    return sheet.figure
