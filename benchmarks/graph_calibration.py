"""Whether the graph analysis finds things in noise, and whether it finds what is planted."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.cohorts import load_cohort, load_task, relabelled
from benchmarks.graph_tasks import capped_task, graph_inputs, print_table, set_genes, some_pathways
from pathlier import Classes, Continuous, Contrast, Survival, graph_analysis, read_gene_sets
from pathlier.data import GeneSets, build_design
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
    "two groups": lambda adjust: Contrast("group", 1, 0, adjust=adjust),
    "survival": lambda adjust: Survival("time", "event", adjust=adjust),
    "a measurement": lambda adjust: Continuous("marker", adjust=adjust),
    "four classes": lambda adjust: Classes("subtype", adjust=adjust),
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


def invented_tables(samples, driver, runs, events=None):
    """Sample tables whose outcomes, and their censoring, follow the driver and nothing else."""
    rng, driver = np.random.default_rng(0), driver.astype(float)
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
            "subtype": np.digitize(marker, np.quantile(marker, [0.45, 0.7, 0.88])),
        }
        yield pd.DataFrame(columns, samples)


def invented(cohort, outcome, driver, runs, events=None):
    """The cohort, and a design for each invented outcome."""
    tables = list(invented_tables(cohort.samples.index, driver, runs, events))
    first = build_design(replace(cohort, samples=cohort.samples.assign(**tables[0])), outcome)
    readings = (outcome.read(table, cohort.source) for table in tables)
    return cohort, [
        replace(first, response=response.take(samples.get_indexer(first.samples)))
        for samples, response, _ in readings
    ]


def permuted(cohort, contrast, runs):
    """The cohort, and a design for each permutation of its real labels."""
    design = testable(build_design(cohort, contrast))
    orders = permute(design, runs, seed=10**6)
    return cohort, [replace(design, response=design.response.take(order)) for order in orders]


def null_studies(runs):
    """A name, the cohort and the design of each run."""
    scanb, norway = load_cohort("breast_scanb"), load_cohort("breast_norway")
    scanb = scanb.select(samples=scanb.samples.index[::2])
    cycling = scanb.layers["expression"].select(read_gene_sets("hallmark")["HALLMARK_E2F_TARGETS"])
    drivers = {"ER": scanb.samples["er_status"] == "negative", "proliferation": cycling.to_frame().mean()}
    scanb = replace(scanb, samples=scanb.samples.assign(**drivers))
    is_small_array = norway.samples["array_batch"].str.endswith("8k")
    for kind, outcome in KINDS.items():
        for name in drivers:
            yield f"SCAN-B: {kind}, given {name}", *invented(scanb, outcome(name), scanb.samples[name], runs)
        yield f"Norway: {kind}, given batch", *invented(norway, outcome("array_batch"), is_small_array, runs)
    yield "SCAN-B: 15 events, given ER", *invented(scanb, KINDS["survival"]("ER"), drivers["ER"], runs, 15)
    for task in ("AML", "KIRP tumour", "OV tumour"):  # three layers; paired samples; layers tied to the label
        yield f"{task}, shuffled", *permuted(*load_task(task), runs)
    aml = load_cohort("aml")
    yield (
        "AML, 4 cases",
        *permuted(*relabelled(aml, aml.samples.index, np.arange(len(aml.samples)) < 4), runs),
    )


def family_wise_error(cohort, designs, sets):
    """The share of runs with any p_adjusted <= 0.05. They share the graphs, which ignore the outcome."""
    inputs, rejected = graph_inputs(cohort, designs[0], permutations=PERMUTATIONS), []
    operators = [
        NeighbourGraph(inputs.graphs(inputs.members(genes)).edges(), inputs.design.patients).operator()
        for genes in set_genes(inputs, sets, cohort)
    ]
    for run, design in enumerate(designs):
        labels = SplitLabels(design, [], inputs.options, inputs.gaps)
        statistic = NeighbourStatistic(replace(inputs, design=design, labels=labels), run)
        null = PermutationNull(PERMUTATIONS)
        for agreements, _ in map(statistic.agreements, operators):
            null.add(Shuffled(agreements, agreements, agreements))
        rejected.append(null.table((len(operators), len(design.response.targets)))[1].min() <= 0.05)
    return np.mean(rejected)


def null_row(name, cohort, designs):
    hallmark = read_gene_sets("hallmark")
    half, few = (GeneSets(dict(list(hallmark.items())[::step])) for step in (2, 25))
    small = cohort.select(genes=set().union(*few.values()))
    results = [
        graph_analysis(small, design, few, splits=5, seed=run, **UNTESTED)
        for run, design in enumerate(designs[::RUNS_A_WHOLE_RUN])
    ]
    measure = designs[0].response.measure
    return [
        name,
        f"{family_wise_error(cohort, designs, half):.1%}",
        with_error([each.pathways[measure].mean() for each in results]),
        with_error([each.combined[measure].mean() for each in results]),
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
        options = {"permutations": 199, "random_sets": 100, "splits": 2, "combined": False}
        table = graph_analysis(planted, groups, sets, seed=seed, jobs=1, **options).pathways
        row = table[table["pathway"] == name].iloc[0]
        found.append([row.name == 0, row["p_adjusted"] <= 0.05, row["significant"]])
    return [task, length, *(f"{share:.0%}" for share in np.mean(found, axis=0))]


def main():
    parts = ("null", "power", "gain", "paper")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of {', '.join(parts)}")
    parser.add_argument("--runs", type=int, default=400, help="null runs; the other parts get an eighth")
    arguments = parser.parse_args()
    runs, few = arguments.runs, max(arguments.runs // 8, 1)
    if "null" in arguments.parts:
        header = ["Design", "Runs with p_adjusted <= 0.05", "Held out: a pathway", "Many-pathway model"]
        rows = (null_row(*each) for each in null_studies(runs))
        print_table(f"Half of Hallmark, {runs} null runs", header, rows)
    if "power" in arguments.parts:
        rows = (power_row("Colon MSI", length, few) for length in (2.5, 3.5))
        header = ["Cohort", "Length in SD", "First row", "p_adjusted <= 0.05", "A finding"]
        print_table(f"A shift planted in one Hallmark set, {few} runs", header, rows)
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
