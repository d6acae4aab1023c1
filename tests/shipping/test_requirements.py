import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from mini_ecs.shipping._requirements import LIBRARY


def test_each_of_the_librarys_dependencies_ships_or_is_known_to_serve_a_tool():
    text = (Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8")
    names = {Requirement(each).name for each in tomllib.loads(text)["project"]["dependencies"]}
    assert names == {*LIBRARY, "dulwich", "packaging", "watchfiles"}
