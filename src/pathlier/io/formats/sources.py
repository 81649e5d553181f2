"""From whatever a user gives for a layer to a matrix."""

from pathlib import Path

import pandas as pd

from pathlier.io.formats.annotated import is_anndata, matrix_of_anndata, read_annotated
from pathlier.io.formats.matrix_files import read_matrix_file
from pathlier.io.formats.records import (
    check_not_records,
    long_matrix,
    mutation_matrix,
    record_format,
    segment_matrix,
)
from pathlier.io.journal import Journal
from pathlier.io.references import References
from pathlier.io.tables.layout import open_table
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.reading import matrix_of_frame
from pathlier.io.tables.table import PARQUET, as_text, heading, read_parquet, read_rows, with_index
from pathlier.io.tables.text import existing, extension


def read_source(source: object, journal: Journal, references: References) -> Matrix:
    """Read a DataFrame, an AnnData object, or one file of any format."""
    if isinstance(source, pd.DataFrame):
        if found := record_format([str(name) for name in (*source.index.names, *source.columns)]):
            table = as_text(with_index(source).iloc[:, list(found[1].values())])
            table.columns = pd.Index(list(found[1]))
            return _of_records(found[0], table.set_axis(range(1, len(table) + 1)), journal, references)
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
        name, columns = found
        table = read_rows(layout, columns, pad=name == "mutations" and len(layout.header) > 10)
        is_from_gdc = heading(layout.header[columns["sample"]]).startswith("gdcaliquot")
        return _of_records(name, table, journal, references, "hg38" if is_from_gdc else None)
    check_not_records(layout.header, journal)
    return read_matrix_file(layout, path, hints)


def _of_records(
    name: str, table: pd.DataFrame, journal: Journal, references: References, build: str | None = None
) -> Matrix:
    if len(nameless := table.index[table["sample"] == ""]):
        raise journal.error("the row names no sample. Fill it in, or get the whole file again.", nameless[0])
    if name == "segments":
        return segment_matrix(table, journal, references, build)
    return mutation_matrix(table, journal) if name == "mutations" else long_matrix(table, journal)
