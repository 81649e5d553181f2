from dataclasses import replace

import numpy as np
import pytest

from pathlier import graph_analysis
from pathlier.data import build_design
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.options import GraphOptions
from pathlier.graph.splitting import Splitting
from pathlier.inference.splits import Split
from tests.graph import literal
from tests.graph.cohorts import (
    CONTRAST,
    SET_SIZE,
    alternating,
    cohort_of,
    gene_sets,
    noise,
    shift,
    some_splits,
)

AUTOMATIC = {"c": "auto", "similarity": "auto", "weights": "auto"}
QUICK = {"permutations": 0, "random_sets": 0}


def test_default_scores_and_auc_are_the_literal_ones():
    is_case, frames = np.arange(50) % 3 == 0, noise(50)
    cohort = cohort_of(frames, is_case)
    splits, named = some_splits(cohort, 4)
    result = graph_analysis(cohort, CONTRAST, gene_sets(1), splits=named, details=["set0"], **QUICK)
    laplacians = [literal.sparse_laplacian(frame.to_numpy()[:SET_SIZE]) for frame in frames.values()]
    for suffix, weights in {"": [0.5, 0.5], "_a": [1, 0], "_b": [0, 1]}.items():
        operator = literal.operator(laplacians, weights)
        scores = [(operator @ literal.balanced(is_case, train))[test] for train, test in splits]
        np.testing.assert_allclose(result.scores["score" + suffix], np.concatenate(scores), atol=1e-6)
        aucs = [literal.pair_auc(f, is_case[test]) for f, (_, test) in zip(scores, splits, strict=True)]
        assert result.pathways["auc" + suffix][0] == pytest.approx(np.mean(aucs))


@pytest.mark.parametrize("c", [0.001, 25, 1000])
def test_extreme_weights_lose_no_precision(c):
    is_case = alternating(400)
    frames = shift(noise(400, layers="a"), "a", is_case, 0.3)
    cohort = cohort_of(frames, is_case)
    ((train, test),), named = some_splits(cohort, 1)
    table = graph_analysis(
        cohort, CONTRAST, gene_sets(1), splits=named, c=c, permutations=0, random_sets=0
    ).pathways
    operator = literal.operator([literal.sparse_laplacian(frames["a"].to_numpy()[:SET_SIZE])], [c])
    expected = literal.pair_auc((operator @ literal.balanced(is_case, train))[test], is_case[test])
    assert table.loc[0, "auc"] == pytest.approx(expected, abs=5e-4)


def test_a_held_out_score_is_that_of_a_refit_without_the_patient():
    is_case, frames = np.arange(30) < 12, noise(30, seed=1)
    cohort = cohort_of(frames, is_case, patient=np.arange(30) // 2)
    design = replace(build_design(cohort, CONTRAST), patients=np.arange(30) // 2)
    train = np.arange(4, 26)
    inputs = GraphInputs.of(cohort, design, Splitting([Split(train, np.r_[0:4, 26:30])], []), GraphOptions())
    held_out = (
        inputs.graphs(inputs.members(np.arange(SET_SIZE))).fit(inputs.labels, hold_out=True).held_out[0]
    )
    laplacians = [literal.sparse_laplacian(frame.to_numpy()[:SET_SIZE]) for frame in frames.values()]
    operator = literal.operator(laplacians, [0.5, 0.5])
    expected = [operator[i] @ literal.balanced(is_case, train[train // 2 != i // 2]) for i in range(30)]
    np.testing.assert_allclose(held_out, expected, atol=1e-6)


@pytest.mark.parametrize("options", [{}, AUTOMATIC, {"preset": "paper", "c": "auto", "combined": True}])
def test_the_labels_of_test_patients_choose_nothing(options):
    is_case = alternating(40)
    frames = shift(noise(), "a", is_case, 0.8)
    (split,), named = some_splits(cohort_of(frames, is_case), 1)
    flipped = is_case ^ np.isin(np.arange(40), split.test)
    first, second = (
        graph_analysis(cohort_of(frames, labels), CONTRAST, gene_sets(), splits=named, **QUICK, **options)
        for labels in (is_case, flipped)
    )
    scores = [
        each.scores.drop(columns="label").set_index(["pathway", "sample"]).sort_index()
        for each in (first, second)
    ]
    assert scores[0].equals(scores[1])
    assert first.contributions.equals(second.contributions)
    assert first.combined["auc"][0] == pytest.approx(1 - second.combined["auc"][0])


def test_automatic_weights_drop_layers_of_noise():
    is_case = alternating(100)
    cohort = cohort_of(shift(noise(100, layers="abcd"), "a", is_case, 0.6), is_case)
    equal, chosen = (
        graph_analysis(cohort, CONTRAST, gene_sets(1), weights=weights, **QUICK)
        for weights in ("equal", "auto")
    )
    assert chosen.pathways["auc"][0] > equal.pathways["auc"][0]
    assert chosen.pathways["weight_a"][0] > 0.6
    assert chosen.choices["layers"][0] == "a"
    assert chosen.choices["splits"].sum() == 50
    assert equal.choices.empty


def test_automatic_similarity_sees_a_shift_that_correlation_cannot():
    is_case, frames = alternating(60), noise(60, layers="a")
    frames["a"].iloc[:SET_SIZE] += 1.5 * is_case
    cohort = cohort_of(frames, is_case)
    fixed, chosen = (
        graph_analysis(cohort, CONTRAST, gene_sets(1), similarity=name, **QUICK)
        for name in ("pearson", "auto")
    )
    assert fixed.pathways["auc"][0] < 0.7 < 0.9 < chosen.pathways["auc"][0]
    assert set(chosen.choices["similarity"]) <= {"cosine", "gaussian"}
