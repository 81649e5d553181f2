"""The figures of a set of calls, with intervals that count patients."""

import math

import numpy as np
import pandas as pd
from scipy.special import logit, stdtr, stdtrit
from scipy.stats.contingency import odds_ratio

from pathlier.biomarker.comparisons import FOLD_INFLATION, Comparisons
from pathlier.data import Design, Note
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.errors import listing
from pathlier.inference import intervals
from pathlier.inference.intervals import Estimate
from pathlier.inference.roc import mean_roc, roc_curve

_UNKNOWN = Estimate(math.nan)
_ROC_POINTS = 501


def performance_table(design: Design, calls: pd.DataFrame) -> pd.DataFrame:
    """`metric value low high`, and `class` for several classes. All but the counts allow for the design.

    `calls` has a row for each of the design's samples: `fold call probability`, and the scores.
    """
    called, compared = _called(design, calls)
    counts = {
        "no_call": Estimate(len(calls) - len(called)),
        "patients": Estimate(len(np.unique(compared[0].design.patients))),
    }
    if len(compared) == 1:
        scores = called["score"].to_numpy(float)
        if compared[0].is_binary:
            return _table(_of_two_groups(compared[0], scores, scores > 0, called["probability"]) | counts)
        return _table(_of_score(compared[0], scores, design.response.measure) | counts)
    by_class = {}
    for each in compared:
        name = each.target.name
        by_class[name] = _of_two_groups(
            each, called[f"score_{name}"].to_numpy(float), (called["call"] == name).to_numpy(bool)
        )
    figures = {"": _over_classes(compared[0], list(by_class.values())) | counts} | by_class
    return pd.concat(
        [_table(own).assign(**{"class": name}) for name, own in figures.items()], ignore_index=True
    )


def performance_of_new(design: Design, calls: pd.DataFrame) -> pd.DataFrame:
    """The same for new samples, with `held_out`. Those `in_training` count only if there are no others."""
    is_new, notes = ~calls["in_training"].to_numpy(bool), list(design.notes)
    if not is_new.any():
        notes.append(
            Note("training_patients", "warning", "No labelled sample is new, so the figures are optimistic.")
        )
    elif count := int((~is_new).sum()):
        text = f"Labelled samples of training patients, which the figures leave out: {count:,}."
        notes.append(Note("training_patients", "warning", text, count=count))
        design, calls = design.take(is_new), calls[is_new]
    if design.outcome.strata:
        notes.append(Note("strata", "info", f"The figures compare within {listing(design.outcome.strata)}."))
    table = performance_table(design, calls.assign(fold=0)).assign(held_out=bool(is_new.any()))
    table.attrs["notes"] = list(map(str, notes))
    return table


def roc_within_folds(design: Design, calls: pd.DataFrame) -> pd.DataFrame:
    """For two groups, the mean of the folds' ROC curves. Otherwise empty."""
    false_rate, true_rate = np.empty(0), np.empty(0)
    called, (compared, *_) = _called(design, calls)
    if design.has_controls and (groups := compared.groups(across_patients=bool(compared.folds.any()))):
        scores = compared.adjusted(called["score"].to_numpy(float)[None])[0]
        grid = np.linspace(0, 1, _ROC_POINTS)
        curves = [roc_curve(scores[rows], compared.is_case[rows]) for _, rows in groups]
        mean = mean_roc(curves, grid, np.array([count for count, _ in groups], float))
        false_rate, true_rate = np.append(0.0, grid), np.append(0.0, mean)
        turns = np.abs(np.diff(true_rate, 2)) > 1e-12
        kept = np.concatenate([[True, True], turns[1:], [True]])
        false_rate, true_rate = false_rate[kept], true_rate[kept]
    return pd.DataFrame({"false_positive_rate": false_rate, "true_positive_rate": true_rate})


def _called(design: Design, calls: pd.DataFrame) -> tuple[pd.DataFrame, list[Comparisons]]:
    is_called = calls["score"].notna().to_numpy()
    return calls[is_called], Comparisons.of(design.take(is_called), calls["fold"].to_numpy(int)[is_called])


def _table(figures: dict[str, Estimate]) -> pd.DataFrame:
    table = pd.DataFrame(list(figures.values()), dtype=float)
    table.insert(0, "metric", list(figures))
    return table


def _inflation(compared: Comparisons) -> float:
    return FOLD_INFLATION if compared.folds.any() else 1.0


