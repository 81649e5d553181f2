"""A measurement, such as age, a marker's level or a drug's effect."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats, Ints
from pathlier.data.columns import numbers
from pathlier.data.outcomes.base import ComparablePairs, Outcome, Reading, Target, crossed, without_value
from pathlier.data.outcomes.regression import linear_fit

MIN_SAMPLES = 8

_SAMPLES_PER_SPLIT_GROUP = 25
_MOST_SPLIT_GROUPS = 4


@dataclass(frozen=True, eq=False)
class Measurement(Target):
    """Its ranks are analysed, so that the unit and a few extreme values decide nothing."""

    effect_unit: ClassVar[str] = "rise in score from the lowest to the highest value, in SD"

    value: Floats
    value_name: str = "value"

    @property
    def name(self) -> str:
        return self.value_name

    @property
    def phrase(self) -> str:
        return f"with higher {self.value_name}"

    def residuals(self, covariates: Floats, strata: Ints) -> Floats:
        return linear_fit(self._quantiles()[:, None], covariates, strata)[1][:, 0]

    def coefficients(self, predictors: Floats, strata: Ints) -> Floats:
        return linear_fit(self._quantiles()[:, None], predictors, strata)[0][:, 0]

    def pairs(self, strata: Ints) -> ComparablePairs:
        return ComparablePairs(crossed(self.value), np.ones(len(strata), bool), strata)

    def split_groups(self) -> Ints:
        count = np.clip(len(self.value) // _SAMPLES_PER_SPLIT_GROUP, 2, _MOST_SPLIT_GROUPS)
        return crossed((self._quantiles() * count).astype(np.intp))

    def shortage(self) -> str | None:
        distinct = len(np.unique(self.value))
        if len(self.value) >= MIN_SAMPLES and distinct > 1:
            return None
        return (
            f"{len(self.value):,} samples have {distinct:,} different values, and a measurement needs "
            f"at least {MIN_SAMPLES} samples that are not all equal. Choose another column."
        )

    def summary(self, patients: Ints) -> str:
        span = f"from {self.value.min():.4g} to {self.value.max():.4g}"
        return f"{self.value_name}, {span} in {len(np.unique(patients)):,} patients"

    def _quantiles(self) -> Floats:
        return (pd.Series(self.value).rank().to_numpy() - 0.5) / max(len(self.value), 1)


class Continuous(Outcome):
    """A measurement: `label` is a column of numbers. `Outcome` describes the other arguments."""

    kind: ClassVar[str] = "continuous"

    def read(self, table: pd.DataFrame, source: str) -> Reading:
        values = numbers(table, self.label, source)
        response = Measurement(values.to_numpy(float), self.label)
        return Reading(values.index, response, without_value(table, values.index, f"no {self.label}"))
