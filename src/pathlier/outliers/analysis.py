"""Outlier gene set analysis (Ochs et al. 2014): pathways that are hit, in whichever gene."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Design, GeneSetsLike, Outcome, Preset, build_design
from pathlier.data.arrays import Floats, Ints
from pathlier.inference.decoys import n_decoys
from pathlier.inference.exchangeable import testable
from pathlier.inference.seeds import stream
from pathlier.memory import require_memory
from pathlier.outliers.calibrated import BATCH, PathwayTest, permutation_test
from pathlier.outliers.count_permutations import count_p_values
from pathlier.outliers.diagnostics import bonferroni_error_rate, null_histograms, random_sets_passing
from pathlier.outliers.drugs import is_targetable, targets_hit
from pathlier.outliers.genes import gene_effects, genes_table
from pathlier.outliers.hits import calls_table, count_hits, find_hits
from pathlier.outliers.loci import loci_table
from pathlier.outliers.measurements import Measurements, gather
from pathlier.outliers.notes import outlier_notes
from pathlier.outliers.options import OutlierOptions, Rule
from pathlier.outliers.pathway_table import tested_rows, with_untested
from pathlier.outliers.pathways import Pathways
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.ranking import Verdicts, ranked_pathways, row_directions
from pathlier.outliers.result import DIRECTIONS, OutlierFacts, OutlierResult
from pathlier.parallel import Jobs, single_threaded_blas, thread_count
from pathlier.patients.drugs import DrugTargets
from pathlier.scores.calls import Caller
from pathlier.scores.scale import Pointing

_RANKING_PERMUTATIONS, _RANKING_DECOYS = 199, 60


def outlier_analysis(
    cohort: Cohort,
    contrast: Outcome | Design,
    gene_sets: GeneSetsLike,
    *,
    preset: Preset = "default",
    permutations: int | None = None,
    seed: int = 0,
    jobs: Jobs = None,
    caller: Caller | None = None,
    alpha: float | None = None,
    offsets: Mapping[str, float] | None = None,
    directions: Mapping[str, Pointing] | None = None,
    once_per_patient: bool | None = None,
    complete_genes: bool | None = None,
    shared_samples: bool | None = None,
    correct_depth: bool | None = None,
    common_copy_unit: bool | None = None,
    rule: Rule | None = None,
    drug_targets: pd.DataFrame | None = None,
) -> OutlierResult:
    """Find the pathways whose activation or silencing goes with the outcome, and each sample's outliers.

    `OutlierOptions` describes the options, and None leaves one as the preset has it. `drug_targets` has the
    columns `gene`, `drug` and optionally `interaction`. The same seed gives the same tables for any `jobs`.
    """
    options = OutlierOptions.resolve(
        preset,
        permutations=permutations,
        caller=caller,
        alpha=alpha,
        offsets=offsets,
        directions=directions,
        once_per_patient=once_per_patient,
        complete_genes=complete_genes,
        shared_samples=shared_samples,
        correct_depth=correct_depth,
        common_copy_unit=common_copy_unit,
        rule=rule,
    )
    stream(seed, "check")  # refuses a bad seed, also where nothing will be drawn
    design = build_design(cohort, contrast, preset)
    require_memory(
        estimate_memory(cohort, design, gene_sets, options, thread_count(jobs)),
        "The outlier analysis",
        "Use fewer gene sets, permutations or jobs.",
    )
    data = gather(cohort, design, options)
    pathways = Pathways.match(gene_sets, data.genes)
    drugs = DrugTargets.match(drug_targets, data.genes)
    with single_threaded_blas():
        profiles, test, verdicts = Profiles.of(_tested(data, options), pathways.tested), None, None
        if options.permutations:
            test = permutation_test(profiles, options.permutations, seed, jobs, "Outlier permutations")
            verdicts = Verdicts.of(
                profiles, test, options.rule, n_decoys(len(pathways.tested.names)), seed, jobs
            )
        hits, effects = find_hits(data, options, jobs), gene_effects(profiles, jobs)
        counts = np.array(
            [count_hits(hits, data, options.once_per_patient, each) for each in range(len(data.cases))]
        )
        table, scores = tested_rows(
            data, profiles, hits, counts[0], effects.size, test, verdicts, options.rule, jobs
        )
        genes = genes_table(data, profiles, hits, effects, _count_p(profiles, test, options, jobs), options)
        loci = loci_table(profiles, effects.z, np.empty((0, 0), int) if test is None else test.permutations)
    facts = _facts(data, profiles, table, test, verdicts, options, seed, jobs)

    ways = DIRECTIONS if test is None else row_directions(options.rule)
    targets = pd.Series(targets_hit(pathways.tested.membership, hits, data, drugs, len(ways)), dtype=str)
    calls, tested = calls_table(hits, data, options.caller), profiles.data.design
    calls.insert(5, "targetable", is_targetable(calls, data, drugs) if len(drugs.table) else False)
    return OutlierResult(
        pathways=with_untested(
            table.assign(targetable=targets != "", drug_targets=targets), pathways, tested, ways
        ),
        genes=genes,
        calls=calls,
        loci=loci,
        members=pathways.members(data.genes),
        drug_targets=drugs.table,
        nulls=null_histograms(table, test, verdicts),
        samples=pd.DataFrame({"sample": tested.samples, **tested.response.table()}),
        row_scores={"scores": scores},
        options={"preset": preset, "seed": int(seed), **options.model_dump()},
        facts=facts,
        notes=(*outlier_notes(data, profiles, genes, facts, options), *drugs.notes()),
    )


def rank_pathways(
    cohort: Cohort, design: Design, gene_sets: GeneSetsLike, options: OutlierOptions, seed: int, jobs: Jobs
) -> pd.DataFrame:
    """The best row of each tested pathway, best first, from the design's samples alone.

    It is the test of `outlier_analysis` with few permutations and decoys, since cross-validation repeats it
    in every fold. The excess, which orders the findings, depends on neither number.
    """
    data = _tested(gather(cohort, design, options), options)
    pathways, counts, verdicts = Pathways.match(gene_sets, data.genes).tested, None, None
    if options.permutations and options.rule == "calibrated":
        profiles = Profiles.of(data, pathways)
        test = permutation_test(profiles, min(options.permutations, _RANKING_PERMUTATIONS), seed, jobs, None)
        verdicts = Verdicts.of(profiles, test, options.rule, _RANKING_DECOYS, seed, jobs)
    else:
        counts = count_hits(find_hits(data, options), data, options.once_per_patient)
    table = ranked_pathways(data.design, pathways, counts, verdicts, options.rule)
    return table.drop_duplicates("pathway").reset_index(drop=True)


def check_options(cohort: Cohort, design: Design, gene_sets: GeneSetsLike, options: OutlierOptions) -> None:
    """Raise the `InputError` that the analysis would, without running it."""
    unscaled = options.model_copy(update={"correct_depth": False, "common_copy_unit": False})
    Pathways.match(gene_sets, gather(cohort, design, unscaled).genes)


def estimate_memory(
    cohort: Cohort, design: Design, gene_sets: GeneSetsLike, options: OutlierOptions, threads: int
) -> int:
    """The bytes that the analysis needs beyond the cohort itself."""
    n_samples, n_sets, n_layers = len(design), len(gene_sets), len(design.layers)
    cells = [len(cohort.layers[name].features) * n_samples for name in design.layers]
    rows = n_sets * len(design.response.targets) * (16 * n_samples + 30_000 * bool(options.permutations))
    batches = 16 * (8 + 4 * n_layers) * n_sets * BATCH * threads
    described = 200 * n_sets * n_samples
    return (
        12 * sum(cells)
        + max(24 * max(cells), described, batches)
        + rows
        + 5 * options.permutations * n_samples
    )


def _tested(data: Measurements, options: OutlierOptions) -> Measurements:
    """Without what would keep the calibrated test's permutations from moving the outcome."""
    is_calibrated = options.permutations and options.rule == "calibrated"
    return data.within(testable(data.design)) if is_calibrated else data


