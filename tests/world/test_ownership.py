import pytest

from mini_ecs import Entity
from tests.world.parts import Flag, Health, Position, Velocity


def test_a_tree_is_gone_before_any_handler_runs_and_exits_go_children_first(world):
    root = world.spawn()
    child = world.spawn(owner=root)
    sibling = world.spawn(owner=root)
    grandchild = world.spawn(owner=child)
    exits = []
    world.query(Entity).on_exit(lambda entity: exits.append((entity, len(world))))
    world.despawn(root)
    assert exits == [(grandchild, 0), (child, 0), (sibling, 0), (root, 0)]


def test_a_deep_chain_needs_no_recursion(world):
    root = tip = world.spawn()
    for _ in range(5000):
        tip = world.spawn(owner=tip)
    world.clone(root)
    assert len(world) == 10_002
    world.despawn(root)
    assert len(world) == 5001


def test_an_entity_set_free_outlives_its_owner(world):
    owner = world.spawn()
    child = world.spawn(owner=owner)
    world.set_owner(child, None)
    world.despawn(owner)
    assert (list(world), world.owner(child)) == ([child], None)


def test_a_cycle_is_refused(world):
    root = world.spawn()
    leaf = world.spawn(owner=world.spawn(owner=root))
    for owner in (root, leaf):
        with pytest.raises(ValueError, match="cycle"):
            world.set_owner(root, owner)
    assert world.owner(root) is None


def test_present_and_future_holders_are_decorated_until_they_lose_the_kind(world):
    early = world.spawn(Health(1))
    world.decorate(Health, Position, lambda health: Position(health.points))
    world.spawn(Health(2))
    world.add(world.spawn(), Health(3))
    assert list(world.query(Position)) == [Position(1), Position(2), Position(3)]
    world.remove(early, Health)
    assert world.components(early) == ()


def test_decorations_chain_and_arrive_in_one_change(world):
    world.decorate(Health, Position, lambda health: Position())
    world.decorate(Position, Velocity, lambda position: Velocity())
    seen = []
    world.query(Entity).having(Health).on_enter(lambda e: seen.append(world.components(e)))
    world.spawn(Health())
    assert seen == [(Health(), Position(), Velocity())]


def test_a_failing_decoration_changes_nothing(world):
    world.spawn(Health(1))
    world.spawn(Health(0))
    with pytest.raises(ZeroDivisionError):
        world.decorate(Health, Position, lambda health: Position(1 / health.points))
    world.spawn(Health(2))
    assert len(world.query(Position)) == 0


def test_a_decoration_must_make_its_class_and_not_loop(world):
    world.decorate(Health, Position, lambda health: Flag())
    with pytest.raises(TypeError, match="must return exactly a Position"):
        world.spawn(Health())
    with pytest.raises(ValueError, match="would decorate itself"):
        world.decorate(Position, Health, lambda position: Health())
