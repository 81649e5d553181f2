"""Running the study's pathway analyses again in its external cohorts, on its findings alone."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pathlier.combine.replication import replicate
from pathlier.combine.result import Replication
from pathlier.data import Cohort, GeneSets, Note, Outcome
from pathlier.data.layer import name_key
from pathlier.data.selection import patient_ids
from pathlier.study.methods import METHODS
from pathlier.study.plan import Plan

_ANALYSES = ("outliers", "graph")
_COLUMNS = ["cohort", "analysis", "pathway", "direction", "effect", "effect_low", "effect_high", "verdict"]
_PERMUTATIONS_PER_FINDING = 100


def replicate_findings(plan: Plan, results: Mapping[str, Any]) -> Replication:
    tables, notes = [], []
    for name, (cohort, outcome) in plan.external.items():
        is_shared = _is_study_patient(plan, cohort, outcome)
        if count := int(is_shared.sum()):
            text = f"Samples of {name!r} left out of replication, as patients of the study: {count:,}."
            notes.append(Note("shared_patients", "warning", text, cohort=name, count=count))
        others = replace(plan, cohort=cohort.select(samples=is_shared.index[~is_shared]), outcome=outcome)
        for analysis in (each for each in _ANALYSES if each in results):
            rows = _comparable(results[analysis].pathways, plan)
            findings = rows.loc[
                rows["significant"], rows.columns.intersection(["pathway", "class", "direction"])
            ]
            if len(findings):
                verdicts = replicate(findings, partial(_test_again, others, analysis, len(findings)))
                tables.append(verdicts.assign(cohort=name, analysis=analysis))
    table = pd.concat(tables or [pd.DataFrame(columns=_COLUMNS)], ignore_index=True)
    return Replication(findings=table[[*_COLUMNS[:2], *table.columns.drop(_COLUMNS[:2])]], notes=tuple(notes))


def _is_study_patient(plan: Plan, cohort: Cohort, outcome: Outcome) -> pd.Series:
    samples = plan.design.samples
    known = set(map(name_key, [*samples, *patient_ids(plan.cohort, plan.outcome).loc[samples]]))
    patients = patient_ids(cohort, outcome)
    return patients.map(name_key).isin(known) | patients.index.map(name_key).isin(known)


def _test_again(plan: Plan, analysis: str, n_findings: int, pathways: list[str]) -> pd.DataFrame:
    """With the calibrated test, and enough permutations for a finding to survive Holm's adjustment."""
    chosen = dict(plan.chosen.get(analysis, {}))
    for option in ("offsets", "directions"):
        if option in chosen:
            chosen[option] = {
                layer: value for layer, value in chosen[option].items() if layer in plan.cohort.layers
            }
    count = int(np.clip(_PERMUTATIONS_PER_FINDING * n_findings, 2000, 100_000))
    again = replace(
        plan,
        gene_sets=GeneSets({name: plan.gene_sets[name] for name in pathways}),
        preset="default",
        chosen={
            analysis: {key: value for key, value in chosen.items() if key != "details"}
            | {"permutations": count}
        },
        drug_targets=None,
    )
    return _comparable(METHODS[analysis].run(again, {}).tables()["pathways"], again)


def _comparable(pathways: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Either analysis's table, with one set of names. A graph's rows have no direction."""
    if "direction" in pathways:
        return pathways.rename(columns={"effect_size": "effect"})
    measure = plan.design.response.measure
    names = {f"{measure}{suffix}": f"effect{suffix}" for suffix in ("", "_low", "_high")}
    return pathways.rename(columns=names).assign(direction="")
