"""The facts of formats for which there is no specimen."""

import warnings

import numpy as np
import pandas as pd
import pytest

from pathlier import InputError, read_cohort
from pathlier.io.formats.coordinates import read_gene_coordinates
from pathlier.io.journal import Journal
from tests.io.helpers import layer, table

MAF = "Hugo_Symbol|Variant_Classification|Tumor_Sample_Barcode\n"


def test_a_maf_counts_only_variants_that_change_the_protein(write):
    path = write("a.maf", f"#version 2.4\n{MAF}TP53|Nonsense_Mutation|a\nTP53|Silent|a\nMYC|3'UTR|b\n")
    assert layer(path, table("a", "b", "c"), "mutation").to_dict() == {"a": {"TP53": 1}, "b": {"TP53": 0}}
    assert layer(pd.read_csv(path, sep="\t", comment="#"), name="variants").shape == (1, 2)


def test_a_maf_leaves_out_wildtype_loh_and_splice_region(write):
    rows = [
        f"{status}|Missense_Mutation|a|{status}\n" for status in ("Somatic", "Germline", "LOH", "Wildtype")
    ]
    text = f"{MAF.strip()}|Mutation_Status\n{''.join(rows)}NEAR|Splice_Region|a|Somatic\nAT|Splice_Site|a|\n"
    assert set(layer(write("a.maf", text), name="mutation").index) == {"Somatic", "Germline", "AT"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Hugo_Symbol|Tumor_Sample_Barcode|Start\nTP53|a|1\n", "Variant_Classification"),
        (MAF, "no variant changes a protein"),
        (f"{MAF}TP53|Silent|a\n", "no variant changes a protein"),
        ("Sample|Chromosome|Start|End|tcn\na|1|1|9|2\n", "Segment_Mean"),
        ("ID|chrom|loc.start|loc.end|seg.mean\na|1|900|10|0.5\n", "line 2: 900 to 10"),
        ("ID|chrom|loc.start|loc.end|seg.mean\na|1|1.000|90.000|0.5\n", "line 2: 1.000 to 90.000"),
        ("ID|chrom|loc.start|loc.end|seg.mean\na|9|1|90|0.5\n", "no segment covers a gene"),
        ("gene|sample|value\nA|a|1\nA|a|2\n", "line 3: 'A' has a second value"),
    ],
)
def test_bad_records(write, content, message):
    with pytest.raises(InputError, match=message):
        layer(write("a.txt", content), name="copy_number", gene_coordinates=write("g.bed", "1|0|50|A\n"))


def test_gff3_and_genes_at_several_places(write):
    places = [("chr6_alt", 1, 900), ("chrY", 1, 100), ("chrX", 1, 100), ("chrX", 5000, 5010)]
    lines = [f"{name}|.|gene|{start}|{end}|.|+|.|ID=gene:1;Name=A\n" for name, start, end in places]
    genes = read_gene_coordinates(write("g.gff3", "".join(lines)), Journal("g"))
    assert genes[["gene", "chromosome", "start", "end"]].to_numpy().tolist() == [["A", "X", 1, 100]]


@pytest.mark.parametrize(
    ("labels", "message"), [("1 0 0", "unclear which label"), ("0 1", "declares 3 samples but labels 2")]
)
def test_cls_codes(write, labels, message):
    frame = pd.DataFrame([[1.0, 2, 3]], ["A"], ["a", "b", "c"])
    cohort = read_cohort({"x": frame}, write("a.cls", "3 2 1\n# early late\n0 1 1\n"))
    assert cohort.samples["class"].tolist() == ["early", "late", "late"]
    with pytest.raises(InputError, match=message):
        read_cohort({"x": frame}, write("a.cls", f"3 2 1\n# early late\n{labels}\n"))


def test_a_gdc_download_of_several_data_types(write, tmp_path):
    write(
        "gdc_sample_sheet.tsv",
        "File ID|File Name|Data Type|Case ID|Sample ID|Tissue Type\n"
        "f1|1.maf|Masked Somatic Mutation|C1, C1|N1, T1|Normal, Tumor\n"
        "f2|2.maf|Masked Somatic Mutation|C2, C2|T2, N2|Tumor, Normal\n"
        "f3|3.txt|Methylation Beta Value|C1|T1|Tumor\n"
        "f4|4.txt|Methylation Beta Value|C1|N1|Normal\n",
    )
    write("f1/1.maf", f"{MAF}TP53|Missense_Mutation|aliquot1\n")
    write("f2/2.maf", f"{MAF}KRAS|Missense_Mutation|aliquot2\n")
    write("f3/3.txt", "cg1|0.25\ncg2|0.5\ncg3|0.1\n")
    write("f4/4.txt", "cg2|0.75\ncg1|NA\ncg3|0.1\n")
    cohort = read_cohort({"mutation": tmp_path, "methylation": tmp_path})
    mutations = cohort.layer("mutation").to_frame()
    assert mutations.to_dict() == {"T1": {"TP53": 1, "KRAS": 0}, "T2": {"TP53": 0, "KRAS": 1}}
    np.testing.assert_array_equal(cohort.layer("methylation").values[:2], [[0.25, np.nan], [0.5, 0.75]])
    assert cohort.samples["Tissue Type"].to_dict() == {"T1": "Tumor", "T2": "Tumor", "N1": "Normal"}
    assert cohort.patients["T1"] == cohort.patients["N1"] != cohort.patients["T2"]


def test_anndata_and_mudata(tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        anndata, mudata = pytest.importorskip("anndata"), pytest.importorskip("mudata")
        from scipy.sparse import csr_matrix

        obs = pd.DataFrame({"group": pd.Categorical(["case", "control", "case"])}, ["a", "b", "c"])
        var = pd.DataFrame({"gene_name": ["TP53", "MYC"]}, ["ENSG00000141510", "ENSG00000136997"])
        values = np.array([[1.0, 2], [0, 4], [5, 6]])
        rna = anndata.AnnData(csr_matrix(values), obs, var)
        protein = anndata.AnnData(pd.DataFrame({"TP53": [7.0, 8]}, ["c", "d"]))
        both = mudata.MuData({"expression": rna, "protein": protein})
        both.obs["site"] = list("wxyz")
        rna.write_h5ad(tmp_path / "a.h5ad")
        both.write_h5mu(tmp_path / "a.h5mu")
        backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    alone = [{"expression": source} for source in (rna, backed, tmp_path / "a.h5ad")]
    for source in (*alone, both, tmp_path / "a.h5mu"):
        cohort = read_cohort(source)
        np.testing.assert_array_equal(cohort.layer("expression").aligned(["TP53", "MYC"], "abc"), values.T)
        assert cohort.samples["group"].dropna().to_dict() == obs["group"].to_dict()
    assert cohort.layer("protein").to_frame().loc["TP53", "d"] == 8
    assert cohort.samples["site"].tolist() == list("wxyz")
    backed.file.close()
    (tmp_path / "a.h5ad").write_text("not HDF5")
    with pytest.raises(InputError, match="cannot be read"):
        layer(tmp_path / "a.h5ad")
