"""The processor time of the default biomarker analysis for each outcome, and of its pathway rankings."""

import argparse
import time
from dataclasses import replace

import numpy as np

import pathlier
from pathlier.biomarker.analysis import biomarker_analysis
from pathlier.data import build_design
from pathlier.outliers.analysis import rank_pathways
from pathlier.outliers.options import OutlierOptions

OUTCOMES = {
    "Two groups": pathlier.Contrast("group", "case"),
    "Survival": pathlier.Survival("days", "died"),
    "Measurement": pathlier.Continuous("level"),
    "Five classes": pathlier.Classes("subtype"),
}


def seconds(cohort, outcome, sets):
    """Of the pairs, and of ranking pathways in the folds. A study has already ranked the whole cohort."""
    ranking_seconds = []

    def rank(design):
        start = time.process_time()
        ranking = rank_pathways(cohort, design, sets, OutlierOptions.resolve(), 0, 1)
        ranking_seconds.append(time.process_time() - start)
        return ranking

    design = build_design(cohort, outcome)
    ranking, start = rank(design), time.process_time()
    biomarker_analysis(cohort, design, sets, rank_pathways=rank, ranking=ranking, jobs=1)
    return time.process_time() - start - sum(ranking_seconds[1:]), sum(ranking_seconds[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=11_158)
    parser.add_argument("--patients", type=int, default=192)
    parser.add_argument("--outcomes", nargs="+", default=list(OUTCOMES), choices=list(OUTCOMES))
    flags, sets, rng = parser.parse_args(), pathlier.read_gene_sets("hallmark"), np.random.default_rng(0)
    small = pathlier.simulate_cohort(20, 20, n_genes=500)
    seconds(small.cohort, small.contrast, sets)  # compiles and imports
    cohort = pathlier.simulate_cohort(flags.patients // 2, flags.patients // 2, n_genes=flags.genes).cohort
    size = len(cohort.samples)
    columns = {
        "days": rng.exponential(size=size),
        "died": rng.integers(2, size=size),
        "level": rng.normal(size=size),
        "subtype": rng.integers(5, size=size),
    }
    cohort = replace(cohort, samples=cohort.samples.assign(**columns))
    print("| Outcome | Pairs, seconds | Rankings, seconds |\n|---|---|---|")
    for name in flags.outcomes:
        print("| {} | {:.1f} | {:.1f} |".format(name, *seconds(cohort, OUTCOMES[name], sets)), flush=True)


if __name__ == "__main__":
    main()
