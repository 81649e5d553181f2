"""How often outlier analysis finds a pathway where there is none. `python -m benchmarks.outliers_errors`"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from benchmarks.cohorts import kegg_biocarta, load_cohort, load_task, relabelled
from benchmarks.outliers import header, row, run_parts
from pathlier import Classes, Continuous, Contrast, Survival, read_gene_sets
from pathlier.data import build_design
from pathlier.datasets.planting import Effect, plant
from pathlier.datasets.simulation import simulate_cohort
from pathlier.inference.exchangeable import testable
from pathlier.outliers.calibrated import permutation_test
from pathlier.outliers.measurements import gather
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.pathways import Pathways
from pathlier.outliers.profiles import Profiles

PERMUTATIONS = 99


def profiles_of(cohort, outcome, gene_sets):
    data = gather(cohort, build_design(cohort, outcome), OutlierOptions())
    return Profiles.of(data.within(testable(data.design)), Pathways.match(gene_sets, data.genes).tested)


def with_design(profiles, design):
    """The same profiles, which ignore the outcome's values, for other values in the same samples."""

    def changed(part):
        return replace(part, association=replace(part.association, outcome=design.residuals))

    layers = tuple(layer._replace(genes=changed(layer.genes)) for layer in profiles.layers)
    return replace(changed(profiles), data=replace(profiles.data, design=design), layers=layers)


def is_alarm(profiles, seed):
    test = permutation_test(profiles, PERMUTATIONS, seed, 1, None)
    return test.family.p_adjusted(test.z.max(axis=(0, 2))).min() <= 0.05


def error_rate(draw, gene_sets, runs, same_values=True):
    """`draw` gives a cohort and an outcome from a random generator."""
    profiles, alarms = None, []
    for run in range(runs):
        cohort, outcome = draw(np.random.default_rng([1, run]))
        if profiles is None or not same_values:
            profiles = profiles_of(cohort, outcome, gene_sets)
        reading = outcome.read(cohort.samples, cohort.source)
        response = reading.response.take(reading.samples.get_indexer(profiles.data.design.samples))
        alarms.append(is_alarm(with_design(profiles, replace(profiles.data.design, response=response)), run))
    return f"{np.mean(alarms):.1%}"


def shuffled(task):
    cohort, contrast = load_task(task)
    design = build_design(cohort, contrast)
    return lambda rng: relabelled(cohort, design.samples, rng.permutation(design.is_case))


def simulated(**options):
    return simulate_cohort(30, 30, n_genes=2000, gene_sets=kegg_biocarta(), **options).cohort


def paired():
    cohort = simulated(paired=True)

    def draw(rng):
        flips = rng.random(30) < 0.5
        flipped, contrast = relabelled(cohort, cohort.samples.index, np.r_[flips, ~flips])
        return flipped, replace(contrast, patient="patient")

    return draw


def confounded(strata):
    """Two batches that differ in ten pathways. One is 80% cases, the other 80% controls."""
    cohort, in_first = simulated(), np.arange(60) < 30
    genes = {gene for name in list(kegg_biocarta())[::41] for gene in kegg_biocarta()[name]}
    cohort = plant(cohort, genes, cohort.samples.index[in_first], Effect("shared", size=0.3))
    cohort = replace(cohort, samples=cohort.samples.assign(batch=in_first))

    def draw(rng):
        is_case = np.r_[rng.permutation(30) < 24, rng.permutation(30) < 6]
        batched, contrast = relabelled(cohort, cohort.samples.index, is_case)
        return batched, replace(contrast, strata=strata)

    return draw


def gaps_in_controls():
    """AML with shuffled labels, where the controls lack 40% of their values in half of the genes."""
    shuffle = shuffled("AML")

    def draw(rng):
        cohort, contrast = shuffle(rng)
        has_gaps, layers = np.arange(len(cohort.genes))[:, None] % 2 == 0, {}
        for name, layer in cohort.layers.items():
            is_control = (cohort.samples.loc[layer.samples, "group"] == "control").to_numpy()
            is_gap = has_gaps & is_control & (rng.random(layer.values.shape) < 0.4)
            layers[name] = replace(layer, values=np.where(is_gap, np.nan, layer.values))
        return replace(cohort, layers=layers), contrast

    return draw


