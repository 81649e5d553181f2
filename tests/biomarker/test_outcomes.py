"""Survival, classes, measurements and covariates, from training to `predict`."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pathlier import load_biomarker, train_biomarker
from pathlier.biomarker.analysis import biomarker_analysis
from pathlier.data import Classes, Cohort, Continuous, Contrast, Layer, Survival
from pathlier.data.outcomes.survival import EventTimes
from pathlier.errors import InputError
from tests.biomarker.cohorts import GENES, figures

OUTCOMES = {
    "survival": Survival("days", "died"),
    "classes": Classes("subtype"),
    "continuous": Continuous("level"),
}
VERSION_2 = Path(__file__).parents[1] / "stored" / "version_2"


def make_cohort(seed=0, size=120, effect=1.0, prefix="S"):
    """A hidden score moves 20 genes, the hazard and a level. Each subtype has 10 genes of its own."""
    rng = np.random.default_rng(seed)
    hidden, subtype = rng.normal(size=size), np.arange(size) % 3
    values = rng.normal(size=(120, size))
    values[:20] += np.outer([1, -1] * 10, hidden)
    values[20:50] += 1.5 * effect * (np.arange(30)[:, None] // 10 == subtype)
    event, censoring = rng.exponential(np.exp(-effect * hidden)), rng.exponential(2, size)
    columns = {
        "days": np.minimum(event, censoring),
        "died": (event < censoring).astype(int),
        "level": effect * hidden + rng.normal(size=size),
        "subtype": np.array(list("ABC"))[subtype],
        "hidden": hidden,
    }
    table = pd.DataFrame(columns, [f"{prefix}{number:03}" for number in range(size)])
    return Cohort({"expression": Layer("expression", values, GENES, table.index)}, table)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_saved_test_scores_a_new_cohort_as_the_study_does(kind, tmp_path):
    outcome, new = OUTCOMES[kind], make_cohort(1, prefix="N")
    result = biomarker_analysis(make_cohort(), outcome, external={"trial": (new, outcome)}, jobs=1)
    first = result.performance.iloc[0]
    assert [first["set"], first["metric"]] == ["trial", "auc" if kind == "classes" else "concordance"]
    assert min(first["low"], figures(result, "cross-validation")["low"].iloc[0]) > 0.55
    json.dumps(result.facts, allow_nan=False)
    result.model.save(tmp_path / "model.json")
    model = load_biomarker(tmp_path / "model.json")
    assert (model, model.record.format_version) == (result.model, 2)
    in_study = result.predictions.query("set == 'trial'")
    assert model.predict(new)["call"].tolist() == in_study["call"].tolist()
    again = model.performance(new, new.samples)
    np.testing.assert_allclose(
        again[["value", "low", "high"]], figures(result, "trial")[["value", "low", "high"]]
    )
    assert train_biomarker(make_cohort(), outcome).pairs.equals(model.pairs)


def test_survival_gives_risk_groups_and_their_hazard_ratio():
    result = biomarker_analysis(make_cohort(), OUTCOMES["survival"], jobs=1)
    calls = result.predictions.query("set == 'training'")
    assert (calls["call"] == "high").mean() == pytest.approx(0.5, abs=0.06)
    times = EventTimes(calls["time"].to_numpy(), calls["event"].to_numpy())
    (log_ratio,) = times.coefficients((calls[["call"]] == "high").to_numpy(float), np.zeros(120, int))
    assert figures(result, "training").loc["hazard_ratio", "value"] == pytest.approx(
        np.exp(log_ratio), rel=1e-4
    )
    held_out = figures(result, "cross-validation")
    assert held_out.loc["hazard_ratio", "low"] > 1.5
    assert held_out.loc["p_value", "value"] < 1e-4


def test_the_confusion_table_counts_the_calls():
    result = biomarker_analysis(make_cohort(), OUTCOMES["classes"], jobs=1)
    calls = result.predictions.query("set == 'cross-validation'")
    counted = result.confusion.query("set == 'cross-validation' and samples > 0").set_index(["class", "call"])
    assert counted["samples"].to_dict() == calls.value_counts(["class", "call"]).to_dict()
    accuracy = figures(result, "cross-validation").loc["accuracy", "value"]
    assert accuracy == pytest.approx((calls["class"] == calls["call"]).mean())
    assert accuracy > 0.85


def test_new_samples_need_not_have_every_class_or_only_those():
    model, new = train_biomarker(make_cohort(), OUTCOMES["classes"]), make_cohort(1, 9, prefix="N")
    table = model.performance(new, new.samples["subtype"].replace({"A": "a", "C": "other"}))
    assert table.query("metric == 'patients'")["value"].tolist() == [6]
    assert table.query("metric == 'sensitivity'")["value"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize("kind", OUTCOMES)
def test_noise_validates_at_chance(kind):
    results = [
        biomarker_analysis(make_cohort(seed, 60, 0), OUTCOMES[kind], k=9, jobs=1) for seed in range(16)
    ]
    held_out = pd.DataFrame([result.performance.iloc[0] for result in results])
    assert held_out["value"].mean() == pytest.approx(0.5, abs=0.04)
    assert (held_out["low"] > 0.5).sum() <= 1


@pytest.mark.parametrize("outcome", [Contrast("high", True), OUTCOMES["survival"], OUTCOMES["continuous"]])
def test_a_covariate_that_drives_outcome_and_genes_gets_no_credit(outcome):
    cohort = make_cohort(size=200)
    cohort = replace(cohort, samples=cohort.samples.assign(high=cohort.samples["level"] > 0))
    plain, adjusted = (
        biomarker_analysis(cohort, each, k=9, jobs=1).performance.iloc[0]
        for each in (outcome, outcome.with_options(adjust="hidden"))
    )
    assert adjusted["low"] < 0.5 < adjusted["high"]
    assert plain["low"] > 0.6


def test_a_gene_that_steps_with_a_numeric_covariate_gets_no_credit():
    rng, samples = np.random.default_rng(0), [f"S{number:03}" for number in range(400)]
    age = rng.normal(size=400)
    table = pd.DataFrame({"age": age, "high": age + 0.4 * rng.normal(size=400) > 0.5}, samples)
    values = np.outer([1, -1] * 20, np.tanh(2 * age - 1)) + rng.normal(size=(40, 400))
    cohort = Cohort({"expression": Layer("expression", values, np.arange(40), samples)}, table)
    area = biomarker_analysis(cohort, Contrast("high", True, adjust="age"), k=19, jobs=1).performance.iloc[0]
    assert area["value"] == pytest.approx(0.5, abs=0.1)


def test_another_kind_of_outcome_is_refused():
    with pytest.raises(InputError, match="another kind of outcome"):
        biomarker_analysis(make_cohort(), OUTCOMES["survival"], further_sets={"x": OUTCOMES["classes"]})


@pytest.mark.parametrize(
    ("kind", "calls"),
    [("survival", ["high", "low"]), ("continuous", ["high", "low"]), ("classes", ["A", "B"])],
)
def test_a_version_2_file_gives_the_calls_that_it_always_gave(kind, calls):
    model = load_biomarker(VERSION_2 / f"model_{kind}.json")
    new = pd.read_csv(VERSION_2 / "model_samples.tsv", sep="\t", index_col=0)
    assert model.predict(new)["call"].tolist() == calls
