import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control
from sklearn import metrics

from pathlier.inference.adjustment import bonferroni, false_discovery_rate, null_p
from pathlier.inference.random_sets import compositions, gene_classes
from pathlier.inference.roc import roc_curve


def test_adjustments_match_scipy_and_skip_untested_rows():
    p_values = np.random.default_rng(0).random(50) ** 3
    padded = np.append(p_values, np.nan)
    assert false_discovery_rate(padded)[:-1] == pytest.approx(false_discovery_control(p_values))
    assert bonferroni(padded)[:-1] == pytest.approx(np.minimum(50 * p_values, 1))
    assert np.isnan(false_discovery_rate(padded)[-1])


def test_a_permutation_p_counts_rounded_ties_and_is_never_zero():
    null = np.array([0.1, 0.3, 0.2], np.float32)
    assert null_p(np.array([9.0, 0.3000001, 0.0]), null).tolist() == [1 / 4, 2 / 4, 1]


def test_roc_curves_match_scikit_learn_under_ties():
    rng = np.random.default_rng(1)
    is_case = rng.random(80) < 0.3
    scores = rng.integers(0, 6, 80) + is_case * 1.0
    assert np.allclose(
        roc_curve(scores, is_case), metrics.roc_curve(is_case, scores, drop_intermediate=False)[:2]
    )


def test_a_sets_genes_are_counted_by_the_layers_that_measure_them():
    classes = gene_classes(np.array([[1, 1, 0, 1, 0], [1, 0, 1, 1, 1]], bool))
    membership = csr_array(np.array([[1, 1, 0, 1, 0], [0, 0, 1, 1, 1]], np.float32))
    assert compositions(membership, classes).tolist() == [[0, 1, 2], [2, 0, 1]]
