import pandas as pd
import pytest

from pathlier import InputError, read_gene_sets
from pathlier.io.gene_lists import read_drug_targets, read_feature_list

SETS = {"A": ("TP53", "NA", "MYC"), "B": ("MYC", "EGFR")}


def test_the_collections_in_the_package():
    hallmark = read_gene_sets()
    assert (len(hallmark), len(hallmark["HALLMARK_HYPOXIA"]), len(read_gene_sets("Reactome"))) == (
        50,
        200,
        1615,
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.gmt", 'A|"about|TP53|NA|MYC\nB||MYC|EGFR\n'),
        ("a.GMT", '\ufeff"A"|na|"TP53"|NA|MYC|MYC \r\n\r\nB|na|MYC|EGFR||\r\n|||'),
        ("a.txt", "A|https://a|TP53|NA|MYC\nB|https://b|MYC|EGFR\n"),
        ("a.csv", "A,na,TP53,NA,MYC\nB,na,MYC,EGFR,\n"),
        ("a.csv", "gene_symbol,size,gs_name\nTP53,3,A\nNA,3,A\nMYC,3,A\nMYC,2,B\nEGFR,2,B\n"),
        ("a.csv", 'pathway,genes\nA,"TP53, NA, MYC"\nB,MYC;EGFR\n'),
        ("a.tsv", "A|TP53\nA|NA\nA|MYC\nB|MYC\nB|EGFR\n"),
        ("a.tsv", "TP53|A\nNA|A\nMYC|A\nMYC|B\nEGFR|B\n"),
    ],
)
def test_forms_of_one_collection(write, name, content):
    assert dict(read_gene_sets(write(name, content))) == SETS


def test_repeated_names_never_overwrite(write):
    pairs = pd.DataFrame({"set": ["A"], "gene": ["BRAF"]})
    sets = read_gene_sets(write("a.gmt", "A||KRAS\nA||NRAS\nA||KRAS\n"), pairs, {"A": ["1-Mar"]})
    assert dict(sets) == {"A": ("KRAS",), "A (2)": ("NRAS",), "A (3)": ("BRAF",), "A (4)": ("1-Mar",)}
    assert any("dates" in entry.text for entry in sets.log)


def test_outdated_symbols(hgnc):
    assert read_gene_sets({"A": ["MLL", "7157", "KMT2A"]}, hgnc=hgnc)["A"] == ("KMT2A", "TP53")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gmt", "A,na,TP53\n", "line 1: .* tabs"),
        ("a.gmt", "A|TP53|MYC\nB|MYC|TP53\n", "second column has genes"),
        ("a.gmt", "", "no gene set"),
        ("a.tsv", "A|TP53|MYC\nB|EGFR|KRAS\n", "layout is unclear"),
        ("a.csv", "set,gene\nA,TP53\n,MYC\n", "line 3: 'MYC' is in no set"),
    ],
)
def test_bad_files(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_gene_sets(write(name, content))


def test_an_unknown_collection():
    with pytest.raises(InputError, match=r"kegg: .* hallmark, reactome"):
        read_gene_sets("kegg")


@pytest.mark.parametrize(
    "content",
    [
        "EGFR,erlotinib\nBRAF,PLX4720\n",
        "Drug,Gene\nerlotinib,EGFR\nerlotinib,EGFR\nPLX4720,BRAF\n",
        "gene_claim_name|gene_name|drug_claim_name|drug_name\nERBB1|EGFR|OSI-774|erlotinib\n"
        "BRAF|NULL|PLX4720|NULL\nKRAS|KRAS||\n",
    ],
)
def test_drug_targets(write, content):
    expected = {"gene": ["EGFR", "BRAF"], "drug": ["erlotinib", "PLX4720"]}
    assert read_drug_targets(write("d.txt", content)).to_dict("list") == expected


@pytest.mark.parametrize(
    "content",
    [
        "TP53\nMYC\n",
        "Gene symbol\nTP53\nMYC\nMYC\n",
        "TP53, MYC\n",
        "gene|a|b\nTP53|1.5|2\nMYC|3|4\n",
        "sample|TP53|MYC\na|1.5|2\nb|3|4\n",
    ],
)
def test_feature_lists(write, content):
    assert read_feature_list(write("f.txt", content)) == ["TP53", "MYC"]


def test_first_genes_are_told_from_descriptions(write):
    with pytest.raises(InputError, match="second column has genes"):
        read_gene_sets(write("a.gmt", "A|TP53|MYC\nB|EGFR|KRAS\n"))
    assert dict(read_gene_sets(write("a.gmt", "A|WP12|TP53|NA|MYC\nB|WP345|MYC|EGFR\n"))) == SETS


def test_a_list_of_sources_and_a_set_that_is_no_list():
    assert dict(read_gene_sets([{"A": SETS["A"]}, {"B": SETS["B"]}])) == SETS
    with pytest.raises(InputError, match="'a' is None"):
        read_gene_sets({"a": None})


def test_gmx_has_a_set_in_each_column(write):
    sets = read_gene_sets(write("a.gmx", "REPAIR|GROWTH\nna|from a paper\nATM|EGFR\nTP53|MYC\n|KRAS\n"))
    assert {name: list(genes) for name, genes in sets.items()} == {
        "REPAIR": ["ATM", "TP53"],
        "GROWTH": ["EGFR", "MYC", "KRAS"],
    }
    with pytest.raises(InputError, match="the second row has genes"):
        read_gene_sets(write("b.gmx", "REPAIR|GROWTH\nATM|EGFR\nTP53|MYC\n"))
