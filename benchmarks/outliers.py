"""Error rates and power of outlier analysis. `python -m benchmarks.outliers --help`"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.cohorts import kegg_biocarta, load_task, relabelled
from benchmarks.outliers_rivals import CAMERAS, SINGLE_STATISTICS, Camera, single_statistic_p
from pathlier.data import build_design
from pathlier.data.outcomes.two_groups import TwoGroups
from pathlier.datasets.planting import Effect, plant
from pathlier.datasets.simulation import simulate_cohort
from pathlier.outliers.analysis import outlier_analysis, rank_pathways
from pathlier.outliers.measurements import gather
from pathlier.outliers.options import OutlierOptions
from pathlier.outliers.ranking import Pathways

QUICK = OutlierOptions(permutations=499)
PAPER = OutlierOptions.resolve("paper", complete_genes=False)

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


def fresh_cohorts(rng):
    simulation = simulate_cohort(
        20, 20, n_genes=1000, gene_sets=kegg_biocarta(), seed=int(rng.integers(2**32))
    )
    return simulation.cohort, simulation.contrast


def error_rates(runs):
    designs = {
        "AML": (shuffled("AML"), runs),
        "TCGA READ": (shuffled("READ stage"), runs),
        "TCGA OV, different patients in each layer": (shuffled("OV tumour"), runs),
        "Simulated pairs": (paired(), runs),
        "Simulated confounded batch, given as strata": (confounded("batch"), runs),
        "The same, strata not given": (confounded(None), runs // 10),
        "AML, values missing in controls only": (gaps_in_controls(), runs),
        "A new simulated cohort each run": (fresh_cohorts, runs),
    }
    header("No real difference", "Runs", "Any finding", "Any `p_adjusted` ≤ 0.05", "Published rule")
    for number, (name, (draw, count)) in enumerate(designs.items()):
        alarms = []
        for run in range(count):
            cohort, contrast = draw(np.random.default_rng([number, run]))
            design = build_design(cohort, contrast)
            ours, paper = (
                rank_pathways(cohort, design, kegg_biocarta(), each, run, 1) for each in (QUICK, PAPER)
            )
            alarms.append(
                [ours["significant"].any(), ours["p_adjusted"].min() <= 0.05, paper["significant"].any()]
            )
        row(name, count, *(f"{share:.1%}" for share in np.mean(alarms, axis=0)))


def power(runs):
    cohort, contrast = load_task("AML")
    design = build_design(cohort, contrast)
    pathways = Pathways.match(kegg_biocarta(), gather(cohort, design, QUICK))
    membership = pathways.membership[pathways.tested]
    camera = Camera(membership) if Camera.is_installed() else None
    if camera is None:
        print("\nR with limma is not installed, so camera was skipped.")
    header("Planted in AML", "Default", *SINGLE_STATISTICS, *(CAMERAS if camera else ()))
    for number, (name, (case_share, effect)) in enumerate(PLANTED.items()):
        found = []
        for run in range(runs):
            rng = np.random.default_rng([number, run])
            drawn = replace(
                design, response=TwoGroups(rng.permutation(len(design)) < case_share * len(design))
            )
            planted, index, is_found = plant_and_find(cohort, drawn, pathways, effect, QUICK, rng)
            data = gather(planted, drawn, QUICK)
            singles = single_statistic_p(data, membership, QUICK, run)[:, 0, index]
            found.append(
                [is_found, *(np.r_[singles, camera.p_adjusted(data, index) if camera else []] <= 0.05)]
            )
        row(name, *(f"{share:.2f}" for share in np.mean(found, axis=0)))
    if camera:
        labels = (np.random.default_rng(run).permutation(design.is_case) for run in range(runs // 4))
        alarms = [
            camera.p_adjusted(gather(cohort, replace(design, response=TwoGroups(each)), QUICK)) <= 0.05
            for each in labels
        ]
        rates = "; ".join(
            f"{name}: {rate:.0%}" for name, rate in zip(CAMERAS, np.mean(alarms, axis=0), strict=True)
        )
        print(f"\nRuns with any pathway over {len(alarms)} shuffles with nothing planted. {rates}.")
        camera.close()


def plant_and_find(cohort, design, pathways, effect, options, rng):
    """Plant in a random set of 20-60 genes. Returns the cohort, the set's place, and whether it is found."""
    sizes, seed = pathways.sizes[pathways.tested], int(rng.integers(2**32))
    index = rng.choice(np.flatnonzero((sizes >= 20) & (sizes <= 60)))
    name = pathways.names[pathways.tested[index]]
    planted = plant(cohort, kegg_biocarta()[name], design.samples[design.is_case], effect, seed)
    best = rank_pathways(planted, design, kegg_biocarta(), options, seed, 1).set_index("pathway").loc[name]
    return planted, index, best["significant"] and best["direction"] == effect.direction


def real_labels(runs):
    tasks = {name: load_task(name) for name in ("AML", "BRCA ER")}
    kirp, tumour = load_task("KIRP tumour")
    tasks["KIRP tumour, patients ignored"] = replace(kirp, patients=None), tumour
    tasks["KIRP tumour, 5 pairs"] = kirp, tumour
    options, repeats = OutlierOptions(permutations=2000), max(runs // 20, 1)
    columns = (
        "Random sets with `p_adjusted` ≤ 0.05",
        "Random sets that are findings",
        "Said to differ genome-wide",
    )
    header("Real labels", *columns, "Two hits a patient found", "Shift in half the genes found")
    for name, (cohort, contrast) in tasks.items():
        rng, design = np.random.default_rng(0), build_design(cohort, contrast)
        data = gather(cohort, design, options)
        pathways = Pathways.match(kegg_biocarta(), data)
        sizes = rng.choice(pathways.sizes[pathways.tested], 5 * runs)
        sets = {
            f"random {index}": data.genes[rng.choice(len(data.genes), size, replace=False)]
            for index, size in enumerate(sizes)
        }
        result = outlier_analysis(cohort, contrast, sets, permutations=options.permutations, jobs=1)
        by_set = result.pathways.groupby("pathway").agg({"p_adjusted": "min", "significant": "any"})
        found = [
            sum(plant_and_find(cohort, design, pathways, effect, options, rng)[2] for _ in range(repeats))
            for effect in ON_TOP
        ]
        row(
            name,
            f"{(by_set['p_adjusted'] <= 0.05).mean():.1%}",
            f"{by_set['significant'].mean():.1%}",
            "yes" if result.facts["genome_wide"] else "no",
            *(f"{count} of {repeats}" for count in found),
        )


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    parts = {"errors": error_rates, "power": power, "real": real_labels}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments.runs)


if __name__ == "__main__":
    main()
