"""The flags. Each one's `dest` is its key in `study.toml`, with dots between nested tables."""

from argparse import Action, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any


class _Pairs(Action):
    """Collects repeated NAME=VALUE flags into a table."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, text: Any, option_string: str | None = None
    ) -> None:
        name, _, value = text.partition("=")
        if not name or not value:
            raise ArgumentError(self, f"write {text!r} as {self.metavar}")
        self.add(vars(namespace).setdefault(self.dest, {}), name, value)

    def add(self, table: dict[str, Any], name: str, value: str) -> None:
        if name in table:
            raise ArgumentError(self, f"{name!r} is given twice")
        table[name] = value


class _ForAnyFile(_Pairs):
    """A bare value stands for every file."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, text: Any, option_string: str | None = None
    ) -> None:
        super().__call__(parser, namespace, text if "=" in text else f"*={text}")


class _ListPairs(_Pairs):
    def add(self, table: dict[str, Any], name: str, value: str) -> None:
        table.setdefault(name, []).append(value)


def _group(parser: ArgumentParser, title: str) -> Callable[..., None]:
    group = parser.add_argument_group(title)

    def add(flag: str, metavar: str | None, text: str, dest: str | None = None, **settings: Any) -> None:
        settings |= {key: value for key, value in (("metavar", metavar), ("dest", dest)) if value}
        group.add_argument(flag, help=text, **settings)

    return add


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "study",
        nargs="?",
        type=Path,
        default=None,
        metavar="STUDY.toml",
        help="Settings; flags override them",
    )
    add = _group(parser, "inputs")
    known = "expression, methylation, copy_number, mutation and protein have known defaults"
    add("--layer", "NAME=FILE", f"A molecular layer; repeats. {known}", "layers", action=_Pairs)
    add("--cohort", "PATH", "A cBioPortal study folder or a MuData file, in place of --layer")
    add("--samples", "FILE", "The sample table; repeat to join several", action="append")
    add("--gene-sets", "FILE|hallmark|reactome", "Repeats (default: hallmark)", action="append")


def add_groups(parser: ArgumentParser) -> None:
    add = _group(parser, "groups")
    _add_classes(add)
    add("--strata", "COLUMN", "Compare the groups only within the values of this column, such as the batch")
    add("--time", "COLUMN", "The follow-up time, where --label is an event column")
    add(
        "--within", "TIME", "Cases had the event within this time; controls were followed past it", type=float
    )
    add("--only", "COLUMN=VALUE", "Keep only the samples with this value; repeats", action=_ListPairs)


def _add_classes(add: Callable[..., None]) -> None:
    add("--label", "COLUMN", "The column of the sample table that holds the groups")
    add("--case", "VALUE", "Its value for the cases; repeats", action="append")
    add(
        "--control",
        "VALUE",
        "Its value for the controls; repeats. Optional for a column of two values",
        action="append",
    )
    add("--patient", "COLUMN", "The column that names each sample's patient")


def add_reading(parser: ArgumentParser) -> None:
    add = _group(parser, "reading")
    for name, metavar, text in [
        ("sheet", "NAME", "The sheet of a workbook"),
        ("id_column", "NAME", "The column that names a file's rows"),
        ("samples_in", "rows|columns", "The side of a matrix that has the samples"),
    ]:
        flag, text = f"--{name.replace('_', '-')}", f"{text}. The LAYER 'samples' is the sample table"
        add(flag, f"[LAYER=]{metavar}", text, f"reading.{name}", action=_ForAnyFile)
    add(
        "--scale",
        "LAYER=SCALE",
        "The scale of a layer whose values do not show it",
        "reading.scales",
        action=_Pairs,
    )
    add("--probe-map", "LAYER=FILE", "Each probe's gene or position", "reading.probe_maps", action=_Pairs)
    add(
        "--gene-coordinates",
        "FILE",
        "GTF, refFlat or BED, for segments and probe positions",
        "reading.gene_coordinates",
    )
    add("--hgnc", "FILE", "The HGNC table, to turn IDs and outdated symbols into symbols", "reading.hgnc")
    add(
        "--collapse",
        "variance|mean|average",
        "How a gene's probes become one row (default: variance)",
        "reading.collapse",
    )
    add(
        "--probes-by",
        "name|position",
        "Which to use where a probe map has both (default: name)",
        "reading.probes_by",
    )
    add("--min-variance", "X", "Drop probes and genes that vary less", "reading.min_variance", type=float)


def add_running(parser: ArgumentParser) -> None:
    add = _group(parser, "running")
    add("--preset", None, "'paper' gives the published methods exactly", choices=["default", "paper"])
    add("--permutations", "N", "Label permutations; 0 for none (default: the preset's)", type=int)
    add("--seed", "N", "The same seed gives the same tables (default: 0)", type=int)
    add("--jobs", "N", "Threads (default: every core)", type=int)
    add("--scheduler", "ADDRESS", "Run on the Dask cluster with this scheduler")
    add("--out", "DIR", "The result folder (default: a new one)")


