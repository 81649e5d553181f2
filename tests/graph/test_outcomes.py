import numpy as np
import pytest

from pathlier import Classes, Continuous, Contrast, InputError, Survival, graph_analysis
from pathlier.data import build_design
from pathlier.inference.splits import holdout_splits
from tests.graph import literal
from tests.graph.cohorts import SET_SIZE, cohort_of, gene_sets, noise, shift

QUICK = {"permutations": 200, "random_sets": 50, "splits": 10, "jobs": 1}
OUTCOMES = {
    "two groups": lambda **shared: Contrast("group", "case", "control", **shared),
    "survival": lambda **shared: Survival("time", "event", **shared),
    "measurement": lambda **shared: Continuous("marker", **shared),
    "classes": lambda **shared: Classes("subtype", **shared),
}


def driven_by(frames, risk, seed=0, **columns):
    """A cohort with every kind of outcome, each of which follows `risk`."""
    rng = np.random.default_rng(seed + 1000)
    marker = risk + rng.normal(size=len(risk))
    event_time, censoring = rng.exponential(np.exp(-risk)), rng.exponential(2, len(risk))
    subtype = np.where(marker > 0.5, "high", rng.choice(["other", "third"], len(risk)))
    times = {
        "time": np.minimum(event_time, censoring).round(2),
        "event": (event_time < censoring).astype(int),
    }
    return cohort_of(frames, marker > 0, marker=marker, subtype=subtype, **times, **columns)


def planted(n=150, **columns):
    risk = np.random.default_rng(5).normal(0, 1.5, n)
    return driven_by(shift(noise(n, sets=30), "ab", risk, 0.5), risk, **columns)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_planted_pathway_is_the_finding_despite_missing_layers_and_strata(kind):
    cohort = planted(batch=np.arange(150) % 3)
    cohort = type(cohort)(
        {"a": cohort.layers["a"], "b": cohort.layers["b"].select(samples=cohort.samples.index[30:])},
        cohort.samples,
    )
    result = graph_analysis(cohort, OUTCOMES[kind](strata="batch"), gene_sets(6), **QUICK)
    measure, best = result.facts["outcome"]["measure"], result.pathways.iloc[0]
    assert measure == ("concordance" if kind in ("survival", "measurement") else "auc")
    assert set(result.pathways.query("significant")["pathway"]) == {"set0"}
    assert 0.6 < best[f"{measure}_low"] < best[measure] < best[f"{measure}_high"] < 1
    assert best["gain_low"] < best["gain"] < best["gain_high"]
    assert result.combined[measure][0] > 0.68
    assert ("accuracy" in best) == (kind == "two groups")
    assert result.roc.empty == (measure == "concordance")
    if kind == "classes":
        assert best["class"] == "high"
        assert len(result.pathways) == 18
        assert all("class" in table for name, table in result.tables().items() if name != "choices")
        assert result.contributions.groupby("class")["contribution"].sum().tolist() == pytest.approx([1] * 3)


def test_survival_spreads_the_training_patients_own_residuals_and_scores_as_harrell_does():
    cohort, outcome = planted(60), OUTCOMES["survival"]()
    design = build_design(cohort, outcome)
    ((train, test),) = holdout_splits(design, 1, 0.3, 0)
    named = [(design.samples[train], design.samples[test])]
    result = graph_analysis(cohort, outcome, gene_sets(1), splits=named, permutations=0, random_sets=0)
    labels = np.zeros(60)
    labels[train] = 2 * design.take(train).residuals[0]
    laplacians = [literal.sparse_laplacian(each.values[:SET_SIZE]) for each in cohort.layers.values()]
    scores = (literal.operator(laplacians, [0.5, 0.5]) @ labels)[test]
    np.testing.assert_allclose(result.scores["score"], scores, atol=1e-5)
    time, event = (result.scores[name].to_numpy() for name in ("time", "event"))
    earlier = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    assert result.pathways["concordance"][0] == pytest.approx((scores[:, None] > scores)[earlier].mean())


@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_covariate_that_drives_the_genes_and_the_outcome_gets_no_credit(kind):
    rows = []
    for seed in range(8):
        age = np.random.default_rng(seed + 50).normal(size=100)
        cohort = driven_by(
            shift(noise(100, seed=seed), "ab", age, 1, rows=slice(None)), 1.2 * age, seed, age=age
        )
        result = graph_analysis(
            cohort, OUTCOMES[kind](adjust=["age"]), gene_sets(), **QUICK | {"random_sets": 0}
        )
        measure, model = result.facts["outcome"]["measure"], result.combined.iloc[0]
        rows.append([result.pathways[measure].mean(), result.pathways["p_value"].mean(), model["added"]])
        assert model[f"{measure}_covariates"] > 0.65
        assert model["added_low"] < 0
    concordance, p_value, added = np.mean(rows, axis=0)
    assert concordance == pytest.approx(0.5, abs=0.03)
    assert p_value == pytest.approx(0.5, abs=0.15)
    assert -0.02 < added < 0.01


@pytest.mark.parametrize("kind", ["two groups", "survival"])
def test_the_molecular_data_add_what_the_covariates_lack(kind):
    age, hidden = np.random.default_rng(9).normal(size=(2, 250))
    cohort = driven_by(shift(noise(250), "ab", hidden, 0.7), age + 1.3 * hidden, age=age)
    result = graph_analysis(cohort, OUTCOMES[kind](adjust=["age"]), gene_sets(), **QUICK)
    measure, model = result.facts["outcome"]["measure"], result.combined.iloc[0]
    assert 0 < model["added_low"] < model["added"] < model["added_high"]
    assert model["added"] == pytest.approx(
        model[f"{measure}_with_covariates"] - model[f"{measure}_covariates"]
    )


@pytest.mark.parametrize("kind", ["survival", "classes"])
def test_learned_settings_serve_every_outcome(kind):
    options = QUICK | {"c": "auto", "permutations": 39, "random_sets": 0, "permuted_splits": 4}
    best = graph_analysis(planted(80), OUTCOMES[kind](), gene_sets(2), **options).pathways.iloc[0]
    assert (best["pathway"], best["p_value"]) == ("set0", 0.025)


def test_the_papers_rules_need_two_groups():
    with pytest.raises(InputError, match="needs two groups"):
        graph_analysis(planted(40), OUTCOMES["survival"](), gene_sets(), preset="paper")
    with pytest.raises(InputError, match="need two groups"):
        graph_analysis(planted(40), OUTCOMES["classes"](), gene_sets(), labels="signs")


def test_a_dask_cluster_gives_the_tables_of_one_thread():
    distributed = pytest.importorskip("distributed")
    arguments = planted(60, age=np.linspace(30, 80, 60)), OUTCOMES["classes"](adjust=["age"]), gene_sets()
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        remote = graph_analysis(*arguments, **QUICK | {"jobs": client})
    for name, table in graph_analysis(*arguments, **QUICK).tables().items():
        assert table.equals(remote.tables()[name])
