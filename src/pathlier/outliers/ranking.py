"""Testing the pathways and putting them in order: the part that every use of outlier analysis shares."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pathlier.data import GeneSets, GeneSetsLike
from pathlier.data.arrays import Array, Ints
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.inference.adjustment import LEVEL, false_discovery_rate, is_finding
from pathlier.outliers.calibrated import PathwayTest, judge_specificity
from pathlier.outliers.hits import in_both_directions
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.options import Rule
from pathlier.outliers.statistics import STATISTICS
from pathlier.outliers.wilcoxon import published_test


@dataclass(frozen=True, eq=False)
class Pathways:
    """The gene sets in name order, matched to the measured genes.

    Attributes:
        membership: Sets x genes.
        tested: The positions of the sets that are large enough to test.
    """

    names: pd.Index
    membership: csr_array
    tested: Ints

    @classmethod
    def match(cls, gene_sets: GeneSetsLike, data: Measurements) -> Pathways:
        sets = GeneSets.of(gene_sets)
        names = pd.Index(list(sets))
        order = names.argsort()
        membership = sets.membership(data.genes)[order]
        return cls(names[order], membership, np.flatnonzero(np.diff(membership.indptr) >= MIN_SET_SIZE))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.membership.indptr)

    def members(self, genes: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(
            {"pathway": self.names.repeat(self.sizes), "gene": genes.take(self.membership.indices)}
        )

    def table(self) -> pd.DataFrame:
        """The first columns of a table with a row for each direction and set."""
        return in_both_directions("pathway", self.names).assign(
            n_genes=np.tile(self.sizes, 2).astype(np.int64)
        )


def ranked_pathways(
    data: Measurements,
    pathways: Pathways,
    counts: Ints | None,
    test: PathwayTest | None,
    rule: Rule,
    seed: int,
) -> pd.DataFrame:
    """The p-values that `counts` and `test` allow, best row first. The index is `direction * sets + set`."""

    def column(of_tested: Array | float, otherwise: object = np.nan) -> Array:
        values = np.full((2, len(pathways.names)), otherwise, np.asarray(of_tested).dtype)
        values[:, pathways.tested] = of_tested
        return values.ravel()

    p_value = p_adjusted = p_specific = excess = p_wilcoxon = p_bonferroni = column(np.nan)
    evidence = column(np.array("counts"), "")
    if counts is not None:
        p_wilcoxon, p_bonferroni = (each.ravel() for each in published_test(counts, pathways.membership))
    if test is not None:
        chosen, specific, beyond = judge_specificity(test, data, pathways.membership[pathways.tested], seed)
        p_value, p_adjusted = column(test.p_value), column(test.p_adjusted.min(axis=0))
        p_specific, excess = column(specific), column(beyond)
        evidence = column(np.array(STATISTICS)[chosen], "")

    if rule == "bonferroni":
        significant, keys = p_bonferroni <= LEVEL, [p_wilcoxon]
    else:
        significant = is_finding(p_adjusted, p_specific)
        keys = [p_wilcoxon] if test is None else [-excess, p_adjusted]
    table = pathways.table().assign(
        p_value=p_value,
        p_adjusted=p_adjusted,
        q_value=false_discovery_rate(p_value),
        p_specific=p_specific,
        significant=significant,
        p_wilcoxon=p_wilcoxon,
        p_bonferroni=p_bonferroni,
        evidence=evidence,
        excess=excess,
    )
    return table.take(np.lexsort([*keys, ~significant]))
