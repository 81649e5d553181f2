"""What graph learning returns."""

from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

import pandas as pd

from pathlier.data import OutcomeFacts, Result


class RandomGenes(TypedDict):
    """How well random sets of the median pathway's size predict one target.

    Attributes:
        value: Their mean AUC or concordance.
        predicts: Whether such sets, and most pathways, predict better than chance.
        n_better: How many pathways are findings for this target.
    """

    target: str
    n_genes: int
    value: float
    predicts: bool
    n_better: int


class GraphFacts(TypedDict):
    """`case` to `n_controls` are there for two groups only.

    Attributes:
        share_predictive: The share of tested rows with `p_value <= 0.05`, or None without permutations.
        genome_wide: Whether most pathways, and their random sets too, predict some target.
        random_genes: An entry per target, or none without random sets.
    """

    outcome: OutcomeFacts
    layers: list[str]
    case: NotRequired[str]
    control: NotRequired[str]
    n_cases: NotRequired[int]
    n_controls: NotRequired[int]
    splits: int
    given_splits: bool
    n_tested: int
    n_significant: int
    share_predictive: float | None
    genome_wide: bool
    random_genes: list[RandomGenes]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GraphResult(Result):
    """Which pathways predict the outcome, and what combining layers adds.

    For survival and measurements, read `concordance` for `auc` in every name. Accuracy, calls and the paper's
    columns are for two groups. With several classes, each table but `choices` has a column `class`: the one
    that is set against the rest. A column with no layer's name describes the integration of all layers. A
    number that does not apply or was not computed is NaN. `scores`, `edges`, `roc` and `null` cover the ten
    best pathways and those named in the `details` option.

    Attributes:
        pathways: A row per gene set, best first.
            `pathway`, `n_genes`, `n_genes_<layer>`; `tested`, and the `reason` if not.
            `auc`, `accuracy`, `balanced_accuracy`: means over the splits' test patients.
            `auc_low`, `auc_high`: the 95% interval.
            `auc_lci`, `accuracy_lci`: the paper's lower limits, mean - 1.96 SE over the splits.
            `auc_<layer>`, `accuracy_<layer>`, `auc_lci_<layer>`, `accuracy_lci_<layer>`: one layer alone,
            on the patients who have it. `weight_<layer>`: its mean weight in the integration.
            `best_layer`, `best_layer_auc`: the layer with the highest AUC, or "none" if not tested.
            `gain`, `gain_low`, `gain_high`: the AUC that integration adds to the best layer, with a 95%
            interval. Integration is shown to help where `gain_low` is above 0.
            `statistic`: the AUC of the tested scores, which by default leave out one patient at a time.
            `auc_null`, `auc_random`: its mean under permutations, and for matched random gene sets.
            `advantage`, `advantage_low`, `advantage_high`: its lead over those sets, with a 95% interval.
            `excess`: how many of their SDs more closely the pathway's graphs follow the outcome.
            `p_value`, `p_adjusted`, `q_value`, `p_specific`, `q_specific`, `significant`.
            `paper_margin_auc`, `paper_margin_accuracy`: the lower limit less the best layer's mean.
            `paper_rank_auc`, `paper_rank_accuracy`: the paper's ranking, from 1.
            Under the paper's rule, also `paper_significant_auc` and `paper_significant_accuracy`.
        scores: A row per test sample of split 1, or of every split for a pathway named in `details`:
            `pathway`, `split`, `sample`, its outcome (`label`, or `time` and `event`, or `value`), `score`,
            `call`, `score_<layer>`, `call_<layer>`. For two groups, labels and calls are "case" or "control".
            A call is "none" where the layer lacks the sample.
        edges: The 200 strongest edges of the fused network among the test samples of split 1:
            `pathway`, `source`, `target`, `weight`.
        roc: ROC curves, averaged over the splits: `pathway`, `false_positive_rate`, `true_positive_rate`,
            `true_positive_rate_<layer>`. Empty for survival and measurements.
        null: Histograms of `statistic` in bins 0.01 wide, without the empty ones: `pathway`, `auc` (the
            bin's centre), and how many `permutations` and `random_sets` fell in it.
        combined: The model over all pathways, in one row, or none if it was turned off: `auc`, `accuracy`,
            `balanced_accuracy`, `auc_<layer>`, `gain`, `contribution_<layer>`. With covariates also
            `auc_covariates` (they alone), `auc_with_covariates` (they and the model) and `added` (the
            difference). Those three, `auc` and `gain` have 95% limits, `_low` and `_high`.
        contributions: Each pathway's share of that model's weight, largest first: `pathway`,
            `contribution`, `contribution_<layer>`. The shares sum to 1.
        choices: With an "auto" option, how often each setting won: `pathway`, `similarity`, `c`, `layers`,
            `splits`.
    """

    pathways: pd.DataFrame
    scores: pd.DataFrame
    edges: pd.DataFrame
    roc: pd.DataFrame
    null: pd.DataFrame
    combined: pd.DataFrame
    contributions: pd.DataFrame
    choices: pd.DataFrame
    facts: GraphFacts = field()


def from_version_1(parts: dict[str, Any]) -> dict[str, Any]:
    """The first release had no interval for a pathway, no decoy rate and no overall gain."""
    figures = ("auc_low", "auc_high", "advantage", "advantage_low", "advantage_high", "excess", "q_specific")
    return parts | {
        "pathways": parts["pathways"].assign(reason="", **dict.fromkeys(figures, float("nan"))),
        "combined": parts["combined"].assign(
            **dict.fromkeys(("gain", "gain_low", "gain_high"), float("nan"))
        ),
        "facts": {"given_splits": False, "random_genes": [], **parts["facts"]},
        "options": dict.fromkeys(("correct_depth", "common_copy_unit", "loci"), False) | parts["options"],
    }
