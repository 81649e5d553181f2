"""A study from files to a result folder, keeping each analysis as it finishes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pathlier.data import Result
from pathlier.parallel import connected, thread_count
from pathlier.report.figure_files import Painter
from pathlier.report.page import start_report
from pathlier.staging import Staging, check_free, new_folder
from pathlier.study.folder import RECORD, REPORT, check_target, saved_analyses
from pathlier.study.inputs import input_checksums, log_changes, read_plan
from pathlier.study.methods import ANALYSES, METHODS
from pathlier.study.plan import Plan
from pathlier.study.record import is_same_study, run_record
from pathlier.study.results import Study, load_study
from pathlier.study.running import assemble, execute
from pathlier.study.settings import StudySettings


def run_to_folder(settings: StudySettings, analyses: list[str], command: str) -> tuple[Study, Path]:
    """Nothing is written until every input has been read and checked."""
    check_free(settings.out or Path(), [RECORD, REPORT] if settings.out else [])
    with connected(settings.scheduler, settings.jobs) as jobs:
        plan = read_plan(settings, analyses, jobs)
        plan.check()
        origin = settings.model_dump(mode="json", include={"only", "simulated"})
        run = run_record(plan, input_checksums(settings, plan), command=command, **origin)
        run["options"]["reading"] = settings.reading.model_dump(mode="json")
        log_changes(plan.cohort, plan.gene_sets)

        folder = settings.out or new_folder("results")
        _carried_over(folder, plan, run)
        with Staging(folder) as staging, Painter(settings.jobs, simulated=run["simulated"]) as painter:

            def keep(results: dict[str, Result], failures: dict[str, str]) -> None:
                so_far = assemble(plan, run, results, failures)
                so_far.stage(staging)
                if thread_count(settings.jobs) > 1:
                    with suppress(Exception):  # it comes again with the report, once the analyses are safe
                        start_report(so_far, painter)

            results, failures = execute(plan, keep)
            # Another run may have finished into this folder meanwhile.
            with staging.exclusive():
                earlier, both = _carried_over(folder, plan, run)
                study = assemble(plan, both, results | earlier, failures)
                study.publish(staging, settings.jobs, painter)
    return study, folder


def _carried_over(folder: Path, plan: Plan, run: dict[str, Any]) -> tuple[dict[str, Result], dict[str, Any]]:
    """The folder's other analyses of this same study, and a record that covers them too. May refuse."""
    kept = [name for name in saved_analyses(folder) if name not in plan.analyses]
    if not kept or not is_same_study((saved := load_study(folder)).run, run):
        check_target(folder, plan.steps())
        return {}, run
    names = [name for name, method in METHODS.items() if (method.goes_with or name) in kept]
    check_target(folder, [*plan.steps(), *names])
    new_inputs = {each["name"] for each in run["inputs"]}
    both = {
        "command": f"{saved.run['command']} && {run['command']}",
        "options": run["options"] | {name: saved.run["options"][name] for name in kept if name in ANALYSES},
        "inputs": run["inputs"] + [each for each in saved.run["inputs"] if each["name"] not in new_inputs],
        **{key: saved.run[key] for key in ("further_sets", "external") if "biomarker" in kept},
    }
    return {name: result for name, result in saved.results().items() if name in names}, run | both
