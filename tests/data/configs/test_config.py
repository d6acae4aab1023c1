import json
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import Annotated

import pydantic
import pygame
import pytest

from mini_ecs import Base, Fixed, Late, LifecycleError, Phase, Scope, Systems, SystemsType, World
from mini_ecs.data import Config, ConfigWatcher, FileError, Window, config_schema, load_config

Action = Enum("Action", "LEFT HIGH_JUMP CHEAT")


class Network(SystemsType):
    pass


@dataclass(frozen=True)
class Dash:
    speed: float = 1.0
    time: float = 2.0


@dataclass(frozen=True)
class Tuning:
    gravity: Annotated[float, pydantic.Field(ge=0)] = 900.0
    lives: int = 3
    dash: Dash = field(default_factory=Dash)


DEFAULTS = Config(
    window=Window(title="Game", size=(320, 180)),
    optional_tags=[Network],
    bindings={Action.LEFT: ["left", "A"], Action.HIGH_JUMP: "space"},
    tuning=Tuning(),
)
FULL = """
[window]
title = "Forêt"
size = [400, 200]
scale = 2
vsync = true
fps = 144

[loop]
max_frame_time = 0.1
phases = [{ tag = "network", hz = 20 }, { tag = "fixed", hz = 120 }, "late", "base"]

[bindings]
high_jump = ["left shift", "pad a"]
cheat = "f1"

[tuning]
gravity = 500
dash.speed = 7
"""


def test_a_file_is_laid_over_the_defaults(write):
    assert load_config(write(FULL), DEFAULTS) == Config(
        window=Window(title="Forêt", size=(400, 200), scale=2, vsync=True, fps=144),
        phases=[Phase(Network, 20), Phase(Fixed, 120), Phase(Late), Phase(Base)],
        optional_tags=[Network],
        max_frame_time=0.1,
        bindings={
            Action.LEFT: ["left", "a"],
            Action.HIGH_JUMP: ["left shift", "pad a"],
            Action.CHEAT: "f1",
        },
        tuning=Tuning(500, 3, Dash(7, 2)),
    )


def test_an_empty_file_changes_nothing(write):
    assert load_config(write(""), DEFAULTS) == DEFAULTS


def test_the_config_makes_its_loop(write):
    with load_config(write(FULL), DEFAULTS).loop(World()) as loop:
        loop.advance(5)
        assert loop.ticks == 2  # 0.1 s of the first fixed phase


def test_a_phase_given_as_static_data_is_sent_to_the_config():
    with pytest.raises(TypeError, match=r"Phase of Fixed .* Config\(phases="):
        Config().loop(World(), Phase(Fixed, hz=30))


def test_a_system_of_an_unlisted_phase_is_sent_to_the_config():
    class Menus(SystemsType): ...

    with Scope():
        Config().loop(World())
        with pytest.raises(LifecycleError, match=r"Systems\[Menus\].* Config\(phases="):
            Systems[Menus].add_update(lambda ctx: None)


def test_letter_case_in_names_does_not_matter(write):
    shouted = FULL.upper().replace("TRUE", "true").replace("FORÊT", "Forêt")
    assert load_config(write(shouted), DEFAULTS) == load_config(write(FULL), DEFAULTS)


def test_json_works_too(write):
    path = write('{"$schema": "x.json", "tuning": {"lives": 5}}', "game.json")
    assert load_config(path, DEFAULTS) == replace(DEFAULTS, tuning=Tuning(lives=5))


