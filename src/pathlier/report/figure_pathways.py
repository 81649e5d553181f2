"""The figures of one pathway: the best for the report, and any other on request."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pathlier import plots
from pathlier.errors import InputError, listing, suggestion
from pathlier.plots.selection import follows_paper, layer_values, leading_rows, rows_of
from pathlier.plots.wording import (
    capitalised,
    joined,
    layer_label,
    measure_label,
    pathway_label,
    score_label,
    split_pathway,
)
from pathlier.report.content import ReportContent
from pathlier.report.evidence import COUNTED_EVIDENCE
from pathlier.report.figure_files import Planned
from pathlier.report.figure_inputs import FigureInputs, figure_inputs

if TYPE_CHECKING:
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import OutlierResult

_SCORES = {
    "survival": "Kaplan-Meier curves of patients by thirds of the pathway's score, with 95% limits. "
    "Ticks are censored times.",
    "continuous": "Each sample's score for the pathway, against the measurement.",
}
_FLATTERED = "The best of many pathways looks better than it will in new samples."


def best_pathway_figures(content: ReportContent, inputs: FigureInputs) -> list[Planned]:
    outliers, graph, biomarker = content.outliers, content.graph, content.biomarker
    if outliers is not None or graph is not None:
        outlier_row, graph_row = (
            None if each is None else each.pathways.iloc[0] for each in (outliers, graph)
        )
        # A folder that is not whole has values only for its table's first row.
        if outliers is not None and inputs.is_whole and len(leading := leading_rows(outliers)):
            outlier_row = leading.iloc[0]
        return _figures(content, inputs, outlier_row, graph_row)
    if biomarker is None:
        return []
    pathway, layer = biomarker.facts["pathway"] or "", biomarker.facts["layer"]
    return [each._replace(section="biomarker") for each in _heatmap(inputs, pathway, layer)]


def pathway_figures(content: ReportContent, wanted: str) -> dict[str, list[Planned]]:
    """The figures of the pathway's best row and of its other findings, each under a name fit for a folder."""
    leading = content.outliers or content.graph
    if leading is None:
        raise InputError(
            "Only outlier analysis and graph learning have figures of a pathway. Run one of them."
        )
    name = find_pathway(wanted, leading.pathways["pathway"].unique().tolist())
    rows = leading.pathways[leading.pathways["pathway"] == name]
    if not (rows["evidence"] != "" if content.outliers else rows["tested"]).any():
        raise InputError(f"{name!r} was not tested, since too few of its genes are measured. Choose another.")
    inputs, figures = figure_inputs(content), {}
    for place, row in rows[rows["significant"] | (rows.index == rows.index[0])].iterrows():
        graph_row = None if content.graph is None else rows_of(content.graph.pathways, row).iloc[0]
        words = "-".join(row[key][:80] for key in ("pathway", "direction", "class") if key in row)
        # The row's number keeps apart names that differ only in what a file name cannot hold.
        folder = f"{int(str(place)) + 1}-" + re.sub(r"[^A-Za-z0-9_-]+", "_", words)
        figures[folder] = _figures(content, inputs, row if content.outliers else None, graph_row)
    return figures


