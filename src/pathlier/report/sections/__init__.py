"""A section for each method. To add one, subclass `Section` and list it under its result's name."""

from typing import Any

from pathlier.report.content import ReportContent
from pathlier.report.sections.base import Section
from pathlier.report.sections.biomarker import BiomarkerSection
from pathlier.report.sections.graph import GraphSection
from pathlier.report.sections.outliers import OutlierSection
from pathlier.report.sections.replication import ReplicationSection

SECTIONS: dict[str, type[Section[Any]]] = {
    "outliers": OutlierSection,
    "graph": GraphSection,
    "replication": ReplicationSection,
    "biomarker": BiomarkerSection,
}


def sections_of(content: ReportContent) -> dict[str, Section[Any]]:
    """The sections of the methods that finished."""
    results = {name: getattr(content, name) for name in SECTIONS}
    return {name: SECTIONS[name](content, result) for name, result in results.items() if result is not None}
