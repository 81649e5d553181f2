"""The power of outlier analysis. `python -m benchmarks.outliers --help`"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.cohorts import kegg_biocarta, load_cohort, load_task
from pathlier import Contrast, Survival, read_gene_sets
from pathlier.data import build_design
from pathlier.data.outcomes.two_groups import TwoGroups
from pathlier.datasets.planting import Effect, plant
from pathlier.inference.exchangeable import testable
from pathlier.outliers.calibrated import permutation_test
from pathlier.outliers.measurements import gather
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.pathways import Pathways
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.ranking import Verdicts, ranked_pathways

PLANTED = {
    "One hit a patient": (1 / 2, Effect(hits=1)),
    "Two hits a patient": (1 / 2, Effect(hits=2)),
    "Small shift in all genes": (1 / 2, Effect("shared", size=0.027, share=1)),
    "Large shift in a tenth of the genes": (1 / 2, Effect("shared", size=0.45, share=0.1)),
    "5:1, two hits a patient": (5 / 6, Effect(hits=2)),
    "5:1, small shift in all genes": (5 / 6, Effect("shared", size=0.04, share=1)),
}
# Silencing, since KIRP compares its groups mainly in methylation, which in most promoters can only rise.
ON_TOP = Effect("private", "silencing", hits=2), Effect("shared", "silencing", share=0.5)


def measured(cohort, outcome):
    data = gather(cohort, build_design(cohort, outcome), OutlierOptions())
    return data.within(testable(data.design))


def profiles_of(data, gene_sets):
    return Profiles.of(data, Pathways.match(gene_sets, data.genes).tested)


def findings(profiles, seed, permutations=499, decoys=100):
    """The findings of `outlier_analysis`, without the time that it spends on describing rows and genes."""
    test = permutation_test(profiles, permutations, seed, 1, None)
    verdicts = Verdicts.of(profiles, test, "calibrated", decoys, seed, 1)
    table = ranked_pathways(profiles.data.design, profiles.pathways, None, verdicts, "calibrated")
    return table[table["significant"]]


def is_found(cohort, outcome, gene_sets, name, direction, seed):
    found = findings(profiles_of(measured(cohort, outcome), gene_sets), seed)
    return ((found["pathway"] == name) & (found["direction"] == direction)).any()


def plant_and_find(cohort, design, effect, rng):
    """Whether an effect is found in a random set of 20-60 genes."""
    pathways, seed = Pathways.match(kegg_biocarta(), cohort.genes), int(rng.integers(2**32))
    name = rng.choice(pathways.names[(pathways.sizes >= 20) & (pathways.sizes <= 60)])
    planted = plant(cohort, kegg_biocarta()[name], design.samples[design.is_case], effect, seed)
    return is_found(planted, design, kegg_biocarta(), name, effect.direction, seed)


def power(runs):
    cohort, contrast = load_task("AML")
    design = build_design(cohort, contrast)
    header("Planted in AML", "Found")
    for number, (name, (case_share, effect)) in enumerate(PLANTED.items()):
        found = []
        for run in range(runs):
            rng = np.random.default_rng([number, run])
            labels = TwoGroups(rng.permutation(len(design)) < case_share * len(design))
            found.append(plant_and_find(cohort, replace(design, response=labels), effect, rng))
        row(name, f"{np.mean(found):.2f}")


def real_labels(runs):
    tasks = {name: load_task(name) for name in ("AML", "BRCA ER")}
    kirp, tumour = load_task("KIRP tumour")
    tasks["KIRP tumour, patients ignored"] = replace(kirp, patients=None), tumour
    tasks["KIRP tumour, 5 pairs"] = kirp, tumour
    repeats, genes = max(runs // 10, 1), set().union(*kegg_biocarta().values())
    header("Real labels", "Two hits a patient", "A shift in half the genes")
    for name, (cohort, contrast) in tasks.items():
        cohort, rng = cohort.select(genes=genes), np.random.default_rng(0)
        design = build_design(cohort, contrast)
        found = [sum(plant_and_find(cohort, design, each, rng) for _ in range(repeats)) for each in ON_TOP]
        row(name, *(f"{count} of {repeats}" for count in found))


def hazard(runs):
    """A hazard ratio of 1.3 per SD of one Hallmark set's mean, in SCAN-B, with a third censored."""
    hallmark, cohort = read_gene_sets("hallmark"), load_cohort("breast_scanb")
    cohort = cohort.select(genes=set().union(*hallmark.values()))
    values = measured(cohort, load_task("SCAN-B ER")[1]).layers[0].view.layer.to_frame().T
    z, cuts = ((values - values.mean()) / values.std()).loc[cohort.samples.index], (0.3, 0.6, 1.0)
    outcomes = [Survival("time", "event"), *(Contrast("event", 1, time="time", within=cut) for cut in cuts)]
    found = []
    for run in range(runs // 4):
        rng, name = np.random.default_rng(run), list(hallmark)[run % len(hallmark)]
        score = z[z.columns.intersection(hallmark[name])].mean(axis=1)
        time, end = rng.exponential(1.3 ** -(score / score.std())), rng.exponential(2, len(score))
        timed = replace(
            cohort, samples=cohort.samples.assign(time=np.minimum(time, end), event=1 * (time <= end))
        )
        found.append([is_found(timed, each, hallmark, name, "activation", run) for each in outcomes])
    header("Planted hazard", "Survival", *(f"Within {cut}" for cut in cuts))
    row(f"Found in {len(found)} runs", *(f"{share:.2f}" for share in np.mean(found, axis=0)))


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def run_parts(description, runs, **parts):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=runs)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments.runs)


def main():
    run_parts(__doc__, 200, power=power, real=real_labels, hazard=hazard)


if __name__ == "__main__":
    main()
