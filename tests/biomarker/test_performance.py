from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from pathlier.biomarker import performance
from pathlier.biomarker.calibration import calibrate
from pathlier.biomarker.comparisons import Comparisons
from pathlier.data import Design


def independent(is_case, folds=None):
    return Comparisons.of(Design.independent(is_case), folds)[0]


def design_of(calls):
    columns = {"patients": calls["patient"].to_numpy(), "strata": calls["stratum"].to_numpy(int)}
    return replace(Design.independent(calls["is_case"].to_numpy()), **columns)


def performance_table(calls):
    return performance.performance_table(design_of(calls), calls)


def calls_of(tp, fp, fn, tn):
    table = pd.DataFrame(
        {
            "is_case": np.repeat([True, False, True, False], [tp, fp, fn, tn]),
            "score": np.repeat([1, -1], [tp + fp, fn + tn]),
            "call": np.repeat(["case", "control"], [tp + fp, fn + tn]),
        }
    )
    return table.assign(patient=table.index, stratum=0, fold=0, probability=np.nan)


@pytest.mark.parametrize(
    ("counts", "published", "from_r"),
    [
        ((80, 6, 16, 90), (72, 93), (26.143080, 236.37200, 9.7319348e-30)),
        ((82, 13, 14, 83), (36, 86), (15.516142, 92.028842, 5.5514448e-25)),
        ((38, 6, 8, 40), (30, 86), (8.9691476, 118.94476, 1.3366149e-11)),
    ],
)
def test_table_3_of_ochs_et_al(counts, published, from_r):
    table = performance_table(calls_of(*counts)).set_index("metric")
    assert (round(table.loc["odds_ratio", "value"]), round(100 * table.loc["ppv", "value"])) == published
    assert table.loc["odds_ratio", ["low", "high"]].tolist() == pytest.approx(from_r[:2], rel=0.01)
    assert table.loc["p_value", "value"] == pytest.approx(from_r[2], rel=1e-6, abs=0)


def test_copies_of_a_patient_do_not_narrow_an_interval():
    once = calls_of(12, 3, 5, 14)
    tables = [performance_table(calls).set_index("metric") for calls in (once, pd.concat([once] * 3))]
    np.testing.assert_allclose(tables[0][["low", "high"]], tables[1][["low", "high"]])
    assert tables[0].loc["p_value", "value"] == tables[1].loc["p_value", "value"]


def test_folds_that_disagree_on_the_cutoff_widen_sensitivity_and_specificity():
    calls = calls_of(40, 40, 40, 40)
    alike, unlike = (
        performance_table(calls.assign(fold=folds)).set_index("metric").eval("high - low")
        for folds in (calls.index % 4 + 1, calls.index % 2 + 2 * (calls["score"] > 0) + 1)
    )
    assert (unlike > 2 * alike)[["sensitivity", "specificity"]].all()
    assert unlike["balanced_accuracy"] == alike["balanced_accuracy"]


def test_folds_with_different_class_shares_do_not_bias_the_auc():
    is_case, folds = np.array([1, 1, 1, 0, 1, 0, 0, 0], bool), np.repeat([1, 2], 4)
    assert independent(is_case, folds).concordance(folds[None] * 1.0).value == 0.5


def test_the_auc_and_its_curve_compare_other_patients_of_one_fold_and_stratum():
    rng = np.random.default_rng(0)
    calls = pd.DataFrame({"is_case": rng.random(120) < 0.4, "patient": np.arange(120) // 3, "call": "case"})
    calls = calls.assign(fold=calls["patient"] % 4 + 1, stratum=rng.integers(2, size=120), probability=np.nan)
    calls["score"] = np.round(rng.normal(size=120) + calls["is_case"] + calls["fold"] + calls["stratum"])
    pairs = calls.query("is_case").merge(calls.query("~is_case"), on=["fold", "stratum"])
    pairs = pairs.query("patient_x != patient_y")
    literal = np.mean(np.sign(pairs["score_x"] - pairs["score_y"]) / 2 + 0.5)
    assert performance_table(calls)["value"][0] == pytest.approx(literal)
    curve = performance.roc_within_folds(design_of(calls), calls)
    area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
    assert area == pytest.approx(literal, abs=0.002)


def test_calls_that_only_tell_the_stratum_get_no_credit():
    calls = calls_of(45, 5, 5, 45)
    calls["stratum"] = (calls["score"] > 0).astype(int)
    figures = performance_table(calls).set_index("metric")["value"]
    assert figures["auc":"p_value"].tolist() == pytest.approx([0.5] * 6 + [1, 1])
    assert figures["true_positives"] == 45
    compared = Comparisons.of(design_of(calls))[0]
    assert calibrate(calls["score"].to_numpy(float), compared).slope == 0
    apart = performance_table(calls.assign(stratum=calls["is_case"], probability=0.5)).set_index("metric")
    assert apart.loc["auc":"brier", "value"].isna().all()


def test_calibration_recovers_a_true_curve():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=20_000)
    is_case = rng.random(20_000) < expit(2 * scores - 1)
    assert calibrate(scores, independent(is_case)) == pytest.approx((-1, 2), abs=0.06)


def test_calibration_claims_little_from_little():
    is_case = np.arange(10) < 5
    intercept, slope = calibrate(is_case - 0.5, independent(is_case))
    assert 0.5 < expit(intercept + slope / 2) < 6 / 7
    assert calibrate(0.5 - is_case, independent(is_case)).slope == 0
    assert calibrate(np.zeros(10), independent(is_case)).slope == 0
