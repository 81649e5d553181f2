"""One result as a folder: a file for each table, model or set of arrays, and `summary.json` for the rest."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from pathlier.biomarker.model import Biomarker, load_biomarker
from pathlier.data import Note, Result
from pathlier.data.arrays import Array
from pathlier.study.tables import column_types, read_table, write_table

SUMMARY = "summary.json"

_IN_SUMMARY = {each.name for each in fields(Result)}
_LARGE_TABLES = ("calls", "members", "values")
_TRIED_BYTES = 2**17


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
            _write_arrays(part, folder / files[name])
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


def _write_arrays(arrays: Mapping[str, Array], path: Path) -> None:
    """An .npz file. Arrays that repeat, as segments and mutations do, are compressed: noise would be slow."""
    with ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            content = BytesIO()
            np.lib.format.write_array(content, np.asarray(array), allow_pickle=False)
            whole = content.getbuffer()
            tried = whole[max(len(whole) - _TRIED_BYTES, 0) // 2 :][:_TRIED_BYTES]
            method = ZIP_DEFLATED if 3 * len(zlib.compress(tried, 1)) < len(tried) else ZIP_STORED
            archive.writestr(ZipInfo(f"{name}.npy"), whole, method, compresslevel=1)
