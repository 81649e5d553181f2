import json

import pandas as pd
import pytest

import pathlier
from pathlier.errors import InputError


@pytest.fixture(scope="module")
def inputs():
    planted = {"HALLMARK_NOTCH_SIGNALING": pathlier.Effect("shared", size=0.3)}
    simulation = pathlier.simulate_cohort(20, 20, n_genes=800, planted=planted)
    return simulation.cohort, simulation.contrast, simulation.gene_sets


@pytest.fixture(scope="module", params=["default", "paper"])
def preset(request):
    return request.param


def run(inputs, preset, jobs):
    options = {"permutations": 600 if preset == "default" else None, "graph": {"splits": 8}}
    return pathlier.run_study(*inputs, preset=preset, seed=4, jobs=jobs, **options)


@pytest.fixture(scope="module")
def study(inputs, preset):
    return run(inputs, preset, jobs=1)


def assert_same(one, other):
    assert one.results().keys() == other.results().keys()
    for name, result in one.results().items():
        twin = other.results()[name]
        assert (result.facts, result.notes) == (twin.facts, twin.notes)
        for key, table in result.tables().items():
            assert table.to_csv() == twin.tables()[key].to_csv(), f"{name}.{key}"
    assert one.biomarker.model == other.biomarker.model


def test_threads_change_nothing(inputs, preset, study):
    assert_same(study, run(inputs, preset, jobs=2))


def test_a_cluster_changes_nothing(inputs, preset, study, cluster):
    assert_same(study, run(inputs, preset, jobs=cluster))


def test_a_saved_study_loads_whole(study, preset, tmp_path):
    study.save(tmp_path)
    assert_same(study, pathlier.load_study(tmp_path))
    assert (study.sweep is not None) == (study.comparison is not None) == (preset == "paper")
    assert json.loads((tmp_path / "run.json").read_text())["preset"] == preset


def test_the_study_gives_what_each_analysis_gives_alone(inputs, preset, study):
    alone = pathlier.outlier_analysis(
        *inputs, preset=preset, seed=4, permutations=study.outliers.options["permutations"]
    )
    pd.testing.assert_frame_equal(study.outliers.pathways, alone.pathways)
    assert "Deregulation:" in study._repr_html_()


def test_a_failed_analysis_is_a_warning_and_keeps_the_others(inputs, monkeypatch):
    monkeypatch.setattr("pathlier.graph.analysis.graph_analysis", lambda *_, **__: 1 / 0)
    with pytest.warns(UserWarning, match="graph analysis did not finish"):
        study = pathlier.run_study(*inputs, permutations=50, analyses=["outliers", "graph"])
    assert study.outliers is not None


def test_an_unknown_option_is_refused_before_anything_runs(inputs):
    with pytest.raises(InputError, match="Did you mean 'folds'"):
        pathlier.run_study(*inputs, biomarker={"fold": 3})


def test_with_nothing_planted_findings_are_rare():
    findings = []
    for seed in range(6):
        null = pathlier.simulate_cohort(12, 12, n_genes=400, seed=seed)
        options = {
            "analyses": ["outliers", "graph"],
            "permutations": 100,
            "graph": {"splits": 5, "random_sets": 40},
        }
        study = pathlier.run_study(null.cohort, null.contrast, null.gene_sets, seed=seed, **options)
        findings += [result.pathways["significant"].any() for result in (study.outliers, study.graph)]
    assert sum(findings) <= 3  # more has a chance of under 1% at the 5% level
