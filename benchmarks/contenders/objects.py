"""mini_ecs, with ordinary components."""

from collections import deque

import pygame

from benchmarks.common import (
    CHURN_FRAMES,
    DT,
    LOOKUPS,
    PASSES,
    SCREEN,
    SYSTEMS,
    TAGS,
    UPDATES,
    WEIGHTS,
    Case,
    Flag,
    Position,
    Velocity,
    churn_plan,
    churn_tags,
    empty_system,
    fates,
    read,
    returning,
    scattered_weights,
    shuffled,
    sprite_starts,
)
from mini_ecs import Base, Entity, Fixed, Late, Loop, Phase, Scope, Systems, World, motion
from mini_ecs.pygame import Sprite, draw_sprites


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
        read(world.query(Position, Velocity))

    return Case(run, _total(world))


def spawn_despawn(size):
    world, _ = _world(0)

    def run():
        for entity in [world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0)) for _ in range(size)]:
            world.despawn(entity)
        read(world.query(Position, Velocity))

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


def despawn_in_loop(size, chosen=None):
    world, _ = _world(0)
    read(world.query(Entity, Position))
    chosen = chosen or [1.0] * size

    def run():
        for x in chosen:
            world.spawn(Position(x, 0.0), Velocity(1.0, 2.0))
        for entity, at in world.query(Entity, Position):
            if at.x:
                world.despawn(entity)
        return read(world.query(Entity, Position), world.query(Position, Velocity))

    return returning(run)


def despawn_half_in_loop(size):
    return despawn_in_loop(size, fates(size))


def _flagging(world, unflagged):
    flagged = world.query(Entity, Flag)
    read(unflagged, flagged)

    def run():
        for entity, _ in unflagged:
            world.add(entity, Flag())
        for entity, _ in flagged:
            world.remove(entity, Flag)
        return read(unflagged, flagged)

    return returning(run)


def add_remove_in_loops(size):
    world, _ = _world(size)
    return _flagging(world, world.query(Entity, Position))


def flag_in_loops(size):
    world, _ = _world(size)
    return _flagging(world, world.query(Entity, Position).without(Flag))


def add_remove_queried(size):
    world, ids = _world(size)
    queries = world.query(Position, Flag), world.query(Velocity, Flag)
    read(*queries)

    def run():
        for entity in ids:
            world.add(entity, Flag())
        for entity in ids[1:]:
            world.remove(entity, Flag)
        return read(*queries)

    return returning(run)


def replace_in_loop(size):
    world, _ = _world(size)
    read(world.query(Entity, Position))

    def run():
        for entity, at in world.query(Entity, Position):
            world.replace(entity, Position(at.x + 1.0, at.y))
        read(world.query(Entity, Position), world.query(Position, Velocity))

    return Case(run, _total(world))


def five_queries(size):
    world, _ = _world(0)
    terms = (Position,), (Velocity,), (Position, Velocity), (Position, Flag), (Velocity, Flag)
    queries = [world.query(*each) for each in terms]
    read(*queries)

    def run():
        ids = [world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0), Flag()) for _ in range(size)]
        for entity in ids[1:]:
            world.despawn(entity)
        return read(*queries)

    return returning(run)


def owned(size):
    world, _ = _world(0)

    def run():
        owners = []
        for _ in range(size // 5):
            owners.append(owner := world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0)))
            for _ in range(4):
                world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0), owner=owner)
        for owner in owners[1:]:
            world.despawn(owner)
        return read(world.query(Position, Velocity))

    return returning(run)


def observed(size):
    (world, _), heard = _world(0), []
    world.query(Entity, Position).on_enter(lambda row: heard.append(row[0]))
    world.query(Entity, Position).on_exit(lambda row: heard.append(row[0]))

    def run():
        for entity in [world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0)) for _ in range(size)]:
            world.despawn(entity)
        return read(world.query(Position, Velocity), heard)

    return returning(run)


def churn_oldest(size):
    def tags(number):
        return [TAGS[tag]() for tag in churn_tags(number)]

    world, ids = _world(size, tags)
    alive, queries = deque(ids), [world.query(Position, Velocity, tag) for tag in TAGS[:10]]
    read(*queries)

    def run():
        for step in range(10 * CHURN_FRAMES):
            for at, speed, _ in world.query(Position, Velocity, TAGS[step % 10]):
                at.x += speed.x * DT
                at.y += speed.y * DT
            for number in range(5 * step, 5 * step + 5):
                world.despawn(alive.popleft())
                alive.append(world.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0), *tags(number)))
                world.add(alive[-1], Flag())
        read(*queries)

    return Case(run, _total(world))


def churn_once(size):
    world, plan = World(), iter(scattered_weights(size))

    def new():
        weights = [kind() for kind in next(plan)]
        return world.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0), *weights)

    alive = deque(new() for _ in range(size))

    def run():
        for kind in WEIGHTS:
            for at, weight in world.query(Position, kind):
                at.x += weight.value
            for _ in range(5):
                world.despawn(alive.popleft())
                alive.append(new())

    run()
    return Case(run, _total(world))


def dispatch(size):
    with Scope() as scope:
        Systems[Base].create()
        Systems[Base].add_update(*(empty_system("update")() for _ in range(SYSTEMS)))
        Systems[Base].initialize()

    def run():
        with scope:
            for _ in range(UPDATES):
                Systems[Base].update(DT)

    return Case(run, lambda: sum(len(batch.names) for batch in scope.batches()))


def sprite_frame(size):
    world, screen, image = World(), pygame.Surface(SCREEN), pygame.Surface((16, 16))
    image.fill("gold")
    for x, y, vx, vy in sprite_starts(size):
        world.spawn(motion.Position(float(x), float(y)), Velocity(vx, vy), Sprite(image))

    def move_sprites(ctx):
        dt = ctx.dt
        for at, speed in ctx.world.query(motion.Position, Velocity):
            at.x += speed.x * dt
            at.y += speed.y * dt

    def draw(ctx):
        screen.fill("black")
        draw_sprites(ctx, screen)

    with Scope():
        loop = Loop(world, [Phase(Fixed, 64), Phase(Late)])
        Systems[Fixed].add_update(move_sprites)
        Systems[Late].add_update(draw)
    loop.start()
    loop.advance(0.5 / 64)  # so that every frame is drawn half-way between two steps

    def run():
        for _ in range(PASSES):
            loop.advance(1 / 64)

    return Case(run, lambda: hash(pygame.image.tobytes(screen, "RGB")))
