"""mini_ecs, with ordinary components."""

import pygame

from benchmarks.common import (
    DT,
    LOOKUPS,
    PASSES,
    SCREEN,
    SYSTEMS,
    TAGS,
    UPDATES,
    Case,
    Flag,
    Position,
    Velocity,
    churn_plan,
    churn_tags,
    empty_system,
    shuffled,
    sprite_starts,
)
from mini_ecs import Base, Entity, Fixed, Late, Loop, Phase, Scope, Systems, World
from mini_ecs import pygame as drawing


def _world(size, extras=lambda number: ()):
    world = World()
    ids = [world.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0), *extras(n)) for n in range(size)]
    list(world.query(Position, Velocity))
    return world, ids


def _total(world):
    return lambda: (len(world), sum(at.x + at.y for at in world.query(Position)))


def _moving(world, passes):
    def run():
        for _ in range(passes):
            for at, speed in world.query(Position, Velocity):
                at.x += speed.x * DT
                at.y += speed.y * DT

    return Case(run, _total(world))


def move(size):
    return _moving(_world(size)[0], PASSES)


def move_shapes(size):
    return _moving(_world(size, lambda number: [TAGS[number % 26]()])[0], PASSES)


def five_rows(size):
    world, _ = _world(5)
    for _ in range(size):
        world.spawn(Flag())
    return _moving(world, LOOKUPS)


def spawn(size):
    world, _ = _world(0)

    def run():
        for _ in range(size):
            world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0))

    return Case(run, _total(world))


def spawn_despawn(size):
    world, _ = _world(0)

    def run():
        for entity in [world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0)) for _ in range(size)]:
            world.despawn(entity)

    return Case(run, _total(world))


def add_remove(size):
    world, ids = _world(size)

    def run():
        for entity in ids:
            world.add(entity, Flag())
        for entity in ids[1:]:
            world.remove(entity, Flag)

    return Case(run, lambda: len(world.query(Flag)))


def get(size):
    world, ids = _world(size)
    order, found = shuffled(ids), []

    def run():
        total = 0.0
        for entity in order:
            total += world.get(entity, Velocity).y
        found.append(total)

    return Case(run, found.pop)


def churn(size):
    def tags(number):
        return [TAGS[tag]() for tag in churn_tags(number)]

    (world, ids), plan = _world(size, tags), churn_plan(size)
    for tag in TAGS[:10]:
        list(world.query(Position, Velocity).having(tag))

    def run():
        for step, changes in enumerate(plan):
            for at, speed in world.query(Position, Velocity).having(TAGS[step % 10]):
                at.x += speed.x * DT
                at.y += speed.y * DT
            for victim, toggled, on in changes:
                world.despawn(ids[victim])
                ids[victim] = world.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0), *tags(victim))
                if on:
                    world.add(ids[toggled], Flag())
                else:
                    world.remove(ids[toggled], Flag)

    return Case(run, lambda: (_total(world)(), len(world.query(Flag))))


def _dispatching(batches):
    with Scope() as scope:
        Systems[Base].create()
        for batch in batches:
            Systems[Base].add_update(*batch)
        Systems[Base].initialize()

    def run():
        with scope:
            for _ in range(UPDATES):
                Systems[Base].update(DT)

    return Case(run, lambda: sum(len(batch.names) for batch in scope.batches()))


def dispatch(size):
    return _dispatching([[empty_system("update")() for _ in range(SYSTEMS)]])


def dispatch_unbatched(size):
    return _dispatching([[empty_system("update")()] for _ in range(SYSTEMS)])


def despawn_oldest(size):
    world, ids = _world(size)

    def run():
        for entity in ids:
            world.despawn(entity)
        list(world.query(Position, Velocity))

    return Case(run, _total(world))


def first_after_change(size):
    world, _ = _world(size)
    query = world.query(Entity, Position)

    def run():
        for _ in range(size):
            world.despawn(query.first()[0])
            world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0))

    return Case(run, _total(world))


def sprites(size):
    world, screen, image = World(), pygame.Surface(SCREEN), pygame.Surface((16, 16))
    image.fill("gold")
    for x, y, vx, vy in sprite_starts(size):
        world.spawn(drawing.Position(float(x), float(y)), Velocity(vx, vy), drawing.Sprite(image))

    def move_sprites(ctx):
        dt = ctx.dt
        for at, speed in ctx.world.query(drawing.Position, Velocity):
            at.x += speed.x * dt
            at.y += speed.y * dt

    def draw(ctx):
        screen.fill("black")
        drawing.draw_sprites(ctx.world, screen, alpha=ctx.alpha)

    with Scope():
        loop = Loop(world, [Phase(Fixed, 64), Phase(Late)])
        Systems[Fixed].add_update(drawing.remember_positions, move_sprites)
        Systems[Late].add_update(draw)
    loop.start()
    loop.advance(0.5 / 64)  # so that every frame is drawn half-way between two steps

    def run():
        for _ in range(PASSES):
            loop.advance(1 / 64)

    return Case(run, lambda: hash(pygame.image.tobytes(screen, "RGB")))
