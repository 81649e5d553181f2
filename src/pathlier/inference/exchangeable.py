"""Leaving out of a test what would keep its permutations from moving the outcome.

Only patients with the same layers and numbers of samples exchange outcomes. Where those follow the outcome,
few can move, and a valid test has no power. What is left out depends on no measured value.
"""

from dataclasses import replace

import numpy as np

from pathlier.data import Design, Note
from pathlier.data.arrays import Floats, Ints
from pathlier.data.outcomes.base import crossed
from pathlier.inference.permutations import distinct_permutations, permute

_DRAWS = 256
_ENOUGH_PATIENTS = 32


def testable(design: Design) -> Design:
    """The design, less any repeated samples and layers that hold the outcome in place. Notes say so."""
    design = _without_repeats(design)
    while len(np.unique(design.layer_patterns())) > 1:
        together = _effective_patients(design)
        alone = np.array(
            [_effective_patients(_with_layers(design, [k]))[0] for k in range(len(design.layers))]
        )
        if not len(weakened := np.flatnonzero(together < alone / 2)):
            break
        largest, thinnest = weakened[alone[weakened].argmax()], design.layers[alone.argmin()]
        cause = (
            "Which layers a sample has goes with its outcome, and only samples with the same layers can be "
            f"compared. That leaves layer {design.layers[largest]!r} "
            f"{together[largest] / alone[largest]:.0%} of its effective sample size."
        )
        if together[largest] >= min(alone[largest] / 4, _ENOUGH_PATIENTS):
            text = f"{cause} Analysing each layer alone may find more."
            return design.noted(Note("layers_follow_outcome", "warning", text))
        note = Note(
            "layer_not_tested",
            "warning",
            f"{cause} So the tests leave out layer {thinnest!r}.",
            layer=thinnest,
        )
        design = _with_layers(design, [k for k, name in enumerate(design.layers) if name != thinnest]).noted(
            note
        )
    return design


def _without_repeats(design: Design) -> Design:
    """Each specimen's first sample in each layer, where that allows more permutations."""
    specimens = _specimens(design)
    if len(np.unique(specimens)) == len(design):
        return design
    covered = np.zeros((specimens.max() + 1, len(design.layers)), bool)
    is_kept = np.zeros(len(design), bool)
    for sample in np.argsort(-design.measured.sum(axis=0), kind="stable"):
        is_kept[sample] = (design.measured[:, sample] & ~covered[specimens[sample]]).any()
        covered[specimens[sample]] |= design.measured[:, sample]
    reduced = design.take(is_kept)
    if reduced.response.shortage() or distinct_permutations(reduced) <= distinct_permutations(design):
        return design
    text = (
        "Some patients have more samples than others, and could not exchange outcomes with them. So the "
        f"tests use each patient's first sample of an outcome, and leave out {(~is_kept).sum():,}."
    )
    return reduced.noted(Note("repeats_not_tested", "info", text, samples=design.samples[~is_kept].tolist()))


def _effective_patients(design: Design) -> Floats:
    """For each layer, how many patients in two equal groups would give permutations as much freedom."""
    groups, codes, specimens = design.split_groups, design.response.codes(), _specimens(design)
    is_one_side = groups == np.bincount(groups).argmax() if groups.any() else codes > np.median(codes)
    variance = 4 * is_one_side[permute(design, _DRAWS, seed=0)].var(axis=0)
    return np.array(
        [(variance[has] / np.bincount(specimens[has])[specimens[has]]).sum() for has in design.measured]
    )


def _specimens(design: Design) -> Ints:
    return crossed(design.patients, design.response.codes())


def _with_layers(design: Design, kept: list[int]) -> Design:
    cut = replace(design, layers=tuple(design.layers[each] for each in kept), measured=design.measured[kept])
    return cut.take(np.flatnonzero(cut.measured.any(axis=0)))
