"""Bringing a result folder of format version 1 to today's shape, in memory. No file is changed."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from pathlier.data import Contrast, Design, Result
from pathlier.data.outcomes.two_groups import TwoGroups

# Version 1 stored notes as bare sentences. These are the words of that release, which never change.
_NOTE_CODES = {
    "can reach": ("too_few_permutations", "blocking"),
    "A finding needs both": ("too_few_random_sets", "blocking"),
    "differ genome-wide": ("genome_wide", "info"),
    "follows the published rule": ("published_rule", "warning"),
    "rule of significance": ("published_rule", "warning"),
    "No permutations were run": ("no_permutations", "info"),
    "is not a finding": ("pathway_not_a_finding", "info"),
    "The pathway was named": ("pathway_named", "warning"),
}


def migrated_record(run: dict[str, Any]) -> dict[str, Any]:
    others = {
        key: {name: _outcome(each) for name, each in run[key].items()} for key in ("further_sets", "external")
    }
    return run | others | {"contrast": _outcome(run["contrast"]), "analysed_at_version": 1}


def migrated_summary(summary: dict[str, Any], folder: Path) -> dict[str, Any]:
    files = {name: f"{name}.tsv" for name in summary["columns"]}
    files |= {name: f"{file}.gz" for name, file in files.items() if (folder / f"{file}.gz").exists()}
    files |= {"model": "model.json"} if folder.name == "biomarker" else {}
    return summary | {"files": files, "notes": [_note(text) for text in summary["notes"]]}


def migrated_parts(parts: dict[str, Any], kind: type[Result], run: dict[str, Any]) -> dict[str, Any]:
    """Each kind of result knows what its own tables and facts lacked. It may look at `run`."""
    from_version_1 = getattr(sys.modules[kind.__module__], "from_version_1", dict)
    return {name: part for name, part in from_version_1(parts | {"run": run}).items() if name != "run"}


def with_outcome(results: dict[str, Any], run: dict[str, Any]) -> dict[str, Any]:
    """The results, each with the facts of the outcome, which only the cohort's samples can give."""
    samples, names, named = results["cohort"].samples, results["cohort"].facts, run["contrast"]
    groups = TwoGroups(
        samples["is_case"].to_numpy(), names["case_name"], names["control_name"], named["label"]
    )
    design = replace(
        Design.independent(groups),
        outcome=Contrast(named["label"], named["case"], strata=named["strata"]),
        patients=samples["patient"].factorize()[0],
    )
    return {
        name: replace(each, facts=each.facts | {"outcome": design.facts()}) for name, each in results.items()
    }


def _outcome(contrast: dict[str, Any]) -> dict[str, Any]:
    strata = [contrast["strata"]] if contrast["strata"] else []
    return {"kind": "two_groups", **contrast, "strata": strata, "adjust": [], "reference": {}}


def _note(text: str) -> dict[str, Any]:
    code, severity = next(
        (known for words, known in _NOTE_CODES.items() if words in text), ("other", "warning")
    )
    return {"code": code, "severity": severity, "text": text, "values": {}}
