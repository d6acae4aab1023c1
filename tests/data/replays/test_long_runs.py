"""Runs that are long enough to be packed, or too long for a file."""

import base64
import json
import random
import zlib

import pytest

from mini_ecs import Scope
from mini_ecs._files import MAX_FILE_BYTES
from mini_ecs.data import FileError, Recorder, load_replay
from mini_ecs.data.replays import _file
from tests.data.trader import CONFIG, SAVES, Action, build

STEPS = 450


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.json"


def record(path, runs=1):
    """Move a stick, the mouse and the camera in every frame, and return the last checksum."""
    recorder, dice = Recorder(), random.Random(1)
    for _ in range(runs):
        loop, _, lens = build()
        recorder.record(loop, CONFIG)
        with loop:
            for step in range(STEPS):
                lens.x += dice.random()
                loop.input.press(Action.WORK, dice.random())
                loop.input.point(dice.randrange(640), dice.randrange(360))
                loop.advance(1 / 60)
                if step == 200:
                    SAVES.save(loop, path)
                if step == 400:
                    SAVES.load(loop, path)
            checksum = loop.checksum()
            recorder.stop()
    recorder.save(path)
    return checksum


def play(run):
    with Scope():
        loop = build()[0]
        playback = run.play(loop, CONFIG, saves=SAVES)
        with loop:
            while not playback.finished:
                loop.advance(0.25)
            return loop.checksum()


def test_stick_and_mouse_input_plays_exactly_and_hours_of_it_fit_a_file(path):
    checksum = record(path)
    assert play(load_replay(path).runs[0]) == checksum
    packed = [span for span in json.loads(path.read_text())["runs"][0]["input"] if "packed" in span]
    size = sum(len(json.dumps(span)) for span in packed) / sum(span["steps"] for span in packed)
    assert size * 60 * 3600 * 6 < MAX_FILE_BYTES


def test_a_recording_over_the_limit_keeps_its_beginning_and_says_so(path, monkeypatch):
    checksum = record(path)
    limit = path.stat().st_size * 3 // 2
    monkeypatch.setattr(_file, "MAX_FILE_BYTES", limit)
    with pytest.warns(UserWarning, match="room for only the first"):
        record(path, runs=2)
    first, second = load_replay(path).runs
    assert (path.stat().st_size <= limit, play(first)) == (True, checksum)
    with pytest.raises(FileError, match="ends early, as it reached the limit"):
        play(second)


def test_input_that_compresses_very_well_still_opens(path):
    recorder = Recorder()
    with build()[0] as loop:
        recorder.record(loop, CONFIG)
        for step in range(300):
            loop.input.type("ab"[step % 2] * 500)
            loop.step()
        recorder.save(path)
        checksum = loop.checksum()
    assert play(load_replay(path).runs[0]) == checksum


def packed(text):
    return base64.b64encode(zlib.compress(text.encode())).decode()


@pytest.mark.parametrize(
    ("span", "message"),
    [
        ({"packed": "not Base64"}, "damaged"),
        ({"packed": packed('{"input": [{"steps": 2}]}')[:-8]}, "damaged"),
        ({"packed": packed(" " * 10**6)}, "too long"),
        ({"packed": packed("[")}, "not valid JSON"),
        ({"packed": packed('{"input": [{"steps": 0}]}')}, "steps: found 0"),
        ({"packed": packed('{"input": [{"steps": 3}]}')}, "does not match"),
        ({"packed": packed('{"input": [{"steps": 2, "packed": "x"}]}')}, "does not match"),
        ({"packed": packed('{"input": [{"steps": 2}]}'), "text": "a"}, "does not match"),
    ],
)
def test_damage_to_packed_input_is_found_as_the_file_opens(path, span, message):
    runs = [{"input": [{"steps": 2, **span}]}]
    path.write_text(json.dumps({"format": "mini_ecs replay", "format_version": 3, "runs": runs}))
    with pytest.raises(FileError, match=rf"runs\[0\], input\[0\].*{message}"):
        load_replay(path)
