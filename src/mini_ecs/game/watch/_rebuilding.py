"""Replacing a running game with a new start of it, and carrying its state across."""

import gc
import time
import traceback
from contextlib import suppress
from typing import Any

from mini_ecs.game._game import Game
from mini_ecs.game._run import Run
from mini_ecs.game._runner import GameRunner
from mini_ecs.game.watch._migration import Move
from mini_ecs.game.watch._origin import Origin
from mini_ecs.game.watch._renaming import CarryError
from mini_ecs.game.watch._restarting import Restart, copy_view
from mini_ecs.game.watch._source import Code, clear_class_caches
from mini_ecs.game.watch._timeline import Timeline
from mini_ecs.loop._internal import State, keeper_of, lifecycle, restore_unheard
from mini_ecs.state import difference
from mini_ecs.world import Entity, Subscription


class Rebuilder:
    """Knows the code that is running, and how the latest run began."""

    def __init__(self, runner: GameRunner, code: Code) -> None:
        self._runner = runner
        self._code = code
        self._origin: Origin | None = None
        self._holds: list[Subscription] | None = None  # while a run is built again
        self._untidy = False
        self._next_freeze = 0.0
        runner.on_run = self._on_run
        if runner.run:
            self._on_run(runner.run)

    @property
    def run(self) -> Run | None:
        """The run whose loop is open, if any."""
        run = self._runner.run
        return run if run and lifecycle(run.session.loop) is State.IDLE else None

    def _on_run(self, run: Run) -> None:
        self._untidy |= self._origin is not None
        self._origin = Origin(run, self._code)
        if self._holds is not None:  # The recording holds what was loaded then.
            self._holds.append(keeper_of(run.session.loop).interceptors.add(lambda snapshot: None))

    def rebuild(
        self, game: Game[Any], code: Code | None, timeline: Timeline | None, picked: Entity | None
    ) -> tuple[Restart, Entity | None]:
        """Start `game` in place of the running one, or raise and leave that as it is.

        With no `code`, it is the same game. A timeline, which must be playing its tape, is left at
        its start.

        Returns:
            What has the scenes above the run still to open, and the new id of `picked`.
        """
        old_loop, old = self._runner.loop, self._origin if self.run else None
        if old:
            old.note()
        present = keeper_of(old.loop).snapshot_unheard() if old and not timeline else None
        restart = self._start_again(game, code or self._code, timeline)
        if old and (new := self._origin):
            new.note()
            copy_view(old.loop, new.loop)
            move = Move(old, new)
            if timeline:
                restart.problem = timeline.move(new.run, game, move.carry, edited=code is not None)
            elif present:
                try:
                    restore_unheard(new.loop, move.carry(present))
                except CarryError as error:
                    restart.problem = str(error)
            with suppress(CarryError):  # `problem` says so.
                restart.carrier.memo |= move.migration().pairs
                picked = picked and move.migration().ids.of(picked)
                scripts = [
                    f"the script {n} starts again" for n in sorted(move.migration().restarted)
                ]
                restart.notice = "; ".join(filter(None, [restart.notice, *scripts]))
            for history in keeper_of(old.loop).histories:
                history.clear()  # or each import would keep the one before it alive
        self._untidy = True
        try:
            if old_loop is not None:
                old_loop.close()
        except Exception as error:  # The new code is running, and may have mended this.
            traceback.print_exception(error)
        return restart, picked

    def _start_again(self, game: Game[Any], code: Code, timeline: Timeline | None) -> Restart:
        runner, run, before = self._runner, self.run, (self._origin, self._code)
        restart = Restart(runner, run, self._code, code)
        tuning, retunes = runner.config.tuning, timeline and timeline.tape.retunes
        self._code, self._holds = code, [] if run else None
        try:
            with runner.replacing(game):
                config = runner.config
                if run and timeline:
                    timeline.tape.retunes &= difference(config.tuning, tuning) is None
                    whole = run.recording is not None and not run.recording.demo
                    config = timeline.tape.start_config(config, whole=whole)
                restart.open(game, config)
                if run and not self.run:
                    raise LookupError("The scene that was playing no longer starts a run.")
        except BaseException:
            self._origin, self._code = before
            if timeline:
                timeline.tape.retunes = bool(retunes)
            raise
        finally:
            for hold in self._holds or ():
                hold.cancel()
            self._holds = None
        return restart

    def tidy(self) -> None:
        """Once a second: let go of any old code, and keep the garbage collector's pauses short."""
        if time.monotonic() < self._next_freeze:
            return
        if self._untidy:
            self._untidy = False
            clear_class_caches()
            gc.unfreeze()
        # Or each full collection would walk every keyframe, and stall a frame. The runner
        # unfreezes as it closes.
        gc.collect()
        gc.freeze()
        self._next_freeze = time.monotonic() + 1
