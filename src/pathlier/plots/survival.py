"""Kaplan-Meier curves, with the numbers at risk below them."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.errors import InputError
from pathlier.plots.canvas import below, single_panel, styled
from pathlier.plots.groups import Groups, named_groups
from pathlier.plots.keys import line_key
from pathlier.plots.palette import MUTED
from pathlier.plots.text import SMALL, fit
from pathlier.plots.wording import counted

_Z = 1.959963984540054
_ROW = 0.13
_MOST_BANDS = 3


class Curve(NamedTuple):
    """The share without the event after each distinct time, and its 95% limits."""

    times: Floats
    share: Floats
    low: Floats
    high: Floats


def survival_curve(time: Floats, event: Bools) -> Curve:
    """With Greenwood's limits on the log scale, as R's `survfit` gives."""
    times, places = np.unique(time, return_inverse=True)
    events, risk = np.bincount(places, event), at_risk(time, times)
    share = np.cumprod(1 - events / risk)
    error = np.sqrt(np.cumsum(events / (risk * np.where(risk > events, risk - events, np.nan))))
    return Curve(times, share, share * np.exp(-_Z * error), np.minimum(share * np.exp(_Z * error), 1))


def at_risk(time: Floats, moments: Floats) -> Ints:
    return len(time) - np.searchsorted(np.sort(time), moments)


@styled
def kaplan_meier(
    time: ArrayLike,
    event: ArrayLike,
    groups: ArrayLike,
    *,
    title: str = "",
    time_name: str = "Time",
    ax: Axes | None = None,
) -> Axes:
    """A curve for each value of `groups`. The three arrays have an entry for each patient, in one order.

    Args:
        event: 1 or True for an event, and 0 or False for a censored time.
    """
    times, events, named = np.asarray(time, float), np.asarray(event), named_groups(groups)
    if not 0 < len(times) == len(events) == len(named.codes):
        raise InputError("time, event and groups must each have one entry for each patient.")
    if not (np.all(times >= 0) and set(events.tolist()) <= {0, 1} and named.codes.min() >= 0):
        raise InputError("Each patient needs a time of 0 or more, an event of 0 or 1, and a group.")
    return draw_survival(ax, times, events.astype(bool), named, (title, ""), time_name)


def draw_survival(
    ax: Axes | None, time: Floats, event: Bools, groups: Groups, heading: tuple[str, str], time_name: str
) -> Axes:
    """`heading` is the title and the line below it."""
    parts = groups.each()
    keys = [
        line_key(f"{name}: {counted(int(event[rows].sum()), 'event')}", colour, linewidth=1.4)
        for rows, name, colour in parts
    ]
    ax = single_panel(ax, *heading, keys, table=_ROW * (len(parts) + 1))
    end = float(time.max()) or 1.0
    ticks = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, end), float)
    ticks = ticks[ticks <= end]
    ax.text(0, 0, "Number at risk", transform=below(ax, 0.5), size=SMALL, color=MUTED)
    for place, (rows, name, colour) in enumerate(parts, start=1):
        _draw_curve(ax, time[rows], event[rows], colour, banded=len(parts) <= _MOST_BANDS)
        depth = 0.5 + _ROW * place
        label = fit(name, 0.45, SMALL)
        ax.text(-0.05, 0, label, transform=below(ax, depth), ha="right", size=SMALL, color=colour)
        in_row = below(ax, depth, ax.get_xaxis_transform())
        for tick, count in zip(ticks, at_risk(time[rows], ticks), strict=True):
            ax.text(tick, 0, f"{count:,}", transform=in_row, ha="center", size=SMALL)
    ax.set(xlim=(-0.03 * end, 1.03 * end), ylim=(0, 1.03), xticks=ticks, yticks=np.linspace(0, 1, 6))
    ax.set(xlabel=fit(time_name, 2.7), ylabel="Share without the event")
    return ax


def _draw_curve(ax: Axes, time: Floats, event: Bools, colour: str, *, banded: bool) -> None:
    curve = survival_curve(time, event)
    steps = np.isin(curve.times, [*time[event], time.max()])
    x = np.append(0, curve.times[steps])
    share, low, high = (np.append(1, each[steps]) for each in curve[1:])
    if banded:
        ax.fill_between(x, low, high, step="post", color=colour, alpha=0.1, linewidth=0)
    ax.plot(x, share, drawstyle="steps-post", color=colour, linewidth=1.4)
    censored = np.isin(curve.times, time[~event])
    ax.plot(curve.times[censored], curve.share[censored], "|", color=colour, ms=3.5, mew=0.5)
