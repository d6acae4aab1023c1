import sys
from pathlib import Path

import pytest

from mini_ecs.data import FileError
from mini_ecs.game._internal import CommandError
from mini_ecs.shipping import find_project
from tests.shipping.conftest import game_source


@pytest.mark.parametrize(
    ("start", "game"),
    [
        ("comet", None),
        ("comet", "Comet"),
        ("comet", "comet.game:GAME"),
        ("comet/src", None),
        ("comet/src/comet", None),
        ("comet/src/comet", "game.py"),
        (".", "comet"),
        (".", "comet/src/comet/game.py"),
    ],
)
def test_a_new_project_is_found_however_it_is_named(template, folder, start, game):
    file = template / "pyproject.toml"
    file.write_text(file.read_text("utf-8").replace('"0.1.0"', '"2.0"'), "utf-8")
    (template / "game.toml").write_text('window.title = "Cómet!"', "utf-8")
    project = find_project(folder / start, game)
    assert (project.name, project.version, project.title) == ("comet", "2.0", "Cómet!")
    assert project.entry_point == "comet.game:GAME"
    assert project.files["comet/game.toml"] == template / "game.toml"
    assert project.files["comet/rules.py"] == template / "src/comet/rules.py"
    assert project.game.icon.read_bytes().startswith(b"\x89PNG")
    assert all(name.startswith("comet/") and "pycache" not in name for name in project.files)
    assert [each.split()[0] for each in project.settings.dependencies] == ["mini-ecs"]


def test_an_editable_install_is_followed_to_its_project(template, folder):
    sys.path.append(str(template / "src"))
    assert "comet/game.toml" in find_project(folder, "comet.game:GAME").files


def test_a_sample_is_found_by_name_without_the_other_samples(folder):
    project = find_project(folder, "platformer")
    assert (project.name, project.title) == ("platformer", "Foxtrail")
    assert "mini_platformer/assets/levels/1.tmx" in project.files
    assert project.game.icon == project.files["mini_platformer/assets/icon.png"]
    assert all(name.startswith("mini_platformer/") for name in project.files)


def test_a_one_file_game_takes_what_is_beside_it_but_no_working_files(files, folder):
    wanted = ["art/ship.png", "icon.png", "level 1.tmx"]
    unwanted = [".env", "art/.DS_Store", "dist/old.zip", "env/pyvenv.cfg", "tests/seen.png"]
    files(dict.fromkeys(wanted + unwanted, ""))
    files({"solo.py": game_source(fields='version="1.2", icon=HERE / "icon.png"')})
    project = find_project(folder)
    assert list(project.files) == [*wanted, "solo.py"]
    assert (project.version, project.entry_point) == ("1.2", "solo:GAME")
    assert project.game.icon == folder / "icon.png"


@pytest.mark.parametrize("script", ["solo.py", "solo/__init__.py"])
def test_no_build_holds_an_earlier_one(files, folder, script):
    earlier = ["solo-1.2-web/main.js", "solo-1.2-web/game-0123456789ab.zip", "solo-1.2-web.zip"]
    earlier += ["old/solo-1.1-linux-x86_64.zip", "solo-1.1-linux-x86_64/_internal/base_library.zip"]
    earlier += ["solo.app/Contents/MacOS/a.png"]
    here, art = script.removesuffix(Path(script).name), "solo-spider-web/1.png"
    files({script: game_source(), **{here + name: "" for name in [*earlier, art]}})
    assert set(find_project(folder).files) == {script, here + art}


def test_only_the_packages_that_a_game_imports_come_with_it(files, folder):
    files({"solo/__init__.py": game_source("def menu():\n    import engine.menus")})
    files({"engine/menus.py": "import far", "far.py": "", "other/__init__.py": "", "mod.py": ""})
    expected = ["engine/menus.py", "far.py", "solo/__init__.py"]
    assert list(find_project(folder).files) == expected
    assert set(find_project(folder, include=["mod"]).files) == {*expected, "mod.py"}


def test_names_are_made_safe_for_files(files, folder):
    files({"my-game.py": game_source(name="../My: game", fields="")})
    project = find_project(folder)
    assert (project.name, project.version) == ("My-game", "0")


