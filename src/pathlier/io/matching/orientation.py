"""Which side of a matrix has the samples."""

from collections.abc import Sequence

import pandas as pd

from pathlier.errors import listing
from pathlier.io.barcodes import parse_barcode
from pathlier.io.gene_names import share_of_features
from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.matching.sample_ids import AnyId
from pathlier.io.sample_table import ROW_NUMBER_TRUST, SampleTable
from pathlier.io.tables.annotation import is_row_numbers, set_traits_aside
from pathlier.io.tables.columns import PATIENT_HEADINGS, SAMPLE_HEADINGS, TRAIT_HEADINGS, is_annotation
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.table import find_column, heading

MAX_SAMPLES = 100_000

_MOST_SAMPLES_UNASKED = 1_000


def ids_of(tables: Sequence[SampleTable]) -> AnyId:
    return AnyId(cell for table in tables for cells in table.id_columns.values() for cell in cells)


def with_samples_in_columns(matrix: Matrix, hints: Hints, journal: Journal) -> Matrix:
    """Turn the matrix if its rows have the samples. With no sample table, its annotation becomes one."""
    if (
        not (matrix.tables or matrix.is_oriented)
        and (label := _sample_label(matrix, hints, journal)) is not None
    ):
        journal.add("read", "The samples are in rows.")
        matrix = turned(matrix, label, journal)
        matrix.tables = [] if hints.known else matrix.tables
    for name in matrix.labels.columns:
        if not is_annotation(name) and name in hints.known and not name.isdigit():
            raise journal.error(
                f"sample {name!r} has text or row names where its values should be. Give a first column of "
                "gene names, and plain numbers in the others."
            )
    if len(matrix.columns) > MAX_SAMPLES:
        raise journal.error(
            f"{len(matrix.columns):,} samples are over the limit of {MAX_SAMPLES:,}. If these columns are "
            "features, give --samples-in rows."
        )
    return matrix


def turned(matrix: Matrix, label: int, journal: Journal) -> Matrix:
    """A matrix of samples in rows, with them in columns. It carries its other columns as a sample table."""
    names = pd.Index(matrix.label(label))
    if place := find_column(matrix.labels.columns, ["isdefaultentryformodel"]):  # DepMap
        is_spare = names.duplicated(keep=False) & ~pd.Index(matrix.label(place)).isin(["Yes", "True", "TRUE"])
        matrix.drop_rows(is_spare, "Rows that are not their model's default entry", journal, "samples")
    set_traits_aside(matrix, journal)
    matrix.tables = [matrix.labels]
    matrix = matrix.transposed(label)
    matrix.drop_columns(pd.Index(matrix.columns) == "", "Samples with no name", journal)
    return matrix


def _sample_label(matrix: Matrix, hints: Hints, journal: Journal) -> int | None:
    """The column of the labels that names the samples, or None if the header does."""
    side, known, labels = hints.value("samples_in"), hints.known, matrix.labels.columns
    if side == "columns" or (len(matrix.values) > MAX_SAMPLES and not side):
        return None
    in_columns = _evidence(matrix.columns, known)
    if not side and 2 * in_columns > len(matrix.columns) and len(matrix.values) > 2 * len(known):
        return None
    is_named = hints.is_id_column(labels[0])
    in_rows = [
        _trust(matrix, at) * _evidence(matrix.label(at), known)
        for at in range(1 if is_named else len(labels))
    ]
    best = max(in_rows)
    headed = None if is_named else find_column(labels, (*SAMPLE_HEADINGS[:-1], *PATIENT_HEADINGS))
    if side:
        return in_rows.index(best) if best else headed or 0
    if best and not all(map(str.isdigit, filter(None, matrix.label(in_rows.index(best))))):
        return in_rows.index(best) if best > in_columns else None
    # Numbers match by chance, so they never turn genes into samples.
    if (genes_in_rows := share_of_features(matrix.rows) - share_of_features(matrix.columns)) > 0:
        return None
    if in_columns and 0.9 < best / in_columns < 1 / 0.9:
        raise journal.error(
            f"the sample table's IDs match both its rows ({listing(matrix.rows, 3)}) and its columns "
            f"({listing(matrix.columns, 3)}). Say which are the samples with --samples-in rows or columns."
        )
    if best or in_columns:
        return in_rows.index(best) if best > in_columns else None
    if parse_barcode(matrix.columns[0]):
        return None
    if genes_in_rows < 0 or parse_barcode(matrix.rows[0]):
        return headed or 0
    # Xena writes "sample" above its thousands of genes.
    return None if len(matrix.values) > max(_MOST_SAMPLES_UNASKED, len(matrix.columns)) else headed


def _trust(matrix: Matrix, place: int) -> float:
    """Row numbers behind a column of names match those of the sample table, whatever the samples."""
    name = heading(matrix.labels.columns[place])
    if place and is_row_numbers(name, matrix.label(place)):
        return ROW_NUMBER_TRUST
    return name not in TRAIT_HEADINGS and "entrez" not in name


def _evidence(names: list[str], known: AnyId) -> float:
    """The number of known IDs times their share, and 0 for the few Entrez IDs that match by chance."""
    share = known.share(names)
    is_chance = share < 0.01 and all(map(str.isdigit, names))
    return 0 if is_chance else share**2 * len(set(names))
