"""What a user can rely on, one line for each name. At a release: python -m tests.api.listing

A line is a dotted name, a kind and a detail. Signatures are read from the source, since they print
differently in each version of Python. Type aliases and constant defaults are written out, and a
type variable is `T` or `T[bound]`, so that renaming something private changes no line.
"""

import argparse
import ast
import copy
import dataclasses
import importlib
import inspect
import re
from functools import cache
from pathlib import Path

import mini_ecs
from tools.build_docs import CORE, HANDED_OUT

RELEASED = Path(__file__).parent.with_name("public_api.txt")
ROOT = Path(mini_ecs.__file__).parent
PRIVATE = ("shipping", "state")  # Users reach them only through commands and snapshots.
PACKAGES = ["mini_ecs"] + [
    f"mini_ecs.{path.parent.name}"
    for path in sorted(ROOT.glob("[!_]*/__init__.py"))
    if path.parent.name not in (*CORE, *PRIVATE)
]
UNLISTED = {
    *("__post_init__", "__repr__", "__str__", "__reduce__", "__deepcopy__", "__slots__"),
    *("__init_subclass__", "__class_getitem__", "__getstate__", "__setstate__", "model_config"),
}


def unnested(body):
    for node in body:
        yield from unnested(node.body + node.orelse) if isinstance(node, ast.If) else [node]


def name_of(node):
    if isinstance(node, ast.AnnAssign | ast.Assign):
        return ast.unparse(node.target if isinstance(node, ast.AnnAssign) else node.targets[0])
    return getattr(node, "name", "")


@cache
def source_of(module):
    path = Path(importlib.import_module(module).__file__)
    return list(unnested(ast.parse(path.read_bytes()).body))


@cache
def find(module, name):
    """The module that defines a name, and its definitions there. Overloads make several."""
    for node in source_of(module):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("mini_ecs"):
            for alias in node.names:
                if name == (alias.asname or alias.name):
                    return find(node.module, alias.name)
    return module, [node for node in source_of(module) if name_of(node) == name]


def keywords_of(call):
    return {each.arg: each.value for each in call.keywords}


def type_text(module, node, expanding=()):
    def text(each):
        return type_text(module, each, expanding)

    match node:
        case None:
            return "Any"
        case ast.Constant(str(quoted)):
            return text(ast.parse(quoted.strip(), mode="eval").body)
        case ast.BinOp(left, _, right):
            return f"{text(left)} | {text(right)}"
        case ast.List(items):
            return f"[{', '.join(map(text, items))}]"
        case ast.Tuple(items) if items:
            return ", ".join(map(text, items))
        case ast.Subscript(ast.Name("Literal")):
            return ast.unparse(node)
        case ast.Subscript(ast.Name("Annotated"), ast.Tuple([inner, *_])):
            return text(inner)
        case ast.Subscript(ast.Name("ClassVar" | "Final" | "InitVar"), inner):
            return text(inner)
        case ast.Subscript(outer, inner):
            expanded = text(outer)
            return f"{expanded}[{text(inner)}]" if expanded == ast.unparse(outer) else expanded
        case ast.Name(name) if name not in expanding:
            home, found = find(module, name)
            match found:
                case [ast.Assign(value=ast.Call(kind) as call), *_] if "TypeVar" in ast.dump(kind):
                    bounds = call.args[1:] or filter(None, [keywords_of(call).get("bound")])
                    bound = " | ".join(type_text(home, each) for each in bounds)
                    return f"T[{bound}]" if bound else "T"
                case [
                    ast.AnnAssign(annotation=ast.Name("TypeAlias"), value=value)
                    | ast.Assign(value=ast.Subscript() | ast.BinOp() as value)
                ]:
                    return type_text(home, value, (*expanding, name))
    return ast.unparse(node)


def default_text(module, node):
    if isinstance(node, ast.Name):
        value = vars(importlib.import_module(module)).get(node.id, node)
        if isinstance(value, int | float | str | None):
            return repr(value)
        if node.id.startswith("_"):
            return "..."
    return ast.unparse(node)


def signature(module, node, *, method):
    arguments = copy.deepcopy(node.args)
    if method:
        del (arguments.posonlyargs or arguments.args)[0]
    for each in [each for each in ast.walk(arguments) if isinstance(each, ast.arg)]:
        each.annotation = ast.Name(type_text(module, each.annotation))
    for defaults in (arguments.defaults, arguments.kw_defaults):
        defaults[:] = [each and ast.Name(default_text(module, each)) for each in defaults]
    return f"({ast.unparse(arguments)}) -> {type_text(module, node.returns)}"


