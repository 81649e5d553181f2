from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pathlier.data import Contrast, Layer, build_design
from pathlier.errors import InputError
from pathlier.outliers.analysis import check_options, outlier_analysis, rank_pathways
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
COLUMNS = (
    "pathway direction n_genes p_value p_adjusted q_value p_specific significant p_wilcoxon p_bonferroni"
)


def analyse(cohort, sets=SETS, contrast=CONTRAST, permutations=300, **options):
    return outlier_analysis(cohort, contrast, sets, permutations=permutations, **options)


@pytest.fixture(scope="module")
def cohort():
    """set00 has one expression hit in each case."""
    (expression, is_case), (other, _) = noise(0), noise(1)
    return cohort_of(is_case, expression=hit_privately(expression, is_case), methylation=other / 20)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("permutations", [0, 50])
def test_every_table_has_its_columns(cohort, preset, permutations):
    result = analyse(cohort, SETS | {"tiny": ["g0001", "absent"]}, preset=preset, permutations=permutations)
    assert result.pathways.columns[:10].tolist() == COLUMNS.split()
    assert result.genes.columns[:5].tolist() == [
        "gene",
        "direction",
        "count",
        "count_expression",
        "count_methylation",
    ]
    assert result.calls.columns[:5].tolist() == ["gene", "sample", "layer", "direction", "caller"]
    assert result.pathways["p_value"][:-3].notna().all() == (permutations > 0)
    assert result.genes["count"].sum() == len(result.calls)
    untested = result.pathways.tail(2)
    assert untested[["pathway", "n_genes", "significant"]].to_numpy().tolist() == [["tiny", 1, False]] * 2
    assert untested["not_tested"].tolist() == ["a test needs 5 genes, and it lists 2"] * 2
    assert untested[["p_value", "p_wilcoxon", "cases_hit"]].isna().all(axis=None)


def test_a_finding_is_described(cohort):
    result = analyse(cohort)
    best = result.pathways.iloc[0]
    assert findings(result) == [("set00", "activation")]
    assert (best["evidence"], best["driver_layers"], best["group"]) == ("burden", "expression", "set00")
    assert best["effect_size"] > 0.95
    assert best["cases_hit"] == (result.outlier_map("set00") > 0).any().mean() == 1
    assert best["controls_hit"] < 0.2
    assert set(best["driver_genes"].split(", ")) <= set(SETS["set00"])
    assert not best["one_sample"]
    null = result.nulls[(result.nulls["pathway"] == "set00") & (result.nulls["direction"] == "activation")]
    assert null["share"].sum() == pytest.approx(1)
    assert null["observed"].iloc[0] > null["high"].max()
    assert (result.pathways["p_adjusted"] >= result.pathways["p_value"]).all()


def test_cases_and_controls_are_hit_alike_when_nothing_differs():
    values, is_case = noise(0, n_genes=4000, n_cases=25, n_controls=25)
    cohort = cohort_of(is_case, expression=values)
    table = analyse(cohort, consecutive_sets(4000, 10), offsets={"expression": 0}, permutations=0).pathways
    assert table["cases_hit"].mean() == pytest.approx(table["controls_hit"].mean(), abs=0.03)


def test_a_layer_that_few_controls_have_does_not_make_the_cases_look_more_hit():
    (expression, is_case), (other, _) = noise(0, n_genes=2000), noise(1, n_genes=2000)
    other[:, 42:] = np.nan
    cohort = cohort_of(is_case, expression=expression, other=other)
    table = analyse(cohort, consecutive_sets(2000), permutations=0).pathways
    assert table["cases_hit"].mean() > 0.15
    assert table["cases_hit"].mean() == pytest.approx(table["controls_hit"].mean(), abs=0.04)


def test_controls_hits_are_empty_where_none_has_the_cases_layers():
    (expression, is_case), (other, _) = noise(0), noise(1)
    expression[:, 30:45] = other[:, 45:] = np.nan
    result = analyse(cohort_of(is_case, expression=expression, other=other), permutations=0)
    assert result.pathways["controls_hit"].isna().all()
    assert any("controls lack the layers" in note for note in result.notes)


def test_extra_samples_of_the_cases_do_not_freeze_the_permutations():
    values, is_case = noise(0, n_cases=40, n_controls=20)
    values[:20, is_case] += 1
    cohort = cohort_of(is_case, {"id": np.r_[np.arange(20), np.arange(40)]}, expression=values)
    result = analyse(cohort, contrast=Contrast("group", "case", patient="id"))
    assert findings(result) == [("set00", "activation")]
    assert set(result.calls["sample"]) - set(result.samples["sample"])  # untested samples keep their calls


