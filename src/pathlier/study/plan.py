"""The analyses of one study, checked before any of them runs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from pathlier.data import Cohort, Design, GeneSets, Outcome, Preset, build_design
from pathlier.errors import InputError, suggestion
from pathlier.memory import require_memory
from pathlier.parallel import Jobs, thread_count
from pathlier.study.methods import ANALYSES, METHODS, Method
from pathlier.study.settings import ExtraSteps


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """The arguments of `run_study`, which describes them. `chosen` holds each analysis's own options."""

    cohort: Cohort
    outcome: Outcome
    gene_sets: GeneSets
    analyses: Sequence[str]
    preset: Preset
    permutations: int | None
    seed: int
    jobs: Jobs
    chosen: Mapping[str, Mapping[str, Any]]
    extras: ExtraSteps
    drug_targets: pd.DataFrame | None
    platform: Collection[str] | None
    further_sets: Mapping[str, Outcome] = field(default_factory=dict)
    external: Mapping[str, tuple[Cohort, Outcome]] = field(default_factory=dict)

    @cached_property
    def design(self) -> Design:
        return build_design(self.cohort, self.outcome, self.preset)

    @property
    def inputs(self) -> tuple[Cohort, Any, GeneSets]:
        """What every analysis takes first."""
        return self.cohort, self.design, self.gene_sets

    def options(self, analysis: str) -> Any:
        """An instance of the analysis's own class of options."""
        kind = ANALYSES[analysis]()
        shared = {"permutations": self.permutations} if "permutations" in kind.model_fields else {}
        return kind.resolve(self.preset, **{**shared, **self.chosen.get(analysis, {})})

    def keywords(self, analysis: str) -> dict[str, Any]:
        return {"preset": self.preset, "seed": self.seed, "jobs": self.jobs, **dict(self.options(analysis))}

    def options_in_force(self) -> dict[str, dict[str, Any]]:
        """As JSON values. The biomarker picks its pathway with the outlier options."""
        used = {*self.analyses, *(["outliers"] if "biomarker" in self.analyses else [])}
        return {name: self.options(name).model_dump(mode="json") for name in ANALYSES if name in used}

    def steps(self) -> dict[str, Method]:
        """The work, by the name of each result, in the order that it runs."""
        return {
            name: method
            for name, method in METHODS.items()
            if (method.serves_all or (method.goes_with or name) in self.analyses) and method.is_wanted(self)
        }

    def check(self) -> None:
        """Raise `InputError` for whatever can be known to fail without computing."""
        for name in {*self.analyses, *self.chosen} - ANALYSES.keys():
            raise InputError(f"There is no analysis {name!r}. {suggestion(name, ANALYSES)}")
        for name in ANALYSES:
            self.options(name)
        self.gene_sets.membership(self.cohort.select(layers=self.design.layers).genes)
        for outcome in self.further_sets.values():
            outcome.read(self.cohort.samples, self.cohort.source)
        for cohort, outcome in self.external.values():
            build_design(cohort, outcome)
        for name, method in self.steps().items():
            method.check(self)
            needed = method.memory(self, thread_count(self.jobs))
            require_memory(needed, f"The {name} analysis", "Use fewer --jobs, samples or layers.")
