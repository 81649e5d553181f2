"""Testing a study's findings again in another cohort, adjusted for those findings alone."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pathlier.errors import InputError
from pathlier.inference.adjustment import LEVEL, false_discovery_rate, holm, is_finding

_OPPOSITE = {"activation": "silencing", "silencing": "activation"}
_FIGURES = ["effect", "effect_low", "effect_high", "p_value", "p_specific"]


def replicate(findings: pd.DataFrame, test: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """The verdict on each finding of one analysis, in one external cohort.

    Args:
        findings: `pathway [class] direction`.
        test: Runs that analysis in the external cohort. Its rows have the same keys, and
            `effect effect_low effect_high p_value p_specific`.
    """
    reason = "Too few of its genes are measured in this cohort, or the cohort lacks its class."
    try:
        tested = test()[[*findings.columns, *_FIGURES]]
    except InputError as error:
        tested, reason = findings.assign(**dict.fromkeys(_FIGURES, np.nan)), str(error)
    own = _adjusted(findings.merge(tested, how="left"))
    reversed_findings = findings.assign(direction=findings["direction"].map(_OPPOSITE).fillna("none"))
    opposite = _adjusted(reversed_findings.merge(tested, how="left"))
    holds, is_reversed = (is_finding(each["p_adjusted"], each["q_specific"]) for each in (own, opposite))
    # A few extreme samples can carry a test while most pairs of samples say the opposite.
    holds &= own["effect"].to_numpy() > 0.5
    is_reversed &= ((own["p_value"] > LEVEL) & (opposite["effect_low"] > 0.5)).to_numpy()
    return own.drop(columns="p_specific").assign(
        verdict=np.select([holds, is_reversed], ["replicated", "contradicted"], "undecided"),
        reason=np.where(own["p_value"].isna(), reason, ""),
    )


def _adjusted(rows: pd.DataFrame) -> pd.DataFrame:
    p_value, p_specific = (rows[name].to_numpy(float) for name in ("p_value", "p_specific"))
    return rows.assign(p_adjusted=holm(p_value), q_specific=false_discovery_rate(p_specific))
