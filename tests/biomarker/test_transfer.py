"""Real cohorts on other platforms, in the directions that take a second."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from pathlier import Contrast, Survival, train_biomarker
from pathlier.data import Cohort, Layer


def read(folder):
    values, samples = (
        pd.read_csv(folder / name, sep="\t", index_col=0) for name in ("expression.tsv.gz", "samples.tsv")
    )
    return Cohort({"expression": Layer.from_frame("expression", values.dropna())}, samples)


@pytest.mark.parametrize(
    ("names", "outcome", "least"),
    [
        (("breast_vdx", "breast_nki"), Contrast("er_status", "negative", "positive"), 0.9),
        (("dlbcl_chop", "dlbcl_rchop"), Survival("os_days", "os_event"), 0.64),
    ],
)
def test_the_default_test_holds_in_another_cohort(shared_data, names, outcome, least):
    cohorts = [read(shared_data / "cohorts" / name) for name in names]
    figures = [
        train_biomarker(one, outcome, platform=other.genes, jobs=1).performance(other, other.samples)[
            "value"
        ][0]
        for one, other in permutations(cohorts)
    ]
    assert np.mean(figures) > least
