"""A finished study."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pathlier.data import Result
from pathlier.errors import PathlierError, listing
from pathlier.parallel import Jobs
from pathlier.report.content import ReportContent
from pathlier.report.figure_files import Painter, draw_figure
from pathlier.report.figure_inputs import figure_inputs
from pathlier.report.figure_list import planned_figures
from pathlier.report.figure_pathways import pathway_figures
from pathlier.report.terminal import headlines
from pathlier.staging import Staging, user_path
from pathlier.study.folder import RECORD, check_target, read_folder, result_types, saved_analyses
from pathlier.study.methods import METHODS
from pathlier.study.record import FORMAT_VERSION
from pathlier.study.result_files import write_json, write_result
from pathlier.study.score_files import SCORES, write_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathlier.data import Cohort, Design
    from pathlier.study.patient import Patient


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study(ReportContent):
    """The results of `run_study` or `load_study`: `outliers`, `graph`, `biomarker` and every other step.

    Each is None unless it ran and finished. `failures` says why one did not finish.
    """

    _unreported: dict[str, Result] = field(default_factory=dict)

    @classmethod
    def of(cls, run: dict[str, Any], failures: Mapping[str, str], results: Mapping[str, Any]) -> Study:
        """A result that the report has no field for is an attribute all the same."""
        reported = {name: results[name] for name in results.keys() & {each.name for each in fields(cls)}}
        others = {name: result for name, result in results.items() if name not in reported}
        return cls(run=run, failures=dict(failures), _unreported=others, **reported)

    def __getattr__(self, name: str) -> Any:
        if name not in METHODS:
            raise AttributeError(f"A study has no attribute {name!r}.")
        return self._unreported.get(name)

    def results(self) -> dict[str, Result]:
        return {name: result for name in result_types() if (result := getattr(self, name)) is not None}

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
        draw_report(self, staging.path, jobs, painter)
        if lost := set(self.failures) & set(saved_analyses(staging.folder)):
            raise PathlierError(
                f"{' '.join(self.failures.values())} The earlier {listing(sorted(lost))} results in "
                f"{staging.folder} stay as they were."
            )
        self._write_record(staging.path, complete=not self.failures)
        staging.publish(
            last=RECORD, outdates=lambda name: name.split("/")[0] in ("figures", "scores", *result_types())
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
    return Study.of(*read_folder(user_path(folder), result_types()))


def load_patient(
    folder: str | os.PathLike[str], sample: str, layers: Mapping[str, object] | None = None, **reading: Any
) -> Patient:
    """`Study.patient` of a result folder, without reading the results that it does not need."""
    from pathlier.study.patient import look_up

    run, _, results = read_folder(user_path(folder), ["patients", "biomarker"])
    return look_up(results.get("patients"), results.get("biomarker"), run, sample, layers, **reading)


def draw_report(study: Study, folder: Path, jobs: Jobs, painter: Painter | None = None) -> None:
    from pathlier.report.page import write_report

    write_report(study, folder, jobs, painter)
