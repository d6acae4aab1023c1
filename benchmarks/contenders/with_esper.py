"""esper. Its world is the module, so each case begins by emptying it."""

from collections import deque
from dataclasses import dataclass

import esper

from benchmarks.common import (
    CHURN_FRAMES,
    DT,
    LOOKUPS,
    PASSES,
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
)


def _world(size, extras=lambda number: ()):
    esper.switch_world("default")
    if "bench" in esper.list_worlds():
        esper.delete_world("bench")
    esper.switch_world("bench")
    ids = [
        esper.create_entity(Position(0.0, 0.0), Velocity(1.0, 2.0), *extras(n)) for n in range(size)
    ]
    esper.get_components(Position, Velocity)
    return ids


def _total():
    return len(esper._entities), sum(at.x + at.y for _, at in esper.get_component(Position))


def _moving(passes):
    def run():
        for _ in range(passes):
            for _, (at, speed) in esper.get_components(Position, Velocity):
                at.x += speed.x * DT
                at.y += speed.y * DT

    return Case(run, _total)


def move(size):
    _world(size)
    return _moving(PASSES)


def move_shapes(size):
    _world(size, lambda number: [TAGS[number % 26]()])
    return _moving(PASSES)


def five_rows(size):
    _world(5)
    for _ in range(size):
        esper.create_entity(Flag())
    return _moving(LOOKUPS)


def spawn(size):
    _world(0)

    def run():
        for _ in range(size):
            esper.create_entity(Position(1.0, 0.0), Velocity(1.0, 2.0))
        read(esper.get_components(Position, Velocity))

    return Case(run, _total)


def spawn_despawn(size):
    _world(0)

    def run():
        ids = [esper.create_entity(Position(1.0, 0.0), Velocity(1.0, 2.0)) for _ in range(size)]
        for entity in ids:
            esper.delete_entity(entity, True)
        read(esper.get_components(Position, Velocity))

    return Case(run, _total)


def add_remove(size):
    ids = _world(size)

    def run():
        for entity in ids:
            esper.add_component(entity, Flag())
        for entity in ids[1:]:
            esper.remove_component(entity, Flag)

    return Case(run, lambda: len(esper.get_component(Flag)))


def get(size):
    order, found = shuffled(_world(size)), []

    def run():
        total = 0.0
        for entity in order:
            total += esper.component_for_entity(entity, Velocity).y
        found.append(total)

    return Case(run, found.pop)


def churn(size):
    def tags(number):
        return [TAGS[tag]() for tag in churn_tags(number)]

    ids, plan = _world(size, tags), churn_plan(size)

    def run():
        for step, changes in enumerate(plan):
            for _, (at, speed, _) in esper.get_components(Position, Velocity, TAGS[step % 10]):
                at.x += speed.x * DT
                at.y += speed.y * DT
            for victim, toggled, on in changes:
                esper.delete_entity(ids[victim], True)
                ids[victim] = esper.create_entity(
                    Position(0.0, 0.0), Velocity(1.0, 2.0), *tags(victim)
                )
                if on:
                    esper.add_component(ids[toggled], Flag())
                else:
                    esper.remove_component(ids[toggled], Flag)

    return Case(run, lambda: (_total(), len(esper.get_component(Flag))))


def despawn_in_loop(size, chosen=None):
    _world(0)
    chosen = chosen or [1.0] * size

    def run():
        for x in chosen:
            esper.create_entity(Position(x, 0.0), Velocity(1.0, 2.0))
        for entity, at in esper.get_component(Position):
            if at.x:
                esper.delete_entity(entity, True)
        return read(esper.get_component(Position), esper.get_components(Position, Velocity))

    return returning(run)


def despawn_half_in_loop(size):
    return despawn_in_loop(size, fates(size))


def add_remove_in_loops(size):
    _world(size)
    esper.get_component(Position)

    def run():
        for entity, _ in esper.get_component(Position):
            esper.add_component(entity, Flag())
        for entity, _ in esper.get_component(Flag):
            esper.remove_component(entity, Flag)
        return read(esper.get_component(Position), esper.get_component(Flag))

    return returning(run)


def flag_in_loops(size):
    _world(size)
    esper.get_component(Position)

    def run():
        for entity, _ in esper.get_component(Position):
            if not esper.has_component(entity, Flag):
                esper.add_component(entity, Flag())
        for entity, _ in esper.get_component(Flag):
            esper.remove_component(entity, Flag)
        placed = esper.get_component(Position)
        unflagged = [at for entity, at in placed if not esper.has_component(entity, Flag)]
        return read(unflagged, esper.get_component(Flag))

    return returning(run)


