import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pathlier
from pathlier import InputError, Layer
from pathlier.cli.main import main
from pathlier.data import build_design
from pathlier.patients.drugs import DrugTargets
from pathlier.patients.profile import columns_of
from pathlier.patients.ranking import rank_calls
from pathlier.patients.store import PatientStore
from pathlier.report.patient_hits import Hits
from pathlier.study.patient import look_up

RUN = {"options": {}, "simulated": True}


def store_of(simulation, **layers):
    cohort = replace(simulation.cohort, layers=layers or simulation.cohort.layers)
    return PatientStore.fit(cohort, build_design(cohort, simulation.contrast), simulation.gene_sets)


def keys(calls):
    return set(zip(calls["gene"], calls["layer"], calls["direction"], strict=True))


@pytest.mark.parametrize("sample", ["SIM-0003", "SIM-0040", "SIM-0090"])
def test_methylation_calls_equal_the_rank_caller_without_the_sample_itself(simulation, study, sample):
    betas = simulation.cohort.layers["methylation"].to_frame()
    own, others = betas[sample], betas.iloc[:, 30:89].drop(columns=sample, errors="ignore")
    is_high = (others + 0.1).ge(own, axis=0).mean(axis=1) <= 0.05
    is_low = (others - 0.1).le(own, axis=0).mean(axis=1) <= 0.05
    calls = study.patient(sample).calls.query("layer == 'methylation'").set_index("gene")
    assert set(calls.index[calls["direction"] == "silencing"]) == set(own.index[is_high])
    assert set(calls.index[calls["direction"] == "activation"]) == set(own.index[is_low])
    assert len(calls)
    assert np.allclose(calls["value"], own[calls.index])
    assert np.allclose(calls["reference_median"], betas.iloc[:, 30:89].median(axis=1)[calls.index])
    assert (np.sign(calls["z"]) == np.sign(calls["value"] - calls["reference_median"])).all()


def test_a_new_sample_gets_what_an_unlabelled_one_with_her_values_does(study, files_of):
    known, new = study.patient("SIM-0090"), study.patient("new", files_of("SIM-0090"))
    pd.testing.assert_frame_equal(known.calls.assign(sample="new"), new.calls, check_dtype=False)
    pd.testing.assert_frame_equal(known.pathways, new.pathways, atol=1e-5)
    assert known.prediction == new.prediction


def test_a_held_out_sample_gets_as_many_calls_as_a_reference_sample(simulation, study, files_of):
    ids = simulation.cohort.samples.index
    layers = ["expression", "methylation"]
    held_out = [
        len(study.patient("new", {n: files_of(each)[n] for n in layers}).calls) for each in ids[90:120]
    ]
    own = np.sum(study.patients.arrays["n_calls"][:2, 30:89], axis=0)
    error = np.hypot(np.std(held_out) / np.sqrt(30), np.std(own) / np.sqrt(59))
    assert abs(np.mean(held_out) - own.mean()) < 2.5 * error


def test_the_typical_number_of_calls_is_the_median_of_the_reference_samples(study):
    counts = [len(study.patient(f"SIM-{number:04d}").calls) for number in range(31, 90)]
    assert study.patient("SIM-0001").typical_calls == np.median(counts)


def test_a_planted_amplification_comes_first(study, files_of, tmp_path):
    files = files_of("SIM-0100")
    gene = next(name for name in files["expression"].index if name.startswith("M"))
    files["expression"][gene] += 3
    files["copy_number"][gene] += 1.5
    patient = study.patient("new", files)
    assert patient.calls[["gene", "rank", "n_layers"]].iloc[:2].to_numpy().tolist() == [[gene, 1, 2]] * 2
    page = patient.save(tmp_path / "new.html").read_text()
    assert re.search(r'<th scope="row">(\S+)', page)[1] == gene


