"""Each pathway's score in each sample, and the outcome, packed for assets/score_plot.js."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pathlier.data.arrays import Floats
from pathlier.plots.groups import outcome_groups, thirds
from pathlier.plots.wording import capitalised, joined, printable, score_label
from pathlier.report.content import ReportContent
from pathlier.report.pathway_rows import PathwayRow
from pathlier.report.phrases import sentences

MOST_SCORES = 1_300_000  # about 1.2 MB of the page
_STEPS = 60
_MIDDLE = 128


class PackedScores(NamedTuple):
    """Scores as bytes.

    Attributes:
        codes: Each distinct score in turn. 0 is no score, and a code above `middle` is above the median.
        scales: For each pathway row, or None where it has no score: the `start` of its codes, one for
            every `stride`-th sample, and the `median`, `step` and `middle` that turn a code into a score.
    """

    codes: bytes
    scales: list[dict[str, Any] | None]


def outcome_data(content: ReportContent) -> dict[str, Any]:
    """Each sample's `group`, and its `time` and `event` or its `value` where the outcome has them."""
    samples, outcome = content.cohort.samples, content.cohort.outcome
    groups = outcome_groups(content.cohort.response())
    # A narrow map cuts the end of a name, so the word that differs comes first.
    names = groups.names
    if "value" in samples:
        names = [f"{name} {outcome['label']}" for name in thirds(samples["value"].to_numpy()).names]
    ignored = [*outcome["adjust"], *outcome["strata"]]
    return {
        "group": groups.codes.tolist(),
        "groups": [
            {"name": printable(name), "colour": colour}
            for name, colour in zip(names, groups.colours, strict=True)
        ],
        **{
            name: samples[name].astype(float).tolist()
            for name in ("time", "event", "value")
            if name in samples
        },
        "axis": printable(content.run["contrast"].get("time") or outcome["label"]),
        "caveat": sentences(
            bool(ignored) and f"Unlike the figures in the text, the picture ignores {joined(ignored)}."
        ),
    }


def packed_scores(content: ReportContent, rows: list[PathwayRow]) -> PackedScores:
    """A finding keeps every sample. Other rows keep as many as fit."""
    stride = math.ceil(len(rows) * len(content.cohort.samples) / MOST_SCORES)
    starts: dict[bytes, int] = {}
    packed = bytearray()
    scales: list[dict[str, Any] | None] = []
    for row, every in zip(rows, _scores(content, rows), strict=True):
        own_stride = 1 if row.is_finding else stride
        scores = every[::own_stride]
        known = scores[~np.isnan(scores)]
        if not len(known):
            scales.append(None)
            continue
        median, step = float(np.median(known)), float(np.ptp(known)) / _STEPS or 1e-6
        codes = np.nan_to_num(np.ceil((scores - median) / step) + _MIDDLE).astype(np.uint8).tobytes()
        if codes not in starts:
            starts[codes] = len(packed)
            packed += codes
        scale = {"median": float(f"{median:.4g}"), "step": float(f"{step:.4g}"), "middle": _MIDDLE}
        scales.append(
            {
                "start": starts[codes],
                "stride": own_stride,
                "name": capitalised(score_label(row.direction)),
                **scale,
            }
        )
    return PackedScores(bytes(packed), scales)


def _scores(content: ReportContent, rows: list[PathwayRow]) -> Floats:
    """Rows x the study's samples: the score behind each row's effect, or else the pathway's overall score."""
    samples, outliers = pd.Index(content.cohort.samples["sample"]), content.outliers
    scores = np.full((len(rows), len(samples)), np.nan)
    if outliers is not None and outliers.row_scores:
        tested = np.flatnonzero([bool(row.direction) for row in rows])
        stored = outliers.row_scores["scores"][[rows[place].position for place in tested]]
        scores[np.ix_(tested, samples.get_indexer(pd.Index(outliers.samples["sample"])))] = stored
    elif outliers is None and content.scores is not None:
        scores = (
            content.scores.table.reindex(samples, columns=[row.pathway for row in rows]).to_numpy(float).T
        )
    return scores
