import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pathlier.biomarker.analysis import biomarker_analysis
from pathlier.data import Contrast, Layer
from pathlier.errors import InputError
from tests.biomarker.cohorts import CONTRAST, GENES, SETS, figures, make_cohort, ranking_by_mean_gap


def analyse(cohort, contrast=CONTRAST, **options):
    options.setdefault("rank_pathways", ranking_by_mean_gap(cohort))
    return biomarker_analysis(cohort, contrast, SETS, **{"jobs": 1, **options})


def rows_of(result, name):
    return result.predictions[result.predictions["set"] == name].set_index("sample")


def test_the_planted_pathway_is_found_and_validated():
    cohort = make_cohort()
    rank = ranking_by_mean_gap(cohort)
    result = analyse(cohort, rank_pathways=rank, top_pathway=True)
    assert [result.facts[name] for name in ("pathway", "layer", "is_finding")] == ["SET3", "expression", True]
    assert figures(result, "cross-validation").loc["auc", "low"] > 0.75
    assert not figures(result, "training")["held_out"].any()
    assert result.stability.iloc[0].tolist() == ["pathway", "SET3", 5, 1.0, True]
    assert len(result.pair_values) == 60 * len(result.pairs)
    json.dumps([result.facts, result.options], allow_nan=False)
    folds = rows_of(result, "cross-validation")["fold"]
    assert rank.seen == [set(folds.index[folds != fold]) for fold in range(6)]
    for name, table in analyse(cohort, jobs=2, top_pathway=True).tables().items():
        pd.testing.assert_frame_equal(table, result.tables()[name])


def test_a_folds_test_owes_nothing_to_its_held_out_samples():
    cohort = make_cohort(shift=0.3)
    before = rows_of(analyse(cohort), "cross-validation")
    kept, *changed = before.index[before["fold"] == 1]
    layers = {}
    for name, layer in cohort.layers.items():
        frame = layer.to_frame()
        frame[changed] = np.random.default_rng(9).normal(size=(120, len(changed))) * 50
        layers[name] = Layer.from_frame(name, frame)
    after = rows_of(analyse(replace(cohort, layers=layers)), "cross-validation")
    pd.testing.assert_series_equal(before.loc[kept], after.loc[kept])


def test_noise_validates_at_chance_and_gets_no_confident_probability():
    results = [analyse(make_cohort(14, 22, shift=0, seed=seed), layer="expression") for seed in range(16)]
    held_out, training = (
        pd.DataFrame([figures(result, name).loc["auc", ["value", "low", "high"]] for result in results])
        for name in ("cross-validation", "training")
    )
    assert held_out["value"].mean() == pytest.approx(0.5, abs=0.06)
    assert ((held_out["low"] < 0.5) & (held_out["high"] > 0.5)).sum() >= 14
    assert training["value"].mean() > 0.75
    assert np.mean([rows_of(result, "training")["probability"].std() for result in results]) < 0.04
    assert not results[0].facts["best_pathway"]["is_finding"]


@pytest.fixture(scope="module")
def paired():
    """Diagnosis and remission samples of 40 patients, and relapses of the first 20."""
    cohort = make_cohort(60, 40)
    patient = np.concatenate([np.arange(40), np.arange(20), np.arange(40)])
    table = cohort.samples.assign(
        time=np.repeat(["diagnosis", "relapse", "remission"], [40, 20, 40]),
        patient=patient,
        karyotype=np.where(np.arange(100) < 40, patient % 5 == 0, None),
    )
    options = {"further_sets": {"relapse": Contrast("time", "relapse", "remission")}, "balance": "karyotype"}
    contrast = Contrast("time", "diagnosis", "remission", patient="patient")
    return replace(cohort, samples=table), contrast, options


