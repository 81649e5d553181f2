"""The first screen: one ranked list, an answer to each question, and what a reader must not overlook."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlencode

from pathlier.plots.wording import counted, pathway_labels
from pathlier.report.content import ReportContent
from pathlier.report.evidence import EvidenceText
from pathlier.report.pathway_rows import PathwayRow
from pathlier.report.phrases import ShownEstimate, rule_of
from pathlier.report.sections import sections_of
from pathlier.report.sections.base import Answer, Caution

_MOST_FINDINGS = 8
_MOST_FOR_CLASSES = 10
_NEAREST_MISSES = 3
_MOST_GENES = 4


class Listed(NamedTuple):
    """A line of the list. `places` holds its effect and interval as percentages of the axis."""

    title: str
    address: str
    movement: str
    effect: str
    places: ShownEstimate
    layers: list[str]
    genes: list[str]
    marks: list[tuple[str, str]]
    n_folded: int


class RankedList(NamedTuple):
    """The first findings or, where `n_findings` is 0, the nearest misses. `origin` is no effect's place."""

    heading: str
    n_findings: int
    effect_name: str
    origin: float
    lines: list[Listed]


def ranked_list(content: ReportContent, rows: list[PathwayRow]) -> RankedList:
    evidence = EvidenceText(content)
    findings = [row for row in rows if row.is_finding and row.leader is None]
    most = _MOST_FOR_CLASSES if rows[0].target else _MOST_FINDINGS
    shown = findings[:most] or _nearest_misses(content, rows)
    folded = Counter(row.leader for row in rows)
    effects = [evidence.effect(row) for row in shown]
    origin, place = _axis(effects, is_ratio=evidence.has_hazards)
    lines = [
        Listed(
            title=title,
            address="#" + urlencode({key: text for key, text in row_address(row).items() if text}),
            movement=evidence.hedged_movement(row),
            effect=evidence.effect_text(effect),
            places=ShownEstimate(*map(place, effect)),
            layers=evidence.layers(row),
            genes=row.genes[:_MOST_GENES],
            marks=evidence.marks(row),
            n_folded=folded[row],
        )
        for row, title, effect in zip(
            shown, pathway_labels(row.pathway for row in shown), effects, strict=True
        )
    ]
    heading = _heading(content, findings, has_folded=any(row.leader for row in rows))
    effect_name = evidence.effect_name + (" in that direction" if evidence.has_hazards else "")
    return RankedList(heading, len(findings), effect_name, place(origin), lines)


def row_address(row: PathwayRow) -> dict[str, str]:
    """What names a row in the page's address."""
    return {"pathway": row.pathway, "direction": row.direction, "class": row.target}


def answers(content: ReportContent) -> list[Answer]:
    return [answer for section in sections_of(content).values() for answer in section.answers()]


def cautions(content: ReportContent) -> list[Caution]:
    found = [Caution("This report is incomplete.", message) for message in content.failures.values()]
    found += [caution for section in sections_of(content).values() for caution in section.cautions()]
    if "version_1" in _rules(content):
        text = (
            "Its findings were compared with random genes one at a time, which lets false ones through where "
            "the groups differ widely. Run it again to test them against decoys."
        )
        found.append(Caution("An earlier release ran this study.", text))
    return list(dict.fromkeys(found))


def further_notes(content: ReportContent) -> list[str]:
    """The warnings of the design and of the analyses, less those that the page gives in its own words."""
    notes = [note for section in sections_of(content).values() for note in section.untold_notes()]
    return list(dict.fromkeys(note for note in (*content.cohort.notes, *notes) if note.severity == "warning"))


def _nearest_misses(content: ReportContent, rows: list[PathwayRow]) -> list[PathwayRow]:
    tested = [row for row in rows if row.is_tested]
    if "paper" not in _rules(content):
        tested.sort(key=lambda row: row.shortfall)
    return tested[:_NEAREST_MISSES]


def _rules(content: ReportContent) -> set[str]:
    return {rule_of(content, result) for result in (content.outliers, content.graph) if result is not None}


def _heading(content: ReportContent, findings: list[PathwayRow], *, has_folded: bool) -> str:
    distinct = "distinct " if has_folded else ""
    if "paper" in _rules(content):
        count = len({row.pathway for row in findings})  # one that passes both ways has two rows
        passing = f"{count:,} {distinct}pathways pass" if count > 1 else f"{count or 'No'} pathway passes"
        return f"{passing} the published rules"
    if findings:
        return counted(len(findings), f"{distinct}finding")
    sections = [section for name, section in sections_of(content).items() if name in ("outliers", "graph")]
    return "No finding" if any(section.could_find() for section in sections) else "Nothing could be tested"


def _axis(effects: list[ShownEstimate], *, is_ratio: bool) -> tuple[float, Callable[[float], float]]:
    """The value of no effect, and a function from any value to its place, in percent."""
    origin, ends = (1.0, (0.9, 2.0)) if is_ratio else (0.5, (0.45, 1.0))

    def stretched(value: float) -> float:
        return math.log(min(max(value, 0.05), 20)) if is_ratio else value

    known = [stretched(value) for effect in (*effects, ends) for value in effect if not math.isnan(value)]
    low, high = min(known), max(known)
    return origin, lambda value: round(4 + 92 * (stretched(value) - low) / (high - low), 1)
