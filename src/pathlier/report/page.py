"""Putting a study's report together."""

from __future__ import annotations

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from pathlier.parallel import Jobs
from pathlier.plots.selection import follows_paper
from pathlier.report.content import ReportContent
from pathlier.report.figure_files import Painter
from pathlier.report.figure_list import planned_figures
from pathlier.report.findings import answers, cautions, further_notes
from pathlier.report.methods import methods_text, python_call
from pathlier.report.pathway_details import pathway_details
from pathlier.report.pathway_table import gene_table, joined_pathways, pathway_table
from pathlier.report.patient_view import patient_data
from pathlier.report.sections.base import Caution
from pathlier.report.sections.biomarker import marker_section
from pathlier.report.sections.outliers import describe_activation
from pathlier.report.writer import write_page

_SCRIPTS = ("table.js", "calls.js", "detail.js", "patient.js", "main.js")


def write_report(
    content: ReportContent, folder: str | os.PathLike[str], jobs: Jobs = None, painter: Painter | None = None
) -> Path:
    """Write `report.html`, and each figure as SVG and PNG under `figures/`. Returns the page's path."""
    folder, simulated = Path(folder), content.run["simulated"]
    folder.mkdir(parents=True, exist_ok=True)
    with nullcontext(painter) if painter else Painter(jobs, simulated=simulated) as painter:
        figures, problems = painter.save(planned_figures(content), folder / "figures")
    data = _browser_data(content)
    colours = [layer["colour"] for layer in data["patients"]["layers"]] if data["patients"] else []
    return write_page(
        folder / "report.html",
        "report.html",
        scripts=_SCRIPTS,
        data=data,
        swatches={f"layer-{place}": colour for place, colour in enumerate(colours)},
        figures=figures,
        simulated=simulated,
        content=content,
        run=content.run,
        cohort=content.cohort,
        answers=answers(content),
        cautions=[*cautions(content), *(Caution("A figure is missing.", problem) for problem in problems)],
        notes=further_notes(content),
        marker=None if content.biomarker is None else marker_section(content.biomarker),
        methods=methods_text(content),
        python_call=python_call(content),
        activation=content.outliers and describe_activation(content.outliers),
    )


def _browser_data(content: ReportContent) -> dict[str, Any]:
    table, details, outliers = joined_pathways(content), pathway_details(content), content.outliers
    return {
        "paper": outliers is not None and follows_paper(outliers),
        "pathways": None if table is None else pathway_table(content, table),
        "genes": None if outliers is None else gene_table(outliers.genes, list(outliers.facts["layers"])),
        "details": details,
        "patients": None if outliers is None else patient_data(content, outliers, details),
    }
