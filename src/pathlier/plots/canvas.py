"""The style that all figures share, and panels placed in inches.

Margins are computed from the labels' widths, which is several times faster than matplotlib's layout engines.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from io import BytesIO
from typing import Any, ParamSpec, TypeAlias, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation, Transform

from pathlier.plots.palette import CASE, CONTROL, FAINT, INK, MUTED
from pathlier.plots.text import FONTS, SMALL, TEXT_SIZE, fit, text_width, wrap
from pathlier.plots.wording import class_labels

AnyFigure: TypeAlias = Figure | SubFigure
Key: TypeAlias = tuple[Artist, str]
"""A legend entry."""

PAGE_WIDTH = 7.2  # inches: a journal's two columns
COLUMN_WIDTH = 3.6
KEY_HEIGHT = 0.17
_LEGEND_WIDTH = 5.8
_TITLE_SIZE = 9.5

Arguments = ParamSpec("Arguments")
Drawn = TypeVar("Drawn", bound=Artist)


_STYLE: dict[Any, Any] = {
    "font.family": FONTS,
    "font.size": TEXT_SIZE,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "axes.grid": False,
    "axes.facecolor": "white",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": None,
    "savefig.transparent": False,
    "svg.fonttype": "none",
    "svg.image_inline": True,
    "svg.hashsalt": "pathlier",
    "pdf.fonttype": 42,
}


class StyledFigure(Figure):
    """A figure that pyplot does not know of, shows in a notebook, and saves its text as text."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with mpl.rc_context(_STYLE):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png", dpi=130)
        return picture.getvalue()


