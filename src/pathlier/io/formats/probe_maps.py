"""Probe maps: each probe's genes, its position, or both."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from pathlier.data.layer import name_key
from pathlier.io.formats.coordinates import with_positions
from pathlier.io.gene_names import plain_name
from pathlier.io.journal import Journal
from pathlier.io.tables.columns import (
    CHROMOSOME_HEADINGS,
    POSITION_HEADINGS,
    PROBE_HEADINGS,
    SYMBOL_HEADINGS,
    is_annotation,
)
from pathlier.io.tables.layout import open_table
from pathlier.io.tables.table import find_column, heading, read_rows
from pathlier.io.tables.text import PathLike

_BETWEEN_GENES = re.compile(r"\s*(?:[;,]|/+)\s*")


class ProbeMap(NamedTuple):
    """A text table with the column `probe`, and with `gene`, or `chromosome` and `start`, or all three."""

    table: pd.DataFrame
    journal: Journal

    @property
    def has_genes(self) -> bool:
        return "gene" in self.table

    @property
    def has_positions(self) -> bool:
        return "chromosome" in self.table and "start" in self.table

    def genes(self, probes: Sequence[str]) -> pd.Series:
        """Each gene of each probe, indexed by the probe's position in `probes`."""
        cells = self._rows_of(self.table, probes)["gene"]
        pairs = dict.fromkeys(
            (row, gene)
            for row, cell in zip(cells.index.tolist(), cells.tolist(), strict=True)
            for gene in _BETWEEN_GENES.split(cell)
            if gene != "NA" and plain_name(gene)
        )
        return pd.Series([gene for _, gene in pairs], index=[row for row, _ in pairs], dtype=object)

    def positions(self, probes: Sequence[str]) -> pd.DataFrame:
        """The place of each probe that has one, indexed by the probe's position in `probes`."""
        mapped = self.table[~self.table["start"].isin(["-1", "0", "-"])]
        return self._rows_of(with_positions(mapped.assign(end=mapped["start"]), self.journal), probes)

    @staticmethod
    def _rows_of(table: pd.DataFrame, probes: Sequence[str]) -> pd.DataFrame:
        place_of = {name_key(plain_name(probe)): place for place, probe in enumerate(probes)}
        places = pd.Index([place_of.get(name_key(plain_name(probe)), -1) for probe in table["probe"]])
        return table.set_axis(places)[places >= 0].sort_index(kind="stable")


def read_probe_map(path: PathLike) -> ProbeMap:
    """Read a Xena probeMap, an Illumina manifest, a GEO platform table, or any table of probes."""
    journal = Journal(path)
    layout = open_table(path, journal)
    columns = _map_columns(layout.header)
    if len(layout.header) == 2 and len(columns) == 1:
        columns = {"probe": 0, "gene": 1}
        if not any(map(is_annotation, layout.header)):
            layout.name_columns(["probe", "gene"])
    probe_map = ProbeMap(read_rows(layout, columns, pad=True), journal)
    if not probe_map.has_genes and not probe_map.has_positions:
        raise journal.error(
            "a probe map needs the probes in its first column, and a column called gene, or columns called "
            "chromosome and position. Name the columns so."
        )
    journal.add("read", f"A map of {probe_map.table['probe'].nunique():,} probes.")
    return probe_map


def map_beside_values(labels: pd.DataFrame, journal: Journal) -> ProbeMap:
    """The map in a matrix's own annotation columns. It may have neither genes nor positions."""
    header = [str(name) for name in labels.columns]
    columns = _map_columns(header, probe=0)
    if "gene" in columns and _is_prose(labels.iloc[:200, columns["gene"]].tolist()):
        del columns["gene"]
    if "gene" not in columns and (place := _unmarked_symbols(labels)):
        columns["gene"] = place
    return ProbeMap(labels.iloc[:, list(columns.values())].set_axis(list(columns), axis=1), journal)


def _is_prose(cells: list[str]) -> bool:
    """Bioconductor's GENENAME is "tumor protein p53", where GENCODE's gene_name is TP53."""
    return 2 * sum(" " in _BETWEEN_GENES.split(cell)[0] for cell in cells) > sum(map(bool, cells))


def _unmarked_symbols(labels: pd.DataFrame) -> int | None:
    """cBioPortal's generic assays have symbols as NAME, and GCT files of Ensembl IDs as Description."""
    if heading(labels.columns[0]) == "entitystableid":
        return find_column(labels.columns, ["name"])
    place = find_column(labels.columns, ["description"])
    if place is None or not str(labels.iloc[0, 0]).startswith("ENSG"):
        return None
    descriptions = labels.iloc[:, place]
    is_varied = 2 * descriptions.nunique() > len(labels)
    return place if is_varied and not _is_prose(descriptions.iloc[:200].tolist()) else None


def _map_columns(header: list[str], probe: int | None = None) -> dict[str, int]:
    if probe is None:
        probe = find_column(header, ("peptidetarget", *PROBE_HEADINGS)) or 0
    others = ["" if place == probe else name for place, name in enumerate(header)]
    wanted = {"gene": SYMBOL_HEADINGS, "chromosome": CHROMOSOME_HEADINGS, "start": POSITION_HEADINGS}
    found = {name: find_column(others, headings) for name, headings in wanted.items()}
    return {"probe": probe} | {name: place for name, place in found.items() if place is not None}
