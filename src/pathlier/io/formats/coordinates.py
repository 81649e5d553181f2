"""Where genes are: GTF, GFF3, refFlat, refGene and BED files, and tables with named columns."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pathlier.io.journal import Journal
from pathlier.io.tables.columns import CHROMOSOME_HEADINGS, END_HEADINGS, START_HEADINGS, SYMBOL_HEADINGS
from pathlier.io.tables.layout import open_table
from pathlier.io.tables.table import find_column, heading, numeric, read_rows
from pathlier.io.tables.text import PathLike, numbered_lines
from pathlier.prepare.genome import chromosome_names, gene_spans

_FIELDS = ["gene", "chromosome", "start", "end", "strand"]
_GTF_NAMES = [
    re.compile(rf'(?:^|;) *{key}[ =]"?([^";]+)') for key in ("gene_name", "gene", "Name", "gene_id")
]
_STARTS_FROM_ZERO = ("txstart", "txstarts")
_LONGEST_CHROMOSOME = 2**30


def read_gene_coordinates(path: PathLike, journal: Journal) -> pd.DataFrame:
    """One row for each gene, with its chromosome, start, end and strand, counted from 1."""
    lines = numbered_lines(path, journal)
    rows = ((number, line.split("\t")) for number, line in lines if _is_record(line))
    first = next(rows, (0, []))
    cells = [*first[1], *[""] * 9]
    if len(first[1]) == 9 and cells[3].isdigit() and cells[4].isdigit() and not cells[1].isdigit():
        name, parts = "GTF", _gtf_parts(_with_first(first, rows, 9, journal), journal)
    elif cells[3] in ("+", "-") and cells[0].isdigit() and len(first[1]) > 12:
        name, parts = "refGene", _by_place(_with_first(first, rows, 13, journal), (12, 2, 4, 5, 3), journal)
    elif cells[3] in ("+", "-") and cells[4].isdigit() and not cells[1].isdigit():
        name, parts = "refFlat", _by_place(_with_first(first, rows, 6, journal), (0, 2, 4, 5, 3), journal)
    elif cells[1].isdigit() and cells[2].isdigit() and cells[3]:
        name, parts = "BED", _by_place(_with_first(first, rows, 4, journal), (3, 0, 1, 2, 5), journal)
    else:
        name, parts = "table", _by_heading(path, journal)
    strands = parts["strand"].replace({"1": "+", "-1": "-"})
    genes = gene_spans(parts.assign(strand=strands)[parts["gene"] != ""])
    if genes.empty:
        raise journal.error("no row has both a gene name and a position. Give a file of genes.")
    journal.add("read", f"Coordinates of {len(genes):,} genes ({name}).")
    return genes


def with_positions(table: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    """The rows of a text table that have a `chromosome`, `start` and `end`, with those made uniform."""
    starts, ends = numeric(table["start"], journal), numeric(table["end"], journal)
    is_known = ~(np.isnan(starts) | np.isnan(ends))
    has_thousands = np.array([cell[-4:-3] == "." and "e" not in cell for cell in table["end"].tolist()], bool)
    is_bad = is_known & ~(~has_thousands & (starts >= 0) & (starts <= ends) & (ends < _LONGEST_CHROMOSOME))
    if is_bad.any():
        row = table[is_bad].iloc[0]
        raise journal.error(
            f"{row['start']} to {row['end']} is no stretch of a chromosome. Give the start and then the "
            "end, as plain whole numbers.",
            table.index[is_bad][0],
        )
    placed = table.assign(chromosome=chromosome_names(table["chromosome"]), start=starts, end=ends)
    return placed[is_known].astype({"start": np.int64, "end": np.int64})


def _is_record(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(("#", "track ", "browser "))


Rows = Iterator[tuple[int, list[str]]]


def _with_first(first: tuple[int, list[str]], rest: Rows, width: int, journal: Journal) -> Rows:
    yield first
    for number, cells in rest:
        if len(cells) < width:
            raise journal.error(f"the row has under {width} cells. Get the whole file again.", number)
        yield number, cells


def _gtf_parts(rows: Rows, journal: Journal) -> pd.DataFrame:
    """The gene rows, or in a file without any, each gene's extent over its transcripts and exons."""
    genes: dict[int, tuple[str, ...]] = {}
    others: dict[int, tuple[str, ...]] = {}
    for number, cells in rows:
        is_gene = cells[2].endswith("gene")
        if is_gene or not genes:
            name = next((match[1] for key in _GTF_NAMES if (match := key.search(cells[8]))), "")
            (genes if is_gene else others)[number] = (name, cells[0], cells[3], cells[4], cells[6])
    parts = _parts(genes or others, journal)
    if genes:
        return parts
    extents = parts.groupby(["gene", "chromosome", "strand"], as_index=False)
    return extents.agg({"start": "min", "end": "max"})


def _by_place(rows: Rows, places: tuple[int, ...], journal: Journal) -> pd.DataFrame:
    """A format without a header, whose starts count from 0."""
    records = {n: tuple(cells[at].strip() if at < len(cells) else "" for at in places) for n, cells in rows}
    parts = _parts(records, journal)
    return parts.assign(start=parts["start"] + 1)


def _parts(records: dict[int, tuple[str, ...]], journal: Journal) -> pd.DataFrame:
    table = pd.DataFrame(list(records.values()), index=list(records), columns=_FIELDS, dtype=object)
    return with_positions(table, journal)


def _by_heading(path: PathLike, journal: Journal) -> pd.DataFrame:
    layout = open_table(path, journal)
    headings = [
        (*SYMBOL_HEADINGS, "name2", "name"),
        (*CHROMOSOME_HEADINGS, "chromosomescaffoldname"),
        (*START_HEADINGS, "genestartbp"),
        (*END_HEADINGS, "geneendbp"),
        ("strand",),
    ]
    found = zip(_FIELDS, (find_column(layout.header, names) for names in headings), strict=True)
    columns = {field: place for field, place in found if place is not None}
    if lacking := [field for field in _FIELDS[:4] if field not in columns]:
        raise journal.error(
            f"this is not a GTF, refFlat or BED file with names, and it has no {lacking[0]} column. Give one "
            "of those, or a table with the columns gene, chromosome, start, end and strand."
        )
    parts = with_positions(read_rows(layout, columns, pad=True), journal)
    shift = int(heading(layout.header[columns["start"]]) in _STARTS_FROM_ZERO)
    return parts.assign(start=parts["start"] + shift, strand=parts.get("strand", ""))
