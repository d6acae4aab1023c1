import json
import shutil
from pathlib import Path

import pygame
import pytest

from mini_ecs.data import SaveFile
from mini_ecs.tiled import load_map
from mini_platformer.files import LEVELS
from tests.data import trader

FIXTURES = Path(__file__).parents[1] / "data" / "fixtures"
REPLAY = '{"format": "mini_ecs replay", "format_version": 1, "runs": [%s]}'


def test_a_config_is_printed_in_one_spelling(command):
    Path("a.toml").write_text(
        "Window.Title = 'Été'\nloop.phases = [{TAG = 'Fixed', hz = 9}]\nbindings.Tap = 'SPACE'\n"
        "tuning = {far = inf, day = 1979-05-27}",
        encoding="utf-16",
    )
    run = command("check a.toml")
    assert json.loads(run.out) == {
        "kind": "config",
        "window": {"title": "Été"},
        "loop": {"phases": [{"tag": "fixed", "hz": 9}]},
        "bindings": {"tap": ["space"]},
        "tuning": {"far": {"$float": "inf"}, "day": "1979-05-27"},
    }
    assert "checked only with --game" in run.err


@pytest.mark.parametrize(("name", "kind"), [("save_v1.json", "save"), ("replay_v1.json", "replay")])
def test_the_content_tells_the_kind_and_the_path_is_not_printed(command, name, kind):
    shutil.copy(FIXTURES / name, "mystery.bin")
    run = command("check mystery.bin")
    assert (run.status, json.loads(run.out)["kind"]) == (0, kind)
    assert "mystery" not in run.out


def test_a_map_is_summed_up_and_drawn_whole(command):
    shutil.copytree(LEVELS[0].parents[1], "assets")
    summary = json.loads(command("check assets/levels/1.tmx --png map.png").out)
    assert (summary["kind"], summary["properties"]) == ("map", {"name": "Clover Meadow"})
    assert pygame.image.load("map.png").get_width() == summary["columns"] * 16
    level = load_map(LEVELS[0])
    assert (len(summary["layers"]), sum(summary["objects"].values())) == (
        len(level.layers),
        len(level.objects()),
    )


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("", "", "the file is empty"),
        ("window.titel = 'a'", "", "did you mean 'title'"),
        ("bindings.tap = 'spcae'", "", "did you mean 'space'"),
        ("bindings.tpa = 'space'", "--game tapper", "did you mean 'tap'"),
        ("window.title = 'a'", "--png a.png", "--png draws only maps"),
        ("<map", "", "line 1"),
        ("<map/>", "--game tapper", "--game is for configs and replays"),
        ('{"layers": []}', "", "is missing"),
        ('{"entities": []}', "", "this is not a save"),
        ('{"format": "mini_ecs save", "format_version": 9}', "", "format 9 is newer"),
        ('{"format": "mini_ecs replay"', "", "the file ends too soon"),
        ((FIXTURES / "replay_v1.json").read_text(), "--game tapper", "a replay of 'walker'"),
        (REPLAY % '{"level": 99}', "--game tapper", "there is no level 99"),
        (REPLAY % '{"input": [{"steps": 1, "pressed": ["X"]}]}', "--game tapper", "no action 'X'"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_file_gets_one_line_and_a_failing_exit(command, content, flags, message):
    Path("file").write_text(content)
    run = command(f"check file {flags}")
    assert (run.status, run.out, len(run.err.splitlines())) == (1, "", 1)
    assert run.err.startswith("mini-ecs: file: ")
    assert message in run.err


def test_the_schema_of_a_game_names_its_tuning(command):
    schema = json.loads(command("schema tapper").out)
    assert schema["properties"]["tuning"]["properties"]["worth"]["default"] == 1


def test_it_reads_a_value_file_a_loops_save_and_a_format_2_replay(command):
    SaveFile(trader.Lens, "lens.json").save(trader.Lens(3))
    with trader.build()[0] as loop:
        loop.step(4)
        trader.SAVES.save(loop, "save.json")
    replay = Path(trader.__file__).parent / "fixtures" / "replay_v2.json"
    Path("run.json").write_bytes(replay.read_bytes())
    value, save, run = (
        json.loads(command(f"check {name}.json").out) for name in ("lens", "save", "run")
    )
    assert (value["kind"], value["value"]) == ("value", {"x": 3})
    assert (save["kind"], save["loop"]["ticks"]) == ("save", 4)
    assert (run["kind"], run["version"], len(run["runs"][0]["saves"])) == ("replay", "1", 1)
