import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pathlier import GraphClassifier, InputError, graph_analysis
from tests.graph import literal
from tests.graph.cohorts import CONTRAST, alternating, cohort_of, gene_sets, noise, shift, some_splits

IS_CASE = alternating(80)
FRAMES = shift(noise(80, sets=1), "ab", IS_CASE, 1)
X, LAYERS = np.vstack(list(FRAMES.values())).T, ["a"] * 8 + ["b"] * 8


@parametrize_with_checks([GraphClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"c": "auto", "weights": "auto"}])
def test_transduction_gives_the_calls_of_the_analysis(options):
    cohort = cohort_of(FRAMES, IS_CASE)
    ((train, test),), named = some_splits(cohort, 1)
    result = graph_analysis(
        cohort, CONTRAST, gene_sets(1), splits=named, permutations=0, random_sets=0, **options
    )
    model = GraphClassifier(LAYERS, **options).fit(
        X[train], np.where(IS_CASE, 1, -1)[train], unlabelled=X[test]
    )
    np.testing.assert_array_equal(model.transduction_ == 1, result.scores["call"] == "case")
    assert np.corrcoef(model.transduction_scores_, result.scores["score"])[0, 1] == pytest.approx(1)
    assert model.weights_["a"] == pytest.approx(result.pathways["weight_a"][0])


def test_a_new_patient_solves_its_own_equation():
    model = GraphClassifier(preset="paper").fit(X[1:], IS_CASE[1:])
    f = literal.operator([literal.paper_laplacian(X[1:].T)], [1]) @ np.where(IS_CASE[1:], 1, -1)
    row = literal.paper_laplacian(X.T)[0]
    midpoint = (np.median(f[IS_CASE[1:]]) + np.median(f[~IS_CASE[1:]])) / 2
    assert model.decision_function(X[:1])[0] == pytest.approx(-row[1:] @ f / (1 + row[0]) - midpoint)


@pytest.mark.parametrize("similarity", ["cosine", "pearson", "spearman", "gaussian"])
def test_unseen_patients_score_about_as_they_would_in_the_graph(similarity):
    model = GraphClassifier(LAYERS, similarity=similarity)
    inside = model.fit(X[:60], IS_CASE[:60], unlabelled=X[60:]).transduction_scores_
    assert np.corrcoef(model.fit(X[:60], IS_CASE[:60]).decision_function(X[60:]), inside)[0, 1] > 0.95


def test_a_new_patient_may_lack_a_layer():
    model = GraphClassifier(LAYERS).fit(X[:50], IS_CASE[:50], groups=np.arange(50) // 2)
    assert model.score(np.where(np.arange(16) < 8, np.nan, X[50:]), IS_CASE[50:]) > 0.8


def test_it_can_be_tuned_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), GraphClassifier(LAYERS))
    search = GridSearchCV(pipeline, {"graphclassifier__c": [0.5, 5]}, scoring="roc_auc", cv=3)
    assert search.fit(X, np.where(IS_CASE, "late", "early")).best_score_ > 0.9


def test_probabilities_are_calibrated_on_new_patients():
    is_case = alternating(2000)
    values = shift(noise(2000, sets=1, layers="a"), "a", is_case, 0.5)["a"].to_numpy().T
    chances = GraphClassifier().fit(values[:600], is_case[:600]).predict_proba(values[600:])[:, 1]
    for fifth in np.split(np.argsort(chances), 5):
        assert is_case[600:][fifth].mean() == pytest.approx(chances[fifth].mean(), abs=0.08)


def test_bad_input_gets_one_message():
    with pytest.raises(InputError, match="2 names for 16 columns"):
        GraphClassifier(["a", "b"]).fit(X, IS_CASE)
    with pytest.raises(InputError, match="groups has shape"):
        GraphClassifier().fit(X, IS_CASE, groups=[1, 2])
    with pytest.raises(InputError, match="No column of X varies"):
        GraphClassifier().fit(X * 0, IS_CASE)
