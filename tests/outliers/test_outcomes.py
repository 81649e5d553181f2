"""Survival, classes, measurements and covariates."""

import numpy as np
import pytest

from pathlier.data import Classes, Continuous, Contrast, Survival, build_design
from pathlier.errors import InputError
from pathlier.outliers.analysis import outlier_analysis, rank_pathways
from pathlier.outliers.options import OutlierOptions
from tests.outliers.cohorts import cohort_of, consecutive_sets, findings, hit_privately, noise

SETS = consecutive_sets(200)
N = 120


def cohort_with(values, risk, rng, **columns):
    """Every kind of outcome, each following `risk`."""
    time, end = rng.exponential(np.exp(-risk)), rng.exponential(2, N)
    marker = risk + rng.normal(0, 0.7, N)
    columns |= {"time": np.minimum(time, end), "event": 1 * (time <= end), "marker": marker}
    columns["subtype"] = np.array(list("CBA"))[marker.argsort().argsort() * 3 // N]
    return cohort_of(marker > np.median(marker), columns, expression=values)


def outcomes(**shared):
    return {
        "two groups": Contrast("group", "case", **shared),
        "survival": Survival("time", "event", **shared),
        "classes": Classes("subtype", **shared),
        "measurement": Continuous("marker", **shared),
    }


@pytest.fixture(scope="module")
def cohort():
    """Half of the patients have set00 hit privately, set01 lowered, and set02 moved both ways."""
    rng, (values, at_risk) = np.random.default_rng(0), noise(0, 200, N // 2, N // 2)
    hit_privately(values, at_risk)
    values[20:60, at_risk] += np.r_[np.full(20, -0.5), np.resize([0.6, -0.6], 20)][:, None]
    return cohort_with(values, 2.0 * at_risk - 1, rng, age=rng.normal(60, 9, N))


@pytest.mark.parametrize("kind", outcomes())
def test_each_kind_of_change_is_found(cohort, kind):
    result = outlier_analysis(cohort, outcomes(adjust="age")[kind], SETS, permutations=499)
    found = result.pathways.query("significant")
    if kind == "classes":
        assert ["set01", "activation"] in found[found["class"] == "C"][
            ["pathway", "direction"]
        ].to_numpy().tolist()
        assert (
            result.sample_scores("set01", "silencing", "A").groupby("class")["score"].mean().idxmax() == "A"
        )
        found = found[found["class"] == "A"]
    rows = set(zip(found["pathway"], found["direction"], strict=True))
    assert rows >= {("set00", "activation"), ("set01", "silencing"), ("set02", "mixed")}
    assert set(found["pathway"]) == {"set00", "set01", "set02"}
    assert (found["effect_low"] > 0.5).all()
    assert ("hazard_ratio" in found) == (kind == "survival")
    assert result.genes["p_value"].notna().all()
    assert len(result.facts["cases"]) == (N // 2 if kind == "two groups" else N)


def test_a_hazard_ratio_is_that_of_the_rows_score(cohort):
    design = build_design(cohort, outcomes(adjust="age")["survival"])
    result = outlier_analysis(cohort, design, SETS, permutations=199)
    for row in result.pathways.head(3).itertuples():
        score = result.sample_scores(row.pathway, row.direction)["score"].to_numpy()
        predictors = np.column_stack([score / score.std(ddof=1), design.covariates])
        assert row.hazard_ratio == pytest.approx(
            np.exp(design.response.coefficients(predictors, design.strata)[0]), rel=1e-3
        )
        assert 1 < row.hazard_low < row.hazard_ratio < row.hazard_high


@pytest.mark.parametrize("kind", outcomes())
def test_a_covariate_that_drives_both_outcome_and_genes_is_no_finding(kind):
    def least_p(seed, **shared):
        rng, values = np.random.default_rng([1, seed]), noise(seed, 200, N, 0)[0]
        age = rng.normal(size=N)
        values[:20] += 0.5 * age
        cohort = cohort_with(values, age, rng, age=age)
        design = build_design(cohort, outcomes(**shared)[kind])
        return rank_pathways(cohort, design, SETS, OutlierOptions(permutations=99), seed, 1)[
            "p_adjusted"
        ].min()

    assert least_p(0) <= 0.05
    assert sum(least_p(seed, adjust="age") <= 0.05 for seed in range(30)) <= 5


def test_genes_that_curve_with_a_covariate_do_not_mark_a_middle_class():
    def least_p(seed):
        rng, values = np.random.default_rng([2, seed]), noise(seed, 200, N, 0)[0]
        age = rng.normal(size=N)
        values[:20] += np.abs(age)
        cohort = cohort_with(values, age, rng, age=age)
        design = build_design(cohort, Classes("subtype", adjust="age"))
        return rank_pathways(cohort, design, SETS, OutlierOptions(), seed, 1)["p_adjusted"].min()

    assert sum(least_p(seed) <= 0.05 for seed in range(20)) <= 4  # the 99.7th percentile of a true 5%


def test_calls_are_made_against_a_named_reference_outside_the_design():
    rng, values = np.random.default_rng(0), noise(0, 200, N, 0)[0]
    is_normal = np.arange(N) < 20
    values[0, ~is_normal] += 4
    cohort = cohort_with(values, np.zeros(N), rng, tissue=np.where(is_normal, "normal", "tumour"))
    named, plain = (
        outlier_analysis(cohort, Survival("time", "event", reference=each), SETS, permutations=199)
        for each in ({"tissue": "normal"}, None)
    )
    calls = named.calls.query("gene == 'G0000' and direction == 'activation'")
    assert len(calls) == N - 20
    assert (calls["reference_median"] == np.median(values[0, is_normal])).all()
    assert plain.calls.query("gene == 'G0000' and direction == 'activation'").empty
    assert findings(named) == []


def test_the_published_rule_needs_two_groups(cohort):
    with pytest.raises(InputError, match="two groups"):
        outlier_analysis(cohort, Classes("subtype"), SETS, rule="bonferroni")


@pytest.mark.parametrize("kind", ["survival", "classes", "measurement"])
def test_without_permutations_there_are_calls_and_no_findings(cohort, kind):
    result = outlier_analysis(cohort, outcomes()[kind], SETS, permutations=0)
    assert len(result.calls)
    assert findings(result) == []
