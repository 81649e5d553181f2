import numpy as np
import pytest
from scipy.stats import expon

from benchmarks.graph_decoys import decoy_rate
from benchmarks.graph_tasks import load_outcome
from pathlier import graph_analysis, read_gene_sets
from pathlier.data import GeneSets
from pathlier.graph.specificity import tail_share
from tests.graph.cohorts import CONTRAST, alternating, cohort_of, gene_sets, noise, shift

QUICK = {"permutations": 100, "splits": 10, "combined": False}


def test_a_genome_wide_difference_makes_no_random_set_a_finding_at_any_size():
    is_case, rng = alternating(50), np.random.default_rng(0)
    frames = shift(noise(50, sets=250), "ab", is_case, 0.35, rows=slice(None))
    frames["b"] = frames["b"].iloc[:800]
    sizes = np.geomspace(6, 40, 150).astype(int)
    sets = {f"r{i}": rng.choice(frames["a"].index, size, replace=False) for i, size in enumerate(sizes)}
    result = graph_analysis(cohort_of(frames, is_case), CONTRAST, sets, random_sets=100, **QUICK)
    table = result.pathways.sort_values("n_genes")
    assert result.facts["genome_wide"]
    assert not table["significant"].any()
    (random,) = result.facts["random_genes"]
    assert (random["predicts"], random["n_better"]) == (True, 0)
    assert random["value"] == pytest.approx(table["statistic"].median(), abs=0.04)
    for third in np.split(table["p_specific"].to_numpy(), 3):
        assert 0.38 < third.mean() < 0.62


def test_decoy_collections_seldom_have_a_finding_where_some_genes_differ():
    is_case = alternating(60)
    frames = shift(noise(60, sets=150, layers="a"), "a", is_case, 0.8, rows=slice(None, None, 8))
    sets = GeneSets({f"set{s}": frames["a"].index[s * 40 : s * 40 + 10 + 2 * s] for s in range(15)})
    assert decoy_rate(cohort_of(frames, is_case), CONTRAST, sets, 100) <= 0.08


def test_the_fitted_tail_reaches_beyond_the_draws():
    draws, excess = np.random.default_rng(0).exponential(size=(20_000, 1)), np.array([0.5, 2, 6, 12])
    np.testing.assert_allclose(tail_share(excess, draws, np.ones(len(draws))), expon.sf(excess), rtol=0.4)


@pytest.mark.usefixtures("shared_data")
@pytest.mark.parametrize(
    ("task", "first", "findings"),
    [
        ("NCI-60 p53", "P53_PATHWAY", {1}),
        ("Colon TP53", "P53_PATHWAY", {0, 1}),
        ("VDX ER", "ESTROGEN_RESPONSE_EARLY", {0}),
    ],
)
def test_known_biology_comes_first(task, first, findings):
    result = graph_analysis(
        *load_outcome(task), read_gene_sets("hallmark"), splits=5, random_sets=300, combined=False
    )
    assert result.pathways["pathway"][0] == f"HALLMARK_{first}"
    assert result.facts["n_significant"] in findings


def test_one_strong_pathway_is_a_finding_and_not_genome_wide():
    is_case = alternating(60)
    cohort = cohort_of(shift(noise(60, sets=60), "ab", is_case, 0.8), is_case)
    result = graph_analysis(cohort, CONTRAST, gene_sets(1), **QUICK)
    row = result.pathways.iloc[0]
    assert row["significant"]
    assert row["p_specific"] == 1 / (1 + result.options["random_sets"])
    assert abs(row["auc_random"] - 0.5) < 0.08
    assert not result.facts["genome_wide"]


def test_a_perfect_auc_is_not_specific_where_random_sets_are_perfect_too():
    is_case = alternating(30)
    cohort = cohort_of(shift(noise(30, sets=30), "ab", is_case, 1.5, rows=slice(None)), is_case)
    sets = {f"first{size}": cohort.genes[:size] for size in (5, 7, 10, 14)}
    table = graph_analysis(cohort, CONTRAST, sets, **QUICK).pathways
    assert (table["auc"] == 1).any()
    assert (table["q_specific"] == 1).all()
