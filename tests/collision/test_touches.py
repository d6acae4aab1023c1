from dataclasses import dataclass

import pytest

from mini_ecs import Fixed, Loop, Scope, Systems, World
from mini_ecs.collision import Box, PackedBox, Sensor, Touch, detect_overlaps, on_touch
from mini_ecs.data import SaveFormat


@dataclass
class Player:
    coins: int = 0


@dataclass
class Coin:
    worth: int = 1


def play(world, handle):
    loop = Loop(world)
    Systems[Fixed].add_update(detect_overlaps, on_touch(Player, Coin, handle))
    with loop:
        loop.step(2)


@pytest.mark.parametrize("sensing", [[Player], [Coin], [Player, Coin]])
@pytest.mark.parametrize("order", [(Player, Coin, str), (str, Coin, Player)])
def test_a_touch_is_heard_once_whichever_has_the_sensor(sensing, order):
    world, touches = World(), []
    made = {k: world.spawn(k(), Box(0, 0, 4, 4), *[Sensor()] * (k in sensing)) for k in order}
    play(world, lambda ctx, touch: touches.append(touch))
    assert touches == [Touch(Player(), Coin(), made[Player], made[Coin])]


def test_two_players_do_not_both_get_one_coin():
    def take(ctx, touch):
        touch.first.coins += touch.second.worth
        ctx.world.despawn(touch.second_entity)

    world = World()
    for _ in range(2):
        world.spawn(Player(), Box(0, 0, 4, 4), Sensor())
    world.spawn(Coin(5), Box(0, 0, 4, 4))
    play(world, take)
    assert [player.coins for player in world.query(Player)] == [5, 0]


def test_a_component_in_place_of_its_class_is_refused():
    with pytest.raises(TypeError, match="pass two classes and a function"):
        on_touch(Player(), Coin, print)


def test_a_handler_that_takes_or_gives_a_sensor_hears_no_second_touch():
    def heard(change, *coins):
        world, touches = World(), []
        world.spawn(Player(), Box(0, 0, 4, 4), Sensor())
        world.spawn(Coin(), Box(0, 0, 4, 4), *coins)
        play(world, lambda ctx, touch: (touches.append(touch), change(world, touch)))
        return len(touches)

    assert heard(lambda world, touch: world.discard(touch.first_entity, Sensor), Sensor()) == 1
    assert heard(lambda world, touch: world.replace(touch.second_entity, Sensor())) == 1


@pytest.mark.parametrize("kind", [Box, PackedBox])
def test_a_forgotten_sensor_is_reported_once_both_kinds_are_there(kind):
    loop = Loop(World())
    loop.world.spawn(Player(), kind(0, 0, 4, 4))
    loop.world.spawn("a sensor of another kind", Box(0, 0, 4, 4), Sensor())
    Systems[Fixed].add_update(on_touch(Player, Coin, print))
    with loop:
        loop.step(2)
        loop.world.spawn(Coin(), kind(50, 0, 4, 4))
        loop.restore(loop.snapshot())
        with pytest.warns(RuntimeWarning, match="no Player and no Coin has a Sensor") as heard:
            loop.step(3)
    assert len(heard) == 1


@pytest.mark.filterwarnings("error")
def test_a_removed_sensor_switches_touches_off_even_in_a_save(tmp_path):
    saves, touches = SaveFormat({"player": Player, "coin": Coin, "box": Box, "sensor": Sensor}), []

    def game():
        with Scope():
            loop = Loop(World())
            Systems[Fixed].add_update(on_touch(Player, Coin, lambda *_: touches.append(1)))
        return loop

    with game() as loop:
        player = loop.world.spawn(Player(), Box(0, 0, 4, 4), Sensor())
        loop.step()
        loop.world.remove(player, Sensor)
        loop.world.spawn(Coin(), Box(0, 0, 4, 4))
        loop.step(2)
        saves.save(loop, tmp_path / "save.json")
    with game() as loop:
        saves.load(loop, tmp_path / "save.json")
        with pytest.warns(RuntimeWarning, match="has a Sensor"):  # This loop has seen none.
            loop.step(2)
        assert touches == []
        loop.world.add(player, Sensor())
        loop.step(2)
        assert touches == [1]
