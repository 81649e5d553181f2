"""The report's first screen as about a dozen lines of plain text."""

from textwrap import fill

from pathlier.plots.wording import printable
from pathlier.report.content import ReportContent
from pathlier.report.findings import Listed, answers, cautions, ranked_list
from pathlier.report.pathway_rows import pathway_rows

_MOST_LINES = 5
_WIDTH = 120


def headlines(content: ReportContent) -> list[str]:
    lines = [content.cohort.outcome["title"]]
    if rows := pathway_rows(content):
        ranked = ranked_list(content, rows)
        shown = ranked.lines[:_MOST_LINES]
        which = f"The first {len(shown)}" if ranked.n_findings > len(shown) else "Best first"
        lead = which if ranked.n_findings else "The nearest misses"
        lines.append(f"{ranked.heading}. {lead}, with {ranked.effect_name} (95% interval):")
        lines += [f"  {place}. {_line(each)}" for place, each in enumerate(shown, start=1)]
    lines += [f"{answer.topic}: {answer.verdict}" for answer in answers(content)]
    notes = (printable(f"Note: {caution.heading} {caution.text}") for caution in cautions(content))
    return [*map(printable, lines), *(fill(note, _WIDTH, subsequent_indent="  ") for note in notes)]


def _line(listed: Listed) -> str:
    # A console need not have arrows.
    layers = [
        name.replace("\N{NO-BREAK SPACE}↑", " up").replace("\N{NO-BREAK SPACE}↓", " down")
        for name in listed.layers
    ]
    marks = [text for text, _ in listed.marks if text != "deregulated"]
    parts = [listed.movement, listed.effect, *(", ".join(each) for each in (layers, listed.genes[:3], marks))]
    return f"{listed.title}: {'; '.join(filter(None, parts))}"
