"""Playing, pausing, seeking and looping a timeline, a slice of the work in each frame."""

import time
from collections.abc import Callable, Iterator

from mini_ecs.game.watch.timeline._timeline import Timeline
from mini_ecs.game.watch.timeline._tracing import Blame, Trail
from mini_ecs.loop._internal import Edit, Field
from mini_ecs.world import Entity

# Most seeks end within one frame of this length, and so show nothing on their way.
_FIRST_SLICE_SECONDS = 0.15
_SLICE_SECONDS = 0.04  # in each frame of a longer one, so that the window answers
_LOOP_SECONDS = 3
_DONE = object()


class Controls:
    """The controls of one timeline.

    Attributes:
        playing: Whether the recorded input is to play, while it is what drives the game.
        target: Where a seek that is under way is going.
        jumped: Whether the position has jumped. Its reader clears it.
        blame: The search for the picked field's last change.
        trail: The picked entity's path.

    Args:
        timeline: What it controls.
        tuning: Returns the tuning for the player to take over with.
    """

    def __init__(self, timeline: Timeline, tuning: Callable[[], object]) -> None:
        self.timeline = timeline
        self.playing = not timeline.loop.paused
        self.target: int | None = None
        self.jumped = False
        self.blame: Blame | None = None
        self.trail: Trail | None = None
        self._tuning = tuning
        self._job: Iterator[None] | None = None
        self._slice = _FIRST_SLICE_SECONDS

    @property
    def busy(self) -> bool:
        """Whether a seek or a search is under way."""
        return self._job is not None

    @property
    def live(self) -> bool:
        """Whether the player has the controls."""
        return not (self.timeline.tape.playing or self.busy)

    @property
    def running(self) -> bool:
        """Whether the game goes on by itself."""
        return not self.timeline.loop.paused if self.live else self.playing

    def begin(self, job: Iterator[None], target: int | None = None) -> None:
        """Start a job that moves the timeline, in place of any other."""
        self.playing = self.playing and not self.live
        self._job, self.target = job, target
        self.timeline.loop.paused = True

    def update(self) -> None:
        """Do this frame's part of the job, and pause the loop unless it is to play."""
        timeline = self.timeline
        if self.playing and timeline.looped and not self.busy and timeline.at_end:
            self._job = timeline.seek(timeline.looped[0])
        deadline = time.perf_counter() + self._slice
        while (job := self._job) is not None:
            self.jumped, self._job = True, None  # One that raises is over.
            if next(job, _DONE) is not _DONE:
                self._job = job
            if time.perf_counter() > deadline:
                break
        self._slice = _SLICE_SECONDS if self.busy else _FIRST_SLICE_SECONDS
        if not self.busy:
            self.target = None
        if timeline.tape.playing:
            timeline.loop.paused = self.busy or not self.playing or timeline.at_end

    # ---- what the user asks for

    def seek(self, position: int) -> None:
        """Go to a position, and pause."""
        self.begin(self.timeline.seek(position), max(0, min(position, self.timeline.tape.length)))
        self.playing = False

    def step(self, ticks: int) -> None:
        """Go one tick forward or back. Past the end, the player's input supplies it."""
        timeline = self.timeline
        position = timeline.position if self.target is None else self.target
        if ticks > 0 and position >= timeline.tape.length and not self.busy:
            self.take_over(paused=True)
            self.begin(self._step_live())
        else:
            self.seek(position + ticks)

    def _step_live(self) -> Iterator[None]:
        self.timeline.loop.step()
        yield

    def toggle(self) -> None:
        """Pause or play. At the end of the recording, the player takes over."""
        timeline = self.timeline
        if self.live:
            timeline.loop.paused = not timeline.loop.paused
        elif timeline.at_end and not (timeline.looped or self.busy):
            self.take_over()
        else:
            self.playing = not self.playing
            timeline.loop.paused = True  # `update` lifts it.

    def take_over(self, *, paused: bool = False) -> None:
        """Give the player the controls from the present position."""
        if not self.timeline.spoiled:
            self._job = self.target = None
            self.timeline.take_over(self._tuning())
            self.timeline.loop.paused = paused

    def loop(self, first: int, last: int) -> None:
        """Play a stretch over and over."""
        first, last = max(0, min(first, last)), min(max(first, last), self.timeline.tape.length)
        if first < last and not self.timeline.tape.broken:
            self.timeline.looped = first, last
            if self.trail:
                self.trail.before = []
            self.begin(self.retrace(first))
            self.playing = True

    def toggle_loop(self) -> None:
        """Loop the last few seconds, or stop looping."""
        timeline = self.timeline
        if timeline.looped:
            timeline.looped = None
        else:
            span = round(_LOOP_SECONDS * timeline.hz)
            last = max(timeline.position, span)
            # The time before an edit is no longer what the player saw.
            edits = [k.mark.ticks for k in timeline.keyframes if k.pinned and k.mark.ticks < last]
            self.loop(max([last - span, *edits]), last)

    def edit(self, edit: Edit) -> None:
        """Change the state by hand."""
        self.timeline.edit(edit)
        self.show_change()

    def show_change(self) -> None:
        """If a stretch is looped, work out the trail that an edit has changed."""
        if self.timeline.looped:
            if self.trail:
                self.trail.outdate()
            self.begin(self.retrace(self.timeline.position))

    def stop_before_failure(self) -> None:
        """After an exception: pause and, if it left a step half done, go back to before that."""
        timeline = self.timeline
        # A seek that failed without coming short of its target would only fail again.
        if timeline.spoiled and (self.target is None or timeline.position < self.target):
            self.seek(timeline.position)
        self.playing = False

    def resume(self, position: int, *, going: bool, then: Callable[[], object]) -> None:
        """After a reload: go back to a position, and go on as before. `then` is called there."""
        timeline = self.timeline

        def job() -> Iterator[None]:
            yield from self.retrace(position)
            if timeline.at_end and not (timeline.looped or timeline.run.recording):
                self.take_over(paused=not going)
            timeline.loop.paused = not going
            then()

        if self.trail:
            self.trail.outdate()
        self._job, self.target, self.playing = job(), position, going

    def retrace(self, position: int) -> Iterator[None]:
        """Play the whole looped stretch unseen, for the trail, and then go to a position."""
        timeline = self.timeline
        if timeline.looped and (self.trail or position > timeline.looped[0]):
            first, last = timeline.looped
            yield from timeline.seek(first)
            yield from timeline.play_to(last if self.trail else position)
        yield from timeline.seek(position)

    def select(self, entity: Entity | None, field: Field | None) -> None:
        """Follow the inspector's selection."""
        if entity != (self.trail.entity if self.trail else None):
            if self.trail:
                self.trail.close()
            self.trail = None if entity is None else Trail(self.timeline, entity)
            if self.trail and self.timeline.looped and not self.busy:
                self.begin(self.retrace(self.timeline.position))
        if field != (self.blame.field if self.blame else None):
            if self.blame:
                self.blame.close()
            self.blame = None if field is None else Blame(self.timeline, field)
            self.search()

    def search(self) -> None:
        """Find the picked field's last change."""
        if self.blame and not (self.timeline.tape.broken or self.busy):
            self.begin(self.blame.search())
