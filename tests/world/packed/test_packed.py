import copy
import gc
import random
import subprocess
import sys

import numpy as np
import pytest

from mini_ecs import F32, Entity, MissingComponentError, Packed, StaleChunkError
from tests.world.parts import Count, Flag, Health, Score, Spark


def test_the_core_loads_numpy_on_first_packed_use_and_never_pygame_or_pydantic():
    program = """
import sys
from mini_ecs import F32, Packed, World
class Spark(Packed):
    x: F32
world = World()
world.spawn("plain")
world.restore(world.snapshot()), world.checksum(), Spark(1)
for _ in range(2):
    print(*sorted({"numpy", "pydantic", "pygame"} & sys.modules.keys()))
    world.spawn(Spark(1))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\nnumpy\n"


def test_a_packed_class_works_like_a_dataclass():
    assert Spark(2) == Spark(life=1, x=2) != Spark(3)
    assert repr(Spark(2)) == "Spark(x=2.0, life=1.0)"
    assert Spark(0.1).x == float(np.float32(0.1))


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Spark(), TypeError, "'x' needs a value"),
        (lambda: Spark(1, 2, 3), TypeError, "too many"),
        (lambda: Spark(1, lief=2), TypeError, "'lief' is not a field"),
        (lambda: Spark("1"), TypeError, "Spark.x cannot hold '1'"),
        (lambda: Count(1.5), TypeError, "Count.total cannot hold 1.5"),
        (lambda: Count(small=256), ValueError, "an int from 0 to 255"),
        (lambda: setattr(Spark(1), "lief", 2), AttributeError, "lief"),
    ],
)
def test_bad_values_are_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_field_that_cannot_be_packed_is_refused():
    with pytest.raises(TypeError, match=r"Name\.text.*cannot be packed"):

        class Name(Packed):
            text: str


def test_a_subclass_has_columns_of_its_own(world):
    class Vector(Packed):
        x: "F32"

    class Speed(Vector):
        pass

    world.spawn(Vector(1), Speed(2))
    assert [(c[Vector.x][0], c[Speed.x][0]) for c in world.query(Vector).chunks()] == [(1, 2)]


def test_values_are_copied_in(world):
    spark = Spark(1)
    entity = world.spawn(spark)
    spark.x = 2
    assert world.get(entity, Spark).x == 1


def test_a_handle_follows_its_entity_and_is_a_copy_after_removal(world):
    before = [world.spawn(Spark(n)) for n in range(20)]
    entity = world.spawn(Spark(100))
    handle = world.get(entity, Spark)
    for other in before:
        world.despawn(other)
    world.add(entity, Flag())
    for chunk in world.query(Spark).chunks():
        chunk[Spark.x] += 1
    handle.life = 0.5
    assert world.get(entity, Spark) == handle == Spark(101, 0.5)
    assert copy.copy(handle) is not handle
    world.despawn(entity)
    successor = world.spawn(Spark(7), Flag())
    handle.x = 0
    assert (handle, world.get(successor, Spark)) == (Spark(0, 0.5), Spark(7))


def test_a_handle_refuses_what_its_column_cannot_hold(world):
    handle = world.get(world.spawn(Count()), Count)
    with pytest.raises(ValueError, match=r"Count\.small cannot hold -1"):
        handle.small = -1


def test_a_column_is_a_typed_contiguous_array(world):
    world.spawn(Spark(1), Count(2), Health())
    for chunk in world.query(Spark, Count).chunks():
        columns = [chunk[Spark.x], chunk[Count.total], chunk[Count.small], chunk.entities]
    assert [column.dtype for column in columns] == ["float32", "int32", "uint8", "int64"]
    assert all(column.flags.c_contiguous for column in columns)


def test_on_change_gets_the_previous_packed_values_and_column_writes_announce_nothing(world):
    seen = []
    entity = world.spawn(Spark(1))
    world.query(Spark).on_change(lambda old, new: seen.append((old.x, new.x)))
    for chunk in world.query(Spark).chunks():
        chunk[Spark.x] = 2
    world.replace(entity, Spark(3))
    assert seen == [(2, 3)]


@pytest.mark.parametrize("terms", [(Health,), (Entity, Spark | None)])
def test_chunks_need_a_packed_term(world, terms):
    with pytest.raises(TypeError, match="needs a term that subclasses Packed"):
        world.query(*terms).chunks()


def test_a_chunk_expires_when_its_loop_advances_or_its_table_changes(world):
    fresh = world.spawn_many(2, Spark(0))
    (looped,) = world.query(Spark).chunks()
    with pytest.raises(StaleChunkError):
        looped[Spark.x]
    world.spawn(Spark(0))
    with pytest.raises(StaleChunkError):
        fresh[Spark.x] = 1


def test_only_chunk_despawn_may_restructure_inside_a_chunk_loop(world):
    world.spawn(Spark(0))
    for _ in world.query(Spark).chunks():
        world.spawn(Count(), Health())  # another table
    chunks = world.query(Spark).chunks()
    next(chunks)
    world.spawn(Spark(1))
    with pytest.raises(StaleChunkError, match=r"Use chunk\.despawn"):
        next(chunks)


def test_chunk_despawn_takes_owned_entities_and_fires_exits(world):
    exits = []
    chunk = world.spawn_many(3, Spark(0))
    chunk[Spark.x] = [0, 1, 2]
    world.spawn(Health(), owner=chunk.entities[1])
    world.query(Spark).on_exit(lambda spark: exits.append(spark.x))
    chunk.despawn(chunk[Spark.x] > 0)
    assert (exits, list(world)) == ([1, 2], [1])


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda chunk: chunk[Spark.x], MissingComponentError, "hold a Spark. Add it to the query"),
        (lambda chunk: chunk["total"], TypeError, "field of a packed class"),
        (lambda chunk: chunk.__setitem__(Count.total, 0.5), TypeError, "Round or convert"),
        (lambda chunk: chunk.__setitem__(Count.small, [1, 300]), ValueError, "cannot hold 300"),
        (lambda chunk: chunk.__setitem__(Count.total, [1, 2, 3]), ValueError, "2 rows"),
        (lambda chunk: chunk.despawn(np.array([0, 1])), TypeError, "one bool for each"),
        (lambda chunk: chunk.despawn(np.array([True])), ValueError, "one bool for each"),
    ],
)
def test_a_misused_chunk_says_why_and_changes_nothing(world, misuse, error, message):
    chunk = world.spawn_many(2, Count())
    with pytest.raises(error, match=message):
        misuse(chunk)
    assert list(world.query(Count)) == [Count(), Count()]


def test_bulk_entities_cost_no_python_objects_until_rows_are_asked_for(world):
    world.spawn_many(1, Spark(0), Flag())
    gc.collect()
    before = sys.getallocatedblocks()
    world.spawn_many(50_000, Spark(0), Flag())
    for chunk in world.query(Spark).having(Flag).chunks():
        chunk.despawn(chunk.entities % 2 == 0)
    assert len(world) == len(world.query(Spark)) == sum(map(len, world.query(Spark).chunks()))
    world.restore(world.snapshot())
    gc.collect()
    assert sys.getallocatedblocks() - before < 2000
    assert world.components(Entity(101)) == (Flag(), Spark(0))


def test_spawn_many_refuses_what_cannot_be_shared(world):
    with pytest.raises(TypeError, match="share one mutable Health"):
        world.spawn_many(2, Spark(0), Health())
    with pytest.raises(ValueError, match="Score is unique"):
        world.spawn_many(2, Score())
    with pytest.raises(ValueError, match="count is -1"):
        world.spawn_many(-1, Spark(0))
    assert len(world.spawn_many(0, Spark(0))[Spark.x]) == len(world) == 0


class Dot(Packed):
    x: F32


def test_a_chunk_despawn_does_not_excuse_another_change_in_the_same_turn(world):
    def despawn_and_spawn():
        for chunk in world.query(Dot).chunks():
            chunk.despawn(chunk[Dot.x] > 0)
            world.spawn(Dot(0))

    world.spawn_many(2, Dot(1))
    with pytest.raises(StaleChunkError):
        despawn_and_spawn()


def test_a_few_bulk_rows_cost_no_pass_over_a_large_table(world, monkeypatch):
    world.spawn_many(1000, Dot(0))
    list(world.query(Dot))
    (table,) = world._storage.columns.tables.values()
    looked_at, is_bulk = [], table.is_bulk
    monkeypatch.setattr(table, "is_bulk", lambda rows: looked_at.append(len(rows)) or is_bulk(rows))
    for number in range(1, 30):
        world.spawn_many(2, Dot(number))
        world.despawn(number)
        world.spawn_many(1, Dot(number))
        assert [dot.x for dot in world.query(Dot)][-3:] == [number] * 3
    assert max(looked_at) < 10


def test_churn_that_nothing_listens_to_matches_a_plain_dict(world):
    """The short cuts apply only in a quiet world, from a change's second use on."""
    dice, expected, handles = random.Random(1), {}, {}
    for number in range(2000):
        entity = dice.choice([None, *expected])
        if entity is None or dice.random() < 0.2:
            entity = world.spawn(Dot(number))
            expected[entity], handles[entity] = [number, False], world.get(entity, Dot)
        elif dice.random() < 0.2:
            world.despawn(entity)
            handles[entity].x += 0.5  # detached: it must not reach whatever takes its row
            assert handles[entity].x == expected.pop(entity)[0] + 0.5
        else:
            world.remove(entity, str) if expected[entity][1] else world.add(entity, "flag")
            expected[entity][1] ^= True
        if number % 7 == 0:
            for query, flag in (
                (world.query(Dot).having(str), True),
                (world.query(Dot).without(str), False),
            ):
                found = [
                    (e, x)
                    for c in query.chunks()
                    for e, x in zip(c.entities, c[Dot.x], strict=True)
                ]
                assert found == [(e, x) for e, (x, has) in expected.items() if has == flag]
    gone = [entity for entity in handles if entity not in expected]
    assert all(handles[entity].x % 1 == 0.5 for entity in gone)


@pytest.mark.parametrize("unsorted", [False, True])
def test_a_new_chunk_fills_its_own_rows_in_a_table_with_holes(world, unsorted):
    old = world.spawn(Spark(0), Flag())
    crowd = world.spawn_many(1000, Spark(0)).entities.tolist()
    world.despawn(crowd[0])
    if unsorted:
        world.remove(old, Flag)
    new = world.spawn_many(2, Spark(0))
    new[Spark.x] = [1, 2]
    lives = new[Spark.life]
    list(world.query(Spark).chunks())  # sorts the table
    lives[:] = [3, 4]
    assert [world.get(e, Spark) for e in new.entities] == [Spark(1, 3), Spark(2, 4)]
    assert sum(spark.x for spark in world.query(Spark)) == 3
