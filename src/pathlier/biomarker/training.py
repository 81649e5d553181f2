"""Training a gene-pair test on a cohort."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pathlier.biomarker.calibration import Curve, calibrate
from pathlier.biomarker.candidates import Candidates, Platform, name_keys, require_features, usable_layers
from pathlier.biomarker.comparisons import Comparisons
from pathlier.biomarker.fitting import Learner, Rule, training_folds
from pathlier.biomarker.measurements import layer_values
from pathlier.biomarker.model import Biomarker
from pathlier.biomarker.model_file import FORMAT, FORMAT_VERSION, ModelFile
from pathlier.biomarker.options import TrainingOptions
from pathlier.biomarker.search import Ranks, rank_within_samples, search_memory
from pathlier.data import Cohort, Contrast, Design, Preset, build_design
from pathlier.data.arrays import Floats
from pathlier.data.outcomes.base import MIN_CLASS_SIZE
from pathlier.errors import InputError, listing
from pathlier.memory import require_memory
from pathlier.parallel import Jobs, thread_count

UNCALIBRATED = Curve(0.0, 0.0)
NO_PAIRS = (
    "No pair of the features searched is ordered differently in the two classes, while measured in at least "
    "half of each. Search more genes, or another layer."
)


class LayerRule(NamedTuple):
    """A rule, and what it was learnt from."""

    source: Candidates
    features: pd.Index
    design: Design
    rule: Rule


def train_biomarker(
    cohort: Cohort,
    contrast: Contrast,
    *,
    layer: str | None = None,
    genes: Iterable[str] | None = None,
    platform: Platform | None = None,
    preset: Preset = "default",
    k: int | str | None = None,
    seed: int = 0,
    jobs: Jobs = None,
    **options: Any,
) -> Biomarker:
    """Train a test on every labelled sample. `run_study(analyses=["biomarker"])` also validates it.

    Args:
        layer: Left out, the layer whose pairs validate best.
        genes: The genes to search, such as a pathway's. Left out, all of them. The probabilities suppose that
            these were not picked with the same samples' labels.
        platform: The features that the test's future platform measures. Only they are paired.
        options: The other fields of `TrainingOptions`: `probes`, `ties` and `cutoff`.
    """
    chosen = TrainingOptions.resolve(preset, layer=layer, k=k, **options)
    design = build_design(cohort, contrast)
    require_patients(design, "The cohort")
    require_comparisons(design, contrast)
    trainer = Trainer(contrast, design, usable_layers(cohort, design, chosen, platform), chosen, seed, jobs)
    keys = None if genes is None else name_keys(genes, "genes")
    require_features(trainer.sources, keys, chosen.min_features)
    needed = sum(int(source.among(keys).sum()) for source in trainer.sources)
    require_memory(
        search_memory(needed, len(design), thread_count(jobs)), "The pair search", "Name one layer, or genes."
    )
    fit = trainer.fit(design, keys)
    if fit is None:
        raise InputError(NO_PAIRS)
    # The folds that chose the layer and k flatter them, so the calibration's folds choose again.
    scores = np.full(len(design), np.nan)
    for train, test in training_folds(design, seed):
        if fold := trainer.fit(design.take(train), keys):
            scores[test] = scaled_scores(trainer.biomarker(fold), fold, cohort, design.samples[test])
    return trainer.biomarker(fit, calibration(scores, design, fit))


@dataclass(frozen=True)
class Trainer:
    """Fits rules to any subset of the samples of `design`."""

    contrast: Contrast
    design: Design
    sources: list[Candidates]
    options: TrainingOptions
    seed: int
    jobs: Jobs
    _ranks: dict[tuple[str, frozenset[str] | None], Ranks] = field(default_factory=dict)

    def fit(self, training: Design, genes: frozenset[str] | None, *, at_least: int = 2) -> LayerRule | None:
        """The rule of the best layer with `at_least` features of these genes. None if no layer has a pair."""
        learners = {
            source: learner
            for source in self.sources
            if int(source.among(genes).sum()) >= max(at_least, self.options.min_features)
            and (learner := self._learner(source, genes, training))
        }
        aucs = {}
        if len(learners) > 1 or self.options.k == "auto":
            aucs = {source: learner.held_out_auc() for source, learner in learners.items()}
        for source in sorted(aucs, key=lambda each: aucs[each].merit, reverse=True) or learners:
            held_out_auc = aucs.get(source)
            if rule := learners[source].rule(int(self.options.k) if held_out_auc is None else held_out_auc.k):
                return LayerRule(source, source.features[source.among(genes)], learners[source].design, rule)
        return None

    def biomarker(
        self, fit: LayerRule, curve: Curve = UNCALIBRATED, pathways: tuple[str, ...] = ()
    ) -> Biomarker:
        rule, design = fit.rule, fit.design
        pairs = [
            {
                "first": first,
                "second": second,
                "first_gene": fit.source.gene_of(first),
                "second_gene": fit.source.gene_of(second),
                "first_probe": fit.source.probe_of(first),
                "second_probe": fit.source.probe_of(second),
                "tie_vote": tie_vote,
                "score": score,
                "case_share": case_share,
                "control_share": control_share,
            }
            for (first, second), tie_vote, score, (control_share, case_share) in zip(
                fit.features.to_numpy()[rule.pairs.features], *rule.pairs[1:], rule.shares, strict=True
            )
        ]
        contrast, is_timed = self.contrast, self.contrast.time is not None
        only_other_value = () if is_timed else (design.control_name,)
        classes = {
            "case": (design.case_name, contrast.case, design.is_case),
            "control": (design.control_name, contrast.control or only_other_value, ~design.is_case),
        }
        record = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "written_by": f"pathlier {version('pathlier')}",
            "label": contrast.label,
            "horizon": {"time": contrast.time, "within": contrast.within} if is_timed else None,
            **{
                side: {"name": name, "values": values, "training_samples": int(members.sum())}
                for side, (name, values, members) in classes.items()
            },
            "layer": fit.source.layer.name,
            "level": "probe" if fit.source.gene_layer else "gene",
            "pathways": pathways,
            "cutoff": rule.cutoff,
            "min_pairs": math.ceil(len(pairs) / 2),
            "call_all_tied": rule.saw_all_tied,
            "calibration": curve._asdict(),
            "pairs": tuple(pairs),
        }
        return Biomarker(ModelFile.model_validate(record))

    def _learner(self, source: Candidates, genes: frozenset[str] | None, training: Design) -> Learner | None:
        """None where the training samples of this layer lack a class."""
        own = training.take(training.measured[training.layers.index(source.layer.name)])
        if own.is_case.all() or not own.is_case.any():
            return None
        if (source.layer.name, genes) not in self._ranks:
            values = source.take(source.among(genes)).padded()
            self._ranks[source.layer.name, genes] = rank_within_samples(values.T, self.jobs)
        rows = self.design.samples.get_indexer(own.samples)
        return Learner(self._ranks[source.layer.name, genes], rows, own, self.options, self.seed, self.jobs)


def measured(model: Biomarker, cohort: Cohort, samples: pd.Index) -> pd.DataFrame:
    """The test's features x these samples, NaN for a sample that its layer lacks."""
    values = layer_values(model.record, cohort.layers[model.record.layer], samples)
    return pd.DataFrame(values, model.features, samples)


