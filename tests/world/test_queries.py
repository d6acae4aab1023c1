from typing import NamedTuple, Optional

import pytest

from mini_ecs import DuplicateComponentError, Entity, MissingComponentError
from mini_ecs.world._storage import Storage
from tests.world.parts import Flag, Health, Position, Velocity


class Mover(NamedTuple):
    entity: Entity
    position: Position
    velocity: Velocity | None


def test_one_term_yields_bare_values_and_more_yield_tuples(world):
    entity = world.spawn(Position(1), Health(2))
    assert list(world.query(Health)) == [Health(2)]
    assert list(world.query(Health, Entity, Position)) == [(Health(2), entity, Position(1))]


@pytest.mark.parametrize("term", [Velocity | None, None | Velocity, Optional[Velocity]])  # noqa: UP045
def test_an_optional_term_is_none_where_absent(world, term):
    world.spawn(Position(1))
    world.spawn(Position(2), Velocity(3))
    assert list(world.query(Position, term)) == [(Position(1), None), (Position(2), Velocity(3))]


def test_filters_combine(world):
    bare = world.spawn(Position())
    flagged = world.spawn(Position(), Flag())
    moving = world.spawn(Position(), Velocity())
    both = world.spawn(Velocity(), Flag(), Health())
    everyone = world.query(Entity)
    assert list(everyone.having(Position).without(Flag, Velocity)) == [bare]
    assert list(everyone.any_of(Flag, Velocity)) == [flagged, moving, both]
    assert list(everyone.any_of(Flag, Velocity).any_of(Health, Velocity)) == [moving, both]


def test_terms_with_counts_of_2_4_and_1_give_the_rows_of_a_scan(world):
    world.spawn(Velocity())
    world.spawn(Position(), Velocity())
    full = world.spawn(Position(), Velocity(), Health())
    world.spawn(Velocity())
    assert [row[0] for row in world.query(Entity, Position, Velocity, Health)] == [full]


def test_rows_come_in_spawn_order_whatever_happened_before(world):
    entities = [world.spawn() for _ in range(50)]
    query = world.query(Entity).having(Flag)
    for entity in entities[::-1]:
        world.add(entity, Flag())
        list(query)
    world.add(entities[7], world.remove(entities[7], Flag))
    assert list(query) == entities


def test_an_entity_despawned_before_its_turn_is_not_yielded(world):
    first, second, third = (world.spawn(Health()) for _ in range(3))
    seen = []
    for entity, _ in world.query(Entity, Health):
        seen.append(entity)
        world.despawn(second)
    assert seen == [first, third]


def test_an_entity_spawned_in_a_loop_waits_for_the_next(world):
    world.spawn(Health())
    assert len([world.spawn(Health()) for _ in world.query(Health)]) == 1
    assert len([world.spawn(Health()) for _ in world.query(Health)]) == 2


def test_a_loop_yields_current_components(world):
    _, second = world.spawn(Health(1)), world.spawn(Health(2))
    seen = []
    for health in world.query(Health):
        seen.append(health.points)
        world.replace(second, Health(9))
    assert seen == [1, 9]


def test_a_loop_takes_its_matches_at_iter(world):
    world.spawn(Health(1))
    rows = iter(world.query(Health))
    world.spawn(Health(2))
    assert list(rows) == [Health(1)]


def test_a_query_never_scans_the_world_after_its_first_use(world, monkeypatch):
    query = world.query(Health).without(Flag)
    assert list(query) == []
    monkeypatch.delattr(Storage, "matches")
    entities = [world.spawn(Health(n)) for n in range(3)]
    world.add(entities[0], Flag())
    assert list(world.query(Health).without(Flag)) == [Health(1), Health(2)]


def test_single_wants_exactly_one(world):
    with pytest.raises(MissingComponentError, match=r"query\(Health\).single\(\): 0 entities"):
        world.query(Health).single()
    world.spawn(Health(1))
    assert world.query(Health).single() == Health(1)
    world.spawn(Health(2))
    with pytest.raises(DuplicateComponentError, match="2 entities"):
        world.query(Health).single()


@pytest.mark.parametrize(
    ("terms", "fix"),
    [
        ((), "at least one term"),
        ((Health | None,), "cannot stand alone"),
        ((Entity, Health | Flag), "any_of"),
        ((Health(),), "without brackets"),
        (("Health",), "one plain class"),
        (([Health, Flag],), "one plain class"),
        ((list[int],), "one plain class"),
        ((Health, Entity | None), "is not a term"),
    ],
)
def test_what_is_no_term_is_refused(world, terms, fix):
    with pytest.raises(TypeError, match=fix):
        world.query(*terms)


@pytest.mark.parametrize("narrow", ["having", "without", "any_of"])
def test_a_filter_takes_classes_only(world, narrow):
    with pytest.raises(TypeError, match=f"{narrow}: .*without brackets"):
        getattr(world.query(Entity), narrow)(Health())


def test_a_view_yields_the_users_named_tuple(world):
    entity = world.spawn(Position(1))
    world.spawn(Position(2), Flag())
    (row,) = world.view(Mover).without(Flag)
    assert (type(row), row) == (Mover, (entity, Position(1), None))
    assert type(world.view(Mover).get(entity)) is Mover


def test_a_view_must_be_a_named_tuple(world):
    with pytest.raises(TypeError, match="not a NamedTuple"):
        world.view(Position)
