"""Held-out figures where there is nothing to find, and whether their intervals hold in further patients."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import pathlier
from benchmarks.cohorts import ER, STAGE, load_cohort
from pathlier.biomarker.analysis import biomarker_analysis
from pathlier.data import build_design
from pathlier.inference.splits import holdout_splits

PATIENTS, GENES, STUDY_PATIENTS = 120, 2000, 80
COVERED = ["auc", "balanced_accuracy", "sensitivity", "specificity"]
NULLS = {
    "Two groups": pathlier.Contrast("coin", True),
    "Two groups driven by ER, adjusted": pathlier.Contrast("high", True, adjust="er_status"),
    "Survival": pathlier.Survival("days", "died"),
    "Survival, 15 events": pathlier.Survival("days", "rare"),
    "Survival and censoring driven by ER, adjusted": pathlier.Survival(
        "er_days", "er_died", adjust="er_status"
    ),
    "Measurement driven by ER, adjusted": pathlier.Continuous("level", adjust="er_status"),
    "Three classes": pathlier.Classes("subtype"),
}


def null_cohort(seed):
    """Real expression, with outcomes that owe it nothing beyond ER status."""
    rng, whole = np.random.default_rng(seed), load_cohort("breast_scanb")
    cohort = whole.select(
        genes=rng.permutation(whole.genes)[:GENES], samples=rng.permutation(whole.samples.index)[:PATIENTS]
    )
    is_negative, order = (cohort.samples["er_status"] == "negative").to_numpy(), rng.permutation(PATIENTS)
    event, censoring = rng.exponential(np.exp(-1.2 * is_negative)), rng.exponential(1 + is_negative)
    level = 1.5 * is_negative + rng.normal(size=PATIENTS)
    table = cohort.samples.assign(
        coin=order < 50,
        days=rng.exponential(size=PATIENTS),
        died=(order < 60).astype(int),
        rare=(order < 15).astype(int),
        subtype=order % 3,
        er_days=np.minimum(event, censoring),
        er_died=(event < censoring).astype(int),
        level=level,
        high=level > 0.4,
    )
    return replace(cohort, samples=table)


def nulls(runs):
    rows = []
    for seed in range(runs):
        cohort = null_cohort(seed)
        for name, outcome in NULLS.items():
            first = biomarker_analysis(cohort, outcome, seed=seed, jobs=1).performance.iloc[0]
            rows.append((name, first["value"], first["low"] > 0.5, first["low"] <= 0.5 <= first["high"]))
    table = pd.DataFrame(rows, columns=["outcome", "mean", "above 0.5", "holds 0.5"]).groupby(
        "outcome", sort=False
    )
    print(table.mean().assign(error=table["mean"].sem()).round(3).to_string(), flush=True)


def small_studies(name, contrast, runs):
    """Run small studies inside a large cohort. The patients left over show how good each test really is."""
    cohort = load_cohort("tcga_brca").select(layers=["expression"])
    design, rows, forecasts = build_design(cohort, contrast), [], []
    for seed, (_, study) in enumerate(holdout_splits(design, runs, STUDY_PATIENTS / len(design), 0)):
        result = biomarker_analysis(cohort.select(samples=design.samples[study]), contrast, seed=seed, jobs=1)
        claimed = result.performance.query("set == 'cross-validation'").set_index("metric").loc[COVERED]
        true = result.model.performance(cohort, cohort.samples).set_index("metric").loc[COVERED, "value"]
        rows.append([claimed["value"]["auc"], true["auc"], *true.between(claimed["low"], claimed["high"])])
        calls = result.model.predict(cohort).set_index("sample").loc[design.samples]
        forecasts.append(
            calls.assign(is_case=design.is_case).query("~in_training")[["probability", "is_case"]]
        )
    columns = ["validated AUC", "AUC in the rest", *(f"holds {metric}" for metric in COVERED)]
    print(f"\n{name}\n{pd.DataFrame(rows, columns=columns).mean().round(3).to_string()}")
    table = pd.concat(forecasts)
    bands = table.groupby(pd.cut(table["probability"], [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]), observed=True)
    print(bands.mean().assign(share=bands.size() / len(table)).round(2).to_string(), flush=True)


def seeds(name, contrast):
    """Whether the seed changes the default test, where it has three layers to choose from."""
    cohort, sets = load_cohort("tcga_brca"), pathlier.read_gene_sets("hallmark")
    for seed in range(5):
        result = pathlier.run_study(
            cohort, contrast, sets, analyses=["biomarker"], seed=seed, jobs=1
        ).biomarker
        facts, area = result.facts, result.performance["value"][0]
        print(
            name,
            f"seed {seed}",
            facts["layer"],
            facts["pathway_source"],
            f"k {facts['k']}",
            f"AUC {area:.3f}",
            sep=", ",
        )


def main():
    parts = ["nulls", "studies", "seeds"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--only", nargs="+", default=parts, choices=parts)
    flags = parser.parse_args()
    if "nulls" in flags.only:
        nulls(flags.runs)
    for name, contrast in {"ER status": ER, "Stage": STAGE}.items():
        if "studies" in flags.only:
            small_studies(name, contrast, flags.runs)
        if "seeds" in flags.only:
            seeds(name, contrast)


if __name__ == "__main__":
    main()
