"""One result as a folder: a file for each table, model or set of arrays, and `summary.json` for the rest."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathlier.biomarker.model import Biomarker, load_biomarker
from pathlier.data import Note, Result
from pathlier.study.tables import column_types, read_table, write_table

SUMMARY = "summary.json"

_IN_SUMMARY = {each.name for each in fields(Result)}
_LARGE_TABLES = ("calls", "members", "values")


def possible_files(name: str, kind: type[Result]) -> list[str]:
    """The files that a result may be saved as, from the top of the result folder."""
    parts = [each.name for each in fields(kind) if each.name not in _IN_SUMMARY]
    files = [part + suffix for part in parts for suffix in (".tsv", ".tsv.gz", ".json", ".npz")]
    return [f"{name}/{file}" for file in (SUMMARY, *files)]


def write_result(result: Result, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    files = {}
    for each in fields(result):
        name, part = each.name, getattr(result, each.name)
        if isinstance(part, pd.DataFrame):
            is_large = name in _LARGE_TABLES or each.metadata.get("compressed")
            files[name] = f"{name}.tsv.gz" if is_large else f"{name}.tsv"
            write_table(part, folder / files[name])
        elif isinstance(part, Biomarker):
            files[name] = f"{name}.json"
            part.save(folder / files[name])
        elif name not in _IN_SUMMARY and part is not None:
            files[name] = f"{name}.npz"
            np.savez(folder / files[name], **part)
    summary = {
        "notes": [note.to_json() for note in result.notes],
        "facts": result.facts,
        "options": result.options,
        "files": files,
        "columns": {name: column_types(table) for name, table in result.tables().items()},
    }
    write_json(summary, folder / SUMMARY)


def read_summary(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / SUMMARY).read_bytes()))


def read_parts(folder: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """The fields of the result that the folder holds."""
    parts = {
        "notes": tuple(map(Note.from_json, summary["notes"])),
        "facts": summary["facts"],
        "options": summary["options"],
    }
    for name, file in summary["files"].items():
        path = folder / Path(file).name
        if path.suffix == ".json":
            parts[name] = load_biomarker(path)
        elif path.suffix == ".npz":
            with np.load(path, allow_pickle=False) as arrays:
                parts[name] = dict(arrays)
        else:
            parts[name] = read_table(path, summary["columns"][name])
    return parts


def write_json(value: object, path: Path) -> None:
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
