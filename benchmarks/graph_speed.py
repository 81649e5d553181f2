"""Graph learning at the paper's size on one core: beside the literal equations, and for each outcome."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.graph_tasks import capped_task, print_table, shared_splits
from pathlier import Classes, Continuous, Contrast, Survival, graph_analysis, read_gene_sets
from pathlier.parallel import single_threaded_blas
from tests.graph.literal import paper_pathway

PATHWAYS = 518
LITERAL_EVERY = 20
OUTCOMES = {
    "Two groups": Contrast("event", 1, 0),
    "Survival": Survival("time", "event"),
    "Survival, given a covariate": Survival("time", "event", adjust="marker"),
    "A measurement": Continuous("marker"),
    "Five classes": Classes("subtype"),
}


def cpu_seconds(work, *arguments, **options):
    started = time.process_time()
    work(*arguments, **options)
    return time.process_time() - started


def covered_sets(cohort):
    """Random Reactome sets among those with five genes in every layer."""
    reactome, measured = read_gene_sets("reactome"), [set(each.features) for each in cohort.layers.values()]
    covered = [
        name for name, genes in reactome.items() if all(len(m.intersection(genes)) >= 5 for m in measured)
    ]
    return {name: reactome[name] for name in np.random.default_rng(0).permutation(covered)[:PATHWAYS]}


def analysis_seconds(cohort, outcome, sets, **options):
    first = dict([next(iter(sets.items()))])
    graph_analysis(cohort, outcome, first, random_sets=1, jobs=1, **options)  # compile first
    return cpu_seconds(graph_analysis, cohort, outcome, sets, jobs=1, **options)


def literal_seconds(cohort, design, sets, splits):
    seconds = []
    for genes in list(sets.values())[::LITERAL_EVERY]:
        layers = {
            name: np.nan_to_num(layer.select(genes).aligned(None, design.samples))
            for name, layer in cohort.layers.items()
        }
        with single_threaded_blas():
            seconds.append(cpu_seconds(paper_pathway, layers, design.is_case, splits))
    return np.mean(seconds) * len(sets)


def with_outcomes(cohort):
    rng, count = np.random.default_rng(0), len(cohort.samples)
    columns = {
        "time": rng.exponential(size=count),
        "event": rng.integers(2, size=count),
        "marker": rng.normal(size=count),
        "subtype": np.arange(count) % 5,
    }
    return replace(cohort, samples=pd.DataFrame(columns, cohort.samples.index))


def print_times(title, seconds):
    first = next(iter(seconds.values()))
    rows = ([name, f"{each:.1f}", f"{each / first:.2f}"] for name, each in seconds.items())
    print_table(title, ["Work", "CPU seconds", "Against the first row"], rows)


def main():
    cohort, contrast, design = capped_task("BRCA stage")
    sets, (splits, named) = covered_sets(cohort), shared_splits(design, 50)
    size = f"{len(sets)} pathways, {len(design)} patients of BRCA, 3 layers, 50 splits"
    invented = with_outcomes(cohort)
    by_outcome = {name: analysis_seconds(invented, outcome, sets) for name, outcome in OUTCOMES.items()}
    print_times(f"The default: {size}", by_outcome)
    published = {
        "The preset": analysis_seconds(cohort, contrast, sets, preset="paper", splits=named),
        f"Literal, from every {LITERAL_EVERY}th pathway": literal_seconds(cohort, design, sets, splits),
    }
    print_times(f"As published: {size}", published)


if __name__ == "__main__":
    main()
