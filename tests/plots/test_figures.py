import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import PathPatch

from pathlier import Cohort, Contrast, InputError, Layer, plots
from pathlier.plots.palette import CASE, layer_colours
from pathlier.report.figure_list import planned_figures
from tests.plots.layout import layout_faults
from tests.report import studies
from tests.report.studies import GENES, LONG, PLANTED, inputs, planted_study

HAS_CJK_FONT = any("CJK" in font.name for font in fontManager.ttflist)
pytestmark = [] if HAS_CJK_FONT else [pytest.mark.filterwarnings("ignore:Glyph .* missing from")]


def svg_texts(drawn):
    svg = BytesIO()
    drawn.figure.savefig(svg, format="svg")
    return ["".join(node.itertext()) for node in ElementTree.fromstring(svg.getvalue()).findall(".//{*}text")]


@pytest.mark.parametrize("study", [planted_study, studies.paper_study, studies.ragged_study])
def test_no_text_overlaps_or_is_cut_off_and_no_letter_is_missing(study):
    faults = {plan.name: layout_faults(plan.draw().figure) for plan in planned_figures(study())}
    assert {name: found for name, found in faults.items() if found} == {}


def test_the_layout_check_sees_faults():
    figure = Figure()
    figure.text(0.5, 0.5, "one"), figure.text(0.51, 0.5, "two"), figure.text(0.99, 0.1, "cut off")
    assert layout_faults(figure) == ["cut off", ("one", "two")]


def test_every_public_figure_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "figures.md").read_text(encoding="utf-8")
    assert [name for name in plots.__all__ if f"`{name}(" not in page] == []


def test_a_long_name_is_cut_in_the_middle():
    figure = plots.outlier_map(planted_study().outliers, LONG)
    assert layout_faults(figure) == []
    assert "…" in figure.texts[0].get_text()
    assert "(Reactome): outliers towards" in figure.texts[0].get_text()


@pytest.mark.skipif(not HAS_CJK_FONT, reason="needs a Noto CJK font")
def test_a_font_is_found_without_complaint(caplog):
    plots.outlier_map(planted_study().outliers).savefig(BytesIO(), format="png")
    assert caplog.messages == []


def test_names_stay_text():
    cohort, contrast, sets = inputs()
    texts = svg_texts(plots.pathway_heatmap(cohort, contrast, sets[PLANTED], "expression", name="$a$ <b>"))
    assert {GENES["G0"], GENES["G2"], GENES["G3"], GENES["G4"], "$a$ <b>: expression"} <= set(texts)
    assert studies.CASE in [text.strip() for text in texts]  # matplotlib hides labels that start with _


def test_drawing_leaves_matplotlib_as_it_was():
    with mpl.rc_context({"font.size": 20, "text.usetex": True, "figure.constrained_layout.use": True}):
        before = dict(mpl.rcParams)
        pdf = BytesIO()
        plots.layer_roc(planted_study().graph).figure.savefig(pdf, format="pdf")
        assert dict(mpl.rcParams) == before
    assert pdf.getvalue().startswith(b"%PDF")


