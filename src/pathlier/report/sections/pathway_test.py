"""What the sections of the two analyses that test pathways share."""

from abc import ABC
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from pathlier.inference.adjustment import LEVEL
from pathlier.plots.wording import counted
from pathlier.report.phrases import Rule, rule_of, sentences
from pathlier.report.references import Citations
from pathlier.report.sections.base import Answer, Caution, Section

if TYPE_CHECKING:
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import OutlierResult


class PathwayTestSection[R: (OutlierResult, GraphResult)](Section[R], ABC):
    """The section of an analysis whose findings are pathways.

    Attributes:
        topic: What the answer is about.
        found: What is said of one finding and of several, after "N of M pathways".
    """

    told = ("genome_wide", "published_rule", "no_permutations")
    topic: ClassVar[str]
    found: ClassVar[tuple[str, str]]

    @property
    def rule(self) -> Rule:
        return rule_of(self.content, self.result)

    @property
    def permutations(self) -> int:
        return int(self.result.options["permutations"])

    def could_find(self) -> bool:
        return self.rule == "paper" or (self.permutations > 0 and super().could_find())

    def cautions(self) -> Iterator[Caution]:
        if self.permutations and self.rule != "paper":
            yield from super().cautions()

    def verdict(self) -> Answer:
        """How many pathways are findings, or why none is."""
        table, tested = self.result.pathways, counted(self.result.facts["n_tested"], "pathway")
        found = table.loc[table["significant"], "pathway"].nunique()
        if self.rule == "paper":
            verdict = f"{found or 'None'} of {tested} {'pass' if found > 1 else 'passes'} the published rule."
            return Answer(self.topic, verdict, self._second_opinion() if found else "")
        if found:
            return Answer(self.topic, f"{found:,} of {tested} {self.found[found > 1]}.", is_positive=True)
        if not self.permutations:
            return Answer(
                self.topic, "Not tested.", "No permutations were run, so the pathways are only ranked."
            )
        if not self.could_find():
            text = "However strong its effect, no pathway could have been a finding."
            return Answer(self.topic, "Could not be tested.", text)
        text = "That does not show that there is no effect: a study can miss one."
        if beat_chance := table.loc[table["p_adjusted"] <= LEVEL, "pathway"].nunique():
            text = (
                f"{counted(beat_chance, 'beats', 'beat')} chance, but no more clearly than random genes do."
            )
        return Answer(self.topic, f"None of {tested} stands out.", text)

    def permutation_methods(self, family: str, cite: Citations) -> str:
        """`family` names what the adjustment is over."""
        if not self.permutations:
            return ""
        classes = " and over classes" if len(self.outcome["targets"]) > 1 else ""
        return sentences(
            f"P-values came from {counted(self.permutations, 'permutation')} of the outcome, with a "
            f"maximum-statistic adjustment over {family}{classes} {cite('westfall')}.",
            self.rule == "version_1"
            and "A pathway was reported when its adjusted p-value, and its unadjusted p-value against random "
            "gene sets of like size and layer coverage, were both at most 0.05.",
        )

    def _second_opinion(self) -> str:
        table = self.result.pathways
        if table["p_adjusted"].isna().all():
            return "No permutation test was run."
        count = table.loc[table["significant"] & (table["p_adjusted"] <= LEVEL), "pathway"].nunique()
        return f"A permutation test agrees on {count or 'none'} of them."
