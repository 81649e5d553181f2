"""The files that all layers share, each read once, and only if a layer needs it."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import pandas as pd

from pathlier.io.formats.builds import check_builds
from pathlier.io.formats.coordinates import read_gene_coordinates
from pathlier.io.gene_names import Symbols
from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.options import ReadOptions
from pathlier.io.tables.text import existing


class References:
    """The options of one reading, with the HGNC table and the gene coordinates that they name."""

    def __init__(self, options: ReadOptions, threads: int = 1, traits: Collection[str] = ()) -> None:
        self.options, self.traits = options, traits
        self.hints = Hints(options, threads=threads)
        self.symbols = Symbols(options.hgnc)
        self.journals = [self.symbols.journal]
        for path in filter(None, [options.gene_coordinates, *options.probe_maps.values()]):
            existing(path, Journal(path))

    def hints_for(self, layer: str) -> Hints:
        return replace(self.hints, layer=layer)

    def genes_for(
        self, journal: Journal, what: str, build: str | None = None, segments: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The gene coordinates that `what`, in the source of `journal`, needs."""
        if self.options.gene_coordinates is None:
            raise journal.error(
                f"{what} need the positions of the genes. Give a GTF, refFlat or BED file of the same "
                "genome build with --gene-coordinates."
            )
        check_builds(journal, self.options.gene_coordinates, build, segments)
        return self._genes

    @cached_property
    def _genes(self) -> pd.DataFrame:
        self.journals.append(Journal(self.options.gene_coordinates))
        return read_gene_coordinates(self.options.gene_coordinates or "", self.journals[-1])
