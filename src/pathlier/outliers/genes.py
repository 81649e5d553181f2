"""The table of genes: their calls, their effects and their own tests."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.base import MIN_CLASS_SIZE
from pathlier.inference.adjustment import false_discovery_rate
from pathlier.outliers.association import unit_rows
from pathlier.outliers.gene_statistics import GeneStatistics
from pathlier.outliers.hits import Hits, count_hits, in_each_direction
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.ranking import by_target
from pathlier.parallel import Jobs, iter_chunks, slices, thread_count

_BLOCK_CELLS = 500_000
_UNEVEN_Z = 3
_NOT_COMPARED = "all samples with a value have one outcome"


class GeneEffects(NamedTuple):
    """Targets x layers x genes, in each layer's own sign. NaN where a gene's samples cannot be compared.

    Attributes:
        size: The slope on the outcome, beyond covariates and strata: for two groups, their difference.
        is_countable: Whether permutations can mimic the gene's calls. They cannot where one group lacks its
            values far more often than the other, or where there are too few controls to call against.
    """

    size: Floats
    z: Floats
    is_countable: Bools


def gene_effects(profiles: Profiles, jobs: Jobs) -> GeneEffects:
    design = profiles.data.design
    outcomes = np.array(
        [each.residuals(design.covariates[:, :0], 0 * design.strata) for each in design.response.targets]
    )
    blocks = [
        (index, rows)
        for index, layer in enumerate(profiles.data.layers)
        for rows in slices(len(layer.view.genes), max(_BLOCK_CELLS // len(design), 1))
    ]
    effects = np.full((3, len(outcomes), len(profiles.layers), len(profiles.data.genes)), np.nan)
    parts = iter_chunks(_block_effects, (profiles, outcomes), blocks, jobs=thread_count(jobs))
    for (index, rows), part in zip(blocks, parts, strict=True):
        effects[:, :, index, profiles.data.layers[index].view.genes[rows]] = part
    return GeneEffects(effects[0], effects[1], effects[2] != 0)


def genes_table(
    data: Measurements,
    profiles: Profiles,
    hits: Hits,
    effects: GeneEffects,
    count_p: Floats | None,
    options: OutlierOptions,
) -> pd.DataFrame:
    """`count_p` (directions x genes) is the counts' own test. Without it, a gene is tested by its level."""
    names, tables = [name for name in data.design.layers if name in data.layer_names], []
    layer_hits = {name: hits.take(hits.layer == data.layer_names.index(name)) for name in names}
    tested = {
        name: profiles.data.layer_names.index(name) for name in names if name in profiles.data.layer_names
    }
    for target, n_measured in enumerate(_measured_cases(data)):
        counts = count_hits(hits, data, options.once_per_patient, target)
        p_values = _level_p(effects.z[target], profiles.tails) if options.permutations else np.nan * counts
        is_compared = ~np.isnan(effects.size[target]).all(axis=0)
        if count_p is not None:
            p_values = np.where(effects.is_countable[target].all(axis=0), count_p, p_values)
        columns = {
            "count": counts,
            **{
                f"count_{name}": count_hits(own, data, options.once_per_patient, target)
                for name, own in layer_hits.items()
            },
            "n_measured": n_measured,
            "p_value": np.where(is_compared, p_values, np.nan),
            "q_value": np.nan,
            **{f"effect_{name}": effects.size[target, index] for name, index in tested.items()},
            **{f"z_{name}": effects.z[target, index] for name, index in tested.items()},
            "not_tested": np.array([_NOT_COMPARED, ""], object)[is_compared.astype(np.intp)],
        }
        figures = pd.DataFrame(
            {name: np.broadcast_to(each, counts.shape).ravel() for name, each in columns.items()}
        )
        tables.append(in_each_direction("gene", data.genes).join(figures))
    table = by_target(data.design, tables)
    p_values, counts = table["p_value"].to_numpy(), table["count"].to_numpy()
    keys = [p_values, -counts] if options.rule == "bonferroni" else [-counts, p_values]
    return table.assign(q_value=false_discovery_rate(p_values)).take(np.lexsort(keys)).reset_index(drop=True)


def _block_effects(shared: tuple[Profiles, Floats], block: tuple[int, slice]) -> Floats:
    """The fields of `GeneEffects` x targets x some of a layer's genes."""
    (profiles, outcomes), (index, rows) = shared, block
    layer, fitted = profiles.data.layers[index].take(rows), profiles.layers[index].genes
    values, association, samples = layer.view.values(np.float32), fitted.association, layer.view.samples
    genes = GeneStatistics.fit(layer, association, values, fitted.typical)
    t = np.array([genes.t(target) for target in range(len(outcomes))], float)
    z = np.sign(t) * np.sqrt((genes.freedom - 0.5) * np.log1p(t**2 / genes.freedom))  # Wallace's formula

    outcome, is_missing = association.adjusted(outcomes[:, samples]), np.isnan(values)
    gappy = np.flatnonzero(is_missing.any(axis=1))
    variation, is_countable = np.tile((outcome**2).sum(axis=1, keepdims=True), len(values)), np.ones(t.shape)
    gaps = unit_rows(association.adjusted(is_missing[gappy].astype(np.float32)))
    for target, own in enumerate(outcomes[:, samples]):
        variation[target, gappy] = (
            association.adjusted(np.where(is_missing[gappy], np.nan, own)) @ outcome[target]
        )
        imbalance = np.abs(gaps @ association.residuals(target)[:, 0]) * np.sqrt(association.freedom)
        n_controls = np.count_nonzero(~is_missing[gappy] & ~profiles.data.cases[target, samples], axis=1)
        is_countable[target, gappy] = (imbalance <= _UNEVEN_Z) & (n_controls >= MIN_CLASS_SIZE)
    own_unit = layer.raw.values(np.float32) if layer.scale.unit else values
    size = outcome @ association.adjusted(own_unit).T / np.where(variation > 1e-3, variation, np.nan)
    return np.array([size, np.where(np.isnan(size), np.nan, z), is_countable])


def _level_p(z: Floats, tails: Bools) -> Floats:
    """Directions x genes: the best one-sided p over layers and tails, with Sidak's adjustment for them."""
    p_values = np.where(tails[..., None], ndtr([-z, z]).swapaxes(0, 1)[:, None], np.nan)
    best, tried = np.fmin.reduce(p_values, axis=(0, 2)), np.count_nonzero(~np.isnan(p_values), axis=(0, 2))
    adjusted: Floats = -np.expm1(tried * np.log1p(-np.minimum(best, 1 - 1e-12)))
    return np.nan_to_num(adjusted, nan=1.0)


def _measured_cases(data: Measurements) -> Ints:
    """Targets x genes: how many values the cases have, over all layers."""
    counts = np.zeros((len(data.cases), len(data.genes)), np.int64)
    for layer in data.layers:
        cases = data.cases[:, layer.view.samples].astype(np.float32)
        for block in layer.view.blocks():
            counts[:, block.genes] += (cases @ ~np.isnan(block.values(np.float32)).T).astype(np.int64)
    return counts
