"""The samples by outcome and stratum, placed so that a batch shows."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.data import Cohort, Design, Layer, build_design
from pathlier.data.arrays import Floats, Ints
from pathlier.data.outcomes.base import Outcome
from pathlier.plots.canvas import PAGE_WIDTH, AnyFigure, Sheet, dots, panel_title, styled
from pathlier.plots.groups import Groups, named_groups, outcome_groups
from pathlier.plots.keys import legend_height, marker_key
from pathlier.plots.palette import FAINT, MUTED, distinct_colours
from pathlier.plots.selection import stratum_names
from pathlier.plots.text import SMALL, fit
from pathlier.plots.wording import joined, layer_label, percent

_GENES = 500
_MOST_LAYERS = 4
_MOST_STRATA = 10


@styled
def sample_overview(
    cohort: Cohort, contrast: Outcome | Design, *, figure: AnyFigure | None = None
) -> AnyFigure:
    """Each layer's first two principal components, coloured by the outcome and again by the stratum.

    The components are those of the layer's 500 most variable genes. At most four layers are shown.
    """
    design = build_design(cohort, contrast)
    colourings = {design.outcome.label: outcome_groups(design.response)}
    if design.outcome.strata:
        colourings[f"stratum ({joined(design.outcome.strata)})"] = _largest(stratum_names(cohort, design))
    keys = [[marker_key(name, colour) for _, name, colour in each.each()] for each in colourings.values()]
    layers = [cohort.layer(name) for name in design.layers[:_MOST_LAYERS]]

    # The colourings of a single layer stand side by side, and those of several layers in rows.
    is_single = len(layers) == 1
    width = PAGE_WIDTH / 2 * len(colourings) if is_single else PAGE_WIDTH
    step = PAGE_WIDTH / max(len(layers), 2)
    room, height = (step if is_single else width) - 0.5, min(step - 0.5, 2.2)
    block = height + 0.55 + max(legend_height(each, room) for each in keys)
    sheet = Sheet(figure, width, 0.4 + block * (1 if is_single else len(colourings)))
    sheet.title("The samples by outcome" + " and stratum" * (len(colourings) > 1))
    corners = [
        (0.35 + step * at, 0.55) if is_single else (0.35, 0.55 + block * at) for at in range(len(keys))
    ]
    for place, layer in enumerate(layers):
        rows, points, shares = principal_components(layer, design.samples)
        for (left, top), (name, groups) in zip(corners, colourings.items(), strict=True):
            ax = sheet.panel(left + step * place, top, step - 0.5, height)
            _draw_points(ax, points, shares, groups.take(rows))
            panel_title(ax, fit(layer_label(layer.name) + f", by {name}" * is_single, step - 0.5))
    for (left, top), each in zip(corners, keys, strict=True):
        sheet.legend(each, top + height + 0.27, left, room)
    return sheet.figure


def principal_components(layer: Layer, samples: pd.Index) -> tuple[Ints, Floats, Floats]:
    """Which of the samples the layer has, their first two components, and the shares of variance."""
    from scipy.linalg import eigh

    columns = layer.samples.get_indexer(samples)
    rows = np.flatnonzero(columns >= 0)
    parts = np.array_split(layer.values, 1 + layer.values.size // 1_000_000)  # to spare memory
    spread = np.concatenate([np.square(_centred(part[:, columns[rows]])).sum(axis=1) for part in parts])
    values = _centred(layer.values[np.argsort(-spread, kind="stable")[:_GENES]][:, columns[rows]])
    values = np.vstack([values, np.zeros(len(rows))])  # so that a single gene has two components
    variances, axes = eigh(values @ values.T, subset_by_index=(len(values) - 2, len(values) - 1))
    return rows, values.T @ axes[:, ::-1], np.maximum(variances[::-1], 0) / (np.square(values).sum() or 1)


def _centred(values: Floats) -> Floats:
    """Each gene less its mean, with 0 for a missing value."""
    is_known = ~np.isnan(values)
    known = np.where(is_known, values, 0)
    means = known.sum(axis=1, keepdims=True) / np.maximum(is_known.sum(axis=1, keepdims=True), 1)
    centred: Floats = (known - means) * is_known
    return centred


def _largest(strata: pd.Series) -> Groups:
    """The largest strata, and one grey group of all the others."""
    kept = strata.value_counts().sort_index().nlargest(_MOST_STRATA).index
    if len(kept) == strata.nunique():
        return named_groups(strata)
    names = [f"{strata.nunique() - len(kept):,} other strata", *kept]
    return Groups(kept.get_indexer(pd.Index(strata)) + 1, names, [FAINT, *distinct_colours(len(kept))])


def _draw_points(ax: Axes, points: Floats, shares: Floats, groups: Groups) -> None:
    for rows, _, colour in sorted(groups.each(), key=lambda group: -len(group[0])):
        dots(ax, points[rows, 0], points[rows, 1], colour, len(points))
    ax.set(xticks=[], yticks=[])
    ax.set_xlabel(f"PC1, {percent(shares[0])} of variance", size=SMALL, color=MUTED)
    ax.set_ylabel(f"PC2, {percent(shares[1])}", size=SMALL, color=MUTED)
