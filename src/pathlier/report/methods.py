"""The methods section of a manuscript, written from the options that were in force."""

from __future__ import annotations

import re
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from pathlier.data.gene_sets import SHIPPED
from pathlier.plots.wording import counted, joined, layer_label
from pathlier.report.content import ReportContent
from pathlier.report.evidence import sentences
from pathlier.report.references import Citations
from pathlier.report.sections import SECTIONS, sections_of
from pathlier.report.sections.base import coded_notes

if TYPE_CHECKING:
    pass


class Methods(NamedTuple):
    paragraphs: list[str]
    references: list[str]


def methods_text(content: ReportContent) -> Methods:
    cite = Citations()
    paragraphs = [_cohort(content, cite), *(each.methods(cite) for each in sections_of(content).values())]
    return Methods(paragraphs, cite.references())


def python_call(content: ReportContent) -> str:
    """The call that repeats a study which was not run from the command line."""
    run = content.run
    analyses = [name for name in SECTIONS if getattr(content, name) or name in content.failures]
    contrast = ", ".join(
        f"{key}={value!r}" for key, value in run["contrast"].items() if value not in (None, [])
    )
    arguments: dict[str, Any] = {"preset": run["preset"], "seed": run["seed"], "analyses": analyses}
    arguments |= {name: options for name, options in run["options"].items() if name != "reading"}
    arguments |= {"compare_callers": content.comparison is not None, "sweep": _sweep_grid(content)}
    lines = ["cohort", f"pathlier.Contrast({contrast})", "gene_sets"]
    lines += [f"{name}={value!r}" for name, value in arguments.items()]
    lines += [f"{name}={name}" for name in ("further_sets", "external") if run.get(name)]
    lines += ["drug_targets=drug_targets"] if content.outliers and len(content.outliers.drug_targets) else []
    return "pathlier.run_study(\n" + "".join(f"    {line},\n" for line in lines) + ")"


def _sweep_grid(content: ReportContent) -> dict[str, list[float]] | bool:
    sweep = content.sweep
    if sweep is None:
        return False
    return {layer: sweep.settings[f"offset_{layer}"].unique().tolist() for layer in sweep.facts["layers"]}


def _cohort(content: ReportContent, cite: Citations) -> str:
    run, facts, samples = content.run, content.cohort.facts, content.cohort.samples
    contrast, cases = run["contrast"], samples["is_case"].sum()
    layers = [
        f"{layer_label(layer['layer'])} ({counted(layer['genes'], 'gene')}, "
        f"{counted(layer['cases'] + layer['controls'], 'sample')})"
        for layer in content.cohort.layers.to_dict("records")
        if layer["used"]
    ]
    notes = [note for section in sections_of(content).values() for note in coded_notes(section.result)]
    only = [f"{column} was {joined(map(str, values), 'or')}" for column, values in run["only"].items()]
    return sentences(
        run["simulated"] and "The data were simulated.",
        f"We compared {counted(cases, 'case')} ({contrast['label']}: {facts['case_name']}) with "
        f"{counted(len(samples) - cases, 'control')} ({facts['control_name']}), from "
        f"{counted(samples['patient'].nunique(), 'patient')}, on {joined(layers)}.",
        *dict.fromkeys(note for note in notes if note.code in ("layer_not_tested", "repeats_not_tested")),
        _preprocessing(content),
        bool(only) and f"Only samples whose {joined(only)} were used.",
        f"The analysis used pathlier {run['versions']['pathlier']} (seed {run['seed']}) with "
        f"{counted(facts['n_sets'], 'gene set')}{_collections(run, cite)}.",
        not samples["patient"].is_unique
        and "A patient's samples stayed together in every split, and permutations respected patients.",
        contrast["strata"] and f"Any permutation of labels was within strata of {contrast['strata']}.",
    )


def _preprocessing(content: ReportContent) -> str:
    """What reading converted, without the asides in brackets that name flags and examples."""
    log, least = content.cohort.log, content.run["options"].get("reading", {}).get("min_variance")
    converted = log[log["action"] == "converted"]
    steps = [
        f"In {PurePath(source).name}: " + re.sub(r" \([^()]*(--|')[^()]*\)", "", text[0].lower() + text[1:])
        for source, text in zip(converted["source"], converted["text"], strict=True)
    ]
    return sentences(*steps, bool(least) and f"Features with a variance below {least:g} were dropped.")


def _collections(run: dict[str, Any], cite: Citations) -> str:
    paths = [each["path"] for each in run["inputs"] if each["name"] == "gene sets" and each["path"]]
    names = [
        f"the {name.capitalize()} collection of MSigDB 7.5.1 {cite('liberzon')}"
        if name in SHIPPED
        else PurePath(name).name
        for path in paths
        for name in path.split(", ")
    ]
    return f" from {joined(names)}" if names else ""
