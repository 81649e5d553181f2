"""Running the analyses together."""

import logging
import time
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import pandas as pd

from pathlier.data import Cohort, GeneSets, GeneSetsLike, Outcome, Preset, Result
from pathlier.errors import PathlierError
from pathlier.forking import Forked, can_fork
from pathlier.parallel import Jobs, thread_count
from pathlier.progress import listening
from pathlier.report.cohort_summary import summarise_cohort
from pathlier.study.methods import ANALYSES, Method
from pathlier.study.plan import Plan
from pathlier.study.record import run_record, value_inputs
from pathlier.study.results import Study
from pathlier.study.settings import ExtraSteps

_log = logging.getLogger(__name__)


def run_study(
    cohort: Cohort,
    contrast: Outcome,
    gene_sets: GeneSetsLike,
    *,
    preset: Preset = "default",
    permutations: int | None = None,
    seed: int = 0,
    jobs: Jobs = None,
    analyses: Sequence[str] = tuple(ANALYSES),
    compare_callers: bool | None = None,
    sweep: bool | Mapping[str, Sequence[float]] | None = None,
    drug_targets: pd.DataFrame | None = None,
    platform: Collection[str] | None = None,
    further_sets: Mapping[str, Outcome] | None = None,
    external: Mapping[str, tuple[Cohort, Outcome]] | None = None,
    **options: Mapping[str, Any] | None,
) -> Study:
    """Run outlier analysis, graph learning and the biomarker with its validation.

    An analysis that fails leaves the others' results whole: it is named in a warning and in `failures`.

    Args:
        contrast: The outcome: a `Contrast`, `Survival`, `Classes` or `Continuous`.
        permutations: For both outliers and graph. None takes the preset's numbers.
        jobs: A number of threads or a Dask client. None uses every core.
        compare_callers: Also compare the three callers. The paper preset does unless this is False.
        sweep: Also sweep the offsets, over the paper's grid or `{layer: offsets}`. The paper preset does
            unless this is False.
        drug_targets: A table with the columns gene and drug.
        platform: The features that the biomarker may use.
        further_sets: Other groups of this cohort to test the biomarker on, by name.
        external: Other cohorts to test it and the findings on, by name.
        options: Each analysis's own, by its name, such as `outliers={"alpha": 0.01}`.
    """
    plan = Plan(
        cohort=cohort,
        outcome=contrast,
        gene_sets=GeneSets.of(gene_sets),
        analyses=[analyses] if isinstance(analyses, str) else analyses,
        preset=preset,
        permutations=permutations,
        seed=seed,
        jobs=jobs,
        chosen={name: own or {} for name, own in options.items()},
        extras=ExtraSteps.resolve(preset, compare_callers=compare_callers, sweep=sweep),
        drug_targets=drug_targets,
        platform=platform,
        further_sets=further_sets or {},
        external=external or {},
    )
    plan.check()
    study = assemble(plan, run_record(plan, value_inputs(plan)), *execute(plan))
    for message in study.failures.values():
        warnings.warn(message, stacklevel=2)
    return study


def execute(
    plan: Plan, keep: Callable[[dict[str, Result], dict[str, str]], None] | None = None
) -> tuple[dict[str, Result], dict[str, str]]:
    """The results, and why each other step failed. Raises only if no analysis finishes.

    `keep` gets both after each step, with the steps to come among the failures.
    """
    steps, results, errors = plan.steps(), dict[str, Result](), []
    failures = {name: f"The {name} analysis did not finish." for name in steps}
    with ExitStack() as exits:
        started: dict[str, Forked[tuple[Result, float]]] = {}
        for name, method in steps.items():
            if method.goes_with in failures:
                del failures[name]
                continue
            try:
                results[name], seconds = (
                    started[name].result(0) if name in started else _timed(method, plan, results)
                )
            except Exception as error:
                errors.append(error)
                kind = "" if isinstance(error, PathlierError) else f"{type(error).__name__}: "
                failures[name] += f" {kind}{error}"
                continue
            del failures[name]
            _log.info("Finished %s in %.1f s", name, seconds)
            for later in steps.values():
                if later.starts_after == name and thread_count(plan.jobs) > 1 and can_fork():
                    started[later.name] = exits.enter_context(_in_background(later, plan, results))
            if keep is not None:
                keep(results, failures)
    if errors and not results.keys() & ANALYSES:
        raise errors[0]
    return results, failures


def _timed(method: Method, plan: Plan, earlier: Mapping[str, Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return method.run(plan, earlier), time.perf_counter() - started


def _in_background(method: Method, plan: Plan, earlier: Mapping[str, Result]) -> Forked[tuple[Result, float]]:
    with listening(None):  # the progress shown is that of the step in front
        return Forked([partial(_timed, method, plan, earlier)], 1)


def assemble(plan: Plan, run: dict[str, Any], results: Mapping[str, Any], failures: dict[str, str]) -> Study:
    drawn = {name: results.get(name) for name in ("outliers", "graph", "biomarker")}
    summary = summarise_cohort(plan.cohort, plan.design, plan.gene_sets, external=plan.external, **drawn)
    return Study.of(run, failures, {"cohort": summary, **results})
