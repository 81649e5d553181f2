"""The tables of a `BiomarkerResult`, which describes them."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from pathlier.biomarker.evaluation import SampleSet, ValidationSets, call_set
from pathlier.biomarker.measurements import by_pair
from pathlier.biomarker.model import NO_CALL, Biomarker
from pathlier.biomarker.performance import performance_table, roc_within_folds
from pathlier.biomarker.result import EMPTY_TABLES
from pathlier.biomarker.validation import MAIN, Validated, measured

type BySet = Mapping[SampleSet, pd.DataFrame]

_PAIRS_WITH_VALUES = 25


def performance(calls: BySet) -> pd.DataFrame:
    return _stack(
        {each: performance_table(each.design, own) for each, own in calls.items()}, "kind", "held_out"
    )


def roc(calls: BySet) -> pd.DataFrame:
    return _stack({each: roc_within_folds(each.design, own) for each, own in calls.items()})


def alternatives(tests: Mapping[str, Validated], sets: ValidationSets) -> pd.DataFrame:
    held_out = [each for each in sets.in_order if each.held_out]
    parts = [
        performance({each: call_set(each, sets, test) for each in held_out}).assign(test=name)
        for name, test in tests.items()
        if name != MAIN
    ]
    if not parts:
        return EMPTY_TABLES["alternatives"].copy()
    return pd.concat(parts, ignore_index=True)[["test", *parts[0].columns[:-1]]]


def confusion(calls: BySet) -> pd.DataFrame:
    rows = []
    for each, own in calls.items():
        if each.design.response.measure == "auc":
            if each.design.has_controls:
                names, truth = ["case", "control"], np.where(own["is_case"], "case", "control")
            else:
                names, truth = (
                    [target.name for target in each.design.response.targets],
                    own["class"].to_numpy(),
                )
            counts = Counter(zip(truth, own["call"], strict=True))
            rows += [
                (each.name, name, call, counts[name, call]) for name in names for call in [*names, NO_CALL]
            ]
    empty = EMPTY_TABLES["confusion"]
    return pd.DataFrame(rows, columns=empty.columns) if rows else empty.copy()


def pairs(model: Biomarker, stability: pd.DataFrame) -> pd.DataFrame:
    chosen_again = stability[stability["choice"] == "pair"].set_index("name")["share"]
    return model.pairs.assign(chosen=chosen_again.loc[model.pair_names].to_numpy())


def pair_values(model: Biomarker, sets: ValidationSets) -> pd.DataFrame:
    places = np.concatenate([np.arange(len(rule.pairs)) for rule in model.record.rules])
    shown, parts = np.flatnonzero(places < _PAIRS_WITH_VALUES / len(model.record.rules)), {}
    for each in sets.in_order:
        if each.kind != "cross-validation":
            values = by_pair(model.record, measured(model, each.cohort, each.design.samples))[:, shown]
            known = {"sample": each.design.samples.to_numpy(), **each.design.response.table()}
            columns = {name: own.repeat(len(shown)).tolist() for name, own in known.items()} | {
                "rank": np.tile(shown + 1, len(values)),
                "first_value": values[..., 0].ravel(),
                "second_value": values[..., 1].ravel(),
            }
            parts[each] = pd.DataFrame(columns).dropna()
    return _stack(parts)


def stability(test: Validated) -> pd.DataFrame:
    def choices(model: Biomarker) -> list[tuple[str, str]]:
        record = model.record
        pathway = [("pathway", " + ".join(record.pathways))] if record.pathways else []
        return [
            *pathway,
            ("layer", record.layer),
            ("k", str(model.k)),
            *(("pair", name) for name in model.pair_names),
        ]

    final = dict.fromkeys(choices(test.model), 0)
    counts = Counter(final)
    counts.update(made for model in test.fold_models if model is not None for made in choices(model))
    kinds = ["pathway", "layer", "k", "pair"]
    ordered = sorted(counts.items(), key=lambda item: (kinds.index(item[0][0]), -item[1]))
    rows = [(*made, count, count / len(test.fold_models), made in final) for made, count in ordered]
    return pd.DataFrame(rows, columns=["choice", "name", "folds", "share", "final"])


def _stack(tables: BySet, *attributes: str) -> pd.DataFrame:
    """The sets' tables one under another, each led by its set's name and these attributes."""
    labelled = [
        table.assign(set=each.name, **{name: getattr(each, name) for name in attributes})
        for each, table in tables.items()
    ]
    stacked = pd.concat([table for table in labelled if len(table)] or labelled[:1], ignore_index=True)
    return stacked[["set", *attributes, *next(iter(tables.values())).columns]]
