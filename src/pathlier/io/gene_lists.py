"""Lists that go with a study: drug targets, and the features of another platform."""

import pandas as pd

from pathlier.io.formats.matrix_files import read_matrix_file
from pathlier.io.gene_names import Symbols
from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.matching.orientation import with_samples_in_columns
from pathlier.io.tables.columns import SYMBOL_HEADINGS, is_annotation
from pathlier.io.tables.layout import open_table
from pathlier.io.tables.numbers import is_text
from pathlier.io.tables.reading import matrix_of_frame
from pathlier.io.tables.table import PARQUET, find_column, read_parquet, read_rows
from pathlier.io.tables.text import PathLike, existing, extension

INTERACTION_HEADINGS = ("interaction", "interactiontype", "interactiontypes", "actiontype", "action")

_GENE_HEADINGS = (*SYMBOL_HEADINGS, "target", "geneclaimname")
_DRUG_HEADINGS = ("drugname", "drug", "drugs", "compound", "drugclaimprimaryname", "drugclaimname")
_NO_NAME = ["", "NULL", "N/A"]


def read_drug_targets(path: PathLike, *, hgnc: PathLike | None = None) -> pd.DataFrame:
    """The distinct `gene` and `drug` pairs of a DGIdb export, or of a table of genes and then drugs.

    A column of interaction types, such as "inhibitor" or "agonist", is kept as `interaction`.
    """
    journal = Journal(path)
    layout = open_table(path, journal)
    gene, drug = find_column(layout.header, _GENE_HEADINGS), find_column(layout.header, _DRUG_HEADINGS)
    if gene is None or drug is None:
        if sum(map(bool, layout.header)) != 2:
            raise journal.error("a table of drug targets needs two columns. Call them gene and drug.")
        if gene is None and drug is None:
            layout.name_columns(["gene", "drug"])
        gene, drug = (1, 0) if gene == 1 or drug == 0 else (0, 1)
    columns = {"gene": gene, "drug": drug}
    # DGIdb leaves its own name blank where it could not place the name that its source claimed.
    claims = {f"{name} claim": find_column(layout.header, [f"{name}claimname"]) for name in columns}
    others = claims | {"interaction": find_column(layout.header, INTERACTION_HEADINGS)}
    table = read_rows(layout, columns | {name: at for name, at in others.items() if at is not None}, pad=True)
    table = table.mask(table.isin(_NO_NAME))
    named = {name: table[name].combine_first(table.get(f"{name} claim", table[name])) for name in columns}
    pairs = pd.DataFrame(named).dropna()
    if pairs.empty:
        raise journal.error("no row has both a gene and a drug. Fill in both columns.")
    if "interaction" in table:
        pairs["interaction"] = table["interaction"].fillna("")
    return pairs.assign(gene=Symbols(hgnc)(pairs["gene"])).astype(str).drop_duplicates(ignore_index=True)


def read_feature_list(path: PathLike, *, hgnc: PathLike | None = None) -> list[str]:
    """The genes or probes of a list with one on each line, of an annotation table, or of a matrix."""
    journal = Journal(path)
    file = existing(path, journal)
    layout = None if extension(file) in PARQUET else open_table(file, journal)
    if layout is None or not all(map(is_text, list(zip(*layout.head, strict=True))[1:])):
        hints = Hints()
        matrix = (
            read_matrix_file(layout, file, hints)
            if layout
            else matrix_of_frame(read_parquet(file, journal), journal, hints)
        )
        table = with_samples_in_columns(matrix, hints, journal).labels
    elif not layout.head and not is_annotation(layout.header[0]):
        table = pd.DataFrame({"": layout.header})
    else:
        if not any(name and is_annotation(name) for name in layout.header):
            layout.name_columns([""])
        table = read_rows(layout, pad=True)
    places = sorted({0, find_column(table.columns, SYMBOL_HEADINGS) or 0})
    names = Symbols(hgnc)(name for place in places for name in table.iloc[:, place])
    return list(dict.fromkeys(filter(None, names)))
