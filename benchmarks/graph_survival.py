"""The many-pathway model on overall survival, beside scikit-survival's models on the same splits."""

import argparse
import warnings

import numpy as np
import pandas as pd

from benchmarks.cohorts import load_cohort
from benchmarks.graph_tasks import print_table, shared_splits, standardised
from pathlier import Survival, graph_analysis, read_gene_sets
from pathlier.data import build_design
from pathlier.inference.concordance import concordance
from pathlier.inference.splits import fold_splits

COHORTS = ("breast_duke", "breast_norway", "breast_scanb", "dlbcl_chop", "dlbcl_rchop")
OUTCOME = Survival("os_days", "os_event")
PEER_GENES = 2000


def survival_array(design):
    from sksurv.util import Surv

    return Surv.from_arrays(design.response.event, design.response.time + 0.5)


def survival_forest(values, design, new_values):
    from sksurv.ensemble import RandomSurvivalForest

    forest = RandomSurvivalForest(200, min_samples_leaf=10, low_memory=True, random_state=0)
    return forest.fit(values, survival_array(design)).predict(new_values)


def elastic_net(values, design, new_values):
    """The penalty has the best concordance over five folds of the training patients."""
    from sksurv.linear_model import CoxnetSurvivalAnalysis

    settings, outcome, folds = {"l1_ratio": 0.1, "tol": 1e-5}, survival_array(design), []
    path = CoxnetSurvivalAnalysis(n_alphas=20, alpha_min_ratio=0.05, **settings).fit(values, outcome)
    for train, test in fold_splits(design, 5, 0):
        fold = CoxnetSurvivalAnalysis(alphas=path.alphas_, **settings).fit(values[train], outcome[train])
        scores = np.array([fold.predict(values[test], alpha) for alpha in path.alphas_])
        folds.append(concordance(scores, design.take(test).pairs[0]).value)
    return path.predict(new_values, path.alphas_[1 + np.mean(folds, axis=0)[1:].argmax()])


def compare(name, count):
    cohort = load_cohort(name)
    design, layer = build_design(cohort, OUTCOME), cohort.layers["expression"]
    splits, named = shared_splits(design, count)
    ours = graph_analysis(
        cohort, design, read_gene_sets("reactome"), splits=named, permutations=0, random_sets=0, jobs=1
    )
    row = {
        "Many-pathway model": ours.combined["concordance"][0],
        "Mean pathway": ours.pathways["concordance"].mean(),
    }
    variable = layer.to_frame()[design.samples].var(axis=1).nlargest(PEER_GENES).index
    values = standardised(layer.select(variable), design).to_numpy()
    for title, peer in (("Survival forest", survival_forest), ("Elastic net Cox", elastic_net)):
        with warnings.catch_warnings(action="ignore"):
            scores = [peer(values[train], design.take(train), values[test]) for train, test in splits]
        row[title] = np.mean(
            [
                concordance(own, design.take(test).pairs[0]).value
                for own, (_, test) in zip(scores, splits, strict=True)
            ]
        )
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=20)
    count = parser.parse_args().splits
    table = pd.DataFrame([compare(name, count) for name in COHORTS], index=COHORTS)
    table.loc["Mean"] = table.mean()
    print_table(f"Concordance with Reactome, over {count} splits", ["Cohort", *table], table.itertuples())


if __name__ == "__main__":
    main()
