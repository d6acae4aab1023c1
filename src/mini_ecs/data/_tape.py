"""A recording that can be played from any point, and recorded over: the input behind a timeline."""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from mini_ecs._files import FileError, Place
from mini_ecs.data._config import Config, action_names, actions_of
from mini_ecs.data._recorder import Recorder
from mini_ecs.data._replay import RecordedRun
from mini_ecs.data._replay_checks import DivergenceError, Verifier
from mini_ecs.data._replay_file import WHEN_ORDER, Run
from mini_ecs.data._replay_history import HistoryPlayer
from mini_ecs.data._replay_playback import Playback, input_state
from mini_ecs.data._saves import SaveFormat, read_snapshot
from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import NO_INPUT

_PLACE = Place(Path("recording"))


class Mark(NamedTuple):
    """A moment between steps, after the restores and loads that were recorded there."""

    ticks: int
    """The steps of the first fixed phase so far. No rewind turns this back."""
    steps: int
    """The steps of every fixed phase."""


class Tape:
    """The run that a recorder is recording, or that a playback is playing into it.

    It moves only the input. Its owner puts the loop in the state that goes with each `Mark`. As the
    code may have changed since, it skips the actions and events that the game no longer has.

    Attributes:
        snapshots: Those that the recorded restores go back to, by id.
        retunes: Whether it calls `retune` as the recorded tuning changes.
        divergences: Each checksum that has differed, under the `Mark.ticks` where it did.
    """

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
        self._verifier: Verifier | None = None
        self._length = 0
        self._adopt(config, saves, retune)
        if playback is not None:
            self._replace(playback)

    def _adopt(
        self, config: Config[Any], saves: SaveFormat | None, retune: Callable[[Any], object]
    ) -> None:
        recorder = self._recorder
        self._config, self._saves, self._retune = config, saves, retune
        self._actions = {name: action for action, name in recorder.names.items()}
        self._actions |= actions_of(config)
        self._tuning: object = None  # the table that was last applied
        recorder.history.kept = self.snapshots
        recorder.loop.before_step(lambda: self._history.catch_up() if self.playing else None)

    def _replace(self, playback: Playback) -> None:
        """Play the rest of a replay, which the recorder has followed so far."""
        playback._detach()
        if self._recorder.cursor.steps > playback.length:  # The loop has run on past its end.
            self.play()
            return
        own, theirs = self._recorder.so_far(), playback._run
        fields = ["input", "history", "saves", "cut_short"]
        fields += ["retunings"] if playback._retunes else []
        fields += ["checksums"] if playback._verifier else []
        self._load(own.model_copy(update={name: getattr(theirs, name) for name in fields}))
        rates = [phase.hz for phase in self._recorder.loop.phases if phase.hz]
        self._length = round(theirs.steps * rates[0] / sum(rates))
        self._verifier = playback._verifier
        self.snapshots.update(playback._history.snapshots)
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
        return not self.playing or self._recorder.cursor.steps >= self._steps

    @property
    def broken(self) -> str:
        """Why the recording stopped, if it did."""
        return "" if self.playing else self._recorder.cut_short

    def can_go_to(self, mark: Mark) -> bool:
        """Whether it has every earlier snapshot that a later restore needs."""
        played = self._played(mark)
        earlier = {e.id for e in self._run.history[:played] if e.action == "snapshot"}
        needed = {e.id for e in self._run.history[played:] if e.action == "restore"}
        return (earlier & needed) <= self.snapshots.keys()

    def start_config(self, config: Config[Any], *, whole: bool) -> Config[Any]:
        """Return `config` with the run's first tuning and, if `whole`, its size and phases."""
        run = self._run if self.retunes else self._run.model_copy(update={"tuning": {}})
        recorded = RecordedRun(run.level, run.seed, run, _PLACE)
        if whole:
            return recorded.config(config, verify=False)
        return recorded._tuned(config, run.tuning, verify=False)

    # ---- moving

    def play(self) -> None:
        """Stop recording, and stay at the end."""
        if not self.playing:
            self._length = self._recorder.ticks
            self._load(self._recorder.so_far())
            self._verifier = None
            self.go_to(self.mark)

    def go_to(self, mark: Mark | None) -> None:
        """While playing: go on from a mark or, with None, from before anything has happened."""
        recorder = self._recorder
        recorder.ticks, recorder.cursor.steps = mark or (0, 0)
        self._history = HistoryPlayer(
            recorder.loop,
            recorder.cursor,
            self._run.history,
            self._read_save,
            played=self._played(mark) if mark else 0,
            kept=self.snapshots,
        )
        if self._verifier:
            self._verifier.go_to(recorder.loop, recorder.ticks)

    def record(self) -> None:
        """Erase all that comes after the present, and record the player's input from here."""
        if not self.playing:
            return
        run, mark = self._run, self.mark
        self.catch_up()
        index = bisect_right(self._ends, mark.steps)
        spans = run.input[:index]
        if rest := mark.steps - (self._ends[index - 1] if index else 0):
            spans.append(run.input[index].model_copy(update={"steps": rest}))
        kept = {
            "input": spans,
            "history": run.history[: self._played(mark)],
            "retunings": [each for each in run.retunings if each.step <= mark.steps],
            "checksums": [c for c in run.checksums if c.step is not None and c.step <= mark.steps],
            "cut_short": "",
        }
        self.divergences = {t: each for t, each in self.divergences.items() if t <= mark.ticks}
        self._recorder.resume(run.model_copy(update=kept))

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
        self._verifier, self.divergences = None, {}

    def _load(self, run: Run) -> None:
        self._run = run
        self._ends = list(accumulate(span.steps for span in run.input))
        self._steps = self._ends[-1] if self._ends else 0
        self._tuning = None
        self._recorder.suspend(run, self)

    def _played(self, mark: Mark) -> int:
        moment = mark.steps, WHEN_ORDER.index("between")
        return bisect_right(self._run.history, moment, key=lambda entry: entry.moment)

    # ---- the loop's hooks, while playing

    def next_input(self) -> InputState:
        cursor = self._recorder.cursor
        if cursor.steps >= self._steps:  # a later phase's step, within the last tick
            return NO_INPUT
        span = self._run.input[bisect_right(self._ends, cursor.steps)]
        cursor.count()
        try:
            return input_state(span, self._actions, self._recorder.loop, _PLACE)
        except (KeyError, FileError):
            known = self._actions.__contains__
            fitting = {
                "held": {name: value for name, value in span.held.items() if known(name)},
                "pressed": list(filter(known, span.pressed)),
                "released": list(filter(known, span.released)),
            }
            span = span.model_copy(update=fitting)
            with suppress(FileError):
                return input_state(span, self._actions, self._recorder.loop, _PLACE)
            span.events = []
            return input_state(span, self._actions, self._recorder.loop, _PLACE)

    def on_tick(self) -> None:
        self._history.catch_up()
        if self.finished:
            self._length = self._recorder.ticks  # With several rates, it was an estimate.
        try:
            if self._verifier:
                self._verifier.check(self._recorder.cursor.steps)
        except DivergenceError as error:
            self.divergences.setdefault(self._recorder.ticks, error.with_traceback(None))

    def catch_up(self) -> None:
        """Make the restores, loads and retunings that were recorded at the present moment."""
        self._history.catch_up()
        run = self._run
        if self.retunes and run.retunings:
            steps = self._recorder.cursor.steps
            done = (each.tuning for each in reversed(run.retunings) if each.step <= steps)
            if (table := next(done, run.tuning)) is not self._tuning:
                self._tuning = table
                recorded = RecordedRun(run.level, run.seed, run, _PLACE)
                self._retune(recorded._tuned(self._config, table, verify=False).tuning)

    def on_snapshot(self, snapshot: LoopSnapshot) -> None:
        self._history.on_snapshot(snapshot)

    def on_restore(self, snapshot: LoopSnapshot) -> LoopSnapshot | None:
        return self._history.on_restore(snapshot)

    def _read_save(self, index: int) -> LoopSnapshot:
        if self._saves is None:
            raise _PLACE.error("the run loads a save, which cannot be read again; set Game.saves")
        return read_snapshot(self._saves, self._recorder.loop, self._run.saves[index], _PLACE.path)
