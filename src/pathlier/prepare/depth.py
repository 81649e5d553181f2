"""Taking sequencing depth or array brightness out of log2 expression and protein values."""

from dataclasses import dataclass

import numpy as np

from pathlier.compiled import kernel
from pathlier.data.arrays import Bools, Floats, Ints
from pathlier.prepare.collapse import row_moments

CORRECTED_KINDS = ("expression", "protein")
MIN_GENES = 200

_BIN_GENES = 400
_MIN_ANCHORS = 20
_RELIABLE_READS = 10
_MIN_TIES = 2
_BIWEIGHT_MADS = 6


@dataclass(frozen=True, eq=False)
class DepthCorrection:
    """Moves each sample, on its own, to the depth of the samples that it was fitted on.

    Genes are binned by their mean, and the less variable half of each bin are its anchors. How far a
    sample's anchors lie from their means gives its shift at that level of expression. The shift is
    interpolated between bins, because low counts move less with depth than high ones.

    Attributes:
        means: Each gene's mean.
        bins: The bin that each gene is an anchor of, or -1.
        is_constant: The genes with one value throughout, which are not shifted.
        floor: The value that stands for no reads, and the value that stands for ten. Fewer reads say more
            about depth than about the gene, so lower values are raised to it. Both are -inf without a floor.
    """

    means: Floats
    bins: Ints
    is_constant: Bools
    floor: Floats

    @classmethod
    def fit(cls, values: Floats) -> DepthCorrection | None:
        """Fit on genes x samples, with NaN for missing values. None if too few genes vary to tell depth."""
        counts, means, _ = row_moments(values)
        is_constant = np.fmin.reduce(values, axis=1) == np.fmax.reduce(values, axis=1)
        usable = np.flatnonzero(~is_constant & (counts > values.shape[1] / 2))
        if len(usable) < MIN_GENES:
            return None
        bins = np.full(len(values), -1)
        for number, genes in enumerate(_bins(usable, means)):
            # Depth is taken out first, or the anchors would be the genes that by chance follow it least.
            deviations = values[genes] - means[genes, None]
            variances = row_moments(deviations - row_moments(deviations.T)[1])[2]
            bins[genes[variances <= np.median(variances)]] = number
        return cls(means, bins, is_constant, _floor(values))

    def apply(self, values: Floats) -> Floats:
        """A corrected copy of the same genes x any samples. A sample with too few anchors is not shifted."""
        anchors = [np.flatnonzero(self.bins == number) for number in range(self.bins.max() + 1)]
        means = self.means.astype(values.dtype)
        shifts = np.array(
            [_biweight_means((values[genes] - means[genes, None]).T.copy()) for genes in anchors]
        )
        levels = np.array([self.means[genes].mean() for genes in anchors])
        knots, shifts = (
            each.astype(values.dtype) for each in _without_gaps(levels[:, None] + shifts, shifts)
        )
        corrected = np.array(values, order="C")
        _subtract_shifts(corrected, knots, shifts, self.is_constant, self.floor.astype(values.dtype))
        return corrected


def _without_gaps(knots: Floats, shifts: Floats) -> tuple[Floats, Floats]:
    """Bins x samples, with knots that never fall. A bin without a shift repeats a neighbour that has one."""
    is_known = ~np.isnan(shifts)
    own = np.where(is_known, np.arange(len(shifts))[:, None], is_known.argmax(axis=0))
    knots, shifts = (np.take_along_axis(each, np.maximum.accumulate(own), axis=0) for each in (knots, shifts))
    return np.maximum.accumulate(np.nan_to_num(knots)), np.nan_to_num(shifts)


@kernel
def _subtract_shifts(
    values: Floats, knots: Floats, shifts: Floats, is_constant: Bools, floor: Floats
) -> None:
    """Each sample's shift is linear between its knots. As a sum of ramps, it needs no search."""
    no_reads, reliable = floor
    widths, rises = knots[1:] - knots[:-1], shifts[1:] - shifts[:-1]
    slopes, moves, zero = rises / widths, np.empty_like(shifts[0]), np.zeros_like(floor)[0]
    for ramp, sample in np.argwhere(widths == 0):
        slopes[ramp, sample] = 0
    for gene in range(len(values)):
        row = values[gene]
        for sample in range(len(row)):
            moves[sample] = shifts[0, sample]
        for ramp in range(len(widths)):
            for sample in range(len(row)):
                past = row[sample] - knots[ramp, sample]
                part, whole = max(past, zero) * slopes[ramp, sample], rises[ramp, sample]
                moves[sample] += whole if past >= widths[ramp, sample] else part
        for sample in range(len(row)):
            value = row[sample]
            value -= moves[sample] if value > no_reads and not is_constant[gene] else zero
            row[sample] = reliable if value < reliable else value


def _bins(genes: Ints, means: Floats) -> list[Ints]:
    """The genes in bins of rising mean, each with enough genes and at least one doubling wide."""
    genes = genes[np.argsort(means[genes], kind="stable")]
    levels, edges = means[genes], [0]
    while True:
        end = max(edges[-1] + _BIN_GENES, int(np.searchsorted(levels, levels[edges[-1]] + 1)))
        if end > len(genes) - _BIN_GENES:
            return np.split(genes, edges[1:])
        edges.append(end)


def _floor(values: Floats) -> Floats:
    lowest = np.fmin.reduce(values, axis=0)
    floor = np.fmin.reduce(lowest)
    if np.mean(lowest == floor) <= 0.5:
        return np.full(2, -np.inf)
    # A sample's least value above the floor is one read, if several genes share it.
    least = np.min(values, axis=0, where=values > floor, initial=np.inf)
    steps = np.where(np.count_nonzero(values == least, axis=0) >= _MIN_TIES, least - floor, 0)
    one_read = np.exp2(min(np.quantile(steps, 0.75), 1)) - 1
    return np.array([floor, floor + np.log2(1 + _RELIABLE_READS * one_read)], np.float64)


def _biweight_means(rows: Floats) -> Floats:
    """Each row's mean, in which values far from its median count for nothing. NaN with too few values."""
    counts = np.count_nonzero(~np.isnan(rows), axis=1)

    def medians(of: Floats) -> Floats:
        return np.take_along_axis(np.sort(of, axis=1), counts[:, None] // 2 % of.shape[1], axis=1)

    centres = medians(rows)
    residuals = rows - centres
    reach = np.maximum(_BIWEIGHT_MADS * medians(np.abs(residuals)), 1e-9)
    weights = np.fmax(1 - (residuals / reach) ** 2, 0) ** 2
    means = centres[:, 0] + np.nansum(weights * residuals, axis=1) / np.maximum(weights.sum(axis=1), 1)
    return np.where(counts >= _MIN_ANCHORS, means, np.nan)
