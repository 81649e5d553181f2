"""What the biomarker analysis returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import pandas as pd

from pathlier.data import OutcomeFacts, Result
from pathlier.data.layer import kind_of

if TYPE_CHECKING:
    from pathlier.biomarker.model import Biomarker

_FIGURES = {
    "set": str,
    "kind": str,
    "held_out": bool,
    "metric": str,
    "value": float,
    "low": float,
    "high": float,
}
EMPTY_TABLES = {
    name: pd.DataFrame({column: pd.Series(dtype=kind) for column, kind in columns.items()})
    for name, columns in {
        "confusion": {"set": str, "class": str, "call": str, "samples": int},
        "alternatives": {"test": str, **_FIGURES},
    }.items()
}


class SetFacts(TypedDict):
    """What a high and a low score stand for, such as "high risk". None for several classes."""

    case_name: str | None
    control_name: str | None


class PathwayFacts(TypedDict):
    """The top outlier pathway that could give a test, with that test's layer and number of pairs."""

    pathway: str
    direction: str
    p_adjusted: float | None
    is_finding: bool
    layer: str
    k: int


class BiomarkerFacts(SetFacts):
    """How the final test was made. What a folder of the first release did not record is None or empty.

    Attributes:
        pathway: The gene sets searched, joined by " + ", or None for the whole genome.
        findings: The same as a list, where they are the study's findings.
        direction, p_adjusted, is_finding: Of the pathway, where it was "ranked".
        best_pathway: Of `pathway_model`.
        unit: What the layer's values were in training. Any increasing transform gives the same calls.
        features: Those of the layer. `low_count_genes` of them were left out, and the external cohorts
            `limited_by`, a platform and the gene sets left `candidates` to search.
        preselected: How many of the candidates were paired, or None for all.
        k, small_k: The pairs of `model` and of `small_model`; for several classes, of each class.
        cutoff: More votes than this call a case, or high. None for classes: the "nearest" centroid wins.
        min_pairs: That must vote.
        strata: The columns within whose values all figures but the counts compare, or None.
        held_out_set: The cohort's own held-out set.
        leading_set: The first external cohort that shares no patient with training, or else `held_out_set`.
    """

    outcome: OutcomeFacts
    pathway: str | None
    pathway_source: Literal["whole genome", "findings", "ranked", "named"]
    findings: list[str]
    direction: str | None
    p_adjusted: float | None
    is_finding: bool | None
    best_pathway: PathwayFacts | None
    layer: str
    layer_kind: str
    unit: str | None
    level: Literal["gene", "probe"]
    features: int | None
    low_count_genes: int
    limited_by: list[str]
    has_platform: bool | None
    candidates: int
    preselected: int | None
    k: int
    small_k: int | None
    cutoff: float | None
    cutoff_rule: Literal["majority", "midpoint", "trained", "median", "nearest"]
    min_pairs: int
    strata: str | None
    folds: int
    held_out_set: str
    leading_set: str
    sets: dict[str, SetFacts]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BiomarkerResult(Result):
    """A gene-pair test and the evidence for it.

    `set` names a group of samples: each external cohort, "cross-validation" or "test", "training", and each
    further set. The outcome's columns are `is_case`, or `time event`, or `class`, or `value`.

    Attributes:
        performance: `set kind held_out metric value low high`, a row for each set and figure, the best
            evidence first. `kind` is training, cross-validation, test, further or external. `held_out` is
            false where the test was trained on some of the set's patients, so that its figures are
            optimistic. `low` and `high` bound a 95% interval, or are missing, as is a figure that the set
            cannot give. With several classes, `class` is empty for the figures over all of them.
            docs/biomarker.md lists the metrics.
        pairs: `rank first second first_gene second_gene first_probe second_probe tie_vote score case_share
            control_share chosen`, best first; with several classes, `class` by `class`. A probe is empty if
            no one probe gave the values. A pair votes for a case where `first` is below `second`, and gives
            `tie_vote` where they are equal. The shares are its mean vote on each side of the outcome, and
            `score` is their difference. `chosen` is the share of folds that chose the pair again.
        predictions: `set sample fold`, the outcome's columns, and `votes voting score call probability`, as
            `Biomarker.predict` gives them. `fold` counts from 1 where a fold's own test made the call, and is
            0 for the final test, which alone gives a `probability`. `voting` counts the pairs that did not
            abstain. For survival, the rows of a set grouped by `call` give its Kaplan-Meier curves.
        roc: `set false_positive_rate true_positive_rate`: for two groups, each set's curve, averaged over its
            folds, so that the area under it is the set's `auc`.
        stability: `choice name folds share final`: how many folds, and what share of them, made each
            choice. `choice` is pathway, layer, k or pair (named "FIRST < SECOND"), and `final` marks those
            of the final test.
        pair_values: `set sample`, the outcome's columns, and `rank first_value second_value`: the values of
            the final test's best 25 pairs.
        confusion: `set class call samples`, for two groups and for classes.
        alternatives: `test`, then the columns of `performance`: the held-out figures of the "pathway" and the
            "small" test.
        model: The final test.
        pathway_model: Beside a test of the whole genome or the findings, that of the top pathway alone.
        small_model: The fewest of the final test's pairs that do nearly as well, if that is not all of them.
    """

    performance: pd.DataFrame
    pairs: pd.DataFrame
    predictions: pd.DataFrame
    roc: pd.DataFrame
    stability: pd.DataFrame
    pair_values: pd.DataFrame
    confusion: pd.DataFrame
    alternatives: pd.DataFrame
    model: Biomarker
    pathway_model: Biomarker | None = None
    small_model: Biomarker | None = None
    facts: BiomarkerFacts


def from_version_1(parts: dict[str, Any]) -> dict[str, Any]:
    facts, sets = parts["facts"], parts["performance"].drop_duplicates("set")
    external = sets[sets["kind"] == "external"]
    untrained = "majority" if facts["cutoff"] == facts["k"] / 2 else "midpoint"
    added = {
        **dict.fromkeys(("best_pathway", "unit", "features", "has_platform", "preselected", "small_k")),
        "findings": [],
        "layer_kind": kind_of(facts["layer"]),
        "low_count_genes": 0,
        "limited_by": external["set"].tolist(),
        "cutoff_rule": "trained" if parts["options"]["cutoff"] == "trained" else untrained,
        "leading_set": next(iter(external.loc[external["held_out"], "set"]), facts["held_out_set"]),
    }
    return {name: table.copy() for name, table in EMPTY_TABLES.items()} | parts | {"facts": added | facts}
