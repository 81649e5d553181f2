"""The gene-pair test in words: how well it did, and its rules as a person would apply them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from pathlier.plots.wording import (
    auc_span,
    auc_text,
    counted,
    joined,
    layer_label,
    p_text,
    pathway_label,
    percent,
)
from pathlier.report.evidence import interval, sentences
from pathlier.report.references import Citations
from pathlier.report.sections.base import Answer, Section

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult

_METRICS = {
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "odds_ratio": "Odds ratio",
    "p_value": "Fisher's exact p",
    "true_positives": "Cases called right",
    "false_negatives": "Cases called wrong",
    "true_negatives": "Controls called right",
    "false_positives": "Controls called wrong",
    "no_call": "No call",
}
_TIE_POINTS = {0.0: "no point", 0.5: "half a point", 1.0: "the point"}
_SHARES = ("balanced_accuracy", "sensitivity", "specificity", "ppv", "npv")


_CUTOFFS = {
    "majority": "a majority",
    "trained": "the cut-off with the best balanced accuracy in training",
    "auto": "set automatically from the training samples",
}


class BiomarkerSection(Section["BiomarkerResult"]):
    told = ("pathway_not_a_finding", "pathway_named")

    def answer(self) -> Answer:
        verdict, is_positive, text, closing = marker_findings(self.result)
        return Answer("Can a small test call a new sample?", verdict, is_positive, text, (), closing)

    def methods(self, cite: Citations) -> str:
        return _biomarker(self.result, cite)


class _Estimate(NamedTuple):
    value: float
    low: float
    high: float


class MarkerFindings(NamedTuple):
    verdict: str
    is_positive: bool
    text: str
    closing: str


def marker_findings(biomarker: BiomarkerResult) -> MarkerFindings:
    facts, figures = biomarker.facts, _figures(biomarker, biomarker.facts["held_out_set"])
    auc, low, high = figures["auc"]
    beats_chance = bool(low > 0.5)
    text = sentences(
        f"The test compares {describe_pairs(biomarker)}, {describe_source(biomarker)}.",
        _outcome(f"In {describe_validation(biomarker)}", figures),
        facts["strata"]
        and f"Those counts ignore {facts['strata']}. All other figures compare only within its strata.",
        math.isnan(auc) and "No case could be compared with a control, so do not rely on this test.",
        low <= 0.5 <= high
        and "That interval includes 0.5, the AUC of a coin toss, so do not rely on this test.",
        high < 0.5 and "That is below 0.5, the AUC of a coin toss, so do not rely on this test.",
    )
    sets = biomarker.performance.drop_duplicates("set")
    external = sets[(sets["kind"] == "external") & sets["held_out"]]
    closing = sentences(
        facts["is_finding"] is False
        and "That pathway was the best on offer but is not a finding in the training samples, "
        "so the test is no evidence for its role.",
        facts["pathway_source"] == "named"
        and "If the pathway was picked after looking at these samples, these figures are optimistic.",
        *(
            _outcome(f"In the external cohort {name}".removesuffix(" external"), _figures(biomarker, name))
            for name in external["set"]
        ),
        external.empty and "It has not been tried on an independent cohort.",
    )
    span = f"({auc_span(low, high)})".replace(" ", "\N{NO-BREAK SPACE}")
    verdict = f"Held-out AUC {auc_text(auc)} {span}" if beats_chance else "Not shown to beat chance"
    return MarkerFindings(verdict, beats_chance, text, closing)


def describe_pairs(biomarker: BiomarkerResult) -> str:
    facts = biomarker.facts
    return f"{counted(facts['k'], facts['level'] + ' pair')} in {layer_label(facts['layer'])}"


def describe_validation(biomarker: BiomarkerResult) -> str:
    if biomarker.options["validation"] == "half":
        return "the held-out half of the patients"
    return f"{biomarker.facts['folds']}-fold cross-validation"


def marker_section(biomarker: BiomarkerResult) -> dict[str, Any]:
    """What the biomarker's part of the page shows."""
    facts, pairs = biomarker.facts, biomarker.pairs
    ties = sorted(set(pairs["tie_vote"]))
    equal = _TIE_POINTS[ties[0]] if len(ties) == 1 else "the points in the table"
    steps = [
        f"Measure the {2 * facts['k']} {facts['level']}s below in one sample's "
        f"{layer_label(facts['layer'])}. Only their order matters, so no reference sample is needed.",
        f"Give one point for each rule that holds. Equal values get {equal}.",
        f"With a total of {points_needed(biomarker):g} or more out of {facts['k']}, call the sample "
        f"“{facts['case_name']}”. Otherwise call it “{facts['control_name']}”.",
    ]
    sets = biomarker.performance.drop_duplicates("set").to_dict("records")
    figures = [_figures(biomarker, each["set"]) for each in sets]
    return {
        "steps": steps,
        "pairs": pairs.to_dict("records"),
        "mixed_ties": len(ties) > 1,
        "has_folds": bool(pairs["chosen"].notna().any()),
        "sets": [each | facts["sets"][each["set"]] for each in sets],
        "performance": {
            label: [_cell(metric, *each[metric]) for each in figures] for metric, label in _METRICS.items()
        },
        "stability": _stability(biomarker),
    }


