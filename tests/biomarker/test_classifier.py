import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from pathlier.biomarker.classifier import KTSPClassifier
from pathlier.biomarker.learning import fit_rule
from pathlier.errors import InputError


@parametrize_with_checks([KTSPClassifier(), KTSPClassifier(3, ties="published", cutoff="trained")])
def test_estimator_checks(estimator, check):
    assert check(estimator) is None


def test_a_pair_points_at_the_second_class_and_a_missing_value_abstains():
    fitted = KTSPClassifier(1).fit([[1, 2], [1, 3], [5, 2], [4, 0]], ["yes", "yes", "no", "no"])
    assert (fitted.pairs_.tolist(), fitted.scores_.tolist()) == ([[0, 1]], [1.0])
    assert fitted.decision_function([[0, 9], [9, 0], [3, 3], [np.nan, 1]]).tolist() == [0.5, -0.5, 0, 0]


def test_column_order_of_a_frame_changes_nothing():
    rng = np.random.default_rng(1)
    frame, labels = pd.DataFrame(rng.integers(2, size=(8, 12)), columns=list("abcdefghijkl")), [0, 1] * 4
    names = [
        KTSPClassifier(4).fit(each, labels).pair_names_.tolist() for each in (frame, frame.iloc[:, ::-1])
    ]
    assert names[0] == names[1]
    fitted = KTSPClassifier(4).fit(frame, labels)
    assert frame.columns.to_numpy()[fitted.pairs_].tolist() == names[0]
    assert not hasattr(fitted.fit(frame.to_numpy(), labels), "pair_names_")


def test_automatic_k_stays_small_only_where_more_pairs_do_harm():
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    one_pair, many_pairs = rng.normal(size=(2, 200, 80))
    one_pair[:, :2] += 100 + np.outer(labels - 0.5, [8, -8])
    many_pairs += np.outer(labels, [0.5, -0.5] * 40)
    assert len(KTSPClassifier().fit(one_pair, labels).pairs_) == 1
    assert len(KTSPClassifier().fit(many_pairs, labels).pairs_) == 39


def test_cutoffs():
    sides = np.repeat([[0.0, 1.0], [1.0, 0.0]], 5, axis=1)
    one_hit_each = np.vstack([np.eye(5), np.zeros((5, 5))])
    even = np.vstack([1 - np.eye(5), np.zeros((5, 5))])
    methods = ("majority", "trained", "auto")
    assert [fit_rule(None, one_hit_each, sides, method, True).cutoff for method in methods] == [2.5, 0.5, 0.5]
    assert [fit_rule(None, even, sides, method, True).cutoff for method in methods] == [2.5, 2.5, 2.5]


def test_features_that_say_nothing_give_no_pair():
    fitted = KTSPClassifier().fit(np.ones((4, 4)), [0, 0, 1, 1])
    assert fitted.pairs_.shape == (0, 2)
    assert (fitted.predict_proba(np.eye(4)) == 0.5).all()


@pytest.mark.parametrize("option", [{"k": 0}, {"ties": "random"}])
def test_bad_options(option):
    with pytest.raises(InputError, match=f"option {next(iter(option))}"):
        KTSPClassifier(**option).fit(np.eye(4), [0, 0, 1, 1])
