import pandas as pd
import pytest

from pathlier.outliers.analysis import outlier_analysis
from pathlier.outliers.comparison import compare_callers
from tests.outliers.cohorts import CONTRAST, cohort_of, consecutive_sets, hit_privately, noise

SETS = consecutive_sets(400)
CALLERS = {"fence": {"caller": "fence"}, "rank_no_offset": {"offsets": {"expression": 0}}, "rank": {}}


@pytest.mark.parametrize("caller", CALLERS)
def test_each_caller_is_the_published_analysis_with_that_caller(caller):
    values, is_case = noise(0)
    cohort = cohort_of(is_case, expression=hit_privately(values, is_case))
    comparison = compare_callers(cohort, CONTRAST, SETS, preset="paper")
    alone = outlier_analysis(cohort, CONTRAST, SETS, preset="paper", permutations=0, **CALLERS[caller])
    pd.testing.assert_frame_equal(comparison.outlier_map("set00", caller=caller), alone.outlier_map("set00"))

    genes, pathways = (table.query("direction == 'activation'") for table in (alone.genes, alone.pathways))
    n_top, n_significant = (genes["count"] > genes["count"].max() / 2).sum(), pathways["significant"].sum()
    summary = comparison.summary.set_index(["caller", "direction"]).loc[caller, "activation"]
    assert summary.tolist() == [genes["count"].sum(), *genes.iloc[0][["count", "gene"]], n_top, n_significant]
    regions = comparison.overlaps.query(f"direction == 'activation' and {caller}")
    assert regions.groupby("of")["size"].sum().to_dict() == {"genes": n_top, "pathways": n_significant}
