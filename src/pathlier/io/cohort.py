"""Files and frames into a cohort."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pathlier.data import Cohort, Layer
from pathlier.errors import InputError, listing, suggestion
from pathlier.io.barcodes import parse_barcode
from pathlier.io.cohort_checks import check_layers_agree, logged_duplicates
from pathlier.io.formats.annotated import is_mudata, observations, read_annotated
from pathlier.io.formats.cbioportal import study_files
from pathlier.io.formats.gdc import read_download
from pathlier.io.formats.gene_panels import Coverage
from pathlier.io.formats.sources import read_source
from pathlier.io.gene_names import flag_for_ids
from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.matching.joining import bare_table, join_tables, patients_of
from pathlier.io.matching.layers import build_layer, spelled_alike
from pathlier.io.matching.orientation import MAX_SAMPLES, ids_of, with_samples_in_columns
from pathlier.io.options import EVERY_FILE, SAMPLE_TABLE, ReadOptions
from pathlier.io.references import References
from pathlier.io.sample_table import SampleTable, class_table
from pathlier.io.tables.matrix import Matrix
from pathlier.io.tables.text import existing, extension, is_path
from pathlier.parallel import Jobs, thread_count


@dataclass
class _Study:
    """The sources of the layers, and what a study folder or a MuData says beside them."""

    layers: Mapping[str, object]
    journal: Journal
    tables: list[SampleTable] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)


def read_cohort(
    layers: Any, samples: Any = None, *, traits: Collection[str] = (), jobs: Jobs = None, **options: Any
) -> Cohort:
    """Read the layers and the sample table, match their samples and genes, and settle their scales.

    Args:
        layers: A mapping of each layer's name to a file, a GDC download folder, a DataFrame or an AnnData,
            in either orientation. Or a cBioPortal study folder, or a MuData object or file.
        samples: The sample table as a file or a DataFrame, with the IDs in its index or any column, or a
            list of tables to join. None where the layers carry it.
        traits: Where a matrix is its own sample table, columns of it that are no genes, such as the label.
        jobs: The threads that parse a file. None for every core.
        **options: The fields of `ReadOptions`.

    Returns:
        The cohort. Its `log` says what was read, matched, converted and dropped.
    """
    references = References(
        ReadOptions.resolve(**options), thread_count(jobs), [traits] if isinstance(traits, str) else traits
    )
    study = _open_study(layers, references.options)
    journals = {name: _journal(name, source) for name, source in study.layers.items()}
    given = [] if samples is None else list(samples) if isinstance(samples, list | tuple) else [samples]
    class_files = [source for source in given if is_path(source) and extension(source) == ".cls"]
    hints = references.hints_for(SAMPLE_TABLE)
    tables = [SampleTable.read(each, hints) for each in given if not any(each is cls for cls in class_files)]
    tables += study.tables

    references.hints = replace(references.hints, known=ids_of(tables))
    matrices = _read_matrices(study, journals, references)
    sides = [m.columns for m in matrices.values()] + [m.rows for m in matrices.values()]
    tables = [table.with_samples_in_rows(s for s in sides if len(s) <= MAX_SAMPLES) for table in tables]
    references.hints = replace(references.hints, known=ids_of(tables))
    for name, journal in journals.items():
        matrices[name] = with_samples_in_columns(matrices[name], references.hints_for(name), journal)
    _check_used(references.hints)
    tables += [class_table(path, next(iter(matrices.values())).columns) for path in class_files]
    tables += [SampleTable(table, journals[name]) for name in matrices for table in matrices[name].tables]
    names = list(dict.fromkeys(name for matrix in matrices.values() for name in matrix.columns if name))
    table, table_journal = join_tables(tables or [bare_table(names)], names)

    built = spelled_alike(
        {name: build_layer(name, matrices.pop(name), table, journals[name], references) for name in journals}
    )
    _check_shared_genes(built, journals)
    check_layers_agree(built, journals)
    duplicates = logged_duplicates(built, table_journal)
    table = table[table.index.isin([name for layer in built.values() for name in layer.samples])]
    patients = patients_of(table, table_journal)
    of_tables = [*(table.journal for table in tables), table_journal]
    ordered = [study.journal, *journals.values(), *of_tables, *references.journals]
    return Cohort(
        built,
        table,
        patients=patients,
        normals=frozenset(name for name in table.index if (b := parse_barcode(name)) and b.is_normal),
        log=tuple(entry for journal in dict.fromkeys(ordered) for entry in journal.entries),
        source=table_journal.source,
        duplicates=duplicates,
    )


def _open_study(layers: Any, options: ReadOptions) -> _Study:
    journal = Journal(layers, "the MuData")
    if is_path(layers) and extension(path := existing(layers, journal)) == ".h5mu":
        layers = read_annotated(path, journal)
    if is_mudata(layers):
        study = _Study(dict(layers.mod), journal, [SampleTable(observations(layers), journal)])
    elif isinstance(layers, Mapping) and layers:
        study = _Study({str(name): source for name, source in layers.items()}, journal)
    elif is_path(layers) and path.is_dir():
        files = study_files(path, journal, options.gene_coordinates)
        study = _Study(files.layers, journal, list(map(SampleTable.read, files.tables)), files.coverage)
    else:
        raise InputError(
            'Name each layer, as in --layer expression=FILE or {"expression": FILE}, or give a cBioPortal '
            "study folder or a MuData."
        )
    named = {"--scale": set(options.scales), "--probe-map": set(options.probe_maps)}
    for option in ("sheet", "id_column", "samples_in"):
        named[f"--{option.replace('_', '-')}"] = set(getattr(options, option)) - {EVERY_FILE, SAMPLE_TABLE}
    for flag, names in named.items():
        for name in names - study.layers.keys():
            raise InputError(f"{flag} names {name!r}, which is no layer. {suggestion(name, study.layers)}")
    return study


def _check_used(hints: Hints) -> None:
    for option in sorted({"sheet", "id_column"} - hints.used):
        if wanted := hints.value(option):
            raise InputError(
                f"--{option.replace('_', '-')} names {wanted!r}, which no file has. Check its spelling."
            )


def _journal(name: str, source: object) -> Journal:
    """Finds a missing file now, before any other is read."""
    journal = Journal(source, f"layer {name!r}", name)
    if is_path(source):
        existing(source, journal)
    return journal


def _read_matrices(study: _Study, journals: dict[str, Journal], references: References) -> dict[str, Matrix]:
    matrices = {}
    for name, source in study.layers.items():
        journal = journals[name]
        if is_path(source) and (path := existing(source, journal)).is_dir():
            matrix = read_download(path, name, journal, references)
        else:
            matrix = read_source(source, journal, references)
        if matrix.kind == "mutation" and not matrix.rows:
            raise journal.error("no variant changes a protein. Give a MAF file that has the coding variants.")
        if name in study.coverage:
            study.coverage[name].apply(matrix, references.symbols, journal)
        matrices[name] = matrix
    return matrices


def _check_shared_genes(layers: dict[str, Layer], journals: dict[str, Journal]) -> None:
    """A layer whose names are of another kind than the others' would silently add nothing."""
    fixes = {name: _fix_for_ids(name, layer) for name, layer in layers.items()}
    for name, layer in layers.items():
        others = [other for other in layers.values() if other is not layer]
        if not others or any(len(layer.features.intersection(other.features)) for other in others):
            continue
        problem = f"Its features, such as {listing(layer.features[:3])}, are in no other layer"
        if fixes[name] and not all(fixes.values()) and layer.kind != "other":
            raise journals[name].error(f"{problem[0].lower()}{problem[1:]}. {fixes[name]}")
        journals[name].add("warning", f"{problem}.")


def _fix_for_ids(name: str, layer: Layer) -> str:
    flag = flag_for_ids(layer.features.tolist())
    return flag and f"Turn them into symbols with {flag} {f'{name}=' * (flag == '--probe-map')}FILE."
