"""The clinician's question: what do the molecular data add to the covariates?"""

import numpy as np

from pathlier.data.arrays import Array, Floats
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.intervals import concordance_limits, corrected_limits
from pathlier.graph.scoring import with_limits


def covariate_figures(inputs: GraphInputs, molecular: Floats) -> dict[str, Array]:
    """The concordance of the covariates alone and with the held-out `molecular` scores, and the difference.

    Both models are the outcome's own regression, fitted on each split's training patients.
    """
    design, labels = inputs.design, inputs.labels
    alone, together, unchecked = np.zeros((3, *molecular.shape))
    rows = ((target, split.train) for target in design.response.targets for split in inputs.splits.scored)
    for row, (target, train) in enumerate(rows):
        trained, strata = target.take(train), design.strata[train]
        predictors = np.column_stack([design.covariates, molecular[row] / (molecular[row].std() or 1)])
        alone[row] = design.covariates @ trained.coefficients(design.covariates[train], strata)
        weights = trained.coefficients(predictors[train], strata)
        unchecked[row] = predictors @ weights
        # The scores were built to rise with the outcome, so a negative weight can only be noise.
        together[row] = unchecked[row] if weights[-1] > 0 else alone[row]
    columns: dict[str, Array] = {}
    tallies = {"covariates": labels.tally(alone), "with_covariates": labels.tally(together)}
    for name, tally in tallies.items():
        errors = np.linalg.norm(tally.pooled().influence(design.patients), axis=1)
        limits = concordance_limits(tally.concordance, errors, inputs.resampling)
        columns |= with_limits(f"{design.response.measure}_{name}", limits[:, None])
    # Splits that drop the scores all add exactly 0, which must not pass for certainty.
    leads = np.array([tallies["with_covariates"].concordance, labels.tally(unchecked).concordance])
    means, lows, _ = corrected_limits(leads - tallies["covariates"].concordance, inputs.resampling)
    added, margin = means[:1], (means - lows).max(axis=0)
    return columns | with_limits("added", [added, added - margin, added + margin])
