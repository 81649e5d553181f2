"""A score of each sample against the outcome, drawn as suits the outcome's kind."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.data import Cohort, Design, Survival, build_design
from pathlier.data.arrays import Floats
from pathlier.data.outcomes.base import Outcome
from pathlier.data.outcomes.continuous import Measurement
from pathlier.data.outcomes.survival import EventTimes
from pathlier.errors import InputError
from pathlier.plots.canvas import dots, label_rows, single_panel, styled
from pathlier.plots.groups import Groups, outcome_groups, ranked_parts, thirds
from pathlier.plots.keys import line_key, patch_key
from pathlier.plots.palette import ACCENT, INK
from pathlier.plots.survival import draw_survival
from pathlier.plots.text import SMALL, fit, widest
from pathlier.plots.wording import counted, pathway_label

_SAMPLES_PER_MEDIAN = 15


@styled
def score_by_outcome(
    scores: pd.Series,
    cohort: Cohort,
    contrast: Outcome | Design,
    *,
    score_name: str = "Pathway score",
    ax: Axes | None = None,
) -> Axes:
    """Boxes for groups and classes, a scatter for a measurement, and for survival a curve for each third.

    Args:
        scores: By sample ID, such as a column of `study.scores.table`. Its name is the title.
    """
    design = build_design(cohort, contrast)
    values = scores.reindex(design.samples).to_numpy(float)
    if np.isnan(values).all():
        raise InputError("No sample with the outcome has a score. Index the scores by sample ID.")
    design, values = design.take(~np.isnan(values)), values[~np.isnan(values)]
    title = pathway_label(str(scores.name or ""))
    match design.response:
        case EventTimes(time, event):
            _, first, patients = np.unique(design.patients, return_index=True, return_inverse=True)
            parts = thirds(np.bincount(patients, values) / np.bincount(patients))
            time_name = design.outcome.time if isinstance(design.outcome, Survival) else "Time"
            return draw_survival(
                ax, time[first], event[first], parts, (title, f"{score_name}, in thirds"), time_name
            )
        case Measurement(measured, name):
            return draw_scatter(ax, measured, values, (title, ""), (name, score_name))
    return _draw_boxes(ax, values, outcome_groups(design.response), title, score_name)


def draw_scatter(
    ax: Axes | None, x: Floats, y: Floats, heading: tuple[str, str], axes: tuple[str, str]
) -> Axes:
    """The trend joins medians, since the analyses use the measurement's ranks."""
    parts = ranked_parts(x, int(np.clip(len(x) // _SAMPLES_PER_MEDIAN, 2, 6)))
    medians = pd.DataFrame({"x": x, "y": y}).groupby(parts).median()
    key = line_key(f"medians of {counted(len(x), 'sample')} in {counted(len(medians), 'part')}", INK)
    ax = single_panel(ax, *heading, [key])
    dots(ax, x, y, ACCENT, len(x))
    ax.plot(medians["x"], medians["y"], color=INK, linewidth=1.3)
    ax.set(xlabel=fit(axes[0], 2.7), ylabel=fit(axes[1], 2.3))
    return ax


def _draw_boxes(ax: Axes | None, values: Floats, groups: Groups, title: str, name: str) -> Axes:
    parts = groups.each()
    labels = [f"{fit(label, 1.0, SMALL)} ({len(rows):,})" for rows, label, _ in parts]
    key = patch_key("median and quartiles", "none", INK)
    height = max(1.5, min(0.45 * len(parts), 2.4), 0.14 * len(parts))
    ax = single_panel(ax, title, "", [key], left=widest(labels) + 0.16, height=height)
    jitter = np.random.default_rng(0).uniform(-0.24, 0.24, len(values))
    for row, (rows, _, colour) in enumerate(parts):
        dots(ax, values[rows], row + jitter[rows], colour, len(values))
        low, median, high = np.quantile(values[rows], [0.25, 0.5, 0.75])
        outline = [median, low, low, high, high, median, median]
        ax.plot(outline, row + 0.33 * np.array([1, 1, -1, -1, 1, 1, -1]), color=INK, linewidth=0.8)
    label_rows(ax, labels)
    ax.set(ylim=(len(parts) - 0.5, -0.5), yticks=[], xlabel=fit(name, 2.6))
    return ax
