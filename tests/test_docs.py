import re
import shlex
from pathlib import Path

import pytest

import pathlier
from pathlier.cli.main import main
from pathlier.cli.parser import build_parser
from pathlier.study.methods import ANALYSES
from pathlier.study.settings import StudySettings, load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text(name), re.DOTALL)


def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in blocks("tutorial.md", "sh"):
        assert main(shlex.split(command.replace("\\\n", ""))[1:]) == 0, command
    names = {}
    for code in blocks("tutorial.md", "python"):
        exec(code, names)
    assert {"HALLMARK_DNA_REPAIR", "HALLMARK_HEDGEHOG_SIGNALING"} <= set(names["findings"]["pathway"])
    assert names["marker"].predict(names["new_sample"])["call"].item() == "case"
    assert names["subtypes"][["pathway", "class"]].iloc[0].tolist() == ["HALLMARK_E2F_TARGETS", "B"]
    assert (names["hazards"]["hazard_low"] > 1).any()
    assert names["both"].pathways.query("significant")["pathway"].tolist() == ["HALLMARK_NOTCH_SIGNALING"]
    assert all((tmp_path / page).exists() for page in ("results/report.html", "SIM-0001.html", "new-1.html"))


def test_the_example_study_file_is_valid(tmp_path):
    (tmp_path / "study.toml").write_text(blocks("commands.md", "toml")[0])
    assert load_settings(tmp_path / "study.toml", {}).outcome().label == "status"


def test_every_flag_key_and_public_name_is_documented():
    commands = build_parser()._subparsers._group_actions[0].choices.values()
    for command in commands:
        command.add_flags(command)
    flags = {
        action.option_strings[0] for each in commands for action in each._actions if action.option_strings
    }
    assert [flag for flag in flags - {"-h"} if f"`{flag}" not in text("commands.md")] == []
    keys = {*StudySettings.model_fields, *ANALYSES} - {"analyses"}
    assert [key for key in keys if key not in text("commands.md")] == []
    assert [name for name in pathlier.__all__ if f"`{name}" not in text("api.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
