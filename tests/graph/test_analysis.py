import json
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from benchmarks.cohorts import load_task
from pathlier import InputError, graph_analysis, read_gene_sets
from pathlier.data import Contrast, GeneSets, build_design
from pathlier.graph.analysis import estimate_memory
from pathlier.graph.inputs import GraphInputs
from pathlier.graph.options import GraphOptions
from pathlier.graph.splitting import Splitting
from tests.graph import literal
from tests.graph.cohorts import (
    CONTRAST,
    SET_SIZE,
    alternating,
    cohort_of,
    gene_sets,
    noise,
    shift,
    some_splits,
)

QUICK = {"permutations": 40, "random_sets": 20, "splits": 6}
IS_CASE = alternating(40)


def planted():
    return shift(noise(sets=12, layers="abc"), "ab", IS_CASE, 1.5)


def assert_same_tables(first, second):
    for name, table in first.tables().items():
        pd.testing.assert_frame_equal(table, second.tables()[name], check_exact=True)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_order_of_layers_genes_samples_and_sets_and_the_jobs_change_nothing(preset):
    frames, sets = planted(), gene_sets(12)
    first = graph_analysis(cohort_of(frames, IS_CASE), CONTRAST, sets, preset=preset, jobs=1, **QUICK)
    frames = {name: frames[name].sample(frac=1, random_state=1).iloc[:, ::-1] for name in "cab"}
    sets = {name: [gene.lower() for gene in genes[::-1]] for name, genes in reversed(sets.items())}
    assert_same_tables(
        first, graph_analysis(cohort_of(frames, IS_CASE), CONTRAST, sets, preset=preset, jobs=2, **QUICK)
    )


def test_the_result_has_its_columns_and_plain_facts():
    result = graph_analysis(cohort_of(planted(), IS_CASE), CONTRAST, gene_sets(12), **QUICK)
    wanted = (
        "pathway auc accuracy auc_lci accuracy_lci auc_a accuracy_a weight_a auc_random gain gain_low "
        "gain_high p_value p_adjusted q_value p_specific significant"
    )
    assert set(wanted.split()) <= set(result.pathways)
    assert result.pathways.loc[0, ["pathway", "significant"]].tolist() == ["set0", True]
    assert json.loads(json.dumps([result.facts, result.options], allow_nan=False)) == [
        result.facts,
        result.options,
    ]


def test_details_cover_the_top_ten_and_any_named_pathway():
    cohort = cohort_of(planted(), IS_CASE)
    last = graph_analysis(cohort, CONTRAST, gene_sets(12), **QUICK).pathways["pathway"].iloc[-1]
    result = graph_analysis(cohort, CONTRAST, gene_sets(12), details=[last], **QUICK)
    for table in (result.scores, result.edges, result.roc, result.null):
        assert set(table["pathway"]) == {*result.pathways["pathway"][:10], last}
    row, scores = result.pathways.iloc[-1], result.scores.query("pathway == @last")
    assert (scores["call"] == scores["label"]).mean() == pytest.approx(row["accuracy"])
    curve = result.roc.query("pathway == @last")
    for suffix in ("", "_a"):
        area = np.trapezoid(curve["true_positive_rate" + suffix], curve["false_positive_rate"])
        assert area == pytest.approx(row["auc" + suffix], abs=0.01)


def test_edges_are_the_strongest_of_the_fused_network_among_test_patients():
    frames = noise(120)
    cohort = cohort_of(frames, alternating(120))
    (split,), named = some_splits(cohort, 1)
    edges = graph_analysis(cohort, CONTRAST, gene_sets(1), splits=named, permutations=0, random_sets=0).edges
    fused = -sum(literal.sparse_laplacian(frame.to_numpy()[:SET_SIZE]) for frame in frames.values()) / 2
    among_test = np.triu(fused[np.ix_(split.test, split.test)], 1)
    np.testing.assert_allclose(edges["weight"], np.sort(among_test, axis=None)[::-1][:200], atol=1e-6)
    ends = [cohort.samples.index.get_indexer(edges[end]) for end in ("source", "target")]
    np.testing.assert_allclose(fused[tuple(ends)], edges["weight"], atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"similarity": "auto", "c": "auto"}])
def test_gaps_drop_no_patient(options):
    frames = planted()
    frames["a"] = frames["a"].iloc[:, 10:]
    frames["b"] = frames["b"].mask(np.random.default_rng(0).random(frames["b"].shape) < 0.1)
    frames["b"].iloc[1], frames["b"].iloc[2], frames["b"].iloc[:SET_SIZE, -1] = np.nan, 4.0, np.nan
    frames["c"] = frames["c"].iloc[SET_SIZE:]
    sets = gene_sets(2) | {"unmeasured": ["X", "Y", "G0001"]}
    result = graph_analysis(cohort_of(frames, IS_CASE), CONTRAST, sets, details=["set0"], **QUICK, **options)
    table, scores = result.pathways.set_index("pathway"), result.scores.query("pathway == 'set0'")
    assert table.loc["set0", "auc"] > 0.85
    assert np.isnan(table.loc["set0", "auc_c"])
    assert table.loc["set0", "weight_c"] == 0
    assert len(scores) == 6 * 12
    assert scores["score"].notna().all()
    assert ((scores["call_a"] == "none") == (scores["sample"] < "S010")).all()
    assert table.index[-1] == "unmeasured"
    assert not table.loc["unmeasured", ["tested", "significant"]].any()


