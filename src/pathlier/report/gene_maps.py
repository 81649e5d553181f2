"""Each pathway's leading genes in each sample, packed for assets/gene_map.js.

A cell is a byte: its z-score rounded to -3..3, plus 3; or 7 where it has no value. An outlier call adds 8.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Array, Floats, Ints
from pathlier.plots.groups import outcome_groups
from pathlier.plots.selection import layer_sign, spread_evenly
from pathlier.plots.wording import layer_label, printable
from pathlier.report.content import ReportContent
from pathlier.report.evidence import COUNTED_EVIDENCE
from pathlier.report.pathway_rows import PathwayRow
from pathlier.report.phrases import sentences

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult

MOST_CELLS = 4_000_000  # about 2 MB of the page
_MAP_ROWS = 20
_MOST_Z = 3
_NO_VALUE = 7
_CALLED = 8


class GeneMaps(NamedTuple):
    """The maps of all pathways, which share their rows.

    Attributes:
        cells: Genes in a layer x the samples shown.
        rows: For each pathway row, its rows of `cells`.
        description: The `genes` and `layers` of the rows, the `samples` of the columns, and the `caption`.
    """

    cells: Array
    rows: list[list[int]]
    description: dict[str, Any]


def gene_maps(content: ReportContent, rows: list[PathwayRow]) -> GeneMaps:
    if (outliers := content.outliers) is None:
        return GeneMaps(np.empty(0, np.uint8), [[] for _ in rows], {})
    genes, layers = pd.Index(outliers.genes["gene"].unique()), list(outliers.facts["layers"])
    leading = _leading_cells(outliers, rows, genes, layers)
    used, places = np.unique(np.concatenate(leading), return_inverse=True)
    gene, layer = np.divmod(used, len(layers))
    everyone = _samples_by_outcome(content)
    shown = everyone[spread_evenly(len(everyone), MOST_CELLS // max(len(used), 1))]
    samples = pd.Index(content.cohort.samples["sample"].iloc[shown])
    cells = np.empty((len(used), len(shown)), np.uint8)
    for place, name in enumerate(layers):
        cells[layer == place] = _cells(content, outliers, name, genes[gene[layer == place]], samples)
    description = {
        "genes": [printable(name) for name in genes[gene]],
        "layers": [printable(layer_label(layers[place])) for place in layer],
        "samples": shown.tolist(),
        "caption": _caption(content, outliers, len(shown)),
    }
    ends = np.cumsum([len(each) for each in leading])[:-1]
    return GeneMaps(cells, [each.tolist() for each in np.split(places, ends)], description)


def _leading_cells(
    outliers: OutlierResult, rows: list[PathwayRow], genes: pd.Index, layers: list[str]
) -> list[Ints]:
    """For each row, the genes and layers that hold most of its evidence, as `gene * layers + layer`."""
    codes = genes.get_indexer(pd.Index(outliers.members["gene"]))
    members = {name: codes[at] for name, at in outliers.members.groupby("pathway").indices.items()}
    code_of = {gene: code for code, gene in enumerate(genes.tolist())}
    strengths: dict[tuple[str, str, bool], Floats] = {}
    leading: list[Ints] = []
    for row in rows:
        if not row.direction:
            leading.append(np.empty(0, np.intp))
            continue
        key = (row.target, row.direction, row.outliers["evidence"] in COUNTED_EVIDENCE)
        if key not in strengths:
            strengths[key] = _strengths(outliers, genes, *key)
        own = members[row.pathway][members[row.pathway] >= 0]
        shares = np.nan_to_num([row.outliers[f"share_{name}"] for name in layers], nan=1.0)
        strength = strengths[key][own] * (shares + 0.01)
        # The genes that the text names come first, each in its strongest layer.
        drivers = np.flatnonzero(np.isin(own, [code_of.get(gene, -1) for gene in row.genes]))
        strength[drivers, strength[drivers].argmax(axis=1)] += np.abs(strength[strength > -np.inf]).sum()
        best = np.argsort(-strength, axis=None, kind="stable")[:_MAP_ROWS]
        gene, layer = np.divmod(best[strength.flat[best] > -np.inf], len(layers))
        leading.append((own[gene] * len(layers) + layer)[np.lexsort([layer, -shares[layer]])])
    return leading


def _strengths(
    outliers: OutlierResult, genes: pd.Index, target: str, direction: str, by_calls: bool
) -> Floats:
    """Genes x layers: how far each supports a row. Minus infinity where it is not measured."""
    table = outliers.genes[outliers.genes["class"] == target] if target else outliers.genes
    table = table[table["direction"] == ("activation" if direction == "mixed" else direction)]
    table = table.set_index("gene").filter(regex="^(z|count)_").reindex(genes)
    columns = []
    for name, layer in outliers.facts["layers"].items():
        z, sign = table[f"z_{name}"], layer_sign(layer["direction"], direction)
        shift, calls = z * sign if sign else z.abs(), table[f"count_{name}"]
        if by_calls or z.isna().all():  # the shift then only orders genes with as many calls
            shift = calls.where(calls > 0).add(shift / 100, fill_value=0)
        columns.append(shift)
    strengths: Floats = np.nan_to_num(np.array(columns, float).T, nan=-np.inf)
    return strengths


def _samples_by_outcome(content: ReportContent) -> Ints:
    samples = content.cohort.samples
    within = [samples[name].to_numpy() for name in ("time", "value") if name in samples]
    return np.lexsort([*within, outcome_groups(content.cohort.response()).codes])


def _cells(
    content: ReportContent, outliers: OutlierResult, layer: str, genes: pd.Index, samples: pd.Index
) -> Array:
    if content.patients is None:
        is_measured = content.cohort.samples.set_index("sample").loc[samples, f"has_{layer}"]
        z = np.tile(np.where(is_measured, 0, np.nan), (len(genes), 1))
    else:
        stored = content.patients.layers[layer]
        values = stored.aligned(genes, samples)
        z = (
            _MOST_Z * values
            if stored.kind == "mutation"
            else content.patients.z_scores(layer, genes, samples)
        )
        z = np.where(np.isnan(values), np.nan, np.nan_to_num(z))  # a constant gene has values but no z
    cells: Array = np.nan_to_num(z.clip(-_MOST_Z, _MOST_Z).round() + _MOST_Z, nan=_NO_VALUE).astype(np.uint8)
    calls = outliers.calls[outliers.calls["layer"] == layer]
    rows, columns = genes.get_indexer(pd.Index(calls["gene"])), samples.get_indexer(pd.Index(calls["sample"]))
    is_shown = (rows >= 0) & (columns >= 0)
    cells[rows[is_shown], columns[is_shown]] |= _CALLED
    return cells


def _caption(content: ReportContent, outliers: OutlierResult, shown: int) -> str:
    samples = content.cohort.samples
    return sentences(
        f"The {_MAP_ROWS} genes, at most, that hold most of the evidence, each in its layer.",
        "Since they were chosen for that, they overstate the contrast.",
        "A column is a sample" + (", in order of follow-up time." if "time" in samples else "."),
        shown < len(samples) and f"Of the {len(samples):,} samples, {shown:,} evenly spaced ones are shown.",
        "This result folder keeps calls but no values."
        if content.patients is None
        else "Colours are z-scores against the reference samples.",
        content.patients is not None
        and "mutation" in set(content.cohort.layers["kind"])
        and "Mutations are dark red.",
        len(outliers.facts["cases"]) < len(samples) and "Outliers are called in cases only.",
    )
