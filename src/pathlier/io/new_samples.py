"""New samples for a saved biomarker to call. Nothing done to one sample depends on the others."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data.layer import name_key
from pathlier.errors import listing
from pathlier.io.formats.probe_maps import ProbeMap, map_beside_values, read_probe_map
from pathlier.io.formats.sources import read_source
from pathlier.io.gene_names import Symbols, genes_of_rows
from pathlier.io.journal import Journal
from pathlier.io.matching.orientation import turned
from pathlier.io.options import ReadOptions
from pathlier.io.references import References
from pathlier.io.tables.columns import is_mass_spectrometry
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.text import PathLike
from pathlier.parallel import thread_count
from pathlier.prepare.collapse import collapse
from pathlier.prepare.scales import are_zeros_missing, detect_scale

_LAYER = "new"


def read_new_samples(
    source: object,
    features: Iterable[str],
    *,
    kind: str = "",
    hgnc: PathLike | None = None,
    probe_map: PathLike | None = None,
    sheet: str | None = None,
    id_column: str | None = None,
    samples_in: str | None = None,
) -> pd.DataFrame:
    """The values of `features` (rows) in each new sample (columns), NaN where a feature is absent.

    Values keep their scale, since a biomarker compares them only within a sample. Where several rows or
    probes stand for a feature, they are averaged.

    Args:
        source: Any file, DataFrame or AnnData that can be a layer, or a Series for one sample.
        features: The genes or probes wanted. They match despite case, `TP53|7157` and R's `HLA.A`.
        kind: The kind of layer that the values are. Among proteins, 0 may stand for "not quantified".
        hgnc: The HGNC table, where the samples have Ensembl IDs, Entrez IDs or other symbols.
        probe_map: A table of each probe's gene, where the samples have probes and the features are genes.
        sheet, id_column, samples_in: As in `ReadOptions`.
    """
    journal = Journal(source, "the new samples", _LAYER)
    chosen = {"sheet": sheet, "id_column": id_column, "samples_in": samples_in}
    options: dict[str, Any] = {name: value and {_LAYER: value} for name, value in chosen.items()}
    wanted = [str(feature) for feature in features]
    references = References(ReadOptions.resolve(hgnc=hgnc, **options), thread_count(None))
    finder = _Finder(wanted, references.symbols, None if probe_map is None else read_probe_map(probe_map))
    if isinstance(source, pd.Series):
        matrix = read_source(source.to_frame("values"), journal, references)
        matrix.columns = ["sample" if source.name is None else str(source.name)]
    else:
        matrix = read_source(source, journal, references)
    matrix, rows = _oriented(matrix, finder, samples_in, journal)
    _check_samples(matrix, journal)
    if kind == "protein" or is_mass_spectrometry(matrix.columns):
        for sample in np.hsplit(matrix.values, len(matrix.columns)):
            if (sample == 0).any() and are_zeros_missing(sample, detect_scale(sample, "protein") or "log2"):
                sample[sample == 0] = np.nan
    found = [place for place, members in enumerate(rows) if members]
    members = np.array([row for place in found for row in rows[place]])
    groups = np.repeat(np.arange(len(found)), [len(rows[place]) for place in found])
    values = np.full((len(wanted), len(matrix.columns)), np.nan)
    values[found] = collapse(matrix.values, members, groups, "average")
    return pd.DataFrame(values, index=wanted, columns=matrix.columns)


class _Finder:
    """Finds the rows of each wanted feature: by its own spelling if that is there, else by its key."""

    def __init__(self, wanted: list[str], symbols: Symbols, probe_map: ProbeMap | None) -> None:
        if probe_map and not probe_map.has_genes:
            raise probe_map.journal.error("the map has no column of genes. Add one, and call it gene.")
        self.wanted, self._symbols, self._probe_map = wanted, symbols, probe_map
        self._wanted_keys = self._keys(wanted)

    def rows(self, names: list[str], beside: ProbeMap | None = None) -> list[list[int]]:
        places, genes = genes_of_rows(names)
        places, genes = [*range(len(names)), *places], [*names, *genes]
        probe_map = self._probe_map or beside
        if probe_map and probe_map.has_genes:
            mapped = probe_map.genes(names)
            places, genes = places + mapped.index.tolist(), genes + mapped.tolist()
        by_key: dict[str, list[int]] = {key: [] for key in self._wanted_keys}
        for at, key in enumerate(self._keys(genes)):
            if key in by_key:
                by_key[key].append(at)
        found = [
            [at for at in by_key[key] if genes[at] == feature] or by_key[key]
            for feature, key in zip(self.wanted, self._wanted_keys, strict=True)
        ]
        return [sorted({places[at] for at in members}) for members in found]

    def _keys(self, names: list[str]) -> list[str]:
        return list(map(name_key, self._symbols(names)))


def _oriented(
    matrix: Matrix, finder: _Finder, side: str | None, journal: Journal
) -> tuple[Matrix, list[list[int]]]:
    """The matrix with features in rows, and the rows of each wanted feature."""
    in_rows = finder.rows(matrix.rows, map_beside_values(matrix.labels, journal))
    in_columns = finder.rows(matrix.columns)
    if not any(in_rows) and not any(in_columns):
        raise journal.error(
            f"none of the features {listing(finder.wanted, 3)} is among its rows ({listing(matrix.rows, 3)}) "
            f"or columns ({listing(matrix.columns, 3)}). Use the same names, or give --probe-map or --hgnc."
        )
    if side == "columns" or (not side and sum(map(bool, in_rows)) >= sum(map(bool, in_columns))):
        return matrix, in_rows
    headings = [str(name) for name in matrix.labels.columns]
    for members in filter(None, finder.rows(headings)):
        raise journal.error(
            f"column {headings[members[0]]!r} has text or row names where its values should be. Give a first "
            "column of sample IDs, and plain numbers in the others."
        )
    matrix = turned(matrix, 0, journal)
    return matrix, finder.rows(matrix.rows)


def _check_samples(matrix: Matrix, journal: Journal) -> None:
    if repeated := [name for name, count in Counter(matrix.columns).items() if count > 1]:
        raise journal.error(f"samples share a name: {listing(repeated)}. Give each its own.")
    matrix.check_finite(journal)
