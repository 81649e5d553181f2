"""Simulated outcomes that follow the planted effects, and nothing else in the layers."""

from typing import Literal, get_args

import numpy as np

from pathlier.data import Classes, Continuous, Contrast, Outcome, Survival
from pathlier.data.arrays import Array, Bools
from pathlier.errors import InputError, suggestion

type OutcomeKind = Literal["two_groups", "survival", "classes", "continuous"]

OUTCOME_KINDS = get_args(OutcomeKind.__value__)

_MEDIAN_MONTHS = 80
_FOLLOW_UP_MONTHS = (36, 120)


def simulate_outcome(
    kind: OutcomeKind, is_case: Bools, strength: float, patient: str | None, rng: np.random.Generator
) -> tuple[dict[str, Array], Outcome]:
    """The columns that this kind adds to the sample table, and the outcome that reads them.

    `strength` is the cases' log hazard ratio, or by how many SDs their measurement is higher.
    """
    match kind:
        case "two_groups":
            return {}, Contrast("group", "case", "control", patient=patient)
        case "survival":
            death = rng.exponential(_MEDIAN_MONTHS / np.log(2) / np.exp(strength * is_case))
            last_seen = rng.uniform(*_FOLLOW_UP_MONTHS, len(is_case))
            months, died = np.ceil(10 * np.minimum(death, last_seen)) / 10, death <= last_seen
            return {"time": months, "event": died.astype(int)}, Survival("time", "event", patient=patient)
        case "classes":
            subtype = np.where(is_case, "A", np.where(np.cumsum(~is_case) % 2, "B", "C"))
            return {"subtype": subtype}, Classes("subtype", patient=patient)
        case "continuous":
            marker = rng.normal(10 + strength * is_case).round(3)
            return {"marker": marker}, Continuous("marker", patient=patient)
    raise InputError(f"There is no outcome {kind!r} to simulate. {suggestion(kind, OUTCOME_KINDS)}")
