"""`pathlier report DIR --pathway NAME`."""

import shutil
from pathlib import Path

import pytest

from pathlier import InputError, read_gene_sets
from pathlier.cli.main import main
from pathlier.report.figure_pathways import find_pathway
from tests.report.studies import PLANTED, planted_study

NAMES = [*read_gene_sets("hallmark"), "REACTOME_CELL_CYCLE", "REACTOME_CELL_CYCLE_MITOTIC"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("TGF-beta", "HALLMARK_TGF_BETA_SIGNALING"),
        ("PI3K/AKT", "HALLMARK_PI3K_AKT_MTOR_SIGNALING"),
        ("Cell Cycle, Mitotic", "REACTOME_CELL_CYCLE_MITOTIC"),
        ("cell cycle", "REACTOME_CELL_CYCLE"),
        ("E2F TARGETS (Hallmark)", "HALLMARK_E2F_TARGETS"),
    ],
)
def test_a_name_is_found_as_people_type_it(typed, meant):
    assert find_pathway(typed, NAMES) == meant


@pytest.mark.parametrize(("typed", "message"), [("estrogen", "EARLY.*LATE"), ("?", "no pathway")])
def test_an_unclear_name_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        find_pathway(typed, NAMES)


def test_the_figures_have_safe_names_and_outlast_a_redrawn_report(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("pathlier.report.page.planned_figures", lambda content: [])
    monkeypatch.setattr("pathlier.report.figure_files.DPI", 50)
    planted_study().save(tmp_path, jobs=1)
    assert main(["report", str(tmp_path), "--pathway", PLANTED, "--pathway", "set 12"]) == 0
    folders = [Path(line) for line in capsys.readouterr().out.splitlines()]
    assert main(["report", str(tmp_path)]) == 0
    assert {folder.parent for folder in folders} == {tmp_path / "figures" / "pathways"}
    assert "SET_12" in folders[-1].name
    assert "SET 12" in (folders[-1] / "pathway_score.svg").read_text(encoding="utf-8")
    assert "not a finding" in (folders[-1] / "captions.txt").read_text(encoding="utf-8")

    assert main(["report", str(tmp_path), "--pathway", "tiny"]) == 2
    assert "was not tested" in capsys.readouterr().err


def test_a_first_release_folder_draws_what_it_holds(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "version_1" / "results.zip", tmp_path)
    assert main(["report", str(tmp_path), "--pathway", "hedgehog"]) == 0
    drawn = {file.stem for file in tmp_path.glob("figures/pathways/*HEDGEHOG*/*.png")}
    assert "outlier_map" in drawn
    assert not drawn & {"pathway_heatmap", "gene_profile", "pathway_score"}
