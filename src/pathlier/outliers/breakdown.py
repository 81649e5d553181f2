"""What each row is made of: a score for every sample, and the parts of its layers and genes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.data.outcomes.regression import centred
from pathlier.outliers.calibrated import PathwayTest
from pathlier.outliers.hit_rates import hit_loads
from pathlier.outliers.hits import Hits
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.profiles import LayerProfiles, Profiles
from pathlier.outliers.ranking import Verdicts
from pathlier.outliers.statistics import DIRECTION, EVIDENCE, FAR, by_layer, toward
from pathlier.scores.sets import mean_shift


class Breakdown(NamedTuple):
    """One target's rows.

    Attributes:
        scores: Directions x sets x samples. High is more of the row's direction. NaN if not measured.
        shares: Directions x sets x layers: how much of the evidence each layer gives.
        gene_parts: Directions x the entries of the sets' membership.
    """

    scores: Floats
    shares: Floats
    gene_parts: Floats


def from_calls(data: Measurements, membership: csr_array, hits: Hits) -> Iterator[Breakdown]:
    """Rows as the published test sees them: the score is the number of calls in the set."""
    design, shape = data.design, (2, len(data.layers), len(data.genes))
    loads = hit_loads(data, membership, hits).sum(axis=0).reshape(-1, len(design))
    # Samples are compared with those that have the same layers, since more layers mean more calls.
    scores = centred(loads.T, design.layer_patterns()).T.reshape(2, -1, len(design))
    cells = np.ravel_multi_index((hits.direction, hits.layer, hits.gene), shape)
    for is_case in data.cases:
        contrasts = np.zeros((len(data.layers), len(design)))
        for contrast, layer in zip(contrasts, data.layers, strict=True):
            own = layer.view.samples
            contrast[own] = centred(is_case[own, None].astype(float), design.strata[own])[:, 0]
        parts = np.bincount(cells, contrasts[hits.layer, hits.sample], np.prod(shape)).reshape(shape)
        shares = _shares(np.array([membership @ each.T for each in parts.astype(float)]))
        yield Breakdown(scores, shares, parts.sum(axis=1)[:, membership.indices].astype(float))


def from_test(
    profiles: Profiles, test: PathwayTest, verdicts: Verdicts, effects: Floats
) -> Iterator[Breakdown]:
    """Rows as the statistics that speak for them see them. `effects` is targets x layers x genes."""
    membership = profiles.pathways.membership
    sets, genes = np.repeat(np.arange(membership.shape[0]), profiles.pathways.sizes), membership.indices
    for target, statistic in enumerate(verdicts.statistic):
        weights = _layer_strengths(profiles, test.parts[target], verdicts.part_excess[target], target)
        shares = _shares(weights[statistic, np.arange(statistic.shape[1])])
        is_burden = EVIDENCE[statistic] == "burden"
        scores, weight_totals = np.zeros((2, *statistic.shape, len(profiles.data.design)), np.float32)
        gene_parts, balance = np.zeros((2, len(statistic), len(genes)))
        for index, layer in enumerate(profiles.layers):
            share, tails, samples = shares[..., index], profiles.tails[index], layer.genes.layer.view.samples
            score = _layer_scores(
                layer, target, np.where(share > 0, statistic, -1), profiles.data.design.patients
            )
            weight = np.where(np.isnan(score), 0, np.sqrt(share, dtype=np.float32)[..., None])
            scores[..., samples] += weight * np.nan_to_num(score)
            weight_totals[..., samples] += weight

            moved, change = (
                _each_way(each, tails)[:, genes] for each in (layer.t[target], effects[target, index])
            )
            deviation = layer.genes.on_all_genes(layer.genes.spread.deviation, membership.shape[1], np.inf)
            products = np.vstack([layer.hit_products[target][:, genes], moved[2:]])
            # Where no gene has an outlier, the little of `moved` still names those that go the row's way.
            parts = np.where(is_burden[:, sets], products.clip(0) + 1e-6 * moved, share[:, sets] * moved)
            gene_parts += np.where(change > 0, parts, np.minimum(parts, 0))
            balance += share[:, sets] * change / deviation[genes]
        scores /= np.where(weight_totals > 0, weight_totals, np.nan)
        scores[:2][is_burden[:2]] = profiles.burden[is_burden[:2]]
        yield Breakdown(scores, shares, np.where(balance > 0, gene_parts, 0))


def _layer_scores(layer: LayerProfiles, target: int, statistic: Ints, patients: Ints) -> Floats:
    """Directions x sets x the layer's samples, standardised. NaN where `statistic` is none or a burden.

    Where the outcome decides which genes count and which way, a patient's score takes that from the other
    patients, so that it cannot fit her own outcome.
    """
    genes, view = layer.genes, layer.genes.layer.view
    z, t = genes.spread.standardised(view.values(np.float32)), genes.t_without_own_patient(target, patients)
    scores = np.full((*statistic.shape, len(view.samples)), np.nan, np.float32)
    terms = np.empty_like(z)
    for number in np.unique(statistic[statistic >= 2]):
        direction, sets = np.nonzero(statistic == number)
        membership, (high, low) = (
            layer.membership[sets][:, view.genes],
            genes.layer.scale.tails[DIRECTION[number] % 2],
        )
        if EVIDENCE[number] == "shift":
            rises = membership @ layer.t[target, view.genes] >= 0
            score = np.where(high & (rises | ~low), 1, -1)[:, None] * mean_shift(z, membership)
        elif EVIDENCE[number] == "genes":
            np.clip(t, -FAR if low else -np.inf, FAR if high else np.inf, out=terms)
            np.subtract(t, terms, out=terms)
            score = mean_shift(np.multiply(terms, z, out=terms), membership)
        else:
            score = mean_shift(np.multiply(t, z, out=terms), membership)
        scores[direction, sets] = standardised(score)
    return scores


def standardised(scores: Floats) -> Floats:
    """Each row with mean 0 and standard deviation 1, or all 0. NaN stays."""
    is_known = ~np.isnan(scores)
    counts = np.maximum(is_known.sum(axis=-1, keepdims=True), 1).astype(np.float32)
    deviations = scores - np.sum(scores, axis=-1, where=is_known, keepdims=True) / counts
    spread = np.sqrt(np.sum(deviations**2, axis=-1, where=is_known, keepdims=True) / counts)
    standard: Floats = deviations / np.where(spread > 1e-6, spread, np.inf)
    return standard


def _layer_strengths(profiles: Profiles, parts: Floats, excess: Floats, target: int) -> Floats:
    """Statistics x sets x layers. A layer gives as much as it beats both permutations and random genes by."""
    strengths = np.full((len(EVIDENCE), parts.shape[1], len(profiles.layers)), -np.inf)
    oriented = [by_layer(each, profiles.tails) for each in (parts, excess)]
    for index, layer in enumerate(profiles.layers):
        strengths[:2, :, index] = (layer.membership @ layer.hit_products[target].T).T
        for number, (z, beyond) in enumerate(zip(*oriented, strict=True), start=2):
            if (own_z := z[index]) is not None and (own_excess := beyond[index]) is not None:
                least = np.minimum(own_z, own_excess)
                strengths[number, :, index] = least * np.abs(least)
        strengths[:, layer.membership @ layer.is_measured == 0, index] = -np.inf
    return strengths


def _shares(strengths: Floats) -> Floats:
    """The positive strengths as shares of their sum over the last axis. If none is, the best takes all."""
    is_best = np.arange(strengths.shape[-1]) == strengths.argmax(axis=-1)[..., None]
    positive = np.maximum(strengths, 0) + 1e-12 * is_best
    shares: Floats = positive / positive.sum(axis=-1, keepdims=True)
    return shares


def _each_way(change: Floats, tails: Bools) -> Floats:
    """Directions x genes: how far a signed change goes in each of the three."""
    change = np.nan_to_num(change)
    ways = (toward(change, -change, own) for own in tails)
    return np.array([*(0 * change if each is None else each for each in ways), np.abs(change)])
