"""The gene sets, matched to the measured genes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pathlier.data import GeneSets, GeneSetsLike
from pathlier.data.arrays import Ints
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.outliers.hits import in_each_direction
from pathlier.outliers.result import DIRECTIONS

_BROAD_SETS, _BROAD_GENES = 40, 1000


@dataclass(frozen=True, eq=False)
class Pathways:
    """The gene sets in name order.

    Attributes:
        membership: Sets x genes.
        n_listed: How many genes each set has, measured or not.
    """

    names: pd.Index
    membership: csr_array
    n_listed: Ints

    @classmethod
    def match(cls, gene_sets: GeneSetsLike, genes: pd.Index) -> Pathways:
        sets = GeneSets.of(gene_sets)
        names = pd.Index(list(sets))
        order = names.argsort()
        return cls(names[order], sets.membership(genes)[order], np.array([*map(len, sets.values())])[order])

    @property
    def sizes(self) -> Ints:
        return np.diff(self.membership.indptr)

    @cached_property
    def tested(self) -> Pathways:
        """The sets that are large enough to test."""
        rows = np.flatnonzero(self.sizes >= MIN_SET_SIZE)
        return Pathways(self.names[rows], self.membership[rows], self.n_listed[rows])

    def background(self) -> Ints:
        """The genes whose names decoys shuffle: a broad collection's own, and otherwise all.

        Annotated genes are better expressed than others, and differ more in any contrast. Against all genes,
        any set of them would stand out.
        """
        own = np.unique(self.membership.indices)
        is_broad = len(self.names) >= _BROAD_SETS and len(own) >= _BROAD_GENES
        return own if is_broad else np.arange(self.membership.shape[1])

    def members(self, genes: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(
            {"pathway": self.names.repeat(self.sizes), "gene": genes.take(self.membership.indices)}
        )

    def table(self, directions: tuple[str, ...] = DIRECTIONS) -> pd.DataFrame:
        """The first columns of a table with a row for each direction and set."""
        sizes = np.tile(self.sizes, len(directions)).astype(np.int64)
        return in_each_direction("pathway", self.names, directions).assign(n_genes=sizes)

    def untested(self, directions: tuple[str, ...]) -> pd.DataFrame:
        """The rows of `table` for the sets that are too small, with the reason in `not_tested`."""
        reasons = [
            f"{size} of its {listed} genes are measured, and a test needs {MIN_SET_SIZE}"
            if listed >= MIN_SET_SIZE
            else f"a test needs {MIN_SET_SIZE} genes, and it lists {listed}"
            for size, listed in zip(self.sizes.tolist(), self.n_listed.tolist(), strict=True)
        ]
        table = self.table(directions).assign(not_tested=reasons * len(directions))
        return table[table["n_genes"] < MIN_SET_SIZE]


def limit_loci(membership: csr_array, bands: Ints) -> tuple[csr_array, csr_array]:
    """Sets x genes for copy number, where a band counts for one gene more than its share by chance.

    Neighbouring genes are gained or lost in one event. The first matrix shares a band's allowance among its
    genes. The second keeps that many of them whole, for decoys, whose genes are no longer neighbours.
    """
    sizes = np.diff(membership.indptr)
    sets, band_of = np.repeat(np.arange(len(sizes)), sizes), bands[membership.indices]
    together = pd.Series(sets).groupby([sets, band_of])
    allowed = 1 + np.floor(sizes[sets] * np.bincount(bands)[band_of] / len(bands))
    shared, thinned = membership.copy(), membership.copy()
    shared.data[:] = np.minimum(allowed / together.transform("size").to_numpy(), 1)
    thinned.data[:] = together.cumcount().to_numpy() < allowed
    return shared, thinned
