import numpy as np
import pytest

from pathlier.data import Contrast, build_design
from pathlier.outliers.count_permutations import permuted_counts
from pathlier.outliers.hits import count_hits, find_hits
from pathlier.outliers.measurements import gather
from pathlier.outliers.options import OutlierOptions
from tests.outliers import literal
from tests.outliers.cohorts import cohort_of


@pytest.mark.parametrize("once", [False, True])
@pytest.mark.parametrize(
    ("caller", "alpha", "offset"), [("rank", 0.05, 0), ("rank", 0.2, 2), ("rank", 0.7, 1), ("fence", 0.05, 0)]
)
def test_counts_under_any_labelling_equal_the_equations(caller, alpha, offset, once):
    rng, is_case, patients = np.random.default_rng(0), np.arange(50) < 22, np.arange(50) // 2
    expression, methylation = (3 * rng.standard_t(3, (2, 12, 50))).round()
    expression[2:][rng.random((10, 50)) < np.linspace(0, 0.9, 10)[:, None]] = np.nan
    methylation[9:] = np.nan
    mutation = (rng.random((12, 50)) < 0.1).astype(float)
    cohort = cohort_of(
        is_case, {"id": patients}, expression=expression, methylation=methylation, mutation=mutation
    )
    offsets = {"expression": offset, "methylation": offset}
    options = OutlierOptions(caller=caller, alpha=alpha, offsets=offsets, once_per_patient=once)
    data = gather(cohort, build_design(cohort, Contrast("group", "case", patient="id")), options)

    def expected(labels, tails):
        calls = [
            literal.rank_calls(values, labels, offset, alpha, tail)
            if caller == "rank"
            else literal.fence_calls(values, labels, tail)
            for values, tail in zip((expression, methylation), tails, strict=True)
        ]
        return literal.counts([*calls, (mutation == 1) & labels], patients if once else None)

    labels = np.vstack([is_case, rng.permuted(np.tile(is_case, (36, 1)), axis=1)])
    counts = permuted_counts(data, options, labels, jobs=1)
    for direction, tails in enumerate([("right", "left"), ("left", "right")]):
        assert ([expected(each, tails) for each in labels] == counts[direction].T).all()
    assert (count_hits(find_hits(data, options), data, once) == counts[:, :, 0]).all()
