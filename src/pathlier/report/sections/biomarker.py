"""The gene-pair test in the report: how well it did, and its rules as a person would apply them."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from pathlier.plots.groups import outcome_groups
from pathlier.plots.wording import capitalised, counted, joined, layer_label, pathway_label, some_of
from pathlier.report.phrases import ShownEstimate, cohort_name, measure_name, sentences
from pathlier.report.references import Citations
from pathlier.report.sections.base import Answer, Section
from pathlier.report.sections.performance import Grid, confusion_grids, figures_of, performance_grid

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult  # noqa: F401  (named in the base class)

_TIE_POINTS = {0.0: "no point", 0.5: "half a point", 1.0: "the point"}
_CUTOFFS = {
    "majority": "a majority of the pairs",
    "midpoint": "midway between the two groups' mean votes in the training samples",
    "trained": "that with the best balanced accuracy in the training samples",
    "median": "the median of the training samples' votes",
}


class BiomarkerSection(Section["BiomarkerResult"]):
    title = "Gene-pair test"
    told = ("pathway_not_a_finding", "pathway_named")

    def answers(self) -> Iterator[Answer]:
        facts, name = self.result.facts, measure_name(self.outcome)
        leading, *others = [*self._external_sets, facts["held_out_set"]]
        estimate = self._estimate(leading)
        figure = f"{name} {estimate.text()} {self._where(leading)}"
        if self.beats_chance:
            verdict = f"{capitalised(figure)}, with {self._pairs}."
        else:
            verdict = f"Not shown to beat chance{f': {figure}' if estimate.is_known else ''}."
        text = sentences(
            not self.beats_chance and "Do not rely on this test.",
            *(
                f"{capitalised(self._where(other))}, its {name} is {self._estimate(other).text()}."
                for other in others
                if self._estimate(other).is_known
            ),
            not others and "It has not been tried on an independent cohort.",
            facts["is_finding"] is False
            and "Its pathway is not a finding, so the test is no evidence for its role.",
            facts["pathway_source"] == "named"
            and "If its pathway was picked after looking at these samples, "
            "the held-out figures are optimistic.",
        )
        yield Answer(self.title, verdict, text, self.beats_chance)

    def methods(self, cite: Citations) -> str:
        options, facts = self.result.options, self.result.facts
        sets = self.result.performance.drop_duplicates("set")
        others = sets[sets["kind"].isin(["further", "external"])]
        where = (
            "on the other half alone"
            if options["validation"] == "half"
            else "afresh within each training fold"
        )
        return sentences(
            f"A k-top-scoring-pairs test {cite('tan', 'ochs')} was built from",
            f"{some_of(facts['candidates'], facts['features'] or facts['candidates'])} {facts['level']}s"
            + (", not limited to any pathway." if facts["pathway"] is None else f", those of {self.source}."),
            bool(facts["limited_by"])
            and f"The search was limited to the {facts['level']}s that "
            f"{joined(map(cohort_name, facts['limited_by']))} also measured.",
            facts["low_count_genes"] > 0
            and f"It left out {counted(facts['low_count_genes'], 'gene')} with low counts.",
            facts["has_platform"] and "It was limited to the features of the intended platform.",
            f"All pairs of the {facts['preselected']:,} most associated "
            f"with the outcome were searched exactly."
            if facts["preselected"]
            else "All their pairs were searched exactly.",
            f"The test has {self._pairs}. {self._calling()}",
            "Tied values counted as half a vote."
            if options["ties"] == "half"
            else "A tied value counted as not less.",
            f"Performance was estimated {self._where(facts['held_out_set'])}"
            + (f", balanced on {options['balance']}" if options["balance"] else "")
            + f", with the pairs and every other choice from the data made {where}.",
            facts["pathway_source"] == "named" and "The pathway was named in advance of the search.",
            self.p_value_method,
            bool(self.outcome["adjust"])
            and f"Its {measure_name(self.outcome)} is that of the score "
            f"less its piecewise linear fit on the covariates.",
            facts["strata"]
            and f"All figures but the counts compare samples within strata of {facts['strata']}.",
            len(others) > 0
            and f"The test was also applied, unchanged, to {joined(map(cohort_name, others['set']))}.",
            not others["held_out"].all()
            and f"Patients from the training set were kept in "
            f"{joined(others.loc[~others['held_out'], 'set'])}.",
        )

    @property
    def beats_chance(self) -> bool:
        """By an external cohort's interval where there is one."""
        return self._estimate([*self._external_sets, self.result.facts["held_out_set"]][0]).low > 0.5

    @property
    def source(self) -> str:
        facts = self.result.facts
        if facts["pathway_source"] == "findings":
            return "the pathways that were findings"
        if facts["pathway"] is None:
            return "the whole genome"
        names = " + ".join(map(pathway_label, facts["pathway"].split(" + ")))
        return names + (
            ", the best-ranked pathway with enough features" if facts["pathway_source"] == "ranked" else ""
        )

    @property
    def p_value_method(self) -> str:
        if self.outcome["measure"] != "auc":
            return "P-values follow from the concordance's interval."
        if self.result.options["validation"] == "half":
            return ""
        return (
            "The cross-validated p-value is not plain Fisher's: each patient counted as two "
            "thirds, since the folds share training patients."
        )

    @property
    def points_needed(self) -> float:
        """The least total that a sample can have and that exceeds the cut-off."""
        step = 0.5 if (self.result.pairs["tie_vote"] == 0.5).any() else 1.0
        return (math.floor((self.result.facts["cutoff"] or 0) / step) + 1) * step

    def steps(self) -> list[str]:
        facts, pairs = self.result.facts, self.result.pairs
        ties, features = set(pairs["tie_vote"]), len({*pairs["first"], *pairs["second"]})
        equal = _TIE_POINTS[ties.pop()] if len(ties) == 1 else "the points in the table"
        unit = f", as {facts['unit']}" if facts["unit"] else ""
        if facts["cutoff"] is None:
            centroids = "; ".join(
                f"{each['name']}: {', '.join(f'{share:.2f}' for share in each['centroid'])}"
                for each in self.result.model.record.model_dump()["classes"]
            )
            call = (
                "Divide each class's points by its number of pairs, in the order below. As "
                f"{self.outcome['label']}, call the class whose own mean shares are nearest, by the sum of "
                f"squared differences. They are {centroids}."
            )
        else:
            high, low = self.call_names
            call = (
                f"With a total of {self.points_needed:g} or more out of {facts['k']}, call the sample "
                f"“{high}” for {self.outcome['label']}. Otherwise call it “{low}”."
            )
        return [
            f"Measure the {layer_label(facts['layer'])} of the {features} {facts['level']}s below in one "
            f"sample{unit}. Only their order matters, so they need one unit, and no reference sample.",
            f"Give one point for each rule that holds. Equal values get {equal}.",
            call,
        ]

    @property
    def call_names(self) -> tuple[str, str]:
        """What a high total and a low one are called."""
        if self.outcome["kind"] == "two_groups":
            control, case = outcome_groups(self.content.cohort.response()).names
            return case, control
        return str(self.result.facts["case_name"]), str(self.result.facts["control_name"])

    def performance(self) -> Grid:
        table = self.result.performance
        sets = [*self._external_sets, *table["set"]]
        return performance_grid(table, {name: self._set_heading(name) for name in sets})

    def confusion(self) -> dict[str, Grid]:
        return confusion_grids(self.result.confusion, self.result.performance)

    def alternatives(self) -> Grid | None:
        """The default test beside the best pathway's own and the smallest, in each held-out set."""
        facts, others = self.result.facts, self.result.alternatives
        if others.empty:
            return None
        tests = {f"This test: {self._pairs}": self.result.performance}
        if best := facts["best_pathway"]:
            standing = "" if best["is_finding"] else ", which is not a finding"
            pairs = f"{self._counted(best['k'])} in {layer_label(best['layer'])}"
            name = f"The best pathway's own: {pairs}, from {pathway_label(best['pathway'])}{standing}"
            tests[name] = others[others["test"] == "pathway"]
        if facts["small_k"]:
            name = (
                f"The smallest that did nearly as well in training: the "
                f"first {self._counted(facts['small_k'])}"
            )
            tests[name] = others[others["test"] == "small"]
        sets = [*self._external_sets, facts["held_out_set"]]
        rows = {name: [self._estimate(each, table) for each in sets] for name, table in tests.items()}
        return Grid(
            [[f"{capitalised(measure_name(self.outcome))} {self._where(name)}"] for name in sets],
            {name: [each.text() if each.is_known else "" for each in row] for name, row in rows.items()},
        )

    def stability(self) -> str:
        final = self.result.stability[self.result.stability["final"]]
        again = dict(zip(final["choice"], final["folds"], strict=True))
        names = {"pathway": "pathway", "layer": "layer", "k": "number of pairs"}
        parts = [
            f"{again[choice]} chose the same {name}" for choice, name in names.items() if choice in again
        ]
        folds = self.result.facts["folds"]
        return f"Of {folds} folds, each making its own choices, {joined(parts)}." if parts else ""

    @cached_property
    def _external_sets(self) -> list[str]:
        table = self.result.performance
        names = table.loc[(table["kind"] == "external") & table["held_out"], "set"].unique()
        return [name for name in names if self._estimate(name).is_known]

    @property
    def _pairs(self) -> str:
        return f"{self._counted(self.result.facts['k'])} in {layer_label(self.result.facts['layer'])}"

    def _counted(self, k: int) -> str:
        facts = self.result.facts
        return counted(k, f"{facts['level']} pair") + (" for each class" if facts["cutoff"] is None else "")

    def _estimate(self, name: str, table: pd.DataFrame | None = None) -> ShownEstimate:
        figures = figures_of(self.result.performance if table is None else table, name)
        return figures.get(self.outcome["measure"], ShownEstimate(math.nan))

    def _where(self, name: str) -> str:
        if name != self.result.facts["held_out_set"]:
            return f"in the external cohort {name}".removesuffix(" external")
        if self.result.options["validation"] == "half":
            return "in the held-out half of the patients"
        return f"in {self.result.facts['folds']}-fold cross-validation"

    def _set_heading(self, name: str) -> list[str]:
        """A further set may compare other groups than the study's."""
        facts = self.result.facts
        case, control = (facts["sets"][name][key] for key in ("case_name", "control_name"))
        is_usual = (case, control) == (facts["case_name"], facts["control_name"])
        return [name] if is_usual else [name, f"{case} against {control}"]

    def _calling(self) -> str:
        facts = self.result.facts
        if facts["cutoff"] is None:
            return "It calls the class whose mean shares of the votes in training are nearest."
        rule = _CUTOFFS[facts["cutoff_rule"]]
        name, votes = self.call_names[0], self.points_needed
        return f"It calls “{name}” at {votes:g} or more votes. The cut-off was {rule}."
