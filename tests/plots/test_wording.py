import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlier.plots.text import fit, text_width
from pathlier.plots.wording import auc_text, p_text, pathway_labels, percent


@pytest.mark.parametrize(
    ("write", "number", "text"),
    [
        (p_text, 1 / 10_001, "0.0001"),
        (p_text, 3.14e-9, "3.1e-09"),
        (p_text, 0.0504, "0.0504"),
        (p_text, 0.0, "< 1e-300"),
        (auc_text, 0.9999, "0.999"),
        (auc_text, 0.503, "0.503"),
        (auc_text, 1.0, "1.00"),
        (percent, 0.999, ">99%"),
        (percent, 0.001, "<1%"),
    ],
)
def test_rounding_never_changes_what_a_number_means(write, number, text):
    assert write(number) == text


def test_collections_are_named_only_where_they_tell_pathways_apart():
    assert pathway_labels(["KEGG_A_B", "KEGG_C"]) == ["A B", "C"]
    assert pathway_labels(["KEGG_A", "BIOCARTA_A", "my_set"]) == ["A (KEGG)", "A (BioCarta)", "my_set"]


@given(st.text("Wi $\n\x00é", max_size=400), st.floats(0.5, 4))
def test_fitted_text_is_one_printable_line_that_fits(name, inches):
    shown = fit(name, inches)
    assert shown.isprintable()
    assert text_width(shown) <= inches
