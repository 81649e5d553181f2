"""Gene sets from GMT and GMX files, two-column tables, the shipped collections, or mappings."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from pathlier.data import GeneSets, GeneSetsLike
from pathlier.data.gene_sets import SHIPPED
from pathlier.data.labels import is_missing
from pathlier.io.gene_names import Symbols
from pathlier.io.journal import Journal
from pathlier.io.tables.columns import SYMBOL_HEADINGS
from pathlier.io.tables.layout import open_table, split
from pathlier.io.tables.table import as_text, find_column, read_rows
from pathlier.io.tables.text import PathLike, extension, is_path, numbered_lines

_SET_HEADINGS = ("gsname", "geneset", "set", "setname", "pathway", "pathwayname", "term", "source")
_GENE_HEADINGS = (*SYMBOL_HEADINGS, "target", "member", "geneid", "entrezid", "entrezgene")

Source = PathLike | GeneSetsLike | pd.DataFrame
Sets = list[tuple[str, list[str]]]


def read_gene_sets(*sources: Source | Sequence[Source], hgnc: PathLike | None = None) -> GeneSets:
    """Read any number of sources into one collection. A repeated name is numbered, never overwritten.

    Args:
        sources: "hallmark" (the default), "reactome", a GMT or GMX file, a file or DataFrame with a column
            of sets and a column of genes, a mapping of name to genes, or a list of these.
        hgnc: The HGNC table, to turn IDs and outdated symbols into symbols. Give `read_cohort` the same.
    """
    symbols = Symbols(hgnc)
    sets: dict[str, list[str]] = {}
    log = []
    lists = [source if isinstance(source, list | tuple) and source else [source] for source in sources]
    for source in [source for listed in lists for source in listed] or ["hallmark"]:
        journal = Journal(source, "the gene sets")
        read = _read(source, journal)
        names = list(dict.fromkeys(gene for _, genes in read for gene in genes))
        symbol_of = dict(zip(names, symbols.logged(names, journal), strict=True))
        read = [(name, [symbol_of[gene] for gene in genes if symbol_of[gene]]) for name, genes in read]
        if not any(genes for _, genes in read):
            raise journal.error("there is no gene set. Give a GMT file, or a table of sets and genes.")
        journal.add("read", f"{len(read):,} gene sets of {len(names):,} genes.")
        _add(read, sets, journal)
        log += journal.entries
    return GeneSets(sets, log)


def _read(source: object, journal: Journal) -> Sets:
    if isinstance(source, Mapping):
        return [(name, list(map(str.strip, genes))) for name, genes in GeneSets.of(source).items()]
    if isinstance(source, pd.DataFrame):
        return _of_pairs(as_text(source), journal)
    if not is_path(source):
        raise journal.error(f"a {type(source).__name__} is no source. Give a path, a name or a mapping.")
    if isinstance(source, str) and source.lower() in SHIPPED:
        source = Path(__file__).parent / "collections" / f"{source.lower()}.gmt.gz"
    elif not extension(source) and not Path(source).exists():
        raise journal.error(f"there is no such file. Give a path, or one of {', '.join(SHIPPED)}.")
    if extension(source) == ".gmt":
        return _read_gmt(source, "\t", journal)
    if extension(source) == ".gmx":
        return _read_gmx(source, journal)
    layout = open_table(source, journal)
    is_named = any(find_column(layout.header, names) is not None for names in (_SET_HEADINGS, _GENE_HEADINGS))
    if not is_named and max(sum(map(bool, cells)) for cells in [layout.header, *layout.head]) > 2:
        if not any(_is_like_a_gene(cells[1]) for cells in layout.head):
            return _read_gmt(source, layout.separator, journal)
        raise journal.error(
            "the layout is unclear. Name a GMT or GMX file .gmt or .gmx, or give the columns set and gene."
        )
    if not is_named:
        layout.name_columns(["", ""])
    return _of_pairs(read_rows(layout, pad=True), journal)


def _is_like_a_gene(cell: str) -> bool:
    return cell.replace("-", "").isalnum() and cell == cell.upper() and not is_missing(cell)


def _lacks_descriptions(rows: list[list[str]]) -> bool:
    """Whether most second cells are genes: those of other sets, or spelled like genes and not accessions."""
    genes = {gene for cells in rows for gene in cells[2:]} - {"", "NA"}
    seconds = [cells[1] for cells in rows if cells[1] not in (cells[0], *cells[2:])]
    alike = set(filter(_is_like_a_gene, seconds))
    stems, gene_stems = ({name.rstrip("0123456789") for name in names} for names in (alike, genes))
    are_accessions = len(alike) > len(stems) == 1 and not stems & gene_stems
    return 2 * max(sum(cell in genes for cell in seconds), 0 if are_accessions else len(alike)) > len(rows)


def _read_gmt(path: PathLike, separator: str, journal: Journal) -> Sets:
    rows = []
    for number, line in numbered_lines(path, journal):
        cells = line.split("\t") if separator == "\t" else split(line, separator)
        cells = [cell.strip(' "') for cell in cells]
        if not any(cells) or (line.startswith("#") and len(cells) == 1):
            continue
        if len(cells) < 2 or not cells[0]:
            raise journal.error("a GMT row has a name, a description and genes, with tabs between.", number)
        rows.append(cells)
    return _described_sets(rows, "column", journal)


def _read_gmx(path: PathLike, journal: Journal) -> Sets:
    """A GMT file on its side, with a column for each set."""
    lines = ([cell.strip(' "') for cell in line.split("\t")] for _, line in numbered_lines(path, journal))
    columns = [[*cells, ""] for cells in zip_longest(*lines, fillvalue="") if any(cells)]
    if not all(cells[0] for cells in columns):
        raise journal.error("a GMX column has a name, a description and genes. Name every column.", 1)
    return _described_sets(columns, "row", journal)


def _described_sets(rows: list[list[str]], second: str, journal: Journal) -> Sets:
    if _lacks_descriptions(rows):
        raise journal.error(f"the second {second} has genes. Put a description there, even an empty one.")
    return [(cells[0], [gene for gene in cells[2:] if gene]) for cells in rows]


def _of_pairs(table: pd.DataFrame, journal: Journal) -> Sets:
    sets, genes = find_column(table.columns, _SET_HEADINGS), find_column(table.columns, _GENE_HEADINGS)
    if sets is None or genes is None:
        filled = [place for place in range(table.shape[1]) if any(table.iloc[:, place])]
        if len(filled) != 2:
            raise journal.error("a table of gene sets needs two columns. Call them set and gene.")
        # Without headings, the sets are the column with fewer distinct values.
        filled.sort(key=lambda place: (place != sets, place == genes, table.iloc[:, place].nunique()))
        sets, genes = filled
    members: dict[str, list[str]] = {}
    for line, name, cell in zip(table.index, table.iloc[:, sets], table.iloc[:, genes], strict=True):
        if cell and not name:
            raise journal.error(f"{cell[:40]!r} is in no set. Name the set in every row.", line)
        members.setdefault(name, []).extend(cell.replace(",", " ").replace(";", " ").split())
    return [(name, listed) for name, listed in members.items() if name]


def _add(read: Sets, sets: dict[str, list[str]], journal: Journal) -> None:
    repeats, renamed = [], []
    copies: dict[str, int] = {}
    for name, genes in read:
        if name in sets and set(sets[name]) == set(genes):
            repeats.append(name)
            continue
        unique = name
        while unique in sets:
            copies[name] = copies.get(name, 1) + 1
            unique = f"{name} ({copies[name]})"
        renamed += [unique] * (unique != name)
        sets[unique] = genes
    journal.count("dropped", "Sets that repeat an earlier one", repeats)
    journal.count("warning", "Sets numbered because an earlier one has their name", renamed)
