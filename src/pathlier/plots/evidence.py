"""The genes that carry a pathway's evidence, in the layers where it lies."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, Outcome, build_design
from pathlier.errors import InputError
from pathlier.plots.canvas import PAGE_WIDTH, AnyFigure, Sheet, label_rows, panel_title, styled
from pathlier.plots.cells import DIVERGING, MOST_SAMPLES, draw_cells, draw_group_bar
from pathlier.plots.groups import outcome_groups
from pathlier.plots.keys import colour_bar, group_keys, legend_height
from pathlier.plots.selection import best_row, layer_sign, layer_values, rows_of, spread_evenly
from pathlier.plots.text import SMALL, fit, widest
from pathlier.plots.wording import layer_label, percent, row_label, some_of

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult

_ROW = 0.105
_HEADING = 0.24
_REACH = 2.5


@styled
def pathway_map(
    outliers: OutlierResult,
    cohort: Cohort,
    contrast: Outcome | Design,
    pathway: str | None = None,
    direction: str | None = None,
    *,
    subtype: str | None = None,
    max_genes: int = 30,
    figure: AnyFigure | None = None,
) -> AnyFigure:
    """A pathway's leading genes in each sample, which shows a shift too small for any outlier call.

    Each layer gets rows by its share of the evidence. Samples are sorted by outcome, and then by score.
    """
    design, row = build_design(cohort, contrast), best_row(outliers.pathways, pathway, direction, subtype)
    scores = outliers.sample_scores(row["pathway"], row["direction"], row.get("class")).set_index("sample")
    groups = outcome_groups(design.response)
    order = np.lexsort([scores["score"].reindex(design.samples).to_numpy(), groups.codes])
    order = order[spread_evenly(len(order), MOST_SAMPLES)]
    blocks = {
        layer: layer_values(cohort.layer(layer), genes, design.samples).reindex(genes)
        for layer, genes in _leading_genes(outliers, row, max_genes)
    }
    if not blocks:
        raise InputError(f"No layer holds evidence for {row['pathway']!r}. Use outlier_map.")
    labels = {gene: fit(gene, 1.1, SMALL) for values in blocks.values() for gene in values.index}

    left, keys = 0.2 + widest([*labels.values(), "outcome"]), group_keys(groups)
    width, top = PAGE_WIDTH - left - 0.15, 0.5
    bottom = top + sum(_HEADING + _ROW * len(values) for values in blocks.values())
    sheet = Sheet(figure, PAGE_WIDTH, bottom + 0.68 + legend_height(keys))
    sheet.title(row_label(row), f": leading genes, {row['direction']}")
    bar = sheet.panel(left, top - 0.12, width, 0.12)
    draw_group_bar(bar, groups.take(order))
    label_rows(bar, ["outcome"])
    borders = np.flatnonzero(np.diff(groups.codes[order])) + 0.5
    for layer, values in blocks.items():
        ax = sheet.panel(left, top + _HEADING, width, _ROW * len(values))
        standard = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
        scale = draw_cells(ax, standard.to_numpy()[:, order], DIVERGING, (-_REACH, _REACH))
        ax.vlines(borders, -0.5, len(values) - 0.5, "white", linewidth=2)
        label_rows(ax, [labels[gene] for gene in values.index], size=6.5)
        share = f": {percent(row[f'share_{layer}'])} of the evidence" if len(design.layers) > 1 else ""
        panel_title(ax, fit(layer_label(layer), 4) + share)
        top += _HEADING + _ROW * len(values)
    extent = f"{some_of(len(order), len(design))} samples, lowest score first in each group; "
    extent += f"{some_of(len(labels), row['n_genes'])} genes"
    is_missing = any(values.isna().any(axis=None) for values in blocks.values())
    sheet.remark(left, bottom + 0.13, extent + "; grey is missing" * is_missing)
    colour_bar(sheet.panel(left, bottom + 0.3, 1.3, 0.08), *scale, "SDs from the gene's mean")
    sheet.legend(keys, bottom + 0.62, left)
    return sheet.figure


def _leading_genes(outliers: OutlierResult, row: pd.Series, count: int) -> Iterator[tuple[str, list[str]]]:
    """The layers, largest share first, and their genes that lean furthest the row's way."""
    genes = rows_of(outliers.genes, row.drop("direction")).drop_duplicates("gene").set_index("gene")
    genes = genes[genes.index.isin(rows_of(outliers.members, row)["gene"])]
    layers = outliers.facts["layers"]
    shares = pd.Series({layer: row[f"share_{layer}"] for layer in layers}, dtype=float).dropna()
    for layer, share in shares.sort_values(ascending=False, kind="stable").items():
        z, sign = genes[f"z_{layer}"].dropna(), layer_sign(layers[str(layer)]["direction"], row["direction"])
        leading = (z * sign if sign else z.abs()).nlargest(round(share * count)).index
        if len(leading):
            yield str(layer), z[leading].sort_values(ascending=sign < 0).index.tolist()
