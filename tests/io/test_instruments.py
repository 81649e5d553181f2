"""Matrices as aligners, mass spectrometers, NanoString and public portals write them."""

import numpy as np
import pandas as pd
import pytest

from pathlier import InputError, read_cohort
from pathlier.data import GeneSets
from pathlier.io.new_samples import read_new_samples
from tests.io.helpers import dropped, layer, logged, table

GENES = ["TP53", "MYC", "EGFR", "KRAS", "JUN", "CCND1", "APP", "LUM", "SPP1", "VEGFA"]
IDS = ["tumA", "tumB", "nor_1", "nor_2"]
RNG = np.random.default_rng(0)
COUNTS = pd.DataFrame(RNG.integers(60, 5000, (10, 4)), GENES, IDS)
LFQ = pd.DataFrame(RNG.integers(10**6, 10**9, (10, 4)), GENES, IDS)
SAMPLES = table(*IDS)


def log_cpm(counts):
    return np.log2(counts / counts.sum() * 1e6 + 1)


@pytest.mark.parametrize(
    "heading",
    [
        "aligned/{}.bam",
        "/data/run1/{}_sorted.markdup.bam",
        "star/{}Aligned.sortedByCoord.out.bam",
        "{}_S3_L001.bam",
        "tophat/{}/accepted_hits.bam",
        "X.data.{}.bam",
        "D:\\runs\\{}.raw",
        "GSM100_{}.CEL.gz",
    ],
)
def test_a_file_names_its_sample(tmp_path, heading):
    counts = COUNTS.rename(columns=heading.format)
    counts.insert(0, "Chr", ["2;2", *map(str, range(1, 10))])
    counts.insert(1, "Length", range(1, 11))
    counts.rename_axis("Geneid").to_csv(tmp_path / "counts.txt", sep="\t")
    SAMPLES.rename(lambda row: row + 1).to_csv(tmp_path / "s.csv")
    pd.testing.assert_frame_equal(layer(tmp_path / "counts.txt", tmp_path / "s.csv"), log_cpm(COUNTS))


def test_two_files_for_one_sample_are_refused():
    counts = COUNTS.set_axis(["tumour/P1.bam", "normal/P1.bam", "tumour/P2.bam", "normal/P2.bam"], axis=1)
    with pytest.raises(InputError, match=r"both 'tumour/P1\.bam' and 'normal/P1\.bam' may be sample 'P1'"):
        layer(counts, table("P1", "P2"))


def test_row_numbers_never_turn_genes_into_samples():
    counts = COUNTS.rename_axis("gene").reset_index().assign(id=range(10))
    with pytest.raises(InputError, match=r"'tumA'.*'other'.*--samples-in"):
        layer(counts, table("other", "names", "for", "them"))


@pytest.fixture
def protein_groups(tmp_path):
    lfq = LFQ.copy()
    lfq.loc["TP53", "tumA"] = 0
    parts = [(lfq * 3).add_prefix("Intensity "), lfq.add_prefix("LFQ intensity ")]
    frame = pd.concat(parts, axis=1).rename_axis("Gene names").reset_index()
    frame.insert(0, "Protein IDs", [f"Q0000{number}" for number in range(10)])
    frame["Peptide counts (all)"] = [*"456789", "7;6", *"123"]
    frame["Reverse"], frame["Potential contaminant"] = [""] * 9 + ["+"], [""] * 8 + ["+", ""]
    frame.to_csv(tmp_path / "proteinGroups.txt", sep="\t", index=False)
    return tmp_path / "proteinGroups.txt", np.log2(lfq.iloc[:8].replace(0, np.nan) + 1)


@pytest.mark.parametrize("ids", [IDS, [f"LFQ intensity {name}" for name in IDS], None])
def test_maxquant_gives_its_lfq_intensities_with_zeros_missing(protein_groups, ids):
    path, expected = protein_groups
    cohort = read_cohort({"protein": path}, ids and table(*ids))
    np.testing.assert_allclose(cohort.layer("protein").values, expected)
    assert cohort.genes.tolist() == sorted(expected.index)
    assert dropped(cohort, "features") == {"Q00008", "Q00009"}
    assert "to missing: 1." in logged(cohort, "converted")
    np.testing.assert_allclose(layer(path, ids and table(*ids), "expression"), expected)
    assert read_new_samples(path, ["TP53"]).iloc[0].isna().tolist() == [True, False, False, False]


def test_zeros_among_proteins():
    logs = np.log2(LFQ).mask(LFQ.iloc[0, 0] == LFQ, 0)
    assert np.isnan(layer(logs, name="protein").iloc[0, 0])
    assert layer(logs, name="expression").iloc[0, 0] == 0
    assert layer((logs - 20).clip(lower=0), name="protein").iloc[0, 0] == 0
    spectra = COUNTS.mask(logs == 0, 0) // 10
    pd.testing.assert_frame_equal(layer(spectra, name="protein"), log_cpm(spectra))


