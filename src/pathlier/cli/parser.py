"""The commands. A command's flags are made only when it is used, so that the others cost no imports."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import pathlier
from pathlier.cli import commands
from pathlier.cli.flags import Once
from pathlier.study.methods import ANALYSES, METHODS


class _Parser(argparse.ArgumentParser):
    add_flags: Callable[[argparse.ArgumentParser], None] | None = None

    def parse_known_args(self, *arguments: Any, **keywords: Any) -> Any:
        if self.add_flags is not None:
            self.add_flags(self)
            self.add_flags = None
        return super().parse_known_args(*arguments, **keywords)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"pathlier: {message}. See `{self.prog} --help`.\n")


def build_parser() -> argparse.ArgumentParser:
    """Only the flags that were given appear in the parsed namespace, so a `study.toml` can fill the rest.

    The namespace's `run` is the function that takes those flags and the command line.
    """
    parser = _Parser(prog="pathlier", description=pathlier.__doc__, epilog="Start with: pathlier demo")
    parser.add_argument("--version", action="version", version=f"pathlier {pathlier.__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND", title="commands")

    def add(name: str, summary: str, add_flags: Callable[..., None], run: Callable[..., int | None]) -> None:
        command = subparsers.add_parser(
            name,
            help=summary,
            description=f"{summary}.",
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        command.add_flags = add_flags
        command.set_defaults(run=run)

    def add_study(name: str, summary: str, analyses: list[str]) -> None:
        add(name, summary, partial(_study, analyses), partial(commands.run, analyses))

    add("demo", "Simulate a cohort with planted pathways, and run the study on it", _demo, commands.demo)
    add_study("run", f"The whole study: {', '.join(ANALYSES)} and report", list(ANALYSES))
    for name in ANALYSES:
        add_study(name, METHODS[name].summary, [name])
    add("score", "Pathway scores for every sample; needs no outcome", _score, commands.score)
    add("patient", "One patient's page, from a result folder", _patient, commands.patient)
    add("predict", "Call new samples with a saved test; prints a TSV", _predict, commands.predict)
    add(
        "check",
        "Read the inputs and say what was understood",
        partial(_study, list(ANALYSES)),
        commands.check,
    )
    add("combine", "Pool pathway evidence across the result folders of cohorts", _combine, commands.combine)
    add("fetch", "Download a public cohort, gene set collection or the HGNC table", _fetch, commands.fetch)
    add("report", "Draw the report of a saved result folder again", _report, commands.report)
    return parser


def _study(analyses: list[str], parser: argparse.ArgumentParser) -> None:
    from pathlier.cli.study_flags import add_study

    add_study(parser, analyses)


def _demo(parser: argparse.ArgumentParser) -> None:
    from pathlier.cli.study_flags import add_running

    kinds = ["two_groups", "survival", "classes", "continuous"]
    parser.add_argument(
        "--outcome", action=Once, choices=kinds, help="What to simulate. Default: two_groups."
    )
    add_running(parser)


def _score(parser: argparse.ArgumentParser) -> None:
    from pathlier.cli.study_flags import add_scoring

    add_scoring(parser)


def _patient(parser: argparse.ArgumentParser) -> None:
    from pathlier.cli.study_flags import add_new_sample

    parser.add_argument("folder", type=Path, metavar="DIR", help="A result folder.")
    parser.add_argument(
        "sample", metavar="SAMPLE", help="A sample's or patient's ID. With --layer, a new one."
    )
    parser.add_argument(
        "--out", action=Once, metavar="PAGE.html", help="The page to write. Without it, a summary is printed."
    )
    add_new_sample(parser)


def _predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="A model.json.")
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="New samples: one or many, in rows or columns."
    )
    parser.add_argument("--votes", action="store_true", help="Add a column with each pair's vote.")
    add = partial(parser.add_argument_group("reading").add_argument, action=Once)
    add("--hgnc", metavar="FILE", type=Path, help="The HGNC table, for other IDs or outdated symbols.")
    add("--probe-map", metavar="FILE", type=Path, help="Each probe's gene, where FILE has probes.")
    add("--sheet", metavar="NAME", help="The sheet of a workbook.")
    add("--id-column", metavar="NAME", help="The column that names FILE's rows.")
    add("--samples-in", choices=["rows", "columns"], help="The side of FILE that has the samples.")
    add = partial(
        parser.add_argument_group("performance, printed to standard error").add_argument, action=Once
    )
    add("--samples", metavar="FILE", type=Path, help="A sample table with the outcome. Default: FILE itself.")
    add("--label", metavar="COLUMN", help="The outcome's column. Default: that of training.")
    add("--case", metavar="VALUE", action="append", help="Its value for cases or events. Repeats.")
    add("--control", metavar="VALUE", action="append", help="Its value for controls. Repeats.")
    add("--time", metavar="COLUMN", help="The column of times to the event. Default: that of training.")
    add("--strata", metavar="COLUMN", action="append", help="Compare only within its values. Repeats.")
    add("--patient", metavar="COLUMN", help="The column that names each sample's patient.")


def _combine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "studies", nargs="+", metavar="DIR", help="Result folders. Their names name the cohorts."
    )
    parser.add_argument("--out", action=Once, metavar="DIR", help="The folder to write. Default: a new one.")
    parser.add_argument("--seed", action=Once, metavar="N", type=int, help="For the decoys. Default: 0.")
    parser.add_argument(
        "--same-outcome", action="store_true", help="Differently named outcomes are the same one."
    )
    parser.add_argument(
        "--distinct-patients", action="store_true", help="Equal IDs in two cohorts are different people."
    )


def _fetch(parser: argparse.ArgumentParser) -> None:
    names = "tcga-CODE (as tcga-coad), target-aml, hgnc, or an MSigDB collection such as kegg or biocarta."
    parser.add_argument("name", metavar="NAME", help=names)
    parser.add_argument("--out", action=Once, metavar="DIR", help="Where the study.toml or the file goes.")
    parser.add_argument(
        "--mirror", action=Once, metavar="URL", help="A server with each file as URL/HOST/PATH."
    )


def _report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="A result folder.")
    parser.add_argument(
        "--pathway",
        dest="pathways",
        action="append",
        metavar="NAME",
        help="Draw this pathway's figures instead, into figures/pathways. Part of the name will do. Repeats.",
    )
