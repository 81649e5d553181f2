"""A patient's calls gene by gene, and those that lead her first sheet."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

_MAIN_HITS = 10
_MAIN_PER_BAND = 2
_FURTHER_TARGETS = 4
_DEEP_Z = 12  # one and a half copies, where the reference is flat


class Call(NamedTuple):
    direction: str
    change: str
    value: str
    median: str
    z: str


class Hit(NamedTuple):
    """A gene's calls by layer. On the first sheet it stands for its `neighbours` in its band too."""

    gene: str
    band: str
    calls: dict[str, Call]
    drugs: list[str]
    neighbours: list[str]


class Hits:
    """The genes of one sample's ranked calls. Only those that are shown are put into words."""

    def __init__(self, calls: pd.DataFrame, copy_layers: Collection[str]) -> None:
        self._columns = columns = {name: calls[name].to_numpy() for name in calls.columns}
        self._places = columns["rank"] - 1
        self._starts = np.append(np.flatnonzero(np.diff(self._places, prepend=-1)), len(calls))
        self._is_copy_number = np.isin(columns["layer"], list(copy_layers))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def between(self, start: int, stop: int | None = None) -> list[Hit]:
        return [self._hit(place) for place in range(len(self))[start:stop]]

    def targets(self) -> list[Hit]:
        return [self._hit(place) for place in self._target_places()]

    def target_names(self) -> list[str]:
        return list(self._columns["gene"][self._starts[self._target_places()]])

    def mutated(self) -> list[str]:
        """Those most often mutated in the cohort first."""
        rows = np.flatnonzero(self._columns["change"] == "mutated")
        return list(
            self._columns["gene"][rows[np.argsort(-self._columns["cohort_share"][rows], kind="stable")]]
        )

    def main(self) -> list[Hit]:
        """The first hits, then drug targets. One gain or loss spans many genes, so a band gets few rows."""
        columns = self._columns
        rows = self._is_copy_number & (columns["cytoband"] != "")
        events = zip(columns["cytoband"][rows], columns["change"][rows], strict=True)
        event_of, targets = dict(zip(self._places[rows].tolist(), events, strict=True)), self._target_places()
        shown, seen = list[int](), Counter[object]()
        for place in self._main_order():
            if len(shown) == _MAIN_HITS:
                break
            if place not in event_of or seen[event_of[place]] < _MAIN_PER_BAND or place in targets:
                shown.append(place)
                seen[event_of.get(place)] += 1
        shown += [place for place in targets if place not in shown][:_FURTHER_TARGETS]

        hits = {place: self._hit(place) for place in shown}
        leaders = {
            event_of[place]: hits[place] for place in reversed(shown[:_MAIN_HITS]) if place in event_of
        }
        for (place, event), gene in zip(
            event_of.items(), columns["gene"][self._starts[list(event_of)]], strict=True
        ):
            if event in leaders and place not in hits:
                leaders[event].neighbours.append(gene)
        return list(hits.values())

    def _main_order(self) -> list[int]:
        """By rank, except that a high-level gain or deep loss precedes any weaker gene."""
        strength, places = self._columns["strength"][self._starts[:-1]], np.arange(len(self))
        is_deep = np.isin(places, self._places[self._is_copy_number & (np.abs(self._columns["z"]) > _DEEP_Z)])
        falling = np.minimum.accumulate(strength)
        return list(np.argsort(-np.where(is_deep, strength, falling), kind="stable").tolist())

    def _target_places(self) -> list[int]:
        return list(np.unique(self._places[self._columns["targetable"]]).tolist())

    def _hit(self, place: int) -> Hit:
        own, calls, drugs = self._columns, {}, list[str]()
        for row in range(self._starts[place], self._starts[place + 1]):
            change, value, z = own["change"][row], own["value"][row], own["z"][row]
            figures = f"{value:.2f}", f"{own['reference_median'][row]:.2f}", f"{z:+.1f}" if z == z else ""
            has_figures = change != "mutated" and value == value
            calls[own["layer"][row]] = Call(
                own["direction"][row], change, *(figures if has_figures else [""] * 3)
            )
            drugs += filter(None, own["drugs"][row].split(", "))
        return Hit(own["gene"][row], own["cytoband"][row], calls, list(dict.fromkeys(drugs)), [])
