import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import pathlier

pytestmark = pytest.mark.usefixtures("no_figures")
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def snapshot(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and "unfinished-" not in str(file))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def break_graph(monkeypatch):
    monkeypatch.setattr("pathlier.graph.analysis.graph_analysis", lambda *_, **__: 1 / 0)


def test_a_failed_analysis_leaves_the_others(pathlier_command, flags, tmp_path, monkeypatch):
    break_graph(monkeypatch)
    status, _, err = pathlier_command("run", *flags, "--out", tmp_path)
    study = pathlier.load_study(tmp_path)
    assert status == 1
    assert "graph analysis did not finish" in err
    assert (study.graph, list(study.failures)) == (None, ["graph"])
    assert None not in (study.outliers, study.biomarker)
    assert json.loads((tmp_path / "run.json").read_text())["complete"] is False


def test_a_failed_analysis_never_costs_its_earlier_results(pathlier_command, flags, tmp_path, monkeypatch):
    pathlier_command("graph", *flags, "--out", tmp_path)
    before = snapshot(tmp_path)
    break_graph(monkeypatch)
    assert pathlier_command("run", *flags, "--out", tmp_path).status == 1
    assert snapshot(tmp_path) == before
    assert pathlier.load_study(next(tmp_path.glob("unfinished-*"))).outliers is not None


def test_a_full_disk_leaves_earlier_results_whole(pathlier_command, flags, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    pathlier_command("outliers", *flags, "--out", tmp_path)
    before = snapshot(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    status, _, err = pathlier_command("outliers", *flags, "--seed=1", "--out", tmp_path)
    assert (status, snapshot(tmp_path)) == (1, before)
    assert "No space left" in err


@posix_only
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_run_keeps_what_finished_and_earlier_results(
    pathlier_command, flags, tmp_path, name, status
):
    pathlier_command("outliers", *flags, "--out", tmp_path)
    before = snapshot(tmp_path)
    command = [sys.executable, "-m", "pathlier", "run", *flags, "--permutations=100000", "--out", tmp_path]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=default_interrupt
    ) as process:
        next(line for line in process.stderr if "graph" in line.lower())
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.stderr.read()
    assert (process.returncode, snapshot(tmp_path)) == (status, before)
    assert pathlier.load_study(next(tmp_path.glob("unfinished-*"))).outliers is not None


def default_interrupt():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell starts background jobs with it ignored


@pytest.mark.parametrize("name", ["report.html", "run.json", "outliers/pathways.tsv"])
def test_a_users_file_is_never_replaced(pathlier_command, flags, tmp_path, name):
    (tmp_path / "outliers").mkdir()
    (tmp_path / name).write_text("mine")
    status, _, err = pathlier_command("outliers", *flags, "--out", tmp_path)
    assert (status, snapshot(tmp_path)) == (2, {name: b"mine"})
    assert name in err


def test_analyses_of_one_study_gather_in_a_folder_and_another_study_is_refused(
    pathlier_command, flags, tmp_path
):
    pathlier_command("outliers", *flags, "--out", tmp_path)
    outliers = snapshot(tmp_path / "outliers")
    assert pathlier_command("graph", *flags, "--seed=1", "--out", tmp_path).status == 2
    assert pathlier_command("graph", *flags, "--out", tmp_path).status == 0
    assert snapshot(tmp_path / "outliers") == outliers
    assert (tmp_path / "report.html").read_text() == "cohort outliers evidence patients graph"


def test_a_run_that_finishes_into_the_folder_meanwhile_is_kept(
    pathlier_command, flags, tmp_path, monkeypatch
):
    analyse = pathlier.graph_analysis

    def with_a_rival(*arguments, **options):
        assert pathlier_command("outliers", *flags, "--out", tmp_path).status == 0
        return analyse(*arguments, **options)

    monkeypatch.setattr("pathlier.graph.analysis.graph_analysis", with_a_rival)
    assert pathlier_command("graph", *flags, "--out", tmp_path).status == 0
    assert {"outliers", "graph"} <= pathlier.load_study(tmp_path).results().keys()


def test_a_table_cut_short_does_not_open(pathlier_command, flags, tmp_path):
    pathlier_command("outliers", *flags, "--out", tmp_path)
    table = tmp_path / "outliers" / "pathways.tsv"
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:20]))
    status, _, err = pathlier_command("report", tmp_path)
    assert status == 2
    assert "'outliers/pathways.tsv' changed" in err


def test_without_out_each_run_gets_a_new_folder(pathlier_command, flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        pathlier_command("outliers", *flags)
    assert sorted(path.parent.name for path in tmp_path.glob("*/run.json")) == ["results", "results-2"]


def test_kernels_compile_where_no_cache_can_be_written(tmp_path):
    # Files in place of the cache folders stop even root from writing there.
    shutil.copy(Path(pathlier.__file__).with_name("compiled.py"), tmp_path)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "user.py").write_text(
        "from compiled import kernel\n@kernel\ndef twice(x): return 2 * x\nprint(twice(4))"
    )
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "__pycache__"))
    done = subprocess.run(
        [sys.executable, tmp_path / "user.py"], env=os.environ | blocked, capture_output=True
    )
    assert done.stdout.strip() == b"8"


def test_a_run_into_the_folder_of_its_own_inputs_keeps_them(pathlier_command, demo, tmp_path):
    inputs = shutil.copytree(demo[0] / "inputs", tmp_path / "inputs")
    before = {name: data for name, data in snapshot(inputs).items() if name != "pathlier-files.json"}
    assert (
        pathlier_command("outliers", inputs / "study.toml", "--permutations=0", "--out", inputs).status == 0
    )
    assert before.items() <= snapshot(inputs).items()


def test_a_tilde_is_the_home_folder(pathlier_command, flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert pathlier_command("outliers", *flags, "--out=~/out").status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert pathlier.load_study("~/out").outliers is not None
