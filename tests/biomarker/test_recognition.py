"""`predict` knows values of another layer, and the samples that trained the test."""

import numpy as np
import pandas as pd
import pytest

from pathlier import simulate_cohort, train_biomarker
from pathlier.errors import InputError

SIMULATED = simulate_cohort(40, 40, n_genes=400)
TRAINING, NEW = (SIMULATED.cohort.select(samples=SIMULATED.cohort.samples.index[side::2]) for side in (0, 1))
LAYERS = ["expression", "methylation", "copy_number"]


@pytest.fixture(scope="module")
def models():
    return {name: train_biomarker(TRAINING, SIMULATED.contrast, layer=name, k=5) for name in LAYERS}


def frame_of(cohort, layer="expression"):
    return cohort.layers[layer].to_frame()


@pytest.mark.parametrize("given", LAYERS)
@pytest.mark.parametrize("trained", LAYERS)
@pytest.mark.parametrize("count", [1, 40])
def test_only_the_tests_own_layer_is_called(models, trained, given, count):
    values = frame_of(NEW, given).iloc[:, :count]
    if trained == given:
        assert len(models[trained].predict(values)) == count
    else:
        with pytest.raises(InputError, match=f"trained on the layer '{trained}'"):
            models[trained].predict(values)


def test_other_platforms_and_units_of_the_layer_are_called(models):
    values, betas = frame_of(TRAINING), frame_of(TRAINING, "methylation").clip(0.001, 0.999)
    ratios = values.sub(values.mean(axis=1), axis=0)
    filled_in = ratios.mask(np.random.default_rng(0).random(ratios.shape) < 0.55, 0)
    for other in (
        filled_in,
        np.exp2(values),
        values.rank(pct=True),
        values.round(),
        ratios,
        (0.3 * ratios).round(2),
    ):
        assert len(models["expression"].predict(other)) == 40
    for other in (100 * betas, np.log2(betas / (1 - betas))):
        assert len(models["methylation"].predict(other)) == 40


def test_segments_and_gistic_calls_are_no_expression(models):
    values = frame_of(NEW)
    segments = np.random.default_rng(0).normal(0, 0.6, (20, 40)).repeat(20, axis=0)
    for other in (segments.round(4), segments.round()):
        with pytest.raises(InputError, match="copy number"):
            models["expression"].predict(pd.DataFrame(other, values.index, values.columns))


def test_training_samples_are_known_by_their_values_whatever_their_names(models):
    model, seen = models["expression"], frame_of(TRAINING)
    assert model.predict(np.exp2(seen).add_prefix("renamed_"))["in_training"].all()
    assert not model.predict(frame_of(NEW).set_axis(seen.columns, axis=1))["in_training"].any()
    assert model.predict(seen.loc[model.features])["in_training"].all()


def test_training_patients_are_left_out_of_the_figures(models):
    model, label = models["expression"], SIMULATED.contrast.label
    seen, new = TRAINING.samples[label], NEW.samples[label].add_prefix("new_")
    both = frame_of(TRAINING).join(frame_of(NEW).add_prefix("new_"))
    alone = model.performance(both, new)
    assert alone["held_out"].all()
    pd.testing.assert_frame_equal(model.performance(both, pd.concat([seen, new])), alone)
    assert not model.performance(both, seen)["held_out"].any()
    assert "optimistic" in model.performance(both, seen).attrs["notes"][-1]
    relapses = pd.Series(seen.index[:5], new.index[:5])
    assert model.predict(both, patients=relapses)["in_training"].sum() == 45


def test_normals_that_inherit_a_label_and_strata_are_treated_as_in_a_study(models):
    model, label = models["expression"], SIMULATED.contrast.label
    tumours = frame_of(NEW).set_axis([f"TCGA-AB-{n:04}-01" for n in range(40)], axis=1)
    normals = tumours.iloc[:, ::-1].set_axis([f"TCGA-AB-{n:04}-11" for n in range(40)], axis=1)
    both = tumours.join(normals)
    table = pd.DataFrame({label: np.tile(NEW.samples[label], 2)}, both.columns)
    pd.testing.assert_frame_equal(model.performance(both, table), model.performance(tumours, table))
    table["batch"] = np.tile(model.predict(tumours)["score"] > 0, 2)
    within = model.performance(tumours, table, strata="batch").set_index("metric")["value"]
    assert within["balanced_accuracy"] == pytest.approx(0.5)
