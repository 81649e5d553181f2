"""Building a design: which samples and layers have the outcome, and why the others are left out."""

from collections import Counter
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from pathlier.data.arrays import Bools, Ints
from pathlier.data.cohort import Cohort
from pathlier.data.columns import column, headings, matching
from pathlier.data.covariates import as_columns, read_covariate, require_open_outcome
from pathlier.data.design import Design
from pathlier.data.labels import label_key
from pathlier.data.notes import Note
from pathlier.data.options import Preset
from pathlier.data.outcomes.base import MIN_CLASS_SIZE, Outcome, Response, crossed
from pathlier.errors import InputError, listing


def build_design(cohort: Cohort, outcome: Outcome | Design, preset: Preset = "default") -> Design:
    """Apply the outcome, or raise `InputError` where it leaves too little. A built design stays as it is."""
    if isinstance(outcome, Design):
        return outcome
    if not isinstance(outcome, Outcome):
        raise InputError(f"The outcome is {outcome!r}. Give a Contrast, Survival, Classes or Continuous.")
    if preset == "paper" and not outcome.is_as_published:
        raise InputError(
            "--preset paper needs two groups, with no --adjust or --reference: the papers define their "
            "methods for cases against controls alone. Leave the preset out."
        )
    table, source = cohort.samples, cohort.source
    samples, response, reasons = outcome.read(table, source)
    left_out: dict[str, str] = dict(zip(reasons.index, reasons, strict=True))
    patients, reference = patient_ids(cohort, outcome), reference_samples(cohort, outcome.reference)
    covariates = {name: read_covariate(table, name, source) for name in outcome.adjust}

    is_normal = samples.isin(cohort.normals.union(() if reference is None else reference))
    if _is_inherited(outcome, response.codes(), is_normal, patients.loc[samples]):
        reason = f"normal tissue, and {outcome.label} describes its patient"
        left_out |= dict.fromkeys(samples[is_normal], reason)
    for name, values in covariates.items():
        left_out = dict.fromkeys(samples.difference(values.index), f"no {name}") | left_out
    rows = np.flatnonzero(~samples.isin(left_out))
    rows = rows[samples[rows].argsort()]
    measured, notes = _usable_layers(cohort, outcome, samples[rows], response.take(rows))
    has_layer = np.array(list(measured.values())).any(axis=0)
    left_out |= dict.fromkeys(samples[rows[~has_layer]], "no value in any layer that is used")
    samples, response = samples[rows[has_layer]].rename(None), response.take(rows[has_layer])

    strata, strata_notes = _strata(cohort, outcome, samples)
    columns = {name: as_columns(values.loc[samples]) for name, values in covariates.items()}
    require_open_outcome(response, columns, strata)
    design = Design(
        outcome=outcome,
        samples=samples,
        response=response,
        patients=pd.factorize(patients.loc[samples])[0],
        strata=strata,
        covariates=np.hstack([np.empty((len(samples), 0)), *columns.values()]),
        layers=tuple(measured),
        measured=np.array(list(measured.values()))[:, has_layer],
        named_reference=reference,
        left_out=dict(sorted(left_out.items())),
    )
    return _without_traits(cohort, design).noted(
        *_left_out_notes(left_out),
        *_tissue_notes(design, samples.isin(cohort.normals)),
        *strata_notes,
        *(_covariate_note(name, values.loc[samples]) for name, values in covariates.items()),
        *notes,
    )


def patient_ids(cohort: Cohort, outcome: Outcome | None) -> pd.Series:
    """The patient of every sample. A sample whose patient is unknown stands for its own."""
    patients = cohort.samples.index.to_series().astype(object)
    known = cohort.patients
    if outcome is not None and outcome.patient is not None:
        known = column(cohort.samples, outcome.patient, cohort.source).str.upper()
    if known is not None:
        patients = known.reindex(patients.index).astype(object).fillna(patients)
    for copies in cohort.duplicates:
        is_joined = patients.isin(patients[patients.index.isin(copies)])
        patients = patients.mask(is_joined, patients[is_joined].min())
    return patients.astype(str)