def test_groups_and_antibodies_name_genes():
    names = ["TP53|p53", "AKT1 AKT2|Akt_pS473", "MYC;MYCN", "MYC", "JUN /// JUNB", "AKT1;MYC"]
    frame = pd.DataFrame({"a": np.arange(1.0, 7), "b": [1.0, 9, 1, 1, 1, 6]}, names)
    expected = {"TP53": 1, "AKT1": 2, "AKT2": 2, "MYCN": 3, "MYC": 4, "JUN": 5, "JUNB": 5}
    assert layer(frame, name="protein")["a"].to_dict() == expected
    new = read_new_samples(frame, ["TP53", "AKT2", "MYC", "JUNB"])
    assert new["a"].tolist() == [1, 2, 4, 5]


@pytest.mark.parametrize(
    "name", ["P04637", "P04637-2", "sp|P04637|P53_HUMAN", "NM_000546.6", "P04637;Q99999"]
)
def test_the_accessions_of_the_hgnc_table(tmp_path, name):
    path = tmp_path / "hgnc.txt"
    path.write_text('symbol\tuniprot_ids\trefseq_accession\nTP53\t"P04637|K7PPA8"\tNM_000546\n')
    assert layer(pd.DataFrame({"a": [1.5]}, [name]), name="protein", hgnc=path).index[0] == "TP53"


@pytest.mark.parametrize("has_class", [True, False])
def test_control_probes_are_neither_genes_nor_depth(has_class):
    controls = ["Spike A", "Blank B"] if has_class else ["POS_A(128)", "ERCC-00002"]
    frame = pd.concat([pd.DataFrame([[9e4, 1e3, 5e4, 7]] * 2, controls, IDS), COUNTS])
    if has_class:
        frame = frame.rename_axis("Name").reset_index()
        frame.insert(0, "Code Class", ["Positive", "Negative", "Housekeeping", *["Endogenous"] * 9])
    cohort = read_cohort({"expression": frame}, SAMPLES)
    pd.testing.assert_frame_equal(cohort.layer("expression").to_frame(), log_cpm(COUNTS))
    assert dropped(cohort, "features") == set(controls)


def test_depmaps_default_entry_stands_for_its_model(write):
    path = write(
        "e.csv",
        ",SequencingID,ModelID,IsDefaultEntryForModel,TP53 (7157)\n"
        "0,CDS-a,ACH-1,No,8.5\n1,CDS-b,ACH-2,Yes,2.5\n2,CDS-c,ACH-1,Yes,4.5\n",
    )
    for samples in (table("ACH-1", "ACH-2"), None):
        assert layer(path, samples).loc["TP53"].to_dict() == {"ACH-1": 4.5, "ACH-2": 2.5}
    assert layer(path, table("CDS-a", "CDS-b")).loc["TP53", "CDS-a"] == 8.5


def test_text_named_xls(tmp_path):
    COUNTS.to_csv(tmp_path / "gene_count.xls", sep="\t")
    pd.testing.assert_frame_equal(layer(tmp_path / "gene_count.xls", SAMPLES), log_cpm(COUNTS))


@pytest.mark.parametrize("counts", [COUNTS, COUNTS.T])
def test_a_clinical_table_with_a_column_for_each_sample(write, counts):
    path = write("clinical.tsi", "attrib_name|nor_1|tumA|tumB\nTP53|WT|MYC|WT\nage|77|NA|44\n")
    cohort = read_cohort({"expression": counts}, path)
    assert cohort.samples["TP53"].to_dict() == {"nor_1": "WT", "tumA": "MYC", "tumB": "WT"}
    np.testing.assert_array_equal(cohort.samples["age"], [77, np.nan, 44])
    assert dropped(cohort, "samples") == {"nor_2"}


def test_the_channels_of_a_geo_array_stay_apart(write):
    path = write(
        "series.txt",
        '!Sample_geo_accession|"S1"|"S2"\n!Sample_characteristics_ch1|"stage: I"|""\n'
        '!Sample_characteristics_ch2|"stage: pool"|"stage: pool"\n'
        '!series_matrix_table_begin\n"ID_REF"|"S1"|"S2"\n"A"|1|2\n!series_matrix_table_end\n',
    )
    samples = read_cohort({"expression": path}).samples
    assert samples["stage"].dropna().to_dict() == {"S1": "I"}
    assert samples["stage_ch2"].tolist() == ["pool", "pool"]


@pytest.mark.parametrize("unmeasured", [0, 200])
def test_small_sets_are_not_blamed_on_their_names(unmeasured):
    with pytest.raises(InputError, match=r"too small: the largest has 4 .* Give larger sets"):
        GeneSets({"few": GENES[:4] + [f"G{n}" for n in range(unmeasured)]}).membership(pd.Index(GENES))
