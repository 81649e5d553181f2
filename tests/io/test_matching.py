"""Samples, genes and scales across files."""

import numpy as np
import pandas as pd
import pytest

from pathlier import Contrast, InputError, read_cohort
from pathlier.data import GeneSets, Layer, build_design
from tests.io.helpers import layer, logged, table


def matrix(*samples, genes=("TP53", "MYC")):
    """Each sample's values are its position plus a half."""
    return pd.DataFrame([np.arange(len(samples)) + 0.5] * len(genes), list(genes), list(samples))


def rows(*genes):
    return pd.DataFrame({"S1": np.arange(len(genes)) + 0.5, "S2": 0.0}, list(genes))


def places(frame):
    return (frame.iloc[0] - 0.5).to_dict()


@pytest.mark.parametrize(
    ("in_layer", "in_table"),
    [
        (" s1 ", "S1"),
        ("Patient 1", "patient_1"),
        ("X01.a", "01-A"),
        ("7", "007"),
        (7, "7.0"),
        ("NA", "NA"),
        ("Zoe\u0308", "Zo\xeb"),
        ("TCGA.AB.1234", "TCGA-AB-1234"),
        ("tcga.ab.1234.01a.11r.a00z.07", "TCGA-AB-1234-01"),
        ("TCGA-AB-1234-01", "TCGA-AB-1234-01A"),
        ("TCGA-AB-1234", "TCGA-AB-1234-01A"),
        ("TARGET-20-PADYIR-09A-01D", "TARGET-20-PADYIR-09A-01R"),
    ],
)
def test_spellings_of_one_sample(in_layer, in_table):
    assert places(layer(matrix("other", in_layer), table(in_table, "other"))) == {"other": 0, in_table: 1}


@pytest.mark.parametrize(
    ("in_layer", "in_table"),
    [
        ("1-11", "11-1"),
        ("CD34+", "CD34-"),
        ("TCGA-AB-1234-11A", "TCGA-AB-1234-01A"),
        ("TCGA-AB-1234-06", "TCGA-AB-1234-01"),
        ("TCGA-AB-1234", "TCGA-AB-1234-11"),
    ],
)
def test_different_samples_never_match(in_layer, in_table):
    cohort = read_cohort({"expression": matrix("other", in_layer)}, table(in_table, "other"))
    assert cohort.samples.index.tolist() == ["other"]
    assert in_layer in logged(cohort, "dropped")
    assert in_table in logged(cohort, "dropped")


def test_ids_that_differ_only_in_case_stay_apart():
    assert places(layer(matrix("a1", "A1"), table("A1", "a1"))) == {"a1": 0, "A1": 1}


def test_replicates_are_averaged_unless_one_is_closer():
    frame = matrix(
        "TCGA-AB-0001-01A", "TCGA-AB-0001-01B", "TCGA-AB-0002-01A-11R", "TCGA-AB-0002-01B-11R", "S", "S"
    )
    cohort = read_cohort({"expression": frame}, table("TCGA-AB-0001-01", "TCGA-AB-0002-01B", "S"))
    assert places(cohort.layer("expression").to_frame()) == {
        "TCGA-AB-0001-01": 0.5,
        "TCGA-AB-0002-01B": 3,
        "S": 4.5,
    }
    assert "averaged: 2" in logged(cohort, "warning")


def test_a_table_of_patients_keeps_tumours_and_normals_apart():
    patients = [f"TCGA-AB-000{number}" for number in range(6)]
    frame = matrix(*(f"{patient}-01A" for patient in patients), f"{patients[0]}-11A")
    cohort = read_cohort({"expression": frame, "protein": matrix(*patients)}, table(*patients))
    assert cohort.layer("protein").samples.tolist() == [f"{patient}-01" for patient in patients]
    assert places(cohort.layer("expression").to_frame())["TCGA-AB-0000-11"] == 6
    assert cohort.normals == {"TCGA-AB-0000-11"}
    assert cohort.patients["TCGA-AB-0000-11"] == cohort.patients["TCGA-AB-0000-01"] == patients[0]
    assert cohort.samples["tissue"].value_counts().to_dict() == {"tumour": 6, "normal": 1}
    assert len(build_design(cohort, Contrast("group", "case"))) == 6