def _count_p(
    profiles: Profiles, test: PathwayTest | None, options: OutlierOptions, jobs: Jobs
) -> Floats | None:
    """The paper's counts have a test of their own where cases are simply called against controls."""
    design = profiles.data.design
    if (
        test is None
        or not design.has_controls
        or design.covariates.size
        or design.named_reference is not None
    ):
        return None
    return count_p_values(profiles.data, options, test.permutations, jobs)


def _facts(
    data: Measurements,
    profiles: Profiles,
    table: pd.DataFrame,
    test: PathwayTest | None,
    verdicts: Verdicts | None,
    options: OutlierOptions,
    seed: int,
    jobs: Jobs,
) -> OutlierFacts:
    findings, n_sets = table[table["significant"]], len(profiles.pathways.names)
    passing = error_rate = None
    if test is not None and verdicts is not None:
        found: Ints = profiles.pathways.membership[findings.index.to_numpy() % n_sets].indices
        passing = random_sets_passing(profiles, verdicts, found, seed)
        if options.rule == "bonferroni":
            error_rate = bonferroni_error_rate(profiles, test, options, jobs)
    return {
        **data.facts(),
        "n_tested": n_sets,
        "n_findings": len(findings),
        "n_groups": len(findings.filter(["class", "group"]).drop_duplicates()),
        "n_decoys": 0 if test is None else n_decoys(n_sets),
        "genome_wide": None if passing is None else passing > 0.5,
        "random_sets_passing": passing,
        "bonferroni_error_rate": error_rate,
    }
