"""What lies behind a row's p-value: how large an effect, and which genes, layers and samples."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pathlier.data import Design
from pathlier.data.arrays import Array, Bools, Floats, Ints
from pathlier.inference.concordance import concordance
from pathlier.outliers.breakdown import Breakdown
from pathlier.outliers.measurements import Measurements
from pathlier.parallel import Jobs, run_chunks, slices, thread_count

_BLOCK_CELLS = 200_000
_MOST_DRIVERS = 10
_CLEAR_SHIFT = 2.5


def effect_columns(design: Design, target: int, scores: Floats, jobs: Jobs) -> dict[str, Array]:
    """How standardised `scores` (rows x samples) go with the outcome, beyond the covariates and strata."""
    blocks = [scores[rows] for rows in slices(len(scores), max(_BLOCK_CELLS // len(design), 1))]
    parts = run_chunks(_block_effects, (design, target), blocks, jobs=thread_count(jobs))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _block_effects(shared: tuple[Design, int], scores: Floats) -> dict[str, Array]:
    design, target = shared
    is_missing = np.isnan(scores)
    adjusted = design.adjusted(np.where(is_missing, 0, scores))
    compared = np.where(is_missing, np.nan, adjusted) if design.covariates.size else scores
    ordered = concordance(compared, design.pairs[target], design.patients)
    low, high = ordered.limits()
    own = design.response.targets[target].effects(scores, design.covariates, design.strata, design.patients)

    parts = adjusted * design.residuals[target]
    patients = np.unique(design.patients, return_inverse=True)[1]
    by_patient = parts @ csr_array((np.ones(len(design)), (np.arange(len(design)), patients)))
    top = np.where(patients == by_patient.argmax(axis=1)[:, None], parts, -np.inf).argmax(axis=1)
    differs = parts.sum(axis=1) > 1e-6
    return {
        "effect_size": ordered.value,
        "effect_low": low,
        "effect_high": high,
        **own,
        "one_sample": differs & (2 * by_patient.max(axis=1) > parts.sum(axis=1)),
        "top_sample": np.where(differs, design.samples.to_numpy(object)[top], ""),
    }


def driver_columns(
    data: Measurements, membership: csr_array, breakdown: Breakdown, effects: Floats
) -> dict[str, Array]:
    """The genes and layers of each row. `effects` is layers x genes, with NaN where there is none."""
    shares, names = breakdown.shares.reshape(-1, len(data.layers)), np.array(data.layer_names, object)
    sizes, n_directions = np.diff(membership.indptr), len(breakdown.shares)
    genes = data.genes.to_numpy(object)[np.tile(membership.indices, n_directions)]
    counts = membership @ ~np.isnan(effects.T)
    shifts = membership @ np.nan_to_num(effects.T) / np.where(counts, counts, np.nan)
    return {
        "shift": np.take_along_axis(shifts, breakdown.shares.argmax(axis=2).T, axis=1).T.ravel(),
        "driver_genes": _leading(genes, breakdown.gene_parts.ravel(), np.tile(sizes, n_directions)),
        "driver_layers": _leading(
            np.tile(names, len(shares)), shares.ravel(), np.full(len(shares), len(names))
        ),
        **{f"share_{name}": share.round(3) for name, share in zip(names, shares.T, strict=True)},
    }


def layer_columns(data: Measurements, z: Floats, excess: Floats) -> dict[str, Array]:
    """For each set, from its shift in each layer (layers x sets) against permutations and random genes."""
    scales = [layer.scale for layer in data.layers]
    z, excess = (each * np.array([[scale.sign] for scale in scales]) for each in (z, excess))
    points = np.array([scale.direction != "either" for scale in scales])
    rises, falls = ((np.minimum(way * z, way * excess)[points] > _CLEAR_SHIFT).any(axis=0) for way in (1, -1))
    by_layer = {f"z_{name}": each.astype(float) for name, each in zip(data.layer_names, z, strict=True)}
    return by_layer | {"layers_disagree": rises & falls}


def finding_columns(table: pd.DataFrame, membership: csr_array, gene_parts: Floats) -> dict[str, Array]:
    """`group` and `both_ways` for `ranked_pathways`. `gene_parts` is targets x directions x entries."""
    shape = (*gene_parts.shape[:2], membership.shape[0])
    places = np.unravel_index(table.index.to_numpy(), shape)
    is_found, groups = np.zeros(shape, bool), np.full(len(table), "", object)
    is_found[places] = table["significant"]
    leaders: dict[tuple[int, int], list[tuple[str, Bools]]] = {}
    for row in np.flatnonzero(table["significant"]).tolist():
        target, direction, index = (int(each[row]) for each in places)
        entries = slice(*membership.indptr[index : index + 2])
        genes, name = membership.indices[entries], str(table["pathway"].iat[row])
        # A mixed finding and one of either direction can have the same genes behind them.
        candidates = leaders.setdefault((target, direction), [])
        groups[row] = _leader(genes, gene_parts[target, direction, entries], candidates) or name
        if groups[row] == name:
            has_gene = np.isin(np.arange(membership.shape[1]), genes)
            for way in range(3) if direction == 2 else (direction, 2):
                leaders.setdefault((target, way), []).append((name, has_gene))
    both_ways = is_found[:, 0] & is_found[:, 1]
    return {"both_ways": both_ways[places[0], places[2]], "group": groups}


def _leader(genes: Ints, parts: Floats, leaders: list[tuple[str, Bools]]) -> str:
    """The first better finding that shares half of the smaller set, or holds most of this one's signal."""
    signal = np.maximum(parts, 0) ** 2
    for name, has_gene in leaders:
        is_shared = has_gene[genes]
        smaller = min(len(genes), int(np.count_nonzero(has_gene)))
        if 2 * is_shared.sum() >= smaller or 2 * signal[is_shared].sum() > signal.sum():
            return name
    return ""


def _leading(names: Array, parts: Floats, sizes: Ints) -> Array:
    """For each run of `sizes` entries, the names of its largest parts, down to a third of the first."""
    rows, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
    kept = np.flatnonzero(parts > np.maximum(np.maximum.reduceat(parts, starts) / 3, 1e-13)[rows])
    kept = kept[np.lexsort((-parts[kept], rows[kept]))]
    listed, edges = names[kept].tolist(), np.searchsorted(rows[kept], np.arange(len(sizes) + 1)).tolist()
    runs = pairwise(edges)
    return np.array(
        [", ".join(listed[start : min(end, start + _MOST_DRIVERS)]) for start, end in runs], object
    )
