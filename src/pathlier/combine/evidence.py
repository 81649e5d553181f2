"""Reducing a cohort to the summary statistics that a combined analysis needs."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from pathlier.combine.result import STATISTICS, Evidence
from pathlier.data import Cohort, Contrast, Design, GeneSets, Layer, LayerView
from pathlier.data.arrays import Floats
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.data.layer import name_key
from pathlier.data.outcomes.base import Target, crossed
from pathlier.data.selection import patient_ids
from pathlier.scores.grades import CohortSpread
from pathlier.scores.scale import LayerScale, Pointing
from pathlier.scores.sets import burden, mean_over_layers, mean_shift, outlier_load

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_DISTINCTIVE_VALUES = 50


class _LayerEvidence(NamedTuple):
    """`parts` is statistics x targets x the cohort's genes, NaN where the layer has no use of the gene."""

    shift: Floats
    load: Floats
    parts: Floats


def summarise_evidence(
    cohort: Cohort,
    design: Design,
    gene_sets: GeneSets,
    directions: Mapping[str, Pointing] | None = None,
) -> Evidence:
    """`directions` holds the layers that the user has told to move another way under activation."""
    membership = gene_sets.membership(cohort.genes)
    views = [LayerView.of(cohort.layers[name], design, cohort.genes) for name in sorted(design.layers)]
    layers = [_layer_evidence(view, design, membership, directions or {}) for view in views]
    shift = mean_over_layers(np.array([each.shift for each in layers]), np.ones(len(layers)))
    burdens = np.where(np.isnan(shift), np.nan, burden(*np.sum([each.load for each in layers], axis=0)))
    parts = np.array([each.parts for each in layers])
    is_tested = membership @ ~np.isnan(parts[:, 0, 0]).all(axis=0) >= MIN_SET_SIZE
    targets, outcome = design.response.targets, design.outcome
    scores = np.array([shift, *burdens])[:, is_tested]
    effects = np.hstack([_effects(each, design, scores) for each in targets])
    names = pd.Index(list(gene_sets))[is_tested]
    rows = pd.MultiIndex.from_product(
        [range(len(targets)), STATISTICS, names], names=["target", "statistic", "pathway"]
    )
    groups = {}
    if isinstance(outcome, Contrast):
        control = "" if outcome.within else design.control_name
        groups = {"case": ", ".join(outcome.case), "control": control, "within": f"{outcome.within or ''}"}
    return Evidence(
        effects=rows.to_frame(index=False).assign(effect=effects[0], standard_error=effects[1]),
        genes=_genes_table(cohort.genes, parts, [view.layer.kind == "copy_number" for view in views]),
        members=pd.DataFrame(
            [(name, gene) for name in gene_sets for gene in gene_sets[name]], columns=["pathway", "gene"]
        ),
        fingerprints=_fingerprints(cohort, design, views),
        facts={
            "outcome": design.facts(),
            "unit": targets[0].effect_unit,
            "groups": groups,
            "layers": list(design.layers),
        },
    )


def _effects(target: Target, design: Design, scores: Floats) -> Floats:
    """(Effect, standard error) x rows, from `STATISTICS` x sets x samples."""
    # A burden rises with the number of layers that a sample has, so only like samples are compared.
    alike = crossed(design.strata, design.layer_patterns())
    return np.hstack(
        [
            target.standard_effects(own, design.covariates, strata, design.patients)
            for own, strata in zip(scores, (design.strata, alike, alike), strict=True)
        ]
    )


def _layer_evidence(
    view: LayerView, design: Design, membership: csr_array, directions: Mapping[str, Pointing]
) -> _LayerEvidence:
    layer, sets = view.layer, membership[:, view.genes]
    own = Layer(
        layer.name, view.padded(np.float32), view.features, design.samples, layer.kind, unit=layer.unit
    )
    scale = LayerScale.fit(own, direction=directions.get(layer.name))
    values = scale.apply(own.values)
    spread, is_missing = CohortSpread.fit(values, scale), np.isnan(values)
    z, hits = spread.standardised(values) * scale.sign, spread.hits(values)

    residuals = design.residuals.T.astype(np.float32)
    residuals /= np.maximum(residuals.std(axis=0), 1e-9)
    counts = np.maximum(np.count_nonzero(~is_missing, axis=1), 1)[:, None]
    measured_sums = ~is_missing @ residuals
    # Centred among the samples that have the gene, so that who lacks it is no evidence.
    shift, high, low = (
        (each @ residuals - each.sum(axis=1, keepdims=True) / counts * measured_sums).T
        for each in (np.nan_to_num(z), *hits)
    )
    parts = np.full((len(STATISTICS), len(shift), membership.shape[1]), np.nan)
    own_parts = [shift / np.sqrt(counts.T), *np.tensordot(scale.tails, [high, low], 1)]
    parts[..., view.genes] = np.where(np.isfinite(spread.deviation), own_parts, np.nan)
    return _LayerEvidence(
        mean_shift(z, sets), outlier_load(hits, spread.usual, scale.tails, is_missing, sets), parts
    )


def _genes_table(genes: pd.Index, parts: Floats, is_copy_number: list[bool]) -> pd.DataFrame:
    """Copy number stays apart, because neighbouring genes share it."""
    tables = []
    for flag in sorted(set(is_copy_number)):
        own = parts[np.equal(is_copy_number, flag)]
        for target in range(own.shape[2]):
            has_gene = np.flatnonzero(~np.isnan(own[:, 0, target]).all(axis=0))
            sums = dict(
                zip(STATISTICS, np.nansum(own[:, :, target], axis=0)[:, has_gene].round(3), strict=True)
            )
            tables.append(
                pd.DataFrame({"target": target, "gene": genes[has_gene], "copy_number": flag} | sums)
            )
    return pd.concat(tables, ignore_index=True)


def _fingerprints(cohort: Cohort, design: Design, views: list[LayerView]) -> pd.DataFrame:
    names = {*design.samples, *patient_ids(cohort, design.outcome).loc[design.samples]}
    texts = [("id", name_key(name).encode()) for name in names]
    for view in views:
        profiles = view.take(slice(1000)).values(np.float32).T
        texts += [
            ("values", each.tobytes()) for each in profiles if len(np.unique(each)) >= _DISTINCTIVE_VALUES
        ]
    digests = {(kind, blake2b(text, digest_size=10).hexdigest()) for kind, text in texts}
    return pd.DataFrame(sorted(digests), columns=["of", "digest"])
