"""The analyses of one study, checked before any of them runs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any, cast

import pandas as pd

from pathlier.biomarker.options import BiomarkerOptions
from pathlier.data import Cohort, Contrast, GeneSets, Options, Result, build_design
from pathlier.errors import InputError, suggestion
from pathlier.graph.options import GraphOptions
from pathlier.memory import require_memory
from pathlier.outliers.options import OutlierOptions
from pathlier.parallel import Jobs, thread_count

_OPTIONS: dict[str, type[Options]] = {
    "outliers": OutlierOptions,
    "graph": GraphOptions,
    "biomarker": BiomarkerOptions,
}
ANALYSES = tuple(_OPTIONS)


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """The arguments of `run_study`, which describes them. `chosen` holds each analysis's own options."""

    cohort: Cohort
    contrast: Contrast
    gene_sets: GeneSets
    analyses: Sequence[str]
    preset: str
    permutations: int | None
    seed: int
    jobs: Jobs
    chosen: Mapping[str, Mapping[str, Any]]
    compare_callers: bool | None
    sweep: bool | Mapping[str, Sequence[float]] | None
    drug_targets: pd.DataFrame | None
    platform: Collection[str] | None
    further_sets: Mapping[str, Contrast] = field(default_factory=dict)
    external: Mapping[str, tuple[Cohort, Contrast]] = field(default_factory=dict)

    def options(self, analysis: str) -> Options:
        kind = _OPTIONS[analysis]
        shared = {"permutations": self.permutations} if "permutations" in kind.model_fields else {}
        return kind.resolve(self.preset, **{**shared, **self.chosen[analysis]})

    def options_in_force(self) -> dict[str, dict[str, Any]]:
        """As JSON values. The biomarker picks its pathway with the outlier options."""
        used = {*self.analyses, *(["outliers"] if "biomarker" in self.analyses else [])}
        return {name: self.options(name).model_dump(mode="json") for name in ANALYSES if name in used}

    def check(self) -> None:
        """Raise `InputError` for whatever can be known to fail without computing."""
        for name in set(self.analyses) - set(ANALYSES):
            raise InputError(f"There is no analysis {name!r}. {suggestion(name, ANALYSES)}")
        options = {name: self.options(name) for name in ANALYSES}
        design = build_design(self.cohort, self.contrast)
        self.gene_sets.membership(self.cohort.select(layers=design.layers).genes)
        for contrast in self.further_sets.values():
            contrast.read(self.cohort.samples, self.cohort.source)
        for cohort, contrast in self.external.values():
            contrast.read(cohort.samples, cohort.source)
        for name in self.analyses:
            method = import_module(f"pathlier.{name}.analysis")
            inputs = (self.cohort, design, self.gene_sets, options[name])
            method.check_options(*inputs)
            needed = method.estimate_memory(*inputs, thread_count(self.jobs))
            require_memory(needed, f"The {name} analysis", "Use fewer --jobs, samples or layers.")

    def steps(self) -> dict[str, Callable[[], Result]]:
        """The work, by the name of each result, in the order that it runs."""
        is_paper = self.preset == "paper"
        wanted = {name: name in self.analyses for name in ANALYSES}
        extras = {"comparison": self.compare_callers, "sweep": self.sweep}
        wanted |= {
            name: wanted["outliers"] and (is_paper if on is None else bool(on)) for name, on in extras.items()
        }
        steps = {
            "outliers": self._outliers,
            "comparison": self._comparison,
            "sweep": self._sweep,
            "graph": self._graph,
            "biomarker": self._biomarker,
        }
        return {name: step for name, step in steps.items() if wanted[name]}

    def _call(self, function: Callable[..., Result], analysis: str, **extras: Any) -> Result:
        arguments = {
            "preset": self.preset,
            "seed": self.seed,
            "jobs": self.jobs,
            **dict(self.options(analysis)),
        }
        return function(self.cohort, self.contrast, self.gene_sets, **arguments, **extras)

    def _outliers(self) -> Result:
        from pathlier.outliers.analysis import outlier_analysis

        return self._call(outlier_analysis, "outliers", drug_targets=self.drug_targets)

    def _comparison(self) -> Result:
        from pathlier.outliers.comparison import compare_callers

        return compare_callers(self.cohort, self.contrast, self.gene_sets, **self._but_for_the_caller())

    def _sweep(self) -> Result:
        from pathlier.outliers.sweep import offset_sweep

        grid, options = self.sweep if isinstance(self.sweep, Mapping) else None, self._but_for_the_caller()
        return offset_sweep(self.cohort, self.contrast, self.gene_sets, grid=grid, jobs=self.jobs, **options)

    def _but_for_the_caller(self) -> dict[str, Any]:
        return {"preset": self.preset, **self.options("outliers").model_dump(exclude={"caller"})}

    def _graph(self) -> Result:
        from pathlier.graph.analysis import graph_analysis

        return self._call(graph_analysis, "graph")

    def _biomarker(self) -> Result:
        from pathlier.biomarker.analysis import biomarker_analysis
        from pathlier.outliers.analysis import rank_pathways

        ranking = partial(
            rank_pathways,
            self.cohort,
            gene_sets=self.gene_sets,
            options=cast(OutlierOptions, self.options("outliers")),
            seed=self.seed,
            jobs=self.jobs,
        )
        extras = {"further_sets": self.further_sets, "external": self.external, "platform": self.platform}
        return self._call(biomarker_analysis, "biomarker", rank_pathways=ranking, **extras)
