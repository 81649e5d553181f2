"""A layer aligned to a design."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.design import Design
from pathlier.data.layer import Layer

_BLOCK_CELLS = 250_000


@dataclass(frozen=True, eq=False)
class LayerView:
    """The features and samples of a layer that an analysis may use. Nothing is copied until it is read.

    Attributes:
        rows, columns: Positions in the layer.
        genes, samples: The same, as ascending positions among the analysis's genes and in its design.
        n_samples: The design's size.
    """

    layer: Layer
    rows: Ints
    columns: Ints
    genes: Ints
    samples: Ints
    n_samples: int

    @classmethod
    def of(cls, layer: Layer, design: Design, genes: pd.Index) -> Self:
        """`genes` names the analysis's features. `layer` may be the probes of one of the design's layers."""
        rows = np.where(genes.isin(design.traits), -1, layer.features.get_indexer(genes))
        columns = layer.samples.get_indexer(design.samples)
        own_genes = np.flatnonzero(rows >= 0)
        samples = np.flatnonzero(design.measured[design.layers.index(layer.name)] & (columns >= 0))
        return cls(layer, rows[own_genes], columns[samples], own_genes, samples, len(design))

    @cached_property
    def features(self) -> pd.Index:
        return self.layer.features[self.rows]

    def values(self, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        """A new array: the view's genes x the samples that the layer has."""
        values = np.empty((len(self.rows), len(self.columns)), dtype)
        for rows in self._block_rows():
            values[rows] = self.layer.values[self.rows[rows]].take(self.columns, axis=1)
        return values

    def padded(self, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        """A new array: the view's genes x all the design's samples, NaN where the layer lacks one."""
        if len(self.samples) == self.n_samples:
            return self.values(dtype)
        values = np.full((len(self.rows), self.n_samples), np.nan, dtype)
        values[:, self.samples] = self.values(dtype)
        return values

    def take(self, rows: slice | Bools | Ints) -> Self:
        return replace(self, rows=self.rows[rows], genes=self.genes[rows])

    def blocks(self) -> Iterator[Self]:
        """The view in pieces that fit in the processor's cache."""
        return map(self.take, self._block_rows())

    def _block_rows(self) -> list[slice]:
        size = max(_BLOCK_CELLS // len(self.layer.samples), 1)
        return [slice(start, start + size) for start in range(0, len(self.rows), size)]
