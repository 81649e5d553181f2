"""The biomarker analysis: a gene-pair test, and figures for it that no choice has seen."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pathlier.biomarker import tables
from pathlier.biomarker.candidates import (
    Candidates,
    Platform,
    candidate_layers,
    require_features,
    usable_features,
)
from pathlier.biomarker.choosing import MIN_RANKED_FEATURES, PATHWAY, SMALL, Chooser, RankPathways, genes_of
from pathlier.biomarker.evaluation import call_set, split_in_half, validation_sets
from pathlier.biomarker.facts import describe, notes_on
from pathlier.biomarker.options import BiomarkerOptions
from pathlier.biomarker.result import BiomarkerResult
from pathlier.biomarker.search import search_memory
from pathlier.biomarker.training import Trainer, require_patients
from pathlier.biomarker.validation import MAIN, cross_validate
from pathlier.data import Cohort, Design, GeneSets, GeneSetsLike, Outcome, Preset, build_design
from pathlier.data.columns import column
from pathlier.errors import InputError, suggestion
from pathlier.memory import require_memory
from pathlier.parallel import Jobs


def biomarker_analysis(
    cohort: Cohort,
    contrast: Outcome | Design,
    gene_sets: GeneSetsLike | None = None,
    *,
    rank_pathways: RankPathways | None = None,
    ranking: pd.DataFrame | None = None,
    further_sets: Mapping[str, Outcome] | None = None,
    external: Mapping[str, tuple[Cohort, Outcome]] | None = None,
    platform: Platform | None = None,
    preset: Preset = "default",
    seed: int = 0,
    jobs: Jobs = None,
    **options: Any,
) -> BiomarkerResult:
    """Train a gene-pair test, and validate it on patients that none of its choices has seen.

    Args:
        rank_pathways: Ranks `gene_sets` from a design's samples alone. It is called with the training design,
            then for each fold. Without it, only the whole genome or named pathways can be searched.
        ranking: What `rank_pathways` gives for the whole cohort, where that is already known.
        further_sets: Other contrasts of this cohort to call, by name, such as relapse against remission.
        external: Other cohorts to call, by name. The pairs are kept to the features that they all measure.
        platform: The features that the test's future platform measures. Only they are paired.
        options: The fields of `BiomarkerOptions`.
    """
    chosen = BiomarkerOptions.resolve(preset, **options)
    design = build_design(cohort, contrast, preset)
    collection = None if gene_sets is None else GeneSets.of(gene_sets)
    others = {name: other for name, (other, _) in (external or {}).items()}
    layers = usable_features(candidate_layers(cohort, design, chosen), chosen, platform, others)
    _check(cohort, design, collection, chosen, layers)
    if chosen.source == "ranked" and rank_pathways is None:
        raise InputError("There is no way to rank pathways. Give rank_pathways, pathways or whole_genome.")
    sets = validation_sets(cohort, design, further_sets or {}, external or {}, chosen, seed)
    needed = estimate_memory(cohort, design, collection, chosen)
    require_memory(needed, "The biomarker analysis", "Name one layer, or search a pathway.")

    trainer = Trainer(design, layers, chosen, sets.folds, seed, jobs)
    chooser = Chooser(cohort, trainer, chosen, collection, rank_pathways)
    if ranking is not None and sets.training.design is design:
        chooser.rankings[tuple(design.samples.tolist())] = ranking
    if not (chosen.whole_genome or chosen.pathways):
        # Pathways are ranked first, so that this work and the search never need their memory at once.
        for own in (sets.training.design, *(sets.training.design.take(train) for train, _ in sets.splits)):
            chooser.ranking(own)
    tests = cross_validate(cohort, sets.training.design, sets.splits, chooser.choose)
    if SMALL in tests and tests[SMALL].model.k == tests[MAIN].model.k:
        del tests[SMALL]
    main = tests[MAIN]
    calls = {each: call_set(each, sets, main) for each in sets.in_order}
    facts = describe(design, sets, tests, chooser, list(others), platform is not None)
    stability = tables.stability(main)
    return BiomarkerResult(
        performance=tables.performance(calls),
        pairs=tables.pairs(main.model, stability),
        predictions=pd.concat(calls.values(), ignore_index=True),
        roc=tables.roc(calls),
        stability=stability,
        pair_values=tables.pair_values(main.model, sets),
        confusion=tables.confusion(calls),
        alternatives=tables.alternatives(tests, sets),
        model=main.model,
        pathway_model=tests[PATHWAY].model if PATHWAY in tests else None,
        small_model=tests[SMALL].model if SMALL in tests else None,
        options={"preset": preset, "seed": seed, **chosen.model_dump(mode="json")},
        facts=facts,
        notes=(*design.notes, *sets.notes, *notes_on(main, facts, chosen, list(calls.values()))),
    )


def check_options(
    cohort: Cohort, design: Design, gene_sets: GeneSets | None, options: BiomarkerOptions
) -> None:
    """Raise the input errors that need no computing."""
    _check(cohort, design, gene_sets, options, candidate_layers(cohort, design, options))


def estimate_memory(
    cohort: Cohort, design: Design, gene_sets: GeneSets | None, options: BiomarkerOptions
) -> int:
    """Bytes beyond the cohort and the ranking of pathways."""
    layers = [cohort.layers[name] for name in design.layers if options.layer in (None, name)]
    features = sum(
        len((layer.probes if options.probes and layer.probes else layer).features) for layer in layers
    )
    if gene_sets is not None and options.source != "whole genome":
        searched = sum(sorted(map(len, gene_sets.values()))[-max(1, len(options.pathways)) :])
        features = int(features * min(1.0, searched / max(min(len(layer.features) for layer in layers), 1)))
    return search_memory(features, len(design))


def _check(
    cohort: Cohort,
    design: Design,
    gene_sets: GeneSets | None,
    options: BiomarkerOptions,
    layers: list[Candidates],
) -> None:
    require_patients(design, "The cohort")
    if options.balance is not None:
        column(cohort.samples, options.balance, cohort.source)
    if options.validation == "half":
        split_in_half(cohort, design, options, seed=0)  # the halves' sizes are the same for any seed
    if options.source == "whole genome":
        require_features(layers, None, options.min_features)
        return
    if gene_sets is None:
        raise InputError("The biomarker has no gene sets to search. Give some, or set whole_genome.")
    for name in options.pathways:
        if name not in gene_sets:
            raise InputError(
                f"There is no gene set {name!r} for the biomarker. {suggestion(name, gene_sets)}"
            )
    if options.pathways:
        require_features(layers, genes_of(gene_sets, options.pathways), options.min_features)
        return
    needed = max(options.min_features, MIN_RANKED_FEATURES)
    largest_first = (
        genes_of(gene_sets, (name,)) for name in sorted(gene_sets, key=lambda n: -len(gene_sets[n]))
    )
    if not any(int(each.among(genes).sum()) >= needed for genes in largest_first for each in layers):
        raise InputError(
            f"No gene set has the {needed} features in one layer that the biomarker's pairs need. Lower k, "
            "name the pathways, or set whole_genome."
        )
