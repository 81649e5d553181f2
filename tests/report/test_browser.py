"""The page in headless Chromium. Every test also fails on a console error, an alert or a network request."""

import csv
import io
import os
import re
import shutil
from dataclasses import replace
from functools import cache
from unicodedata import normalize
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from pathlier.report import findings, page_tables, score_plots
from pathlier.report import page as report_page
from tests.report.studies import (
    CASE,
    FORMULA,
    LAYER,
    OUTCOMES,
    PATIENT,
    PLANTED,
    grouped_study,
    inputs,
    outcome_study,
    paper_study,
    planted_study,
    renamed_study,
)

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def address_of(tmp_path_factory):
    """Each study's page, without its folder. Only one has its figure files drawn, since they are slow."""

    @cache
    def address(study, *arguments):
        with pytest.MonkeyPatch.context() as patch:
            if study is not planted_study:
                patch.setattr(report_page, "planned_figures", lambda content: [])
            written = report_page.write_report(study(*arguments), tmp_path_factory.mktemp("report"), jobs=1)
        shutil.rmtree(written.parent / "figures")
        return written.as_uri()

    return address


@pytest.fixture
def visit(browser, address_of):
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}, offline=True), []

    def opened(study, *arguments, state=""):
        page, own = context.new_page(), (address_of(study, *arguments), "data:", "blob:")
        page.set_default_timeout(15_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda ask: ask.url.startswith(own) or faults.append(ask.url))
        page.goto(own[0] + state)
        names(page)
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture
def page(visit):
    return visit(planted_study)


def names(page):
    page.wait_for_selector("#pathway-table th", state="attached")
    return page.locator("#pathway-table .opener").evaluate_all(
        "all => all.map(link => new URLSearchParams(link.hash.slice(1)).get('pathway'))"
    )


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value


def downloaded(page, button):
    download = saved(page, button)
    with download.path().open(encoding="utf-8-sig", newline="") as file:
        return download.suggested_filename, list(csv.DictReader(file, delimiter="\t"))


def test_the_table_sorts(page):
    assert names(page)[0] == PLANTED
    aucs = planted_study().graph.pathways.set_index("pathway")["auc"]
    for descending in (True, False):
        page.get_by_role("button", name="Held-out AUC").click()
        page.click("#pathway-table .more")
        *tested, last = names(page)
        assert aucs[tested].tolist() == pytest.approx(sorted(aucs.dropna(), reverse=descending), abs=1e-6)
        assert last == "TINY"


def test_a_search_finds_a_pathway_as_people_type_it_or_by_a_gene(visit):
    page = visit(grouped_study)
    wanted = {
        "TGF-beta": ["HALLMARK_TGF_BETA_SIGNALING"],
        "tgfβ signalling": ["HALLMARK_TGF_BETA_SIGNALING"],
        "PI3K/AKT": ["HALLMARK_PI3K_AKT_MTOR_SIGNALING"],
        "Cell Cycle, Mitotic": ["REACTOME_CELL_CYCLE_MITOTIC", "REACTOME_MITOTIC_CELL_CYCLE_CHECKPOINTS"],
        "g25": [FORMULA],
        "nothing like it": [],
    }
    for typed, found in wanted.items():
        page.get_by_label("Find a pathway").fill(typed)
        assert names(page) == found, typed
    assert page.inner_text("#pathway-table .count") == "No row matches."


def test_only_findings_are_the_distinct_ones_with_the_others_folded_under_them(visit):
    page, table = visit(grouped_study), grouped_study().outliers.pathways["pathway"]
    assert page.inner_text("#findings h2") == "2 distinct findings"
    page.get_by_label("Only findings").check()
    assert names(page) == table[[0, 2]].tolist()
    page.get_by_role("button", name="2 overlapping sets").click()
    assert names(page) == table[[0, 1, 3, 2]].tolist()


