"""Residuals, hazard ratios and concordance against R, from the stored outputs of reference/survival.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pathlier.data import Cohort, Continuous, Contrast, Layer, Survival, build_design
from pathlier.inference.concordance import concordance

REFERENCE = Path(__file__).parents[1] / "reference"
TABLE = pd.read_csv(REFERENCE / "survival.tsv", sep="\t", index_col=0)
R = json.loads((REFERENCE / "survival.json").read_text())
SCORE = TABLE["score"].to_numpy()
ADJUSTED = {"adjust": ["age", "grade"], "strata": "site"}


def design_of(outcome):
    layer = Layer("expression", SCORE[None], pd.Index(["TP53"]), TABLE.index)
    return build_design(Cohort({"expression": layer}, TABLE), outcome)


@pytest.mark.parametrize(
    ("outcome", "key"),
    [
        (Survival("time", "event"), "martingale_plain"),
        (Survival("time", "event", **ADJUSTED), "martingale_adjusted"),
        (Contrast("event", 1, **ADJUSTED), "logistic_residuals"),
        (Continuous("dose", **ADJUSTED), "linear_residuals"),
    ],
)
def test_residuals(outcome, key):
    assert design_of(outcome).residuals[0] == pytest.approx(R[key], abs=1e-5)


@pytest.mark.parametrize(("options", "key"), [({}, "hazard_plain"), (ADJUSTED, "hazard_adjusted")])
def test_hazard_ratios(options, key):
    design = design_of(Survival("time", "event", **options))
    scores = np.array([SCORE, 5 - 3 * SCORE, 0 * SCORE])
    effects = design.response.effects(scores, design.covariates, design.strata, design.patients)
    rising, falling, flat = np.array(list(effects.values())).T
    assert rising == pytest.approx(R[key], rel=1e-6)
    assert 1 / falling[[0, 2, 1]] == pytest.approx(R[key], rel=1e-6)
    assert np.isnan(flat).all()


@pytest.mark.parametrize(
    ("outcome", "key"),
    [
        (Survival("time", "event"), "concordance_plain"),
        (Survival("time", "event", strata="site"), "concordance_strata"),
        (Continuous("dose"), "concordance_dose"),
        (Contrast("event", 1), "concordance_event"),
    ],
)
def test_concordance_and_its_error(outcome, key):
    design = design_of(outcome)
    assert concordance(SCORE, design.pairs[0], design.patients)[:2] == pytest.approx(R[key], rel=1e-8)
