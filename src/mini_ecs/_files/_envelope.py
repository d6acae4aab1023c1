"""The header of saves and replays, which states their kind and their format version."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mini_ecs._file_errors import FileError, show
from mini_ecs._files._parsing import parse_json
from mini_ecs._files._reading import read_text
from mini_ecs._files._writing import json_text

_KINDS = ("save", "replay", "value")


def kind_of(table: Mapping[str, object]) -> str | None:
    """Return "save", "replay" or "value" for a file that says it is one."""
    return next((k for k in _KINDS if table.get("format") == f"mini_ecs {k}"), None)


def seal(
    kind: str,
    format_version: int,
    body: Mapping[str, object],
    depth: int,
    deeper: Mapping[str, int] | None = None,
) -> str:
    """Return the text of a file. `depth` and `deeper` are as for `json_text`."""
    head = {"format": f"mini_ecs {kind}", "format_version": format_version}
    return json_text({**head, **body}, depth, deeper)


def open_envelope(
    path: Path, kind: str, newest: int, text: str | None = None
) -> tuple[int, dict[str, Any]]:
    """Return a file's format version and its body, once it is of this kind and not too new."""
    table = parse_json(read_text(path) if text is None else text, path, spelt_floats=True)
    if kind_of(table) != kind:
        found = f"a {kind_of(table)}" if kind_of(table) else f'no "format": "mini_ecs {kind}"'
        raise FileError(path, "", f"this is not a {kind}: found {found}; name a {kind} file")
    version = table.get("format_version")
    if type(version) is not int or version < 1:
        problem = f"found {show(version)}; write a whole number from 1, with no quotes or point"
        raise FileError(path, "format_version", problem)
    if version > newest:
        problem = f"format {show(version)} is newer than this mini_ecs reads ({newest}); update it"
        raise FileError(path, "format_version", problem)
    return version, {k: v for k, v in table.items() if k not in ("format", "format_version")}
