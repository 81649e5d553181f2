import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlier.biomarker.model import load_biomarker
from pathlier.biomarker.model_file import MAX_BYTES
from pathlier.data import Layer
from pathlier.errors import InputError

VERSION_1 = Path(__file__).parents[1] / "stored" / "version_1" / "model.json"
NAN = np.nan
NEW = pd.DataFrame(
    {
        "all": [1, 2, 1, 2, 1, 2],
        "none": [2, 1, 2, 1, 2, 1],
        "ties": [1, 1, 1, 1, 1, 2],
        "gap": [NAN, 2, 1, 2, 1, 2],
        "sparse": [NAN, 2, 1, NAN, 1, 2],
        "flat": [0, 0, 0, 0, 0, 0],
    },
    index=list("ABCDEF"),
)


@pytest.fixture(scope="module")
def model():
    return load_biomarker(VERSION_1)


def test_a_version_1_file_gives_the_calls_that_it_always_gave(model):
    calls = model.predict(NEW, pair_votes=True)
    assert list(calls.columns[:7]) == [
        "sample",
        "votes",
        "call",
        "probability",
        "class",
        "abstained",
        "reason",
    ]
    assert calls["call"].tolist() == ["case", "control", "case", "case", "no call", "no call"]
    assert calls["class"].tolist() == ["III, IV", "I", "III, IV", "III, IV", "", ""]
    assert calls["votes"].tolist() == [3, 0, 2.5, 2, 1, 1.5]
    assert calls["abstained"].tolist() == [0, 0, 0, 1, 2, 0]
    log_odds = -0.4 + 3 * np.array([1.5, -1.5, 1, 1, NAN, NAN]) / 3
    np.testing.assert_allclose(calls["probability"], 1 / (1 + np.exp(-log_odds)))
    np.testing.assert_array_equal(calls["A < B"], [1, 0, 0.5, NAN, NAN, 0.5])
    assert "1 of 3 pairs" in calls["reason"][4]
    assert "equal" in calls["reason"][5]


def test_every_kind_of_input_gives_the_same_calls(model, tmp_path):
    NEW.to_csv(tmp_path / "new.tsv", sep="\t", index_label="gene")
    expected = model.predict(NEW)
    for source in (NEW.T, NEW.iloc[::-1], Layer.from_frame("any", NEW), tmp_path / "new.tsv"):
        pd.testing.assert_frame_equal(model.predict(source), expected)
    pd.testing.assert_frame_equal(model.predict(NEW["all"]), expected[:1])


@given(
    seed=st.integers(0, 10**6), power=st.floats(0.2, 4), scale=st.floats(1e-3, 1e3), shift=st.floats(-50, 50)
)
def test_a_call_ignores_increasing_transforms_and_the_other_samples(model, seed, power, scale, shift):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((6, 5)) < 0.1, NAN, rng.integers(4, size=(6, 5)))
    values[0] = 1
    frame = pd.DataFrame(values, list("ABCDEF"), list("vwxyz"))
    alone = model.predict(scale * frame[["v"]] ** power + shift)
    pd.testing.assert_frame_equal(alone, model.predict(frame)[:1])


def test_performance_from_labels(model):
    labels = pd.Series({"all": "Stage IVB", "none": "I", "ties": "I", "gap": "II", "flat": "III"})
    values = model.performance(NEW, labels).set_index("metric")["value"]
    assert values[["true_positives", "false_positives", "true_negatives", "no_call"]].tolist() == [1, 1, 1, 1]
    renamed = model.performance(NEW, labels, case="II", control="I").set_index("metric")["value"]
    assert renamed[["sensitivity", "no_call"]].tolist() == [1, 0]
    only_cases = model.performance(NEW, pd.Series({"all": True, "none": True})).set_index("metric")["value"]
    assert only_cases["sensitivity"] == 0.5
    assert only_cases[["auc", "ppv", "p_value"]].isna().all()
    with pytest.raises(InputError, match="--case"):
        model.performance(NEW, pd.Series({"all": "late"}))
    with pytest.raises(InputError, match="same sample IDs"):
        model.performance(NEW, pd.Series({"other": "I"}))


def test_saving_is_whole_or_nothing_and_spares_other_files(model, tmp_path, monkeypatch):
    path, other = tmp_path / "model.json", tmp_path / "thesis.txt"
    other.write_text("years of work")
    model.save(path)
    model.save(path)
    for target in (other, tmp_path, tmp_path / "absent" / "model.json"):
        with pytest.raises(InputError, match=target.name):
            model.save(target)

    def disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(InputError, match="No space"):
        model.save(path)
    assert load_biomarker(path) == model
    assert other.read_text() == "years of work"
    assert sorted(tmp_path.iterdir()) == [path, other]


def edited(old, new):
    return VERSION_1.read_bytes().replace(old.encode(), new.encode(), 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (edited('"format_version": 1', '"format_version": 3'), "Upgrade"),
        (edited('"cutoff": 1.5', '"cutoff": 3'), "cutoff"),
        (edited('"slope": 3.0', '"slope": NaN'), "calibration.slope"),
        (edited('"first": "C"', '"first": "a"'), "twice"),
        (edited('"first": "C"', '"first": "\\ud800"'), "damaged"),
        (edited('"min_pairs": 2', '"min_pairs": ' + "9" * 5000), "JSON"),
        (b"\x80\x04\x95 a pickle", "JSON"),
        (b"[" * 100_000, "JSON"),
        (b"{}", "not a biomarker model"),
        (b" " * (MAX_BYTES + 1), "over 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_explained(tmp_path, content, message):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.json.*{message}"):
        load_biomarker(tmp_path / "bad.json")


def test_a_later_release_may_add_keys(model, tmp_path):
    (tmp_path / "later.json").write_bytes(edited('"label"', '"assay": {"kit": 3}, "label"'))
    assert load_biomarker(tmp_path / "later.json") == model


def damaged_files():
    rng, whole = np.random.default_rng(0), VERSION_1.read_bytes()
    for place in rng.integers(len(whole), size=150):
        yield whole[:place]
        yield whole[:place] + rng.bytes(rng.integers(3)) + whole[place + 1 :]
    for junk in (None, True, -1, 0, 1e308, 10**30, "", "x", [], [1], {}):
        for part in (lambda m: m, lambda m: m["pairs"][0], lambda m: m["calibration"], lambda m: m["case"]):
            for key in part(json.loads(whole)):
                parsed = json.loads(whole)
                part(parsed)[key] = junk
                yield json.dumps(parsed).encode()


def test_any_damage_gives_an_input_error_or_a_working_model(tmp_path):
    path, refused = tmp_path / "model.json", 0
    for content in damaged_files():
        path.write_bytes(content)
        try:
            survivor = load_biomarker(path)
        except InputError:
            refused += 1
        else:
            assert survivor.predict(NEW)["probability"].dropna().between(0, 1).all()
    assert refused > 450


def test_calling_a_sample_loads_no_heavy_library(tmp_path):
    NEW.to_csv(tmp_path / "new.tsv", sep="\t", index_label="gene")
    script = (
        "import sys, pathlier.biomarker.result, pathlier.biomarker.model as m;"
        "m.load_biomarker(sys.argv[1]).predict(sys.argv[2]);"
        "print({'numba', 'scipy', 'sklearn'} & sys.modules.keys())"
    )
    command = [sys.executable, "-c", script, VERSION_1, tmp_path / "new.tsv"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"
