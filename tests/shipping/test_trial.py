"""A build fails if the game needs a file that would not ship."""

import os
import sys

import pytest

from mini_ecs.cli import main
from mini_ecs.game._internal import CommandError
from mini_ecs.shipping import find_project, try_source
from mini_ecs.shipping.desktop._contents import choose_contents
from tests.shipping.conftest import game_source


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("maps/[1].dat", "(HERE / 'maps/[1].dat').read_text()"),
        ("made.json", "open('made.json').close()"),
        ("made.py", "import made"),
        ("made.png", "menu = lambda: HERE / 'made.png'"),
        ("2.json", "menu = lambda number: HERE / f'{number}.json'"),
        ("2.lvl", "menu = lambda number: HERE / f'{number}.lvl'"),
    ],
)
def test_the_line_that_a_failed_trial_prints_adds_the_file(files, folder, capsys, name, start):
    files({"solo.py": game_source(start=start), name: "", "tax.pdf": "", ".gitignore": "made.*"})
    files({"notes.txt": "", "tool.py": ""})
    assert main(["build", "--web"]) == 1
    assert not (folder / "dist").exists()
    line = capsys.readouterr().err.splitlines()[-1].rpartition(": ")[2]
    files({"pyproject.toml": f"[tool.mini-ecs]\n{line}"})
    assert set(find_project(folder).files) == {"solo.py", name}


def test_an_ignored_module_is_not_taken_from_an_editable_install(files, folder, monkeypatch):
    files({"solo.py": game_source("from mine import A"), "mine.py": "A = 1", ".gitignore": "mine*"})
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), *filter(None, sys.path)]))
    project = find_project(folder)
    with pytest.raises(CommandError, match=r"lacks mine\.py"):
        try_source(project)
    assert "mine" in choose_contents(project).excluded


def test_a_key_that_the_game_needs_is_refused_by_name(files, folder):
    files({"solo.py": game_source(start="(HERE / 'prod.env').read_text()"), "prod.env": ""})
    with pytest.raises(CommandError, match=r"prod\.env is like a key, so it never ships"):
        try_source(find_project(folder))


def test_an_ignored_file_that_the_game_can_do_without_is_no_failure(files, folder):
    start = "(HERE / 'best.json').exists()"
    files({"solo.py": game_source(start=start), "best.json": "", ".gitignore": "best.json"})
    assert main(["build", "--web"]) == 0
