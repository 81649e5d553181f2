"""How often outlier analysis finds a pathway where there is none. `python -m benchmarks.outliers_errors`"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from benchmarks.cohorts import kegg_biocarta, load_cohort, load_task, relabelled
from benchmarks.outliers import header, measured, profiles_of, row, run_parts
from pathlier import Continuous, read_gene_sets, simulate_cohort
from pathlier.data import build_design
from pathlier.data.outcomes.classes import ClassLabels
from pathlier.data.outcomes.continuous import Measurement
from pathlier.data.outcomes.survival import EventTimes
from pathlier.data.outcomes.two_groups import TwoGroups
from pathlier.inference.permutations import permute
from pathlier.outliers.association import outcome_residuals
from pathlier.outliers.calibrated import run_permutations

PERMUTATIONS = 99


def with_design(profiles, design):
    """The same profiles, which ignore the outcome's values, for other values in the same samples."""
    residuals = outcome_residuals(design)

    def changed(part):
        return replace(part, association=replace(part.association, outcome=residuals))

    layers = tuple(layer._replace(genes=changed(layer.genes)) for layer in profiles.layers)
    return replace(changed(profiles), data=replace(profiles.data, design=design), layers=layers)


def error_rate(profiles, draw, runs):
    """The share of runs with any `p_adjusted` of 0.05 or less. `draw` gives an outcome's values."""
    design, alarms = profiles.data.design, []
    pool = permute(design, 10_000, seed=0)
    for run in range(runs):
        rng = np.random.default_rng([1, run])
        alarms.append(is_alarm(with_design(profiles, replace(design, response=draw(rng))), pool, rng))
    return f"{np.mean(alarms):.1%}"


def is_alarm(profiles, pool, rng):
    pilot, permutations = np.split(rng.choice(pool, 100 + PERMUTATIONS, replace=False), [100])
    test = run_permutations(profiles, pilot, permutations, 0, 1, None)
    return test.family.p_adjusted(test.z.max(axis=(0, 2))).min() <= 0.05


def with_gaps(cohort, samples, rng):
    """The cohort where these samples lack 40% of their values in half of the genes."""
    layers = {}
    for name, layer in cohort.layers.items():
        is_gap = (
            np.outer(np.arange(len(layer.features)) % 2, layer.samples.isin(samples))
            * rng.random(layer.values.shape)
            > 0.6
        )
        layers[name] = replace(layer, values=np.where(is_gap, np.nan, layer.values))
    return replace(cohort, layers=layers)


def two_groups(runs):
    header("Two groups, labels shuffled", "Runs with any `p_adjusted` ≤ 0.05")
    for task in ("AML", "READ stage"):
        profiles = profiles_of(measured(*load_task(task)), kegg_biocarta())
        is_case = profiles.data.design.is_case
        row(
            task, error_rate(profiles, lambda rng, is_case=is_case: TwoGroups(rng.permutation(is_case)), runs)
        )

    pairs = simulate_cohort(30, 30, n_genes=2000, gene_sets=kegg_biocarta(), paired=True)
    profiles = profiles_of(measured(pairs.cohort, pairs.contrast), kegg_biocarta())
    design = profiles.data.design
    swapped = lambda rng: TwoGroups(design.is_case ^ (rng.random(len(design)) < 0.5)[design.patients])  # noqa: E731
    row("Simulated pairs", error_rate(profiles, swapped, runs))

    cohort, contrast = load_task("AML")
    design, alarms = build_design(cohort, contrast), []
    pool = permute(design, 10_000, seed=0)
    for run in range(runs // 2):
        rng = np.random.default_rng([2, run])
        is_case = rng.permutation(design.is_case)
        gappy = relabelled(with_gaps(cohort, design.samples[~is_case], rng), design.samples, is_case)
        alarms.append(is_alarm(profiles_of(measured(*gappy), kegg_biocarta()), pool, rng))
    row(f"AML, values missing in controls only ({len(alarms)} runs)", f"{np.mean(alarms):.1%}")


def invented(rng, kind, drive, censoring=0.0, events=None):
    """An outcome that follows `drive`, and nothing else of the cohort."""
    n = len(drive)
    noisy = drive + rng.normal(size=n)
    time, end = rng.exponential(np.exp(-0.7 * drive)), rng.exponential(np.exp(censoring * drive))
    end = end if events is None else np.full(n, np.sort(time)[events - 1])
    return {
        "Two groups": TwoGroups(rng.random(n) < expit(1.2 * drive - 0.7)),
        "Survival": EventTimes(np.minimum(time, end), time <= end),
        "Four classes": ClassLabels(np.digitize(noisy, np.quantile(noisy, [0.4, 0.7, 0.9])), tuple("abcd")),
        "A measurement": Measurement(noisy),
    }[kind]


def outcomes(runs):
    kinds, hallmark = ("Two groups", "Survival", "Four classes", "A measurement"), read_gene_sets("hallmark")
    settings = {
        "SCAN-B, the level of ESR1": ("breast_scanb", "ESR1 level"),
        "SCAN-B, ER status": ("breast_scanb", "er_status"),
        "Norway, the array batch": ("breast_norway", "array_batch"),
        "Norway, none": ("breast_norway", None),
    }
    header("Covariate", *kinds, "Censoring follows it", "15 events")
    for name, (folder, covariate) in settings.items():
        cohort = load_cohort(folder)
        columns = {
            "ESR1 level": cohort.layers["expression"].to_frame().loc["ESR1"],
            "any": range(len(cohort.samples)),
        }
        cohort = replace(cohort, samples=cohort.samples.assign(**columns))
        profiles = profiles_of(measured(cohort, Continuous("any", adjust=covariate)), hallmark)
        covariates = profiles.data.design.covariates
        drive = covariates @ (np.arange(covariates.shape[1]) % 2 == 0)
        drive = (drive - drive.mean()) / (drive.std() or 1)
        draws = [{"kind": kind} for kind in kinds] + [
            {"kind": "Survival", "censoring": 1.0},
            {"kind": "Survival", "events": 15},
        ]
        row(name, *(error_rate(profiles, partial(invented, drive=drive, **each), runs) for each in draws))


if __name__ == "__main__":
    run_parts(__doc__, 400, groups=two_groups, outcomes=outcomes)
