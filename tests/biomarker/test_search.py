import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlier.biomarker.classifier import KTSPClassifier
from pathlier.biomarker.ranks import rank_within_samples
from pathlier.biomarker.search import top_pairs
from tests.biomarker.literal import all_scores, literal_pairs

TIES = ["half", "published"]


def search(values, outcome, k, ties="half", jobs=1, keep=None):
    ranks = rank_within_samples(values, 1)
    residuals = (outcome - outcome.mean())[None]
    return top_pairs(
        ranks, np.arange(len(values)), residuals, k, published=ties == "published", jobs=jobs, keep=keep
    )[0]


@pytest.mark.parametrize("ties", TIES)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(4, 70), st.integers(2, 16)),
    levels=st.sampled_from([2, 3, 6, 1000]),
    zeros=st.sampled_from([0, 0.7]),
    missing=st.sampled_from([0, 0.1, 0.35]),
    k=st.integers(1, 8),
)
def test_equals_brute_force_under_ties_zeros_and_missing_values(ties, seed, shape, levels, zeros, missing, k):
    rng = np.random.default_rng(seed)
    values = rng.integers(levels, size=shape) * (rng.random(shape) >= zeros) * 1.0
    values[rng.random(shape) < missing] = np.nan
    is_case = rng.permutation(shape[0]) < rng.integers(1, shape[0])
    found = search(values, is_case, k, ties)
    assert list(zip(map(set, found.features.tolist()), found.scores, strict=True)) == literal_pairs(
        values, is_case, k, ties
    )
    for (a, b), tie_vote, score in zip(*found, strict=True):
        both = ~np.isnan(values[:, [a, b]]).any(axis=1)
        votes = (values[:, a] < values[:, b]) + tie_vote * (values[:, a] == values[:, b])
        assert votes[both & is_case].mean() - votes[both & ~is_case].mean() == pytest.approx(score)


def wide_matrix(kind, n_samples):
    rng = np.random.default_rng(5)
    is_case = rng.permutation(n_samples) < 0.4 * n_samples
    noise, means = rng.normal(size=(n_samples, 900)), rng.normal(size=900)
    effects = is_case[:, None] * rng.normal(size=900)
    values = {
        "noise": noise,
        "strong": noise + means + 1.5 * effects,
        "narrow": 0.02 * (noise + 0.5 * effects)
        + means,  # the best pairs share bins, and hardly move in rank
        "discrete": np.round(0.6 * noise),
        "zeros": np.maximum(noise + means + 0.3 * effects, 0),
        "missing": np.where(rng.random(noise.shape) < 0.4 * rng.random(900), np.nan, noise + effects),
    }
    return values[kind], is_case


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize(
    ("kind", "n_samples"),
    [("noise", 41), ("strong", 230), ("narrow", 70), ("discrete", 33), ("zeros", 64), ("missing", 170)],
)
def test_pruning_never_loses_a_better_pair(kind, n_samples, ties):
    values, is_case = wide_matrix(kind, n_samples)
    scores = all_scores(values, is_case, ties)
    found = search(values, is_case, 12, ties)
    assert len(found.scores) == 12
    for (a, b), score in zip(found.features, found.scores, strict=True):
        assert score == pytest.approx(scores[a, b], abs=1e-12)
        assert score == pytest.approx(scores.max(), abs=1e-12)
        scores[[a, b]] = scores[:, [a, b]] = 0


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize(
    ("kind", "n_samples"), [("noise", 41), ("strong", 130), ("narrow", 70), ("zeros", 64), ("missing", 90)]
)
def test_pairs_against_residuals_equal_brute_force(kind, n_samples, ties):
    values, is_case = wide_matrix(kind, n_samples)
    values, outcome = values[:, :300], is_case - np.random.default_rng(1).exponential(size=n_samples)
    scores = all_scores(values, outcome, ties)
    found = search(values, outcome, 40, ties)
    assert len(found.scores) == 40
    for (a, b), score in zip(found.features, found.scores, strict=True):
        assert [score, score] == pytest.approx([scores[a, b], scores.max()], abs=1e-6)
        scores[[a, b]] = scores[:, [a, b]] = 0


