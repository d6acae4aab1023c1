"""What a save does with components that are only for show, and with decorations."""

from dataclasses import dataclass

import pytest

from mini_ecs import Visual, World
from mini_ecs.data import SaveFormat
from tests.data.parts import Boss, Health, Picture


@dataclass
class Glow(Visual):
    strength: int = 1


@pytest.fixture
def path(tmp_path):
    return tmp_path / "save.json"


@pytest.mark.parametrize(("listed", "loaded"), [({}, []), ({"glow": Glow}, [Glow(5)])])
def test_a_games_own_visual_is_kept_only_if_it_is_listed(path, listed, loaded):
    world, saves = World(), SaveFormat(listed)
    world.spawn(Glow(5))
    saves.save(world, path)
    saves.load(later := World(), path)
    assert list(later.query(Glow)) == loaded


def test_a_visual_of_the_library_that_this_program_lacks_is_passed_over(path):
    world = World()
    world.spawn(Glow(5))
    SaveFormat({"glow": Glow}).save(world, path)
    path.write_text(path.read_text().replace("glow", "$hologram"))
    SaveFormat({}).load(world, path)
    assert world.components(1) == ()


def test_a_visual_that_cannot_be_read_does_not_fail_the_load(path):
    world, saves = World(), SaveFormat({"glow": Glow, "boss": Boss})
    world.spawn(Glow(5), Boss())
    saves.save(world, path)
    path.write_text(path.read_text().replace("strength", "power"))
    with pytest.warns(UserWarning, match="component glow: unknown key 'power'"):
        saves.load(world, path)
    assert (world.has(1, Boss), world.has(1, Glow)) == (True, False)


@pytest.mark.parametrize("extra", [Health, Glow, Picture])
def test_a_removed_decoration_stays_removed(path, extra):
    world, saves = World(), SaveFormat({"boss": Boss, "health": Health}, skip=[Picture])
    world.decorate(Boss, extra, lambda boss: extra(1))
    kept, removed = world.spawn(Boss()), world.spawn(Boss())
    world.remove(removed, extra)
    saves.save(world, path)
    saves.load(world, path)
    assert (world.has(kept, extra), world.has(removed, extra)) == (True, False)
