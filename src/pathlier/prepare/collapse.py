"""Several rows into one: a gene's probes, a gene's repeated rows, a sample's replicates."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from pathlier.data.arrays import Floats, Ints
from pathlier.parallel import slices

type Rule = Literal["variance", "mean", "average"]

_BLOCK_VALUES = 1_000_000


def row_moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The count, mean and variance (over n - 1) of each row's known values, 0 where there are too few."""
    count, mean, variance = np.zeros((3, len(values)))
    for rows in _blocks(len(values), values.shape[1]):
        block = values[rows].astype(np.float64)
        is_missing = np.isnan(block)
        block[is_missing] = 0
        count[rows] = block.shape[1] - is_missing.sum(axis=1)
        mean[rows] = block.sum(axis=1) / np.maximum(count[rows], 1)
        block -= mean[rows, None]
        block[is_missing] = 0
        variance[rows] = np.einsum("ij,ij->i", block, block) / np.maximum(count[rows] - 1, 1)
    return count, mean, variance


def collapse(values: Floats, rows: Ints, groups: Ints, rule: Rule, dtype: DTypeLike = np.float64) -> Floats:
    """One row for each group.

    Args:
        values: Rows x columns.
        rows: Row numbers. A row may serve several groups.
        groups: The group of each entry of `rows`, numbered from 0 without gaps.
        rule: Keep the row with the highest variance or the highest mean, or average the known values. A row
            with under half as many known values as another of its group is never the one kept.
    """
    sizes = np.bincount(groups)
    collapsed = np.empty((len(sizes), values.shape[1]), dtype)
    is_alone = sizes[groups] == 1
    collapsed[groups[is_alone]] = values[rows[is_alone]]
    rows, groups = rows[~is_alone], groups[~is_alone]
    if len(rows):
        shared, groups = np.unique(groups, return_inverse=True)
        if rule == "average":
            collapsed[shared] = _averages(values, rows, groups)
        else:
            collapsed[shared] = values[_best_rows(values, rows, groups, rule)]
    return collapsed


def _best_rows(values: Floats, rows: Ints, groups: Ints, rule: Rule) -> Ints:
    parts = [row_moments(values[rows[block]]) for block in _blocks(len(rows), values.shape[1])]
    count, mean, variance = np.concatenate(parts, axis=1)
    most = pd.Series(count).groupby(groups).transform("max").to_numpy()
    score = np.where(2 * count >= most, variance if rule == "variance" else mean, -np.inf)
    return rows[pd.Series(score).groupby(groups).idxmax().to_numpy()]


def _averages(values: Floats, rows: Ints, groups: Ints) -> Floats:
    order = np.argsort(groups, kind="stable")
    rows, groups = rows[order], groups[order]
    totals, counts = np.zeros((2, groups[-1] + 1, values.shape[1]))
    for block in _blocks(len(rows), values.shape[1]):
        present, starts = np.unique(groups[block], return_index=True)
        members = values[rows[block]].astype(np.float64)
        is_known = ~np.isnan(members)
        totals[present] += np.add.reduceat(np.where(is_known, members, 0), starts)
        counts[present] += np.add.reduceat(is_known, starts, dtype=np.float64)
    totals /= np.where(counts > 0, counts, np.nan)
    return np.asarray(totals)


def _blocks(n_rows: int, width: int) -> list[slice]:
    return slices(n_rows, max(1, _BLOCK_VALUES // max(1, width)))
