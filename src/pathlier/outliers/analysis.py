"""Outlier gene set analysis (Ochs et al. 2014): pathways that are hit, in whichever gene, in the cases."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pathlier.data import Cohort, Contrast, Design, GeneSetsLike, Note, Preset, build_design
from pathlier.data.arrays import Floats, Ints
from pathlier.inference.adjustment import false_discovery_rate, is_finding
from pathlier.inference.permutations import resolution_note
from pathlier.inference.seeds import stream
from pathlier.memory import require_memory
from pathlier.outliers.calibrated import PathwayTest, permutation_test
from pathlier.outliers.details import control_matches, describe
from pathlier.outliers.diagnostics import bonferroni_error_rate, null_histograms, random_sets_passing
from pathlier.outliers.drugs import match_drug_targets, targets_hit
from pathlier.outliers.hits import Hits, calls_table, count_hits, find_hits, in_both_directions
from pathlier.outliers.measurements import Measurements, gather
from pathlier.outliers.options import Caller, OutlierOptions, Pointing, Rule
from pathlier.outliers.ranking import Pathways, ranked_pathways
from pathlier.outliers.result import OutlierResult
from pathlier.outliers.statistics import GENE_PILOT, batch_size
from pathlier.parallel import Jobs, thread_count


def outlier_analysis(
    cohort: Cohort,
    contrast: Contrast,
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
    rule: Rule | None = None,
    drug_targets: pd.DataFrame | None = None,
) -> OutlierResult:
    """Find the pathways that are activated or silenced in the cases, and each case's outlier genes.

    `OutlierOptions` describes the options, and None leaves one as the preset has it. `drug_targets` has the
    columns `gene` and `drug`. The same seed gives the same tables for any `jobs`.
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
        rule=rule,
    )
    stream(seed, "check")  # refuses a bad seed, also where nothing will be drawn
    design = build_design(cohort, contrast)
    require_memory(
        estimate_memory(cohort, design, gene_sets, options, thread_count(jobs)),
        "The outlier analysis",
        "Use fewer gene sets, permutations or jobs.",
    )
    data = gather(cohort, design, options, to_test=True)
    pathways = Pathways.match(gene_sets, data)
    drugs = match_drug_targets(drug_targets, data.genes)

    test = None
    if options.permutations:
        tested = pathways.membership[pathways.tested]
        test = permutation_test(
            data, tested, options, seed, jobs, test_genes=True, label="Outlier permutations"
        )
    hits = find_hits(data, options)
    counts = count_hits(hits, data, options.once_per_patient)
    table = ranked_pathways(data, pathways, counts, test, options.rule, seed)
    # The published rule rests on the calls alone, so they are what describes its findings.
    scores = test.statistics.scores if test is not None and options.rule == "calibrated" else None
    table = describe(table, data, pathways, hits, scores)
    targets = pd.Series(targets_hit(pathways, data.genes, data.genes.isin(drugs["gene"]), counts))
    calls = calls_table(hits, data, options.caller)
    facts = data.facts() | _findings_facts(table, data, pathways, test, options, seed)
    return OutlierResult(
        pathways=table.assign(targetable=targets != "", drug_targets=targets).reset_index(drop=True),
        genes=_genes_table(data, hits, counts, None if test is None else test.gene_p, options),
        calls=calls.assign(targetable=calls["gene"].isin(drugs["gene"]) if len(drugs) else False),
        members=pathways.members(data.genes),
        drug_targets=drugs,
        nulls=null_histograms(table, pathways, test),
        options={"preset": preset, "seed": int(seed), **options.model_dump()},
        facts=facts,
        notes=(*data.notes, *_notes(data, pathways, facts, options)),
    )


def rank_pathways(
    cohort: Cohort, design: Design, gene_sets: GeneSetsLike, options: OutlierOptions, seed: int, jobs: Jobs
) -> pd.DataFrame:
    """The better row of each tested pathway, best first, from the design's samples alone.

    The order and the p-values that the rule needs are those of `outlier_analysis`. The rest is skipped.
    """
    data = gather(cohort, design, options, to_test=True)
    pathways = Pathways.match(gene_sets, data)
    counts, test = None, None
    if options.permutations and options.rule == "calibrated":
        test = permutation_test(data, pathways.membership[pathways.tested], options, seed, jobs)
    else:
        counts = count_hits(find_hits(data, options), data, options.once_per_patient)
    table = ranked_pathways(data, pathways, counts, test, options.rule, seed)
    return table[table["evidence"] != ""].drop_duplicates("pathway").reset_index(drop=True)


