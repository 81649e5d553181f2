"""The call that repeats a study which was not run from the command line."""

from typing import Any

from pathlier.data import Outcome
from pathlier.report.content import ReportContent
from pathlier.report.sections import SECTIONS


def python_call(content: ReportContent) -> str:
    run = content.run
    analyses = [name for name in SECTIONS if name in run["options"]]
    arguments: dict[str, Any] = {"preset": run["preset"], "seed": run["seed"], "analyses": analyses}
    arguments |= {name: run["options"][name] for name in analyses}
    arguments |= {"compare_callers": content.comparison is not None, "sweep": _sweep_grid(content)}
    lines = ["cohort", _outcome_call(run["contrast"]), "gene_sets"]
    lines += [f"{name}={value!r}" for name, value in arguments.items()]
    lines += [f"{name}={name}" for name in ("further_sets", "external") if run.get(name)]
    lines += ["drug_targets=drug_targets"] if content.outliers and len(content.outliers.drug_targets) else []
    return "pathlier.run_study(\n" + "".join(f"    {line},\n" for line in lines) + ")"


def _outcome_call(stored: dict[str, Any]) -> str:
    kind = next(each for each in Outcome.__subclasses__() if each.kind == stored["kind"])
    given = {key: value for key, value in stored.items() if key != "kind" and value not in (None, [], {})}
    if hasattr(kind, "event"):
        given = {"event": given.pop("label"), **given}
    return f"pathlier.{kind.__name__}({', '.join(f'{key}={value!r}' for key, value in given.items())})"


def _sweep_grid(content: ReportContent) -> dict[str, list[float]] | bool:
    sweep = content.sweep
    if sweep is None:
        return False
    return {layer: sweep.settings[f"offset_{layer}"].unique().tolist() for layer in sweep.facts["layers"]}
