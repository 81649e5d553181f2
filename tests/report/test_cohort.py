"""Every sample and gene is used, or has its true reason."""

from pathlier.report.cohort_section import cohort_section
from tests.report.studies import lossy_study, planted_study


def left_out(cohort="", axis="samples"):
    table = lossy_study().cohort.left_out
    return table[(table["cohort"] == cohort) & (table["axis"] == axis)]


def test_every_sample_is_used_or_left_out_for_its_reason():
    reasons = dict(zip(left_out()["name"], left_out()["reason"], strict=True))
    used = set(lossy_study().cohort.samples["sample"])
    assert sorted([*used, *reasons]) == [f"S{number:02}" for number in range(40)]
    assert all("censored" in reasons[f"S{number}"] for number in range(30, 36))
    assert "sample table" in reasons["S39"]


def test_genes_that_a_preset_drops_are_named_in_full():
    genes = left_out(axis="features")
    assert set(genes["name"]) == {f"G{number}" for number in range(60, 100)}
    assert set(genes["analysis"]) == {"outliers"}


def test_an_external_cohort_is_accounted_for():
    assert len(left_out("second")) == len(left_out())
    assert lossy_study().cohort.facts["external"]["second"]["outcome"]["n_samples"] == 30


def test_the_page_counts_each_reason():
    counts = [(loss.amount, loss.scope) for loss in cohort_section(lossy_study())["losses"]]
    assert {
        ("6 samples", ""),
        ("40 features", "outliers only"),
        ("6 samples", "external cohort second"),
    } <= set(counts)
    assert cohort_section(planted_study())["losses"] == []
