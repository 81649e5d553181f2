"""A GDC download: one file for each sample, and a sample sheet that says whose each is."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pathlier.data.layer import kind_of
from pathlier.errors import listing
from pathlier.io.barcodes import parse_barcode
from pathlier.io.formats.sources import read_source
from pathlier.io.journal import Journal
from pathlier.io.references import References
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.table import check_size, read_table
from pathlier.progress import report_progress

_DATA_TYPES = {
    "expression": "gene expression",
    "methylation": "methylation beta",
    "copy_number": "copy number",
    "mutation": "mutation",
    "protein": "protein",
}


def read_download(folder: Path, name: str, journal: Journal, references: References) -> Matrix:
    """The files of the folder that suit the layer `name`, carrying their rows of the sheet as a table."""
    sheet = _rows_for_layer(_listed_files(folder, journal), name, journal)
    sheet = sheet.apply(_tumour_of_pair, axis=1)
    samples = sheet["Sample ID" if "Sample ID" in sheet else "File ID"].tolist()
    first_path, *other_paths = sheet.pop("path")
    first_journal = Journal(first_path)
    first = read_source(first_path, first_journal, references)
    check_size(len(first.values) * len(sheet), journal)
    columns = [_only_column(first, first, first_journal)]
    for path in other_paths:
        columns.append(_only_column(read_source(path, Journal(path), references), first, Journal(path)))
        report_progress(f"Reading {name}", len(columns), len(sheet))
    journal.add("read", f"A GDC download of {len(sheet):,} files.")
    journal.entries += first_journal.entries
    return replace(_joined(columns, first), columns=samples, tables=[sheet])


def _listed_files(folder: Path, journal: Journal) -> pd.DataFrame:
    """The rows of the sample sheets in or beside the folder, each with the `path` of its file."""
    paths = sorted(folder.glob("*sample_sheet*")) or sorted(folder.resolve().parent.glob("*sample_sheet*"))
    sheets = [read_table(path, Journal(path)) for path in paths]
    sheets = [sheet.loc[:, ~sheet.columns.duplicated()] for sheet in sheets if "File ID" in sheet]
    if not sheets:
        raise journal.error(
            "this folder has no gdc_sample_sheet.tsv with a File ID column. For a GDC download, save the "
            "cart's sample sheet in it. Otherwise give a file."
        )
    sheet = pd.concat(sheets).fillna("").drop_duplicates("File ID", ignore_index=True)
    names = sheet["File Name" if "File Name" in sheet else "File ID"]
    sheet["path"] = pd.Series(_paths(folder, sheet["File ID"], names), dtype=object)
    if sheet["path"].isna().all():
        raise journal.error(
            f"none of the sample sheet's files is here: {listing(names, 2)}. Use the sheet of this download."
        )
    journal.count("dropped", "Files of the sample sheet that are not here", names[sheet["path"].isna()])
    return sheet.dropna(subset="path")


def _paths(folder: Path, file_ids: pd.Series, names: pd.Series) -> list[Path | None]:
    """The GDC puts each file in a folder named by its ID. Some people then move the files together."""
    files = sorted(path for depth in ("*", "*/*", "*/*/*") for path in folder.glob(depth) if path.is_file())
    by_both = {(path.parent.name, path.name): path for path in files}
    by_id = {path.parent.name: path for path in files if path.name != "annotations.txt"}
    distinct = set(names.drop_duplicates(keep=False))
    by_name = {path.name: path for path in files if path.name in distinct}
    return [
        by_both.get((file_id, name)) or by_id.get(file_id) or by_name.get(name)
        for file_id, name in zip(file_ids, names, strict=True)
    ]


def _rows_for_layer(sheet: pd.DataFrame, name: str, journal: Journal) -> pd.DataFrame:
    if "Data Type" not in sheet or sheet["Data Type"].nunique() == 1:
        return sheet
    suited = sheet[
        sheet["Data Type"].str.lower().str.contains(_DATA_TYPES.get(kind_of(name), name), regex=False)
    ]
    if suited["Data Type"].nunique() != 1:
        raise journal.error(
            f"the sample sheet has the data types {listing(sheet['Data Type'].unique())}, and it is unclear "
            f"which is {name!r}. Delete the rows of the others from the sheet."
        )
    return suited


def _tumour_of_pair(row: pd.Series) -> pd.Series:
    """A file made from a tumour and its normal lists both in each cell, in either order."""
    samples = _listed(row.get("Sample ID", ""))
    if len(samples) == 1:
        return row
    barcodes = [parse_barcode(sample) for sample in samples]
    types = _listed(row.get("Sample Type") or row.get("Tissue Type"))
    if all(barcodes) or len(types) != len(samples):
        tumour = int(np.argmin([bool(barcode and barcode.is_normal) for barcode in barcodes]))
    else:
        tumour = int(np.argmin(["normal" in name.lower() for name in types]))
    return row.map(lambda cell: parts[tumour] if len(parts := _listed(cell)) == len(samples) else cell)


def _listed(cell: object) -> list[str]:
    return re.split(", ?", cell) if isinstance(cell, str) else []


def _only_column(matrix: Matrix, first: Matrix, journal: Journal) -> Matrix:
    if matrix.kind == "mutation" and not matrix.columns:  # a sample in which nothing was found
        matrix = replace(matrix, values=np.zeros((0, 1)), columns=[""])
    if len(matrix.columns) != 1:
        raise journal.error(f"the file should hold one sample, but has {listing(matrix.columns)}. Remove it.")
    if matrix.scale != first.scale:
        raise journal.error(
            "the file has another measure than the first, such as copies beside log2 ratios. Keep the files "
            "of one workflow in the sample sheet."
        )
    # Sharing the first file's labels keeps one copy of them in memory.
    return replace(matrix, labels=first.labels) if matrix.rows == first.rows else matrix


def _joined(columns: list[Matrix], first: Matrix) -> Matrix:
    if all(column.labels is first.labels for column in columns):
        return replace(first, values=np.hstack([column.values for column in columns]))
    labels = pd.concat({id(column.labels): column.labels for column in columns}.values()).fillna("")
    labels = labels[~labels.iloc[:, 0].duplicated().to_numpy()]
    names = pd.Index(labels.iloc[:, 0])
    values = np.full((len(names), len(columns)), 0.0 if first.kind == "mutation" else np.nan)
    for place, column in enumerate(columns):
        values[names.get_indexer(pd.Index(column.rows)), place] = column.values[:, 0]
    return replace(first, values=values, labels=labels)
