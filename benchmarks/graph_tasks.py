"""The prediction tasks that the graph benchmarks share."""

import numpy as np

from benchmarks.cohorts import TASKS, kegg_biocarta, load_cohort
from pathlier.data import Classes, Continuous, Contrast, Survival, build_design
from pathlier.graph.analysis import match_genes
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.options import GraphOptions
from pathlier.graph.splitting import plan_splits
from pathlier.inference.exchangeable import testable
from pathlier.inference.splits import holdout_splits

FIVE_TASKS = ("AML", "BRCA ER", "BRCA stage", "COAD stage", "READ stage")
FURTHER_TASKS = {
    "NKI grade": ("breast_nki", Contrast("grade", 3, [1, 2])),
    "VDX ER": ("breast_vdx", Contrast("er_status", "negative", "positive")),
    "TARGET AML risk": ("target_aml", Contrast("low_risk", "low", "not_low")),
    "OV stage": ("tcga_ov_stage", Contrast("stage", "stage iv", "stage iiic")),
}
OUTCOMES = (
    TASKS
    | FURTHER_TASKS
    | {
        "NCI-60 p53": ("nci60_p53", Contrast("tp53", "mutant", "wild_type")),
        "Colon TP53": ("cptac_colon", Contrast("mut_TP53", 1, 0)),
        "Colon stromal score": ("cptac_colon", Continuous("StromalScore")),
        "SCAN-B PAM50": ("breast_scanb", Classes("pam50")),
        "SCAN-B survival, given age": ("breast_scanb", Survival("os_days", "os_event", adjust="age")),
    }
)
MOST_PATIENTS = 150


def load_outcome(name):
    folder, outcome = OUTCOMES[name]
    return load_cohort(folder), outcome


def graph_inputs(cohort, outcome, **options):
    """What `graph_analysis` prepares, for benchmarks that use the same graphs in many runs."""
    design, chosen = testable(build_design(cohort, outcome)), GraphOptions(splits=1, **options)
    return GraphInputs.of(cohort, design, plan_splits(design, chosen, 0, None), chosen)


def set_genes(inputs, collection, cohort):
    """The positions of the genes of each set that can be tested."""
    membership = match_genes(inputs, collection, cohort.genes)[1]
    return np.split(membership.indices, membership.indptr[1:-1])


def capped_task(name, seed=0):
    """The cohort cut to at most 150 random patients who have every layer, its contrast and its design."""
    cohort, contrast = load_outcome(name)
    design = build_design(cohort, contrast)
    complete = design.samples[design.measured.all(axis=0)]
    cohort = cohort.select(samples=np.random.default_rng(seed).permutation(complete)[:MOST_PATIENTS])
    return cohort, contrast, build_design(cohort, contrast)


def shared_splits(design, count=10, seed=0):
    """Stratified 70/30 splits, as positions and as sample IDs."""
    splits = holdout_splits(design, count, 0.3, seed)
    return splits, [(design.samples[train], design.samples[test]) for train, test in splits]


def some_pathways(cohort, count, seed=0):
    """Random KEGG and BioCarta sets among those with five genes in every layer."""
    sets = kegg_biocarta()
    measured = [set(layer.features) for layer in cohort.layers.values()]
    covered = [name for name in sets if all(len(genes.intersection(sets[name])) >= 5 for genes in measured)]
    return {str(name): sets[name] for name in np.random.default_rng(seed).permutation(covered)[:count]}


def standardised(layer, design):
    """Samples x genes with mean 0 and SD 1, a missing value at 0, and no constant gene."""
    frame = layer.to_frame().T.loc[design.samples]
    frame = frame.loc[:, frame.std() > 0]
    return ((frame - frame.mean()) / frame.std()).fillna(0.0)


def print_table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        print(f"| {' | '.join(cells)} |", flush=True)
