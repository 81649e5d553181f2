"""What the sample table settles, what only an option can, and the record of all that is dropped."""

import numpy as np
import pandas as pd
import pytest

from pathlier import InputError, read_cohort
from pathlier.io.new_samples import read_new_samples
from tests.io.helpers import dropped, layer, table

GENES = ["TP53", "MYC", "EGFR", "KRAS", "JUN", "CCND1", "APP", "LUM"]
IDS = [f"S{number}" for number in range(12)]
RNG = np.random.default_rng(0)
VALUES = pd.DataFrame(RNG.normal(8, 1, (8, 12)).round(2), GENES, IDS)
COUNTS = pd.DataFrame(RNG.integers(60, 5000, (8, 12)), GENES, IDS)


@pytest.fixture
def book(tmp_path):
    with pd.ExcelWriter(tmp_path / "b.xlsx", engine="openpyxl") as writer:
        for name, values in {"old": VALUES + 9, "raw": VALUES + 1, "final": VALUES}.items():
            values.to_excel(writer, sheet_name=name)
        table(*IDS).assign(site=["a", *[None] * 10, "b"]).to_excel(writer, sheet_name="clinical", index=False)
        writer.sheets["old"].sheet_state = "hidden"
        writer.sheets["clinical"].merge_cells("C2:C12")
    return tmp_path / "b.xlsx"


def test_the_first_visible_sheet_is_read_unless_one_is_named(book):
    pd.testing.assert_frame_equal(layer(book), VALUES + 1)
    pd.testing.assert_frame_equal(layer(book, table(*IDS), sheet="Final"), VALUES)
    pd.testing.assert_frame_equal(read_new_samples(book, GENES, sheet="old"), VALUES + 9)
    cohort = read_cohort({"expression": book}, book, sheet={"*": "final", "samples": "clinical"})
    assert cohort.samples["site"].tolist() == ["a"] * 11 + ["b"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheet": "finale"}, "Did you mean 'final'"),
        ({"sheet": "clinical"}, "sheet 'clinical'.*no numbers"),
        ({"sheet": {"expresion": "raw"}}, "Did you mean 'expression'"),
        ({"id_column": "probe"}, "--id-column names 'probe', which no file has"),
        ({"id_column": {"samples": "code"}}, "--id-column names 'code'.*'group'"),
        ({"samples_in": "row"}, "'rows' or 'columns'"),
    ],
)
def test_a_slip_in_an_option_is_named(book, options, message):
    with pytest.raises(InputError, match=message):
        layer(book, table(*IDS), **options)


def test_the_id_column_of_a_matrix():
    frame = VALUES.assign(alias=[gene.lower() + "x" for gene in GENES]).rename_axis("gene").reset_index()
    assert layer(frame).index.tolist() == GENES
    assert layer(frame, table(*IDS), id_column="alias").index.tolist() == frame["alias"].tolist()
    rows = COUNTS.T.assign(CODE=np.arange(12) * 7 + 100)
    assert layer(rows, id_column="CODE", samples_in="rows").columns.tolist() == list(map(str, rows["CODE"]))


def test_two_columns_of_the_table_that_match_need_the_id_column():
    samples = pd.DataFrame({"tumour": IDS, "partner": IDS[::-1], "number": range(12)})
    with pytest.raises(InputError, match=r"both 'tumour' and 'partner'.*--id-column"):
        layer(VALUES, samples)
    assert read_cohort({"x": VALUES}, samples, id_column="partner").samples.loc["S0", "number"] == 11


def test_numbers_on_both_sides_need_samples_in():
    square = pd.DataFrame(RNG.normal(size=(12, 12)), range(1, 13), range(1, 13))
    with pytest.raises(InputError, match="--samples-in rows or columns"):
        layer(square, table(*range(1, 13)))
    for side, expected in {"rows": square.T, "columns": square}.items():
        np.testing.assert_array_equal(layer(square, table(*range(1, 13)), samples_in=side), expected)


@pytest.mark.parametrize("corner", [None, "sample", "id"])
@pytest.mark.parametrize("values", [VALUES, VALUES[["S1"]]])
def test_with_no_sample_table_the_genes_show_the_side(tmp_path, values, corner):
    for frame in (values, values.T):
        frame.rename_axis(corner).to_csv(tmp_path / "m.csv")
        pd.testing.assert_frame_equal(layer(tmp_path / "m.csv"), values)


def test_traits_beside_counts_are_neither_genes_nor_depth(tmp_path):
    traits = {"relapsed": [0, 1] * 6, "OS_DAYS": np.arange(12) * 900, "purity": np.linspace(0.1, 0.9, 12)}
    COUNTS.T.assign(**traits).to_csv(path := tmp_path / "m.csv")
    for samples in (path, None):
        cohort = read_cohort({"expression": path}, samples)
        pd.testing.assert_frame_equal(cohort.layer("expression").to_frame(), layer(COUNTS))
        assert cohort.samples["relapsed"].tolist() == traits["relapsed"]


def test_mouse_symbols_are_no_traits():
    counts = COUNTS.set_axis(["Actb", *(f"Gm{number}" for number in range(7))])
    pd.testing.assert_frame_equal(layer(counts.T, table(*IDS)), layer(counts))


@pytest.mark.parametrize("heading", ["subject_id", "Donor", "participant", "Individual ID"])
def test_other_headings_name_patients(heading):
    people = [f"P{number // 2}" for number in range(12)]
    samples = table(*IDS).assign(patient=["yes", "no"] * 6, **{heading: people})
    assert read_cohort({"x": VALUES}, samples).patients.tolist() == people


def test_everything_dropped_is_listed_in_full():
    empty = [f"E{number}" for number in range(20)]
    frame = VALUES.reindex([*GENES, *empty]).rename({"LUM": "?"}).assign(S0=np.nan)
    absent = [f"T{number}" for number in range(20)]
    cohort = read_cohort({"expression": frame}, table(*IDS[:4], *absent))
    assert dropped(cohort, "features") == {*empty, "row 8"}
    assert {(entry.layer, entry.reason): entry.names for entry in cohort.log if entry.axis == "samples"} == {
        ("expression", "Not in the sample table"): tuple(IDS[4:]),
        ("expression", "Samples with no value"): ("S0",),
        ("", "Rows that no layer has"): tuple(absent),
    }


def test_a_conversion_is_worded_for_a_manuscript():
    steps = [(entry.layer, entry.step) for entry in read_cohort({"rna": COUNTS}).log if entry.step]
    assert steps == [("rna", "were converted from counts to log2(counts per million + 1)")]
