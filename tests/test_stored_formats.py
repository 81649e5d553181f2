"""What a release wrote must open whole in every later one. The specimens are never rewritten."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import pathlier
from pathlier.cli.main import main
from pathlier.study.settings import load_settings

STORED = Path(__file__).parent / "stored"
VERSIONS = sorted(file.parent.name for file in STORED.glob("version_*/results.zip"))
since_version_2 = pytest.mark.parametrize("results", VERSIONS[1:], indirect=True)


@pytest.fixture(params=VERSIONS)
def results(request, tmp_path):
    shutil.unpack_archive(STORED / request.param / "results.zip", tmp_path)
    return tmp_path


def test_a_study_file_keeps_its_meaning():
    stored = STORED / "version_1"
    settings = load_settings(stored / "study.toml", {})
    assert settings.outcome() == pathlier.Contrast("status", "diagnosis", "remission", patient="patient_id")
    assert settings.reading.probe_maps == {"methylation": stored / "probe_map.tsv"}
    assert settings.external["second_hospital"].samples == (stored / "second" / "clinical.tsv",)


def test_a_survival_study_file_keeps_its_meaning():
    settings = load_settings(STORED / "version_2" / "study.toml", {})
    assert settings.outcome() == pathlier.Survival("time", "event", adjust=["age"], strata=["site"])


def test_a_result_folder_loads_every_table(results):
    study = pathlier.load_study(results)
    loaded = {
        (name, key): table for name, each in study.results().items() for key, table in each.tables().items()
    }
    if study.scores is not None:
        loaded["scores", "scores"] = study.scores.table.reset_index(names="sample")
    files = {(file.parent.name, file.name.split(".")[0]): file for file in results.glob("*/*.tsv*")}
    assert loaded.keys() >= files.keys()
    for key, file in files.items():
        written = pd.read_csv(file, sep="\t")
        assert set(loaded[key].columns) >= set(written.columns)
        assert len(loaded[key]) == len(written)
    assert study.outliers.pathways["pathway"][0] == "HALLMARK_NOTCH_SIGNALING"


def test_a_result_folder_draws_its_report(results):
    assert main(["report", str(results)]) == 0
    assert "NOTCH" in (results / "report.html").read_text(encoding="utf-8")


@since_version_2
def test_a_result_folder_serves_its_patients(results):
    assert main(["patient", str(results), "SIM-0001", "--out", str(results / "page.html")]) == 0
    assert "SIM-0001" in (results / "page.html").read_text(encoding="utf-8")


@since_version_2
def test_a_result_folder_combines_with_a_new_study(results):
    notch = "HALLMARK_NOTCH_SIGNALING"
    hallmark = pathlier.read_gene_sets("hallmark")
    sets = {name: hallmark[name] for name in pathlier.load_study(results).outliers.pathways["pathway"]}
    planted = {notch: pathlier.Effect("shared", size=1.0)}
    made = pathlier.simulate_cohort(n_genes=220, gene_sets=sets, outcome="survival", planted=planted, seed=5)
    new = pathlier.run_study(made.cohort, made.contrast, sets, analyses=["outliers"])
    best = pathlier.combine_studies({"old": results, "new": new}, distinct_patients=True).pathways.iloc[0]
    assert (best["pathway"], best["direction"]) == (notch, "activation")
    assert best["effect_old"] > 0
