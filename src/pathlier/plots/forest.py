"""Effects with their intervals, one to a row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pathlier.data.arrays import Floats
from pathlier.errors import InputError, listing
from pathlier.plots.canvas import PAGE_WIDTH, Sheet, dressed, label_rows, styled
from pathlier.plots.palette import ACCENT, INK, MUTED, RULE
from pathlier.plots.text import SMALL, fit, widest, wrap

NUMBERS_WIDTH = 1.05

_LIMITS = ["estimate", "low", "high"]
_LABEL_WIDTH = 2.6
_LONGEST_LOG_REACH = 2.0


@styled
def forest_plot(
    rows: pd.DataFrame,
    *,
    title: str = "",
    measure: str = "Effect",
    reference: float = 0.0,
    log: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A mark and a line for each row, with the numbers beside them.

    Args:
        rows: `label estimate low high`. Where these columns exist, a row that is `pooled` is a diamond, and
            one that is not `significant` has a hollow mark.
        reference: The value of no effect.
        log: Use a logarithmic axis, as for ratios. `reference` is then 1 unless it is given.
    """
    if missing := [name for name in ("label", *_LIMITS) if name not in rows]:
        raise InputError(
            f"A forest plot needs the columns label, estimate, low and high. Add {listing(missing)}."
        )
    labels, width, height = row_labels(rows["label"].tolist())
    if ax is None:
        sheet = Sheet(None, min(width + 4.2, PAGE_WIDTH), height + 0.92)
        sheet.title(title)
        ax = sheet.panel(width + 0.2, 0.42, sheet.width - width - 0.35 - NUMBERS_WIDTH, height)
    else:
        dressed(ax).set_title(title, loc="left", size=9)
    label_rows(ax, labels, linespacing=1.05)
    draw_intervals(ax, rows, measure, (reference or 1) if log else reference, log=log)
    return ax


def row_labels(names: Sequence[str]) -> tuple[list[str], float, float]:
    """The names on one or two lines, and the width and height that they take."""
    labels = [wrap(name, _LABEL_WIDTH, SMALL) for name in names]
    lines = [line for label in labels for line in label.split("\n")]
    return labels, widest(lines), max(len(labels), 1) * (0.26 if len(lines) > len(labels) else 0.2)


def draw_intervals(
    ax: Axes,
    rows: pd.DataFrame,
    measure: str,
    reference: float,
    *,
    log: bool = False,
    reach: Sequence[float] = (),
) -> None:
    """The numbers stand to the right of the axes. `reach` holds further values that the axis must span."""
    numbers, y = rows[_LIMITS].to_numpy(float), np.arange(len(rows))
    places, zero = (np.log(np.maximum(numbers, 1e-300)), np.log(reference)) if log else (numbers, reference)
    left, right = _span(places, [zero, *reach], _LONGEST_LOG_REACH if log else np.inf)
    middle, low, high = np.clip(places, left, right).T
    is_pooled = np.asarray(rows.get("pooled", np.zeros(len(y))) == 1)
    is_hollow = np.asarray(rows.get("significant", np.ones(len(y))) == 0)

    ax.hlines(y, left, right, color=RULE, linewidth=0.4, zorder=0)
    ax.axvline(zero, color=MUTED, linewidth=0.6, linestyle=(0, (3, 2)), zorder=1)
    for row in y[is_pooled]:
        corners = [low[row], middle[row], high[row], middle[row]], row + np.array([0, 0.3, 0, -0.3])
        ax.fill(
            *corners, facecolor="white" if is_hollow[row] else INK, edgecolor=INK, linewidth=0.8, zorder=2
        )
    for chosen, line, face in (
        (~is_pooled & ~is_hollow, ACCENT, ACCENT),
        (~is_pooled & is_hollow, MUTED, "white"),
    ):
        ax.hlines(y[chosen], low[chosen], high[chosen], color=line, linewidth=1.1)
        ax.plot(middle[chosen], y[chosen], "o", color=face, mec=line, mew=0.9, ms=4.5)
    for end, is_cut, arrow in ((low, places[:, 1] < left, "<"), (high, places[:, 2] > right, ">")):
        ax.plot(end[is_cut], y[is_cut], arrow, color=MUTED, ms=3.5, mew=0, clip_on=False)
    for row, each in enumerate(numbers):
        ax.text(
            1.03,
            row,
            _interval_text(*each),
            transform=ax.get_yaxis_transform(),
            va="center_baseline",
            size=6.5,
        )
    if log:
        ticks = _ratio_ticks(left, right)
        ax.set_xticks(np.log(ticks), [f"{tick:g}" for tick in ticks])
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.set(xlim=(left, right), ylim=(max(len(y), 1) - 0.5, -0.5), yticks=[])
    ax.set_xlabel(fit(measure, 2.6, SMALL), size=SMALL)
    ax.spines["left"].set_visible(False)


def _span(places: Floats, kept: Sequence[float], longest: float) -> tuple[float, float]:
    """The axis holds every estimate, and each limit that is within `longest` of the estimates."""
    inner, limits = (each[np.isfinite(each)] for each in (np.append(places[:, 0], kept), places))
    shown = np.append(inner, np.clip(limits, inner.min() - longest, inner.max() + longest))
    margin = 0.04 * float(np.ptp(shown)) or 0.5
    return shown.min() - margin, shown.max() + margin


def _ratio_ticks(left: float, right: float) -> Floats:
    """Round ratios between two logarithms."""
    if right - left < np.log(3):
        ticks = np.array(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(np.exp(left), np.exp(right)))
    else:
        base = 2.0 if right - left < np.log(100) else 10.0 ** np.ceil((right - left) / np.log(1e5))
        ticks = base ** np.arange(np.ceil(left / np.log(base)), right / np.log(base))
    inside: Floats = ticks[(ticks >= np.exp(left)) & (ticks <= np.exp(right))]
    return inside


def _interval_text(estimate: float, low: float, high: float) -> str:
    middle, start, end = (
        f"{each:.2f}" if 0.005 <= abs(each) < 100 else f"{each:.2g}" for each in (estimate, low, high)
    )
    return "" if np.isnan(estimate) else middle if np.isnan(low + high) else f"{middle} ({start} to {end})"
