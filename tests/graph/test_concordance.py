import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlier.graph.concordance import pair_wins, sorting_network


@pytest.mark.parametrize("size", range(1, 15))
def test_the_network_sorts_every_sequence_of_bits(size):
    bits = (np.arange(2**size) >> np.arange(size)[:, None]) & 1
    for pair in sorting_network(size):
        bits[pair] = np.sort(bits[pair], axis=0)
    assert (np.diff(bits, axis=0) >= 0).all()


@given(st.integers(0, 10**6), st.integers(1, 90), st.sampled_from([np.float32, np.float64]))
def test_wins_count_ties_half_and_skip_missing_scores(seed, size, precision):
    rng = np.random.default_rng(seed)
    scores = (rng.integers(-9, 9, (size, 5)) / 7).astype(precision)
    scores[rng.random(scores.shape) < 0.2] = np.nan
    is_case = rng.random(scores.shape) < 0.4
    leads = [column[case][:, None] - column[~case] for column, case in zip(scores.T, is_case.T, strict=True)]
    assert pair_wins(scores, is_case, 2.0).tolist() == [(d > 0).sum() + (d == 0).sum() / 2 for d in leads]


def test_rounding_error_ties_but_tiny_scores_keep_their_order():
    scores = np.array([[0.3 + 1e-16, 2e-200], [0.3, 1e-200]])
    assert pair_wins(scores, np.array([[True, True], [False, False]]), 1.0).tolist() == [0.5, 1.0]
