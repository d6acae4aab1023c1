"""Runs a game's frames with a timeline, catches its mistakes and, with `--watch`, reloads it.

`_source` imports the game afresh, `_rebuilding` starts it again, `carrying` takes a snapshot into
the new classes, and `timeline` goes back to the same moment with that and the input.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from mini_ecs.game._game import Game
from mini_ecs.game._messages import CommandError
from mini_ecs.game._run import Run
from mini_ecs.game._runner import GameRunner
from mini_ecs.game.watch._file_watcher import FileWatcher
from mini_ecs.game.watch._memory import Tidier
from mini_ecs.game.watch._messages import Messages
from mini_ecs.game.watch._rebuilding import Build, Rebuild
from mini_ecs.game.watch._source import Code, GameSource
from mini_ecs.game.watch.timeline._bar import TimelineBar
from mini_ecs.game.watch.timeline._controls import Controls
from mini_ecs.game.watch.timeline._timeline import Timeline
from mini_ecs.loop import Loop, SceneStack
from mini_ecs.pygame import Camera
from mini_ecs.pygame._internal import asset_folders, inspector_of

_NOT_LIVE = "The recorded input has the controls. F3 shows the timeline."


class DevRunner:
    """Takes the place of `GameRunner.frame`, from `--watch` or the first F3 on.

    Attributes:
        controls: The controls of the present run's timeline, if it has one.
        failure: The exception that has stopped the game: itself, or with `--watch` its text.
    """

    def __init__(self, runner: GameRunner) -> None:
        self.controls: Controls | None = None
        self.failure: Exception | str | None = None
        self._runner = runner
        self._watching = runner.options.watch
        self._messages = Messages()
        self._bar = TimelineBar(self._messages, self._play, self._take_over)
        self._run: Run | None = None
        self._tuning: object = self._saved_tuning
        self._tidier = Tidier()
        self._resume = False  # whether the game was going when it failed
        self._broken_save = False
        self._leaving = False  # for a replay's next run
        code = Code({}, {})
        self._source = GameSource(runner.director.game) if self._watching else None
        if self._source:
            code = self._source.code()
            own = runner.director.data_folder, runner.options.config, *runner.options.outputs
            ignored = list(filter(None, own))
            self._saves = FileWatcher(self._source.files, self._asset_folders, ignored)
        else:
            with suppress(CommandError):  # A game in no file can still be started again.
                code = Code(GameSource(runner.director.game).modules(), {})
        self._build = Build(runner.director, code)

    @property
    def _saved_tuning(self) -> object:
        return self._runner.director.settings.config.tuning

    def _asset_folders(self) -> list[Path]:
        level = self._runner.options.level
        own = [self._source.folder] if self._source else []
        return [*asset_folders(), *own, *([level.parent] if level else [])]

    # ---- each frame

    def frame(self, seconds: float) -> None:
        """Run one frame."""
        runner, inspector = self._runner, inspector_of(self._runner.app)
        if inspector and inspector.tool is None:
            inspector.tool = self._bar
            inspector.has_panels |= self._watching and runner.options.replay is not None
        attending = self._watching or runner.inspecting
        if not attending:
            self.finish()
        runner.director.reload_config()
        self._before_frame()
        try:
            with self._camera_on_target():
                runner.advance(seconds)
        except Exception as error:
            if not attending:
                raise
            self._fail(error)
            if not runner.options.headless:
                runner.app.present()
        has_scene = bool(runner.director.loop) or self.failure is not None
        if runner.told_to_stop or self._leaving or not (attending and has_scene):
            runner.close_if_finished()
        self._tidier.update()

    def finish(self) -> None:
        """Raise what would have ended the game if the inspector had not been open."""
        if isinstance(self.failure, Exception):
            raise self.failure
        divergences = self.controls.timeline.tape.divergences if self.controls else {}
        if divergences:
            raise divergences[min(divergences)]

    def _before_frame(self) -> None:
        self._follow_run()
        controls = self.controls
        ready = self._source and not (controls and controls.busy)
        mending = self._broken_save or self.failure is not None  # perhaps with a new module
        if ready and (files := self._saves.poll(any_python=mending)):
            self.reload(files)
        if self._saved_tuning is not self._tuning:
            self._retuned()
        if self.controls:
            self._drive(self.controls)

    def _follow_run(self) -> None:
        """Give each new run a timeline."""
        recorder, origin = self._build.director.recorder, self._build.origin
        run = origin.run if origin else None
        if run is self._run:
            return
        self._tidier.has_old_code |= self._run is not None
        self._run, self._leaving, self.controls = run, False, None
        if run and run.recorded and recorder.recording:
            self.controls = Controls(
                Timeline(run, recorder, self._restart), self._tuning_for_player
            )
        self._bar.controls = self.controls
        self._messages.status = ""

    def _drive(self, controls: Controls) -> None:
        runner, timeline = self._runner, controls.timeline
        inspector = inspector_of(runner.app)
        timeline.active = self._watching or runner.inspecting
        if _top(runner) is not timeline.loop and not controls.busy:
            return
        if inspector:
            controls.select(inspector.selection.entity, inspector.selection.field)
        if not controls.live and controls.playing and timeline.at_end:
            self._reach_the_end(controls)
        try:
            controls.update()
        except Exception as error:
            self._fail(error)
        expected = controls.live or runner.inspecting or timeline.run.recording
        self._messages.status = "" if expected or self.failure is not None else _NOT_LIVE

    def _reach_the_end(self, controls: Controls) -> None:
        runner, run = self._runner, controls.timeline.run
        if controls.timeline.looped or controls.busy:
            return
        if runner.inspecting:
            controls.playing = False
        elif run.recording:
            run.end()
            self._leaving = bool(runner.queue)
        else:
            controls.take_over()

    def _play(self) -> None:
        if (controls := self.controls) is None:
            return
        timeline = controls.timeline
        self._dismiss_failure()
        if timeline.run.recording and timeline.tape.finished and self._runner.queue:
            timeline.run.end()
            self._leaving = True
        else:
            controls.toggle()

    def _take_over(self) -> None:
        if self.controls and not self.controls.timeline.spoiled:
            self._dismiss_failure()
            self.controls.take_over()

    def _tuning_for_player(self) -> object:
        assert self.controls is not None
        timeline = self.controls.timeline
        recorded = timeline.run.recording and timeline.tape.retunes
        return timeline.run.tuning if recorded else self._saved_tuning

    def _retuned(self) -> None:
        """A saved config is recorded in live play. In the past, it replaces the recorded tuning."""
        old, self._tuning = self._tuning, self._saved_tuning
        if self.controls and not self.controls.live and old != self._tuning:
            self.controls.timeline.retuned()
            self.controls.show_change()

    @contextmanager
    def _camera_on_target(self) -> Iterator[None]:
        """After a jump in time, have the camera cut to what it follows, as no time passes."""
        camera = None
        if self.controls and self.controls.jumped:
            self.controls.jumped = False
            camera = self.controls.timeline.loop.camera
        if not isinstance(camera, Camera):
            yield
            return
        lag, camera.lag = camera.lag, 0.0
        try:
            yield
        finally:
            camera.lag = lag

    # ---- mistakes

    def _fail(self, error: Exception) -> None:
        """Stop the game at the step before an exception, and show that."""
        controls, top = self.controls, _top(self._runner)
        if self.failure is None:
            self._resume = controls.running if controls else bool(top and not top.paused)
            self.failure = str(error) if self._watching else error
            advice = "Save a fix to go on." if self._watching else "Closing the inspector ends it."
            where = f" at tick {controls.timeline.position}" if controls else ""
            self._messages.report(f"The game has stopped{where}. {advice}", error)
        if controls:
            controls.stop_before_failure()
        if top:
            top.paused = True

    def _dismiss_failure(self) -> None:
        if self.failure is not None:
            self.failure = None
            self._messages.clear()

    # ---- starting again

    def _restart(self) -> None:
        """Build the run again from the same code, for a seek that has no keyframe to start from."""
        self._open_the_rest(self._rebuild(self._build.director.game, self._build.code))

    def reload(self, files: list[str]) -> None:
        """Import the game afresh, start it, and go on from the same moment."""
        assert self._source is not None
        controls = self.controls
        timeline = controls.timeline if controls else None
        live = controls is None or controls.live
        covered = timeline is not None and _top(self._runner) is not timeline.loop
        going = covered or (controls.running if controls else True)
        going = self._resume if self.failure is not None else going
        position, problem = timeline.position if timeline else 0, ""
        try:
            with self._source.reimported() as game:
                if timeline:
                    problem = timeline.branch()
                    timeline.tape.play()
                rebuild = self._rebuild(game, self._source.code())
        except (Exception, SystemExit) as error:
            if timeline and live:
                timeline.tape.record()
            self._broken_save = True
            self._messages.report("That edit did not load, so the old code stays.", error)
            return
        finally:
            self._saves.rescan(report=False)
        self._tuning = self._saved_tuning
        self.failure, self._broken_save = None, False
        self._messages.clear()
        names = ", ".join(os.path.basename(file) for file in files[:3])
        notices = [f"reloaded {names}", *rebuild.notices]
        if problem := problem or rebuild.problem:
            replaying = "playing the recorded input through the new code"
            notices.append(f"{replaying if timeline else 'the run starts again'}, as {problem}")
        self._messages.notify("; ".join(filter(None, notices)))
        if controls:
            controls.resume(position, going=going, then=partial(self._open_the_rest, rebuild))
        else:
            self._open_the_rest(rebuild)

    def _rebuild(self, game: Game[Any], code: Code) -> Rebuild:
        """Play a new start of a game in place of the running one, or raise and leave that."""
        inspector = inspector_of(self._runner.app)
        picked = inspector.selection.entity if inspector else None
        timeline = self.controls.timeline if self.controls else None
        new = Build(self._build.director.successor(game), code)
        rebuild = Rebuild(self._build, new, timeline, picked)
        self._runner.direct(new.director)
        self._build, self._tidier.has_old_code = new, True
        if self._run:  # It is the same run, and keeps any timeline.
            self._run = new.director.run
        if inspector and new.origin:
            inspector.follow(new.origin.loop)
            inspector.selection.renumber(rebuild.picked)
        return rebuild

    def _open_the_rest(self, rebuild: Rebuild) -> None:
        try:
            if notice := rebuild.scenes.open_the_rest():
                self._messages.notify(notice)
        except Exception as error:
            self._fail(error)


def _top(runner: GameRunner) -> Loop | None:
    """Return the loop that is playing."""
    loop = runner.director.loop
    return (loop.top if loop else None) if isinstance(loop, SceneStack) else loop
