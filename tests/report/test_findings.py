"""The first screen and the terminal summary must be true in every case."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pathlier import run_study
from pathlier.data import Note
from pathlier.report.evidence import EvidenceText
from pathlier.report.findings import answers, cautions, further_notes, ranked_list
from pathlier.report.pathway_rows import pathway_rows
from pathlier.report.sections import sections_of
from tests.report.studies import (
    CASE,
    PLANTED,
    QUICK,
    altered,
    empty_study,
    grouped_study,
    inputs,
    outcome_study,
    paper_study,
    planted_study,
    ragged_study,
)


def ranked(study):
    return ranked_list(study, pathway_rows(study))


def answer(study, topic):
    return next(each for each in answers(study) if each.topic == topic)


def warnings_of(study):
    return " ".join(" ".join(caution) for caution in cautions(study))


def with_first_row(study, name="outliers", **changes):
    table = getattr(study, name).pathways.copy()
    table.loc[0, list(changes)] = list(changes.values())
    return altered(study, name, pathways=table)


def test_a_finding_is_listed_with_its_direction_effect_layers_and_genes():
    line, row = ranked(planted_study()).lines[0], planted_study().outliers.pathways.iloc[0]
    assert (line.title, line.movement) == (PLANTED, f"higher in {CASE}")
    assert float(line.effect.split()[0]) == pytest.approx(row["effect_size"], abs=0.005)
    assert line.genes == row["driver_genes"].split(", ")[:4]
    assert len(line.layers) == len(row["driver_layers"].split(", "))
    assert line.places.value > ranked(planted_study()).origin


@pytest.mark.parametrize(
    ("direction", "layers", "words"),
    [
        ("silencing", "expression, methylation", "lower in"),
        ("activation", "methylation", "methylation lower in"),
        ("silencing", "methylation", "methylation higher in"),
        ("activation", "mutation", "more often mutated in"),
        ("mixed", "expression", "genes move both ways in"),
    ],
)
def test_a_direction_is_told_as_its_layers_move(direction, layers, words):
    changes = {
        "direction": direction,
        "driver_layers": layers,
        "significant": True,
        "group": "",
        "shift": 0.1,
    }
    study = replace(with_first_row(ragged_study(), **changes), graph=None)
    assert ranked(study).lines[0].movement == f"{words} {CASE}"


def test_overlapping_findings_are_folded_under_their_leader():
    listed = ranked(grouped_study())
    assert listed.heading == "2 distinct findings"
    assert [line.n_folded for line in listed.lines] == [2, 0]


def test_of_overlapping_findings_that_predict_the_first_stands_alone():
    names, table = grouped_study().outliers.pathways["pathway"], empty_study().graph.pathways[:2]
    graph = replace(
        empty_study().graph, pathways=table.assign(pathway=names[[1, 3]].tolist(), significant=True)
    )
    rows = [row for row in pathway_rows(replace(grouped_study(), graph=graph)) if row.is_finding]
    assert {row.pathway: row.leader.pathway for row in rows if row.leader} == {names[3]: names[1]}


def test_a_pathway_found_both_ways_is_listed_both_ways():
    table = planted_study().outliers.pathways
    is_own = table["pathway"] == PLANTED
    table = table.assign(significant=is_own, both_ways=is_own, group=np.where(is_own, PLANTED, ""))
    lines = ranked(replace(altered(planted_study(), "outliers", pathways=table), graph=None)).lines
    assert ["direction=silencing" in line.address for line in lines] == [False, True]
    assert all(("both ways", "amber") in line.marks for line in lines)


def test_a_shift_is_told_by_its_size_not_by_its_outliers():
    study = with_first_row(planted_study(), evidence="shift", shift=0.42, driver_layers="expression")
    (_, text), _ = EvidenceText(study).paragraphs(pathway_rows(study)[0])
    assert "expression (log2) changes by +0.42" in text
    assert "outlier" not in text


def test_loci_are_reported_as_loci():
    loci = pd.DataFrame({"locus": ["17q12", "8p"], "direction": "activation", "significant": [True, False]})
    verdict = answer(altered(empty_study(), "outliers", loci=loci), "Loci").verdict
    assert verdict == f"1 cytoband goes with the outcome: gain of 17q12 in {CASE}."


def test_one_arm_is_named_once_among_the_loci():
    loci = pd.DataFrame({"locus": ["chr5q14", "chr5q13", "chr5p15"], "direction": "silencing"})
    study = altered(empty_study(), "outliers", loci=loci.assign(significant=True))
    assert "led by loss of 5q14 and loss of 5p15 in" in answer(study, "Loci").verdict


def test_each_class_has_its_best_higher_and_lower_pathway_before_any_other():
    table = outcome_study("classes").outliers.pathways.query("direction != 'mixed' and evidence != ''")
    table = table[table["direction"] == np.where(table["pathway"] == "SET 9", "silencing", "activation")]
    table = table.sort_values("direction", kind="stable", ignore_index=True).assign(significant=True)
    study = altered(outcome_study("classes"), "outliers", pathways=table.assign(group=table["pathway"]))
    first = [(row.target, row.direction) for row in pathway_rows(replace(study, graph=None))[:6]]
    assert sorted(first) == [(name, way) for name in "ABC" for way in ("activation", "silencing")]


def test_findings_are_marked_by_their_verdict_in_an_external_cohort():
    study = ragged_study()
    checks = study.replication.findings.assign(verdict="contradicted")
    study = altered(study, "replication", findings=checks)
    assert ("contradicted", "amber") in ranked(study).lines[0].marks
    assert answer(study, "Replication").verdict.endswith(f"{len(checks)} contradicted.")


def test_the_clinicians_question_is_answered_with_its_three_figures():
    study = outcome_study("survival")
    told, model = answer(study, "Beyond the covariates"), study.graph.combined.iloc[0]
    assert f"{model['added']:+.3f} ({model['added_low']:+.3f} to {model['added_high']:+.3f})" in told.verdict
    assert told.is_positive == (model["added_low"] > 0)
    assert all(
        f"{model[f'concordance_{name}']:.2f}" in told.text for name in ("covariates", "with_covariates")
    )


def test_the_other_tests_stand_beside_the_default():
    default, pathway, *_ = sections_of(planted_study())["biomarker"].alternatives().rows
    assert default.startswith("This test")
    assert PLANTED in pathway


def test_what_only_the_graph_finds_joins_the_list_with_a_hedged_direction():
    table = empty_study().graph.pathways
    study = altered(empty_study(), "graph", pathways=table.assign(significant=table.index == 3))
    (line,) = ranked(study).lines
    assert line.marks == [("predicts", "found")]
    assert line.movement.endswith(" (trend)")


def test_no_findings_give_the_nearest_misses_and_no_claim_of_no_effect():
    listed = ranked(empty_study())
    assert (listed.heading, listed.n_findings, len(listed.lines)) == ("No finding", 0, 3)
    assert not any(each.is_positive for each in answers(empty_study()))
    assert "does not show that there is no effect" in answer(empty_study(), "Deregulation").text
    assert "nearest misses" in empty_study().headlines()[1]


@pytest.mark.parametrize(
    ("permutations", "verdict", "warning"),
    [(0, "Not tested.", ""), (10, "Could not be tested.", "Nothing could have reached significance")],
)
def test_missing_power_is_not_reported_as_no_findings(permutations, verdict, warning):
    study = run_study(*inputs(), analyses=["outliers", "graph"], **(QUICK | {"permutations": permutations}))
    assert [answer(study, topic).verdict for topic in ("Deregulation", "Prediction")] == [verdict] * 2
    assert ranked(study).heading == "Nothing could be tested"
    assert warning in warnings_of(study)


def test_notes_count_by_their_code_and_severity_not_their_words():
    notes = (Note("any", "blocking", "A"), Note("genome_wide", "warning", "B"), Note("other", "warning", "C"))
    study = replace(altered(empty_study(), "outliers", notes=notes), graph=None, biomarker=None)
    assert answers(study)[0].verdict == "Could not be tested."
    assert further_notes(study) == ["C"]
    reworded = altered(study, "outliers", notes=(Note("other", "warning", "No result can reach it."),))
    assert answers(reworded)[0].verdict == "None of 20 pathways stands out."


def test_where_any_genes_predict_the_report_says_just_that():
    random = [{"target": CASE, "n_genes": 200, "value": 0.94, "predicts": True, "n_better": 0}]
    study = altered(empty_study(), "graph", facts={"random_genes": random})
    verdict = answer(study, "Prediction").verdict
    assert verdict == "Any 200 genes predict group, AUC 0.94; no pathway does better."


def test_the_published_rules_come_with_their_error_rates():
    study = altered(paper_study(), "outliers", facts={"bonferroni_error_rate": 0.83})
    assert "in 83% of runs" in warnings_of(study)
    assert "graph rule is not a statistical test" in warnings_of(study)
    for each in (answer(study, "Deregulation"), answer(study, "Prediction")):
        assert "the published rule" in each.verdict
        assert not each.is_positive


def with_auc(study, name, auc):
    table = study.biomarker.performance.copy()
    table.loc[(table["set"] == name) & (table["metric"] == "auc"), ["value", "low", "high"]] = auc
    return altered(study, "biomarker", performance=table)


@pytest.mark.parametrize(
    ("auc", "words"),
    [
        ((0.9, 0.8, 0.95), "AUC 0.90 (0.80 to 0.95) in 5-fold"),
        ((0.8, 0.49, 0.95), "Not shown to beat chance: AUC 0.80"),
        ((np.nan,) * 3, "Not shown to beat chance."),
    ],
)
def test_a_biomarker_is_judged_by_its_held_out_interval(auc, words):
    told = answer(with_auc(planted_study(), "cross-validation", auc), "Gene-pair test")
    assert told.is_positive == (auc[1] > 0.5)
    assert told.verdict.startswith(words)


def test_an_external_result_leads():
    study = with_auc(ragged_study(), "cross-validation", (0.55, 0.4, 0.7))
    told = answer(with_auc(study, "$other$", (0.68, 0.57, 0.77)), "Gene-pair test")
    assert told.verdict.startswith("AUC 0.68 (0.57 to 0.77) in the external cohort $other$")
    assert told.is_positive
    assert "0.55 (0.40 to 0.70)" in told.text


@pytest.mark.parametrize("study", [planted_study, paper_study])
def test_the_rules_applied_by_hand_give_the_models_calls(study):
    biomarker, (cohort, _, _) = study().biomarker, inputs()
    values = cohort.layers[biomarker.facts["layer"]].to_frame()
    points = sum(
        (values.loc[pair.first] < values.loc[pair.second]).astype(int)
        for pair in biomarker.pairs.itertuples()
    )
    calls = biomarker.predictions.query("fold == 0").set_index("sample")["call"]
    needed = sections_of(study())["biomarker"].points_needed
    assert (points[calls.index] >= needed).tolist() == (calls == "case").tolist()


def test_the_terminal_says_what_the_first_screen_does_in_a_dozen_lines():
    lines, first = planted_study().headlines(), ranked(planted_study()).lines[0]
    assert len(lines) <= 12
    assert lines[2].startswith(f"  1. {first.title}: {first.movement}; {first.effect}")
    assert all(any(each.verdict in line for line in lines) for each in answers(planted_study()))
