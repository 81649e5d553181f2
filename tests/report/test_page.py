import json
import re
import shutil
import zlib
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from pathlier import load_study, plots, run_study
from pathlier.report import gene_maps, page
from pathlier.report.cohort_summary import summarise_cohort
from pathlier.report.figure_files import Painter
from pathlier.report.figure_list import planned_figures
from pathlier.report.methods import methods_text
from pathlier.report.page import write_report
from pathlier.report.pathway_rows import pathway_rows
from tests.report.studies import QUICK, altered, empty_study, inputs, planted_study, ragged_study


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(page, "planned_figures", lambda content: [])


def embedded(path):
    return json.loads(re.search(r'id="report-data">(.*?)</script>', path.read_text("utf-8"))[1])


def sheets(path):
    return json.loads(zlib.decompress(b64decode(embedded(path)["patients"]["sheets"])))


def test_a_saved_folder_redraws_the_same_report(tmp_path):
    empty_study().save(tmp_path / "saved")
    write_report(load_study(tmp_path / "saved"), tmp_path / "again", jobs=1)
    files = sorted(path.relative_to(tmp_path / "again") for path in (tmp_path / "again").rglob("*.*"))
    assert len(files) == 1 + 2 * len(planned_figures(empty_study()))
    for file in files:
        assert re.fullmatch(r"report\.html|figures/[a-z_]+\.(svg|png)", file.as_posix())
        assert (tmp_path / "again" / file).read_bytes() == (tmp_path / "saved" / file).read_bytes(), file
    with Image.open(tmp_path / "again" / "figures" / "pathway_overview.png") as picture:
        assert (picture.width, round(picture.info["dpi"][0])) == (2160, 300)


@pytest.mark.usefixtures("no_figures")
def test_a_report_begun_while_the_analyses_run_is_the_same(tmp_path):
    study = planted_study()
    with Painter(2, simulated=study.run["simulated"]) as painter:
        for pending in (["patients", "graph", "biomarker"], ["graph", "biomarker"], ["biomarker"]):
            so_far = replace(study, failures=dict.fromkeys(pending, ""), **dict.fromkeys(pending))
            page.start_report(so_far, painter)
        begun = write_report(study, tmp_path / "begun", painter=painter)
    assert begun.read_bytes() == write_report(study, tmp_path / "afresh").read_bytes()
    assert all("Gene-pair test" in sheet for sheet in sheets(begun))


@pytest.mark.parametrize(
    ("analysis", "sections"),
    [("outliers", ["pathways", "patients"]), ("graph", ["pathways"]), ("biomarker", ["biomarker"])],
)
def test_one_analysis_gets_its_part_of_the_report(tmp_path, analysis, sections):
    cohort, *rest = inputs(planted=False)
    others = dict.fromkeys({"outliers", "graph", "biomarker"} - {analysis})
    summary = summarise_cohort(
        cohort.select(layers=["expression"]), *rest, **{analysis: getattr(empty_study(), analysis)}
    )
    study = replace(empty_study(), cohort=summary, failures={"sweep": "It ran <out> of memory."}, **others)
    html = write_report(study, tmp_path).read_text("utf-8")
    assert re.findall(r'<section id="(\w+)"', html) == ["findings", *sections, "cohort", "methods"]
    assert "This report is incomplete.</strong> It ran &lt;out&gt; of memory." in html
    assert html.count("<figure") == len(list((tmp_path / "figures").glob("*.svg"))) > 0


def test_a_cohort_with_no_outlier_call_and_no_permutation(tmp_path):
    cohort, contrast, sets = inputs()
    options = QUICK | {"permutations": 0, "outliers": {"offsets": dict.fromkeys(cohort.layers, 99)}}
    study = run_study(cohort, contrast, sets, analyses=["outliers"], **options)
    assert all("No gene is called" in sheet for sheet in sheets(write_report(study, tmp_path)))


@pytest.mark.usefixtures("no_figures")
def test_a_ragged_cohort_with_further_sets(tmp_path):
    path = write_report(ragged_study(), tmp_path)
    text = path.read_text("utf-8").partition("<script")[0]
    for words in ("External cohort $other$", "a against b", "strata of batch", "Patients (24 in all)"):
        assert words in text
    assert not re.search(r"\b(nan|inf)\b", text)
    assert any("Not measured in this sample: protein" in sheet for sheet in sheets(path))


