"""Cytobands whose copy number follows the outcome."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats, Ints
from pathlier.inference.adjustment import LEVEL, null_p
from pathlier.io.cytobands import cytobands
from pathlier.outliers.association import unit_rows
from pathlier.outliers.calibrated import BATCH, sets_of
from pathlier.outliers.profiles import LayerProfiles, Profiles
from pathlier.outliers.ranking import by_target
from pathlier.outliers.result import DIRECTIONS, LOCI_COLUMNS, empty_table
from pathlier.parallel import slices


def loci_table(profiles: Profiles, permutations: Ints) -> pd.DataFrame:
    """A row for each band and target, strongest first. The bands share one family-wise error of their own."""
    layers = [layer for layer in profiles.layers if layer.genes.layer.scale.kind == "copy_number"]
    tables: list[list[pd.DataFrame]] = [[empty_table(LOCI_COLUMNS)] for _ in range(profiles.n_targets)]
    maxima = np.zeros(len(permutations))
    for layer in layers if len(permutations) else []:
        names = profiles.data.genes[layer.genes.layer.view.genes]
        bands = {
            band: rows for band, rows in pd.Series(names).groupby(cytobands(names)).indices.items() if band
        }
        if not bands:
            continue
        association = layer.genes.association
        scores = unit_rows(sets_of(list(bands.values()), len(names)) @ layer.genes.profiles)
        scores *= np.sqrt(association.freedom)
        for target, own in enumerate(tables):
            z = (scores @ association.residuals(target))[:, 0].astype(float)
            own.append(_rows(layer, target, names, bands, z))
            for rows in slices(len(permutations), BATCH):
                null = scores @ association.residuals(target, permutations[rows])
                maxima[rows] = np.maximum(maxima[rows], np.abs(null).max(axis=0))
    strongest = (
        pd.concat(own[1:] or own).sort_values("z", key=lambda z: -z.abs(), kind="stable") for own in tables
    )
    table = by_target(profiles.data.design, [each.drop_duplicates("locus") for each in strongest])
    p_adjusted = null_p(table["z"].abs().to_numpy(), maxima)
    table = table.assign(p_adjusted=p_adjusted, significant=p_adjusted <= LEVEL)
    return table.sort_values("z", key=lambda z: -z.abs(), kind="stable", ignore_index=True)


def _rows(
    layer: LayerProfiles, target: int, names: pd.Index, bands: dict[str, Ints], z: Floats
) -> pd.DataFrame:
    t, listed = layer.t[target, layer.genes.layer.view.genes], []
    for rows, sign in zip(bands.values(), np.sign(z), strict=True):
        moved = sign * t[rows]
        listed.append(
            ", ".join(names[rows[np.argsort(-moved, kind="stable")[: np.count_nonzero(moved > 0)]]])
        )
    direction = np.where(layer.genes.layer.scale.sign * z >= 0, *DIRECTIONS)
    return pd.DataFrame(
        dict(zip(LOCI_COLUMNS, (list(bands), direction, np.nan, False, listed, z), strict=True))
    )
