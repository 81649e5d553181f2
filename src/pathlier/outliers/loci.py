"""Cytobands whose copy number follows the outcome."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats, Ints
from pathlier.inference.adjustment import LEVEL, null_p
from pathlier.io.cytobands import cytobands
from pathlier.outliers.association import Association, unit_rows
from pathlier.outliers.calibrated import BATCH, sets_of
from pathlier.outliers.measurements import MeasuredLayer
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.ranking import by_target
from pathlier.outliers.result import DIRECTIONS, LOCI_COLUMNS, empty_table
from pathlier.parallel import slices
from pathlier.scores.grades import CohortSpread
from pathlier.scores.sets import mean_shift


class _Bands(NamedTuple):
    """One layer's bands: their genes, and bands x specimens whose product with residuals is a z."""

    layer: int
    genes: dict[str, Ints]
    association: Association
    scores: Floats


def loci_table(profiles: Profiles, gene_z: Floats, permutations: Ints) -> pd.DataFrame:
    """A row for each band and target, strongest first. The bands share one family-wise error of their own.

    `gene_z` is targets x layers x genes.
    """
    layers = [
        _bands(index, layer, profiles)
        for index, layer in enumerate(profiles.data.layers)
        if layer.scale.kind == "copy_number" and len(permutations)
    ]
    tables, maxima = [], np.zeros(len(permutations))
    for target in range(profiles.n_targets):
        rows = []
        for bands in layers:
            rows += _rows(bands, profiles, gene_z[target, bands.layer], target)
            for batch in slices(len(permutations), BATCH):
                null = bands.scores @ bands.association.residuals(target, permutations[batch])
                maxima[batch] = np.maximum(maxima[batch], np.abs(null).max(axis=0, initial=0))
        table = pd.DataFrame(rows, columns=list(LOCI_COLUMNS)) if rows else empty_table(LOCI_COLUMNS)
        tables.append(_strongest_first(table).drop_duplicates("locus"))
    table = _strongest_first(by_target(profiles.data.design, tables))
    p_adjusted = null_p(table["z"].abs().to_numpy(), maxima)
    return table.assign(p_adjusted=p_adjusted, significant=p_adjusted <= LEVEL)


def _bands(index: int, layer: MeasuredLayer, profiles: Profiles) -> _Bands:
    names, association = profiles.data.genes[layer.view.genes], profiles.layers[index].genes.association
    rows = {
        str(band): np.asarray(own)
        for band, own in pd.Series(names).groupby(cytobands(names)).indices.items()
        if band
    }
    copies = mean_shift(layer.view.values(np.float32), sets_of(list(rows.values()), len(names)))
    scores = unit_rows(association.adjusted(CohortSpread.fit(copies, layer.scale).standardised(copies)))
    genes = {band: layer.view.genes[own] for band, own in rows.items()}
    return _Bands(index, genes, association, scores * np.float32(association.freedom**0.5))


def _rows(bands: _Bands, profiles: Profiles, gene_z: Floats, target: int) -> list[tuple[object, ...]]:
    names, sign = profiles.data.genes.to_numpy(object), profiles.data.layers[bands.layer].scale.sign
    observed, rows = bands.scores @ bands.association.residuals(target)[:, 0], []
    for (band, genes), z in zip(bands.genes.items(), observed.tolist(), strict=True):
        moved = np.sign(z) * gene_z[genes]
        leading = genes[np.argsort(-moved, kind="stable")[: np.count_nonzero(moved > 0)]]
        rows.append((band, DIRECTIONS[sign * z < 0], np.nan, False, ", ".join(names[leading]), z))
    return list(rows)


def _strongest_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("z", key=lambda z: -z.abs(), kind="stable", ignore_index=True)
