"""Calling each patient a case or a control. This alone needs two groups."""

import numpy as np

from pathlier.data.arrays import Bools, Floats
from pathlier.graph.labels import SplitLabels
from pathlier.graph.options import GraphOptions


class Caller:
    """Cuts each split's scores half way between the two groups' training medians."""

    def __init__(self, labels: SplitLabels, is_case: Bools, options: GraphOptions) -> None:
        self._is_case, self._call_rule = is_case, options.call_rule
        groups = np.array([is_case, ~is_case])[:, None]
        self._trained, self._tested = labels.train & groups, labels.test & groups
        self._hidden = np.where(self._trained, 0, np.inf).astype(options.precision)
        counts = self._trained.sum(axis=2, keepdims=True)
        self._middles = np.concatenate([(counts - 1) // 2, counts // 2], axis=2)
        self._sizes = np.where(labels.is_scored, self._tested.sum(axis=2), np.nan)

    def decision(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each split's threshold, and +1 or -1 for the side of it that is called a case."""
        medians = np.take_along_axis(np.sort(scores + self._hidden), self._middles, axis=2).mean(axis=2)
        case, control = np.where(np.isfinite(medians), medians, np.nan)
        sides = np.sign(case - control) if self._call_rule == "median" else np.ones(len(case))
        return (case + control) / 2, sides

    def calls(self, scores: Floats) -> Bools:
        """Splits x samples: whether the sample is called a case. A tie is a case."""
        threshold, side = self.decision(scores)
        return (scores - threshold[:, None]) * side[:, None] >= 0

    def accuracies(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each split's accuracy and balanced accuracy on its test samples."""
        hits = np.count_nonzero((self.calls(scores) == self._is_case) & self._tested, axis=2)
        return hits.sum(axis=0) / self._sizes.sum(axis=0), (hits / self._sizes).mean(axis=0)
