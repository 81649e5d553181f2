"""How much the published analysis depends on its offsets (equation 11 and Figure 7 of Ochs et al.)."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, GeneSetsLike, Outcome, Preset, build_design
from pathlier.data.arrays import Floats, Ints
from pathlier.errors import InputError
from pathlier.inference.adjustment import LEVEL
from pathlier.outliers.hits import Hits, count_hits, in_each_direction, layer_hits
from pathlier.outliers.measurements import Measurements, gather, require_layers
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.pathways import Pathways
from pathlier.outliers.result import DIRECTIONS, OffsetSweep
from pathlier.outliers.wilcoxon import UNCALIBRATED_NOTE, published_test
from pathlier.parallel import Jobs, run_chunks, thread_count
from pathlier.scores.scale import LayerScale

MAX_SETTINGS = 1000

_PAPER_GRID = {
    "expression": (0.0, 1.0, 2.0, 3.0, 4.0),
    "methylation": (0.0, 0.1, 0.2, 0.4, 0.75),
    "copy_number": (0.0, 0.5, 1.0, 2.0),
}


def offset_sweep(
    cohort: Cohort,
    contrast: Outcome | Design,
    gene_sets: GeneSetsLike,
    *,
    grid: Mapping[str, Iterable[float]] | None = None,
    preset: Preset = "default",
    jobs: Jobs = None,
    **options: Any,
) -> OffsetSweep:
    """Run the rank caller and the published set test under every combination of offsets.

    Args:
        grid: The offsets to try, by layer. A layer that it leaves out keeps its one offset. By default,
            equation 11's values, and 0, 1 and 2 times the offset for other kinds of layer.
        options: Any of `OutlierOptions` that shapes the calls.
    """
    chosen = OutlierOptions.resolve(preset, **options)
    if chosen.caller != "rank":
        raise InputError("The fence caller has no offsets to sweep. Leave the caller as 'rank'.")
    require_layers(cohort, grid or {}, "grid")
    # The offsets of a grid are in each layer's own unit.
    published = chosen.model_copy(update={"rule": "bonferroni", "common_copy_unit": False})
    data = gather(cohort, build_design(cohort, contrast, preset), published)
    pathways = Pathways.match(gene_sets, data.genes).tested
    layers = list(data.facts()["layers"])
    axes = {name: _offsets_to_try(data.layers[data.layer_names.index(name)].scale, grid) for name in layers}
    if (n_settings := math.prod(map(len, axes.values()))) > MAX_SETTINGS:
        raise InputError(
            f"The grid has {n_settings:,} settings, and the limit is {MAX_SETTINGS:,}. Try fewer offsets."
        )

    wanted = [(name, offset) for name, offsets in axes.items() for offset in offsets]
    found = run_chunks(_case_hits, (data, chosen), wanted, jobs=thread_count(jobs), label="Offset sweep")
    settings = list(itertools.product(*axes.values()))
    counts = _count_settings(dict(zip(wanted, found, strict=True)), layers, settings, data, chosen)
    tests = np.array([published_test(each, pathways.membership) for each in counts])
    p_values, is_significant = tests[:, 0], tests[:, 1] <= LEVEL

    labels = pd.Index([", ".join(f"{offset:.15g}" for offset in setting) for setting in settings])
    table = pd.DataFrame(settings, columns=[f"offset_{name}" for name in layers])
    table.insert(0, "setting", labels)
    summary = in_each_direction("pathway", pathways.names).assign(
        share_significant=is_significant.mean(axis=0).ravel(),
        p_median=np.median(p_values, axis=0).ravel(),
        p_max=p_values.max(axis=0).ravel(),
    )
    return OffsetSweep(
        settings=table.assign(n_calls=counts.sum(axis=(1, 2)), n_significant=is_significant.sum(axis=(1, 2))),
        correlations=_correlations_table(labels, counts, p_values),
        pathways=summary.sort_values("p_median", kind="stable", ignore_index=True),
        options={"preset": preset, "grid": axes, **chosen.model_dump(exclude={"permutations", "rule"})},
        facts={"layers": layers},
        notes=(*data.notes, UNCALIBRATED_NOTE),
    )


def _offsets_to_try(scale: LayerScale, grid: Mapping[str, Iterable[float]] | None) -> list[float]:
    name = scale.name
    if grid is None:
        given: Iterable[float] = _PAPER_GRID.get(scale.kind, (0, scale.offset, 2 * scale.offset))
    else:
        given = grid.get(name, [scale.offset])
    offsets = [
        OutlierOptions.resolve(offsets={name: offset}).offsets[name]
        for offset in (given if isinstance(given, Iterable) and not isinstance(given, str) else [given])
    ]
    if not offsets:
        raise InputError(f"The grid has no offset for layer {name!r}. Give at least one, or leave it out.")
    return list(dict.fromkeys(offsets))


def _case_hits(shared: tuple[Measurements, OutlierOptions], wanted: tuple[str, float]) -> Hits:
    data, options = shared
    index = data.layer_names.index(wanted[0])
    hits = layer_hits(data, index, data.layers[index].with_offset(wanted[1]), options)
    return hits.take(data.design.is_case[hits.sample])


def _count_settings(
    hits: dict[tuple[str, float], Hits],
    layers: list[str],
    settings: list[tuple[float, ...]],
    data: Measurements,
    options: OutlierOptions,
) -> Ints:
    """Settings x directions x genes."""
    keys = [list(zip(layers, setting, strict=True)) for setting in settings]
    if options.once_per_patient:
        return np.array([count_hits(Hits.joined(hits[key] for key in each), data, True) for each in keys])
    counts = {key: count_hits(found, data, False) for key, found in hits.items()}
    return np.array([sum(counts[key] for key in each) for each in keys])


def _correlations_table(labels: pd.Index, counts: Ints, p_values: Floats) -> pd.DataFrame:
    pairs = pd.MultiIndex.from_product([DIRECTIONS, labels, labels], names=["direction", "setting", "other"])
    return pairs.to_frame(index=False).assign(counts=_correlations(counts), p_values=_correlations(p_values))


def _correlations(values: Floats | Ints) -> Floats:
    """From settings x directions x anything, directions x settings x settings, raveled."""
    centred = (values - values.mean(axis=2, keepdims=True)).transpose(1, 0, 2)
    lengths = np.linalg.norm(centred, axis=2, keepdims=True)
    unit = centred / np.where(lengths > 0, lengths, np.nan)
    correlations: Floats = np.clip(unit @ unit.transpose(0, 2, 1), -1, 1).ravel()
    return correlations
