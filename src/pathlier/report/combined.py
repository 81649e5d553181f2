"""The report of studies combined across cohorts."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pathlier import plots
from pathlier.combine.result import CombinedResult
from pathlier.data.outcomes.survival import endpoint_title
from pathlier.parallel import Jobs
from pathlier.plots.wording import counted, joined, p_text, pathway_label, percent
from pathlier.report.figure_files import Planned, save_figures
from pathlier.report.references import Citations
from pathlier.report.writer import write_page

_MOST_FORESTS = 12
_NEAREST_MISSES = 3
_OVERVIEW_ROWS = 20

Row = dict[Hashable, Any]


def headlines(result: CombinedResult) -> list[str]:
    """The top of the report as lines of plain text."""
    listed = (f"  {_name(row)}: {_words(result, row)}. {_numbers(row)}." for row in _leading(result)[:10])
    return [_verdict(result), *listed, *(f"Note: {note}" for note in result.notes if note.severity != "info")]


def write_combined_report(result: CombinedResult, path: Path, jobs: Jobs) -> None:
    cohorts, leading = result.facts["cohorts"], _leading(result)
    first, simulated = next(iter(cohorts.values())), result.facts["simulated"]
    figures, problems = save_figures(
        _figures(result, first["unit"]), path.parent / "figures", jobs, simulated=simulated
    )
    cite, label = Citations(), first["outcome"]["label"]
    write_page(
        path,
        "combined.html",
        figures=figures,
        simulated=simulated,
        label=endpoint_title(label) if first["outcome"]["kind"] == "survival" else label,
        unit=first["unit"],
        cohorts=cohorts,
        verdict=_verdict(result),
        leading=[(_name(row), _words(result, row), _numbers(row)) for row in leading],
        rows=[
            row | {"name": _name(row), "words": _words(result, row)}
            for row in result.pathways.to_dict("records")
        ],
        notes=[*result.notes, *problems],
        paragraphs=_methods(result, first["unit"], cite),
        references=cite.references(),
    )


def _leading(result: CombinedResult) -> list[Row]:
    return result.pathways.head(result.facts["n_findings"] or _NEAREST_MISSES).to_dict("records")


def _verdict(result: CombinedResult) -> str:
    cohorts, found = counted(len(result.facts["cohorts"]), "cohort"), result.facts["n_findings"]
    if not found:
        return f"No pathway holds across the {cohorts}. The nearest misses, which are not findings:"
    return f"{counted(found, 'finding')} across the {cohorts}:"


def _name(row: Row) -> str:
    return pathway_label(row["pathway"]) + (f" ({row['class']})" if "class" in row else "")


def _words(result: CombinedResult, row: Row) -> str:
    phrases = next(iter(result.facts["cohorts"].values()))["outcome"]["targets"]
    phrase, is_up = phrases[row.get("class", next(iter(phrases)))], row["direction"] == "activation"
    if row["evidence"] == "burden":
        return f"more {'activating' if is_up else 'silencing'} outliers {phrase}"
    return f"{'higher' if is_up else 'lower'} {phrase}"


def _numbers(row: Row) -> str:
    return (
        f"Effect {row['effect']:.2f} ({row['effect_low']:.2f} to {row['effect_high']:.2f}), adjusted "
        f"p {p_text(row['p_adjusted'])}, heterogeneity {percent(row['heterogeneity'])}"
    )


def _figures(result: CombinedResult, unit: str) -> list[Planned]:
    measure = unit[0].upper() + unit[1:]
    best = result.pathways.head(_OVERVIEW_ROWS).to_dict("records")
    overview = pd.DataFrame([_pooled(row) | {"label": _name(row)} for row in best])
    caption = "The pooled effects of the best rows, with 95% intervals. A filled mark is a finding."
    draw = partial(plots.forest_plot, overview, title="Pooled effects", measure=measure)
    figures = [Planned("pooled_effects", "findings", draw, "Overview", caption)]
    for number, row in enumerate(_leading(result)[:_MOST_FORESTS], start=1):
        own = [
            (name, row[f"effect_{name}"], 1.96 * row[f"standard_error_{name}"])
            for name in result.facts["cohorts"]
        ]
        marks = [
            {
                "label": name,
                "estimate": effect,
                "low": effect - reach,
                "high": effect + reach,
                "significant": True,
            }
            for name, effect, reach in own
        ]
        rows = pd.DataFrame([*marks, _pooled(row) | {"label": "Pooled", "pooled": True}])
        draw = partial(plots.forest_plot, rows, title=_name(row), measure=measure)
        status = "" if row["significant"] else " It is not a finding."
        caption = f"Each cohort's effect and the pooled one, with 95% intervals.{status}"
        figures.append(Planned(f"forest_{number}", "cohorts", draw, _name(row), caption))
    return figures


def _pooled(row: Row) -> dict[str, Any]:
    return {
        "estimate": row["effect"],
        "low": row["effect_low"],
        "high": row["effect_high"],
        "significant": row["significant"],
    }


def _methods(result: CombinedResult, unit: str, cite: Citations) -> list[str]:
    facts, described = result.facts, []
    for name, cohort in facts["cohorts"].items():
        outcome = cohort["outcome"]
        parts = [
            counted(outcome["n_patients"], "patient"),
            joined(each.replace("_", " ") for each in cohort["layers"]),
        ]
        parts += [f"adjusted for {joined(outcome['adjust'])}"] if outcome["adjust"] else []
        parts += [f"stratified by {joined(outcome['strata'])}"] if outcome["strata"] else []
        described.append(f"{name} ({'; '.join(parts)})")
    return [
        f"We combined {joined(described)} with pathlier {facts['versions']['pathlier']} (seed "
        f"{result.options['seed']}), from summary statistics. In each cohort, {facts['n_tested']:,} gene "
        "sets were scored in every sample by the mean z-score of their genes, and by their burden of "
        f"activating and of silencing outliers. A score's effect was the {unit}.",
        "Effects were pooled with a random-effects model by restricted maximum likelihood "
        f"{cite('viechtbauer')}, and heterogeneity is given as I². The inverse-variance test of no effect "
        "was adjusted by Holm's method over all gene sets, scores and directions. A finding also had to "
        "have a pooled 95% interval that excluded zero, to hold without its strongest "
        f"cohort, by Stouffer's method at a false discovery rate of 5% {cite('benjamini')}, and to have a "
        f"false discovery rate of at most 5% against {facts['n_decoys']:,} decoy collections, in which the "
        "gene names were shuffled.",
    ]