def test_the_report_content_needs_no_matplotlib_and_the_figures_no_pyplot():
    code = (
        "import sys, pathlier.report.content, pathlier.report.cohort_summary, pathlier.report.findings\n"
        "print('matplotlib' in sys.modules)\n"
        "from pathlier.plots import *\n"
        "print('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "False"]


def test_figures_draw_into_what_they_are_given():
    study, figure = planted_study(), Figure(figsize=(14, 6))
    left, right = figure.subfigures(1, 2)
    ax = left.subplots()
    assert plots.patient_network(study.graph, ax=ax) is ax
    assert plots.outlier_map(study.outliers, figure=right) is right
    figure.savefig(BytesIO(), format="png")
    assert plots.biomarker_roc(study.biomarker).figure._repr_png_().startswith(b"\x89PNG")


def boxes_by_colour(ax):
    """Each colour's boxes as (gene, case), read back from the picture."""
    genes = [text.get_text() for text in ax.texts if text.get_rotation() == 0]
    cases = [text.get_text() for text in ax.texts if text.get_rotation() == 90]
    found = {}
    for patch in (patch for patch in ax.patches if isinstance(patch, PathPatch)):
        middles = patch.get_path().vertices.reshape(-1, 5, 2)[:, :4].mean(axis=1).round().astype(int)
        found[to_hex(patch.get_facecolor())] = {(genes[y], cases[x]) for x, y in middles}
    return found


def with_calls(*calls):
    outliers = planted_study().outliers
    table = pd.DataFrame(calls, columns=["gene", "sample", "layer", "direction"])
    return replace(outliers, calls=table)


def test_the_outlier_map_shows_each_call_in_its_layers_colour():
    outliers = with_calls(
        ("G7", "SIM-0002", "expression", "activation"),
        ("G7", "SIM-0002", "methylation", "activation"),
        ("G8", "SIM-0003", "methylation", "activation"),
        ("G9", "SIM-0003", studies.LAYER, "activation"),
        ("G9", "SIM-0004", "expression", "silencing"),
        ("G300", "SIM-0004", "expression", "activation"),
    )
    both, green, third = ("G7", "SIM-0002"), ("G8", "SIM-0003"), ("G9", "SIM-0003")
    safe = layer_colours(outliers.facts["layers"])
    assert boxes_by_colour(plots.outlier_map(outliers, PLANTED, "activation").axes[0]) == {
        safe["expression"]: {both},
        safe["methylation"]: {both, green},
        safe[studies.LAYER]: {third},
    }
    paper = plots.outlier_map(outliers, PLANTED, "activation", colours="paper")
    assert boxes_by_colour(paper.axes[0]) == {"#ffff00": {both}, "#00ff00": {green}, "#0000ff": {third}}


def test_the_outlier_map_can_be_empty():
    figure = plots.outlier_map(with_calls(), PLANTED)
    assert not any(boxes_by_colour(figure.axes[0]).values())


def test_the_heatmap_keeps_each_sample_under_its_class():
    is_case = np.arange(12) % 3 == 0
    values = np.where(is_case, 0.9, 0.1) + np.random.default_rng(0).normal(0, 0.01, (5, 12))
    values[0, 1] = np.nan
    frame = pd.DataFrame(values, index=list("ABCDE"), columns=[f"s{n}" for n in range(12)])
    samples = pd.DataFrame({"group": is_case.astype(int), "batch": list("xy") * 6}, index=frame.columns)
    cohort = Cohort({"methylation": Layer.from_frame("methylation", frame)}, samples)
    figure = plots.pathway_heatmap(
        cohort, Contrast("group", 1, 0), list("abcdz"), "methylation", annotate=["batch"], colours="paper"
    )
    bars, cells = (np.asarray(image.get_array()) for ax in figure.axes[2:4] for image in ax.images)
    shown_case = np.array([to_hex(colour) == CASE for colour in bars[0]])
    assert np.count_nonzero(np.diff(shown_case)) == 1
    assert (np.median(cells[..., 1], axis=0) > 128).tolist() == shown_case.tolist()  # yellow is high
    assert "12 samples; 4 of 5 genes, all that the layer measures; grey is missing" in svg_texts(figure)
    assert {"group 1", "batch: x"} <= {text.strip() for text in svg_texts(figure)}


def test_the_gene_profile_marks_the_called_values():
    (cohort, contrast, _), outliers = inputs(), planted_study().outliers
    figure = plots.gene_profile(outliers, cohort, contrast, "g7", "activation")
    calls = outliers.calls.query("gene == 'G7' and direction == 'activation'")
    assert len(calls)
    for ax, layer in zip(figure.axes, outliers.facts["layers"], strict=True):
        called = cohort.layers[layer].to_frame().loc["G7", calls["sample"][calls["layer"] == layer]]
        assert ax.lines[0].get_ydata().tolist() == sorted(called)


def test_the_pairs_show_the_cohorts_values():
    (cohort, _, _), biomarker = inputs(), planted_study().biomarker
    pair, frame = biomarker.pairs.iloc[0], cohort.layers[biomarker.facts["layer"]].to_frame()
    cases = frame.loc[[pair["first"], pair["second"]], cohort.samples["group"] == studies.CASE]
    crosses = next(line for line in plots.pair_scatter(biomarker).axes[0].lines if line.get_marker() == "x")
    assert sorted(crosses.get_xydata().tolist()) == sorted(cases.T.to_numpy().tolist())


def test_each_roc_curve_has_the_area_that_its_legend_states():
    study = planted_study()
    for ax in (plots.layer_roc(study.graph), plots.biomarker_roc(study.biomarker)):
        stated = [float(text.get_text().split()[-1]) for text in ax.get_legend().get_texts()]
        areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in ax.lines[:0:-1]]
        assert areas == pytest.approx(stated, abs=0.02)