def describe(module, nodes, *, member=False, frozen=True):
    """The kinds and details of one name."""
    marked = [(n, [ast.unparse(d) for d in getattr(n, "decorator_list", ())]) for n in nodes]
    for node, marks in [each for each in marked if "overload" in each[1]] or marked:
        if isinstance(node, ast.AnnAssign | ast.Assign):
            annotation = type_text(module, getattr(node, "annotation", None))
            if annotation == "TypeAlias":
                yield f"alias {type_text(module, node.value)}"
            elif not name_of(node).endswith("__"):
                annotation = "Any" if annotation == "Final" else annotation
                yield f"{'readable' if frozen else 'writable'} {annotation}"
        elif any(mark.endswith("property") for mark in marks):
            yield f"readable {type_text(module, node.returns)}"
        elif any(mark.endswith(".setter") for mark in marks):
            yield f"writable {type_text(module, node.args.args[1].annotation)}"
        else:
            kind = "async" if isinstance(node, ast.AsyncFunctionDef) else "def"
            kind = "classmethod" if {"classmethod", "staticmethod"} & {*marks} else kind
            method = member and "staticmethod" not in marks
            yield f"{kind} {signature(module, node, method=method)}"


def members(kind):
    """Each public member's module and definitions, inherited ones included."""
    found = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("mini_ecs"):
            module, (definition,) = find(base.__module__, base.__name__)
            own = {}
            for node in unnested(definition.body):
                own.setdefault(name_of(node), []).append(node)
            for init in own.get("__init__", ()):
                for node in unnested(init.body):
                    if field := re.fullmatch(r"self\.(\w+)", name_of(node)):
                        own.setdefault(field[1], [node])
            found |= {name: (module, nodes) for name, nodes in own.items()}
    return {
        name: each
        for name, each in found.items()
        if name and name not in UNLISTED and (name[0] != "_" or name.endswith("__"))
    }


def generated_constructor(kind, fields):
    """The signature that a dataclass, a named tuple or a pydantic model gets from its fields."""
    if hasattr(kind, "model_rebuild"):
        kind.model_rebuild()  # A model whose building is deferred has no signature yet.
    parameters = []
    for each in inspect.signature(kind).parameters.values():
        if each.name not in fields:
            continue
        if each.kind is each.KEYWORD_ONLY and "*" not in parameters:
            parameters.append("*")
        module, (node, *_) = fields[each.name]
        plain = isinstance(each.default, int | float | str | tuple | None)
        default = repr(each.default) if plain and "<" not in repr(each.default) else "..."
        default = "" if each.default is each.empty else f"={default}"
        parameters.append(f"{each.name}: {type_text(module, node.annotation)}{default}")
    return f"({', '.join(parameters)}) -> None"


def is_exported(kind):
    return any(vars(importlib.import_module(p)).get(kind.__name__) is kind for p in PACKAGES)


def class_lines(name, kind):
    bases = [
        base.__name__
        for base in kind.__mro__[1:-1]
        if is_exported(base)
        or base.__module__ in ("builtins", "enum")
        or base.__name__ == "Mapping"
    ]
    yield f"{name} class ({', '.join(bases)})"
    found = members(kind)
    model = getattr(kind, "model_config", None)
    if dataclasses.is_dataclass(kind):
        generated, frozen = kind.__dataclass_params__.init, kind.__dataclass_params__.frozen
    else:
        generated = issubclass(kind, tuple) or model is not None
        frozen = model.get("frozen") if model else generated or "Enum" in bases
    if kind.__name__ in HANDED_OUT:
        found.pop("__init__", None)
    elif generated and "__init__" not in found:
        yield f"{name}.__init__ def {generated_constructor(kind, found)}"
    for member, (module, nodes) in found.items():
        for detail in describe(module, nodes, member=True, frozen=frozen):
            yield f"{name}.{member} {detail}"


def exports():
    for package in PACKAGES:
        module = importlib.import_module(package)
        for name in module.__all__:
            yield package, name, getattr(module, name)


def listing():
    lines = []
    for package, name, thing in exports():
        module, nodes = find(package, name)
        if isinstance(nodes[0], ast.ClassDef):
            lines += class_lines(f"{package}.{name}", thing)
        else:
            lines += [f"{package}.{name} {detail}" for detail in describe(module, nodes)]
    for command, module in importlib.import_module("mini_ecs.cli._main")._COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False)
        module.add_arguments(parser)
        for action in parser._actions:
            flags = action.option_strings or [action.metavar]
            lines += [f"mini-ecs.{command} argument {flag}" for flag in flags]
    return lines


if __name__ == "__main__":
    RELEASED.write_text("\n".join(listing()) + "\n", encoding="utf-8", newline="\n")
