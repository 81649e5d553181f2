"""Invented study folders, laid out as cBioPortal's file formats page describes."""

import numpy as np
import pytest

from pathlier import InputError, read_cohort
from tests.io.helpers import logged

NA = np.nan


@pytest.fixture
def profile(write):
    def write_profile(name, alteration, datatype, data, meta_name=None, **fields):
        fields = {"genetic_alteration_type": alteration, "datatype": datatype, "stable_id": name, **fields}
        meta = "".join(f"{key}: {value}\n" for key, value in fields.items())
        write(meta_name or f"meta_{name}.txt", f"{meta}data_filename: data_{name}.txt\n")
        write(f"data_{name}.txt", data)

    return write_profile


@pytest.fixture
def study(tmp_path, write, profile):
    """Samples a and b have variants, c and d were sequenced without any, and e was not sequenced."""
    rows = "".join(f"{name.upper()}|{name}\n" for name in "abcde")
    header = "#Patient|Sample\n#Patient|Sample\n#STRING|STRING\n#1|1\nPATIENT_ID|SAMPLE_ID\n"
    profile("samples", "CLINICAL", "SAMPLE_ATTRIBUTES", header + rows)
    profile("patients", "CLINICAL", "PATIENT_ATTRIBUTES", "PATIENT_ID|OS_MONTHS\nA|3.5\nB|20\n")
    variants = "TP53|Missense_Mutation|a\nATM|Nonsense_Mutation|a\nTP53|Splice_Site|b\n"
    header = "Hugo_Symbol|Variant_Classification|Tumor_Sample_Barcode\n"
    profile("mutations", "MUTATION_EXTENDED", "MAF", header + variants, "mutations.meta")
    write("case_lists/exomes", "stable_id: mine_sequenced\ncase_list_ids: a|b|c|d\n")
    write("case_lists/cases_sequenced.txt", "stable_id: mine_custom\ncase_list_ids: e\n")
    return tmp_path


@pytest.fixture
def panels(study, write, profile):
    matrix = "SAMPLE_ID|mutations\na|LARGE\nb|SMALL\nc|SMALL\nd|NA\ne|NA\n"
    profile("panel_matrix", "GENE_PANEL_MATRIX", "GENE_PANEL_MATRIX", matrix)
    write("data_gene_panel_large.txt", "stable_id: LARGE\ngene_list: TP53|ATM|EGFR\n")
    return write("gene_panels/small.txt", "stable_id: SMALL\ngene_list: TP53|EGFR\n")


def mutations(study, **options):
    return read_cohort(study, **options).layer("mutation").aligned(["TP53", "ATM"], "abcde")


def test_meta_files_and_case_lists_are_found_under_any_name(study):
    np.testing.assert_array_equal(mutations(study), [[1, 1, 0, 0, NA], [1, 0, 0, 0, NA]])
    cohort = read_cohort(study)
    assert (cohort.patients["a"], cohort.samples.loc["a", "OS_MONTHS"]) == ("A", 3.5)


def test_a_gene_outside_a_samples_panel_is_missing(study, panels):
    np.testing.assert_array_equal(mutations(study), [[1, 1, 0, 0, NA], [1, NA, NA, 0, NA]])
    assert "'SMALL' covers 2 genes in 2 samples" in logged(read_cohort(study), "converted")


def test_without_a_case_list_the_panel_matrix_says_who_was_sequenced(study, panels):
    (study / "case_lists/exomes").unlink()
    np.testing.assert_array_equal(mutations(study), [[1, 1, 0, NA, NA], [1, NA, NA, NA, NA]])


def test_a_panel_of_entrez_ids(study, panels, hgnc):
    panels.write_text("stable_id: SMALL\ngene_list: 7157\t1956\n")
    with pytest.raises(InputError, match="--hgnc"):
        mutations(study)
    np.testing.assert_array_equal(mutations(study, hgnc=hgnc)[:, 1], [1, NA])


def test_different_panels_need_their_genes_and_one_panel_does_not(study, panels, write):
    panels.unlink()
    with pytest.raises(InputError, match="no file here lists the genes of 'SMALL'"):
        mutations(study)
    write("data_panel_matrix.txt", "SAMPLE_ID|mutations\n" + "".join(f"{name}|SMALL\n" for name in "abcd"))
    np.testing.assert_array_equal(mutations(study), [[1, 1, 0, 0, NA], [1, 0, 0, 0, NA]])


def test_a_meta_file_can_name_the_panel(study, panels, profile):
    calls = "Hugo_Symbol|Entrez_Gene_Id|a|b\nTP53|7157|-2|0\nATM|472|0|0\n"
    profile("cna", "COPY_NUMBER_ALTERATION", "DISCRETE", calls, gene_panel="SMALL")
    assert read_cohort(study).layer("copy_number").to_frame().to_dict("index") == {"TP53": {"a": -2, "b": 0}}


@pytest.mark.parametrize(
    "calls",
    [
        "Entrez_Gene_Id|Sample_Id|Value\n7157|a|-2\n1956|b|2\n",
        "Hugo_Symbol|Entrez_Gene_Id|Sample_Id|Value|cbp_driver|note\nTP53||a|-2|Putative_Driver\n|1956|b|2\n",
    ],
)
def test_long_copy_number(study, profile, hgnc, calls):
    profile("cna", "COPY_NUMBER_ALTERATION", "DISCRETE_LONG", calls)
    layer = read_cohort(study, hgnc=hgnc).layer("copy_number")
    np.testing.assert_array_equal(layer.aligned(["TP53", "EGFR"], "ab"), [[-2, NA], [NA, 2]])


def test_measured_values_come_before_z_scores(study, profile):
    profile("z", "MRNA_EXPRESSION", "Z-SCORE", "Hugo_Symbol|a|b\nTP53|-0.707|0.707\n")
    profile("mrna", "MRNA_EXPRESSION", "CONTINUOUS", "Hugo_Symbol|a|b\nTP53|7.5|9\n")
    profile("rppa", "PROTEIN_LEVEL", "LOG2-VALUE", b"Composite.Element.REF\ta\tb\nTP53|p53\t0.5\t-0.25\n")
    cohort = read_cohort(study)
    assert cohort.layer("expression").aligned(["TP53"], "ab").tolist() == [[7.5, 9]]
    assert cohort.layer("protein").aligned(["TP53"], "ab").tolist() == [[0.5, -0.25]]


def test_segments_are_on_the_build_of_their_meta_file(study, profile, write):
    segments = "ID|chrom|loc.start|loc.end|num.mark|seg.mean\na|17|1|900|5|0.5\n"
    profile("seg", "COPY_NUMBER_ALTERATION", "SEG", segments, reference_genome_id="hg19")
    genes = write("hg19.bed", "17|10|50|TP53\n")
    assert read_cohort(study, gene_coordinates=genes).layer("copy_number").values.item() == 0.5
    with pytest.raises(InputError, match=r"on hg19, but .* on hg38"):
        read_cohort(study, gene_coordinates=write("hg38.bed", "17|10|50|TP53\n"))
