"""Three breast cohorts combined: the findings, and how often shuffled outcomes and decoys give one."""

import argparse

import numpy as np

from benchmarks.cohorts import ER, load_cohort
from pathlier import GeneSets, Survival, read_gene_sets
from pathlier.combine.analysis import combine_evidence
from pathlier.combine.evidence import summarise_evidence
from pathlier.data import build_design
from pathlier.inference.permutations import permute

COHORTS = ("breast_duke", "breast_norway", "breast_scanb")
OUTCOMES = {"Survival": Survival("os_days", "os_event"), "ER status": ER}
SHOWN = ["pathway", "direction", "evidence", "effect", "heterogeneity", "p_adjusted", "q_specific"]


def combined(designs, sets, seed=0):
    evidence = {name: summarise_evidence(load_cohort(name), each, sets) for name, each in designs.items()}
    return combine_evidence(evidence, seed).pathways


def decoy_collection(sets, genes, rng):
    """The sets with the names of the cohorts' genes shuffled."""
    names = dict(zip(genes, rng.permutation(genes).tolist(), strict=True))
    return GeneSets({name: [names.get(gene, gene) for gene in members] for name, members in sets.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs, sets = range(parser.parse_args().runs), read_gene_sets("hallmark")
    genes = sorted({gene for name in COHORTS for gene in load_cohort(name).genes})
    for title, outcome in OUTCOMES.items():
        designs = {name: build_design(load_cohort(name), outcome) for name in COHORTS}
        print(title, combined(designs, sets).query("significant")[SHOWN].to_string(), sep="\n")
        shuffled = (
            combined(
                {name: each.permuted(permute(each, 1, run, len(name))[0]) for name, each in designs.items()},
                sets,
                run,
            )
            for run in runs
        )
        decoys = (
            combined(designs, decoy_collection(sets, genes, np.random.default_rng(run)), run) for run in runs
        )
        for kind, tables in (("shuffled outcomes", shuffled), ("decoy collections", decoys)):
            print(
                f"Runs with a finding, {kind}: {np.mean([each['significant'].any() for each in tables]):.1%}"
            )


if __name__ == "__main__":
    main()
