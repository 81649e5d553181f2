"""Whether a pathway predicts better than random genes.

Every random set copies some pathway's size and layer coverage, and serves all pathways of like size. What
is left of the difference in size is taken out by regression.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, logit

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.graph.inputs import GraphInputs, batches
from pathlier.graph.labels import mean_over_splits
from pathlier.graph.permuted import BINS, histogram
from pathlier.inference.adjustment import null_p
from pathlier.inference.random_sets import RandomSets, compositions, gene_classes
from pathlier.parallel import Jobs, run_chunks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Sets are of like size if, in every layer, their gene counts plus the padding are within this ratio.
_LIKE_RATIO = 1.6
_PADDING = 3


@dataclass(frozen=True)
class RandomSetTest:
    """An entry per pathway: its random sets' mean AUC and histogram, and its p-value among them."""

    mean: Floats
    p_value: Floats
    histograms: Ints


def random_set_test(
    inputs: GraphInputs, membership: csr_array, aucs: Floats, count: int, seed: int, jobs: Jobs
) -> RandomSetTest:
    """Compare each row of `membership`, whose AUCs are `aucs`, with at least `count` random sets."""
    figures, histograms = np.full((2, len(aucs)), np.nan), np.zeros((len(aucs), BINS), np.intp)
    if not count:
        return RandomSetTest(figures[0], figures[1], histograms)
    classes = gene_classes(inputs.coverage)
    kinds, first, kind_of = np.unique(
        compositions(membership, classes), axis=0, return_index=True, return_inverse=True
    )
    sizes = membership[first] @ inputs.coverage.T.astype(np.float32)
    places = np.where(sizes >= inputs.options.min_layer_genes, np.log(sizes + _PADDING), -1.0)
    copied = _share_out(places, count)
    random_sets = RandomSets(classes, kinds, len(copied), seed)
    drawn = [random_sets.matched(draw, kinds[kind]) for draw, kind in enumerate(copied)]
    chunks = batches(drawn, inputs.seconds(len(inputs.labels)) / 2)
    random_aucs = np.hstack(run_chunks(_mean_aucs, inputs, chunks, jobs=jobs, label="Random gene sets"))
    for kind, place in enumerate(places):
        offsets, members = places[copied] - place, kind_of.ravel() == kind
        alike = _are_alike(offsets)
        null = _at_own_size(random_aucs[alike], offsets[alike])
        figures[0, members], figures[1, members] = null.mean(), null_p(aucs[members], null)
        histograms[members] = histogram(null)
    return RandomSetTest(figures[0], figures[1], histograms)


def _are_alike(offsets: Floats) -> Bools:
    alike: Bools = np.abs(offsets).max(axis=1) <= np.log(_LIKE_RATIO)
    return alike


def _share_out(places: Floats, count: int) -> Ints:
    """Which kind of pathway each random set copies, so that every kind has `count` sets of like size."""
    alike = np.array([_are_alike(places - place) for place in places])
    lacking, copied = np.full(len(places), count), []
    while lacking.max() > 0:
        # The neediest kind is served by whichever of its neighbours serves most of the need around it.
        neighbours = np.flatnonzero(alike[lacking.argmax()])
        kind = neighbours[(alike[neighbours] @ lacking.astype(np.float32)).argmax()]
        draws = min(lacking.max(), max(count // 20, 1))
        lacking = np.maximum(lacking - draws * alike[kind], 0)
        copied += [kind] * draws
    return np.array(copied)


def _at_own_size(aucs: Floats, offsets: Floats) -> Floats:
    """Move AUCs along their trend in size, on the logit scale, to offset 0. A perfect AUC stays perfect."""
    logits, centred = logit(aucs.clip(0.002, 0.998)), offsets - offsets.mean(axis=0)
    # The ridge leaves alone any direction in which the sizes hardly vary.
    trend = np.linalg.solve(centred.T @ centred + np.eye(offsets.shape[1]), centred.T @ logits)
    moved: Floats = aucs + expit(logits - offsets @ trend) - expit(logits)
    return np.where(aucs < 1, moved.clip(0, 1), 1.0)


def _mean_aucs(inputs: GraphInputs, gene_sets: Sequence[Ints]) -> Floats:
    labels = inputs.labels
    aucs = [labels.aucs(inputs.graphs(genes).fit(labels).scores) for genes in gene_sets]
    return mean_over_splits(np.array(aucs))
