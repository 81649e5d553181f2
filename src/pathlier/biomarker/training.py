"""Fitting rules to any subset of a cohort's samples, in the layer that serves best."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.biomarker.candidates import Candidates, Genes
from pathlier.biomarker.learning import FOLDS, Learner, Rule, Search, training_folds
from pathlier.biomarker.options import TrainingOptions
from pathlier.biomarker.ranks import Ranks, rank_within_samples
from pathlier.data import Design
from pathlier.data.arrays import Ints
from pathlier.data.outcomes.base import MIN_CLASS_SIZE
from pathlier.errors import InputError, listing
from pathlier.inference.splits import Split
from pathlier.parallel import Jobs

NO_PAIRS = (
    "No pair of the features searched changes its order with the outcome, while measured in at least half of "
    "the samples. Search more genes, or another layer."
)

# Tests on the first kinds move between platforms best.
_KINDS_IN_ORDER = ("expression", "protein", "methylation", "copy_number")
_MOST_SAMPLES = 0.8
_MIN_FOLDS = 3


class LayerRules(NamedTuple):
    """A rule for each target, and what they were learnt from.

    Attributes:
        searched: The positions among `candidates` of the features searched, which the rules' pairs count.
        pathways: The gene sets that those features came from.
    """

    candidates: Candidates
    searched: Ints
    learner: Learner
    rules: list[Rule]
    pathways: tuple[str, ...] = ()

    def smallest(self) -> LayerRules:
        return self._replace(rules=self.learner.rules_of(self.learner.small_k))


@dataclass(frozen=True, eq=False)
class Trainer:
    """`layers` are views of `design`, whose subsets it fits.

    Attributes:
        folds: By sample ID, the fold of the validation that holds out each training sample.
    """

    design: Design
    layers: list[Candidates]
    options: TrainingOptions
    folds: pd.Series
    seed: int
    jobs: Jobs
    _ranks: dict[str, tuple[Genes, Ranks]] = field(default_factory=dict)
    _searches: dict[tuple[str, Genes], dict[bytes, Search]] = field(default_factory=dict)

    def splits(self, training: Design, own: Design) -> list[Split]:
        """The folds that make choices, for `own`: the samples of `training` that a layer has.

        The steady rule ignores the user's seed for the final test. Inside a fold of the validation it takes
        the other folds, so that each two folds share a search.
        """
        if self.options.layer_rule != "steady":
            return training_folds(own, self.seed)
        folds = self.folds[own.samples].to_numpy()
        if len(training) < len(self.folds) and _MIN_FOLDS <= len(others := np.unique(folds)) <= FOLDS:
            return [Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in others]
        return training_folds(own, 0)

    def fit(
        self, training: Design, genes: Genes, *, at_least: int = 2, only: Candidates | None = None
    ) -> LayerRules | None:
        """The rules of the best layer with `at_least` features of these genes, or None."""
        untrained = []
        for layer in self.layers if only is None else [only]:
            searched = np.flatnonzero(layer.among(genes))
            own = training.take(training.measured[training.layers.index(layer.layer.name)])
            if len(searched) >= max(at_least, self.options.min_features) and _can_learn(own):
                rows, ranks = self.design.samples.get_indexer(own.samples), self._ranked(layer, genes)
                preselect = None if self.options.preselect == "all" else self.options.preselect
                splits, searches = (
                    self.splits(training, own),
                    self._searches.setdefault((layer.layer.name, genes), {}),
                )
                learner = Learner(ranks, rows, own, splits, self.options, self.jobs, preselect, searches)
                untrained.append(LayerRules(layer, searched, learner, []))
        for each in self._best_first(untrained):
            if rules := each.learner.rules:
                return each._replace(rules=rules)
        return None

    def _best_first(self, layers: list[LayerRules]) -> list[LayerRules]:
        if len(layers) < 2:
            return layers
        most = max(len(each.learner.rows) for each in layers)
        usual = min(layers, key=lambda each: (len(each.learner.rows) < _MOST_SAMPLES * most, _place(each)))
        is_steady = self.options.layer_rule == "steady"
        if is_steady and not usual.learner.held_out.can_be_beaten:
            return [usual, *layers]
        by_merit = sorted(layers, key=lambda each: each.learner.held_out.merit, reverse=True)
        if is_steady and not by_merit[0].learner.held_out.beats(usual.learner.held_out, errors=1):
            return [usual, *by_merit]
        return by_merit

    def _ranked(self, layer: Candidates, genes: Genes) -> Ranks:
        """Ranks among these genes. Those of the whole layer, and of its latest gene set, are kept."""
        key = f"{genes is None}:{layer.layer.name}"
        if key not in self._ranks or self._ranks[key][0] != genes:
            values = layer.take(layer.among(genes)).padded(layer.layer.values.dtype.type)
            self._ranks[key] = genes, rank_within_samples(values.T, self.jobs)
        return self._ranks[key][1]


def require_comparisons(design: Design) -> None:
    if not _can_learn(design):
        has = (
            f"both {design.case_name!r} and {design.control_name!r}"
            if design.has_controls
            else "outcomes that differ"
        )
        raise InputError(
            f"No value of {listing(design.outcome.strata)} has {has} in training, so no test can tell "
            "outcome from stratum. Use coarser strata."
        )


def require_patients(design: Design, what: str, fix: str = "Pool values, or choose another column.") -> None:
    counts = design.patients_per_group()
    if design.has_controls and min(counts) < MIN_CLASS_SIZE:
        raise InputError(
            f"{what} has {counts[1]} patients with {design.case_name!r} and {counts[0]} with "
            f"{design.control_name!r}, and a biomarker needs {MIN_CLASS_SIZE} of each. {fix}"
        )
    if min(counts) < MIN_CLASS_SIZE or design.response.shortage():
        title = design.response.summary(design.patients)
        raise InputError(f"{what} has too few patients of some outcome for a biomarker ({title}). {fix}")


def _can_learn(design: Design) -> bool:
    return len(design) > 1 and bool((np.abs(design.residuals) > 1e-9).any(axis=1).all())


def _place(rules: LayerRules) -> int:
    kind = rules.candidates.layer.kind
    return _KINDS_IN_ORDER.index(kind) if kind in _KINDS_IN_ORDER else len(_KINDS_IN_ORDER)
