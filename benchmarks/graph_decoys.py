"""Whether the graph analysis finds known biology under real outcomes, and nothing in decoy collections."""

import argparse

import numpy as np
import pandas as pd

from benchmarks.graph_tasks import graph_inputs, load_outcome, print_table, set_genes
from pathlier import graph_analysis, read_gene_sets
from pathlier.data import GeneSets
from pathlier.graph.analysis import affordable_random_sets, match_genes
from pathlier.graph.specificity import RandomPool, stacked
from pathlier.graph.statistics import statistic_of
from pathlier.inference.random_sets import gene_classes
from pathlier.io.cytobands import cytoband_codes

STRONG = ("SCAN-B ER", "Colon MSI", "BRCA ER", "AML")
OTHER_OUTCOMES = ("SCAN-B PAM50", "SCAN-B survival, given age", "Colon stromal score")
KNOWN = ("NCI-60 p53", "Colon TP53", "SCAN-B ER", "VDX ER", "Colon MSI", "CMS4", "COAD stage")
RUNS_A_POOL = 100
CLUSTER = 15


def with_shuffled_names(sets, genes, classes, rng):
    """Each gene becomes another that the same layers measure."""
    renamed = np.arange(len(genes))
    for code in np.unique(classes):
        renamed[classes == code] = rng.permutation(renamed[classes == code])
    return [np.sort(renamed[each]) for each in sets]


def with_clusters(sets, genes, classes, rng):
    """The same, except that 15 genes of each set come from one cytoband."""
    bands = cytoband_codes(genes)
    chosen = rng.choice(np.flatnonzero(np.bincount(bands) >= CLUSTER), len(sets))
    return [
        np.union1d(
            rng.choice(np.flatnonzero(bands == band), CLUSTER, replace=False), rng.permutation(each)[CLUSTER:]
        )
        for band, each in zip(chosen, with_shuffled_names(sets, genes, classes, rng), strict=True)
    ]


def decoy_rate(cohort, outcome, collection, runs, make_decoys=with_shuffled_names):
    """The share of decoy collections with a finding.

    Every decoy is taken to pass the permutation test, which can only raise it, and runs share random sets.
    """
    inputs, rng = graph_inputs(cohort, outcome, permutations=0), np.random.default_rng(0)
    statistic, classes = statistic_of(inputs, 0), gene_classes(inputs.coverage)
    sets, found = set_genes(inputs, collection, cohort), []
    count = affordable_random_sets(inputs.design, collection, inputs.options)
    for run in range(runs):
        decoys = make_decoys(sets, cohort.genes, classes, rng)
        if run % RUNS_A_POOL == 0:
            named = GeneSets({f"{row:05d}": cohort.genes[genes] for row, genes in enumerate(decoys)})
            pool = RandomPool(inputs, statistic, match_genes(inputs, named, cohort.genes)[1], count, run, 1)
        compared = pool.compare(
            stacked([statistic.standing(inputs.graphs(inputs.members(each))) for each in decoys])
        )
        found.append(compared.q_values(np.zeros(compared.excess.shape)).min() <= 0.05)
    return np.mean(found)


def decoy_rows(collection, runs, tasks):
    return (
        [task, runs, f"{decoy_rate(*load_outcome(task), read_gene_sets(collection), runs):.1%}"]
        for task in tasks
    )


def cluster_rows(runs):
    for task in ("COAD stage", "BRCA ER"):
        cohort, outcome = load_outcome(task)
        rate = decoy_rate(
            cohort.select(layers=["copy_number"]), outcome, read_gene_sets("hallmark"), runs, with_clusters
        )
        yield [task, runs, f"{rate:.1%}"]


def known_row(task, seeds):
    results = [
        graph_analysis(*load_outcome(task), read_gene_sets("hallmark"), seed=seed, jobs=1)
        for seed in range(seeds)
    ]
    tables = [result.pathways for result in results]
    findings = [set(table.query("significant")["pathway"]) for table in tables]
    first = pd.Series([table["pathway"][0].removeprefix("HALLMARK_") for table in tables]).value_counts()
    measure = results[0].facts["outcome"]["measure"]
    return [
        task,
        ", ".join(f"{name} ({count})" for name, count in first.items()),
        *tables[0].loc[0, ["statistic", f"{measure}_random"]],
        len(set.union(*findings)),
        len(set.intersection(*findings)),
    ]


def main():
    parts = ("known", "hallmark", "clusters", "reactome")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of {', '.join(parts)}")
    parser.add_argument("--runs", type=int, default=200, help="with Hallmark; Reactome gets a twentieth")
    arguments, header = parser.parse_args(), ["Outcome", "Runs", "Runs with a finding"]
    if "known" in arguments.parts:
        columns = [
            "Outcome",
            "First row (seeds)",
            "Its statistic",
            "Random genes",
            "Findings in any seed",
            "In all",
        ]
        print_table("Hallmark over five seeds", columns, (known_row(task, 5) for task in KNOWN))
    if "hallmark" in arguments.parts:
        print_table(
            "Decoys of Hallmark", header, decoy_rows("hallmark", arguments.runs, STRONG + OTHER_OUTCOMES)
        )
    if "clusters" in arguments.parts:
        print_table(
            "Copy number, with 15 genes of one cytoband in each decoy", header, cluster_rows(arguments.runs)
        )
    if "reactome" in arguments.parts:
        print_table(
            "Decoys of Reactome", header, decoy_rows("reactome", max(arguments.runs // 20, 1), STRONG)
        )


if __name__ == "__main__":
    main()
