"""The sets of samples that a test is judged on, and its calls on them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.biomarker.comparisons import small_strata_joined
from pathlier.biomarker.labels import with_classes
from pathlier.biomarker.learning import fold_numbers
from pathlier.biomarker.model import NO_CALL
from pathlier.biomarker.options import BiomarkerOptions
from pathlier.biomarker.training import require_comparisons, require_patients
from pathlier.biomarker.validation import Validated, measured
from pathlier.data import Cohort, Design, Note, Outcome, build_design
from pathlier.data.arrays import Array, Ints
from pathlier.data.columns import column
from pathlier.data.layer import name_key
from pathlier.data.selection import patient_ids
from pathlier.errors import InputError, listing
from pathlier.inference.splits import Split, fold_splits, holdout_splits
from pathlier.prepare.duplicates import samples_seen_in

_OWN_SETS = ("training", "cross-validation", "test")
_CALL_COLUMNS = ["votes", "voting", "score", "call", "probability"]


@dataclass(frozen=True, eq=False)
class SampleSet:
    """Labelled samples to call.

    Attributes:
        patients: Each sample's patient, by a name that holds across sets.
        by_folds: Whether each sample is called by the fold that held out its patient, not by the final test.
        held_out: Whether no sample is called by a test that was trained on its patient.
    """

    name: str
    kind: str
    cohort: Cohort
    design: Design
    patients: Array
    by_folds: bool = False
    held_out: bool = True


class ValidationSets(NamedTuple):
    """Who trains, in which folds, and who is called.

    Attributes:
        main: The training samples as their folds call them, or the other half.
        others: The further and external sets.
    """

    training: SampleSet
    splits: list[Split]
    main: SampleSet
    others: list[SampleSet]
    notes: list[Note]

    @property
    def folds(self) -> pd.Series:
        return fold_numbers(self.splits, self.training.design)

    @property
    def in_order(self) -> list[SampleSet]:
        """An independent cohort is the best evidence, so it leads."""
        external = [each for each in self.others if each.kind == "external" and each.held_out]
        return [*external, self.main, self.training, *(each for each in self.others if each not in external)]


def validation_sets(
    cohort: Cohort,
    design: Design,
    further_sets: Mapping[str, Outcome],
    external: Mapping[str, tuple[Cohort, Outcome]],
    options: BiomarkerOptions,
    seed: int,
) -> ValidationSets:
    """Split the cohort, and keep the training patients out of the other sets' figures."""
    training, test = (
        split_in_half(cohort, design, options, seed) if options.validation == "half" else (design, None)
    )
    require_comparisons(training)
    trained = _sample_set("training", "training", cohort, design.outcome, training)
    if test is None:
        main = replace(trained, name="cross-validation", kind="cross-validation", by_folds=True)
    else:
        main = _sample_set("test", "test", cohort, design.outcome, test)
    balanced = small_strata_joined(training)
    if options.balance is not None:
        groups = _balance(cohort, training, options.balance)
        balanced = replace(balanced, strata=groups * (training.strata.max() + 1) + training.strata)
    # A concordance compares different patients of one fold, so a fold needs two.
    splits = fold_splits(balanced, min(options.folds, len(np.unique(training.patients)) // 2), seed)
    others = [
        _without_training_patients(each, trained, options)
        for each in _other_sets(trained, further_sets, external)
    ]
    notes = [Note("training_patients", "warning", text, set=each.name) for each, text in others if text]
    return ValidationSets(replace(trained, held_out=False), splits, main, [each for each, _ in others], notes)


def split_in_half(
    cohort: Cohort, design: Design, options: BiomarkerOptions, seed: int
) -> tuple[Design, Design]:
    balance = None if options.balance is None else _balance(cohort, design, options.balance)
    train, test = holdout_splits(small_strata_joined(design), 1, 0.5, seed, balance)[0]
    fix = "Set validation to 'folds', which trains on every patient."
    require_patients(design.take(train), "The training half", fix)
    return design.take(train), design.take(test)


def call_set(each: SampleSet, sets: ValidationSets, test: Validated) -> pd.DataFrame:
    """The set's rows of `BiomarkerResult.predictions`."""
    samples = each.design.samples
    folds: Ints = np.zeros(len(samples), np.intp)
    if each.by_folds:
        folds = _folds_of(each.patients, sets.training.patients, sets.folds.to_numpy())
    columns = list(dict.fromkeys(_CALL_COLUMNS + test.model.score_columns))
    parts = []
    for fold, model in enumerate([test.model, *test.fold_models]):
        if model is not None and len(rows := np.flatnonzero(folds == fold)):
            parts.append(model.calls(measured(model, each.cohort, samples[rows]))[columns].set_axis(rows))
    calls = pd.concat(parts or [pd.DataFrame(columns=columns, dtype=float)]).reindex(range(len(samples)))
    known = {"set": each.name, "sample": samples.tolist(), "fold": folds, **each.design.response.table()}
    return (
        pd.DataFrame(known)
        .join(calls)
        .assign(
            votes=calls["votes"].fillna(0.0),
            voting=calls["voting"].fillna(0).astype(int),
            call=[call if isinstance(call, str) else NO_CALL for call in calls["call"]],
        )
    )


def _other_sets(
    trained: SampleSet, further_sets: Mapping[str, Outcome], external: Mapping[str, tuple[Cohort, Outcome]]
) -> Iterator[SampleSet]:
    outcome = trained.design.outcome
    given = [(name, "further", trained.cohort, own) for name, own in further_sets.items()]
    given += [(name, "external", *pair) for name, pair in external.items()]
    for name, kind, cohort, own in given:
        if name in _OWN_SETS or (name in further_sets and name in external):
            raise InputError(f"The name {name!r} is taken by another set of samples. Choose another.")
        if own.kind != outcome.kind:
            raise InputError(
                f"Set {name!r} has another kind of outcome than the study. Give it the same kind."
            )
        if kind == "further" and own.patient not in (None, outcome.patient):
            raise InputError(
                f"Further set {name!r} takes patients from {own.patient!r}, and the training set does not. "
                "Give the same patient column to both."
            )
        naming = outcome if kind == "further" else own
        own = own.with_options(strata=own.strata or naming.strata, adjust=own.adjust or naming.adjust)
        design = with_classes(
            build_design(cohort, own), [each.name for each in trained.design.response.targets]
        )
        if not len(design):
            raise InputError(f"Set {name!r} has none of the study's classes. Name its classes alike.")
        yield _sample_set(name, kind, cohort, naming, design)


def _sample_set(name: str, kind: str, cohort: Cohort, naming: Outcome, design: Design) -> SampleSet:
    patients = [name_key(patient) for patient in patient_ids(cohort, naming).loc[design.samples]]
    return SampleSet(name, kind, cohort, design, np.array(patients))


def _without_training_patients(
    each: SampleSet, trained: SampleSet, options: BiomarkerOptions
) -> tuple[SampleSet, str]:
    seen = set(trained.design.samples)
    if each.kind == "external":
        seen |= samples_seen_in(trained.cohort, trained.design.samples, each.cohort)
    is_shared = np.isin(each.patients, [*trained.patients, *each.patients[each.design.samples.isin(seen)]])
    if not is_shared.any():
        return each, ""
    overlap = (
        f"{is_shared.sum():,} of the {len(is_shared):,} samples of {each.name!r} come from training patients"
    )
    if options.keep_training_patients:
        return replace(each, held_out=False), f"{overlap}. They are kept, so its figures are optimistic."
    if each.kind == "further" and options.validation == "folds":
        by_folds = replace(each, by_folds=True)
        return by_folds, f"{overlap}. Each is called by the fold that left its patient out."
    if is_shared.all():
        raise InputError(
            f"All {overlap}, such as {listing(each.patients, 3)}, so none is left to test on. If they are "
            "other people, give them other IDs. Otherwise keep_training_patients gives optimistic figures."
        )
    rest = replace(each, design=each.design.take(~is_shared), patients=each.patients[~is_shared])
    return rest, f"{overlap}. They are left out."


def _folds_of(patients: Array, training_patients: Array, fold_of: Ints) -> Ints:
    """The fold that held out each patient. Patients new to every fold are dealt out in turn."""
    known = dict(zip(training_patients.tolist(), fold_of.tolist(), strict=True))
    for turn, patient in enumerate(sorted(set(patients.tolist()) - known.keys())):
        known[patient] = turn % fold_of.max() + 1
    return np.array([known[patient] for patient in patients.tolist()], np.intp)


def _balance(cohort: Cohort, design: Design, name: str) -> Ints:
    """A code for each sample's patient. Any one of a patient's samples may carry the value."""
    values = column(cohort.samples, name, cohort.source).str.lower().reindex(design.samples)
    by_patient = values.astype(object).groupby(design.patients).transform("first")
    return pd.factorize(by_patient, sort=True)[0] + 1
