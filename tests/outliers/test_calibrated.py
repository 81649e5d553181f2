"""Quick seeded versions of `benchmarks.outliers`, and the designs that could fool a permutation test."""

import itertools

import numpy as np
import pytest

from pathlier.data import Contrast, build_design
from pathlier.datasets.planting import Effect
from pathlier.datasets.simulation import DEMO_EFFECTS, simulate_cohort
from pathlier.outliers.analysis import outlier_analysis, rank_pathways
from pathlier.outliers.options import OutlierOptions
from tests.outliers import literal
from tests.outliers.cohorts import (
    CONTRAST,
    cohort_of,
    consecutive_sets,
    findings,
    genes,
    hit_privately,
    noise,
)

SETS = consecutive_sets(400)


def ranked(cohort, contrast=CONTRAST, sets=SETS, seed=0, **options):
    options = OutlierOptions(permutations=199, **options)
    return rank_pathways(cohort, build_design(cohort, contrast), sets, options, seed, jobs=1)


def alarms(make, runs, **options):
    """The runs in which any pathway passes the permutation test, before the comparison with random sets."""
    return sum(ranked(*make(seed), seed=seed, **options)["p_adjusted"].min() <= 0.05 for seed in range(runs))


def test_simulated_cohorts_with_nothing_planted_seldom_have_a_finding():
    def make(seed):
        simulation = simulate_cohort(15, 15, n_genes=400, gene_sets=SETS, paired=seed % 2 == 1, seed=seed)
        return simulation.cohort, simulation.contrast

    assert alarms(make, 100) <= 11  # the 99.6th percentile of a true 5%


def test_the_demo_finds_its_planted_pathways_each_by_its_own_kind_of_evidence():
    demo = simulate_cohort(planted=DEMO_EFFECTS)
    result = outlier_analysis(demo.cohort, demo.contrast, demo.gene_sets, permutations=1000)
    assert set(findings(result)[:2]) == {(name, effect.direction) for name, effect in DEMO_EFFECTS.items()}
    evidence = dict(result.pathways[["pathway", "evidence"]][:2].to_numpy())
    assert all(
        (evidence[name] == "burden") == (effect.kind == "private") for name, effect in DEMO_EFFECTS.items()
    )
    assert result.facts["genome_wide"] is False


@pytest.mark.parametrize(
    ("n_cases", "n_controls", "effect"),
    [(35, 35, Effect(hits=1)), (35, 35, Effect("shared", size=0.2)), (60, 12, Effect("shared", share=0.15))],
)
def test_planted_pathways_are_found(n_cases, n_controls, effect):
    found = 0
    for seed in range(10):
        planted = simulate_cohort(n_cases, n_controls, gene_sets=SETS, planted={"set03": effect}, seed=seed)
        best = ranked(planted.cohort, seed=seed).iloc[0]
        found += best["significant"] and (best["pathway"], best["direction"]) == ("set03", "activation")
    assert found >= 8


def test_strata_keep_a_confounded_batch_from_passing_for_a_finding():
    def make(seed, strata="batch"):
        values, is_case = noise(seed)
        batch = (np.arange(60) % 30 < 6) != is_case
        values[:20] += batch
        return cohort_of(is_case, {"batch": batch}, expression=values), Contrast(
            "group", "case", strata=strata
        )

    assert ranked(*make(0, strata=None))["significant"].any()
    assert alarms(make, 30) <= 4


def test_repeated_samples_of_a_patient_are_not_independent_evidence():
    def make(seed, patient="id"):
        values, is_case = noise(seed, n_cases=6, n_controls=6)
        cohort = cohort_of(
            is_case.repeat(5), {"id": np.arange(12).repeat(5)}, expression=values.repeat(5, axis=1)
        )
        return cohort, Contrast("group", "case", patient=patient)

    assert ranked(*make(0, patient=None))["p_adjusted"].min() <= 0.05
    assert alarms(make, 30) <= 4


@pytest.mark.parametrize("in_cases", [True, False])
@pytest.mark.parametrize("caller", ["rank", "fence"])
def test_missing_values_in_one_group_are_not_a_difference(in_cases, caller):
    def make(seed):
        rng, is_case = np.random.default_rng(seed), np.arange(80) < 40
        values = rng.standard_t(3, (400, 80)) / 2
        values[:200][(rng.random((200, 80)) < 0.5) & (is_case == in_cases)] = np.nan
        return (cohort_of(is_case, expression=values),)

    assert alarms(make, 25, caller=caller) <= 4


