"""The findings' test in external cohorts, in the report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pathlier.plots.wording import counted, joined
from pathlier.report.phrases import cohort_name
from pathlier.report.references import Citations
from pathlier.report.sections.base import Answer, Section

if TYPE_CHECKING:
    from pathlier.combine.result import Replication  # noqa: F401  (named in the base class)

_VERDICTS = ("replicated", "contradicted", "undecided")


class ReplicationSection(Section["Replication"]):
    def answers(self) -> Iterator[Answer]:
        for cohort, rows in self.result.findings.groupby("cohort", sort=False):
            counts = rows["verdict"].value_counts()
            parts = joined(f"{counts[name]:,} {name}" for name in _VERDICTS if name in counts)
            verdict = (
                f"In {cohort_name(str(cohort))}, of {counted(len(rows), 'finding')} tested again: {parts}."
            )
            yield Answer(
                "Replication", verdict, is_positive="replicated" in counts and "contradicted" not in counts
            )

    def terms(self) -> dict[str, str]:
        return {
            "Replicated": "In the external cohort too, it beats both chance and random genes.",
            "Contradicted": "There, only the opposite direction does.",
            "Undecided": "Neither. The external cohort may be too small, or lack its genes.",
        }

    def methods(self, cite: Citations) -> str:
        if self.result.findings.empty:
            return ""
        cohorts = joined(map(cohort_name, self.result.findings["cohort"].unique()))
        return (
            f"Each finding was tested again in {cohorts}, with Holm's adjustment over the findings alone. "
            "It counted as replicated if it passed there, beat random gene sets at a false discovery rate "
            "of 5% and had an effect in the same direction. It counted as contradicted if only the opposite "
            "direction passed, and the interval of its effect lay wholly on that side."
        )
