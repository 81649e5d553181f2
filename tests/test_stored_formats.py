"""What a release wrote must open whole in every later one. The specimens are never rewritten."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import pathlier
from pathlier.cli.main import main
from pathlier.study.settings import load_settings

VERSIONS = sorted(file.parent for file in (Path(__file__).parent / "stored").glob("version_*/results.zip"))
pytestmark = pytest.mark.parametrize("stored", VERSIONS, ids=lambda folder: folder.name)


@pytest.fixture
def results(stored, tmp_path):
    shutil.unpack_archive(stored / "results.zip", tmp_path)
    return tmp_path


def test_a_study_file_keeps_its_meaning(stored):
    settings = load_settings(stored / "study.toml", {})
    assert settings.outcome() == pathlier.Contrast("status", "diagnosis", "remission", patient="patient_id")
    assert settings.reading.probe_maps == {"methylation": stored / "probe_map.tsv"}
    assert settings.external["second_hospital"].samples == (stored / "second" / "clinical.tsv",)


def test_a_result_folder_loads_every_table(results):
    study = pathlier.load_study(results)
    loaded = {
        (name, key): table for name, each in study.results().items() for key, table in each.tables().items()
    }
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
