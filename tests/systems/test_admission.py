import functools
from dataclasses import dataclass

import pytest

from mini_ecs import (
    Context,
    Fixed,
    InvalidSystemError,
    Late,
    Systems,
    SystemsType,
    UpdateSystem,
    on_event,
)


@pytest.fixture(autouse=True)
def _registry(scope):
    Systems[Late].create()


@dataclass(slots=True)
class Draw(UpdateSystem[Late]):
    def update(self, ctx: Context[Late]):
        pass


class Heir(Draw):
    pass


class Setup:
    def init(self, ctx):
        pass


class Misspelt:
    def udpate(self, ctx):
        pass


class Yields:
    def update(self, ctx):
        yield


class NoContext:
    def update(self):
        pass


class Gravity:
    def update(self, ctx: Context[Fixed]):
        pass


class FixedInit(Draw):
    def init(self, ctx: Context[Fixed]):
        pass


class Quoted:
    def __call__(self, ctx: "Context[Fixed]") -> "Unknown":  # noqa: F821
        pass


async def waits(ctx):
    pass


def scaled(scale, ctx: Context[Fixed]):
    pass


def on_fixed_event(ctx: Context[Fixed], event):
    pass


def decorated(function):
    @functools.wraps(function)
    def wrapper(*args):
        function(*args)

    return wrapper


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (Draw, r"Draw is a class\. Pass an instance: Draw\(\)"),
        (Setup(), "Setup has no update method.*add_call_once"),
        (Misspelt(), "Misspelt has no init, update or destroy.*spelling"),
        (None, "NoneType has no init"),
        ([Draw()], r"Unpack it: \*systems"),
        (Yields(), r"Yields\.update is a generator or async.*ctx\.start"),
        (waits, "waits is a generator or async"),
        (functools.partial(waits), "waits is a generator or async"),
        (NoContext(), r"NoContext\.update takes \(\), but is called with \(ctx\)"),
        (scaled, r"scaled takes \(scale, ctx\)"),
        (Gravity(), r"Gravity\.update takes Context\[Fixed\]\. Add it to Systems\[Fixed\]"),
        (FixedInit(), r"FixedInit\.init takes Context\[Fixed\]"),
        (Quoted(), r"Quoted takes Context\[Fixed\]"),
        (functools.partial(scaled, 2), r"scaled takes Context\[Fixed\]"),
        (decorated(Gravity().update), r"takes Context\[Fixed\]"),
        (on_event(int, on_fixed_event), r"on_fixed_event takes Context\[Fixed\]"),
        (on_event(int, lambda event: None), r"called with \(ctx, event\)"),
    ],
)
def test_a_misfit_is_refused_by_name_and_nothing_is_added(scope, system, message):
    with pytest.raises(InvalidSystemError, match=rf"Systems\[Late\]\.add_update: .*{message}"):
        Systems[Late].add_update(Draw(), system)
    assert scope.batches() == ()
    assert "Draw" not in Systems[Late].describe()


@pytest.mark.parametrize("system", [Draw(), Heir(), lambda ctx: None])
def test_an_update_system_is_refused_as_call_once(system):
    with pytest.raises(InvalidSystemError, match="Use add_update"):
        Systems[Late].add_call_once(system)


def test_one_instance_cannot_be_added_twice_but_an_equal_one_can(scope):
    draw = Draw()
    with pytest.raises(InvalidSystemError, match="added twice"):
        Systems[Late].add_update(draw, draw)
    Systems[Late].add_update(draw, Draw())
    with pytest.raises(InvalidSystemError, match="added twice"):
        Systems[Late].add_update(draw)
    heir = Heir()
    with pytest.raises(InvalidSystemError, match="added twice"):
        Systems[Late].add_update(heir.update, heir.update)
    assert [batch.names for batch in scope.batches()] == [("Draw", "Draw #2")]


def test_systems_for_any_tag_and_unresolved_annotations_are_accepted():
    ran = []

    def bare(ctx: Context):
        ran.append("bare")

    def general(ctx: Context[SystemsType], extra=1):
        ran.append("general")

    def unresolved(ctx: "Context[OnlyForTheChecker]"):  # noqa: F821
        ran.append("unresolved")

    def größe(ctx):
        ran.append("größe")

    Systems[Late].add_update(bare, general, unresolved, größe, Heir())
    Systems[Late].initialize()
    Systems[Late].update()
    assert ran == ["bare", "general", "unresolved", "größe"]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"every": 0}, ValueError),
        ({"every": float("nan")}, ValueError),
        ({"every": "1"}, TypeError),
        ({"order": "first"}, TypeError),
        ({"run_if": True}, InvalidSystemError),
        ({"run_if": lambda: True}, InvalidSystemError),
        ({"run_if": waits}, InvalidSystemError),
    ],
)
def test_a_bad_option_is_refused(options, error):
    with pytest.raises(error, match=next(iter(options))):
        Systems[Late].add_update(Draw(), **options)
    assert "Draw" not in Systems[Late].describe()


def test_adding_nothing_is_refused():
    with pytest.raises(InvalidSystemError, match="no systems"):
        Systems[Late].add_update()
