"""Permutations of the outcome, as indices within blocks.

A patient's samples with one outcome form a *specimen*, and move together, because two pieces of one tumour
resemble each other whatever their outcome means. A specimen's *footprint* is how many samples it has in each
stratum and layer. Patients whose specimens have the same footprints form a block and exchange outcomes, and
so do one patient's specimens with the same footprint. Every layer and stratum thus keeps its outcomes.
"""

import math
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pathlier.data import Design, Note
from pathlier.data.arrays import Ints
from pathlier.data.outcomes.base import MIN_CLASS_SIZE, crossed
from pathlier.inference.adjustment import LEVEL
from pathlier.inference.seeds import stream

_LEAST_BLOCK = 6

type Footprint = tuple[tuple[int, int], ...]
"""The stratum and the layer of each of a specimen's measurements, sorted."""


class _Specimen(NamedTuple):
    footprint: Footprint
    outcome: int
    samples: list[int]


type _Blocks = dict[tuple[Footprint, ...], list[list[_Specimen]]]


def permute(design: Design, count: int, seed: int, batch: int = 0) -> Ints:
    """Permutations x samples: the sample whose outcome, or residual, each sample takes.

    The observed order is not included. Each `batch` is drawn independently of the others.
    """
    rng = stream(seed, "permutations", batch)
    indices = np.empty((count, len(design)), np.int16 if len(design) < 2**15 else np.int32)
    for footprints, patients in _blocks(design).items():
        specimens = [specimen for patient in patients for specimen in patient]
        places = np.arange(len(specimens), dtype=indices.dtype).reshape(len(patients), -1)
        sources = rng.permuted(np.tile(places[:, :1], (count, 1, 1)), axis=1) + places[0]
        for alike in _runs(footprints):
            sources[..., alike] = rng.permuted(sources[..., alike], axis=2)
        sources = sources.reshape(count, len(specimens))
        for rank in range(max(len(specimen.samples) for specimen in specimens)):
            ranked = np.array([each.samples[rank % len(each.samples)] for each in specimens], indices.dtype)
            has_rank = np.array([len(each.samples) > rank for each in specimens])
            indices[:, ranked[has_rank]] = ranked[sources[:, has_rank]]
    return indices


def distinct_permutations(design: Design) -> float:
    """How many arrangements of the outcome the design allows, the observed one included. Capped at 1e300."""
    ways = 1
    for footprints, patients in _blocks(design).items():
        outcomes = [tuple(specimen.outcome for specimen in patient) for patient in patients]
        ways *= math.factorial(len(patients)) // math.prod(map(math.factorial, Counter(outcomes).values()))
        ways *= math.prod(math.factorial(run.stop - run.start) for run in _runs(footprints)) ** len(patients)
    return float(min(ways, 10**300))


def resolution_note(design: Design, count: int) -> Note | None:
    """A note where permutations are too few to reach significance, or barely enough."""
    distinct = distinct_permutations(design)
    allowed = f"The design allows only {distinct:.0f} distinct labellings"
    if distinct * LEVEL < 1:
        fix = "It needs more patients, or strata in which the outcome varies."
        text = f"{allowed}, so no result can reach p <= {LEVEL:g}. {fix}"
        return Note("too_few_labellings", "blocking", text, distinct=distinct)
    if 0 < count < 1 / LEVEL - 1:
        text = f"With {count} permutations no result can reach p <= {LEVEL:g}. Use 1,000 or more."
        return Note("too_few_permutations", "blocking", text, permutations=count)
    if distinct * LEVEL < 10:
        limit = (
            f"p-values cannot fall much below {1 / distinct:.2g} and only the strongest effects can be found"
        )
        return Note("few_labellings", "warning", f"{allowed}, so {limit}.", distinct=distinct)
    return None


def _blocks(design: Design) -> _Blocks:
    strata, outcomes = _permutation_strata(design).tolist(), design.response.codes().tolist()
    # Layers in name order, so that the order they were given in changes nothing.
    layers = [np.flatnonzero(own).tolist() for own in design.measured[np.argsort(design.layers)].T]
    by_patient: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for sample in sorted(range(len(design)), key=lambda each: (strata[each], layers[each])):
        by_patient[int(design.patients[sample])][outcomes[sample]].append(sample)
    blocks: _Blocks = defaultdict(list)
    for own in by_patient.values():
        specimens = sorted(
            _Specimen(
                tuple(sorted((strata[s], layer) for s in samples for layer in layers[s])), outcome, samples
            )
            for outcome, samples in own.items()
        )
        blocks[tuple(specimen.footprint for specimen in specimens)].append(specimens)
    _complete_stuck_blocks(blocks)
    return {footprints: patients for footprints, patients in blocks.items() if patients}


def _permutation_strata(design: Design) -> Ints:
    """The strata, divided by categorical covariates as far as that leaves the blocks large.

    Permuting residuals across a covariate is approximate, and permuting within its categories is exact.
    """
    strata = design.strata
    for column in design.covariates.T:
        describes_patients = crossed(design.patients, column).max() + 1 == len(np.unique(design.patients))
        if describes_patients and len(np.unique(column)) == 2:
            divided = crossed(strata, column)
            if np.mean(np.bincount(divided)[divided] >= _LEAST_BLOCK) >= 0.9:
                strata = divided
    return strata


def _complete_stuck_blocks(blocks: _Blocks) -> None:
    """Give partners to patients who all have one outcome, as when only the normals have two layers.

    Patients of another outcome who share those layers out between them are joined, and then move as one.
    """
    alone = {key[0]: patients for key, patients in blocks.items() if len(key) == 1}
    for whole, patients in sorted(alone.items(), key=lambda block: -len(block[0])):
        if len(patients) < MIN_CLASS_SIZE or len(_outcomes(patients)) > 1:
            continue
        rest, parts = Counter(whole), []
        for footprint, others in sorted(alone.items(), key=lambda block: -len(block[1])):
            if others and footprint != whole and Counter(footprint) <= rest:
                rest -= Counter(footprint)
                parts.append(others)
        stuck = [_outcomes(others) for others in parts if len(_outcomes(others)) == 1]
        if rest or not stuck or stuck[0] == _outcomes(patients):
            continue
        (outcome,) = stuck[0]
        for joined in zip(
            *([each for each in others if each[0].outcome == outcome] for others in parts), strict=False
        ):
            patients.append([_Specimen(whole, outcome, [s for each in joined for s in each[0].samples])])
            for others, each in zip(parts, joined, strict=True):
                others.remove(each)


def _outcomes(patients: list[list[_Specimen]]) -> set[int]:
    return {patient[0].outcome for patient in patients}


def _runs(footprints: tuple[Footprint, ...]) -> list[slice]:
    """The places of a patient's specimens that share a footprint with another."""
    runs = [list(run) for _, run in groupby(range(len(footprints)), key=footprints.__getitem__)]
    return [slice(run[0], run[-1] + 1) for run in runs if len(run) > 1]