def test_the_id_column_is_not_confused_with_row_numbers_or_patients(write):
    samples = write("s.csv", '"","age","code","group"\n1,3,2,b\n2,3,3,c\n3,1,1,a\n')
    assert read_cohort({"x": matrix(1, 2, 3)}, samples).samples["group"].to_dict() == {
        "1": "a",
        "2": "b",
        "3": "c",
    }
    both = pd.DataFrame({"patient": ["TCGA-AB-0001"] * 2, "barcode": ["TCGA-AB-0001-01", "TCGA-AB-0001-11"]})
    assert (
        read_cohort({"x": matrix(*both["barcode"])}, both).samples.index.tolist() == both["barcode"].tolist()
    )


def test_numbered_samples_are_told_from_entrez_ids():
    frame = matrix(1, 2, 3, genes=range(1, 40))
    pd.testing.assert_frame_equal(layer(frame.T, table(1, 2, 3)), layer(frame, table(1, 2, 3)))
    assert layer(frame, table(1, 2, 3)).shape == (39, 3)


def test_tables_join_by_sample_or_patient_and_stack():
    samples = pd.DataFrame({"SAMPLE_ID": ["a", "b", "c", "d"], "PATIENT_ID": ["p1", "p1", "p2", "p3"]})
    patients = pd.DataFrame({"stage": ["II", "IV"]}, ["P1", "P2"])
    cohort = read_cohort({"x": matrix(*"abcd")}, [patients, samples[:2], samples[2:], table(*"dcba")])
    assert cohort.samples["stage"].dropna().to_dict() == {"a": "II", "b": "II", "c": "IV"}
    assert cohort.samples["group"].tolist() == ["control", "case", "control", "case"]
    assert cohort.patients.tolist() == ["P1", "P1", "P2", "P3"]
    with pytest.raises(InputError, match="no column has the IDs of the other sample table"):
        read_cohort({"x": matrix(*"abcd")}, [samples, table("y", "z")])


def test_samples_in_rows_may_carry_their_labels():
    frame = matrix("a", "b").T.assign(group=["case", "control"]).rename_axis("sample")
    cohort = read_cohort({"expression": frame})
    assert cohort.layer("expression").features.tolist() == ["TP53", "MYC"]
    assert cohort.samples["group"].to_dict() == {"a": "case", "b": "control"}


def test_gene_names_lose_their_decorations_and_share_one_spelling():
    names = ["TP53|7157", "ENSG00000146648.12", "?|100130426", "MYC (4609)", "C1orf43", "1-Mar", "?"]
    cohort = read_cohort({"expression": rows(*names), "protein": rows("tp53", "C1ORF43")}, table("S1", "S2"))
    expected = ["TP53", "ENSG00000146648", "100130426", "MYC", "C1orf43", "1-Mar"]
    assert cohort.layer("expression").features.tolist() == expected
    assert cohort.layer("protein").features.tolist() == ["TP53", "C1orf43"]
    assert "dates" in logged(cohort, "warning")
    assert "'1-Mar'" in logged(cohort, "warning")


def test_hgnc_updates_what_is_unambiguous(hgnc):
    frame = layer(rows("mll", "7157", "ENSG00000146648.3", "SHARED", "HLA.A"), hgnc=hgnc)
    assert frame.index.tolist() == ["KMT2A", "TP53", "EGFR", "SHARED", "HLA-A"]
    assert layer(rows("EGFR"), hgnc=hgnc).index.tolist() == ["EGFR"]


@pytest.mark.parametrize(
    ("rule", "expected"), [("variance", [0, 4]), ("mean", [5, 5]), ("average", [2.5, 4.5])]
)
def test_repeated_genes_follow_the_rule(rule, expected):
    frame = pd.DataFrame([[5.0, 5], [0, 4]], ["TP53", "tp53"], ["S1", "S2"])
    assert layer(frame, collapse=rule).loc["TP53"].tolist() == expected


@pytest.mark.parametrize(
    ("name", "fix"), [("ENSG00000141510", "--hgnc"), ("cg00000292", "--probe-map protein=")]
)
def test_a_layer_of_ids_beside_symbols_is_refused(name, fix):
    with pytest.raises(InputError, match=fix):
        read_cohort({"expression": rows("TP53"), "protein": rows(name)})


