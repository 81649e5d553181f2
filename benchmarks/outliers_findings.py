"""Whether outlier findings are real, under real labels. `python -m benchmarks.outliers_findings --help`"""

import numpy as np
import pandas as pd

from benchmarks.cohorts import DATA, load_cohort, load_task
from benchmarks.outliers import findings, header, measured, profiles_of, row, run_parts
from pathlier import Classes, Continuous, Contrast, Survival, outlier_analysis, read_gene_sets
from pathlier.inference.decoys import n_decoys
from pathlier.io.cytobands import cytobands

DECOY_TASKS = "SCAN-B ER", "Colon MSI", "BRCA ER", "AML"


def has_finding(data, gene_sets, seed):
    return len(findings(profiles_of(data, gene_sets), seed, permutations=199)) > 0


def shuffled_names(gene_sets, genes, rng, among_all):
    """A decoy collection, whose names are drawn from all measured genes or from the collection's own."""
    own = genes.intersection(list(set().union(*gene_sets.values())))
    names = dict(zip(own, rng.permutation(genes if among_all else own), strict=False))
    return {name: [names[gene] for gene in members if gene in names] for name, members in gene_sets.items()}


def decoy_rate(data, gene_sets, runs):
    decoys = (
        shuffled_names(gene_sets, data.genes, np.random.default_rng(run), run % 2) for run in range(runs)
    )
    return f"{sum(has_finding(data, each, seed) for seed, each in enumerate(decoys))} of {runs}"


def decoys(runs):
    collections = {"hallmark": runs, "reactome": runs // 20}
    header("Decoy collections with a finding", "Hallmark", "Reactome")
    for task in DECOY_TASKS:
        data = measured(*load_task(task))
        row(task, *(decoy_rate(data, read_gene_sets(name), count) for name, count in collections.items()))


def other_outcomes(runs):
    tasks = {
        "Lymphoma survival": ("dlbcl_rchop", Survival("os_days", "os_event")),
        "SCAN-B PAM50": ("breast_scanb", Classes("pam50")),
        "SCAN-B grade, given ER": ("breast_scanb", Continuous("grade", adjust="er_status")),
    }
    header("Decoy collections with a finding", "Hallmark")
    for name, (folder, outcome) in tasks.items():
        row(name, decoy_rate(measured(load_cohort(folder), outcome), read_gene_sets("hallmark"), runs // 4))


def cytoband_sets(runs):
    """Fifty random sets of 15 to 200 genes, of which 15 lie in one cytoband."""
    header("Sets that hold 15 genes of one cytoband", "Runs with a finding")
    for task in ("COAD stage", "BRCA ER"):
        cohort, outcome = load_task(task)
        data = measured(cohort.select(layers=["copy_number"]), outcome)
        bands = data.genes.groupby(cytobands(data.genes))
        bands, found = [genes for band, genes in bands.items() if band and len(genes) >= 15], 0
        for run in range(runs):
            rng = np.random.default_rng(run)
            sets = {
                f"set {number}": [
                    *rng.choice(bands[rng.integers(len(bands))], 15, replace=False),
                    *data.genes[rng.choice(len(data.genes), rng.choice([0, 15, 50, 185]), replace=False)],
                ]
                for number in range(50)
            }
            found += has_finding(data, sets, run)
        row(f"{task}, copy number", f"{found} of {runs}")


def known_biology(_):
    header("Hallmark", "First three findings", "Findings", "Least share found under all of five seeds")
    for task in ("SCAN-B ER", "BRCA ER", "Colon MSI", "CMS4", "AML", "COAD stage"):
        profiles, found = profiles_of(measured(*load_task(task)), read_gene_sets("hallmark")), []
        for seed in range(5):
            table = findings(profiles, seed, 10_000, n_decoys(len(profiles.pathways.names)))
            found.append(labels(table))
        always = set(found[0]).intersection(*found)
        share = min((len(always) / len(each) for each in found if each), default=1)
        row(task, ", ".join(found[0][:3]), len(found[0]), f"{share:.0%}")


def subtypes(_):
    table = findings(
        profiles_of(measured(load_cohort("breast_scanb"), Classes("pam50")), read_gene_sets("hallmark")),
        0,
        10_000,
        1000,
    )
    header("SCAN-B PAM50", "First three findings")
    for name, rows in table.groupby("class"):
        row(name, ", ".join(labels(rows)[:3]))


def labels(table):
    return (table["pathway"].str.removeprefix("HALLMARK_") + " " + table["direction"]).tolist()


def target_pathways(_):
    folder = DATA / "target_pathway"
    studies, kegg = pd.read_csv(folder / "datasets.tsv", sep="\t"), read_gene_sets(folder / "kegg_2016.gmt")
    ranks = []
    for study in studies.itertuples():
        contrast = Contrast("group", "case", "control", patient="pair" if study.paired else None)
        cohort = load_cohort(f"../target_pathway/{study.dataset}")
        table = outlier_analysis(cohort, contrast, kegg, permutations=2000, jobs=1).pathways.query(
            "not_tested == ''"
        )
        orders = table["pathway"].drop_duplicates(), table.query("direction == 'mixed'")["pathway"]
        ranks.append([100 * (order.tolist().index(study.target) + 1) / len(order) for order in orders])
    ours = pd.DataFrame(ranks, columns=["pathlier, the table's order", "pathlier, `mixed` rows"])
    peers = studies[["rank_padog", "rank_gsea", "rank_camera"]].set_axis(["PADOG", "GSEA", "camera"], axis=1)
    header("The true pathway's rank, in %", "Median", "Mean")
    for name, values in ours.join(peers).items():
        row(name, f"{values.median():.1f}", f"{values.mean():.1f}")


if __name__ == "__main__":
    run_parts(
        __doc__,
        200,
        decoys=decoys,
        outcomes=other_outcomes,
        cytobands=cytoband_sets,
        biology=known_biology,
        subtypes=subtypes,
        targets=target_pathways,
    )
