"""Layers that come as one row for each segment, mutation or antibody, or each gene in each sample."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pathlier.io.barcodes import barcode_in
from pathlier.io.formats.coordinates import with_positions
from pathlier.io.journal import Journal
from pathlier.io.references import References
from pathlier.io.tables.columns import (
    CHROMOSOME_HEADINGS,
    END_HEADINGS,
    SAMPLE_HEADINGS,
    START_HEADINGS,
    SYMBOL_HEADINGS,
)
from pathlier.io.tables.layout import Layout
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.table import check_size, find_column, heading, numeric, read_rows
from pathlier.prepare.genome import segments_to_genes

_ENTREZ = ("entrezgeneid",)
_FORMATS: dict[str, dict[str, tuple[str, ...]]] = {
    "mutations": {
        "gene": ("hugosymbol", *_ENTREZ),
        "sample": ("tumorsamplebarcode",),
        "effect": ("variantclassification",),
    },
    "segments": {
        "sample": ("gdcaliquot", "gdcaliquotid", *SAMPLE_HEADINGS),
        "chromosome": CHROMOSOME_HEADINGS,
        "start": (*START_HEADINGS, "startbp"),
        "end": (*END_HEADINGS, "endbp"),
        "value": ("segmentmean", "segmean", "segcn", "value", "log2ratio", "log2", "copynumber"),
    },
    "long": {
        "gene": (*SYMBOL_HEADINGS, "geneid", *_ENTREZ),
        "sample": SAMPLE_HEADINGS[:-1],
        "value": ("value", "expression", "beta", "betavalue", "count", "counts", "tpm", "fpkm", "rpkm"),
    },
    "antibodies": {"antibody": ("peptidetarget",), "value": ("proteinexpression",)},
}
_OPTIONAL = {"mutations": {"status": ("mutationstatus",)}, "long": {"entrez": _ENTREZ}}
# The classes of variant that leave the protein as it was.
_SILENT = {
    *("silent", "synonymous", "intron", "spliceregion", "3utr", "5utr", "3flank", "5flank", "igr"),
    *("rna", "lincrna", "targetedregion"),
}
_NOT_MUTATIONS = {"wildtype", "loh"}


def record_format(header: list[str], is_seg_file: bool = False) -> tuple[str, dict[str, int]] | None:
    """The format that has these column names, with the position of each of its fields."""
    for name, fields in _FORMATS.items():
        wanted = fields | _OPTIONAL.get(name, {})
        found = {field: find_column(header, headings) for field, headings in wanted.items()}
        columns = {field: place for field, place in found.items() if place is not None}
        if fields.keys() <= columns.keys():
            return name, columns
    if is_seg_file and len(header) >= 5:
        return "segments", dict(zip(_FORMATS["segments"], (0, 1, 2, 3, len(header) - 1), strict=True))
    return None


def check_not_records(header: list[str], journal: Journal) -> None:
    """Refuse a MAF or SEG file that lacks a column, which would otherwise pass for a matrix."""
    if find_column(header, ("variantclassification", "tumorsamplebarcode", "tumorseqallele2")) is not None:
        raise journal.error(
            "a MAF file needs the columns Hugo_Symbol, Tumor_Sample_Barcode and Variant_Classification. "
            "Add the one that is missing."
        )
    has_samples = find_column(header, SAMPLE_HEADINGS[:-1]) is not None
    if find_column(header, END_HEADINGS) and (has_samples or find_column(header, ("segmentmean", "segmean"))):
        raise journal.error("segments need the columns Sample, Chromosome, Start, End and Segment_Mean.")


def read_records(layout: Layout, name: str, columns: dict[str, int], references: References) -> Matrix:
    """The matrix of a file in the format that `record_format` found."""
    header = layout.header
    if name == "mutations" and not layout.head:  # the GDC's file of a sample without variants
        table = pd.DataFrame(columns=list(columns), dtype=object)
    else:
        # The writers of MAF and of cBioPortal's long files leave out the empty cells at a row's end.
        pad = (
            len(header) > 10 if name == "mutations" else name == "long" and columns["value"] < len(header) - 1
        )
        table = read_rows(layout, columns, pad)
    is_from_gdc = name == "segments" and heading(header[columns["sample"]]).startswith("gdcaliquot")
    return matrix_of_records(name, table, layout.journal, references, "hg38" if is_from_gdc else None)


def matrix_of_records(
    name: str, table: pd.DataFrame, journal: Journal, references: References, build: str | None = None
) -> Matrix:
    """The matrix of a table with the fields that `record_format` found."""
    if name == "antibodies":
        values = numeric(table["value"], journal)[:, None]
        sample = barcode_in(Path(journal.source).name) or Path(journal.source).stem
        return Matrix(values, table[["antibody"]], [sample], "protein", "log2", is_oriented=True)
    if len(nameless := table.index[table["sample"] == ""]):
        raise journal.error("the row names no sample. Fill it in, or get the whole file again.", nameless[0])
    if name == "segments":
        return _segment_matrix(table, journal, references, build)
    return _mutation_matrix(table, journal) if name == "mutations" else _long_matrix(table, journal)


def _is_among(cells: pd.Series, words: set[str]) -> pd.Series:
    return cells.isin([cell for cell in cells.unique() if heading(cell) in words])


def _mutation_matrix(variants: pd.DataFrame, journal: Journal) -> Matrix:
    """1 where a sample has a variant that changes the gene's protein, 0 for its other genes."""
    is_left_out = _is_among(variants["effect"], _SILENT)
    journal.add("read", f"A MAF file of {len(variants):,} variants.")
    journal.add("dropped", f"Silent and non-coding variants: {is_left_out.sum():,}.")
    if "status" in variants and (is_unmutated := _is_among(variants["status"], _NOT_MUTATIONS)).any():
        journal.add("dropped", f"Rows whose Mutation_Status is Wildtype or LOH: {is_unmutated.sum():,}.")
        is_left_out |= is_unmutated
    kept = variants.assign(value=(~is_left_out).astype(float))[~variants["gene"].isin(["", "Unknown"])]
    calls = _spread(kept.groupby(["gene", "sample"], as_index=False)[["value"]].max(), journal)
    calls = calls.reindex(columns=variants["sample"].unique()).fillna(0)
    return Matrix.of(calls[calls.any(axis=1)], "mutation")


