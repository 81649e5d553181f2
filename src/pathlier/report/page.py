"""Putting a study's report together."""

import os
from contextlib import nullcontext
from pathlib import Path

from pathlier.parallel import Jobs
from pathlier.report.cohort_section import cohort_section
from pathlier.report.content import ReportContent
from pathlier.report.figure_files import Painter
from pathlier.report.figure_list import planned_figures
from pathlier.report.findings import answers, cautions, further_notes, ranked_list
from pathlier.report.methods import methods_text
from pathlier.report.pathway_details import pathway_data
from pathlier.report.pathway_rows import pathway_rows
from pathlier.report.patient_view import patient_data, patient_sheets
from pathlier.report.python_call import python_call
from pathlier.report.sections import sections_of
from pathlier.report.sections.base import Caution
from pathlier.report.writer import write_page

_SCRIPTS = (
    *("address.js", "search.js", "table.js", "drawing.js", "score_plot.js", "gene_map.js", "detail.js"),
    *("pathways.js", "patient.js"),
)
_EMPTY_CELL = "There is no such figure: the set had too few measured genes, or that test was not run on it."


def start_report(content: ReportContent, painter: Painter) -> None:
    """Begin what no further step can change. The steps to come are among the content's `failures`."""
    if content.outliers is None or "patients" in content.failures:
        return
    has_graph = content.graph is not None
    plans = (each for each in planned_figures(content) if has_graph or each.section != "findings")
    is_table_final = has_graph and "replication" not in content.failures
    painter.start(plans, [patient_sheets, pathway_data] if is_table_final else [patient_sheets], content)


def write_report(
    content: ReportContent, folder: str | os.PathLike[str], jobs: Jobs = None, painter: Painter | None = None
) -> Path:
    """Write `report.html`, and each figure as SVG and PNG under `figures/`. Returns the page's path."""
    folder, simulated = Path(folder), content.run["simulated"]
    folder.mkdir(parents=True, exist_ok=True)
    with nullcontext(painter) if painter else Painter(jobs, simulated=simulated) as painter:
        painter.start(plans := planned_figures(content), [patient_sheets, pathway_data], content)
        rows, sections = pathway_rows(content), sections_of(content)
        patients, pathways = patient_data(content, painter.part(patient_sheets)), painter.part(pathway_data)
        figures, problems = painter.save(plans, folder / "figures")
    terms = {term: meaning for each in sections.values() for term, meaning in each.terms().items()}
    chapters = {
        "findings": "Findings",
        "pathways": rows and "Pathways",
        **{name: section.title for name, section in sections.items()},
        "patients": patients and "Patients",
        "cohort": "Cohort",
        "methods": "Methods",
    }
    return write_page(
        folder / "report.html",
        "report.html",
        scripts=_SCRIPTS,
        data={"simulated": simulated, "pathways": pathways and pathways.packed, "patients": patients},
        figures=figures,
        simulated=simulated,
        content=content,
        run=content.run,
        outcome=content.cohort.outcome,
        chapters={name: title for name, title in chapters.items() if title},
        sections=sections,
        ranked=ranked_list(content, rows) if rows else None,
        answers=answers(content),
        cautions=[*cautions(content), *(Caution("A figure is missing.", problem) for problem in problems)],
        notes=further_notes(content),
        glossary=pathways and terms | pathways.glossary | {"Empty cell": _EMPTY_CELL},
        account=cohort_section(content),
        methods=methods_text(content),
        python_call=python_call(content),
    )
