"""The cohort and its design as figures take them, made again from what a study keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Contrast, Design, Layer, Survival
from pathlier.report.cohort_summary import CohortSummary
from pathlier.report.content import ReportContent


class FigureInputs(NamedTuple):
    """Unless `is_whole`, the layers and `gene_sets` hold at most what the best pathway's figures show."""

    cohort: Cohort
    design: Design
    gene_sets: Mapping[str, Sequence[str]]
    is_whole: bool


def figure_inputs(content: ReportContent) -> FigureInputs:
    summary, named = content.cohort, content.run["contrast"]
    table, names = summary.samples.set_index("sample"), summary.layer_names()
    # The strata are stored already crossed, so they become one column.
    strata = [", ".join(named["strata"])] if table["stratum"].any() else []
    outcome = Survival(named["time"], named["label"]) if "time" in table else Contrast(named["label"], "case")
    design = replace(
        Design.independent(summary.response()),
        outcome=outcome.with_options(strata=strata),
        samples=table.index,
        patients=pd.factorize(table["patient"])[0],
        strata=pd.factorize(table["stratum"])[0],
        layers=tuple(names),
        measured=table[[f"has_{name}" for name in names]].to_numpy().T,
    )
    columns = pd.DataFrame(dict.fromkeys(strata, table["stratum"]), index=table.index)
    if (kept := content.patients) is not None:
        return FigureInputs(
            Cohort(kept.layers, columns.reindex(kept.ids)), design, kept.gene_sets, is_whole=True
        )
    shown = summary.facts.get("heatmap")
    gene_sets = {shown["pathway"]: shown["genes"]} if shown else {}
    return FigureInputs(Cohort(_excerpts(summary), columns), design, gene_sets, is_whole=False)


def _excerpts(summary: CohortSummary) -> dict[str, Layer]:
    """Layers of the few genes that a folder of format version 1 kept, or of none."""
    samples = pd.Index(summary.samples["sample"])
    features = pd.DataFrame(columns=["layer", "feature"]) if summary.features is None else summary.features
    values = np.asarray([] if summary.values is None else summary.values, float)
    values = values.reshape(len(samples), len(features)).T
    layers = {}
    for name, kind in zip(summary.layers["layer"], summary.layers["kind"], strict=True):
        rows = (features["layer"] == name).to_numpy()
        layers[name] = Layer(name, values[rows], pd.Index(features["feature"][rows]), samples, kind)
    return layers
