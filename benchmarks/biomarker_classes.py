"""Tests that call one of several classes, beside nearest centroids and a random forest on the same folds."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pathlier
from benchmarks.cohorts import load_cohort

TASKS = {"breast_scanb": "pam50", "all_chiaretti": "subtype"}
PEERS = {
    "Nearest centroids, all genes": make_pipeline(StandardScaler(), NearestCentroid()),
    "Nearest centroids, best 500": make_pipeline(SelectKBest(k=500), StandardScaler(), NearestCentroid()),
    "Random forest": RandomForestClassifier(300, class_weight="balanced", random_state=0),
}


def main():
    rows, sets = [], pathlier.read_gene_sets("hallmark")
    for name, label in TASKS.items():
        cohort = load_cohort(name)
        study = pathlier.run_study(cohort, pathlier.Classes(label), sets, analyses=["biomarker"], jobs=1)
        held_out = study.biomarker.predictions.query("set == 'cross-validation'")
        values = cohort.layers["expression"].to_frame()[held_out["sample"]].dropna().to_numpy().T
        truth, folds = np.array(held_out["class"].tolist()), PredefinedSplit(held_out["fold"])
        calls = {"Default": held_out["call"].tolist()}
        calls |= {peer: cross_val_predict(model, values, truth, cv=folds) for peer, model in PEERS.items()}
        rows += [
            (name, method, accuracy_score(truth, called), balanced_accuracy_score(truth, called))
            for method, called in calls.items()
        ]
    print(pd.DataFrame(rows, columns=["cohort", "method", "accuracy", "balanced_accuracy"]).round(3))


if __name__ == "__main__":
    main()
