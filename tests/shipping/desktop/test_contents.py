import pytest

from mini_ecs.game._internal import CommandError
from mini_ecs.shipping import find_project
from mini_ecs.shipping.desktop._contents import choose_contents
from tests.shipping.conftest import game_source


@pytest.fixture
def contents(files, folder):
    def contents(later="pass", include=()):
        files({"solo.py": game_source(f"def from_a_menu(name):\n    {later}")})
        return choose_contents(find_project(folder), include)

    return contents


def test_a_plain_game_leaves_out_whatever_else_is_installed(contents):
    chosen = contents()
    assert {"pytest", "esper"} <= set(chosen.excluded)
    assert not {"numpy", "pygame", "pydantic_core", "mini_ecs", "solo"} & set(chosen.excluded)
    assert (chosen.modules, chosen.packages) == (["solo"], [])
    assert "pygame-ce" in chosen.distributions


@pytest.mark.parametrize(
    ("later", "module"),
    [
        ("importlib.import_module('esper')", "esper"),
        ("importlib.import_module(name='esper')", "esper"),
        ("importlib.import_module({'a': 'esper'}[name])", "esper"),
    ],
)
def test_what_a_game_reaches_only_later_is_kept(contents, later, module):
    assert module not in contents(later).excluded


def test_a_string_is_taken_for_a_module_only_where_imports_are_computed(contents):
    assert "sqlite3" not in contents("print('sqlite3')").imports
    imports = contents("__import__(name or 'sqlite3' or 'antigravity' or 'no_module')").imports
    assert "sqlite3" in imports
    assert not {"antigravity", "no_module"} & set(imports)


def test_a_dependency_keeps_its_own_but_not_its_extras(contents, files):
    files({"pyproject.toml": '[project]\ndependencies = ["PyTest >= 8", "mini-ecs[dev]", "gone"]'})
    chosen = contents()
    assert {"pytest", "pluggy"} <= set(chosen.packages)
    assert {"hypothesis", "esper"} <= set(chosen.excluded)  # extras, of pytest and of mini-ecs


def test_a_module_can_be_asked_for(contents):
    chosen = contents(include=["numpy.fft"])
    assert "numpy.fft" in chosen.imports
    with pytest.raises(CommandError, match=r"cannot include 'numpy\.ftt'"):
        contents(include=["numpy.ftt"])


def test_a_sample_needs_no_package_beyond_the_librarys(folder):
    chosen = choose_contents(find_project(folder, "platformer"))
    assert chosen.packages == []
