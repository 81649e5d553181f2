"""All that the pathway test takes from the layers, computed once."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from pathlier.data import Design
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.inference.permutations import distinct_permutations
from pathlier.io.cytobands import cytoband_codes
from pathlier.outliers.association import Association, exchange_blocks, outcome_residuals
from pathlier.outliers.gene_statistics import GeneStatistics
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.pathways import Pathways, limit_loci
from pathlier.parallel import single_threaded_blas
from pathlier.scores.sets import burden, outlier_load


class LayerProfiles(NamedTuple):
    """One layer. Its arrays span all the analysis's genes, with 0 outside the layer or the background.

    Attributes:
        membership, decoy_membership: Sets x genes, as `limit_loci` gives them for copy number.
        t: Targets x genes.
        hit_products: Targets x directions x genes: each gene's graded outliers times the residuals.
        hit_variances: Directions x genes: the variance of that product under permutations.
    """

    genes: GeneStatistics
    membership: csr_array
    decoy_membership: csr_array
    is_measured: Bools
    t: Floats
    hit_products: Floats
    hit_variances: Floats


@dataclass(frozen=True, eq=False)
class Profiles:
    """The tested sets in the samples that the test uses.

    Attributes:
        background: The genes that decoys are made of. No other is read.
        burden: Directions x sets x samples, less what is expected from the genes that a sample has.
        burden_weights: Directions x sets: what each set's standardised burden is multiplied by.
    """

    data: Measurements
    pathways: Pathways
    background: Ints
    association: Association
    layers: tuple[LayerProfiles, ...]
    burden: Floats
    burden_weights: Floats

    @classmethod
    def of(cls, data: Measurements, pathways: Pathways) -> Self:
        design, layers = data.design, []
        among = partial(Association.of, design, exchange_blocks(design), outcome_residuals(design))
        loads = np.zeros((2, 2, len(pathways.names), len(design)), np.float32)
        background = pathways.background()
        with single_threaded_blas():
            for whole in data.layers:
                layer = whole.take(np.isin(whole.view.genes, background))
                values = layer.view.values(np.float32)
                genes = GeneStatistics.fit(layer, among(layer.view.samples), values)
                profiles, load = _layer_profiles(genes, values, data, pathways)
                layers.append(profiles)
                loads[..., layer.view.samples] += load
        weights = _burden_weights(design, layers, loads[0])
        everyone = among(np.arange(len(design)))
        return cls(data, pathways, background, everyone, tuple(layers), _excess_burden(*loads), weights)

    @property
    def n_targets(self) -> int:
        return len(self.association.outcome)

    @property
    def tails(self) -> Bools:
        return np.array([layer.scale.tails for layer in self.data.layers])


def _layer_profiles(
    genes: GeneStatistics, values: Floats, data: Measurements, pathways: Pathways
) -> tuple[LayerProfiles, Floats]:
    scale, own, association = genes.layer.scale, genes.layer.view.genes, genes.association
    n_genes, targets = len(data.genes), range(len(association.outcome))
    membership = decoy_membership = pathways.membership
    if scale.kind == "copy_number":
        membership, decoy_membership = limit_loci(membership, cytoband_codes(data.genes))
    hits, is_missing = genes.spread.hits(values), np.isnan(values)
    load = outlier_load(hits, genes.spread.usual, scale.tails, is_missing, membership[:, own])

    residuals = np.hstack([association.residuals(target) for target in targets])
    products, variances = [], []
    for tail in hits:
        tail[is_missing] = np.nan
        adjusted = association.adjusted(tail)
        products.append(adjusted @ residuals)
        variances.append(np.einsum("gs,gs->g", adjusted, adjusted) / association.freedom)
    tails = scale.tails.astype(np.float32)
    arrays = (
        np.ones(len(own), bool),
        np.array([genes.t(target) for target in targets]),
        np.einsum("dk,kgt->tdg", tails, products),
        tails @ variances,
    )
    spread = (genes.on_all_genes(each, n_genes) for each in arrays)
    return LayerProfiles._make([genes, membership, decoy_membership, *spread]), load


def _burden_weights(design: Design, layers: list[LayerProfiles], loads: Floats) -> Floats:
    """More for sets that are rich in outliers, in designs of under about 22 samples a group.

    There even a perfect split has a modest z. The weights ignore the outcome, so the test stays exact.
    """
    average = np.zeros(loads.shape[:2])
    for layer in layers:
        usual = layer.genes.layer.scale.tails @ layer.genes.spread.usual.sum(axis=1)
        average += np.outer(
            usual / max(int(layer.is_measured.sum()), 1), layer.membership @ layer.is_measured
        )
    # A quantile, since outliers in the same few samples are just the smaller group of a shared shift.
    enrichment = (np.quantile(loads, 0.6, axis=2) + 0.5) / (average + 0.5)
    smallness = max(1 - math.log2(distinct_permutations(design)) / 40, 0)
    weights: Floats = np.maximum(enrichment, 1) ** (2 * smallness)
    return weights


def _excess_burden(observed: Floats, expected: Floats) -> Floats:
    """A sample with half of a set's genes escapes hits with the square root of a full sample's chance."""
    most = expected.max(axis=2, keepdims=True)
    coverage, spared = (expected + 1e-9) / (most + 1e-9), 1 - burden(observed, most)
    exponent = coverage / coverage.mean(axis=2, keepdims=True)
    excess: Floats = spared.mean(axis=2, keepdims=True) ** exponent - spared
    return excess