def reference_samples(cohort: Cohort, reference: dict[str, tuple[str, ...]]) -> pd.Index | None:
    """The samples that have one of the named values in every named column, sorted. None if none is named."""
    if not reference:
        return None
    named = (matching(cohort.samples, name, values, cohort.source) for name, values in reference.items())
    samples: pd.Index = reduce(pd.Index.intersection, named).sort_values().rename(None)
    if len(samples) < MIN_CLASS_SIZE:
        raise InputError(
            f"{cohort.source}: --reference names {len(samples)} samples, and a reference needs at least "
            f"{MIN_CLASS_SIZE}. Name more values, or leave it out."
        )
    return samples


def _is_inherited(outcome: Outcome, codes: Ints, is_normal: Bools, patients: pd.Series) -> bool:
    """Clinical tables copy a patient's stage or survival to the normal samples, which have neither."""
    if outcome.describes_patients and outcome.label not in outcome.reference:
        return not is_normal.all()
    variety = pd.DataFrame({"code": codes, "is_normal": is_normal}).groupby(patients.to_numpy()).nunique()
    paired = variety[variety["is_normal"] == 2]
    return len(paired) > 0 and float((paired["code"] == 1).mean()) >= 0.9


def _usable_layers(
    cohort: Cohort, outcome: Outcome, samples: pd.Index, response: Response
) -> tuple[dict[str, Bools], list[Note]]:
    """Which samples each layer has, for the layers that have enough."""
    measured, shortages = {}, {}
    for name, layer in cohort.layers.items():
        has_values = ~np.isnan(np.fmax.reduce(layer.values, axis=0, initial=np.nan))
        has_sample = samples.isin(layer.samples[has_values])
        if (shortage := response.take(has_sample).shortage()) is None:
            measured[name] = has_sample
        else:
            shortages[name] = shortage
    if not measured:
        name, shortage = next(iter(shortages.items()))
        among = f", among the samples that have {listing(outcome.adjust)}" if outcome.adjust else ""
        raise InputError(f"{cohort.source}: for {outcome.label!r} in layer {name!r}{among}, {shortage}")
    return measured, [
        Note("layer_left_out", "warning", f"Layer {name!r} was left out: {shortage}", layer=name)
        for name, shortage in shortages.items()
    ]


def _strata(cohort: Cohort, outcome: Outcome, samples: pd.Index) -> tuple[Ints, list[Note]]:
    codes, notes = [np.zeros(len(samples), np.intp)], []
    for name in outcome.strata:
        keys = column(cohort.samples, name, cohort.source).map(label_key).reindex(samples)
        codes.append(pd.factorize(keys)[0])
        if count := int(keys.isna().sum()):
            text = f"Samples with no {name}, which form a stratum of their own: {count:,}."
            notes.append(Note("unknown_stratum", "info", text, column=name, count=count))
    return pd.factorize(crossed(*codes))[0], notes


def _without_traits(cohort: Cohort, design: Design) -> Design:
    """A column that the study uses is no gene, though a matrix that is its own sample table has it as one."""
    table, traits = cohort.samples, set[str]()
    for heading in (known for name in design.outcome.columns for known in headings(table, name)):
        # A column of words called tp53 is no row of numbers called TP53.
        is_numeric = pd.api.types.is_numeric_dtype(table[heading])
        for features in (layer.features for layer in cohort.layers.values()):
            same = features.str.upper() == str(heading).upper() if is_numeric else features == heading
            traits.update(features[same])
    if not traits:
        return design
    text = f"Features left out because they are columns that the study uses: {listing(sorted(traits))}."
    return replace(design, traits=frozenset(traits)).noted(
        Note("traits", "warning", text, features=sorted(traits))
    )


def _left_out_notes(left_out: dict[str, str]) -> list[Note]:
    return [
        Note(
            "samples_left_out", "info", f"Samples left out ({reason}): {count:,}.", reason=reason, count=count
        )
        for reason, count in Counter(left_out.values()).items()
    ]


def _tissue_notes(design: Design, is_normal: Bools) -> list[Note]:
    groups = design.split_groups
    if not any(0 < is_normal[groups == group].mean() < 1 for group in np.unique(groups)):
        return []
    text = "A class holds both tumours and normal tissue. If that is not meant, keep one with --only."
    return [Note("mixed_tissue", "warning", text)]


def _covariate_note(name: str, values: pd.Series) -> Note:
    categories = int(values.nunique()) if values.dtype == object else None
    form = "a number" if categories is None else f"{categories:,} categories"
    return Note("covariate", "info", f"Adjusted for {name}, as {form}.", column=name, categories=categories)
