"""Grids of coloured cells."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize, to_rgba_array

from pathlier.data.arrays import Array, Floats
from pathlier.plots.groups import Groups
from pathlier.plots.palette import FAINT, INK

DIVERGING = "PuOr_r"
"""Purple is low and orange is high."""

MOST_SAMPLES = 1000


def draw_cells(
    ax: Axes, values: Floats, colours: str, span: tuple[float, float], texts: Array | None = None
) -> tuple[Colormap, Normalize]:
    """Rows x columns, centred on whole numbers, with grey for NaN. Returns what a colour bar needs."""
    scale, norm = colormaps[colours].with_extremes(bad=FAINT), Normalize(*span)
    shades = scale(norm(values), bytes=True)
    draw_picture(ax, shades)
    if texts is not None:
        is_dark, size = shades[..., :3] @ [0.3, 0.59, 0.11] < 125, min(7, 80 / values.shape[1])
        for row, column in np.argwhere(texts != ""):
            colour = "white" if is_dark[row, column] else INK
            ax.text(
                column, row, texts[row, column], ha="center", va="center_baseline", size=size, color=colour
            )
    return scale, norm


def draw_group_bar(ax: Axes, groups: Groups) -> None:
    draw_picture(ax, to_rgba_array(list(groups.colours))[groups.codes][None])


def draw_picture(ax: Axes, colours: Array) -> None:
    ax.imshow(colours, aspect="auto", interpolation="none")
    ax.set(xticks=[], yticks=[], frame_on=False)
