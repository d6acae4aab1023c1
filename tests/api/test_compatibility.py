"""The comparison with the released API passes what widens, and fails what goes or narrows."""

from typing import Protocol

import pytest

from tests.api.compatibility import Comparison, loaded_classes


class Restorable(Protocol):
    def restore(self, snapshot): ...


class Drawable(Protocol):
    def draw(self): ...


def broken(old, *new):
    classes = [*loaded_classes(), ("Restorable", Restorable), ("Drawable", Drawable)]
    return Comparison(classes).broken([f"x {old}"], [f"x {each}" for each in new] + ["y class ()"])


# Each pair is a line and a strictly wider one: going right is safe, and going left is a break.
WIDENINGS = [
    ("def (a: int) -> None", "def (a: int, b: int=0) -> None"),
    ("def (a: int) -> None", "def (a: int, *, b: int=0) -> None"),
    ("def (a: int) -> None", "def (a: int, *rest: int) -> None"),
    ("def (a: int) -> None", "def (a: int=0) -> None"),
    ("def (*, a: int) -> None", "def (a: int) -> None"),
    ("def (a: int, /) -> None", "def (b: int) -> None"),
    ("def () -> int | None", "def () -> int"),
    ("def () -> object", "def () -> T"),
    ("def () -> None", "def () -> bool"),
    ("def () -> None", "classmethod () -> None"),
    ("class ()", "class (LookupError, Exception)"),
    ("readable int", "writable int"),
    ("readable Sequence[int]", "readable tuple[int, ...]"),
    *[
        (f"def (a: {narrow}) -> None", f"def (a: {wide}) -> None")
        for narrow, wide in [
            ("int", "float"),
            ("int", "object"),
            ("World", "World | Loop"),
            ("World", "Restorable"),
            ("World", "T[World | Loop]"),
            ("T[Fixed]", "T[SystemsType]"),
            ("type[Fixed]", "type[SystemsType] | SystemsType"),
            ("list[int]", "Iterable[int | str]"),
            ("tuple[int, int]", "tuple[float, ...]"),
            ("Literal['a']", "Literal['a', 'b']"),
            ("Literal['a', 'b']", "str"),
            ("Callable[[object], int]", "Callable[[int], object]"),
        ]
    ],
]
CHANGES = [
    ("def (a: int) -> None", "def (b: int) -> None"),
    ("def (a: int) -> None", "def (a: int, b: int) -> None"),
    ("def (a: int, b: int) -> None", "def (b: int, a: int) -> None"),
    ("def (a: int=1) -> None", "def (a: int=2) -> None"),
    ("def (a: int=1) -> None", "def (b: int=1, a: int=1) -> None"),
    ("def (*a: int) -> None", "def (b: int=1, *a: int) -> None"),
    ("def (a: list[int]) -> None", "def (a: list[int | str]) -> None"),
    ("def (a: World) -> None", "def (a: Drawable) -> None"),
    ("def (a: Callable[[], int]) -> None", "def (a: Callable[[int], int]) -> None"),
    ("def () -> tuple[int, int]", "def () -> tuple[int, int, int]"),
    ("def () -> None", "async () -> None"),
    ("def () -> int", "readable int"),
    ("writable int", "writable int | None"),
    ("argument --seed", "argument --random-seed"),
]


@pytest.mark.parametrize(("narrow", "wide"), WIDENINGS)
def test_widening_passes_and_narrowing_fails(narrow, wide):
    assert not broken(narrow, wide)
    assert broken(wide, narrow)


@pytest.mark.parametrize(("one", "other"), CHANGES)
def test_a_change_fails_in_both_directions(one, other):
    assert broken(one, other)
    assert broken(other, one)


def test_a_name_that_goes_is_reported():
    assert broken("readable int") == ["x readable int"]


def test_any_overload_may_honour_a_line():
    assert not broken("def (a: int) -> int", "def (a: str) -> str", "def (a: int) -> int")


def test_keyword_only_arguments_may_be_reordered():
    assert not broken("def (*, a: int, b: int) -> None", "def (*, b: int, a: int) -> None")
