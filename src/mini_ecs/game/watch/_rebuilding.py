"""Replacing a running game with a new start of it, and carrying its snapshots across."""

import gc
import time
import traceback
from typing import Any

from mini_ecs.game._game import Game
from mini_ecs.game._run import Run
from mini_ecs.game._runner import GameRunner
from mini_ecs.game.watch._migration import Migrator, Stored
from mini_ecs.game.watch._named_objects import NamedObjects
from mini_ecs.game.watch._restarting import Restart, copy_view
from mini_ecs.game.watch._source import Code, clear_class_caches
from mini_ecs.game.watch._timeline import Timeline
from mini_ecs.loop import LoopSnapshot
from mini_ecs.loop._internal import (
    State,
    intercept_restores,
    lifecycle,
    private_restore,
    private_snapshot,
)
from mini_ecs.world import Entity, Subscription
from mini_ecs.world._internal import field_digest

_PICKLING_SECONDS = 0.003  # in each frame


class Rebuilder:
    """Knows the code and the named objects of the run that is being played.

    Attributes:
        migrator: The latest run's.
    """

    def __init__(self, runner: GameRunner, code: Code) -> None:
        self._runner = runner
        self._code = code
        self._building: NamedObjects | None = None
        self._blocks_loads = False
        self._holds: list[Subscription] = []
        self._unreleased: list[Stored] = []
        self._untidy = False
        self._next_freeze = 0.0
        self.migrator: Migrator | None = None
        runner.on_run = self._on_run
        if runner.run:
            self._on_run(runner.run)

    @property
    def run(self) -> Run | None:
        """The run whose loop is open, if any."""
        run = self._runner.run
        return run if run and lifecycle(run.session.loop) is State.IDLE else None

    def _on_run(self, run: Run) -> None:
        self._untidy |= self.migrator is not None
        objects = self._building or NamedObjects(self._code.modules)
        self.migrator = Migrator(run, self._code, objects)
        if self._building and self._blocks_loads:  # The recording holds what was loaded then.
            self._holds.append(intercept_restores(run.session.loop, lambda snapshot: None))

    def rebuild(
        self, game: Game[Any], code: Code, timeline: Timeline | None, picked: Entity | None = None
    ) -> tuple[Restart, Entity | None]:
        """Start `game` in place of the running one, or raise and leave that as it is.

        A timeline, which must be playing its tape, is left at its start.

        Returns:
            What has the scenes above the run still to open, and the new id of `picked`.
        """
        runner, run, old_loop = self._runner, self.run, self._runner.loop
        old, old_code = self.migrator, self._code
        if run and old:
            old.note_start()
        objects = old.objects if run and old else NamedObjects(old_code.modules)
        restart = Restart(runner, run, old_code, objects)
        present = private_snapshot(run.session.loop) if run and not timeline else None
        tuning, retunes = field_digest(runner.config.tuning), timeline and timeline.tape.retunes
        try:
            with runner.replacing(game):
                config = runner.config
                if run and timeline:
                    timeline.tape.retunes &= field_digest(config.tuning) == tuning
                    whole = run.recording is not None and not run.recording.demo
                    config = timeline.tape.start_config(config, whole=whole)
                self._code, self._building = code, NamedObjects(code.modules)
                self._blocks_loads = run is not None
                restart.open(game, code, self._building, config)
                if run and not self.run:
                    raise LookupError("The scene that was playing no longer starts a run.")
        except BaseException:
            self.migrator, self._code = old, old_code
            if timeline:
                timeline.tape.retunes = bool(retunes)
            raise
        finally:
            self._building = None
            while self._holds:
                self._holds.pop().cancel()
        if run and old and (new := self.migrator):
            new.note_start()
            copy_view(run.session.loop, new.run.session.loop)

            def carry(snapshot: LoopSnapshot, rewinds: bool) -> LoopSnapshot:
                return new.carry(snapshot, old, rewinds=rewinds)

            if timeline:
                timeline.move(new.run, game, carry)
            elif present:
                restart.restore(lambda: private_restore(new.run.session.loop, carry(present, True)))
            picked = picked and new.renumbered(picked, old)
            self._unreleased, new.unreleased = new.unreleased, []
        self._untidy = True
        try:
            if old_loop is not None:
                old_loop.close()
        except Exception as error:  # The new code is running, and may have mended this.
            traceback.print_exception(error)
        return restart, picked

    def tidy(self) -> bool:
        """Do a frame's share of letting go of the old code. Return whether any work is left."""
        deadline = time.perf_counter() + _PICKLING_SECONDS
        while self._unreleased and time.perf_counter() < deadline:
            self._unreleased.pop().release()
        if self._untidy and not self._unreleased:
            self._untidy, self._next_freeze = False, 0.0
            clear_class_caches()
            gc.unfreeze()
        if time.monotonic() > self._next_freeze:
            # Or each full collection would walk every keyframe, and stall a frame. The runner
            # unfreezes as it closes.
            gc.collect()
            gc.freeze()
            self._next_freeze = time.monotonic() + 1
        return self._untidy
