from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pathlier.combine.pooling import pool, without_strongest
from pathlier.inference.adjustment import holm


def test_pooled_effects_are_metafors():
    stored = pd.read_csv(Path(__file__).parents[1] / "reference" / "pooling.tsv", sep="\t")
    pooled = pool(stored.filter(like="effect").to_numpy(), stored.filter(like="error").to_numpy())
    assert np.column_stack(pooled) == pytest.approx(stored[["pooled", "se", "i2"]].to_numpy(), abs=1e-6)


def test_agreement_leaves_the_strongest_cohort_out():
    z = np.array([[9.0, 1, 2], [np.nan, -1, 5]])
    assert without_strongest(z) == pytest.approx([3 / np.sqrt(2), -1])


def test_holm():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03]))
    assert adjusted == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)