def test_the_first_screen_links_to_all_its_findings(visit, monkeypatch):
    monkeypatch.setattr(findings, "_MOST_FINDINGS", 1)
    page = visit(lambda: grouped_study(), state="#search=nothing")  # a new function gets a new page
    page.get_by_role("link", name="See all 2").click()
    assert len(names(page)) == 2
    assert page.locator("#pathways h2").bounding_box()["y"] < 200


def test_graph_learning_alone_opens_a_pathways_score(visit):
    page = visit(
        lambda: replace(planted_study(), outliers=None, comparison=None, sweep=None), state="#search=g25"
    )
    assert names(page) == [FORMULA]
    page.click("#pathway-table .opener")
    assert page.locator("#detail circle").count() == 48


def test_the_address_keeps_the_pathway_the_search_and_the_sort(page, visit):
    page.get_by_label("Find a pathway").press_sequentially("set 1")
    page.get_by_role("button", name="Held-out AUC").click()
    listed = names(page)
    page.locator("#pathway-table .opener").nth(1).click()
    copy = visit(planted_study, state="#" + page.url.partition("#")[2])
    page.reload()
    for each in (page, copy):
        assert (names(each), each.text_content("#detail-title")) == (listed, listed[1])
        assert each.is_visible("#detail")
    page.go_back()
    page.wait_for_selector("#detail", state="hidden")
    page.click("nav a[href='#methods']")
    page.reload()
    assert (names(page), page.get_by_label("Find a pathway").input_value()) == (listed, "set 1")


def test_a_pathway_opens_and_closes_by_keyboard(page):
    link = page.locator("#findings .opener").first
    link.press("Enter")
    assert page.text_content("#detail-title") == PLANTED
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: "pathway=" not in url)
    assert not page.is_visible("#detail")
    assert link.evaluate("link => link === document.activeElement")


def test_a_drag_that_ends_outside_the_detail_keeps_it_open(page):
    page.locator(".opener").first.click()
    box = page.locator("#detail h3 + p").first.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(5, box["y"] + 8, steps=3)
    page.mouse.up()
    assert page.is_visible("#detail")
    assert page.evaluate("getSelection().toString()")
    page.mouse.click(5, 300)
    assert not page.is_visible("#detail")


@pytest.mark.parametrize("study", [planted_study, paper_study])
def test_every_pathway_opens_with_its_pictures_and_genes(visit, study):
    page = visit(study)
    page.click("#pathway-table .more")
    details = page.locator("#pathway-table .opener").evaluate_all(
        r"""all => all.map(link => {
            link.click();
            const count = (selector) => detail.querySelectorAll(selector).length;
            const hasGap = /NaN|undefined|\bnan\b|null/.test(detail.innerHTML);
            return [detail.open, count("svg"), count("tbody tr"), hasGap];
        })"""
    )
    assert set(names(page)) == set(study().outliers.pathways["pathway"])
    *tested, tiny = details
    assert all(each[0] and each[1:] == [2, 15, False] for each in tested)
    assert tiny[:2] == [True, 0]


@pytest.mark.parametrize("kind", OUTCOMES)
def test_each_outcome_has_its_first_screen_and_its_pictures_on_a_phone(visit, kind):
    page = visit(outcome_study, kind)
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.inner_text("h1") == outcome_study(kind).cohort.outcome["title"]
    assert page.locator(".ranked tbody tr").first.locator("line, circle").count() == 3
    assert "age alone" in page.inner_text(".answers")
    assert not re.search(
        r"\b(nan|None|undefined)\b(?! of)", page.inner_text("main").partition("To reproduce")[0]
    )
    page.locator(".opener").first.click()
    assert page.text_content("#detail-title") == PLANTED
    assert page.locator("#detail svg").count() == 2
    assert "NaN" not in page.inner_html("#detail")
    for part in ("html", "#detail"):
        assert page.locator(part).evaluate("node => node.scrollWidth - node.clientWidth") == 0, part


