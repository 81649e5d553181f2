"""Pathway scores as files, with samples in rows."""

import logging
import re
from pathlib import Path

import pandas as pd

from pathlier.errors import InputError
from pathlier.staging import Staging, check_free, new_folder
from pathlier.study.settings import StudySettings
from pathlier.study.tables import write_numbers

SCORES = "scores/scores.tsv"

_log = logging.getLogger(__name__)


def write_scores(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    write_numbers(table, path)


def score_to_folder(settings: StudySettings) -> Path:
    """Write `scores.tsv`, and beside it each layer's scores and both burdens. Returns its path."""
    from pathlier.scores.scoring import score_pathways
    from pathlier.study.inputs import log_changes, read_cohort_files, read_study_gene_sets

    if settings.out:
        check_free(settings.out, [SCORES])
        if (settings.out / "run.json").exists():
            raise InputError(
                f"{settings.out} holds a study, which has its own scores. Choose another folder."
            )
    gene_sets, cohort = read_study_gene_sets(settings), read_cohort_files(settings, settings.jobs)
    log_changes(cohort, gene_sets)
    directions = settings.analyses.get("outliers", {}).get("directions")
    scores = score_pathways(cohort, gene_sets, reference=settings.reference, directions=directions)
    if n_left_out := len(gene_sets) - scores.table.shape[1]:
        _log.info("Gene sets left out, with too few measured genes: %d.", n_left_out)

    folder = settings.out or new_folder("results")
    with Staging(folder) as staging, staging.exclusive():
        write_scores(scores.table, staging.path / SCORES)
        for name, table in scores.tables().items():
            path = staging.path / "scores" / (re.sub(r"[^\w-]", "_", name)[:100] + ".tsv")
            if path.exists():
                raise InputError(
                    f"Two layers would share the file {path.name}. Give them names that differ more."
                )
            write_scores(table, path)
        staging.publish(last=SCORES, outdates=lambda name: name.startswith("scores/"))
    return folder / SCORES