def test_the_network_shades_nodes_as_the_paper_does():
    graph = planted_study().graph
    calls = {"call": "case", **{f"call_{layer}": "case" for layer in graph.facts["layers"]}}
    rows = [{}, {"call_expression": "none"}, {"call_expression": "control"}, *[{"call": "control"}] * 3]
    scores = pd.DataFrame([calls | row for row in rows]).assign(
        pathway="P", split=1, sample=list("abcdef"), label="case"
    )
    edges = pd.DataFrame({"pathway": "P", "source": ["a", "b"], "target": ["b", "c"], "weight": 1.0})
    ax = plots.patient_network(replace(graph, scores=scores, edges=edges))
    sizes = {line.get_color(): len(line.get_xdata()) for line in ax.lines if line.get_marker() == "o"}
    legend = ax.get_legend()
    shown = {
        text.get_text().strip(): sizes.get(handle.get_color())
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
    }
    assert shown["integration and every layer right"] == 2
    assert shown["integration right, a layer wrong"] == 1
    assert shown["integration wrong"] == 3
    assert layout_faults(plots.patient_network(replace(graph, scores=scores, edges=edges[:0])).figure) == []


def test_each_overlap_stands_inside_its_own_circles():
    comparison = planted_study().comparison
    regions = comparison.overlaps.query("of == 'genes' and direction == 'activation'")
    ax = plots.caller_overlap(comparison).axes[0]
    shown = {
        tuple(np.hypot(*np.subtract(text.get_position(), circle.center)) < 1 for circle in ax.patches): int(
            text.get_text()
        )
        for text in ax.texts
    }
    assert shown == regions.set_index(["fence", "rank_no_offset", "rank"])["size"].to_dict()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda study: plots.outlier_map(study.outliers, "SET1"), "Did you mean 'SET 1'"),
        (lambda study: plots.outlier_map(study.outliers, colours="pink"), "no colour scheme"),
        (lambda study: plots.layer_roc(study.graph, "nowhere"), "no pathway 'nowhere'"),
        (lambda study: plots.pair_scatter(study.biomarker, "test"), "no set 'test'"),
        (lambda study: plots.pathway_overview(), "needs an outlier result"),
        (lambda study: plots.integration_gain(studies.empty_study().graph), "at least two layers"),
        (lambda study: plots.permutation_null(studies.paper_study().graph), "no permutations"),
        (
            lambda study: plots.pathway_heatmap(*inputs()[:2], ["nothing"], "expression"),
            "none of these genes",
        ),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(draw, message):
    with pytest.raises(InputError, match=message):
        draw(planted_study())


def test_a_study_draws_from_what_it_keeps_as_from_its_inputs():
    cohort, contrast, sets = inputs()
    given, kept = (
        plots.pathway_heatmap(*source, sets["SET 9"], "methylation").axes[3].images[0].get_array()
        for source in ((cohort, contrast), planted_study().figure_inputs())
    )
    assert np.array_equal(given, kept)


def test_a_study_without_its_patients_draws_no_ones_values():
    drawn = set(replace(planted_study(), patients=None).figures())
    assert {"pathway_overview", "outlier_map"} <= drawn
    assert not drawn & {"pathway_heatmap", "gene_profile", "sample_overview", "caller_top_genes"}
