"""What the default searches, in which layer, and what it shows beside its test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pathlier import train_biomarker
from pathlier.biomarker.analysis import biomarker_analysis
from pathlier.data import Cohort, Layer
from tests.biomarker.cohorts import CONTRAST, GENES, SETS, figures, make_cohort, ranking_by_mean_gap


def test_the_whole_genome_is_searched_with_the_top_pathway_and_a_small_test_beside_it():
    cohort = make_cohort(shift=2.5)
    rank = ranking_by_mean_gap(cohort)
    result = biomarker_analysis(cohort, CONTRAST, SETS, rank_pathways=rank, jobs=1)
    assert (result.facts["pathway_source"], result.facts["best_pathway"]["pathway"]) == (
        "whole genome",
        "SET3",
    )
    assert len(rank.seen) == 6
    alone = biomarker_analysis(cohort, CONTRAST, SETS, rank_pathways=rank, top_pathway=True, jobs=1)
    assert result.pathway_model == alone.model
    beside = result.alternatives.query("test == 'pathway'")
    np.testing.assert_array_equal(beside["value"], figures(alone, "cross-validation")["value"])
    small = result.small_model
    assert small.pair_names == result.model.pair_names[: result.facts["small_k"]]
    assert small.k < result.model.k
    assert result.alternatives.query("test == 'small' and metric == 'auc'")["value"].item() > 0.9


def test_a_known_ranking_is_not_made_again():
    cohort = make_cohort()
    rank = ranking_by_mean_gap(cohort)
    ranking = pd.DataFrame(
        {"pathway": ["SET5"], "direction": "mixed", "significant": False, "p_adjusted": 1.0}
    )
    result = biomarker_analysis(cohort, CONTRAST, SETS, rank_pathways=rank, ranking=ranking, k=3, jobs=1)
    assert (result.facts["best_pathway"]["pathway"], len(rank.seen)) == ("SET5", 5)


@pytest.mark.parametrize(("is_real", "source"), [(True, "findings"), (False, "whole genome")])
def test_the_findings_are_searched_only_if_they_win_in_nested_folds(is_real, source):
    """One gene set has a weak signal that is lost among 3,000 genes, or is the luckiest of pure noise."""
    rng, is_case = np.random.default_rng(0), np.arange(80) < 40
    table = pd.DataFrame({"group": np.where(is_case, "sick", "well")}, [f"S{n:02}" for n in range(80)])
    frame = pd.DataFrame(rng.normal(size=(3000, 80)), [f"G{n}" for n in range(3000)], table.index)
    frame.iloc[:40] += 0.45 * is_real * np.outer([1, -1] * 20, is_case)
    cohort = Cohort({"expression": Layer.from_frame("expression", frame)}, table)
    sets = {gene: [gene] for gene in frame.index} | {"SET": list(frame.index[:40])}

    def rank(design):
        luckiest = (frame[design.samples] @ design.residuals[0]).abs().nlargest(40).index
        names = ["SET"] if is_real else [*luckiest, "SET"]
        return pd.DataFrame({"pathway": names, "direction": "mixed", "significant": True, "p_adjusted": 0.01})

    result = biomarker_analysis(cohort, CONTRAST, sets, rank_pathways=rank, k=19, folds=2, jobs=1)
    assert result.facts["pathway_source"] == source


def test_the_test_does_not_depend_on_the_seed_and_takes_a_clearly_better_layer():
    cohort = make_cohort(shift=0.8)
    twin = make_cohort(shift=0.8, seed=1).layers["expression"]
    level = replace(cohort, layers={**cohort.layers, "protein": replace(twin, name="protein")})
    assert len({tuple(train_biomarker(level, CONTRAST, seed=seed).pair_names) for seed in range(4)}) == 1
    weak = make_cohort(shift=0).layers["expression"]
    strong = Layer("protein", make_cohort(seed=1).layers["expression"].values, GENES, weak.samples)
    uneven = replace(cohort, layers={"expression": weak, "protein": strong})
    assert train_biomarker(uneven, CONTRAST).record.layer == "protein"


def test_sequencing_depth_is_no_evidence():
    rng, is_case = np.random.default_rng(0), np.arange(300) < 150
    means = np.exp2(rng.normal(2, 3, (3000, 1))) * rng.gamma(25, 1 / 25, (3000, 300))
    values = np.log2(rng.poisson(means * (1 + is_case)) + 1.0)
    table = pd.DataFrame({"group": np.where(is_case, "sick", "well")}, [f"S{n:02}" for n in range(300)])
    cohort = Cohort({"expression": Layer("expression", values, np.arange(3000), table.index)}, table)
    safe, leaking = (
        biomarker_analysis(cohort, CONTRAST, k=51, low_counts=keep, jobs=1) for keep in (False, True)
    )
    assert safe.performance["low"][0] < 0.5
    assert leaking.performance["low"][0] > 0.5


def test_a_column_of_the_outcome_is_never_paired():
    cohort = make_cohort(shift=0)
    frame = cohort.layers["expression"].to_frame()
    frame.loc["relapsed"] = relapsed = (np.arange(60) < 30) * 9 - 4
    cohort = Cohort(
        {"expression": Layer.from_frame("expression", frame)}, cohort.samples.assign(relapsed=relapsed)
    )
    assert "relapsed" not in train_biomarker(cohort, type(CONTRAST)("relapsed", 5), k=5).features
