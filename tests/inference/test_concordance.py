import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from pathlier.data import ComparablePairs
from pathlier.inference.concordance import concordance
from pathlier.inference.decoys import decoy_fdr, decoys_beyond


@given(st.integers(0, 10**6), st.integers(1, 25), st.booleans())
def test_concordance_is_the_share_of_comparable_pairs_in_order(seed, size, across_patients):
    rng = np.random.default_rng(seed)
    levels, groups, patients, scores = (rng.integers(0, most, size) for most in (4, 2, 12, 5))
    observed, scores = rng.random(size) < 0.7, np.where(rng.random(size) < 0.1, np.nan, scores)
    wins = [
        (np.sign(scores[i] - scores[j]) + 1) / 2
        for i, j in itertools.permutations(range(size), 2)
        if observed[i] and levels[i] > levels[j] and groups[i] == groups[j]
        if not np.isnan(scores[i] + scores[j]) and not (across_patients and patients[i] == patients[j])
    ]
    pairs = ComparablePairs(levels, observed, groups)
    found = concordance(scores, pairs, patients, across_patients=across_patients)
    assert found.n_pairs == len(wins)
    assert found.value == pytest.approx(np.mean(wins) if wins else np.nan, nan_ok=True)


@pytest.mark.parametrize(("size", "shift"), [(6, 2.5), (10, 1), (10, 3), (30, 0), (30, 3), (100, 1)])
def test_the_interval_covers_the_true_auc(size, shift):
    is_case = np.arange(2 * size) < size
    scores = np.random.default_rng(0).normal(size=(2000, 2 * size)) + shift * is_case
    low, high = concordance(scores, ComparablePairs(is_case * 1, is_case, 0 * is_case)).limits()
    true = norm.cdf(shift / np.sqrt(2))
    assert np.mean((low <= true) & (true <= high)) > 0.925
    assert (high > low).all()


def test_the_decoy_rate_is_decoys_over_real_rows_at_the_best_threshold():
    excess, passes = np.array([9.0, 5, 3, 7, np.nan]), np.array([True, True, True, False, False])
    expected = decoys_beyond(excess, np.array([1.0, 3, 4, 4, 6]), collections=10)
    assert expected[:3] == pytest.approx([0.1, 0.2, 0.5])
    assert decoy_fdr(excess, passes, expected) == pytest.approx([0.1, 0.1, 0.5 / 3, 1, np.nan], nan_ok=True)
