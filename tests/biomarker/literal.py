"""The definition of k top scoring pairs, written out slowly in exact fractions."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd


def literal_pairs(values, is_case, k, ties):
    """The (set of two columns, score) of each chosen pair, from samples x features."""
    ranks = pd.DataFrame(values).rank(axis=1).to_numpy()
    listed = []
    for a, b in combinations(range(values.shape[1]), 2):
        both = ~np.isnan(values[:, a]) & ~np.isnan(values[:, b])
        cases, controls = both & is_case, both & ~is_case
        if 2 * cases.sum() < is_case.sum() or 2 * controls.sum() < (~is_case).sum():
            continue
        less, more = values[:, a] < values[:, b], values[:, a] > values[:, b]
        if ties == "half":
            score = _gap(less + 0.5 * (values[:, a] == values[:, b]), cases, controls)
        else:
            score = max(_gap(less, cases, controls), _gap(more, cases, controls))
        listed.append((-score, -_gap(ranks[:, a] - ranks[:, b], cases, controls), a, b))
    chosen, used = [], set()
    for score, _, a, b in sorted(listed):
        if score and len(chosen) < k and not used & {a, b}:
            chosen.append(({a, b}, float(-score)))
            used |= {a, b}
    return chosen


def all_scores(values, outcome, ties):
    """Features x features, by whole-array arithmetic, for any outcome and wider matrices."""
    gaps, residuals = [], outcome - outcome.mean()
    for side in (residuals > 0, residuals < 0):
        part, weights = values[side].T, np.abs(residuals[side])
        less = np.array([(row < part) @ weights for row in part])
        measured = (~np.isnan(part)).astype(float)
        gaps.append(
            less / np.where(2 * measured @ measured.T >= side.sum(), measured * weights @ measured.T, np.nan)
        )
    gap = np.nan_to_num(gaps[0] - gaps[1])
    return np.abs(gap - gap.T) / 2 if ties == "half" else np.maximum(np.abs(gap), np.abs(gap.T))


def _gap(per_sample, cases, controls):
    means = [Fraction(float(per_sample[side].sum())) / int(side.sum()) for side in (cases, controls)]
    return abs(means[0] - means[1])
