"""A registry: the systems, data, tasks and clock of one tag in one scope."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import partial
from typing import Any, Final

from mini_ecs._errors import InvalidSystemError, LifecycleError, MissingDataError
from mini_ecs.systems._admission import Member, admit, check_condition
from mini_ecs.systems._batch import CONDITION, SCRIPTS, Batch, Interval, Probe, Timer, probed
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._cleanup import run_all
from mini_ecs.systems._context import Context
from mini_ecs.systems._fuse import Call
from mini_ecs.systems._input import InputState, give_input
from mini_ecs.systems._ordering import arrange, targets
from mini_ecs.systems._tags import SystemsType, required_fields
from mini_ecs.systems._tasks import Tasks
from mini_ecs.systems._time import UpdateClock, require_number
from mini_ecs.systems.scripts._playing import ScriptStage
from mini_ecs.world import World
from mini_ecs.world._internal import add_restore_listener, attached


class Stage(Enum):
    """Where a registry is in its life. Each value ends the message for a call out of order."""

    CREATED = "is not initialized. Call initialize(), or start its loop, first."
    FAILED = "failed to initialize. Destroy it, and create it again."
    INITIALIZING = "is running its init systems. Make the call before or after initialize()."
    READY = "is already initialized. Add systems before initialize(), and call that once."
    UPDATING = "is in the middle of an update. Make the call between updates."
    DESTROYING = "is being destroyed. Make the call before destroy()."
    DESTROYED = "was destroyed. Create it again, or make a new Loop."


# Looking a member up on an enum is slow enough to show in `update`.
_READY: Final = Stage.READY
_UPDATING: Final = Stage.UPDATING


class Registry:
    """What `Systems[Tag]` refers to, from `create` to `destroy`."""

    def __init__(
        self,
        tag: type[SystemsType],
        world: World,
        static: SystemsType | None,
        loop: object,
        on_destroyed: Callable[[], object],
    ) -> None:
        self.tag = tag
        self.stage = Stage.CREATED
        self.clock = UpdateClock()
        self.tasks = Tasks(str(self), world, self.clock, self.require_alive)
        self.static = tag() if static is None and not required_fields(tag) else static
        self.static_data: dict[object, object] = {}  # what `set_data` was given
        self.ctx: Context = Context(self.tasks, self.static, self.static_data, loop, tag.__name__)
        self._scripts = attached(world, ScriptStage)
        self.script_functions = self._scripts.functions
        self._scripts.contexts.setdefault(tag.__name__, self.ctx)
        self._added: list[Batch] = []  # in running order from `initialize` on
        self.batches: list[Batch] = []  # those of them that update
        self.run_if: Call | None = None  # its phase's
        self.real_time = False  # likewise
        self.stopped = False  # whether `run_if` said no when it was last asked
        self.waiting: Timer | None = None  # the presses that are waiting out a freeze
        # Its loop's: names each of the library's systems that is to run after the game's.
        self.automatic: Callable[[], Iterable[tuple[str, Call]]] | None = None
        self.checked_dt, self.checked_span = 0.0, 0  # spares `Systems.update` checking a dt twice
        self._on_destroyed = on_destroyed
        self.set_probes(())
        add_restore_listener(world, self)

    def __str__(self) -> str:
        return f"Systems[{self.tag.__name__}]"

    def require(self, operation: str, *stages: Stage) -> None:
        """Raise `LifecycleError` unless the registry is at one of `stages`."""
        if self.stage not in stages:
            raise LifecycleError(f"{operation}: {self} {self.stage.value}")

    def require_alive(self, operation: str) -> None:
        """Raise `LifecycleError` once destruction has begun."""
        if self.stage in (Stage.DESTROYING, Stage.DESTROYED):
            self.require(operation)

    # ---- adding

    @property
    def members(self) -> list[Member]:
        """Its systems, which are in running order from `initialize` on."""
        return [member for batch in self._added for member in batch._members]

    def add(
        self,
        systems: Sequence[object],
        order: int,
        before: object,
        after: object,
        run_if: Call | None = None,
        every: float | None = None,
        *,
        updates: bool = True,
    ) -> Batch:
        """Add all of `systems` as one batch, or none of them."""
        operation = f"{self}.{'add_update' if updates else 'add_call_once'}"
        self.require(operation, Stage.CREATED, Stage.FAILED)
        if not isinstance(order, int):
            raise TypeError(f"{operation}: order must be an int, not {order!r}.")
        if not systems:
            raise InvalidSystemError(f"{operation}: no systems were given. Pass at least one.")
        constraints = targets(operation, "before", before), targets(operation, "after", after)
        if run_if is not None:
            check_condition(operation, self.tag, run_if)
        interval = None
        if every is not None:
            seconds = require_number(operation, "every", every, positive=True)
            interval = Interval(seconds, self.clock)
        members = self.members
        for system in systems:
            members.append(admit(operation, self.tag, system, members, updates=updates))
        batch = Batch(self.tag, members[-len(systems) :], order, *constraints, run_if, interval)
        try:
            for listener in batch._listeners:
                listener.listen(operation, self.ctx.world)
        except BaseException as error:
            run_all([listener.close for listener in batch._listeners], error)
        self._added.append(batch)
        if updates:
            batch._fuse(self._probes)
            self.batches.append(batch)
        return batch

    def arranged(self) -> list[Batch]:
        """Return what has been added so far, in running order."""
        if self.stage in (Stage.CREATED, Stage.FAILED):
            return arrange(str(self), self._added, complete=False)
        return self._added

    def enabled_systems(self) -> list[object]:
        """Return the systems whose batches are on, in running order."""
        return [m.system for batch in self.arranged() if batch.enabled for m in batch._members]

    # ---- running

    def initialize(self) -> None:
        """Run every `init`. If one fails, destroy the systems before it."""
        operation = f"{self}.initialize"
        self.require(operation, Stage.CREATED, Stage.FAILED)
        if self.static is None:
            name, fields = self.tag.__name__, ", ".join(required_fields(self.tag))
            raise MissingDataError(
                f"{operation}: {name} needs its static data ({fields}), but only the class was "
                f"given. Pass an instance, as in Phase({name}(...)), config.loop(world, "
                f"{name}(...)) or {self}.create(world, {name}(...))."
            )
        self._added = arrange(operation, self._added, complete=True)
        self.batches = [batch for batch in self._added if batch._updates]
        self.stage = Stage.INITIALIZING
        for index, member in enumerate(self.members):
            try:
                self._call(member, "init")
            except BaseException as error:
                try:
                    self._wind_down(self.members[:index], error)
                finally:
                    self.stage = Stage.FAILED
        self.stage = Stage.READY

    def update(self, dt: float, span: int, real_dt: float, alpha: float, state: InputState) -> None:
        """Run the batches and then the tasks, for `dt` seconds, which is `span` exact units."""
        if self.stage is not _READY:
            self.require(f"{self}.update", _READY)
        ctx: Any = self.ctx  # whose fields only its registry may write
        clock = self.clock
        ctx.dt = dt
        if self.waiting is not None:
            state, self.waiting = self.waiting.gathering(state).given(state), None
        if state is not ctx.input._all:
            give_input(ctx.input, state)
        clock.real_dt = real_dt
        clock.alpha = alpha
        if self.run_if is not None and not self._may_run(self.run_if):
            return
        clock.span = span
        clock.now += span
        clock.updates_begun += 1
        self.stage = _UPDATING
        try:
            for batch in self.batches:
                try:
                    if batch.enabled:
                        batch._run(ctx)
                    else:
                        batch._skip()
                except BaseException as error:
                    error.add_note(f"in {batch._culprit(error)} of {self}, at tick {clock.tick}")
                    raise
            if self.tasks.live:
                self._probed("(tasks)", self.tasks.resume_all)(ctx)
            if self.automatic is not None:
                for name, call in self.automatic():
                    try:
                        self._probed(name, call)(ctx)
                    except BaseException as error:
                        error.add_note(f"in system {name} of {self}, at tick {clock.tick}")
                        raise
            if self._scripts.playing:
                self._probed(SCRIPTS, self._scripts.update)(ctx)
        finally:
            self.stage = _READY
        clock.tick += 1

    def _may_run(self, run_if: Call) -> bool:
        self.stage = _UPDATING
        try:
            self.stopped = not self._probed(CONDITION, run_if)(self.ctx)
        except BaseException as error:
            error.add_note(f"in the run_if of the phase {self.tag.__name__}")
            raise
        finally:
            self.stage = _READY
        return not self.stopped

    def hold_input(self, state: InputState) -> None:
        """In place of an update, keep the presses, releases and text for the next one."""
        self.waiting = (self.waiting or Timer()).gathering(state)

    def conditions(self) -> list[str]:
        """Return what its phase says of when it runs, such as "if playing"."""
        conditions = [] if self.run_if is None else [f"if {name_of(self.run_if)}"]
        return conditions + ["on real time"] * self.real_time

    def automatic_names(self) -> list[str]:
        """Return the names of the library's systems that have work to do here just now."""
        return [name for name, _ in self.automatic()] if self.automatic else []

    def destroy(self) -> None:
        """Cancel the tasks, run every `destroy` if initialized, and leave the scope."""
        self.require(f"{self}.destroy", Stage.CREATED, Stage.FAILED, Stage.READY)
        try:
            self._wind_down(self.members if self.stage is Stage.READY else [])
        finally:
            self.stage = Stage.DESTROYED
            self._on_destroyed()
            if self._scripts.contexts.get(self.tag.__name__) is self.ctx:
                del self._scripts.contexts[self.tag.__name__]
            for batch in self.batches:
                for listener in batch._listeners:
                    listener.close()
            self._added, self.batches = [], []
            self.static_data.clear()
            self.automatic = None

    def _wind_down(self, members: Sequence[Member], error: BaseException | None = None) -> None:
        self.stage = Stage.DESTROYING
        # Tasks go first, since their `finally` blocks may use what the systems release.
        steps: list[Callable[[], None]] = [self.tasks.cancel_all]
        steps += [partial(self._call, member, "destroy") for member in members]
        run_all(steps, error)

    def _call(self, member: Member, method: str) -> None:
        if method in member.methods:
            try:
                member.methods[method](self.ctx)
            except BaseException as error:
                tick = self.clock.tick
                error.add_note(f"in system {member.name}.{method} of {self}, at tick {tick}")
                raise

    # ---- timing

    def set_probes(self, probes: Sequence[Probe]) -> None:
        """Rebuild the calls that `update` makes, inside these probes."""
        self._probes = probes
        self._probed_calls: dict[str, Call] = {}
        for batch in self.batches:
            batch._fuse(probes)

    def probe_again(self) -> None:
        """Ask the same probes afresh what to call."""
        self.set_probes(self._probes)

    def _probed(self, name: str, call: Call) -> Call:
        if name not in self._probed_calls:
            self._probed_calls[name] = probed(self._probes, self.tag, name, call)
        return self._probed_calls[name]

    # ---- what the world asks of a restore listener

    @property
    def updating(self) -> bool:
        """Whether an update is running, during which the world refuses `restore`."""
        return self.stage is _UPDATING

    def world_restored(self) -> None:
        """Cancel the tasks, since a world's snapshot does not hold them."""
        self.tasks.cancel_all()
