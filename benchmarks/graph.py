"""How well the graphs predict, beside the published method, ridge and other packages, on the same splits."""

import argparse

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.cohorts import kegg_biocarta
from benchmarks.graph_peers import peer_aucs
from benchmarks.graph_tasks import (
    FIVE_TASKS,
    FURTHER_TASKS,
    capped_task,
    print_table,
    shared_splits,
    some_pathways,
    standardised,
)
from pathlier import graph_analysis

UNTESTED = {"permutations": 0, "random_sets": 0, "jobs": 1}
METHODS = {
    "As published": {"preset": "paper"},
    "Default": {},
}
PENALTIES = np.logspace(-1, 5, 13)


def tuned_ridge(values, is_case, train, test):
    """Test scores of ridge regression whose penalty has the least leave-one-out error in training."""
    centred, y = values - values[train].mean(axis=0), is_case[train] - is_case[train].mean()
    spectrum, vectors = np.linalg.eigh(centred[train] @ centred[train].T)
    kept = spectrum[:, None] / (spectrum[:, None] + PENALTIES)
    residuals = y[:, None] - vectors @ (kept * (y @ vectors)[:, None])
    errors = ((residuals / (1 - vectors**2 @ kept - 1 / len(train))) ** 2).mean(axis=0)
    return (
        centred[test] @ centred[train].T @ vectors @ (y @ vectors / (spectrum + PENALTIES[errors.argmin()]))
    )


def one_pathway(task, seed):
    cohort, contrast, design = capped_task(task, seed)
    sets, (splits, named) = some_pathways(cohort, 30, seed), shared_splits(design, seed=seed)
    row = {
        name: graph_analysis(cohort, contrast, sets, splits=named, **UNTESTED, **options)
        .pathways["auc"]
        .mean()
        for name, options in METHODS.items()
    }
    everything = pd.concat([standardised(layer, design) for layer in cohort.layers.values()], axis=1)
    matrices = [everything.loc[:, everything.columns.isin(genes)].to_numpy() for genes in sets.values()]
    ridge = [
        roc_auc_score(design.is_case[test], tuned_ridge(values, design.is_case, train, test))
        for values in matrices
        for train, test in splits
    ]
    return row | {"Tuned ridge": np.mean(ridge)}


def many_pathways(task, seed):
    cohort, contrast, design = capped_task(task, seed)
    splits, named = shared_splits(design, seed=seed)
    ours = graph_analysis(cohort, contrast, kegg_biocarta(), splits=named, **UNTESTED).combined["auc"][0]
    frames = {name: standardised(layer, design) for name, layer in cohort.layers.items()}
    return {"Many-pathway model": ours} | peer_aucs(frames, kegg_biocarta(), design.is_case, splits)


def compare(title, measure, tasks, runs):
    means = [pd.DataFrame([measure(task, seed) for seed in range(runs)]).mean() for task in tasks]
    table = pd.DataFrame(means, index=tasks)
    table.loc["Mean"] = table.mean()
    print_table(f"{title} (draws of patients and splits: {runs})", ["Task", *table], table.itertuples())
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="draws of patients, pathways and splits")
    parser.add_argument("--peer-runs", type=int, default=1, help="the same for the whole-cohort peers")
    arguments = parser.parse_args()
    compare("Mean AUC of a pathway", one_pathway, FIVE_TASKS, arguments.runs)
    compare(
        "The same on tasks that played no part in the defaults",
        one_pathway,
        list(FURTHER_TASKS),
        arguments.runs,
    )
    if arguments.peer_runs:
        table = compare("AUC of whole-cohort models", many_pathways, FIVE_TASKS, arguments.peer_runs)
        for peer in {"SNF", "PathIntegrate"} - set(table):
            print(f"\n{peer} was skipped: name an interpreter that has it in PATHLIER_PEER_PYTHON.")


if __name__ == "__main__":
    main()
