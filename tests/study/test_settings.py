from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlier.data import Contrast, Survival
from pathlier.errors import InputError
from pathlier.study.inputs import read_plan
from pathlier.study.settings import StudySettings, load_settings

STUDY = """
samples = "clinical.tsv"
gene_sets = ["Hallmark", "mine.gmt"]
label = "stage"
case = ["III", 4]
seed = 3
[layers]
expression = "data/expression.tsv"
[reading.probe_maps]
expression = "probes.tsv"
[outliers]
alpha = 0.01
caller = "fence"
[further_sets.relapse]
case = "relapse"
control = "remission"
"""


@pytest.fixture
def study_file(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def test_paths_start_from_the_files_own_folder(study_file):
    settings, folder = load_settings(study_file, {}), study_file.parent
    assert settings.layers == {"expression": folder / "data/expression.tsv"}
    assert settings.samples == (folder / "clinical.tsv",)
    assert settings.gene_sets == ("hallmark", folder / "mine.gmt")
    assert settings.reading.probe_maps == {"expression": folder / "probes.tsv"}


def test_flags_override_key_by_key(study_file):
    settings = load_settings(study_file, {"seed": 5, "outliers": {"alpha": 0.1}, "samples": ["other.tsv"]})
    assert (settings.seed, settings.samples) == (5, (Path("other.tsv"),))
    assert settings.analyses["outliers"] == {"alpha": 0.1, "caller": "fence"}


@pytest.mark.parametrize(
    ("flags", "outcome"),
    [
        ({"label": "ER", "case": ["positive"]}, Contrast("ER", "positive")),
        ({"label": "OS", "case": ["Dead"]}, Survival("days", "OS", "Dead")),
        ({"label": "DSS"}, Survival("days", "DSS")),
        ({"label": "PFI", "case": [1], "time": "PFI.time"}, Survival("PFI.time", "PFI", 1)),
    ],
)
def test_flags_that_name_two_groups_do_not_take_the_files_times(study_file, flags, outcome):
    study_file.write_text('label = "OS"\ntime = "days"')
    assert load_settings(study_file, flags).outcome() == outcome


def test_an_external_cohort_takes_the_studys_columns_that_it_has(tmp_path):
    (tmp_path / "values.tsv").write_text("gene\ta\tb\nTP53\t1.5\t2.5\n")
    (tmp_path / "table.tsv").write_text("sample\tgroup\tperson\tsite\tage\na\tx\tp\tA\t50\nb\ty\tp\tB\t60\n")
    files = {"layers": {"expression": tmp_path / "values.tsv"}, "samples": tmp_path / "table.tsv"}
    named = {"label": "group", "case": "x", "patient": "person", "strata": "site", "adjust": ["age", "stage"]}
    settings = load_settings(None, files | named | {"external": {"a": files, "b": files | {"strata": []}}})
    assert [outcome for _, outcome in read_plan(settings, ["outliers"], 1).external.values()] == [
        Contrast("group", "x", patient="person", strata=strata, adjust="age") for strata in ("site", None)
    ]


def test_a_further_set_takes_the_studys_column(study_file):
    settings = load_settings(study_file, {})
    assert settings.outcome() == Contrast("stage", ["III", "4"])
    further = settings.further_sets["relapse"].outcome(settings)
    assert further == Contrast("stage", "relapse", "remission")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lable = 'stage'", "lable"),
        ("label = stage", "not valid TOML"),
        ("format_version = 2", "format_version"),
    ],
)
def test_a_slip_is_named(study_file, text, cause):
    study_file.write_text(text)
    with pytest.raises(InputError, match=rf"study\.toml.*{cause}"):
        load_settings(study_file, {})


@given(st.integers(0, len(STUDY)), st.integers(0, 20), st.binary(max_size=6))
def test_a_damaged_file_loads_or_is_refused_clearly(tmp_path_factory, start, length, noise):
    path = tmp_path_factory.mktemp("settings") / "study.toml"
    path.write_bytes(STUDY[:start].encode() + noise + STUDY[start + length :].encode())
    try:
        outcome = load_settings(path, {})
    except InputError as error:
        outcome = str(error)
    assert isinstance(outcome, StudySettings) or "study.toml" in outcome
