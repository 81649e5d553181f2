import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pathlier
from pathlier import Classes, Cohort, Contrast, InputError, Layer, Survival
from pathlier.cli.main import main
from pathlier.combine.evidence import summarise_evidence
from pathlier.data import Design, GeneSets, build_design

GENES = pd.Index([f"G{index}" for index in range(600)])
SETS = {f"SET_{number}": GENES[20 * number : 20 * number + 20].tolist() for number in range(12)}
GROUPS = Contrast("group", "case", "control")


def cohort(name, size=40, shift=0.0, layer="expression", hits=0.0):
    """SET_0 moves by `shift` in the cases, who also die sooner. Each case has one gene of SET_1 hit."""
    rng = np.random.default_rng(list(name.encode()))
    is_case, samples = np.arange(size) % 2 == 0, pd.Index([f"{name}{index}" for index in range(size)])
    values = rng.normal(size=(len(GENES), size))
    values[:20] += shift * is_case + 0.5 * rng.normal(size=size)
    values[20:40] += 0.6 * rng.normal(size=size)
    values[20 + rng.integers(0, 20, size), np.arange(size)] += hits * is_case
    columns = {"group": np.where(is_case, "case", "control"), "event": 1, "age": rng.uniform(40, 80, size)}
    table = pd.DataFrame(columns | {"time": rng.exponential(np.where(is_case, 0.1, 1))}, index=samples)
    return Cohort({layer: Layer(layer, values, GENES, samples)}, table)


def study(made, outcome=GROUPS, sets=SETS, **options):
    return pathlier.run_study(made, outcome, sets, analyses=["outliers"], permutations=200, jobs=1, **options)


