"""One patient of a study, or a new one beside it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pathlier.errors import InputError
from pathlier.patients.lookup import find_sample
from pathlier.patients.new_sample import read_new_sample
from pathlier.patients.profile import Profile, cohort_profiles, new_profile
from pathlier.patients.store import PatientStore
from pathlier.report.patient_call import PairCall, PairCalls
from pathlier.report.patient_sheet import sheet_of
from pathlier.staging import user_path

if TYPE_CHECKING:
    from pathlier.biomarker.result import BiomarkerResult

_SHOWN = ["gene", "layer", "change", "value", "reference_median", "z", "drugs"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Patient(Profile):
    """What `Study.patient` returns: `calls`, `pathways`, `layers`, `not_measured`, `prediction` and `notes`.

    Attributes:
        prediction: The gene-pair test's call, or None where the study has no test.
    """

    prediction: PairCall | None
    simulated: bool

    @cached_property
    def typical_calls(self) -> float:
        """The median number of calls in a reference sample, in her layers and genes."""
        return self.baseline.typical_calls[1]

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write her page: one HTML file that opens offline and holds nothing about another patient."""
        from pathlier.report.patient_page import write_patient_page

        return write_patient_page(self, self.prediction, user_path(path), simulated=self.simulated)

    def headlines(self) -> list[str]:
        called = (
            [f"Gene-pair test: {self.prediction.call}. {self.prediction.basis}"] if self.prediction else []
        )
        return [f"{self.sample}: {sheet_of(self).summary}", *called, *self.notes]

    def __repr__(self) -> str:
        first = (
            self.calls[_SHOWN].head(10).to_string(index=False, float_format="{:.3g}".format, max_colwidth=40)
        )
        return "\n".join([*self.headlines(), *([first] if len(self.calls) else [])])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def look_up(
    store: PatientStore | None,
    biomarker: BiomarkerResult | None,
    run: Mapping[str, Any],
    sample: object,
    layers: Mapping[str, object] | None = None,
    **reading: Any,
) -> Patient:
    """`Study.patient`, from the only results that it needs."""
    if store is None:
        is_old = run.get("analysed_at_version") == 1
        cause = "was written by the first release, which kept" if is_old else "keeps"
        raise InputError(
            f"This study {cause} no values for single patients. A rerun is needed: run the study again with "
            "`pathlier run` or `pathlier outliers`."
        )
    sample, calls = str(sample), PairCalls(biomarker) if biomarker else None
    if layers is None:
        if reading:
            raise InputError("Options for reading go with a new sample's files. Give those with --layer.")
        (profile,) = cohort_profiles(store, [_cohort_sample(store, sample)])
        prediction = calls.of_cohort(store, [profile.sample])[0] if calls else None
    else:
        new = read_new_sample(store, sample, layers, **_as_the_cohort(run, reading))
        profile, prediction = new_profile(store, new), calls.of_new(new.layers) if calls else None
    own = {each.name: getattr(profile, each.name) for each in fields(profile)}
    own["notes"] = (*profile.notes, *profile.targets.notes())
    return Patient(**own, prediction=prediction, simulated=run["simulated"])


def _cohort_sample(store: PatientStore, wanted: str) -> str:
    found = find_sample(wanted, dict(zip(store.ids, store.samples["patient"], strict=True)))
    if found is None:
        raise InputError(
            f"The study has no sample or patient {wanted!r}. Its samples are listed in patients/samples.tsv. "
            f"For a new patient, give her files, as in --layer {store.facts['layers'][0]}=FILE."
        )
    return found


def _as_the_cohort(run: Mapping[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The options that were declared for the cohort's files hold for a new file too, unless they name one."""
    declared = run["options"].get("reading", {})
    inherited = {name: declared[name] for name in ("collapse", "probes_by") if name in declared}
    return inherited | given | {"scales": declared.get("scales", {}) | given.get("scales", {})}