def test_several_games_are_listed_and_one_can_be_chosen(files, folder):
    files({"left.py": game_source(name="left"), "right.py": game_source(name="right")})
    with pytest.raises(CommandError, match=r"several games.*left.py, right.py"):
        find_project(folder)
    assert find_project(folder, "right.py").name == "right"
    assert find_project(folder, "left.py:GAME").name == "left"


@pytest.mark.parametrize(
    ("contents", "game", "message"),
    [
        ({}, None, "found no game there"),
        ({}, "platformr", "Did you mean .platformer"),
        ({}, "gone.py", "no such file"),
        ({}, "gone:GAME", "there is no module 'gone'"),
        ({}, ":", "is not module:attr"),
        ({"solo.py": game_source()}, "solo:start", "has no Game called start"),
        ({"solo.py": game_source("def (")}, None, "solo.py.*line 14"),
        ({"solo.py": game_source("import gone")}, None, "dependencies installed"),
        (
            {"solo.py": game_source("from mini_ecs.game import run_game\nrun_game(GAME)")},
            None,
            "if __name__",
        ),
        ({"json.py": game_source()}, None, "another module of this name"),
        ({"so.lo.py": game_source()}, None, "rename it"),
        ({"pyproject.toml": "[project"}, None, "pyproject.toml"),
        ({"pyproject.toml": "[project]\nversion = 1"}, None, "version"),
        ({"solo.py": game_source(fields='icon=HERE / "a.png"')}, None, "a.png.*no such file"),
        (
            {"solo/__init__.py": game_source(fields='levels=[HERE.parent / "1"]'), "1": ""},
            None,
            "outside the game's package",
        ),
    ],
)
def test_a_mistake_is_explained(files, folder, contents, game, message):
    files(contents)
    with pytest.raises((CommandError, FileError), match=message):
        find_project(folder, game)


@pytest.mark.parametrize("place", [".", "Documents", "OneDrive/Desktop"])
def test_a_one_file_game_takes_only_its_own_from_a_users_folder(files, folder, monkeypatch, place):
    code = """
def menu(number):
    import helper
    screenshots = Path.home() / "Pictures"
    return "Music", HERE / "Pictures" / "hero.png", HERE / "art", f"level{number}.tmx"
"""
    wanted = {"helper.py": "open('words.txt')", "words.txt": "", "Pictures/hero.png": ""}
    wanted |= {"level1.tmx": '<tileset source="sets/a.tsx"/>', "art/a.png": "", "raw/a.lvl": ""}
    wanted |= {"sets/a.tsx": '<image source="../a.png"/>', "a.png": "", "sets/icon.png": ""}
    wanted["solo.py"] = game_source(code, fields='icon=HERE / "sets/icon.png"')
    others = ["me.jpg", "Music/a.mp3", "Pictures/me.png", "sets/b.png", "raw/a.png", "tax.py"]
    contents = wanted | dict.fromkeys(others, "")
    contents["pyproject.toml"] = '[tool.mini-ecs]\ninclude = ["raw/*.lvl"]'
    files({f"{place}/{name}": text for name, text in contents.items()})
    monkeypatch.setattr(Path, "home", lambda: folder)
    assert set(find_project(folder / place).files) == set(wanted)


def test_a_one_file_game_takes_only_the_scripts_and_data_that_it_uses(files, folder):
    code = """
def menu(launch, name):
    import helper
    Assets(__name__), os.path.join(HERE, "data", name), "wave%d.csv" % 1, Path("items.json")
    return launch.data_folder / "best.json", "client_secret.json"
"""
    wanted = ["helper.py", "assets/a.json", "data/a.txt", "wave1.csv", "items.json", "any/a.png"]
    others = ["deploy.py", "notes.json", "client_secret.json", "best.json", "any/items.json"]
    files({"solo.py": game_source(code), "email.py": ""} | dict.fromkeys(wanted + others, ""))
    project = find_project(folder)
    assert set(project.files) == {"solo.py", *wanted}
    assert project.withheld == ["deploy"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_links_are_followed_but_not_in_circles(files, folder):
    files({"solo/__init__.py": game_source(), "art/ship.png": ""})
    (folder / "solo/assets").symlink_to(folder / "art")
    (folder / "art/again").symlink_to(folder / "art")
    assert list(find_project(folder).files) == ["solo/__init__.py", "solo/assets/ship.png"]
    (folder / "art/gone.png").symlink_to("nowhere")
    with pytest.raises(FileError, match="links to nothing"):
        find_project(folder)
