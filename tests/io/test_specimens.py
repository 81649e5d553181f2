"""Real files, with values read off them by eye or worked out here without the package."""

import shutil

import numpy as np
import pandas as pd
import pytest

from pathlier import Contrast, InputError, read_cohort
from pathlier.io.formats.coordinates import read_gene_coordinates
from pathlier.io.formats.probe_maps import read_probe_map
from pathlier.io.journal import Journal
from pathlier.io.sample_table import read_sample_table
from tests.io.helpers import layer, logged

LAYERS = ("expression", "methylation", "copy_number")
HG19 = "gene_coordinates/Hg19GenePosition.txt.gz"


def plain(path, **options):
    return pd.read_csv(path, sep="\t", index_col=0, keep_default_na=False, na_values=["NA"], **options)


@pytest.mark.parametrize(
    ("pattern", "name", "feature", "sample", "value"),
    [
        ("firehose/OV.medianexp.txt", "expression", "FSTL1", "TCGA-04-1332-01", 2.65584433090768),
        ("firehose/all_thresholded*", "copy_number", "A2M", "TCGA-04-1336-01", -1),
        ("firehose/OV.maf*", "mutation", "BAI2", "TCGA-04-1331-01", 1),
        ("firehose/hm27*", "methylation", "MEOX2", "hm27_level3_hg19", 0.251882733624555),
        ("firehose/jhu*", "methylation", "SLMAP", "TCGA-AP-A051-01", 0.224362904),
        ("gdc/hm27*", "methylation", "ATP2A1", "hm27_level3", 0.834741168636629),
        ("gdc/jhu*.H.4.*", "methylation", "MEOX2", "TCGA-13-1405-01", 0.406591482378321),
        ("gdc/jhu*.H.10.*", "methylation", "HOXD3", "TCGA-30-1880-01", 0.504193627239696),
        ("geo/GSE158089*", "methylation", "cg00000103", "GSM4790706", 0.54642229),
        ("geo/GSE72120*", "methylation", "cg13869341", "2962", 5657 / (5657 + 942 + 100)),
        (
            "gct/test_p100.gct",
            "protein",
            "10011_DYRK_Y321_IYQY[+80]IQSR",
            "PM7-27493-002A02-3",
            1.03456789281821,
        ),
        ("gct/Leukemia_hgu*", "expression", "31324_at", "ALL_5", np.log2(444)),
        ("cbioportal/*/*/unmapped*", "methylation", "cg00059930", "TCGA-AF-2689-01", 0.919708526),
        ("cbioportal/*/data_cna_discrete.txt", "copy_number", "AGRN", "TCGA-A1-A0SB-01", 0),
        ("cbioportal/*/data_expression*Zscores.txt", "expression", "MMP2", "TCGA-A1-A0SH-01", 1.9648),
        ("cbioportal/*/data_cna_hg19.seg", "copy_number", "JUN", "TCGA-A2-A04P-01", 0.0055),
        ("cbioportal/*/*/data_cna_hg19.seg", "copy_number", "JUN", "TCGA-A6-2670-01", -0.4105),
        (
            "seg/WHIRR*",
            "copy_number",
            "JUN",
            "WHIRR_p_TCGA_168_169_170_redo_N_GenomeWideSNP_6_A07_845096",
            0.2391,
        ),
    ],
)
def test_layers(formats, pattern, name, feature, sample, value):
    (path,) = formats.glob(pattern)
    frame = layer(path, name=name, gene_coordinates=formats / HG19)
    assert frame.loc[feature, sample] == pytest.approx(value, rel=1e-12)


def test_counts_come_from_the_right_measure(formats):
    (path,) = formats.glob("firehose/READ.mirna*")
    counts = plain(path, skiprows=1)["read_count.1"]
    np.testing.assert_allclose(layer(path)["TCGA-AF-2691-01"], np.log2(counts / counts.sum() * 1e6 + 1))
    (path,) = formats.glob("gdc/example*")
    depth = plain(path, skiprows=1)["unstranded"].iloc[4:].sum()
    assert layer(path).loc["TSPAN6"].item() == pytest.approx(np.log2(429 / depth * 1e6 + 1))


