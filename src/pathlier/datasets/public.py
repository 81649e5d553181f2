"""Fetching a public cohort, ready to run, or a gene set collection."""

import logging
import os
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from pathlier.data.columns import matching
from pathlier.datasets.catalogue import Comparison, PublicCohort, SingleFile, look_up
from pathlier.datasets.downloads import download, download_from_xena
from pathlier.errors import InputError
from pathlier.io.sample_table import read_sample_table
from pathlier.staging import Staging, check_free, file_digest, user_path

_log = logging.getLogger(__name__)


def fetch(name: str, out: str | os.PathLike[str] | None = None, *, mirror: str | None = None) -> Path:
    """Download a cohort, a gene set collection or the HGNC table, unless it is in the cache.

    Args:
        name: `tcga-<code>`, `target-aml`, `hgnc`, or an MSigDB collection such as `kegg`.
        out: The folder for a cohort's `study.toml` (by default, `name`), or for a copy of a single file
            (by default, the current folder).
        mirror: A server that holds each file as `<mirror>/<host>/<path>`.

    Returns:
        The path of the `study.toml`, or of the single file.
    """
    entry = look_up(name)
    _log.info(entry.terms)
    if isinstance(entry, SingleFile):
        return _copy_to(download(entry.url, mirror), user_path(out or "."))
    folder = user_path(out or name.lower())
    check_free(folder, ["study.toml"])
    settings = _fetch_cohort(entry, mirror)
    with Staging(folder) as staging:
        (staging.path / "study.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
        staging.publish(last="study.toml")
    return folder / "study.toml"


def _copy_to(cached: Path, folder: Path) -> Path:
    target = folder / cached.name
    if not (target.is_file() and file_digest(target) == file_digest(cached)):
        check_free(folder, [target.name])
        with Staging(folder) as staging:
            Path(shutil.copyfile(cached, staging.path / target.name)).replace(target)
    return target


def _fetch_cohort(cohort: PublicCohort, mirror: str | None) -> dict[str, Any]:
    samples = download_from_xena(cohort.samples, mirror)
    return {
        "format_version": 1,
        "samples": str(samples),
        "gene_sets": ["hallmark"],
        **_first_that_fits(cohort.comparisons, read_sample_table(samples)),
        "layers": {name: str(download_from_xena(url, mirror)) for name, url in cohort.layers.items()},
        "reading": {"probe_maps": {"methylation": str(download_from_xena(cohort.methylation_map, mirror))}},
    }


def _first_that_fits(comparisons: tuple[Comparison, ...], table: pd.DataFrame) -> dict[str, Any]:
    for comparison in comparisons:
        case = [value for value in comparison.case if _occurs(table, comparison.label, value)]
        control = [value for value in comparison.control if _occurs(table, comparison.label, value)]
        if case and control:
            return {"label": comparison.label, "case": case, "control": control, "only": comparison.only}
    _log.warning("This cohort has no usual contrast. Add label, case and control to its study.toml.")
    return {}


def _occurs(table: pd.DataFrame, column: str, value: str) -> bool:
    try:
        return len(matching(table, column, [value], "the clinical table")) > 0
    except InputError:
        return False
