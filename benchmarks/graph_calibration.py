"""Whether the graph analysis finds things in noise, and whether it finds a planted gain."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.cohorts import load_task, relabelled
from benchmarks.graph_tasks import capped_task, print_table, some_pathways
from pathlier import graph_analysis
from pathlier.data import build_design
from pathlier.data.outcomes.two_groups import TwoGroups
from pathlier.inference.permutations import permute

UNTESTED = {"permutations": 0, "random_sets": 0, "jobs": 1}
BOTH = ["expression", "methylation"]
PLANTINGS = {
    "Two layers, each in half of the cases": (BOTH, True),
    "Two layers, both in every case": (BOTH, False),
    "One layer, beside noise": (BOTH[:1], False),
}


def shuffled(cohort, design, runs):
    """The cohort and contrast under each permutation that the design allows."""
    return (
        relabelled(cohort, design.samples, labels)
        for labels in design.is_case[permute(design, runs, seed=10**6)]
    )


def with_error(values, form=".3f"):
    return f"{np.mean(values):{form}} ± {np.std(values, ddof=1) / np.sqrt(len(values)):{form}}"


def null_designs():
    """Name, cohort, design and how many pathways to test."""
    for task in ("AML", "BRCA ER"):
        cohort, _, design = capped_task(task)
        yield task, cohort, design, 100
    for task in ("KIRP tumour", "OV tumour"):  # paired samples; layers that are tied to the label
        cohort, contrast = load_task(task)
        yield task, cohort, build_design(cohort, contrast), 20
    cohort, _, design = capped_task("AML")
    yield "AML, 4 cases", cohort, replace(design, response=TwoGroups(np.arange(len(design)) < 4)), 20


def null_row(name, cohort, design, count, runs):
    sets = some_pathways(cohort, count)
    cohort = cohort.select(genes=cohort.genes[::8].union(list(set().union(*sets.values()))))
    results = [
        graph_analysis(*task, sets, permutations=127, random_sets=20, seed=seed, jobs=1)
        for seed, task in enumerate(shuffled(cohort, design, runs))
    ]
    tables, models = [each.pathways for each in results], pd.concat(each.combined for each in results)
    return [
        name,
        len(sets),
        f"{np.mean([table['significant'].any() for table in tables]):.1%}",
        f"{np.mean([table['p_adjusted'].min() <= 0.05 for table in tables]):.1%}",
        with_error([table["auc"].mean() for table in tables]),
        with_error(models["auc"]),
        f"{(models['auc_low'] > 0.5).mean():.1%}",
        f"{np.mean([(table['gain_low'] > 0).mean() for table in tables]):.2%}",
    ]


def paper_row(task, runs):
    cohort, _, design = capped_task(task)
    sets = some_pathways(cohort, 50)
    hits = [
        graph_analysis(*each, sets, preset="paper", seed=seed, jobs=1).facts["n_significant"]
        for seed, each in enumerate(shuffled(cohort, design, runs))
    ]
    return [task, f"{np.mean(np.array(hits) > 0):.0%}", f"{np.mean(hits):.1f}"]


def with_shift(cohort, genes, layers, take_turns, rng):
    """In the cases, the genes move up or down by a vector 2 SD long in each of these layers.

    If the layers take turns, each case is hit in just one of them, twice as hard.
    """
    changed = dict(cohort.layers)
    cases = cohort.samples.index[cohort.samples["group"] == "case"]
    for turn, name in enumerate(layers):
        layer = cohort.layers[name]
        hit, length = (cases[turn :: len(layers)], 4) if take_turns else (cases, 2)
        rows, values = layer.features.isin(genes), layer.values.copy()
        steps = rng.choice([-length, length], rows.sum()) * values[rows].std(axis=1) / np.sqrt(rows.sum())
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


def random_set_row(task, runs):
    tables = []
    for seed in range(runs):
        cohort, contrast, _ = capped_task(task, seed)
        rng, sizes = np.random.default_rng(seed), np.geomspace(10, 300, 300).astype(int)
        sets = {str(index): rng.choice(cohort.genes, size, replace=False) for index, size in enumerate(sizes)}
        result = graph_analysis(cohort, contrast, sets, permutations=127, combined=False, seed=seed, jobs=1)
        tables.append(result.pathways)
    table = pd.concat(tables, ignore_index=True)
    by_size = table.groupby(pd.qcut(table["n_genes"], 3), observed=True)["significant"].mean()
    shares = [(table["p_adjusted"] <= 0.05).mean(), table["significant"].mean(), *by_size]
    return [task, len(table), *(f"{share:.1%}" for share in shares)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    print_table(
        "Random gene sets with the real labels",
        ["Task", "Sets", "p_adjusted <= 0.05", "Findings", "Small sets", "Medium sets", "Large sets"],
        (random_set_row(task, max(runs // 40, 1)) for task in ("BRCA ER", "AML")),
    )
    print_table(
        f"A shift planted in one pathway of shuffled BRCA, {runs // 4} runs",
        ["Planted in", "Patients", "Best layer's AUC", "Integrated AUC", "Gain found"],
        gain_rows(runs // 4),
    )
    print_table(
        f"The paper's rule over 50 pathways, {runs // 4} label shuffles",
        ["Task", "Runs with a hit", "Hits a run"],
        (paper_row(task, runs // 4) for task in ("AML", "BRCA ER")),
    )
    header = ["Design", "Pathways", "Runs with a finding", "Runs with p_adjusted <= 0.05", "Mean AUC"]
    header += ["Many-pathway AUC", "Its lower limit > 0.5", "Pathways said to gain"]
    print_table(
        f"The default, {runs} label shuffles", header, (null_row(*each, runs) for each in null_designs())
    )


if __name__ == "__main__":
    main()
