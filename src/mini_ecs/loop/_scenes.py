"""The scene stack: several loops, of which the top one is playing."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Self, TypeAlias

from mini_ecs._errors import LifecycleError
from mini_ecs.loop._callbacks import Callbacks
from mini_ecs.loop._feed import InputFeed, Key
from mini_ecs.loop._loop import Loop, State
from mini_ecs.systems import Scope
from mini_ecs.systems._internal import name_of, require_number, run_all
from mini_ecs.world import Subscription

Scene: TypeAlias = Callable[["SceneStack"], Loop]
"""A function that makes a world and a loop, adds systems, and returns the loop unstarted."""

# Scenes that change scene as they open, between two frames. No game chains this many on purpose.
_MAX_CHANGES = 1000


class _SharedFeed(InputFeed):
    """Knows what is really held, and passes everything on to the top scene's own feed."""

    target: InputFeed | None = None

    def _press(self, key: Key, strength: float) -> None:
        super()._press(key, strength)
        if self.target is not None:
            self.target._press(key, strength)

    def _lean(self, key: Key, strength: float) -> None:
        super()._lean(key, strength)
        if self.target is not None:
            self.target._lean(key, strength)

    def point(self, x: float, y: float) -> None:
        super().point(x, y)
        if self.target is not None:
            self.target.point(x, y)

    def type(self, text: str) -> None:
        super().type(text)
        if self.target is not None:
            self.target.type(text)

    def _active(self) -> InputFeed:
        return self.target or self

    def disconnect(self) -> None:
        """Stop passing input on. A press that the scene's menu took stays taken in the next."""
        if self.target is not None:
            self._taken |= self.target._taken
        self.target = None


@dataclass(slots=True)
class _Entry:
    """An open scene, and what to put back when it is uncovered."""

    loop: Loop
    overlay: bool
    was_paused: bool = False
    was_held: list[Key] = field(default_factory=list)

    def cover(self, feed: _SharedFeed) -> None:
        self.was_paused, self.loop.paused = self.loop.paused, True
        self.was_held = list(feed._held)
        feed.disconnect()

    def uncover(self, feed: _SharedFeed) -> None:
        self.loop.paused = self.was_paused
        self.connect(feed)

    def connect(self, feed: _SharedFeed) -> None:
        """Bring the scene's input up to date, with no press that another scene has had."""
        own = feed.target = self.loop.input
        for key in self.was_held:
            if key not in feed._held:
                own._press(key, 0)
        for key, strength in feed._held.items():
            own._inherit(key, strength)
            if key in feed._taken:
                own._take(key)
        own._leaning = dict(feed._leaning)
        own.point(*feed._pointer)


