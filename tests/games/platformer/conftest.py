"""Small levels from text, played through the real level loader and the real schedule."""

import pytest

from mini_ecs.collision import Box
from mini_platformer import GAME
from mini_platformer.files import ASSETS
from mini_platformer.physics import Body, feet
from mini_platformer.player import Player
from mini_platformer.progress import Progress
from mini_platformer.tuning import Tuning
from tests.games.platformer.maps import write_map


class Fox:
    """The player in a small level. A tile is 16 pixels, and `x` and `y` are where its feet are."""

    def __init__(self, ecs, session):
        self.ecs, self.world, self.session = ecs, ecs.world, session
        self.entity = self.world.unique_entity(Player)
        self.run(2)  # settles on the ground

    x = property(lambda self: feet(self.box)[0])
    y = property(lambda self: feet(self.box)[1])
    box = property(lambda self: self.world.get(self.entity, Box))
    body = property(lambda self: self.world.get(self.entity, Body))
    progress = property(lambda self: self.world.unique(Progress))

    def run(self, ticks, *held):
        self.ecs.run(ticks=ticks, input={0: held} if ticks else None)

    def until(self, condition, *held):
        """Hold these actions until the condition is true, and return the ticks that took."""
        for tick in range(1, 600):
            self.run(1, *held)
            if condition():
                return tick
        pytest.fail("it never happened")

    def trace(self, ticks, read, *held):
        values = []
        for _ in range(ticks):
            self.run(1, *held)
            values.append(read())
        return values


@pytest.fixture
def fox_in(ecs, tmp_path):
    def fox_in(*rows, properties="", tileset=None, **tuning):
        tileset = tileset or ASSETS.path("tiles/snow.tsx")
        path = write_map(tmp_path / "level.tmx", rows, tileset, properties)
        return Fox(ecs, ecs.load(GAME, level=path, tuning=Tuning(**tuning)))

    return fox_in


@pytest.fixture(autouse=True)
def _players_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
