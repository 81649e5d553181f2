"""What a table of pathways shows, in words that outliers and graph learning share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathlier.inference.adjustment import LEVEL, is_finding
from pathlier.plots.selection import follows_paper
from pathlier.plots.wording import (
    counted,
)
from pathlier.report.evidence import sentences
from pathlier.report.sections.base import blocking_notes

if TYPE_CHECKING:
    from pathlier.graph.result import GraphResult
    from pathlier.outliers.result import OutlierResult

MOST_LISTED = 3
FINDING_RULE = (
    "A pathway was reported when its adjusted p-value and its p-value "
    "against random sets were both at most 0.05."
)


def verdict_of(result: OutlierResult | GraphResult, differ: str) -> tuple[str, str]:
    """The headline, and the sentences under it."""
    table, tested = result.pathways, counted(result.facts["n_tested"], "pathway")
    found = table.loc[table["significant"], "pathway"].nunique()
    differing = table[table["p_adjusted"] <= LEVEL]
    if follows_paper(result):
        return _published_verdict(table, found, tested)
    if found:
        lucky = _lucky(table)
        return counted(found, "pathway stands out", "pathways stand out"), sentences(
            f"Of {tested} tested, {'these beat' if found > 1 else 'this beats'} "
            "both chance and random genes.",
            lucky > 0 and f"But so many beat chance that about {lucky:,} could beat random genes by luck.",
            found <= lucky and f"Treat {'them as leads' if found > 1 else 'it as a lead'}.",
        )
    if not result.options["permutations"]:
        return (
            "Not tested",
            "No permutations were run, so the pathways are only ranked and none can be a finding.",
        )
    if blocking_notes(result):
        return "Could not be tested", "However strong its effect, no pathway could have been a finding."
    if (result.options.get("random_sets", np.inf) + 1) * LEVEL < 1:
        return "Not fully tested", "A finding must beat random gene sets, and too few were drawn."
    if len(differing):
        count = differing["pathway"].nunique()
        text = f"Of {tested} tested, {differ} {count:,}, but not clearly more so than with random genes."
        return "No pathway stands out", text
    return "No pathway stands out", (
        f"Of {tested} tested, none does better than chance allows. "
        "This does not show that the groups are alike: a study can miss a real effect."
    )


def _lucky(table: pd.DataFrame) -> int:
    """p_specific is not adjusted, so it lets through 1 in 20 of the rows that pass the first test."""
    return int(LEVEL * (table["p_adjusted"] <= LEVEL).sum() + 0.5)


def holds_up(result: OutlierResult | GraphResult) -> bool:
    table = result.pathways
    return not follows_paper(result) and table.loc[table["significant"], "pathway"].nunique() > _lucky(table)


def _published_verdict(table: pd.DataFrame, found: int, tested: str) -> tuple[str, str]:
    if not found:
        return (
            "None passes the published rule",
            f"{tested} tested. That does not show that the groups are alike.",
        )
    confirmed = table["significant"] & is_finding(table["p_adjusted"], table["p_specific"])
    check = "The calibrated tests were not run."
    if table["p_adjusted"].notna().any() and table["p_specific"].notna().any():
        count = table.loc[confirmed, "pathway"].nunique()
        check = f"The calibrated tests agree on {count or 'none'} of those that pass."
    return (
        f"{counted(found, 'pathway passes', 'pathways pass')} the published rule",
        f"{tested} tested. {check}",
    )
