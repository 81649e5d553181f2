"""The figures that take plain arrays and tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from pathlier import Classes, Cohort, Continuous, Contrast, InputError, Layer, Survival, plots
from pathlier.plots.samples import principal_components
from pathlier.plots.survival import survival_curve
from tests.plots.layout import layout_faults

REFERENCE = Path(__file__).parents[1] / "reference"
PATIENTS = pd.read_csv(REFERENCE / "survival.tsv", sep="\t", index_col="sample")
SURVFIT = pd.read_csv(REFERENCE / "kaplan_meier.tsv", sep="\t")
VALUES = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 120)), columns=PATIENTS.index).add_prefix(
    "G", axis=0
)
COHORT = Cohort({"expression": Layer.from_frame("expression", VALUES)}, PATIENTS)


def legend(ax):
    return [text.get_text().strip() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("grade", ["low", "mid", "high"])
def test_a_curve_and_its_limits_equal_survfit(grade):
    own = PATIENTS[PATIENTS["grade"] == grade]
    curve = survival_curve(own["time"].to_numpy(float), own["event"].to_numpy(bool))
    theirs = SURVFIT.loc[SURVFIT["grade"] == grade, ["time", "share", "low", "high"]]
    np.testing.assert_allclose(np.column_stack(curve), theirs, atol=1e-9)


def test_the_drawn_steps_and_numbers_at_risk_equal_survfit():
    ax = plots.kaplan_meier(PATIENTS["time"], PATIENTS["event"], PATIENTS["grade"])
    steps = [line for line in ax.lines if line.get_drawstyle() == "steps-post"]
    numbers = [int(text.get_text()) for text in ax.texts if text.get_text().isdigit()]
    expected = []
    for line, (_, theirs) in zip(steps, SURVFIT.groupby("grade"), strict=True):
        x, y = line.get_data()
        assert y[np.searchsorted(x, theirs["time"], "right") - 1] == pytest.approx(theirs["share"].to_numpy())
        expected += [
            max(theirs.loc[theirs["time"] >= tick, "at_risk"], default=0) for tick in ax.get_xticks()
        ]
    assert numbers == expected
    assert layout_faults(ax.figure) == []


@pytest.mark.parametrize(
    "arrays",
    [([1, 2], [1], "ab"), ([1, -2], [1, 0], "ab"), ([1, 2], [1, 2], "ab"), ([1, np.nan], [1, 0], "ab")],
)
def test_curves_refuse_what_is_not_survival(arrays):
    with pytest.raises(InputError, match="ach patient"):
        plots.kaplan_meier(*map(list, arrays))


def test_a_patient_with_two_samples_is_at_risk_once():
    twice = PATIENTS.assign(**PATIENTS.groupby("patient")[["time", "event"]].transform("first"))
    outcome = Survival("time", "event", patient="patient")
    ax = plots.score_by_outcome(twice["score"], Cohort(COHORT.layers, twice), outcome)
    at_start = [text.get_text() for text in ax.texts if text.get_position() == (0, 0)]
    assert sum(int(text) for text in at_start if text.isdigit()) == 100


def test_the_high_third_of_a_risk_score_has_the_most_events():
    ax = plots.score_by_outcome(PATIENTS["score"], COHORT, Survival("time", "event"))
    events = {text.split(":")[0]: int(text.split()[1]) for text in legend(ax)}
    assert events["low"] < events["high"]
    assert sum(events.values()) == PATIENTS["event"].sum()


def test_scores_are_matched_to_classes_by_sample_id():
    scores = PATIENTS["score"].iloc[:5:-1]
    ax = plots.score_by_outcome(scores, COHORT, Classes("grade"))
    shown = [sorted(line.get_xdata()) for line in ax.lines if line.get_marker() == "o"]
    assert shown == [sorted(values) for _, values in scores.groupby(PATIENTS["grade"])]


def test_a_score_stands_against_its_measurement():
    points = plots.score_by_outcome(PATIENTS["score"], COHORT, Continuous("dose")).lines[0]
    assert points.get_xydata().tolist() == PATIENTS[["dose", "score"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "outcome", [Contrast("event", 1), Survival("time", "event"), Classes("grade"), Continuous("dose")]
)
def test_a_score_that_never_varies_is_still_drawn(outcome):
    assert layout_faults(plots.score_by_outcome(PATIENTS["score"] * 0, COHORT, outcome).figure) == []


def test_a_forest_plot_places_and_prints_each_interval():
    rows = pd.DataFrame(
        [
            ("a", 2, 1, 4, False),
            ("b", 1, 1e-300, 1e300, False),
            ("c", *[np.nan] * 3, False),
            ("all", 1.5, 1.2, 2, True),
        ],
        columns=["label", "estimate", "low", "high", "pooled"],
    )
    ax = plots.forest_plot(rows, log=True)
    assert {"2.00 (1.00 to 4.00)", "1.50 (1.20 to 2.00)"} <= {text.get_text() for text in ax.texts}
    ticks = {
        text.get_text(): place for text, place in zip(ax.get_xticklabels(), ax.get_xticks(), strict=True)
    }
    assert ticks["1"] == 0 == ax.lines[0].get_xdata()[0]
    assert np.exp(ax.collections[1].get_segments()[0][:, 0]) == pytest.approx([1, 4])
    assert np.exp(ax.patches[0].get_xy()[:3, 0]) == pytest.approx([1.2, 1.5, 2])
    assert np.ptp(ax.get_xlim()) < 10
    assert layout_faults(ax.figure) == []


def test_the_components_equal_scikit_learns():
    _, points, shares = principal_components(COHORT.layers["expression"], PATIENTS.index)
    theirs = PCA(2)
    np.testing.assert_allclose(abs(points), abs(theirs.fit_transform(VALUES.T)), atol=1e-4)
    np.testing.assert_allclose(shares, theirs.explained_variance_ratio_, atol=1e-6)


def test_a_batch_stands_apart_in_its_own_colour():
    shifted = Layer.from_frame("expression", VALUES + 3 * (PATIENTS["site"] == "b"))
    figure = plots.sample_overview(Cohort({"expression": shifted}, PATIENTS), Classes("grade", strata="site"))
    key = figure.legends[1]
    colours = {
        text.get_text().strip(): mark.get_color()
        for text, mark in zip(key.texts, key.legend_handles, strict=True)
    }
    places = {line.get_color(): abs(line.get_xdata()) for line in figure.axes[1].lines}
    assert places[colours["b"]].min() > places[colours["a"]].max()
    assert layout_faults(figure) == []


def test_many_strata_and_classes_still_fit():
    many = Cohort(COHORT.layers, PATIENTS.assign(kind=np.arange(120) % 30, pair=np.arange(120) // 4))
    outcome = Classes("kind", strata="pair")
    assert layout_faults(plots.sample_overview(many, outcome)) == []
    assert layout_faults(plots.score_by_outcome(PATIENTS["score"], many, outcome).figure) == []
