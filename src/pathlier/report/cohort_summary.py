"""The little of a cohort that a report needs, so that it can be redrawn without the input files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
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
from pathlier.data.design import OutcomeFacts
from pathlier.data.outcomes.base import Response
from pathlier.data.selection import patient_ids
from pathlier.plots.groups import response_of
from pathlier.plots.selection import layer_values, matching, most_variable, stratum_names
from pathlier.report.left_out import LeftOut, left_out_table

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import CallerComparison, OutlierResult


_LOG_COLUMNS = ["source", "action", "text", "cohort", "layer", "axis", "step", "names"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CohortSummary(Result):
    """Who was compared, what reading did, and the values behind the figures.

    Attributes:
        samples: The samples compared: `sample patient`, the outcome's columns, `stratum has_<layer>`.
        layers: `layer kind genes samples used`, and for two groups `cases controls`. A layer with too few
            samples is not `used`.
        log: What reading understood, matched and dropped: `source action text cohort layer axis step names`.
            `cohort` names an external one. `names` lists in full what an entry changed.
        left_out: Each sample and feature that was not used: `cohort axis layer analysis reason name`.
        features: `layer feature`: the few genes that the figures show.
        values: A row for each of `samples`, and a column for each of `features`, named by its row number.
        facts: `outcome`, `n_sets`, for two groups `case_name` and `control_name`, and
            the subjects of two figures, or None:
            `heatmap` (`pathway`, `layer`, `genes`) and `gene` (`gene`, `direction`).
            `external`: each external cohort's `outcome` and `layers`.
    """

    samples: pd.DataFrame
    layers: pd.DataFrame
    log: pd.DataFrame
    left_out: pd.DataFrame
    features: pd.DataFrame
    values: pd.DataFrame

    @property
    def outcome(self) -> OutcomeFacts:
        outcome: OutcomeFacts = self.facts["outcome"]
        return outcome

    def response(self) -> Response:
        return response_of(self.samples, self.facts)

    def layer_names(self) -> list[str]:
        return list(self.layers.loc[self.layers["used"], "layer"])


def summarise_cohort(
    cohort: Cohort,
    outcome: Outcome | Design,
    gene_sets: GeneSetsLike,
    *,
    external: Mapping[str, tuple[Cohort, Outcome | Design]] | None = None,
    outliers: OutlierResult | None = None,
    graph: GraphResult | None = None,
    biomarker: BiomarkerResult | None = None,
    comparison: CallerComparison | None = None,
) -> CohortSummary:
    """Keep the samples, the reading log, and the values of the genes that these results' figures show."""
    design, sets = build_design(cohort, outcome), GeneSets.of(gene_sets)
    others = {name: (other, build_design(other, its)) for name, (other, its) in (external or {}).items()}
    logs = {"": (*cohort.log, *sets.log)} | {name: other.log for name, (other, _) in others.items()}
    analyses = {"outliers": outliers, "graph": graph, "biomarker": biomarker}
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
        log=_log_table(logs),
        left_out=left_out_table({"": (cohort, design)} | others, analyses),
        features=pd.DataFrame(features, columns=["layer", "feature"]),
        values=pd.DataFrame(values, columns=[str(row) for row in range(len(features))]),
        facts={
            "outcome": design.facts(),
            **(_group_names(design) if design.has_controls else {}),
            "n_sets": len(sets),
            "external": {
                name: {"outcome": other.facts(), "layers": list(other.layers)}
                for name, (_, other) in others.items()
            },
            "heatmap": heatmap,
            "gene": gene,
        },
        notes=design.notes,
    )


def from_version_1(parts: dict[str, Any]) -> dict[str, Any]:
    """Such a folder compared two groups, and named what it dropped only in the text of its log."""
    facts, samples, layers = parts["facts"], parts["samples"], parts["layers"]
    return parts | {
        "samples": samples.assign(stratum=""),
        "layers": layers.assign(samples=layers["cases"] + layers["controls"]),
        "log": parts["log"].reindex(columns=_LOG_COLUMNS, fill_value=""),
        "left_out": pd.DataFrame(columns=list(LeftOut._fields), dtype=object),
        "facts": facts | {"external": {}},
    }


def _log_table(logs: Mapping[str, Iterable[LogEntry]]) -> pd.DataFrame:
    rows = [
        entry._asdict() | {"cohort": name, "names": "" if entry.axis else ", ".join(entry.names)}
        for name, log in logs.items()
        for entry in log
    ]
    return pd.DataFrame(rows, columns=_LOG_COLUMNS, dtype=object).fillna("")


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


def _gene_subject(outliers: OutlierResult) -> dict[str, str] | None:
    """The gene of the best pathway with the most calls."""
    best, genes, members = outliers.pathways.iloc[0], outliers.genes, outliers.members
    inside = genes["gene"].isin(members.loc[members["pathway"] == best["pathway"], "gene"])
    called = genes[inside & (genes["direction"] == best["direction"]) & (genes["count"] > 0)]
    if called.empty:
        return None
    return {"gene": called["gene"].iloc[called["count"].argmax()], "direction": best["direction"]}
