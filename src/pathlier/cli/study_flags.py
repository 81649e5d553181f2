"""Which of a study's settings have flags. Each method's record lists its own."""

from argparse import ArgumentParser
from pathlib import Path

from pathlier.cli.flags import add_flags
from pathlier.io.options import ReadOptions
from pathlier.study.methods import ANALYSES, METHODS
from pathlier.study.settings import CohortFiles, OutcomeKeys, StudySettings

_INPUTS = {
    "--layer NAME=FILE": "layers",
    "--cohort PATH": "cohort",
    "--samples FILE": "samples",
    "--gene-sets FILE|hallmark|reactome": "gene_sets",
    "--only COLUMN=VALUE": "only",
}
_OUTCOME = {
    "--label COLUMN": "label",
    "--case VALUE": "case",
    "--control VALUE": "control",
    "--time COLUMN": "time",
    "--within TIME": "within",
    "--classes COLUMN": "classes",
    "--continuous COLUMN": "continuous",
    "--adjust COLUMN": "adjust",
    "--strata COLUMN": "strata",
    "--patient COLUMN": "patient",
    "--reference COLUMN=VALUE": "reference",
}
_READING = {
    "--sheet [LAYER=]NAME": "sheet",
    "--id-column [LAYER=]NAME": "id_column",
    "--samples-in [LAYER=]rows|columns": "samples_in",
    "--scale LAYER=SCALE": "scales",
    "--probe-map LAYER=FILE": "probe_maps",
    "--gene-coordinates FILE": "gene_coordinates",
    "--hgnc FILE": "hgnc",
    "--collapse": "collapse",
    "--probes-by": "probes_by",
    "--min-variance X": "min_variance",
}
_RUNNING = {
    "--preset": "preset",
    "--permutations N": "permutations",
    "--seed N": "seed",
    "--jobs N": "jobs",
    "--scheduler ADDRESS": "scheduler",
    "--out DIR": "out",
}
_BESIDE = {
    "outliers": {
        "--drug-targets FILE": "drug_targets",
        "--compare-callers": "compare_callers",
        "--sweep": "sweep",
    },
    "biomarker": {"--platform FILE": "platform"},
}


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "study",
        nargs="?",
        type=Path,
        default=None,
        metavar="STUDY.toml",
        help="Settings, which flags override.",
    )
    add_flags(parser, "inputs", StudySettings, _INPUTS)


def add_reading(parser: ArgumentParser) -> None:
    add_flags(parser, "reading", ReadOptions, _READING, "reading")


def add_running(parser: ArgumentParser) -> None:
    add_flags(parser, "running", StudySettings, _RUNNING)


def add_scoring(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_reading(parser)
    scoring = {"--reference COLUMN=VALUE": "reference", "--jobs N": "jobs", "--out DIR": "out"}
    add_flags(parser, "scoring", StudySettings, scoring)
    directions = {flag: key for flag, key in METHODS["outliers"].flags.items() if key == "directions"}
    add_flags(parser, "layers", ANALYSES["outliers"](), directions, "outliers")


def add_new_sample(parser: ArgumentParser) -> None:
    add_flags(parser, "a new sample", StudySettings, {"--layer NAME=FILE": "layers"})
    add_flags(
        parser,
        "reading it",
        ReadOptions,
        {flag: key for flag, key in _READING.items() if key != "min_variance"},
    )


def add_study(parser: ArgumentParser, analyses: list[str]) -> None:
    add_inputs(parser)
    add_flags(parser, "outcome", StudySettings, _OUTCOME)
    add_reading(parser)
    add_running(parser)
    for name in analyses:
        add_flags(parser, name, ANALYSES[name](), METHODS[name].flags, name)
        if name in _BESIDE:
            add_flags(parser, f"beside {name}", StudySettings, _BESIDE[name])
    if "biomarker" in analyses:
        further = {"--further-case VALUE": "case", "--further-control VALUE": "control"}
        about = "Other groups of this cohort to test the biomarker on, such as relapse."
        add_flags(parser, "further set", OutcomeKeys, further, "further_sets.further", about)
    if {"outliers", "biomarker"} & set(analyses):
        external = {"--external-layer NAME=FILE": "layers", "--external-samples FILE": "samples"}
        about = "A second cohort, labelled like the study's, that tests the findings and the biomarker."
        add_flags(parser, "external cohort", CohortFiles, external, "external.external", about)
        probes = {"--external-probe-map LAYER=FILE": "probe_maps"}
        add_flags(parser, "reading the external cohort", ReadOptions, probes, "external.external.reading")
