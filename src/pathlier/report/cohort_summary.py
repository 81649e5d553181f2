"""The little of a cohort that a report needs, so that it can be redrawn without the input files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathlier.data import (
    Cohort,
    Design,
    GeneSets,
    GeneSetsLike,
    Layer,
    LogEntry,
    Outcome,
    Result,
    build_design,
)
from pathlier.data.selection import patient_ids
from pathlier.plots.selection import layer_values, matching, most_variable, stratum_names

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import CallerComparison, OutlierResult

_OVERLAPS_CHECKED = 3
_FEWEST_SHARED = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CohortSummary(Result):
    """Who was compared, what reading did, and the values behind the figures.

    Attributes:
        samples: The samples compared: `sample patient`, the outcome's columns, `stratum has_<layer>`.
        layers: `layer kind genes samples used`, and for two groups `cases controls`. A layer with too few
            samples is not `used`.
        log: What reading understood, matched and dropped: `source action text`.
        features: `layer feature`: the few genes that the figures show.
        values: A row for each of `samples`, and a column for each of `features`, named by its row number.
        facts: `outcome`, `n_sets`, for two groups `case_name` and `control_name`, and
            the subjects of two figures, or None:
            `heatmap` (`pathway`, `layer`, `genes`) and `gene` (`gene`, `direction`).
            `overlaps`: for the best graph findings, a better `pathway` and how many `genes` they share.
    """

    samples: pd.DataFrame
    layers: pd.DataFrame
    log: pd.DataFrame
    features: pd.DataFrame
    values: pd.DataFrame

    def layer_names(self) -> list[str]:
        return list(self.layers.loc[self.layers["used"], "layer"])


def summarise_cohort(
    cohort: Cohort,
    outcome: Outcome | Design,
    gene_sets: GeneSetsLike,
    *,
    outliers: OutlierResult | None = None,
    graph: GraphResult | None = None,
    biomarker: BiomarkerResult | None = None,
    comparison: CallerComparison | None = None,
) -> CohortSummary:
    """Keep the samples, the reading log, and the values of the genes that these results' figures show."""
    design, sets = build_design(cohort, outcome), GeneSets.of(gene_sets)
    heatmap = _heatmap_subject(cohort, design, sets, outliers, graph, biomarker)
    gene = None if outliers is None else _gene_subject(outliers)
    profiled = [gene["gene"]] if gene else []
    profiled += [] if comparison is None else comparison.summary["top_gene"].dropna().tolist()

    kept = {}
    for name in design.layers:
        layer, genes = cohort.layers[name], profiled
        if heatmap and heatmap["layer"] == name:
            genes = [*genes, *most_variable(layer_values(layer, heatmap["genes"], design.samples)).index]
        kept[name] = layer_values(layer, genes, design.samples)
    values = np.concatenate([frame.to_numpy() for frame in kept.values()]).T

    samples = {
        "sample": design.samples,
        "patient": patient_ids(cohort, design.outcome).loc[design.samples].tolist(),
        **design.response.table(),
        "stratum": stratum_names(cohort, design).tolist(),
    }
    samples |= {f"has_{name}": has for name, has in zip(design.layers, design.measured, strict=True)}
    features = [(name, gene) for name, frame in kept.items() for gene in frame.index]
    return CohortSummary(
        samples=pd.DataFrame(samples),
        layers=pd.DataFrame([_layer_row(layer, design) for layer in cohort.layers.values()]),
        log=pd.DataFrame([*cohort.log, *sets.log], columns=list(LogEntry._fields)).iloc[:, :3],
        features=pd.DataFrame(features, columns=["layer", "feature"]),
        values=pd.DataFrame(values, columns=[str(row) for row in range(len(features))]),
        facts={
            "outcome": design.facts(),
            **(_group_names(design) if design.has_controls else {}),
            "n_sets": len(sets),
            "overlaps": {} if graph is None else _overlaps(graph, sets, cohort.genes.tolist()),
            "heatmap": heatmap,
            "gene": gene,
        },
        notes=design.notes,
    )


def _group_names(design: Design) -> dict[str, str]:
    return {"case_name": design.case_name, "control_name": design.control_name}


def _layer_row(layer: Layer, design: Design) -> dict[str, Any]:
    used = layer.name in design.layers
    has = design.measured[design.layers.index(layer.name)] if used else design.samples.isin(layer.samples)
    groups = {"cases": design.is_case, "controls": ~design.is_case} if design.has_controls else {}
    return {
        "layer": layer.name,
        "kind": layer.kind,
        "genes": len(layer.features),
        "samples": int(has.sum()),
        **{name: int(has[rows].sum()) for name, rows in groups.items()},
        "used": used,
    }


def _heatmap_subject(
    cohort: Cohort,
    design: Design,
    sets: GeneSets,
    outliers: OutlierResult | None,
    graph: GraphResult | None,
    biomarker: BiomarkerResult | None,
) -> dict[str, Any] | None:
    """The best pathway, in the layer that tells most."""
    choices = []
    if outliers is not None:
        best = outliers.pathways.iloc[0]
        choices.append((best["pathway"], best["driver_layers"].split(", ")[0]))
    if graph is not None:
        best = graph.pathways.iloc[0]
        choices.append((best["pathway"], best["best_layer"]))
    if biomarker is not None:
        choices.append((biomarker.facts["pathway"], biomarker.facts["layer"]))
    for pathway, preferred in choices:
        for name in sorted(design.layers, key=lambda name: name != preferred):
            genes = matching(cohort.genes.tolist(), sets.get(pathway, ()))
            if not most_variable(layer_values(cohort.layers[name], genes, design.samples)).empty:
                return {"pathway": pathway, "layer": name, "genes": genes}
    return None


def _overlaps(graph: GraphResult, sets: GeneSets, measured: list[str]) -> dict[str, dict[str, Any]]:
    """A few genes in common with a strong pathway can make another one predict."""
    found = graph.pathways.loc[graph.pathways["significant"], "pathway"].head(_OVERLAPS_CHECKED).tolist()
    genes = [set(matching(measured, sets[name])) for name in found]
    overlaps = {}
    for place in range(1, len(found)):
        shared = [len(genes[place] & better) for better in genes[:place]]
        if max(shared) >= _FEWEST_SHARED:
            overlaps[found[place]] = {"pathway": found[int(np.argmax(shared))], "genes": max(shared)}
    return overlaps


def _gene_subject(outliers: OutlierResult) -> dict[str, str] | None:
    """The gene of the best pathway with the most calls."""
    best, genes, members = outliers.pathways.iloc[0], outliers.genes, outliers.members
    inside = genes["gene"].isin(members.loc[members["pathway"] == best["pathway"], "gene"])
    called = genes[inside & (genes["direction"] == best["direction"]) & (genes["count"] > 0)]
    if called.empty:
        return None
    return {"gene": called["gene"].iloc[called["count"].argmax()], "direction": best["direction"]}
