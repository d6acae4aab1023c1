"""A save that 0.2.0 or 0.3.0 wrote opens whole."""

from collections import Counter

import pytest

from mini_ecs import Scope
from mini_ecs.motion import Lifetime, Position
from mini_ecs.pygame import Animation, Sprite
from tests.data.saves.market import (
    ASSETS,
    FIXTURES,
    SAVES,
    Customer,
    Gem,
    Market,
    Serving,
    Shadow,
    Stall,
    Ware,
)


@pytest.fixture(params=["market_v2.json", "market_v3.json"])
def market(request):
    market = Market()
    with market.loop:
        SAVES.load(market.loop, FIXTURES / request.param)
        yield market


def test_the_entities_come_back(market):
    world = market.loop.world
    assert world.get(1, Stall) == Stall([Ware(), Gem(9.5)], Serving(6))
    assert (world.owned(1), market.loop.ticks) == ((5, 6), 24)
    assert world.get(5, Lifetime).seconds == pytest.approx(0.21 - 7 / 60)
    assert (world.has(1, Shadow), world.has(2, Shadow)) == (False, True)


def test_the_sprites_come_back(market):
    world, frames = market.loop.world, ASSETS.frames("coin.png", (2, 2))
    assert world.get(1, Sprite) == Sprite(ASSETS.image("coin.png"))
    assert world.get(2, Sprite) == Sprite(frames[1], layer=3, flip_x=True, tint=(1, 2, 3))
    animation = world.get(2, Animation)
    assert (animation.clip.frames, animation.clip.fps, animation.time) == (tuple(frames), 4, 0.3)


def test_the_fields_of_systems_come_back(market):
    trader = market.trader
    assert (list(trader.recent), trader.recent.maxlen) == ([11, 17, 23], 3)
    assert (type(trader.sales), trader.sales) == (Counter, {"Gem": 3, "Ware": 1})
    assert (trader.visits, trader.visits[9]) == ({1: [3, 5], 0: [4, 6], 9: []}, [])
    assert (trader.abacus.beads, trader.last_customer, trader.mode) == (28, 6, trader.busy)
    assert (trader.ledger.takings.coins, market.sweeping.enabled) == (3, False)


def test_shared_objects_are_one_again(market):
    world, trader = market.loop.world, market.trader
    assert trader.ledger is market.clerk.ledger
    assert trader.favourite is world.get(6, Customer)
    assert trader.favourite.wants is world.get(1, Stall).wares[1]
    assert all(each.purse is trader.ledger.takings for each in world.query(Customer))


def test_what_was_waiting_arrives_as_in_a_run_that_never_stopped(market):
    def outcome(game):
        return (
            game.trader.ledger,
            game.trader.abacus.beads,
            game.clerk.hours,
            game.loop.world.get(1, Position).x,
            game.loop.checksum(),
        )

    market.run(51)
    with Scope():
        unbroken = Market()
        with unbroken.loop:
            unbroken.open()
            unbroken.run(75)
            assert outcome(market) == outcome(unbroken)
    assert market.clerk.hours == [5, 11, 17, 23, 29, 35, 41, 47]
    assert (market.trader.abacus.beads, market.trader.ledger.takings.coins) == (84, 12)
