"""What a save does with components that are only for show, and with decorations."""

from dataclasses import dataclass

import pytest

from mini_ecs import Visual, World
from mini_ecs.data import FileError, SaveFormat
from mini_ecs.data._internal import register_visual
from mini_ecs.data._visuals import _FORMS
from tests.data.parts import Boss, Health, Picture

IMAGES = {"fox": object()}


@dataclass
class Glow(Visual):
    strength: int = 1


@dataclass
class Icon(Visual):
    image: object


def name_of(icon):
    return next((name for name, image in IMAGES.items() if image is icon.image), None)


def icon_named(name):
    if name not in IMAGES:
        raise ValueError(f"there is no image {name!r}")
    return Icon(IMAGES[name])


@pytest.fixture
def path(tmp_path):
    register_visual("icon", Icon, name_of, icon_named)
    yield tmp_path / "save.json"
    _FORMS.pop(Icon, None)


def reloaded(saves, path):
    world = World()
    world.spawn(Glow(5), Icon(IMAGES["fox"]))
    world.spawn(Icon(object()))
    saves.save(world, path)
    saves.load(later := World(), path)
    return list(later.query(Glow)), list(later.query(Icon))


def test_a_visual_is_kept_if_it_is_listed_or_has_a_form_and_is_otherwise_left_out(path):
    fox = Icon(IMAGES["fox"])
    assert reloaded(SaveFormat({}), path) == ([], [fox])
    assert reloaded(SaveFormat({"glow": Glow, "mine": Icon}), path) == ([Glow(5)], [fox])
    assert reloaded(SaveFormat({}, skip=[Icon, Glow]), path) == ([], [])


def test_a_program_that_draws_nothing_loads_the_rest(path):
    reloaded(SaveFormat({}), path)
    del _FORMS[Icon]
    SaveFormat({}).load(world := World(), path)
    assert (len(world), world.has(1, Icon)) == (2, False)


def test_a_visual_that_cannot_be_loaded_is_named(path):
    reloaded(SaveFormat({}), path)
    path.write_text(path.read_text().replace("fox", "cat"))
    with pytest.raises(FileError, match=r"entity 1, component \$icon: there is no image 'cat'"):
        SaveFormat({}).load(World(), path)


@pytest.mark.parametrize("extra", [Health, Glow, Picture])
def test_a_removed_decoration_stays_removed(path, extra):
    world, saves = World(), SaveFormat({"boss": Boss, "health": Health}, skip=[Picture])
    world.decorate(Boss, extra, lambda boss: extra(1))
    kept, removed = world.spawn(Boss()), world.spawn(Boss())
    world.remove(removed, extra)
    saves.save(world, path)
    saves.load(world, path)
    assert (world.has(kept, extra), world.has(removed, extra)) == (True, False)
