"""The sets of samples that a test is judged on, and its calls on them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.biomarker.comparisons import small_strata_joined
from pathlier.biomarker.options import BiomarkerOptions
from pathlier.biomarker.training import measured, require_patients
from pathlier.biomarker.validation import CrossValidation
from pathlier.data import Cohort, Contrast, Design, Note, build_design
from pathlier.data.arrays import Array, Ints
from pathlier.data.columns import column
from pathlier.data.layer import name_key
from pathlier.data.selection import patient_ids
from pathlier.errors import InputError, listing
from pathlier.inference.splits import Split, fold_splits, holdout_splits

_OWN_SETS = ("training", "cross-validation", "test")
_CALL_COLUMNS = ["votes", "voting", "score", "call", "probability"]


@dataclass(frozen=True)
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
    """Who trains, in which folds, and who is called: the main held-out set first, then the training set."""

    training: Design
    splits: list[Split]
    sets: list[SampleSet]
    notes: list[Note]


def plan_validation(
    cohort: Cohort, contrast: Contrast, design: Design, options: BiomarkerOptions, seed: int
) -> ValidationSets:
    training, test = (
        split_in_half(cohort, design, options, seed) if options.validation == "half" else (design, None)
    )
    trained = _sample_set("training", "training", cohort, contrast, training)
    if test is None:
        main = replace(trained, name="cross-validation", kind="cross-validation", by_folds=True)
    else:
        main = _sample_set("test", "test", cohort, contrast, test)
    balanced = small_strata_joined(training)
    if options.balance is not None:
        groups = _balance(cohort, training, options.balance)
        balanced = replace(balanced, strata=groups * (training.strata.max() + 1) + training.strata)
    # The AUC compares different patients of one fold, so a fold needs two.
    splits = fold_splits(balanced, min(options.folds, len(np.unique(training.patients)) // 2), seed)
    return ValidationSets(training, splits, [main, replace(trained, held_out=False)], [])


def split_in_half(
    cohort: Cohort, design: Design, options: BiomarkerOptions, seed: int
) -> tuple[Design, Design]:
    balance = None if options.balance is None else _balance(cohort, design, options.balance)
    train, test = holdout_splits(small_strata_joined(design), 1, 0.5, seed, balance)[0]
    fix = "Set validation to 'folds', which trains on every patient."
    require_patients(design.take(train), "The training half", fix)
    return design.take(train), design.take(test)


def with_other_sets(
    plan: ValidationSets,
    contrast: Contrast,
    further_sets: Mapping[str, Contrast],
    external: Mapping[str, tuple[Cohort, Contrast]],
    options: BiomarkerOptions,
) -> ValidationSets:
    """Add the further and external sets, keeping the training patients out of their figures."""
    for name in [*further_sets, *external]:
        if name in _OWN_SETS or (name in further_sets and name in external):
            raise InputError(f"The name {name!r} is taken by another set of samples. Choose another.")
    trained, notes, sets = plan.sets[1], [], []
    given = [(name, "further", trained.cohort, own) for name, own in further_sets.items()]
    given += [(name, "external", *pair) for name, pair in external.items()]
    for name, kind, cohort, own in given:
        naming = contrast if kind == "further" else own
        if kind == "further" and own.patient not in (None, contrast.patient):
            raise InputError(
                f"Further set {name!r} takes patients from {own.patient!r}, and the training set does not. "
                "Give the same patient column to both."
            )
        strata = own.strata or naming.strata
        each = _sample_set(name, kind, cohort, naming, build_design(cohort, own.with_options(strata=strata)))
        each, note = _without_training_patients(each, trained, options)
        sets.append(each)
        notes += [Note("training_patients", "warning", note, set=name)] if note else []
    return plan._replace(sets=[*plan.sets, *sets], notes=[*plan.notes, *notes])


def call_set(each: SampleSet, trained: SampleSet, validated: CrossValidation) -> pd.DataFrame:
    """`set sample fold is_case patient stratum votes voting score call probability`."""
    samples = each.design.samples
    folds: Ints = np.zeros(len(samples), np.intp)
    if each.by_folds:
        folds = _folds_of(each.patients, trained.patients, validated.fold_of)
    parts = []
    for fold, model in enumerate([validated.model, *validated.fold_models]):
        if model is not None and len(rows := np.flatnonzero(folds == fold)):
            calls = model.calls(measured(model, each.cohort, samples[rows]))
            parts.append(calls[_CALL_COLUMNS].set_axis(rows))
    calls = pd.concat(parts or [pd.DataFrame(columns=_CALL_COLUMNS, dtype=float)]).reindex(
        range(len(samples))
    )
    return pd.DataFrame(
        {
            "set": each.name,
            "sample": samples.tolist(),
            "fold": folds,
            "is_case": each.design.is_case,
            "patient": each.patients,
            "stratum": each.design.strata,
            "votes": calls["votes"].fillna(0.0),
            "voting": calls["voting"].fillna(0).astype(int),
            "score": calls["score"],
            "call": [call if isinstance(call, str) else "no call" for call in calls["call"]],
            "probability": calls["probability"].where(folds == 0),
        }
    )


def _sample_set(name: str, kind: str, cohort: Cohort, naming: Contrast, design: Design) -> SampleSet:
    patients = [name_key(patient) for patient in patient_ids(cohort, naming).loc[design.samples]]
    return SampleSet(name, kind, cohort, design, np.array(patients))


def _without_training_patients(
    each: SampleSet, trained: SampleSet, options: BiomarkerOptions
) -> tuple[SampleSet, str]:
    is_shared = np.isin(each.patients, trained.patients) | each.design.samples.isin(trained.design.samples)
    if not is_shared.any():
        return each, ""
    overlap = (
        f"{is_shared.sum():,} of the {len(is_shared):,} samples of {each.name!r} come from training patients"
    )
    if options.keep_training_patients:
        return replace(each, held_out=False), f"{overlap}. They are kept, so its figures are optimistic."
    if each.kind == "further" and options.validation == "folds":
        return replace(
            each, by_folds=True
        ), f"{overlap}. Each is called by the fold that left its patient out."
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
