"""Train and test splits that keep a patient's samples together and the classes in proportion."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Array, Ints
from pathlier.data.design import Design
from pathlier.data.outcomes.base import crossed
from pathlier.errors import InputError, listing
from pathlier.inference.seeds import stream


class Split(NamedTuple):
    """Positions in the design, ascending."""

    train: Ints
    test: Ints


def holdout_splits(
    design: Design,
    count: int,
    test_share: float,
    seed: int,
    balance: Array | None = None,
    *,
    blind: bool = False,
) -> list[Split]:
    """Random splits, in proportion on split group, on stratum, and on `balance` (a code per sample) if given.

    Both sides hold every split group that has two patients. `blind` splits ignore the outcome.
    """
    rng, patients = stream(seed, "holdout"), _Patients(design, balance, blind)
    splits = []
    for _ in range(count):
        in_test = np.zeros(patients.count, bool)
        for ordered in patients.shuffled_by_kind(rng):
            size = len(ordered)
            n_test = min(max(round(size * test_share), 1), size - 1)
            # Evenly spaced picks from a list sorted by stratum keep every stratum in proportion.
            in_test[ordered[((np.arange(n_test) + rng.random()) * size / max(n_test, 1)).astype(int)]] = True
        splits.append(patients.split(in_test))
    return splits


def fold_splits(design: Design, folds: int, seed: int, balance: Array | None = None) -> list[Split]:
    """Cross-validation. There are fewer folds where a split group has fewer patients."""
    rng, patients = stream(seed, "folds"), _Patients(design, balance)
    folds = max(2, min(folds, *design.patients_per_group()))
    fold_of = np.empty(patients.count, np.intp)
    fold_of[np.concatenate(patients.shuffled_by_kind(rng))] = np.arange(patients.count) % folds
    return [patients.split(fold_of == fold) for fold in range(folds)]


def given_splits(design: Design, named: Iterable[tuple[Iterable[str], Iterable[str]]]) -> list[Split]:
    """The user's own splits, as pairs of training and test sample IDs."""
    splits = []
    for number, sides in enumerate(named, start=1):
        train, test = (_positions(design, side, number) for side in sides)
        shared = test[np.isin(design.patients[test], design.patients[train])]
        if len(shared):
            raise InputError(
                f"Split {number} tests {listing(design.samples[shared])}, whose patients it also trains on. "
                "Keep all of a patient's samples on one side."
            )
        if not all(_can_be_scored(design.take(side)) for side in (train, test)):
            raise InputError(f"Split {number} lacks a class, or an event, on one side. Give each side both.")
        splits.append(Split(train, test))
    if not splits:
        raise InputError("The list of splits is empty. Give a count, or pairs of training and test IDs.")
    return splits


def _can_be_scored(design: Design) -> bool:
    return all(
        len(levels) and (levels[observed] > levels.min()).any() for levels, observed, _ in design.pairs
    )


def _positions(design: Design, names: Iterable[str], number: int) -> Ints:
    wanted = pd.Index([str(name) for name in names], dtype=object)
    positions = design.samples.get_indexer(wanted)
    if (positions < 0).any():
        raise InputError(
            f"Split {number} names {listing(wanted[positions < 0])}, which are not among the measured "
            "samples that have the outcome. Use the IDs of the sample table, and only of those samples."
        )
    return np.unique(positions)


class _Patients:
    """The patients of a design, each of one kind: the lowest and highest of its samples' split groups."""

    def __init__(self, design: Design, balance: Array | None, blind: bool = False) -> None:
        _, first, self.of_sample = np.unique(design.patients, return_index=True, return_inverse=True)
        self.count = len(first)
        groups = pd.Series(design.split_groups * (not blind)).groupby(self.of_sample)
        self.kind = crossed(groups.min().to_numpy(), groups.max().to_numpy())
        self.groups = [design.strata[first]] + ([] if balance is None else [np.asarray(balance)[first]])

    def shuffled_by_kind(self, rng: np.random.Generator) -> list[Ints]:
        order = np.lexsort([rng.random(self.count), *self.groups])
        return [order[self.kind[order] == kind] for kind in np.unique(self.kind)]

    def split(self, patient_in_test: Array) -> Split:
        in_test = patient_in_test[self.of_sample]
        return Split(np.flatnonzero(~in_test), np.flatnonzero(in_test))
