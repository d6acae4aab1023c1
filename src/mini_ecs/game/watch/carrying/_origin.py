"""How a run began: all that one import of the game set up, for an edit to be compared with."""

from contextlib import suppress
from functools import cached_property
from types import ModuleType
from weakref import WeakKeyDictionary

from mini_ecs.game._run import Run
from mini_ecs.game.watch._source import Code
from mini_ecs.game.watch.carrying._merging import Moment
from mini_ecs.loop import LoopSnapshot
from mini_ecs.loop._internal import RunState, keeper_of, state_of, stepper_of
from mini_ecs.state import Places, Table
from mini_ecs.world._internal import Record, decoration_makers, records_in


class Origin:
    """One run as one import of the game built it. Make it before the loop starts, if possible.

    Attributes:
        began: Whether it saw the start. If not, there are no `records`, and nothing is merged.
        records: The entities at the start.
        tables: What the state's objects held then.
        set_up: The globals and the static data, and the handles that the library gave the game.
        sources: For each snapshot that was carried here, its first state and that state's origin.
    """

    def __init__(self, run: Run, code: Code) -> None:
        self.run = run
        self.code = code
        self.loop = run.session.loop
        self.began = False
        self.records: list[Record] = []
        self.tables: list[Table] = []
        self.last_id = 0
        self.sources: WeakKeyDictionary[LoopSnapshot, tuple[RunState, Origin]] = WeakKeyDictionary()
        # Before the first frame, and before any save that the game loads as it starts.
        self._hooks = [
            stepper_of(self.loop).frame_watchers.add(lambda entering: self.note()),
            keeper_of(self.loop).interceptors.add(self._before_restore),
        ]

    def note(self) -> None:
        """Look at the loop, which has started, unless that has been done."""
        if not self._hooks:
            return
        while self._hooks:
            self._hooks.pop().cancel()
        run, loop, keeper = self.run, self.loop, keeper_of(self.loop)
        self.start, self.phases = keeper.start, list(keeper.phases)
        self.rules = decoration_makers(loop.world)
        launch = run.launch
        given = {"launch": launch, "session": run.session, "feed": loop.input}
        given |= {"config": launch.config, "bindings": launch.bindings}
        self.set_up = Places(globals_of(self.code) | given | self.start.others.named)
        self.tables = list(self.start.state.image.tables)
        if not stepper_of(loop).steps_begun:
            with suppress(TypeError):  # It cannot be copied, so its input will be played instead.
                world = state_of(keeper.capture("--watch")).world
                self.records, self.tables, self.last_id = records_in(world)
                self.began = True

    def _before_restore(self, snapshot: LoopSnapshot) -> LoopSnapshot:
        self.note()
        return snapshot

    @cached_property
    def moment(self) -> Moment:
        """What everything held at the start."""
        return Moment([*self.set_up.image.tables, *self.tables])


def globals_of(code: Code) -> dict[str, object]:
    """Return the variables of a game's modules and classes, by name and by module and name."""
    named: dict[str, object] = {}
    for module_name, module in code.modules.items():
        for name, value in vars(module).items():
            if isinstance(value, type) and value.__module__ == module_name:
                held = vars(value).items()
                named |= {f"class {name}.{n}": each for n, each in held if n.isupper()}
            elif not (name.startswith("__") or isinstance(value, ModuleType)):
                named[f"global {module_name}.{name}"] = named[f"global {name}"] = value
    return named