@pytest.mark.parametrize(
    ("pattern", "value"),
    [("gdc/snp6_sample1*", 0.0033), ("gdc/snp6_sample2*", 0.0004), ("seg/READ.*", 0.0204)],
)
def test_segments_of_another_build(formats, write, pattern, value):
    (path,) = formats.glob(pattern)
    genes = write("genes.bed", "chr1|4000000|4100000|GENE\n")
    assert layer(path, name="copy_number", gene_coordinates=genes).iloc[0, 0] == value
    with pytest.raises(InputError, match=r"on hg[13]8, but .* on hg19"):
        layer(path, name="copy_number", gene_coordinates=formats / HG19)


def test_gct_and_cls(formats):
    cohort = read_cohort(
        {"expression": formats / "gct/Leukemia_hgu95av2.gct.gz"}, formats / "gct/Leukemia.cls"
    )
    assert cohort.layer("expression").values.shape == (12_515, 48)
    assert cohort.samples["class"].tolist() == [name[:3] for name in cohort.samples.index]
    assert read_cohort({"protein": formats / "gct/test_p100.gct"}).samples["cell_id"].iloc[0] == "MCF7"
    with pytest.raises(InputError, match=r"line 2: the file declares 12,564 rows .* has 197"):
        layer(formats / "gct/Leukemia_truncated.gct")


def test_a_series_matrix_carries_its_samples_and_must_be_whole(formats, write):
    path = formats / "geo/GSE158089_series_matrix.txt"
    by_title = pd.DataFrame({"name": ["NPC_1", "iPSC_2"], "mine": ["x", "y"]})
    samples = read_cohort({"methylation": path}, by_title).samples
    assert samples.loc["GSM4790708", ["developmental stage", "mine"]].tolist() == [
        "Neuronal Precursor Cell",
        "x",
    ]
    with pytest.raises(InputError, match="table_end is missing"):
        layer(write("cut.txt", path.read_bytes().split(b"!series_matrix_table_end")[0]), name="methylation")


def test_beadstudio_betas_follow_from_its_signals(formats, write):
    path = formats / "illumina/exampledata.samples.txt"
    samples = formats / "illumina/samples.txt"
    given = read_cohort({"methylation": path}, samples).layer("methylation").probes.to_frame()
    assert given.loc["AATK_E63_R", "1632405013_R006_C012"] == 0.6471396
    text = path.read_bytes().replace(b"AVG_Beta", b"Other").replace(b"CY3", b"A").replace(b"CY5", b"B")
    made = read_cohort({"methylation": write("signals.txt", text)}, samples).layer("methylation").probes
    np.testing.assert_allclose(made.values, given, atol=1e-6)


def test_a_cbioportal_study(formats):
    cohort = read_cohort(formats / "cbioportal/study_es_0")
    frames = {name: layer.to_frame() for name, layer in cohort.layers.items()}
    assert frames["expression"].loc["RPS11", "TCGA-A1-A0SE-01"] == 0.716
    assert frames["methylation"].loc["SLMAP", "TCGA-A2-A04N-01"] == 0.121041994
    assert frames["copy_number"].loc["ACAP3", "TCGA-A1-A0SD-01"] == -0.55
    assert frames["mutation"].loc["OR11H1", "TCGA-A1-A0SB-01"] == 1
    assert frames["mutation"]["TCGA-A1-A0SK-01"].sum() == 1
    assert frames["mutation"].shape[1] == 31  # the sequenced samples, with or without a row in the MAF file
    assert cohort.samples.loc["TCGA-A1-A0SK-01", ["SUBTYPE", "OS_MONTHS"]].tolist() == ["basal-like", 31.77]
    assert cohort.patients["TCGA-A1-A0SB-02"] == "TCGA-A1-A0SB"


def test_a_cbioportal_study_that_lacks_files(formats):
    folder = formats / "cbioportal/datahub/coadread_tcga_pub"
    with pytest.raises(InputError, match="segments need --gene-coordinates"):
        read_cohort(folder)
    cohort = read_cohort(folder, gene_coordinates=formats / HG19)
    assert list(cohort.layers) == ["copy_number"]
    assert "data_cna.txt" in logged(cohort, "warning").lower()


