"""Saying what was understood of a study's inputs, without running any analysis."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from textwrap import fill

import numpy as np

from pathlier.data import Cohort, Design, GeneSets, LogEntry, Note, build_design
from pathlier.data.columns import column
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.errors import InputError, listing
from pathlier.inference.exchangeable import testable
from pathlier.inference.permutations import resolution_note
from pathlier.scores.scale import LayerScale
from pathlier.study.inputs import read_cohort_files, read_plan, read_study_gene_sets
from pathlier.study.methods import ANALYSES
from pathlier.study.plan import Plan
from pathlier.study.settings import StudySettings

_MAX_LISTED_VALUES = 12


def describe_inputs(settings: StudySettings) -> Iterator[str]:
    """Lines of text. What was read comes first, so it is there to see if the outcome is then refused."""
    gene_sets = read_study_gene_sets(settings)
    cohort = read_cohort_files(settings, settings.jobs)
    yield from _by_file([*cohort.log, *gene_sets.log])
    yield from _gene_set_coverage(cohort, gene_sets)
    if settings.label is not None:
        column(cohort.samples, settings.label, cohort.source)
    if not settings.names_outcome:
        yield from _candidate_labels(cohort)
        return
    yield from _outcome(build_design(cohort, settings.outcome(), settings.preset))
    plan = read_plan(settings, list(ANALYSES), settings.jobs, cohort)
    for name, (other, outcome) in plan.external.items():
        yield f"External cohort {name!r}"
        yield from _by_file(other.log)
        yield from _outcome(build_design(other, outcome))
    plan.check()
    if corrections := list(_corrections(plan)):
        yield from ("In the analyses", *corrections)
    yield "The study is ready to run."


def _by_file(log: Iterable[LogEntry]) -> Iterator[str]:
    by_source: dict[str, list[LogEntry]] = {}
    for entry in log:
        by_source.setdefault(entry.source, []).append(entry)
    for source, entries in by_source.items():
        yield source
        yield from (_line(entry.action, entry.text) for entry in entries)


def _gene_set_coverage(cohort: Cohort, gene_sets: GeneSets) -> Iterator[str]:
    yield "Gene sets"
    try:
        membership = gene_sets.membership(cohort.genes)
    except InputError as error:
        yield _line("warning", str(error))
        return
    tested = np.count_nonzero(membership.sum(axis=1) >= MIN_SET_SIZE)
    yield _line(
        "matched",
        f"{tested:,} of {len(gene_sets):,} sets have the {MIN_SET_SIZE} measured genes that a test needs. "
        f"The sets hold {len(np.unique(membership.indices)):,} of the {len(cohort.genes):,} measured genes.",
    )


def _candidate_labels(cohort: Cohort) -> Iterator[str]:
    yield "Columns that could be the outcome"
    for name, values in cohort.samples.items():
        counts = values.value_counts()
        if 2 <= len(counts) <= _MAX_LISTED_VALUES:
            yield _line("column", f"{name}: {listing(counts.index, _MAX_LISTED_VALUES)}")
        elif len(counts) > 1 and values.dtype.kind in "iuf":
            yield _line("column", f"{name}: numbers from {values.min():g} to {values.max():g}")


def _outcome(design: Design) -> Iterator[str]:
    yield f"Outcome, from column {design.outcome.label}: {design.facts()['title']}"
    for name, measured in zip(design.layers, design.measured, strict=True):
        yield _line("matched", f"{name}: {design.take(measured).facts()['title']}.")
    strata = f", in {len(np.unique(design.strata)):,} strata" if design.outcome.strata else ""
    yield _line(
        "matched", f"{len(design):,} samples of {len(np.unique(design.patients)):,} patients{strata}."
    )
    if design.named_reference is not None:
        yield _line("matched", f"{len(design.reference):,} reference samples.")
    yield from map(_note_line, design.notes)


def _corrections(plan: Plan) -> Iterator[str]:
    """What the analyses do to the values and the design, beyond what reading did."""
    options = plan.options("outliers")
    for name in plan.design.layers:
        scale = LayerScale.fit(
            plan.cohort.layers[name],
            offset=options.offsets.get(name),
            correct_depth=options.correct_depth,
            common_unit=options.common_copy_unit,
        )
        if scale.depth is not None:
            yield _line("converted", f"{name}: each sample's overall level, such as its depth, is taken out.")
        if scale.unit == "log2":
            yield _line("converted", f"{name}: log2 ratios become copies gained or lost.")
    tested = testable(replace(plan.design, notes=()))
    yield from map(_note_line, filter(None, (*tested.notes, resolution_note(tested, 0))))


def _note_line(note: Note) -> str:
    return _line("note" if note.severity == "info" else "warning", note)


def _line(action: str, text: str) -> str:
    return fill(
        text, 110, initial_indent=f"  {action:<10} ", subsequent_indent=" " * 13, break_on_hyphens=False
    )
