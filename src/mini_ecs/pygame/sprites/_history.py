"""How far each position and box moved in the latest steps, so that it can be drawn between them.

Each fixed phase's share of a move is measured apart and spread over that phase's own step, so
neither the order of the phases nor their rates matter. This is view, so it is kept beside the loop.
"""

from collections.abc import Callable, Sequence
from typing import Final, TypeAlias
from weakref import WeakKeyDictionary, ref

import numpy as np

from mini_ecs.collision import Box, PackedBox
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import stepper_of
from mini_ecs.motion import Position
from mini_ecs.motion._internal import Teleports
from mini_ecs.pygame.sprites._columns import Floats, Ids, ids_of, listed, points_of, transposed
from mini_ecs.pygame.sprites._sprite import Sprite
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import add_restore_listener, components_of

# In pixels a second. The eye cannot follow a sudden move that is faster, so it is drawn as a jump.
TELEPORT_SPEED: Final = 3000.0

Kind: TypeAlias = type[Position] | type[Box] | type[PackedBox]


class Track:
    """Every entity that has one kind of place: where the latest step left it, and its moves."""

    def __init__(self, world: World, kind: Kind, fastest: int) -> None:
        self._read = _reader(world, kind)
        self._ids, self._at = self._read()
        # By phase, four rows: the x and y of the move that is drawn, and of the one that was made.
        self._moves: dict[int, Floats] = {}
        self.disturbed = False
        """Whether something is known to have come or moved outside the steps."""
        self._lags: tuple[Sequence[float], Floats] | None = None
        if kind is Position:  # The game may have noted the step that came before the first frame.
            starts = [each.at(0.0) for each in world.query(Position)]
            self._moves[fastest] = np.tile(self._at - transposed(starts), (2, 1))

    def lags(self, ids: Ids, at: Floats, alphas: Sequence[float]) -> Floats:
        """Return how far behind their places, `at`, some entities are drawn in x and in y."""
        return self._pick(self._all_lags(alphas), ids, at)

    def lag(self, entity: Entity, x: float, y: float, alphas: Sequence[float]) -> Sequence[float]:
        """Return the same for one entity."""
        row = self._ids.searchsorted(entity)
        known = row < len(self._ids) and self._ids.item(row) == entity
        if known and self._at[:, row].tolist() == [x, y]:
            lag: list[float] = self._all_lags(alphas)[:, row].tolist()
            return lag
        self.disturbed = True
        return 0.0, 0.0

    def catch_up(self) -> None:
        """Start afresh with whatever has moved outside the steps, as by a load."""
        ids, at = self._read()
        self._moves = {phase: self._pick(moves, ids, at) for phase, moves in self._moves.items()}
        self._ids, self._at, self._lags = ids, at, None

    def measure(self, phase: int, longest: float, teleported: Sequence[int]) -> None:
        """Take what has moved since the last look as the work of one phase."""
        ids, at = self._read()
        moves = {other: self._pick(each, ids) for other, each in self._moves.items()}
        with np.errstate(invalid="ignore", over="ignore"):  # what is not finite does not glide
            made = at - self._pick(self._at, ids, missing=np.nan)
            change = made - moves[phase][2:] if phase in moves else made
            smooth = (np.fmin(abs(made), abs(change)) <= longest).all(axis=0)
        moves[phase] = np.concatenate([np.where(smooth, made, 0.0), made])
        if teleported:
            jumped = np.isin(ids, teleported)
            moves = {other: np.where(jumped, 0.0, each) for other, each in moves.items()}
        self._ids, self._at, self._moves, self._lags = ids, at, moves, None
        self.disturbed = False

    def _all_lags(self, alphas: Sequence[float]) -> Floats:
        if self._lags is None or self._lags[0] != alphas:
            lags = np.zeros(self._at.shape)
            for phase, alpha in enumerate(alphas):
                if phase in self._moves:
                    lags += self._moves[phase][:2] * (1.0 - alpha)
            self._lags = alphas, lags
        return self._lags[1]

    def _pick(
        self, values: Floats, ids: Ids, at: Floats | None = None, missing: float = 0.0
    ) -> Floats:
        """Return the columns of some entities, but not of any that is new or is no longer `at`."""
        if not len(self._ids):
            self.disturbed = True
            return np.full((len(values), len(ids)), missing)
        places = self._at
        if ids.tobytes() != self._ids.tobytes():  # Bytes are compared much faster than arrays.
            rows = np.minimum(self._ids.searchsorted(ids), len(self._ids) - 1)
            known, values = self._ids[rows] == ids, values.take(rows, axis=1)
            places = places.take(rows, axis=1)
        elif at is None or at.tobytes() == places.tobytes():
            return values
        else:
            known = np.ones(len(ids), np.bool_)
        if at is not None:
            known &= (places == at).all(axis=0)
        if known.all():
            return values
        self.disturbed = True
        return np.where(known, values, missing)


def _reader(world: World, kind: Kind) -> Callable[[], tuple[Ids, Floats]]:
    """Return the function that reads every place of one kind, in order of id."""

    def read_packed() -> tuple[Ids, Floats]:
        parts = [(np.empty(0, np.int64), np.empty((2, 0)))]
        for chunk in world.query(PackedBox).chunks():
            parts.append((chunk.entities, np.array([chunk[PackedBox.x], chunk[PackedBox.y]])))
        ids, at = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        order = ids.argsort(kind="stable")
        return ids[order], at.take(order, axis=1)

    if issubclass(kind, PackedBox):
        return read_packed
    ids, places = listed(world.query(Entity).having(kind), ids_of), listed(world.query(kind), tuple)
    return lambda: (ids(), points_of(places()))


class History(dict[Kind, Track]):
    """A track for each kind of place that has been drawn. A run that draws nothing pays nothing."""

    updating = False  # it never holds up a restore

    def __init__(self, loop: Loop) -> None:
        self._world = loop.world
        self._rates = [phase.hz for phase in loop.phases if phase.hz]
        self._teleports = Teleports()
        add_restore_listener(loop.world, self)
        stepper_of(loop).between_steps.add(self._before_step)
        stepper_of(loop).phase_watchers.add(self._after_step)

    def __missing__(self, kind: Kind) -> Track:
        fastest = max(range(len(self._rates)), key=self._rates.__getitem__, default=0)
        track = self[kind] = Track(self._world, kind, fastest)
        return track

    def world_restored(self) -> None:
        """Note a restore. One made in a step, as by a rewind, is drawn as its movement."""
        for track in self.values():
            track.disturbed = True

    def _before_step(self) -> None:
        for track in self.values():
            if track.disturbed or self._teleports.ids:
                track.catch_up()
        self._teleports.ids.clear()

    def _after_step(self, phase: int) -> None:
        noted, self._teleports.ids = self._teleports.ids, set()
        teleported = [
            entity
            for kind in ((Sprite, *self) if noted else ())
            for entity, component in components_of(self._world, kind).items()
            if id(component) in noted
        ]
        for track in self.values():
            track.measure(phase, TELEPORT_SPEED / self._rates[phase], teleported)


# The loop's hooks keep its history alive. A strong value here could keep the loop alive.
_histories: WeakKeyDictionary[Loop, ref[History]] = WeakKeyDictionary()


def history_of(loop: Loop) -> History:
    """Return the history of a loop, starting it if need be."""
    history = _histories[loop]() if loop in _histories else None
    if history is None:
        history = History(loop)
        _histories[loop] = ref(history)
    return history