def test_a_figure_that_fails_does_not_cost_the_report(tmp_path, monkeypatch):
    plans = planned_figures(empty_study())
    broken = plans[0]._replace(draw=lambda: plots.outlier_map(empty_study().outliers, "nowhere"))
    monkeypatch.setattr(page, "planned_figures", lambda content: [broken, plans[-2]])
    with pytest.warns(UserWarning, match="pathway_overview could not be drawn"):
        html = write_report(empty_study(), tmp_path).read_text("utf-8")
    assert "A figure is missing." in html
    assert html.count("<figure") == 1


def test_simulated_data_is_labelled_on_the_page_and_in_the_figure_files(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "planned_figures", lambda content: planned_figures(content)[-2:-1])
    for simulated in (True, False):
        write_report(replace(empty_study(), run=empty_study().run | {"simulated": simulated}), tmp_path)
        for file in ("report.html", "figures/biomarker_roc.svg"):
            assert ("Simulated data" in (tmp_path / file).read_text("utf-8")) == simulated


def test_a_map_shows_the_layer_that_holds_the_evidence():
    table = planted_study().outliers.pathways.copy()
    shares = {name: float(name == "share_methylation") for name in table.filter(like="share_")}
    study = altered(
        planted_study(), "outliers", pathways=table.assign(evidence="shift", driver_genes="", **shares)
    )
    maps = gene_maps.gene_maps(study, pathway_rows(study)[:1])
    assert {maps.description["layers"][row] for row in maps.rows[0][:8]} == {"methylation"}


def test_a_map_of_a_burden_holds_the_leading_genes_even_without_calls():
    outliers = planted_study().outliers
    uncalled = outliers.genes.assign(**dict.fromkeys(outliers.genes.filter(like="count_"), 0))
    pathways = outliers.pathways.assign(evidence="burden")
    study = altered(planted_study(), "outliers", genes=uncalled, pathways=pathways)
    best = pathway_rows(study)[0]
    maps = gene_maps.gene_maps(study, [best])
    assert {maps.description["genes"][row] for row in maps.rows[0]} >= set(best.genes) != set()


def test_without_a_finding_the_figures_are_of_the_nearest_miss():
    table = empty_study().outliers.pathways
    table = table.assign(p_adjusted=table["p_adjusted"].mask(table["pathway"] == "SET 9", 0.0))
    plans = planned_figures(altered(empty_study(), "outliers", pathways=table))
    assert {plan.name: plan for plan in plans}["outlier_map"].draw.keywords["pathway"] == "SET 9"


def test_a_map_shows_every_samples_mutations_and_takes_no_wild_type_for_missing():
    study = ragged_study()
    shares = {name: float(name == "share_mutation") for name in study.outliers.pathways.filter(like="share_")}
    table = study.outliers.pathways.assign(evidence="burden", driver_genes="", **shares)
    study = altered(study, "outliers", pathways=table)
    maps = gene_maps.gene_maps(study, pathway_rows(study)[:1])
    first, samples = maps.rows[0][0], study.cohort.samples["sample"][maps.description["samples"]]
    (values,) = study.patients.layers["mutation"].aligned([maps.description["genes"][first]], samples)
    assert (maps.cells[first] % 8).tolist() == (3 + 3 * values).tolist()


def test_maps_too_large_for_the_page_show_fewer_samples_and_say_so(monkeypatch):
    monkeypatch.setattr(gene_maps, "MOST_CELLS", 200)
    maps = gene_maps.gene_maps(planted_study(), pathway_rows(planted_study())[:1])
    assert maps.cells.size <= 200
    assert "Of the 48 samples, 10 evenly spaced" in maps.description["caption"]
    assert planted_study().cohort.samples["is_case"][maps.description["samples"]].sum() == 5


def test_a_folder_of_the_first_release_is_told_by_its_own_rule(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "version_1" / "results.zip", tmp_path)
    study = load_study(tmp_path)
    assert "An earlier release ran this study" in " ".join(study.headlines())
    text = " ".join(methods_text(study).paragraphs)
    assert "unadjusted p-value against random" in text
    assert "decoy" not in text
