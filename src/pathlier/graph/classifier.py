"""Graph learning as a scikit-learn estimator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from pathlier.data import Design, Preset
from pathlier.data.arrays import Array, Bools, Floats
from pathlier.errors import InputError
from pathlier.graph.calls import Caller
from pathlier.graph.labels import SplitLabels
from pathlier.graph.options import GraphOptions
from pathlier.graph.profiles import GeneScale, Profiles
from pathlier.graph.propagation import PathwayGraphs
from pathlier.inference.splits import Split
from pathlier.parallel import single_threaded_blas, slices


class GraphClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Two classes, by spreading labels over one graph of samples for each layer.

    Args:
        layers: The layer of each column of X. By default all columns are one layer.
        preset: "paper" is the method of Dellinger et al. as published.
        similarity, standardise, cutoff, sigma2, neighbours, weights, c: As in `GraphOptions`. None is the
            preset's value.

    Attributes:
        classes_: The two classes. The second is the case.
        transduction_, transduction_scores_: The call and the score of each `unlabelled` sample.
        weights_: Each layer's weight.
        similarity_, c_: The similarity and the total weight, as given or as chosen.
    """

    def __init__(
        self,
        layers: Sequence[str] | None = None,
        *,
        preset: Preset = "default",
        similarity: str | None = None,
        standardise: bool | None = None,
        cutoff: float | None = None,
        sigma2: float | str | None = None,
        neighbours: float | None = None,
        weights: str | None = None,
        c: float | str | None = None,
    ) -> None:
        self.layers = layers
        self.preset = preset
        self.similarity = similarity
        self.standardise = standardise
        self.cutoff = cutoff
        self.sigma2 = sigma2
        self.neighbours = neighbours
        self.weights = weights
        self.c = c

    def fit(
        self, X: ArrayLike, y: ArrayLike, unlabelled: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Fit on X (samples x features, NaN where missing) and its classes y.

        Args:
            unlabelled: More samples, which join the graphs and are called in `transduction_`. They are
                given apart because no value of y could mark them: the paper uses -1 for a class.
            groups: The patient of each row of X. Its samples are held out together when the threshold
                and any "auto" setting are chosen.
        """
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        if type_of_target(labels) != "binary":
            raise InputError("Only binary classification is supported. Give y two classes.")
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class. Give it two.")
        if unlabelled is not None:
            values = np.vstack([values, self._checked(unlabelled)])
        settings = {name: value for name, value in self.get_params().items() if name != "layers"}
        self._options = GraphOptions.resolve(**settings, min_layer_genes=1)
        with single_threaded_blas():
            self._spread_labels(values, codes, groups)
        self.transduction_ = self._classes_of(self.transduction_scores_)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each new sample's score, less the threshold: positive for the case.

        A sample is joined to the fitted graphs alone, and takes the score that its own equation of
        (I + sum(a_k L_k)) f = y gives with every fitted score held fixed.
        """
        check_is_fitted(self)
        values = self._checked(X)
        return np.concatenate([self._score_new(values[rows]) for rows in slices(len(values), 1024)])

    def predict(self, X: ArrayLike) -> Array:
        return self._classes_of(self.decision_function(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Samples x `classes_`: each class's probability, supposing that both are equally common.

        It is a logistic curve through the threshold, fitted to the training patients' held-out scores.
        """
        chances = expit(self.decision_function(X) * self._slope)
        return np.column_stack([1 - chances, chances])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, samples: ArrayLike) -> Floats:
        values: Floats = validate_data(
            self, samples, reset=False, dtype=np.float64, ensure_all_finite="allow-nan"
        )
        return values

    def _spread_labels(self, values: Floats, codes: Array, groups: ArrayLike | None) -> None:
        names = np.array(["values"] * values.shape[1] if self.layers is None else self.layers)
        if names.shape != values.shape[1:]:
            raise InputError(
                f"layers has {names.size} names for {values.shape[1]} columns. Name each column's layer."
            )
        self._scale = GeneScale.of(values.T)
        usable = self._scale.usable(self._options)
        columns = {str(name): np.flatnonzero(usable & (names == name)) for name in np.unique(names)}
        self._columns = {name: own for name, own in columns.items() if len(own)}
        if not self._columns:
            raise InputError("No column of X varies. Give features that differ between samples.")
        profiles, labelled = self._profiles(values), len(codes)
        design = replace(
            Design.independent(np.pad(codes == 1, (0, len(values) - labelled))),
            patients=_patient_codes(groups, labelled, len(values)),
            layers=tuple(self._columns),
            measured=np.array([each.present for each in profiles]),
        )
        split = Split(np.arange(labelled), np.arange(labelled, len(values)))
        gaps = design.measured[~design.measured.all(axis=1)].T.astype(np.float64)
        labels = SplitLabels(design, [split], self._options, gaps)
        graphs = PathwayGraphs(profiles, self._options)
        fit = graphs.fit(labels, hold_out=True)
        self.similarity_, self.c_, fused = fit.settings[fit.chosen[0]]
        self.weights_ = dict.fromkeys(columns, 0.0) | dict(
            zip(self._columns, fit.weights[0].tolist(), strict=True)
        )
        self._networks = {design.layers[k]: graphs.network(self.similarity_, k) for k in fused}
        self._scores = fit.scores[0].astype(np.float64)
        threshold, side = Caller(labels, design.is_case, self._options).decision(fit.for_calls(self._options))
        self._threshold, self._side = float(threshold[0]), float(side[0])
        self._slope = _platt_slope((fit.held_out[0, :labelled] - self._threshold) * self._side, codes == 1)
        self.transduction_scores_ = (self._scores[labelled:] - self._threshold) * self._side

    def _profiles(self, values: Floats) -> list[Profiles]:
        return [self._scale.take(own).apply(values.T[own], self._options) for own in self._columns.values()]

    def _score_new(self, values: Floats) -> Floats:
        pull, stiffness = np.zeros(len(values)), np.ones(len(values))
        for name, profiles in zip(self._columns, self._profiles(values), strict=True):
            if name in self._networks:
                edges, diagonal = self._networks[name].links(profiles)
                pull += self.weights_[name] * (edges @ self._scores)
                stiffness += self.weights_[name] * diagonal
        return (pull / stiffness - self._threshold) * self._side

    def _classes_of(self, decisions: Floats) -> Array:
        classes: Array = self.classes_[(decisions >= 0).astype(np.intp)]
        return classes


def _platt_slope(decisions: Floats, is_case: Bools) -> float:
    """Platt's targets fall short of 0 and 1, which keeps the slope finite where the classes separate."""
    spread = float(np.sqrt(np.mean(decisions**2))) or 1.0
    sizes = np.where(is_case, is_case.sum(), (~is_case).sum())
    leads = np.where(is_case, decisions, -decisions).astype(np.float64) / spread

    def loss(slope: float) -> float:
        return float(((np.logaddexp(0, -slope * leads) + slope * leads / (sizes + 2)) / sizes).sum())

    return float(minimize_scalar(loss, bounds=(1e-3, 100), method="bounded").x) / spread


def _patient_codes(groups: ArrayLike | None, labelled: int, total: int) -> Array:
    """Each unlabelled sample is a patient of its own."""
    codes = np.arange(total)
    if groups is not None:
        if np.shape(groups) != (labelled,):
            raise InputError(
                f"groups has shape {np.shape(groups)} for {labelled} samples. Give one for each."
            )
        codes[:labelled] = pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
    return codes