def test_one_wild_sample_passes_the_published_rule_and_is_flagged():
    values, is_case = noise(0)
    values[:20, 7] += 5
    cohort = cohort_of(is_case, expression=values)
    best = analyse(cohort, preset="paper").pathways.iloc[0]
    assert best[["pathway", "significant", "one_sample", "top_sample"]].tolist() == [
        "set00",
        True,
        True,
        "S007",
    ]
    assert findings(analyse(cohort)) == []


def test_overlapping_findings_form_one_group():
    values, is_case = noise(0)
    hit_privately(hit_privately(values, is_case), is_case, range(100, 120))
    variants = {f"variant{extra}": genes(400)[:18] + genes(400)[300 + extra :: 20] for extra in range(5)}
    result = analyse(cohort_of(is_case, expression=values), SETS | variants)
    groups = result.pathways[result.pathways["significant"]].groupby("group")["pathway"].agg(set)
    assert sorted(groups, key=len) == [{"set05"}, {"set00", *variants}]
    assert (result.facts["n_findings"], result.facts["n_groups"]) == (7, 2)


def test_jobs_and_the_order_of_the_inputs_change_nothing(cohort):
    flipped = {
        name: Layer.from_frame(name, layer.to_frame().iloc[::-1, ::-1])
        for name, layer in cohort.layers.items()
    }
    other = replace(cohort, layers=dict(reversed(flipped.items())), samples=cohort.samples[::-1])
    first = analyse(cohort, permutations=1500, jobs=1)
    threaded = analyse(cohort, permutations=1500, jobs=2)
    reordered = analyse(other, dict(reversed(SETS.items())), permutations=1500)
    for name, table in first.tables().items():
        pd.testing.assert_frame_equal(table, threaded.tables()[name], check_exact=True)
        pd.testing.assert_frame_equal(table, reordered.tables()[name], check_like=True, check_exact=True)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_rank_pathways_agrees_with_the_analysis_and_sees_only_its_samples(cohort, preset):
    values = cohort.layers["expression"].values.copy()
    values[:200, ::3] = np.nan
    values[200:, ::3] *= 10
    tampered = cohort_of(np.arange(60) < 30, score=values)
    design = build_design(tampered, CONTRAST).take(np.arange(60) % 3 > 0)
    ranked = rank_pathways(tampered, design, SETS, OutlierOptions.resolve(preset), 0, 1)
    full = analyse(tampered.select(samples=design.samples), preset=preset, permutations=199).pathways
    columns = ["pathway", "direction", "significant", "p_adjusted" if preset == "default" else "p_bonferroni"]
    pd.testing.assert_frame_equal(
        ranked[columns], full.drop_duplicates("pathway", ignore_index=True)[columns]
    )


def test_equation_8_keeps_each_layers_samples_and_equation_7_the_shared_ones():
    (expression, is_case), (copy_number, _) = noise(0), noise(1)
    copy_number[:, 25:35] = np.nan
    cohort = cohort_of(is_case, expression=expression, copy_number=copy_number)
    for shared, kept in ((False, np.ones(60, bool)), (True, ~np.isnan(copy_number[0]))):
        table = analyse(cohort, preset="paper", permutations=0, shared_samples=shared).genes
        calls = [
            literal.rank_calls(values[:, kept], is_case[kept], offset, 0.05, "left")
            for values, offset in ((expression, 1), (copy_number, 0.5))
        ]
        assert (
            table[table["direction"] == "silencing"].sort_values("gene")["count"] == literal.counts(calls)
        ).all()


def test_only_the_paper_preset_drops_incomplete_genes():
    (expression, is_case), (protein, _) = noise(0), noise(1)
    expression[0, 0] = protein[1] = np.nan
    cohort = cohort_of(is_case, expression=expression, protein=protein)
    default, paper = (analyse(cohort, preset=preset) for preset in ("default", "paper"))
    assert set(default.genes["gene"]) - set(paper.genes["gene"]) == {"G0000", "G0001"}
    assert default.genes.groupby("gene")["n_measured"].max()[:3].tolist() == [59, 30, 60]
    assert any("Genes left out" in note for note in paper.notes)


def test_a_layer_can_point_the_other_way(cohort):
    assert findings(analyse(cohort, directions={"expression": "down"})) == [("set00", "silencing")]


