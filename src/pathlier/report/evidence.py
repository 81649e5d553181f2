"""One pathway's evidence in plain words."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pathlier.data.design import OutcomeFacts
from pathlier.inference.adjustment import LEVEL
from pathlier.plots.selection import layer_sign
from pathlier.plots.wording import auc_text, joined, layer_label, percent, score_label, value_label
from pathlier.report.content import ReportContent
from pathlier.report.pathway_rows import PathwayRow, Row, is_tested, listed
from pathlier.report.phrases import (
    Rule,
    ShownEstimate,
    cohort_name,
    measure_name,
    p_equals,
    ratio_text,
    rule_of,
    sentences,
    signed,
)

COUNTED_EVIDENCE = ("burden", "counts")
"""The kinds of evidence that count outliers. The others measure how far genes move."""

_HIT_GROUPS = {
    "two_groups": ("cases", "controls"),
    "classes": ("the class", "the rest"),
    "survival": ("patients with the event", "the others"),
    "continuous": ("the upper half", "the lower half"),
}
_PATTERNS = {
    "burden": "Different genes are hit in different patients.",
    "counts": "Its genes lie beyond the controls' range in many cases.",
    "shift": "Its genes shift together.",
    "genes": "A few of its genes move far.",
    "mixed": "Some of its genes move up and others down.",
}
_FOUND = {"outliers": ("deregulated", "found"), "graph": ("predicts", "found")}
_PASSES = {"outliers": ("passes outlier rule", ""), "graph": ("passes graph rule", "")}
_REMARKS = {"both_ways": "both ways", "layers_disagree": "layers disagree", "one_sample": "one patient"}
_VERDICT_TAGS = {"replicated": "found", "contradicted": "amber", "undecided": ""}


@dataclass(frozen=True, eq=False)
class EvidenceText:
    """Words for the rows of one study."""

    content: ReportContent

    @cached_property
    def outcome(self) -> OutcomeFacts:
        return self.content.cohort.outcome

    @cached_property
    def has_hazards(self) -> bool:
        return self.content.outliers is not None and "hazard_ratio" in self.content.outliers.pathways

    @property
    def effect_name(self) -> str:
        return "hazard ratio per SD" if self.has_hazards else measure_name(self.outcome)

    def effect(self, row: PathwayRow) -> ShownEstimate:
        """That of the outlier score, which points the row's way, or without one that of the graph."""
        if self.content.outliers is None:
            return ShownEstimate.of(row.graph, self.outcome["measure"])
        names = ("hazard_ratio", "hazard") if self.has_hazards else ("effect_size", "effect")
        return ShownEstimate.of(row.outliers, *names)

    def effect_text(self, effect: ShownEstimate) -> str:
        return effect.text(ratio_text if self.has_hazards else auc_text) if effect.is_known else ""

    def movement(self, row: PathwayRow) -> str:
        """Such as "lower in ER negative"."""
        if not row.direction:
            return ": ".join(filter(None, [row.target, "" if row.is_tested else "not tested"]))
        phrase = self.outcome["targets"].get(row.target) or next(iter(self.outcome["targets"].values()))
        if row.direction == "mixed":
            return f"genes move both ways {phrase}"
        layers = self._driver_layers(row)
        if layers and self._kinds[layers[0]] == "mutation":
            return f"{'less' if row.outliers['shift'] < 0 else 'more'} often mutated {phrase}"
        signed_layers = [name for name in layers if self._sign(name, row.direction)]
        is_high = row.direction == "activation"
        if layers and not signed_layers:
            return f"more outliers {phrase}"
        # "Higher" would mislead where all that moves is, say, methylation, and it falls.
        if {self._sign(name, row.direction) for name in signed_layers} == {-1 if is_high else 1}:
            return f"{joined(map(layer_label, signed_layers))} {'lower' if is_high else 'higher'} {phrase}"
        # The published test counts the cases' outliers, whatever the other samples have.
        if row.outliers["evidence"] == "counts":
            return f"{'high' if is_high else 'low'} outliers {phrase}"
        return f"{'higher' if is_high else 'lower'} {phrase}"

    def hedged_movement(self, row: PathwayRow) -> str:
        """The direction comes from the outlier analysis, so only its findings state it flatly."""
        return sentences(self.movement(row), bool(row.direction) and not row.is_deregulated and "(trend)")

    def layers(self, row: PathwayRow) -> list[str]:
        """The layers that hold the evidence, each with the way it moves."""
        if not row.direction:
            return [layer_label(row.graph["best_layer"])] if row.graph.get("tested") else []
        arrows = {1: "\N{NO-BREAK SPACE}↑", -1: "\N{NO-BREAK SPACE}↓", 0: ""}
        return [
            layer_label(name) + arrows[self._sign(name, row.direction)] for name in self._driver_layers(row)
        ]

    def marks(self, row: PathwayRow) -> list[tuple[str, str]]:
        """Short labels for what the row is, each with its kind of tag."""
        found = [name for name, is_so in (("outliers", row.is_deregulated), ("graph", row.predicts)) if is_so]
        marks = [(_PASSES if self._rules[name] == "paper" else _FOUND)[name] for name in found]
        if row.is_deregulated:
            marks += [(text, "amber") for key, text in _REMARKS.items() if row.outliers[key]]
        has_several = len(self.content.run["external"]) > 1
        for check in row.replication:
            text = sentences(check["verdict"], has_several and f"in {check['cohort']}")
            marks.append((text, _VERDICT_TAGS[check["verdict"]]))
        return list(dict.fromkeys(marks))

    def paragraphs(self, row: PathwayRow) -> list[tuple[str, str]]:
        """A heading and a text for each analysis that ran."""
        parts = {
            "Is it deregulated?": row.outliers and self._outlier_text(row),
            "Does it predict?": row.graph and self._graph_text(row.graph),
            "Does it hold elsewhere?": sentences(*map(self._replication_text, row.replication)),
        }
        return [(heading, str(text)) for heading, text in parts.items() if text]

    @cached_property
    def _rules(self) -> dict[str, Rule]:
        results = {"outliers": self.content.outliers, "graph": self.content.graph}
        return {name: rule_of(self.content, each) for name, each in results.items() if each is not None}

    @cached_property
    def _kinds(self) -> dict[str, str]:
        return dict(zip(self.content.cohort.layers["layer"], self.content.cohort.layers["kind"], strict=True))

    @cached_property
    def _layer_facts(self) -> dict[str, Any]:
        return {} if self.content.outliers is None else dict(self.content.outliers.facts["layers"])

    def _driver_layers(self, row: PathwayRow) -> list[str]:
        return [name for name in listed(row.outliers["driver_layers"]) if name in self._layer_facts]

    def _sign(self, layer: str, direction: str) -> int:
        return layer_sign(self._layer_facts[layer]["direction"], direction)

    def _outlier_text(self, row: PathwayRow) -> str:
        found = row.outliers
        if not is_tested(found):
            return _not_tested(found["not_tested"])
        effect, score = self.effect(row), score_label(row.direction)
        return sentences(
            _standing(found, self._rules["outliers"], "It goes with the outcome", "decoys"),
            found["p_adjusted"] <= LEVEL and _PATTERNS.get(found["evidence"]),
            self._hits(found) if found["evidence"] in COUNTED_EVIDENCE else self._shift(row),
            effect.is_known and f"Its {score} has {_an(self.effect_name)} of {self.effect_text(effect)}.",
            bool(row.genes) and f"Its leading genes are {joined(row.genes)}.",
            self._shares(row),
            found["layers_disagree"] and self._disagreement(found),
            len(row.found_as) > 1 and f"It is a finding in several directions: {joined(row.found_as)}.",
            found["one_sample"]
            and f"One patient (sample {found['top_sample']}) makes most of the difference.",
        )

    def _hits(self, found: Row) -> str:
        cases, controls = _HIT_GROUPS.get(self.outcome["kind"], _HIT_GROUPS["two_groups"])
        hit = f"It has an outlier in {percent(found['cases_hit'])} of {cases}"
        if math.isnan(found["controls_hit"]):
            return f"{hit}. No other sample has the same layers to compare with."
        rates = f"{found['hits_per_case']:.2f} against {found['hits_per_control']:.2f} per sample"
        return f"{hit} and {percent(found['controls_hit'])} of {controls}: {rates}."

    def _shift(self, row: PathwayRow) -> str:
        shift, layers = row.outliers["shift"], self._driver_layers(row)
        if math.isnan(shift) or not layers or row.direction == "mixed":
            return ""
        kind = self._kinds[layers[0]]
        what = "the share mutated" if kind == "mutation" else value_label(layers[0], kind)
        return f"Over all its genes, {what} changes by {shift:+.2g} on average."

    def _shares(self, row: PathwayRow) -> str:
        layers = self._driver_layers(row)
        if len(self._layer_facts) == 1 or not layers:
            return ""
        shares = {name: row.outliers[f"share_{name}"] for name in layers}
        parts = (
            sentences(layer_label(name), share > 0 and f"({percent(share)})")
            for name, share in shares.items()
        )
        return f"Its evidence is in {joined(parts)}."

    def _disagreement(self, found: Row) -> str:
        shifts = {name: z for name in self._layer_facts if not math.isnan(z := found[f"z_{name}"])}
        active, silent = max(shifts, key=shifts.__getitem__), min(shifts, key=shifts.__getitem__)
        return (
            f"Its layers disagree: {layer_label(active)} points to activation, "
            f"and {layer_label(silent)} to silencing."
        )

    def _graph_text(self, found: Row) -> str:
        if not found["tested"]:
            return _not_tested(found["reason"])
        assert self.content.graph is not None
        measure, name = self.outcome["measure"], measure_name(self.outcome)
        alone = {layer: found[f"{measure}_{layer}"] for layer in self.content.graph.facts["layers"]}
        layers = [f"{layer_label(layer)} {auc_text(value)}" for layer, value in alone.items() if value >= 0]
        random, gain = found[f"{measure}_random"], ShownEstimate.of(found, "gain")
        lead = ShownEstimate.of(found, "advantage")
        return sentences(
            _standing(found, self._rules["graph"], "It predicts the outcome", "random genes"),
            f"Its held-out {name} is {ShownEstimate.of(found, measure).text()}.",
            not math.isnan(random) and f"Random genes give {auc_text(random)}.",
            lead.is_known and f"With one patient left out at a time, its lead is {lead.text(signed)}.",
            len(layers) > 1 and f"Each layer alone gives: {joined(layers)}.",
            len(layers) > 1 and gain.is_known and f"Combining them changes the best by {gain.text(signed)}.",
        )

    def _replication_text(self, check: Row) -> str:
        effect = ShownEstimate.of(check, "effect")
        finding = check["direction"] if check["analysis"] == "outliers" else "prediction"
        finding = finding.replace("mixed", "two-way movement")
        figures = check["reason"].rstrip(".")
        if effect.is_known:
            figures = (
                f"{measure_name(self.outcome)} {effect.text()}, {p_equals('adjusted p', check['p_adjusted'])}"
            )
        return f"In {cohort_name(check['cohort'])}, its {finding} is {check['verdict']}: {figures}."


