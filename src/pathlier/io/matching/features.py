"""From the rows of a matrix to genes."""

import numpy as np
import pandas as pd

from pathlier.data import Layer
from pathlier.data.arrays import Floats, Ints
from pathlier.errors import listing
from pathlier.io.formats.probe_maps import ProbeMap, map_beside_values, read_probe_map
from pathlier.io.gene_names import are_gene_ids, genes_of_rows, plain_name
from pathlier.io.journal import Journal
from pathlier.io.references import References
from pathlier.io.tables.columns import SYMBOL_HEADINGS
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.table import find_column, heading
from pathlier.prepare.collapse import Rule, collapse
from pathlier.prepare.genome import downstream_genes, genes_over_probes

_RULES = {
    "variance": "keeping the one with the highest variance",
    "mean": "keeping the one with the highest mean",
    "average": "averaged",
}


def gene_layer(name: str, matrix: Matrix, journal: Journal, references: References) -> Layer:
    """One row for each gene. A matrix of probes is kept in the layer, for the biomarker."""
    probe_map = _probe_map(name, matrix, journal, references)
    if probe_map and not _names_genes(matrix, probe_map):
        return _layer_of_probes(name, matrix, probe_map, journal, references)
    rows, names = _logged_genes(_gene_names(matrix, probe_map), journal)
    symbols = references.symbols.logged(names, journal)
    values, genes = _one_row_each(matrix, rows, symbols, references.options.collapse, journal)
    return Layer(name, values, genes, pd.Index(matrix.columns), matrix.kind)


def _probe_map(name: str, matrix: Matrix, journal: Journal, references: References) -> ProbeMap | None:
    if path := references.options.probe_maps.get(name):
        probe_map = read_probe_map(path)
        references.journals.append(probe_map.journal)
        return probe_map
    if heading(matrix.labels.columns[0]) in SYMBOL_HEADINGS and not are_gene_ids(matrix.rows):
        return None
    beside = map_beside_values(matrix.labels, journal)
    is_placed = matrix.kind in ("methylation", "copy_number") and references.options.gene_coordinates
    return beside if beside.has_genes or (beside.has_positions and is_placed) else None


def _names_genes(matrix: Matrix, probe_map: ProbeMap) -> bool:
    """Whether the map only renames rows that are genes already, such as Ensembl IDs."""
    rows = matrix.rows
    # Some arrays number their probes, so only the heading tells those from Entrez IDs.
    is_numbered = rows[0].isdigit() and not any(
        word in heading(matrix.labels.columns[0]) for word in ("gene", "entrez")
    )
    is_described = probe_map.has_genes and probe_map.table["gene"].tolist() == rows
    return is_described or (probe_map.has_genes and are_gene_ids(rows) and not is_numbered)


def _gene_names(matrix: Matrix, probe_map: ProbeMap | None) -> list[str]:
    """The mapped symbol of each row, or else its own name, or else its Entrez ID."""
    names = matrix.rows
    if probe_map:
        last_row = {plain_name(name): row for row, name in enumerate(names)}
        mapped = probe_map.genes(names)[::-1].to_dict()
        names = [mapped.get(last_row[plain_name(name)], plain_name(name)) for name in names]
    if place := find_column(matrix.labels.columns, ("entrezgeneid", "entrezid")):
        names = [
            name or f"?|{entrez}" * bool(entrez)
            for name, entrez in zip(names, matrix.label(place), strict=True)
        ]
    return names


def _logged_genes(names: list[str], journal: Journal) -> tuple[list[int], list[str]]:
    rows, genes = genes_of_rows(names)
    split = dict.fromkeys(names[row] for row, gene in zip(rows, genes, strict=True) if names[row] != gene)
    journal.count("converted", "Protein groups and antibodies, named by their genes", split)
    spare = [names[row] for row in sorted(set(range(len(names))) - set(rows))]
    journal.count("dropped", "Groups whose genes all have rows of their own", spare, "features")
    return rows, genes


