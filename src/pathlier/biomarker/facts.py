"""What a reader must know about a test, as facts and as notes."""

from collections.abc import Iterator, Mapping

import pandas as pd

from pathlier.biomarker.candidates import LOW_COUNTS
from pathlier.biomarker.choosing import PATHWAY, SMALL, Chooser
from pathlier.biomarker.comparisons import is_stratified
from pathlier.biomarker.evaluation import ValidationSets
from pathlier.biomarker.model import NO_CALL, Biomarker
from pathlier.biomarker.model_file import ScoreModel
from pathlier.biomarker.options import BiomarkerOptions
from pathlier.biomarker.result import BiomarkerFacts, PathwayFacts, SetFacts
from pathlier.biomarker.validation import MAIN, Validated
from pathlier.data import Design, Note
from pathlier.errors import listing

_UNITS = {
    "expression": "log2 expression",
    "protein": "log2 abundance",
    "methylation": "beta values",
    "copy_number": "copy number",
    "mutation": "1 for a mutation and 0 for none",
}


def describe(
    design: Design,
    sets: ValidationSets,
    tests: Mapping[str, Validated],
    chooser: Chooser,
    external: list[str],
    has_platform: bool,
) -> BiomarkerFacts:
    (fitted, model, _), options, training = tests[MAIN], chooser.options, sets.training.design
    record, vote = model.record, model.record if isinstance(model.record, ScoreModel) else None
    names: SetFacts = {
        "case_name": vote.case.name if vote else None,
        "control_name": vote.control.name if vote else None,
    }
    is_findings = options.source == "whole genome" and bool(record.pathways)
    own = _pathway_facts(model, chooser.ranking(training)) if options.source == "ranked" else None
    beside = tests.get(PATHWAY)
    paired = fitted.learner.n_paired
    return {
        "outcome": design.facts(),
        "pathway": " + ".join(record.pathways) or None,
        "pathway_source": "findings" if is_findings else options.source,
        "findings": list(record.pathways) if is_findings else [],
        "direction": own["direction"] if own else None,
        "p_adjusted": own["p_adjusted"] if own else None,
        "is_finding": own["is_finding"] if own else None,
        "best_pathway": None if beside is None else _pathway_facts(beside.model, chooser.ranking(training)),
        "layer": record.layer,
        "layer_kind": record.layer_kind,
        "unit": _UNITS.get(record.layer_kind, "the layer's own unit"),
        "level": record.level,
        "features": len(fitted.candidates.rows) + sum(map(len, fitted.candidates.left_out.values())),
        "low_count_genes": len(fitted.candidates.left_out.get(LOW_COUNTS, ())),
        "limited_by": external,
        "has_platform": has_platform,
        "candidates": len(fitted.searched),
        "preselected": paired if paired < len(fitted.searched) else None,
        "k": model.k,
        "small_k": tests[SMALL].model.k if SMALL in tests else None,
        "cutoff": None if vote is None else vote.cutoff,
        "cutoff_rule": "nearest" if vote is None else fitted.rules[0].cutoff_rule,
        "min_pairs": max(rule.min_pairs for rule in record.rules),
        **names,
        "strata": ", ".join(design.outcome.strata) if is_stratified(training.strata) else None,
        "folds": len(sets.splits),
        "held_out_set": sets.main.name,
        "leading_set": sets.in_order[0].name,
        "sets": {each.name: _group_names(each.design) or names for each in sets.in_order},
    }


def notes_on(
    test: Validated, facts: BiomarkerFacts, options: BiomarkerOptions, calls: list[pd.DataFrame]
) -> Iterator[Note]:
    if facts["is_finding"] is False:
        text = f"The biomarker's pathway, {facts['pathway']}, ranks first but is not a finding."
        yield Note("pathway_not_a_finding", "warning", text, pathway=facts["pathway"])
    if options.pathways:
        text = (
            "The pathway was named, not chosen in each fold. If it was picked from results on these same "
            "patients, the held-out figures are optimistic."
        )
        yield Note("pathway_named", "warning", text)
    if options.k != "auto" and facts["k"] < options.k:
        text = f"Only {facts['k']} of the {options.k} pairs asked for change their order with the outcome."
        yield Note("fewer_pairs", "info", text, found=facts["k"], asked=options.k)
    record = test.model.record
    if isinstance(record, ScoreModel) and record.calibration and not record.calibration.slope:
        text = (
            "The votes showed no sign of predicting the class of held-out patients, so the test gives every "
            "sample the same probability."
        )
        yield Note("flat_probability", "warning", text)
    if columns := [*(facts["outcome"]["strata"] if facts["strata"] else []), *facts["outcome"]["adjust"]]:
        text = (
            f"The biomarker was trained and judged on what {listing(columns)} cannot explain. Its counts of "
            "calls are not adjusted, and so do not give its other figures."
        )
        yield Note("counts_not_adjusted", "info", text, columns=columns)
    for reason, names in test.fitted.candidates.left_out.items():
        text = f"Features that the biomarker could not pair ({reason}): {len(names):,}."
        yield Note("genes_left_out", "info", text, genes=names, layer=facts["layer"], reason=reason)
    for table in calls:
        if count := int((table["call"] == NO_CALL).sum()):
            text = (
                f"Samples of {table['set'].iloc[0]!r} with no call, which its figures leave out: "
                f"{count:,} of {len(table):,}. They lack the test's layer, too few pairs could vote, or "
                "their fold could make no test."
            )
            yield Note("no_calls", "warning", text, set=table["set"].iloc[0], count=count)


def _pathway_facts(model: Biomarker, ranking: pd.DataFrame) -> PathwayFacts:
    row = ranking[ranking["pathway"] == model.record.pathways[0]].iloc[0]
    return {
        "pathway": model.record.pathways[0],
        "direction": str(row["direction"]),
        "p_adjusted": None if pd.isna(row["p_adjusted"]) else float(row["p_adjusted"]),
        "is_finding": bool(row["significant"]),
        "layer": model.record.layer,
        "k": model.k,
    }


def _group_names(design: Design) -> SetFacts | None:
    return (
        {"case_name": design.case_name, "control_name": design.control_name} if design.has_controls else None
    )
