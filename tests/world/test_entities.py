from dataclasses import dataclass

import numpy as np
import pytest

from mini_ecs import DeadEntityError, DuplicateComponentError, Entity, MissingComponentError
from tests.world.parts import Flag, Glow, Health, Position, Score, Velocity


def test_ids_start_above_zero_and_are_never_reused(world):
    first = world.spawn()
    world.despawn(first)
    second = world.spawn()
    world.clear()
    world.compact()
    assert (first, second, world.spawn()) == (1, 2, 3)


def test_a_second_despawn_returns_false(world):
    entity = world.spawn(Position())
    assert [world.despawn(entity), world.despawn(entity)] == [True, False]


def test_an_entity_outlives_its_last_component(world):
    entity = world.spawn(Position(1, 2))
    assert world.remove(entity, Position) == Position(1, 2)
    assert entity in world
    assert world.components(entity) == ()


def test_an_empty_world_is_true(world):
    assert len(world) == 0
    assert world


@pytest.mark.parametrize("component", [0, 0.0, "", (), False])
def test_a_falsy_component_is_a_component(world, component):
    kind = type(component)
    entity = world.spawn(component)
    assert world.has(entity, kind)
    assert world.try_get(entity, kind) is component
    assert list(world.query(kind)) == [component]
    assert world.query(kind).first() is component
    assert world.discard(entity, kind) is component


def test_components_are_keyed_by_exact_class(world):
    @dataclass
    class Armour(Health):
        pass

    entity = world.spawn(Armour())
    assert not world.has(entity, Health)
    assert world.component_types(Health) == (Armour,)
    with pytest.raises(MissingComponentError, match="exact class, so ask for Armour"):
        world.get(entity, Health)
    world.despawn(entity)
    assert world.component_types(Health) == ()


def test_add_refuses_a_duplicate_and_replace_takes_it(world):
    entity = world.spawn(Health(1))
    with pytest.raises(DuplicateComponentError, match=r"add\(entity 1, Health\).*replace\(\)"):
        world.add(entity, Health(2))
    assert world.get(entity, Health) == Health(1)
    world.replace(entity, Health(2))
    world.replace(entity, Flag())
    assert world.components(entity) == (Flag(), Health(2))


def test_a_missing_component_is_named_with_what_the_entity_holds(world):
    entity = world.spawn(Position(), Flag())
    with pytest.raises(MissingComponentError) as caught:
        world.get(entity, Health)
    assert str(caught.value) == (
        "get(entity 1, Health): it has no Health, and holds Flag, Position. "
        "Add one first, or use try_get()."
    )


def test_the_gentle_calls_tolerate_a_dead_entity(world):
    entity = world.spawn(Health())
    world.despawn(entity)
    assert not world.has(entity, Health)
    assert world.try_get(entity, Health) is None
    assert world.discard(entity, Health) is None
    assert world.query(Health).get(entity) is None


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("add", [Flag()]),
        ("replace", [Health()]),
        ("touch", [Health]),
        ("remove", [Health]),
        ("get", [Health]),
        ("components", []),
        ("clone", []),
        ("owner", []),
        ("owned", []),
        ("set_owner", [None]),
    ],
)
def test_the_other_calls_refuse_a_dead_entity(world, operation, arguments):
    entity = world.spawn(Health())
    world.despawn(entity)
    with pytest.raises(DeadEntityError, match=rf"{operation}\(entity 1.*it was despawned"):
        getattr(world, operation)(entity, *arguments)


def test_an_id_from_elsewhere_is_told_from_a_dead_one(world):
    with pytest.raises(DeadEntityError, match="another world"):
        world.get(Entity(7), Health)


def test_what_is_no_entity_is_a_type_error(world):
    with pytest.raises(TypeError, match="None is not an entity"):
        world.despawn(None)
    with pytest.raises(TypeError, match=r"get: Position.* is not an entity"):
        world.get(Position(), Position)
    with pytest.raises(TypeError, match=r"add: Position.* is not an entity"):
        world.add(Position(), Flag())


