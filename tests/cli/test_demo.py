import hashlib
import io
import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

PROMISED = {
    "outliers/pathways.tsv": "pathway direction n_genes p_value p_adjusted q_value p_specific significant "
    "p_wilcoxon p_bonferroni",
    "outliers/genes.tsv": "gene direction count count_expression p_value q_value",
    "outliers/calls.tsv.gz": "gene sample layer direction caller",
    "graph/pathways.tsv": "pathway auc accuracy auc_lci accuracy_lci auc_expression accuracy_expression "
    "weight_expression auc_random gain gain_low gain_high p_value p_adjusted q_value p_specific significant",
    "biomarker/pairs.tsv": "first second",
    "biomarker/performance.tsv": "set metric value low high",
}


def table(source):
    return pd.read_csv(source, sep="\t")


@pytest.mark.parametrize("name", PROMISED)
def test_the_folder_has_the_promised_columns(demo, name):
    assert set(PROMISED[name].split()) <= set(table(demo[0] / name).columns)


def test_the_planted_pathways_come_first_and_the_data_is_called_simulated(demo):
    folder, done = demo
    best, planted = table(folder / "outliers/pathways.tsv").head(2), table(folder / "inputs/planted.tsv")
    assert best["significant"].all()
    assert len(best.merge(planted, on=["pathway", "direction"])) == 2
    assert (
        table(folder / "graph/pathways.tsv")["pathway"][0]
        == planted.query("kind == 'shared'")["pathway"].item()
    )
    assert "SIMULATED" in done.stdout
    assert "simulated" in (folder / "report.html").read_text(encoding="utf-8").lower()
    assert "Finished outliers" in done.stderr


def test_the_record_holds_options_checksums_versions_and_seed(demo):
    run = json.loads((demo[0] / "run.json").read_text())
    checksums = {each["name"]: each["sha256"] for each in run["inputs"]}
    assert checksums["samples"] == hashlib.sha256((demo[0] / "inputs/samples.tsv").read_bytes()).hexdigest()
    assert (run["complete"], run["seed"], run["options"]["outliers"]["alpha"]) == (True, 0, 0.05)
    assert "numpy" in run["versions"]


def test_predict_calls_samples_and_scores_them_against_labels(demo, pathlier_command):
    folder = demo[0]
    model, files = folder / "biomarker/model.json", folder / "inputs"
    status, out, err = pathlier_command(
        "predict", model, files / "expression.tsv", "--votes", "--samples", files / "samples.tsv"
    )
    calls = table(io.StringIO(out))
    assert status == 0
    assert calls.columns[:4].tolist() == ["sample", "votes", "call", "probability"]
    assert calls.filter(like=" < ").sum(axis=1).tolist() == calls["votes"].tolist()
    right = calls.merge(table(files / "samples.tsv")).eval("call == group").groupby(calls.index < 70).mean()
    figures = table(io.StringIO(err.partition("\n")[2])).set_index("metric")["value"]
    assert figures["balanced_accuracy"] == pytest.approx(right.mean())


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"numpy", "pandas", "pydantic"}),
        (
            ["predict", "biomarker/model.json", "inputs/expression.tsv"],
            {"numba", "scipy", "sklearn", "matplotlib"},
        ),
    ],
)
def test_the_quick_commands_load_nothing_heavy(demo, arguments, absent):
    command = [sys.executable, "-X", "importtime", "-m", "pathlier", *arguments]
    log = subprocess.run(command, cwd=demo[0], capture_output=True, text=True, check=True).stderr
    assert not absent & {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_the_report_is_drawn_again_the_same_from_a_moved_folder(demo, pathlier_command, tmp_path):
    copy = shutil.copytree(
        demo[0], tmp_path / "moved", ignore=shutil.ignore_patterns("inputs", "report.html")
    )
    assert pathlier_command("report", copy).status == 0
    assert (copy / "report.html").read_bytes() == (demo[0] / "report.html").read_bytes()


def test_predict_writes_utf8_in_any_locale(demo, tmp_path):
    new = pd.read_csv(demo[0] / "inputs/expression.tsv", sep="\t", index_col=0).iloc[:, 0].rename("患者")
    new.to_csv(tmp_path / "new.csv")
    command = [
        sys.executable,
        "-m",
        "pathlier",
        "predict",
        demo[0] / "biomarker/model.json",
        tmp_path / "new.csv",
    ]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.stdout.decode().splitlines()[1].startswith("患者\t")


def test_one_job_writes_the_same_tables_and_figures_as_several_processes(demo, pathlier_command, tmp_path):
    assert pathlier_command("run", demo[0] / "inputs/study.toml", "--jobs=1", "--out", tmp_path).status == 0
    files = [file for file in tmp_path.glob("*/*") if file.name != "log.tsv"]  # which names the paths
    assert {"graph", "biomarker", "figures"} <= {file.parent.name for file in files}
    assert [
        file for file in files if file.read_bytes() != (demo[0] / file.relative_to(tmp_path)).read_bytes()
    ] == []
