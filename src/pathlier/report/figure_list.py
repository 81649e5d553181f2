"""Which figures a report has, and their captions."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pathlier import plots
from pathlier.report.content import ReportContent
from pathlier.report.figure_files import Planned
from pathlier.report.figure_inputs import FigureInputs, figure_inputs
from pathlier.report.figure_pathways import best_pathway_figures

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult

_CALLS = {
    "classes": (
        "confusion_table",
        "Confusion table",
        "The calls for each true class. A darker cell holds more of its row.",
    ),
    "survival": (
        "biomarker_survival",
        "Survival by risk group",
        "Kaplan-Meier curves of samples, with 95% limits and no adjustment. Ticks are censored times.",
    ),
    "continuous": ("biomarker_score", "Score against the measurement", "A point is a sample."),
}


def planned_figures(content: ReportContent) -> list[Planned]:
    """In the order of the page."""
    inputs = figure_inputs(content)
    figures = [*_overviews(content, inputs), *best_pathway_figures(content, inputs)]
    if content.graph is not None and len(content.graph.facts["layers"]) > 1 and len(content.graph.scores):
        caption = "The intervals are for one pathway at a time, so among many a few may pass by chance."
        gain = partial(plots.integration_gain, content.graph)
        figures.append(Planned("integration_gain", "tests", gain, "Integration", caption))
    figures += _caller_figures(content, inputs)
    if content.biomarker is not None:
        figures += _biomarker_figures(content.biomarker, content.run["contrast"].get("time") or "Time")
    return figures


def _overviews(content: ReportContent, inputs: FigureInputs) -> Iterator[Planned]:
    outliers, graph = content.outliers, content.graph
    if outliers is not None or graph is not None:
        caption = (
            "The best-ranked pathways, whether or not they are findings. Any bar is a 95% interval for one "
            "pathway at a time, and the dashed line is no effect. Effects picked as the best of many are "
            "somewhat optimistic."
        )
        if outliers is not None:
            caption += " A row's score points the way of its arrow, so support lies to the right."
        draw = partial(plots.pathway_overview, outliers, graph)
        yield Planned("pathway_overview", "findings", draw, "Forest plot of effects", caption)
    if outliers is not None and "class" in outliers.pathways and content.scores is not None:
        caption = (
            "Each class's best pathways. Orange is more active than in the whole cohort, and purple less."
        )
        draw = partial(plots.class_heatmap, outliers, content.scores.table)
        yield Planned("class_heatmap", "findings", draw, "Pathways by class", caption)
    if inputs.is_whole:
        caption = (
            "Samples that lie close together have similar values in the layer's 500 most variable genes. A "
            "cluster that no biology explains may be a batch. If it follows the outcome, so may the findings."
        )
        draw = partial(plots.sample_overview, inputs.cohort, inputs.design)
        yield Planned("sample_overview", "cohort", draw, "The samples", caption)


def _caller_figures(content: ReportContent, inputs: FigureInputs) -> Iterator[Planned]:
    comparison, pathway, direction = content.comparison, None, "activation"
    if content.outliers is not None:
        rows = content.outliers.pathways
        pathway, direction = rows.loc[rows["direction"] != "mixed", ["pathway", "direction"]].iloc[0]
    if comparison is not None:
        caption = (
            "How many genes and pathways each combination of callers shares. The pathways here follow "
            "the published rule, which also finds pathways in noise."
        )
        draw = partial(plots.caller_overlap, comparison)
        yield Planned("caller_overlap", "callers", draw, "Overlap of callers", caption)
        has_calls = comparison.summary.loc[comparison.summary["direction"] == direction, "max_count"].any()
        if has_calls and len(inputs.cohort.genes):
            caption = "Without offsets, changes too small to matter can count as outliers."
            draw = partial(plots.caller_top_genes, comparison, *inputs[:2], direction=direction)
            yield Planned("caller_top_genes", "callers", draw, "Each caller's top gene", caption)
        caption = "The same genes and cases under each caller, in the same order."
        draw = partial(plots.outlier_map, comparison, pathway, direction)
        yield Planned("caller_maps", "callers", draw, "Outlier map, by caller", caption)
    if content.sweep is not None:
        caption = "Yellow blocks are settings whose results agree, so the choice among them matters little."
        draw = partial(plots.sweep_correlations, content.sweep, direction)
        yield Planned("offset_sweep", "callers", draw, "Offset sweep", caption)


def _biomarker_figures(biomarker: BiomarkerResult, time_name: str) -> Iterator[Planned]:
    if biomarker.roc.empty:
        name, title, caption = _CALLS[biomarker.facts["outcome"]["kind"]]
        called = biomarker.predictions.loc[biomarker.predictions["call"] != "no call", "set"]
        rows = biomarker.performance
        for place, samples in enumerate(
            rows.loc[rows["held_out"] & rows["set"].isin(called), "set"].unique()
        ):
            draw = partial(plots.biomarker_calls, biomarker, samples, time_name=time_name)
            text = f"{caption} No sample here helped to train the test that called it."
            yield Planned(f"{name}_{place + 1}" if place else name, "validation", draw, title, text)
    else:
        caption = "Judge the test by a solid curve. A dotted one includes samples that it was trained on."
        yield Planned(
            "biomarker_roc", "validation", partial(plots.biomarker_roc, biomarker), "Validation", caption
        )
    caption = (
        "A rule holds in the shaded half. The pairs were picked to separate these very samples, so new "
        "samples will separate less well."
    )
    yield Planned("pair_scatter", "biomarker", partial(plots.pair_scatter, biomarker), "The pairs", caption)
