"""The demonstration: a simulated cohort, written as the files that a real study starts from."""

from pathlib import Path

import tomli_w

from pathlier.datasets.outcomes import OutcomeKind
from pathlier.datasets.simulation import Simulation, simulate_demo
from pathlier.staging import Staging, check_free
from pathlier.study.folder import RECORD, REPORT

_HEADING = "# A SIMULATED cohort: no value comes from a patient. planted.tsv lists the planted pathways.\n"
_OUTCOME_KEYS: dict[str, dict[str, object]] = {
    "two_groups": {"label": "group", "case": ["case"], "control": ["control"]},
    "survival": {"label": "event", "case": [1], "time": "time"},
    "classes": {"classes": "subtype"},
    "continuous": {"continuous": "marker"},
}


def write_demo(results: Path, seed: int, outcome: OutcomeKind) -> tuple[Simulation, Path]:
    """Write the input files under a result folder. Returns the truth and the path of their `study.toml`."""
    check_free(results, [RECORD, REPORT])
    folder = results / "inputs"
    simulation = simulate_demo(seed, outcome)
    settings = {
        "format_version": 1,
        "simulated": True,
        "samples": "samples.tsv",
        **_OUTCOME_KEYS[outcome],
        "gene_sets": ["hallmark"],
        "seed": seed,
        "layers": {name: f"{name}.tsv" for name in simulation.cohort.layers},
    }
    with Staging(folder) as staging:
        simulation.write(staging.path)
        (staging.path / "study.toml").write_text(_HEADING + tomli_w.dumps(settings), encoding="utf-8")
        staging.publish(last="study.toml")
    return simulation, folder / "study.toml"
