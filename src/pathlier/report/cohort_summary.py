"""The little of a cohort that a report needs, so that it can be redrawn without the input files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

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
from pathlier.plots.selection import stratum_names
from pathlier.report.left_out import LeftOut, left_out_table

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import OutlierResult


_LOG_COLUMNS = ["source", "action", "text", "cohort", "layer", "axis", "step", "names"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CohortSummary(Result):
    """Who was compared, and what reading did.

    Attributes:
        samples: The samples compared: `sample patient`, the outcome's columns, `stratum has_<layer>`.
        layers: `layer kind genes samples used`, and for two groups `cases controls`. A layer with too few
            samples is not `used`.
        log: What reading understood, matched and dropped: `source action text cohort layer axis step names`.
            `cohort` names an external one. `names` lists in full what an entry changed.
        left_out: Each sample and feature that was not used: `cohort axis layer analysis reason name`.
        features, values: Only in format version 1, which kept just the genes that its figures showed:
            `layer feature`, and `samples` x `features`. Its facts `heatmap` and `gene` name their subjects.
        facts: `outcome`, `n_sets`, and for two groups `case_name` and `control_name`.
            `external`: each external cohort's `outcome` and `layers`.
    """

    samples: pd.DataFrame
    layers: pd.DataFrame
    log: pd.DataFrame
    left_out: pd.DataFrame
    features: pd.DataFrame | None = None
    values: pd.DataFrame | None = None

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
) -> CohortSummary:
    """Keep the samples, the reading log, and what reading or these analyses left out."""
    design, sets = build_design(cohort, outcome), GeneSets.of(gene_sets)
    others = {name: (other, build_design(other, its)) for name, (other, its) in (external or {}).items()}
    logs = {"": (*cohort.log, *sets.log)} | {name: other.log for name, (other, _) in others.items()}
    analyses = {"outliers": outliers, "graph": graph, "biomarker": biomarker}
    samples = {
        "sample": design.samples,
        "patient": patient_ids(cohort, design.outcome).loc[design.samples].tolist(),
        **design.response.table(),
        "stratum": stratum_names(cohort, design).tolist(),
    }
    samples |= {f"has_{name}": has for name, has in zip(design.layers, design.measured, strict=True)}
    return CohortSummary(
        samples=pd.DataFrame(samples),
        layers=pd.DataFrame([_layer_row(layer, design) for layer in cohort.layers.values()]),
        log=_log_table(logs),
        left_out=left_out_table({"": (cohort, design)} | others, analyses),
        facts={
            "outcome": design.facts(),
            **(_group_names(design) if design.has_controls else {}),
            "n_sets": len(sets),
            "external": {
                name: {"outcome": other.facts(), "layers": list(other.layers)}
                for name, (_, other) in others.items()
            },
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
