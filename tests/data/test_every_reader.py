"""What holds for configs, prefabs, saves and replays alike."""

import json
import re
import unicodedata
import warnings
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mini_ecs import Scope, World
from mini_ecs._files._reading import MAX_FILE_BYTES
from mini_ecs.data import FileError, SaveFile, load_config, load_prefabs, load_replay
from tests.data import arena, walker
from tests.data.configs import test_config
from tests.data.parts import FORMAT, KINDS
from tests.data.prefabs import test_prefabs
from tests.data.saves import market, test_save_file

FIXTURES = Path(__file__).parent / "fixtures"


def read_save(path):
    world = World()
    FORMAT.load(world, path)
    return world.checksum()


def read_loop_save(path):
    with Scope(), arena.new_loop() as loop:
        arena.SAVES.load(loop, path)
        return loop.checksum()


def read_market(path):
    with Scope(), market.Market().loop as loop, warnings.catch_warnings(action="ignore"):
        market.SAVES.load(loop, path)  # It warns of a damaged sprite.
        return loop.checksum()


def read_prefabs(path):
    world = World()
    for prefab in load_prefabs(path, KINDS).values():
        prefab.spawn(world)
    return world.checksum()


def read_replay(path):
    replay = load_replay(path)
    for run in replay.runs:
        config = run.config(walker.CONFIG)
        with Scope():
            run.play(config.loop(World()), config, retune=print, verify=False)
    return replay.game, [run._run for run in replay.runs]


READERS = {
    "config": (test_config.FULL, lambda path: load_config(path, test_config.DEFAULTS)),
    "prefabs": (test_prefabs.FILE, read_prefabs),
    "save": ((FIXTURES / "save_v1.json").read_text(), read_save),
    "loop save": ((FIXTURES / "save_v2.json").read_text(), read_loop_save),
    "format 3 save": ((FIXTURES / "market_v3.json").read_text(), read_market),
    "value": (
        (FIXTURES / "value_v1.json").read_text(),
        lambda path: SaveFile(test_save_file.Progress, path).load(),
    ),
    "replay": ((FIXTURES / "replay_v1.json").read_text(), read_replay),
}
each_reader = pytest.mark.parametrize(("text", "read"), READERS.values(), ids=READERS)
ODD = ["-1", "1e999", "9" * 400, "null", "true", "nan", '""', '"\\u0000"', '"\\ud800"', "[]", "{}"]
ODD += ['{"$float": "nan"}', "[[1]]", "1979-05-27", "0", "0.5"]


def reads_or_is_refused(read, path, text):
    path.write_text(text, encoding="utf-8")
    try:
        read(path)
    except FileError as error:
        return str(error)
    return f"{path}: read"


@each_reader
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
def test_any_encoding_and_line_ending_reads_the_same(write, text, read, encoding):
    path = write("", "other")
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read(path) == read(write(text, "clean"))


@each_reader
def test_backslashes_and_accents_in_the_path_read_the_same(write, text, read):
    path = write(text, unicodedata.normalize("NFD", "été"))
    typed = unicodedata.normalize("NFC", f"{path.parent}\\été")
    assert read(typed) == read(path)


@each_reader
@given(data=st.data())
def test_a_truncated_file_reads_or_is_refused_in_one_line(tmp_path_factory, text, read, data):
    path = tmp_path_factory.getbasetemp() / "cut"
    message = reads_or_is_refused(read, path, text[: data.draw(st.integers(0, len(text)))])
    assert re.fullmatch(rf"{re.escape(str(path))}: .+", message)


@each_reader
@pytest.mark.filterwarnings("ignore:.*event is left out")  # as when its class has been renamed
@given(data=st.data())
def test_a_mutated_file_reads_or_is_refused_in_one_line(tmp_path_factory, text, read, data):
    path = tmp_path_factory.getbasetemp() / "mutated"
    words = list(re.finditer(r'"[^"]*"|[\w.+-]+|\[[^][{}]*\]|\{[^][{}]*\}', text))
    word = data.draw(st.sampled_from(words))
    new = data.draw(st.sampled_from(ODD) | st.sampled_from(words).map(re.Match.group))
    message = reads_or_is_refused(read, path, text[: word.start()] + new + text[word.end() :])
    assert re.fullmatch(rf"{re.escape(str(path))}: .+", message)


@each_reader
def test_limits_and_missing_files_get_a_quick_refusal(write, tmp_path, text, read):
    with pytest.raises(FileError, match="nested more than 100 levels"):
        read(write('{"a":' * 100_000 + "1" + "}" * 100_000))
    with pytest.raises(FileError, match="nested more than 100 levels"):
        read(write(json.dumps({"a": json.loads("[" * 150 + "]" * 150)})))
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(FileError, match="over the limit of 64 MiB"):
        read(tmp_path / "huge")
    if read is not READERS["value"][1]:  # which gives its defaults
        with pytest.raises(FileError, match=r"no such file; did you mean 'file\.toml'"):
            read(tmp_path / "flie.toml")
    with pytest.raises(FileError, match="this is a folder"):
        read(tmp_path)
