import numpy as np
import pandas as pd
import pytest

from pathlier.data import Classes, Cohort, Continuous, Contrast, Layer, LayerView, Survival, build_design
from pathlier.errors import InputError

N = 24
SAMPLES = pd.Index([f"s{index:02d}" for index in range(N)])
EVENTS = np.arange(N) % 3 == 0
TIMES = np.arange(N) // 2 * 10.0


def cohort(features=("TP53", "MYC"), **columns):
    values = np.random.default_rng(0).normal(size=(len(features), N))
    table = pd.DataFrame({"time": TIMES, "event": EVENTS.astype(int)} | columns, index=SAMPLES)
    return Cohort({"expression": Layer("expression", values, pd.Index(features), SAMPLES)}, table)


@pytest.mark.parametrize(
    ("had", "had_not", "case"),
    [
        (1, 0, None),
        (1.0, 0.0, 1),
        (True, False, None),
        ("Dead", "Alive", None),
        ("Dead", "Alive", 1),
        ("Dead", "Alive", "dead"),
        ("1:DECEASED", "0:LIVING", None),
        ("1:DECEASED", "0:LIVING", 1),
        ("1:DECEASED", "0:LIVING", "Deceased"),
        (2, 1, 2),
    ],
)
def test_events_as_clinical_tables_write_them(had, had_not, case):
    design = build_design(cohort(event=np.where(EVENTS, had, had_not)), Survival("time", "event", case))
    assert design.response.event.tolist() == EVENTS.tolist()
    assert design.response.time.tolist() == TIMES.tolist()
    assert design.facts()["title"].endswith("8 events in 24 patients")


def test_two_time_columns_and_the_true_reason_for_each_sample_left_out():
    death, visit = np.where(EVENTS, TIMES, np.nan), np.where(EVENTS, 1, TIMES)
    visit[1] = np.nan
    event, age = EVENTS.astype(object), np.random.default_rng(1).uniform(40, 80, N)
    event[2], age[4] = None, np.nan
    outcome = Survival(["death", "visit"], "event", adjust="age")
    design = build_design(cohort(death=death, visit=visit, event=event, age=age), outcome)
    assert design.left_out == {"s01": "no death,visit", "s02": "no event", "s04": "no age"}
    assert design.response.time.tolist() == np.delete(TIMES, [1, 2, 4]).tolist()


def test_a_patient_censored_before_the_horizon_is_not_called_missing():
    left_out = build_design(cohort(), Contrast("event", 1, time="time", within=50)).left_out
    assert left_out == dict.fromkeys(SAMPLES[~EVENTS & (TIMES < 50)], "censored before time 50")


@pytest.mark.parametrize(
    ("columns", "outcome", "cause"),
    [
        ({"event": EVENTS + 1}, Survival("time", "event"), "Say which marks an event"),
        ({"event": np.where(EVENTS, "2:DEAD", "1:ALIVE")}, Survival("time", "event"), "Say which"),
        ({"event": np.where(EVENTS, "0:Died", "1:Living")}, Survival("time", "event"), "Say which"),
        ({"survived": np.where(EVENTS, "No", "Yes")}, Survival("time", "survived"), "Say which"),
        ({"relapse_free": ~EVENTS}, Survival("time", "relapse_free"), "Say which"),
        (
            {"event": np.where(EVENTS, "Dead", "")},
            Survival("time", "event"),
            "16 samples have a time and a blank",
        ),
        ({"time": TIMES - 5}, Survival("time", "event"), "negative time -5 for sample 's00'"),
        ({"event": np.arange(N) < 4}, Survival("time", "event"), "4 events"),
        ({"type": ["a", "b"] * 11 + ["c"] * 2}, Classes("type"), "'c' has 2"),
        ({"type": ["a"] * N}, Classes("type"), "1 different"),
        ({"dose": ["high", *range(N - 1)]}, Continuous("dose"), "'high' for sample 's00'"),
        ({"dose": [3] * N}, Continuous("dose"), "not all equal"),
        ({"dead": np.where(EVENTS, "y", "n")}, Survival("time", "event", adjust="dead"), "'dead' fixes"),
        ({"years": TIMES / 365}, Survival("time", "event", adjust="years"), "'years' fixes"),
        ({"size": EVENTS * 50 + TIMES / 7}, Contrast("event", 1, adjust="size"), "'size' fixes"),
        (
            {"age": [f"{40 + n // 2} years" for n in range(N)]},
            Contrast("event", 1, adjust="age"),
            "'40 years'",
        ),
        ({"age": [">89", *np.linspace(40, 80, N - 1)]}, Contrast("event", 1, adjust="age"), "'>89'"),
    ],
)
def test_one_clear_message(columns, outcome, cause):
    with pytest.raises(InputError, match=cause):
        build_design(cohort(**columns), outcome)