@pytest.mark.parametrize(
    ("wrong", "fix"),
    [(Health, r"Write Health\(\)"), ([Health()], "one by one"), (None, "an instance")],
)
def test_a_class_or_a_list_is_no_component_and_changes_nothing(world, wrong, fix):
    entity = world.spawn(Position())
    before = world.checksum()
    for call in (
        lambda: world.spawn(Position(), wrong),
        lambda: world.add(entity, wrong),
        lambda: world.replace(entity, wrong),
        lambda: world.clone(entity, wrong),
        lambda: world.spawn_many(2, wrong),
        lambda: world.set_unique(wrong),
        lambda: world.emit(wrong),
    ):
        with pytest.raises(TypeError, match=fix):
            call()
    assert world.checksum() == before


@pytest.mark.parametrize("operation", ["get", "try_get", "has", "remove", "discard", "touch"])
@pytest.mark.parametrize("instance", [Health(), Flag()], ids=["unhashable", "hashable"])
def test_an_instance_is_no_class(world, operation, instance):
    entity = world.spawn(instance)
    with pytest.raises(TypeError, match="without brackets"):
        getattr(world, operation)(entity, instance)


def test_spawn_refuses_one_class_twice(world):
    with pytest.raises(DuplicateComponentError, match="Position is given twice"):
        world.spawn(Position(), Velocity(), Position())
    assert world.spawn() == 1


def test_a_unique_component_has_one_holder(world):
    holder = world.set_unique(Score(1))
    assert world.set_unique(Score(2)) == holder == world.unique_entity(Score)
    assert world.unique(Score) == Score(2)
    for call in (lambda: world.spawn(Score()), lambda: world.add(world.spawn(), Score())):
        with pytest.raises(DuplicateComponentError, match="entity 1 holds it"):
            call()


def test_a_discarded_unique_takes_an_entity_that_held_nothing_else(world):
    world.set_unique(Score(4))
    assert [world.discard_unique(Score), world.discard_unique(Score)] == [Score(4), None]
    world.spawn(Score(), Glow())
    world.discard_unique(Score)
    assert len(world) == 0
    assert world.try_unique(Score) is None
    with pytest.raises(MissingComponentError, match="set_unique"):
        world.unique(Score)


def test_a_discarded_unique_leaves_an_entity_that_is_of_further_use(world):
    hero = world.spawn(Health())
    sword, shelf = world.spawn(owner=hero), world.spawn()
    world.spawn(owner=shelf)
    for holder in (hero, sword, shelf):
        world.add(holder, Score())
        world.discard_unique(Score)
    assert len(world) == 4


def test_unique_calls_refuse_an_ordinary_class(world):
    with pytest.raises(TypeError, match=r"class Health\(Unique\)"):
        world.set_unique(Health())


def test_numpy_ids_work_and_never_come_back_out(world):
    twin = type(world)()
    for each, as_id in ((world, np.int64), (twin, int)):
        index = each.query(Entity).index(Health, lambda health: health.points)
        owner, child = each.spawn(), each.spawn()
        each.add(as_id(child), Health(5))
        each.add(as_id(child), Score())
        each.set_owner(as_id(child), as_id(owner))
        ids = [each.owner(child), *each.owned(owner), each.unique_entity(Score), *index[5]]
        ids += [each.set_unique(Score()), *each, *each.query(Entity).having(Health)]
        assert {type(entity) for entity in ids} == {int}
    assert world.checksum() == twin.checksum()


def test_stats_count_entities_components_queries_and_events(world):
    world.spawn(Position(), Flag())
    world.spawn(Position())
    list(world.query(Position).without(Flag))
    world.emit("hello")
    stats = world.stats()
    assert (stats.entities, stats.components) == (2, {Flag: 1, Position: 2})
    assert (stats.queries, stats.events) == ({"query(Position).without(Flag)": 1}, {str: 1})
