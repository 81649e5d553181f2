"""The speed of outlier analysis: beside the R package OGSA, beside lifelines, and for each outcome.

lifelines needs an older pandas, so set PATHLIER_PEER_PYTHON to a Python that has it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.cohorts import ER, kegg_biocarta, load_cohort
from benchmarks.outliers import header, row
from pathlier import Classes, Continuous, Survival, outlier_analysis, read_gene_sets, simulate_cohort
from pathlier.data import build_design

_OGSA = """
suppressMessages({library(limma); library(OGSA)})
setwd(commandArgs(TRUE)[1])
read <- function(name) as.matrix(read.delim(paste0(name, ".tsv"), row.names = 1, check.names = FALSE))
layers <- lapply(c("expression", "methylation", "copy_number"), read)
phenotype <- (read("samples")[, "group"] == "case") + 0
sets <- strsplit(readLines("sets"), "\t")
seconds <- system.time(for (tails in list(c("right", "left", "right"), c("left", "right", "left"))) {
  counts <- copaInt(layers, phenotype, tails, method = "Rank", corr = TRUE, offsets = c(1, 0.1, 0.5))
  testGScogps(counts, sets)
})
cat("\n", seconds[["elapsed"]])
"""
_LIFELINES = """
import sys, time, warnings
import pandas as pd
from lifelines import CoxPHFitter
warnings.simplefilter("ignore")
table = pd.read_csv(sys.argv[1])
start = time.perf_counter()
for name in table.columns[4:]:
    CoxPHFitter().fit(table[[*table.columns[:4], name]], "os_days", "os_event")
print(time.perf_counter() - start)
"""
SURVIVAL = Survival("os_days", "os_event", adjust=["age", "er_status"])


def ogsa_seconds(simulation):
    """The time for both directions, without reading the files. None where OGSA is not installed."""
    check = ["Rscript", "-e", "library(OGSA)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        return None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulation.write(folder)
        (folder / "sets").write_text(
            "".join("\t".join(genes) + "\n" for genes in simulation.gene_sets.values())
        )
        (folder / "ogsa.R").write_text(_OGSA)
        done = subprocess.run(["Rscript", folder / "ogsa.R", folder], capture_output=True, check=True)
    return float(done.stdout.split()[-1])


def lifelines_seconds(cohort, gene_sets):
    """The time to fit each pathway's mean beside age and ER status. None where lifelines is not installed."""
    python = os.environ.get("PATHLIER_PEER_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import lifelines"], capture_output=True).returncode:
        return None
    samples, values = build_design(cohort, SURVIVAL).samples, cohort.layers["expression"].to_frame()
    membership = gene_sets.membership(values.index)
    sizes = membership.sum(axis=1)
    means = membership[sizes >= 5] @ values[samples].to_numpy() / sizes[sizes >= 5, None]
    table = cohort.samples.loc[samples, ["os_days", "os_event", "age", "er_status"]]
    table = table.assign(er_status=1 * (table["er_status"] == "positive"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scores.csv"
        table.join(pd.DataFrame(means.T, samples)).to_csv(path, index=False)
        return float(subprocess.run([python, "-c", _LIFELINES, path], capture_output=True, check=True).stdout)


def best_seconds(*inputs, **options):
    """The best of three runs, the first of which loads the compiled code."""
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        outlier_analysis(*inputs, **options)
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def beside(peer, peer_seconds, timings):
    header("Analysis", "Seconds", f"Times faster than {peer}")
    row(f"{peer}, no permutations", "not installed" if peer_seconds is None else f"{peer_seconds:.3g}", "")
    for name, seconds in timings.items():
        row(name, f"{seconds:.3g}", f"{peer_seconds / seconds:.1f}" if peer_seconds else "")


def paper_size():
    simulation = simulate_cohort(37, 35, n_genes=11_158, gene_sets=kegg_biocarta())
    inputs = simulation.cohort, simulation.contrast, simulation.gene_sets
    print("11,158 genes x 72 samples x 3 layers, 403 sets, both directions.")
    timings = {
        "pathlier, published analysis": best_seconds(*inputs, preset="paper", permutations=0),
        "pathlier, default, 10,000 permutations": best_seconds(*inputs),
        "the same on one core": best_seconds(*inputs, jobs=1),
    }
    beside("OGSA", ogsa_seconds(simulation), timings)


def outcomes():
    cohort, reactome = load_cohort("breast_scanb"), read_gene_sets("reactome")
    kinds = {
        "Two groups": ER,
        "Survival, given age and ER": SURVIVAL,
        "A measurement": Continuous("age"),
        "Five classes": Classes("pam50"),
    }
    seconds = {name: best_seconds(cohort, outcome, reactome) for name, outcome in kinds.items()}
    print("\nSCAN-B, 10,000 genes x 400 samples, Reactome, 10,000 permutations.")
    header("Outcome", "Seconds", "Times that of two groups")
    for name, own in seconds.items():
        row(name, f"{own:.3g}", f"{own / seconds['Two groups']:.1f}")
    timings = {
        "pathlier, survival": seconds["Survival, given age and ER"],
        "the same on one core": best_seconds(cohort, SURVIVAL, reactome, jobs=1),
    }
    beside("lifelines", lifelines_seconds(cohort, reactome), timings)


if __name__ == "__main__":
    paper_size()
    outcomes()
