"""The gene-pair test's calls against what really happened."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.data.outcomes.continuous import Measurement
from pathlier.data.outcomes.survival import EventTimes
from pathlier.data.outcomes.two_groups import TwoGroups
from pathlier.errors import InputError
from pathlier.plots.canvas import label_columns, label_rows, single_panel, styled
from pathlier.plots.cells import draw_cells
from pathlier.plots.groups import Groups, group_names, set_response
from pathlier.plots.palette import CASE, CONTROL
from pathlier.plots.scores import draw_scatter
from pathlier.plots.selection import rows_with
from pathlier.plots.survival import draw_survival
from pathlier.plots.text import SMALL, fit, widest
from pathlier.plots.wording import auc_span, auc_text, capitalised

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult


@styled
def biomarker_calls(
    biomarker: BiomarkerResult, samples: str | None = None, *, time_name: str = "Time", ax: Axes | None = None
) -> Axes:
    """A confusion table, the Kaplan-Meier curves of high and low risk, or the score against a measurement.

    Args:
        samples: The set to show. By default the first held-out external set, or else the main held-out one.
    """
    samples = samples or biomarker.facts["leading_set"]
    made = rows_with(biomarker.predictions, set=samples)
    called = made[made["call"] != "no call"]
    if called.empty:
        raise InputError(f"The test calls no sample of the set {samples!r}. Choose another set.")
    heading = f"The gene-pair test: {samples}", _performance(biomarker, samples)
    confusion = biomarker.confusion
    match set_response(called, biomarker, samples):
        case TwoGroups(_, case, control, label):
            names = dict(zip(("case", "control"), group_names(label, case, control), strict=True))
            confusion = confusion.replace({"class": names, "call": names})
        case EventTimes(time, event):
            is_high = (called["call"] == "high").to_numpy().astype(np.intp)
            risk = Groups(is_high, ("low risk", "high risk"), (CONTROL, CASE))
            return draw_survival(ax, time, event, risk, heading, time_name)
        case Measurement(value, name):
            return draw_scatter(ax, value, called["score"].to_numpy(), heading, (name, "The test's score"))
    return _draw_confusion(ax, rows_with(confusion, set=samples), heading)


def _performance(biomarker: BiomarkerResult, samples: str) -> str:
    table = rows_with(biomarker.performance, set=samples)
    row = table[table["metric"].isin(["balanced_accuracy", "concordance"])].iloc[0]
    if np.isnan(row["value"]):
        return ""
    text = f"{capitalised(row['metric'].replace('_', ' '))} {auc_text(row['value'])}"
    text += "" if np.isnan(row["low"]) else f" ({auc_span(row['low'], row['high'])})"
    return text + ("" if row["held_out"] else ", optimistic")


def _draw_confusion(ax: Axes | None, confusion: pd.DataFrame, heading: tuple[str, str]) -> Axes:
    classes = confusion["class"].unique()
    counts = confusion.pivot_table("samples", "class", "call", "sum", fill_value=0)
    others = [call for call in counts if call not in classes and counts[call].any()]
    counts = counts.reindex(index=classes, columns=[*classes, *others], fill_value=0)
    rows, columns = ([fit(name, 0.8, SMALL) for name in names] for names in counts.axes)
    ax = single_panel(ax, *heading, [], left=widest(rows) + 0.36, foot=widest(columns) + 0.26)
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy(float)
    draw_cells(ax, shares, "Blues", (0, 1), counts.map("{:,.0f}".format).to_numpy())
    label_rows(ax, rows)
    label_columns(ax, columns)
    ax.set_ylabel("True class", labelpad=72 * widest(rows) + 6)
    ax.set_xlabel("Call", labelpad=72 * widest(columns) + 6)
    return ax
