"""Mistakes. Every type checker must refuse exactly the lines marked `# error`."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from mini_ecs import (
    F32,
    Base,
    Changes,
    Context,
    Entity,
    Fixed,
    Late,
    Loop,
    Packed,
    Phase,
    ReadOnly,
    Script,
    Systems,
    Visual,
    World,
    on_event,
    reactive,
    systems_for,
)


@dataclass
class Health:
    points: int


class Hit: ...


class Spark(Packed):
    x: F32


class Mover(NamedTuple):
    health: Health


class Action(Enum):
    JUMP = auto()


class Physics(Fixed): ...


class Drawing(Systems[Late]): ...


class Gravity:
    def update(self, ctx: Context[Fixed]) -> None: ...


class Misspelt:
    def updte(self, ctx: Context[Fixed]) -> None: ...


class Forgetful:
    def update(self) -> None: ...


class Waiting:
    async def update(self, ctx: Context[Fixed]) -> None: ...


class Setup:
    def init(self, ctx: Context[Fixed]) -> None: ...


def move(ctx: Context[Fixed]) -> None: ...
def collide(ctx: Context[Physics]) -> None: ...
def move_by(ctx: Context[Fixed], dt: float) -> None: ...
def drawing(ctx: Context[Late]) -> bool:
    return True


def systems() -> None:
    Systems[Late].add_update(Gravity())  # error: a Fixed system in Late
    Systems[Late].add_update(move)  # error: the same, as a function
    Drawing.add_update(Gravity())  # error: the same, through an alias
    systems_for(Late).add_update(move)  # error: the same, through a variable
    Systems[Fixed].add_update(collide)  # error: a subtag's system in its parent
    Systems[Fixed].add_update(Gravity)  # error: a class for an instance
    Systems[Fixed].add_update(Misspelt())  # error: a misspelt update
    Systems[Fixed].add_update(Forgetful())  # error: no context
    Systems[Fixed].add_update(Waiting())  # error: an async update
    Systems[Fixed].add_update(move_by)  # error: one argument too many
    Systems[Fixed].add_update(Setup())  # error: no update
    Systems[Fixed].add_update([move])  # error: a list
    Systems[Fixed].add_update(move, run_if=drawing)  # error: a condition for another tag
    Systems[Fixed].add_update(move, order="last")  # error: order is a number
    Systems[Fixed].add_call_once(Gravity())  # error: it would never be updated
    Systems[Late].add_call_once(Setup())  # error: an init for another tag
    Systems[Health].create()  # error: not a tag
    Loop(World(), [Fixed])  # error: a tag for a phase
    Phase(Health(1), hz=60)  # error: neither a tag nor an instance of one
    Systems[Late].add_update(draw, after=move)  # error: ordered against another tag's system
    Systems[Fixed].add_update(move, after="collide")  # error: a name for a system
    Systems[Fixed].add_update(move, before=[Gravity])  # error: a class for an instance


@dataclass
class Rules(Fixed):
    gravity: float


@dataclass
class Screen(Late):
    width: int


def draw(ctx: Context[Late]) -> None: ...


def static_data(ctx: Context[Rules], plain: Context[Fixed]) -> None:
    print(ctx.static.width)  # error: another phase's field
    print(plain.static.gravity)  # error: a field of a subtag
    print(ctx.static.gravity.upper())  # error: a field has its declared type
    ctx.static = Rules(1)  # error: read-only
    Phase(Rules(), hz=60)  # error: a field left out
    Phase(Rules("down"), hz=60)  # error: a field of the wrong type
    Systems[Rules].create(World(), Screen(320))  # error: another tag's instance


def silent(ctx: Context[Fixed]) -> None: ...


def phases(world: World) -> None:
    Phase(Rules, hz=60)  # error: the class, where its data is needed
    Loop(world, [Phase(Screen)])  # error: the same, in a loop
    Systems[Rules].create(world, Rules)  # error: the same, by hand
    Systems[Fixed].add_update(move, run_if=silent)  # error: a condition that returns nothing
    Phase(Fixed, hz=60, run_if=silent)  # error: the same, for a phase
    Phase(Fixed(), hz=60, run_if=lambda ctx: None)  # error: the same, as a lambda


class Show(Late, ReadOnly): ...


class Glow(Visual): ...


def show(ctx: Context[Show], entity: Entity) -> None:
    ctx.world.spawn(Glow())  # error: even this takes an id, which is state
    ctx.world.clone(entity)  # error: so does this
    ctx.world.despawn(entity)  # error: despawning
    ctx.world.disable(entity)  # error: disabling
    ctx.world.add(entity, Health(1))  # error: adding state
    ctx.world.replace(entity, Health(1))  # error: replacing it
    ctx.world.remove(entity, Health)  # error: removing it
    ctx.world.discard(entity, Health)  # error: discarding it
    ctx.world = World()  # error: read-only
    Systems[Show].add_update(lambda each: each.world.clear())  # error: in a lambda too


def context(ctx: Context[Fixed]) -> None:
    ctx.dt = 1.0  # error: read-only
    ctx.input.pressed("jump")  # error: a string for an action
    ctx.data(Health).pionts += 1  # error: a misspelt field
    ctx.start(fade)  # error: a function for a coroutine


def world_and_queries(world: World, entity: Entity) -> None:
    world.get(7, Health)  # error: a number for an entity
    world.get(Health, entity)  # error: swapped
    world.get(entity, Health(1))  # error: an instance for a class
    world.try_get(entity, Health).points += 1  # error: it may be missing
    world.unique(Health)  # error: not unique
    for _a, _b in world.query(Entity, Health, Hit):  # error: a wrong unpacking
        pass
    for _a, _b in world.query(Health):  # error: one term yields bare values
        pass
    for health, _ in world.query(Hit, Health):
        health.points += 1  # error: unpacked in the wrong order
    for _, maybe in world.query(Hit, Health | None):
        maybe.points += 1  # error: an optional term may be None
    for mover in world.view(Mover):
        print(mover.helth)  # error: a misspelt field of a view
    world.query(Health).first().points += 1  # error: there may be no match
    world.query()  # error: no terms


def react(ctx: Context[Base], changes: Changes[Hit]) -> None: ...
def hear(ctx: Context[Base], event: Hit) -> None: ...
def note(hit: Hit) -> None: ...


def reacting(world: World) -> None:
    reactive(world.query(Health), react)  # error: the row differs from the query's
    Systems[Fixed].add_update(reactive(world.query(Hit), react))  # error: reacts in another tag
    on_event(Health, hear)  # error: a handler for the wrong event
    world.subscribe(Health, note)  # error: the same, subscribed
    world.query(Health).on_exit(note)  # error: a handler for the wrong row
    world.query(Hit).on_change(note)  # error: it gets two rows
    world.query(Entity).index(Health, lambda health: health.points)["full"]  # error: the wrong key


async def fade(ctx: Context[Fixed]) -> None:
    ctx.wait(0.5)  # error: a forgotten await
    ctx.until(lambda: True)  # error: a forgotten await
    (await ctx.event(Hit)).points += 1  # error: the event has no such field


def packed(world: World) -> None:
    Spark(x="far")  # error: text in a number field
    Spark()  # error: a field with no default
    for chunk in world.query(Spark).chunks():
        chunk["x"]  # error: a string for a field
        chunk.despawn(chunk[Spark.x])  # error: numbers for a mask


def charge(ctx: Context[Fixed], price: int) -> bool:
    return price > 0


async def sell(s: Script, price: int) -> None:
    s.world.spawn()  # error: a script has no world
    await s.do(charge, "ten")  # error: the wrong argument for the action
    await s.until(charge)  # error: an argument is missing
    s.wait(0.5)  # error: a forgotten await
    (await s.event(Hit)).points += 1  # error: the event has no such field


def open_shop(ctx: Context[Fixed]) -> None:
    ctx.play(sell, "ten")  # error: the wrong argument for the script (ty misses it)
    ctx.play(charge, 10)  # error: not a script