def test_tuning_can_be_a_model_or_hold_vectors(write):
    class Model(pydantic.BaseModel):
        lives: int = 1

    @dataclass
    class Windy:
        wind: pygame.Vector2

    assert load_config(write("tuning.lives = 4"), Config(tuning=Model())).tuning.lives == 4
    windy = Config(tuning=Windy(pygame.Vector2()))
    assert load_config(write("tuning.wind = [1, 2]"), windy).tuning.wind == (1, 2)
    assert config_schema(windy)["properties"]["tuning"]["properties"]["wind"]["default"] == [0, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[windw]", "unknown key 'windw'; did you mean 'window'"),
        ("window.titel = 'a'", "window: unknown key 'titel'; did you mean 'title'"),
        ("window.title = 3", "window.title: found 3; it should be a valid string"),
        ('window.title = "\\u0000"', "window.title: found"),
        ("window.size = [0, 5]", r"window.size\[0\]: found 0; .* greater than or equal to 1"),
        ("window.size = [5]", "window.size: item 2 is missing"),
        ("window.fps = true", "window.fps: found True"),
        ("window.fps = 1e-320", "window.fps: .*at least 0.1, or 0 for no cap"),
        pytest.param("tuning.lives = 0x" + "f" * 5000, "thousands of digits", id="huge"),
        ("window.fps = nan", "window.fps: found nan"),
        ("window.vsync = 'yes'", "window.vsync: found 'yes'"),
        ("window = 3", "window: found 3; it should be a table"),
        ("window.title = 'a'\nwindow.Title = 'b'", "'Title' is given twice"),
        ("loop.phases = ['fixd']", "loop.phases: unknown phase 'fixd'; did you mean 'Fixed'"),
        ("loop.phases = []", "loop.phases: found"),
        ("loop.phases = ['base', 'late']", "the game needs the phase Fixed"),
        ("loop.phases = ['fixed', 'base', 'late']", "Fixed runs at a fixed rate; give it one"),
        ("loop.phases = ['base', 'BASE']", "base is listed twice"),
        ("loop.phases = [{tag='fixed', hz=0}]", r"loop.phases\[0\].hz: found 0"),
        ("loop.phases = [{tag='fixed', rate=9}]", "unknown key 'rate'; choose from 'tag', 'hz'"),
        ("loop.phases = [{tag='a', hz=9}, 'b', {tag='c', hz=9}]", "between fixed phases"),
        ("bindings.lfet = 'a'", "bindings: unknown action 'lfet'; did you mean 'left'"),
        ("bindings.left = ['spcae']", "bindings.left: .*did you mean 'space'"),
        ("bindings.left = 3", "bindings.left: found 3"),
        ("bindings.left = 'a'\nbindings.LEFT = 'b'", "given twice"),
        ("tuning.gravty = 1", "tuning: unknown key 'gravty'; did you mean 'gravity'"),
        ("tuning.dash.sped = 1", "tuning, dash: unknown key 'sped'; did you mean 'speed'"),
        ("tuning.gravity = -1", "tuning, gravity: found -1; .* greater than or equal to 0"),
        ("tuning.gravity = true", "gravity: found True; it should be a number"),
        ("tuning.lives = 1.5", "lives: found 1.5"),
        ("[window\n", r"line 1, column 8: not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_the_place_and_the_fix(write, text, message):
    with pytest.raises(FileError, match=rf"file\.toml: .*{message}"):
        load_config(write(text), DEFAULTS)


def test_tuning_a_game_that_has_none_is_refused(write):
    with pytest.raises(FileError, match="nothing to tune"):
        load_config(write("tuning.a = 1"), Config())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bindings": {Action.LEFT: "spcae"}}, "bindings for LEFT: .*did you mean 'space'"),
        ({"bindings": {"left": "a"}}, "is not an action"),
        ({"tuning": Tuning}, r"Write Tuning\(\)"),
        ({"phases": []}, "no phases"),
        ({"optional_tags": [int]}, "is not a tag"),
        ({"window": {}}, "must be a Window"),
    ],
)
def test_the_same_mistakes_are_refused_from_code(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Config(**settings)


def test_a_watcher_reloads_and_keeps_the_old_values_through_a_broken_edit(write):
    path = write("tuning.lives = 1")
    watcher = ConfigWatcher(path, DEFAULTS)
    assert not watcher.poll()
    write("tuning.lives = 22")
    assert (watcher.poll(), watcher.config.tuning.lives, watcher.poll()) == (True, 22, False)
    write("tuning.lives = 'many'")
    assert (watcher.poll(), watcher.config.tuning.lives) == (True, 22)
    assert "lives: found 'many'" in str(watcher.error)
    path.unlink()
    assert watcher.poll()
    assert "no such file" in str(watcher.error)
    write("")
    assert (watcher.poll(), watcher.error, watcher.config) == (True, None, DEFAULTS)


def test_a_games_schema_has_its_own_names():
    sections = config_schema(DEFAULTS)["properties"]
    assert list(sections["bindings"]["properties"]) == ["left", "high_jump"]
    gravity = sections["tuning"]["properties"]["gravity"]
    assert (gravity["minimum"], gravity["default"]) == (0, 900)
    assert sections["tuning"]["additionalProperties"] is False


def test_the_published_schema_is_current():
    """To renew it: mini-ecs schema > docs/game.schema.json"""
    published = json.loads((Path(__file__).parents[3] / "docs" / "game.schema.json").read_text())

    def outline(schema):  # pydantic's versions differ in how they word the rest
        tables = [schema, *schema["$defs"].values()]
        fields = [item for table in tables for item in table.get("properties", {}).items()]
        return [(n, f.get("description"), f.get("maximum")) for n, f in fields if "$ref" not in f]

    assert outline(published) == outline(config_schema())


@dataclass
class Deep:
    hero: Tuning
    speeds: dict[str, float]


def test_a_file_keeps_all_that_it_does_not_name_at_any_depth(write):
    defaults = Config(tuning=Deep(Tuning(5, 6, Dash(7, 8)), {"bat": 1, "rat": 2}))
    config = load_config(write("tuning = {hero.dash.speed = 70, speeds.bat = 9}"), defaults)
    assert config.tuning == Deep(Tuning(5, 6, Dash(70, 8)), {"bat": 9, "rat": 2})


def test_a_models_alias_is_honoured_and_its_value_kept(write):
    class Model(pydantic.BaseModel):
        lives: int = 1
        top_speed: int = pydantic.Field(default=1, validation_alias="top")

    defaults = Config(tuning=Model(top=7))
    assert load_config(write("tuning.lives = 2"), defaults).tuning.top_speed == 7
    assert load_config(write("tuning.top = 2"), defaults).tuning.top_speed == 2


def test_a_file_keeps_a_phases_condition_and_may_set_real_time(tmp_path):
    def playing(ctx):
        return True

    phases = [Phase(Fixed, hz=60, run_if=playing), Phase(Base, real_time=True), Phase(Late)]
    path = tmp_path / "game.toml"
    path.write_text(
        '[loop]\nphases = [{tag = "fixed", hz = 30}, "base", {tag = "late", real_time = true}]'
    )
    loop = load_config(path, Config(phases=phases)).loop(World(), Fixed())
    loaded = [(phase.hz, phase.run_if, phase.real_time) for phase in loop.phases]
    assert loaded == [(30, playing, False), (None, None, True), (None, None, True)]
    path.write_text('[loop]\nphases = [{tag = "fixed", hz = 30, real_time = true}, "base", "late"]')
    with pytest.raises(FileError, match="cannot run on real time"):
        load_config(path, Config(phases=phases))
