import numpy as np
import pandas as pd
import pytest

from pathlier.data import Cohort, Contrast, GeneSets, Layer, build_design
from pathlier.errors import InputError

SAMPLES = [f"s{index}" for index in range(9)]
CONTRAST = Contrast("group", "a", "b")


def layer(name, samples):
    values = np.arange(2.0 * len(samples)).reshape(2, -1)
    return Layer(name, values, pd.Index(["TP53", "MYC"]), pd.Index(samples))


def cohort(**layers):
    table = pd.DataFrame({"group": [*"aaaabbbb", None]}, index=SAMPLES)
    return Cohort({name: layer(name, samples) for name, samples in layers.items()}, table)


def test_the_design_is_sorted_and_says_what_it_left_out():
    design = build_design(cohort(expression=SAMPLES[::-1], protein=SAMPLES[:5]), CONTRAST)
    assert design.samples.tolist() == SAMPLES[:8]
    assert design.is_case.tolist() == [True] * 4 + [False] * 4
    assert design.layers == ("expression",)
    assert [note.values for note in design.notes if note.code == "layer_left_out"] == [{"layer": "protein"}]
    assert design.left_out == {"s8": "no group"}


def test_a_class_too_small_is_refused():
    with pytest.raises(InputError, match="too small"):
        build_design(cohort(expression=SAMPLES[:6]), CONTRAST)


def test_a_layer_is_read_only_and_pads_what_it_lacks():
    expression = layer("expression", ["x", "y"])
    assert np.array_equal(
        expression.aligned(["MYC", "?"], ["y", "z"]), [[3, np.nan], [np.nan] * 2], equal_nan=True
    )
    with pytest.raises(ValueError, match="read-only"):
        expression.values[0, 0] = 1


def test_repeated_names_are_refused():
    with pytest.raises(InputError, match="repeats samples: 'x'"):
        layer("expression", ["x", "x"])


def test_gene_sets_match_despite_case_and_refuse_when_nothing_is_shared():
    sets = GeneSets({"set": ["a", "B", "c", "D", "e", "E", "absent"]})
    assert sets.membership(pd.Index(list("ABCDEF"))).toarray().tolist() == [[1, 1, 1, 1, 1, 0]]
    with pytest.raises(InputError, match="in common"):
        sets.membership(pd.Index(["cg001", "cg002"]))


def tissue_design(labels):
    names = [f"p{patient}{tissue}" for patient in range(10) for tissue in "TN"]
    patients = pd.Series([name[:-1] for name in names], index=names)
    table = pd.DataFrame({"group": list(labels)}, index=names)
    made = Cohort({"expression": layer("expression", names)}, table, patients, frozenset(names[1::2]))
    return build_design(made, CONTRAST)


def test_normals_that_copy_their_patients_label_are_left_out_despite_one_slip():
    assert tissue_design("aa" * 5 + "bb" * 4 + "ba").samples.str.endswith("T").tolist() == [True] * 10


def test_normals_as_a_class_stay_and_a_mixed_class_is_named():
    assert (len(tissue_design("ab" * 10)), tissue_design("ab" * 10).notes) == (20, ())
    assert "both tumours and normal" in tissue_design("ab" * 5 + "bb" * 5).notes[0]
