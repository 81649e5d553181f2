import numpy as np
import pytest

from pathlier import graph_analysis
from pathlier.data import Contrast, build_design
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.options import GraphOptions
from pathlier.graph.splitting import Splitting, plan_splits
from pathlier.graph.statistics import statistic_of
from pathlier.inference.permutations import permute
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

BY_BATCH = Contrast("group", "case", "control", strata="batch")


def shuffled_set(cohort, design, splits, **options):
    options = GraphOptions.resolve(**options)
    inputs = GraphInputs.of(cohort, design, Splitting(splits, splits), options)
    return statistic_of(inputs, 0).test(inputs.graphs(inputs.members(np.arange(SET_SIZE))))


@pytest.mark.parametrize(
    "options", [{"permuted_splits": 3}, {"c": "auto", "weights": "auto"}, {"preset": "paper"}]
)
def test_each_refitted_permutation_is_a_whole_analysis_of_the_permuted_labels(options):
    frames, batch = noise(60), np.arange(60) // 30
    frames["b"] = frames["b"].iloc[:, 9:]
    cohort = cohort_of(frames, alternating(60), batch=batch)
    design = build_design(cohort, BY_BATCH)
    splits, _ = some_splits(cohort, 3)
    splits[0] = splits[0]._replace(train=splits[0].train[4:])  # some samples on neither side
    named = [(design.samples[train], design.samples[test]) for train, test in splits]
    (ours,) = shuffled_set(cohort, design, splits, permutations=3, **options)[1].concordances
    for labels, auc in zip(design.is_case[permute(design, 3, seed=0)], ours[1:], strict=True):
        relabelled = cohort_of(frames, labels, batch=batch)
        rerun = graph_analysis(
            relabelled, BY_BATCH, gene_sets(1), splits=named, permutations=0, random_sets=0, **options
        )
        assert auc == pytest.approx(rerun.pathways["auc"][0], abs=1e-9)


def test_the_default_statistic_is_the_literal_one_under_every_permutation():
    frames, is_case = noise(300), np.arange(300) % 3 == 0
    cohort = cohort_of(frames, is_case)
    design = build_design(cohort, CONTRAST)
    standing, shuffled = shuffled_set(cohort, design, some_splits(cohort, 1)[0], permutations=2000)
    edges = sum(
        np.eye(300) - literal.sparse_laplacian(frame.to_numpy()[:SET_SIZE]) for frame in frames.values()
    )
    labellings = np.vstack([is_case, is_case[permute(design, 2000, seed=0)]])
    assert [shuffled.strengths.mean(), shuffled.strengths.std()] == pytest.approx([0, 1], abs=0.06)
    for labels, auc, agreement in zip(
        labellings[:3], shuffled.concordances[0], shuffled.agreements[0], strict=False
    ):
        left_out = [edges[i] @ literal.balanced(labels, np.delete(np.arange(300), i)) for i in range(300)]
        assert auc == pytest.approx(literal.pair_auc(np.array(left_out), labels), abs=1e-4)
        assert agreement == pytest.approx(np.corrcoef(left_out, labels)[0, 1], abs=1e-3)
    assert standing.strength[0] == pytest.approx(shuffled.strengths[0, 0], abs=1e-4)


def test_the_null_table_holds_every_permutation():
    cohort = cohort_of(noise(), alternating(40))
    result = graph_analysis(cohort, CONTRAST, gene_sets(), permutations=1500, splits=10, random_sets=0)
    np.testing.assert_allclose(result.pathways["auc_null"], 0.5, atol=0.03)
    assert (result.pathways["p_adjusted"] >= result.pathways["p_value"]).all()
    assert (result.null.groupby("pathway")["permutations"].sum() == 1500).all()


def test_p_values_are_uniform_and_findings_rare_without_an_effect():
    tables = [
        graph_analysis(
            cohort_of(noise(30, seed=seed), np.arange(30) < 10),
            CONTRAST,
            gene_sets(),
            permutations=99,
            splits=10,
            random_sets=0,
            combined=False,
            seed=seed,
        ).pathways
        for seed in range(40)
    ]
    assert np.mean([table["p_value"] for table in tables]) == pytest.approx(0.5, abs=0.07)
    assert sum(table["p_adjusted"].min() <= 0.05 for table in tables) <= 5


def test_a_small_class_is_tested_on_splits_that_any_labelling_would_get():
    designs = [build_design(cohort_of(noise(), np.arange(40) % 10 == k), CONTRAST) for k in (0, 3)]
    first, second = (plan_splits(design, GraphOptions(c="auto"), 0, None) for design in designs)
    np.testing.assert_array_equal([test for _, test in first.permuted], [test for _, test in second.permuted])
    assert all(designs[0].is_case[test].sum() == 1 for _, test in first.scored)


def test_given_splits_may_name_repeats_that_the_test_leaves_out():
    patient = np.r_[np.arange(40) // 2, np.arange(20, 40)]  # only the cases have two samples each
    is_case = patient < 20
    cohort = cohort_of(shift(noise(60), "ab", is_case, 1), is_case, patient=patient)
    splits = [(cohort.samples.index[patient % 3 > 0], cohort.samples.index[patient % 3 == 0])]
    contrast = Contrast("group", "case", "control", patient="patient")
    result = graph_analysis(cohort, contrast, gene_sets(), splits=splits, permutations=200, random_sets=0)
    assert result.facts["n_cases"] == 20
    assert result.pathways.set_index("pathway").loc["set0", "p_adjusted"] < 0.05


def test_a_batch_that_is_tied_to_the_label_does_not_predict():
    batch = np.arange(120) < 60
    is_case = (np.arange(120) % 5 == 0) ^ batch
    cohort = cohort_of(shift(noise(120), "ab", batch, 2, rows=slice(None)), is_case, batch=batch)
    naive, stratified = (
        graph_analysis(cohort, contrast, gene_sets(), permutations=200, random_sets=0)
        for contrast in (CONTRAST, BY_BATCH)
    )
    assert naive.pathways["auc"].min() > 0.7
    assert stratified.pathways["p_adjusted"].min() > 0.05
    assert stratified.pathways["auc_null"].between(0.45, 0.55).all()
    assert {note.code: note.values for note in stratified.notes}["design_explains_outcome"] == pytest.approx(
        {"share": 0.36}
    )


def test_lacking_a_layer_does_not_predict():
    lacks = np.arange(120) < 60
    frames = noise(120, layers="abc")
    frames["a"], frames["b"] = frames["a"].loc[:, lacks], frames["b"].loc[:, ~lacks]
    cohort = cohort_of(frames, (np.arange(120) % 5 == 0) ^ lacks)
    result = graph_analysis(cohort, CONTRAST, gene_sets(), permutations=200, random_sets=0)
    assert result.pathways["p_adjusted"].min() > 0.05
    assert result.pathways["auc_null"].between(0.45, 0.55).all()
    assert result.combined["auc"][0] < 0.65


def test_a_patients_repeated_samples_do_not_predict_each_other():
    patient = np.arange(90) // 3
    frames = {
        name: frame.iloc[:, patient * 3].set_axis(frame.columns, axis=1) + frame / 10
        for name, frame in noise(90).items()
    }
    cohort = cohort_of(frames, patient % 2 == 0, patient=patient)
    grouped = Contrast("group", "case", "control", patient="patient")
    naive, result = (
        graph_analysis(cohort, each, gene_sets(), permutations=200, random_sets=0)
        for each in (CONTRAST, grouped)
    )
    assert naive.pathways["p_adjusted"].min() <= 0.05
    assert result.pathways["p_adjusted"].min() > 0.05