def scaled_scores(model: Biomarker, fit: LayerRule, cohort: Cohort, samples: pd.Index) -> Floats:
    """The scores of a fit's model in units of its spread, and NaN where it gives no call."""
    return np.asarray(model.calls(measured(model, cohort, samples))["score"] / fit.rule.spread)


def calibration(scores: Floats, training: Design, fit: LayerRule) -> Curve:
    """The curve for a fit, from the held-out `scaled_scores` of the training samples."""
    design, scores = fit.design, scores[training.samples.get_indexer(fit.design.samples)]
    known = ~np.isnan(scores)
    if len(np.unique(design.is_case[known])) < 2:
        scores, known = np.zeros(len(design)), np.ones(len(design), bool)
    intercept, slope = calibrate(scores[known], Comparisons.of(design).take(known))
    return Curve(intercept, slope / fit.rule.spread)


def require_comparisons(design: Design, contrast: Contrast) -> None:
    if not Comparisons.of(design).weights().any():
        raise InputError(
            f"No value of {listing(contrast.strata)} has both {design.case_name!r} and "
            f"{design.control_name!r} in training, so no test can tell class from stratum. "
            "Use coarser strata."
        )


def require_patients(design: Design, what: str, fix: str = "Pool values, or choose another column.") -> None:
    cases, controls = design.patients_per_class()
    if min(cases, controls) < MIN_CLASS_SIZE:
        raise InputError(
            f"{what} has {cases} patients with {design.case_name!r} and {controls} with "
            f"{design.control_name!r}, and a biomarker needs {MIN_CLASS_SIZE} of each. {fix}"
        )
