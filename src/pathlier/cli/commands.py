"""What each command calls. Imports wait until a command needs them, so that the quick ones start quickly."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pathlier.cli.console import reporting
from pathlier.study.methods import ANALYSES

if TYPE_CHECKING:
    from pathlier.study.settings import StudySettings

Flags = dict[str, Any]


def _settings(flags: Flags) -> StudySettings:
    from pathlier.study.settings import load_settings

    file = flags.pop("study")
    if "permutations" in flags:  # the flag must also beat each analysis's own key in the file
        flags |= dict.fromkeys(("outliers.permutations", "graph.permutations"), flags["permutations"])
    nested: Flags = {}
    for key, value in flags.items():
        *tables, name = key.split(".")
        table = nested
        for part in tables:
            table = table.setdefault(part, {})
        table[name] = value
    return load_settings(file, nested)


def run(analyses: list[str], flags: Flags, command_line: str) -> int:
    from pathlier.forking import forking
    from pathlier.study.batch import run_to_folder
    from pathlier.study.folder import REPORT

    settings = _settings(flags)
    with reporting(), forking(allowed=settings.scheduler is None):  # Dask's client has threads of its own
        study, folder = run_to_folder(settings, analyses, command_line)
    print(*study.headlines(), f"Report: {folder / REPORT}", sep="\n")
    for message in study.failures.values():
        print(f"pathlier: {message}", file=sys.stderr)
    return 1 if study.failures else 0


def demo(flags: Flags, command_line: str) -> int:
    from pathlier.study.demo import write_demo

    outcome = flags.pop("outcome", "two_groups")
    given = _settings({**flags, "study": None})
    flags["out"] = given.out or Path("pathlier-demo")
    simulation, study_file = write_demo(flags["out"], given.seed, outcome)
    print(f"SIMULATED cohort, written with its settings to {study_file}. Planted:")
    for pathway, effect in simulation.planted.items():
        print(f"  {pathway}: {effect.describe()}", flush=True)
    return run(list(ANALYSES), {**flags, "study": study_file}, command_line)


def score(flags: Flags, _: str) -> None:
    from pathlier.study.score_files import score_to_folder

    with reporting():
        path = score_to_folder(_settings(flags))
    print(path)


def patient(flags: Flags, _: str) -> None:
    from pathlier.study.results import load_patient

    page = flags.pop("out", None)
    found = load_patient(**flags)
    print(found if page is None else "\n".join([*found.headlines(), f"Page: {found.save(page)}"]))


def predict(flags: Flags, _: str) -> None:
    from pathlier.study.prediction import predict_file
    from pathlier.study.tables import write_table

    with reporting(bars=False):
        calls, performance = predict_file(**flags)
    write_table(calls, sys.stdout)
    if performance is not None:
        write_table(performance, sys.stderr)


def check(flags: Flags, _: str) -> None:
    from pathlier.study.checking import describe_inputs

    for line in describe_inputs(_settings(flags)):
        print(line, flush=True)


def combine(flags: Flags, _: str) -> None:
    from pathlier.report.combined import headlines
    from pathlier.staging import new_folder
    from pathlier.study.combining import combine_studies
    from pathlier.study.folder import REPORT

    folder = flags.pop("out", None)
    with reporting():
        combined = combine_studies(**flags)
        combined.save(folder := folder or new_folder("combined"))
    print(*headlines(combined), f"Report: {Path(folder) / REPORT}", sep="\n")


def fetch(flags: Flags, _: str) -> None:
    from pathlier.datasets import public

    with reporting():
        path = public.fetch(**flags)
    print(path)


def report(flags: Flags, _: str) -> None:
    from pathlier.forking import forking
    from pathlier.study.redrawing import draw_pathways, redraw_report

    with reporting(), forking():
        paths = draw_pathways(**flags) if flags.get("pathways") else [redraw_report(**flags)]
    print(*paths, sep="\n")
