"""k top scoring pairs as a scikit-learn classifier."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pathlier.biomarker.learning import Learner, training_folds
from pathlier.biomarker.options import Cutoff, RuleOptions, Ties
from pathlier.biomarker.ranks import Ranks, rank_within_samples
from pathlier.biomarker.search import Pairs, search_memory
from pathlier.biomarker.voting import cast_votes, tally
from pathlier.data import Design
from pathlier.data.arrays import Array, Floats
from pathlier.errors import InputError
from pathlier.memory import require_memory
from pathlier.parallel import Jobs

_CHECKS = {"dtype": (np.float64, np.float32), "ensure_all_finite": "allow-nan"}


class KTSPClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A vote of the k pairs of features whose order best separates two classes. The search is exact.

    Samples are in rows. A pair with a missing value (NaN) abstains. `train_biomarker` adds named features,
    calibrated probabilities, a refusal to call when too few pairs vote, and a file format.

    Args:
        k: The number of pairs, or "auto" to choose it by cross-validation. Fewer are kept where no more
            disjoint pairs score above 0; with none, every sample gets a probability of one half.
        ties: Whether equal values count "half", or as "published": not less.
        cutoff: "auto", "majority" or "trained", as in `RuleOptions`.
        seed: Sets the folds that choose k.
        jobs: Threads, a Dask client, or None for every core.

    Attributes:
        pairs_: k x 2 column indices, best first. The first below the second is a vote for `classes_[1]`.
        pair_names_: The same as the columns' names, where X was a DataFrame.
        scores_: Each pair's difference in mean vote between the classes.
        tie_votes_: Each pair's vote where its values are equal.
        cutoff_: More votes than this predict `classes_[1]`.
    """

    def __init__(
        self,
        k: int | Literal["auto"] = "auto",
        *,
        ties: Ties = "half",
        cutoff: Cutoff = "auto",
        seed: int = 0,
        jobs: Jobs = None,
    ) -> None:
        self.k = k
        self.ties = ties
        self.cutoff = cutoff
        self.seed = seed
        self.jobs = jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the pairs in X (samples x features) for the two classes of y."""
        options = RuleOptions.resolve(k=self.k, ties=self.ties, cutoff=self.cutoff)
        values, labels = validate_data(self, X, y, ensure_min_features=2, **_CHECKS)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(
                f"Only binary classification is supported. y has {len(self.classes_)} class(es)."
            )
        needed = search_memory(values.shape[1], len(values))
        require_memory(needed, "The pair search", "Give fewer features.")

        ranks, columns = rank_within_samples(values, self.jobs), np.arange(values.shape[1])
        if hasattr(self, "feature_names_in_"):  # complete ties go by name, whatever the order of the columns
            columns = np.argsort(self.feature_names_in_)
            ranks = Ranks(*(part.take(columns, axis=1) for part in ranks))
        design = Design.independent(codes == 1)
        splits = training_folds(design, self.seed) if options.k == "auto" else []
        learner = Learner(ranks, np.arange(len(values)), design, splits, options, self.jobs)
        rule = next(iter(learner.rules), None)
        pairs = Pairs(np.empty((0, 2), np.intp), np.empty(0), np.empty(0)) if rule is None else rule.pairs
        self.pairs_, self.tie_votes_, self.scores_ = columns[pairs.features], pairs.tie_votes, pairs.scores
        if hasattr(self, "feature_names_in_"):
            self.pair_names_ = self.feature_names_in_[self.pairs_]
        elif hasattr(self, "pair_names_"):
            del self.pair_names_
        self.cutoff_ = 0.0 if rule is None else rule.cutoff
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The votes beyond the cut-off as a share of the pairs: above 0 for `classes_[1]`."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, **_CHECKS)
        return tally(cast_votes(values[:, self.pairs_], self.tie_votes_), self.cutoff_).scores

    def predict(self, X: ArrayLike) -> Array:
        is_second = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_second.astype(int)])

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Samples x 2: the share of votes, centred on the cut-off. Like a forest's, it is not calibrated."""
        scores, k = self.decision_function(X), len(self.pairs_)
        # One imagined vote for each side keeps a unanimous few from claiming certainty.
        share = 0.5 + scores * k / (2 * max(self.cutoff_, k - self.cutoff_) + 2)
        return np.column_stack([1 - share, share])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags
