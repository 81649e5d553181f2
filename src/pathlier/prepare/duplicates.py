"""Finding one tumour under several IDs, which would be learned in training and recognised in testing."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Layer
from pathlier.parallel import slices
from pathlier.prepare.collapse import row_moments
from pathlier.prepare.depth import CORRECTED_KINDS, DepthCorrection
from pathlier.prepare.profiles import sample_profiles

_CANDIDATE_GENES = 2000
_COMPARED_GENES = 600
_MIN_DISTINCT_VALUES = 15
_BLOCK_PAIRS = 4_000_000

# Distances are 1 less the correlation of two profiles.
_IDENTICAL = 1e-5
# For each size of group, how far apart its samples may be. Normal tissues form looser groups of their own.
_NEAR_IDENTICAL = {2: 0.2, 6: 0.05}
_TIMES_CLOSER = 4


def duplicate_samples(layers: Iterable[Layer]) -> tuple[tuple[str, ...], ...]:
    """The groups of samples that are identical or near-identical in any layer, sorted."""
    groups: dict[str, frozenset[str]] = {}
    for layer in layers:
        for first, second in _duplicate_pairs(layer):
            if second not in (group := groups.get(first, frozenset([first]))):
                group |= groups.get(second, {second})
                groups.update(dict.fromkeys(group, group))
    return tuple(sorted(tuple(sorted(group)) for group in set(groups.values())))


def samples_seen_in(study: Cohort, samples: pd.Index, other: Cohort) -> set[str]:
    """The samples of `other` that duplicate one of these samples of `study`, in a layer of the same name."""
    seen = set[str]()
    for name in study.layers.keys() & other.layers.keys():
        first, second = study.layers[name], other.layers[name]
        genes = first.features.intersection(second.features).sort_values()
        genes, own = genes[:: max(1, len(genes) // _CANDIDATE_GENES)], first.samples.intersection(samples)
        if len(genes):
            values = np.hstack([first.aligned(genes, own), second.aligned(genes)])
            both = Layer(name, values, genes, pd.RangeIndex(-len(own), len(second.samples)), first.kind)
            groups = (np.array(group, int) for group in duplicate_samples([both]))
            seen.update(*(second.samples[group[group >= 0]] for group in groups if group.min() < 0))
    return seen


def _duplicate_pairs(layer: Layer) -> Iterator[tuple[str, str]]:
    values = layer.values[:: max(1, len(layer.values) // _CANDIDATE_GENES)].astype(np.float32)
    if layer.kind in CORRECTED_KINDS and (depth := DepthCorrection.fit(values)):
        values = depth.apply(values)
    values = values[np.argsort(-row_moments(values)[2], kind="stable")[:_COMPARED_GENES]]
    # Different tumours can have the same few mutations or calls.
    is_telling = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) >= _MIN_DISTINCT_VALUES
    samples: pd.Index = layer.samples[is_telling]
    if len(samples) < 4:
        return
    profiles = sample_profiles(values[:, is_telling])
    # They can also have nearly the same copy number, such as none gained or lost.
    sizes = [size for size in _NEAR_IDENTICAL if 2 * size < len(samples) and layer.kind != "copy_number"]
    reach = np.full(len(samples), _IDENTICAL)
    for rows in slices(len(samples), max(1, _BLOCK_PAIRS // len(samples))):
        distances = 1 - profiles[:, rows].T @ profiles
        for size in sizes:
            to_outsider = np.partition(distances, size, axis=1)[:, size]
            reach[rows] = np.fmax(reach[rows], np.fmin(to_outsider / _TIMES_CLOSER, _NEAR_IDENTICAL[size]))
        for row, other in np.argwhere(distances <= reach[rows, None]):
            if other < rows.start + row and distances[row, other] <= reach[other]:
                yield samples[rows.start + row], samples[other]
