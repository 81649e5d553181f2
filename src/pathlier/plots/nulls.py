"""A pathway's statistic against its permutation distribution."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.errors import InputError
from pathlier.graph.result import GraphResult
from pathlier.outliers.result import OutlierResult
from pathlier.plots.canvas import single_panel, styled
from pathlier.plots.keys import line_key, patch_key
from pathlier.plots.palette import ACCENT, CASE, FAINT
from pathlier.plots.selection import best_row, rows_of
from pathlier.plots.wording import EVIDENCE, capitalised, measure_label, p_text, row_label

_BIN_WIDTH = 0.01
_MOST_BINS = 45


@styled
def permutation_null(
    result: OutlierResult | GraphResult,
    pathway: str | None = None,
    direction: str | None = None,
    *,
    subtype: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The observed statistic of a top pathway, by default the best, beside those of shuffled outcomes.

    For a graph result the statistic is the AUC or concordance, and random gene sets are shown too.
    `direction` applies to an outlier result.
    """
    if not result.options["permutations"]:
        raise InputError("The result has no permutations to show. Run it with permutations above 0.")
    if isinstance(result, GraphResult):
        ax = _graph_null(result, best_row(result.null, pathway, subtype=subtype), ax)
    else:
        ax = _outlier_null(result, best_row(result.nulls, pathway, direction, subtype), ax)
    ax.set_ylim(bottom=0)
    return ax


def _outlier_null(outliers: OutlierResult, first: pd.Series, ax: Axes | None) -> Axes:
    bins, row = rows_of(outliers.nulls, first), rows_of(outliers.pathways, first).iloc[0]
    keys = [patch_key("shuffled outcomes", FAINT), line_key("observed", CASE)]
    extent = f"{row['direction'].capitalize()}; adjusted p = {p_text(row['p_adjusted'])}"
    ax = single_panel(ax, row_label(row), extent, keys)
    ax.stairs(bins["share"].to_numpy(), [first["low"], *bins["high"]], color=FAINT, fill=True)
    ax.axvline(first["observed"], color=CASE, linewidth=1.5)
    evidence = EVIDENCE[first["evidence"]]
    ax.set(xlabel=f"{evidence.capitalize()} (z-score)", ylabel="Share of permutations")
    return ax


def _graph_null(graph: GraphResult, first: pd.Series, ax: Axes | None) -> Axes:
    bins, row = rows_of(graph.null, first), rows_of(graph.pathways, first).iloc[0]
    measure = graph.facts["outcome"]["measure"]
    permuted, random = bins["permutations"].to_numpy(), bins["random_sets"].to_numpy()
    keys = [patch_key(f"{permuted.sum():,.0f} shuffled outcomes", FAINT), line_key("observed", CASE)]
    if random.any():
        keys.insert(1, patch_key(f"{random.sum():,.0f} random gene sets", "none", ACCENT))
    ax = single_panel(ax, row_label(row), f"Graph; adjusted p = {p_text(row['p_adjusted'])}", keys)
    # The result's bins are pooled, since a few hundred draws are too few for so many.
    places = (bins[measure].to_numpy() / _BIN_WIDTH).astype(int)
    pooled = np.ptp(places) // _MOST_BINS + 1
    edges = np.arange(places.min(), places.max() + pooled + 1, pooled)
    for counts, colour, fill in ((permuted, FAINT, True), (random, ACCENT, False)):
        if counts.any():
            shares = np.histogram(places, edges, weights=counts / counts.sum())[0]
            ax.stairs(shares, edges * _BIN_WIDTH, color=colour, fill=fill, linewidth=0 if fill else 1.1)
    ax.axvline(row["statistic"], color=CASE, linewidth=1.5)
    ax.set(xlabel=f"{capitalised(measure_label(measure))} in held-out patients", ylabel="Share of draws")
    return ax
