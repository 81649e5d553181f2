"""The style that all figures share, and panels placed in inches.

Margins are computed from the labels' widths, which is several times faster than matplotlib's layout engines.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation, Transform

from pathlier.data.arrays import Floats
from pathlier.plots.keys import LEGEND_WIDTH, Key, legend_height, legend_options
from pathlier.plots.palette import FAINT, INK, MUTED
from pathlier.plots.text import FONTS, SMALL, TEXT_SIZE, fit, text_width, wrap

type AnyFigure = Figure | SubFigure

PAGE_WIDTH = 7.2  # inches: a journal's two columns
COLUMN_WIDTH = 3.6
_MOST_VECTOR_POINTS = 500
_TITLE_SIZE = 9.5


_STYLE: dict[Any, Any] = {
    "font.family": FONTS,
    "font.size": TEXT_SIZE,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "text.usetex": False,
    "text.hinting": "no_hinting",  # it is slow, and adds nothing at the resolution of print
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


def styled[**Arguments, Drawn: Artist](draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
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
        self.figure.text(*self._fraction(0.08, 0.17), name + rest, va="center", size=_TITLE_SIZE)

    def remark(self, left: float, top: float, text: str) -> None:
        shown = fit(text, self.width - left - 0.08, SMALL)
        self.figure.text(*self._fraction(left, top), shown, va="center", size=SMALL, color=MUTED)

    def legend(
        self, keys: Sequence[Key], top: float, left: float = 0.08, width: float = LEGEND_WIDTH
    ) -> None:
        """Rows of entries across the sheet. `legend_height` tells how much room they take."""
        options = legend_options(keys, width)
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
    ax: Axes | None,
    title: str,
    remark: str,
    keys: Sequence[Key],
    *,
    left: float = 0.62,
    height: float = 2.4,
    foot: float = 0.46,
    table: float = 0,
) -> Axes:
    """One column's panel under a title and a remark. Below it come `foot`, `table` and the legend."""
    width, depth = COLUMN_WIDTH - left - 0.15, foot + table
    outdent = left - 0.08 if ax is None else 0
    room = width + outdent
    heading = wrap(title, room, size := _TITLE_SIZE if text_width(title, _TITLE_SIZE) < room else TEXT_SIZE)
    lift = 0.24 if remark else 0.1
    if ax is None:
        top = lift + 0.24 + 0.13 * heading.count("\n")
        sheet = Sheet(None, COLUMN_WIDTH, top + height + depth + legend_height(keys, room) + 0.1)
        ax = sheet.panel(left, top, width, height)
    else:
        dressed(ax)
    start = -outdent / width
    ax.text(start, 1, heading, transform=below(ax, -lift), va="bottom", size=size)
    ax.text(start, 1, fit(remark, room, SMALL), transform=below(ax, -0.11), size=SMALL, color=MUTED)
    if keys:
        place = {"loc": "upper left", "bbox_to_anchor": (start, 0), "bbox_transform": below(ax, depth)}
        ax.legend(**place, **legend_options(keys, room))
    return ax


def below(ax: Axes, inches: float, base: Transform | None = None) -> Transform:
    """The axes' own coordinates, or `base`, moved down."""
    return (base or ax.transAxes) + ScaledTranslation(0, -inches, ax.figure.dpi_scale_trans)


def dots(ax: Axes, x: Floats, y: Floats, colour: str, crowd: int, marker: str = "o") -> None:
    """Points that shrink, and at last become a picture, as the `crowd` in the whole panel grows."""
    size, is_dense = float(np.clip(40 / np.sqrt(crowd), 1.6, 4)), crowd > _MOST_VECTOR_POINTS
    ax.plot(
        x, y, marker, color=colour, ms=size, mew=size / 4 * (marker == "x"), alpha=0.8, rasterized=is_dense
    )


def broken_line(pieces: Floats) -> Floats:
    """Pieces x points x 2 as one line with gaps, which keeps an SVG small."""
    return np.concatenate([pieces, np.full((len(pieces), 1, 2), np.nan)], axis=1).reshape(-1, 2)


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


def label_rows(ax: Axes, labels: Sequence[str], size: float = SMALL, gap: float = 3, **style: Any) -> None:
    """Names to the left of y = 0, 1, ... as plain text, which draws several times faster than ticks."""
    place = ax.get_yaxis_text1_transform(gap)[0]
    for row, label in enumerate(labels):
        centre = "center" if "\n" in label else "center_baseline"
        ax.text(0, row, label, transform=place, ha="right", va=centre, size=size, **style)


def label_columns(ax: Axes, labels: Sequence[str], size: float = SMALL) -> None:
    """Upright names below x = 0, 1, ..."""
    place = ax.get_xaxis_text1_transform(3)[0]
    for column, label in enumerate(labels):
        ax.text(column, 0, label, transform=place, ha="center", va="top", rotation=90, size=size)


@styled
def mark_simulated(figure: Figure) -> Text:
    """A figure file travels without its report, so it carries the label itself."""
    return figure.text(
        0.99, 0.03 / figure.get_figheight(), "Simulated data", ha="right", va="bottom", size=5.5, color=MUTED
    )
