"""The drug targets that are hit in each pathway."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pathlier.data.arrays import Bools
from pathlier.outliers.hits import Hits, count_hits
from pathlier.outliers.measurements import Measurements
from pathlier.outliers.result import DIRECTIONS
from pathlier.patients.drugs import DrugTargets


def is_targetable(calls: pd.DataFrame, data: Measurements, drugs: DrugTargets) -> Bools:
    kinds = {layer.scale.name: layer.scale.kind for layer in data.layers}
    return (drugs.for_calls(calls, kinds) != "").to_numpy()


def targets_hit(
    membership: csr_array, hits: Hits, data: Measurements, drugs: DrugTargets, n_directions: int
) -> list[str]:
    """For each target, direction and set, the genes with a call that a drug suits, most often hit first."""
    if not len(drugs.table):
        return [""] * (len(data.cases) * n_directions * membership.shape[0])
    hits = hits.take(data.genes.isin(drugs.genes)[hits.gene])
    labels = {"gene": data.genes, "layer": pd.Index(data.layer_names), "direction": pd.Index(DIRECTIONS)}
    calls = pd.DataFrame(
        {name: labels[name][getattr(hits, name)] for name in labels} | {"sample": hits.sample}
    )
    hits = hits.take(is_targetable(calls, data, drugs))
    names, listed = np.array(data.genes, object), []
    for target in range(len(data.cases)):
        counts = count_hits(hits, data, once_per_patient=True, target=target)
        for hit in [*counts, counts.sum(axis=0)][:n_directions]:
            for members in np.split(membership.indices, membership.indptr[1:-1]):
                genes = members[hit[members] > 0]
                listed.append(", ".join(names[genes[np.argsort(-hit[genes], kind="stable")]]))
    return listed
