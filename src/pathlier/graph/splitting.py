"""The splits that pathways are scored on, and those that a refitted permutation test runs on."""

from collections.abc import Sequence
from typing import NamedTuple

from pathlier.data import Design
from pathlier.graph.options import GraphOptions
from pathlier.inference.splits import Split, given_splits, holdout_splits

SMALL_CLASS = 20


class Splitting(NamedTuple):
    """`is_blind` says that `permuted` was drawn without the labels, instead of taken from `scored`."""

    scored: Sequence[Split]
    permuted: Sequence[Split]
    is_blind: bool = False
    is_given: bool = False


def plan_splits(design: Design, options: GraphOptions, seed: int, given: Sequence[Split] | None) -> Splitting:
    """Splits that keep the classes in proportion suit the observed labels better than permuted ones.

    That is negligible in large classes. With four cases it turned a 5% test into a 7% one, so small classes
    are tested on splits that ignore the labels, which is exact.
    """
    first = slice(options.refitted_splits)
    scored = given or _random_splits(design, options, seed)
    if not options.is_refitted:
        return Splitting(scored, [], is_given=bool(given))
    if given or min(design.patients_per_group()) >= SMALL_CLASS:
        return Splitting(scored, scored[first], is_given=bool(given))
    blind = _random_splits(design, options, seed, blind=True)
    return Splitting(scored, blind[first], is_blind=True)


def remaining_splits(splits: Sequence[Split], full: Design, kept: Design) -> list[Split]:
    """The user's splits of the full design, without the samples that the tests leave out."""
    named = [[full.samples[side].intersection(kept.samples) for side in split] for split in splits]
    return given_splits(kept, [(train, test) for train, test in named])


def _random_splits(design: Design, options: GraphOptions, seed: int, blind: bool = False) -> list[Split]:
    """Splits that also keep each combination of measured layers in proportion."""
    return holdout_splits(
        design, options.splits, options.test_share, seed, design.layer_patterns(), blind=blind
    )
