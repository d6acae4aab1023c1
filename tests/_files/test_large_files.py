"""A large file of wrong entries is refused with a few reports, and not with one for each."""

import json
import tracemalloc
from collections import deque
from collections.abc import Sequence
from dataclasses import make_dataclass
from pathlib import Path

import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mini_ecs import World
from mini_ecs._files import parse_json
from mini_ecs.data import Config, FileError, SaveFormat, load_config, load_prefabs, load_replay
from mini_ecs.tiled import load_map
from tests.data.parts import Cell, Health, Mood

MANY = 10_000
# Before 2.12, pydantic cannot stop at the first wrong item of a dict.
dicts = pytest.mark.skipif(
    pydantic.version.version_short() in ("2.9", "2.10", "2.11"), reason="old"
)


class Words(pydantic.BaseModel, extra="forbid"):
    words: list[str] = []


def holder(hint):
    return make_dataclass("Holder", [("value", hint)])


def save(**body):
    return {"format": "mini_ecs save", "format_version": 3, "version": 1, "last_id": MANY, **body}


def saved(hint, value):
    saves = SaveFormat({"it": holder(hint)})
    data = save(entities=[{"id": 1, "components": {"it": {"value": value}}}])
    return data, lambda path: saves.load(World(), path)


def load_save(path):
    SaveFormat({"health": Health}).load(World(), path)


def replay(**run):
    return {"format": "mini_ecs replay", "format_version": 1, "runs": [run]}, load_replay


def config(**table):
    return table, lambda path: load_config(path, Config(tuning=holder(list[int])([])))


def prefab(**table):
    return {"p": table}, lambda path: load_prefabs(path, [holder(list[int])])


def tiled(**table):
    size = {"width": 1, "height": 1, "tilewidth": 1, "tileheight": 1}
    return {"type": "map", "orientation": "orthogonal", **size, **table}, load_map


def cases():
    # These are no constants, as every save in the suite would look through them.
    wrong = [[] for _ in range(MANY)]
    keys = {f"key{number}": [] for number in range(MANY)}
    named = {
        "list": saved(list[str], wrong),
        "set": saved(set[str], wrong),
        "tuple": saved(tuple[str, ...], wrong),
        "deque": saved(deque[str], wrong),
        "sequence": saved(Sequence[str], wrong),
        "enums": saved(list[Mood], wrong),
        "union": saved(list[str] | list[int], wrong),
        "pairs": saved(dict[Cell, int], wrong),
        "model": saved(Words, {"words": wrong}),
        "unknown fields": saved(Health, keys),
        "unknown fields of a model": saved(Words, keys),
        "entities": (save(entities=wrong), load_save),
        "unknown keys": (save(entities=[], **keys), load_save),
        "unknown components": (save(entities=[{"id": 1, "components": keys}]), load_save),
        "replay input": replay(input=wrong),
        "replay actions": replay(input=[{"steps": 1, "pressed": wrong}]),
        "config bindings": config(bindings={"jump": wrong}),
        "config tuning": config(tuning={"value": wrong}),
        "config window": config(window=keys),
        "prefab": prefab(Holder={"value": wrong}),
        "prefab without": prefab(without=wrong),
        "map layers": tiled(layers=wrong),
        "map tiles": tiled(layers=[{"type": "tilelayer", "width": 1, "height": 1, "data": wrong}]),
    }
    yield from (pytest.param(*case, id=name) for name, case in named.items())
    yield pytest.param(*saved(dict[str, int], keys), id="dict", marks=dicts)


def peak(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("data", "read"), list(cases()))
def test_refusing_takes_little_more_memory_than_parsing(write, data, read):
    path = write(json.dumps(data), "file.json")

    def refuse():
        with pytest.raises(FileError):
            read(path)

    refuse()  # builds the validators, which is done once
    assert peak(refuse) < 3 * peak(lambda: json.loads(path.read_text()))


KEYS_WITH_COLONS = st.sampled_from(['"a"', '"\\u0061"', '"b"', '"b\\": "', '":"'])
COLONS = st.sampled_from([":", " :", "\n:"])


def table_text(pairs):
    return "{" + ",".join("".join(pair) for pair in pairs) + "}"


def tables(values):
    return st.lists(st.tuples(KEYS_WITH_COLONS, COLONS, values), max_size=3).map(table_text)


@given(tables(st.recursive(st.sampled_from(["1", '"\\":"', "[]"]), tables, max_leaves=3)))
def test_the_quick_parser_misses_no_repeated_key(text):
    repeats = []
    json.loads(text, object_pairs_hook=lambda pairs: repeats.append(len(dict(pairs)) < len(pairs)))
    if any(repeats):
        with pytest.raises(FileError, match="appears twice"):
            parse_json(text, Path())
    else:
        assert parse_json(text, Path()) == json.loads(text)
