"""A recording that can be played from any point, and recorded over: the input behind a timeline."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mini_ecs._files import FileError, Place
from mini_ecs.data.configs._config import Config, action_names, actions_of
from mini_ecs.data.replays._file import Run
from mini_ecs.data.replays._input import ActionsByName, Controls
from mini_ecs.data.replays._playback import Playback
from mini_ecs.data.replays._player import DivergenceError, RunPlayer
from mini_ecs.data.replays._recorder import Recorder
from mini_ecs.data.replays._replay import RecordedRun, tuned
from mini_ecs.data.saves._format import SaveFormat
from mini_ecs.loop import Loop, LoopSnapshot


class Mark(NamedTuple):
    """A moment between steps, after the restores and loads that were recorded there."""

    ticks: int
    """The steps of the first fixed phase so far. No rewind turns this back."""
    steps: int
    """The steps of every fixed phase."""


@dataclass(kw_only=True)
class _LenientPlayer(RunPlayer):
    """Skips the actions and events that the game no longer has, and plays on past a divergence."""

    after_tick: Callable[[DivergenceError | None], object]

    def _events(self, controls: Controls) -> list[object]:
        try:
            return super()._events(controls)
        except FileError:
            return []

    def on_tick(self) -> None:
        try:
            super().on_tick()
        except DivergenceError as error:
            self.after_tick(error.with_traceback(None))
        else:
            self.after_tick(None)


class Tape:
    """The run that a recorder is recording, or that a playback is playing into it.

    It moves only the input. Its owner puts the loop in the state that goes with each `Mark`.

    Attributes:
        snapshots: Those that the recorded restores go back to, by id.
        retunes: Whether it calls `retune` as the recorded tuning changes.
        divergences: Each checksum that has differed, under the `Mark.ticks` where it did.
    """

    _run: Run  # while playing

    def __init__(
        self,
        recorder: Recorder,
        playback: Playback | None,
        config: Config[Any],
        saves: SaveFormat | None,
        retune: Callable[[Any], object],
    ) -> None:
        assert recorder._current is not None
        self._recorder = recorder._current
        self.snapshots: dict[int, LoopSnapshot] = {}
        self.retunes = True
        self.divergences: dict[int, DivergenceError] = {}
        self._place = Place(Path("recording"))
        self._ignore: Collection[type] | None = None  # as in `RunPlayer`
        self._length = 0
        self._adopt(config, saves, retune)
        if playback is not None:
            self._replace(playback._detach())

    def _adopt(
        self, config: Config[Any], saves: SaveFormat | None, retune: Callable[[Any], object]
    ) -> None:
        self._config, self._saves, self._retune = config, saves, retune
        self._recorder.history.kept = self.snapshots
        self._recorder.cursor.loop.before_step(self._recorder.catch_up)

    def _replace(self, player: RunPlayer) -> None:
        """Play the rest of a replay, which the recorder has followed so far."""
        cursor, steps = self._recorder.cursor, player.input.length
        if cursor.steps > steps:  # The loop has run on past its end.
            self.play()
            return
        fields = ["input", "edits", "history", "saves", "cut_short"]
        fields += ["retunings"] if player.retune else []
        fields += ["checksums"] if player.ignore is not None else []
        theirs = {name: getattr(player.run, name) for name in fields}
        self._run = self._recorder.so_far().model_copy(update=theirs)
        rates = [phase.hz for phase in cursor.loop.phases if phase.hz]
        self._length = round(steps * rates[0] / sum(rates))
        self._place, self._ignore = player.place, player.ignore
        self.snapshots.update(player.snapshots)
        self.go_to(self.mark)

    # ---- where it is

    @property
    def playing(self) -> bool:
        """Whether it supplies the input. Otherwise it records the player's."""
        return self._recorder.player is not None

    @property
    def mark(self) -> Mark:
        """The present moment."""
        return Mark(self._recorder.ticks, self._recorder.cursor.steps)

    @property
    def length(self) -> int:
        """The `Mark.ticks` of its end."""
        return max(self._length if self.playing else 0, self._recorder.ticks)

    @property
    def finished(self) -> bool:
        """Whether there is no more input to play."""
        player = self._recorder.player
        return player is None or player.cursor.steps >= player.input.length

    @property
    def broken(self) -> str:
        """Why the recording stopped, if it did."""
        return "" if self.playing else self._recorder.cut_short

    def needed_from(self, mark: Mark) -> set[int]:
        """Return the ids of the snapshots from before a mark that are restored after it."""
        played = self._run.entries_by(mark.steps)
        earlier = {e.id for e in self._run.history[:played] if e.action == "snapshot"}
        needed = {e.id for e in self._run.history[played:] if e.action == "restore"}
        return earlier & needed

    def start_config(self, config: Config[Any], *, whole: bool) -> Config[Any]:
        """Return `config` with the run's first tuning and, if `whole`, its size and phases."""
        run = self._run if self.retunes else self._run.model_copy(update={"tuning": {}})
        if whole:
            return RecordedRun(run.level, run.seed, run, self._place).config(config, verify=False)
        return tuned(config, run.tuning, self._place, verify=False)

    # ---- moving

    def play(self) -> None:
        """Stop recording, and stay at the end."""
        if not self.playing:
            self._run, self._length = self._recorder.so_far(), self._recorder.ticks
            self._ignore = None
            self.go_to(self.mark)

    def go_to(self, mark: Mark | None) -> None:
        """While playing: go on from a mark or, with None, from before anything has happened."""
        recorder = self._recorder
        recorder.ticks, recorder.cursor.steps = mark or (0, 0)
        recorded = {name: action for action, name in recorder.names.items()}
        recorder.player = _LenientPlayer(
            self._run,
            self._place,
            recorder.cursor,
            ActionsByName(recorded | actions_of(self._config)),
            self._saves,
            self._apply_tuning,
            self._ignore,
            self.snapshots,
            played=self._run.entries_by(mark.steps) if mark else 0,
            edited=mark.steps if mark else -1,
            seekable=True,
            after_tick=self._after_tick,
        )

    def catch_up(self) -> None:
        """Make the restores, loads and retunings that were recorded at the present moment."""
        self._recorder.catch_up()

    def record(self) -> None:
        """Erase all that comes after the present, and record the player's input from here."""
        if self.playing:
            self.catch_up()
            ticks, steps = self.mark
            self.divergences = {t: each for t, each in self.divergences.items() if t <= ticks}
            self._recorder.resume(self._run.until(steps, self._place))

    def move(
        self,
        loop: Loop,
        config: Config[Any],
        saves: SaveFormat | None,
        retune: Callable[[Any], object],
    ) -> None:
        """While playing: go to the start, in a new loop that has just started."""
        self._recorder.attach(loop, action_names(config), carried=True)
        self._adopt(config, saves, retune)
        self.go_to(None)

    def stop_verifying(self) -> None:
        """Compare no more checksums, as the run has been changed on purpose."""
        self._ignore, self.divergences = None, {}
        if self._recorder.player:
            self._recorder.player.ignore = None

    def _apply_tuning(self, table: dict[str, Any]) -> None:
        if self.retunes:
            self._retune(tuned(self._config, table, self._place, verify=False).tuning)

    def _after_tick(self, divergence: DivergenceError | None) -> None:
        if self.finished:
            self._length = self._recorder.ticks  # With several rates, it was an estimate.
        if divergence:
            self.divergences.setdefault(self._recorder.ticks, divergence)
