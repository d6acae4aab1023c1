"""One run of a game: its playback, its recording, its tuning and its result."""

from typing import Any, Final, TypedDict

from mini_ecs.data import Playback, Recorder
from mini_ecs.game._game import Game, Launch, Session
from mini_ecs.game._messages import CommandError, say
from mini_ecs.game._replays import Recording
from mini_ecs.loop._internal import State, lifecycle, stepper_of
from mini_ecs.systems._internal import replace_static

# A headless run that nothing is playing might never end, so it gets this many seconds of frames.
_IDLE_SECONDS = 60


class Result(TypedDict):
    """How a run stands, as the command prints it."""

    ticks: int
    outcome: str
    score: int
    checksum: str | None


NO_RESULT: Final = Result(ticks=0, outcome="playing", score=0, checksum=None)


class Run:
    """A session, and what the runner has attached to it.

    Attributes:
        game: The import of the game that it is a run of.
        launch: What the game's `start` was given.
        session: What it returned.
        recording: The demo or replay that supplies the input, if any.
        playback: How far that has got.
        tuning: The object that the static data holds now.
        rate: The steps a second of its fastest fixed phase, or 0 if it has none.
    """

    def __init__(self, game: Game[Any], launch: Launch[Any], session: Session) -> None:
        self.game = game
        self.launch = launch
        self.session = session
        self.recording: Recording | None = None
        self.playback: Playback | None = None
        self.tuning: object = launch.config.tuning
        self.rate = max((phase.hz or 0 for phase in session.loop.phases), default=0)
        self.seconds_since_end = 0.0
        self._recorder: Recorder | None = None
        self._record_to_end = False
        self._final: Result | None = None
        self._steps = self._idle_frames = 0  # the steps played, and the frames since the latest

    def play(self, recording: Recording) -> None:
        """Take the input from a demo or a replay."""
        self.recording = recording
        loop, config = self.session.loop, self.launch.config
        self.playback = recording.play(self.game, loop, config, self.retune)

    def record(self, recorder: Recorder, level: int | str | None, *, to_end: bool) -> None:
        """Record the run: only until it ends with `to_end`, and otherwise while its loop runs."""
        recorder.record(self.session.loop, self.launch.config, level=level, seed=self.launch.seed)
        self._recorder, self._record_to_end = recorder, to_end

    def succeed(self, earlier: "Run") -> None:
        """Take the place of a run that a tool has started again, in the same recording."""
        self.recording = earlier.recording
        self._recorder, self._record_to_end = earlier._recorder, earlier._record_to_end

    def hand_to_player(self) -> None:
        """Stop being a demo or a replay."""
        self.recording = self.playback = self._final = None

    def end_at_outcome(self) -> None:
        """End the run on the step that wins or loses it, so that frame rate does not matter."""

        def check() -> None:
            playing = self.recording is not None or self.launch.headless
            if playing and not self.ended and self.session.status().outcome != "playing":
                self.end()

        if self.rate:
            stepper_of(self.session.loop).watchers.add(check)

    def end_at_tick(self, tick: int) -> None:
        """End the run on a step, so that all the machines of a match end alike."""
        loop = self.session.loop
        stepper_of(loop).watchers.add(lambda: self.end() if loop.ticks == tick else None)

    def retune(self, tuning: object) -> None:
        """Replace the tuning in the loop's static data, and note that in the recording."""
        if tuning is not None:
            replace_static(self.session.loop.scope, self.tuning, tuning)
        self.tuning = tuning
        if self._recorder and self._recorder.recording:
            self._recorder.retune(tuning)

    @property
    def is_open(self) -> bool:
        """Between frames: whether its loop has started, and has not closed."""
        return lifecycle(self.session.loop) is State.IDLE

    @property
    def recorded(self) -> bool:
        """Whether it is, or was, being recorded. A loop with no fixed phase is not."""
        return self._recorder is not None

    @property
    def ended(self) -> bool:
        """Whether the result is final. The loop may go on running, to show the ending."""
        return self._final is not None

    def unfinished(self, reason: str) -> str:
        """Return a message if the playback has not reached its end, or else ""."""
        if self.recording is None or self.playback is None or self.ended or self.playback.finished:
            return ""
        where = f"step {self.playback.steps} of {self.playback.length}"
        return f"{self.recording.path}: stopped at {where}, as {reason}"

    def check_ended(self) -> bool:
        """End the run if its playback has finished, and return `ended`. Call it between frames."""
        if self.playback is not None and self.playback.finished:
            self.end()
            self.session.loop.paused = False  # The ending plays on, with no input.
        return self.ended

    def count_frame(self, seconds: float) -> None:
        """Note that a frame begins."""
        self._idle_frames += 1
        if self.ended:
            self.seconds_since_end += seconds

    def check_idle(self, fps: float) -> bool:
        """Return whether it has had no input for too long, or raise if its playback is stuck."""
        if self.playback and self.playback.steps > self._steps:
            self._steps, self._idle_frames = self.playback.steps, 0
        slow_step = int(1 / self.rate) if self.playback and self.rate else 0
        if self._idle_frames < (_IDLE_SECONDS + slow_step) * fps:
            return False
        if problem := self.unfinished(f"the game took no step for {_IDLE_SECONDS} s"):
            raise CommandError(f"{problem}. Does a frame phase keep it paused?")
        say(f"stopped after {_IDLE_SECONDS} s with no input; use --demo or --frames")
        return True

    def result(self) -> Result:
        """Return the result now or, if the run has ended, as of the step that ended it."""
        if self._final is not None:
            return self._final
        loop = self.session.loop
        with loop.scope:
            status = self.session.status()
        try:
            checksum = loop.world.checksum(ignore=self.game.visual)
        except TypeError as refusal:  # The game itself asked for no checksum.
            checksum = None
            say(f"the result has no checksum. {refusal}")
        return Result(
            ticks=loop.ticks, outcome=status.outcome, score=status.score, checksum=checksum
        )

    def end(self) -> None:
        """Make the result final."""
        if self._final is None:
            self._final = self.result()
            if self._recorder and self._record_to_end:
                self._recorder.stop()