def test_the_papers_design(paired):
    cohort, contrast, options = paired
    rank, patient = ranking_by_mean_gap(cohort), cohort.samples["patient"]
    result = analyse(cohort, contrast, preset="paper", rank_pathways=rank, **options)
    training, test = (rows_of(result, name).index for name in ("training", "test"))
    assert (len(training), len(test), result.facts["k"]) == (40, 40, 5)
    assert not set(patient[training]) & set(patient[test])
    assert (patient[training] % 5 == 0).sum() == 8
    assert set().union(*rank.seen) == set(training)
    assert len(rows_of(result, "relapse")) == 60
    assert not figures(result, "relapse")["held_out"].any()
    assert any("optimistic" in note for note in result.notes)


def test_further_sets_leave_out_training_patients(paired):
    cohort, contrast, options = paired
    result, patient = analyse(cohort, contrast, validation="half", **options), cohort.samples["patient"]
    assert not set(patient[rows_of(result, "training").index]) & set(
        patient[rows_of(result, "relapse").index]
    )
    assert figures(result, "relapse")["held_out"].all()
    assert figures(result, "relapse").loc["auc", "value"] > 0.85


def test_under_folds_a_further_sample_is_called_by_its_patients_fold(paired):
    cohort, contrast, options = paired
    calls = analyse(cohort, contrast, **options).predictions.query("set != 'training'")
    assert (calls["set"] == "relapse").sum() == 60
    assert (calls.groupby(calls["sample"].map(cohort.samples["patient"]))["fold"].nunique() == 1).all()


def test_small_folds_do_not_compare_a_patient_with_itself():
    cohort = make_cohort(12, 12)
    own = np.tile(10 * np.random.default_rng(0).normal(size=(120, 12)), 2)
    layer = replace(cohort.layers["expression"], values=own + np.outer([1, -1] * 60, np.arange(24) < 12) * 3)
    table = cohort.samples.assign(patient=np.arange(24) % 12)
    cohort = replace(cohort, layers={"expression": layer}, samples=table)
    result = analyse(cohort, replace(CONTRAST, patient="patient"), whole_genome=True, k=25, folds=100)
    assert result.facts["folds"] == 6
    calls = rows_of(result, "cross-validation").join(table)
    pairs = calls.query("is_case").merge(calls.query("~is_case"), on="fold").query("patient_x != patient_y")
    literal = np.mean(np.sign(pairs["score_x"] - pairs["score_y"]) / 2 + 0.5)
    assert figures(result, "cross-validation").loc["auc", "value"] == pytest.approx(literal)


def batched(batch, shift):
    cohort = make_cohort(50, 50, shift=shift)
    effects = 2 * np.random.default_rng(1).normal(size=(120, batch.max() + 1))
    layer = replace(
        cohort.layers["expression"], values=cohort.layers["expression"].values + effects[:, batch]
    )
    return replace(cohort, layers={"expression": layer}, samples=cohort.samples.assign(batch=batch))


BY_BATCH = replace(CONTRAST, strata="batch")
CONFOUNDED = np.repeat([0, 1, 0, 1], [45, 5, 5, 45])


def test_a_batch_that_follows_the_label_is_not_validated():
    cohort = batched(CONFOUNDED, shift=0)
    assert analyse(cohort, whole_genome=True).performance["low"][0] > 0.7
    result = analyse(cohort, BY_BATCH, whole_genome=True, further_sets={"again": CONTRAST})
    for name in ("cross-validation", "again"):
        assert figures(result, name).loc["auc", "low"] < 0.5 < figures(result, name).loc["auc", "high"]
        assert figures(result, name).loc["p_value", "value"] > 0.05
    assert rows_of(result, "training")["probability"].between(0.35, 0.65).all()


