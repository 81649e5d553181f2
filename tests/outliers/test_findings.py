"""What is and is not a finding, and whether its row tells the truth about it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pathlier.data import Cohort, Layer
from pathlier.io.cytobands import cytobands
from pathlier.io.gene_sets import read_gene_sets
from pathlier.outliers.analysis import outlier_analysis
from pathlier.outliers.decoys import TailScale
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


def analyse(cohort, sets=SETS, **options):
    return outlier_analysis(cohort, CONTRAST, sets, **{"permutations": 199, "jobs": 1} | options)


def row_of(result, pathway, direction):
    return result.pathways.set_index(["pathway", "direction"]).loc[pathway, direction]


def test_decoy_collections_seldom_have_a_finding_where_every_gene_differs():
    rng, (values, is_case) = np.random.default_rng(0), noise(0)
    cohort = cohort_of(is_case, score=values + np.outer(rng.standard_t(4, 400) / 2, is_case))
    collections = [dict(enumerate(rng.permutation(genes(400)).reshape(20, 20))) for _ in range(40)]
    tables = [analyse(cohort, sets, seed=seed).pathways for seed, sets in enumerate(collections)]
    assert all((table["p_adjusted"] <= 0.05).sum() > 20 for table in tables)
    assert sum(table["significant"].any() for table in tables) <= 6  # the 99.7th percentile of a true 5%


@pytest.mark.parametrize("size", [5, 100])
def test_the_excess_of_random_sets_has_a_normal_tail_though_genes_are_skewed(size):
    rng = np.random.default_rng(0)
    values = rng.exponential(size=5000)
    excess = TailScale.fit(values).excess(rng.choice(values, (20_000, size)).sum(axis=1), np.array(size))
    assert 0.005 < np.mean(excess > 2.326) < 0.013


def test_genes_that_move_both_ways_are_mixed_and_genes_that_move_one_way_are_not():
    values, is_case = noise(0)
    values[:20, is_case] += np.resize([0.4, -0.4], 20)[:, None]
    values[20:40, is_case] += 0.4
    result = analyse(cohort_of(is_case, score=values))
    assert {("set00", "mixed"), ("set01", "activation")} <= set(findings(result))
    assert row_of(result, "set01", "mixed")["p_adjusted"] > 0.05
    assert row_of(result, "set01", "activation")["shift"] == pytest.approx(0.4, abs=0.07)
    assert (
        "mixed"
        not in analyse(cohort_of(is_case, score=values), preset="paper").pathways["direction"].tolist()
    )


def test_a_fall_in_one_layer_does_not_hide_a_rise_in_another():
    (expression, is_case), (protein, _) = noise(0), noise(1)
    expression[:20, is_case] += 0.5
    protein[:20, is_case] -= 1
    result = analyse(cohort_of(is_case, expression=expression, protein=protein))
    assert findings(result) == [("set00", "silencing"), ("set00", "activation")]
    rows = result.pathways.head(2)
    assert rows["driver_layers"].tolist() == ["protein", "expression"]
    assert rows[["both_ways", "layers_disagree"]].all(axis=None)
    assert not result.pathways.query("pathway != 'set00'")[["both_ways", "layers_disagree"]].any(axis=None)


def test_a_gained_cytoband_is_a_locus_and_not_a_pathway():
    names = pd.Index(sorted(set().union(*read_gene_sets("hallmark").values())))
    band, rng, is_case = cytobands(names) == "chr6p21", np.random.default_rng(0), np.arange(60) < 30
    names = names[band][:20].append(names[~band][::4])
    values = rng.normal(0, 0.2, (len(names), 60))
    values[:20] += 0.5 * is_case + rng.normal(0, 0.2, 60)
    table = cohort_of(is_case, expression=values).samples
    cohort = Cohort({"copy_number": Layer("copy_number", values, names, table.index)}, table)
    sets = {f"set{number}": names[20 + number :: 30] for number in range(30)}
    result = analyse(cohort, sets | {"neighbours": [*names[:15], *names[100:115]]})
    assert findings(result) == []
    found = result.loci[result.loci["significant"]]
    assert found[["locus", "direction"]].to_numpy().tolist() == [["chr6p21", "activation"]]
    assert set(found["genes"][0].split(", ")) == set(names[:20])


def test_every_row_has_an_effect_that_its_scores_reproduce():
    values, is_case = noise(0)
    values[20:40, is_case] -= 0.5
    result = analyse(cohort_of(is_case, expression=hit_privately(values, is_case)))
    table = result.pathways
    assert (table["effect_low"] <= table["effect_size"]).all()
    assert (table["effect_size"] <= table["effect_high"]).all()
    undriven = table.query("driver_genes == ''")  # no gene of the lowered set rises
    assert undriven[["pathway", "direction"]].to_numpy().tolist() == [["set01", "activation"]]
    assert table.query("significant")["excess"].is_monotonic_decreasing
    assert (table.query("significant")["effect_low"] > 0.5).all()
    for row in table.itertuples():
        score = result.sample_scores(row.pathway, row.direction)["score"].to_numpy()
        assert (np.sign(score[is_case, None] - score[~is_case]).mean() + 1) / 2 == pytest.approx(
            row.effect_size, abs=0.01
        )


def test_a_mixed_score_cannot_fit_its_own_patients():
    values, is_case = noise(0, n_genes=4000)
    table = analyse(cohort_of(is_case, score=values), consecutive_sets(4000, 40)).pathways
    assert table.query("direction == 'mixed'")["effect_size"].mean() == pytest.approx(0.5, abs=0.03)


def test_one_call_does_not_make_a_raised_gene_a_driver_of_silencing():
    values, is_case = noise(0)
    hit_privately(values, is_case, size=-4)
    values[0, is_case] += 2.3
    values[0, :2] = 0
    result = analyse(cohort_of(is_case, expression=values))
    assert "G0000" not in row_of(result, "set00", "silencing")["driver_genes"]
    effects = result.genes.groupby("gene")["effect_expression"].first()
    for row in result.pathways.query("direction != 'mixed'").itertuples():
        assert ((effects[row.driver_genes.split(", ")] > 0) == (row.direction == "activation")).all()


def test_a_genes_effect_is_the_difference_of_the_means_and_one_that_controls_lack_says_so():
    values, is_case = noise(0)
    values[0, ~is_case] = values[1, ::4] = np.nan
    result = analyse(cohort_of(is_case, score=values))
    table = result.genes.query("direction == 'activation'").sort_values("gene", ignore_index=True)
    differences = np.nanmean(values[1:, is_case], axis=1) - np.nanmean(values[1:, ~is_case], axis=1)
    np.testing.assert_allclose(table["effect_score"][1:], differences, atol=1e-5)
    assert table["p_value"].isna().tolist() == (table["not_tested"] != "").tolist() == [True] + [False] * 399
    assert any(note.code == "genes_not_tested" and "G0000" in note for note in result.notes)


def test_depth_is_no_evidence():
    rng, is_case = np.random.default_rng(0), np.arange(40) < 20
    means = np.sort(rng.lognormal(4, 2, 2000))[:, None] * rng.gamma(10, 0.1, (2000, 40))
    cohort = cohort_of(is_case, expression=np.log2(rng.poisson(means * (1 + is_case)) + 1))
    assert findings(analyse(cohort, consecutive_sets(2000, 50), correct_depth=False))
    result = analyse(cohort, consecutive_sets(2000, 50))
    assert findings(result) == []
    assert result.facts["layers"]["expression"]["depth_corrected"]


def test_calls_do_not_depend_on_the_unit_of_copy_number():
    is_case = np.arange(60) < 30
    copies = hit_privately(np.random.default_rng(0).normal(2, 0.05, (400, 60)), is_case, size=0.8)
    calls = []
    for unit, values in (("copies", copies), ("log2", np.log2(copies / 2))):
        cohort = cohort_of(is_case, copy_number=values)
        cohort = replace(cohort, layers={"copy_number": replace(cohort.layers["copy_number"], unit=unit)})
        calls.append(analyse(cohort, permutations=0).calls)
        assert calls[-1]["value"].min() == values[copies > 2.5].min()
    assert len(calls[0]) == 30
    pd.testing.assert_frame_equal(*(each[["gene", "sample", "direction"]] for each in calls))


def test_either_calls_both_tails_of_a_continuous_layer():
    values, is_case = noise(0)
    hit_privately(values, is_case & (np.arange(60) % 2 == 0))
    hit_privately(values, is_case & (np.arange(60) % 2 == 1), size=-4)
    result = analyse(cohort_of(is_case, expression=values), directions={"expression": "either"})
    assert set(findings(result)) == {("set00", "activation"), ("set00", "silencing")}
    assert (result.outlier_map("set00") > 0).any().all()
    assert result.calls.query("direction == 'activation'")["z"].min() < -5


def test_a_layer_with_no_gene_of_a_broad_collection_changes_no_finding():
    (expression, is_case), (other, _) = noise(0, n_genes=1210), noise(1, n_genes=1210)
    other[:1200] = np.nan
    cohort = cohort_of(is_case, expression=hit_privately(expression, is_case), copy_number=other)
    assert findings(analyse(cohort, consecutive_sets(1200))) == [("set00", "activation")]