def test_a_score_is_the_sum_of_the_residuals_that_a_pair_votes_for():
    rng = np.random.default_rng(0)
    values, outcome = rng.normal(size=(50, 30)), rng.normal(size=50)
    residuals = outcome - outcome.mean()
    sums = np.einsum("i,iab->ab", residuals, values[:, :, None] < values[:, None, :])
    found = search(values, outcome, 1)
    assert tuple(found.features[0]) == np.unravel_index(sums.argmax(), sums.shape)
    assert found.scores[0] == pytest.approx(sums.max() / residuals.clip(0).sum())


def test_preselection_pairs_the_features_whose_ranks_follow_the_residuals():
    values, is_case = wide_matrix("strong", 60)
    correlations = pd.DataFrame(values).rank(axis=1).corrwith(pd.Series(is_case * 1.0)).abs()
    assert set(search(values, is_case, 10, keep=40).features.ravel()) <= set(correlations.nlargest(40).index)


def test_complete_ties_across_tiles_go_by_column():
    is_case = np.arange(8) < 4
    values = np.column_stack([is_case] * 400 + [~is_case] * 400).astype(float)
    assert search(values, is_case, 3).features.tolist() == [[400, 0], [401, 1], [402, 2]]


def test_ranks_beyond_sixteen_bits():
    is_case = np.arange(6) < 3
    values = np.zeros((6, 34_000))
    values[:, [33_990, 33_991]] = np.where(is_case[:, None], [2, 1], [1, 2])
    found = search(values, is_case, 3)
    assert (found.features.tolist(), found.scores.tolist()) == ([[33_991, 33_990]], [1.0])


def test_threads_and_workers_find_the_same_pairs(cluster, monkeypatch):
    monkeypatch.setattr("pathlier.biomarker.search._COMPARISONS_TO_SHARE", 0)
    values, is_case = wide_matrix("noise", 20)
    alone, *others = (search(values, is_case, 9, jobs=jobs).features.tolist() for jobs in (1, 2, cluster))
    assert others == [alone, alone]


def reference_runs(shared_data):
    """Each stored R run that searched all its features: settings, samples x features, classes and pairs."""
    for folder in (shared_data / "reference" / name for name in ("ogsa_example", "switchbox_breast")):
        pairs = pd.read_csv(folder / "ktsp_pairs.tsv.gz", sep="\t")
        for run in json.loads((folder / "ktsp_params.json").read_text()):
            values = read(folder / f"{run.get('type', 'train')}.tsv.gz").T
            if run.get("featureNo", values.shape[1]) < values.shape[1]:
                continue
            labels = read(folder / ("labels.tsv.gz" if "type" in run else "train_labels.tsv.gz"))
            if "set" in run:
                lines = pd.read_csv(folder / "kegg_biocarta.gmt.gz", sep="\0", header=None)[0].str.split("\t")
                genes = next(line[2:] for line in lines if line[0] == run["set"])
                values = values.loc[:, values.columns.isin(genes)]
            if "floor_scale" in run:
                values = np.floor(run["floor_scale"] * values)
            yield run, values, labels.iloc[:, 0][values.index], pairs[pairs["run"] == run["name"]]


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def test_pairs_and_scores_equal_ktspair_and_switchbox(shared_data):
    checked = []
    for run, values, labels, expected in reference_runs(shared_data):
        is_ktspair = run["tool"] == "ktspair"
        ties = "published" if is_ktspair or run.get("handleTies") else "half"
        fitted = KTSPClassifier(len(expected), ties=ties, jobs=1).fit(values, labels)
        # switchBox adds its tie-break to the score, scaled to under 1e-4.
        assert fitted.scores_ == pytest.approx(expected["score"], abs=1e-12 if is_ktspair else 1e-4), run[
            "name"
        ]
        if is_ktspair:
            names = values.columns.to_numpy()[fitted.pairs_]
            assert list(map(set, names)) == list(map(set, expected[["feature1", "feature2"]].to_numpy()))
        checked.append(run["tool"])
    assert (checked.count("ktspair"), checked.count("switchBox")) == (8, 13)
