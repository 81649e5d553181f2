"""Whether the graph analysis finds things in noise, and whether it finds what is planted."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.cohorts import load_cohort, load_task, relabelled
from benchmarks.graph_tasks import capped_task, graph_inputs, print_table, set_genes, some_pathways
from pathlier import Classes, Continuous, Contrast, Survival, graph_analysis, read_gene_sets
from pathlier.data import build_design
from pathlier.graph.labels import SplitLabels
from pathlier.graph.permuted import PermutationNull
from pathlier.graph.statistics import NeighbourGraph, NeighbourStatistic, Shuffled
from pathlier.inference.exchangeable import testable
from pathlier.inference.permutations import permute

UNTESTED = {"permutations": 0, "random_sets": 0, "jobs": 1}
BOTH = ["expression", "methylation"]
PLANTINGS = {
    "Two layers, each in half of the cases": (BOTH, True),
    "Two layers, both in every case": (BOTH, False),
    "One layer, beside noise": (BOTH[:1], False),
}
KINDS = {
    "Two groups": lambda adjust: Contrast("group", 1, 0, adjust=adjust),
    "Survival": lambda adjust: Survival("time", "event", adjust=adjust),
    "A measurement": lambda adjust: Continuous("marker", adjust=adjust),
    "Four classes": lambda adjust: Classes("subtype", adjust=adjust),
}
PERMUTATIONS = 99
RUNS_A_WHOLE_RUN = 20


def shuffled(cohort, design, runs):
    """The cohort and contrast under each permutation that the design allows."""
    return (
        relabelled(cohort, design.samples, labels)
        for labels in design.is_case[permute(design, runs, seed=10**6)]
    )


def with_error(values, form=".3f"):
    return f"{np.mean(values):{form}} ± {np.std(values, ddof=1) / np.sqrt(len(values)):{form}}"


def invented(cohort, kind, covariate, runs, events=None):
    """Cohorts whose outcome, and its censoring, follow the covariate and nothing else."""
    rng, samples = np.random.default_rng(0), cohort.samples
    driver = samples[covariate].astype(float)
    risk = 0.8 * ((driver - driver.mean()) / driver.std()).fillna(0).to_numpy()
    for _ in range(runs):
        marker, time = risk + rng.normal(size=len(risk)), rng.exponential(np.exp(-risk))
        censoring = rng.exponential(np.exp(risk / 2))
        if events:
            censoring *= np.sort(time / censoring)[events - 1 : events + 1].mean()
        columns = {
            "group": (risk + rng.logistic(size=len(risk)) / 2 > 0.4).astype(int),
            "time": np.minimum(time, censoring),
            "event": (time < censoring).astype(int),
            "marker": marker,
            "subtype": pd.qcut(marker, [0, 0.45, 0.7, 0.88, 1], labels=False),
        }
        yield replace(cohort, samples=samples.assign(**columns)), KINDS[kind](covariate)


def null_studies(runs):
    """A name, and the cohort and outcome of each run."""
    scanb, norway = load_cohort("breast_scanb"), load_cohort("breast_norway")
    scanb = scanb.select(samples=scanb.samples.index[::2])
    cycling = scanb.layers["expression"].select(read_gene_sets("hallmark")["HALLMARK_E2F_TARGETS"])
    added = {"ER": scanb.samples["er_status"] == "negative", "proliferation": cycling.to_frame().mean()}
    scanb = replace(scanb, samples=scanb.samples.assign(**added))
    for kind in KINDS:
        for covariate in ("ER", "proliferation"):
            yield (
                f"SCAN-B: {kind.lower()}, given {covariate}",
                invented(scanb, kind, covariate, runs),
            )
    yield "SCAN-B: 15 events, given ER", invented(scanb, "Survival", "ER", runs, events=15)
    norway = replace(
        norway, samples=norway.samples.assign(small=norway.samples["array_batch"].str.endswith("8k"))
    )
    for kind, outcome in KINDS.items():
        studies = invented(norway, kind, "small", runs)
        yield (
            f"Norway: {kind.lower()}, given array batch",
            ((each, outcome("array_batch")) for each, _ in studies),
        )
    for task in ("AML", "KIRP tumour", "OV tumour"):  # three layers; paired samples; layers tied to the label
        cohort, contrast = load_task(task)
        yield f"{task}, shuffled", shuffled(cohort, build_design(cohort, contrast), runs)
    cohort, contrast = load_task("AML")
    few, contrast = relabelled(cohort, cohort.samples.index, np.arange(len(cohort.samples)) < 4)
    yield "AML, 4 cases", shuffled(few, build_design(few, contrast), runs)


def null_figures(studies, collection):
    """The share of runs with any p_adjusted <= 0.05, and whole results for every twentieth run.

    Graphs do not depend on the outcome, so the runs share them.
    """
    rejected, results, samples = [], [], None
    for run, (cohort, outcome) in enumerate(studies):
        design = testable(build_design(cohort, outcome))
        if samples is None or not design.samples.equals(samples):
            inputs, samples = graph_inputs(cohort, design, permutations=PERMUTATIONS), design.samples
            sets = set_genes(inputs, collection, cohort)[::2]
            graphs = [
                NeighbourGraph(inputs.graphs(inputs.members(each)).edges(), design.patients).operator()
                for each in sets
            ]
            few = {str(row): cohort.genes[genes] for row, genes in enumerate(sets[:10])}
            layers = cohort.select(genes=set().union(*few.values())).layers
        labels = SplitLabels(design, [], inputs.options, inputs.gaps)
        statistic, null = (
            NeighbourStatistic(replace(inputs, design=design, labels=labels), run),
            PermutationNull(PERMUTATIONS),
        )
        for agreements, _ in map(statistic.agreements, graphs):
            null.add(Shuffled(agreements, agreements, agreements))
        rejected.append(null.table((len(graphs), len(design.residuals)))[1].min() <= 0.05)
        if run % RUNS_A_WHOLE_RUN == 0:
            results.append(
                graph_analysis(replace(cohort, layers=layers), design, few, splits=20, seed=run, **UNTESTED)
            )
    return np.mean(rejected), results


def null_row(name, studies):
    rate, results = null_figures(studies, read_gene_sets("hallmark"))
    measure, models = results[0].facts["outcome"]["measure"], pd.concat(each.combined for each in results)
    return [
        name,
        f"{rate:.1%}",
        with_error([each.pathways[measure].mean() for each in results]),
        with_error([each.combined[measure].mean() for each in results]),
        f"{np.mean([(each.pathways[f'{measure}_low'] > 0.5).mean() for each in results]):.1%}",
        f"{(models['added_low'] > 0).mean():.1%}" if "added" in models else "",
    ]


def paper_row(task, runs):
    cohort, _, design = capped_task(task)
    sets = some_pathways(cohort, 50)
    hits = [
        graph_analysis(*each, sets, preset="paper", seed=seed, jobs=1).facts["n_significant"]
        for seed, each in enumerate(shuffled(cohort, design, runs))
    ]
    return [task, f"{np.mean(np.array(hits) > 0):.0%}", f"{np.mean(hits):.1f}"]


def with_shift(cohort, genes, layers, take_turns, rng, length=2):
    """In the cases, the genes move up or down by a vector `length` SD long in each of these layers.

    If the layers take turns, each case is hit in just one of them, twice as hard.
    """
    changed = dict(cohort.layers)
    cases = cohort.samples.index[cohort.samples["group"] == "case"]
    for turn, name in enumerate(layers):
        layer = cohort.layers[name]
        hit, reach = (cases[turn :: len(layers)], 2 * length) if take_turns else (cases, length)
        rows, values = layer.features.isin(genes), layer.values.copy()
        steps = rng.choice([-reach, reach], rows.sum()) * values[rows].std(axis=1) / np.sqrt(rows.sum())
        values[rows] += np.outer(steps, layer.samples.isin(hit))
        changed[name] = replace(layer, values=values)
    return replace(cohort, layers=changed)


def gain_row(name, cohort, contrast, runs):
    cohort, rng, rows = cohort.select(layers=BOTH), np.random.default_rng(0), []
    sets, design = list(some_pathways(cohort, runs).values()), build_design(cohort, contrast)
    for seed, (task, groups) in enumerate(shuffled(cohort, design, runs)):
        genes = sets[seed % len(sets)]
        planted = with_shift(task.select(genes=genes), genes, *PLANTINGS[name], rng)
        rows.append(graph_analysis(planted, groups, {"planted": genes}, seed=seed, **UNTESTED).pathways)
    table = pd.concat(rows)
    found = f"{(table['gain_low'] > 0).mean():.0%}"
    return [name, len(design), table["best_layer_auc"].mean(), table["auc"].mean(), found]


def gain_rows(runs):
    tasks = capped_task("BRCA ER")[:2], load_task("BRCA ER")
    return (gain_row(name, *task, runs) for name in PLANTINGS for task in tasks)


def power_row(task, length, runs):
    """How often a shift in one Hallmark set is a finding, under shuffled labels."""
    cohort, _, design = capped_task(task)
    sets, rng, found = read_gene_sets("hallmark"), np.random.default_rng(0), []
    cohort = cohort.select(layers=["expression"], genes=set().union(*sets.values()))
    for seed, (each, groups) in enumerate(shuffled(cohort, design, runs)):
        name = sorted(sets)[seed % len(sets)]
        planted = with_shift(each, sets[name], ["expression"], False, rng, length)
        options = {
            "permutations": 199,
            "random_sets": 200,
            "combined": False,
            "seed": seed,
            "jobs": 1,
        }
        table = graph_analysis(planted, groups, sets, **options).pathways.set_index("pathway")
        found.append(table.loc[name, "significant"])
    return [task, length, f"{np.mean(found):.0%}"]


def main():
    parts = ("null", "power", "gain", "paper")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of {', '.join(parts)}")
    parser.add_argument("--runs", type=int, default=400, help="null runs; the other parts get an eighth")
    arguments = parser.parse_args()
    runs, few = arguments.runs, max(arguments.runs // 8, 1)
    if "null" in arguments.parts:
        header = ["Design", "Runs with p_adjusted <= 0.05", "Mean pathway", "Many-pathway model"]
        header += ["Lower limit > 0.5", "Said to add to covariates"]
        print_table(
            f"Half of Hallmark, {runs} null runs", header, (null_row(*each) for each in null_studies(runs))
        )
    if "power" in arguments.parts:
        rows = (power_row(task, length, few) for task, length in (("Colon MSI", 3.5), ("SCAN-B ER", 3)))
        print_table(
            f"A shift planted in one Hallmark set, {few} runs", ["Cohort", "Length in SD", "Found"], rows
        )
    if "gain" in arguments.parts:
        header = ["Planted in", "Patients", "Best layer's AUC", "Integrated AUC", "Gain found"]
        print_table(f"A shift planted in one pathway of shuffled BRCA, {few} runs", header, gain_rows(few))
    if "paper" in arguments.parts:
        rows = (paper_row(task, few) for task in ("AML", "BRCA ER"))
        print_table(
            f"The paper's rule over 50 pathways, {few} shuffles",
            ["Task", "Runs with a hit", "Hits a run"],
            rows,
        )


if __name__ == "__main__":
    main()
