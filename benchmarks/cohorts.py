"""The real cohorts that the benchmarks share, loaded as they are."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Contrast, GeneSets, Layer

DATA = Path(os.environ.get("PATHLIER_DATA", Path(__file__).parents[2] / "shared" / "data"))
AML = DATA / "reference" / "ogsa_example"
LAYERS = ("expression", "methylation", "copy_number")

STAGE = Contrast("stage_group", "late", "early")
ER = Contrast("er_status", "negative", "positive")
TASKS = {
    "AML": ("aml", Contrast("case", 1, 0)),
    "BRCA ER": ("tcga_brca", ER),
    "BRCA stage": ("tcga_brca", STAGE),
    "COAD stage": ("tcga_coad", STAGE),
    "READ stage": ("tcga_read", STAGE),
    "SCAN-B ER": ("breast_scanb", ER),
    "Colon MSI": ("cptac_colon", Contrast("Mutation_Phenotype", "MSI-H", "MSS")),
    "CMS4": ("crc_tcga_cms", Contrast("CMS.Syn", "CMS4", ["CMS1", "CMS2", "CMS3"])),
    "KIRP tumour": ("tcga_kirp_hm27", Contrast("tissue", "tumour", "normal")),
    "OV tumour": ("tcga_ov_tumour_normal", Contrast("tissue", "tumour", ["normal", "blood_normal"])),
}


@cache
def load_cohort(name):
    """A folder of `cohorts/`, or "aml" for the example data of the OGSA package."""
    if name == "aml":
        files = {
            layer: AML / f"{stem}.tsv.gz" for layer, stem in zip(LAYERS, ("expr", "meth", "cnv"), strict=True)
        }
        samples = _table(AML / "labels.tsv.gz")
    else:
        files = {layer: DATA / "cohorts" / name / f"{layer}.tsv.gz" for layer in (*LAYERS, "protein")}
        samples = _table(DATA / "cohorts" / name / "samples.tsv")
    layers = {layer: Layer.from_frame(layer, _table(path)) for layer, path in files.items() if path.exists()}
    return Cohort(layers, samples, patients=samples.get("patient"))


def load_task(name):
    folder, contrast = TASKS[name]
    return load_cohort(folder), contrast


@cache
def kegg_biocarta():
    """The 403 sets that come with the OGSA package."""
    lines = pd.read_csv(AML / "kegg_biocarta.gmt.gz", sep="\0", header=None)[0]
    return GeneSets({line.split("\t")[0]: line.split("\t")[2:] for line in lines})


def relabelled(cohort, samples, is_case):
    """The cohort with new labels for these samples and none for the others, and their contrast."""
    labels = pd.Series(np.where(is_case, "case", "control"), index=samples)
    return replace(cohort, samples=cohort.samples.assign(group=labels)), Contrast("group", "case", "control")


def _table(path):
    return pd.read_csv(path, sep="\t", index_col=0, keep_default_na=False, na_values=["NA"])
