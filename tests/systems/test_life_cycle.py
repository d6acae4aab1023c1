import asyncio
import subprocess
import sys
import threading
import traceback
from dataclasses import dataclass

import pytest

from mini_ecs import (
    Base,
    Context,
    Fixed,
    Late,
    LifecycleError,
    MissingDataError,
    Scope,
    Systems,
    SystemsType,
    systems_for,
)


@dataclass(slots=True)
class Once:
    name: str
    log: list
    fails_in: str = ""

    def note(self, method):
        self.log.append(f"{method} {self.name}")
        if method == self.fails_in:
            raise KeyError(self.name)

    def init(self, ctx):
        self.note("init")

    def destroy(self, ctx):
        self.note("destroy")


class Full(Once):
    def update(self, ctx):
        self.note("update")


def idle(ctx):
    pass


def test_every_method_runs_by_ascending_order_with_ties_as_added():
    log = []
    Systems[Base].create()
    Systems[Base].add_update(Full("c", log), Full("d", log))
    Systems[Base].add_call_once(Once("e", log))
    Systems[Base].add_update(Full("f", log))
    Systems[Base].add_update(Full("b", log), order=-1)
    Systems[Base].add_call_once(Once("a", log), order=-2)
    Systems[Base].initialize()
    Systems[Base].update()
    Systems[Base].destroy()
    assert log == (
        [f"init {name}" for name in "abcdef"]
        + [f"update {name}" for name in "bcdf"]
        + [f"destroy {name}" for name in "abcdef"]
    )


def test_an_alias_shares_its_registry_and_a_subtag_has_its_own():
    class Physics(Systems[Fixed]):
        pass

    class Slow(Fixed):
        pass

    log = []

    def fixed_system(ctx: Context[Fixed]):
        log.append(ctx.tick)

    Physics.create()
    Systems[Slow].create()
    Systems[Fixed].add_update(fixed_system)
    systems_for(Slow).add_update(fixed_system)
    Physics.initialize()
    Physics.update()
    Systems[Fixed].update()
    assert log == [0, 1]
    with pytest.raises(LifecycleError, match=r"Systems\[Slow\] is not initialized"):
        Systems[Slow].update()


@pytest.mark.parametrize("method", ["create", "update", "initialize", "destroy", "describe"])
def test_a_call_without_a_tag_is_refused(method):
    with pytest.raises(LifecycleError, match=rf"Systems\.{method}: no tag"):
        getattr(Systems, method)()


def test_what_is_not_a_tag_or_a_world_is_refused():
    for call in (lambda: Systems[int], lambda: Systems[Base()], lambda: systems_for(SystemsType)):
        with pytest.raises(TypeError, match="is not a tag"):
            call()
    with pytest.raises(TypeError, match="already has a tag"):
        Systems[Base][Late]
    with pytest.raises(TypeError, match="has no instances"):
        Systems[Base]()
    with pytest.raises(TypeError, match="is not a world"):
        Systems[Base].create("world")


CALLS = {
    "create": lambda: Systems[Base].create(),
    "add_update": lambda: Systems[Base].add_update(idle),
    "add_call_once": lambda: Systems[Base].add_call_once(Once("a", [])),
    "initialize": lambda: Systems[Base].initialize(),
    "update": lambda: Systems[Base].update(),
    "destroy": lambda: Systems[Base].destroy(),
    "set_data": lambda: Systems[Base].set_data(1),
}


@pytest.mark.parametrize(
    ("done", "allowed"),
    [
        ("", "create"),
        ("create", "add_update add_call_once initialize destroy set_data"),
        ("create initialize", "update destroy set_data"),
        ("create initialize update destroy", "create"),
    ],
)
@pytest.mark.parametrize("call", CALLS)
def test_only_calls_in_order_are_allowed(done, allowed, call):
    for earlier in done.split():
        CALLS[earlier]()
    if call in allowed.split():
        CALLS[call]()
    else:
        with pytest.raises(LifecycleError, match=rf"Systems\[Base\]\.{call}: "):
            CALLS[call]()


@pytest.mark.parametrize("call", [name for name in CALLS if name != "set_data"])
@pytest.mark.parametrize("method", ["init", "update", "destroy"])
def test_a_system_cannot_drive_its_own_registry(method, call):
    refused = []

    class Meddler(Full):
        def note(self, running):
            if running == method:
                with pytest.raises(LifecycleError):
                    CALLS[call]()
                refused.append(running)

    Systems[Base].create()
    Systems[Base].add_update(Meddler("m", []))
    for step in ("initialize", "update", "destroy"):
        CALLS[step]()
    assert refused == [method]


def test_checks_hold_under_python_dash_o():
    code = "from mini_ecs import *; Systems[Base].create(); Systems[Base].update()"
    result = subprocess.run([sys.executable, "-O", "-c", code], capture_output=True, text=True)
    assert "LifecycleError" in result.stderr


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, mini_ecs; print({'pygame', 'pydantic', 'numpy'} & set(sys.modules))"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.strip() == "set()"


def test_destroy_before_initialize_calls_nothing_and_leaves_nothing():
    log = []
    Systems[Base].create()
    Systems[Base].add_update(Full("a", log))
    Systems[Base].set_data(3)
    Systems[Base].destroy()
    for step in ("create", "initialize", "update"):
        CALLS[step]()
    assert log == []
    with pytest.raises(MissingDataError):
        Systems[Base].data(int)


