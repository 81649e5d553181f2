"""The graph of patients in one layer of one pathway."""

from functools import partial

import numpy as np

from pathlier.compiled import kernel, summing_kernel
from pathlier.data.arrays import Bools, Floats
from pathlier.graph.options import GraphOptions, Similarity
from pathlier.graph.profiles import Profiles

# With no NaN to allow for, a minimum can be vectorised.
_finite_kernel = partial(kernel, fastmath={"nnan", "nsz", "reassoc"})


class Network:
    """Two patients are joined if their similarity reaches the floor of either.

    Attributes:
        edges: Samples x samples, with a zero diagonal.
        diagonal: The Laplacian is this diagonal less the edges. It is 0 for a sample with no edge.
    """

    def __init__(self, profiles: Profiles, similarity: Similarity, options: GraphOptions) -> None:
        self._similarity, self._options, self._present = similarity, options, profiles.present
        self._points = self._embed(profiles)
        self._width = self._gaussian_width() if similarity == "gaussian" else 0.0
        self.edges = self._similarities(self._points, profiles.present)
        np.fill_diagonal(self.edges, 0)
        self._floors = self._least_similarities(self.edges)
        self._scales, self.diagonal = np.ones((2, len(self.edges)), self.edges.dtype)
        _make_edges(self.edges, self._floors, self._scales, self.diagonal, options.laplacian == "normalised")

    def links(self, profiles: Profiles) -> tuple[Floats, Floats]:
        """The Laplacian's rows for new samples, each joined alone: edges (new x known) and the diagonal."""
        edges = self._similarities(self._embed(profiles), profiles.present)
        edges[edges < np.minimum(self._least_similarities(edges)[:, None], self._floors)] = 0
        degrees = edges.sum(axis=1)
        if self._options.laplacian == "plain":
            return edges, degrees
        roots = np.sqrt(np.where(degrees > 0, degrees, 1))
        return edges * self._scales / roots[:, None], np.sign(degrees)

    def _embed(self, profiles: Profiles) -> Floats:
        """Genes x samples. Except for the Gaussian kernel, inner products are the similarities."""
        points = profiles.values if self._similarity == "cosine" else profiles.values.astype(np.float64)
        if self._similarity == "spearman":
            from scipy.stats import rankdata

            points = rankdata(points, axis=0)
        if self._similarity == "gaussian":
            return points
        has_edges = profiles.present
        if self._similarity != "cosine":
            has_edges = has_edges & (points != points[0]).any(axis=0)
            points = points - points.mean(axis=0)
        lengths = np.sqrt(np.einsum("gs,gs->s", points, points))
        unit: Floats = points / np.where(has_edges & (lengths > 0), lengths, np.inf)
        return unit.astype(self._options.precision, copy=False)

    def _gaussian_width(self) -> float:
        if self._options.sigma2 != "mean":
            return self._options.sigma2
        return 2 * float(self._points[:, self._present].var(axis=1).sum()) or 1.0

    def _similarities(self, points: Floats, present: Bools) -> Floats:
        products: Floats = points.T @ self._points
        if self._similarity != "gaussian":
            return products
        distances = (points**2).sum(axis=0)[:, None] + (self._points**2).sum(axis=0) - 2 * products
        weights: Floats = np.exp(-np.maximum(distances, 0) / self._width) * np.outer(present, self._present)
        return weights.astype(self._options.precision, copy=False)

    def _least_similarities(self, similarities: Floats) -> Floats:
        """Each row's floor. All ties at it are kept, so the order of the samples does not matter."""
        cutoff = 0 if self._similarity == "gaussian" else self._options.cutoff
        floors = np.full(len(similarities), cutoff, similarities.dtype)
        if self._options.neighbours < 1:
            neighbours = max(1, round(self._options.neighbours * np.count_nonzero(self._present)))
            _raise_floors(similarities, floors, neighbours)
        # Rounding must not decide a tie, such as a rank correlation of exactly the cut-off.
        floors *= 1 - 16 * np.finfo(floors.dtype).eps
        return floors


@_finite_kernel
def _raise_floors(similarities: Floats, floors: Floats, neighbours: int) -> None:
    """Raise each floor to its row's `neighbours`-th largest value.

    Bisection only counts, which vectorises, and so is several times faster than a partition.
    """
    half, ceiling = np.array([0.5, 2], floors.dtype)
    for i in range(len(floors)):
        row, low, high, least = similarities[i], floors[i], ceiling, ceiling
        reached, middle = _count_from(row, low), (low + high) * half
        if reached < neighbours:
            continue
        while reached > neighbours and low < middle < high:
            count = _count_from(row, middle)
            if count >= neighbours:
                low, reached = middle, count
            else:
                high = middle
            middle = (low + high) * half
        for j in range(len(row)):
            least = min(least, row[j] if row[j] >= low else ceiling)
        floors[i] = least


@_finite_kernel
def _count_from(row: Floats, least: np.floating) -> np.float32:
    count = np.float32(0)
    for j in range(len(row)):
        count += np.float32(row[j] >= least)
    return count


@summing_kernel
def _make_edges(matrix: Floats, floors: Floats, scales: Floats, diagonal: Floats, normalised: bool) -> None:
    """Turn similarities into edges in place. If normalised, `scales` become 1 / sqrt(degree)."""
    size, zero = len(matrix), matrix[0, 0]
    for i in range(size):
        row, floor, degree = matrix[i], floors[i], zero
        for j in range(size):
            row[j] = row[j] if row[j] >= min(floor, floors[j]) else zero
            degree += row[j]
        diagonal[i] = degree
        if normalised and degree > 0:
            scales[i], diagonal[i] = 1 / np.sqrt(degree), 1
    for i in range(size if normalised else 0):
        row, scale = matrix[i], scales[i]
        for j in range(size):
            row[j] = row[j] * scale * scales[j]
