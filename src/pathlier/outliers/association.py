"""How scores go with the outcome, among the samples that permutations can exchange.

Scores and residuals both lose what no permutation can change (the means of strata, of layers' samples and
of paired patients) and what the covariates explain. Their product is then a partial correlation, and
permuting the residuals is Freedman and Lane's test.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pathlier.compiled import kernel, summing_kernel
from pathlier.data import Design
from pathlier.data.arrays import Floats, Ints
from pathlier.data.outcomes.base import crossed
from pathlier.data.outcomes.regression import with_bends
from pathlier.inference.adjustment import LEVEL
from pathlier.inference.permutations import distinct_permutations, permute

_DRAWS = 40


@dataclass(frozen=True, eq=False)
class Association:
    """A patient's samples with one outcome are averaged into one *specimen*. Specimens are held by block.

    Attributes:
        samples: The design's samples that are used.
        order: Their positions, sorted by block and specimen.
        specimen_starts, block_starts: Where each specimen starts in `order`, and each block among specimens.
        covariates: Specimens x columns, orthonormal and centred within blocks.
        outcome: Targets x all the design's samples: the residuals.
    """

    samples: Ints
    order: Ints
    specimen_starts: Ints
    block_starts: Ints
    covariates: Floats
    outcome: Floats

    @classmethod
    def of(cls, design: Design, blocks: Ints, outcome: Floats, samples: Ints) -> Self:
        """`blocks` is what `exchange_blocks` gives, and `outcome` what `outcome_residuals` gives."""
        specimens = crossed(blocks, design.patients, design.response.codes())[samples]
        order = np.argsort(specimens, kind="stable")
        starts = np.unique(specimens[order], return_index=True)[1]
        parts = samples, order, starts, np.unique(blocks[samples][order][starts], return_index=True)[1]
        plain = cls(*parts, np.empty((len(starts), 0), np.float32), outcome)
        vectors, sizes, _ = np.linalg.svd(plain.adjusted(design.covariates[samples].T).T, full_matrices=False)
        return cls(*parts, vectors[:, sizes > 1e-3], outcome)

    @property
    def freedom(self) -> int:
        """The degrees of freedom that are left to a score."""
        return max(len(self.specimen_starts) - len(self.block_starts) - self.covariates.shape[1], 1)

    def adjusted(self, scores: Floats) -> Floats:
        """Rows x specimens, from rows x `samples`. A missing score counts as an ordinary one: 0."""
        edges = (
            np.append(self.specimen_starts, len(self.order)),
            np.append(self.block_starts, len(self.specimen_starts)),
        )
        scores = _centred_specimens(np.ascontiguousarray(scores, np.float32), self.order, *edges)
        if self.covariates.size:
            scores -= scores @ self.covariates @ self.covariates.T
        return scores

    def residuals(self, target: int, permutations: Ints | None = None) -> Floats:
        """Specimens x permutations, each of length 1. Without permutations, one column: the observed."""
        sources = self.samples[None] if permutations is None else permutations[:, self.samples]
        return unit_rows(self.adjusted(self.outcome[target].astype(np.float32)[sources])).T


def outcome_residuals(design: Design) -> Floats:
    """Targets x samples: the outcome less its fit on the covariates, where a numeric one may bend."""
    covariates = with_bends(design.covariates)
    return np.array([target.residuals(covariates, design.strata) for target in design.response.targets])


def exchange_blocks(design: Design) -> Ints:
    """A code shared by the samples whose outcomes permutations exchange."""
    if distinct_permutations(design) * LEVEL < 2:
        # Within blocks, the reversed outcome would tie with the real one, and no p-value could pass. The
        # samples that keep their outcome, such as unpaired tumours, break that tie if they stay in view.
        return design.strata
    sources, n = permute(design, _DRAWS, seed=0), len(design)
    links = coo_array((np.ones(sources.size), (np.tile(np.arange(n), _DRAWS), sources.ravel())), shape=(n, n))
    blocks: Ints = connected_components(links, directed=False)[1]
    # A patient who keeps her several outcomes under every permutation is compared with herself.
    codes, patients = design.response.codes(), design.patients
    totals = np.array([np.bincount(patients, each) for each in np.sqrt(codes + 2.0)[sources]])
    n_outcomes = np.bincount(patients[np.unique(crossed(patients, codes), return_index=True)[1]])
    is_paired = (n_outcomes > 1) & (np.ptp(totals, axis=0) < 1e-9)
    return np.where(is_paired[patients], blocks.max() + 1 + patients, blocks)


def unit_rows(rows: Floats) -> Floats:
    """Each row at length 1, or all 0 where only rounding error is left of it."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    unit: Floats = rows / np.where(lengths > 1e-4, lengths, np.inf).astype(rows.dtype)
    return unit


@kernel
def _centred_specimens(scores: Floats, order: Ints, specimen_edges: Ints, block_edges: Ints) -> Floats:
    """Each specimen's mean less its block's, over the values that are not NaN. 0 where there is none."""
    centred = np.empty((len(scores), len(specimen_edges) - 1), np.float32)
    firsts = order[specimen_edges[:-1]].astype(np.uint32)  # unsigned, which spares a check of each index
    repeated = np.flatnonzero(specimen_edges[1:] - specimen_edges[:-1] > 1)
    for row in range(len(scores)):
        values, means = scores[row], centred[row]
        for specimen in range(len(means)):
            means[specimen] = values[firsts[specimen]]
        for each in repeated:
            means[each] = np.nanmean(values[order[specimen_edges[each] : specimen_edges[each + 1]]])
        for block in range(len(block_edges) - 1):
            _centre(means[block_edges[block] : block_edges[block + 1]])
    return centred


@summing_kernel
def _centre(values: Floats) -> None:
    total, count = 0.0, 0
    for index in range(len(values)):
        total += 0.0 if np.isnan(values[index]) else values[index]
        count += not np.isnan(values[index])
    mean = np.float32(total / max(count, 1))
    for index in range(len(values)):
        values[index] = 0 if np.isnan(values[index]) else values[index] - mean
