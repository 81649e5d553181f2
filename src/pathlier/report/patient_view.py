"""The report's patient view: each sample's first sheet, and as many of her calls as fit."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from pathlier.data.layer import kind_of
from pathlier.patients.drugs import DrugTargets
from pathlier.patients.profile import cohort_profiles
from pathlier.patients.ranking import rank_calls
from pathlier.plots.wording import counted, joined, layer_label
from pathlier.report.patient_call import PairCalls
from pathlier.report.patient_hits import Hits
from pathlier.report.patient_sheet import Sheet, sheet_of
from pathlier.report.writer import packed, page_templates

if TYPE_CHECKING:
    from pathlier.outliers.result import OutlierResult
    from pathlier.patients.store import PatientStore
    from pathlier.report.content import ReportContent

MOST_LISTED = 25_000  # genes over all patients, beyond their main hits: about 1 MB of the report

_LEAST_LISTED = 20


def patient_data(content: ReportContent) -> dict[str, Any] | None:
    """The samples, their patients, and their sheets as a compressed JSON list of HTML."""
    if content.outliers is None:
        return None
    if (store := content.patients) is not None:
        table, sheets = store.samples, _stored_sheets(store, content)
        rest = "All are on the patient's own page (pathlier patient)."
    else:
        table = content.cohort.samples[content.cohort.samples["sample"].isin(content.outliers.facts["cases"])]
        sheets = _sheets_from_calls(content.outliers, table.to_dict("records"))
        rest = "All are in outliers/calls.tsv.gz."
    view = page_templates().get_template("patient_view.html").module.view  # type: ignore[attr-defined]
    n_listed = MOST_LISTED // len(table) if len(table) * _LEAST_LISTED <= MOST_LISTED else 0
    pages = [str(view(sheet, n_listed, rest, content.run["simulated"])) for sheet in sheets]
    text = packed(json.dumps(pages).encode())
    return {"samples": table["sample"].tolist(), "patients": table["patient"].tolist(), "sheets": text}


def _stored_sheets(store: PatientStore, content: ReportContent) -> Iterator[Sheet]:
    samples = store.ids.tolist()
    tests = PairCalls(content.biomarker).of_cohort(store, samples) if content.biomarker else None
    for place, profile in enumerate(cohort_profiles(store, samples)):
        yield sheet_of(profile, tests[place] if tests else None)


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
        hits, lacking = (
            Hits(own, [name for name in layers if kinds[name] == "copy_number"]),
            [layer_label(name) for name in layers if not row[f"has_{name}"]],
        )
        yield Sheet(
            row["sample"],
            "This folder keeps only the calls. A rerun is needed for values, percentiles and controls.",
            f"{counted(len(own), 'call')} in {counted(len(hits), 'gene')}.",
            {name: "" for name in layers if row[f"has_{name}"]},
            hits,
            [],
            bool(len(drugs)),
            [f"Not measured in this sample: {joined(lacking)}."] if lacking else [],
        )
