"""Which pathways predict the outcome, and whether combining layers helps."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Number
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, GeneSets, GeneSetsLike, Outcome, Preset, build_design
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.errors import InputError, listing, suggestion
from pathlier.graph.combined import Vote, combined_model
from pathlier.graph.inputs import GraphInputs, Members
from pathlier.graph.notes import graph_facts, graph_notes
from pathlier.graph.options import GraphOptions
from pathlier.graph.patient_tables import ShownPathway, patient_tables
from pathlier.graph.performance import Performances, measure_pathways
from pathlier.graph.propagation import SIMILARITIES
from pathlier.graph.ranking import ranked_table, target_rows, tested_columns
from pathlier.graph.result import GraphResult
from pathlier.graph.specificity import RandomPool, Specificity, stacked
from pathlier.graph.splitting import plan_splits, remaining_splits
from pathlier.graph.statistics import statistic_of
from pathlier.inference.exchangeable import testable
from pathlier.inference.splits import given_splits
from pathlier.memory import require_memory
from pathlier.parallel import Jobs, run_chunks, single_threaded_blas, thread_count

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NamedSplits = Iterable[tuple[Iterable[str], Iterable[str]]]

DETAILED_PATHWAYS = 10
_RANDOM_PROFILES = 600_000  # a few seconds' work
# auc_<layer> would be another column's name.
_RESERVED_NAMES = {"lci", "random", "null", "low", "high", "covariates", "with_covariates"}


def graph_analysis(
    cohort: Cohort,
    contrast: Outcome | Design,
    gene_sets: GeneSetsLike,
    *,
    preset: Preset = "default",
    permutations: int | None = None,
    splits: int | NamedSplits | None = None,
    seed: int = 0,
    jobs: Jobs = None,
    **options: Any,
) -> GraphResult:
    """Rank pathways by how well the outcome, spread over their patient graphs, predicts held-out patients.

    Args:
        contrast: A `Contrast`, `Survival`, `Classes` or `Continuous`.
        preset: "paper" is the method of Dellinger et al. as published.
        permutations: Permutations of the outcome, 0 for none. By default 1,000, and none under "paper".
        splits: How many random splits, or the splits themselves as `(train_ids, test_ids)`.
        jobs: A number of threads, a Dask client, or None for every core. It does not change the result.
        options: Any other field of `GraphOptions`, such as `c="auto"` or `details=[pathway]`.
    """
    sets, design = GeneSets.of(gene_sets), _layers_by_name(build_design(cohort, contrast, preset))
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
    if chosen.random_sets == "auto":
        chosen = chosen.model_copy(update={"random_sets": affordable_random_sets(design, sets, chosen)})
    in_force = {"preset": preset, "seed": int(seed), **chosen.model_dump(mode="json")}
    if chosen.significance == "paper" and not chosen.permutations:  # that rule has no use for them
        chosen = chosen.model_copy(update={"random_sets": 0})
    with single_threaded_blas():
        inputs = GraphInputs.of(cohort, design, plan_splits(design, chosen, seed, own_splits), chosen)
        result = _analyse(inputs, *match_genes(inputs, sets, cohort.genes), seed, jobs)
    return replace(result, options=in_force)


def check_options(cohort: Cohort, design: Design, gene_sets: GeneSets, options: GraphOptions) -> None:
    """Raise `InputError` for whatever is wrong before any computing."""
    for name in options.details:
        if name not in gene_sets:
            raise InputError(f"details names no gene set: {name!r}. {suggestion(name, gene_sets)}")
    if clashes := [name for name in design.layers if name in _RESERVED_NAMES or name.startswith("lci_")]:
        raise InputError(
            f"The layer name {listing(clashes)} clashes with a column of the results. Rename it."
        )
    is_plain = design.has_controls and not design.covariates.size
    if not is_plain and (options.labels == "signs" or options.significance == "paper"):
        raise InputError(
            "labels='signs' and significance='paper' need two groups and no covariates. Leave them out."
        )
    for target, pairs in zip(design.response.targets, design.pairs, strict=True):
        for side in (pairs.observed & (pairs.levels > pairs.levels.min()), pairs.levels < pairs.levels.max()):
            if len(np.unique(design.patients[side])) == 1:
                raise InputError(
                    f"One side of {target.name!r} against the others comes from one patient, who cannot be "
                    "both trained on and tested. Add patients, or check the patient column."
                )


def estimate_memory(
    cohort: Cohort, design: Design, gene_sets: GeneSets, options: GraphOptions, threads: int
) -> int:
    """Bytes needed beyond the cohort itself."""
    n, layers, targets = len(design), len(design.layers), len(design.response.targets)
    width = np.dtype(options.precision).itemsize
    genes = [len(cohort.layer(name).features) for name in design.layers]
    rows, labellings = targets * options.splits, targets * options.permutations
    networks = layers * (len(SIMILARITIES) if options.similarity == "auto" else 1)
    matrices = networks + (2 * layers if options.weights == "optimised" else 0) + 2
    largest_set = min(max(map(len, gene_sets.values())), len(cohort.genes))
    refits = options.refitted_splits if options.is_refitted else 0
    # These are bytes for each sample. The factors count the working arrays that are alive at once.
    graphs, profiles = matrices * n * width, 16 * layers * largest_set
    scores = 100 * layers * rows + 8_000 * targets
    scaled_layers = (width + 1) * (sum(genes) + 2 * max(genes))
    labels = 60 * (layers + 1) * rows + labellings * (width + 6 + 20 * refits)
    per_sample = threads * (graphs + profiles + scores) + scaled_layers + labels
    per_set = targets * (16 * n + 8 * layers * options.splits + 4_000) + 40_000
    return int(n * per_sample + (len(gene_sets) + 100) * per_set)


def match_genes(inputs: GraphInputs, sets: GeneSets, genes: pd.Index) -> tuple[pd.DataFrame, csr_array]:
    """Every set with its gene counts, in name order, and the membership of those that can be tested."""
    names = sorted(sets)
    membership = sets.membership(genes)[pd.Index(list(sets)).get_indexer(pd.Index(names))]
    coverage, least = inputs.coverage, inputs.options.min_layer_genes
    totals, *by_layer = (
        (membership @ usable.astype(np.float32)).astype(int) for usable in (coverage.any(axis=0), *coverage)
    )
    reasons = {
        f"under {MIN_SET_SIZE} of its genes were measured": membership.sum(axis=1) < MIN_SET_SIZE,
        f"under {MIN_SET_SIZE} of its genes vary among these samples": totals < MIN_SET_SIZE,
        f"no layer has {least} of its genes": np.max(by_layer, axis=0) < least,
    }
    reason = np.select(list(reasons.values()), list(reasons), "")
    listed = pd.DataFrame({"pathway": names, "n_genes": totals, "tested": reason == "", "reason": reason})
    for layer, counts in zip(inputs.design.layers, by_layer, strict=True):
        listed[f"n_genes_{layer}"] = counts
    wanted = listed[listed["pathway"].isin(inputs.options.details) & ~listed["tested"]]
    if len(wanted) or not listed["tested"].any():
        raise InputError(
            f"Too few genes vary among these samples in {listing(wanted['pathway']) or 'every gene set'}. "
            f"A set needs {MIN_SET_SIZE}, with {least} in one layer. Choose larger sets."
        )
    return listed, membership[np.flatnonzero(listed["tested"])]


def affordable_random_sets(design: Design, sets: GeneSets, options: GraphOptions) -> int:
    """More draws make findings steadier between seeds. They cost little for few samples and like sizes."""
    sizes = np.log([max(len(genes), MIN_SET_SIZE) for genes in sets.values()])
    profiles_per_draw = design.measured.size * (1 + np.ptp(sizes))
    least = 100 if len(design) > 2000 else 200
    affordable = round(_RANDOM_PROFILES / profiles_per_draw, -2)
    return least if options.is_refitted else int(np.clip(affordable, least, 2000))


def _layers_by_name(design: Design) -> Design:
    return replace(
        design, layers=tuple(sorted(design.layers)), measured=design.measured[np.argsort(design.layers)]
    )


def _analyse(
    inputs: GraphInputs, listed: pd.DataFrame, membership: csr_array, seed: int, jobs: Jobs
) -> GraphResult:
    options, names = inputs.options, listed.loc[listed["tested"], "pathway"].tolist()
    shape = len(names), inputs.labels.shape[0]
    if not inputs.labels.is_scored.reshape(shape[1], -1).any(axis=1).all():
        raise InputError(
            "No split has patients to compare on both sides. Add patients, use fewer strata, or give the "
            "splits yourself."
        )
    sets = inputs.all_members(membership)
    statistic = statistic_of(inputs, seed)
    performances = measure_pathways(inputs, statistic, sets, jobs)
    permuted, p_adjusted = performances.null.table(shape)
    count = int(options.random_sets)
    pool = RandomPool(inputs, statistic, membership, count, seed, jobs) if count else None
    random = pool.compare(stacked(performances.standings)) if pool else Specificity.blank(shape)
    tested = tested_columns(inputs, performances, permuted, p_adjusted, random)
    pathways = ranked_table(inputs, listed, tested)

    best = pathways.loc[pathways["tested"], "pathway"].unique()[:DETAILED_PATHWAYS]
    shown = [
        ShownPathway(names[row], sets[row], pool.concordances(row) if pool else np.empty((shape[1], 0)))
        for row in map(names.index, dict.fromkeys([*best, *options.details]))
    ]
    parts = run_chunks(
        patient_tables, (inputs, statistic), shown, jobs=jobs, label="Pathway details", holds_gil=True
    )
    tables = {name: pd.concat([part[name] for part in parts], ignore_index=True) for name in parts[0]}
    tables |= _combined_tables(inputs, performances.vote, names, sets)
    facts = graph_facts(inputs, listed, tested, random.strength - permuted.critical)
    return GraphResult(
        pathways=pathways,
        **tables,  # type: ignore[arg-type]
        choices=_choice_table(inputs, names, performances),
        facts=facts,
        notes=tuple(graph_notes(inputs, listed, facts)),
    )


def _combined_tables(
    inputs: GraphInputs, vote: Vote, names: Sequence[str], sets: Sequence[Members]
) -> dict[str, pd.DataFrame]:
    columns, shares = combined_model(inputs, vote, sets)
    contributions = target_rows(inputs.design, shares, names if inputs.options.combined else [])
    return {
        "combined": target_rows(inputs.design, columns).head(len(contributions)),
        "contributions": contributions.sort_values(
            "contribution", ascending=False, kind="stable", ignore_index=True
        ),
    }


def _choice_table(inputs: GraphInputs, names: Sequence[str], performances: Performances) -> pd.DataFrame:
    rows = [
        (
            name,
            setting.similarity,
            setting.c,
            ", ".join(inputs.design.layers[k] for k in setting.layers),
            wins,
        )
        for name, choices in zip(names, performances.choices, strict=True)
        for setting, wins in choices.most_common()
        if inputs.options.is_tuned
    ]
    return pd.DataFrame(rows, columns=["pathway", "similarity", "c", "layers", "splits"])
