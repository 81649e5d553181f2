"""The report's account of the cohort: who was analysed, what was left out, and what was corrected."""

from typing import Any, NamedTuple

from pathlier.data import Note
from pathlier.plots.groups import outcome_groups
from pathlier.plots.wording import capitalised, counted, first_few, layer_label
from pathlier.report.content import ReportContent
from pathlier.report.left_out import ACCOUNTED_NOTES
from pathlier.report.pathway_rows import records
from pathlier.report.sections import sections_of

_CHANGES = ("converted", "dropped", "warning")


class Loss(NamedTuple):
    """Samples or features that share a reason for being left out."""

    amount: str
    scope: str
    reason: str
    examples: str


def cohort_section(content: ReportContent) -> dict[str, Any]:
    """What templates/cohort.html shows."""
    cohort = content.cohort
    samples, groups = cohort.samples, outcome_groups(cohort.response()).each()
    layers = [
        layer | {"counts": [samples[f"has_{layer['layer']}"].iloc[rows].sum() for rows, _, _ in groups]}
        if layer["used"]
        else layer | {"counts": [None] * len(groups)}
        for layer in map(dict, records(cohort.layers))
    ]
    notes = [*cohort.notes, *(note for each in sections_of(content).values() for note in each.untold_notes())]
    log = [entry for entry in records(cohort.log) if not entry["axis"]]
    return {
        "groups": [name for _, name, _ in groups],
        "layers": layers,
        "samples": [len(rows) for rows, _, _ in groups],
        "patients": [samples["patient"].iloc[rows].nunique() for rows, _, _ in groups],
        "losses": _losses(content),
        "notes": _remarks(notes),
        "changes": [entry for entry in log if entry["action"] in _CHANGES],
        "reading": [entry for entry in log if entry["action"] not in _CHANGES],
    }


def _remarks(notes: list[Note]) -> list[Note]:
    """Two analyses may tell of one correction, each in its own words."""
    remarks: dict[tuple[str, str], Note] = {}
    for note in notes:
        if note.severity == "info" and note.code not in ACCOUNTED_NOTES:
            remarks.setdefault((note.code, str(note.values or note)), note)
    return list(remarks.values())


def _losses(content: ReportContent) -> list[Loss]:
    table = content.cohort.left_out.sort_values(["cohort", "axis"], ascending=[True, False], kind="stable")
    losses = []
    for _, rows in table.groupby(["cohort", "axis", "layer", "analysis", "reason"], sort=False):
        first = rows.iloc[0]
        scope = [
            first["cohort"] and f"external cohort {first['cohort']}".removesuffix(" external"),
            layer_label(first["layer"]),
            first["analysis"] and f"{first['analysis']} only",
        ]
        count = counted(len(rows), first["axis"].removesuffix("s"))
        reason = capitalised(first["reason"]) if first["reason"].split(" ")[0].isalpha() else first["reason"]
        losses.append(
            Loss(count, ", ".join(filter(None, scope)), reason, first_few(rows["name"].tolist(), 6))
        )
    return losses
