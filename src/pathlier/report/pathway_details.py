"""All that the page needs to list every pathway and to open any of them."""

import json
from typing import NamedTuple

import pandas as pd

from pathlier.plots.wording import printable, split_pathway
from pathlier.report.content import ReportContent
from pathlier.report.evidence import EvidenceText
from pathlier.report.findings import row_address
from pathlier.report.gene_maps import gene_maps
from pathlier.report.page_tables import gene_table, pathway_table
from pathlier.report.pathway_rows import pathway_rows
from pathlier.report.score_plots import outcome_data, packed_scores
from pathlier.report.writer import packed


class PathwayData(NamedTuple):
    """`packed` is for the page's script, and `glossary` says what each column on show means."""

    packed: dict[str, str]
    glossary: dict[str, str]


def pathway_data(content: ReportContent) -> PathwayData | None:
    """`details` has an entry for each row of the table. Its `set` is a place in `members`."""
    if not (rows := pathway_rows(content)):
        return None
    evidence, members = EvidenceText(content), _members(content)
    sets = {name: place for place, name in enumerate(dict.fromkeys(row.pathway for row in rows))}
    codes, gene_names = pd.factorize(members["gene"])
    genes_of = {name: codes[at].tolist() for name, at in members.groupby("pathway").indices.items()}
    scores, maps = packed_scores(content, rows), gene_maps(content, rows)
    places = {row: place for place, row in enumerate(rows)}
    has_collections = len({split_pathway(name)[1] for name in sets}) > 1
    details = [
        {
            **row_address(row),
            "title": printable(split_pathway(row.pathway)[0]),
            "collection": split_pathway(row.pathway)[1] if has_collections else "",
            "set": sets[row.pathway],
            "isFinding": row.is_finding,
            "leader": None if row.leader is None else places[row.leader],
            "movement": evidence.hedged_movement(row),
            "marks": evidence.marks(row),
            "evidence": evidence.paragraphs(row),
            "score": score,
            "map": map_rows,
        }
        for row, score, map_rows in zip(rows, scores.scales, maps.rows, strict=True)
    ]
    table = pathway_table(evidence, rows)
    tables = {
        "pathways": table,
        "details": details,
        "genes": None if content.outliers is None else gene_table(content.outliers),
        "geneNames": gene_names.tolist(),
        "members": [genes_of.get(name, []) for name in sets],
        "outcome": outcome_data(content),
        "map": maps.description,
    }
    text = json.dumps(tables, separators=(",", ":"), allow_nan=False)
    parts = {"tables": text.encode(), "scores": scores.codes, "cells": maps.cells.tobytes()}
    return PathwayData(
        {name: packed(part) for name, part in parts.items()},
        {column["label"]: column["meaning"] for column in table["columns"] if column["meaning"]},
    )


def _members(content: ReportContent) -> pd.DataFrame:
    if content.outliers is not None:
        return content.outliers.members
    sets = {} if content.patients is None else content.patients.gene_sets
    return pd.DataFrame([(name, gene) for name in sets for gene in sets[name]], columns=["pathway", "gene"])
