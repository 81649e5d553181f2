"""The report's patient view: each sample's first sheet, and as many of her calls as fit."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from pathlier.data.layer import kind_of
from pathlier.patients.drugs import DrugTargets
from pathlier.patients.profile import cohort_profiles, columns_of
from pathlier.patients.ranking import rank_calls
from pathlier.plots.wording import joined, layer_label
from pathlier.report.patient_call import PairCalls
from pathlier.report.patient_hits import Hits
from pathlier.report.patient_sheet import Sheet, call_count, sheet_of
from pathlier.report.writer import macro, packed

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult
    from pathlier.report.content import ReportContent

MOST_LISTED = 25_000  # genes over all patients, beyond their main hits: about 1 MB of the report

_LEAST_LISTED = 20
_PAIR_CALL = Markup("<!--pair call-->")


def patient_sheets(content: ReportContent) -> list[str]:
    """Each sample's view as HTML, with a mark in place of the gene-pair call, which is known last."""
    if content.outliers is None:
        return []
    table = _samples(content, content.outliers)
    if (store := content.patients) is not None:
        sheets: Iterator[Sheet] = map(sheet_of, cohort_profiles(store, store.ids.tolist()))
        rest = "All are on the patient's own page (pathlier patient)."
    else:
        sheets = _sheets_from_calls(content.outliers, table.to_dict("records"))
        rest = "All are in outliers/calls.tsv.gz."
    view = macro("patient_view.html", "view")
    n_listed = MOST_LISTED // len(table) if len(table) * _LEAST_LISTED <= MOST_LISTED else 0
    return [view(sheet, _PAIR_CALL, n_listed, rest, content.run["simulated"]) for sheet in sheets]


def patient_data(content: ReportContent, sheets: list[str]) -> dict[str, Any] | None:
    """The samples, their patients, and their finished sheets as a compressed JSON list."""
    if content.outliers is None:
        return None
    table = _samples(content, content.outliers)
    if content.patients is not None and content.biomarker is not None:
        calls = PairCalls(content.biomarker).of_cohort(content.patients, table["sample"].tolist())
        written = map(macro("sheet.html", "pair_call"), calls)
        sheets = [str(sheet).replace(_PAIR_CALL, call) for sheet, call in zip(sheets, written, strict=True)]
    text = packed(json.dumps(sheets).encode())
    return {"samples": table["sample"].tolist(), "patients": table["patient"].tolist(), "sheets": text}


def _samples(content: ReportContent, outliers: OutlierResult) -> pd.DataFrame:
    if content.patients is not None:
        return content.patients.samples
    return content.cohort.samples[content.cohort.samples["sample"].isin(outliers.facts["cases"])]


def _sheets_from_calls(outliers: OutlierResult, samples: list[dict[Any, Any]]) -> Iterator[Sheet]:
    """A folder without the patients' values has only the cases' calls."""
    layers, calls = outliers.facts["layers"], outliers.calls
    kinds = {name: kind_of(name) for name in layers}
    pointing = calls["layer"].map({name: own["direction"] for name, own in layers.items()})
    is_either, is_high = pointing == "either", (pointing == "up") == (calls["direction"] == "activation")
    either = np.where(calls["layer"].map(kinds) == "mutation", "mutated", "altered")
    calls = calls.reindex(
        columns=["gene", "sample", "layer", "value", "reference_median", "z", "cohort_share"]
    ).assign(
        direction=calls["direction"].mask(is_either, "either"),
        change=np.where(is_either, either, np.where(is_high, "high", "low")),
    )
    drugs = outliers.drug_targets
    targets = DrugTargets.restored(drugs)
    calls = rank_calls(calls.drop_duplicates(["gene", "sample", "layer"]), targets, kinds)
    rows_of = calls.groupby("sample").indices
    for row in samples:
        own = calls.take(np.asarray(rows_of.get(row["sample"], []), np.intp))
        hits = Hits(columns_of(own), [name for name in layers if kinds[name] == "copy_number"])
        lacking = [layer_label(name) for name in layers if not row[f"has_{name}"]]
        yield Sheet(
            row["sample"],
            "This folder keeps only the calls. A rerun is needed for values, percentiles and controls.",
            call_count(hits),
            {name: "" for name in layers if row[f"has_{name}"]},
            hits,
            [],
            bool(len(drugs)),
            [f"Not measured in this sample: {joined(lacking)}."] if lacking else [],
        )
