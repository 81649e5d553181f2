"""The permutation test of every statistic, direction, target and set, at one family-wise error rate."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from pathlier.data.arrays import Array, Floats, Ints
from pathlier.inference.adjustment import MaxStatistic, permutation_p, tie_floor
from pathlier.inference.permutations import permute
from pathlier.inference.seeds import stream
from pathlier.outliers.association import unit_rows
from pathlier.outliers.profiles import Profiles
from pathlier.outliers.statistics import DIRECTION, LayerSets, SetStatistics
from pathlier.parallel import Jobs, iter_chunks, single_threaded_blas, slices, thread_count

BATCH = 256

_KEPT_BATCHES = 4
_RANDOM_ORDERS, _RANDOM_SIZES = 8, 14


@dataclass(frozen=True, eq=False)
class PathwayTest:
    """What the permutations gave.

    Attributes:
        parts: Targets x parts x sets: the observed parts, standardised.
        z: Targets x statistics x sets.
        p_value: Targets x directions x sets, for the largest of a direction's statistics.
        null: Targets x statistics x sets x some of the permutations.
        by_size: Targets x layers x (mean, scale) x 4 parts x sizes: what standardises a random set that has
            so many of the layer's genes.
    """

    permutations: Ints
    family: MaxStatistic
    parts: Floats
    z: Floats
    p_value: Floats
    null: Floats
    by_size: Floats


def permutation_test(profiles: Profiles, count: int, seed: int, jobs: Jobs, label: str | None) -> PathwayTest:
    n_pilot = min(max(count, 100), 1024)
    pilot, permutations = np.split(permute(profiles.data.design, n_pilot + count, seed), [n_pilot])
    return run_permutations(profiles, pilot, permutations, seed, jobs, label)


def run_permutations(
    profiles: Profiles, pilot: Ints, permutations: Ints, seed: int, jobs: Jobs, label: str | None
) -> PathwayTest:
    """The `pilot` permutations only standardise the parts, so the test is exact however rough that is."""
    count, targets = len(permutations), range(profiles.n_targets)
    statistics, by_size = _fit_statistics(profiles, pilot, seed, jobs)
    with single_threaded_blas():
        parts = np.array([statistics.parts(target, None)[..., 0] for target in targets])
        z = np.array([statistics.z(target, None)[..., 0] for target in targets])

    bars = tie_floor(np.stack([z[:, each == DIRECTION].max(axis=1) for each in range(3)], axis=1))
    batches = [
        (permutations[rows], number < _KEPT_BATCHES) for number, rows in enumerate(slices(count, BATCH))
    ]
    maxima, null, reached = [], [], np.zeros(bars.shape, np.intp)
    for batch in iter_chunks(_test_batch, (statistics, bars), batches, jobs=jobs, label=label):
        maxima.append(batch[0])
        reached += batch[1]
        null += batch[2:]
    family = MaxStatistic(z.max(axis=(0, 2)).astype(float), np.hstack(maxima).astype(float))
    p_value = permutation_p(reached, count)
    return PathwayTest(permutations, family, parts, z, p_value, np.concatenate(null, axis=-1), by_size)


def _test_batch(shared: tuple[SetStatistics, Floats], batch: tuple[Ints, bool]) -> list[Array]:
    """Each statistic's maxima, how often each row's bar is reached, and the statistics if they are kept."""
    (statistics, bars), (permutations, is_kept) = shared, batch
    maxima, reached, kept = [], np.zeros(bars.shape, np.intp), []
    for target, own_bars in enumerate(bars):
        z = statistics.z(target, permutations)
        maxima.append(z.max(axis=1))
        for direction, bar in enumerate(own_bars):
            best = z[direction:6:2].max(axis=0) if direction < 2 else z[6]
            reached[target, direction] = np.count_nonzero(best >= bar[:, None], axis=1)
        if is_kept:
            kept.append(z.astype(np.float16))
    return [np.max(maxima, axis=0), reached, *([np.array(kept)] if is_kept else [])]


def _fit_statistics(profiles: Profiles, pilot: Ints, seed: int, jobs: Jobs) -> tuple[SetStatistics, Floats]:
    """Random sets go through the pilot permutations beside the real ones, to give the decoys their scales."""
    n_sets, largest = len(profiles.pathways.names), int(profiles.pathways.sizes.max())
    random_sets, layers = _random_sets(profiles, largest, seed), []
    for layer in profiles.layers:
        genes = layer.genes
        membership = csr_array(vstack([layer.membership, random_sets]))[:, genes.layer.view.genes]
        layers.append(
            LayerSets(genes.association, genes.profiles, genes.freedom, membership).without_idle_genes()
        )
    burden = np.zeros(
        (2, n_sets + random_sets.shape[0], len(profiles.association.specimen_starts)), np.float32
    )
    with single_threaded_blas():
        burden[:, :n_sets] = [unit_rows(profiles.association.adjusted(each)) for each in profiles.burden]

    unscaled = SetStatistics(profiles.association, burden, tuple(layers), profiles.tails, *np.empty((2, 0)))
    batches = [pilot[rows] for rows in slices(len(pilot), BATCH)]
    moments = sum(iter_chunks(_moments, unscaled, batches, jobs=thread_count(jobs)), np.zeros(1))
    means, squares = moments.swapaxes(0, 1) / len(pilot)
    spreads = np.sqrt(np.maximum(squares - means**2, 0))
    scales = 1 / np.where(spreads > 1e-3 * (1 + np.abs(means)), spreads, np.inf)

    by_size = np.zeros((profiles.n_targets, len(layers), 2, 4, largest + 1), np.float32)
    for target, index, moment, part in np.ndindex(by_size.shape[:-1]):
        sizes = np.diff(layers[index].membership.indptr)[n_sets:]
        known, size_of = np.unique(sizes, return_inverse=True)
        values = (means, spreads)[moment][target, 2 + 4 * index + part, n_sets:]
        typical = np.interp(
            np.arange(largest + 1), known, np.bincount(size_of, values) / np.bincount(size_of)
        )
        by_size[target, index, moment, part] = (
            1 / np.where(typical > 1e-3, typical, np.inf) if moment else typical
        )
    scales[:, :2, :n_sets] *= profiles.burden_weights
    standard = np.array([means, scales], np.float32)[..., None]
    return replace(unscaled, means=standard[0], scales=standard[1]).first(n_sets), by_size


def _random_sets(profiles: Profiles, largest: int, seed: int) -> csr_array:
    rng, sizes = stream(seed, "random sets"), np.unique(np.geomspace(1, largest, _RANDOM_SIZES).round())
    orders = [rng.choice(profiles.background, largest, replace=False) for _ in range(_RANDOM_ORDERS)]
    return sets_of([order[: int(size)] for order in orders for size in sizes], len(profiles.data.genes))


def sets_of(members: list[Ints], n_genes: int) -> csr_array:
    """Sets x genes, from the positions of each set's genes."""
    starts = np.cumsum([0, *map(len, members)])
    return csr_array(
        (np.ones(starts[-1], np.float32), np.concatenate([np.empty(0, np.intp), *members]), starts),
        (len(members), n_genes),
    )


def _moments(statistics: SetStatistics, permutations: Ints) -> Floats:
    """Targets x (sum, sum of squares) x parts x sets."""
    each = (
        statistics.raw_parts(target, permutations).astype(float)
        for target in range(len(statistics.association.outcome))
    )
    return np.array([[parts.sum(axis=2), np.einsum("psl,psl->ps", parts, parts)] for parts in each])