def test_an_amplification_leads_the_page_without_another_layer(study, files_of, tmp_path):
    files = files_of("SIM-0100")
    files["expression"]["NOTCH1"] += 3
    files["copy_number"]["JAG1"] += 2
    files["copy_number"]["FZD1"] += 3
    page = study.patient("new", files).save(tmp_path / "new.html").read_text()
    assert re.findall(r'<th scope="row">(\S+)', page)[:2] == ["FZD1", "JAG1"]


def test_an_amplicon_takes_a_row_for_its_strongest_gene_and_one_for_its_driver():
    strengths = {"CDK12": 60, "LOC1": 59, "STARD3": 58, "ERBB2": 55, "MED1": 50, "POP4": 40, "CCNE1": 13}
    calls = pd.DataFrame({"gene": list(strengths), "z": list(map(float, strengths.values()))}).assign(
        sample="s",
        layer="copy_number",
        direction="activation",
        change="high",
        value=2.0,
        reference_median=0.0,
    )
    no_drugs, kinds = DrugTargets.match(None, pd.Index([])), {"copy_number": "copy_number"}
    ranked = rank_calls(calls.assign(cohort_share=np.nan), no_drugs, kinds)
    shown = [(hit.gene, hit.neighbours) for hit in Hits(columns_of(ranked), kinds).main()]
    assert shown == [("CDK12", []), ("ERBB2", ["STARD3", "MED1"]), ("POP4", ["CCNE1"]), ("LOC1", [])]


def test_a_batch_effect_too_small_to_refuse_is_named(study, files_of):
    values = files_of("SIM-0100")["expression"]
    values.iloc[::25] += 4
    assert "many_calls" in [note.code for note in study.patient("new", {"expression": values}).notes]


def test_targets_and_genes_of_several_layers_precede_the_rest(study, files_of):
    files = files_of("SIM-0100")
    files["expression"][["NOTCH1", "JAG1"]] += [4, -5]
    calls = study.patient("new", files).calls
    assert (calls["targetable"] | (calls["n_layers"] > 1)).is_monotonic_decreasing
    assert calls.loc[calls["targetable"], ["gene", "drugs"]].to_numpy().tolist() == [
        ["NOTCH1", "brontictuzumab"]
    ]
    assert "JAG1" in set(calls["gene"])


def test_a_percentile_is_the_share_of_the_other_reference_samples_below(study):
    scores = study.scores.table
    for sample in ("SIM-0001", "SIM-0040"):
        others = scores.iloc[30:89].drop(index=sample, errors="ignore")
        found = study.patient(sample).pathways.set_index("pathway")["percentile"]
        assert np.allclose(found[scores.columns], 100 * (others < scores.loc[sample]).mean())


def test_a_panel_is_compared_with_the_reference_on_its_own_genes(simulation, study, files_of):
    panels = [files_of(each)["expression"].iloc[::3] for each in simulation.cohort.samples.index[90:110]]
    patients = [study.patient("new", {"expression": panel}) for panel in panels]
    percentiles = pd.concat([each.pathways["percentile"] for each in patients]).dropna()
    assert 0.06 < (abs(percentiles - 50) > 45).mean() < 0.15
    assert len(patients[0].not_measured) == 600
    assert patients[0].layers["measured"].tolist() == [True, False, False]
    assert patients[0].typical_calls < study.patient("SIM-0001").layers["typical_calls"][0]


@pytest.mark.parametrize(
    ("layer", "change"),
    [
        ("expression", lambda values: values + 4),
        ("expression", lambda values: values * np.log10(2)),
        ("expression", lambda values: (values - values.mean()) / values.std()),
        ("expression", lambda values: values + np.random.default_rng(0).normal(0, 1.2, len(values))),
        ("methylation", lambda values: values.set_axis(values.index[::-1])),
        ("expression", lambda values: values.iloc[:5] + 20),
        ("copy_number", lambda values: 2 * 2**values),
        ("copy_number", lambda values: values + 0.5),
        ("copy_number", lambda values: values + np.random.default_rng(0).normal(0, 1.2, len(values))),
        ("copy_number", lambda values: (values * 2).round().clip(-2, 2).where(values != values.min(), -1)),
    ],
)
def test_another_scale_or_platform_is_refused_with_evidence(study, files_of, layer, change):
    with pytest.raises(InputError, match=r"another scale or platform.*the cohort's"):
        study.patient("new", {layer: change(files_of("SIM-0100")[layer])})