@pytest.mark.parametrize(
    ("batch", "validation"),
    [(CONFOUNDED, "folds"), (np.arange(100) % 50 // 2, "half"), (np.r_[:50, 49:-1:-1], "folds")],
)
def test_an_effect_within_strata_is_found(batch, validation):
    result = analyse(batched(batch, shift=4), BY_BATCH, whole_genome=True, k=5, validation=validation)
    assert result.performance["low"][0] > 0.6
    assert result.pairs[["first", "second"]].isin(SETS["SET3"]).any(axis=1).all()


def test_strata_that_are_the_classes_are_refused():
    with pytest.raises(InputError, match="No value of 'batch' has both"):
        analyse(batched(np.arange(100) // 50, shift=0), BY_BATCH)


def test_a_fold_too_small_to_rank_makes_no_calls():
    cohort = make_cohort()
    rank = ranking_by_mean_gap(cohort)

    def needs_one_sample(design):
        if "S0000" not in design.samples:
            raise InputError("Too few controls.")
        return rank(design)

    result = analyse(cohort, rank_pathways=needs_one_sample, top_pathway=True)
    assert figures(result, "cross-validation").loc["no_call", "value"] == 12


def test_an_external_cohort_on_another_platform():
    other = make_cohort(seed=3, prefix="X")
    frame = np.exp(other.layers["expression"].to_frame().drop(GENES[36:40])).rename(str.lower)
    other = replace(other, layers={"expression": Layer.from_frame("expression", frame)})
    result = analyse(make_cohort(), external={"trial": (other, CONTRAST)})
    assert (rows_of(result, "trial")["voting"] == result.facts["k"]).all()
    assert figures(result, "trial").loc["auc", "value"] > 0.85
    assert [note.values["genes"] for note in result.notes if note.code == "genes_left_out"] == [GENES[36:40]]


def test_training_samples_under_other_ids_are_left_out_of_an_external_cohort():
    cohort, other = make_cohort(), make_cohort(seed=3, prefix="X")
    frame = other.layers["expression"].to_frame()
    frame.iloc[:, :5] = cohort.layers["expression"].values[:, :5]
    other = replace(other, layers={"expression": Layer.from_frame("expression", frame)})
    result = analyse(cohort, external={"trial": (other, CONTRAST)}, k=3)
    assert rows_of(result, "trial").index.tolist() == frame.columns[5:].tolist()


def test_named_pathways_and_the_whole_genome_need_no_ranking():
    cohort = make_cohort()
    named = analyse(cohort, rank_pathways=None, pathways=["SET1", "SET3"], layer="expression", k=3)
    assert [named.facts[name] for name in ("pathway", "candidates", "is_finding")] == [
        "SET1 + SET3",
        24,
        None,
    ]
    genome = biomarker_analysis(cohort, CONTRAST, whole_genome=True, k=3)
    assert (genome.facts["pathway"], genome.facts["candidates"]) == (None, 120)


@pytest.mark.parametrize(("cases", "controls"), [(3, 3), (3, 40), (16, 5)])
def test_small_classes_give_wide_intervals(cases, controls):
    result = analyse(make_cohort(cases, controls, shift=4))
    area = figures(result, "cross-validation").loc["auc"]
    assert area["low"] < 0.75 < area["value"]


def test_samples_that_lack_the_layer_are_counted():
    cohort = make_cohort()
    layers = {
        **cohort.layers,
        "expression": cohort.layers["expression"].select(samples=cohort.samples.index[7:]),
    }
    result = analyse(replace(cohort, layers=layers), pathways="SET3")
    assert figures(result, "cross-validation").loc["no_call", "value"] == 7
    assert any("7 of 60" in note for note in result.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pathways": ["SET33"]}, "Did you mean 'SET3'"),
        ({"pathways": ["SET3"], "whole_genome": True}, "exclude"),
        ({"k": 7, "top_pathway": True}, "14 features"),
        ({"balance": "karyotype"}, "no column"),
        ({"preset": "paper"}, "training half"),
        ({"further_sets": {"test": CONTRAST}}, "taken"),
        ({"external": {"again": (make_cohort(4, 3), CONTRAST)}}, "training patients"),
    ],
)
def test_bad_input_is_refused_before_any_ranking(options, message):
    with pytest.raises(InputError, match=message):
        analyse(make_cohort(4, 20), rank_pathways=pytest.fail, **options)
