"""The test that `pathlier run` builds in one cohort, called in every other that shares a label."""

import argparse
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd

import pathlier
from benchmarks.biomarker_peers import glmnet, has_r_package, switchbox
from benchmarks.cohorts import DATA, ER, load_cohort
from pathlier.data import build_design
from pathlier.inference.concordance import concordance

DUKE, NORWAY, SCANB, VDX, NKI = (f"breast_{name}" for name in ("duke", "norway", "scanb", "vdx", "nki"))
TCGA, DEATH = "tcga_brca", pathlier.Survival("os_days", "os_event")
TASKS = {
    "ER": (ER, (VDX, NKI, TCGA, SCANB, DUKE, NORWAY)),
    "Grade": (pathlier.Contrast("grade", 3, [1, 2]), (VDX, NKI, SCANB, NORWAY)),
    "Death": (DEATH, (DUKE, NORWAY, SCANB, TCGA)),
    "Metastasis": (pathlier.Survival("dmfs_days", "dmfs_event"), (VDX, NKI)),
    "Lymphoma": (DEATH, ("dlbcl_chop", "dlbcl_rchop")),
}
PEERS = {"switchBox": switchbox, "glmnet": glmnet}


@cache
def expression(name):
    cohort = load_cohort(name).select(layers=["expression"])
    if (file := DATA / "cohorts" / name / "survival.tsv").exists():
        cohort = replace(cohort, samples=cohort.samples.join(pd.read_csv(file, sep="\t", index_col=0)))
    return cohort


def figures(scores, design):
    """A sample with no call counts as a score of 0, and so as a control."""
    called, scores = np.isfinite(scores).mean(), np.nan_to_num(scores)
    rows = np.array([scores, scores > 0], float)
    area, balanced = concordance(rows, design.pairs[0]).value
    return {
        "called": called,
        "concordance": area,
        "balanced_accuracy": balanced if design.has_controls else np.nan,
    }


@cache
def built(outcome, name, platform=None):
    """The biomarker of a study with no options, but for the genes of the platform, where those are known."""
    sets = pathlier.read_gene_sets("hallmark")
    return pathlier.run_study(
        expression(name), outcome, sets, analyses=["biomarker"], platform=platform, jobs=1
    ).biomarker


def direction(outcome, one, other, peers):
    """Each method's figures. The peers take no missing values, so all search the complete, shared genes."""
    cohorts = expression(one), expression(other)
    train, new = (build_design(cohort, outcome) for cohort in cohorts)
    frames = [cohort.layers["expression"].to_frame() for cohort in cohorts]
    genes = frames[0].dropna().index.intersection(frames[1].dropna().index)
    study = built(outcome, one, tuple(genes))
    models = {
        "Default": study.model,
        "Small test": study.small_model or study.model,
        "Pathway's test": study.pathway_model,
        "Platform unknown": built(outcome, one).model,
    }
    found = {
        name: model.predict(frames[1][new.samples])["score"].to_numpy()
        for name, model in models.items()
        if model
    }
    x, new_x = (
        frame.loc[genes, design.samples].to_numpy().T
        for frame, design in zip(frames, (train, new), strict=True)
    )
    for name, peer in peers.items():
        if train.has_controls or name != "switchBox":
            found |= peer(x, np.column_stack(list(train.response.table().values())).astype(float), new_x)
    return [{"method": name, **figures(scores, new)} for name, scores in found.items()]


def mean_by_method(table, metric):
    """Missing for a method that lacks a direction, as switchBox does for survival."""
    return table.pivot(index=["task", "from", "to"], columns="method", values=metric).mean(skipna=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=list(TASKS), choices=list(TASKS))
    flags = parser.parse_args()
    peers = {name: peer for name, peer in PEERS.items() if has_r_package(name)}
    print(f"Peers installed: {', '.join(peers)}")
    table = pd.DataFrame(
        {"task": task, "from": one, "to": other, **row}
        for task in flags.tasks
        for one, other in permutations(TASKS[task][1], 2)
        for row in direction(TASKS[task][0], one, other, peers)
    )

    def among(*cohorts):
        return table["from"].isin(cohorts) & table["to"].isin(cohorts)

    is_er, is_death, is_lymphoma = (table["task"] == task for task in ("ER", "Death", "Lymphoma"))
    is_old_death = is_death & among(DUKE, NORWAY, SCANB)
    parts = {task: table["task"] == task for task in flags.tasks} | {
        "Breast, all": ~is_lymphoma,
        "ER: VDX, NKI, TCGA": is_er & among(VDX, NKI, TCGA),
        "Death: Duke, Norway, SCAN-B, lymphoma": is_old_death | is_lymphoma,
        # No default was chosen on these two parts.
        "ER, with Duke or Norway": is_er & ~among(VDX, NKI, TCGA, SCANB),
        "Death, with TCGA": is_death & ~is_old_death,
    }
    for metric in ("concordance", "balanced_accuracy", "called"):
        print(table.pivot_table(metric, ["task", "from", "to"], "method", sort=False).round(3).to_string())
        means = {name: mean_by_method(table[rows], metric) for name, rows in parts.items() if rows.any()}
        print(f"\nMean {metric}\n{pd.DataFrame(means).T.round(3).to_string()}\n")


if __name__ == "__main__":
    main()
