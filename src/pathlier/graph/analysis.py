"""Which pathways predict the group, and whether combining layers helps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Number
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Contrast, Design, GeneSets, GeneSetsLike, Preset, build_design
from pathlier.data.arrays import Ints
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.errors import InputError, listing, suggestion
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.notes import summarise
from pathlier.graph.options import GraphOptions
from pathlier.graph.patient_tables import patient_tables
from pathlier.graph.performance import Performance, measure_pathways
from pathlier.graph.permuted import BINS, permutation_test
from pathlier.graph.propagation import SIMILARITIES
from pathlier.graph.ranking import ranked_table, tested_table
from pathlier.graph.result import GraphResult
from pathlier.graph.specificity import random_set_test
from pathlier.graph.splitting import plan_splits, remaining_splits
from pathlier.inference.exchangeable import testable
from pathlier.inference.splits import given_splits
from pathlier.memory import require_memory
from pathlier.parallel import Jobs, run_chunks, single_threaded_blas, thread_count

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NamedSplits = Iterable[tuple[Iterable[str], Iterable[str]]]

DETAILED_PATHWAYS = 10
_RESERVED_NAMES = {"lci", "random", "null", "low", "high"}  # auc_<layer> would be another column's name


def graph_analysis(
    cohort: Cohort,
    contrast: Contrast,
    gene_sets: GeneSetsLike,
    *,
    preset: Preset = "default",
    permutations: int | None = None,
    splits: int | NamedSplits | None = None,
    seed: int = 0,
    jobs: Jobs = None,
    **options: Any,
) -> GraphResult:
    """Rank pathways by how well labels spread over their patient graphs predict held-out patients.

    Args:
        preset: "paper" is the method of Dellinger et al. as published.
        permutations: Label permutations, 0 for none. By default 1,000, and none under "paper".
        splits: How many random splits, or the splits themselves as `(train_ids, test_ids)`.
        jobs: A number of threads, a Dask client, or None for every core. It does not change the result.
        options: Any other field of `GraphOptions`, such as `c="auto"` or `details=[pathway]`.
    """
    sets, design = GeneSets.of(gene_sets), _layers_by_name(build_design(cohort, contrast))
    own_splits = (
        None if splits is None or isinstance(splits, Number | int | str) else given_splits(design, splits)
    )
    chosen = GraphOptions.resolve(
        preset, permutations=permutations, splits=len(own_splits) if own_splits else splits, **options
    )
    if chosen.permutations and chosen.significance == "calibrated":
        full, design = design, testable(design)
        own_splits = own_splits and remaining_splits(own_splits, full, design)
    check_options(cohort, design, sets, chosen)
    needed = estimate_memory(cohort, design, sets, chosen, thread_count(jobs))
    require_memory(needed, "The graph analysis", "Use fewer jobs, splits or samples.")
    with single_threaded_blas():
        inputs = GraphInputs.of(cohort, design, plan_splits(design, chosen, seed, own_splits), chosen)
        result = _analyse(inputs, *_match_genes(inputs, sets, cohort.genes), seed, jobs)
    in_force = {"preset": preset, "seed": int(seed), **chosen.model_dump(mode="json")}
    return replace(result, options=in_force, facts=result.facts | {"given_splits": own_splits is not None})


def check_options(cohort: Cohort, design: Design, gene_sets: GeneSets, options: GraphOptions) -> None:
    """Raise `InputError` for whatever is wrong before any computing."""
    for name in options.details:
        if name not in gene_sets:
            raise InputError(f"details names no gene set: {name!r}. {suggestion(name, gene_sets)}")
    if clashes := [name for name in design.layers if name in _RESERVED_NAMES or name.startswith("lci_")]:
        raise InputError(
            f"The layer name {listing(clashes)} clashes with a column of the results. Rename it."
        )
    for name, patients in zip(
        (design.case_name, design.control_name), design.patients_per_class(), strict=True
    ):
        if patients < 2:
            raise InputError(
                f"All samples of {name!r} come from one patient, who cannot be both trained on and tested. "
                "Add patients, or check the patient column."
            )


def estimate_memory(
    cohort: Cohort, design: Design, gene_sets: GeneSets, options: GraphOptions, threads: int
) -> int:
    """Bytes needed beyond the cohort itself."""
    n, layers, width = len(design), len(design.layers), np.dtype(options.precision).itemsize
    networks = layers * (len(SIMILARITIES) if options.similarity == "auto" else 1)
    matrices = networks + (layers if options.weights == "optimised" else 0) + 4
    largest_set = min(max(map(len, gene_sets.values())), len(cohort.genes))
    labels = max(options.splits, 1280 if options.is_learned and options.permutations else 0)
    per_thread = n * (matrices * n * width + 32 * layers * largest_set + 64 * layers * labels + 16_000)
    permutations = options.permutations * (6 * n + 4 * options.splits * (design.strata.max() + layers + 3))
    results = len(gene_sets) * (8 * layers * options.splits + 4_000)
    return int(threads * per_thread + permutations + results + 100 * (layers + 1) * options.splits * n)


def _layers_by_name(design: Design) -> Design:
    return replace(
        design, layers=tuple(sorted(design.layers)), measured=design.measured[np.argsort(design.layers)]
    )


def _match_genes(inputs: GraphInputs, sets: GeneSets, genes: pd.Index) -> tuple[pd.DataFrame, csr_array]:
    """Every set with its gene counts, in name order, and the membership of those that can be tested."""
    names = sorted(sets)
    membership = sets.membership(genes)[pd.Index(list(sets)).get_indexer(pd.Index(names))]
    coverage, least = inputs.coverage, inputs.options.min_layer_genes
    totals, *by_layer = (
        membership @ np.vstack([coverage.any(axis=0), coverage]).T.astype(np.float32)
    ).T.astype(int)
    listed = pd.DataFrame({"pathway": names, "n_genes": totals})
    listed["tested"] = (totals >= MIN_SET_SIZE) & (np.max(by_layer, axis=0) >= least)
    for layer, counts in zip(inputs.design.layers, by_layer, strict=True):
        listed[f"n_genes_{layer}"] = counts
    wanted = listed[listed["pathway"].isin(inputs.options.details) & ~listed["tested"]]
    if len(wanted) or not listed["tested"].any():
        raise InputError(
            f"Too few genes vary among these samples in {listing(wanted['pathway']) or 'every gene set'}. "
            f"A set needs {MIN_SET_SIZE}, with {least} in one layer. Choose larger sets."
        )
    return listed, membership[np.flatnonzero(listed["tested"])]


def _analyse(
    inputs: GraphInputs, listed: pd.DataFrame, membership: csr_array, seed: int, jobs: Jobs
) -> GraphResult:
    options, names = inputs.options, listed.loc[listed["tested"], "pathway"].tolist()
    if np.isnan(inputs.labels.pairs).all():
        raise InputError(
            "No split has both classes on both sides. Add patients, or give the splits yourself."
        )
    gene_sets = np.split(membership.indices, membership.indptr[1:-1])
    performances, model = measure_pathways(inputs, gene_sets, jobs)
    aucs = np.array([each.auc[0, 0] for each in performances])
    # The paper's rule has no use for random sets, so with it they come only with the permutations.
    draws = options.random_sets if options.permutations or options.significance == "calibrated" else 0
    random = random_set_test(inputs, membership, aucs, draws, seed, jobs)
    permuted = permutation_test(inputs, gene_sets, seed, jobs)
    tested = tested_table(performances, permuted, random, inputs.design.layers, options)
    pathways = ranked_table(listed, tested, options)

    position_of = {name: position for position, name in enumerate(names)}
    best = pathways.loc[pathways["tested"], "pathway"].head(DETAILED_PATHWAYS)
    shown = {name: position_of[name] for name in [*best, *options.details]}
    requests = [(name, gene_sets[position]) for name, position in shown.items()]
    details = run_chunks(patient_tables, inputs, requests, jobs=jobs, label="Pathway details")
    scores, edges, roc = (pd.concat(tables, ignore_index=True) for tables in zip(*details, strict=True))
    combined, contributions = model.tables(inputs, names)
    facts, notes = summarise(inputs, pathways, permuted, random)
    return GraphResult(
        pathways=pathways,
        scores=scores,
        edges=edges,
        roc=roc,
        null=_null_table(shown, permuted.histograms, random.histograms),
        combined=combined,
        contributions=contributions,
        choices=_choice_table(inputs, names, performances),
        facts=facts,
        notes=notes,
    )


def _null_table(shown: Mapping[str, int], permuted: Ints, random: Ints) -> pd.DataFrame:
    positions = list(shown.values())
    table = pd.DataFrame(
        {
            "pathway": np.repeat(list(shown), BINS),
            "auc": np.tile((np.arange(BINS) + 0.5) / BINS, len(shown)),
            "permutations": permuted[positions].ravel(),
            "random_sets": random[positions].ravel(),
        }
    )
    return table[table["permutations"] + table["random_sets"] > 0].reset_index(drop=True)


def _choice_table(
    inputs: GraphInputs, names: Sequence[str], performances: Sequence[Performance]
) -> pd.DataFrame:
    rows = [
        (
            name,
            setting.similarity,
            setting.c,
            ", ".join(inputs.design.layers[k] for k in setting.layers),
            wins,
        )
        for name, performance in zip(names, performances, strict=True)
        for setting, wins in performance.choices.most_common()
        if inputs.options.is_tuned
    ]
    return pd.DataFrame(rows, columns=["pathway", "similarity", "c", "layers", "splits"])
