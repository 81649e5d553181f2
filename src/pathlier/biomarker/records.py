"""From fitted rules to a test that can be saved."""

import math
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from pathlier.biomarker.learning import Rule
from pathlier.biomarker.model import Biomarker
from pathlier.biomarker.model_file import FORMAT, model_type
from pathlier.biomarker.training import LayerRules
from pathlier.data import Design
from pathlier.data.outcomes.base import Target

_ENOUGH_PAIRS = 13  # to call a sample, however many a test has. Another platform may lack most


def as_biomarker(fitted: LayerRules, **keys: Any) -> Biomarker:
    """`keys` are further keys of the model file."""
    design, layer = fitted.learner.design, fitted.candidates
    outcome, rules = design.outcome, [_rule_keys(fitted, rule) for rule in fitted.rules]
    if outcome.kind == "classes":
        own = {
            "classes": tuple(
                rule | _class_keys(fitted, target)
                for rule, target in zip(rules, design.response.targets, strict=True)
            )
        }
    else:
        own = rules[0] | _group_keys(design, fitted.rules[0])
    record = {
        "format": FORMAT,
        "format_version": 1 if design.has_controls else 2,
        "written_by": _release(),
        "kind": outcome.kind,
        "label": outcome.label,
        "strata": outcome.strata,
        "adjust": outcome.adjust,
        "layer": layer.layer.name,
        "layer_kind": (layer.gene_layer or layer.layer).kind,
        "level": "gene" if layer.gene_layer is None else "probe",
        "pathways": fitted.pathways,
        "call_all_tied": fitted.learner.saw_all_tied,
    }
    return Biomarker(model_type(outcome.kind).model_validate(record | own | keys))


def _rule_keys(fitted: LayerRules, rule: Rule) -> dict[str, Any]:
    layer = fitted.candidates
    names = layer.features[fitted.searched[rule.pairs.features].ravel()].tolist()
    pairs = tuple(
        {
            "first": first,
            "second": second,
            "first_gene": layer.gene_of(first),
            "second_gene": layer.gene_of(second),
            "first_probe": layer.probe_of(first),
            "second_probe": layer.probe_of(second),
            "tie_vote": tie_vote,
            "score": min(score, 1.0),
            "case_share": case_share,
            "control_share": control_share,
        }
        for first, second, tie_vote, score, control_share, case_share in zip(
            names[::2], names[1::2], *rule.pairs[1:], *rule.shares, strict=True
        )
    )
    return {"min_pairs": min(math.ceil(len(pairs) / 2), _ENOUGH_PAIRS), "pairs": pairs}


def _class_keys(fitted: LayerRules, target: Target) -> dict[str, Any]:
    """A class, and its members' mean share of each class's votes."""
    members, learner = target.arrays()["is_case"], fitted.learner
    votes = [learner.votes(rule.pairs, learner.rows[members]) for rule in fitted.rules]
    centroid = tuple(float(np.nansum(own) / max(np.isfinite(own).sum(), 1)) for own in votes)
    return {"name": target.name, "training_samples": int(members.sum()), "centroid": centroid}


def _group_keys(design: Design, rule: Rule) -> dict[str, Any]:
    """The two things that one vote calls, and the values of the label that stand for them."""
    named = design.outcome.to_json()
    time, within, control = named.get("time"), named.get("within"), named.get("control", ())
    if design.has_controls:
        names, is_above = (design.case_name, design.control_name), design.is_case
        control = control or (() if time else (design.control_name,))
    else:
        subject = "risk" if time else design.outcome.label
        names, is_above = (f"high {subject}", f"low {subject}"), rule.scores > 0
    return {
        "horizon": {"time": time, "within": within} if within else None,
        "time": time,
        "case": {"name": names[0], "values": named.get("case", ()), "training_samples": int(is_above.sum())},
        "control": {"name": names[1], "values": control, "training_samples": int((~is_above).sum())},
        "cutoff": rule.cutoff,
        "calibration": None,
    }


@cache
def _release() -> str:
    return f"pathlier {version('pathlier')}"
