import subprocess
import sys
from typing import NamedTuple

import pytest

from pathlier.cli.main import main
from pathlier.datasets.planting import Effect
from pathlier.datasets.simulation import simulate_cohort


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def pathlier_command(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing is most of a small run's time, and has tests of its own."""

    def write_report(content, folder, jobs, painter):
        (folder / "report.html").write_text(" ".join(content.results()))

    monkeypatch.setattr("pathlier.report.page.write_report", write_report)
    monkeypatch.setattr("pathlier.study.batch.start_report", lambda content, painter: None)


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    planted = {"HALLMARK_NOTCH_SIGNALING": Effect("shared", size=0.4)}
    simulation = simulate_cohort(18, 18, n_genes=700, planted=planted)
    simulation.write(folder)
    table = simulation.cohort.samples.assign(arm=["a", "b", "c"] * 12, rare=["yes"] * 2 + ["no"] * 34)
    table.to_csv(folder / "samples.tsv", sep="\t")
    return folder


@pytest.fixture(scope="session")
def flags(inputs):
    layers = [f"--layer={name}={inputs / name}.tsv" for name in ("expression", "methylation")]
    (inputs / "study.toml").write_text('label = "group"\npermutations = 200\n')
    return [*layers, f"--samples={inputs}/samples.tsv", "--case=case", inputs / "study.toml"]


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder that `pathlier demo` makes in a real process, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    done = subprocess.run(
        [sys.executable, "-m", "pathlier", "demo"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return folder / "pathlier-demo", done
