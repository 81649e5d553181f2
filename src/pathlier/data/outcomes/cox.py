"""Cox's proportional hazards within strata, with Efron's ties, for many models at once.

Libraries fit one model in about 10 ms, which is too slow for a hazard ratio in every row of a table.
"""

from typing import NamedTuple

import numpy as np

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.base import crossed
from pathlier.data.outcomes.regression import RIDGE


class CoxFit(NamedTuple):
    """Models x columns, models x columns x columns, and models x samples."""

    coefficients: Floats
    covariance: Floats
    martingale: Floats


class RiskSets:
    """Who is at risk at each event. Samples are held by stratum, latest time first."""

    def __init__(self, time: Floats, event: Bools, strata: Ints) -> None:
        self._order = np.lexsort((event, -time, strata))
        time, self._event, strata = time[self._order], event[self._order], strata[self._order]
        moments, self._events = crossed(strata, -time), np.flatnonzero(self._event)
        of_event = moments[self._events]
        # For each event: where its stratum starts, where its tied events start, and where they end.
        self._start = np.searchsorted(strata, strata[self._events])
        self._end = np.searchsorted(moments, of_event, "right")
        self._tied = self._events[np.searchsorted(of_event, of_event)]
        self._fraction = (self._events - self._tied) / (self._end - self._tied)
        # For each sample, as positions among the events: its own moment's, and the end of its stratum's.
        self._own = np.searchsorted(of_event, moments), np.searchsorted(of_event, moments, "right")
        self._last = np.searchsorted(strata[self._events], strata, "right")

    def fit(self, predictors: Floats, start: Floats | None = None) -> CoxFit:
        """Newton's method for `predictors`, which is models x columns x samples."""
        values = predictors[..., self._order]
        values = values - values.mean(axis=2, keepdims=True)
        coefficients = np.zeros(values.shape[:2]) + (0 if start is None else start)
        ridge = RIDGE * np.eye(values.shape[1])
        covariance, residuals = np.empty((len(values), *ridge.shape)), np.empty(values.shape[::2])
        active = np.arange(len(values))
        for _ in range(50):
            own = values[active]
            residuals[active], curvature = self._slopes(own, coefficients[active])
            covariance[active] = np.linalg.inv(curvature + ridge)
            gradient = (own @ residuals[active][..., None])[..., 0] - RIDGE * coefficients[active]
            step = (covariance[active] @ gradient[..., None])[..., 0]
            reach = np.abs(step[:, None] @ own).max(axis=(1, 2))
            coefficients[active] += step * (3 / np.maximum(reach, 3))[:, None]
            if not len(active := active[reach > 1e-6]):
                break
        return CoxFit(coefficients, covariance, residuals[:, np.argsort(self._order)])

    def _slopes(self, values: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        """The martingale residuals and the information matrix."""
        risk = np.exp((coefficients[:, None] @ values)[:, 0])
        totals = np.maximum(self._at_risk(risk), 1e-300)
        hazard, spared = (_running(share / totals) for share in (1.0, self._fraction))
        first, after = self._own
        exposure = (
            hazard[:, self._last] - hazard[:, first] - self._event * (spared[:, after] - spared[:, first])
        )
        expected = risk * exposure
        means = self._at_risk(values * risk[:, None]) / totals[:, None]
        information = (values * expected[:, None]) @ values.mT - means @ means.mT
        return self._event - expected, information

    def _at_risk(self, values: Floats) -> Floats:
        """For each event, the sum over its risk set, less Efron's share of the events that tie with it."""
        sums = _running(values)
        end = sums[..., self._end]
        return end - sums[..., self._start] - self._fraction * (end - sums[..., self._tied])


def _running(values: Floats) -> Floats:
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums
