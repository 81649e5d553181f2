import dataclasses

import numpy as np
import pandas as pd
import pytest

from pathlier import Contrast, InputError
from pathlier.data.columns import matching

STAGES = ["I", "IA", "IB2", "II", "IIA", "IIB", "IIC", "III", "IIIA", "IIIB", "IIIC", "IV", "IVA", "IVB"]


def classes(values, *groups, label="group"):
    is_case = read(Contrast(label, *groups), pd.DataFrame({"Group": values}))
    return is_case.to_dict()


def test_labels_match_despite_case_spaces_and_types():
    assert classes([" Lum A", "luma", "BASAL "], "LumA") == {0: True, 1: True, 2: False}
    assert classes([1.0, 0.0, np.nan], 1) == {0: True, 1: False}
    assert classes(["+", "-"], "+") == {0: True, 1: False}
    assert classes([True, False], "true") == {0: True, 1: False}


@pytest.mark.parametrize("missing", ["[Not Available]", "[Unknown]", "not reported", "'--", "N/A", "", None])
def test_missing_values_are_never_the_controls(missing):
    assert classes(["mutant", missing, "none"], "mutant") == {0: True, 2: False}
    with pytest.raises(InputError, match="No value is left for the controls"):
        classes(["mutant", missing], "mutant")


@pytest.mark.parametrize("prefix", ["", "Stage ", "FIGO stage "])
@pytest.mark.parametrize(
    ("case", "control", "cases", "controls"),
    [
        (["III", "IV"], ["I", "II"], STAGES[7:], STAGES[:7]),
        ("III-IVA", "IA-IIB", STAGES[7:13], STAGES[:6]),
        ("stage 4", "Stage IA\u2013IIIB", STAGES[11:], STAGES[:10]),
        ("III", "IIIA", ["III", "IIIB", "IIIC"], ["IIIA"]),
    ],
)
def test_stage_groups(prefix, case, control, cases, controls):
    table = pd.DataFrame({"x": [prefix + stage for stage in STAGES]}, STAGES)
    if prefix and control == "IIIA":
        control = prefix + control
    is_case = read(Contrast("x", case, control), table)
    assert is_case.to_dict() == dict.fromkeys(cases, True) | dict.fromkeys(controls, False)


def test_numbers_are_stages_only_in_a_stage_column():
    table = pd.DataFrame({"stage": ["3a", "IIIB", "1"], "arm": ["3a", "3", "1"]})
    assert matching(table, "stage", ["3", "4"], "table").tolist() == [0, 1]
    assert matching(table, "arm", ["3"], "table").tolist() == [1]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (("erly", "I"), "no value 'erly'. Did you mean 'early'"),
        (("early",), "Name the controls"),
        (("early", "EARLY"), "both cases and controls"),
        (("I-II", "II-III"), "'IIA' marks both"),
        (("IV", "I"), "no value 'IV'"),
        (("early", "Unknown"), "stands for a missing value"),
    ],
)
def test_bad_groups(groups, message):
    with pytest.raises(InputError, match=message):
        classes(["early", "I", "IIA", "Unknown"], *groups)


def test_an_unknown_column():
    with pytest.raises(InputError, match=r"no column 'grop'\. Did you mean 'Group'"):
        classes(["a", "b"], "a", label="grop")


def test_an_event_within_a_time():
    rows = {
        "early event": ("Dead", 10, None),
        "event on the day": ("Dead", 36, None),
        "late event": ("Dead", 50, None),
        "followed": ("Alive", None, 36),
        "censored": ("Alive", None, 35),
        "no time": ("Dead", None, None),
    }
    table = pd.DataFrame(rows.values(), list(rows), ["status", "death", "visit"])
    contrast = Contrast("status", "dead", time="death,visit", within=36)
    expected = {"early event": True, "event on the day": True, "late event": False, "followed": False}
    assert read(contrast, table).to_dict() == expected
    assert Contrast(**dataclasses.asdict(contrast)) == contrast
    with pytest.raises(InputError, match="no time for any patient without an event"):
        Contrast("status", "dead", time="death", within=36).read(table, "table")
    with pytest.raises(InputError, match="runs from 10 to 50"):
        Contrast("status", "dead", time="death,visit", within=1095).read(table, "table")
    with pytest.raises(InputError, match=r"has '1\.400'"):
        contrast.read(table.assign(visit="1.400"), "table")
    with pytest.raises(InputError, match="both time and within"):
        Contrast("status", "dead", within=36)


def read(contrast, table):
    samples, response, _ = contrast.read(table, "table")
    return pd.Series(response.is_case, samples)
