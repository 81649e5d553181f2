"""Which genes a test is searched in: the whole genome, the findings, the top pathway, or named pathways."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pathlier.biomarker.candidates import Candidates, Genes, name_keys
from pathlier.biomarker.learning import judge
from pathlier.biomarker.options import BiomarkerOptions
from pathlier.biomarker.records import as_biomarker
from pathlier.biomarker.training import LayerRules, Trainer
from pathlier.biomarker.validation import MAIN, scaled_scores
from pathlier.data import Cohort, Design, GeneSets
from pathlier.errors import InputError
from pathlier.progress import listening

type RankPathways = Callable[[Design], pd.DataFrame]
"""Rows best first, with `pathway direction significant p_adjusted`, from that design's samples alone."""

PATHWAY, SMALL = "pathway", "small"
MIN_RANKED_FEATURES = 6  # three pairs: the least that can outvote a failed one

_CLEARLY = 2  # standard errors
_NO_RANKING = pd.DataFrame({"pathway": [], "significant": np.empty(0, bool)})


@dataclass(frozen=True, eq=False)
class Chooser:
    """Chooses the genes, and through `trainer` the layer, the pairs, k and the cut-off.

    Attributes:
        rankings: Those known so far, by the IDs of the samples that they were made from.
    """

    cohort: Cohort
    trainer: Trainer
    options: BiomarkerOptions
    gene_sets: GeneSets | None
    rank_pathways: RankPathways | None
    rankings: dict[tuple[str, ...], pd.DataFrame] = field(default_factory=dict)

    def choose(self, training: Design) -> dict[str, LayerRules | None]:
        """The main test, and those to show beside it."""
        pathway = None
        if self.options.whole_genome or self.options.pathways:
            main = self._fit(training, self.options.pathways)
        elif self.options.top_pathway:
            main = self._top_pathway(training)
        else:
            main, pathway = self._fit(training, ()), self._top_pathway(training)
            if main and pathway:
                main = self._findings_if_better(training, main, pathway.candidates)
        return {
            MAIN: main,
            PATHWAY: pathway,
            SMALL: main.smallest() if main and self.options.k == "auto" else None,
        }

    def ranking(self, training: Design) -> pd.DataFrame:
        """Empty where the samples are too few to rank pathways, unless no test at all could then be made."""
        key = tuple(training.samples.tolist())
        if key not in self.rankings:
            try:
                with listening(None):
                    self.rankings[key] = (
                        _NO_RANKING if self.rank_pathways is None else self.rank_pathways(training)
                    )
            except InputError:
                if self.options.top_pathway and not self.rankings:
                    raise
                self.rankings[key] = _NO_RANKING
        return self.rankings[key]

    def _fit(
        self, training: Design, pathways: tuple[str, ...], at_least: int = 2, only: Candidates | None = None
    ) -> LayerRules | None:
        fitted = self.trainer.fit(training, genes_of(self.gene_sets, pathways), at_least=at_least, only=only)
        return None if fitted is None else fitted._replace(pathways=pathways)

    def _top_pathway(self, training: Design) -> LayerRules | None:
        names = self.ranking(training)["pathway"].unique()
        return next(filter(None, (self._fit(training, (name,), MIN_RANKED_FEATURES) for name in names)), None)

    def _findings(self, training: Design, layer: Candidates) -> LayerRules | None:
        ranking = self.ranking(training)
        names = tuple(ranking.loc[ranking["significant"], "pathway"].unique())
        return self._fit(training, names, MIN_RANKED_FEATURES, layer) if names else None

    def _findings_if_better(self, training: Design, genome: LayerRules, layer: Candidates) -> LayerRules:
        """The test of the findings' genes in this layer, if it clearly beats that of the whole genome."""
        to_beat = genome.learner.held_out
        findings = self._findings(training, layer) if to_beat.can_be_beaten else None
        # These samples made the findings, so their folds flatter them. If they lose even so, it is settled.
        if findings is None or not findings.learner.held_out.beats(to_beat, _CLEARLY):
            return genome
        splits = self.trainer.splits(training, training)
        scores = np.zeros((len(training.residuals), 1, len(training)))
        for train, test in splits:
            # A fold with no finding would have had only its top pathway to go on.
            if fold := self._findings(training.take(train), layer) or self._top_pathway(training.take(train)):
                scores[:, 0, test] = scaled_scores(
                    fold, as_biomarker(fold), self.cohort, training.samples[test]
                )
        return findings if judge(training, splits, scores)[0].beats(to_beat, _CLEARLY) else genome


def genes_of(gene_sets: GeneSets | None, pathways: tuple[str, ...]) -> Genes:
    """The genes of any of these pathways. No pathway stands for every gene."""
    if gene_sets is None or not pathways:
        return None
    return name_keys({gene for name in pathways for gene in gene_sets[name]}, "genes")
