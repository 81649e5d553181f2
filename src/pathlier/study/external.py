"""Running the study's pathway analyses again in its external cohorts, to test its findings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pathlier.combine.replication import replicate
from pathlier.combine.result import Replication
from pathlier.data import Cohort, GeneSets, Note, Outcome
from pathlier.data.labels import label_key
from pathlier.data.layer import name_key
from pathlier.data.selection import patient_ids
from pathlier.errors import listing
from pathlier.prepare.duplicates import samples_seen_in
from pathlier.study.methods import METHODS
from pathlier.study.plan import Plan

_ANALYSES = ("outliers", "graph")
_COLUMNS = ["cohort", "analysis", "pathway", "direction", "effect", "effect_low", "effect_high", "verdict"]
_PERMUTATIONS_PER_FINDING = 50


def replicate_findings(plan: Plan, results: Mapping[str, Any]) -> Replication:
    tables, notes = [], list[Note]()
    for name, (cohort, outcome) in plan.external.items():
        is_shared = _is_study_patient(plan, cohort, outcome)
        notes += _notes(name, int(is_shared.sum()), plan.outcome, outcome)
        others = replace(plan, cohort=cohort.select(samples=is_shared.index[~is_shared]), outcome=outcome)
        for analysis in (each for each in _ANALYSES if each in results):
            rows = _comparable(results[analysis].pathways, plan)
            findings = rows.loc[
                rows["significant"], rows.columns.intersection(["pathway", "class", "direction"])
            ]
            if len(findings):
                verdicts = replicate(findings, partial(_test_again, others, analysis, findings))
                tables.append(verdicts.assign(cohort=name, analysis=analysis))
    table = pd.concat(tables or [pd.DataFrame(columns=_COLUMNS)], ignore_index=True)
    return Replication(findings=table[[*_COLUMNS[:2], *table.columns.drop(_COLUMNS[:2])]], notes=tuple(notes))


def _is_study_patient(plan: Plan, cohort: Cohort, outcome: Outcome) -> pd.Series:
    samples = plan.design.samples
    known = set(map(name_key, [*samples, *patient_ids(plan.cohort, plan.outcome).loc[samples]]))
    patients = patient_ids(cohort, outcome)
    is_known = patients.index.map(name_key).isin(known)
    is_known |= patients.index.isin(samples_seen_in(plan.cohort, samples, cohort))
    return patients.map(name_key).isin(known) | patients.isin(patients[is_known])


def _notes(cohort: str, n_shared: int, own: Outcome, external: Outcome) -> Iterator[Note]:
    if n_shared:
        text = f"Samples of {cohort!r} left out of replication, as patients of the study: {n_shared:,}."
        yield Note("shared_patients", "warning", text, cohort=cohort, count=n_shared)
    if len(external.adjust) < len(own.adjust):
        text = (
            f"The study was adjusted for {listing(own.adjust)}, and its replication in {cohort!r} for "
            f"{listing(external.adjust) or 'nothing'}."
        )
        yield Note("covariates_differ", "warning", text, cohort=cohort, covariates=list(external.adjust))


def _test_again(plan: Plan, analysis: str, findings: pd.DataFrame) -> pd.DataFrame:
    """With the calibrated test, and enough permutations for a finding to survive Holm's adjustment."""
    chosen = {key: value for key, value in plan.chosen.get(analysis, {}).items() if key != "details"}
    for option in chosen.keys() & {"offsets", "directions"}:
        chosen[option] = {name: value for name, value in chosen[option].items() if name in plan.cohort.layers}
    chosen["permutations"] = int(np.clip(_PERMUTATIONS_PER_FINDING * len(findings), 2000, 100_000))
    # The outlier test draws its random genes from the collection, which must therefore be the study's.
    names = plan.gene_sets if analysis == "outliers" else findings["pathway"]
    sets = GeneSets({name: plan.gene_sets[name] for name in names})
    again = replace(plan, gene_sets=sets, preset="default", chosen={analysis: chosen}, drug_targets=None)
    rows = _comparable(METHODS[analysis].run(again, {}).tables()["pathways"], again)
    if "class" in rows and "class" in findings:
        spellings = {label_key(name): name for name in findings["class"]}
        rows["class"] = rows["class"].map(label_key).map(spellings)
    return rows


def _comparable(pathways: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Either analysis's table, with one set of names. A graph's rows have no direction."""
    if "direction" in pathways:
        return pathways.rename(columns={"effect_size": "effect"})
    measure = plan.design.response.measure
    names = {f"{measure}{suffix}": f"effect{suffix}" for suffix in ("", "_low", "_high")}
    return pathways.rename(columns=names).assign(direction="")
