"""A patient's calls gene by gene, and those that lead her first sheet."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from pathlier.data.arrays import Array
from pathlier.patients.drivers import DRIVERS

type _Event = tuple[str, str]

_MAIN_HITS = 10
_FURTHER_TARGETS = 4
_DEEP_Z = 12  # one and a half copies, where the reference is flat
_WRITTEN = ("layer", "direction", "change", "value", "reference_median", "z", "drugs")


class Call(NamedTuple):
    direction: str
    change: str
    value: str = ""
    median: str = ""
    z: str = ""


class Hit(NamedTuple):
    """A gene's calls by layer. On the first sheet it stands for its `neighbours` in its band too."""

    gene: str
    band: str
    calls: dict[str, Call]
    drugs: list[str]
    neighbours: list[str]


class Hits:
    """The genes of one sample's ranked calls. Only those that are shown are put into words."""

    def __init__(self, columns: Mapping[str, Array], copy_layers: Collection[str]) -> None:
        self._columns, self._places = columns, columns["rank"] - 1
        self._starts = np.append(np.flatnonzero(np.diff(self._places, prepend=-1)), len(self._places))
        self._genes, self._strength = (columns[name][self._starts[:-1]] for name in ("gene", "strength"))
        self._is_copy_number = np.isin(columns["layer"], list(copy_layers))

    def __len__(self) -> int:
        return len(self._starts) - 1

    @property
    def n_calls(self) -> int:
        return len(self._places)

    def between(self, start: int, stop: int | None = None) -> list[Hit]:
        return [self._hit(place) for place in range(len(self))[start:stop]]

    def targets(self) -> list[Hit]:
        return [self._hit(place) for place in self._target_places()]

    def target_names(self) -> list[str]:
        return list(self._genes[self._target_places()])

    def mutated(self) -> list[str]:
        """Those most often mutated in the cohort first."""
        rows = np.flatnonzero(self._columns["change"] == "mutated")
        return list(
            self._columns["gene"][rows[np.argsort(-self._columns["cohort_share"][rows], kind="stable")]]
        )

    def main(self) -> list[Hit]:
        """The first hits, then drug targets.

        One gain or loss spans many genes, so a band has rows only for its first gene and its drivers.
        """
        event_of, targets = self._events(), self._target_places()
        members = defaultdict[_Event, list[int]](list)
        for place, event in event_of.items():
            members[event].append(place)
        shown, seen = dict[int, None](), set[_Event]()
        for place in self._main_order():
            if len(shown) >= _MAIN_HITS:
                break
            if place in event_of and (event := event_of[place]) not in seen:
                seen.add(event)
                shown |= dict.fromkeys([place, *self._drivers(place, members[event], event[1])])
            elif place not in event_of or place in targets:
                shown[place] = None
        places = list(shown)[:_MAIN_HITS]
        last_of = {event_of[place]: place for place in places if place in event_of}
        places += [place for place in targets if place not in places][:_FURTHER_TARGETS]
        hits = {place: self._hit(place) for place in places}
        for event, last in last_of.items():
            hits[last].neighbours.extend(self._genes[[each for each in members[event] if each not in hits]])
        return list(hits.values())

    def _events(self) -> dict[int, _Event]:
        """The band and the change of each gene that is gained or lost."""
        rows = self._is_copy_number & (self._columns["cytoband"] != "")
        events = zip(self._columns["cytoband"][rows], self._columns["change"][rows], strict=True)
        return dict(zip(self._places[rows].tolist(), events, strict=True))

    def _drivers(self, first: int, members: list[int], change: str) -> list[int]:
        """A band's known cancer genes, unless they are far weaker than its first gene."""
        known, least = DRIVERS.get(change, ()), self._strength[first] / 2
        return [place for place in members if self._genes[place] in known and self._strength[place] >= least]

    def _main_order(self) -> list[int]:
        """By rank, except that a high-level gain or deep loss precedes any weaker gene."""
        columns, has_band = self._columns, self._columns["cytoband"] != ""
        standing = np.minimum.accumulate(self._strength)
        deep = self._places[self._is_copy_number & (np.abs(columns["z"]) > _DEEP_Z)]
        standing[deep] = self._strength[deep]
        if has_band.any():
            # A change in a gene with no known band is most likely one that another row stands for.
            standing[self._places[self._is_copy_number & ~has_band & (columns["n_layers"] == 1)]] = 0
        return list(np.argsort(-standing, kind="stable").tolist())

    def _target_places(self) -> list[int]:
        return list(np.unique(self._places[self._columns["targetable"]]).tolist())

    def _hit(self, place: int) -> Hit:
        calls, drugs, (start, stop) = {}, list[str](), self._starts[place : place + 2].tolist()
        rows = zip(*(self._columns[name][start:stop].tolist() for name in _WRITTEN), strict=True)
        for layer, direction, change, value, median, z, named in rows:
            if change == "mutated" or math.isnan(value):
                calls[layer] = Call(direction, change)
            else:
                z_text = "" if math.isnan(z) else f"{z:+.1f}"
                calls[layer] = Call(direction, change, f"{value:.2f}", f"{median:.2f}", z_text)
            drugs += named.split(", ") if named else []
        band = self._columns["cytoband"][start]
        return Hit(self._genes[place], band, calls, list(dict.fromkeys(drugs)), [])
