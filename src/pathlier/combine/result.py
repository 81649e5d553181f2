"""What one cohort gives to a combined analysis, and what combining and replication return."""

from dataclasses import dataclass, field
from typing import TypedDict

import pandas as pd

from pathlier.data import OutcomeFacts, Result

STATISTICS = ("shift", "activation", "silencing")
"""A set's mean shift with activation positive, and its burden of outliers each way."""


class EvidenceFacts(TypedDict):
    """`unit` says what an effect is. `groups` holds `case`, `control` and `within` for two groups."""

    outcome: OutcomeFacts
    unit: str
    groups: dict[str, str]
    layers: list[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evidence(Result):
    """One cohort's summary statistics. They hold no sample ID and no patient's value.

    `target` is the position of a class among `facts["outcome"]["targets"]`, and 0 for other outcomes.

    Attributes:
        effects: `target pathway statistic effect standard_error`, for each of `STATISTICS`.
        genes: `target gene copy_number shift activation silencing`: each gene's part in those statistics,
            for its copy number and for its other layers.
        members: `pathway gene`: the gene sets as they were given.
        fingerprints: `of digest`: one-way digests of each sample and patient "id", and of each sample's
            "values", by which a shared patient is recognised.
    """

    effects: pd.DataFrame
    genes: pd.DataFrame = field(metadata={"compressed": True})
    members: pd.DataFrame
    fingerprints: pd.DataFrame
    facts: EvidenceFacts


class CombinedFacts(TypedDict):
    format_version: int
    cohorts: dict[str, EvidenceFacts]
    n_tested: int
    n_findings: int
    n_decoys: int
    simulated: bool
    versions: dict[str, str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CombinedResult(Result):
    """Pathway effects pooled over cohorts.

    Attributes:
        pathways: A row for each pathway (and `class`), best first. docs/cohorts.md describes the columns.
    """

    pathways: pd.DataFrame
    facts: CombinedFacts


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Replication(Result):
    """The study's findings, tested again in each external cohort.

    Attributes:
        findings: `cohort analysis pathway [class] direction effect effect_low effect_high p_value p_adjusted
            q_specific verdict reason`. `effect` is the row's AUC or concordance in the external cohort,
            where above 0.5 supports the finding. `reason` says why a finding could not be tested.
    """

    findings: pd.DataFrame
