"""Starting a game again beside the running one, and carrying the run across."""

import traceback
from contextlib import suppress

from mini_ecs.game._director import Director
from mini_ecs.game._run import Run
from mini_ecs.game.watch._reopening import Reopening, copy_view
from mini_ecs.game.watch._source import Code
from mini_ecs.game.watch.carrying._migration import Move
from mini_ecs.game.watch.carrying._origin import Origin
from mini_ecs.game.watch.carrying._renaming import CarryError, Renaming
from mini_ecs.game.watch.timeline._timeline import Timeline
from mini_ecs.loop._internal import keeper_of, restore_unheard
from mini_ecs.state import difference
from mini_ecs.world import Entity


class Build:
    """One import of a game, as a director plays it."""

    def __init__(self, director: Director, code: Code) -> None:
        self.director = director
        self.code = code
        self._origin: Origin | None = None
        director.on_run = self._on_run
        if director.run:
            self._on_run(director.run)

    @property
    def origin(self) -> Origin | None:
        """How the run that is open began, if one is."""
        return self._origin if self._origin and self._origin.run.is_open else None

    def _on_run(self, run: Run) -> None:
        self._origin = Origin(run, self.code)
        # A run that is repeated loads no save as it starts: its recording holds what it loaded.
        interceptors = keeper_of(run.session.loop).interceptors
        interceptors.add(lambda snapshot: None if self.director.repeating else snapshot)


class Rebuild:
    """Starts `new` and closes `old`, or else raises and leaves `old` as it is.

    A timeline, which must be playing its tape, is left at its start.

    Attributes:
        scenes: Has the scenes above the run still to open.
        picked: The new id of the entity that was given as `picked`.
        problem: Why the run's state could not be carried, if it could not.
        notices: Whatever else starts again, for the user.
    """

    def __init__(
        self, old: Build, new: Build, timeline: Timeline | None, picked: Entity | None
    ) -> None:
        self.scenes = Reopening(old.director, new.director, Renaming(old.code, new.code))
        self.picked = picked
        self.problem = ""
        self.notices: list[str] = []
        origin, retunes = old.origin, bool(timeline and timeline.tape.retunes)
        try:
            self._start(old, new, timeline)
            if origin:
                if new.origin is None:
                    raise LookupError("The scene that was playing no longer starts a run.")
                self._carry(origin, new.origin, timeline)
        except BaseException:
            if timeline:
                timeline.tape.retunes = retunes
            with suppress(Exception):  # The first error is the one to show.
                _close(new.director)
            raise
        try:
            _close(old.director)
        except Exception as error:  # The new code is running, and may have mended this.
            traceback.print_exception(error)

    def _start(self, old: Build, new: Build, timeline: Timeline | None) -> None:
        run, config = old.origin.run if old.origin else None, new.director.settings.config
        if run and timeline:
            tuning = old.director.settings.config.tuning
            timeline.tape.retunes &= difference(config.tuning, tuning) is None
            whole = run.recording is not None and not run.recording.demo
            config = timeline.tape.start_config(config, whole=whole)
        new.director.repeating = (run, config) if run else None
        self.notices.append(self.scenes.open(run))
        new.director.repeating = None

    def _carry(self, old: Origin, new: Origin, timeline: Timeline | None) -> None:
        old.note()
        new.note()
        copy_view(old.loop, new.loop)
        move, keeper = Move(old, new), keeper_of(old.loop)
        try:
            if timeline:
                self.problem = timeline.move(new.run, move.carry, edited=new.code is not old.code)
            elif present := keeper.snapshot_unheard():
                restore_unheard(new.loop, move.carry(present))
            migration = move.migration()
        except CarryError as error:
            self.problem = self.problem or str(error)
        else:
            self.scenes.carrier.memo |= migration.pairs
            self.picked = self.picked and migration.ids.of(self.picked)
            self.notices += [f"the script {n} starts again" for n in sorted(migration.restarted)]
        for history in keeper.histories:
            history.clear()  # or each import would keep the one before it alive


def _close(director: Director) -> None:
    if director.loop is not None:
        director.loop.close()
