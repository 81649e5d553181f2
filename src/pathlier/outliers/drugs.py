"""Marking the genes that a drug acts on."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pathlier.data.arrays import Bools, Ints
from pathlier.data.layer import name_key
from pathlier.errors import InputError, listing


def match_drug_targets(targets: pd.DataFrame | None, genes: pd.Index) -> pd.DataFrame:
    """The `gene drug` pairs of measured genes, sorted, with the genes spelled as the cohort spells them."""
    pairs: set[tuple[str, str]] = set()
    if targets is not None:
        if not isinstance(targets, pd.DataFrame) or not {"gene", "drug"} <= set(targets.columns):
            raise InputError("drug_targets must be a table with the columns 'gene' and 'drug'.")
        spelling = {name_key(gene): gene for gene in genes.tolist()}
        listed = targets[["gene", "drug"]].dropna().to_numpy().tolist()
        pairs = {(spelling[key], str(drug)) for gene, drug in listed if (key := name_key(gene)) in spelling}
        if not pairs:
            raise InputError(
                f"No drug target is a measured gene. The drug targets have {listing(targets['gene'], 3)}; "
                f"the layers have {listing(genes[:3])}. Use one kind of name in both."
            )
    return pd.DataFrame(sorted(pairs), columns=["gene", "drug"], dtype=str)


def targets_hit(membership: csr_array, genes: pd.Index, is_target: Bools, counts: Ints) -> list[str]:
    """For each direction and set, its drug targets that have a call, the most often hit first."""
    if not is_target.any():
        return [""] * (len(counts) * membership.shape[0])
    names, listed = np.array(genes, object), []
    for hit in counts * is_target:
        for members in np.split(membership.indices, membership.indptr[1:-1]):
            targets = members[hit[members] > 0]
            listed.append(", ".join(names[targets[np.argsort(-hit[targets], kind="stable")]]))
    return listed
