"""The files that a game's code and data name, as patterns for `glob`."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

_TAKE_PATHS = {"Assets", "Path", "join", "joinpath", "listdir", "scandir", "walk"}
_REFERRING = {".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".ldtk", ".fnt", ".json", ".toml"}
_QUOTED_FILE = re.compile(r"""["']([^"'\x00-\x1f]{1,200}\.[A-Za-z]\w{1,4})["']""")
_FIND_ELSEWHERE = {"user_data_folder", "home", "expanduser"}
_ELSEWHERE = "<the player's folder>"
_BLANKS = re.compile(r"(\*|%\d*[sd]|\{[^}]*\})+")


def paths_in_code(node: ast.AST) -> Iterator[str]:
    """Yield a pattern for each expression that may be a path. What is computed becomes `*`."""
    text = _spelling(node)
    if "." in text or "/" in text or _pieces(node)[0]:
        parts = _BLANKS.sub("*", text).replace("\\", "/").replace("[", "[[]").split("/")
        pattern = re.sub(r"^(\*/)+", "", "/".join(p for p in parts if p not in ("", ".")))
        if pattern.strip("*") and text.isprintable() and _ELSEWHERE not in text:
            yield pattern
    # The parts of a path are no paths themselves: `"Pictures" / "a.png"` names only one file.
    for child in ast.iter_child_nodes(node) if text == "*" else _computed_parts(node):
        yield from paths_in_code(child)


def paths_in_data(file: Path) -> list[Path]:
    """Return what a map, a sprite sheet or the like may refer to."""
    if file.suffix.lower() not in _REFERRING:
        return []
    text = file.read_text("utf-8", errors="replace").replace("\\/", "/")
    return [file.parent / name.replace("\\", "/") for name in _QUOTED_FILE.findall(text)]


def _pieces(node: ast.AST) -> tuple[str, list[ast.expr]]:
    """Return what joins the pieces of a string or a path, and those. Anything else has none."""
    match node:
        case ast.JoinedStr(values=values):
            return "", values
        case ast.BinOp(left, ast.Add() | ast.Div() as operator, right):
            return "/" if isinstance(operator, ast.Div) else "", [left, right]
        case ast.Call(ast.Name("Assets") | ast.Attribute(attr="Assets"), arguments, keywords):
            given = [*arguments, *(each.value for each in keywords)]
            return "/", [*given, ast.Constant("assets")][:2]
        case ast.Call(ast.Name(name), arguments) if name in _TAKE_PATHS:
            return "/", arguments
        case ast.Call(ast.Attribute(value, name), arguments) if name in _TAKE_PATHS:
            return ("", []) if isinstance(value, ast.Constant) else ("/", [value, *arguments])
    return "", []


def _spelling(node: ast.AST) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Attribute(attr="data_folder") | ast.Name("data_folder"):
            return _ELSEWHERE
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _FIND_ELSEWHERE:
            return _ELSEWHERE
    joint, pieces = _pieces(node)
    return joint.join(map(_spelling, pieces)) or "*"


def _computed_parts(node: ast.AST) -> Iterator[ast.AST]:
    for piece in _pieces(node)[1]:
        yield from [piece] if _spelling(piece) == "*" else _computed_parts(piece)
