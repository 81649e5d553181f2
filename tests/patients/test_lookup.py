import pytest

from pathlier import InputError
from pathlier.patients.lookup import find_sample

IDS = [
    *["pt10", "pt1", "PT2", "Pt2", "TCGA-A2-A1G1-01", "TCGA-A2-A1G4-01A", "TCGA-A2-A1G4-11A", "TCGA-BH-A0AV"],
]
PATIENT_OF = {name: name for name in IDS} | {"s1": "ann", "s2": "ann", "s3": "bea", "ann": "cat"}


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("pt1", "pt1"),
        ("PT1", "pt1"),
        ("Pt2", "Pt2"),
        ("bea", "s3"),
        ("ann", "ann"),
        ("TCGA-A2-A1G1", "TCGA-A2-A1G1-01"),
        ("tcga.a2.a1g1.01", "TCGA-A2-A1G1-01"),
        ("TCGA-A2-A1G1-01A-21R-A13Q-07", "TCGA-A2-A1G1-01"),
        ("TCGA-A2-A1G4-11", "TCGA-A2-A1G4-11A"),
        ("TCGA-BH-A0AV-01A", "TCGA-BH-A0AV"),
    ],
)
def test_an_id_finds_its_own_sample(wanted, found):
    assert find_sample(wanted, PATIENT_OF) == found


@pytest.mark.parametrize(
    "wanted",
    ["pt", "pt100", "", "TCGA-A2-A1G2-01", "TCGA-A2-A1G1-11A", "TCGA-A2-A1G4-01B", "TCGA-BH-A0AV-11"],
)
def test_a_near_miss_finds_nobody(wanted):
    assert find_sample(wanted, PATIENT_OF) is None


@pytest.mark.parametrize(
    ("wanted", "listed"),
    [
        ("pt2", "'PT2', 'Pt2'"),
        ("TCGA-A2-A1G4", "'TCGA-A2-A1G4-01A', 'TCGA-A2-A1G4-11A'"),
        ("ANN", "'s1', 's2'"),
    ],
)
def test_several_matches_are_listed(wanted, listed):
    with pytest.raises(InputError, match=listed):
        find_sample(wanted, PATIENT_OF)
