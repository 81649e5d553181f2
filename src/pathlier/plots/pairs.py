"""The biomarker's pairs as scatter plots (Ochs et al., Figure 3)."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from pathlier.data.arrays import Floats
from pathlier.plots.canvas import AnyFigure, dots, panel_grid, panel_title, styled
from pathlier.plots.groups import Groups, group_names, outcome_groups, set_response
from pathlier.plots.keys import marker_key, patch_key
from pathlier.plots.palette import CASE, MUTED
from pathlier.plots.selection import rows_with
from pathlier.plots.text import fit
from pathlier.plots.wording import layer_label

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult

_VOTING_SIDE = to_rgba(MUTED, 0.1)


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
    values, facts = rows_with(biomarker.pair_values, set=samples), biomarker.facts
    pairs = biomarker.pairs[biomarker.pairs["rank"].isin(values["rank"])]
    groups, voted = outcome_groups(set_response(values, biomarker, samples)), "the panel's class"
    if "class" in pairs:  # the classes take turns
        pairs = pairs.iloc[np.argsort(pairs.groupby("class").cumcount().to_numpy(), kind="stable")]
    else:
        voted = group_names(facts["outcome"]["label"], str(facts["case_name"]), str(facts["control_name"]))[0]
    pairs = pairs.head(max_pairs)
    keys = [marker_key(name, colour, _marker(groups, colour)) for _, name, colour in groups.each()]
    keys.append(patch_key(f"votes for {voted}", _VOTING_SIDE, MUTED))

    head = 0.58 if "class" in pairs else 0.42
    sheet, panels = panel_grid(figure, len(pairs), 1.5, keys, gap=0.68, head=head, foot=0.52)
    total = len(biomarker.pairs)
    extent = f"The best {len(pairs)} of {total:,} pairs" if len(pairs) < total else "The test's pairs"
    sheet.title(f"{extent} in {layer_label(facts['layer'])}", f": {samples} samples")
    points = values[["first_value", "second_value"]].to_numpy(float)
    for ax, pair in zip(panels, pairs.to_dict("records"), strict=True):
        rows = np.flatnonzero(values["rank"] == pair["rank"])
        _draw_pair(ax, points[rows], groups.take(rows))
        ax.set_xlabel(fit(pair["first"], 1.6), labelpad=2)
        ax.set_ylabel(fit(pair["second"], 1.5), labelpad=2)
        if "class" in pair:
            panel_title(ax, fit(pair["class"], 1.6))
    return sheet.figure


def _marker(groups: Groups, colour: str) -> str:
    """Of two groups, the cases are crosses, as in the paper."""
    return "x" if colour == CASE and len(groups.names) == 2 else "o"


def _draw_pair(ax: Axes, points: Floats, groups: Groups) -> None:
    low, high = np.nanmin(points), np.nanmax(points)
    margin = 0.05 * (high - low) or 0.5
    low, high = low - margin, high + margin
    ax.add_artist(Polygon([(low, low), (low, high), (high, high)], facecolor=_VOTING_SIDE, linewidth=0))
    ax.plot([low, high], [low, high], color=MUTED, linewidth=0.6)
    for rows, _, colour in groups.each():
        dots(ax, points[rows, 0], points[rows, 1], colour, len(points), _marker(groups, colour))
    ax.set(xlim=(low, high), ylim=(low, high))