def test_linear_values_and_another_depth_give_the_same_calls(study, files_of):
    values = files_of("SIM-0100")["expression"]
    plain, *others = (
        study.patient("new", {"expression": each}) for each in (values, values + 1, 2**values - 1)
    )
    assert all(keys(each.calls) == keys(plain.calls) for each in others)


def test_a_file_of_another_patient_is_refused(study, files_of):
    values = files_of("SIM-0100")["expression"]
    both = pd.DataFrame({"pt10": values + 9 * (values.index == "JAG1"), "pt1": values})
    assert "JAG1" not in set(study.patient("pt1", {"expression": both}).calls["gene"])
    assert len(study.patient("pt1", {"expression": values.rename("log2 TPM")}).calls)
    with pytest.raises(InputError, match="no sample 'pt1'"):
        study.patient("pt1", {"expression": both[["pt10"]]})


def test_an_unknown_id_is_offered_nobody_else(study):
    assert study.patient("sim-p0003").sample == "SIM-0003"
    with pytest.raises(InputError) as refusal:
        study.patient("SIM-0101")
    assert re.findall(r"SIM-\d+", str(refusal.value)) == ["SIM-0101"]


def test_a_gene_with_several_rows_is_not_guessed(study, files_of):
    values = files_of("SIM-0100")["expression"]
    patient = study.patient("new", {"expression": pd.concat([values, values[["JAG1"]] + 6])})
    assert patient.not_measured["gene"].tolist() == patient.unmeasured_targets() == ["JAG1"]


def test_a_new_sample_uses_the_probe_that_the_cohort_did(simulation):
    genes = simulation.cohort.layers["expression"]
    frame = pd.concat(
        [genes.to_frame().add_suffix("_a_at", axis=0), (genes.to_frame() + 3).add_suffix("_b_at", axis=0)]
    )
    probe_genes = pd.Series([*genes.features, *genes.features], frame.index)
    store = store_of(
        simulation,
        expression=replace(genes, probes=Layer.from_frame("expression", frame), probe_genes=probe_genes),
    )
    new = look_up(store, None, RUN, "SIM-0001", {"expression": frame[["SIM-0001"]]})
    assert keys(new.calls) == keys(look_up(store, None, RUN, "SIM-0001").calls)


def test_a_list_of_mutations_calls_each_once_even_in_a_gene_new_to_the_cohort(simulation):
    expression = simulation.cohort.layers["expression"]
    mutated = np.random.default_rng(0).random((30, 150)) < 0.1
    mutation = Layer("mutation", mutated, expression.features[:30], expression.samples)
    store = store_of(simulation, expression=expression, mutation=mutation)
    listed = pd.DataFrame({"new": 1}, [expression.features[0], "NEVER1"])
    patient = look_up(store, None, RUN, "new", {"mutation": listed})
    assert sorted(patient.calls["gene"]) == sorted(listed.index)
    assert patient.not_measured.empty


@pytest.mark.parametrize("outcome", ["survival", "classes", "continuous"])
def test_without_controls_the_cohort_is_the_reference(outcome, tmp_path):
    store = store_of(pathlier.simulate_cohort(15, 15, n_genes=800, outcome=outcome))
    page = look_up(store, None, RUN, "SIM-0001").save(tmp_path / "page.html").read_text()
    assert "one of the 30 samples of the cohort" in page


