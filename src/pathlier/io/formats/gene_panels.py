"""Which genes were searched in which samples. Elsewhere, the lack of a mutation says nothing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.layer import name_key
from pathlier.io.gene_names import Symbols, are_gene_ids
from pathlier.io.journal import Journal
from pathlier.io.tables.matrix import Matrix


class Coverage(NamedTuple):
    """What a study declares for one of its layers.

    Attributes:
        sequenced: The samples that were searched for mutations, whether or not any was found.
        panel_of: The panel of each sample that has its own. `default_panel` is that of the others.
        panels: The genes of each panel. A sample on any other panel has every gene.
    """

    sequenced: Sequence[str]
    panel_of: Mapping[str, str]
    default_panel: str
    panels: Mapping[str, list[str]]

    def apply(self, matrix: Matrix, symbols: Symbols, journal: Journal) -> None:
        """Add the samples in which nothing was found, and make genes outside a sample's panel missing."""
        if unmutated := sorted(set(self.sequenced) - set(matrix.columns)):
            matrix.values = np.pad(matrix.values, ((0, 0), (0, len(unmutated))))
            matrix.columns += unmutated
        used = np.array([self.panel_of.get(sample, self.default_panel) for sample in matrix.columns])
        for panel in sorted(self.panels.keys() & set(used.tolist())):
            rows, genes = symbols(matrix.rows), symbols(self.panels[panel])
            if are_gene_ids(rows) != are_gene_ids(genes):
                raise journal.error(
                    f"this file and gene panel {panel!r} mix IDs and symbols. Give --hgnc FILE."
                )
            is_outside = ~pd.Index(map(name_key, rows)).isin(set(map(name_key, genes)))
            matrix.values[np.ix_(is_outside, used == panel)] = np.nan
            journal.add(
                "converted",
                f"Gene panel {panel!r} covers {len(genes):,} genes in {np.sum(used == panel):,} samples. "
                "Their other genes are missing.",
            )
