"""The network of test patients (Dellinger et al., Figure 1)."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathlier.data.arrays import Floats, Ints
from pathlier.plots.canvas import broken_line, single_panel, styled
from pathlier.plots.groups import group_names, outcome_groups, response_of
from pathlier.plots.keys import Key, marker_key
from pathlier.plots.palette import FAINT, INK, MUTED
from pathlier.plots.selection import best_row, rows_of, rows_with
from pathlier.plots.wording import counted, pathway_label

if TYPE_CHECKING:
    from pathlier.graph.result import GraphResult

type _Nodes = tuple[Ints, str, str]
"""Samples, and their colour and marker."""

_WRONG, _ALL_RIGHT, _RESCUED = "#ffffff", "#a3abb5", INK
_MARKERS = {"case": ("o", "circles"), "control": ("s", "squares")}
_STEPS = 80


@styled
def patient_network(
    graph: GraphResult, pathway: str | None = None, *, subtype: str | None = None, ax: Axes | None = None
) -> Axes:
    """The first split's test samples and their strongest edges.

    Two groups are shaded by which methods called them right. Other outcomes are coloured by their values.
    """
    first = best_row(graph.scores, pathway, subtype=subtype)
    scores, edges = rows_with(rows_of(graph.scores, first), split=None), rows_of(graph.edges, first)
    samples = pd.Index(scores["sample"])
    ends = np.column_stack([samples.get_indexer(edges[end]) for end in ("source", "target")])
    nodes, keys = (_by_call if "call" in scores else _by_outcome)(scores, graph.facts)
    extent = f"{counted(len(samples), 'test sample')}, {counted(len(edges), 'strongest edge')}"
    ax = single_panel(ax, pathway_label(first["pathway"]), extent, keys, left=0.12, height=2.7, foot=0.08)
    ax.set_axis_off()

    places, size = _layout(len(samples), ends), float(np.clip(48 / np.sqrt(len(samples)), 2, 8))
    ax.plot(*broken_line(places[ends]).T, color=FAINT, linewidth=0.5)
    for rows, colour, mark in nodes:
        ax.plot(
            *places[rows].T, mark, color=colour, mec=MUTED, mew=0.5, ms=size * (0.9 if mark == "s" else 1)
        )
    ax.margins(0.04)
    return ax


def _by_outcome(scores: pd.DataFrame, facts: Mapping[str, Any]) -> tuple[list[_Nodes], list[Key]]:
    own = scores.assign(**{"class": scores["label"]}) if "label" in scores else scores
    groups = outcome_groups(response_of(own, facts)).each()
    return [(rows, colour, "o") for rows, _, colour in groups], [marker_key(*each[1:]) for each in groups]


def _by_call(scores: pd.DataFrame, facts: Mapping[str, Any]) -> tuple[list[_Nodes], list[Key]]:
    label, layers = scores["label"].to_numpy(str), facts["layers"]
    alone = scores[[f"call_{layer}" for layer in layers]].to_numpy(str)
    a_layer_wrong = ((alone != label[:, None]) & (alone != "none")).any(axis=1) & (len(layers) > 1)
    shades = np.select([scores["call"].to_numpy(str) != label, a_layer_wrong], [_WRONG, _RESCUED], _ALL_RIGHT)
    meanings = {_ALL_RIGHT: "called right", _WRONG: "called wrong"}
    if len(layers) > 1:
        meanings = {
            _ALL_RIGHT: "integration and every layer right",
            _RESCUED: "integration right, a layer wrong",
            _WRONG: "integration wrong",
        }
    names = group_names(facts["outcome"]["label"], facts["case"], facts["control"])
    keys = [marker_key(meaning, shade, mec=MUTED, mew=0.5) for shade, meaning in meanings.items()]
    keys += [
        marker_key(f"{shape}: {name}", "none", mark, mec=INK, mew=0.7)
        for name, (mark, shape) in zip(names, _MARKERS.values(), strict=True)
    ]
    nodes: list[_Nodes] = [
        (np.flatnonzero((shades == shade) & (label == side)), shade, mark)
        for shade in meanings
        for side, (mark, _) in _MARKERS.items()
    ]
    return nodes, keys


def _layout(n: int, ends: Ints) -> Floats:
    """Nodes x 2. Linked nodes fill the unit square, and the others stand in rows below it."""
    linked, renumbered = np.unique(ends, return_inverse=True)
    places = np.zeros((n, 2))
    if len(linked):
        places[linked] = _spring_layout(len(linked), renumbered.reshape(-1, 2))
    alone = np.setdiff1d(np.arange(n), linked)
    across = max(int(np.sqrt(n) * 3), 2)
    row, column = np.divmod(np.arange(len(alone)), across)
    places[alone] = np.column_stack([column / (across - 1), -0.08 - 1.3 * row / across])
    return places


def _spring_layout(n: int, ends: Ints) -> Floats:
    """Fruchterman and Reingold's forces, with a pull to the middle that keeps the components together."""
    joined = np.zeros((n, n), np.float32)
    joined[ends[:, 0], ends[:, 1]] = joined[ends[:, 1], ends[:, 0]] = 1
    places = (
        np.random.default_rng(0).normal(size=(n, 2)).astype(np.float32) * np.sqrt(n, dtype=np.float32) / 2
    )
    for reach in np.geomspace(np.sqrt(n) / 2, 0.03, _STEPS).tolist():
        x, y = places.T
        squared = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 + 1e-3
        push = 1 / squared - 0.6 * joined * np.sqrt(squared)
        np.fill_diagonal(push, 0)
        force = places * (push.sum(axis=1, keepdims=True) - 1) - push @ places
        places += force * np.minimum(1, reach / (np.linalg.norm(force, axis=1, keepdims=True) + 1e-9))
    scaled: Floats = (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)
    return scaled
