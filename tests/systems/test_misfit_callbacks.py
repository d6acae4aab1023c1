"""Conditions and handlers that could never work are refused as they are added."""

from functools import partial, wraps
from typing import Any, Protocol

import pytest

from mini_ecs import Fixed, InvalidSystemError, Loop, Phase, Systems, World, on_event


@pytest.fixture
def loop():
    loop = Loop(World())
    yield loop
    loop.close()


def idle(ctx): ...


def declared(ctx) -> "None":
    return print(ctx)


def forgetful(ctx, limit=3):
    if ctx.tick > limit:
        return
    bool(ctx.tick)


class Forgetful:
    def __call__(self, ctx):
        bool(ctx.tick)


@pytest.mark.parametrize(
    "condition", [declared, forgetful, partial(forgetful, limit=1), Forgetful()]
)
def test_a_condition_that_returns_nothing_is_refused(loop, condition):
    with pytest.raises(InvalidSystemError, match="returns nothing"):
        Systems[Fixed].add_update(idle, run_if=condition)
    with pytest.raises(InvalidSystemError, match="returns nothing"):
        Phase(Fixed, hz=60, run_if=condition)
    assert loop.scope.batches() == ()


def sometimes(ctx):
    if ctx.tick:
        return True
    return None


@pytest.mark.parametrize("condition", [sometimes, lambda ctx: ctx.tick or None])
def test_a_condition_may_say_no_with_none(loop, condition):
    ticks = []
    Systems[Fixed].add_update(lambda ctx: ticks.append(ctx.tick), run_if=condition)
    with loop:
        loop.step(3)
    assert ticks == [1, 2]


class Hit: ...


class Critical(Hit): ...


class Heal: ...


class HasDamage(Protocol):
    damage: int


def taking(hint, heard):
    def handle(ctx, event: hint):
        heard.append(event)

    return handle


@pytest.mark.parametrize(
    ("kind", "hint"), [(Heal, Hit), (Heal, "Hit"), (Heal, Hit | None), (Hit | Heal, Hit)]
)
def test_a_handler_for_another_event_is_refused(loop, kind, hint):
    with pytest.raises(InvalidSystemError, match=r"takes a Hit.*would be given a Heal"):
        Systems[Fixed].add_update(on_event(kind, taking(hint, [])))
    with pytest.raises(TypeError, match=r"subscribe: .*would be given a Heal"):
        loop.world.subscribe(kind, partial(taking(hint, []), None))


@pytest.mark.parametrize("hint", [Hit, Critical, Hit | Heal, object, Any, HasDamage, "Unknown"])
def test_a_handler_that_may_fit_is_taken(loop, hint):
    heard, event = [], Critical()
    Systems[Fixed].add_update(on_event(Hit, taking(hint, heard)))
    loop.world.emit(event)
    with loop:
        loop.step()
    assert heard == [event]


def test_a_decorator_may_supply_a_handlers_other_arguments(loop):
    heard = []

    def handle(ctx, heal: Heal, hit: Hit):
        heard.append(hit)

    Systems[Fixed].add_update(on_event(Hit, wraps(handle)(lambda c, hit: handle(c, Heal(), hit))))
    loop.world.emit(Hit())
    with loop:
        loop.step()
    assert len(heard) == 1
