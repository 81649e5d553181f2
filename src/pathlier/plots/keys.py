"""Legends and colour bars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pathlier.plots.groups import Groups
from pathlier.plots.palette import MUTED
from pathlier.plots.text import SMALL, fit, text_width

type Key = tuple[Artist, str]
"""A legend entry."""

LEGEND_WIDTH = 5.8

_KEY_HEIGHT = 0.17


def group_keys(groups: Groups) -> list[Key]:
    return [patch_key(name, colour) for _, name, colour in groups.each()]


def marker_key(label: str, colour: str, marker: Any = "o", ms: float = 5, **style: Any) -> Key:
    return Line2D([], [], linestyle="", marker=marker, color=colour, markersize=ms, **style), label


def line_key(label: str, colour: str, **style: Any) -> Key:
    return Line2D([], [], color=colour, **style), label


def patch_key(label: str, colour: Any, edge: str = "none") -> Key:
    return Patch(facecolor=colour, edgecolor=edge, linewidth=0.5), label


def legend_options(keys: Sequence[Key], inches: float) -> dict[str, Any]:
    # The leading space keeps matplotlib from hiding a name that starts with an underscore.
    labels = [" " + fit(label, inches - 0.35, SMALL) for _, label in keys]
    return {
        "handles": [handle for handle, _ in keys],
        "labels": labels,
        "ncols": _legend_columns(keys, inches),
        "fontsize": SMALL,
        "frameon": False,
        "borderpad": 0,
        "borderaxespad": 0,
        "handlelength": 1.7,
        "handletextpad": 0.35,
        "columnspacing": 1.2,
        "labelspacing": 0.55,
    }


def legend_height(keys: Sequence[Key], inches: float = LEGEND_WIDTH) -> float:
    return _KEY_HEIGHT * -(-len(keys) // _legend_columns(keys, inches))


def _legend_columns(keys: Sequence[Key], inches: float) -> int:
    widths = [text_width(label, SMALL) + 0.35 for _, label in keys]
    if sum(widths) <= inches:
        return max(len(keys), 1)
    return max(int(inches / max(widths)), 1)


def colour_bar(ax: Axes, scale: Colormap, norm: Normalize, meaning: str) -> None:
    """A horizontal key with its two ends labelled below it, and its meaning to the right."""
    ax.imshow(scale(np.linspace(0, 1, 256))[None], aspect="auto", interpolation="none")
    ax.set_axis_off()
    for x, end in ((0, norm.vmin), (1, norm.vmax)):
        ax.text(x, -0.5, f"{end:.3g}", transform=ax.transAxes, ha="center", va="top", size=SMALL, color=MUTED)
    ax.text(1.08, 0.5, meaning, transform=ax.transAxes, va="center_baseline", size=SMALL)
