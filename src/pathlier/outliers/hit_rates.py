"""How many samples have an outlier call in each set."""

import numpy as np
from scipy.sparse import csr_array

from pathlier.data.arrays import Bools, Floats
from pathlier.outliers.hits import Hits
from pathlier.outliers.measurements import Measurements


def hit_loads(data: Measurements, membership: csr_array, hits: Hits) -> Floats:
    """Layers x directions x sets x samples: the number of calls."""
    shape = len(data.layers), 2, len(data.design)
    cells = hits.gene, np.ravel_multi_index((hits.layer, hits.direction, hits.sample), shape)
    calls = csr_array((np.ones(len(hits.gene), np.float32), cells), (len(data.genes), int(np.prod(shape))))
    loads: Floats = (membership @ calls).toarray()
    return np.moveaxis(loads.reshape(-1, *shape), 0, 2)


def hit_rates(data: Measurements, loads: Floats, is_case: Bools) -> dict[str, Floats]:
    """Columns, as the three directions x sets. Controls count only in the layers that the cases have."""
    of_cases, matches = _rates(loads[..., is_case]), control_matches(data, is_case)
    of_controls = np.full(of_cases.shape, np.nan)
    if matches:
        each = [_rates(loads[layers][..., controls]) for _, layers, controls in matches]
        of_controls = np.average(each, axis=0, weights=[match[0] for match in matches])
    return {
        "cases_hit": of_cases[0],
        "controls_hit": of_controls[0],
        "hits_per_case": of_cases[1],
        "hits_per_control": of_controls[1],
    }


def control_matches(data: Measurements, is_case: Bools) -> list[tuple[int, Bools, Bools]]:
    """For each combination of layers in the cases: how many have it, the layers, and the controls that do.

    Empty where over a tenth of the cases have no such control.
    """
    design, matches = data.design, []
    measured = design.measured[[design.layers.index(name) for name in data.layer_names]]
    patterns, sizes = np.unique(measured[:, is_case], axis=1, return_counts=True)
    for layers, n_cases in zip(patterns.T, sizes.tolist(), strict=True):
        if (controls := ~is_case & measured[layers].all(axis=0)).any():
            matches.append((n_cases, layers, controls))
    return matches if sum(match[0] for match in matches) >= 0.9 * is_case.sum() else []


def _rates(loads: Floats) -> Floats:
    """The share of samples with a call, and their mean number of calls. A mixed row counts both ways."""
    activation, silencing = loads.sum(axis=0)
    calls = np.array([activation, silencing, activation + silencing])
    return np.array([(calls > 0).mean(axis=2), calls.mean(axis=2, dtype=float)])
