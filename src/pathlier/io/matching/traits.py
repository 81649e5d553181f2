"""Traits among a matrix's features. They go before counts are summed, or every gene would carry them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pathlier.io.cytobands import is_symbol
from pathlier.io.journal import Journal
from pathlier.io.tables.columns import TRAIT_HEADINGS
from pathlier.io.tables.matrix import Matrix

_HEADINGS = {name.upper() for name in TRAIT_HEADINGS}


def drop_traits(matrix: Matrix, samples: pd.DataFrame, traits: Collection[str], journal: Journal) -> None:
    """Drop rows such as `age`, and those that are no known gene and repeat a column of the sample table.

    Where the matrix is its own sample table, every row repeats one, so only the named `traits` do.
    """
    keys, columns = list(map(str.upper, matrix.rows)), {str(name).upper(): name for name in samples.columns}
    shared = {row: key for row, key in enumerate(keys) if key in columns}
    if 2 * len(shared) > len(matrix.values):
        named = {name.upper() for name in traits}
        shared = {row: key for row, key in shared.items() if key in named}
    is_trait = np.array([key in _HEADINGS for key in keys]) & (matrix.kind != "other")
    for row, key in shared.items():
        cells = pd.to_numeric(samples[columns[key]], errors="coerce").loc[matrix.columns]
        is_same = np.allclose(cells.to_numpy(float, na_value=np.nan), matrix.values[row], equal_nan=True)
        is_trait[row] |= is_same and not is_symbol(key)
    matrix.drop_rows(is_trait, "Traits among the features", journal)
