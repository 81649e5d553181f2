from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from pathlier import Cohort, Effect, InputError, Layer, PathwayScorer, score_pathways, simulate_cohort

PRIVATE, SHARED = "HALLMARK_NOTCH_SIGNALING", "HALLMARK_HEDGEHOG_SIGNALING"


@pytest.fixture(scope="module")
def simulation():
    planted = {PRIVATE: Effect(layers=("expression",)), SHARED: Effect("shared", "silencing", size=0.3)}
    return simulate_cohort(30, 50, n_genes=900, planted=planted)


@pytest.fixture(scope="module")
def scores(simulation):
    return score_pathways(simulation.cohort, simulation.gene_sets)


@pytest.fixture(scope="module")
def expression(simulation):
    return simulation.cohort.layers["expression"].to_frame().T


def test_a_layer_score_equals_its_definition(simulation, scores):
    betas = simulation.cohort.layers["methylation"].to_frame().T
    z = ((betas - betas.mean()) / betas.std(ddof=0).clip(lower=0.025)).clip(-8, 8)
    z = z.sub(z.mean(axis=1), axis=0)[list(simulation.gene_sets[SHARED])]
    capped = z.clip(-3, 3)
    total = capped.sum(axis=1)
    weights = 0.2 + (total @ capped / np.linalg.norm(total) / np.linalg.norm(capped, axis=0)).clip(lower=0)
    expected = capped @ weights / weights.sum() + 5 * (z - capped).mean(axis=1)
    assert np.allclose(scores.layers["methylation"][SHARED], expected, atol=1e-5)


def test_the_overall_score_counts_low_methylation_as_activation(scores):
    layers = scores.layers
    expected = (layers["expression"] - layers["methylation"] + layers["copy_number"]) / 3
    assert np.allclose(scores.table, expected, atol=1e-6)


def test_the_score_finds_a_shift_and_the_burden_private_hits(simulation, scores):
    is_case = simulation.cohort.samples["group"] == "case"
    assert roc_auc_score(is_case, -scores.table[SHARED]) > 0.95
    burden = score_pathways(simulation.cohort.select(layers=["expression"]), simulation.gene_sets).burden
    assert roc_auc_score(is_case, burden["activation"][PRIVATE]) > 0.8
    assert abs(roc_auc_score(is_case, burden["silencing"][PRIVATE]) - 0.5) < 0.2


def test_a_sample_without_a_layer_is_scored_on_the_others(simulation):
    cohort = simulation.cohort
    fewer = cohort.layers["methylation"].select(samples=cohort.samples.index[1:])
    own = score_pathways(replace(cohort, layers=cohort.layers | {"methylation": fewer}), simulation.gene_sets)
    assert own.layers["methylation"].iloc[0].isna().all()
    assert own.table.notna().all(axis=None)
    assert own.burden["silencing"].notna().all(axis=None)


def test_with_a_reference_no_other_sample_has_any_effect(simulation):
    cohort, sets = simulation.cohort, simulation.gene_sets
    whole = score_pathways(cohort, sets, reference={"group": "control"})
    part = score_pathways(
        cohort.select(samples=cohort.samples.index[29:]), sets, reference=whole.table.index[30:]
    )
    assert np.allclose(whole.table.iloc[29], part.table.iloc[0], atol=1e-6)


def test_one_sample_is_no_cohort(simulation):
    with pytest.raises(InputError, match="at least 3"):
        score_pathways(simulation.cohort.select(samples=["SIM-0001"]), simulation.gene_sets)


def test_scores_go_into_anndata(simulation, scores, expression, tmp_path):
    anndata = pytest.importorskip("anndata")
    data = anndata.AnnData(expression.iloc[::-1])
    score_pathways(data, simulation.gene_sets)
    assert np.allclose(
        data.obsm["score_pathlier"].loc[expression.index], scores.layers["expression"], atol=1e-4
    )
    assert data.obsm["burden_activation_pathlier"].index.equals(data.obs_names)
    own = scores.to_anndata()
    pd.testing.assert_frame_equal(
        own.to_df("burden_silencing"), scores.burden["silencing"], check_index_type=False
    )


@parametrize_with_checks([PathwayScorer(), PathwayScorer({"a": ["x0", "x1"], "b": ["x1", "x2", "x3"]})])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("output", ["score", "activation"])
def test_a_sample_scores_the_same_alone_as_in_a_batch(simulation, expression, output):
    scorer = PathwayScorer(simulation.gene_sets, output=output).fit(expression.iloc[10:])
    batch, alone = scorer.transform(expression.iloc[:10]), scorer.transform(expression.iloc[[3], ::-1])
    assert list(batch.columns) == list(scorer.get_feature_names_out())
    pd.testing.assert_frame_equal(batch.iloc[[3]], alone, atol=1e-6)


def test_the_transformer_agrees_with_score_pathways(simulation, scores, expression):
    assert np.allclose(
        PathwayScorer(simulation.gene_sets).fit_transform(expression), scores.layers["expression"]
    )


def test_the_transformer_works_in_a_pipeline(simulation, expression):
    pipeline = make_pipeline(PathwayScorer(simulation.gene_sets), LogisticRegression())
    assert (
        cross_val_score(pipeline, expression, simulation.cohort.samples["group"], scoring="roc_auc").mean()
        > 0.9
    )


def test_depth_changes_no_score(simulation, expression):
    scorer = PathwayScorer(simulation.gene_sets).fit(expression)
    assert np.allclose(scorer.transform(expression + 1), scorer.transform(expression), atol=0.01)


def test_the_transformer_refuses_unnamed_genes_and_linear_values_and_warns_of_another_platform(
    simulation, expression
):
    scorer = PathwayScorer(simulation.gene_sets)
    with pytest.raises(InputError, match="DataFrame"):
        scorer.fit(expression.to_numpy())
    with pytest.raises(InputError, match="linear"):
        scorer.fit(2**expression)
    with pytest.warns(UserWarning, match="another scale or platform"):
        scorer.fit(expression).transform(expression - expression.mean())


def test_mutations_add_to_both_burdens_and_not_to_the_overall_score(simulation, scores):
    cohort = simulation.cohort
    values = np.zeros((len(cohort.genes), 80))
    values[cohort.genes.get_loc(simulation.gene_sets[SHARED][0]), -1] = 1
    mutation = Layer("mutation", values, cohort.genes, cohort.samples.index)
    own = score_pathways(Cohort(cohort.layers | {"mutation": mutation}, cohort.samples), simulation.gene_sets)
    assert own.table.equals(scores.table)
    for direction, table in own.burden.items():
        assert table[SHARED].iloc[-1] > scores.burden[direction][SHARED].iloc[-1]