def _standing(found: Row, rule: Rule, beats_chance: str, rivals: str) -> str:
    """Whether the row is a finding, and which test it failed if not."""
    p = found["p_adjusted"]
    specific, rivals = ("p_specific", "random genes") if rule == "version_1" else ("q_specific", rivals)
    tests = [
        p_equals(name, value)
        for name, value in (
            ("Bonferroni p", found.get("p_bonferroni", math.nan) if rule == "paper" else math.nan),
            ("permutation-adjusted p" if rule == "paper" else "adjusted p", p),
            (f"against {rivals}, {specific[0]}", found[specific]),
        )
        if not math.isnan(value)
    ]
    figures = f" ({'; '.join(tests)})" if tests else ""
    if rule == "paper":
        return f"It {'passes' if found['significant'] else 'does not pass'} the published rule{figures}."
    if found["significant"]:
        return f"Yes{figures}."
    if math.isnan(p):
        return "No permutations were run, so chance is not ruled out."
    if p > LEVEL:
        return f"Not clearly: among so many pathways, this could be chance{figures}."
    if math.isnan(found[specific]):
        return f"{beats_chance}, but it was not compared with random genes{figures}."
    return f"{beats_chance}, but not clearly more than random genes do{figures}."


def _not_tested(reason: str) -> str:
    return f"It was not tested: {reason.rstrip('.') or 'too few measured genes'}."


def _an(noun: str) -> str:
    return f"an {noun}" if noun == "AUC" else f"a {noun}"
