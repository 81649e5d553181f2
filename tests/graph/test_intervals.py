import numpy as np
import pytest
from scipy.stats import t

from pathlier import graph_analysis
from pathlier.graph.intervals import Resampling, corrected_limits, gain_interval
from tests.graph.cohorts import CONTRAST, alternating, cohort_of, gene_sets, noise, shift

RESAMPLING = Resampling(3 / 7, 50, np.array([2500]))


def test_limits_are_those_of_the_corrected_resampled_t_test():
    values = np.array([0.6, 0.7, 0.65, 0.8, 0.55])
    expected = t.interval(0.95, 4, values.mean(), np.sqrt(values.var(ddof=1) * (1 / 5 + 3 / 7)))
    np.testing.assert_allclose(corrected_limits(np.r_[values, np.nan][None], RESAMPLING)[1:, 0], expected)


def test_repeating_splits_cannot_shrink_the_gain_interval_to_nothing():
    leads = np.random.default_rng(0).normal(0.02, 0.05, (2, 50))
    few, many = (gain_interval(np.tile(leads, times), RESAMPLING) for times in (1, 100))
    assert many[2] - many[1] > 0.95 * (few[2] - few[1])


@pytest.mark.parametrize(("informative", "gains"), [("ab", True), ("a", False), ("", False)])
def test_only_two_informative_layers_gain(informative, gains):
    is_case = alternating(300)
    cohort = cohort_of(shift(noise(300), informative, is_case, 0.5), is_case)
    row = graph_analysis(cohort, CONTRAST, gene_sets(1), permutations=0, random_sets=0).pathways.iloc[0]
    assert (row["gain_low"] > 0) == gains
    assert row["gain_low"] < row["gain"] < row["gain_high"]
    assert row["gain"] == pytest.approx(row["auc"] - max(row["auc_a"], row["auc_b"]))