def add_outliers(parser: ArgumentParser) -> None:
    add = _group(parser, "outliers")
    add(
        "--caller",
        None,
        "How outliers are called (default: rank)",
        "outliers.caller",
        choices=["rank", "fence"],
    )
    add("--alpha", "X", "The rank caller's level (default: 0.05)", "outliers.alpha", type=float)
    add("--offset", "LAYER=X", "The least change that matters in a layer", "outliers.offsets", action=_Pairs)
    add(
        "--direction",
        "LAYER=up|down|either",
        "Which way activation moves a layer",
        "outliers.directions",
        action=_Pairs,
    )
    add(
        "--once-per-patient",
        None,
        "Count one hit at most for a gene and patient",
        "outliers.once_per_patient",
        action="store_true",
    )
    add("--drug-targets", "FILE", "A table of gene and drug, such as a DGIdb export")
    add(
        "--compare-callers",
        None,
        "Also compare the three callers (on in the paper preset)",
        action=BooleanOptionalAction,
    )
    add("--sweep", None, "Also sweep the offsets (on in the paper preset)", action=BooleanOptionalAction)


def add_graph(parser: ArgumentParser) -> None:
    add = _group(parser, "graph")
    add("--splits", "N", "Training and test splits (default: 50)", "graph.splits", type=int)
    add("--similarity", "NAME", "cosine, pearson, spearman, gaussian or auto", "graph.similarity")
    add("--weights", "NAME", "The layers' weights: equal, optimised or auto", "graph.weights")
    add("--c", "X|auto", "The layers' total weight", "graph.c")
    add(
        "--details",
        "PATHWAY",
        "Also keep this pathway's scores, network and ROC curves; repeats",
        "graph.details",
        action="append",
    )


def add_biomarker(parser: ArgumentParser) -> None:
    add = _group(parser, "biomarker")
    add(
        "--pathway",
        "NAME",
        "Search this gene set; repeats (default: the top pathway)",
        "biomarker.pathways",
        action="append",
    )
    add("--whole-genome", None, "Search every feature", "biomarker.whole_genome", action="store_true")
    add(
        "--biomarker-layer",
        "NAME",
        "The layer of the pairs (default: the one that validates best)",
        "biomarker.layer",
    )
    add("--probes", None, "Pair probes, not genes", "biomarker.probes", action=BooleanOptionalAction)
    add("--k", "N|auto", "The number of pairs", "biomarker.k")
    add("--platform", "FILE", "Use only the features that this list or matrix has")
    add(
        "--validation",
        None,
        "Cross-validate, or test on half the patients",
        "biomarker.validation",
        choices=["folds", "half"],
    )
    add("--balance", "COLUMN", "Keep this column in proportion in halves and folds", "biomarker.balance")
    add(
        "--further-case",
        "VALUE",
        "The cases of a further set to test on, such as relapse",
        "further_sets.further.case",
        action="append",
    )
    add("--further-control", "VALUE", "That set's controls", "further_sets.further.control", action="append")
    add(
        "--external-layer",
        "NAME=FILE",
        "A layer of an external cohort to test on",
        "external.external.layers",
        action=_Pairs,
    )
    add(
        "--external-probe-map",
        "LAYER=FILE",
        "Its probe map",
        "external.external.reading.probe_maps",
        action=_Pairs,
    )
    add(
        "--external-samples",
        "FILE",
        "Its sample table, labelled like the study's",
        "external.external.samples",
        action="append",
    )


def add_prediction(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="A model.json")
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="New samples: one or many, in rows or in columns"
    )
    add = _group(parser, "reading and output")
    add("--votes", None, "Add a column with each pair's vote", action="store_true")
    add("--hgnc", "FILE", "The HGNC table, where FILE has other IDs or outdated symbols", type=Path)
    add("--sheet", "NAME", "The sheet of a workbook")
    add("--id-column", "NAME", "The column that names FILE's rows")
    add("--samples-in", None, "The side of FILE that has the samples", choices=["rows", "columns"])
    add("--probe-map", "FILE", "Each probe's gene, where FILE has probes", type=Path)
    add = _group(parser, "performance, printed to standard error")
    add("--samples", "FILE", "A sample table with the true classes (default: FILE itself)", type=Path)
    _add_classes(add)


def add_fetching(parser: ArgumentParser) -> None:
    names = "tcga-CODE (as tcga-coad), target-aml, hgnc, or an MSigDB collection such as kegg or biocarta"
    parser.add_argument("name", metavar="NAME", help=names)
    parser.add_argument("--out", metavar="DIR", help="Where the study.toml or the file goes")
    parser.add_argument("--mirror", metavar="URL", help="A server that holds each file as URL/HOST/PATH")


def add_redrawing(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="A result folder")