def test_paired_samples_stay_together_and_the_smallest_cohort_runs():
    is_case = alternating(6)
    cohort = cohort_of(noise(6), is_case, patient=np.arange(6) // 2)
    paired = Contrast("group", "case", "control", patient="patient")
    result = graph_analysis(cohort, paired, gene_sets(), details=["set0"], **QUICK)
    patients = result.scores.query("pathway == 'set0'").assign(
        patient=lambda t: t["sample"].str[1:].astype(int) // 2
    )
    assert (patients.groupby(["split", "patient"]).size() == 2).all()
    assert not result.pathways["significant"].any()
    assert any("8 distinct labellings" in note for note in result.notes)


def test_a_layer_of_rare_mutations_ties_its_identical_patients():
    frames = {"mutation": (noise(layers="a")["a"] > 2.2).astype(float)}
    frames["mutation"].iloc[:SET_SIZE] = 0
    frames["mutation"].iloc[:SET_SIZE, 0] = 1
    cohort = cohort_of(frames, IS_CASE)
    samples = cohort.samples.index
    table = graph_analysis(
        cohort, CONTRAST, gene_sets(1), splits=[(samples[:25], samples[25:])], random_sets=0
    ).pathways
    assert table.loc[0, ["auc", "p_value"]].tolist() == [0.5, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"similarity": "euclid"}, "similarity"),
        ({"c": 0}, "Bad option c"),
        ({"splits": 0}, "splits"),
        ({"splits": 2.5}, "splits"),
        ({"splits": []}, "empty"),
        ({"splits": [(["S000", "S001"], ["S001", "S002"])]}, "also trains on"),
        ({"neighbors": 0.1}, "Did you mean 'neighbours'"),
        ({"details": ["set9"]}, "names no gene set"),
        ({"details": ["small"]}, "Too few genes vary"),
    ],
)
def test_bad_options_get_one_message(arguments, message):
    with pytest.raises(InputError, match=message):
        graph_analysis(cohort_of(noise(), IS_CASE), CONTRAST, gene_sets() | {"small": ["G0001"]}, **arguments)


def test_bad_cohorts_get_one_message():
    with pytest.raises(InputError, match="clashes"):
        graph_analysis(cohort_of(noise(layers=["random"]), IS_CASE), CONTRAST, gene_sets())
    with pytest.raises(InputError, match="every gene set"):
        graph_analysis(cohort_of({"a": noise()["a"] * 0}, IS_CASE), CONTRAST, gene_sets())
    cohort = cohort_of(noise(), IS_CASE, patient=np.where(IS_CASE, -1, np.arange(40)))
    with pytest.raises(InputError, match="one patient"):
        graph_analysis(cohort, Contrast("group", "case", "control", patient="patient"), gene_sets())


def test_the_memory_estimate_is_above_the_peak_and_near_it():
    cohort, sets = cohort_of(noise(600, layers="abc"), alternating(600)), GeneSets(gene_sets(2))
    graph_analysis(cohort_of(noise(), IS_CASE), CONTRAST, sets, **QUICK)  # compile first
    tracemalloc.start()
    graph_analysis(cohort, CONTRAST, sets, random_sets=2, jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < estimate_memory(cohort, build_design(cohort, CONTRAST), sets, GraphOptions(), 1) < 3 * peak


def test_shared_work_survives_the_trip_to_a_worker():
    cohort = cohort_of(noise(), IS_CASE)
    splits = Splitting(some_splits(cohort, 2)[0], [], False)
    inputs = GraphInputs.of(cohort, build_design(cohort, CONTRAST), splits, GraphOptions())
    fits = [
        each.graphs(each.members(np.arange(8))).fit(each.labels)
        for each in (inputs, pickle.loads(pickle.dumps(inputs)))
    ]
    np.testing.assert_array_equal(fits[0].scores, fits[1].scores)


def test_reading_a_result_loads_no_compiler():
    code = "import sys, pathlier.graph.result; sys.exit('numba' in sys.modules or 'sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.usefixtures("shared_data")
def test_every_hallmark_set_predicts_er_status():
    result = graph_analysis(
        *load_task("BRCA ER"), read_gene_sets("hallmark"), permutations=0, random_sets=0, splits=5
    )
    assert result.pathways["auc"].min() > 0.88
