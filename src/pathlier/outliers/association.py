"""How scores go with the outcome, among the samples that permutations can exchange.

Scores and residuals both lose what no permutation can change (the means of strata, of layers' samples and
of paired patients) and what the covariates explain. Their product is then a partial correlation, and
permuting the residuals is Freedman and Lane's test.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pathlier.data import Design
from pathlier.data.arrays import Floats, Ints
from pathlier.data.outcomes.base import crossed
from pathlier.inference.permutations import permute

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
    def of(cls, design: Design, blocks: Ints, samples: Ints) -> Self:
        """`blocks` is what `exchange_blocks` gives."""
        specimens = crossed(blocks, design.patients, design.response.codes())[samples]
        order = np.argsort(specimens, kind="stable")
        starts = np.unique(specimens[order], return_index=True)[1]
        parts = samples, order, starts, np.unique(blocks[samples][order][starts], return_index=True)[1]
        plain = cls(*parts, np.empty((len(starts), 0), np.float32), design.residuals)
        vectors, sizes, _ = np.linalg.svd(plain.adjusted(design.covariates[samples].T).T, full_matrices=False)
        return cls(*parts, vectors[:, sizes > 1e-3], design.residuals)

    @property
    def freedom(self) -> int:
        """The degrees of freedom that are left to a score."""
        return max(len(self.specimen_starts) - len(self.block_starts) - self.covariates.shape[1], 1)

    def adjusted(self, scores: Floats) -> Floats:
        """Rows x specimens, from rows x `samples`. A missing score counts as an ordinary one: 0."""
        scores = scores.astype(np.float32, copy=False).take(self.order, axis=1)
        if len(self.specimen_starts) < len(self.order):
            scores = _means(scores, self.specimen_starts)
        sizes = np.diff(self.block_starts, append=scores.shape[1])
        scores -= _means(scores, self.block_starts).repeat(sizes, axis=1)
        np.copyto(scores, 0, where=np.isnan(scores))
        if self.covariates.size:
            scores -= scores @ self.covariates @ self.covariates.T
        return scores

    def residuals(self, target: int, permutations: Ints | None = None) -> Floats:
        """Specimens x permutations, each of length 1. Without permutations, one column: the observed."""
        sources = self.samples[None] if permutations is None else permutations[:, self.samples]
        return unit_rows(self.adjusted(self.outcome[target].astype(np.float32)[sources])).T


def exchange_blocks(design: Design) -> Ints:
    """A code shared by the samples whose outcomes permutations exchange."""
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


def _means(values: Floats, starts: Ints) -> Floats:
    """The mean of each run of columns, over the values that are not NaN."""
    is_missing = np.isnan(values)
    if is_missing.any():
        values, counts = np.where(is_missing, 0, values), np.add.reduceat(~is_missing, starts, 1, np.int32)
    else:
        counts = np.diff(starts, append=values.shape[1])
    means: Floats = np.add.reduceat(values, starts, 1) / np.where(counts, counts, np.nan).astype(np.float32)
    return means
