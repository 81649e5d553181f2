"""Each gene's association with the outcome in one layer, as a moderated t."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from pathlier.compiled import kernel
from pathlier.data.arrays import Floats, Ints
from pathlier.outliers.association import Association
from pathlier.outliers.measurements import MeasuredLayer
from pathlier.scores.grades import CohortSpread

PRIOR_FREEDOM = 3
"""How many samples' worth of the median gene's variance is added to each gene's own."""


@dataclass(frozen=True, eq=False)
class GeneStatistics:
    """A layer, ready to be compared with any residuals.

    Attributes:
        typical: The median gene's variance.
        profiles: Genes x specimens: adjusted, capped z-scores, scaled so that their product with residuals
            is a correlation, shrunk where a gene varies little.
    """

    layer: MeasuredLayer
    association: Association
    spread: CohortSpread
    typical: float
    profiles: Floats

    @classmethod
    def fit(
        cls, layer: MeasuredLayer, association: Association, values: Floats, typical: float | None = None
    ) -> Self:
        spread = CohortSpread.fit(values, layer.scale)
        profiles = association.adjusted(spread.standardised(values))
        squares, variance = np.einsum("gs,gs->g", profiles, profiles), spread.deviation**2
        varies = squares > 1e-6
        if typical is None:
            typical = (
                float(np.median(squares[varies] * variance[varies])) / association.freedom
                if varies.any()
                else 0
            )
        lengths = np.sqrt(squares + PRIOR_FREEDOM * typical / variance)
        profiles /= np.where(varies, lengths, np.inf).astype(np.float32)[:, None]
        return cls(layer, association, spread, typical, profiles)

    @property
    def freedom(self) -> int:
        return self.association.freedom - 1 + PRIOR_FREEDOM

    def t(self, target: int) -> Floats:
        """For each of the layer's genes, in the layer's own sign."""
        return to_t(self.profiles @ self.association.residuals(target), self.freedom)[:, 0]

    def t_without_own_patient(self, target: int, patients: Ints) -> Floats:
        """Genes x the layer's samples: each gene's t in the other patients."""
        association, residuals = self.association, self.association.residuals(target)[:, 0]
        owners = patients[association.samples[association.order[association.specimen_starts]]]
        is_own = csr_array(owners[:, None] == patients[association.samples])
        # Centring gave the other patients a share of each one's own part.
        own_residuals = is_own * (residuals * np.float32(1 + 1 / association.freedom))[:, None]
        left = np.ascontiguousarray(self.profiles @ own_residuals)
        np.subtract((self.profiles @ residuals)[:, None], left, out=left)
        return to_t(left, self.freedom)

    def on_all_genes(self, values: Floats, n_genes: int, otherwise: float = 0.0) -> Floats:
        """... x the analysis's genes, from ... x the layer's."""
        spread = np.full((*values.shape[:-1], n_genes), otherwise, values.dtype)
        spread[..., self.layer.view.genes] = values
        return spread


@kernel
def to_t(correlations: Floats, freedom: int) -> Floats:
    """Student's t in place of each correlation in a C-ordered array."""
    flat, scale, least = correlations.reshape(-1), np.float32(freedom), np.float32(1e-2)
    for index in range(len(flat)):
        value = flat[index]
        flat[index] = value * np.sqrt(scale / max(np.float32(1) - value * value, least))
    return correlations