def find_pathway(wanted: str, names: list[str]) -> str:
    """The one name that is meant, despite case, punctuation, a missing collection, or missing words."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text).casefold()

    def forms(name: str) -> list[str]:
        return [letters(each) for each in (name, split_pathway(name)[0], pathway_label(name))]

    key = letters(wanted)
    for found in (
        [name for name in names if name == wanted],
        [name for name in names if key and key in forms(name)],
        [name for name in names if key and key in letters(name)],
    ):
        if len(found) > 1:
            raise InputError(f"{wanted!r} fits several pathways: {listing(found, 10)}. Name one of them.")
        if found:
            return found[0]
    raise InputError(f"There is no pathway {wanted!r}. {suggestion(wanted, names)}")


def _figures(
    content: ReportContent, inputs: FigureInputs, outlier_row: pd.Series | None, graph_row: pd.Series | None
) -> list[Planned]:
    figures: list[Planned] = []
    if content.outliers is not None and outlier_row is not None:
        figures += _outlier_figures(content, content.outliers, inputs, outlier_row)
    elif graph_row is not None:
        if (scores := content.scores) is not None and graph_row["pathway"] in scores.table:
            figures.append(_score(content, inputs, scores.table[graph_row["pathway"]], "Pathway score"))
        figures += _heatmap(inputs, graph_row["pathway"], graph_row["best_layer"])
    if content.graph is not None and graph_row is not None:
        figures += _graph_figures(content.graph, graph_row)
    return figures


def _standing(result: OutlierResult | GraphResult, row: pd.Series) -> str:
    verdict = "does not pass the published rule" if follows_paper(result) else "is not a finding"
    return "" if row["significant"] else f" This pathway {verdict}."


def _score(
    content: ReportContent, inputs: FigureInputs, scores: pd.Series, name: str, more: str = ""
) -> Planned:
    outcome = content.cohort.outcome
    caption = _SCORES.get(outcome["kind"], "Each sample's score for the pathway.")
    if others := [*outcome["adjust"], *outcome["strata"]]:
        caption += f" Unlike the test, the picture does not allow for {joined(others)}."
    draw = partial(plots.score_by_outcome, scores, inputs.cohort, inputs.design, score_name=name)
    return Planned("pathway_score", "top", draw, "Score by outcome", f"{caption} {_FLATTERED}{more}")


def _outlier_figures(
    content: ReportContent, outliers: OutlierResult, inputs: FigureInputs, row: pd.Series
) -> Iterator[Planned]:
    pathway, direction, standing = row["pathway"], row["direction"], _standing(outliers, row)
    subject = {"pathway": pathway, "direction": direction, "subtype": row.get("class")}
    is_scored = bool(outliers.row_scores)
    if is_scored:
        scores = outliers.sample_scores(pathway, direction, row.get("class")).set_index("sample")["score"]
        name = f"{capitalised(score_label(direction))} (SD)"
        meaning = " A high score means more silencing." if direction == "silencing" else ""
        yield _score(content, inputs, scores.rename(pathway), name, meaning + standing)

    caption, n_layers = "Each mark is an outlier call in one gene and sample.", len(outliers.facts["layers"])
    caption += " A cell is divided where several layers are hit." if n_layers > 1 else ""
    if row["evidence"] not in COUNTED_EVIDENCE and not follows_paper(outliers):
        caption += " The evidence is a change in the genes' values, which these calls need not show."
        if is_scored and inputs.is_whole and row["driver_layers"]:
            text = "The genes that go most with the outcome. Orange is high and purple is low."
            draw = partial(plots.pathway_map, outliers, inputs.cohort, inputs.design, **subject)
            yield Planned("pathway_map", "top", draw, "The evidence, gene by gene", text + standing)
    draw = partial(plots.outlier_map, outliers, **subject)
    yield Planned("outlier_map", "top", draw, "Outlier map", caption + standing)
    if follows_paper(outliers) and n_layers <= 3:
        caption = "The same calls on black, with a colour for each layer and for each mix of layers."
        mixed = partial(draw, colours="paper")
        yield Planned("outlier_map_paper", "top", mixed, "In the paper's colours", caption)

    if gene := _leading_gene(content, inputs, row):
        caption = "One of the pathway's leading genes. A bar is a sample, sorted within its group."
        way = None if direction == "mixed" else direction
        draw = partial(plots.gene_profile, outliers, inputs.cohort, inputs.design, gene, way)
        yield Planned("gene_profile", "top", draw, "One gene, by layer", caption)
    yield from _heatmap(inputs, pathway, row["driver_layers"].split(", ")[0])
    if len(rows_of(outliers.nulls, row)):
        caption = (
            "The pathway's statistic, and its values when the outcome is shuffled. The best of many "
            "pathways lies far out even by chance, which the adjusted p allows for."
        )
        null = partial(plots.permutation_null, outliers, **subject)
        yield Planned("outlier_null", "tests", null, "Against chance", caption)


def _leading_gene(content: ReportContent, inputs: FigureInputs, row: pd.Series) -> str:
    if inputs.is_whole:
        return str(row["driver_genes"]).split(", ")[0]
    stored = content.cohort.facts.get("gene")
    return stored["gene"] if stored and row.name == 0 else ""


def _heatmap(inputs: FigureInputs, pathway: str, preferred: str) -> Iterator[Planned]:
    """In the preferred layer, or else the first that measures the pathway."""
    genes, design = inputs.gene_sets.get(pathway, ()), inputs.design
    for layer in sorted(design.layers, key=lambda name: name != preferred):
        if layer_values(inputs.cohort.layer(layer), genes, design.samples).notna().any(axis=None):
            caption = (
                f"The pathway's genes in {layer_label(layer)}, clustered without the outcome. {_FLATTERED}"
            )
            draw = partial(plots.pathway_heatmap, inputs.cohort, design, genes, layer, name=pathway)
            yield Planned("pathway_heatmap", "top", draw, "Clustered heatmap", caption)
            return


def _graph_figures(graph: GraphResult, row: pd.Series) -> Iterator[Planned]:
    subject = {"pathway": row["pathway"], "subtype": row.get("class")}
    if len(rows_of(graph.roc, row)):
        caption = f"How well graph learning predicts from this pathway. {_FLATTERED}{_standing(graph, row)}"
        yield Planned("layer_roc", "tests", partial(plots.layer_roc, graph, **subject), "ROC curves", caption)
    if len(rows_of(graph.scores, row)):
        caption = (
            "Test samples of the first split, joined where their profiles in the pathway are most alike. "
            "Any without a strong edge stand apart at the bottom."
        )
        draw = partial(plots.patient_network, graph, **subject)
        yield Planned("patient_network", "tests", draw, "Patient network", caption)
    if graph.options["permutations"] and len(rows_of(graph.null, row)):
        measure = measure_label(graph.facts["outcome"]["measure"])
        caption = (
            f"The {measure} that the test uses, beside those of shuffled outcomes and of any random gene "
            "sets. It can differ from the overview's, which is a mean over splits."
        )
        draw = partial(plots.permutation_null, graph, **subject)
        yield Planned(
            "graph_null", "tests", draw, "Against chance and random genes", caption + _standing(graph, row)
        )