def test_a_layer_that_mostly_cases_have_is_not_a_difference():
    def make(seed):
        rng, is_case = np.random.default_rng(seed), np.arange(60) < 30
        expression, copy_number = rng.standard_t(3, (2, 400, 60)) / 2
        copy_number[:, 36:] = np.nan
        return (cohort_of(is_case, expression=expression, copy_number=copy_number),)

    assert alarms(make, 30) <= 4


def test_a_pathway_that_one_layer_measures_with_gaps_is_found():
    (expression, is_case), (protein, _) = noise(0), noise(1)
    expression[:20] = np.nan
    hit_privately(protein, is_case)[np.random.default_rng(0).random(protein.shape) < 0.1] = np.nan
    result = outlier_analysis(cohort_of(is_case, expression=expression, protein=protein), CONTRAST, SETS)
    assert findings(result) == [("set00", "activation")]


def test_when_the_groups_differ_everywhere_few_random_sets_are_findings():
    rng, (values, is_case) = np.random.default_rng(0), noise(0, n_genes=2000)
    values += np.outer(rng.normal(0, 0.7, 2000), is_case)
    sets = {f"random{index}": rng.choice(genes(2000), 40, replace=False) for index in range(300)}
    cohort = cohort_of(is_case, expression=hit_privately(values, is_case))
    result = outlier_analysis(cohort, CONTRAST, sets | {"planted": genes(20)}, permutations=500)
    assert ("planted", "activation") in findings(result)
    assert result.pathways["significant"].sum() / 300 < 0.08
    assert (result.pathways["p_adjusted"] <= 0.05).mean() > 0.3
    assert result.facts["genome_wide"]
    assert any(note.code == "genome_wide" for note in result.notes)


def test_a_strong_pathway_in_a_small_panel_is_not_a_genome_wide_difference():
    values, is_case = noise(0, n_genes=100)
    values[:40, is_case] += 2
    result = outlier_analysis(cohort_of(is_case, expression=values), CONTRAST, {"only": genes(40)})
    assert findings(result) == [("only", "activation")]
    assert result.facts["genome_wide"] is False


def test_in_a_design_of_32_labellings_at_most_one_is_significant():
    values, _ = noise(0, n_cases=16, n_controls=5)
    values[:20, :16] += 4
    patients, best = np.r_[np.arange(16), np.arange(5)], []
    for flips in itertools.product([False, True], repeat=5):
        is_case = np.r_[~np.array(flips), np.ones(11, bool), flips]
        cohort = cohort_of(is_case, {"id": patients}, expression=values)
        result = outlier_analysis(cohort, Contrast("group", "case", patient="id"), SETS, permutations=1000)
        best.append(result.pathways["p_adjusted"].min())
    assert best[0] == pytest.approx(1 / 32, abs=0.015)
    assert min(best[1:]) > 0.045


def test_private_hits_are_found_in_a_small_cohort():
    planted = {"set03": Effect(hits=2)}
    cohorts = (simulate_cohort(8, 8, gene_sets=SETS, planted=planted, seed=seed).cohort for seed in range(10))
    assert (
        sum(ranked(cohort).query("significant")["pathway"].tolist() == ["set03"] for cohort in cohorts) >= 7
    )


def test_gene_p_values_match_a_complete_enumeration():
    values, is_case = noise(3, n_genes=20, n_cases=4, n_controls=4)
    cohort = cohort_of(is_case, expression=values)
    result = outlier_analysis(cohort, CONTRAST, {"all": genes(20)}, offsets={"expression": 0.1})
    labellings = [np.isin(range(8), cases) for cases in itertools.combinations(range(8), 4)]
    counts = np.array(
        [literal.rank_calls(values, labels, 0.1, 0.05, "right").sum(axis=1) for labels in labellings]
    )
    ours = result.genes[result.genes["direction"] == "activation"].sort_values("gene")["p_value"]
    np.testing.assert_allclose(ours, (counts >= counts[0]).mean(axis=0), rtol=0.12)
