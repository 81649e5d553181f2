"""All that a report is drawn from."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult
    from pathlier.combine.result import Replication
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import CallerComparison, OffsetSweep, OutlierResult
    from pathlier.patients.store import PatientStore
    from pathlier.report.cohort_summary import CohortSummary
    from pathlier.scores.scoring import PathwayScores


@dataclass(frozen=True, eq=False, kw_only=True)
class ReportContent:
    """A study's results, any subset of which may be present.

    Attributes:
        cohort: What the page needs from the cohort, from `summarise_cohort`.
        run: The contents of run.json: `command`, `preset`, `seed`, `versions`, `contrast`, `inputs`,
            `options` and `simulated`.
        failures: For each analysis that could not finish, its message.
    """

    cohort: CohortSummary
    run: dict[str, Any]
    outliers: OutlierResult | None = None
    patients: PatientStore | None = None
    graph: GraphResult | None = None
    biomarker: BiomarkerResult | None = None
    sweep: OffsetSweep | None = None
    comparison: CallerComparison | None = None
    replication: Replication | None = None
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def scores(self) -> PathwayScores | None:
        """Every sample's pathway scores, as `score_pathways` gives them. None where `patients` is."""
        return None if self.patients is None else self.patients.scores
