"""The biomarker analysis: a gene-pair test, and figures for it that no choice has seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, cast

import numpy as np
import pandas as pd

from pathlier.biomarker.candidates import Candidates, Platform, require_features, usable_layers
from pathlier.biomarker.comparisons import is_stratified
from pathlier.biomarker.evaluation import (
    SampleSet,
    ValidationSets,
    call_set,
    plan_validation,
    split_in_half,
    with_other_sets,
)
from pathlier.biomarker.measurements import by_pair
from pathlier.biomarker.model import Biomarker
from pathlier.biomarker.options import BiomarkerOptions
from pathlier.biomarker.performance import performance_table, roc_within_folds
from pathlier.biomarker.result import BiomarkerResult
from pathlier.biomarker.search import search_memory
from pathlier.biomarker.training import Trainer, measured, require_comparisons, require_patients
from pathlier.biomarker.validation import (
    MIN_RANKED_FEATURES,
    Chooser,
    CrossValidation,
    RankPathways,
    cross_validate,
    genes_of,
)
from pathlier.data import Cohort, Contrast, Design, GeneSets, GeneSetsLike, Note, Preset, build_design
from pathlier.data.columns import column
from pathlier.errors import InputError, suggestion
from pathlier.memory import require_memory
from pathlier.parallel import Jobs, thread_count


def biomarker_analysis(
    cohort: Cohort,
    contrast: Contrast | Design,
    gene_sets: GeneSetsLike | None = None,
    *,
    rank_pathways: RankPathways | None = None,
    ranking: pd.DataFrame | None = None,
    further_sets: Mapping[str, Contrast] | None = None,
    external: Mapping[str, tuple[Cohort, Contrast]] | None = None,
    platform: Platform | None = None,
    preset: Preset = "default",
    seed: int = 0,
    jobs: Jobs = None,
    **options: Any,
) -> BiomarkerResult:
    """Train a test on the best pathway, and validate it on patients that none of its choices has seen.

    Args:
        gene_sets: Needed unless `whole_genome` is set.
        rank_pathways: Ranks the pathways from a design's samples alone. Needed unless `pathways` or
            `whole_genome` is set. It is called with the training design, then once for each fold.
        ranking: What `rank_pathways` gives for the whole cohort, where that is already known.
        further_sets: Other contrasts of this cohort to call, by name, such as relapse against remission.
        external: Other cohorts to call, by name. The pairs are kept to the features that they all measure.
        platform: The features that the test's future platform measures. Only they are paired.
        options: The fields of `BiomarkerOptions`.
    """
    chosen = BiomarkerOptions.resolve(preset, **options)
    design, sets = build_design(cohort, contrast), None if gene_sets is None else GeneSets.of(gene_sets)
    contrast = cast(Contrast, design.outcome)
    others = {name: other for name, (other, _) in (external or {}).items()}
    sources = usable_layers(cohort, design, chosen, platform, others)
    _check(cohort, design, sets, chosen, sources)
    plan = plan_validation(cohort, contrast, design, chosen, seed)
    require_comparisons(plan.training, contrast)
    plan = with_other_sets(plan, contrast, further_sets or {}, external or {}, chosen)
    needed = estimate_memory(cohort, design, sets, chosen, thread_count(jobs))
    require_memory(needed, "The biomarker analysis", "Name one layer, or search a pathway.")

    trainer = Trainer(contrast, design, sources, chosen, seed, jobs)
    validated = cross_validate(
        cohort,
        plan.training,
        plan.splits,
        Chooser(trainer, chosen, sets, rank_pathways, ranking if plan.training is design else None),
    )
    calls = [call_set(each, plan.sets[1], validated) for each in plan.sets]
    stability, facts = _stability(validated), _facts(validated, plan, contrast, chosen)
    chosen_again = stability[stability["choice"] == "pair"].set_index("name")["share"]
    model = validated.model
    distinct = [each for each in plan.sets if each.kind != "cross-validation"]
    return BiomarkerResult(
        performance=_stack(plan.sets, [performance_table(each) for each in calls], "kind", "held_out"),
        pairs=model.pairs.assign(chosen=chosen_again.loc[model.pair_names].to_numpy()),
        predictions=pd.concat(calls, ignore_index=True).drop(columns=["patient", "stratum"]),
        roc=_stack(plan.sets, [roc_within_folds(each) for each in calls]),
        stability=stability,
        pair_values=_stack(distinct, [_pair_values(model, each) for each in distinct]),
        model=model,
        options={"preset": preset, "seed": seed, **chosen.model_dump(mode="json")},
        facts=facts,
        notes=(*design.notes, *plan.notes, *_notes(validated, facts, chosen, calls, bool(others))),
    )


def check_options(
    cohort: Cohort, design: Design, gene_sets: GeneSets | None, options: BiomarkerOptions
) -> None:
    """Raise the input errors that need no computing."""
    _check(cohort, design, gene_sets, options, usable_layers(cohort, design, options))


def estimate_memory(
    cohort: Cohort, design: Design, gene_sets: GeneSets | None, options: BiomarkerOptions, threads: int
) -> int:
    """Bytes beyond the cohort and the ranking of pathways."""
    layers = [cohort.layers[name] for name in design.layers if options.layer in (None, name)]
    features = sum(
        len((layer.probes if options.probes and layer.probes else layer).features) for layer in layers
    )
    if gene_sets is not None and not options.whole_genome:
        searched = sum(sorted(map(len, gene_sets.values()))[-max(options.folds + 1, len(options.pathways)) :])
        features = int(features * min(1.0, searched / max(min(len(layer.features) for layer in layers), 1)))
    return search_memory(features, len(design), threads)


def _check(
    cohort: Cohort,
    design: Design,
    gene_sets: GeneSets | None,
    options: BiomarkerOptions,
    sources: list[Candidates],
) -> None:
    require_patients(design, "The cohort")
    if options.balance is not None:
        column(cohort.samples, options.balance, cohort.source)
    if options.validation == "half":
        split_in_half(cohort, design, options, seed=0)  # the halves' sizes are the same for any seed
    if options.whole_genome:
        require_features(sources, None, options.min_features)
        return
    if gene_sets is None:
        raise InputError("The biomarker has no gene sets to search. Give some, or set whole_genome.")
    for name in options.pathways:
        if name not in gene_sets:
            raise InputError(
                f"There is no gene set {name!r} for the biomarker. {suggestion(name, gene_sets)}"
            )
    if options.pathways:
        require_features(sources, genes_of(gene_sets, options.pathways), options.min_features)
        return
    needed = max(options.min_features, MIN_RANKED_FEATURES)
    largest_first = (
        genes_of(gene_sets, (name,)) for name in sorted(gene_sets, key=lambda n: -len(gene_sets[n]))
    )
    if not any(int(source.among(genes).sum()) >= needed for genes in largest_first for source in sources):
        raise InputError(
            f"No gene set has the {needed} features in one layer that the biomarker's pairs need. Lower k, "
            "name the pathways, or set whole_genome."
        )


def _stack(sets: list[SampleSet], tables: list[pd.DataFrame], *attributes: str) -> pd.DataFrame:
    """The sets' tables one under another, each led by its set's name and these attributes."""
    labelled = [
        table.assign(set=each.name, **{name: getattr(each, name) for name in attributes})
        for each, table in zip(sets, tables, strict=True)
    ]
    stacked = pd.concat([table for table in labelled if len(table)] or labelled[:1], ignore_index=True)
    return stacked[["set", *attributes, *tables[0].columns]]


def _pair_values(model: Biomarker, each: SampleSet) -> pd.DataFrame:
    values = by_pair(measured(model, each.cohort, each.design.samples).to_numpy())
    k = values.shape[1]
    table = pd.DataFrame(
        {
            "sample": each.design.samples.repeat(k).tolist(),
            "is_case": each.design.is_case.repeat(k),
            "rank": np.tile(np.arange(1, k + 1), len(values)),
            "first_value": values[..., 0].ravel(),
            "second_value": values[..., 1].ravel(),
        }
    )
    return table.dropna()


def _stability(validated: CrossValidation) -> pd.DataFrame:
    def choices(model: Biomarker) -> list[tuple[str, str]]:
        record = model.record
        pathway = [("pathway", " + ".join(record.pathways))] if record.pathways else []
        pairs = [("pair", name) for name in model.pair_names]
        return [*pathway, ("layer", record.layer), ("k", str(len(pairs))), *pairs]

    final = choices(validated.model)
    counts = Counter(dict.fromkeys(final, 0))
    counts.update(made for model in validated.fold_models if model is not None for made in choices(model))
    kinds = ["pathway", "layer", "k", "pair"]
    ordered = sorted(counts.items(), key=lambda item: (kinds.index(item[0][0]), -item[1]))
    rows = [(*made, count, count / len(validated.fold_models), made in final) for made, count in ordered]
    return pd.DataFrame(rows, columns=["choice", "name", "folds", "share", "final"])


def _facts(
    validated: CrossValidation, plan: ValidationSets, contrast: Contrast, options: BiomarkerOptions
) -> dict[str, Any]:
    record, ranking = validated.model.record, validated.choice.ranking
    p_adjusted = np.nan if ranking is None else float(ranking["p_adjusted"])
    return {
        "pathway": " + ".join(record.pathways) or None,
        "pathway_source": "whole genome"
        if options.whole_genome
        else "named"
        if options.pathways
        else "ranked",
        "direction": None if ranking is None else str(ranking["direction"]),
        "p_adjusted": None if np.isnan(p_adjusted) else p_adjusted,
        "is_finding": None if ranking is None else bool(ranking["significant"]),
        "layer": record.layer,
        "level": record.level,
        "candidates": len(validated.choice.fit.features),
        "k": len(record.pairs),
        "cutoff": record.cutoff,
        "min_pairs": record.min_pairs,
        "case_name": record.case.name,
        "control_name": record.control.name,
        "strata": ", ".join(contrast.strata) if is_stratified(plan.training.strata) else None,
        "folds": len(plan.splits),
        "held_out_set": plan.sets[0].name,
        "sets": {
            each.name: {"case_name": each.design.case_name, "control_name": each.design.control_name}
            for each in plan.sets
        },
    }


def _notes(
    validated: CrossValidation,
    facts: dict[str, Any],
    options: BiomarkerOptions,
    calls: list[pd.DataFrame],
    has_external: bool,
) -> Iterator[Note]:
    if facts["is_finding"] is False:
        text = f"The biomarker's pathway, {facts['pathway']}, ranks first but is not a finding."
        yield Note("pathway_not_a_finding", "warning", text, pathway=facts["pathway"])
    if options.pathways:
        yield Note(
            "pathway_named",
            "warning",
            "The pathway was named, not chosen in each fold. If it was picked from results on these same "
            "patients, the held-out figures are optimistic.",
        )
    if options.k != "auto" and facts["k"] < options.k:
        text = f"Only {facts['k']} of the {options.k} pairs asked for differ between the classes."
        yield Note("fewer_pairs", "info", text, found=facts["k"], asked=options.k)
    if validated.model.record.calibration.slope == 0:
        yield Note(
            "flat_probability",
            "warning",
            "The votes showed no sign of predicting the class of held-out patients, so the test gives every "
            "sample the same probability.",
        )
    if facts["strata"]:
        yield Note(
            "counts_not_adjusted",
            "info",
            f"The biomarker was trained and judged within strata of {facts['strata']}. Its counts of right "
            "and wrong calls are not adjusted, and so do not give its other figures.",
        )
    if has_external:
        yield Note(
            "external_features", "info", "Only features that every external cohort measures were searched."
        )
    for table in calls:
        if count := int((table["call"] == "no call").sum()):
            yield Note(
                "no_calls",
                "warning",
                f"Samples of {table['set'].iloc[0]!r} with no call, which its figures leave out: "
                f"{count:,} of "
                f"{len(table):,}. They lack the layer, too few pairs could vote, or "
                "their fold made no test.",
                count=count,
            )