def add_remove_queried(size):
    ids = _world(size)

    def run():
        for entity in ids:
            esper.add_component(entity, Flag())
        for entity in ids[1:]:
            esper.remove_component(entity, Flag)
        return read(esper.get_components(Position, Flag), esper.get_components(Velocity, Flag))

    return returning(run)


def replace_in_loop(size):
    _world(size)
    esper.get_component(Position)

    def run():
        for entity, at in esper.get_component(Position):
            esper.add_component(entity, Position(at.x + 1.0, at.y))
        read(esper.get_component(Position), esper.get_components(Position, Velocity))

    return Case(run, _total)


def five_queries(size):
    _world(0)

    def run():
        ids = [
            esper.create_entity(Position(1.0, 0.0), Velocity(1.0, 2.0), Flag()) for _ in range(size)
        ]
        for entity in ids[1:]:
            esper.delete_entity(entity, True)
        pairs = (Position, Velocity), (Position, Flag), (Velocity, Flag)
        singles = esper.get_component(Position), esper.get_component(Velocity)
        return read(*singles, *(esper.get_components(*pair) for pair in pairs))

    return returning(run)


@dataclass(slots=True)
class Children:
    ids: list[int]


def owned(size):
    """esper has no ownership, so the game keeps a list, and deletes what is in it."""
    _world(0)

    def delete_tree(entity):
        if children := esper.try_component(entity, Children):
            for child in children.ids:
                delete_tree(child)
        esper.delete_entity(entity, True)

    def run():
        owners = []
        for _ in range(size // 5):
            children = Children([])
            owners.append(esper.create_entity(Position(1.0, 0.0), Velocity(1.0, 2.0), children))
            for _ in range(4):
                children.ids.append(esper.create_entity(Position(1.0, 0.0), Velocity(1.0, 2.0)))
        for owner in owners[1:]:
            delete_tree(owner)
        return read(esper.get_components(Position, Velocity))

    return returning(run)


def observed(size):
    """esper has no observers, so the game dispatches an event at each change."""
    _world(0)
    heard = []

    def hear(entity, at):
        heard.append(entity)

    def run():
        esper.set_handler("entered", hear)
        esper.set_handler("exited", hear)
        ids = []
        for _ in range(size):
            ids.append(entity := esper.create_entity(at := Position(1.0, 0.0), Velocity(1.0, 2.0)))
            esper.dispatch_event("entered", entity, at)
        for entity in ids:
            esper.dispatch_event("exited", entity, esper.component_for_entity(entity, Position))
            esper.delete_entity(entity, True)
        return read(esper.get_components(Position, Velocity), heard)

    return returning(run)


def churn_oldest(size):
    def tags(number):
        return [TAGS[tag]() for tag in churn_tags(number)]

    alive = deque(_world(size, tags))

    def run():
        for step in range(10 * CHURN_FRAMES):
            for _, (at, speed, _) in esper.get_components(Position, Velocity, TAGS[step % 10]):
                at.x += speed.x * DT
                at.y += speed.y * DT
            for number in range(5 * step, 5 * step + 5):
                esper.delete_entity(alive.popleft(), True)
                alive.append(
                    esper.create_entity(Position(0.0, 0.0), Velocity(1.0, 2.0), *tags(number))
                )
                esper.add_component(alive[-1], Flag())
        read(*(esper.get_components(Position, Velocity, tag) for tag in TAGS[:10]))

    return Case(run, _total)


def churn_once(size):
    _world(0)
    plan = iter(scattered_weights(size))

    def new():
        weights = [kind() for kind in next(plan)]
        return esper.create_entity(Position(0.0, 0.0), Velocity(1.0, 2.0), *weights)

    alive = deque(new() for _ in range(size))

    def run():
        for kind in WEIGHTS:
            for _, (at, weight) in esper.get_components(Position, kind):
                at.x += weight.value
            for _ in range(5):
                esper.delete_entity(alive.popleft(), True)
                alive.append(new())

    run()
    return Case(run, _total)


def dispatch(size):
    _world(0)
    for _ in range(SYSTEMS):
        esper.add_processor(empty_system("process", esper.Processor)())

    def run():
        for _ in range(UPDATES):
            esper.process(DT)

    return Case(run, lambda: len(esper._processors))
