"""Right uses. Both type checkers must accept every line, and infer exactly these types."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol, assert_type

import numpy as np
import pygame
from numpy.typing import NDArray

from mini_ecs import (
    F32,
    STOP,
    U8,
    Base,
    Batch,
    Changes,
    Chunk,
    Context,
    Entity,
    Fixed,
    Index,
    Late,
    Loop,
    Packed,
    Phase,
    Query,
    ReadOnly,
    Script,
    Systems,
    SystemsType,
    Task,
    Unique,
    Visual,
    World,
    default,
    on_event,
    reactive,
    systems_for,
)
from mini_ecs.data import Config, ConfigWatcher, Prefab, load_config
from mini_ecs.pygame import Camera, draw_sprites, drawn_position


class A: ...


class B: ...


class C: ...


class D: ...


class E: ...


class F: ...


class G: ...


@dataclass
class Score(Unique):
    points: int


class Spark(Packed):
    x: F32
    heat: U8 = default(3)


class Pair(NamedTuple):
    entity: Entity
    a: A
    b: B | None


class Action(Enum):
    JUMP = auto()


class Speaker(Protocol):
    def play(self) -> None: ...


class Physics(Fixed): ...


class Network(SystemsType): ...


class Simulation(Systems[Fixed]): ...


@dataclass(slots=True)
class Gravity:
    def update(self, ctx: Context[Fixed]) -> None: ...


class Setup:
    def init(self, ctx: Context[Late]) -> None: ...


class Teardown:
    def destroy(self, context: Context) -> None: ...


def anywhere(ctx: Context) -> None: ...


def systems() -> None:
    assert_type(Systems[Fixed].add_update(Gravity(), anywhere, order=1, every=0.5), Batch)
    Simulation.add_update(Gravity(), run_if=lambda ctx: ctx.input.held(Action.JUMP))
    Systems[Physics].add_update(Gravity())
    Systems[Network].add_update(anywhere)
    Systems[Late].add_call_once(Setup(), Teardown())
    systems_for(Fixed).add_update(Gravity())
    Loop(World(), [Phase(Network, hz=20), Phase(Base)])


def static_data(ctx: Context[Late], speaker: Speaker) -> None:
    Systems[Late].set_data(speaker, key=Speaker)
    assert_type(ctx.data(Speaker), Speaker)
    assert_type(ctx.data(list[int]), list[int])
    assert_type(Systems[Late].data(A), A)


def components(world: World) -> None:
    entity = assert_type(world.spawn(A(), B()), Entity)
    assert_type(world.get(entity, A), A)
    assert_type(world.try_get(entity, A), A | None)
    assert_type(world.remove(entity, A), A)
    assert_type(world.discard(entity, A), A | None)
    assert_type(world.unique(Score), Score)
    assert_type(world.try_unique(Score), Score | None)
    assert_type(world.component_types(A), tuple[type[A], ...])
    world.decorate(A, B, lambda a: B())
    assert_type(Prefab(A()).get(A), A)


def queries(world: World) -> None:
    assert_type(world.query(A), Query[A])
    assert_type(world.query(Entity, A), Query[tuple[Entity, A]])
    assert_type(world.query(A, B | None, C), Query[tuple[A, B | None, C]])
    assert_type(world.query(A, B, C, D), Query[tuple[A, B, C, D]])
    assert_type(world.query(A, B, C, D, E), Query[tuple[A, B, C, D, E]])
    assert_type(world.query(A, B, C, D, E, F), Query[tuple[A, B, C, D, E, F]])
    assert_type(world.query(A, B, C, D, E, F, G), Query[tuple[A, B, C, D, E, F, G]])
    assert_type(world.query(Entity, A, B, C, D, E, F, G), Query[tuple[Entity, A, B, C, D, E, F, G]])
    narrowed = world.query(A, B).having(C).without(D).any_of(E, F)
    assert_type(iter(narrowed), Iterator[tuple[A, B]])
    assert_type(narrowed.first(), tuple[A, B] | None)
    assert_type(narrowed.single(), tuple[A, B])
    for pair in world.view(Pair):
        assert_type(pair.b, B | None)


def react(ctx: Context[Base], changes: Changes[tuple[Entity, A]]) -> None:
    assert_type(changes.exited, Sequence[tuple[Entity, A]])


def react_to_two(ctx: Context[Base], first: Changes[A], second: Changes[B]) -> None: ...
def hear(ctx: Context[Base], event: A | B) -> None: ...


def reacting(world: World) -> None:
    Systems[Base].add_update(
        reactive(world.query(Entity, A), react),
        reactive((world.query(A), world.query(B)), react_to_two),
        on_event(A | B, hear),
    )
    world.query(A).on_enter(lambda row: assert_type(row, A))
    world.query(A).on_change(lambda old, new: assert_type((old, new), tuple[A, A]))
    assert_type(world.query(A).collect().drain(), Changes[A])
    assert_type(world.query(Entity).index(Score, lambda score: score.points), Index[int])
    assert_type(list(world.reader(A | B)), list[A | B])
    world.subscribe(A, lambda event: STOP)


async def count(ctx: Context) -> int:
    await ctx.wait(0.5)
    await ctx.until(lambda: ctx.tick > 3)
    assert_type(await ctx.event(A), A)
    assert_type(await ctx.after(1, lambda: str(ctx.tick)), str)
    return assert_type(await assert_type(ctx.start(count(ctx)), Task[int]), int)


def packed(world: World) -> None:
    spark = Spark(x=1.5)
    assert_type(spark.x, float)
    assert_type(spark.heat, int)
    spark.x = 2
    assert_type(world.spawn_many(9, spark), Chunk)
    for chunk in world.query(Spark).chunks():
        assert_type(chunk[Spark.x], NDArray[np.float32])
        assert_type(chunk[Spark.heat], NDArray[np.uint8])
        chunk[Spark.x] += 1
        chunk.despawn(chunk[Spark.x] > 9)


def configs() -> None:
    keys = {Action.JUMP: ["space"]}
    defaults = Config(bindings=keys, tuning=Score(1))
    assert_type(load_config("game.toml", defaults).tuning, Score)
    assert_type(ConfigWatcher("game.toml", defaults).config, Config[Score])
    assert_type(Config().tuning, None)


@dataclass
class Rules(Fixed):
    gravity: float


def any_fixed(ctx: Context[Fixed]) -> None: ...


def tag_fields(ctx: Context[Rules]) -> None:
    assert_type(ctx.static, Rules)
    assert_type(ctx.static.gravity, float)
    Loop(World(), [Phase(Rules(900), hz=60)])
    Systems[Rules].create(World(), Rules(900))
    batch = Systems[Rules].add_update(any_fixed, before=tag_fields)
    Systems[Rules].add_update(tag_fields, after=[batch, any_fixed])


def has_some(ctx: Context) -> Query[A]:
    return ctx.world.query(A)


def phases(tag: type[SystemsType]) -> None:
    Loop(World(), [Phase(Fixed, hz=60, run_if=has_some), Phase(Show), Phase(tag)])
    Phase(Rules(900), hz=60, run_if=lambda ctx: ctx.static.gravity > 0)
    Phase(Rules, hz=60, static=Rules(900))
    Config(phases=[Phase(Rules, hz=60, static=None)])
    Systems[Fixed].add_update(any_fixed, run_if=lambda ctx: ctx.tick % 2)
    Systems[Fixed].add_update(any_fixed, run_if=lambda ctx: np.zeros(2).any())


class Show(Late, ReadOnly): ...


class Glow(Visual): ...


def size(world: World) -> int:
    return len(world)


def any_late(ctx: Context[Late]) -> None:
    assert_type(ctx.world, World)


def show(ctx: Context[Show], entity: Entity, screen: pygame.Surface, camera: Camera) -> None:
    ctx.world.add(entity, Glow())
    assert_type(ctx.world.remove(entity, Glow), Glow)
    assert_type(ctx.world.query(A), Query[A])
    ctx.effects.spawn(A())
    size(ctx.world)
    draw_sprites(ctx, screen, camera=camera)
    draw_sprites(ctx.world, screen)
    drawn_position(ctx, entity)
    Systems[Show].add_update(any_late)


def charge(ctx: Context[Fixed], price: int) -> bool:
    return price > 0


async def sell(s: Script, price: int) -> None:
    assert_type(await s.do(charge, price), bool)
    assert_type(await s.event(int), int)
    await s.until(charge, price=1)


def open_shop(ctx: Context[Fixed], keeper: Entity) -> None:
    assert_type(ctx.play(sell, 10, owner=keeper), Entity)
