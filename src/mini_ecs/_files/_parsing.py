"""JSON and TOML text to plain data, within limits."""

import gc
import json
import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from mini_ecs._file_errors import FileError, show
from mini_ecs._files._reading import read_text

# Real files nest about ten deep. This keeps every recursive reader far from Python's own limit.
MAX_NESTING = 100
# JSON has no infinity or NaN, so saves and replays write one as {"$float": "inf"}.
FLOAT = "$float"
_NOT_FINITE = ("inf", "-inf", "nan")

_TOML_PLACE = re.compile(r"(.*) \(at (line \d+, column \d+|end of document)\)", re.DOTALL)
# tomllib takes quadratic time over the parts of one dotted key, so a long one is refused unread.
_TOML_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_TOML_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_TOML_KEY_PART}\.){{{MAX_NESTING}}}", re.MULTILINE)
# Python limits the digits of a decimal number that it reads, but of these only when it prints one.
_TOML_HUGE_NUMBER = re.compile(r"(?<!\w)0[xob][0-9a-fA-F_]{3000}")


def read_table(path: Path) -> dict[str, object]:
    """Read a TOML or JSON file whose top level is a table of names."""
    text = read_text(path)
    # No TOML document starts with a brace.
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        return parse_json(text, path)
    return parse_toml(text, path)


def parse_json(text: str, path: Path, *, spelt_floats: bool = False) -> dict[str, object]:
    """Parse JSON whose top level is an object. A repeated key is an error, not a lost value.

    With `spelt_floats`, what `spell_floats` wrote is read as a number.
    """

    def table(pairs: list[tuple[str, object]]) -> object:
        result = dict(pairs)
        if len(result) < len(pairs):
            key = next(key for key, count in Counter(k for k, _ in pairs).items() if count > 1)
            raise FileError(path, f"key {show(key)}", "appears twice in one object; remove one")
        if FLOAT in result and spelt_floats and len(result) == 1 and result[FLOAT] in _NOT_FINITE:
            return float(str(result[FLOAT]))
        return result

    if (quick := _parse_plain_json(text, path)) is not None:
        return quick
    if not text.strip():
        raise FileError(path, "", "the file is empty; restore it or save it again")
    try:
        data = json.loads(text, object_pairs_hook=table)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        problem = f"not valid JSON ({error.msg.removesuffix(' at')}); {_json_fix(error)}"
        raise FileError(path, place, problem) from None
    except RecursionError:
        raise too_deep(path) from None
    except ValueError:
        raise _too_long(path) from None
    if not isinstance(data, dict):
        raise FileError(path, "line 1", f"found {show(data)}; the file must be one {{...}} object")
    _check_nesting(data, path)
    return data


def _parse_plain_json(text: str, path: Path) -> dict[str, object] | None:
    """Parse three times as fast, or return None if there may be more to say or to do."""
    try:
        data = None if FLOAT in text else from_json(text)
    except (ValueError, TypeError):
        return None
    if not isinstance(data, dict):
        return None
    # Each key ends in one of these, so if there are no more of them than keys, none was repeated.
    keys, endings = _check_nesting(data, path), (f"{before}:" for before in '" \t\n\r')
    return data if keys == text.count(":") or keys == sum(map(text.count, endings)) else None


def parse_toml(text: str, path: Path) -> dict[str, object]:
    """Parse a TOML document."""
    if _TOML_DEEP_KEY.search(text):
        raise too_deep(path)
    if _TOML_HUGE_NUMBER.search(text):
        raise _too_long(path)
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        parts = _TOML_PLACE.fullmatch(str(error))
        reason, place = parts.groups() if parts else (str(error), "")
        raise FileError(path, place, f"not valid TOML ({reason}); {_toml_fix(reason)}") from None
    except RecursionError:
        raise too_deep(path) from None
    except ValueError:
        raise _too_long(path) from None
    _check_nesting(data, path)
    return data


def too_deep(path: Path, place: str = "") -> FileError:
    """Return the error for a file over the nesting limit."""
    return FileError(path, place, f"nested more than {MAX_NESTING} levels deep; flatten it")


def _too_long(path: Path) -> FileError:
    return FileError(path, "", "a number has thousands of digits; shorten it")


def _json_fix(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "the file ends too soon, so restore it or close what is open"
    if rest.startswith(("//", "/*", "#")):
        return "remove the comment"
    if "trailing comma" in error.msg or error.doc[: error.pos].rstrip()[-1:] + rest[0] in (
        ",}",
        ",]",
    ):
        return "remove the comma before the closing bracket"
    return "check the commas, brackets and double quotes there"


def _toml_fix(reason: str) -> str:
    if "Unescaped" in reason or "hex value" in reason:
        return "write a path with forward slashes, or in 'single quotes'"
    if reason.startswith("Cannot"):
        return "give each key and table once"
    if reason == "Invalid value":
        return "put text in straight quotes, and write true and false in lower case"
    return "check the quotes, brackets and '=' there"


def _check_nesting(data: object, path: Path) -> int:
    """Raise `FileError` if it is too deep, and otherwise return how many keys it has."""
    level: list[Any] = [data]
    keys = 0
    for _ in range(MAX_NESTING):
        # The items of every list and table at this level, ten times as fast as a loop finds them.
        holders, level = level, gc.get_referents(*level)
        if not level:
            break
        keys += sum(map(len, filter(dict.__instancecheck__, holders)))
    if any(type(item) in (dict, list) for item in level):
        raise too_deep(path)
    return keys
