"""Reading a result folder, and checking that new results may go into one."""

import json
import os
import zlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from pathlier.data import Result
from pathlier.errors import InputError, listing
from pathlier.report.cohort_summary import CohortSummary
from pathlier.staging import check_free, check_unchanged, user_path
from pathlier.study.methods import ANALYSES, METHODS
from pathlier.study.migration import migrated_parts, migrated_record, migrated_summary, with_outcome
from pathlier.study.record import FORMAT_VERSION
from pathlier.study.result_files import SUMMARY, possible_files, read_parts, read_summary
from pathlier.study.score_files import SCORES

RECORD = "run.json"
REPORT = "report.html"


def result_types() -> dict[str, Callable[[], type[Result]]]:
    return {"cohort": lambda: CohortSummary} | {name: method.result for name, method in METHODS.items()}


def load_result(folder: str | os.PathLike[str], name: str) -> tuple[Result | None, dict[str, Any]]:
    """One result, if the study has it, and the record of the run. The other results need not be there."""
    run, _, results = read_folder(user_path(folder), [name])
    return results.get(name), run


def read_folder(
    folder: Path, wanted: Collection[str]
) -> tuple[dict[str, Any], dict[str, str], dict[str, Any]]:
    try:
        run = read_record(folder)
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


def check_target(folder: Path, names: Collection[str]) -> None:
    """Refuse a folder where saving these results would replace the user's files or drop an analysis."""
    files = [file for name in {"cohort", *names} for file in possible_files(name, result_types()[name]())]
    check_free(folder, [RECORD, REPORT, SCORES, *files])
    if lost := [name for name in saved_analyses(folder) if name not in names]:
        raise InputError(
            f"{folder} holds the {listing(lost)} results of another study, which this run would remove "
            "without replacing. Choose another folder."
        )


def saved_analyses(folder: Path) -> list[str]:
    return [name for name in ANALYSES if (folder / name / SUMMARY).exists()]


def read_record(folder: Path) -> dict[str, Any]:
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} has no {RECORD}. Name a folder that a pathlier run finished writing.")
    try:
        run: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
        version = run["format_version"]
    except ValueError, LookupError, TypeError:
        raise InputError(f"{folder / RECORD} is damaged. Run the study again.") from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{folder / RECORD} has format_version {version!r}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade pathlier."
        )
    return run


def _read_result(folder: Path, version: int, run: dict[str, Any]) -> Result:
    kind, summary = result_types()[folder.name](), read_summary(folder)
    if version == 1:
        return kind(**migrated_parts(read_parts(folder, migrated_summary(summary, folder)), kind, run))
    return kind(**read_parts(folder, summary))