class SceneStack:
    """Scenes on top of one another, starting with `first`. Drive it as you would a `Loop`.

    Each scene is built in a new scope. A change asked for during a frame happens when the frame
    ends. The stack is true while it has a scene, so a game runs `while scenes:`.
    """

    def __init__(self, first: Scene) -> None:
        self._entries: list[_Entry] = []
        self._changes: deque[Callable[[], None]] = deque()
        self._depth = 0  # how many scenes there will be once the changes are made
        self._drawing_covered = False
        self._asked_in = 0  # the step of a match that asked for the changes that wait
        self._feed = _SharedFeed()
        self._on_open: Callbacks[Callable[[Loop], object]] = Callbacks()
        self._state = State.NEW
        self.push(first)

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def input(self) -> InputFeed:
        """The one feed for the whole game. It drives whichever scene is on top."""
        return self._feed

    @property
    def top(self) -> Loop:
        """The loop of the scene that is playing."""
        if not self._entries:
            raise LifecycleError("SceneStack.top: no scene is open. Start the stack, or push one.")
        return self._entries[-1].loop

    def on_open(self, callback: Callable[[Loop], object]) -> Subscription:
        """Call `callback` with each new scene's loop, in its scope, just before it starts."""
        return self._on_open.add(callback, "SceneStack.on_open")

    # ---- changes

    def push(self, scene: Scene, *, overlay: bool = False) -> None:
        """Pause the top scene and open `scene` above it.

        Beneath an `overlay` the paused scene is still drawn, but cannot change the stack. By
        default it does not run at all.
        """
        _require_scene("SceneStack.push", scene)
        self._request("SceneStack.push", partial(self._open, scene, overlay), adds=1)

    def pop(self) -> None:
        """Close the top scene, and resume the one beneath."""
        self._request("SceneStack.pop", self._close_top, removes=1)

    def replace(self, scene: Scene, *, overlay: bool = False) -> None:
        """Close the top scene, and then open `scene` in its place."""
        _require_scene("SceneStack.replace", scene)

        def swap() -> None:
            self._close_top()
            self._open(scene, overlay)

        self._request("SceneStack.replace", swap, removes=1, adds=1)

    def clear(self) -> None:
        """Close every scene, from the top down. Unless a `push` follows, the game is over."""
        self._request("SceneStack.clear", self._close_all, removes=self._depth)

    # ---- life cycle

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exc: object) -> None:
        self.close()

    def start(self) -> None:
        """Open the first scene. If that fails, the stack closes."""
        self._state.require("SceneStack.start", State.NEW)
        self._state = State.IDLE
        try:
            self._make_changes()
        except BaseException as error:
            run_all([self.close], error)

    def advance(self, seconds: float) -> None:
        """Run one frame of the top scene, after drawing the paused scenes that show through it."""
        seconds = require_number("SceneStack.advance", "seconds", seconds)
        self._state.require("SceneStack.advance", State.IDLE)
        if not self._entries and not self._changes:
            raise LifecycleError("SceneStack.advance: no scene is left. Loop `while scenes:`.")
        self._make_changes()
        if self._entries:
            lowest = len(self._entries) - 1
            while lowest > 0 and self._entries[lowest].overlay:
                lowest -= 1
            with self._busy():
                self._drawing_covered = True
                for entry in self._entries[lowest:-1]:
                    entry.loop._run_frame(seconds, with_input=False)
                self._drawing_covered = False
                # A further step would ask for the same change again.
                self.top._run_frame(seconds, with_input=True, stop=lambda: bool(self._changes))
            self._make_changes()

    def close(self) -> None:
        """Close every scene, from the top down, even if one raises. Closing twice is fine."""
        self._state.require("SceneStack.close", State.NEW, State.IDLE, State.CLOSED)
        self._state = State.BUSY
        try:
            self._close_all()
        finally:
            self._state = State.CLOSED
            self._changes.clear()

    # ---- making changes

    @contextmanager
    def _busy(self) -> Iterator[None]:
        self._state = State.BUSY
        try:
            yield
        finally:
            self._state, self._drawing_covered = State.IDLE, False

    def _request(
        self, operation: str, change: Callable[[], None], *, removes: int = 0, adds: int = 0
    ) -> None:
        self._state.require(operation, State.NEW, State.IDLE, State.BUSY)
        if self._drawing_covered:  # Whatever made it ask is likely to hold in every frame.
            return
        if self._is_asked_again():
            return
        if removes > self._depth:
            raise LifecycleError(f"{operation}: no scene is left to close. Push one first.")
        self._depth += adds - removes
        self._changes.append(change)
        # A scene's loop can be busy while the stack is not, as when a debugger steps it.
        stepping = any(entry.loop._state is State.BUSY for entry in self._entries)
        if self._state is State.IDLE and not stepping:
            self._make_changes()

    def _is_asked_again(self) -> bool:
        """Whether the asker is an online step that would not have run offline.

        A match cannot stop at a change of scene, and runs its steps on guesses first.
        """
        for entry in self._entries:
            stepper = entry.loop._stepper
            if stepper.pilot and stepper.running:
                if not self._changes:
                    self._asked_in = stepper.steps_begun
                covered = entry is not self._entries[-1]
                return stepper.guessing or covered or self._asked_in != stepper.steps_begun
        return False

    def _make_changes(self) -> None:
        if not self._changes:
            return
        with self._busy():
            try:
                for _ in range(_MAX_CHANGES):
                    self._changes.popleft()()
                    if not self._changes:
                        return
                raise LifecycleError(
                    f"SceneStack: {_MAX_CHANGES} changes of scene with no frame between them. "
                    "Look for scenes that open one another as they start."
                )
            finally:
                self._changes.clear()  # any that are left counted on one that failed
                self._depth = len(self._entries)

    def _open(self, scene: Scene, overlay: bool) -> None:
        with Scope() as scope:
            loop = scene(self)
            if not isinstance(loop, Loop) or loop.scope is not scope:
                raise TypeError(
                    f"SceneStack: the scene {name_of(scene)} returned {loop!r}. It must make a new "
                    "Loop each time it is called, outside any Scope of its own, and return it."
                )
            try:
                for callback in self._on_open:
                    callback(loop)
                loop.start()
            except BaseException as error:
                run_all([loop.close], error)
        if self._entries:
            self._entries[-1].cover(self._feed)
        self._entries.append(_Entry(loop, overlay))
        self._entries[-1].connect(self._feed)

    def _close_top(self) -> None:
        self._feed.disconnect()
        try:
            self._entries.pop().loop.close()
        finally:
            if self._entries:
                self._entries[-1].uncover(self._feed)

    def _close_all(self) -> None:
        run_all([self._close_top] * len(self._entries))


def _require_scene(operation: str, scene: object) -> None:
    if not callable(scene):
        raise TypeError(
            f"{operation}: {scene!r} is not a scene. Pass the function that builds its loop, "
            "uncalled."
        )