@pytest.mark.parametrize(
    ("pattern", "rows", "sample", "column", "value"),
    [
        ("cbioportal/*/aml*/data_clinical*", 195, "TARGET-20-PABLDZ-09", "PATIENT_ID", "TARGET-20-PABLDZ"),
        ("cbioportal/*/coad_cptac*/data_clinical*", 110, "01CO005", "STAGE", "Stage II"),
        ("cbioportal/*/coadread_tcga_pub/data_clinical*", 276, "TCGA-A6-2670-01", "MSI_STATUS", "MSS"),
        ("cbioportal/*/ov*/data_clinical*", 489, "TCGA-61-1895-01", "TUMOR_STAGE_2009", "IIIB"),
        ("gdc/clinical.tsv", 100, "TCGA-66-2800", "ajcc_pathologic_stage", "Stage IIIB"),
        ("gdc/*sheet.2020*", 149, "TCGA-33-6737-01A", "Sample Type", "Primary Tumor"),
        ("gdc/*sheet.2024*", 142, "bbb426a9-806b-4417-a3cd-4dd1b0c87792", "Type", "Solid Tissue Normal"),
        ("illumina/samples.txt", 10, "1632405013_R007_C008", "Gender", "F"),
        ("xena/LUAD*", 199, "TCGA-05-4249-01", "ABSOLUTE_Ploidy", 3.77),
        ("xena/TCGA-COAD*", 199, "TCGA-AA-3492-11A", "OS.time", 1),
    ],
)
def test_sample_tables(formats, pattern, rows, sample, column, value):
    (path,) = formats.glob(pattern)
    samples = read_sample_table(path)
    assert (len(samples), samples.loc[sample, column]) == (rows, value)


def test_a_gdc_download_with_its_sheet_and_clinical_table(formats, tmp_path):
    sheet = pd.read_csv(shutil.copy(formats / "gdc/gdc_sample_sheet.2020-02-13.tsv", tmp_path), sep="\t")
    for number, row in sheet.head(30).iterrows():
        (tmp_path / row["File ID"]).mkdir()
        counts = pd.Series(
            {"ENSG00000141510.16": number, "ENSG00000146648.1": 100 - number, "__no_feature": 9}
        )
        counts.to_csv(tmp_path / row["File ID"] / row["File Name"], sep="\t", header=False)
    cohort = read_cohort(
        {"expression": tmp_path}, formats / "gdc/clinical.tsv", scales={"expression": "counts"}
    )
    values = cohort.layer("expression").to_frame().loc["ENSG00000141510", sheet["Sample ID"].head(30)]
    np.testing.assert_allclose(values, np.log2(np.arange(30) * 1e4 + 1))
    clinical = pd.read_csv(formats / "gdc/clinical.tsv", sep="\t").drop_duplicates("submitter_id")
    stages = cohort.patients.map(clinical.set_index("submitter_id")["ajcc_pathologic_stage"]).dropna()
    stages = stages[stages != "--"]
    assert len(stages) > 10
    assert cohort.samples["ajcc_pathologic_stage"].dropna().to_dict() == stages.to_dict()
    with pytest.raises(InputError, match="none of the sample sheet's files is here"):
        layer(formats / "gdc")


@pytest.mark.parametrize(
    ("name", "gene", "span"),
    [
        (HG19, "WASH7P", ["1", "-", 14362, 29370]),
        ("gene_coordinates/refflat-mini.txt", "WASH7P", ["1", "-", 14362, 29370]),
        ("gene_coordinates/ensembl_grch37.head.gtf", "DDX11L1", ["1", "+", 11869, 14412]),
        ("gene_coordinates/gencode.real.head.gtf", "DDX11L1", ["1", "+", 11869, 14409]),
        ("gene_coordinates/refseq.ucsc.small.gtf", "NR_075077", ["1", "-", 67092176, 67134971]),
        ("xena/gencode.v36.annotation.gtf.gene.probemap", "WASH7P", ["1", "-", 14404, 29570]),
    ],
)
def test_gene_coordinates(formats, name, gene, span):
    genes = read_gene_coordinates(formats / name, Journal(name)).set_index("gene")
    assert genes.loc[gene, ["chromosome", "strand", "start", "end"]].tolist() == span


def test_xena_probe_maps(formats):
    probe_map = read_probe_map(formats / "xena/illuminaMethyl27_hg38_GDC")
    assert probe_map.genes(["cg00005847"]).tolist() == ["AC009336.19", "RP11-387A1.5", "HOXD3"]
    assert probe_map.positions(["x", "cg00000292"]).loc[1, ["chromosome", "start"]].tolist() == [
        "16",
        28878779,
    ]
    frame = pd.DataFrame({"S1": [1.0, 2.0]}, ["ENSG00000227232.9", "ENSG00000223972"])
    named = layer(frame, probe_maps={"expression": formats / "xena/gencode.v36.annotation.gtf.gene.probemap"})
    assert named["S1"].to_dict() == {"WASH7P": 1, "DDX11L1": 2}


