"""A whole study's figures, for each kind of outcome."""

from functools import cache

import numpy as np
import pytest
from matplotlib.colors import to_hex

import pathlier
from pathlier import Effect, plots
from pathlier.report.figure_list import planned_figures
from tests.plots.layout import layout_faults
from tests.report.studies import CONTROL, planted_study

SETS = {f"SET {number}": [f"G{20 * number + at}" for at in range(20)] for number in range(20)}
PLANTED = "SET 3"
EVERY_STUDY = {
    *("pathway_overview", "sample_overview", "pathway_score", "pathway_map", "outlier_map", "gene_profile"),
    *("pathway_heatmap", "outlier_null", "patient_network", "graph_null", "integration_gain", "pair_scatter"),
}
FURTHER = {
    "two_groups": {"layer_roc", "biomarker_roc"},
    "survival": {"biomarker_survival"},
    "classes": {"class_heatmap", "layer_roc", "confusion_table"},
    "continuous": {"biomarker_score"},
}


@cache
def study_of(kind):
    """A shift in methylation alone, too small for outlier calls. Two samples lack the outcome."""
    planted = {PLANTED: Effect("shared", "silencing", size=0.2, share=1, layers=["methylation"])}
    made = pathlier.simulate_cohort(36, 48, gene_sets=SETS, planted=planted, outcome=kind, seed=2)
    quick = {"jobs": 1, "permutations": 400, "graph": {"splits": 6}}
    unlabelled = pathlier.Cohort(
        made.cohort.layers, made.cohort.samples.iloc[:-2].reindex(made.cohort.samples.index)
    )
    return pathlier.run_study(
        unlabelled, made.contrast, SETS, biomarker={"layer": "methylation", "k": 3}, **quick
    )


def texts(ax):
    return [text.get_text() for text in ax.texts]


@pytest.mark.parametrize("kind", FURTHER)
def test_each_outcome_has_its_figures_and_none_has_a_fault(kind):
    faults = {name: layout_faults(figure) for name, figure in study_of(kind).figures().items()}
    assert faults == {name: [] for name in EVERY_STUDY | FURTHER[kind]}


def test_a_saved_study_draws_the_same_figures(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlier.report.page.planned_figures", lambda content: [])
    study = study_of("survival")
    study.save(tmp_path, jobs=1)
    loaded = pathlier.load_study(tmp_path)
    assert {plan.name for plan in planned_figures(loaded)} == EVERY_STUDY | FURTHER["survival"]
    before, after = (each.figures("set 7") for each in (study, loaded))
    for name in ("pathway_score", "outlier_map", "gene_profile", "pathway_heatmap"):
        assert before[name]._repr_png_() == after[name]._repr_png_()


def test_the_overview_prints_the_tables_hazard_ratio_and_interval():
    outliers = study_of("survival").outliers
    numbers = outliers.pathways.loc[0, ["hazard_ratio", "hazard_low", "hazard_high"]]
    assert "{:.2f} ({:.2f} to {:.2f})".format(*numbers) in texts(plots.pathway_overview(outliers).axes[0])


def test_the_map_shows_a_shift_in_the_layer_that_holds_it():
    study = study_of("two_groups")
    bar, first, *_ = plots.pathway_map(study.outliers, *study.figure_inputs(), PLANTED).axes
    assert first.get_title("left").startswith("methylation")
    assert set(texts(first)) <= set(SETS[PLANTED])
    is_case = np.array([to_hex(colour) == plots.palette.CASE for colour in bar.images[0].get_array()[0]])
    cells = first.images[0].get_array().astype(int)
    orange = (cells[..., 0] - cells[..., 2]).mean(axis=0)
    assert orange[is_case].mean() > 0 > orange[~is_case].mean()


def test_the_class_heatmap_marks_the_planted_class():
    ax = study_of("classes").figures()["class_heatmap"].axes[0]
    places = {text.get_text(): text.get_position() for text in ax.texts}
    cell = (places["A"][0], places[PLANTED][1])
    assert "▼" in [text.get_text() for text in ax.texts if text.get_position() == cell]
    red, _, blue, _ = ax.images[0].get_array()[cell[::-1]]
    assert blue > red


def test_the_confusion_table_counts_the_held_out_calls():
    biomarker = study_of("classes").biomarker
    made = biomarker.predictions[biomarker.predictions["set"] == "cross-validation"]
    counts = {text.get_position(): text.get_text() for text in plots.biomarker_calls(biomarker).texts[::-1]}
    cells = {place: text for place, text in counts.items() if text.isdigit()}
    assert cells[1, 2] == str(((made["class"] == "C") & (made["call"] == "B")).sum())


def test_the_confusion_table_of_two_groups_names_them():
    ax = plots.biomarker_calls(planted_study().biomarker)
    assert texts(ax).count(CONTROL) == 2
    assert sum(int(text) for text in texts(ax) if text.isdigit()) == 48


def test_the_risk_groups_hold_the_held_out_events():
    biomarker = study_of("survival").biomarker
    made = biomarker.predictions[biomarker.predictions["set"] == "cross-validation"]
    events = made.groupby("call")["event"].sum()
    keys = [text.get_text().strip() for text in plots.biomarker_calls(biomarker).get_legend().texts]
    assert keys == [f"{call} risk: {events[call]} events" for call in ("low", "high")]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda study: plots.layer_roc(study.graph), "need groups or classes"),
        (lambda study: plots.biomarker_roc(study.biomarker), "needs two groups"),
        (lambda study: plots.class_heatmap(study.outliers, study.scores.table), "several classes"),
        (lambda study: plots.outlier_map(study.outliers, subtype="A"), "no classes"),
    ],
)
def test_a_figure_of_another_outcome_is_refused(draw, message):
    with pytest.raises(pathlier.InputError, match=message):
        draw(study_of("survival"))
