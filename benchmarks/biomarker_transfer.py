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
SETTLED_ON = {VDX, NKI, SCANB, TCGA}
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
    scores = np.nan_to_num(scores)
    rows = np.array([scores, scores > 0], float)
    area, balanced = concordance(rows, design.pairs[0]).value
    return {"concordance": area, "balanced_accuracy": balanced if design.has_controls else np.nan}


def direction(outcome, one, other, peers, ours):
    """Each method's figures. The peers take no missing values, so all search the complete, shared genes."""
    cohorts = expression(one), expression(other)
    train, new = (build_design(cohort, outcome) for cohort in cohorts)
    frames = [cohort.layers["expression"].to_frame() for cohort in cohorts]
    genes = frames[0].dropna().index.intersection(frames[1].dropna().index)
    found = {}
    if ours:
        study = pathlier.run_study(
            cohorts[0],
            outcome,
            pathlier.read_gene_sets("hallmark"),
            analyses=["biomarker"],
            platform=genes,
            jobs=1,
        ).biomarker
        models = {
            "Default": study.model,
            "Its small test": study.small_model or study.model,
            "Its top pathway's test": study.pathway_model,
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=list(TASKS), choices=list(TASKS))
    parser.add_argument(
        "--peers-only", action="store_true", help="Only fill the cache of the peers' answers."
    )
    flags = parser.parse_args()
    peers = {name: peer for name, peer in PEERS.items() if has_r_package(name)}
    print(f"Peers installed: {', '.join(peers)}")
    table = pd.DataFrame(
        {"task": task, "from": one, "to": other, **row}
        for task in flags.tasks
        for one, other in permutations(TASKS[task][1], 2)
        for row in direction(TASKS[task][0], one, other, peers, not flags.peers_only)
    )

    def among(*cohorts):
        return table["from"].isin(cohorts) & table["to"].isin(cohorts)

    is_lymphoma = table["task"] == "Lymphoma"
    parts = {task: table["task"] == task for task in flags.tasks} | {
        "ER: VDX, NKI, TCGA": (table["task"] == "ER") & among(VDX, NKI, TCGA),
        "Death: Duke, Norway, SCAN-B, lymphoma": (table["task"] == "Death") & among(DUKE, NORWAY, SCANB)
        | is_lymphoma,
        "ER and grade, with Duke or Norway": table["task"].isin(["ER", "Grade"]) & ~among(*SETTLED_ON),
        "Breast, with Duke or Norway": ~is_lymphoma & ~among(*SETTLED_ON),
        "Breast, all": ~is_lymphoma,
    }
    for metric in ("concordance", "balanced_accuracy"):
        print(table.pivot_table(metric, ["task", "from", "to"], "method", sort=False).round(3).to_string())
        means = {
            name: table[rows].groupby("method", sort=False)[metric].mean() for name, rows in parts.items()
        }
        print(f"\nMean {metric}\n{pd.DataFrame(means).T.round(3).to_string()}\n")


if __name__ == "__main__":
    main()
