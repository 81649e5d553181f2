"""AnnData and MuData. The objects are known by their attributes, so only their files need the libraries."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathlier.io.journal import Journal
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.table import as_text, check_size, texts, with_index


def is_mudata(source: object) -> bool:
    return hasattr(type(source), "mod") and hasattr(type(source), "obs")


def is_anndata(source: object) -> bool:
    return hasattr(type(source), "obs") and hasattr(type(source), "to_df") and not is_mudata(source)


def read_annotated(path: Path, journal: Journal) -> Any:
    """The object in an .h5ad or .h5mu file."""
    try:
        import anndata
        import mudata
    except ImportError:
        raise journal.error("this file needs pathlier's 'anndata' extra. Install it.") from None
    try:
        return mudata.read_h5mu(path) if path.suffix.lower() == ".h5mu" else anndata.read_h5ad(path)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise journal.error(f"the file cannot be read ({error}). Save it again.") from None


def matrix_of_anndata(data: Any, journal: Journal) -> Matrix:
    """`X` with its features in rows, carrying `obs` as a sample table."""
    if data.X is None or 0 in data.shape:
        raise journal.error("the AnnData has nothing in X. Put the values there.")
    check_size(data.shape[0] * data.shape[1], journal)
    stored = data.X[:]  # reads a backed matrix from its file
    values = np.array((stored.toarray() if hasattr(stored, "toarray") else stored).T, np.float64, order="C")
    labels = as_text(with_index(data.var).rename(columns={"feature_name": "symbol"}))
    return Matrix(values, labels, texts(data.obs_names), tables=[observations(data)])


def observations(data: Any) -> pd.DataFrame:
    """`obs` as a sample table, without the copies that MuData makes of each modality's columns."""
    prefixes = tuple(f"{name}:" for name in data.mod) if is_mudata(data) else ()
    own = [name for name in data.obs.columns if not str(name).startswith(prefixes)]
    return with_index(data.obs[own])