def points_needed(biomarker: BiomarkerResult) -> float:
    """The least total that a sample can have and that exceeds the cut-off."""
    step = 0.5 if (biomarker.pairs["tie_vote"] == 0.5).any() else 1.0
    return (math.floor(float(biomarker.facts["cutoff"]) / step) + 1) * step


def _figures(biomarker: BiomarkerResult, name: str) -> dict[str, _Estimate]:
    rows = biomarker.performance[biomarker.performance["set"] == name]
    table = rows.set_index("metric")[["value", "low", "high"]].reindex(list(_METRICS))
    return {metric: _Estimate(*row) for metric, row in zip(_METRICS, table.to_numpy().tolist(), strict=True)}


def describe_source(biomarker: BiomarkerResult) -> str:
    pathway = biomarker.facts["pathway"]
    if pathway is None:
        return "from the whole genome"
    return "from " + " + ".join(map(pathway_label, pathway.split(" + ")))


def _outcome(where: str, figures: dict[str, _Estimate]) -> str:
    count = {metric: estimate.value for metric, estimate in figures.items()}
    auc, low, high = figures["auc"]
    cases = count["true_positives"] + count["false_negatives"]
    controls = count["true_negatives"] + count["false_positives"]
    return sentences(
        f"{where} it called {count['true_positives']:,.0f} of {counted(cases, 'case')} and "
        f"{count['true_negatives']:,.0f} of {counted(controls, 'control')} right.",
        count["no_call"] > 0 and f"It gave no call for {counted(count['no_call'], 'sample')}.",
        not math.isnan(auc) and f"The AUC was {auc_text(auc)}{interval(low, high)}.",
    )


def _cell(metric: str, value: float, low: float, high: float) -> tuple[str, str]:
    """A figure and its interval."""

    def written(number: float) -> str:
        if metric in _SHARES:
            return percent(number)
        if metric == "p_value":
            return p_text(number)
        if math.isinf(number):
            return "∞"
        return f"{number:.2f}" if metric == "odds_ratio" and number < 10 else f"{number:,.0f}"

    if math.isnan(value):
        return "n/a", ""
    if metric == "auc":
        return auc_text(value), "" if math.isnan(low) else auc_span(low, high)
    return written(value), "" if math.isnan(low) else f"{written(low)} to {written(high)}"


def _stability(biomarker: BiomarkerResult) -> str:
    final = biomarker.stability[biomarker.stability["final"]]
    again = dict(zip(final["choice"], final["folds"], strict=True))
    names = {"pathway": "pathway", "layer": "layer", "k": "number of pairs"}
    parts = [f"{again[choice]} chose the same {name}" for choice, name in names.items() if choice in again]
    return (
        f"Of {biomarker.facts['folds']} folds, each making its own choices, {joined(parts)}." if parts else ""
    )


def _biomarker(biomarker: BiomarkerResult, cite: Citations) -> str:
    options, facts = biomarker.options, biomarker.facts
    is_ranked, is_half = facts["pathway_source"] == "ranked", options["validation"] == "half"
    choices = [
        *(["the pathway"] if is_ranked else []),
        *(["the layer"] if options["layer"] is None else []),
        *(["the number of pairs"] if options["k"] == "auto" else []),
        *(["the cut-off"] if options["cutoff"] != "majority" else []),
        "the pairs",
    ]
    standing = ", the best-ranked outlier pathway with enough features" if is_ranked else ""
    where = "on the other half alone" if is_half else "afresh within each training fold"
    balanced = f", balanced on {options['balance']}" if options["balance"] else ""
    sets = biomarker.performance.drop_duplicates("set")
    others = sets[sets["kind"].isin(["further", "external"])]
    return sentences(
        f"A k-top-scoring-pairs classifier {cite('tan', 'ochs')} was built by an exact search of all pairs",
        f"of {counted(facts['candidates'], facts['level'])} {describe_source(biomarker)}{standing}.",
        f"It has {describe_pairs(biomarker)}, and calls a case at {points_needed(biomarker):g} or more votes "
        f"({_CUTOFFS[options['cutoff']]}).",
        "Tied values counted as half a vote."
        if options["ties"] == "half"
        else "A tied value counted as not less.",
        f"Performance was estimated in {describe_validation(biomarker)}{balanced}, "
        f"with {joined(choices)} chosen {where}.",
        facts["strata"]
        and f"Classes were balanced within strata of {facts['strata']} in training, and by Mantel-Haenszel "
        "weights in the calibration and in all performance figures but the counts.",
        len(others) > 0 and f"The test was also applied to {joined(others['set'])}.",
        not others["held_out"].all()
        and f"Patients from the training set were kept in {joined(others.loc[~others['held_out'], 'set'])}.",
    )
