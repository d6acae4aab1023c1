"""The rules of the source tree that import-linter's contracts cannot express."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src" / "mini_ecs"


def circles(imports):
    """Names one circle after another, removing an import of each so as to find the next."""
    while True:
        try:
            return graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            chain = error.args[1][::-1]
            imports[chain[0]].remove(chain[1])
            yield " -> ".join(chain)


@pytest.fixture
def imports():
    """What each module imports, inside functions and under TYPE_CHECKING too."""
    samples = [path.parent.name for path in ROOT.glob("games/*/__init__.py")]
    graph = grimp.build_graph("mini_ecs", *samples, cache_dir=None)
    return {
        module: sorted(graph.find_modules_directly_imported_by(module))
        for module in sorted(graph.modules)
    }


def trespasses(imports):
    """The imports that reach past another package's `__init__` and `_internal`."""
    return [
        f"{importer} -> {module}"
        for importer, modules in imports.items()
        for module in modules
        if (parts := module.split("."))[0] == "mini_ecs"
        and parts[2:] not in ([], ["_internal"])
        and parts[:2] != importer.split(".")[:2]
    ]


def test_the_modules_of_a_package_are_private(imports):
    assert trespasses(imports) == []


def test_an_import_of_a_private_module_is_named():
    modules = ["mini_ecs.world", "mini_ecs.world._internal", "mini_ecs.world._rows"]
    imports = {"mini_ecs.world._query": modules, "mini_ecs.loop._loop": modules}
    assert trespasses(imports) == ["mini_ecs.loop._loop -> mini_ecs.world._rows"]


def test_no_modules_import_each_other_in_a_circle(imports):
    # The exceptions are annotations: of `Context.loop`, and of a script's actions.
    imports["mini_ecs.systems.scripts._script"].remove("mini_ecs.systems._context")
    imports["mini_ecs.systems._context"].remove("mini_ecs.loop")
    found = list(circles(imports))
    assert not found, "\n".join(found)


def test_a_circle_is_named():
    assert list(circles({"a": ["b"], "b": ["c"], "c": ["a"]})) == ["a -> b -> c -> a"]


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def declared(tree):
    """The attributes that a module's own classes define, and its own global names."""
    bodies = [tree, *(node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))]
    for statement in (each for node in bodies for each in node.body):
        match statement:
            case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
                yield name
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name("self" | "cls"), name, ast.Store()):
                yield name


def assigned(tree):
    """Each attribute that is set or deleted, or has an item set or deleted, with its line."""
    for node in ast.walk(tree):
        match node:
            case (
                ast.Attribute(_, name, ast.Store() | ast.Del())
                | ast.Subscript(ast.Attribute(_, name), _, ast.Store() | ast.Del())
                | ast.Call(ast.Name("setattr" | "delattr"), [_, ast.Constant(str(name)), *_])
            ):
                yield name, node.lineno


def foreign_assignments(sources):
    """Goes by name: a private attribute belongs to the packages whose classes define it."""
    trees = {path: ast.parse(text) for path, text in sources.items()}
    own = {}
    for path, tree in trees.items():
        own.setdefault(path.split("/")[0], set()).update(declared(tree))
    return [
        f"{path}:{line} {name}"
        for path, tree in trees.items()
        for name, line in assigned(tree)
        if is_private(name) and name not in own[path.split("/")[0]]
    ]


def test_nothing_assigns_to_the_private_attributes_of_another_package():
    paths = sorted(SOURCE.rglob("*.py"))
    assert len(paths) > 100
    sources = {path.relative_to(SOURCE).as_posix(): path.read_bytes() for path in paths}
    found = foreign_assignments(sources)
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "code",
    ["loop._n = 1", "a, self.loop._n = b", "loop._n += 1", "del loop._n", "loop._n[0] = 1",
     "setattr(loop, '_n', 1)"],
)  # fmt: skip
def test_an_assignment_is_found_only_outside_the_package_that_defines_it(code):
    sources = {"loop/a.py": "class Loop:\n _n: int", "loop/b.py": code, "game/c.py": code}
    assert foreign_assignments(sources) == ["game/c.py:1 _n"]


def test_each_layer_of_the_core_loads_when_first_asked_for():
    program = """
import sys, mini_ecs
print("mini_ecs.world" in sys.modules, "Loop" in dir(mini_ecs), hasattr(mini_ecs, "Lop"))
print(mini_ecs.World.__name__, "mini_ecs.systems" in sys.modules, mini_ecs.Loop.__name__)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed == "False True False\nWorld False Loop\n"
