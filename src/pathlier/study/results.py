"""A finished study, and the result folder that holds it."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

from pathlier.data import Result
from pathlier.errors import InputError, PathlierError, listing
from pathlier.parallel import Jobs
from pathlier.report.cohort_summary import CohortSummary
from pathlier.report.content import ReportContent
from pathlier.report.figure_files import Painter, draw_figure, save_figures
from pathlier.report.figure_inputs import figure_inputs
from pathlier.report.figure_list import planned_figures
from pathlier.report.figure_pathways import pathway_figures
from pathlier.report.terminal import headlines
from pathlier.staging import Staging, check_free, check_unchanged, user_path
from pathlier.study.methods import ANALYSES, METHODS
from pathlier.study.migration import migrated_parts, migrated_record, migrated_summary, with_outcome
from pathlier.study.record import FORMAT_VERSION
from pathlier.study.result_files import (
    SUMMARY,
    possible_files,
    read_parts,
    read_summary,
    write_json,
    write_result,
)
from pathlier.study.score_files import SCORES, write_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathlier.data import Cohort, Design
    from pathlier.study.patient import Patient

RECORD = "run.json"
REPORT = "report.html"
PATHWAY_FIGURES = "figures/pathways/"

_RESULT_TYPES = {"cohort": lambda: CohortSummary} | {name: method.result for name, method in METHODS.items()}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study(ReportContent):
    """The results of `run_study` or `load_study`: `outliers`, `graph`, `biomarker`, `comparison`, `sweep`.

    Each is None unless it ran and finished. `failures` says why one did not finish.
    """

    def results(self) -> dict[str, Result]:
        return {name: result for name in _RESULT_TYPES if (result := getattr(self, name)) is not None}

    def save(self, folder: str | os.PathLike[str], *, jobs: Jobs = None) -> None:
        """Write the tables, the model, the report and run.json, in place of earlier results there."""
        folder = user_path(folder)
        names = [*self.results(), *self.failures]
        check_target(folder, names)
        with Staging(folder) as staging, staging.exclusive():
            check_target(folder, names)  # another run may have held the lock
            self.publish(staging, jobs)

    def patient(self, sample: str, layers: Mapping[str, object] | None = None, **reading: Any) -> Patient:
        """What is hit in one sample of the cohort, or in a new one.

        Args:
            sample: A sample's or patient's ID, or a longer barcode.
            layers: For a new sample, a file, DataFrame, Series or AnnData for some or all of the layers.
            reading: For those, the options of `read_cohort`.
        """
        from pathlier.study.patient import look_up

        return look_up(self.patients, self.biomarker, self.run, sample, layers, **reading)

    def figures(self, pathway: str | None = None) -> dict[str, Figure]:
        """The report's figures by their file names, or those of one pathway's best row."""
        plans = (
            planned_figures(self) if pathway is None else next(iter(pathway_figures(self, pathway).values()))
        )
        return {plan.name: draw_figure(plan, simulated=self.run["simulated"]) for plan in plans}

    def figure_inputs(self) -> tuple[Cohort, Design]:
        """The `cohort` and `contrast` that the functions of `pathlier.plots` take."""
        return figure_inputs(self)[:2]

    def stage(self, staging: Staging) -> None:
        """Bring the staging folder up to date, so that it opens as an incomplete study come what may."""
        for name, result in self.results().items():
            if name == "cohort" or not (staging.path / name).exists():  # analyses add to left_out
                write_result(result, staging.path / name)
        if self.scores is not None and not (staging.path / SCORES).exists():
            write_scores(self.scores.table, staging.path / SCORES)
        self._write_record(staging.path, complete=False)
        staging.worth_keeping = True

    def publish(self, staging: Staging, jobs: Jobs, painter: Painter | None = None) -> None:
        """Draw the report, and move everything into place. `painter` may hold figures drawn ahead."""
        self.stage(staging)
        _draw(self, staging.path, jobs, painter)
        if lost := set(self.failures) & set(saved_analyses(staging.folder)):
            raise PathlierError(
                f"{' '.join(self.failures.values())} The earlier {listing(sorted(lost))} results in "
                f"{staging.folder} stay as they were."
            )
        self._write_record(staging.path, complete=not self.failures)
        staging.publish(
            last=RECORD, outdates=lambda name: name.split("/")[0] in ("figures", "scores", *_RESULT_TYPES)
        )

    def _write_record(self, folder: Path, *, complete: bool) -> None:
        state = {"format_version": FORMAT_VERSION, "complete": complete, "results": list(self.results())}
        write_json(state | {"failures": self.failures} | self.run, folder / RECORD)

    def headlines(self) -> list[str]:
        """The top of the report as lines of plain text."""
        return headlines(self)

    def __repr__(self) -> str:
        return "\n".join(
            [f"Study with {', '.join(f'.{name}' for name in self.results())}", *self.headlines()]
        )

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def load_study(folder: str | os.PathLike[str]) -> Study:
    """Read a result folder back."""
    run, failures, results = _load(user_path(folder), _RESULT_TYPES)
    return Study(run=run, failures=failures, **results)


def load_result(folder: str | os.PathLike[str], name: str) -> tuple[Result | None, dict[str, Any]]:
    """One result, if the study has it, and the record of the run. The other results need not be there."""
    run, _, results = _load(user_path(folder), [name])
    return results.get(name), run


def load_patient(
    folder: str | os.PathLike[str], sample: str, layers: Mapping[str, object] | None = None, **reading: Any
) -> Patient:
    """`Study.patient` of a result folder, without reading the results that it does not need."""
    from pathlier.study.patient import look_up

    run, _, results = _load(user_path(folder), ["patients", "biomarker"])
    return look_up(results.get("patients"), results.get("biomarker"), run, sample, layers, **reading)


def _load(folder: Path, wanted: Collection[str]) -> tuple[dict[str, Any], dict[str, str], dict[str, Any]]:
    try:
        run = _read_record(folder)
        names, failures = [name for name in run.pop("results") if name in wanted], run.pop("failures")
        if "patients" in names and not (folder / "patients").exists():  # it may be withheld when sharing
            names.remove("patients")
        check_unchanged(folder, lambda file: file == RECORD or file.split("/")[0] in names)
        version = run.pop("format_version")
        del run["complete"]
        run = migrated_record(run) if version == 1 else run
        results: dict[str, Any] = {name: _read_result(folder / name, version, run) for name in names}
        return run, failures, with_outcome(results, run) if version == 1 and results else results
    except InputError:
        raise
    except (
        OSError,
        EOFError,
        zlib.error,
        BadZipFile,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        raise InputError(
            f"{folder} is not a whole result folder ({type(error).__name__}: {error}). Run the study again."
        ) from error


def redraw_report(folder: str | os.PathLike[str], *, jobs: Jobs = None) -> Path:
    """Draw a result folder's report and figures again, from its tables."""
    folder = user_path(folder)
    _read_record(folder)
    check_free(folder, [REPORT])
    with Staging(folder) as staging, staging.exclusive():
        _draw(load_study(folder), staging.path, jobs)
        staging.publish(
            last=REPORT,
            outdates=lambda name: name.startswith("figures/") and not name.startswith(PATHWAY_FIGURES),
        )
    return folder / REPORT


