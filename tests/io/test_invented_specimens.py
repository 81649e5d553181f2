"""A small invented file of each matrix format, so that a fresh clone reads them all."""

import numpy as np
import pytest

from pathlier import InputError, read_cohort
from tests.io.helpers import layer, table

A, B = "TCGA-AA-0001-01", "TCGA-AA-0002-01"
GCT = "#1.2\n2|2\nName|Description|a|b\nTP53|na|7.5|8\nMYC|na|9|6.25\n"
SERIES = (
    '!Series_title|"An invented series"\n!Sample_title|"first"|"second"\n'
    '!Sample_geo_accession|"GSM1"|"GSM2"\n!Sample_characteristics_ch1|"grade: low"|"grade: high"\n'
    '!series_matrix_table_begin\n"ID_REF"|"GSM1"|"GSM2"\n"TP53"|7.5|8\n"MYC"|9|6.25\n'
    "!series_matrix_table_end\n"
)
GISTIC = (
    f"Gene Symbol|Locus ID|Cytoband|{A}A-01D|{B}A-01D\nTP53|7157|17p13.1|{{}}|0\nMYC|4609|8q24.21|0|{{}}\n"
)


@pytest.mark.parametrize(
    ("file", "text", "name", "sample", "value"),
    [
        ("a.gct", GCT, "expression", "b", 8),
        ("GSE1_series_matrix.txt", SERIES, "expression", "GSM2", 8),
        ("HiSeqV2", f"sample|{A}|{B}\nTP53|7.5|8\nMYC|9|6.25\n", "expression", B, 8),
        (
            "medianexp.txt",
            f"Hybridization REF|{A}A-01R|{B}A-01R\nComposite Element REF|Signal|Signal\n"
            "TP53|7.5|8\nMYC|9|6.5\n",
            "expression",
            B,
            8,
        ),
        (
            "firehose.data.txt",
            f"Hybridization REF|{A}A|{A}A|{B}A|{B}A\n"
            "gene|raw_count|scaled_estimate|raw_count|scaled_estimate\n"
            "TP53|10|0.1|25|0.3\nMYC|90|0.9|75|0.7\n",
            "expression",
            B,
            np.log2(250_001),
        ),
        (
            f"jhu-usc.lvl-3.{A}A-01D-0001-05.txt",
            "Composite Element REF|Beta_value|Chromosome|Start|End|Gene_Symbol\n"
            "cg00000001|0.25|chr17|10|11|TP53;TP53\ncg00000002|NA|chr8|10|11|MYC\n",
            "methylation",
            A,
            0.25,
        ),
        (
            "genomestudio.txt",
            "[Header]\nGSGX Version|1.9.0\n[Sample Methylation Profile]\n"
            "TargetID|a.AVG_Beta|a.Detection Pval|b.AVG_Beta|b.Detection Pval|SYMBOL\n"
            "cg00000001|0.25|0|0.75|0|TP53\ncg00000002|0.5|0|0.1|0|MYC\n",
            "methylation",
            "b",
            0.75,
        ),
        (
            "signals.txt",
            "ID_REF|a Unmethylated Signal|a Methylated Signal\nTP53|600|300\nMYC|100|800\n",
            "methylation",
            "a",
            0.3,
        ),
    ],
)
def test_matrices(write, file, text, name, sample, value):
    assert layer(write(file, text), name=name).loc["TP53", sample] == pytest.approx(value)


@pytest.mark.parametrize(
    ("file", "values", "unit"),
    [
        ("all_data_by_genes.txt", (-0.8, 0.8), "copies_less_2"),
        ("renamed.txt", (-1.293, 0.8), "copies_less_2"),
        ("all_thresholded.by_genes.txt", (-1, 2), "gistic"),
        ("all_thresholded.by_genes.txt", (1, 2), "gistic"),
    ],
)
def test_gistic(write, file, values, unit):
    read = read_cohort({"copy_number": write(file, GISTIC.format(*values))}).layer("copy_number")
    assert read.unit == unit
    np.testing.assert_array_equal(read.aligned(["TP53", "MYC"], [A, B]), np.diag(values))


def test_gct_and_series_matrices_carry_their_samples(write):
    gct = "#1.3\n2|2|1|1\nid|symbol|a|b\ngrade|na|low|high\np1|TP53|7.5|8\np2|MYC|9|6.25\n"
    for path in write("a.gct", gct), write("GSE1_series_matrix.txt", SERIES):
        cohort = read_cohort({"expression": path})
        assert cohort.samples["grade"].tolist() == ["low", "high"]
        assert cohort.layer("expression").aligned(["MYC"]).tolist() == [[9, 6.25]]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [("a.gct", GCT, "declares 2 rows"), ("GSE1_series_matrix.txt", SERIES, "table_end is missing")],
)
def test_files_that_know_their_size_must_be_whole(write, file, text, message):
    with pytest.raises(InputError, match=message):
        layer(write(file, "".join(text.splitlines(keepends=True)[:-1])))


@pytest.mark.parametrize(
    "probe_map",
    [
        "#id|gene|chrom|chromStart|chromEnd|strand\ncg00000001|TP53,WRAP53|chr17|10|11|.\n",
        "Illumina, Inc.,,,\n[Assay],,,\nIlmnID,CHR,MAPINFO,UCSC_RefGene_Name\ncg00000001,17,10,TP53;WRAP53\n",
        "#ID = probe\n#Gene Symbol = symbols\nID|Gene Title|Gene Symbol\ncg00000001|p53|TP53 /// WRAP53\n",
    ],
    ids=["xena", "illumina", "geo"],
)
def test_probe_maps(write, probe_map):
    path = write("betas.tsv", "probe|a|b\ncg00000001|0.25|0.5\ncg00000002|0.1|0.2\n")
    genes = layer(path, table("a", "b"), "methylation", probe_maps={"methylation": write("map", probe_map)})
    assert genes["a"].to_dict() == {"TP53": 0.25, "WRAP53": 0.25}
