"""The figures of a set of calls, with intervals that count patients."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from pathlier.biomarker.comparisons import Comparisons
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.inference import intervals
from pathlier.inference.intervals import Estimate
from pathlier.inference.metrics import mean_roc, roc_curve

FOLD_INFLATION = 1.5
"""In cross-validation each of two patients helps to train the test that scores the other. Their errors are
then correlated, which multiplies the variance of a figure by between 1 and 2."""

_UNKNOWN = Estimate(math.nan)
_ROC_POINTS = 501


def roc_within_folds(calls: pd.DataFrame) -> pd.DataFrame:
    """The mean of the folds' ROC curves. `calls` is as for `performance_table`."""
    scores, compared = _scored(calls)
    groups = compared.groups(across_patients=bool(compared.folds.any()))
    curves = [roc_curve(scores[rows], compared.is_case[rows]) for _, rows in groups]
    false_rate, true_rate = np.empty(0), np.empty(0)
    if curves:
        grid = np.linspace(0, 1, _ROC_POINTS)
        mean = mean_roc(curves, grid, np.array([weight for weight, _ in groups]))
        false_rate, true_rate = np.append(0.0, grid), np.append(0.0, mean)
        turns = np.abs(np.diff(true_rate, 2)) > 1e-12
        kept = np.concatenate([[True, True], turns[1:], [True]])
        false_rate, true_rate = false_rate[kept], true_rate[kept]
    return pd.DataFrame({"false_positive_rate": false_rate, "true_positive_rate": true_rate})


def performance_table(calls: pd.DataFrame) -> pd.DataFrame:
    """`metric value low high` from a row for each sample.

    `calls` has `is_case patient stratum fold score call probability`. All but the counts are within strata.
    """
    called = calls[calls["call"] != "no call"]
    scores, compared = _scored(calls)
    is_case, folds, weights = compared.is_case, compared.folds, compared.weights()
    inflation = FOLD_INFLATION if folds.any() else 1.0
    cases, controls = (size / inflation for size in compared.sizes())
    cells = [call & side for call in (scores > 0, scores <= 0) for side in (is_case, ~is_case)]
    worth = np.array([cases / max(is_case.sum(), 1), controls / max((~is_case).sum(), 1)] * 2)

    area = compared.auc(scores, across_patients=bool(folds.any()))
    errors = (called["probability"] - is_case) ** 2 * weights
    names = ("true_positives", "false_positives", "false_negatives", "true_negatives")
    figures = {
        "auc": _UNKNOWN if math.isnan(area) else intervals.auc_interval(area, cases, controls),
        **_two_by_two(
            np.array([weights[cell].sum() for cell in cells]), worth, _drift(scores > 0, is_case, folds)
        ),
        "brier": Estimate(errors.mean()) if weights.any() else _UNKNOWN,
        **{name: Estimate(cell.sum()) for name, cell in zip(names, cells, strict=True)},
        "no_call": Estimate(len(calls) - len(called)),
        "patients": Estimate(called["patient"].nunique()),
    }
    table = pd.DataFrame(list(figures.values()), dtype=float)
    table.insert(0, "metric", list(figures))
    return table


def _two_by_two(counts: Floats, worth: Floats, drift: float) -> dict[str, Estimate]:
    """The figures of TP, FP, FN and TN, where each sample of a cell is `worth` so many independent ones."""
    effective = counts * worth

    def share(right: int, wrong: int) -> Estimate:
        total = counts[right] + counts[wrong]
        size = effective[right] + effective[wrong]
        return intervals.proportion(counts[right] / total, size) if total else _UNKNOWN

    sensitivity, specificity = share(0, 2), share(3, 1)
    has_both = counts[[0, 2]].any() and counts[[1, 3]].any()
    ratio = intervals.fisher_test(*np.rint(counts).astype(int).tolist())[0].value
    # An exact test needs whole counts. Halves round towards no association.
    whole = np.floor(effective + 0.5 + np.array([-1, 1, 1, -1]) * (1e-9 if ratio > 1 else -1e-9)).astype(int)
    (_, low, high), p_value = intervals.fisher_test(*whole.tolist())
    return {
        "balanced_accuracy": intervals.mean_of_two(sensitivity, specificity),
        "sensitivity": intervals.widened(sensitivity, drift),
        "specificity": intervals.widened(specificity, drift),
        "ppv": share(0, 1) if has_both else _UNKNOWN,
        "npv": share(3, 2) if has_both else _UNKNOWN,
        "odds_ratio": _UNKNOWN if math.isnan(ratio) else Estimate(ratio, min(low, ratio), max(high, ratio)),
        "p_value": Estimate(p_value) if has_both else _UNKNOWN,
    }


def _drift(called_case: Bools, is_case: Bools, folds: Ints) -> float:
    """The standard deviation, beyond chance, of how readily the folds' tests call a case.

    The final test is one more such draw, which trades sensitivity against specificity but keeps their mean.
    """
    _, fold_of, sizes = np.unique(folds, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(folds):
        return 0.0
    class_rates = np.bincount(is_case, called_case) / np.bincount(is_case).clip(min=1)
    excess = called_case - class_rates[is_case.astype(int)]
    means = np.bincount(fold_of, excess) / sizes
    within = ((excess - means[fold_of]) ** 2).sum() / (len(folds) - len(sizes))
    return math.sqrt(max(means.var(ddof=1) - within * (1 / sizes).mean(), 0.0))


def _scored(calls: pd.DataFrame) -> tuple[Floats, Comparisons]:
    called = calls[calls["call"] != "no call"]
    strata, folds = (called[name].to_numpy(int) for name in ("stratum", "fold"))
    compared = Comparisons(
        called["is_case"].to_numpy(bool), pd.factorize(called["patient"])[0], strata, folds
    )
    return called["score"].to_numpy(float), compared
