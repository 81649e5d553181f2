"""Traits among a matrix's features. They go before counts are summed, or every gene would carry them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pathlier.io.cytobands import is_symbol
from pathlier.io.journal import Journal
from pathlier.io.tables.matrix import Matrix


def drop_traits(matrix: Matrix, samples: pd.DataFrame, traits: Collection[str], journal: Journal) -> None:
    """Drop the rows that repeat a column of the sample table, in name and values, and are no known gene.

    Where the matrix is its own sample table, every gene does that, so only the named `traits` go.
    """
    columns = {str(name).upper(): name for name in samples.columns}
    shared = {row: key for row, key in enumerate(map(str.upper, matrix.rows)) if key in columns}
    if 2 * len(shared) > len(matrix.values):
        named = {name.upper() for name in traits}
        shared = {row: key for row, key in shared.items() if key in named}
    is_trait = np.zeros(len(matrix.values), bool)
    for row, key in shared.items():
        cells = pd.to_numeric(samples[columns[key]], errors="coerce").loc[matrix.columns]
        is_same = np.allclose(cells.to_numpy(float, na_value=np.nan), matrix.values[row], equal_nan=True)
        is_trait[row] = is_same and not is_symbol(key)
    matrix.drop_rows(is_trait, "Traits that the sample table has too", journal)
