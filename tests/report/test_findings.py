"""The sentences must be true in every case."""

from dataclasses import replace

import pandas as pd
import pytest

import pathlier
from pathlier import run_study
from pathlier.data import Note
from pathlier.report.cohort_summary import summarise_cohort
from pathlier.report.findings import answers, cautions, further_notes
from pathlier.report.methods import methods_text, python_call
from pathlier.report.sections.biomarker import marker_findings, points_needed
from tests.report.studies import (
    CASE,
    PLANTED,
    QUICK,
    altered,
    empty_study,
    inputs,
    paper_study,
    planted_study,
)


def warnings_of(study):
    return " ".join(" ".join(caution) for caution in cautions(study))


def test_a_finding_is_told_with_its_direction_and_its_patients():
    study = planted_study()
    answer, calls = answers(study)[0], study.outliers.calls
    hit = calls[calls["gene"].isin(inputs()[2][PLANTED]) & (calls["direction"] == "activation")]
    assert answer.is_positive
    assert answer.listed[0].pathway == PLANTED
    assert answer.listed[0].text.startswith("Activation")
    assert f"in {hit['sample'].nunique()} of 24 cases" in answer.listed[0].text


def test_no_findings_are_not_taken_for_no_difference():
    outliers, graph, biomarker = answers(empty_study())
    for answer in (outliers, graph):
        assert (answer.verdict, answer.is_positive, answer.listed) == ("No pathway stands out", False, ())
        assert "does not show that the groups are alike" in answer.text
    assert not biomarker.is_positive
    assert "not a finding" in biomarker.closing


@pytest.mark.parametrize(
    ("permutations", "verdict", "warning"),
    [(0, "Not tested", ""), (10, "Could not be tested", "Nothing could have reached significance")],
)
def test_missing_power_is_not_reported_as_no_findings(permutations, verdict, warning):
    study = run_study(*inputs(), analyses=["outliers", "graph"], **(QUICK | {"permutations": permutations}))
    assert [answer.verdict for answer in answers(study)] == [verdict, verdict]
    assert warning in warnings_of(study)
    assert ("label permutations" in " ".join(methods_text(study).paragraphs)) == bool(permutations)


def test_groups_that_differ_everywhere_are_said_to():
    table = empty_study().outliers.pathways.assign(p_adjusted=0.001, p_specific=0.5)
    facts = {"genome_wide": True, "random_sets_passing": 0.9}
    study = altered(empty_study(), "outliers", pathways=table, facts=facts)
    assert "differ in 90% of random gene sets" in warnings_of(study)
    assert "not clearly more so than with random genes" in answers(study)[0].text

    one_found = altered(study, "outliers", pathways=table.assign(significant=table.index == 0))
    assert not answers(one_found)[0].is_positive
    assert "about 2 could beat random genes by luck" in answers(one_found)[0].text


def test_a_graph_finding_is_said_to_overlap_a_better_one():
    cohort, contrast, sets = inputs()
    sets = sets | {"TWIN": sets[PLANTED][:7] + sets["SET 0"]}
    table = planted_study().graph.pathways[:3].assign(pathway=[PLANTED, "SET 1", "TWIN"], significant=True)
    study = altered(planted_study(), "graph", pathways=table)
    study = replace(study, cohort=summarise_cohort(cohort, contrast, sets, graph=study.graph))
    assert ["shares 7 genes" in each.text for each in answers(study)[1].listed] == [False, False, True]


def test_the_published_rules_come_with_their_error_rates():
    study = altered(paper_study(), "outliers", facts={"bonferroni_error_rate": 0.83})
    assert "in 83% of runs" in warnings_of(study)
    assert "graph rule is not a statistical test" in warnings_of(study)
    for answer in answers(study)[:2]:
        assert "the published rule" in answer.verdict
        assert not answer.is_positive


