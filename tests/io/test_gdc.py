"""Invented GDC downloads."""

import numpy as np
import pytest

from pathlier import InputError, read_cohort
from tests.io.helpers import layer

MAF = "#version gdc-1.0.0\nHugo_Symbol|Variant_Classification|Tumor_Sample_Barcode\n"
LOG2_SEGMENTS = "GDC_Aliquot|Chromosome|Start|End|Num_Probes|Segment_Mean\nx|1|1|900|9|0.58\n"
WHOLE_SEGMENTS = (
    "GDC_Aliquot|Chromosome|Start|End|Copy_Number|Major_Copy_Number|Minor_Copy_Number\ny|chr1|1|900|3|2|1\n"
)


@pytest.fixture
def download(write):
    """A folder with these files, of the samples S0, S1 and so on."""

    def write_download(*files):
        rows = [f"id{n}|{n}.tsv|C{n}|S{n}|Primary Tumor\n" for n in range(len(files))]
        for number, text in enumerate(files):
            write(f"gdc/id{number}/{number}.tsv", text)
        header = "File ID|File Name|Case ID|Sample ID|Sample Type\n"
        return write("gdc/gdc_sample_sheet.tsv", header + "".join(rows)).parent

    return write_download


def test_star_counts_and_the_clinical_table(download, write):
    header = (
        "# gene-model: GENCODE v36\ngene_id|gene_name|gene_type|unstranded|stranded_first|tpm_unstranded\n"
        "N_unmapped|||500|500|\n"
    )
    rows = (
        "ENSG00000141510.18|TP53|protein_coding|{}|1|2.5\nENSG00000146648.20|EGFR|protein_coding|{}|1|2.5\n"
    )
    folder = download(header + rows.format(25, 75), header + rows.format(100, 100))
    clinical = write(
        "clinical.tsv",
        "case_id|case_submitter_id|stage|treatment_type\nu0|C0|Stage I|Drug\nu0|C0|Stage I|Radiation\n"
        "u1|C1|'--|Drug\n",
    )
    cohort = read_cohort({"expression": folder}, clinical)
    np.testing.assert_allclose(cohort.layer("expression").aligned(["TP53"]), np.log2([[250_001, 500_001]]))
    assert cohort.samples["stage"].dropna().to_dict() == {"S0": "Stage I"}


def test_a_file_without_a_coding_variant_is_a_sample_of_zeros(download):
    folder = download(MAF, f"{MAF}MYC|Silent|x\n", f"{MAF}TP53|Missense_Mutation|y\n", MAF)
    assert layer(folder, name="mutation").to_dict("index") == {"TP53": {"S0": 0, "S1": 0, "S2": 1, "S3": 0}}


def test_protein_files(download, write):
    header = "AGID|lab_id|catalog_number|set_id|peptide_target|protein_expression\n"
    rows = "AGID1|882|sc-1|Old|P53|{}\nAGID2|913|9272|Old|AKT|{}\n"
    folder = download(header + rows.format(0.5, "NA"), header + rows.format(-0.25, 1))
    np.testing.assert_array_equal(
        layer(folder, name="protein").loc[["P53", "AKT"]], [[0.5, -0.25], [np.nan, 1]]
    )
    antibodies = write(
        "antibodies.tsv", "AGID|peptide_target|gene_name\nAGID1|P53|TP53\nAGID2|AKT|AKT1/AKT2\n"
    )
    genes = layer(folder, name="protein", probe_maps={"protein": antibodies})
    assert genes["S1"].to_dict() == {"TP53": -0.25, "AKT1": 1, "AKT2": 1}


def test_whole_and_log2_segments_are_never_merged(download, write):
    genes = write("genes.bed", "1|10|50|A\n")
    cohort = read_cohort({"cnv": download(WHOLE_SEGMENTS, WHOLE_SEGMENTS)}, gene_coordinates=genes)
    assert (cohort.layer("cnv").unit, cohort.layer("cnv").values.tolist()) == ("copies", [[3, 3]])
    with pytest.raises(InputError, match="copies beside log2 ratios"):
        read_cohort({"cnv": download(LOG2_SEGMENTS, WHOLE_SEGMENTS)}, gene_coordinates=genes)