def test_a_usual_endpoint_is_spelled_out():
    design = build_design(cohort(OS_STATUS=EVENTS), Survival("time", "OS_STATUS"))
    assert design.facts()["title"] == "Overall survival, 8 events in 24 patients"


def test_a_cohort_in_which_everyone_has_the_event():
    design = build_design(cohort(event=[None, *["Dead"] * (N - 1)]), Survival("time", "event"))
    assert design.facts()["title"] == "event, 23 events in 23 patients"


def test_the_ages_of_a_small_cohort_are_numbers_and_its_grades_categories():
    small = cohort(age=np.arange(N) % 10 * 4 + 40, grade=np.arange(N) // 2 % 3).select(samples=SAMPLES[:14])
    notes = build_design(small, Contrast("event", 1, adjust=["age", "grade"])).notes
    assert [note.values["categories"] for note in notes] == [None, 3]


def test_text_with_three_decimals_is_doubted_only_if_all_of_it_may_have_thousands_separators():
    months = ["12.345", "0.5", *map(str, range(N - 2))]
    assert build_design(cohort(time=months), Survival("time", "event")).response.time[0] == 12.345
    with pytest.raises(InputError, match="plain number"):
        build_design(cohort(time=[months[0], "365", *months[2:]]), Survival("time", "event"))


def test_classes_match_despite_case_and_each_is_a_target():
    design = build_design(
        cohort(type=["Basal", "LumA", "luma ", "LumA", "Her2", "Her2"] * 4), Classes("type")
    )
    assert design.facts()["targets"] == {name: f"in {name}" for name in ("Basal", "Her2", "LumA")}
    assert design.residuals[:, 0] == pytest.approx([5 / 6, -2 / 6, -3 / 6])


def test_a_blank_does_not_give_whole_numbers_decimals():
    design = build_design(cohort(grade=[np.nan, 3, 3, *[1, 2, 3] * 7]), Classes("grade"))
    assert design.facts()["targets"] == {name: f"in grade {name}" for name in "123"}


def test_strata_cross_and_a_measurement_is_free_of_its_unit():
    columns = {"site": ["a", "b"] * 12, "year": [1] * 12 + [2] * 12, "dose": TIMES + 1}
    design = build_design(cohort(**columns), Continuous("dose", strata=["site", "year"]))
    logged = build_design(cohort(**columns | {"dose": np.log(TIMES + 1)}), design.outcome)
    assert np.bincount(design.strata).tolist() == [6] * 4
    assert np.bincount(design.strata, design.residuals[0]) == pytest.approx([0] * 4, abs=1e-12)
    assert logged.residuals == pytest.approx(design.residuals)


def test_reference_tissue_has_no_survival_of_its_own():
    tissue = ["tumour"] * 20 + ["normal"] * 4
    design = build_design(cohort(tissue=tissue), Survival("time", "event", reference={"tissue": "Normal"}))
    assert (design.samples.tolist(), design.reference.tolist()) == (list(SAMPLES[:20]), list(SAMPLES[20:]))


def test_no_column_that_the_study_uses_is_a_feature():
    made = cohort(("EVENT", "TP53", "time", "MYC"), tp53=["mutant", "wild"] * 12)
    design = build_design(made, Survival("time", "event", adjust="tp53"))
    assert LayerView.of(made.layers["expression"], design, made.genes).features.tolist() == ["MYC", "TP53"]


def test_the_paper_preset_takes_only_two_plain_groups():
    for outcome in (Survival("time", "event"), Continuous("time"), Contrast("event", 1, adjust="time")):
        with pytest.raises(InputError, match="needs two groups"):
            build_design(cohort(), outcome, "paper")
