import json
import re
import zlib
from base64 import b64decode
from dataclasses import replace

import pytest
from PIL import Image

from pathlier import load_study, plots, run_study
from pathlier.report import page
from pathlier.report.cohort_summary import summarise_cohort
from pathlier.report.figure_list import planned_figures
from pathlier.report.page import write_report
from tests.report.studies import QUICK, empty_study, inputs, ragged_study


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