def test_notes_count_by_their_code_and_severity_not_their_words():
    notes = (Note("any", "blocking", "A"), Note("genome_wide", "warning", "B"), Note("other", "warning", "C"))
    study = replace(altered(empty_study(), "outliers", notes=notes), graph=None, biomarker=None)
    assert answers(study)[0].verdict == "Could not be tested"
    assert further_notes(study) == ["C"]
    reworded = altered(study, "outliers", notes=(Note("other", "warning", "No result can reach it."),))
    assert answers(reworded)[0].verdict == "No pathway stands out"


@pytest.mark.parametrize(
    ("auc", "is_positive", "words"),
    [
        ((0.9, 0.8, 0.95), True, "The AUC was 0.90 (95% interval 0.80 to 0.95)."),
        ((0.8, 0.49, 0.95), False, "includes 0.5"),
        ((0.2, 0.1, 0.4), False, "below 0.5"),
        ((float("nan"),) * 3, False, "cross-validation"),
    ],
)
def test_a_biomarker_is_judged_by_its_held_out_interval(auc, is_positive, words):
    biomarker = planted_study().biomarker
    table = biomarker.performance.copy()
    table.loc[table["held_out"] & (table["metric"] == "auc"), ["value", "low", "high"]] = auc
    findings = marker_findings(replace(biomarker, performance=table))
    assert findings.is_positive == is_positive
    assert words in findings.text
    assert "nan" not in findings.text + findings.verdict


@pytest.mark.parametrize("study", [planted_study, paper_study])
def test_the_rules_applied_by_hand_give_the_models_calls(study):
    biomarker, (cohort, _, _) = study().biomarker, inputs()
    values = cohort.layers[biomarker.facts["layer"]].to_frame()
    points = sum(
        (values.loc[pair.first] < values.loc[pair.second]).astype(int)
        for pair in biomarker.pairs.itertuples()
    )
    calls = biomarker.predictions.query("fold == 0").set_index("sample")["call"]
    assert (points[calls.index] >= points_needed(biomarker)).tolist() == (calls == "case").tolist()


def test_the_methods_follow_the_options():
    default, paper = (" ".join(methods_text(study()).paragraphs) for study in (planted_study, paper_study))
    for words in ("200 label permutations", "cosine", "6 splits", "5-fold", "methylation 0.1", CASE):
        assert words in default
    for words in ("Mann-Whitney", "Bonferroni", "Pearson", "total weight of 25", "held-out half", "not less"):
        assert words in paper
        assert words not in default
    fenced = methods_text(altered(planted_study(), "outliers", options={"caller": "fence"}))
    assert "interquartile range" in fenced.paragraphs[1]
    assert fenced.references[1].startswith("Tibshirani")


def test_the_methods_tell_what_reading_converted():
    entries = [
        ("data/x.tsv", "converted", "Taken as counts (counts, which --scale overrides)."),
        ("data/y.tsv", "read", "Header on line 1."),
    ]
    log = pd.DataFrame(entries, columns=["source", "action", "text"])
    paragraph = methods_text(altered(empty_study(), "cohort", log=log)).paragraphs[0]
    assert "In x.tsv: taken as counts." in paragraph
    assert "y.tsv" not in paragraph


def test_the_methods_cite_only_what_was_run():
    methods = methods_text(replace(empty_study(), graph=None, biomarker=None))
    assert [reference.split()[0] for reference in methods.references] == ["Ochs", "Westfall", "Benjamini"]
    assert all(f"[{number}]" in " ".join(methods.paragraphs) for number in (1, 2, 3))


def test_the_python_call_repeats_the_study():
    study, (cohort, _, gene_sets) = planted_study(), inputs()
    names = {"pathlier": pathlier, "cohort": cohort, "gene_sets": gene_sets}
    again = eval(python_call(study), names | {"drug_targets": study.outliers.drug_targets})
    assert again.run["options"] == study.run["options"]
    assert again.outliers.pathways.equals(study.outliers.pathways)
    assert again.sweep.settings.equals(study.sweep.settings)