def draw_pathways(
    folder: str | os.PathLike[str], pathways: Iterable[str], *, jobs: Jobs = None
) -> list[Path]:
    """Add these pathways' figures and captions to a result folder. Returns the folders that hold them."""
    folder = user_path(folder)
    study = load_study(folder)
    rows = {
        PATHWAY_FIGURES + row: plans
        for name in pathways
        for row, plans in pathway_figures(study, name).items()
    }
    check_free(folder, [])
    with Staging(folder) as staging, staging.exclusive():
        for row, plans in rows.items():
            drawn, _ = save_figures(plans, staging.path / row, jobs, simulated=study.run["simulated"])
            captions = "".join(
                f"{each.plan.name}: {each.plan.title}. {each.plan.caption}\n" for each in drawn
            )
            (staging.path / row / "captions.txt").write_text(captions, encoding="utf-8")
        staging.publish(last="")
    return [folder / row for row in rows]


def check_target(folder: Path, names: Collection[str]) -> None:
    """Refuse a folder where saving these results would replace the user's files or drop an analysis."""
    files = [file for name in {"cohort", *names} for file in possible_files(name, _RESULT_TYPES[name]())]
    check_free(folder, [RECORD, REPORT, SCORES, *files])
    if lost := [name for name in saved_analyses(folder) if name not in names]:
        raise InputError(
            f"{folder} holds the {listing(lost)} results of another study, which this run would remove "
            "without replacing. Choose another folder."
        )


def saved_analyses(folder: Path) -> list[str]:
    return [name for name in ANALYSES if (folder / name / SUMMARY).exists()]


def _read_record(folder: Path) -> dict[str, Any]:
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} has no {RECORD}. Name a folder that a pathlier run finished writing.")
    try:
        run: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
        version = run["format_version"]
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{folder / RECORD} is damaged. Run the study again.") from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{folder / RECORD} has format_version {version!r}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade pathlier."
        )
    return run


def _read_result(folder: Path, version: int, run: dict[str, Any]) -> Result:
    kind, summary = _RESULT_TYPES[folder.name](), read_summary(folder)
    if version == 1:
        return kind(**migrated_parts(read_parts(folder, migrated_summary(summary, folder)), kind, run))
    return kind(**read_parts(folder, summary))


def _draw(study: Study, folder: Path, jobs: Jobs, painter: Painter | None = None) -> None:
    from pathlier.report.page import write_report

    write_report(study, folder, jobs, painter)
