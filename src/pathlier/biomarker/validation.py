"""Making a test on all the training patients, making it again in each fold, and calibrating it on those."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pathlier.biomarker.calibration import calibrate
from pathlier.biomarker.candidates import (
    Platform,
    candidate_layers,
    name_keys,
    require_features,
    usable_features,
)
from pathlier.biomarker.comparisons import Comparisons
from pathlier.biomarker.learning import fold_numbers, training_folds
from pathlier.biomarker.measurements import layer_values
from pathlier.biomarker.model import Biomarker
from pathlier.biomarker.options import TrainingOptions
from pathlier.biomarker.recognition import choose_landmarks, fingerprints
from pathlier.biomarker.records import as_biomarker
from pathlier.biomarker.search import search_memory
from pathlier.biomarker.training import NO_PAIRS, LayerRules, Trainer, require_comparisons, require_patients
from pathlier.data import Cohort, Design, Outcome, Preset, build_design
from pathlier.data.arrays import Floats
from pathlier.data.selection import patient_ids
from pathlier.errors import InputError
from pathlier.inference.splits import Split
from pathlier.memory import require_memory
from pathlier.parallel import Jobs
from pathlier.progress import report_progress

type Choose = Callable[[Design], Mapping[str, LayerRules | None]]
"""Every choice behind some tests, by name, from a design's samples alone. The one to use is called `MAIN`."""

MAIN = "main"

_PROGRESS = "Validating the biomarker"


class Validated(NamedTuple):
    """A final test, and the uncalibrated test of each fold: None where it could not make one."""

    fitted: LayerRules
    model: Biomarker
    fold_models: list[Biomarker | None]


def train_biomarker(
    cohort: Cohort,
    contrast: Outcome | Design,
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
    """Train a test on every sample with the outcome. `run_study(analyses=["biomarker"])` also validates it.

    Args:
        contrast: Any outcome: a `Contrast`, `Survival`, `Classes` or `Continuous`.
        layer: Left out, one is chosen by how its pairs validate.
        genes: The genes to search, such as a pathway's. Left out, all of them. The probabilities suppose that
            these were not picked with the same samples' labels.
        platform: The features that the test's future platform measures. Only they are paired.
        options: The other fields of `TrainingOptions`, such as `preselect`, `probes`, `ties` and `cutoff`.
    """
    chosen = TrainingOptions.resolve(preset, layer=layer, k=k, **options)
    design = build_design(cohort, contrast, preset)
    require_patients(design, "The cohort")
    require_comparisons(design)
    layers = usable_features(candidate_layers(cohort, design, chosen), chosen, platform)
    keys = None if genes is None else name_keys(genes, "genes")
    require_features(layers, keys, chosen.min_features)
    needed = search_memory(sum(int(each.among(keys).sum()) for each in layers), len(design))
    require_memory(needed, "The pair search", "Name one layer, or genes.")
    # Only a probability needs folds. Those that chose the layer and k flatter them, so these choose again.
    splits = training_folds(design, seed) if design.has_controls else []
    trainer = Trainer(design, layers, chosen, fold_numbers(splits, design), seed, jobs)
    return cross_validate(cohort, design, splits, lambda own: {MAIN: trainer.fit(own, keys)})[MAIN].model


def cross_validate(
    cohort: Cohort, training: Design, splits: list[Split], choose: Choose
) -> dict[str, Validated]:
    """Each test that `choose` makes, calibrated on folds that knew nothing of its choices."""
    report_progress(_PROGRESS, 0, len(splits) + 1)
    final = {name: fitted for name, fitted in choose(training).items() if fitted is not None}
    if MAIN not in final:
        raise InputError(NO_PAIRS)
    models: dict[str, list[Biomarker | None]] = {name: [] for name in final}
    scores = {name: np.full((len(training.residuals), len(training)), np.nan) for name in final}
    for done, (train, test) in enumerate(splits, start=1):
        report_progress(_PROGRESS, done, len(splits) + 1)
        chosen = choose(training.take(train))
        for name in final:
            model = None
            if fitted := chosen.get(name):
                model = as_biomarker(fitted)
                scores[name][:, test] = scaled_scores(fitted, model, cohort, training.samples[test])
            models[name].append(model)
    report_progress(_PROGRESS, len(splits) + 1, len(splits) + 1)
    return {
        name: Validated(
            fitted, _finished(fitted, cohort, pd.Series(scores[name][0], training.samples)), models[name]
        )
        for name, fitted in final.items()
    }


def measured(model: Biomarker, cohort: Cohort, samples: pd.Index) -> pd.DataFrame:
    """The test's features x these samples, NaN for a sample that its layer lacks."""
    return layer_values(model.record, cohort.layers[model.record.layer], samples)


def scaled_scores(fitted: LayerRules, model: Biomarker, cohort: Cohort, samples: pd.Index) -> Floats:
    """Targets x samples, in units of each rule's spread, and NaN where the test gives no call."""
    scores = model.calls(measured(model, cohort, samples))[model.score_columns].to_numpy()
    scaled: Floats = (scores / [rule.spread for rule in fitted.rules]).T
    return scaled


def _finished(fitted: LayerRules, cohort: Cohort, held_out: pd.Series) -> Biomarker:
    """The test with its probability, and with what recognises its layer and its training samples."""
    design, keys = fitted.learner.design, dict[str, Any]()
    if design.has_controls:
        scores = held_out[design.samples].to_numpy()
        known = ~np.isnan(scores)
        if len(np.unique(design.is_case[known])) < 2:
            scores, known = np.zeros(len(design)), np.ones(len(design), bool)
        intercept, slope = calibrate(scores[known], *Comparisons.of(design.take(known)))
        keys["calibration"] = {"intercept": intercept, "slope": slope / fitted.rules[0].spread}
    landmarks = choose_landmarks(fitted.candidates, design.samples)
    patients = patient_ids(cohort, design.outcome)[design.samples]
    return as_biomarker(
        fitted, landmarks=tuple(landmarks.index), fingerprints=fingerprints(landmarks, patients), **keys
    )