def _segment_matrix(
    table: pd.DataFrame, journal: Journal, references: References, build: str | None
) -> Matrix:
    segments = with_positions(table.assign(value=numeric(table["value"], journal)), journal)
    genes = references.genes_for(journal, "segments", build, segments)
    check_size(len(genes) * segments["sample"].nunique(), journal)
    if np.isinf(segments["value"]).any():
        line = segments.index[np.isinf(segments["value"])][0]
        raise journal.error("the segment's value is infinite. Give a number, or NA.", line)
    means = segments_to_genes(segments.dropna(subset="value"), genes)
    if means.empty:
        raise journal.error(
            "no segment covers a gene. Give --gene-coordinates for the whole genome, with chromosomes "
            "named like 1 or chr1."
        )
    text = f"{len(segments):,} segments to {len(means):,} genes, by the mean over each."
    journal.add("converted", text, "were averaged over each gene's segments")
    values = segments["value"].dropna()
    are_copies = values.min() >= 0 and values.median() >= 1 and (values % 1 == 0).all()
    return replace(Matrix.of(means, "copy_number"), scale="copies" if are_copies else None)


def _long_matrix(table: pd.DataFrame, journal: Journal) -> Matrix:
    genes = table["gene"].mask(table["gene"] == "", table.get("entrez", ""))
    table = table[["sample"]].assign(gene=genes, value=numeric(table["value"], journal))
    table = table[genes != ""].drop_duplicates()
    if len(repeated := table[table.duplicated(["gene", "sample"])]):
        gene, sample = repeated.iloc[0][["gene", "sample"]]
        raise journal.error(f"{gene!r} has a second value for {sample!r}. Keep one.", repeated.index[0])
    if table.empty:
        raise journal.error("no row names a gene. Fill in the gene column.")
    journal.add("read", "One row for each gene and sample.")
    return Matrix.of(_spread(table, journal))


def _spread(table: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    (rows, genes), (columns, samples) = pd.factorize(table["gene"]), pd.factorize(table["sample"])
    check_size(len(genes) * len(samples), journal)
    values = np.full((len(genes), len(samples)), np.nan)
    values[rows, columns] = table["value"]
    return pd.DataFrame(values, index=genes, columns=samples, copy=False)
