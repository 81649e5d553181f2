import pandas as pd
import pytest

from pathlier import read_cohort
from pathlier.io.barcodes import barcode_in, parse_barcode


@pytest.mark.parametrize(
    ("name", "sample", "sample_type"),
    [
        ("TCGA.AB.1234.01A.11R", "TCGA-AB-1234-01", "primary tumour"),
        ("TARGET-20-PAAAAA-09A-01R", "TARGET-20-PAAAAA-09", "primary tumour, bone marrow"),
        ("TARGET-20-PAAAAA-EOI2-14A-01R", "TARGET-20-PAAAAA-EOI2-14", "normal bone marrow"),
        (
            "TARGET-20-PAAAAA-Sorted-leukemic-03A",
            "TARGET-20-PAAAAA-SORTED-LEUKEMIC-03",
            "primary tumour, blood",
        ),
        ("TARGET-30-PAAAAA-50.2A", "TARGET-30-PAAAAA-50.2", "type 50"),
    ],
)
def test_parts(name, sample, sample_type):
    barcode = parse_barcode(name)
    assert (barcode.sample, barcode.sample_type) == (sample, sample_type)
    assert parse_barcode(sample) == barcode._replace(part="")


def test_a_file_name_gives_its_whole_barcode():
    assert barcode_in("x.TARGET-30-PAAAAA-50.2A.txt") == "TARGET-30-PAAAAA-50.2A"


def test_a_patients_target_samples_stay_apart_under_one_patient():
    names = [f"TARGET-20-PAAAAA-{end}" for end in ("09A", "14A", "EOI2-14A", "50.1A", "50.2A")]
    values = pd.DataFrame([[1.0, 2, 3, 4, 5]], ["TP53"], names)
    cohort = read_cohort({"expression": values}, pd.DataFrame({"patient": ["TARGET-20-PAAAAA"], "age": [9]}))
    assert cohort.layer("expression").values.tolist() == [[1, 2, 3, 4, 5]]
    assert set(cohort.patients) == {"TARGET-20-PAAAAA"}
    assert cohort.normals == {"TARGET-20-PAAAAA-14", "TARGET-20-PAAAAA-EOI2-14"}
