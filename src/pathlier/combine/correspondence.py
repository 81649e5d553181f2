"""Refusing to combine studies that ask different questions, or that share patients."""

import re
from collections.abc import Mapping
from itertools import combinations

from pathlier.combine.result import Evidence, EvidenceFacts
from pathlier.data import Note
from pathlier.data.labels import label_key
from pathlier.data.layer import name_key
from pathlier.errors import InputError, listing

_LEAST_OVERLAP = 0.8  # renaming outdated symbols changes a set a little
_FILLER = {"status", "event", "group", "label", "ihc"}


def require_correspondence(
    cohorts: Mapping[str, Evidence], *, same_outcome: bool, distinct_patients: bool
) -> list[Note]:
    """Raise `InputError` unless the cohorts can be pooled. The notes say how they still differ."""
    (first, leading), *others = cohorts.items()
    for name, evidence in others:
        _require_same_outcome(f"{first!r} and {name!r}", leading.facts, evidence.facts, same_outcome)
        _require_same_sets(f"{first!r} and {name!r}", leading, evidence)
    for one, other in combinations(cohorts, 2):
        shared = set(cohorts[one].fingerprints.merge(cohorts[other].fingerprints)["of"])
        if "values" in shared or (shared and not distinct_patients):
            alike = "samples with identical values" if "values" in shared else "sample or patient IDs"
            otherwise = "" if "values" in shared else " If they are other people, give --distinct-patients."
            raise InputError(
                f"{one!r} and {other!r} share patients: both have the same {alike}. "
                f"Run one study again without them.{otherwise}"
            )
    adjusted = {name: evidence.facts["outcome"]["adjust"] for name, evidence in cohorts.items()}
    if len({frozenset(map(label_key, columns)) for columns in adjusted.values()}) == 1:
        return []
    listed = "; ".join(f"{name}: {', '.join(columns) or 'none'}" for name, columns in adjusted.items())
    text = f"The cohorts were adjusted for different covariates ({listed})."
    return [Note("covariates_differ", "warning", text, covariates=adjusted)]


def _require_same_outcome(both: str, one: EvidenceFacts, other: EvidenceFacts, is_vouched_for: bool) -> None:
    titles = (f"{each['outcome']['label']!r}: {each['outcome']['title']}" for each in (one, other))
    differ = f"The outcomes of {both} do not correspond ({'; '.join(titles)})."
    own, others = ({key: _values(text) for key, text in each["groups"].items()} for each in (one, other))
    classes = [sorted(map(label_key, each["outcome"]["targets"])) for each in (one, other)]
    if one["outcome"]["kind"] != other["outcome"]["kind"] or (
        len(classes[0]) > 1 and classes[0] != classes[1]
    ):
        raise InputError(f"{differ} Run the studies with the same kind of outcome, and the same classes.")
    if own and (own["case"] & others["control"] or own["control"] & others["case"]):
        raise InputError(f"{differ} The cases of one are controls in the other. Run one again with --case.")
    if not is_vouched_for and (own != others or _subject(one) != _subject(other)):
        raise InputError(f"{differ} If they are one outcome under two names, give --same-outcome.")


def _values(joined: str) -> set[str]:
    return set(map(label_key, joined.split(","))) - {""}


def _subject(facts: EvidenceFacts) -> set[str]:
    """The words of the outcome's column, by which ER, er_status and "ER IHC" are one."""
    return set(re.findall(r"[^\W_]+", facts["outcome"]["label"].casefold())) - _FILLER


def _require_same_sets(both: str, one: Evidence, other: Evidence) -> None:
    own, others = (
        each.members["gene"].map(name_key).astype(object).groupby(each.members["pathway"]).agg(set).to_dict()
        for each in (one, other)
    )
    unlike = own.keys() ^ others.keys() or {
        name for name in own if len(own[name] & others[name]) < _LEAST_OVERLAP * len(own[name] | others[name])
    }
    if unlike:
        raise InputError(
            f"The gene sets of {both} do not correspond: they differ in "
            f"{listing(sorted(map(str, unlike)), 3)}. Run every study with the same --gene-sets."
        )
