"""The biomarker's pairs as scatter plots (Ochs et al., Figure 3)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from pathlier.plots.canvas import AnyFigure, marker_key, panel_grid, patch_key, styled
from pathlier.plots.palette import CASE, CONTROL, MUTED
from pathlier.plots.selection import rows_with
from pathlier.plots.text import fit
from pathlier.plots.wording import class_labels, layer_label

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult

_CASE_SIDE = to_rgba(CASE, 0.08)
_MOST_VECTOR_POINTS = 1000


@styled
def pair_scatter(
    biomarker: BiomarkerResult,
    samples: str = "training",
    *,
    max_pairs: int = 6,
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """A panel for each of the best pairs. A sample above the diagonal gives that pair's vote to the cases.

    Args:
        samples: The set to show: "training", "test", or the name of a further or external set.
    """
    values, pairs = rows_with(biomarker.pair_values, set=samples), biomarker.pairs.head(max_pairs)
    facts = biomarker.facts
    case, control = class_labels(facts["sets"][samples]["case_name"], facts["sets"][samples]["control_name"])
    voted = class_labels(facts["case_name"], facts["control_name"])[0]
    keys = [
        marker_key(case, CASE, "x"),
        marker_key(control, CONTROL, "s", ms=4),
        patch_key(f"votes for {voted}", _CASE_SIDE, MUTED),
    ]
    sheet, panels = panel_grid(figure, len(pairs), 1.5, keys, gap=0.68, head=0.42, foot=0.52)
    extent = f"The best {len(pairs)} of {facts['k']} pairs" if len(pairs) < facts["k"] else "The test's pairs"
    sheet.title(f"{extent} in {layer_label(facts['layer'])}", f": {samples} samples")
    for ax, pair in zip(panels, pairs.to_dict("records"), strict=True):
        _draw_pair(ax, values[values["rank"] == pair["rank"]])
        ax.set_xlabel(fit(pair["first"], 1.6), labelpad=2)
        ax.set_ylabel(fit(pair["second"], 1.5), labelpad=2)
    return sheet.figure


def _draw_pair(ax: Axes, values: pd.DataFrame) -> None:
    points, is_case = (
        values[["first_value", "second_value"]].to_numpy(float),
        values["is_case"].to_numpy(bool),
    )
    known = points[~np.isnan(points)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    margin = 0.05 * (high - low) or 0.5
    low, high = low - margin, high + margin
    ax.add_artist(Polygon([(low, low), (low, high), (high, high)], facecolor=_CASE_SIDE, linewidth=0))
    ax.plot([low, high], [low, high], color=MUTED, linewidth=0.6)
    size, dense = (3.2 if len(points) < 250 else 2.0), len(points) > _MOST_VECTOR_POINTS
    ax.plot(*points[~is_case].T, "s", color=CONTROL, ms=size * 0.85, mew=0, alpha=0.75, rasterized=dense)
    ax.plot(*points[is_case].T, "x", color=CASE, ms=size, mew=size / 4, rasterized=dense)
    ax.set(xlim=(low, high), ylim=(low, high))
