"""The methods text must be ready to paste, and true of the run."""

import json
import re
from dataclasses import replace

import pytest

import pathlier
from pathlier import run_study
from pathlier.report.methods import methods_text
from pathlier.report.python_call import python_call
from pathlier.report.sections import sections_of
from tests.report.studies import (
    CASE,
    QUICK,
    altered,
    empty_study,
    inputs,
    lossy_study,
    outcome_study,
    paper_study,
    planted_study,
    ragged_study,
)


def text_of(study):
    return " ".join(methods_text(study).paragraphs)


def test_the_methods_follow_the_options():
    default, paper = text_of(planted_study()), text_of(paper_study())
    for words in (
        "200 permutations",
        "cosine",
        "6 splits",
        "5-fold",
        "methylation 0.1",
        "plain Fisher",
        CASE,
    ):
        assert words in default
    for words in ("Mann-Whitney", "Bonferroni", "Pearson", "total weight of 25", "held-out half", "not less"):
        assert words in paper
        assert words not in default
    assert "best balanced accuracy in the training samples" in paper
    assert "Fisher" not in paper
    fenced = methods_text(altered(planted_study(), "outliers", options={"caller": "fence"}))
    assert "interquartile range" in " ".join(fenced.paragraphs)
    assert any(reference.startswith("Tibshirani") for reference in fenced.references)


@pytest.mark.parametrize(
    ("kind", "words", "model"),
    [
        ("survival", "the time (time) to an event (event)", "Cox"),
        ("classes", "each class of subtype with the rest, in 72 patients", "logistic"),
        ("continuous", "The outcome was marker", "linear"),
    ],
)
def test_each_outcome_is_told_in_its_own_terms(kind, words, model):
    study = outcome_study(kind)
    text = text_of(study)
    assert words in text
    assert f"adjusted for age, through the residuals of a {model} model" in text
    assert not re.search(r"\b(cases?|controls?)\b", text)
    outcome = eval(python_call(study).splitlines()[2].strip(" ,"), {"pathlier": pathlier})
    assert json.loads(json.dumps(outcome.to_json())) == study.run["contrast"]


def test_the_methods_tell_what_reading_converted_without_quoting_the_log():
    text = text_of(lossy_study())
    assert "Expression values were converted from counts" in text
    assert not any(fragment in text for fragment in (".tsv", "--", "Taken as"))


def test_nothing_is_said_of_permutations_when_none_ran():
    options = QUICK | {"permutations": 0, "analyses": ["outliers", "graph"]}
    study = run_study(*inputs(), **options)
    assert "permut" not in text_of(study).lower()


def test_an_external_cohort_is_said_to_limit_the_search():
    assert "limited to the genes that $other$ also measured" in text_of(ragged_study())
    assert "limited to" not in text_of(planted_study())


def test_the_steps_name_the_trait_and_the_layer():
    first, _, last = sections_of(empty_study())["biomarker"].steps()
    assert "expression" in first
    assert f"“{CASE}” for group" in last


def test_the_methods_cite_only_what_was_run():
    methods = methods_text(replace(empty_study(), graph=None, biomarker=None))
    assert [reference.split()[0] for reference in methods.references] == ["Ochs", "Westfall"]
    assert all(f"[{number}]" in " ".join(methods.paragraphs) for number in (1, 2))


def test_the_python_call_repeats_the_study():
    study, (cohort, _, gene_sets) = planted_study(), inputs()
    names = {"pathlier": pathlier, "cohort": cohort, "gene_sets": gene_sets}
    again = eval(python_call(study), names | {"drug_targets": study.outliers.drug_targets})
    assert again.run["options"] == study.run["options"]
    assert again.outliers.pathways.equals(study.outliers.pathways)
    assert again.sweep.settings.equals(study.sweep.settings)
