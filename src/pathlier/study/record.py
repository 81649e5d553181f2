"""The contents of run.json: what is needed to repeat a study and to tell that it is the same one."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import pathlier
from pathlier.staging import file_digest

if TYPE_CHECKING:
    from pathlier.study.plan import Plan

FORMAT_VERSION = 2

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "matplotlib")


def run_record(plan: Plan, inputs: list[dict[str, Any]], **origin: Any) -> dict[str, Any]:
    """`origin` adds or replaces keys: `command`, `simulated`, `only`."""
    versions = {"pathlier": pathlier.__version__, "python": platform.python_version()}
    record = {
        "analysed_at_version": FORMAT_VERSION,
        "command": None,
        "simulated": False,
        "preset": plan.preset,
        "seed": int(plan.seed),
        "contrast": plan.outcome.to_json(),
        "only": {},
        "further_sets": {name: outcome.to_json() for name, outcome in plan.further_sets.items()},
        "external": {name: outcome.to_json() for name, (_, outcome) in plan.external.items()},
        "options": plan.options_in_force(),
        "inputs": inputs,
        "versions": versions | {name: version(name) for name in _LIBRARIES},
    }
    return dict(json.loads(json.dumps(record | origin)))


def file_input(name: str, path: Path) -> dict[str, Any]:
    """The checksum of a file, or of the checksums of a folder's files."""
    if not path.is_dir():
        return {"name": name, "path": str(path), "sha256": file_digest(path)}
    digests = sorted(file_digest(file) for file in path.rglob("*") if file.is_file())
    return {"name": name, "path": str(path), "sha256": _digest(digests)}


def value_inputs(plan: Plan) -> list[dict[str, Any]]:
    """Checksums of the inputs as they are in memory, for a study that was not given files."""
    digests = {
        f"layer {name}": _digest([layer.features.tolist(), layer.samples.tolist()], layer.values)
        for name, layer in plan.cohort.layers.items()
    }
    digests["samples"] = _digest(plan.cohort.samples.to_csv())
    return [
        *({"name": name, "path": None, "sha256": sha} for name, sha in digests.items()),
        gene_set_input(plan),
    ]


def gene_set_input(plan: Plan) -> dict[str, Any]:
    return {"name": "gene sets", "path": None, "sha256": _digest(dict(plan.gene_sets))}


def is_same_study(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two runs had the same cohort, outcome, gene sets, preset, seed and release."""

    def identity(run: dict[str, Any]) -> list[Any]:
        shared = ("layer ", "cohort", "samples", "gene sets", "probe map ", "gene coordinates", "HGNC table")
        data = {(each["name"], each["sha256"]) for each in run["inputs"] if each["name"].startswith(shared)}
        settings = [run[key] for key in ("analysed_at_version", "contrast", "only", "preset", "seed")]
        return [data, settings, run["options"].get("reading"), run["versions"]["pathlier"]]

    return identity(one) == identity(other)


def _digest(description: object, values: np.ndarray | None = None) -> str:
    digest = hashlib.sha256(json.dumps(description).encode())
    if values is not None:
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()
