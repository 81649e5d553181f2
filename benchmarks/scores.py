"""Pathway scores beside GSVA, ssGSEA and ULM: `python -m benchmarks.scores biology survival planted speed`.

Every method gets the same expression matrix, with no label, and a missing value set to its gene's median.
The rows of `LATER` joined after the score's form was fixed, so they have a mean of their own.
"""

import sys
import time
from functools import cache

import numpy as np
import pandas as pd

import pathlier
from benchmarks.cohorts import load_cohort
from benchmarks.scores_peers import PEERS, cached
from pathlier.data import Cohort, Contrast, Design, Layer, Survival, build_design
from pathlier.datasets.planting import Effect, plant
from pathlier.inference.concordance import concordance

_ER = ("ESTROGEN_RESPONSE_EARLY", Contrast("er_status", "positive", "negative"))
BIOLOGY = {
    "ER, SCAN-B": ("breast_scanb", *_ER),
    "ER, Duke": ("breast_duke", *_ER),
    "ER, Norway": ("breast_norway", *_ER),
    "MSI, CPTAC": (
        "cptac_colon",
        "INTERFERON_GAMMA_RESPONSE",
        Contrast("Mutation_Phenotype", "MSI-H", "MSS"),
    ),
    "MSI, TCGA": ("crc_tcga_cms", "INTERFERON_GAMMA_RESPONSE", Contrast("MSI", "MSIH", ["MSS", "MSIL"])),
    "CMS4, TCGA": (
        "crc_tcga_cms",
        "EPITHELIAL_MESENCHYMAL_TRANSITION",
        Contrast("CMS.Syn", "CMS4", ["CMS1", "CMS2", "CMS3"]),
    ),
    "p53, NCI-60": ("nci60_p53", "P53_PATHWAY", Contrast("tp53", "wild_type", "mutant")),
    "p53, CPTAC": ("cptac_colon", "P53_PATHWAY", Contrast("mut_TP53", 0, 1)),
    "ER, TCGA": ("tcga_brca", *_ER),
    "ER, NKI": ("breast_nki", *_ER),
    "ER, VDX": ("breast_vdx", *_ER),
}
SURVIVAL = {
    **dict.fromkeys(["breast_duke", "breast_norway", "breast_scanb", "dlbcl_chop", "dlbcl_rchop"], "os"),
    "breast_nki": "dmfs",
    "breast_vdx": "dmfs",
    "all_chiaretti": "relapse",
}
PLANTED = ("breast_duke", "breast_norway", "cptac_colon", "crc_tcga_cms", "all_chiaretti")
LATER = ("ER, TCGA", "ER, NKI", "ER, VDX", "breast_nki", "breast_vdx", "all_chiaretti")
_PLANTED_SETS = 20
_RIDGE_PENALTY = 100


def biology():
    """The AUC of the pathway that is known to mark each trait."""
    rows = {}
    for task, (name, pathway, contrast) in BIOLOGY.items():
        design = build_design(load_cohort(name), contrast)
        rows[task] = {
            method: _concordance(scores.loc[design.samples, f"HALLMARK_{pathway}"].to_numpy(), design)
            for method, scores in _hallmark_scores(name).items()
        }
    return rows


def survival():
    """The held-out concordance of ridge regression of martingale residuals on the Hallmark scores."""
    rows = {}
    for name, end in SURVIVAL.items():
        design = build_design(load_cohort(name), Survival(f"{end}_days", f"{end}_event"))
        rows[name] = {
            method: np.mean([_held_out(scores.loc[design.samples], design, seed) for seed in range(20)])
            for method, scores in _hallmark_scores(name).items()
        }
    return rows


def planted():
    """The AUC for carriers, a random 30% of the samples, who each have one gene of the set raised by 3."""
    rows, reactome = {}, pathlier.read_gene_sets("reactome")
    for name in PLANTED:
        rng, cohort = np.random.default_rng(0), _cohort(_expression(name))
        samples, sets, used, carriers = cohort.samples.index, {}, set(), {}
        for pathway in rng.permutation(list(reactome)).tolist():
            genes = sorted(set(reactome[pathway]).intersection(cohort.genes))
            if 20 <= len(genes) <= 60 and used.isdisjoint(genes) and len(sets) < _PLANTED_SETS:
                sets[pathway], carriers[pathway] = genes, rng.permutation(len(samples)) < 0.3 * len(samples)
                cohort = plant(cohort, genes, samples[carriers[pathway]], Effect(), seed=len(sets))
                used.update(genes)
        rows[name] = {
            method: np.mean(
                [
                    _concordance(scores.loc[samples, pathway].to_numpy(), Design.independent(is_carrier))
                    for pathway, is_carrier in carriers.items()
                ]
            )
            for method, scores in _all_scores(cohort.layers["expression"].to_frame(), sets).items()
        }
    return rows


def speed():
    """CPU seconds to score SCAN-B with Reactome on one thread, from a DataFrame, after a first small call."""
    values, sets = _expression("breast_scanb"), pathlier.read_gene_sets("reactome")
    methods = {
        "score_pathways": lambda values, sets: pathlier.score_pathways(_cohort(values), sets),
        "PathwayScorer": lambda values, sets: pathlier.PathwayScorer(sets).fit_transform(values.T),
        "GSVA": PEERS["GSVA"],
        "ULM": PEERS["ULM"],
    }
    seconds = {}
    for name, method in methods.items():
        method(values.iloc[:, :10], sets)
        times = []
        for _ in range(1 if name == "GSVA" else 5):
            started = time.process_time()
            method(values, sets)
            times.append(time.process_time() - started)
        seconds[name] = np.median(times)
    return {"seconds": seconds}


@cache
def _expression(name):
    values = load_cohort(name).layers["expression"].to_frame()
    return values.where(values.notna(), values.median(axis=1), axis=0).dropna()


@cache
def _hallmark_scores(name):
    return _all_scores(_expression(name), pathlier.read_gene_sets("hallmark"))


def _all_scores(values, sets):
    peers = {peer: cached(peer, values, sets) for peer in PEERS}
    ours = pathlier.score_pathways(_cohort(values), sets)
    return {"score": ours.table, "burden": ours.burden["activation"]} | peers


def _cohort(values):
    return Cohort({"expression": Layer.from_frame("expression", values)}, pd.DataFrame(index=values.columns))


def _concordance(scores, design):
    return float(concordance(scores, design.pairs[0]).value)


def _held_out(scores, design, seed):
    values = scores.loc[:, scores.std() > 0].to_numpy()
    folds, risk = np.random.default_rng(seed).permutation(len(design)) % 5, np.empty(len(design))
    for fold in range(5):
        is_training = folds != fold
        centred = values - values[is_training].mean(axis=0)
        standard = centred / np.maximum(centred[is_training].std(axis=0), 1e-9)
        training = standard[is_training]
        gram = training.T @ training + _RIDGE_PENALTY * np.eye(values.shape[1])
        weights = np.linalg.solve(gram, training.T @ design.take(is_training).residuals[0])
        risk[~is_training] = standard[~is_training] @ weights
    return float(concordance(risk, design.pairs[0].within(folds)).value)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (biology, survival, planted, speed)}
    for chosen in sys.argv[1:] or parts:
        table = pd.DataFrame(parts[chosen]()).T
        if len(table) > 1:
            means = table.groupby(np.where(table.index.isin(LATER), "Mean, later", "Mean")).mean()
            table = pd.concat([table, means])
        print(f"\n{parts[chosen].__doc__}\n\n{table.round(3).to_string()}", flush=True)
