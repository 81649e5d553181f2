"""The methods section of a manuscript, written from what the run did."""

from pathlib import PurePath
from typing import Any, NamedTuple

from pathlier.data import Note
from pathlier.data.gene_sets import SHIPPED
from pathlier.plots.groups import outcome_groups
from pathlier.plots.wording import capitalised, counted, joined, layer_label
from pathlier.report.content import ReportContent
from pathlier.report.pathway_rows import records
from pathlier.report.phrases import sentences
from pathlier.report.references import Citations
from pathlier.report.sections import sections_of

_MODELS = {"survival": "Cox", "continuous": "linear"}


class Methods(NamedTuple):
    paragraphs: list[str]
    references: list[str]


def methods_text(content: ReportContent) -> Methods:
    cite, sections = Citations(), sections_of(content).values()
    notes = list(
        dict.fromkeys([*content.cohort.notes, *(note for each in sections for note in each.result.notes)])
    )
    paragraphs = [
        sentences(_samples(content), _design(content, notes)),
        sentences(_preparation(content, notes), _software(content, cite)),
        *(section.methods(cite) for section in sections),
    ]
    return Methods([each for each in paragraphs if each], cite.references())


def _samples(content: ReportContent) -> str:
    run, cohort = content.run, content.cohort
    layers = [
        f"{layer_label(layer['layer'])} "
        f"({counted(layer['genes'], 'gene')}, {counted(layer['samples'], 'sample')})"
        for layer in records(cohort.layers[cohort.layers["used"]])
    ]
    only = [f"{column} was {joined(map(str, values), 'or')}" for column, values in run["only"].items()]
    return sentences(
        run["simulated"] and "The data were simulated.",
        _outcome(content),
        f"The data were {joined(layers)}.",
        bool(only) and f"Only samples whose {joined(only)} were used.",
    )


def _outcome(content: ReportContent) -> str:
    outcome, named = content.cohort.outcome, content.run["contrast"]
    label, patients = outcome["label"], counted(outcome["n_patients"], "patient")
    has_repeats = outcome["n_samples"] > outcome["n_patients"]
    everyone = f"{counted(outcome['n_samples'], 'sample')} from {patients}" if has_repeats else patients
    groups = [(name, len(rows)) for rows, name, _ in outcome_groups(content.cohort.response()).each()]
    sizes = [f"{name} (n = {size:,})" for name, size in groups]
    match outcome["kind"]:
        case "two_groups" if named["within"]:
            return (
                f"Among {everyone}, we compared those with the event ({label}) by {named['time']} "
                f"{named['within']:g} (n = {groups[1][1]:,}) with those followed that long without it "
                f"(n = {groups[0][1]:,}). Patients censored earlier were left out."
            )
        case "two_groups":
            return f"We compared {sizes[1]} with {sizes[0]}, as given by {label}, in {everyone}."
        case "classes":
            return f"We compared each class of {label} with the rest, in {everyone}: {joined(sizes)}."
        case "survival":
            samples = content.cohort.samples
            events = counted(samples.loc[samples["event"], "patient"].nunique(), "event")
            return (
                f"The outcome was the time ({named['time']}) to an event "
                f"({label}), with {events} in {everyone}."
            )
        case "continuous":
            return f"The outcome was {label}, analysed by its ranks, in {everyone}."
    return f"The outcome was {outcome['title']}."


def _design(content: ReportContent, notes: list[Note]) -> str:
    outcome = content.cohort.outcome
    covariates = [
        f"{each['column']} ({each['categories']} categories)" if each["categories"] else each["column"]
        for each in _values(notes, "covariate")
    ]
    repeats = {sample for each in _values(notes, "repeats_not_tested") for sample in each["samples"]}
    untested = [layer_label(each["layer"]) for each in _values(notes, "layer_not_tested")]
    return sentences(
        bool(covariates)
        and f"Analyses were adjusted for {joined(covariates)}, through the residuals of a "
        f"{_MODELS.get(outcome['kind'], 'logistic')} model. Only samples with every covariate were used.",
        bool(outcome["strata"]) and f"Samples were compared within strata of {joined(outcome['strata'])}.",
        outcome["n_patients"] < outcome["n_samples"]
        and "A patient's samples were not treated as independent.",
        bool(repeats) and f"The pathway tests left out {counted(len(repeats), 'repeated sample')}.",
        bool(untested)
        and f"The pathway tests left out {joined(untested)}, whose coverage followed the outcome.",
    )


def _preparation(content: ReportContent, notes: list[Note]) -> str:
    log, least = content.cohort.log, content.run["options"].get("reading", {}).get("min_variance")
    steps = log[(log["step"] != "") & (log["cohort"] == "")].drop_duplicates(["layer", "step"])
    corrected = {layer_label(name) for each in _values(notes, "depth_corrected") for name in each["layers"]}
    return sentences(
        *(
            f"{capitalised(layer_label(str(layer)))} values {joined(rows['step'])}."
            for layer, rows in steps.groupby("layer", sort=False)
        ),
        bool(least) and f"Features with a variance below {least:g} were dropped.",
        bool(corrected)
        and f"For the pathway analyses, each sample's {joined(sorted(corrected))} values were corrected for "
        "its overall depth or brightness, so that a shift of all its genes was not evidence.",
        bool(_values(notes, "copy_number_unit"))
        and "Outliers in copy number were called on a scale of copies.",
    )


def _software(content: ReportContent, cite: Citations) -> str:
    run = content.run
    paths = [each["path"] for each in run["inputs"] if each["name"] == "gene sets" and each["path"]]
    names = [
        f"the {name.capitalize()} collection of MSigDB 7.5.1 {cite('liberzon')}"
        if name in SHIPPED
        else PurePath(name).name
        for path in paths
        for name in path.split(", ")
    ]
    return (
        f"The analysis used pathlier {run['versions']['pathlier']} (seed {run['seed']}) with "
        f"{counted(content.cohort.facts['n_sets'], 'gene set')}{f' from {joined(names)}' if names else ''}."
    )


def _values(notes: list[Note], code: str) -> list[dict[str, Any]]:
    return [note.values for note in notes if note.code == code]
