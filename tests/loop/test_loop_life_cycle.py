import weakref
from dataclasses import dataclass

import pytest

from mini_ecs import Base, Fixed, Late, LifecycleError, Loop, Scope, Systems, World


@dataclass
class Once:
    name: str
    log: list
    fails_in: str = ""

    def init(self, ctx):
        self.log.append(f"init {self.name}")
        if self.fails_in == "init":
            raise KeyError

    def destroy(self, ctx):
        self.log.append(f"destroy {self.name}")
        if self.fails_in == "destroy":
            raise KeyError


@pytest.mark.parametrize(
    ("fails_in", "expected"),
    [
        ("init", "init a, init b, destroy a"),
        ("destroy", "init a, init b, init c, destroy a, destroy b, destroy c"),
    ],
)
def test_a_failure_still_destroys_what_started_and_frees_the_tags(world, fails_in, expected):
    log = []
    loop = Loop(world)
    Systems[Fixed].add_call_once(Once("a", log))
    Systems[Base].add_call_once(Once("b", log, fails_in))
    Systems[Late].add_call_once(Once("c", log))
    with pytest.raises(KeyError), loop:
        pass
    Loop(world)
    loop.close()
    assert ", ".join(log) == expected
    Systems[Fixed].initialize()


def test_a_loop_that_cannot_create_a_registry_leaves_the_scope_as_it_was(world):
    Systems[Late].create()
    with pytest.raises(LifecycleError, match=r"Systems\[Late\].*already exists"):
        Loop(world)
    Systems[Fixed].create()
    Systems[Late].initialize()


def test_a_loop_makes_its_own_scope_current_while_it_runs(world):
    seen = []

    class Look:
        def update(self, ctx):
            seen.append((Systems[Late].data(str), ctx.loop))

        init = destroy = update

    with Scope() as scope:
        loop = Loop(world)
        Systems[Late].set_data("mine")
        Systems[Fixed].add_update(Look())
    with loop:
        loop.advance(1 / 60)
        loop.step()
    assert seen == [("mine", loop)] * 4
    assert (loop.scope, loop.world) == (scope, world)


def test_calls_out_of_order_are_refused(world):
    loop = Loop(world)
    for call in (loop.step, lambda: loop.advance(0)):
        with pytest.raises(LifecycleError, match="has not started"):
            call()
    with loop, pytest.raises(LifecycleError, match="already started"):
        loop.start()
    for call in (loop.start, loop.step, lambda: loop.advance(0)):
        with pytest.raises(LifecycleError, match="is closed"):
            call()


@pytest.mark.parametrize("call", [Loop.step, Loop.close, lambda loop: loop.advance(0)])
def test_a_system_cannot_drive_its_loop(world, call):
    loop = Loop(world)
    Systems[Late].add_update(lambda ctx: call(ctx.loop))
    with loop, pytest.raises(LifecycleError, match="between frames"):
        loop.advance(0)


def test_hooks_run_around_each_step_and_can_restore(world):
    log = []
    loop = Loop(world)
    Systems[Fixed].add_update(lambda ctx: world.spawn())
    snapshot = world.snapshot()
    loop.before_step(lambda: log.append(("before", loop.ticks, len(world))))
    loop.after_step(lambda: log.append(("after", loop.ticks, len(world))))
    loop.after_step(lambda: world.restore(snapshot))
    with loop:
        loop.advance(2 / 60)
    assert log == [("before", 0, 0), ("after", 1, 1), ("before", 1, 0), ("after", 2, 1)]


def test_a_cancelled_hook_is_not_called_again_even_in_the_same_step(world):
    log = []
    with Loop(world) as loop:
        loop.after_step(lambda: loop.ticks == 2 and second.cancel())
        second = loop.after_step(lambda: log.append(loop.ticks))
        loop.step(3)
    assert log == [1]


def test_closing_lets_go_of_what_the_hooks_hold():
    class History:
        def record(self): ...

    history, loop = History(), Loop(World())
    loop.after_step(history.record)
    held = weakref.ref(history)
    del history
    loop.close()
    assert held() is None
