import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pathlier.cli.main import main
from pathlier.data import build_design
from pathlier.datasets.public import fetch
from pathlier.datasets.simulation import simulate_cohort
from pathlier.errors import InputError, PathlierError
from pathlier.study.inputs import read_cohort_files
from pathlier.study.settings import load_settings

TCGA = "/tcga.xenahubs.net/download"
GDC = "/gdc.xenahubs.net/download"
KEGG = "/data.broadinstitute.org/gsea-msigdb/msigdb/release/7.5.1/c2.cp.kegg.v7.5.1.symbols.gmt"
STAGES = ["I", "IA", "IIA", "IIB", "IIC", "III", "IIIB", "IIIC", "IVA", "IV", "IV", "IVB"]


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path not in self.server.files:
            self.send_error(403)
            return
        body = self.server.files[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.server.breaks -= 1
        self.wfile.write(body if self.server.breaks < 0 else body[: len(body) // 2])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATHLIER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.requests, server.breaks = {KEGG: b"KEGG_X\tna\tTP53\tMYC\n"}, [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield server
        server.shutdown()


def xena_files(samples):
    """Three gzipped matrices as Xena lays them out, the methylation by probe, and its probe map."""
    layers = simulate_cohort(len(samples) - 1, 1, n_genes=900).cohort.layers
    frames = {name: layer.to_frame().set_axis(samples, axis=1) for name, layer in layers.items()}
    probes = [f"cg{number:08d}" for number in range(900)]
    rows = [
        f"{p}\t{gene}\tchr1\t1\t2\t." for p, gene in zip(probes, frames["methylation"].index, strict=True)
    ]
    frames["methylation"].index = probes
    files = {
        name: gzip.compress(frame.to_csv(sep="\t", index_label="sample").encode())
        for name, frame in frames.items()
    }
    return files, "\n".join(["#id\tgene\tchrom\tchromStart\tchromEnd\tstrand", *rows]).encode()


def serve_tcga(mirror, code, stage_column):
    samples = [f"TCGA-AA-{3000 + number}-01" for number in range(len(STAGES))] + ["TCGA-AA-3000-11"]
    kinds = ["Primary Tumor"] * len(STAGES) + ["Solid Tissue Normal"]
    rows = [
        f"{s}\t{kind}\tStage {stage}" for s, kind, stage in zip(samples, kinds, [*STAGES, "I"], strict=True)
    ]
    files, probe_map = xena_files(samples)
    folder = f"{TCGA}/TCGA.{code}.sampleMap"
    mirror.files |= {
        f"{folder}/{code}_clinicalMatrix": "\n".join(
            [f"sampleID\tsample_type\t{stage_column}", *rows]
        ).encode(),
        f"{folder}/AgilentG4502A_07_3.gz": files["expression"],
        f"{folder}/HumanMethylation27.gz": files["methylation"],
        f"{folder}/Gistic2_CopyNumber_Gistic2_all_data_by_genes.gz": files["copy_number"],
        f"{TCGA}/probeMap/illuminaMethyl27K_hg18_gpl8490_TCGAlegacy": probe_map,
    }


def fetched_design(name, mirror):
    settings = load_settings(fetch(name, mirror=mirror.url), {})
    return build_design(read_cohort_files(settings, 1), settings.outcome())


@pytest.mark.parametrize(
    ("code", "column", "cases", "controls"),
    [("COAD", "pathologic_stage", 6, 4), ("OV", "clinical_stage", 4, 7)],
)
def test_a_papers_cohort_arrives_with_the_papers_contrast(mirror, code, column, cases, controls):
    serve_tcga(mirror, code, column)
    design = fetched_design(f"tcga-{code}", mirror)
    assert design.layers == ("expression", "methylation", "copy_number")
    assert (design.is_case.sum(), (~design.is_case).sum()) == (cases, controls)


def test_target_aml_compares_diagnosis_with_remission_in_pairs(mirror):
    kinds = {"09A": "Primary Blood Derived Cancer - Bone Marrow", "14A": "Bone Marrow Normal"}
    samples = {f"TARGET-20-PAAAA{letter}-{code}": kind for letter in "ABCD" for code, kind in kinds.items()}
    files, probe_map = xena_files(list(samples))
    clinical = "\n".join(["sample\tsample_type.samples", *map("\t".join, samples.items())])
    mirror.files |= {
        f"{GDC}/TARGET-AML.clinical.tsv.gz": gzip.compress(clinical.encode()),
        f"{GDC}/TARGET-AML.methylation27.tsv.gz": files["methylation"],
        f"{GDC}/HM27.hg38.manifest.gencode.v36.probeMap": probe_map,
    }
    design = fetched_design("target-aml", mirror)
    assert (design.is_case.sum(), len(design), len(set(design.patients))) == (4, 8, 4)


def test_a_second_fetch_uses_the_cache_and_spares_an_edited_study(mirror):
    serve_tcga(mirror, "OV", "clinical_stage")
    study = fetch("tcga-ov", mirror=mirror.url)
    mirror.requests.clear()
    fetch("tcga-ov", mirror=mirror.url)
    assert mirror.requests == []
    study.write_text("# mine")
    with pytest.raises(InputError, match=r"study\.toml"):
        fetch("tcga-ov", mirror=mirror.url)
    assert study.read_text() == "# mine"


def test_a_broken_download_is_tried_again_and_never_cached(mirror, tmp_path):
    mirror.breaks = 4
    with pytest.raises(PathlierError, match="3 tries"):
        fetch("kegg", mirror=mirror.url)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert fetch("kegg", mirror=mirror.url).read_bytes() == mirror.files[KEGG]


def test_the_command_shows_terms_and_progress(mirror, capsys):
    assert main(["fetch", "kegg", "--mirror", mirror.url, "--out", "sets"]) == 0
    printed = capsys.readouterr()
    assert printed.out.strip().endswith("c2.cp.kegg.v7.5.1.symbols.gmt")
    assert "Kanehisa" in printed.err
    assert "Downloading" in printed.err


def test_an_unknown_name_gets_a_suggestion(mirror):
    with pytest.raises(InputError, match="Did you mean 'tcga-coad'"):
        fetch("tcga_coad", mirror=mirror.url)


@pytest.mark.parametrize("reply", [b"", b"\n", b"\xef\xbb\xbf\n<!DOCTYPE html><p>Sign in", b"<html></html>"])
def test_an_empty_reply_or_a_web_page_is_never_cached(mirror, tmp_path, reply):
    real, mirror.files[KEGG] = mirror.files[KEGG], reply
    with pytest.raises(PathlierError, match="a web page or an empty reply"):
        fetch("kegg", mirror=mirror.url)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    mirror.files[KEGG] = real
    (tmp_path / "cache" / KEGG[1:]).write_bytes(reply)
    assert fetch("kegg", mirror=mirror.url).read_bytes() == real