def two_groups(runs):
    designs = {
        "AML, shuffled": (shuffled("AML"), True),
        "TCGA READ, shuffled": (shuffled("READ stage"), True),
        "TCGA OV, different patients in each layer": (shuffled("OV tumour"), False),
        "Simulated pairs": (paired(), True),
        "A confounded batch, given as strata": (confounded("batch"), True),
        "AML, values missing in controls only": (gaps_in_controls(), False),
    }
    header("Two groups", "Runs with any `p_adjusted` ≤ 0.05")
    for name, (draw, same_values) in designs.items():
        row(name, error_rate(draw, kegg_biocarta(), runs, same_values))


def invented(folder, covariate, kind, censoring=0.0, events=None):
    """An outcome that follows a covariate, if any, and nothing else of the cohort."""
    cohort = load_cohort(folder)
    table, n = cohort.samples, len(cohort.samples)
    if covariate == "ESR1 level":
        table = table.assign(**{covariate: cohort.layers["expression"].to_frame().loc["ESR1"]})
    values = table[covariate].fillna("none") if covariate else table.index.to_series()
    drive = values.to_numpy(float) if values.dtype.kind == "f" else values.factorize(sort=True)[0] % 2
    drive = (drive - drive.mean()) / drive.std() * bool(covariate)
    adjust = {"adjust": [covariate] if covariate else []}

    def draw(rng):
        noisy = drive + rng.normal(size=n)
        time, end = rng.exponential(np.exp(-0.7 * drive)), rng.exponential(np.exp(censoring * drive))
        end = end if events is None else np.full(n, np.sort(time)[events - 1])
        columns = {
            "y": noisy,
            "is_case": (rng.random(n) < expit(1.2 * drive - 0.7)).astype(int),
            "class": np.array(list("abcd"))[np.digitize(noisy, np.quantile(noisy, [0.4, 0.7, 0.9]))],
            "time": np.minimum(time, end),
            "event": (time <= end).astype(int),
        }
        outcomes = {
            "Two groups": Contrast("is_case", 1, 0, **adjust),
            "Survival": Survival("time", "event", 1, **adjust),
            "Four classes": Classes("class", **adjust),
            "A measurement": Continuous("y", **adjust),
        }
        return replace(cohort, samples=table.assign(**columns)), outcomes[kind]

    return draw


def outcomes(runs):
    kinds, hallmark = ("Two groups", "Survival", "Four classes", "A measurement"), read_gene_sets("hallmark")
    settings = {
        "SCAN-B, no covariate": ("breast_scanb", None),
        "SCAN-B, ER status drives outcome and genes": ("breast_scanb", "er_status"),
        "SCAN-B, the same with the level of ESR1": ("breast_scanb", "ESR1 level"),
        "Norway, the same with the array batch": ("breast_norway", "array_batch"),
    }
    header("Runs with any `p_adjusted` ≤ 0.05", *kinds)
    for name, setting in settings.items():
        row(name, *(error_rate(invented(*setting, kind), hallmark, runs) for kind in kinds))
    survival = {
        "SCAN-B, censoring that follows ER status": ("er_status", {"censoring": 1.0}),
        "SCAN-B, censoring that follows the level of ESR1": ("ESR1 level", {"censoring": -1.0}),
        "SCAN-B, 15 events, with ER status": ("er_status", {"events": 15}),
    }
    for name, (covariate, options) in survival.items():
        row(
            name,
            "",
            error_rate(invented("breast_scanb", covariate, "Survival", **options), hallmark, runs),
            "",
            "",
        )


if __name__ == "__main__":
    run_parts(__doc__, 400, groups=two_groups, outcomes=outcomes)
