import numpy as np
import pytest

from pathlier.inference import exchangeable
from pathlier.inference.permutations import distinct_permutations, permute
from tests.inference.designs import make_design

PATIENTS = np.arange(20)


def test_two_cases_and_a_control_never_shuffle_and_are_cut_to_a_pair():
    design = make_design([1, 1, 0] * 20, PATIENTS.repeat(3))
    assert (design.is_case[permute(design, 20, 0)] == design.is_case).all()
    cut = exchangeable.testable(design)
    assert cut.samples.tolist() == design.samples[np.arange(60) % 3 != 1].tolist()
    assert distinct_permutations(cut) == 2**20
    assert "leave out 20" in cut.notes[0]


def test_repeats_that_follow_the_class_are_cut():
    design = make_design([1] * 20 + [0] * 10, [*PATIENTS[:10].repeat(2), *PATIENTS[10:]])
    assert distinct_permutations(design) == 1
    assert distinct_permutations(exchangeable.testable(design)) == 184_756


def test_a_layer_with_few_controls_does_not_hold_the_others_back():
    design = make_design([1] * 40 + [0] * 40, measured=[[1] * 80, [1] * 43 + [0] * 37])
    cut = exchangeable.testable(design)
    assert (cut.layers, len(cut)) == (("layer0",), 80)
    assert "leave out layer 'layer1'" in cut.notes[0]


def test_a_milder_case_keeps_the_layer_and_says_what_it_costs():
    design = make_design([1] * 60 + [0] * 60, measured=[[1] * 120, [1] * 75 + [0] * 45])
    noted = exchangeable.testable(design)
    assert noted.layers == design.layers
    assert "may find more" in noted.notes[0]


@pytest.mark.parametrize(
    "design",
    [
        make_design([1, 1, 0, 0] * 10, PATIENTS[:10].repeat(4)),
        make_design([1] * 20 + [0] * 20, PATIENTS.repeat(2)),
        make_design([1, 0] * 20, measured=[[1] * 40, [1] * 30 + [0] * 10]),
        make_design([1] * 60 + [0] * 8, measured=[[1] * 30 + [0] * 30 + [1] * 8, [0] * 30 + [1] * 38]),
    ],
    ids=[
        "balanced repeats",
        "repeats in both classes",
        "a layer missing at random",
        "normals on both layers",
    ],
)
def test_a_design_that_can_move_is_left_alone(design):
    assert exchangeable.testable(design) is design
