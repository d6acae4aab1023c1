"""Ordinary typed Python makes the round trip through a save, and reads from a prefab."""

import copy
import json
import math
import sys
from abc import ABC
from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass, field, make_dataclass
from enum import Enum, IntEnum
from pathlib import Path
from typing import Annotated, Any, Final, Generic, Literal, NewType, NotRequired, Protocol, TypeVar

import pydantic
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typing_extensions import TypeAliasType, TypedDict

from mini_ecs import World
from mini_ecs._files import (
    Listing,
    Place,
    Writer,
    from_data,
    read_all,
    to_data,
    with_fields,
    write_all,
)
from mini_ecs.data import FileError, SaveFormat, load_prefabs
from tests.data.parts import Cell, Mood, Powers

T = TypeVar("T")
HERE = Place(Path("file"))


@dataclass
class Item:
    wear: float = 0


@dataclass
class Sword(Item):
    edge: int = 2


@dataclass
class Stick(Item):
    pass


class State(ABC):  # noqa: B024
    pass


@dataclass
class Idle(State):
    pass


@dataclass(frozen=True)
class Asleep:
    pass


class Drawable(Protocol):
    def draw(self) -> None: ...


@dataclass
class Stack(Generic[T]):
    items: list[T]
    top: T | None = None


@dataclass
class Moods(Stack[Mood]):
    pass


@dataclass
class Pairs(Stack[tuple[T, T]], Generic[T]):
    pass


@dataclass
class CellPairs(Pairs[Cell]):
    pass


class Weather(Enum):
    CALM = 1


class Level(IntEnum):
    LOW = 1


class Stats(TypedDict):
    mood: Mood
    best: NotRequired[Item]


class Ground:
    @dataclass
    class Still:
        pass


class Air:
    @dataclass
    class Still:
        pass


@dataclass
class Cat:
    kind: Literal["cat"] = "cat"


@dataclass
class Dog:
    kind: Literal["dog"] = "dog"


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(arbitrary_types_allowed=True)
    item: Item
    state: State
    words: list[Any] = []

    @pydantic.field_validator("words", mode="before")
    @classmethod
    def split(cls, words):
        return words.split() if isinstance(words, str) else words


Feeling = TypeAliasType("Feeling", Mood)
Cells = TypeAliasType("Cells", dict[tuple[int, int], int])
Action = TypeAliasType("Action", Idle | Asleep)
Many = TypeAliasType("Many", list[T], type_params=(T,))
Tree = TypeAliasType("Tree", "Mood | list[Tree]")
Weapon = NewType("Weapon", Sword)
Bounded = TypeVar("Bounded", bound=Item)


def holder(hint):
    return make_dataclass("Holder", [("value", hint)])


def saved_and_loaded(component, path, listed=()):
    saves = SaveFormat({"it": type(component)} | {k.__name__.lower(): k for k in listed})
    world, later = World(), World()
    world.spawn(component)
    saves.save(world, path)
    saves.load(later, path)
    return json.loads(path.read_text())["entities"][0]["components"]["it"], later.get(
        1, type(component)
    )


