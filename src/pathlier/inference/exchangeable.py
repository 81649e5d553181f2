"""Leaving out what would keep a design's labels from moving.

Permutations only exchange patients with the same layers and numbers of samples. Where those follow the
class, few labels can move, and a valid test has no power. What is left out depends on no measured value.
"""

from dataclasses import replace

import numpy as np

from pathlier.data import Design, Note
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.base import MIN_CLASS_SIZE, crossed
from pathlier.inference.permutations import permute

_DRAWS = 256
_FEW_PATIENTS = 8


def testable(design: Design) -> Design:
    """The design, less any repeated samples and layers that cost a test most of its power. Notes say so."""
    design = _without_repeats(design)
    while len(np.unique(design.layer_patterns())) > 1:
        jointly = _freedom(design)
        alone = np.array([_freedom(_with_layers(design, [each]))[0] for each in range(len(design.layers))])
        held = np.flatnonzero(jointly < alone / 2)
        if not len(held):
            break
        smallest, largest = int(alone.argmin()), int(held[alone[held].argmax()])
        cause = (
            "The groups differ in which layers they have, and only samples with the same layers can be "
            f"compared. That leaves {jointly[largest] / alone[largest]:.0%} of the information in layer "
            f"{design.layers[largest]!r}."
        )
        if jointly[largest] >= min(alone[largest] / 4, _FEW_PATIENTS):
            return design.noted(
                Note("layers_follow_outcome", "warning", f"{cause} Analysing each layer alone may find more.")
            )
        name = design.layers[smallest]
        note = Note(
            "layer_not_tested",
            "warning",
            f"{cause} So the outlier and graph analyses leave out layer {name!r}.",
            layer=name,
        )
        design = _with_layers(design, [i for i in range(len(alone)) if i != smallest]).noted(note)
    return design


def _without_repeats(design: Design) -> Design:
    groups = _patient_classes(design)
    if len(np.unique(groups)) == len(design):
        return design
    covered = np.zeros((groups.max() + 1, len(design.layers)), bool)
    is_kept = np.zeros(len(design), bool)
    for sample in np.argsort(-design.measured.sum(axis=0), kind="stable"):
        is_kept[sample] = (design.measured[:, sample] & ~covered[groups[sample]]).any()
        covered[groups[sample]] |= design.measured[:, sample]
    reduced = design.take(is_kept)
    is_large_enough = min(reduced.patients_per_group()) >= MIN_CLASS_SIZE
    if not is_large_enough or _freedom(reduced).sum() <= 1.25 * _freedom(design).sum():
        return design
    text = (
        "Patients have more samples of one class than of the other, which permutations cannot allow for. So "
        f"the outlier and graph analyses leave out {(~is_kept).sum():,} samples, and use each "
        "patient's first of a class."
    )
    return reduced.noted(
        Note("repeats_not_tested", "warning", text, samples=design.samples[~is_kept].tolist())
    )


def _freedom(design: Design) -> Floats:
    """For each layer, the summed variance of its patients' permuted labels: n p (1 - p) if all can move."""
    variance, groups = _groups(design)[permute(design, _DRAWS, seed=0)].var(axis=0), _patient_classes(design)
    return np.array(
        [(variance[has] / np.bincount(groups[has])[groups[has]]).sum() for has in design.measured]
    )


def _patient_classes(design: Design) -> Ints:
    return crossed(design.patients, design.response.codes())


def _groups(design: Design) -> Bools:
    """Whether each sample is in the commonest split group, or in the upper half where there is one group."""
    groups, codes = design.split_groups, design.response.codes()
    halves: Bools = groups == np.bincount(groups).argmax() if groups.any() else codes > np.median(codes)
    return halves


def _with_layers(design: Design, kept: list[int]) -> Design:
    cut = replace(design, layers=tuple(design.layers[each] for each in kept), measured=design.measured[kept])
    return cut.take(np.flatnonzero(cut.measured.any(axis=0)))
