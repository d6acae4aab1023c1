from dataclasses import dataclass
from enum import Enum

import pytest

from mini_ecs import Base, Fixed, Phase, World
from mini_ecs.data import Config, FileError, config_schema, load_config

P1, P2 = Enum("P1", "LEFT FIRE"), Enum("P2", "LEFT")
TWO_PLAYERS = Config(bindings={P1.LEFT: "a", P1.FIRE: "f", P2.LEFT: "left"})


@dataclass
class Motion(Fixed):
    gravity: float = 0


class Weather(Fixed):
    pass


def phases(write, defaults, *names):
    entries = ", ".join(f"{{tag = '{name}', hz = {10 * n}}}" for n, name in enumerate(names, 1))
    return load_config(write(f"loop.phases = [{entries}]"), Config(phases=defaults)).phases


def test_an_instance_takes_the_place_and_the_rate_of_its_phase(write):
    config = load_config(write("loop.phases = [{tag='fixed', hz=5}, 'base', 'late']"), Config())
    assert config.loop(World(), Motion(9)).phases[:2] == (Phase(Motion(9), 5), Phase(Base))


def test_a_file_that_names_fixed_fits_a_subtag_and_keeps_its_instance(write):
    assert phases(write, [Phase(Motion(9), 60)], "fixed") == (Phase(Motion(9), 10),)


def test_a_file_that_names_a_subtag_fits_fixed(write):
    assert phases(write, [Phase(Fixed, 60)], "motion") == (Phase(Fixed, 10),)


def test_a_base_name_stands_for_the_one_subtag_that_is_not_named(write):
    both = [Phase(Motion, 60), Phase(Weather, 1)]
    assert phases(write, both, "weather", "fixed") == (Phase(Weather, 10), Phase(Motion, 20))
    with pytest.raises(FileError, match="unknown phase 'fixed'"):
        phases(write, both, "fixed")


def test_actions_that_share_a_name_go_by_their_enum(write):
    config = load_config(write("bindings = {p1_left = 'q', fire = 'e'}"), TWO_PLAYERS)
    assert config.bindings == {P1.LEFT: ("q",), P1.FIRE: ("e",), P2.LEFT: ("left",)}
    names = config_schema(TWO_PLAYERS)["properties"]["bindings"]["properties"]
    assert list(names) == ["p1_left", "fire", "p2_left"]


def test_a_shared_name_alone_means_the_last_enum_and_warns(write):
    with pytest.warns(UserWarning, match="taken as p2_left"):
        assert load_config(write("bindings.left = 'q'"), TWO_PLAYERS).bindings[P2.LEFT] == ("q",)
