"""What a game's code imports and names, read without running it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from mini_ecs.data import FileError
from mini_ecs.shipping._mentions import paths_in_code

_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*")
_IMPORTERS = {"import_module", "__import__"}


@dataclass
class Usage:
    """The names in some code, inside its functions too.

    Attributes:
        imports: The modules that it imports. If it imports by a computed name, every string that
            could be a module's name is here as well, so some may name nothing.
        members: Each `from module import name`, as `module.name`. Some of them are modules.
        paths: A pattern for each file or folder that it may name.
    """

    imports: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)

    @property
    def packages(self) -> list[str]:
        """The first parts of `imports`."""
        return sorted({name.partition(".")[0] for name in self.imports})


def read_usage(files: Iterable[Path]) -> Usage:
    """Return what the Python files among these use."""
    usage, strings, computes_imports = Usage(), set[str](), False
    for node in (n for file in files if file.suffix == ".py" for n in ast.walk(_parse(file))):
        match node:
            case ast.Module():
                usage.paths.update(paths_in_code(node))
            case ast.Import(names=aliases):
                usage.imports.update(alias.name for alias in aliases)
            case ast.ImportFrom(module=str(module), names=aliases, level=0):
                usage.imports.add(module)
                usage.members.update(f"{module}.{alias.name}" for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases):
                usage.members.update(f".{module or ''}.{alias.name}" for alias in aliases)
            case ast.Constant(value=str(text)):
                strings.add(text)
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _IMPORTERS:
                first = node.args[0] if node.args else None
                if not isinstance(first, ast.Constant):
                    computes_imports = True
                elif _DOTTED_NAME.fullmatch(str(first.value)):
                    usage.imports.add(str(first.value))
    if computes_imports:
        usage.imports.update(filter(_DOTTED_NAME.fullmatch, strings))
    return usage


def _parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise FileError(file, f"line {error.lineno or 1}", error.msg) from error
    except ValueError as error:
        raise FileError(file, "", f"it is not Python: {error}") from error
