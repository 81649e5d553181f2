"""ER status, trained on one breast cancer platform and called on another, in all six directions."""

import subprocess
import tempfile
from collections import defaultdict
from io import StringIO
from itertools import permutations
from pathlib import Path

import numpy as np

from benchmarks.biomarker_speed import has_r_package
from benchmarks.cohorts import ER, load_cohort
from pathlier.biomarker.analysis import biomarker_analysis
from pathlier.biomarker.validation import MIN_RANKED_FEATURES, train_biomarker
from pathlier.data import build_design
from pathlier.inference.metrics import auc, balanced_accuracy
from pathlier.io.gene_sets import read_gene_sets
from pathlier.outliers.analysis import rank_pathways
from pathlier.outliers.options import OutlierOptions

COHORTS = ("breast_vdx", "breast_nki", "tcga_brca")
METRICS = ["balanced_accuracy", "auc", "brier"]
RULES = {
    "Defaults": {},
    "k = 5, majority": {"k": 5, "cutoff": "majority"},
    "Paper preset": {"preset": "paper"},
}
SWITCHBOX = """
suppressMessages(library(switchBox))
read <- function(name) as.matrix(read.delim(name, row.names = 1, check.names = FALSE))
model <- SWAP.Train.KTSP(read("train.tsv"), factor(read("labels.tsv")[, 1]))
cat(SWAP.KTSP.Statistics(read("test.tsv"), model)$statistics, sep = "\\n")
"""


def figures(model, target):
    table = model.performance(target, target.samples["er_status"]).set_index("metric")["value"]
    return [*table[METRICS], len(model.pairs)]


def switchbox_figures(source, target, genes):
    train, test = (build_design(cohort, ER) for cohort in (source, target))
    tables = {
        "train": source.layers["expression"].to_frame().loc[genes, train.samples],
        "test": target.layers["expression"].to_frame().loc[genes, test.samples],
        "labels": source.samples.loc[train.samples, "er_status"],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(Path(folder, f"{name}.tsv"), sep="\t")
        printed = subprocess.check_output(["Rscript", "-e", SWITCHBOX], cwd=folder, text=True)
    votes = np.loadtxt(StringIO(printed))  # above 0 for the second level, "positive": the controls
    return [balanced_accuracy(votes <= 0, test.is_case), auc(-votes, test.is_case), np.nan, np.nan]


def complete_genes(cohort):
    """switchBox takes no missing values, so every method gets only the genes that have none."""
    return cohort.layers["expression"].to_frame().dropna().index


def one_pathway_figures(source, target, genes, sets):
    """The test of the top outlier pathway, and the mean over every pathway that is large enough."""
    cut = source.select(genes=genes)

    def rank(design):
        return rank_pathways(cut, design, sets, OutlierOptions.resolve(), 0, 1)

    top = biomarker_analysis(cut, ER, sets, rank_pathways=rank, jobs=1).model
    large = [members for members in sets.values() if genes.isin(members).sum() >= MIN_RANKED_FEATURES]
    each = [figures(train_biomarker(cut, ER, genes=members, jobs=1), target) for members in large]
    return {
        "One pathway: the top Hallmark set": figures(top, target),
        "One pathway: mean over Hallmark sets": np.mean(each, axis=0),
    }


def row(name, values):
    cells = ["" if np.isnan(value) else f"{value:.3f}" for value in values[:3]]
    return f"| {name} | {' | '.join(cells)} | {'' if np.isnan(values[3]) else f'{values[3]:.0f}'} |"


def main():
    cohorts = {name: load_cohort(name).select(layers=["expression"]) for name in COHORTS}
    sets, with_peer, results = read_gene_sets("hallmark"), has_r_package("switchBox"), defaultdict(list)
    header = "| Balanced accuracy | AUC | Brier | k |\n|---|---|---|---|---|"
    print(f"| Defaults, by direction {header}")
    for one, other in permutations(COHORTS, 2):
        source, target = cohorts[one], cohorts[other]
        genes = complete_genes(source).intersection(complete_genes(target))
        for name, options in RULES.items():
            results[name].append(
                figures(train_biomarker(source, ER, platform=genes, jobs=1, **options), target)
            )
        with_gaps = train_biomarker(source, ER, platform=target.genes, jobs=1)
        results["Defaults, also on genes with missing values"].append(figures(with_gaps, target))
        if with_peer:
            results["switchBox's defaults"].append(switchbox_figures(source, target, genes))
        for name, values in one_pathway_figures(source, target, genes, sets).items():
            results[name].append(values)
        print(row(f"{one} to {other} ({len(genes)} genes)", results["Defaults"][-1]))
    print(f"\n| Mean of the six directions {header}")
    for name, values in results.items():
        print(row(name, np.mean(values, axis=0)))
    if not with_peer:
        print("\nswitchBox is not installed, and was skipped.")


if __name__ == "__main__":
    main()
