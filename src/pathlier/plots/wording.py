"""How names and numbers are written, in figures and on the page alike."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

_COLLECTIONS = {
    "HALLMARK": "Hallmark",
    "REACTOME": "Reactome",
    "KEGG": "KEGG",
    "BIOCARTA": "BioCarta",
    "WP": "WikiPathways",
    "PID": "PID",
}
CALLERS = {"fence": "Tibshirani-Hastie", "rank_no_offset": "Rank, no offsets", "rank": "Rank with offsets"}
ARROWS = {"activation": "▲", "silencing": "▼", "mixed": "◆"}
EVIDENCE = {
    "burden": "patient burden",
    "counts": "outlier counts",
    "shift": "mean shift",
    "genes": "strongest genes",
    "mixed": "change in both directions",
}
_UNPRINTABLE = ("Cc", "Cs", "Cn", "Zl", "Zp")
UNITS = {"expression": "log2", "protein": "log2", "methylation": "beta"}


def printable(name: object) -> str:
    """One line without control characters, which fonts lack and SVG forbids."""
    if (text := str(name)).isprintable():
        return text
    return "".join(" " if unicodedata.category(letter) in _UNPRINTABLE else letter for letter in text)


def split_pathway(name: str) -> tuple[str, str]:
    """The title and the collection of an MSigDB name. Any other name is its own title."""
    match = re.fullmatch(r"([A-Z]+)_(\w+)", name)
    if match is None or match[1] not in _COLLECTIONS:
        return name, ""
    return match[2].replace("_", " "), _COLLECTIONS[match[1]]


def pathway_label(name: str) -> str:
    title, collection = split_pathway(name)
    return f"{title} ({collection})" if collection else title


def pathway_labels(names: Iterable[str]) -> list[str]:
    """Labels for a list of pathways, which name the collections only if there are several."""
    names = list(names)
    parts = [split_pathway(name) for name in names]
    if len({collection for _, collection in parts}) == 1:
        return [title for title, _ in parts]
    return [pathway_label(name) for name in names]


def row_label(row: Mapping[str, Any] | pd.Series) -> str:
    """A result row's pathway, after its class if it has one."""
    return (f"{row['class']}: " if "class" in row else "") + pathway_label(row["pathway"])


def measure_label(measure: str) -> str:
    return "AUC" if measure == "auc" else measure


def score_label(direction: str) -> str:
    return {"": "pathway score", "mixed": "two-way score"}.get(direction, f"{direction} score")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves names such as ER and TP53 as they are."""
    return text[:1].upper() + text[1:]


def class_labels(case_name: str, control_name: str) -> tuple[str, str]:
    """Codes such as 1 and 0 do not explain themselves in a legend."""
    if all(any(map(str.isalpha, name)) for name in (case_name, control_name)):
        return case_name, control_name
    return f"case ({case_name})", f"control ({control_name})"


def layer_label(layer: str) -> str:
    return "copy number" if layer == "copy_number" else layer


def value_label(layer: str, kind: str) -> str:
    return f"{layer_label(layer)} ({UNITS[kind]})" if kind in UNITS else layer_label(layer)


def p_text(p: float) -> str:
    """Two significant digits, and more where two would round across 0.05."""
    if math.isnan(p):
        return "not computed"
    if p < 9.95e-5:
        return f"{p:.1e}" if p else "< 1e-300"
    return f"{p:.4g}" if 0.0495 <= p < 0.0505 else f"{p:.2g}"


def auc_text(auc: float) -> str:
    """Two decimals, or three where two would read as exactly chance or as perfect."""
    if f"{auc:.2f}" in ("0.50", "1.00") and auc not in (0.5, 1):
        return f"{min(auc, 0.999):.3f}"
    return f"{auc:.2f}"


def auc_span(low: float, high: float) -> str:
    """An upper limit near 1 is rounded up, since rounding down would narrow the interval."""
    return f"{auc_text(low)} to {auc_text(1 if high >= 0.995 else high)}"


def percent(share: float) -> str:
    """A whole percentage that never rounds to 0% or 100%."""
    if math.isnan(share):
        return "n/a"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def some_of(shown: int, total: int) -> str:
    return f"{shown:,}" if shown == total else f"{shown:,} of {total:,}"


def joined(words: Iterable[str], last: str = "and") -> str:
    *first, final = list(words) or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def first_few(names: list[str], most: int) -> str:
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most:,} more"
