import pandas as pd
import pytest

from pathlier import read_drug_targets
from pathlier.patients.drugs import DrugTargets

GENES = pd.Index(["KIT", "ESR1"])
KINDS = {name: name for name in ("expression", "copy_number", "methylation", "mutation")}
PLAIN = pd.DataFrame({"gene": ["kit", "HER2"], "drug": ["dasatinib", "trastuzumab"]})


def drugs_for(targets, *calls):
    table = pd.DataFrame(calls, columns=["layer", "direction"]).assign(gene="KIT", sample="s")
    return DrugTargets.match(targets, GENES).for_calls(table, KINDS).tolist()


def test_without_types_only_activation_and_mutation_count():
    assert drugs_for(PLAIN, ("expression", "activation")) == ["dasatinib"]
    assert drugs_for(PLAIN, ("expression", "silencing")) == [""]
    assert drugs_for(PLAIN, ("mutation", "silencing")) == ["dasatinib"]


def test_a_mutation_in_both_directions_counts_once():
    assert drugs_for(PLAIN, ("mutation", "activation"), ("mutation", "silencing")) == ["dasatinib", ""]


def test_low_expression_overrules_a_gain_and_methylation_overrules_nothing():
    assert drugs_for(PLAIN, ("copy_number", "activation"), ("expression", "silencing")) == ["", ""]
    assert drugs_for(PLAIN, ("copy_number", "activation"), ("methylation", "silencing")) == ["dasatinib", ""]


@pytest.mark.parametrize(
    ("types", "suits"),
    [
        (["inhibitor"], "activation"),
        (["ANTAGONIST"], "activation"),
        (["inverse agonist"], "activation"),
        (["inactivator"], "activation"),
        (["vaccine"], "activation"),
        ([None], "activation"),
        (["agonist", "antagonist"], "activation"),
        (["partial agonist", None], "silencing"),
        (["positive modulator"], "silencing"),
    ],
)
def test_the_interaction_type_decides_the_direction(types, suits):
    targets = pd.DataFrame({"gene": "KIT", "drug": "x", "interaction_type": types})
    for direction in ("activation", "silencing"):
        assert drugs_for(targets, ("expression", direction)) == ["x" if direction == suits else ""]


def test_listed_genes_that_match_nothing_are_named():
    (note,) = DrugTargets.match(PLAIN, GENES).notes()
    assert note.values["genes"] == ["HER2"]
    assert "'HER2'" in note


def test_no_table_gives_no_drugs():
    assert drugs_for(None, ("expression", "activation")) == [""]


def test_a_dgidb_export_keeps_its_interaction_types(tmp_path):
    path = tmp_path / "interactions.tsv"
    path.write_text(
        "gene_name\tinteraction_type\tdrug_name\nKIT\tinhibitor\tA\nKIT\tNULL\tB\nKIT\tagonist\tC\n"
    )
    assert drugs_for(read_drug_targets(path), ("expression", "activation")) == ["A, B"]
    assert drugs_for(read_drug_targets(path), ("expression", "silencing")) == ["C"]
