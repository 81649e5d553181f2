"""Whether a pathway's genes go with the outcome, over all cohorts, more than those of decoys do."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pathlier.combine.result import STATISTICS
from pathlier.data.arrays import Floats, Ints
from pathlier.inference.decoys import n_decoys
from pathlier.inference.random_sets import gene_classes
from pathlier.inference.seeds import stream
from pathlier.io.cytobands import cytoband_codes

_RARE_CLASS = 50


def excess_over_decoys(
    tables: Sequence[pd.DataFrame], genes: pd.Index, membership: csr_array, seed: int
) -> tuple[Floats, Floats]:
    """Statistics x sets, in SDs of each set's decoys, and the same for decoy collections x statistics x sets.

    `tables` holds each cohort's `Evidence.genes` for one target. Each cohort has an equal say. A decoy takes
    genes that the same cohorts and layers measure, and copy number counts once for each cytoband of a set.
    """
    parts = np.array([[_aligned(table, genes, flag) for table in tables] for flag in (False, True)])
    classes = gene_classes(np.isnan(parts[..., 0]).reshape(-1, len(genes)))
    classes = np.where(np.bincount(classes)[classes] < _RARE_CLASS, np.bincount(classes).argmax(), classes)
    plain, copy_number = np.nansum(parts, axis=1).astype(np.float32)
    bands, by_class = cytoband_codes(genes), np.argsort(classes, kind="stable")

    def sums(names: Ints) -> Floats:
        total: Floats = membership @ plain[names]
        return total + _once_per_band(membership, bands[names]) @ copy_number[names] if has_bands else total

    has_bands, rng, shuffled = copy_number.any(), stream(seed, "combined decoys"), np.arange(len(genes))
    observed, decoys = sums(shuffled), []
    members = [by_class[classes[by_class] == code] for code in np.unique(classes)]
    for _ in range(n_decoys(membership.shape[0])):
        shuffled[by_class] = np.concatenate([rng.permutation(each) for each in members])
        decoys.append(sums(shuffled))
    mean, spread = np.mean(decoys, axis=0), np.maximum(np.std(decoys, axis=0), 1e-6)
    return ((observed - mean) / spread).T, ((decoys - mean) / spread).transpose(0, 2, 1)


def _aligned(table: pd.DataFrame, genes: pd.Index, is_copy_number: bool) -> Floats:
    """Genes x statistics, centred, so that a gene that a cohort lacks counts as a typical one."""
    own = table[table["copy_number"] == is_copy_number].set_index("gene")[list(STATISTICS)]
    return np.asarray((own - own.mean()).reindex(genes), float)


def _once_per_band(membership: csr_array, bands: Ints) -> csr_array:
    """Weights under which a set's genes of one band vary as a single gene does, if they move together."""
    sets = np.repeat(np.arange(membership.shape[0]), np.diff(membership.indptr))
    events = pd.factorize(sets * (int(bands.max()) + 1) + bands[membership.indices])[0]
    weights = (1 / np.bincount(events)[events]).astype(np.float32)
    return csr_array((weights, membership.indices, membership.indptr), shape=membership.shape)
