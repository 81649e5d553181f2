"""`--preset paper` against the published R packages, on the simulated cohort of reference/papers.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pathlier

FOLDER = Path(__file__).parent / "reference"
R = json.loads((FOLDER / "papers.json").read_text())
VALUES = pd.read_csv(FOLDER / "papers.tsv", sep="\t", index_col=["layer", "gene"])
LAYERS = {name: values.droplevel("layer") for name, values in VALUES.groupby("layer", sort=False)}
GENES = LAYERS["expression"].index
CONTRAST = pathlier.Contrast("case", 1, 0)
COHORT = pathlier.Cohort(
    {name: pathlier.Layer.from_frame(name, values) for name, values in LAYERS.items()},
    pd.DataFrame({"case": R["case"]}, index=VALUES.columns),
)
CALLERS = {
    "fence": {"caller": "fence", "offsets": dict.fromkeys(LAYERS, 0)},
    "rank_no_offset": {"offsets": dict.fromkeys(LAYERS, 0)},
    "rank": {},
}


@pytest.fixture(scope="module")
def sets():
    return pathlier.read_gene_sets(FOLDER / "papers.gmt")


def rows(table, direction, key):
    return table[table["direction"] == direction].set_index(key)


@pytest.mark.parametrize("run", R["outliers"])
def test_counts_calls_and_set_tests_equal_ogsa(sets, run):
    (caller, direction), theirs = run.split(), R["outliers"][run]
    result = pathlier.outlier_analysis(
        COHORT, CONTRAST, sets, preset="paper", permutations=0, jobs=1, **CALLERS[caller]
    )
    assert rows(result.genes, direction, "gene")["count"][GENES].tolist() == theirs["counts"]

    p_values = rows(result.pathways, direction, "pathway")["p_wilcoxon"][list(sets)]
    assert p_values.index[p_values.isna()].tolist() == ["SMALL"]  # where OGSA gives 1
    np.testing.assert_allclose(p_values.fillna(1), theirs["p"], rtol=1e-9)

    codes = pd.DataFrame([list(map(int, row)) for row in theirs["codes"]], GENES, VALUES.columns[:18])
    for pathway in ("UP", "DOWN", "RANDOM4"):
        ours = result.outlier_map(pathway, direction)
        assert ours.to_dict() == codes.loc[list(sets[pathway])].to_dict()


def test_the_comparison_of_callers_counts_as_ogsa(sets):
    genes = pathlier.compare_callers(COHORT, CONTRAST, sets, preset="paper").genes
    for run, theirs in R["outliers"].items():
        caller, direction = run.split()
        assert rows(genes, direction, "gene")[f"count_{caller}"][GENES].tolist() == theirs["counts"]


def test_a_constant_gene_has_no_outliers_though_ogsa_calls_every_case(sets):
    layer = pathlier.Layer.from_frame("expression", LAYERS["expression"].mul(GENES != "G01", axis=0))
    cohort = pathlier.Cohort({"expression": layer}, COHORT.samples)
    result = pathlier.outlier_analysis(
        cohort, CONTRAST, sets, preset="paper", permutations=0, jobs=1, offsets={"expression": 0}
    )
    assert set(result.calls["gene"]) & {"G01", "G02"} == {"G02"}


@pytest.mark.parametrize("name", R["pairs"])
def test_pairs_and_scores_equal_ktspair_and_switchbox(name):
    values, theirs = np.floor(LAYERS["expression"]) if name == "tied" else LAYERS[name], R["pairs"][name]
    fitted = pathlier.KTSPClassifier(5, ties="published", jobs=1).fit(values.T.to_numpy(), R["case"])
    assert list(map(set, GENES.to_numpy()[fitted.pairs_])) == list(map(set, theirs["pairs"]))
    assert fitted.scores_ == pytest.approx(theirs["ktspair"], abs=1e-10)
    # switchBox adds its tie-break to the score, scaled to under 1e-4.
    assert fitted.scores_ == pytest.approx(theirs["switchBox"], abs=1e-4)


@pytest.mark.parametrize("theirs", R["fisher"], ids=lambda each: str(each["cells"]))
def test_a_tests_p_value_and_odds_ratio_equal_fisher_test(theirs):
    marker = pathlier.train_biomarker(COHORT, CONTRAST, layer="expression", preset="paper", k=1, jobs=1)
    called = np.repeat([1, 1, 0, 0], theirs["cells"])
    new = pd.DataFrame([9.0 - called, 8.0 + called], marker.pairs.loc[0, ["first", "second"]].tolist())
    new = new.add_prefix("new")
    is_case = pd.Series(np.repeat([True, False, True, False], theirs["cells"]), new.columns)
    ours = marker.performance(new, is_case).set_index("metric")
    assert ours.loc["p_value", "value"] == pytest.approx(theirs["p"], rel=1e-9)
    # R finds the limits only to about 1%.
    odds_ratio = ours.loc["odds_ratio", ["value", "low", "high"]].tolist()
    assert odds_ratio == pytest.approx(theirs["odds_ratio"], rel=0.01)