def findings(*studies):
    table = pathlier.combine_studies(studies).pathways
    return table.loc[table["significant"], ["pathway", "direction", "evidence"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def three():
    layers = {"a": "expression", "b": "protein", "c": "expression"}
    return {name: study(cohort(name, shift=-0.5, layer=layer, hits=8)) for name, layer in layers.items()}


def test_a_shift_and_private_hits_are_found_across_layers(three):
    assert sorted(findings(*three.values())) == [
        ["SET_0", "silencing", "shift"],
        ["SET_1", "activation", "burden"],
    ]
    row = pathlier.combine_studies(three).pathways.set_index("pathway").loc["SET_0"]
    own = row[["effect_a", "effect_b", "effect_c"]]
    assert own.min() <= row["effect"] <= own.max() < 0
    assert row["cohorts"] == 3


def test_a_cohorts_effect_is_the_difference_in_sd_of_its_score():
    scores, is_case = np.random.default_rng(0).normal(size=(1, 30)), np.arange(30) < 10
    design = Design.independent(is_case)
    effect, _ = design.response.standard_effects(scores, design.covariates, design.strata, design.patients)
    assert effect[0] == pytest.approx((scores[0, :10].mean() - scores[0, 10:].mean()) / scores.std(ddof=1))


def test_one_large_cohort_does_not_pass_for_agreement():
    large, small = study(cohort("large", 600, shift=0.25)), [study(cohort(name, 12)) for name in "xy"]
    row = pathlier.combine_studies([large, *small]).pathways.set_index("pathway").loc["SET_0"]
    assert (row["p_value"] < 1e-4, row["significant"]) == (True, False)


def test_having_more_layers_is_no_burden():
    made, rng = cohort("a", 400), np.random.default_rng(0)
    samples = made.samples.index[rng.random(400) < np.where(made.samples["group"] == "case", 0.85, 0.15)]
    protein = Layer("protein", rng.standard_t(2, (len(GENES), len(samples))), GENES, samples)
    made = replace(made, layers={**made.layers, "protein": protein})
    effects = summarise_evidence(made, build_design(made, GROUPS), GeneSets(SETS)).effects
    burdens = effects.query("statistic != 'shift'")
    assert abs((burdens["effect"] / burdens["standard_error"]).mean()) < 0.5


def test_survival_pools_log_hazard_ratios():
    outcome = Survival("time", "event", adjust="age")
    assert findings(*(study(cohort(name, 60, shift=0.8), outcome) for name in "ab")) == [
        ["SET_0", "activation", "shift"]
    ]


def test_only_the_record_and_the_evidence_need_leave_a_site(three, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("pathlier.study.results.draw_report", lambda *_: None)
    for name, each in three.items():
        each.save(tmp_path / "private")
        shutil.copytree(tmp_path / "private" / "evidence", tmp_path / name / "evidence")
        shutil.copy(tmp_path / "private" / "run.json", tmp_path / name)
        assert not any(table.isin([f"{name}10"]).any(axis=None) for table in each.evidence.tables().values())
    assert main(["combine", *(str(tmp_path / name) for name in three), "--out", str(tmp_path / "all")]) == 0
    saved = pd.read_csv(tmp_path / "all" / "pathways.tsv", sep="\t")
    assert saved["effect"].tolist() == pytest.approx(
        pathlier.combine_studies(three).pathways["effect"].tolist()
    )
    assert "2 findings across the 3 cohorts" in capsys.readouterr().out
    assert "restricted maximum likelihood" in (tmp_path / "all" / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "all" / "figures" / "forest_2.svg").exists()


def renamed(made, prefix):
    layer = made.layers["expression"]
    layers = {"expression": replace(layer, samples=prefix + layer.samples)}
    return Cohort(layers, made.samples.rename(index=lambda name: prefix + name))


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (lambda: study(cohort("d"), Survival("time", "event")), "same kind of outcome"),
        (lambda: study(cohort("d"), Contrast("group", "control", "case")), "cases of one are controls"),
        (lambda: study(cohort("d"), sets=SETS | {"SET_0": SETS["SET_5"]}), "differ in 'SET_0'"),
        (lambda: study(cohort("a", 20, shift=1)), "same sample or patient IDs"),
        (lambda: study(renamed(cohort("a", shift=-0.5, hits=8), "new-")), "identical values"),
    ],
)
def test_studies_that_do_not_correspond_are_refused(three, other, cause):
    with pytest.raises(InputError, match=cause):
        pathlier.combine_studies([three["a"], other()])


def test_another_column_name_must_be_vouched_for(three):
    made = cohort("d")
    other = study(
        replace(made, samples=made.samples.rename(columns={"group": "arm"})), Contrast("arm", "case")
    )
    with pytest.raises(InputError, match="--same-outcome"):
        pathlier.combine_studies([three["a"], other])
    assert len(pathlier.combine_studies([three["a"], other], same_outcome=True).pathways) == len(SETS)


def test_findings_are_replicated_contradicted_or_undecided():
    shifts = {"same": 1.5, "reversed": -1.5, "other": 0}
    external = {name: (cohort(name, shift=shift), GROUPS) for name, shift in shifts.items()}
    table = study(cohort("own", shift=1.5), external=external).replication.findings
    verdicts = table.query("pathway == 'SET_0' and direction == 'activation'").set_index("cohort")["verdict"]
    assert verdicts.to_dict() == {"same": "replicated", "reversed": "contradicted", "other": "undecided"}


def test_the_studys_own_patients_replicate_nothing():
    own = cohort("own", shift=1.5)
    replication = study(own, external={"again": (own, GROUPS)}).replication
    assert set(replication.findings["verdict"]) == {"undecided"}
    assert replication.notes[0].values == {"cohort": "again", "count": 40}


def test_nor_do_they_under_other_ids():
    own = cohort("own", shift=1.5)
    replication = study(own, external={"again": (renamed(own, "new-"), GROUPS)}).replication
    assert set(replication.findings["verdict"]) == {"undecided"}
    assert replication.notes[0].values == {"cohort": "again", "count": 40}


def test_a_finding_must_beat_the_genes_of_the_whole_collection_again():
    genes = pd.Index([f"G{index}" for index in range(4000)])
    sets = {f"SET_{number}": genes[25 * number : 25 * number + 25].tolist() for number in range(40)}

    def shifted(name, n_genes):
        table = cohort(name).samples
        values = np.random.default_rng(n_genes).normal(size=(len(genes), len(table)))
        values[:n_genes] += (table["group"] == "case").to_numpy()
        return Cohort({"marker": Layer("marker", values, genes, table.index)}, table)

    table = study(
        shifted("own", 25), sets=sets, external={"all": (shifted("all", 1000), GROUPS)}
    ).replication.findings
    row = table.query("pathway == 'SET_0' and direction == 'activation'").iloc[0]
    assert (row["p_adjusted"] < 0.05, row["verdict"]) == (True, "undecided")


def test_classes_replicate_despite_their_spelling_and_a_missing_covariate_is_named():
    other = cohort("other", shift=1.5)
    other = replace(other, samples=other.samples.assign(group=other.samples["group"].str.upper()))
    external = {"other": (other, Classes("group"))}
    replication = study(
        cohort("own", shift=1.5), Classes("group", adjust="age"), external=external
    ).replication
    rows = replication.findings.query("pathway == 'SET_0' and direction != 'mixed'")
    assert rows.set_index("class")["verdict"].to_dict() == {"case": "replicated", "control": "replicated"}
    assert [note.code for note in replication.notes] == ["covariates_differ"]


def test_a_reversed_layer_is_pooled_with_the_sign_that_its_study_gave_it():
    reversed_layer = {"outliers": {"directions": {"mirna": "down"}}}
    studies = [study(cohort(name, shift=1, layer="mirna"), **reversed_layer) for name in "ab"]
    assert findings(*studies) == [["SET_0", "silencing", "shift"]]
