"""Playing a recorded run into a loop, from its start to its end."""

from mini_ecs.data.replays._player import RunPlayer
from mini_ecs.loop._internal import State, lifecycle, stepper_of
from mini_ecs.systems import InputState


class Playback:
    """A run that is being played again, from `RecordedRun.play`."""

    def __init__(self, player: RunPlayer) -> None:
        self._player = player
        self._loop = loop = player.cursor.loop
        self._first_frame = True
        self._unstarted = lifecycle(loop) is State.NEW
        self._paused_by_user = False
        self._time_scale = loop.time_scale or 1.0
        # It stays after the end, so that the loop can run on with no input.
        self._interception = loop.intercept_input(self._on_input)
        self._subscriptions = [
            *player.cursor.follow(player),
            stepper_of(loop).frame_watchers.add(self._on_frame),
        ]
        self._resume()

    @property
    def steps(self) -> int:
        """How many steps have been played, those of every fixed phase counted."""
        return self._player.cursor.steps

    @property
    def length(self) -> int:
        """How many steps the run has."""
        return self._player.input.length

    @property
    def finished(self) -> bool:
        """Whether all that was recorded has been played."""
        return self._player.finished

    def _detach(self) -> RunPlayer:
        """Leave the loop alone from now on. Call it between frames."""
        self._player.catch_up()
        for subscription in (self._interception, *self._subscriptions):
            subscription.cancel()
        return self._player

    def _on_input(self, live: InputState) -> InputState:
        if self.steps + 1 == self.length:
            self._loop.paused = True  # from the next step on
        return self._player.next_input()

    def _on_frame(self, entering: bool) -> None:
        loop = self._loop
        if entering:
            if self._first_frame:
                self._begin()
            self._player.catch_up()
            self._paused_by_user, self._time_scale = loop.paused, loop.time_scale
        elif self.steps < self.length:
            loop.paused = self._paused_by_user
            loop.time_scale = loop.time_scale or self._time_scale
        else:
            self._finish()

    def _begin(self) -> None:
        self._first_frame = False
        # Only now, so that it comes after the hooks that the game adds as it starts.
        self._subscriptions.append(self._loop.before_step(self._player.catch_up))
        if self._unstarted:  # An `init` may have paused it.
            self._resume()

    def _finish(self) -> None:
        player = self._player
        player.catch_up()
        for subscription in self._subscriptions:
            subscription.cancel()
        if player.ignore is not None and player.run.cut_short:
            raise player.place.error(f"it ends early, as {player.run.cut_short}")

    def _resume(self) -> None:
        self._loop.paused = self.steps == self.length
        self._loop.time_scale = self._loop.time_scale or self._time_scale