def test_an_error_keeps_its_type_and_names_the_system_and_the_registry_goes_on():
    log = []
    broken = Full("b", log)
    Systems[Fixed].create()
    Systems[Fixed].add_update(Full("a", log), broken, Full("c", log))
    Systems[Fixed].initialize()
    Systems[Fixed].update()
    broken.fails_in = "update"
    with pytest.raises(KeyError) as caught:
        Systems[Fixed].update()
    assert caught.value.__notes__ == ["in system Full #2 of Systems[Fixed], at tick 1"]
    assert "Full_2_1(ctx)" in "".join(traceback.format_exception(caught.value))
    broken.fails_in = ""
    log.clear()
    Systems[Fixed].update()
    assert log == ["update a", "update b", "update c"]


def test_an_error_in_a_nested_registry_names_both_systems():
    def outer(ctx):
        Systems[Late].update()

    Systems[Late].create()
    Systems[Late].add_update(Full("a", [], "update"))
    Systems[Late].initialize()
    Systems[Base].create()
    Systems[Base].add_update(idle, outer)
    Systems[Base].initialize()
    with pytest.raises(KeyError) as caught:
        Systems[Base].update()
    assert caught.value.__notes__ == [
        "in system Full of Systems[Late], at tick 0",
        "in system outer of Systems[Base], at tick 0",
    ]


@pytest.mark.parametrize("then", ["destroy", "create"])
def test_a_failed_init_destroys_the_systems_before_it_once(then):
    log = []
    Systems[Base].create()
    Systems[Base].add_call_once(Once("a", log), Once("b", log, "init"), Once("c", log))
    with pytest.raises(KeyError) as caught:
        Systems[Base].initialize()
    assert "Once #2.init of Systems[Base]" in caught.value.__notes__[0]
    with pytest.raises(LifecycleError, match="failed to initialize"):
        Systems[Base].update()
    CALLS[then]()
    assert log == ["init a", "init b", "destroy a"]


def test_every_destroy_runs_and_no_error_is_lost():
    log = []
    Systems[Base].create()
    Systems[Base].add_call_once(Once("a", log, "destroy"), Once("b", log, "destroy"))
    Systems[Base].add_call_once(Once("c", log))
    Systems[Base].initialize()
    with pytest.raises(KeyError, match="'a'") as caught:
        Systems[Base].destroy()
    assert log[3:] == ["destroy a", "destroy b", "destroy c"]
    assert "KeyError('b')" in caught.value.__notes__[1]
    Systems[Base].create()


def test_one_context_is_always_current(world):
    seen = []
    Systems[Base].create(world)
    Systems[Base].add_update(seen.append)
    Systems[Base].initialize()
    Systems[Base].update(0.5)
    Systems[Base].update(0.25)
    ctx = seen[0]
    assert ctx is seen[1]
    assert ctx.world is world
    assert (ctx.dt, ctx.real_dt, ctx.time, ctx.tick, ctx.alpha) == (0.25, 0.25, 0.75, 2, 0)
    with pytest.raises(LifecycleError, match=r"no loop runs Systems\[Base\]"):
        _ = ctx.loop


@pytest.mark.parametrize("dt", [-1, float("nan"), float("inf")])
def test_a_bad_dt_is_refused(dt):
    Systems[Base].create()
    Systems[Base].initialize()
    for _ in range(2):
        with pytest.raises(ValueError, match="dt must be finite"):
            Systems[Base].update(dt)


def test_data_is_keyed_by_type_or_key_and_private_to_its_tag():
    Systems[Base].create()
    Systems[Late].create()
    Systems[Late].set_data(0)
    Systems[Late].set_data(True, key=object)
    Systems[Late].set_data(["a"], key=list[str])
    assert [Systems[Late].data(kind) for kind in (int, object, list[str])] == [0, True, ["a"]]
    with pytest.raises(MissingDataError, match=r"Systems\[Base\] has no int data"):
        Systems[Base].data(int)


@pytest.mark.parametrize(("value", "key"), [(Once, None), ([1], None), (Once, Once), (1, "one")])
def test_a_class_a_bare_list_or_a_bad_key_is_refused_as_data(value, key):
    Systems[Base].create()
    with pytest.raises(TypeError, match="set_data"):
        Systems[Base].set_data(value, key=key)


def test_a_scope_keeps_its_registries_between_visits(scope):
    Systems[Base].create()
    Systems[Base].set_data("outer")
    with Scope() as inner:
        Systems[Base].create()
        Systems[Base].set_data("inner")
        with scope:
            assert Systems[Base].data(str) == "outer"
    assert Systems[Base].data(str) == "outer"
    with inner, inner:
        assert Systems[Base].data(str) == "inner"


def test_the_current_scope_is_per_thread_and_per_asyncio_task():
    seen = []
    barrier = threading.Barrier(2, timeout=10)

    def in_thread(name):
        with Scope():
            Systems[Base].create()
            Systems[Base].set_data(name)
            barrier.wait()
            seen.append((name, Systems[Base].data(str)))

    async def in_task(name):
        with Scope():
            Systems[Base].create()
            Systems[Base].set_data(name)
            await asyncio.sleep(0)
            seen.append((name, Systems[Base].data(str)))

    async def both():
        await asyncio.gather(in_task("c"), in_task("d"))

    threads = [threading.Thread(target=in_thread, args=name) for name in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    asyncio.run(both())
    assert sorted(seen) == [(name, name) for name in "abcd"]
