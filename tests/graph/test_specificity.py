import numpy as np

from pathlier import graph_analysis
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
    assert table["significant"].mean() < 0.1
    for third in np.split(table["p_specific"].to_numpy(), 3):
        assert 0.38 < third.mean() < 0.62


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
