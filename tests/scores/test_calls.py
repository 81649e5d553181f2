import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlier.scores.calls import NormalRange, tolerated_controls
from pathlier.scores.scale import LayerScale
from tests.outliers import literal


def called(values, is_case, offset=0, alpha=0.05, caller="rank", kind="other"):
    """High, then low."""
    scale = LayerScale("layer", kind, None, offset, "up")
    return NormalRange.fit(values, scale, ~is_case, caller, alpha).calls(values, ~is_case)


@given(
    seed=st.integers(0, 10_000),
    n_controls=st.integers(3, 45),
    offset=st.sampled_from([0, 0.1, 0.5]),
    alpha=st.sampled_from([0, 0.05, 0.1, 0.3, 0.9]),
    missing=st.sampled_from([0, 0.4]),
)
def test_callers_equal_the_equations_with_ties_and_missing_values(seed, n_controls, offset, alpha, missing):
    rng = np.random.default_rng(seed)
    is_case = rng.permutation(n_controls + 9) < 9
    values = rng.standard_t(3, (12, len(is_case))).round(1)
    values[rng.random(values.shape) < missing] = np.nan
    for side, tail in enumerate(("right", "left")):
        expected = literal.rank_calls(values, is_case, offset, alpha, tail)
        assert ((called(values, is_case, offset, alpha)[side] & is_case) == expected).all()
        whole = (10 * values).round()
        fenced = called(whole, is_case, caller="fence")[side]
        assert ((fenced & is_case) == literal.fence_calls(whole, is_case, tail)).all()


def test_the_rescaling_of_equation_1_changes_no_call():
    values, is_case = np.random.default_rng(0).standard_t(2, (200, 40)), np.arange(40) < 20
    assert (
        (called(values, is_case, caller="fence")[0] & is_case)
        == literal.fence_calls(values, is_case, "right", rescale=True)
    ).all()


@pytest.mark.parametrize("alpha", [0.05, 0.07, 0.1, 0.29, 0.57])
def test_a_p_equal_to_alpha_is_an_outlier(alpha):
    expected = [max(k for k in range(n) if k / n <= alpha) for n in range(3, 301)]
    assert tolerated_controls(300, alpha)[3:].tolist() == expected


def test_constant_genes_give_no_calls_though_the_package_calls_every_case():
    values, is_case = np.ones((1, 30)), np.arange(30) < 10
    assert literal.package_rank_calls(values, is_case, 0, 0.05, "right").all()
    assert not called(values, is_case).any()
    assert not called(values, is_case, caller="fence").any()
    assert not called(values, is_case, kind="mutation").any()


def test_a_control_is_called_as_if_it_were_a_case():
    values, is_case = np.random.default_rng(1).standard_t(2, (100, 35)).round(1), np.arange(35) < 10
    calls = called(values, is_case, 0.3)[0]
    assert calls[:, ~is_case].any()
    for control in np.flatnonzero(~is_case):
        left_out = is_case | (np.arange(35) == control)
        assert (
            calls[:, control] == literal.rank_calls(values, left_out, 0.3, 0.05, "right")[:, control]
        ).all()
