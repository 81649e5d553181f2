"""Judging each row against permutations and decoys, and putting the rows in order."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pathlier.data import Design
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.inference.adjustment import LEVEL, false_discovery_rate, is_finding, null_p
from pathlier.inference.decoys import decoy_fdr, decoys_beyond
from pathlier.outliers.calibrated import PathwayTest
from pathlier.outliers.decoys import RandomGenes, decoy_statistics
from pathlier.outliers.options import Rule
from pathlier.outliers.pathways import Pathways
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.result import DIRECTIONS, ROW_DIRECTIONS
from pathlier.outliers.statistics import DIRECTION, EVIDENCE
from pathlier.outliers.wilcoxon import published_test
from pathlier.parallel import Jobs


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Targets x directions x sets, unless stated.

    Attributes:
        statistic: The one that speaks for the row. It must pass both tests, so that a shift that any set
            shows lends nothing to a chance burden: of those that pass the permutation test it is the one
            with most excess, and otherwise the one with most excess that permutations also give.
        decoys_beyond: How many rows of a decoy collection pass and have as much excess.
        part_excess: Targets x parts x sets.
    """

    statistic: Ints
    p_value: Floats
    p_adjusted: Floats
    p_specific: Floats
    excess: Floats
    decoys_beyond: Floats
    part_excess: Floats
    random_genes: tuple[RandomGenes, ...]

    @classmethod
    def of(
        cls, profiles: Profiles, test: PathwayTest, rule: Rule, n_decoys: int, seed: int, jobs: Jobs
    ) -> Self:
        directions = [np.flatnonzero(each == DIRECTION) for each in range(len(row_directions(rule)))]
        random_genes = tuple(RandomGenes.of(profiles, test, each) for each in range(profiles.n_targets))
        rows, part_excess, passing = [], [], []
        for genes, z, p_value in zip(random_genes, test.z, test.p_value, strict=True):
            standing = genes.real()
            part_excess.append(standing.excess[..., 0])
            excess = genes.statistics(standing)[0][..., 0].astype(float)
            p_adjusted = np.maximum(test.family.p_adjusted(z.astype(float)), p_value[DIRECTION])
            merit = np.where(p_adjusted <= LEVEL, 1e6 + excess, np.minimum(excess, z))
            chosen = np.array([own[merit[own].argmax(axis=0)] for own in directions])
            excess = np.take_along_axis(excess, chosen, axis=0)

            decoy_excess, decoy_z = decoy_statistics(genes, n_decoys, seed, jobs)
            p_specific = null_p(excess, decoy_excess.max(axis=0).ravel())
            decoy_excess[~_passes(test, decoy_z)] = -np.inf
            best = np.array([decoy_excess[own].max(axis=0) for own in directions])
            passing.append(best[np.isfinite(best)])
            p_adjusted = np.array([p_adjusted[own].min(axis=0) for own in directions])
            rows.append([chosen, p_value[: len(chosen)], p_adjusted, p_specific, excess])
        chosen, p_value, p_adjusted, p_specific, excess = np.array(rows).swapaxes(0, 1)
        beyond = decoys_beyond(excess, np.concatenate(passing), n_decoys)
        figures = p_value, p_adjusted, p_specific, excess, beyond
        return cls(chosen.astype(np.intp), *figures, np.array(part_excess), random_genes)


def _promise(verdicts: Verdicts) -> Floats:
    """The order of the rows that are no findings: by how far their genes move, whichever way.

    That is a mixed row's excess, and the set's row with the least p-value goes just ahead of it. A signed
    excess counts half, because correlated genes inflate it far more than an unsigned one.
    """
    promise, movement = verdicts.excess / 2, verdicts.excess[:, 2:]
    promise[:, 2:] = movement
    is_best = verdicts.p_value == verdicts.p_value.min(axis=1, keepdims=True)
    return np.where(is_best, np.maximum(promise, movement + 1e-9), promise).ravel()


def row_directions(rule: Rule) -> tuple[str, ...]:
    return DIRECTIONS if rule == "bonferroni" else ROW_DIRECTIONS


def ranked_pathways(
    design: Design, pathways: Pathways, counts: Ints | None, verdicts: Verdicts | None, rule: Rule
) -> pd.DataFrame:
    """The tested rows, best first, with the figures that the cases' `counts` and the `verdicts` allow.

    The index is each row's place in a raveled array of targets x directions x sets.
    """
    directions = DIRECTIONS if verdicts is None else row_directions(rule)
    table = by_target(design, [pathways.table(directions)] * len(design.response.targets))
    published = np.full((2, len(table)), np.nan)
    if counts is not None and design.has_controls:
        published[:, : 2 * len(pathways.names)] = np.reshape(
            published_test(counts, pathways.membership), (2, -1)
        )
    p_value = p_adjusted = p_specific = q_specific = excess = np.full(len(table), np.nan)
    if verdicts is not None:
        figures = (
            verdicts.p_value,
            verdicts.p_adjusted,
            verdicts.p_specific,
            verdicts.excess,
        )
        p_value, p_adjusted, p_specific, excess = (each.ravel() for each in figures)
        q_specific = decoy_fdr(excess, p_adjusted <= LEVEL, verdicts.decoys_beyond.ravel())

    is_published = rule == "bonferroni"
    significant = published[1] <= LEVEL if is_published else is_finding(p_adjusted, q_specific)
    table = table.assign(
        p_value=p_value,
        p_adjusted=p_adjusted,
        q_value=false_discovery_rate(p_value),
        p_specific=p_specific,
        significant=significant,
        p_wilcoxon=published[0],
        p_bonferroni=published[1],
        q_specific=q_specific,
        evidence="counts" if verdicts is None else EVIDENCE[verdicts.statistic.ravel()],
        excess=excess,
    )
    order = published[0]
    if verdicts is not None and not is_published:
        order = -np.where(significant, excess, _promise(verdicts))
    return table.take(np.lexsort([order, ~significant]))


def by_target(design: Design, tables: list[pd.DataFrame]) -> pd.DataFrame:
    """A table for each target as one. With several targets, a second column `class` names them."""
    table, names = pd.concat(tables, ignore_index=True), [target.name for target in design.response.targets]
    if len(names) > 1:
        table.insert(1, "class", pd.Index(names).repeat([len(each) for each in tables]))
    return table


def _passes(test: PathwayTest, z: Floats) -> Bools:
    """Which statistics (7 x ...) pass the permutation test. Each has a bar, which a grid finds quickly."""
    grid = np.geomspace(1, 100, 2000)
    is_passed = test.family.p_adjusted(np.tile(grid, (len(z), 1))) <= LEVEL
    bars = np.where(is_passed.any(axis=1), grid[is_passed.argmax(axis=1)], np.inf)
    passes: Bools = z >= bars[:, None, None]
    return passes
