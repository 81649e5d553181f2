"""A cBioPortal study folder, read by what its meta files say."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pathlier.errors import listing
from pathlier.io.formats.builds import check_builds
from pathlier.io.formats.gene_panels import Coverage
from pathlier.io.journal import Journal
from pathlier.io.tables.table import read_table

# For each layer, the profiles that can supply it, best first.
_PROFILES = {
    "expression": [("MRNA_EXPRESSION", "CONTINUOUS"), ("MRNA_EXPRESSION", "Z-SCORE")],
    "methylation": [("METHYLATION", "CONTINUOUS"), ("METHYLATION", "LIMIT-VALUE")],
    "copy_number": [
        ("COPY_NUMBER_ALTERATION", datatype)
        for datatype in ("LOG2-VALUE", "CONTINUOUS", "DISCRETE", "DISCRETE_LONG", "SEG")
    ],
    "mutation": [("MUTATION_EXTENDED", "MAF")],
    "protein": [("PROTEIN_LEVEL", datatype) for datatype in ("LOG2-VALUE", "CONTINUOUS", "Z-SCORE")],
}
_CLINICAL = [("CLINICAL", "SAMPLE_ATTRIBUTES"), ("CLINICAL", "PATIENT_ATTRIBUTES")]
_PANEL_MATRIX = ("GENE_PANEL_MATRIX", "GENE_PANEL_MATRIX")
_EVERY_GENE = {"", "NA", "WXS", "WES", "WGS", "WXS/WGS"}
_META_NAME = re.compile(r"(^|[\W_])meta(data)?($|[\W_\d])", re.I)
_LARGEST_RECORD = 5_000_000

Fields = dict[str, str]
Profiles = dict[tuple[str, str], dict[Path, Fields]]


class StudyFiles(NamedTuple):
    layers: dict[str, Path]
    tables: list[Path]
    coverage: dict[str, Coverage]


def study_files(folder: Path, journal: Journal, gene_coordinates: Path | None) -> StudyFiles:
    profiles = _profiles(folder, journal)
    panel_matrices = list(profiles.pop(_PANEL_MATRIX, {}))
    layers, coverage = {}, {}
    for name, choices in _PROFILES.items():
        usable = [choice for choice in choices if gene_coordinates or choice[1] != "SEG"]
        if files := next((profiles[choice] for choice in usable if choice in profiles), None):
            path = layers[name] = max(files, key=lambda path: path.stat().st_size)
            coverage[name] = _coverage(folder, name, files[path], panel_matrices, journal)
            if gene_coordinates and files[path]["datatype"] == "SEG":
                check_builds(Journal(path), gene_coordinates, files[path].get("reference_genome_id"))
    if not layers:
        raise journal.error(
            "no meta file here names a data file of expression, methylation, copy number, mutation or "
            "protein that is present (segments need --gene-coordinates). Give a whole cBioPortal study "
            "folder, or give each file with --layer NAME=FILE."
        )
    tables = [path for choice in _CLINICAL for path in profiles.get(choice, [])]
    unused = {path for files in profiles.values() for path in files} - {*layers.values(), *tables}
    journal.add("read", f"A cBioPortal study with {', '.join(layers)}.")
    journal.count("dropped", "Other profiles, which --layer can name", sorted(path.name for path in unused))
    return StudyFiles(layers, tables, coverage)


def _profiles(folder: Path, journal: Journal) -> Profiles:
    """The data files that are present, with their meta files' fields, by type of alteration and of data."""
    profiles: Profiles = {}
    absent = []
    for fields in _records(path for path in folder.iterdir() if _META_NAME.search(path.name)):
        alteration = fields.get("generic_assay_type") or fields.get("genetic_alteration_type")
        if not alteration or "data_filename" not in fields or "mirna" in fields["stable_id"].lower():
            continue
        path = folder / Path(fields["data_filename"]).name
        if path.is_file():
            profiles.setdefault((alteration, fields.get("datatype", "")), {})[path] = fields
        elif alteration == _PANEL_MATRIX[0]:
            raise journal.error(f"{path.name} is missing, which says each sample's gene panel. Add it.")
        else:
            absent.append(path.name)
    journal.count("warning", "Files that a meta file names but the folder lacks", absent)
    return profiles


def _coverage(folder: Path, layer: str, meta: Fields, matrices: list[Path], journal: Journal) -> Coverage:
    panel_of: dict[str, str] = {}
    for path in matrices:
        table = read_table(path, Journal(path), pad=True)
        if (profile := meta["stable_id"]) in table:
            panel_of |= zip(table.iloc[:, 0], table[profile], strict=True)
    default = meta.get("gene_panel", "")
    panel_of = {sample: panel for sample, panel in panel_of.items() if panel not in ("", "NA")}
    sequenced = (_sequenced(folder) or list(panel_of)) if layer == "mutation" else []
    named = {default, *panel_of.values()} - _EVERY_GENE
    records = _records([*folder.glob("*"), *folder.glob("*/*")]) if named else []
    panels = {each["stable_id"]: each["gene_list"].split() for each in records if "gene_list" in each}
    # On one panel throughout, a gene with a row was searched in every sample.
    used = {panel_of.get(sample, default) for sample in (*sequenced, *panel_of)}
    if (undefined := sorted(named - panels.keys())) and layer == "mutation" and len(used) > 1:
        raise journal.error(
            f"the samples were sequenced on different gene panels, and no file here lists the genes of "
            f"{listing(undefined)}. Add each panel's file, with its stable_id and gene_list. Those of public "
            "studies are in cBioPortal's datahub, under reference_data/gene_panels."
        )
    return Coverage(sequenced, panel_of, default, panels)


def _sequenced(folder: Path) -> list[str]:
    return [
        sample
        for fields in _records(folder.glob("case_lists/*"))
        if fields["stable_id"].endswith("_sequenced")
        for sample in fields.get("case_list_ids", "").split()
    ]


def _records(paths: Iterable[Path]) -> list[Fields]:
    """The `name: value` lines of each file that could be a meta file, a case list or a gene panel."""
    records = []
    for path in sorted(paths):
        is_backup = path.name.startswith(".") or path.name.endswith("~")
        if path.is_file() and not is_backup and path.stat().st_size < _LARGEST_RECORD:
            pairs = (line.partition(":") for line in path.read_text("utf-8-sig", "replace").splitlines())
            records.append({"stable_id": path.stem} | {name.strip(): text.strip() for name, _, text in pairs})
    return records
