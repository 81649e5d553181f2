import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from pathlier.inference.intervals import auc_interval, effective_size, fisher_test, proportion


@given(st.tuples(*[st.integers(0, 25)] * 4).filter(any))
def test_fisher_test_equals_scipy(cells):
    table = np.reshape(cells, (2, 2))
    ratio, p_value = fisher_test(*cells)
    expected = stats.contingency.odds_ratio(table)
    np.testing.assert_allclose(ratio, [expected.statistic, *expected.confidence_interval()], rtol=1e-6)
    assert p_value == pytest.approx(stats.fisher_exact(table).pvalue)


@pytest.mark.parametrize("hits", [0, 3, 10])
def test_proportion_equals_scipy(hits):
    assert proportion(hits / 10, 10)[1:] == pytest.approx(tuple(stats.binomtest(hits, 10).proportion_ci()))


def test_auc_interval_covers():
    rng, is_case, truth = np.random.default_rng(0), np.arange(40) < 15, stats.norm.cdf(1.5 / np.sqrt(2))
    areas = [roc_auc_score(is_case, rng.normal(size=40) + 1.5 * is_case) for _ in range(500)]
    found = [auc_interval(area, 15, 25) for area in areas]
    assert 0.93 < np.mean([each.low <= truth <= each.high for each in found]) < 0.99
    assert auc_interval(1.0, 5, 5).low < 0.8


def test_effective_size():
    assert [effective_size(np.array(each)) for each in ([1, 2, 3], [1, 1, 2, 2], [1, 1, 1, 2], [])] == [
        3,
        2,
        1.6,
        0,
    ]
