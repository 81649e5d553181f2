"""One record for each method. The plan, the result folder and the commands know the methods only from here.

A method's modules load when its record is first used, so that `--help` needs none of them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from pathlier import biomarker, combine, graph, outliers, patients

if TYPE_CHECKING:
    import pathlier.biomarker.analysis
    import pathlier.combine.evidence
    import pathlier.graph.analysis
    import pathlier.outliers.analysis
    import pathlier.outliers.comparison
    import pathlier.outliers.sweep
    import pathlier.patients.store  # noqa: F401  (for the type checker, which cannot see lazy modules)
    from pathlier.data import Options, Result
    from pathlier.study.plan import Plan


@dataclass(frozen=True, kw_only=True)
class Method:
    """A step of a study, saved in the folder of its name.

    Attributes:
        result: Gives the class of what `run` returns.
        run: Takes the plan, and the results of the steps before it.
        options: Gives its class of options, for an analysis: a step with its own command.
        summary: What that command does.
        flags: Each of its flags, with any placeholder, and the option that it sets.
        check: Raises `InputError` for what can be known to fail, such as an outcome that it cannot take.
        memory: The bytes that it needs beyond the cohort, for a number of threads.
        goes_with: For any other step, the analysis that it accompanies.
        serves_all: Whether such a step also runs without that analysis.
        is_wanted: Whether the plan asks for such a step.
        starts_after: For a step that leaves cores idle, the last step whose result it reads. Where processes
            are allowed, it then runs beside the steps between.
    """

    name: str
    result: Callable[[], type[Result]]
    run: Callable[[Plan, Mapping[str, Any]], Result]
    options: Callable[[], type[Options]] | None = None
    summary: str = ""
    flags: Mapping[str, str] = field(default_factory=dict)
    check: Callable[[Plan], object] = lambda _: None
    memory: Callable[[Plan, int], int] = lambda *_: 0
    goes_with: str | None = None
    serves_all: bool = False
    is_wanted: Callable[[Plan], bool] = lambda _: True
    starts_after: str | None = None


def _run_biomarker(plan: Plan, earlier: Mapping[str, Any]) -> Result:
    ranking = partial(
        outliers.analysis.rank_pathways,
        plan.cohort,
        gene_sets=plan.gene_sets,
        options=plan.options("outliers"),
        seed=plan.seed,
        jobs=plan.jobs,
    )
    return biomarker.analysis.biomarker_analysis(
        *plan.inputs,
        rank_pathways=ranking,
        ranking=earlier["outliers"].pathways if "outliers" in earlier else None,
        further_sets=plan.further_sets,
        external=plan.external,
        platform=plan.platform,
        **plan.keywords("biomarker"),
    )


def _run_patients(plan: Plan, earlier: Mapping[str, Any]) -> Result:
    options = plan.options("outliers")
    return patients.store.PatientStore.fit(
        *plan.inputs,
        ranking=earlier["outliers"].pathways if "outliers" in earlier else None,
        drug_targets=plan.drug_targets,
        correct_depth=options.correct_depth,
        common_unit=options.common_copy_unit,
        **options.model_dump(include={"offsets", "directions", "caller", "alpha"}),
    )


def _run_replication(plan: Plan, earlier: Mapping[str, Any]) -> Result:
    from pathlier.study.external import replicate_findings

    return replicate_findings(plan, earlier)


def _run_sweep(plan: Plan, earlier: Mapping[str, Any]) -> Result:
    grid = None if isinstance(plan.extras.sweep, bool) else plan.extras.sweep
    return outliers.sweep.offset_sweep(*plan.inputs, grid=grid, jobs=plan.jobs, **_but_for_the_caller(plan))


def _but_for_the_caller(plan: Plan) -> dict[str, Any]:
    return {"preset": plan.preset, **plan.options("outliers").model_dump(exclude={"caller"})}


_RECORDS = (
    Method(
        name="outliers",
        summary="Which pathways are deregulated, and what is hit in each patient",
        options=lambda: outliers.options.OutlierOptions,
        flags={
            "--caller": "caller",
            "--alpha X": "alpha",
            "--offset LAYER=X": "offsets",
            "--direction LAYER=up|down|either": "directions",
            "--once-per-patient": "once_per_patient",
        },
        result=lambda: outliers.result.OutlierResult,
        check=lambda plan: outliers.analysis.check_options(*plan.inputs, plan.options("outliers")),
        memory=lambda plan, threads: outliers.analysis.estimate_memory(
            *plan.inputs, plan.options("outliers"), threads
        ),
        run=lambda plan, _: outliers.analysis.outlier_analysis(
            *plan.inputs, drug_targets=plan.drug_targets, **plan.keywords("outliers")
        ),
    ),
    Method(
        name="evidence",
        goes_with="outliers",
        result=lambda: combine.result.Evidence,
        run=lambda plan, _: combine.evidence.summarise_evidence(
            *plan.inputs, plan.options("outliers").directions
        ),
    ),
    Method(
        name="patients",
        goes_with="outliers",
        serves_all=True,
        result=lambda: patients.store.PatientStore,
        memory=lambda plan, _: patients.store.estimate_memory(plan.cohort),
        run=_run_patients,
    ),
    Method(
        name="comparison",
        goes_with="outliers",
        is_wanted=lambda plan: plan.extras.compare_callers,
        result=lambda: outliers.result.CallerComparison,
        check=lambda plan: plan.design.two_groups,
        run=lambda plan, _: outliers.comparison.compare_callers(*plan.inputs, **_but_for_the_caller(plan)),
    ),
    Method(
        name="sweep",
        goes_with="outliers",
        is_wanted=lambda plan: bool(plan.extras.sweep),
        result=lambda: outliers.result.OffsetSweep,
        check=lambda plan: plan.design.two_groups,
        run=_run_sweep,
    ),
    Method(
        name="graph",
        summary="Which pathways predict the outcome, and what combining layers adds",
        options=lambda: graph.options.GraphOptions,
        flags={
            "--splits N": "splits",
            "--similarity": "similarity",
            "--weights": "weights",
            "--c X|auto": "c",
            "--details PATHWAY": "details",
        },
        result=lambda: graph.result.GraphResult,
        check=lambda plan: graph.analysis.check_options(*plan.inputs, plan.options("graph")),
        memory=lambda plan, threads: graph.analysis.estimate_memory(
            *plan.inputs, plan.options("graph"), threads
        ),
        run=lambda plan, _: graph.analysis.graph_analysis(*plan.inputs, **plan.keywords("graph")),
    ),
    Method(
        name="replication",
        goes_with="outliers",
        is_wanted=lambda plan: bool(plan.external),
        result=lambda: combine.result.Replication,
        run=_run_replication,
    ),
    Method(
        name="biomarker",
        summary="Train and validate a gene-pair test",
        options=lambda: biomarker.options.BiomarkerOptions,
        flags={
            "--pathway NAME": "pathways",
            "--whole-genome": "whole_genome",
            "--top-pathway": "top_pathway",
            "--preselect N|all": "preselect",
            "--biomarker-layer NAME": "layer",
            "--probes": "probes",
            "--k N|auto": "k",
            "--validation": "validation",
            "--balance COLUMN": "balance",
        },
        result=lambda: biomarker.result.BiomarkerResult,
        check=lambda plan: biomarker.analysis.check_options(*plan.inputs, plan.options("biomarker")),
        memory=lambda plan, _: biomarker.analysis.estimate_memory(*plan.inputs, plan.options("biomarker")),
        run=_run_biomarker,
        starts_after="outliers",
    ),
)

METHODS = {method.name: method for method in _RECORDS}
"""In the order that they run."""

ANALYSES = {method.name: method.options for method in _RECORDS if method.options is not None}
