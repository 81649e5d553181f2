"""Gene names as files spell them, into symbols."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from pathlier.data.layer import name_key
from pathlier.io.cytobands import is_symbol
from pathlier.io.journal import Journal
from pathlier.io.tables.layout import open_table
from pathlier.io.tables.table import find_column, read_rows
from pathlier.io.tables.text import PathLike

_ENSEMBL = r"ENS[A-Z]*G\d{11}"
_GENE_ID = re.compile(rf"{_ENSEMBL}(\.\d+)?|\d+|HGNC:\d+", re.I)
# Each form's one group is the name to keep.
_DECORATED_FORMS = (
    rf"({_ENSEMBL})\.\d+",
    r"(\d+)\.0",
    r"\?\|(\d+)",
    rf"{_ENSEMBL}[.\d]*\|(.+)",
    rf"(.+?)\|(?:\d+|{_ENSEMBL}[.\d]*)",
    rf"(.+) \((?:\d+|{_ENSEMBL}[.\d]*)\)",
    r"(?:sp|tr)\|(\w+)(?:-\d+)?\|\w+",
)
_DECORATED = re.compile("|".join(_DECORATED_FORMS), re.I)
# Other IDs that the HGNC table lists: UniProt, RefSeq, Ensembl transcripts and UCSC.
_ACCESSION = re.compile(
    r"([OPQ]\d[A-Z0-9]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z0-9]{2}\d){1,2}|[NX][MRPG]_\d+|ENST\d{11}|uc\d{3}[a-z]{3})([-.]\d+)?"
)
_PROBE = re.compile(r"cg\d{8}|.+_at|ILMN_\d+|A_\d+_P\d+")
_ANTIBODY = re.compile(r"([A-Z][\w.-]*(?: [A-Z][\w.-]*)*)\|[^|]+")
_MONTH = "(jan|feb|mar|mär|mrz|apr|may|jun|jul|aug|sept?|oct|okt|nov|dec|dez)"
_DATE = re.compile(
    rf"\d\d?[-. /]+{_MONTH}\b.*|{_MONTH}[-. /]\d\d|\d{{4}}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{{2,4}}", re.I
)
_DATE_SERIAL = re.compile(r"(3[6-9]|4\d)\d{3}")
_NAMELESS = {"", "?", ".", "-", "--", "---"}
_HGNC_HEADINGS = {
    "previous": ("prevsymbol", "previoussymbols", "previoussymbol"),
    "entrez": ("entrezid", "ncbigeneid", "ncbigeneidsuppliedbyncbi"),
    "ensembl": ("ensemblgeneid", "ensemblidsuppliedbyensembl"),
    "hgnc": ("hgncid",),
    "uniprot": ("uniprotids", "uniprotidsuppliedbyuniprot"),
    "refseq": ("refseqaccession", "refseqids", "refseqsuppliedbyncbi"),
    "mane": ("maneselect",),
    "ucsc": ("ucscid", "ucscidsuppliedbyucsc"),
}


def plain_name(name: str) -> str:
    """`TP53|7157` as TP53, and an Ensembl ID without its version. Blank if the name is a placeholder."""
    if ("." in name or "|" in name or "(" in name) and (match := _DECORATED.fullmatch(name)):
        return next(part for part in match.groups() if part)
    return "" if name in _NAMELESS else name


def are_gene_ids(names: Sequence[str]) -> bool:
    """Whether most names are Ensembl, Entrez or HGNC IDs."""
    some = names[:: max(1, len(names) // 200)]
    return 2 * sum(_GENE_ID.fullmatch(name) is not None for name in some) > len(some)


def genes_of_rows(names: list[str]) -> tuple[list[int], list[str]]:
    """Row numbers and their genes. A row of several genes serves those that have no row of their own."""
    if not re.search("[;|]|///", "".join(names)):
        return list(range(len(names))), names
    groups = list(map(_genes_in, names))
    alone = {group[0] for group in groups if len(group) == 1}
    kept = [group if len(group) == 1 else [gene for gene in group if gene not in alone] for group in groups]
    return [row for row, group in enumerate(kept) for _ in group], [gene for group in kept for gene in group]


def _genes_in(name: str) -> list[str]:
    """The genes of a protein group (`A;B`), a probe (`A /// B`) or an antibody (`A B|name`), or the name."""
    if "|" in name and plain_name(name) == name and (match := _ANTIBODY.fullmatch(name)):
        return match[1].split()
    return list(dict.fromkeys(map(str.strip, name.replace("///", ";").split(";"))))


def flag_for_ids(names: Sequence[str]) -> str:
    """The flag that turns these names into symbols, or blank if they may be symbols already."""
    middle = names[len(names) // 2]
    if are_gene_ids(names) or _ACCESSION.fullmatch(middle):
        return "--hgnc"
    return "--probe-map" if _PROBE.fullmatch(middle) else ""


def share_of_features(names: Sequence[str]) -> float:
    """The share of names that are symbols, Ensembl IDs or probes."""
    some = list(map(plain_name, names[:: max(1, len(names) // 200)]))
    return fmean(is_symbol(name) or name.startswith("ENSG") or bool(_PROBE.fullmatch(name)) for name in some)


def _id_key(name: str) -> str:
    """An accession matches despite its version or isoform."""
    return name_key(match[1] if (match := _ACCESSION.fullmatch(name)) else name)


def warn_of_dates(names: Sequence[str], journal: Journal) -> None:
    dates = [name for name in names if not name.isalnum() and _DATE.fullmatch(name)]
    if not are_gene_ids(names):
        dates += [name for name in names if name.isdigit() and _DATE_SERIAL.fullmatch(name)]
    what = "Symbols that a spreadsheet turned into dates, and that match no gene until they are retyped"
    journal.count("warning", what, dates)


class Symbols:
    """Turns names into symbols: by their spelling alone, or also through the HGNC table."""

    def __init__(self, hgnc: PathLike | None = None) -> None:
        self.journal = Journal(hgnc, "the HGNC table")
        self._approved = {} if hgnc is None else _read_hgnc(hgnc, self.journal)

    def __call__(self, names: Iterable[str]) -> list[str]:
        plain = list(map(plain_name, names))
        return [self._approved.get(_id_key(name), name) for name in plain] if self._approved else plain

    def logged(self, names: Sequence[str], journal: Journal) -> list[str]:
        """The symbols, with a log of what changed and of what a spreadsheet spoiled."""
        symbols = self(names)
        changes = [f"{old} to {new}" for old, new in zip(names, symbols, strict=True) if new and new != old]
        journal.count("converted", "Gene names changed", changes)
        warn_of_dates(names, journal)
        return symbols


def _read_hgnc(path: PathLike, journal: Journal) -> dict[str, str]:
    """The approved symbol by name key. An old symbol that several genes have had is left as it is."""
    layout = open_table(path, journal)
    wanted = {"symbol": ("symbol", "approvedsymbol"), "status": ("status",), **_HGNC_HEADINGS}
    found = {name: find_column(layout.header, headings) for name, headings in wanted.items()}
    columns = {name: place for name, place in found.items() if place is not None}
    if "symbol" not in columns or not columns.keys() & _HGNC_HEADINGS.keys():
        raise journal.error(
            "this is not the HGNC table, which has the columns symbol, prev_symbol, entrez_id and "
            "ensembl_gene_id. Get it with `pathlier fetch hgnc`."
        )
    table = read_rows(layout, columns, pad=True)
    if "status" in table:
        table = table[~table["status"].str.lower().str.contains("withdrawn")]
    owners: dict[str, set[str]] = {}
    for column in columns.keys() & _HGNC_HEADINGS.keys():
        for symbol, cell in zip(table["symbol"], table[column], strict=True):
            for name in filter(None, re.split(r"[|,] ?", cell)):
                owners.setdefault(_id_key(plain_name(name)), set()).add(symbol)
    journal.add("read", f"{len(table):,} approved symbols.")
    others = {key: symbols.pop() for key, symbols in owners.items() if len(symbols) == 1}
    return others | {name_key(symbol): symbol for symbol in table["symbol"]}
