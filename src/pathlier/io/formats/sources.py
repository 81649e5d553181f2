"""From whatever a user gives for a layer to a matrix."""

from pathlib import Path

import pandas as pd

from pathlier.io.formats.annotated import is_anndata, matrix_of_anndata, read_annotated
from pathlier.io.formats.matrix_files import read_matrix_file
from pathlier.io.formats.records import check_not_records, matrix_of_records, read_records, record_format
from pathlier.io.journal import Journal
from pathlier.io.references import References
from pathlier.io.tables.layout import open_table
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.reading import matrix_of_frame
from pathlier.io.tables.table import PARQUET, as_text, read_parquet, with_index
from pathlier.io.tables.text import existing, extension


def read_source(source: object, journal: Journal, references: References) -> Matrix:
    """Read a DataFrame, an AnnData object, or one file of any format."""
    if isinstance(source, pd.DataFrame):
        if found := record_format([str(name) for name in (*source.index.names, *source.columns)]):
            table = as_text(with_index(source).iloc[:, list(found[1].values())])
            table.columns = pd.Index(list(found[1]))
            return matrix_of_records(found[0], table.set_axis(range(1, len(table) + 1)), journal, references)
        return matrix_of_frame(source, journal, references.hints_for(journal.layer))
    if is_anndata(source):
        return matrix_of_anndata(source, journal)
    path = existing(source, journal)
    if extension(path) == ".h5ad":
        return matrix_of_anndata(read_annotated(path, journal), journal)
    if extension(path) in PARQUET:
        return read_source(read_parquet(path, journal), journal, references)
    return _read_text(path, journal, references)


def _read_text(path: Path, journal: Journal, references: References) -> Matrix:
    hints = references.hints_for(journal.layer)
    layout = open_table(path, journal, hints)
    if found := record_format(layout.header, extension(path) == ".seg"):
        return read_records(layout, *found, references)
    check_not_records(layout.header, journal)
    matrix = read_matrix_file(layout, path, hints)
    if "_data_by_genes" in path.name.lower():  # GISTIC's all_, broad_ and focal_ files
        matrix.scale = "copies_less_2"
    return matrix
