"""The top of the report: an answer to each question, and what a reader must not overlook."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pathlier.plots.wording import joined, percent
from pathlier.report.content import ReportContent
from pathlier.report.sections import sections_of
from pathlier.report.sections.base import Answer, Caution, coded_notes

if TYPE_CHECKING:
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import OutlierResult


def answers(content: ReportContent) -> list[Answer]:
    return [section.answer() for section in sections_of(content).values()]


def cautions(content: ReportContent) -> list[Caution]:
    found = [Caution("This report is incomplete.", message) for message in content.failures.values()]
    found += [caution for section in sections_of(content).values() for caution in section.cautions()]
    if text := _genome_wide(content.outliers, content.graph):
        found.append(Caution("The groups differ across the genome.", text))
    return list(dict.fromkeys(found))


def further_notes(content: ReportContent) -> list[str]:
    """The analyses' own notes, less those that the page gives elsewhere."""
    notes = (
        note
        for section in sections_of(content).values()
        for note in coded_notes(section.result)
        if note.code not in section.told and note.severity != "blocking" and note not in content.cohort.notes
    )
    return list(dict.fromkeys(notes))


def _genome_wide(outliers: OutlierResult | None, graph: GraphResult | None) -> str:
    signs = []
    if outliers is not None and outliers.facts["genome_wide"]:
        signs.append(f"they differ in {percent(outliers.facts['random_sets_passing'])} of random gene sets")
    if graph is not None and graph.facts["genome_wide"]:
        signs.append("most pathways predict the group")
    if not signs:
        return ""
    return (
        f"{joined(signs).capitalize()}. So a small p-value, a high AUC or a good gene-pair test does not "
        "single out a pathway: only beating random genes does. A broad biological difference looks like "
        "this, and so does a batch effect that follows the groups."
    )
