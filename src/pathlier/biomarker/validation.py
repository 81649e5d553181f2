"""Every choice behind a test, made on all the training patients and made again in each fold."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from pathlier.biomarker.candidates import name_keys
from pathlier.biomarker.model import Biomarker
from pathlier.biomarker.options import BiomarkerOptions
from pathlier.biomarker.training import NO_PAIRS, LayerRule, Trainer, calibration, scaled_scores
from pathlier.data import Cohort, Design, GeneSets
from pathlier.data.arrays import Ints
from pathlier.errors import InputError
from pathlier.inference.splits import Split
from pathlier.progress import listening, report_progress

RankPathways: TypeAlias = Callable[[Design], pd.DataFrame]
"""Rows best first, with `pathway direction significant p_adjusted`, from that design's samples alone."""

MIN_RANKED_FEATURES = 6  # three pairs: the least that can outvote a failed one
_PROGRESS = "Validating the biomarker"


class Choice(NamedTuple):
    """A fit, its pathways, and their row of the ranking if they came from one."""

    fit: LayerRule
    pathways: tuple[str, ...]
    ranking: pd.Series | None = None


class CrossValidation(NamedTuple):
    """The final test, and the tests of the folds.

    Attributes:
        fold_of: The fold that held out each training sample, counted from 1.
        fold_models: Each fold's uncalibrated test, or None where it could not make one.
    """

    choice: Choice
    model: Biomarker
    fold_of: Ints
    fold_models: list[Biomarker | None]


@dataclass(frozen=True)
class Chooser:
    """Chooses the pathway, and through `trainer` the layer, the pairs, k and the cut-off."""

    trainer: Trainer
    options: BiomarkerOptions
    gene_sets: GeneSets | None
    rank_pathways: RankPathways | None
    ranking: pd.DataFrame | None

    def choose(self, training: Design) -> Choice | None:
        if self.options.whole_genome or self.options.pathways:
            fit = self.trainer.fit(training, genes_of(self.gene_sets, self.options.pathways))
            return None if fit is None else Choice(fit, self.options.pathways)
        if self.rank_pathways is None:
            raise InputError(
                "There is no way to rank pathways. Give rank_pathways, pathways or whole_genome."
            )
        with listening(None):
            known = self.ranking if training is self.trainer.design else None
            ranking = self.rank_pathways(training) if known is None else known
        for _, row in ranking.drop_duplicates("pathway").iterrows():
            genes = genes_of(self.gene_sets, (row["pathway"],))
            if fit := self.trainer.fit(training, genes, at_least=MIN_RANKED_FEATURES):
                return Choice(fit, (row["pathway"],), row)
        return None


def genes_of(gene_sets: GeneSets | None, pathways: tuple[str, ...]) -> frozenset[str] | None:
    """The genes of any of these pathways. None, for no pathway, stands for every gene."""
    if gene_sets is None or not pathways:
        return None
    return name_keys([gene for name in pathways for gene in gene_sets[name]], "genes")


def cross_validate(
    cohort: Cohort, training: Design, splits: list[Split], chooser: Chooser
) -> CrossValidation:
    """Train the final test, and calibrate it on folds that knew nothing of its choices."""
    report_progress(_PROGRESS, 0, len(splits) + 1)
    final = chooser.choose(training)
    if final is None:
        raise InputError(NO_PAIRS)
    fold_of, scores = np.zeros(len(training), np.intp), np.full(len(training), np.nan)
    fold_models: list[Biomarker | None] = []
    for fold, (train, test) in enumerate(splits, start=1):
        report_progress(_PROGRESS, fold, len(splits) + 1)
        fold_of[test] = fold
        try:
            choice = chooser.choose(training.take(train))
        except InputError:  # the same choice worked on everyone, so this fold has too few samples for it
            choice = None
        if choice is None:
            fold_models.append(None)
            continue
        model = chooser.trainer.biomarker(choice.fit, pathways=choice.pathways)
        scores[test] = scaled_scores(model, choice.fit, cohort, training.samples[test])
        fold_models.append(model)
    report_progress(_PROGRESS, len(splits) + 1, len(splits) + 1)
    curve = calibration(scores, training, final.fit)
    return CrossValidation(
        final, chooser.trainer.biomarker(final.fit, curve, final.pathways), fold_of, fold_models
    )
