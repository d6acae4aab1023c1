"""esper. Its world is the module, so each case begins by emptying it."""

import esper

from benchmarks.common import (
    DT,
    LOOKUPS,
    PASSES,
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

    return Case(run, _total)


def spawn_despawn(size):
    _world(0)

    def run():
        ids = [esper.create_entity(Position(1.0, 0.0), Velocity(1.0, 2.0)) for _ in range(size)]
        for entity in ids:
            esper.delete_entity(entity, True)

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


def dispatch(size):
    _world(0)
    for _ in range(SYSTEMS):
        esper.add_processor(empty_system("process", esper.Processor)())

    def run():
        for _ in range(UPDATES):
            esper.process(DT)

    return Case(run, lambda: len(esper._processors))