def test_every_mutation_is_a_hit_in_both_directions():
    is_case = np.arange(60) < 30
    mutation = (np.random.default_rng(0).random((400, 60)) < 0.01).astype(float)
    mutation[399, ::2] = 1
    cohort = cohort_of(is_case, mutation=hit_privately(mutation, is_case).clip(0, 1))
    result = analyse(cohort)
    assert set(findings(result)) == {("set00", "activation"), ("set00", "silencing")}
    assert len(result.calls) == 2 * cohort.layers["mutation"].values[:, is_case].sum()
    assert findings(analyse(cohort, directions={"mutation": "up"})) == [("set00", "activation")]
    assert findings(analyse(cohort, directions={"mutation": "down"})) == [("set00", "silencing")]


@pytest.mark.parametrize("options", [{}, {"caller": "fence"}, {"offsets": {"copy_number": 0}}])
def test_discrete_copy_number_with_no_spread_works(options):
    is_case = np.arange(60) < 30
    states = np.random.default_rng(0).choice([-1.0, 0, 1], (400, 60), p=[0.01, 0.98, 0.01])
    cohort = cohort_of(is_case, copy_number=hit_privately(states, is_case, size=-2))
    assert findings(analyse(cohort, **options)) == [("set00", "silencing")]


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_offset_of_an_unknown_layer_follows_its_scale(scale):
    values, is_case = noise(0)
    result = analyse(cohort_of(is_case, lipids=scale * hit_privately(values, is_case)))
    assert result.facts["layers"]["lipids"]["offset"] == pytest.approx(0.5 * scale, rel=0.05)
    assert findings(result) == [("set00", "activation")]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_constant_data_gives_no_calls_and_p_values_of_one(preset):
    cohort = cohort_of(np.arange(12) < 6, expression=np.full((400, 12), 0.1), other=np.full((400, 12), 7.3))
    result = analyse(cohort, preset=preset, offsets={"expression": 0})
    assert result.calls.empty
    assert (result.pathways[["p_value", "p_adjusted", "p_specific"]] == 1).all(axis=None)
    assert (result.pathways["p_wilcoxon"].dropna() == 1).all()


def test_strata_that_are_the_label_allow_no_finding_and_say_so(cohort):
    batched = replace(cohort, samples=cohort.samples.assign(batch=cohort.samples["group"]))
    result = analyse(batched, contrast=Contrast("group", "case", strata="batch"))
    assert (result.pathways["p_adjusted"] == 1).all()
    assert any("no result can reach" in note for note in result.notes)


def test_a_set_of_all_the_genes_gets_a_p_value_and_a_note(cohort):
    result = analyse(cohort.select(genes=genes(20)), {"set00": genes(20)})
    assert result.pathways["p_adjusted"].min() < 0.01
    assert findings(result) == []
    assert any("over 80%" in note for note in result.notes)


def test_drug_targets_mark_pathways_and_patients(cohort):
    drugs = pd.DataFrame({"gene": ["g0003", "G0003", "ABSENT", None], "drug": ["b", "a", "c", "d"]})
    result = analyse(cohort, drug_targets=drugs)
    assert result.pathways.loc[result.pathways["targetable"], "drug_targets"].unique().tolist() == ["G0003"]
    assert set(result.calls.loc[result.calls["targetable"], "gene"]) == {"G0003"}
    assert result.patient_calls("S003").iloc[0].tolist() == [
        "set00",
        "activation",
        True,
        "G0003",
        "expression",
        1,
        "a, b",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"offsets": {"expresion": 1}}, "Did you mean 'expression'"),
        ({"offsets": {"expression": -1}}, "offsets.expression"),
        ({"directions": {"expression": "left"}}, "directions.expression"),
        ({"alpha": 1}, "alpha"),
        ({"caller": "copa"}, "caller"),
        ({"permutations": -1}, "permutations"),
        ({"permutations": 0, "seed": "one"}, "seed"),
        ({"drug_targets": pd.DataFrame({"symbol": ["G0001"]})}, "columns 'gene' and 'drug'"),
        (
            {"drug_targets": pd.DataFrame({"gene": ["ENSG1"], "drug": ["a"]})},
            "No drug target is a measured gene",
        ),
    ],
)
def test_bad_options_are_refused(cohort, options, message):
    with pytest.raises(InputError, match=message):
        analyse(cohort, **options)


def test_options_that_leave_nothing_are_refused_before_computing():
    (expression, is_case), (protein, _) = noise(0), noise(1)
    expression[:200], expression[:, ::2], protein[200:], protein[:, 1::2] = [np.nan] * 4
    cohort = cohort_of(is_case, expression=expression, protein=protein)
    for option, message in (
        ("complete_genes", "No gene is complete"),
        ("shared_samples", "have every layer"),
    ):
        with pytest.raises(InputError, match=message):
            check_options(cohort, build_design(cohort, CONTRAST), SETS, OutlierOptions(**{option: True}))
