from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pathlier.biomarker.model import load_biomarker
from pathlier.biomarker.search import top_pairs
from pathlier.biomarker.validation import train_biomarker
from pathlier.data import Contrast, Layer
from pathlier.errors import InputError
from tests.biomarker.cohorts import CONTRAST, GENES, SETS, make_cohort


def test_the_saved_test_calls_new_samples_and_names_no_patient(tmp_path):
    cohort, new = make_cohort(), make_cohort(100, 100, seed=1)
    model = train_biomarker(cohort, CONTRAST, genes=[gene.lower() for gene in SETS["SET3"]])
    model.save(tmp_path / "model.json")
    assert load_biomarker(tmp_path / "model.json") == model
    assert not any(sample in (tmp_path / "model.json").read_text() for sample in cohort.samples.index)
    assert model.record.layer == "expression"
    assert set(model.features) <= set(SETS["SET3"])
    figures = model.performance(new, new.samples["group"]).set_index("metric")["value"]
    assert figures["balanced_accuracy"] > 0.85
    assert figures["brier"] < 0.1


def test_choosing_a_layer_does_not_make_noise_look_predictive():
    models = [train_biomarker(make_cohort(20, 20, 0, seed), CONTRAST, jobs=1) for seed in range(16)]
    assert sum(model.record.calibration.slope > 0 for model in models) <= 4


def test_nested_folds_share_their_searches(monkeypatch):
    searched = []

    def spy(ranks, rows, *given, **how):
        searched.append(tuple(rows))
        return top_pairs(ranks, rows, *given, **how)

    monkeypatch.setattr("pathlier.biomarker.learning.top_pairs", spy)
    train_biomarker(make_cohort(), CONTRAST, layer="expression", jobs=1)
    assert sorted(map(len, searched)) == [36] * 10 + [48] * 5 + [60]


def test_an_event_within_a_time_is_judged_by_the_same_horizon():
    cohort = make_cohort()
    table = cohort.samples.assign(died=np.arange(60) < 45, days=np.where(np.arange(60) < 30, 100, 900))
    model = train_biomarker(replace(cohort, samples=table), Contrast("died", True, time="days", within=365))
    figures = model.performance(cohort, table).set_index("metric")["value"]
    assert figures["true_positives"] + figures["false_negatives"] == 30
    with pytest.raises(InputError, match="whole sample table"):
        model.performance(cohort, table["died"])


def test_the_order_of_genes_samples_and_layers_changes_nothing():
    cohort = make_cohort(6, 6)
    turned = {
        n: Layer.from_frame(n, x.to_frame().iloc[::-1, ::-1]) for n, x in reversed(cohort.layers.items())
    }
    assert train_biomarker(replace(cohort, layers=turned), CONTRAST) == train_biomarker(cohort, CONTRAST)


@pytest.mark.parametrize("form", [list, lambda names: pd.DataFrame(1.0, ["new"], names)])
def test_only_the_platforms_features_are_paired(form):
    model = train_biomarker(make_cohort(), CONTRAST, platform=form([g.lower() for g in GENES[::3]]), k=5)
    assert set(model.features) <= set(GENES[::3])


def test_probes_are_paired_within_the_genes_asked_for():
    cohort = make_cohort()
    genes = cohort.layers["expression"]
    probes = Layer("expression", genes.values, [f"cg{number}" for number in range(120)], genes.samples)
    probe_genes = pd.Series([GENES[n // 2] for n in range(118)] + ["G000"], [*probes.features[:118], "cg36"])
    layer = replace(genes, probes=probes, probe_genes=probe_genes)
    cohort = replace(cohort, layers={"expression": layer})
    model = train_biomarker(cohort, CONTRAST, genes=GENES[18:24], probes=True, k=6)
    assert set(model.features) == set(probes.features[36:48])
    assert "G018, G000" in {*model.pairs["first_gene"], *model.pairs["second_gene"]}
    assert (model.predict(cohort)["abstained"] == 0).all()
    assert train_biomarker(cohort, CONTRAST, probes=True, k=60).record.level == "probe"
    assert train_biomarker(cohort, CONTRAST).record.level == "gene"


def test_a_gene_is_read_from_the_probe_that_stood_for_it_in_training():
    cohort = make_cohort()
    genes = cohort.layers["expression"]
    kept = genes.to_frame().add_prefix("z_", axis=0)
    probes = Layer.from_frame("expression", pd.concat([kept, -3 * kept.add_prefix("a_", axis=0)]))
    layer = replace(genes, probes=probes, probe_genes=pd.Series(GENES * 2, probes.features))
    model = train_biomarker(replace(cohort, layers={"expression": layer}), CONTRAST, k=3)
    assert model.pairs["first_probe"].tolist() == ("z_" + model.pairs["first"]).tolist()
    other_probes_kept = replace(layer, values=-3 * genes.values)
    for source in (probes.to_frame(), probes, other_probes_kept):
        assert model.predict(source)["votes"].equals(model.predict(genes.to_frame())["votes"])


def test_mutations_are_paired_only_on_request():
    cohort = make_cohort(shift=0)
    calls = np.zeros((120, 60))
    calls[np.arange(30) % 3, np.arange(30)] = 1
    mutation = Layer("mutation", calls, GENES, cohort.samples.index)
    cohort = replace(cohort, layers={**cohort.layers, "mutation": mutation})
    assert train_biomarker(cohort, CONTRAST, k=3).record.layer != "mutation"
    called = train_biomarker(cohort, CONTRAST, layer="mutation").predict(cohort)
    assert called["class"].tolist() == cohort.samples["group"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": "expresion"}, "Did you mean"),
        ({"genes": "G001"}, "list of names"),
        ({"genes": ["TP53", "MYC"]}, "need 2 features"),
        ({"genes": GENES[:8], "k": 5}, "need 10 features"),
        ({"platform": ["1007_s_at"]}, "platform"),
        ({"k": 10**6}, "option k"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        train_biomarker(make_cohort(), CONTRAST, **options)
