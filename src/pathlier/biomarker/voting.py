"""How pairs vote on samples. Every sample is treated alone."""

from typing import NamedTuple

import numpy as np

from pathlier.data.arrays import Bools, Floats, Ints


class Tally(NamedTuple):
    """One entry per sample.

    Attributes:
        votes: The votes for case.
        voting: The pairs that did not abstain.
        scores: The votes beyond the cut-off, as a share of all pairs: above 0 for a case. An abstention
            counts as its part of the cut-off, so it changes no call and draws the score towards 0.
    """

    votes: Floats
    voting: Ints
    scores: Floats


def cast_votes(values: Floats, tie_votes: Floats) -> Floats:
    """Samples x pairs, from values of samples x pairs x 2: 1 where first < second, NaN for an abstention."""
    first, second = values[..., 0], values[..., 1]
    votes: Floats = (first < second) + (first == second) * tie_votes
    votes[np.isnan(first) | np.isnan(second)] = np.nan
    return votes


def tally(pair_votes: Floats, cutoff: float) -> Tally:
    k = pair_votes.shape[1]
    votes, voting = np.nansum(pair_votes, axis=1), (~np.isnan(pair_votes)).sum(axis=1)
    return Tally(votes, voting, (votes * k - cutoff * voting) / max(k, 1) ** 2)


def nearness(shares: Floats, centroids: Floats) -> Floats:
    """Classes x samples: how much nearer a sample's shares of the votes are to this class than to any other.

    `shares` is votes x samples, and `centroids` classes x votes. Similar classes lift each other's vote, so
    the whole pattern tells them apart better than the highest vote does.
    """
    distances = np.linalg.norm(shares - centroids[:, :, None], axis=1)
    nearest, second = np.sort(distances, axis=0)[:2]
    return np.asarray(np.where(distances == nearest, second, nearest) - distances)


def all_tied(values: Floats) -> Bools:
    """Whether no pair of a sample has two different values, as in a failed assay that reads all zeros."""
    first, second = values[..., 0], values[..., 1]
    return np.asarray(~((first < second) | (first > second)).any(axis=1))