def check_options(cohort: Cohort, design: Design, gene_sets: GeneSetsLike, options: OutlierOptions) -> None:
    """Raise the `InputError` that the analysis would, without running it."""
    Pathways.match(gene_sets, gather(cohort, design, options, to_test=True))


def estimate_memory(
    cohort: Cohort, design: Design, gene_sets: GeneSetsLike, options: OutlierOptions, threads: int
) -> int:
    """The bytes that the analysis needs beyond the cohort itself."""
    n_samples, n_sets, n_layers = len(design), len(gene_sets), len(design.layers)
    cells = [len(cohort.layers[name].features) * n_samples for name in design.layers]
    calls = 4 * sum(cells) + 32 * n_sets * n_samples
    if not options.permutations:
        return calls
    walks = 6 * sum(cells) + 8 * len(cohort.genes) * GENE_PILOT
    scores = 14 * max(cells) + 8 * (10 + n_layers) * n_sets * n_samples
    batches = 8 * (16 + n_layers) * n_sets * batch_size(n_sets) * threads
    return walks + max(calls, scores, batches) + 5 * options.permutations * n_samples


def _genes_table(
    data: Measurements, hits: Hits, counts: Ints, gene_p: Floats | None, options: OutlierOptions
) -> pd.DataFrame:
    by_layer = {
        f"count_{name}": count_hits(
            hits.take(hits.layer == data.layer_names.index(name)), data, options.once_per_patient
        ).ravel()
        for name in data.design.layers
        if name in data.layer_names
    }
    p_values = np.full(counts.size, np.nan) if gene_p is None else np.where(counts, gene_p, 1.0).ravel()
    table = in_both_directions("gene", data.genes).assign(
        count=counts.ravel(),
        **by_layer,
        n_measured=np.tile(np.maximum(data.coverage, 0).sum(axis=0), 2),
        p_value=p_values,
        q_value=false_discovery_rate(p_values),
    )
    keys = [p_values, -counts.ravel()] if options.rule == "bonferroni" else [-counts.ravel(), p_values]
    return table.take(np.lexsort(keys)).reset_index(drop=True)


def _findings_facts(
    table: pd.DataFrame,
    data: Measurements,
    pathways: Pathways,
    test: PathwayTest | None,
    options: OutlierOptions,
    seed: int,
) -> dict[str, Any]:
    findings = table[table["significant"]]
    passing = error_rate = None
    if test is not None:
        specific = table.index[is_finding(table["p_adjusted"], table["p_specific"])]
        in_finding = pathways.membership[specific.to_numpy() % len(pathways.names)].sum(axis=0) > 0
        passing = random_sets_passing(data, in_finding, options, seed)
        error_rate = bonferroni_error_rate(test, pathways) if options.rule == "bonferroni" else None
    return {
        "n_tested": len(pathways.tested),
        "n_findings": len(findings),
        "n_groups": int((findings["group"] == findings["pathway"]).sum()),
        "genome_wide": None if passing is None else passing > 0.5,
        "random_sets_passing": passing,
        "bonferroni_error_rate": error_rate,
    }


def _notes(
    data: Measurements, pathways: Pathways, facts: dict[str, Any], options: OutlierOptions
) -> list[Note]:
    notes = []
    if control_matches(data) is None:
        text = "The controls lack the layers that the cases have, so their hits are left empty."
        notes.append(Note("controls_lack_layers", "info", text))
    if options.permutations and (note := resolution_note(data.design, options.permutations)):
        notes.append(note)
    if facts["genome_wide"]:
        text = (
            f"The groups differ genome-wide: {facts['random_sets_passing']:.0%} of random gene sets have "
            "p_value <= 0.05. A small p_value alone says little about a pathway, so read p_specific."
        )
        notes.append(Note("genome_wide", "warning", text))
    if options.rule == "bonferroni":
        text = "Significance follows the published rule, which also finds pathways in noise."
        if (rate := facts["bonferroni_error_rate"]) is not None:
            text += f" With shuffled labels it reports a pathway in {rate:.0%} of runs on this cohort."
        notes.append(Note("published_rule", "warning", text))
    elif not options.permutations:
        text = "No permutations were run, so nothing is marked significant and rows follow p_wilcoxon."
        notes.append(Note("no_permutations", "warning", text))
    if n_broad := int((pathways.sizes > 0.8 * len(data.genes)).sum()):
        text = (
            f"Gene sets that hold over 80% of the measured genes: {n_broad}. They have few other genes to "
            "stand out from, so read their p_value, or measure more genes."
        )
        notes.append(Note("broad_sets", "warning", text, n_sets=n_broad))
    return notes