def styled(draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Draw in the house style, which ends with the call."""

    @wraps(draw)
    def in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Drawn:
        with mpl.rc_context(_STYLE):
            return draw(*args, **kwargs)

    return in_style


class Sheet:
    """A figure, measured in inches from its top left. A caller's figure is scaled to the same plan."""

    def __init__(self, figure: AnyFigure | None, width: float, height: float) -> None:
        if figure is None:
            figure = StyledFigure(figsize=(width, height), facecolor="white")
        self.figure, self.width, self.height = figure, width, height

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        x, y = self._fraction(left, top + height)
        return dressed(self.figure.add_axes((x, y, width / self.width, height / self.height)))

    def title(self, name: str, rest: str = "") -> None:
        """A name that is too long gives way to the rest."""
        rest = fit(rest, self.width * 0.68, _TITLE_SIZE)
        name = fit(name, self.width - 0.2 - text_width(rest, _TITLE_SIZE), _TITLE_SIZE)
        self.text(0.08, 0.17, name + rest, size=_TITLE_SIZE)

    def text(self, left: float, top: float, text: str, **style: Any) -> None:
        x, y = self._fraction(left, top)
        self.figure.text(x, y, text, va="center", **style)

    def legend(self, keys: Sequence[Key], top: float, left: float = 0.08) -> None:
        """Rows of entries across the sheet. `legend_height` tells how much room they take."""
        options = legend_options(keys, _LEGEND_WIDTH)
        self.figure.legend(loc="upper left", bbox_to_anchor=self._fraction(left, top), **options)

    def _fraction(self, left: float, top: float) -> tuple[float, float]:
        return left / self.width, 1 - top / self.height


def panel_grid(
    figure: AnyFigure | None,
    count: int,
    height: float,
    keys: Sequence[Key],
    *,
    gap: float,
    head: float = 0.58,
    foot: float = 0.3,
) -> tuple[Sheet, list[Axes]]:
    """Panels in rows of up to three above a legend. Each has `gap` to its left and `foot` below."""
    across = 2 if count == 4 else min(count, 3)
    pitch = head - 0.36 + height + foot
    bottom = 0.36 + pitch * -(-count // across)
    sheet, step = Sheet(figure, PAGE_WIDTH, bottom + 0.06 + legend_height(keys)), (PAGE_WIDTH - 0.12) / across
    sheet.legend(keys, bottom, gap)
    corners = [(gap + step * (at % across), head + pitch * (at // across)) for at in range(count)]
    return sheet, [sheet.panel(left, top, step - gap, height) for left, top in corners]


def single_panel(
    ax: Axes | None, title: str, extent: str, keys: Sequence[Key], *, has_axes: bool = True
) -> Axes:
    """One column's panel under a title and a line on its extent, with its legend below it."""
    left, foot = (0.62, 0.46) if has_axes else (0.12, 0.08)
    width, height = COLUMN_WIDTH - left - 0.15, 2.85 - foot
    if ax is None:
        ax = Sheet(None, COLUMN_WIDTH, 3.55 + legend_height(keys, width)).panel(left, 0.6, width, height)
    else:
        dressed(ax)
    if not has_axes:
        ax.set_axis_off()

    def shifted(inches: float) -> Transform:
        return ax.transAxes + ScaledTranslation(0, inches, ax.figure.dpi_scale_trans)

    size = _TITLE_SIZE if text_width(title, _TITLE_SIZE) < width else SMALL
    heading = wrap(title, width, size)
    ax.text(0, 1, heading, transform=shifted(0.24), va="bottom", size=size)
    ax.text(0, 1, fit(extent, width, SMALL), transform=shifted(0.11), size=SMALL, color=MUTED)
    ax.legend(
        loc="upper left", bbox_to_anchor=(0, 0), bbox_transform=shifted(-foot), **legend_options(keys, width)
    )
    return ax


def dressed(ax: Axes) -> Axes:
    """Set on the axes itself, because ticks are made when the figure is saved, after the style has ended."""
    ax.tick_params(
        length=2.5, width=0.6, pad=2, color=FAINT, labelcolor=MUTED, labelsize=SMALL,
        labelfontfamily=FONTS,
    )  # fmt: skip
    for side, spine in ax.spines.items():
        spine.set(visible=side in ("left", "bottom"), color=FAINT, linewidth=0.6)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.label.set(size=TEXT_SIZE, color=INK, family=FONTS, parse_math=False)
    return ax


def panel_title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", y=1, pad=4, size=TEXT_SIZE)  # a fixed y saves measuring the ticks


def label_rows(ax: Axes, labels: Sequence[str], size: float = SMALL, **style: Any) -> list[Text]:
    """Names to the left of y = 0, 1, ... as plain text, which draws several times faster than ticks."""
    place = ax.get_yaxis_text1_transform(3)[0]
    return [
        ax.text(0, row, label, transform=place, ha="right", va="center_baseline", size=size, **style)
        for row, label in enumerate(labels)
    ]


def label_columns(ax: Axes, labels: Sequence[str], size: float = SMALL) -> None:
    """Upright names below x = 0, 1, ..."""
    place = ax.get_xaxis_text1_transform(3)[0]
    for column, label in enumerate(labels):
        ax.text(column, 0, label, transform=place, ha="center", va="top", rotation=90, size=size)


def class_keys(case_name: str, control_name: str) -> list[Key]:
    case, control = class_labels(case_name, control_name)
    return [patch_key(case, CASE), patch_key(control, CONTROL)]


def colour_bar(ax: Axes, scale: Colormap, norm: Normalize, meaning: str) -> None:
    """A horizontal key with its two ends labelled below it, and its meaning to the right."""
    ax.imshow(scale(np.linspace(0, 1, 256))[None], aspect="auto", interpolation="none")
    ax.set_axis_off()
    for x, end in ((0, norm.vmin), (1, norm.vmax)):
        ax.text(x, -0.5, f"{end:.3g}", transform=ax.transAxes, ha="center", va="top", size=SMALL, color=MUTED)
    ax.text(1.08, 0.5, meaning, transform=ax.transAxes, va="center_baseline", size=SMALL)


def widest(labels: Sequence[str], size: float = SMALL) -> float:
    return max((text_width(label, size) for label in labels), default=0.0)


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


def legend_height(keys: Sequence[Key], inches: float = _LEGEND_WIDTH) -> float:
    return KEY_HEIGHT * -(-len(keys) // _legend_columns(keys, inches))


def _legend_columns(keys: Sequence[Key], inches: float) -> int:
    widths = [text_width(label, SMALL) + 0.35 for _, label in keys]
    if sum(widths) <= inches:
        return max(len(keys), 1)
    return max(int(inches / max(widths)), 1)


@styled
def mark_simulated(figure: Figure) -> Text:
    """A figure file travels without its report, so it carries the label itself."""
    return figure.text(
        0.99, 0.03 / figure.get_figheight(), "Simulated data", ha="right", va="bottom", size=5.5, color=MUTED
    )
