"""Named sets of genes."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, get_args

import numpy as np
import pandas as pd

from pathlier.data.cohort import LogEntry
from pathlier.data.layer import name_key
from pathlier.data.options import Shipped
from pathlier.errors import InputError, listing

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type GeneSetsLike = Mapping[str, Iterable[str]]

SHIPPED = get_args(Shipped.__value__)
MIN_SET_SIZE = 5


class GeneSets(Mapping[str, tuple[str, ...]]):
    """A read-only mapping of each set's name to its genes. `log` says how they were read."""

    def __init__(self, sets: GeneSetsLike, log: Iterable[LogEntry] = ()) -> None:
        if not isinstance(sets, Mapping) or not sets:
            raise InputError("No gene sets were given. Use read_gene_sets, or a mapping of name to genes.")
        self._sets: dict[str, tuple[str, ...]] = {}
        for name, genes in sets.items():
            if isinstance(genes, str) or not isinstance(genes, Iterable):
                given = "one string" if isinstance(genes, str) else repr(genes)
                raise InputError(f"Gene set {name!r} is {given}. Give its genes as a list.")
            self._sets[str(name)] = tuple(dict.fromkeys(map(str, genes)))
        self.log = tuple(log)

    @classmethod
    def of(cls, sets: GeneSetsLike) -> GeneSets:
        return sets if isinstance(sets, GeneSets) else cls(sets)

    def membership(self, genes: pd.Index, *, to_test: bool = True) -> csr_array:
        """Sets x genes, 1 where the gene is in the set, despite case. `to_test` refuses if no set can be."""
        from scipy.sparse import csr_array

        column_of = {name_key(gene): column for column, gene in enumerate(genes.tolist())}
        column_of |= {gene.upper(): column for column, gene in enumerate(genes.tolist())}
        listed = {
            gene: column_of[gene.upper()] if gene.upper() in column_of else column_of.get(name_key(gene), -1)
            for gene in set().union(*self._sets.values())
        }
        rows = [sorted({listed[gene] for gene in members} - {-1}) for members in self._sets.values()]
        sizes = np.array([len(row) for row in rows])
        do_names_match = 10 * sum(column >= 0 for column in listed.values()) > min(len(listed), len(genes))
        is_refused = to_test and sizes.max() < MIN_SET_SIZE
        if is_refused and do_names_match:
            raise InputError(
                f"The gene sets are too small: the largest has {sizes.max()} measured genes, and a set needs "
                f"{MIN_SET_SIZE}. Give larger sets, or layers with more of their genes."
            )
        if is_refused:
            raise InputError(
                f"No gene set has {MIN_SET_SIZE} genes in common with the layers. The layers have "
                f"{listing(genes[:3])}; the sets have {listing(sorted(listed)[:3])}. Use one kind of name "
                "in both: --probe-map turns probes into genes, and --hgnc turns other IDs into symbols."
            )
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        starts = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
        return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), len(genes)))

    def __getitem__(self, name: str) -> tuple[str, ...]:
        return self._sets[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sets)

    def __len__(self) -> int:
        return len(self._sets)

    def __repr__(self) -> str:
        return f"GeneSets({len(self):,} sets: {listing(self, 3)})"
