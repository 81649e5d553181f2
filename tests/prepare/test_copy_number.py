import numpy as np
import pandas as pd
import pytest

from pathlier import read_cohort
from pathlier.data import Layer
from pathlier.prepare.copy_number import copies_gained, copy_number_unit

GAINED = np.random.default_rng(0).normal(0, 0.05, (50, 20))
GAINED[:5, :4] += 0.8
GAINED[5, 0] = 3.657
IN_UNITS = {"log2": np.log2(1 + GAINED / 2), "copies": GAINED + 2, "copies_less_2": GAINED}


def frame(values):
    return pd.DataFrame(values).rename(index="G{}".format, columns="S{}".format)


@pytest.mark.parametrize("unit", IN_UNITS)
def test_every_unit_gives_the_same_copies(unit):
    table = frame(IN_UNITS[unit])
    for layer in Layer.from_frame("copy_number", table), read_cohort({"cnv": table}).layers["cnv"]:
        assert copy_number_unit(layer) == unit
        np.testing.assert_allclose(copies_gained(layer.values, unit), GAINED, atol=1e-5)


def test_a_step_of_gistic_is_a_copy():
    layer = Layer.from_frame("copy_number", frame(np.array([[-2, 0, 1], [0, 2, np.nan]])))
    np.testing.assert_array_equal(copies_gained(layer.values, copy_number_unit(layer)), layer.values)


@pytest.mark.parametrize(("scale", "unit"), [("copies_less_2", "copies_less_2"), ("ratio", "log2")])
def test_a_declared_scale_wins_and_outlasts_a_selection(scale, unit):
    cohort = read_cohort({"cnv": frame(np.abs(GAINED[6:]))}, scales={"cnv": scale})
    assert copy_number_unit(cohort.select(samples=["S1"]).layers["cnv"]) == unit