def test_probes_become_genes_and_stay_available(write):
    probe_map = write("map.tsv", "cg1|A\ncg2|A;B;A\ncg3|\ncg4|C\n")
    frame = pd.DataFrame(
        [[0.1, 0.3], [0.1, 0.9], [0.2, 0.6], [0.5, 0.5]], ["cg1", "cg2", "cg3", "cg4"], ["a", "b"]
    )
    cohort = read_cohort({"methylation": frame}, probe_maps={"methylation": probe_map}, min_variance=0.001)
    made = cohort.layer("methylation")
    assert made.to_frame()["b"].to_dict() == {"A": 0.9, "B": 0.9}
    assert made.probes.features.tolist() == ["cg1", "cg2", "cg3"]
    assert list(made.probe_genes.items()) == [("cg1", "A"), ("cg2", "A"), ("cg2", "B")]


def test_probes_with_positions(write):
    genes = write("genes.bed", "track name=x\nchr1|9999|20000|PLUS|0|+\nchr1|50000|60000|MINUS|0|-\n")
    probe_map = write(
        "map.csv", "probe,chr,position\np1,1,9000\np2,1,10000\np3,1,20000\np4,1,61000\np5,2,1\n"
    )
    frame = pd.DataFrame({"a": [0.1, 0.2, 0.4, 0.8, 0.9]}, ["p1", "p2", "p3", "p4", "p5"])
    maps = dict.fromkeys(["methylation", "copy_number"], probe_map)
    cohort = read_cohort(dict.fromkeys(maps, frame), probe_maps=maps, gene_coordinates=genes)
    assert cohort.layer("copy_number").to_frame()["a"].to_dict() == {"PLUS": pytest.approx(0.3)}
    expected = {"p1": "PLUS", "p2": "PLUS", "p4": "MINUS"}
    assert cohort.layer("methylation").probe_genes.to_dict() == expected
    with pytest.raises(InputError, match="--gene-coordinates"):
        read_cohort(dict.fromkeys(maps, frame), probe_maps=maps)


def test_conversions_are_reported_and_leave_the_input_alone():
    betas = pd.DataFrame(np.random.default_rng(0).beta(0.5, 0.8, (50, 4)), columns=list("abcd"))
    m_values = np.log2(betas / (1 - betas))
    before = m_values.copy()
    cohort = read_cohort({"methylation": m_values})
    np.testing.assert_allclose(cohort.layer("methylation").values, betas)
    assert "M-values" in logged(cohort, "converted")
    pd.testing.assert_frame_equal(m_values, before)


def test_an_unclear_scale_stops_until_it_is_declared():
    frame = pd.DataFrame({"a": [0.9, 1.0], "b": [1.1, 2.0]})
    with pytest.raises(InputError, match="--scale copy_number=SCALE"):
        layer(frame, name="copy_number")
    np.testing.assert_allclose(
        layer(frame, name="copy_number", scales={"copy_number": "ratio"}), np.log2(frame)
    )
    assert read_cohort({"dnam": frame}, scales={"dnam": "percent"}).layer("dnam").kind == "methylation"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scales": {"expresion": "log2"}}, "Did you mean 'expression'"),
        ({"scales": {"expression": "count"}}, "Did you mean 'counts'"),
        ({"scales": {"expression": "beta"}}, "not a scale of expression"),
        ({"scales": {"expression": "counts"}}, "from -1 to .* not on the scale counts"),
        ({"min_variance": 99}, "Lower --min-variance"),
        ({"gene_coordinates": "absent.gtf"}, "absent.gtf: there is no such file"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        layer(matrix("a", "b") - 1.5, **options)


@pytest.mark.parametrize(
    ("layers", "samples", "message"),
    [
        ({"x": "absent.tsv"}, None, "absent.tsv: there is no such file"),
        ({"x": matrix("a")}, "absent.tsv", "absent.tsv: there is no such file"),
        ({"x": np.ones((2, 2))}, None, "layer 'x': a ndarray cannot be read"),
        ({"x": matrix("a"), "y": matrix("b")}, table("a"), "layer 'y': none of its samples"),
        ({}, None, "Name each layer"),
        (matrix("a"), None, "Name each layer"),
    ],
)
def test_bad_sources(layers, samples, message):
    with pytest.raises(InputError, match=message):
        read_cohort(layers, samples)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Methylation", "methylation"),
        ("copy-number", "copy_number"),
        ("RNA-seq", "expression"),
        ("x", "other"),
    ],
)
def test_a_layers_name_gives_its_kind_or_a_warning(name, kind):
    cohort = read_cohort({name: matrix("a", "b") / 4})
    assert cohort.layer(name).kind == Layer.from_frame(name, matrix("a")).kind == kind
    assert ("--direction x=down" in logged(cohort, "warning")) == (kind == "other")


