import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from pathlier.inference.permutations import distinct_permutations, permute, resolution_note
from tests.inference.designs import make_design

SAMPLE = st.tuples(st.booleans(), st.integers(0, 12), st.integers(0, 1), st.integers(1, 7))


@given(st.lists(SAMPLE, min_size=2, max_size=25))
def test_class_sizes_stay_fixed_in_every_layer_and_stratum(samples):
    is_case, patients, strata, patterns = map(np.array, zip(*samples, strict=True))
    design = make_design(is_case, patients, strata, [patterns >> bit & 1 for bit in range(3)])
    labels = design.is_case[permute(design, 30, seed=0)]
    for has_sample, stratum in itertools.product(design.measured, (0, 1)):
        cell = has_sample & (strata == stratum)
        assert (labels[:, cell].sum(axis=1) == is_case[cell].sum()).all()
    for patient in set(patients):
        own = patients == patient
        has_one_class = labels[:, own].all(axis=1) | ~labels[:, own].any(axis=1)
        assert (has_one_class == (len(set(is_case[own])) == 1)).all()


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        (make_design([1, 1, 1, 0, 0, 0]), 20),
        (make_design([1, 0] * 4, patients=[0, 0, 1, 1, 2, 2, 3, 3]), 16),
        (make_design([1, 1, 0, 0, 1, 0, 0], strata=[0, 0, 0, 0, 1, 1, 1]), 18),
        (make_design([1, 1, 0, 0, 0, 0], patients=[0, 0, 1, 1, 2, 2]), 3),
        # A tumour measured on both layers swaps with the patient's two normals, one for each layer.
        (make_design([1, 0, 0] * 2, [0, 0, 0, 1, 1, 1], measured=[[1, 1, 0] * 2, [1, 0, 1] * 2]), 4),
        # Only the 3 normals are on both layers, so the tumours are joined in twos: 3 normals among 6.
        (make_design([0] * 3 + [1] * 6, measured=[[1] * 6 + [0] * 3, [1, 1, 1, 0, 0, 0, 1, 1, 1]]), 20),
    ],
    ids=["plain", "paired", "strata", "replicates", "split normals", "layers tied to the label"],
)
def test_every_allowed_labelling_is_equally_likely(design, expected):
    _, counts = np.unique(design.is_case[permute(design, 4000, seed=1)], axis=0, return_counts=True)
    assert len(counts) == distinct_permutations(design) == expected
    assert chisquare(counts).pvalue > 0.001


def test_too_few_labellings_or_permutations_are_named():
    assert "only 16 distinct" in resolution_note(make_design([1, 0] * 4, [0, 0, 1, 1, 2, 2, 3, 3]), 1000)
    assert "With 10 permutations" in resolution_note(make_design([1, 0] * 20), 10)
    assert resolution_note(make_design([1, 0] * 20), 1000) is None


def test_outcomes_move_within_the_categories_of_a_covariate():
    category = np.arange(30) % 2
    design = replace(make_design([1, 1, 0] * 10), covariates=np.column_stack([np.arange(30.0), category]))
    indices = permute(design, 50, seed=0)
    assert (category[indices] == category).all()
    assert (np.sort(indices) == np.arange(30)).all()