def test_the_points_of_a_score_plot_are_the_rows_scores(page):
    page.locator(".opener").first.click()
    download = saved(page, "#detail .columns button")
    heights = [float(dot.get("cy")) for dot in ElementTree.parse(download.path()).iterfind(".//{*}circle")]
    scores = planted_study().outliers.sample_scores(PLANTED).sort_values("is_case", kind="stable")["score"]
    assert np.corrcoef(heights, scores)[0, 1] < -0.999


def test_a_page_that_would_be_too_large_thins_all_scores_but_the_findings(visit, monkeypatch):
    monkeypatch.setattr(score_plots, "MOST_SCORES", 21 * 16)
    monkeypatch.setattr(page_tables, "MOST_VALUES", 1)
    page = visit(lambda: planted_study())
    _, rows = downloaded(page, "#pathway-table .download")
    assert "outlier_p_adjusted" in rows[0]
    assert "outlier_p_wilcoxon" not in rows[0]
    for place, points in ((0, 48), (10, 16)):
        page.locator("#pathway-table .opener").nth(place).click()
        assert page.locator("#detail circle").count() == points
        assert ("one sample in 3" in page.inner_text("#detail")) == (points < 48)
        page.click("#detail .close")


def test_survival_curves_are_scipys_with_the_right_numbers_at_risk(visit):
    page = visit(outcome_study, "survival")
    time, event = [3, 1, 3, 3, 5, 8, 0], [0, 1, 1, 1, 1, 0, 1]
    steps = page.evaluate(
        "outcome => kaplanMeier(outcome, [...outcome.time.keys()])", {"time": time, "event": event}
    )
    curve = stats.ecdf(stats.CensoredData.right_censored(time, np.logical_not(event))).sf
    shares = {step["time"]: step["share"] for step in steps}
    assert list(shares.values()) == pytest.approx(curve.evaluate(list(shares)))
    page.locator(".opener").first.click()
    scores = outcome_study("survival").outliers.sample_scores(PLANTED)["score"]
    at_start = page.locator("#detail svg text:text-is('High score') + text").text_content()
    assert int(at_start) == (scores > scores.median()).sum()


def test_a_class_can_be_picked_and_linked_to(visit):
    page = visit(outcome_study, "classes", state="#among=B&pathway=SET+3&class=C")
    assert all(
        "B" in text for text in page.locator("#pathway-table td[data-label=Direction]").all_inner_texts()
    )
    assert page.inner_text("#detail-title + p").endswith(" C (trend)")
    assert page.locator("[aria-label='Confusion table'] tbody tr").count() == 3


def test_a_details_map_and_genes_can_be_saved(page):
    page.locator(".opener").first.click()
    download = saved(page, "figure:has(.gene-map) button")
    texts = {node.text for node in ElementTree.parse(download.path()).iterfind(".//{*}text")}
    drivers = planted_study().outliers.pathways["driver_genes"][0].split(", ")
    assert download.suggested_filename.endswith("経路_map.svg")
    assert {gene for gene in drivers if len(gene) < 9} <= texts
    _, rows = downloaded(page, "#detail .download")
    assert {row["gene"].lstrip("'") for row in rows} == set(inputs()[2][PLANTED])


def open_patient(page, text):
    page.get_by_label("Find a patient").fill(text)
    return page.locator("#patient-view .running b").text_content()


