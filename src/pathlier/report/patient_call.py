"""The gene-pair test's call for one patient, and how far it can be trusted."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from pathlier.data.outcomes.two_groups import group_title
from pathlier.errors import InputError
from pathlier.plots.wording import auc_span, auc_text, capitalised, layer_label

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult
    from pathlier.data import Layer
    from pathlier.patients.store import PatientStore


class PairCall(NamedTuple):
    """`call` is the class in words, or "no call". `basis` and `performance` are sentences."""

    call: str
    basis: str
    performance: str


class PairCalls:
    def __init__(self, result: BiomarkerResult) -> None:
        self._model, self._layer = result.model, result.model.record.layer
        self._trained = set(result.predictions.loc[result.predictions["set"] == "training", "sample"])
        self._performance = _performance(result)

    def of_cohort(self, store: PatientStore, samples: Sequence[str]) -> list[PairCall]:
        calls = self._calls(store.layers[self._layer].select(samples=samples), self._trained)
        return [calls.get(sample, self._not_measured()) for sample in samples]

    def of_new(self, layers: Mapping[str, Layer]) -> PairCall:
        calls = self._calls(layers[self._layer], set()) if self._layer in layers else {}
        return next(iter(calls.values()), self._not_measured())

    def _calls(self, layer: Layer, trained: set[str]) -> dict[str, PairCall]:
        try:
            rows = self._model.predict(layer).to_dict("records") if len(layer.samples) else []
        except InputError:  # the layer has none of the test's features
            return {}
        calls = {}
        for row in rows:
            if row["reason"]:
                call, basis = "no call", f"{capitalised(row['reason'])}."
            else:
                call = group_title(self._model.record.label, row["class"])
                basis = f"From gene pairs in {layer_label(self._layer)}."
                if row["in_training"] or row["sample"] in trained:
                    basis += " This patient helped to train the test, so the call is no independent check."
            calls[row["sample"]] = PairCall(call, basis, self._performance)
        return calls

    def _not_measured(self) -> PairCall:
        basis = f"It needs values of its features in {layer_label(self._layer)}."
        return PairCall("no call", basis, self._performance)


def _performance(result: BiomarkerResult) -> str:
    table, name = result.performance, result.facts["leading_set"]
    rows = table[(table["set"] == name) & table["metric"].isin(["auc", "concordance"])]
    if rows.empty or rows.iloc[0][["value", "low", "high"]].isna().any():
        return "The test has no figure from patients that it was not trained on."
    row: pd.Series = rows.iloc[0]
    measure = "an AUC" if row["metric"] == "auc" else "a concordance"
    doubt = "" if row["low"] > 0.5 else " That is not shown to beat chance."
    return (
        f"In held-out patients ({name}), the test had {measure} of {auc_text(row['value'])} "
        f"({auc_span(row['low'], row['high'])}).{doubt}"
    )
