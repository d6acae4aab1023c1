"""The public API allows all that the last release's did, but for breaks with an upgrade step.

public_api.txt lists that release's API. A break takes its line out, until the next release.
"""

import ast
import subprocess
import sys

import pytest

from tests.api.compatibility import Comparison, loaded_classes
from tests.api.listing import PACKAGES, RELEASED, exports, find, listing, members


def test_no_released_line_has_gone_or_narrowed_without_an_upgrade_step():
    released, current = RELEASED.read_text(encoding="utf-8").splitlines(), listing()
    assert len(released) > 600
    broken = Comparison(loaded_classes()).broken(released, current)
    names = {line.split()[0] for line in broken}
    now = [line for line in current if line.split()[0] in names]
    remedy = "Mend it or, if users gain, put the upgrade step in the changelog and drop the line."
    assert not broken, "\n".join(["Released:", *broken, "Now:", *now, remedy])


def test_each_public_class_and_function_has_one_home():
    homes = {}
    for package, name, thing in exports():
        if callable(thing):
            homes.setdefault((name, id(thing)), []).append(package)
    assert {name: each for (name, _), each in homes.items() if len(each) > 1} == {}


def test_every_public_class_function_and_method_has_a_docstring():
    definitions = {}
    for package, name, thing in exports():
        _, nodes = definitions[f"{package}.{name}"] = find(package, name)
        if isinstance(nodes[0], ast.ClassDef):
            definitions |= {f"{package}.{name}.{key}": each for key, each in members(thing).items()}
    undocumented = [
        name
        for name, (_, nodes) in definitions.items()
        if not name.endswith("__")
        and not any(
            isinstance(n, ast.AnnAssign | ast.Assign) or ast.get_docstring(n) for n in nodes
        )
    ]
    assert undocumented == []


@pytest.mark.parametrize(
    ("package", "absent"),
    [
        ("mini_ecs", "pygame pydantic numpy"),
        ("mini_ecs.motion", "pygame pydantic numpy"),
        ("mini_ecs.collision", "pygame pydantic numpy"),
        ("mini_ecs.data", "pygame numpy"),
        ("mini_ecs.online", "pygame numpy"),
        ("mini_ecs.game", "pygame numpy"),
        ("mini_ecs.cli", "pygame numpy"),
    ],
)
def test_a_package_loads_only_what_it_needs(package, absent):
    code = f"import sys, {package}; print([n for n in {absent.split()} if n in sys.modules])"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (run.returncode, run.stderr, run.stdout.strip()) == (0, "", "[]")


def test_the_samples_use_only_the_public_api():
    root = RELEASED.parents[1]
    files = [*root.glob("games/**/*.py"), *root.glob("examples/*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    used = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name for name in used if name.startswith("mini_ecs")} <= set(PACKAGES)
