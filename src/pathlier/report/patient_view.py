"""What the page needs to show a patient, as compact JSON values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathlier.outliers.result import DIRECTIONS
from pathlier.plots.palette import layer_colours
from pathlier.plots.selection import follows_paper, leading_rows
from pathlier.plots.wording import layer_label, percent, split_pathway
from pathlier.report.content import ReportContent

if TYPE_CHECKING:
    pass

MOST_CALLS = 1_500_000  # about 4 MB of the page


_MOVES = {"up": ("high", "low"), "down": ("low", "high"), "either": ("altered", "altered")}


def patient_data(content: ReportContent) -> dict[str, Any] | None:
    """The cases, and their calls in the detailed pathways and in drug targets.

    A call is the number `(gene * layers + layer) * 2 + direction`. Each case's calls are sorted and given
    as differences, which are short. `members` holds each detail's genes, or None past `MOST_CALLS`.
    """
    if (outliers := content.outliers) is None:
        return None
    details = [
        {
            "pathway": row["pathway"],
            "direction": row["direction"],
            "title": split_pathway(row["pathway"])[0],
            "isFinding": row["significant"],
            "inControls": f"{percent(row['controls_hit'])} of controls are hit too",
        }
        for row in leading_rows(outliers.pathways).head(100).to_dict("records")
    ]
    layers, cases = outliers.facts["layers"], pd.Index(outliers.facts["cases"])
    drugs = outliers.drug_targets.groupby("gene")["drug"].agg(list).to_dict()
    calls = outliers.calls
    gene_codes, called_genes = pd.factorize(calls["gene"])
    calls_of = dict(zip(called_genes.tolist(), np.bincount(gene_codes).tolist(), strict=True))
    members = outliers.members[outliers.members["pathway"].isin([each["pathway"] for each in details])]
    genes_of = members.groupby("pathway")["gene"].agg(list).to_dict()
    gene_lists = [genes_of.get(each["pathway"], []) for each in details]
    # Drug targets yield only to the best pathway, since a missing one could mislead a reader most.
    genes, kept = _within_budget([*gene_lists[:1], list(drugs), *gene_lists[1:]], calls_of)
    has_drugs = kept.pop(1)

    gene = genes.get_indexer(called_genes)[gene_codes]
    calls, gene = calls[gene >= 0], gene[gene >= 0]
    codes = (gene * len(layers) + pd.Index(layers).get_indexer(pd.Index(calls["layer"]))) * 2
    codes += pd.Index(DIRECTIONS).get_indexer(pd.Index(calls["direction"]))
    case = cases.get_indexer(pd.Index(calls["sample"]))
    by_case = np.split(
        codes[np.lexsort((codes, case))], np.bincount(case, minlength=len(cases)).cumsum()[:-1]
    )

    samples = content.cohort.samples.set_index("sample").loc[cases]
    return {
        "details": details,
        "paper": follows_paper(outliers),
        "cases": cases.tolist(),
        "patients": samples["patient"].tolist(),
        "layers": [
            {
                "name": name,
                "label": layer_label(name),
                "colour": colour,
                "moves": _MOVES[layers[name]["direction"]],
                "lacking": np.flatnonzero(~samples[f"has_{name}"].to_numpy()).tolist(),
            }
            for name, colour in layer_colours(layers).items()
        ],
        "genes": genes.tolist(),
        "drugs": [drugs.get(name, []) for name in genes] if drugs else None,
        "hasAllDrugs": has_drugs,
        "members": [
            genes.get_indexer(pd.Index(names)).tolist() if is_kept else None
            for names, is_kept in zip(gene_lists, kept, strict=True)
        ],
        "calls": [np.diff(each, prepend=0).tolist() for each in by_case],
        "nFindings": int(leading_rows(outliers.pathways)["significant"].sum()),
    }


def _within_budget(gene_lists: list[list[str]], calls_of: dict[str, int]) -> tuple[pd.Index, list[bool]]:
    """The genes of as many lists as fit, and whether each list does."""
    genes: dict[str, None] = {}
    kept, total = [], 0
    for names in gene_lists:
        more = sum(calls_of.get(name, 0) for name in names if name not in genes)
        kept.append(total + more <= MOST_CALLS)
        if kept[-1]:
            genes |= dict.fromkeys(names)
            total += more
    return pd.Index(sorted(genes), dtype=object), kept
