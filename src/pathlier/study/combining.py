"""Studies of several cohorts, combined from their summary statistics."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, cast

from pathlier.combine.analysis import combine_evidence
from pathlier.combine.correspondence import require_correspondence
from pathlier.combine.result import CombinedResult, Evidence
from pathlier.errors import InputError, listing
from pathlier.parallel import Jobs
from pathlier.staging import Staging, check_free, user_path
from pathlier.study.folder import RECORD, REPORT, load_result
from pathlier.study.result_files import SUMMARY, write_result
from pathlier.study.results import Study

type Source = Study | str | os.PathLike[str]

_TAKEN_NAMES = ("low", "high")  # effect_<cohort> would be another column's name


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CombinedStudies(CombinedResult):
    def save(self, folder: str | os.PathLike[str], *, jobs: Jobs = None) -> None:
        """Write `pathways.tsv`, `summary.json`, the report and its figures, in place of earlier ones."""
        from pathlier.report.combined import write_combined_report

        folder = user_path(folder)
        if (folder / RECORD).exists():
            raise InputError(
                f"{folder} holds a study, whose report this would replace. Choose another folder."
            )
        check_free(folder, [SUMMARY, REPORT, "pathways.tsv"])
        with Staging(folder) as staging, staging.exclusive():
            write_result(self, staging.path)
            write_combined_report(self, staging.path / REPORT, jobs)
            staging.publish(last=SUMMARY, outdates=lambda name: name.startswith("figures/"))


def combine_studies(
    studies: Mapping[str, Source] | Iterable[Source],
    *,
    seed: int = 0,
    same_outcome: bool = False,
    distinct_patients: bool = False,
) -> CombinedStudies:
    """Pool each pathway's effect over cohorts, which may differ in platform and layers.

    Args:
        studies: Studies or result folders, by the cohorts' names. A list of folders takes the folders' names.
        same_outcome: Vouch that outcomes with different column names or values are one outcome.
        distinct_patients: Vouch that equal IDs in two cohorts, such as S1, are different people.
    """
    loaded = {name: _evidence(name, source) for name, source in _named(studies).items()}
    cohorts = {name: evidence for name, (evidence, _) in loaded.items()}
    if len(cohorts) < 2:
        raise InputError("Combining needs at least two studies. Give a result folder for each cohort.")
    if taken := [name for name in cohorts if name in _TAKEN_NAMES]:
        raise InputError(f"The cohort name {listing(taken)} clashes with a column of the results. Rename it.")
    notes = require_correspondence(cohorts, same_outcome=same_outcome, distinct_patients=distinct_patients)
    result = combine_evidence(
        cohorts, seed, tuple(notes), simulated=any(run["simulated"] for _, run in loaded.values())
    )
    return CombinedStudies(**{each.name: getattr(result, each.name) for each in fields(result)})


def _named(studies: Mapping[str, Source] | Iterable[Source]) -> dict[str, Source]:
    if isinstance(studies, Mapping):
        return {str(name): source for name, source in studies.items()}
    sources = [studies] if isinstance(studies, str | os.PathLike | Study) else list(studies)
    paths = [
        Path(f"cohort_{number}") if isinstance(source, Study) else user_path(source).resolve()
        for number, source in enumerate(sources, start=1)
    ]
    # duke/results and scanb/results need their parents to tell them apart.
    for depth in range(1, max((len(path.parts) for path in paths), default=1) + 1):
        names = ["_".join(path.parts[-depth:]) for path in paths]
        if len(set(names)) == len(names):
            return dict(zip(names, sources, strict=True))
    raise InputError("A result folder is given twice, so its patients would be shared. Give each once.")


def _evidence(name: str, source: Source) -> tuple[Evidence, dict[str, Any]]:
    evidence, run = (
        (source.evidence, source.run) if isinstance(source, Study) else load_result(source, "evidence")
    )
    if evidence is None:
        raise InputError(
            f"The study {name!r} has no summary statistics: it ran without the outlier analysis, or "
            "with the first release. Run it again with `pathlier outliers` or `pathlier run`."
        )
    return cast(Evidence, evidence), run
