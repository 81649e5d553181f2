"""What one patient's sheets say, ready for templates/sheet.html. Nothing here names another patient."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pathlier.plots.wording import UNITS, counted, first_few, joined, layer_label, split_pathway
from pathlier.report.patient_hits import Hits

if TYPE_CHECKING:
    from pathlier.patients.profile import Profile

_FINDINGS = 3
_MAIN_PATHWAYS = 6
_COPY_UNITS = {"log2": "log2 ratio", "copies": "copies", "copies_less_2": "copies less 2", "gistic": "GISTIC"}


class PathwayRow(NamedTuple):
    name: str
    title: str
    percentile: float
    finding: str
    genes: list[str]


@dataclass(frozen=True)
class Sheet:
    """`layers` has the unit of each layer that the tables show, and `cautions` are sentences."""

    sample: str
    standing: str
    summary: str
    layers: dict[str, str]
    hits: Hits
    pathways: list[PathwayRow]
    has_drugs: bool
    cautions: list[str]


def sheet_of(profile: Profile) -> Sheet:
    layers = profile.store.layers
    units = {
        name: _COPY_UNITS.get(layers[name].unit) or UNITS.get(layers[name].kind, "")
        for name in profile.values
    }
    hits = Hits(profile.call_columns, [name for name in units if layers[name].kind == "copy_number"])
    return Sheet(
        profile.sample,
        _standing(profile),
        _call_summary(hits, profile.baseline.typical_calls),
        units,
        hits,
        _main_pathways(profile),
        bool(len(profile.store.drugs)),
        _cautions(profile),
    )


def call_count(hits: Hits) -> str:
    return f"{counted(hits.n_calls, 'call')} in {counted(len(hits), 'gene')}."


def _call_summary(hits: Hits, typical: tuple[float, float, float]) -> str:
    own, (low, median, high) = call_count(hits), typical
    if math.isnan(median):
        return f"{own} No reference sample has the same layers to compare that with."
    return (
        f"{own} A reference sample typically gets {median:,.0f} (nine in ten get {low:,.0f} to {high:,.0f})."
    )


def pathway_rows(profile: Profile, rows: list[int]) -> list[PathwayRow]:
    findings, names = profile.store.finding_texts, profile.store.arrays["pathways"][rows].tolist()
    percentiles = profile.baseline.percentiles(profile.sample, profile.score, rows=rows).tolist()
    return [
        PathwayRow(name, split_pathway(name)[0], percentile, findings.get(row, ""), profile.genes_hit(name))
        for row, name, percentile in zip(rows, names, percentiles, strict=True)
    ]


def _main_pathways(profile: Profile) -> list[PathwayRow]:
    """Those where she lies furthest out, and the study's first findings."""
    store = profile.store
    findings = [row for row in store.finding_texts if not np.isnan(profile.score[row])][:_FINDINGS]
    others = [row for row in profile.pathway_order[:_MAIN_PATHWAYS] if row not in findings]
    return pathway_rows(profile, [*others[: _MAIN_PATHWAYS - len(findings)], *findings])


def _standing(profile: Profile) -> str:
    store = profile.store
    reference = f"{len(profile.baseline.samples):,} {store.facts['reference']}"
    if profile.sample in profile.baseline.samples:
        compared = f"is one of the {reference}, and is compared with the others"
    else:
        compared = f"is compared with the {reference}"
    if profile.is_new:
        return f"A new sample, read from its own files. It {compared}."
    place = store.ids.get_loc(profile.sample)
    patient, outcome = (str(store.samples[name].iloc[place]) for name in ("patient", "outcome"))
    whose = "" if patient in profile.sample else f" of patient {patient}"
    group = f"{store.facts['label']}: {outcome}" if outcome else "not among those analysed"
    return f"A sample{whose} in the cohort ({group}). It {compared}."


def _cautions(profile: Profile) -> list[str]:
    layers, texts = profile.store.layers, []
    if lacking := [layer_label(name) for name in layers if name not in profile.values]:
        texts.append(f"Not measured in this sample: {joined(lacking)}.")
    missing = {name: int(np.isnan(values).sum()) for name, values in profile.values.items()}
    if gaps := [f"{counted(n, 'gene')} in {layer_label(name)}" for name, n in missing.items() if n]:
        texts.append(f"Not measured, of the cohort's genes: {joined(gaps)}.")
    if unjudged := [layer_label(name) for name in profile.values if name not in profile.baseline.scales]:
        texts.append(f"Too few reference samples to compare with: {joined(unjudged)}.")
    if targets := profile.unmeasured_targets():
        texts.append(f"Drug targets not measured in this sample: {first_few(targets, 12)}.")
    if unmatched := profile.targets.unmatched:
        texts.append(f"Drug targets that match no gene of the study: {first_few(list(unmatched), 12)}.")
    return texts + [note for note in profile.notes if note.code != "targets_unmatched"]