def printed_sheets(page):
    from pypdf import PdfReader

    # A PDF may give a letter back as its look-alike, such as a ligature.
    texts = (normalize("NFKC", sheet.extract_text()) for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
    return [" ".join(text.split()) for text in texts]


@pytest.mark.parametrize("sample", [PATIENT, "SIM-0007", "SIM-0040"])
def test_a_case_or_control_shows_all_her_own_calls(page, sample):
    assert open_patient(page, sample) == sample
    _, rows = downloaded(page, "#patients .download")
    calls = planted_study().patient(sample).calls
    assert [row["gene"].lstrip("'") for row in rows] == calls["gene"].tolist()
    assert [float(row["value"]) for row in rows] == pytest.approx(calls["value"].tolist(), abs=0.006)


def test_an_exact_id_opens_its_patient_and_part_of_one_opens_nobody(visit):
    page = visit(renamed_study)
    assert open_patient(page, "pt1") == "pt1"
    assert open_patient(page, "TCGA-A2-A1G1-01A-21R-A13Q-07") == "TCGA-A2-A1G1-01"
    for text, listed in [
        ("pt", "pt10, pt1"),
        ("TCGA-A2-A1G1", "A1G1-01, TCGA-A2-A1G1-11"),
        ("x", "No sample"),
    ]:
        page.get_by_label("Find a patient").fill(text)
        assert listed in page.inner_text("#patients [role=status]")
        assert page.locator("#patient-view *").count() == 0


def test_the_report_prints_one_patient_alone(page):
    open_patient(page, "SIM-0007")
    for sheet in printed_sheets(page):
        assert set(re.findall(r"SIM-P?(\d+)", sheet)) == {"0007"}
        assert "research use only" in sheet


def test_a_patients_own_page_prints_her_id_on_each_sheet_and_the_main_hits_first(browser, tmp_path):
    patient, page = planted_study().patient("SIM-0007"), browser.new_page()
    page.goto(patient.save(tmp_path / "page.html").as_uri())
    sheets = printed_sheets(page)
    page.close()
    assert len(sheets) > 1
    for sheet in sheets:
        assert set(re.findall(r"SIM-P?(\d+)", sheet)) == {"0007"}
        assert "research use only" in sheet
    assert all(words in sheets[0] for words in (patient.calls["gene"][0], "Gene-pair test", "another assay"))


def test_names_stay_text(page):
    assert CASE in page.inner_text("h1")
    assert LAYER in page.inner_text("#cohort")
    assert page.locator("script").count() == 2
    page.locator(".opener").first.click()
    assert page.locator("[onload], [onerror], img:not(figure img)").count() == 0
    assert page.locator("figure img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")


def test_downloads_are_whole_and_safe_in_spreadsheets(page):
    name, rows = downloaded(page, "#pathway-table .download")
    table = planted_study().outliers.pathways
    assert name == "pathways.tsv"
    assert {row["pathway"] for row in rows} == set(table["pathway"].replace(FORMULA, "'=HYPERLINK(1),'=2"))
    assert float(rows[0]["outlier_p_adjusted"]) == pytest.approx(table["p_adjusted"][0])
    assert saved(page, "#pathway_overview a[download]").path().read_bytes().startswith(b"<?xml")


def test_references_copy_with_their_numbers(page):
    assert page.inner_text(".references").startswith("[1] Ochs")


@pytest.mark.parametrize("width", [360, 800, 1280])
def test_a_narrow_window_keeps_the_evidence_and_whole_words(visit, width):
    page = visit(grouped_study)
    page.set_viewport_size({"width": width, "height": 800})
    for part in ("html", "#pathway-table .scroll"):
        assert page.locator(part).evaluate("node => node.scrollWidth - node.clientWidth") == 0, part
    assert page.locator("#pathway-table td[data-label='Adjusted p']").first.is_visible()
    page.get_by_label("Find a pathway").fill("checkpoints")
    lines = page.locator("#pathway-table .opener").evaluate(
        """link => {
            const word = new Range();
            word.setStart(link.firstChild, link.textContent.indexOf("CHECKPOINTS"));
            word.setEndAfter(link.firstChild);
            return word.getClientRects().length;
        }"""
    )
    assert lines == 1
    page.locator(".opener").first.click()
    assert page.locator("#detail").evaluate("node => node.scrollWidth - node.clientWidth") == 0
