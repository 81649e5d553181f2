"""The three callers of Ochs et al. side by side (Figures 5, 6 and 9)."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, GeneSetsLike, Outcome, Preset, build_design
from pathlier.data.arrays import Array, Bools
from pathlier.errors import InputError
from pathlier.inference.adjustment import LEVEL
from pathlier.outliers.hits import calls_table, count_hits, find_hits, in_each_direction
from pathlier.outliers.measurements import gather
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.pathways import Pathways
from pathlier.outliers.result import COMPARED_CALLERS, DIRECTIONS, CallerComparison
from pathlier.outliers.wilcoxon import UNCALIBRATED_NOTE, published_test


def compare_callers(
    cohort: Cohort,
    contrast: Outcome | Design,
    gene_sets: GeneSetsLike,
    *,
    preset: Preset = "default",
    **options: Any,
) -> CallerComparison:
    """Run the published analysis with the fence caller, and the rank caller without and with its offsets.

    `options` are any of `OutlierOptions` that shape the calls.
    """
    if options.get("caller") is not None:
        raise InputError("compare_callers runs all three callers. Leave out the option caller.")
    chosen = OutlierOptions.resolve(preset, **options)
    data = gather(
        cohort, build_design(cohort, contrast, preset), chosen.model_copy(update={"rule": "bonferroni"})
    )
    pathways = Pathways.match(gene_sets, data.genes)
    fence = chosen.model_copy(update={"caller": "fence"})
    plain = replace(data, layers=tuple(layer.with_offset(0.0) for layer in data.layers))
    hits = find_hits(data, fence), find_hits(plain, chosen), find_hits(data, chosen)

    counts = np.array([count_hits(each, data, chosen.once_per_patient) for each in hits])
    is_top = 2 * counts > counts.max(axis=2, keepdims=True)
    tests = np.array([published_test(each, pathways.membership) for each in counts])
    p_values, is_significant = tests[:, 0], tests[:, 1] <= LEVEL

    rows = pd.MultiIndex.from_product([COMPARED_CALLERS, DIRECTIONS], names=["caller", "direction"])
    summary = rows.to_frame(index=False).assign(
        n_calls=counts.sum(axis=2).ravel(),
        max_count=counts.max(axis=2).ravel(),
        top_gene=data.genes[counts.argmax(axis=2).ravel()].where(counts.any(axis=2).ravel(), ""),
        n_top_genes=is_top.sum(axis=2).ravel(),
        n_significant=is_significant.sum(axis=2).ravel(),
    )
    genes = in_each_direction("gene", data.genes).assign(**_by_caller(count=counts, top=is_top))
    sets = pathways.table().assign(**_by_caller(p_wilcoxon=p_values, significant=is_significant))
    calls = [
        calls_table(each, data, name).iloc[:, :5] for each, name in zip(hits, COMPARED_CALLERS, strict=True)
    ]
    return CallerComparison(
        summary=summary,
        overlaps=_overlaps(genes=is_top, pathways=is_significant),
        genes=genes.sort_values("count_rank", ascending=False, kind="stable", ignore_index=True),
        pathways=sets.sort_values("p_wilcoxon_rank", kind="stable", ignore_index=True),
        calls=pd.concat(calls, ignore_index=True),
        members=pathways.members(data.genes),
        options={"preset": preset, **chosen.model_dump(exclude={"caller", "permutations", "rule"})},
        facts=data.facts(),
        notes=(*data.notes, UNCALIBRATED_NOTE),
    )


def _by_caller(**arrays: Array) -> dict[str, Array]:
    """A column for each caller, from arrays of callers x directions x anything."""
    return {
        f"{prefix}_{caller}": values.ravel()
        for prefix, array in arrays.items()
        for caller, values in zip(COMPARED_CALLERS, array, strict=True)
    }


def _overlaps(**chosen: Bools) -> pd.DataFrame:
    regions = [region for region in itertools.product((True, False), repeat=3) if any(region)]
    rows = [
        (kind, direction, *region, int(np.equal(by_caller[:, index].T, region).all(axis=1).sum()))
        for kind, by_caller in chosen.items()
        for index, direction in enumerate(DIRECTIONS)
        for region in regions
    ]
    return pd.DataFrame(rows, columns=["of", "direction", *COMPARED_CALLERS, "size"])