def _one_row_each(
    matrix: Matrix, places: list[int], names: list[str], rule: Rule, journal: Journal
) -> tuple[Floats, pd.Index]:
    """One row for each name, where `places` gives the row of each."""
    rows = np.array([row for row, name in zip(places, names, strict=True) if name], dtype=np.intp)
    if not len(rows):
        raise journal.error("no row has a name. Give a first column of gene names, or --id-column.")
    nameless = matrix.labels.index[sorted(set(places) - set(rows.tolist()))]
    journal.count("dropped", "Rows with no name", [f"row {row}" for row in nameless], "features")
    groups, distinct = _despite_case([name for name in names if name])
    if len(distinct) == len(rows) and np.array_equal(rows, np.arange(len(matrix.values))):
        return np.ascontiguousarray(matrix.values), distinct
    rule = "average" if matrix.kind == "mutation" else rule
    repeated = distinct[np.bincount(groups) > 1]
    journal.count("matched", f"Names with several rows, {_RULES[rule]}", repeated)
    values = collapse(matrix.values, rows, groups, rule, matrix.values.dtype)
    return np.ceil(values) if matrix.kind == "mutation" else values, distinct


def _layer_of_probes(
    name: str, matrix: Matrix, probe_map: ProbeMap, journal: Journal, references: References
) -> Layer:
    samples = pd.Index(matrix.columns)
    values, probes = _one_row_each(
        matrix, list(range(len(matrix.values))), matrix.rows, references.options.collapse, journal
    )
    genes, rule, basis = _genes_of_probes(probes.tolist(), probe_map, matrix.kind, references)
    if genes.empty:
        raise journal.error(
            f"no probe has a gene in {probe_map.journal.source}. The layer has {listing(probes, 3)}, and the "
            f"map has {listing(probe_map.table['probe'], 3)}. Give --probe-map {name}=FILE for this platform."
        )
    codes, spellings = pd.factorize(genes)
    symbol_groups, symbols = _despite_case(references.symbols.logged(spellings.tolist(), probe_map.journal))
    pairs = pd.DataFrame({"row": genes.index, "gene": symbol_groups[codes]}).drop_duplicates()
    rows, groups = pairs["row"].to_numpy(), pairs["gene"].to_numpy()
    text = f"{len(set(rows)):,} probes to {len(symbols):,} genes by {basis}, {_RULES[rule]}."
    chosen = (
        "averaged over each gene's probes"
        if rule == "average"
        else f"taken from each gene's probe with the highest {rule}"
    )
    journal.add("converted", text, f"were {chosen}")
    journal.count("dropped", "Probes with no gene", probes.delete(np.unique(rows)), "features")
    return Layer(
        name,
        collapse(values, rows, groups, rule),
        symbols,
        samples,
        matrix.kind,
        probes=Layer(name, values, probes, samples, matrix.kind),
        probe_genes=pd.Series(symbols[groups], index=probes[rows]),
    )


def _genes_of_probes(
    probes: list[str], probe_map: ProbeMap, kind: str, references: References
) -> tuple[pd.Series, Rule, str]:
    """Each probe's genes by row number, the rule for a gene's probes, and words for the log."""
    options = references.options
    rule: Rule = "average" if kind == "copy_number" else options.collapse
    if probe_map.has_genes and not (probe_map.has_positions and options.probes_by == "position"):
        return probe_map.genes(probes), rule, "the map's names"
    genes = references.genes_for(probe_map.journal, "probes with positions")
    if kind != "methylation":
        return genes_over_probes(probe_map.positions(probes), genes), rule, "the genes' spans"
    if not genes["strand"].isin(["+", "-"]).any():
        raise Journal(options.gene_coordinates).error(
            "the genes have no strand, so downstream has no meaning. Give a file with strands."
        )
    return downstream_genes(probe_map.positions(probes), genes), rule, "the nearest downstream gene"


def _despite_case(names: list[str]) -> tuple[Ints, pd.Index]:
    """A number for each name, shared despite case, and the first spelling of each number."""
    groups = pd.factorize(np.array([name.upper() for name in names], dtype=object))[0]
    return groups, pd.Index(names)[np.unique(groups, return_index=True)[1]]
