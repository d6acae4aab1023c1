"""Finding the systems of frame phases that change the state, without running any twice."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Final, NamedTuple, TypeAlias

from mini_ecs.loop._state import LoopSnapshot, StateKeeper
from mini_ecs.loop.guards._code import reach
from mini_ecs.state import Fingerprint
from mini_ecs.systems import Context, SystemsType
from mini_ecs.systems._internal import Call, Listener, Registry, any_waiting, pressed_now
from mini_ecs.world import Visual, World
from mini_ecs.world._internal import editor_of, explain

Report: TypeAlias = Callable[[str, str], object]  # takes who did it, and what

FRAME_REMEDY: Final = (
    "Only fixed phases may, or the game will not rewind, save or replay exactly. Move the system "
    "to one, or use loop.send. Derive what is only for show from Visual, or spawn it in "
    "ctx.effects."
)

_FIRST_SWEEP: Final = 0.25  # seconds
_BETWEEN_SWEEPS: Final = 1.6  # seconds, for each `_ENTITIES` entities, so that the cost is bounded
_ENTITIES: Final = 1000
_HUNT: Final = 1.0  # seconds
_READS_INPUT: Final = frozenset({"pressed", "held", "strength", "axis"})
_RESHAPES: Final = frozenset(
    {"spawn", "spawn_many", "clone", "despawn", "clear", "disable", "enable", "play", "start"}
    | {"add", "replace", "remove", "discard", "set_unique", "discard_unique"}
)


class Reading(NamedTuple):
    """The state at one moment, as `StateKeeper.fingerprint` gives it."""

    walk: Fingerprint
    checksum: str

    def change(self, later: "Reading", *, values: bool = True) -> str | None:
        """Return the first difference in words, if there is one."""
        if later.checksum == self.checksum:
            return None
        found = self.walk.difference(later.walk)
        return "the checksums differ" if found is None else explain(found, values=values)


@dataclass(slots=True)
class _Known:
    """What has been learnt of one system. Its code is read at its first call, after its `init`."""

    occasions: set[object] = field(default_factory=set)
    reads_input: bool = False
    is_plain: bool = False  # It needs watching only in a sweep or a hunt.


class FrameGuard:
    """Compares the state before and after the systems of frame phases.

    A reading costs about as much as a frame, so unless told to read `always`, it chooses:

    - Around a system that may add or remove things, it only counts entities and components.
    - It reads around one system on each new occasion: its first event, or a first press.
    - Now and then it sweeps, reading around all of a frame's systems together. If they differ it
      hunts, reading around each system until it has the culprit.
    """

    def __init__(
        self,
        world: World,
        keeper: StateKeeper,
        registries: Sequence[Registry],
        report: Report,
        ignore: Collection[type],
        *,
        always: bool,
    ) -> None:
        self._keeper = keeper
        self._registries = {each.tag: each for each in registries}
        self._report = report
        self._ignore = ignore
        self._always = always
        self._world = world
        self._storage = editor_of(self._world).storage
        self._stores: dict[type, Collection[object]] = {}  # of the classes that are state
        self._classes = 0  # how many the world knew when those were chosen
        self._known: defaultdict[tuple[type, str], _Known] = defaultdict(_Known)
        self._swept = self._sweeping = False
        self._alert = always  # whether plain systems are watched too
        self._rewrap = False
        self._updates = 0  # of the frame phases, when the latest frame ended
        self._wait = _FIRST_SWEEP  # until the next sweep, or until a hunt is given up
        self._hunted: str | None = None  # the change whose culprit is sought
        self._caught = False
        # Each of these is None unless it has been taken since the state last had a right to change.
        self._counts: list[int] | None = None
        self._before_sweep: Reading | None = None
        self._latest: Reading | None = None

    def on_frame(self, begins: bool) -> None:
        """Hear that a frame, or a call of `Loop.step`, begins or ends."""
        if not begins:
            self.on_steps()
            clocks = [each.clock for each in self._registries.values()]
            if self._updates != (updates := sum(each.updates_begun for each in clocks)):
                self._updates = updates
                self._plan_next_frame(clocks[0].real_dt)

    def on_steps(self) -> None:
        """Hear that the frame phases give way to something that may change the state."""
        before = self._before_sweep
        self._counts = self._before_sweep = None
        if before and (change := self._change_since(before)):
            self._hunted, self._wait = change, _HUNT
        self._latest = None

    def on_restore(self, snapshot: LoopSnapshot) -> LoopSnapshot:
        """Hear of a restore or a load, which any phase may ask for."""
        self._counts = self._before_sweep = self._latest = None
        return snapshot

    def guarded(self, tag: type[SystemsType], name: str, call: Call) -> Call:
        """A probe, which leaves the systems of other phases as they are."""
        if tag not in self._registries:
            return call
        registry, known = self._registries[tag], self._known[tag, name]
        if known.is_plain and not self._alert:
            return call
        culprit = f"{name} in {tag.__name__}, a frame phase,"
        system = next((each.system for each in registry.members if each.name == name), None)
        queues = system.queues if isinstance(system, Listener) else ()

        def guarded_call(ctx: Context) -> object:
            waiting = queues and any(map(any_waiting, queues))
            if queues and not waiting:  # Its handler will not run.
                return call(ctx)
            if not known.occasions:
                names = reach(registry, name).names
                known.reads_input = not names.isdisjoint(_READS_INPUT)
                known.is_plain = not (queues or known.reads_input or names & _RESHAPES)
                self._rewrap = True
            pressed = pressed_now(ctx.input) if known.reads_input else ()
            # The first sweep covers the ordinary calls of the systems that have run by then.
            is_new = pressed not in known.occasions and (self._swept or pressed or waiting)
            known.occasions.add(pressed)
            before = self._read_before(closely=bool(is_new)) if is_new or self._alert else None
            self._latest = None
            counts = self._counts = self._count()
            result = call(ctx)
            if self._counts and (before or self._count() != counts):
                self._judge(culprit, before, counts)
            return result

        return guarded_call

    def _read_before(self, *, closely: bool) -> Reading | None:
        if self._sweeping and self._before_sweep is None:
            self._before_sweep = self._read()
        if closely or self._always or self._hunted is not None:
            return (self._alert and self._latest) or self._read()
        return None

    def _judge(self, culprit: str, before: Reading | None, counts: list[int]) -> None:
        if change := self._change_since(before) if before else self._recount(counts):
            self._caught, self._before_sweep, self._sweeping = True, None, False
            self._report(culprit, change)

    def _plan_next_frame(self, seconds: float) -> None:
        self._sweeping = False
        self._wait -= seconds
        if self._caught or self._always:  # A sweep would only find the same again.
            self._hunted = None
        elif self._wait <= 0 and self._hunted is not None:
            change, self._hunted, self._caught = self._hunted, None, True
            self._report("A frame phase", change)
        elif self._wait <= 0:
            self._swept = self._sweeping = True
            self._wait = _BETWEEN_SWEEPS * max(1, len(self._world) / _ENTITIES)
        alert = self._always or self._sweeping or self._hunted is not None
        if alert != self._alert or self._rewrap:
            self._alert, self._rewrap = alert, False
            for registry in self._registries.values():
                registry.probe_again()

    def _read(self) -> Reading | None:
        try:
            self._latest = Reading(*self._keeper.fingerprint("checksum", self._ignore))
        except TypeError:  # A value is refused, as the game hears if it asks for a snapshot.
            self._latest = None
        return self._latest

    def _change_since(self, before: Reading) -> str | None:
        after = self._read()
        # Without values the text repeats, and so Python shows it once however many levels start.
        return after and before.change(after, values=self._always)

    def _count(self) -> list[int]:
        storage = self._storage
        stores = storage.stores
        if len(stores) != self._classes:
            self._classes, hidden = len(stores), (Visual, *self._ignore)
            self._stores = {k: each for k, each in stores.items() if not issubclass(k, hidden)}
        return [storage.last_id, len(storage.shapes), *map(len, self._stores.values())]

    def _recount(self, before: list[int]) -> str | None:
        """Put a difference of counts in words. A class that is merely new makes none."""
        last_id, entities, *held = self._count()
        if last_id != before[0] or entities < before[1]:
            return f"it {'spawned' if last_id > before[0] else 'despawned'} an entity"
        if entities == before[1]:  # or else a query has unpacked entities that were made in bulk
            earlier = chain(before[2:], repeat(0))
            for kind, old, new in zip(self._stores, earlier, held, strict=False):
                if old != new:
                    return f"it {'added' if new > old else 'removed'} a {kind.__name__}"
        return None
