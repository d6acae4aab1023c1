"""The loop: turns the length of each frame into updates of its phases."""

import warnings
from collections.abc import Callable, Collection, Sequence
from enum import Enum
from itertools import chain
from typing import Final, Self, TypeGuard, TypeVar, TypeVarTuple

from mini_ecs._errors import LifecycleError
from mini_ecs.loop._automatic import AutomaticSystems
from mini_ecs.loop._feed import InputFeed, InputView, Viewpoint
from mini_ecs.loop._flow import FreezeCall, Request
from mini_ecs.loop._phase import DEFAULT_PHASES, Phase, check_phases
from mini_ecs.loop._state import LoopSnapshot, StateKeeper
from mini_ecs.loop._stepper import RunningPhase, Sent, Stepper
from mini_ecs.loop.guards._guard import Guard
from mini_ecs.state import attributes
from mini_ecs.systems import Context, Fixed, InputState, Scope, SystemsType
from mini_ecs.systems._internal import (
    Stage,
    create_registry,
    current_scope,
    name_of,
    require_number,
    require_player,
    run_all,
    to_units,
)
from mini_ecs.world import Subscription, World
from mini_ecs.world._internal import editor_of, require_instance

E = TypeVar("E", bound=Enum)
Ts = TypeVarTuple("Ts")

_SLOW_HZ: Final = 8  # below this, the default `max_frame_time` has no room for two steps
_MAX_STALLS: Final = 5  # so many frames in a row of a second or more are not stalls


class State(Enum):
    """Where a loop is in its life. Each value ends the message for a call out of order."""

    NEW = "it has not started. Call start() first, or use it in a `with` block."
    IDLE = "it has already started. Start it once."
    BUSY = "it is running systems. Make the call between frames."
    CLOSED = "it is closed. Make a new one."

    def require(self, operation: str, *states: "State") -> None:
        """Raise `LifecycleError` unless this is one of `states`."""
        if self not in states:
            raise LifecycleError(f"{operation}: {self.value}")