def test_every_cohort_loads_unchanged(shared_data):
    for folder in sorted((shared_data / "cohorts").iterdir()):
        for path in (path for name in LAYERS if (path := folder / f"{name}.tsv.gz").exists()):
            frame = plain(path, nrows=1500)
            frame = frame[~frame.index.str.upper().duplicated(keep=False)]
            loaded = layer(frame, folder / "samples.tsv", path.name.split(".")[0])
            pd.testing.assert_frame_equal(loaded, frame, check_names=False, check_exact=True)


def test_the_reference_cohort_loads_to_the_last_bit(shared_data):
    folder = shared_data / "reference/ogsa_example"
    files = {
        name: folder / f"{stem}.tsv.gz" for name, stem in zip(LAYERS, ("expr", "meth", "cnv"), strict=True)
    }
    cohort = read_cohort(files, folder / "labels.tsv.gz")
    for name, path in files.items():
        np.testing.assert_array_equal(
            cohort.layer(name).values, plain(path, dtype=str).to_numpy().astype(float)
        )
    assert Contrast("case", 1).read(cohort.samples, "").response.is_case.sum() == 44


@pytest.fixture(scope="module")
def kirp(shared_data):
    folder = shared_data / "cohorts/tcga_kirp_hm27"

    def read(**options):
        return read_cohort(
            {
                "methylation": folder / "methylation_probes.tsv.gz",
                "copy_number": folder / "segments_hg19.seg.gz",
            },
            folder / "samples.tsv",
            probe_maps={"methylation": folder / "probe_map_hg19.tsv.gz"},
            gene_coordinates=shared_data / "formats" / HG19,
            **options,
        )

    return folder, read


def test_kirp_probes_against_pandas_and_the_published_means(kirp):
    folder, read = kirp
    probes = plain(folder / "methylation_probes.tsv.gz")
    genes = plain(folder / "probe_map_hg19.tsv.gz")["Gene_Symbol"].str.split(";").explode().dropna()
    genes = genes[genes.index.isin(probes.index) & (genes != "")]
    spread = pd.DataFrame({"var": probes.var(axis=1), "count": probes.count(axis=1)})
    spread = spread.loc[genes.index].assign(gene=genes.to_numpy()).fillna(0)
    spread = spread[2 * spread["count"] >= spread.groupby("gene")["count"].transform("max")]
    best = spread.groupby("gene")["var"].idxmax()
    methylation = read().layer("methylation")
    np.testing.assert_array_equal(methylation.aligned(best.index), probes.loc[best])
    np.testing.assert_array_equal(methylation.probes.values, probes)
    means = plain(folder / "methylation.tsv.gz")
    np.testing.assert_allclose(
        read(collapse="average").layer("methylation").aligned(means.index), means, rtol=1e-4
    )


def test_kirp_segments_against_a_loop(kirp, formats):
    folder, read = kirp
    made = read().layer("copy_number").to_frame()
    segments = pd.read_csv(folder / "segments_hg19.seg.gz", sep="\t")
    genes = plain(formats / HG19)
    genes = genes[~genes.index.duplicated(keep=False) & genes.index.isin(made.index)].iloc[::40]
    rows = {
        key: part.to_numpy() for key, part in segments.groupby([segments["Sample"].str[:15], "Chromosome"])
    }
    expected = pd.DataFrame(np.nan, genes.index, made.columns).to_dict()
    for sample in made.columns:
        for gene in genes.itertuples():
            total = bases = 0
            for _, _, start, end, _, value in rows.get(
                (sample, int(gene.Chromosome[3:].replace("X", "23"))), []
            ):
                shared = max(0, min(end, gene.txEnds) - max(start, gene.txStarts + 1) + 1)
                total, bases = total + shared * value, bases + shared
            expected[sample][gene.Index] = total / bases if bases else np.nan
    np.testing.assert_allclose(made.loc[genes.index], pd.DataFrame(expected), atol=1e-12)


def test_kirp_downstream_genes_mostly_agree_with_the_map(kirp):
    _, read = kirp
    named, placed = (read(probes_by=how).layer("methylation").probe_genes for how in ("name", "position"))
    agreeing = set(named.items()) & set(placed.items())
    assert len(agreeing) / named.index.nunique() > 0.8
