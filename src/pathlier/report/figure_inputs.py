"""The cohort and its design as figures take them, made again from what a study keeps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from pathlier.data import Cohort, Contrast, Design, Layer, Survival
from pathlier.plots.groups import response_of
from pathlier.report.cohort_summary import CohortSummary
from pathlier.report.content import ReportContent


class FigureInputs(NamedTuple):
    """Unless `is_whole`, the layers and `gene_sets` hold only what the best pathway's figures show."""

    cohort: Cohort
    design: Design
    gene_sets: Mapping[str, Sequence[str]]
    is_whole: bool


def figure_inputs(content: ReportContent) -> FigureInputs:
    summary, named = content.cohort, content.run["contrast"]
    table, names = summary.samples.set_index("sample"), summary.layer_names()
    design = Design.independent(response_of(table, summary.facts))
    # The strata are stored already crossed, so they become one column.
    strata = [", ".join(named["strata"])] if named["strata"] and "stratum" in table else []
    outcome = Survival(named["time"], named["label"]) if "time" in table else Contrast(named["label"], "case")
    design = replace(
        design,
        outcome=outcome.with_options(strata=strata),
        samples=table.index,
        patients=pd.factorize(table["patient"])[0],
        strata=pd.factorize(table["stratum"])[0] if strata else design.strata,
        layers=tuple(names),
        measured=table[[f"has_{name}" for name in names]].to_numpy().T,
    )
    columns = pd.DataFrame(dict.fromkeys(strata, table.get("stratum")), index=table.index)
    if (patients := content.patients) is not None:
        cohort = Cohort(patients.layers, columns.reindex(patients.ids))
        return FigureInputs(cohort, design, patients.gene_sets, True)
    shown = summary.facts["heatmap"]
    gene_sets = {shown["pathway"]: shown["genes"]} if shown else {}
    return FigureInputs(Cohort(_excerpts(summary), columns), design, gene_sets, False)


def _excerpts(summary: CohortSummary) -> dict[str, Layer]:
    samples, features = pd.Index(summary.samples["sample"]), summary.features
    values = summary.values.to_numpy(float).reshape(len(samples), len(features)).T
    layers = {}
    for name, kind in zip(summary.layers["layer"], summary.layers["kind"], strict=True):
        rows = (features["layer"] == name).to_numpy()
        layers[name] = Layer(name, values[rows], pd.Index(features["feature"][rows]), samples, kind)
    return layers