def _of_two_groups(
    compared: Comparisons, scores: Floats, called_case: Bools, probabilities: pd.Series | None = None
) -> dict[str, Estimate]:
    is_case, folds, weights = compared.is_case, compared.folds, compared.weights
    cases, controls = (size / _inflation(compared) for size in compared.sizes)
    cells = [call & side for call in (called_case, ~called_case) for side in (is_case, ~is_case)]
    worth = np.array([cases / is_case.sum().clip(1), controls / (~is_case).sum().clip(1)] * 2)
    area = (
        compared.concordance(scores[None], across_patients=bool(folds.any())).value[0]
        if cases * controls
        else math.nan
    )
    figures = {"auc": _UNKNOWN if math.isnan(area) else intervals.auc_interval(area, cases, controls)}
    figures |= _two_by_two(
        np.array([weights[cell].sum() for cell in cells]), worth, _drift(called_case, is_case, folds)
    )
    if probabilities is not None:
        figures["brier"] = (
            Estimate(((probabilities - is_case) ** 2 * weights).mean()) if weights.any() else _UNKNOWN
        )
    names = ("true_positives", "false_positives", "false_negatives", "true_negatives")
    return figures | {name: Estimate(int(cell.sum())) for name, cell in zip(names, cells, strict=True)}


def _of_score(compared: Comparisons, scores: Floats, measure: str) -> dict[str, Estimate]:
    """The concordance with its p-value, and any ratio that the kind of outcome has, such as of hazards."""
    if not len(scores):
        return dict.fromkeys((measure, "p_value"), _UNKNOWN)
    design, inflation = compared.design, _inflation(compared)
    found = compared.concordance(scores[None], across_patients=bool(compared.folds.any()))
    found = found._replace(error=found.error * math.sqrt(inflation), n_pairs=found.n_pairs / inflation)
    figures = dict.fromkeys((measure, "p_value"), _UNKNOWN)
    if found.n_pairs[0]:
        low, high = np.ravel(found.limits())
        # The p-value is the one that the interval implies, on the scale where it is symmetric.
        lowest, highest = logit(np.clip([low, high], 1e-9, 1 - 1e-9))
        statistic = abs(highest + lowest) / (highest - lowest) * stdtrit(found.freedom[0], 0.975)
        p_value = max(2 * stdtr(found.freedom[0], -statistic), np.finfo(float).tiny)
        figures = {measure: Estimate(found.value[0], low, high), "p_value": Estimate(p_value)}
    rows = np.array([scores > 0, scores], float)
    if effects := compared.target.effects(rows, design.covariates, compared.cells, design.patients):
        # An effect is per SD, and the groups lie 1 apart.
        logs = np.log(list(effects.values())) / [max(rows[0].std(ddof=min(len(scores) - 1, 1)), 1e-9), 1]
        ratios = np.exp((logs[0] + (logs - logs[0]) * math.sqrt(inflation)).clip(-700, 700))
        name = next(iter(effects))
        figures |= {name: Estimate(*ratios[:, 0]), f"{name}_per_sd": Estimate(*ratios[:, 1])}
    return figures


def _over_classes(compared: Comparisons, classes: list[dict[str, Estimate]]) -> dict[str, Estimate]:
    """Means over the classes that have samples, and the share of right calls."""
    right, total = sum(each["true_positives"].value for each in classes), len(compared.folds)
    size = intervals.effective_size(compared.design.patients) / _inflation(compared)
    areas, sensitivities = (
        np.array([each[metric] for each in classes if not math.isnan(each[metric].value)] or [_UNKNOWN])
        for metric in ("auc", "sensitivity")
    )
    # The classes' AUCs share samples, so their limits are averaged. Their sensitivities are independent.
    mean = sensitivities[:, 0].mean()
    below, above = np.linalg.norm(sensitivities[:, 1:] - sensitivities[:, :1], axis=0) / len(sensitivities)
    return {
        "auc": Estimate(*areas.mean(axis=0)),
        "balanced_accuracy": Estimate(mean, mean - below, mean + above),
        "accuracy": intervals.proportion(right / total, size) if total else _UNKNOWN,
    }


def _two_by_two(counts: Floats, worth: Floats, drift: float) -> dict[str, Estimate]:
    """The figures of TP, FP, FN and TN, where each sample of a cell is `worth` so many independent ones."""
    effective = counts * worth

    def share(right: int, wrong: int) -> Estimate:
        total = counts[right] + counts[wrong]
        size = effective[right] + effective[wrong]
        return intervals.proportion(counts[right] / total, size) if total else _UNKNOWN

    sensitivity, specificity = share(0, 2), share(3, 1)
    has_both = counts[[0, 2]].any() and counts[[1, 3]].any()
    ratio = float(odds_ratio(np.rint(counts).astype(int).reshape(2, 2)).statistic)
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
