"""The order in which a patient's calls deserve attention."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pathlier.io.cytobands import cytobands
from pathlier.patients.drugs import DrugTargets

_MUTATION_Z = 3.0
_TARGET_FACTOR = 2.0


def rank_calls(calls: pd.DataFrame, targets: DrugTargets, kinds: Mapping[str, str]) -> pd.DataFrame:
    """The calls with `cytoband rank strength n_layers targetable drugs`, by sample and then by rank.

    First come the genes that a drug suits or that several layers hit in one direction, then those whose
    layers disagree, and then the rest. Within each, the sum of a gene's z-scores decides. A target's
    counts double.
    """
    drugs = targets.for_calls(calls, kinds)
    samples, _ = pd.factorize(calls["sample"], sort=True)
    genes, names = pd.factorize(calls["gene"], sort=True)
    bands = np.array([band.removeprefix("chr") for band in cytobands(names)], object)
    _, first, hit = np.unique(samples * (len(calls) + 1) + genes, return_index=True, return_inverse=True)
    signs = np.select([calls["direction"] == "activation", calls["direction"] == "silencing"], [1.0, -1.0])
    sizes = (calls["z"].abs().fillna(_MUTATION_Z) + calls["cohort_share"].fillna(0)).to_numpy(float)

    n_layers, is_target = np.bincount(hit), np.bincount(hit, drugs != "") > 0
    n_opposed = np.minimum(np.bincount(hit, signs > 0), np.bincount(hit, signs < 0))
    tier = np.where(is_target | (n_layers - n_opposed > 1), 0, np.where(n_layers > 1, 1, 2))
    strength = np.abs(np.bincount(hit, signs * sizes)) + np.bincount(hit, (signs == 0) * sizes)
    strength = strength * np.where(is_target, _TARGET_FACTOR, 1)
    order = np.lexsort((-strength, tier, samples[first]))
    places = np.argsort(order)
    ranks = places - np.searchsorted(samples[first], samples[first]) + 1
    ranked = calls.assign(
        cytoband=bands[genes],
        rank=ranks[hit],
        strength=strength[hit],
        n_layers=n_layers[hit],
        targetable=drugs != "",
        drugs=drugs,
    )
    return ranked.take(np.argsort(places[hit], kind="stable")).reset_index(drop=True)
