import numpy as np
import pytest
from scipy.stats import mannwhitneyu
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score

from pathlier.prepare.depth import DepthCorrection

IS_CASE = np.arange(120) % 2 == 0


def corrected(values):
    return DepthCorrection.fit(values).apply(values)


def log_values(n_genes=500):
    rng = np.random.default_rng(0)
    return rng.normal(8, 2, (n_genes, 1)) + rng.normal(size=(n_genes, len(IS_CASE)))


def log_counts(level):
    """Negative binomial counts, with the cases sequenced twice as deep."""
    rng = np.random.default_rng(1)
    means = 2 ** rng.normal(level, 4, (4000, 1)) * rng.gamma(5, 0.2, (4000, len(IS_CASE)))
    return np.log2(rng.poisson(means * (1 + IS_CASE)) + 1)


def differences(values):
    return values[:, IS_CASE].mean(axis=1) - values[:, ~IS_CASE].mean(axis=1)


def auc_of_random_sets(values):
    sets = np.random.default_rng(2).choice(len(values), (8, 100))
    return np.mean(
        [cross_val_score(RidgeClassifier(100), values[s].T, IS_CASE, cv=3, scoring="roc_auc") for s in sets]
    )


@pytest.mark.parametrize("level", [3, 7])
def test_depth_is_no_evidence_at_any_level(level):
    values = log_counts(level)
    after = corrected(values)
    assert auc_of_random_sets(values) > 0.95
    assert auc_of_random_sets(after) < 0.6
    for genes in np.array_split(np.argsort(values.mean(axis=1)), 5):
        assert abs(differences(after[genes]).mean()) < 0.03
    varying = after[np.ptp(after, axis=1) > 0]
    assert np.mean(mannwhitneyu(varying[:, IS_CASE], varying[:, ~IS_CASE], axis=1).pvalue < 0.01) < 0.025


def test_a_brighter_sample_gets_the_same_values():
    values = log_values()
    correction = DepthCorrection.fit(values)
    np.testing.assert_allclose(correction.apply(values + 3), correction.apply(values))


@pytest.mark.parametrize("shift", [1, 3])
def test_a_shift_of_some_genes_is_kept_and_moves_no_others(shift):
    values = log_values()
    values[:30, IS_CASE] += shift
    after = differences(corrected(values))
    assert after[:30].mean() == pytest.approx(shift, abs=0.1)
    assert abs(after[30:].mean()) < 0.03


def test_a_silent_gene_keeps_its_outliers():
    values = log_counts(7)
    values[0], values[0, :3] = 0, 9
    after = corrected(values)[0]
    assert np.ptp(after[3:]) == 0
    assert (after[:3] > after[3] + 4).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_sample_is_corrected_alike_alone_and_in_a_batch(dtype):
    values = log_values().astype(dtype)
    values[np.random.default_rng(3).random(values.shape) < 0.1] = np.nan
    values[0], values[1], values[:, 0], values[5:, 1] = 5, np.nan, np.nan, np.nan
    before = values.copy()
    correction = DepthCorrection.fit(values)
    after = correction.apply(values)
    assert after.dtype == dtype
    np.testing.assert_array_equal(values, before)
    np.testing.assert_array_equal(np.isnan(after), np.isnan(values))
    np.testing.assert_array_equal(after[0], values[0])
    np.testing.assert_array_equal(after[:, 1], values[:, 1])
    np.testing.assert_array_equal(correction.apply(values[:, [70]]), after[:, [70]])


def test_few_genes_do_not_tell_depth():
    assert DepthCorrection.fit(log_values(100)) is None
