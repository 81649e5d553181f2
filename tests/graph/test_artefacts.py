from dataclasses import replace

import numpy as np
import pandas as pd

from pathlier import Contrast, graph_analysis
from pathlier.io.cytobands import cytoband_codes
from pathlier.io.gene_sets import read_gene_sets
from tests.graph.cohorts import CONTRAST, alternating, cohort_of, gene_sets, noise

QUICK = {"permutations": 200, "splits": 10, "jobs": 1}


def test_sequencing_depth_predicts_nothing():
    rng, is_case, frame = np.random.default_rng(0), alternating(80), noise(80, sets=400, layers="a")["a"]
    reads = np.exp2(rng.normal(5, 3, (len(frame), 1)) + frame / 2) * (1 + is_case)
    cohort = cohort_of({"expression": np.log2(1 + 0 * frame + rng.poisson(reads))}, is_case)
    sets = {f"set{s}": frame.index[s::40] for s in range(40)}
    raw, corrected = (
        graph_analysis(cohort, CONTRAST, sets, random_sets=0, correct_depth=each, **QUICK)
        for each in (False, True)
    )
    assert raw.combined["auc"][0] > 0.99
    assert corrected.pathways["p_adjusted"].min() > 0.05
    assert corrected.combined["auc_low"][0] < 0.5
    assert "depth_corrected" in [note.code for note in corrected.notes]


def test_a_gene_panel_that_follows_the_label_predicts_nothing():
    small_panel = np.arange(150) < 75
    frame = (noise(150, layers="a")["a"] > 1.2).astype(float)
    frame.iloc[::2, small_panel] = np.nan
    cohort = cohort_of({"mutation": frame}, small_panel ^ (np.arange(150) % 5 == 0))
    result = graph_analysis(cohort, CONTRAST, gene_sets(), random_sets=0, **QUICK)
    assert result.pathways["p_adjusted"].min() > 0.05
    assert result.pathways["auc"].max() < 0.62
    assert result.combined["auc_low"][0] < 0.5


def test_the_unit_of_copy_number_changes_nothing():
    ratios = noise(layers="a")["a"] / 2
    first, second = (
        graph_analysis(
            cohort_of({"copy_number": each}, alternating(40)), CONTRAST, gene_sets(), **QUICK
        ).pathways
        for each in (ratios, 2 * np.exp2(ratios))
    )
    pd.testing.assert_frame_equal(first, second, atol=1e-3)


def test_a_cluster_of_neighbouring_genes_is_one_event_in_copy_number():
    rng, is_case = np.random.default_rng(0), alternating(120)
    genes = pd.Index(sorted(set().union(*read_gene_sets("hallmark").values())))
    codes = cytoband_codes(genes)
    inside = codes == np.bincount(codes).argmax()
    segments = rng.normal(size=(codes.max() + 1, 120))[codes] + np.outer(inside, 1.5 * is_case)
    frame = pd.DataFrame(
        segments / 4 + rng.normal(0, 0.03, (len(genes), 120)), genes, noise(120)["a"].columns
    )
    sets = {"cluster": [*genes[inside][:15], *rng.choice(genes[~inside], 100, replace=False)]}
    cohort = cohort_of({"copy_number": frame}, is_case)
    by_gene, by_locus = (
        graph_analysis(cohort, CONTRAST, sets, random_sets=100, loci=each, **QUICK).pathways.iloc[0]
        for each in (False, True)
    )
    assert by_gene["significant"]
    assert not by_locus["significant"]


def test_genes_that_curve_with_a_covariate_do_not_mark_its_middle_group():
    rng, frame = np.random.default_rng(0), noise(200, layers="a")["a"]
    level = rng.normal(size=200)
    cohort = cohort_of({"a": frame + np.abs(level)}, np.abs(level + rng.normal(0, 0.5, 200)) < 0.7)
    cohort = replace(cohort, samples=cohort.samples.assign(level=level))
    plain, adjusted = (
        graph_analysis(cohort, outcome, gene_sets(), random_sets=0, **QUICK).pathways["p_adjusted"].min()
        for outcome in (CONTRAST, Contrast("group", "case", "control", adjust="level"))
    )
    assert plain < 0.05 < adjusted