def test_genes_that_r_respelled_match_and_never_merge():
    names = ["HLA.A", "NKX2.1", "X7SK", "AC1.19", "AC1-19", "MYC"]
    cohort = read_cohort({"expression": rows(*names), "protein": rows("HLA-A", "AC1-19")})
    assert cohort.genes.tolist() == sorted(names)
    members = GeneSets({"set": ["HLA-A", "NKX2-1", "7SK", "AC1.19", "MYC"]}).membership(cohort.genes)
    assert set(cohort.genes[members.indices]) == set(names) - {"AC1-19"}


def test_a_commented_row_is_left_out(write):
    cohort = read_cohort({"x": matrix("S1", "S2", "S3")}, write("s.tsv", "id|group\nS1|a\n#S2|a\nS3|b\n"))
    assert cohort.samples.index.tolist() == ["S1", "S3"]
    assert "'#S2'" in logged(cohort, "dropped")


def test_a_sample_without_counts_is_dropped():
    cohort = read_cohort({"expression": pd.DataFrame({"a": [100, 900], "b": 0}, ["A", "B"])})
    assert cohort.samples.index.tolist() == ["a"]
    assert "no count above 0: 1 ('b')" in logged(cohort, "dropped")


def test_a_forgotten_sample_table_is_named():
    with pytest.raises(InputError, match="--samples"):
        build_design(read_cohort({"x": matrix("a", "b")}), Contrast("group", "case"))


def test_the_distinct_level_of_the_columns_names_the_samples():
    frame = matrix("a", "b", "c")
    frame.columns = pd.MultiIndex.from_arrays([frame.columns, ["case", "case", "control"]])
    assert places(layer(frame, table(*"abc"))) == {"a": 0, "b": 1, "c": 2}


def test_true_and_false_are_mutations(write):
    path = write("m.csv", '"","a","b"\n"TP53",TRUE,FALSE\n"MYC",NA,TRUE\n')
    np.testing.assert_array_equal(layer(path, name="mutation"), [[1, 0], [np.nan, 1]])


def test_long_tables_are_spread_or_refused(tmp_path):
    wide = matrix(*"abcd")
    long = wide.rename_axis("gene").reset_index().melt("gene", var_name="sample", value_name="tpm")
    pd.testing.assert_frame_equal(layer(long.set_index(["gene", "sample"])), layer(wide))
    with pytest.raises(InputError, match="gene, sample and value"):
        layer(long.set_axis(["marker", "who", "score"], axis=1))
    pytest.importorskip("pyarrow")
    long.to_parquet(tmp_path / "long.parquet")
    pd.testing.assert_frame_equal(layer(tmp_path / "long.parquet"), layer(wide))


def test_a_column_in_two_tables_fills_gaps_and_stays_numbers_or_else_is_numbered():
    values = pd.DataFrame([[1.5, 2.5, 3.5]], ["TP53"], list("abc"))
    first = pd.DataFrame({"sample": list("abc"), "months": [12.345, None, 3.125], "arm": list("xxy")})
    second = first.assign(months=[12.345, 7.125, None], arm=list("xyy"), site="A")
    table = read_cohort({"expression": values}, [first, second]).samples
    assert (table["months"].dtype, table["months"].tolist()) == (float, [12.345, 7.125, 3.125])
    assert (table["arm"].tolist(), table["arm (2)"].tolist()) == (list("xxy"), list("xyy"))


@pytest.mark.parametrize(
    "labels",
    [
        {"Name": ["ENSG00000141510.16", "ENSG00000136997.14"], "Description": ["TP53", "MYC"]},
        {"ENTITY_STABLE_ID": ["cg00000001", "cg00000002"], "NAME": ["TP53", "MYC"]},
    ],
)
def test_symbols_under_another_heading_name_the_genes(labels):
    values = pd.DataFrame(labels | {"a": [1.5, 2.5], "b": [3.5, 4.5]})
    layer = read_cohort({"expression": values}, pd.DataFrame({"sample": ["a", "b"]})).layers["expression"]
    assert layer.to_frame()["b"].to_dict() == {"TP53": 3.5, "MYC": 4.5}
