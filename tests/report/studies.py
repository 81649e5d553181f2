"""Small finished studies for the tests of the figures and of the page. Each is run once."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from pathlier import Cohort, Contrast, Layer, read_cohort, run_study
from pathlier.datasets.planting import Effect
from pathlier.datasets.simulation import simulate_cohort

PLANTED = "</script><script>alert(1)</script> $x^$ \"a/b\" 'c' 経路"
FORMULA = "=HYPERLINK(1),=2"
LONG = "REACTOME_" + "_".join(["REGULATION_OF_GENE_EXPRESSION"] * 6)
CASE, CONTROL = "_<b>再発</b>", "$_$ рем"
LAYER = "../<i>蛋白</i> $"
GENES = {
    "G0": "=CMD|'X'!A0",
    "G1": "<IMG SRC=X ONERROR=ALERT(1)>",
    "G2": "$\\FRAC{$",
    "G3": "遺伝子",
    "G4": "NA",
}
PATIENT = "+../<svg onload=alert(1)>患者\x01"
MSIGDB_NAMES = (
    "HALLMARK_TGF_BETA_SIGNALING",
    "HALLMARK_PI3K_AKT_MTOR_SIGNALING",
    "REACTOME_MITOTIC_CELL_CYCLE_CHECKPOINTS",
    "REACTOME_CELL_CYCLE_MITOTIC",
)
OUTCOMES = ("survival", "classes", "continuous")
QUICK = {"jobs": 1, "permutations": 200, "graph": {"splits": 6, "random_sets": 40}}


def _gene_sets():
    genes = [GENES.get(f"G{number}", f"G{number}") for number in range(400)]
    names = [PLANTED, FORMULA, LONG, *(f"SET {number}" for number in range(17))]
    return {name: genes[20 * place : 20 * place + 20] for place, name in enumerate(names)} | {
        "TINY": genes[-2:]
    }


@cache
def inputs(planted=True):
    """A cohort whose every kind of name is awkward, with its contrast and gene sets."""
    sets = _gene_sets()
    effects = {PLANTED: Effect("private", "activation", hits=5)} if planted else {}
    simulated = simulate_cohort(24, 24, gene_sets=sets, planted=effects, seed=1).cohort
    ids = {simulated.samples.index[0]: PATIENT}
    samples = simulated.samples.rename(index=ids).replace({"case": CASE, "control": CONTROL})
    layers = {}
    for name, layer in simulated.layers.items():
        name = LAYER if name == "copy_number" else name
        layers[name] = Layer.from_frame(name, layer.to_frame().rename(columns=ids))
    return Cohort(layers, samples), Contrast("group", CASE, CONTROL), sets


@cache
def planted_study():
    drugs = pd.DataFrame({"gene": [*GENES.values(), "G399"], "drug": ["@drug<b>"] * 5 + ["other"]})
    sweep = {"expression": [0, 1, 50], "methylation": [0.1, 2], LAYER: [50]}
    return run_study(*inputs(), drug_targets=drugs, compare_callers=True, sweep=sweep, **QUICK)


@cache
def empty_study():
    """One layer, and nothing planted."""
    cohort, contrast, sets = inputs(planted=False)
    return run_study(cohort.select(layers=["expression"]), contrast, sets, **QUICK)


@cache
def renamed_study():
    """Some IDs begin with others."""
    cohort, contrast, sets = inputs(planted=False)
    ids = dict(zip(cohort.samples.index, ["pt10", "pt1", "TCGA-A2-A1G1-01", "TCGA-A2-A1G1-11"], strict=False))
    layer = Layer.from_frame("expression", cohort.layers["expression"].to_frame().rename(columns=ids))
    renamed = Cohort({"expression": layer}, cohort.samples.rename(index=ids))
    return run_study(renamed, contrast, sets, analyses=["outliers"], **QUICK)


@cache
def paper_study():
    return run_study(
        *inputs(),
        preset="paper",
        compare_callers=False,
        sweep=False,
        jobs=1,
        graph={"splits": 6},
        outliers={"permutations": 200},
    )


@cache
def ragged_study():
    """Five layers with their own genes and samples, gaps, pairs of samples, strata and further sets."""
    cohort, _, sets = inputs()
    rng, frames = np.random.default_rng(0), {name: layer.to_frame() for name, layer in cohort.layers.items()}
    frames["mutation"] = (frames["expression"] * 0 + rng.random((400, 48)) < 0.04).astype(float)
    frames["protein"] = frames["expression"].iloc[100:, 4:] + rng.normal(size=(300, 44))
    frames["methylation"] = frames["methylation"].mask(rng.random((400, 48)) < 0.1).iloc[:, :-3]
    samples = cohort.samples.assign(
        patient=[f"P{n // 2}" for n in range(48)], batch=["a", "a", "b", "b"] * 12
    )
    ragged = Cohort({name: Layer.from_frame(name, frame) for name, frame in frames.items()}, samples)
    contrast = Contrast("group", CASE, CONTROL, patient="patient", strata="batch")
    elsewhere = simulate_cohort(10, 10, gene_sets=sets, seed=5)
    return run_study(
        ragged,
        contrast,
        sets,
        further_sets={"by batch": Contrast("batch", "a", "b")},
        external={"$other$": (elsewhere.cohort, elsewhere.contrast)},
        biomarker={"pathways": ["SET 1", "SET 2"], "layer": "expression", "k": 1},
        **QUICK,
    )


@cache
def outcome_study(kind):
    """A planted effect on another kind of outcome, adjusted for age."""
    sets, effects = _gene_sets(), {PLANTED: Effect("private", "activation", hits=8)}
    simulated = simulate_cohort(36, 36, gene_sets=sets, planted=effects, seed=1, outcome=kind, strength=3)
    samples = simulated.cohort.samples.assign(age=np.random.default_rng(0).integers(40, 80, 72))
    cohort = Cohort(simulated.cohort.layers, samples).select(layers=["expression", "methylation"])
    return run_study(cohort, simulated.contrast.with_options(adjust=["age"]), sets, **QUICK)


@cache
def grouped_study():
    """Four outlier findings in two groups, among sets that are named as MSigDB names them."""
    cohort, contrast, sets = inputs()
    named = {name: sets[f"SET {place}"] for place, name in enumerate(MSIGDB_NAMES)}
    study = run_study(cohort, contrast, sets | named, analyses=["outliers"], jobs=1, permutations=200)
    table = study.outliers.pathways.drop_duplicates("pathway", ignore_index=True)
    groups = [*table["pathway"][[0, 0, 2, 0]], *[""] * (len(table) - 4)]
    table = table.assign(group=groups, significant=table.index < 4)
    return altered(study, "outliers", pathways=table)


@cache
def lossy_study():
    """Counts, under the paper preset, with samples and genes lost in each way, and an external cohort."""
    rng, ids = np.random.default_rng(0), [f"S{number:02}" for number in range(40)]
    genes = [f"G{number}" for number in range(100)]
    layers = {
        "expression": pd.DataFrame(rng.poisson(500, (100, 40)), genes, ids),
        "methylation": pd.DataFrame(rng.random((60, 40)), genes[:60], ids),
    }
    samples = pd.DataFrame({"dead": [1] * 15 + [0] * 21, "years": [1] * 15 + [9] * 15 + [2] * 6}, ids[:36])
    cohort, contrast = read_cohort(layers, samples), Contrast("dead", 1, time="years", within=5)
    return run_study(
        cohort,
        contrast,
        {"A": genes[:20], "B": genes[20:40]},
        preset="paper",
        analyses=["outliers", "biomarker"],
        compare_callers=False,
        sweep=False,
        external={"second": (cohort, contrast)},
        jobs=1,
    )


def altered(study, name, **changes):
    """The study with some fields of one result changed. `facts` and `options` are merged."""
    result = getattr(study, name)
    merged = {key: getattr(result, key) | changes[key] for key in ("facts", "options") if key in changes}
    return replace(study, **{name: replace(result, **(changes | merged))})