@pytest.mark.parametrize(
    ("hint", "value", "written"),
    [
        (Idle | Asleep, Asleep(), {"$type": "Asleep"}),
        (Asleep | Idle | None, Idle(), {"$type": "Idle"}),
        (Asleep | Idle | None, None, None),
        (Item | None, Item(1), {"wear": 1}),
        (Item | Stick, Stick(1), {"$type": "Stick", "wear": 1}),
        (Item | Stick, Stick(math.inf), {"$type": "Stick", "wear": {"$float": "inf"}}),
        (Item | float, math.inf, {"$float": "inf"}),
        (Mood | Weather, Weather.CALM, {"$type": "Weather", "$value": "CALM"}),
        (str | Mood, Mood.CALM, {"$type": "Mood", "$value": "CALM"}),
        (int | Level, Level.LOW, {"$type": "Level", "$value": "LOW"}),
        (Ground.Still | Air.Still, Air.Still(), {"$type": "Air.Still"}),
        (
            tuple[float, float] | pygame.Vector2,
            pygame.Vector2(1, 2),
            {"$type": "Vector2", "$value": [1, 2]},
        ),
        (
            Annotated[Cat | Dog, pydantic.Field(discriminator="kind")],
            Dog(),
            {"$type": "Dog", "kind": "dog"},
        ),
        (Feeling, Mood.ANGRY, "ANGRY"),
        (list[Feeling], [Mood.ANGRY], ["ANGRY"]),
        (dict[Feeling, int], {Mood.ANGRY: 1}, [["ANGRY", 1]]),
        (
            defaultdict[Cell, list[int]],
            defaultdict(list, {Cell(1, 2): [3]}),
            [[{"x": 1, "y": 2}, [3]]],
        ),
        (OrderedDict[tuple[int, int], Mood], OrderedDict({(1, 2): Mood.CALM}), [[[1, 2], "CALM"]]),
        (Counter[Mood], Counter([Mood.CALM]), [["CALM", 1]]),
        (Cells, {(1, 2): 3}, [[[1, 2], 3]]),
        (Action | Item, Asleep(), {"$type": "Asleep"}),
        (Many[Mood], [Mood.CALM], ["CALM"]),
        (list[Tree], [[[]]], [[[]]]),
        (list[Tree], [[Mood.CALM]], [[{"$type": "Mood", "$value": "CALM"}]]),
        (pydantic.JsonValue, {"a": [1, None, {"b": "x"}]}, {"a": [1, None, {"b": "x"}]}),
        (dict[str, Any], {"a": [math.inf]}, {"a": [{"$float": "inf"}]}),
        (Final[Mood], Mood.CALM, "CALM"),
        (Weapon, Sword(), {"wear": 0, "edge": 2}),
        (Literal[Mood.CALM, "none"], Mood.CALM, {"$type": "Mood", "$value": "CALM"}),
        (Literal[Mood.CALM, "none"], "none", "none"),
        (Stats, {"mood": Mood.CALM}, {"mood": "CALM"}),
        (Bounded, Item(), {"wear": 0}),
        (Stack[Mood], Stack([Mood.CALM], Mood.ANGRY), {"items": ["CALM"], "top": "ANGRY"}),
        (Moods, Moods([Mood.CALM]), {"items": ["CALM"], "top": None}),
        (
            CellPairs,
            CellPairs([(Cell(1, 2), Cell(3, 4))]),
            {"items": [[{"x": 1, "y": 2}, {"x": 3, "y": 4}]], "top": None},
        ),
        (Path, Path("a"), "a"),
    ],
)
def test_a_value_keeps_its_class(tmp_path, hint, value, written):
    data, loaded = saved_and_loaded(holder(hint)(value), tmp_path / "save.json")
    assert data == {"value": written}
    assert (type(loaded.value), loaded.value) == (type(value), value)


SUBCLASSES = [
    (Item, Sword(1, 9)),
    (Item, Stick()),
    (list[Item], [Item(), Stick()]),
    (Item | Asleep, Sword()),
    (dict[Cell, Item | None], {Cell(0, 0): Sword(math.inf)}),
    (State, Idle()),
    (State | None, Idle()),
    (Drawable, Idle()),
    (object, Sword()),
    (Stack, Stack([Sword()])),
    (Model, Model(item=Sword(), state=Idle())),
]


@pytest.mark.parametrize(("hint", "value"), SUBCLASSES)
def test_a_listed_subclass_stays_itself_in_a_field_of_its_base(tmp_path, hint, value):
    component = holder(hint)(copy.deepcopy(value))
    assert saved_and_loaded(component, tmp_path / "s.json", [Sword, Stick, Idle])[1] == component


@pytest.mark.parametrize(("hint", "value"), SUBCLASSES)
def test_an_unlisted_subclass_goes_by_the_name_of_its_class(tmp_path, hint, value):
    component = holder(hint)(copy.deepcopy(value))  # or it would load as the constant
    assert saved_and_loaded(component, tmp_path / "s.json", [Cat])[1] == component


def test_a_table_that_happens_to_have_the_key_of_a_class_is_a_table():
    assert from_data(pydantic.JsonValue, [{"$type": "x"}], HERE) == [{"$type": "x"}]


@pytest.mark.parametrize("name", ["Sword", "Asleep", "os.system", 3, None, []])
def test_a_file_can_name_no_class_but_a_listed_subclass(write, name):
    path = write(json.dumps({"p": {"Holder": {"value": {"$type": name}}}}))
    with pytest.raises(
        FileError, match=r"value: .* not a class that it can hold; .*'(Item|Stick)'"
    ):
        load_prefabs(path, [holder(Item), Stick, Asleep])


def test_a_prefab_names_a_class_and_a_derived_one_keeps_or_replaces_it(write):
    kind = holder(Item)
    text = """
    a.Holder.value = { "$type" = "Sword", edge = 5 }
    b = { extends = "a", Holder.value.wear = 1 }
    c = { extends = "b", Holder.value = { "$type" = "Stick" } }
    """
    prefabs = load_prefabs(write(text), [kind, Sword, Stick])
    assert [p.get(kind).value for p in prefabs.values()] == [Sword(0, 5), Sword(1, 5), Stick()]


