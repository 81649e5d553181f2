"""Pathway scores as a scikit-learn transformer."""

import warnings
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pathlier.data import GeneSets, GeneSetsLike, Layer
from pathlier.data.arrays import Array, Floats
from pathlier.data.gene_sets import MIN_SET_SIZE
from pathlier.errors import InputError, listing, suggestion
from pathlier.prepare.depth import MIN_GENES
from pathlier.prepare.scales import SCALES, detect_scale
from pathlier.scores.pathways import LayerScorer, LayerScores, overall_burden
from pathlier.scores.platform import PlatformRange
from pathlier.scores.scale import LayerScale
from pathlier.scores.scoring import DIRECTIONS

_CHECKS = {"dtype": np.float32, "ensure_all_finite": "allow-nan"}


class PathwayScorer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns samples x genes of one layer into samples x pathways, against the samples that it was fitted on.

    A sample scores the same alone as in any batch. A DataFrame gives a DataFrame, and its genes are matched
    by name: one that it lacks counts as not measured. The columns of an array are called x0, x1 and so on.

    Args:
        gene_sets: A set is scored if five of its genes are measured, or all of a smaller set's. By default,
            all the columns are one set.
        layer: The kind of values: log2 "expression" or "protein", beta values of "methylation",
            "copy_number" or "mutation".
        output: The layer's "score", or the burden of outliers in the direction "activation" or "silencing".

    Attributes:
        pathways_: The names of the sets that are scored.
    """

    def __init__(
        self,
        gene_sets: GeneSetsLike | None = None,
        *,
        layer: str = "expression",
        output: Literal["score", "activation", "silencing"] = "score",
    ) -> None:
        self.gene_sets = gene_sets
        self.layer = layer
        self.output = output

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Freeze X (samples x genes) as the reference. y is ignored."""
        self._fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats | pd.DataFrame:
        return self._table(self._fit(X), X)

    def transform(self, X: ArrayLike) -> Floats | pd.DataFrame:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            X = self._aligned(X)
        values = np.ascontiguousarray(validate_data(self, X, reset=False, **_CHECKS).T)
        evidence = list(filter(None, self.platform_.evidence(values))) if self.platform_ else []
        if evidence:
            warnings.warn(
                f"{len(evidence):,} of {values.shape[1]:,} samples seem to be on another scale or "
                f"platform than those of fit, so their scores do not compare with the others. The first: "
                f"{evidence[0]}.",
                stacklevel=3,
            )
        return self._table(self.scorer_.score(self.scorer_.scale.apply(values)), X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        check_is_fitted(self)
        if input_features is not None:
            given = np.asarray(input_features, object)
            if not np.array_equal(given, getattr(self, "feature_names_in_", given)):
                raise InputError("input_features is not equal to feature_names_in_.")
            if len(given) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}.")
        return np.array(self.pathways_, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, X: ArrayLike) -> LayerScores:
        if self.output not in (known := ("score", *DIRECTIONS)):
            raise InputError(f"There is no output {self.output!r}. {suggestion(self.output, known)}")
        values = np.ascontiguousarray(validate_data(self, X, ensure_min_samples=2, **_CHECKS).T)
        genes = pd.Index(getattr(self, "feature_names_in_", [f"x{place}" for place in range(len(values))]))
        layer = Layer(self.layer, values, genes, pd.RangeIndex(values.shape[1]))
        if len(genes) >= MIN_GENES and SCALES[found := detect_scale(values, layer.kind) or "as_is"].convert:
            raise InputError(
                f"X seems to be {layer.kind} on the scale {found!r}. Give log2 values, or beta values for "
                "methylation. read_cohort converts them."
            )
        sets = GeneSets.of({"all": genes} if self.gene_sets is None else self.gene_sets)
        membership = sets.membership(genes, to_test=False)
        needed = np.clip([len(members) for members in sets.values()], 1, min(MIN_SET_SIZE, len(genes)))
        kept = np.flatnonzero(np.diff(membership.indptr) >= needed)
        if not len(kept):
            raise InputError(
                f"No gene set has enough genes among the columns of X, such as {listing(genes[:3])}. Give a "
                "DataFrame with samples in rows, and the sets' gene names as its columns."
            )
        scale = LayerScale.fit(layer)
        self.pathways_ = pd.Index(list(sets))[kept].tolist()
        self.scorer_, scores = LayerScorer.fit(scale, scale.apply(values), membership[kept])
        self.platform_ = PlatformRange.fit(values, scale) if len(genes) >= MIN_GENES else None
        return scores

    def _aligned(self, X: pd.DataFrame) -> pd.DataFrame:
        genes = self.scorer_.scale.genes
        if X.columns.has_duplicates:
            raise InputError(
                f"X repeats genes: {listing(X.columns[X.columns.duplicated()])}. Give each once."
            )
        if 2 * len(lacking := genes.difference(X.columns)) > len(genes):
            raise InputError(
                f"X lacks {len(lacking):,} of the {len(genes):,} genes of fit, such as "
                f"{listing(lacking[:3])}. Put samples in rows, and fit on the genes that both have."
            )
        return X.reindex(columns=genes)

    def _table(self, scores: LayerScores, X: ArrayLike) -> Floats | pd.DataFrame:
        chosen = (
            scores.score
            if self.output == "score"
            else overall_burden([scores])[DIRECTIONS.index(self.output)]
        )
        table = chosen.T.astype(np.float64)
        return pd.DataFrame(table, X.index, self.pathways_) if isinstance(X, pd.DataFrame) else table