class Loop:
    """Runs a game's phases: the fixed ones at their rates, and the others once a frame.

    It creates a registry for each phase, in the current scope. Add systems to those, start the
    loop, and call `advance` with the length of each frame. The loop never reads a clock itself.

    Args:
        world: What the systems work on.
        phases: The phases, in running order. The default is `Fixed` at 60 Hz, `Base`, `Late`.
            Fixed phases must be adjacent. Their steps interleave by end time, and ties as listed.
        max_frame_time: A longer frame is cut to this many seconds. The default keeps true speed
            down to four frames a second, and stops a stall from being followed by a flood of steps.
            A loop that is slower than 8 Hz always has room for two steps.

    Raises:
        LifecycleError: The current scope already has a registry for one of the tags.

    Example:
        >>> from mini_ecs import Fixed, Late, Loop, Systems, World
        >>> loop = Loop(World())
        >>> _ = Systems[Fixed].add_update(lambda ctx: print("step", ctx.tick))
        >>> _ = Systems[Late].add_update(lambda ctx: print("draw"))
        >>> with loop:  # starts it, and closes it
        ...     loop.advance(1 / 30)
        step 0
        step 1
        draw
    """

    def __init__(
        self,
        world: World,
        phases: Sequence[Phase] = DEFAULT_PHASES,
        *,
        max_frame_time: float = 0.25,
    ) -> None:
        self._phases = tuple(phases)
        check_phases(self._phases)
        self._max_frame_time = require_number(
            "Loop", "max_frame_time", max_frame_time, positive=True
        )
        if 0 < (fastest := max(phase.hz or 0 for phase in self._phases)) < _SLOW_HZ:
            self._max_frame_time = max(self._max_frame_time, 2 / fastest)
        self._stalls = 0
        self._world = world
        self.effects: World = World()
        """A second world, for entities that are only for show, such as sparks and floating text.

        Any phase may change it. No snapshot, checksum or save includes it.
        """
        self._subscriptions = editor_of(world).subscriptions
        self._scope = current_scope()
        self._feed = InputFeed()
        self._state = State.NEW
        self._paused = False
        self._time_scale = 1.0
        self._restore_at_start: LoopSnapshot | None = None
        self._running: list[RunningPhase] = []
        try:
            for phase in self._phases:
                registry = create_registry(self._scope, phase.tag, world, phase.static, self)
                registry.run_if, registry.real_time = phase.run_if, phase.real_time
                dt = 0.0 if phase.hz is None else 1 / phase.hz
                view = InputView(self._feed, registry.ctx.input, fixed=bool(dt))
                self._running.append(RunningPhase(registry, view, dt))
        except BaseException as error:
            run_all([each.registry.destroy for each in self._running], error)
        self._fixed = [each for each in self._running if each.dt]
        self._stepper = Stepper(
            world, self._fixed, [phase.hz for phase in self._phases if phase.hz]
        )
        registries = [each.registry for each in self._running]
        self._keeper = StateKeeper(world, self._stepper, registries)
        self._automatic = AutomaticSystems(self._phases, registries, self._stepper.flow)
        self._guard = Guard(self._scope, self._stepper, self._keeper, registries)

    @property
    def world(self) -> World:
        """The world that every phase works on."""
        return self._world

    @property
    def phases(self) -> tuple[Phase, ...]:
        """The phases, in running order."""
        return self._phases

    @property
    def scope(self) -> Scope:
        """The scope that the loop was made in, which is current while it runs."""
        return self._scope

    @property
    def input(self) -> InputFeed:
        """Where to report presses, releases and the pointer."""
        return self._feed

    @property
    def camera(self) -> Viewpoint | None:
        """What turns the pointer into `ctx.input.aim`: anything with a `to_world(x, y)` method.

        Unless it is set, it is the first one that the loop finds as it starts: in the static data,
        or else in a system's fields.
        """
        return self._stepper.camera

    @camera.setter
    def camera(self, camera: Viewpoint | None) -> None:
        if camera is not None and not _is_camera(camera):
            raise TypeError(f"Loop.camera: {camera!r} has no to_world method. Pass a Camera.")
        self._stepper.camera = camera

    @property
    def ticks(self) -> int:
        """How many steps the first fixed phase has had, frozen or not. A restore turns it back."""
        return self._stepper.ticks

    @property
    def step_input(self) -> InputState:
        """The input that the latest step of the first fixed phase saw."""
        self._stepper.step_input_was_read = True
        return self._stepper.step_input

    @property
    def paused(self) -> bool:
        """While true, no fixed step runs, and frame phases have `dt == 0` unless `real_time`."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if self._paused and not paused:
            # The key that closed the pause menu must not make the player jump.
            for phase in self._fixed:
                phase.view.drop_edges()
        self._paused = bool(paused)

    @property
    def time_scale(self) -> float:
        """Game seconds per real second. It changes how often steps come, never their size.

        What a fixed system sets it to is state, which a restore or a load brings back.
        """
        ruled = self._stepper.ruled_scale
        return self._time_scale if ruled is None else ruled

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        scale = require_number("Loop", "time_scale", scale)
        if self._subscriptions.actor == "rules":
            self._stepper.ruled_scale = scale
        else:
            self._time_scale, self._stepper.ruled_scale = scale, None

    @property
    def frozen(self) -> bool:
        """Whether the latest step was one that `ctx.freeze` held."""
        return self._stepper.flow.is_frozen(self._stepper.clock.reached)

    def state(self, kind: type[E]) -> E:
        """Return the member of an enum that the game is in, as `ctx.state` does in a system."""
        return self._stepper.flow.current("ctx.state", kind)

    def _set_state(self, ctx: Context, state: Enum) -> None:
        self._request(ctx, self._stepper.flow.to_state("ctx.set_state", state))

    def _freeze(self, ctx: Context, seconds: float) -> None:
        self._require_fixed("ctx.freeze")
        self._request(ctx, FreezeCall(require_number("ctx.freeze", "seconds", seconds)))

    def _request(self, ctx: Context, request: Request) -> None:
        """Grant what the rules or the set-up ask for. What the view asks for is input."""
        is_view = self._fixed and all(phase.registry.ctx is not ctx for phase in self._fixed)
        if is_view and self._keeper.started and self._subscriptions.actor != "rules":
            self._stepper.sent.append(Sent(request))
        else:
            self._stepper.flow.grant(request, self._stepper.clock.reached)

    def alpha(self, tag: type[SystemsType] = Fixed) -> float:
        """Return how much of a fixed phase's next step has passed, in [0, 1)."""
        tags = [each.registry.tag for each in self._fixed]
        fitting = [tag] if tag in tags else [each for each in tags if tag in each.__mro__]
        if fitting:
            return self._stepper.clock.alpha(tags.index(fitting[0]))
        fixed = ", ".join(each.__name__ for each in tags) or "none"
        raise ValueError(
            f"Loop.alpha: {name_of(tag)} is not a fixed phase. Pass one that is (here: {fixed})."
        )

    def send(self, event: object, *, player: int = 1) -> None:
        """Tell the simulation something from outside it: from a menu, or a network task.

        The event is emitted as the next step of the first fixed phase begins. It counts as input,
        so replays hold it, and `ctx.input.sender(event)` is `player`. Any thread may call this.

        Example:
            >>> from mini_ecs import Fixed, Loop, Systems, World, on_event
            >>> class Surrender: ...
            >>> loop = Loop(World())
            >>> _ = Systems[Fixed].add_update(on_event(Surrender, lambda ctx, _: print(ctx.tick)))
            >>> with loop:
            ...     loop.step(5)
            ...     loop.send(Surrender())
            ...     loop.step()
            5
        """
        self._require_fixed("Loop.send")
        self._state.require("Loop.send", State.NEW, State.IDLE, State.BUSY)
        require_instance("Loop.send", "event", event)
        require_player("Loop.send", player)
        self._stepper.sent.append(Sent(event, player))

    # ---- the whole state

    def snapshot(self) -> LoopSnapshot:
        """Set aside the whole state: the world, the time, and all that the fixed phases remember.

        Call it between steps: from outside the loop, a frame phase or a step hook.

        Raises:
            LifecycleError: A fixed system is running, or a fixed phase has a live coroutine that
                is not `droppable`.
            TypeError: A component or a system's field holds a value whose state cannot be read.

        Example:
            >>> from mini_ecs import Fixed, Loop, Systems, World
            >>> loop = Loop(World())
            >>> _ = Systems[Fixed].add_update(lambda ctx: ctx.world.spawn(), every=0.9)
            >>> with loop:
            ...     loop.step(30)
            ...     checkpoint = loop.snapshot()
            ...     loop.step(100)
            ...     first_time = loop.checksum()
            ...     loop.restore(checkpoint)
            ...     loop.step(100)
            ...     loop.checksum() == first_time
            True
        """
        self._state.require("Loop.snapshot", State.IDLE, State.BUSY)
        snapshot = self._keeper.snapshot("Loop.snapshot")
        self._guard.arm()
        snapshot._histories = [tuple(each) for each in self._keeper.histories]
        return snapshot

    def restore(self, snapshot: LoopSnapshot) -> None:
        """Go back to a snapshot. The run then goes on exactly as it would have from that moment.

        The old values go back into the same objects, so every reference to them stays good.
        No handler fires. Input, `effects` and the frame phases go on as they were, and their
        reactive systems hear the difference. A loop that has not started is restored as it starts.

        Raises:
            LifecycleError: A fixed system or a handler is running.
        """
        if not isinstance(snapshot, LoopSnapshot):
            raise TypeError(
                f"Loop.restore: a {type(snapshot).__name__} is not a loop's snapshot. Take one "
                "with loop.snapshot(); a world's is for world.restore()."
            )
        self._state.require("Loop.restore", State.NEW, State.IDLE, State.BUSY)
        self._guard.arm()
        if self._keeper.started:
            self._keeper.restore("Loop.restore", snapshot)
        else:
            self._restore_at_start = snapshot

    def checksum(self, *, ignore: Collection[type] = ()) -> str:
        """Return a digest of the whole state, which is equal in any process.

        Args:
            ignore: Component classes to leave out, as every `Visual` is.

        Raises:
            LifecycleError: The loop has not started, or a fixed system is running.
        """
        self._state.require("Loop.checksum", State.IDLE, State.BUSY)
        self._keeper.require_between_steps("Loop.checksum")
        return self._keeper.fingerprint("Loop.checksum", ignore)[1]

    # ---- hooks

    def before_step(self, callback: Callable[[], object]) -> Subscription:
        """Call `callback` before each step of the first fixed phase, outside any update.

        The step sees the input that the callback feeds, and runs even if the callback pauses.
        """
        self._require_fixed("Loop.before_step")
        return self._stepper.before_step.add(callback, "Loop.before_step")

    def after_step(self, callback: Callable[[], object]) -> Subscription:
        """Call `callback` after each step of the first fixed phase, outside any update."""
        self._require_fixed("Loop.after_step")
        return self._stepper.after_step.add(callback, "Loop.after_step")

    def intercept_input(self, callback: Callable[[InputState], InputState]) -> Subscription:
        """Pass the input of each step of every fixed phase through `callback`.

        The step sees what it returns. Steps come in the same order at any frame rate, so a
        recorder keeps the states it is given, and a replay returns them in that order.
        """
        self._require_fixed("Loop.intercept_input")
        return self._stepper.interceptors.add(callback, "Loop.intercept_input")

    # ---- life cycle

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exc: object) -> None:
        self.close()

    def start(self) -> None:
        """Initialize the phases in order. If one fails, the loop closes."""
        self._state.require("Loop.start", State.NEW)
        self._state = State.BUSY
        try:
            with self._scope:
                for phase in self._running:
                    self._subscriptions.actor = "set-up" if phase.dt else "view"
                    phase.registry.initialize()
                self._automatic.start(self._scope)
                self._keeper.note_start()
                self._keeper.started = True
                if self.camera is None:
                    self.camera = self._find_camera()
                if self._restore_at_start is not None:
                    self._keeper.restore("Loop.restore", self._restore_at_start)
        except BaseException as error:
            self._shut_down(error)
        finally:
            self._subscriptions.actor = "set-up"
        self._state = State.IDLE

    def close(self) -> None:
        """Destroy the phases in order, all of them even if one raises. Closing twice is fine."""
        self._state.require("Loop.close", State.NEW, State.IDLE, State.CLOSED)
        self._shut_down()

    def _shut_down(self, error: BaseException | None = None) -> None:
        if self._state is not State.CLOSED:
            self._state = State.CLOSED
            self._guard.close()
            self._stepper.drop_hooks()
            self._keeper.close()
            self._automatic.close()
            self._restore_at_start = None
            registries = (phase.registry for phase in self._running)
            with self._scope:
                run_all((r.destroy for r in registries if r.stage is not Stage.DESTROYED), error)

    def _find_camera(self) -> Viewpoint | None:
        registries = [phase.registry for phase in self._running]
        static = ([*attributes(r.static).values(), *r.static_data.values()] for r in registries)
        systems = (getattr(m.system, "__self__", m.system) for r in registries for m in r.members)
        held = chain(*static, *([each, *attributes(each).values()] for each in systems))
        return next(filter(_is_camera, held), None)

    # ---- running

    def advance(self, seconds: float) -> None:
        """Run one frame that took `seconds`: each fixed step that is due, and other phases once.

        A step is due when within a nanosecond, so each frame of 1/60 s gives exactly one at 60 Hz.
        Five frames in a row that look like milliseconds get a warning.

        Raises:
            ValueError: `seconds` is negative or not finite.
            LifecycleError: The loop has not started, is closed, or is already running systems.
        """
        self._run_frame(require_number("Loop.advance", "seconds", seconds), with_input=True)

    def step(self, count: int = 1) -> None:
        """Run only the fixed phases, for `count` steps of the first, paused or not.

        Raises:
            LifecycleError: As for `advance`, or the loop has no fixed phase.
        """
        self._require_fixed("Loop.step")
        if self._stepper.pilot:
            raise LifecycleError("Loop.step: an online match decides when to step. Call advance.")
        if not isinstance(count, int):
            raise TypeError(f"Loop.step: count must be an int, not {count!r}.")
        if count < 0:
            raise ValueError(f"Loop.step: count must be 0 or more, not {count}.")
        for phase in self._running:
            phase.view.claims = []  # No menu runs, so no press waits for one.
        self.input._pass_on_text()
        self._run("Loop.step", self._stepper.run, count * self._stepper.clock.spans[0], _never)

    def _run_frame(
        self, seconds: float, *, with_input: bool, stop: Callable[[], bool] = bool
    ) -> None:
        if self._stalls < _MAX_STALLS:
            self._notice_milliseconds(seconds)
        self._run("Loop.advance", self._run_phases, seconds, with_input, stop)

    def _notice_milliseconds(self, seconds: float) -> None:
        is_stall = seconds >= 1 and seconds > self._max_frame_time
        self._stalls = self._stalls + 1 if is_stall else 0
        if self._stalls == _MAX_STALLS:
            warnings.warn(
                f"Loop.advance: frame after frame is as long as {seconds:g} seconds, and is cut to "
                f"{self._max_frame_time:g}. If those are milliseconds, divide them by 1000. If "
                "not, raise max_frame_time, or use loop.step.",
                RuntimeWarning,
                stacklevel=4,
            )

    def _run_phases(self, seconds: float, with_input: bool, stop: Callable[[], bool]) -> None:
        stepper = self._stepper
        real_dt = min(seconds, self._max_frame_time)
        game_dt = real_dt * self.time_scale
        game_span = to_units(game_dt)
        if not self._fixed and stepper.flow.state.coming:
            stepper.flow.change_states()
        for phase in self._running:
            if not phase.dt:
                if phase.registry.real_time:
                    dt, span = real_dt, to_units(real_dt)
                else:
                    dt, span = (0.0, 0) if self._stands_still() else (game_dt, game_span)
                alpha = stepper.clock.alpha(0) if self._fixed else 0.0
                state = phase.view.take(stepper.camera) if with_input else phase.view.idle()
                phase.registry.update(dt, span, seconds, alpha, state)
            elif phase is self._fixed[0] and stepper.pilot:
                stepper.pilot.update()
            elif phase is self._fixed[0] and not self._paused:
                stepper.run(game_span, lambda: self._stands_still() or stop())

    def _stands_still(self) -> bool:
        return self._paused or not self.time_scale

    def _run(self, operation: str, work: Callable[[*Ts], None], *arguments: *Ts) -> None:
        """Do `work` as the loop's one call at a time, in its scope."""
        self._state.require(operation, State.IDLE)
        for watcher in self._stepper.frame_watchers or ():
            watcher(True)
        self._state = State.BUSY
        actor, self._subscriptions.actor = self._subscriptions.actor, "view"
        try:
            with self._scope:
                work(*arguments)
        finally:
            self._subscriptions.actor = actor
            self._state = State.IDLE
            for watcher in self._stepper.frame_watchers or ():
                watcher(False)

    def _require_fixed(self, operation: str) -> None:
        if not self._fixed:
            raise LifecycleError(f"{operation}: the loop has no fixed phase. Give a Phase an hz.")


def _never() -> bool:
    return False


def _is_camera(thing: object) -> TypeGuard[Viewpoint]:
    return callable(getattr(type(thing), "to_world", None))
