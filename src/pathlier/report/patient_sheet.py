"""What one patient's sheets say, ready for templates/sheet.html. Nothing here names another patient."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from pathlier.io.cytobands import cytoband_of
from pathlier.plots.wording import counted, first_few, joined, layer_label, split_pathway

if TYPE_CHECKING:
    from pathlier.patients.profile import Profile
    from pathlier.report.patient_call import PairCall

_MAIN_HITS = 10
_MAIN_PER_BAND = 2
_FINDINGS = 3
_MAIN_PATHWAYS = 6
_COLUMNS = ["gene", "layer", "direction", "change", "value", "reference_median", "z", "drugs"]
_UNITS = {"expression": "log2", "protein": "log2", "methylation": "beta"}
_COPY_UNITS = {"log2": "log2 ratio", "copies": "copies", "copies_less_2": "copies less 2", "gistic": "GISTIC"}


class Call(NamedTuple):
    direction: str
    change: str
    value: str
    median: str
    z: str


@dataclass
class Hit:
    """A gene's calls by layer. On the first sheet it stands for its `neighbours` in its band too."""

    gene: str
    band: str
    calls: dict[str, Call] = field(default_factory=dict)
    drugs: list[str] = field(default_factory=list)
    neighbours: list[str] = field(default_factory=list)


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
    hits: list[Hit]
    main_hits: list[Hit]
    pathways: list[PathwayRow]
    has_drugs: bool
    cautions: list[str]
    test: PairCall | None = None

    @property
    def mutated(self) -> list[str]:
        return [hit.gene for hit in self.hits if any(call.change == "mutated" for call in hit.calls.values())]

    @property
    def targets(self) -> list[str]:
        return [hit.gene for hit in self.hits if hit.drugs]


def sheet_of(profile: Profile, test: PairCall | None) -> Sheet:
    hits, layers = hits_of(profile.calls), profile.store.layers
    units = {
        name: _COPY_UNITS.get(layers[name].unit) or _UNITS.get(layers[name].kind, "")
        for name in profile.values
    }
    return Sheet(
        profile.sample,
        _standing(profile),
        call_summary(profile),
        units,
        hits,
        main_hits(hits, [name for name in units if layers[name].kind == "copy_number"]),
        _main_pathways(profile),
        bool(len(profile.store.drugs)),
        _cautions(profile),
        test,
    )


def call_summary(profile: Profile) -> str:
    calls, (low, median, high) = profile.calls, profile.baseline.typical_calls
    own = f"{counted(len(calls), 'call')} in {counted(calls['rank'].max() if len(calls) else 0, 'gene')}."
    if math.isnan(median):
        return f"{own} No reference sample has the same layers to compare that with."
    return (
        f"{own} A reference sample typically gets {median:,.0f} (nine in ten get {low:,.0f} to {high:,.0f})."
    )


def hits_of(calls: pd.DataFrame) -> list[Hit]:
    """The genes of a sample's ranked calls, in their order."""
    hits: dict[str, Hit] = {}
    for gene, layer, direction, change, value, median, z, drugs in zip(
        *(calls[name].tolist() for name in _COLUMNS), strict=True
    ):
        if (hit := hits.get(gene)) is None:
            hit = hits[gene] = Hit(gene, cytoband_of(gene).removeprefix("chr"))
        is_number = change != "mutated" and value == value
        figures = (
            (f"{value:.2f}", f"{median:.2f}", f"{z:+.1f}" if z == z else "") if is_number else ("", "", "")
        )
        hit.calls[layer] = Call(direction, change, *figures)
        if drugs:
            hit.drugs = list(dict.fromkeys([*hit.drugs, *drugs.split(", ")]))
    return list(hits.values())


def main_hits(hits: list[Hit], copy_layers: list[str]) -> list[Hit]:
    """The first hits. One gain or loss spans many genes, so a band gets few rows, apart from drug targets."""
    main, seen, leaders = list[Hit](), Counter[tuple[str, str]](), dict[tuple[str, str], Hit]()
    for hit in hits:
        change = next((hit.calls[name].change for name in copy_layers if name in hit.calls), "")
        event = (hit.band, change) if hit.band and change else None
        if len(main) < _MAIN_HITS and (event is None or hit.drugs or seen[event] < _MAIN_PER_BAND):
            main.append(hit)
            if event:
                seen[event] += 1
                leaders.setdefault(event, hit)
        elif event in leaders:
            leaders[event].neighbours.append(hit.gene)
    return main


def pathway_rows(profile: Profile, rows: list[int]) -> list[PathwayRow]:
    findings: dict[str, str] = {}
    for pathway, direction, among in profile.store.finding_rows:
        findings.setdefault(pathway, f"{direction} {among}")
    names = [profile.store.pathways[row] for row in rows]
    percentiles = profile.baseline.percentiles(profile.sample, profile.score, rows=rows).tolist()
    return [
        PathwayRow(name, split_pathway(name)[0], percentile, findings.get(name, ""), profile.genes_hit(name))
        for name, percentile in zip(names, percentiles, strict=True)
    ]


def _main_pathways(profile: Profile) -> list[PathwayRow]:
    """Those where she lies furthest out, and the study's first findings."""
    store = profile.store
    found = [store.pathways.get_loc(name) for name, _, _ in store.finding_rows[:20] if name in store.pathways]
    findings = list(dict.fromkeys(row for row in found if not np.isnan(profile.score[row])))[:_FINDINGS]
    others = [row for row in profile.pathway_order[:_MAIN_PATHWAYS] if row not in findings]
    return pathway_rows(profile, [*others[: _MAIN_PATHWAYS - len(findings)], *findings])  # type: ignore[list-item]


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
    group = f"with {store.facts['label']} {outcome}" if outcome else "that the analyses left out"
    return f"A sample{whose} in the cohort, {group}. It {compared}."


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
