"""A gene-pair test's figures as tables of text."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import pandas as pd

from pathlier.plots.wording import auc_text, p_text, percent
from pathlier.report.pathway_rows import records
from pathlier.report.phrases import ShownEstimate, ratio_text

_whole = "{:,.0f}".format
_METRICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "auc": ("AUC", auc_text),
    "concordance": ("Concordance", auc_text),
    "hazard_ratio": ("Hazard ratio, high against low risk", ratio_text),
    "hazard_ratio_per_sd": ("Hazard ratio per SD of the score", ratio_text),
    "balanced_accuracy": ("Balanced accuracy", percent),
    "accuracy": ("Accuracy", percent),
    "sensitivity": ("Sensitivity", percent),
    "specificity": ("Specificity", percent),
    "ppv": ("Positive predictive value", percent),
    "npv": ("Negative predictive value", percent),
    "odds_ratio": ("Odds ratio", ratio_text),
    "p_value": ("p-value", p_text),
    "true_positives": ("Cases called right", _whole),
    "false_negatives": ("Cases called wrong", _whole),
    "true_negatives": ("Controls called right", _whole),
    "false_positives": ("Controls called wrong", _whole),
    "no_call": ("Samples with no call", _whole),
    "patients": ("Patients", _whole),
}


class Grid(NamedTuple):
    """A table: the lines of each column's heading, and each row's cells under its name."""

    headings: list[list[str]]
    rows: dict[str, list[str]]


def figures_of(performance: pd.DataFrame, name: str, target: str = "") -> dict[str, ShownEstimate]:
    """One set's figures by metric: over all classes, or for one."""
    rows = records(performance[performance["set"] == name])
    return {
        row["metric"]: ShownEstimate(row["value"], row["low"], row["high"])
        for row in rows
        if row.get("class", "") == target
    }


def performance_grid(performance: pd.DataFrame, sets: Mapping[str, list[str]]) -> Grid:
    """A column for each of `sets`, which gives their headings."""
    rows = {}
    for target in dict.fromkeys(["", *performance.get("class", [])]):
        figures = [figures_of(performance, name, target) for name in sets]
        for metric, (label, write) in _METRICS.items():
            cells = [
                each[metric].text(write) if metric in each and each[metric].is_known else ""
                for each in figures
            ]
            if any(cells) and (not target or metric == "auc"):
                rows[f"{label} for {target}" if target else label] = cells
    held_out = dict(zip(performance["set"], performance["held_out"], strict=True))
    return Grid(
        [[*lines, "held out" if held_out[name] else "optimistic"] for name, lines in sets.items()], rows
    )


def confusion_grids(confusion: pd.DataFrame, performance: pd.DataFrame) -> dict[str, Grid]:
    """For each held-out set: true classes in rows, and calls in columns."""
    grids = {}
    for name in [] if confusion.empty else performance.loc[performance["held_out"], "set"].unique():
        rows = confusion[confusion["set"] == name]
        classes, calls = rows["class"].unique(), rows["call"].unique()
        counts = rows.pivot(index="class", columns="call", values="samples").reindex(
            index=classes, columns=calls
        )
        grids[name] = Grid(
            [[call if call == "no call" else f"called {call}"] for call in calls],
            {str(each): [_whole(count) for count in row] for each, row in counts.fillna(0).iterrows()},
        )
    return grids