def test_a_union_that_names_no_class_reads_as_the_first_that_fits():
    assert from_data(holder(Item | Sword), {"value": {"edge": 1}}, HERE).value == Sword(0, 1)


@pytest.mark.parametrize("hint", [Item, Item | Stick, object])
def test_changing_a_nested_field_keeps_the_class_that_holds_it(hint):
    assert with_fields(holder(hint)(Stick()), {"value": {"wear": 2}}, HERE).value == Stick(2)


def test_a_models_own_validator_gets_the_raw_value():
    data = {"item": {}, "state": {"$type": "Idle"}, "words": "a b"}
    assert from_data(Model, data, HERE).words == ["a", "b"]


@pytest.mark.parametrize(
    ("hint", "data", "value"),
    [
        (Feeling, "angry", Mood.ANGRY),
        (Counter[Mood], {"CALM": 2}, Counter({Mood.CALM: 2})),
        (Feeling, 2, Mood.ANGRY),
        (dict[Feeling, int], {"2": 5}, {Mood.ANGRY: 5}),
        (Literal[Mood.ANGRY], "angry", Mood.ANGRY),
        (Powers, "FLY,SWIM", Powers.FLY | Powers.SWIM),
        (Powers, "fly | swim", Powers.FLY | Powers.SWIM),
        (Powers, "", Powers(0)),
        (Powers | None, 2, Powers.SWIM),
    ],
)
def test_enums_and_flags_read_by_name_or_by_value(hint, data, value):
    assert from_data(hint, data, HERE) == value
    assert with_fields(holder(hint)(None), {"value": data}, HERE).value == value


@pytest.mark.parametrize("data", ["FLY,RUN", "fly!", "\0", [["?"]], 64])
def test_an_unknown_flag_is_refused(data):
    with pytest.raises(FileError, match="not a member of Powers"):
        from_data(Powers, data, HERE)


@pytest.mark.parametrize("hint", [Item, Asleep | Sword])
def test_a_misspelt_field_of_a_named_class_gets_a_suggestion(hint):
    with pytest.raises(FileError, match="unknown key 'egde'; did you mean 'edge'"):
        from_data(hint, {"$type": "Sword", "egde": 1}, HERE)


def test_a_misspelt_field_of_a_generic_or_aliased_record_gets_a_suggestion():
    with pytest.raises(FileError, match="unknown key 'itemz'; did you mean 'items'"):
        from_data(holder(Many[Stack[int]]), {"value": [{"itemz": []}]}, HERE)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the type statement")
def test_the_newer_syntax_for_aliases_and_generics(tmp_path):
    names = {"dataclass": dataclass, "Mood": Mood, "Idle": Idle, "__name__": __name__}
    source = """
type Nest[V] = V | list[Nest[V]]
@dataclass
class Slot[V]:
    held: Nest[V]
@dataclass
class MoodSlot(Slot[Mood | Idle]):
    pass
"""
    exec(source, names)
    component = names["MoodSlot"]([Mood.CALM, [Idle()]])
    assert saved_and_loaded(component, tmp_path / "s.json")[1] == component


@pytest.mark.skipif(sys.version_info < (3, 14), reason="needs deferred annotations")
def test_deferred_annotations_may_name_a_later_class_but_not_a_missing_one(tmp_path):
    @dataclass
    class Early:
        later: list[Later] = field(default_factory=list)  # noqa: F821

    @dataclass
    class Later:
        mood: Mood

    class Plain:
        def __init__(self, image: Surface):  # noqa: F821
            self.image = image

    component = Early([Later(Mood.CALM)])
    assert saved_and_loaded(component, tmp_path / "s.json")[1] == component
    assert saved_and_loaded(Plain(None), tmp_path / "s.json")[1].image is None
    with pytest.raises(TypeError, match="its annotation names Surface"):
        from_data(Plain, {"image": None}, HERE)


@dataclass
class Flat:
    points: int
    regen: Mood | float | None


CELLS = st.sampled_from([0, 1, 0.5, 1.0, True, None, "2", "CALM", [], Mood.CALM])


@given(st.lists(st.fixed_dictionaries({"points": CELLS, "regen": CELLS}), min_size=1, max_size=2))
def test_a_field_at_a_time_gives_what_one_record_at_a_time_does(tables):
    try:
        expected = [from_data(Flat, table, HERE) for table in tables]
    except FileError:
        expected = None
    assert repr(read_all(Flat, tables)) == repr(expected)
    if expected is not None:
        assert write_all(Writer(Listing({})), Flat, expected) == list(map(to_data, expected))
