"""Reading the files that a study's settings name."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pathlier.data import Cohort, GeneSets, LogEntry, Outcome
from pathlier.data.columns import headings, matching
from pathlier.errors import InputError, listing
from pathlier.io.cohort import read_cohort
from pathlier.io.gene_lists import read_drug_targets, read_feature_list
from pathlier.io.gene_sets import read_gene_sets
from pathlier.parallel import Jobs
from pathlier.study.plan import Plan
from pathlier.study.record import file_input, gene_set_input
from pathlier.study.settings import CohortFiles, ExtraSteps, StudySettings

_log = logging.getLogger(__name__)


def read_cohort_files(files: CohortFiles, jobs: int | None, study: StudySettings | None = None) -> Cohort:
    if bool(files.layers) == (files.cohort is not None):
        raise InputError(
            "Give each layer as --layer NAME=FILE, or else a cBioPortal folder or MuData file as --cohort."
        )
    layers, samples = files.cohort or files.layers, list(files.samples) or None
    cohort = read_cohort(layers, samples, traits=_traits(files, study), jobs=jobs, **dict(files.reading))
    for name, values in files.only.items():
        kept = matching(cohort.samples, name, [str(value) for value in values], cohort.source)
        dropped, reason = tuple(cohort.samples.index.difference(kept)), f"{name} is not {listing(values)}"
        text = f"{len(dropped):,} samples whose {reason}."
        entry = LogEntry(cohort.source, "dropped", text, dropped, "samples", reason=reason)
        cohort = replace(cohort.select(samples=kept), log=(*cohort.log, entry))
    return cohort


def _traits(files: CohortFiles, study: StudySettings | None) -> tuple[str, ...]:
    try:
        return (*files.outcome(study).columns, *files.only)
    except InputError:  # checking and scoring need no outcome
        return tuple(files.only)


def read_study_gene_sets(settings: StudySettings) -> GeneSets:
    return read_gene_sets(*settings.gene_sets, hgnc=settings.reading.hgnc)


def log_changes(cohort: Cohort, gene_sets: GeneSets) -> None:
    for entry in (*cohort.log, *gene_sets.log):
        if entry.action in ("converted", "dropped", "warning"):
            _log.info("%s, %s: %s", entry.source, entry.action, entry.text)


def read_plan(
    settings: StudySettings, analyses: Sequence[str], jobs: Jobs, cohort: Cohort | None = None
) -> Plan:
    """Read every input but a `cohort` that is given, the small ones first, so that a slip shows quickly."""
    outcome, hgnc = settings.outcome(), settings.reading.hgnc
    return Plan(
        outcome=outcome,
        gene_sets=read_study_gene_sets(settings),
        drug_targets=None
        if settings.drug_targets is None
        else read_drug_targets(settings.drug_targets, hgnc=hgnc),
        platform=None if settings.platform is None else read_feature_list(settings.platform, hgnc=hgnc),
        further_sets={name: keys.outcome(settings) for name, keys in settings.further_sets.items()},
        cohort=cohort or read_cohort_files(settings, settings.jobs),
        external={name: _read_external(name, files, settings) for name, files in settings.external.items()},
        analyses=analyses,
        preset=settings.preset,
        permutations=settings.permutations,
        seed=settings.seed,
        jobs=jobs,
        chosen=settings.analyses,
        extras=ExtraSteps.resolve(
            settings.preset, compare_callers=settings.compare_callers, sweep=settings.sweep
        ),
    )


def _read_external(name: str, files: CohortFiles, study: StudySettings) -> tuple[Cohort, Outcome]:
    inherited = study.reading.model_dump(include={"hgnc", "collapse"} - files.reading.model_fields_set)
    try:
        cohort = read_cohort_files(
            files.model_copy(update={"reading": files.reading.model_copy(update=inherited)}),
            study.jobs,
            study,
        )
    except InputError as error:
        raise InputError(
            f"{error} This is an external cohort: its own flags start with --external, and its keys go under "
            f"[external.{name}]."
        ) from None
    has_column = partial(headings, cohort.samples)
    shared = {
        "adjust": list(filter(has_column, study.adjust)),
        "strata": list(filter(has_column, study.strata)),
        "patient": study.patient if study.patient and has_column(study.patient) else None,
    }
    unnamed = {key: value for key, value in shared.items() if key not in files.model_fields_set}
    return cohort, files.outcome(study).with_options(**unnamed)


def input_checksums(settings: StudySettings, plan: Plan) -> list[dict[str, Any]]:
    named = _cohort_paths(settings)
    named += [("gene sets", source) for source in settings.gene_sets if isinstance(source, Path)]
    named += [("drug targets", settings.drug_targets), ("platform", settings.platform)]
    for name, files in settings.external.items():
        named += [(f"external {name}: {role}", path) for role, path in _cohort_paths(files)]
    checksums = [file_input(name, path) for name, path in named if path is not None]
    shipped = [source for source in settings.gene_sets if isinstance(source, str)]
    return checksums + ([gene_set_input(plan) | {"path": ", ".join(shipped)}] if shipped else [])


def _cohort_paths(files: CohortFiles) -> list[tuple[str, Path | None]]:
    return [
        *((f"layer {name}", path) for name, path in files.layers.items()),
        ("cohort", files.cohort),
        *(("samples", path) for path in files.samples),
        *((f"probe map {name}", path) for name, path in files.reading.probe_maps.items()),
        ("gene coordinates", files.reading.gene_coordinates),
        ("HGNC table", files.reading.hgnc),
    ]