def test_the_page_names_no_other_patient_and_keeps_text_as_text(study, files_of, tmp_path):
    page = study.patient("SIM-0002").save(tmp_path / "page.html").read_text()
    assert set(re.findall(r"SIM-P?(\d+)", page)) == {"0002"}
    assert "Not measured in this sample: methylation" in page
    assert "match no gene of the study: HER2" in page
    files = files_of("SIM-0100")
    files["expression"]["JAG1"] += 5
    page = study.patient("new", files).save(tmp_path / "page.html").read_text()
    assert "&lt;b&gt;anti-JAG1" in page
    assert "SIM-" not in page


def test_a_page_replaces_no_other_file(study, folder):
    with pytest.raises(InputError, match="not a patient's page"):
        study.patient("SIM-0001").save(folder / "report.html")


def test_a_folder_serves_patients_and_scores(study, folder, files_of, tmp_path, capsys):
    loaded = pathlier.load_study(folder)
    pd.testing.assert_frame_equal(loaded.patient("SIM-0040").calls, study.patient("SIM-0040").calls)
    written = pd.read_csv(folder / "scores" / "scores.tsv", sep="\t", index_col="sample")
    pd.testing.assert_frame_equal(written, loaded.scores.table, check_dtype=False)

    files_of("SIM-0100")["expression"].to_csv(tmp_path / "new.tsv", sep="\t")
    layer, page = f"expression={tmp_path / 'new.tsv'}", tmp_path / "new.html"
    assert main(["patient", str(folder), "new", "--layer", layer, "--out", str(page)]) == 0
    assert "A reference sample typically gets" in capsys.readouterr().out
    assert "Gene-pair test" in page.read_text()


def test_a_folder_shared_without_its_patients_opens_and_a_damaged_one_does_not(folder, tmp_path):
    shutil.copytree(folder, copy := tmp_path / "copy")
    (copy / "patients" / "arrays.npz").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"arrays\.npz"):
        pathlier.load_study(copy)
    shutil.rmtree(copy / "patients")
    with pytest.raises(InputError, match="rerun"):
        pathlier.load_study(copy).patient("SIM-0001")


def test_the_score_command_needs_no_sample_table_and_agrees_with_run(study, tmp_path):
    flags = []
    for name, layer in study.patients.layers.items():
        layer.to_frame().to_csv(tmp_path / f"{name}.tsv", sep="\t")
        flags += ["--layer", f"{name}={tmp_path / name}.tsv"]
    assert main(["score", *flags, "--jobs", "1", "--out", str(tmp_path / "out")]) == 0
    for name, table in ({"scores": study.scores.table} | study.scores.tables()).items():
        written = pd.read_csv(tmp_path / "out" / "scores" / f"{name}.tsv", sep="\t", index_col="sample")
        pd.testing.assert_frame_equal(written.loc[table.index], table, check_dtype=False, atol=1e-3)


def test_a_cases_calls_and_targets_are_those_of_the_outlier_analysis(study):
    table = study.outliers.calls
    for sample in study.outliers.facts["cases"]:
        own, listed = study.patient(sample).calls, table[table["sample"] == sample]
        assert keys(own) == keys(listed)
        assert keys(own[own["targetable"]]) == keys(listed[listed["targetable"]])
    assert set(table.loc[table["targetable"], "direction"]) == {"activation"}
    assert not study.outliers.pathways.query("direction == 'silencing'")["targetable"].any()


def test_a_control_is_not_answered_with_another_person(study):
    with pytest.raises(InputError) as refusal:
        study.outliers.patient_calls("SIM-0031")
    assert re.findall(r"SIM-\d+", str(refusal.value)) == ["SIM-0031"]


def test_a_folder_of_the_first_release_asks_for_a_rerun(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "version_1" / "results.zip", tmp_path)
    old = pathlier.load_study(next(tmp_path.rglob("run.json")).parent)
    assert old.scores is None
    with pytest.raises(InputError, match="A rerun is needed"):
        old.patient(old.outliers.facts["cases"][0])
