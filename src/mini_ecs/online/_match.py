"""A match in play: what the machines tell each other, and when each steps."""

import json
import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from enum import Enum
from typing import Any, Self

from mini_ecs._errors import LifecycleError
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import (
    State,
    guard_of,
    keeper_of,
    lifecycle,
    max_frame_time,
    require_fixed,
    run_as_frame,
    stepper_of,
)
from mini_ecs.online._inputs import InputCodec, Inputs
from mini_ecs.online._lobby import PATIENCE, Lobby, OnlineError, printable
from mini_ecs.online._rollback import MAX_DEPTH, Rollback
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import NO_INPUT, anyone

MIN_DELAY, MAX_DELAY = 2, 30
MAX_LEAD = 120  # steps by which a player's input may be ahead of what is confirmed here
CHECK_EVERY = 30
_LOADING_SECONDS = 30.0  # the patience before the first step
_NOTICE_SECONDS = 0.5  # how long a wait must be before it is shown
_MAX_SLOWING = 0.1


class MismatchError(OnlineError):
    """The machines' states differ. `tick` is the first found to differ."""

    def __init__(self, message: str, tick: int) -> None:
        super().__init__(message, tick)
        self.tick = tick

    def __str__(self) -> str:
        return str(self.args[0])


class Match:
    """Plays a loop together with the other machines of a lobby.

    From now on `loop.advance` sends this machine's input, and steps by the lobby's clock. Whatever
    is pressed or sent here is this machine's player's.

    Args:
        lobby: One that is `ready`. The match closes it.
        loop: Built alike on every machine. It has taken no step.
        actions: Every action that a player can press, such as the game's enum.
        ignore: Component classes to leave out of the checksums, as `Visual` ones always are.

    Attributes:
        player: This machine's number.
        delay: How many steps pass between a press and the step that sees it.
        agreed: The latest tick whose checksum is known to be the host's or, for the host,
            everyone's. Play on until it has reached the game's last, before you trust the result.
    """

    def __init__(
        self, lobby: Lobby, loop: Loop, actions: Iterable[Enum], *, ignore: Collection[type] = ()
    ) -> None:
        require_fixed(loop, "Match")
        self._stepper = stepper = stepper_of(loop)
        if not lobby.ready or stepper.steps_begun or stepper.pilot:
            raise LifecycleError("Match: pass a lobby that is ready, and a loop that has not run.")
        self.player = lobby.player
        self.delay = MIN_DELAY
        self.agreed = -1
        self._lobby, self._loop, self._ignore = lobby, loop, ignore
        self._codec = InputCodec(loop, set(actions) - stepper.rewind_actions)
        self._inputs = Inputs(self._codec, lobby.players)
        self._steps = Rollback(loop, self._inputs, lobby.clock, self._check)
        self._sampled = NO_INPUT
        self._checksums: dict[tuple[int, int], str] = {}  # by player and step, until compared
        self._ticks: dict[int, int] = {}  # `loop.ticks` at each of this machine's
        self._time: float | None = None  # of the latest update
        self._owed = 0.0  # the part of a step that has passed
        self._ahead = 0.0  # of the slowest other machine, in steps
        self._waited = 0.0
        self._ended = self._host_left = False
        stepper.pilot = self
        guard_of(loop).ignored.update(ignore)
        guard_of(loop).arm()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc: object) -> None:
        self.close()

    @property
    def players(self) -> list[int]:
        """The numbers of those who are still in the match."""
        return list(self._inputs.counts)

    @property
    def waiting(self) -> list[int]:
        """The players for whom the match has stood still for half a second or more."""
        return self._late() if self._waited >= _NOTICE_SECONDS else []

    @property
    def ping(self) -> float:
        """The seconds of a round trip to the host or, for the host, to the furthest player."""
        return max((link.round_trip for link in self._lobby._seats.values()), default=0.0)

    @property
    def depth(self) -> int:
        """How many steps the latest rollback went back over, or 0 while nothing is guessed."""
        return self._steps.depth if self._steps.now > self._steps.confirmed else 0

    def update(self) -> None:
        """Exchange input and step. `loop.advance` calls it; call it yourself in a frame with none.

        Raises:
            OnlineError: The match has ended. The loop stands at its last confirmed step.
        """
        if not self._ended:
            run_as_frame(self._loop, "Match.update", self._update)

    def close(self, seconds: float = 2.0) -> None:
        """Go back to the last confirmed step, and leave. `seconds` is as for `Lobby.close`."""
        self._ended = True
        try:
            if lifecycle(self._loop) is not State.CLOSED:
                self._steps.settle()
        finally:
            self._stepper.pilot = None
            self._lobby.close(seconds)

    def input_for(self, index: int) -> InputState:
        """Return the input for a step of one fixed phase. The loop calls it."""
        return self._steps.input_for(index)

    # ---- stepping

    def _update(self) -> None:
        lobby, steps = self._lobby, self._steps
        now = lobby.clock()
        if self._time is None:
            self._time = now
            self._check()
        passed, self._time = min(now - self._time, max_frame_time(self._loop)), now
        try:
            lobby._receive()
            while lobby._inbox:
                self._hear(*lobby._inbox.popleft())
            window = steps.affordable
            self._keep_time(passed, window)
            target = self._target(passed, window)
            lobby._send(target, self.delay if self.player == 1 else window)
            steps.run_to(target, min(self._inputs.counts.values()), window)
            self._give_up_waiting()
        except OnlineError:
            self._ended = True
            steps.settle()
            raise
        clock = self._stepper.clock
        span = clock.spans[steps.fastest]
        clock.now = clock.ends[steps.fastest] - span + int(min(self._owed, 0.999) * span)

    def _keep_time(self, passed: float, window: int) -> None:
        """Count the time that has passed, more slowly if this machine is ahead; set the delay."""
        steps, now = self._steps, self._lobby.clock()
        links = [link for link in self._lobby._seats.values() if link.step]
        seconds = steps.seconds / (self._stepper.ruled_scale or 1)
        theirs = (link.step + (link.round_trip / 2 + now - link.heard) / seconds for link in links)
        ahead = steps.now - min(theirs, default=steps.now)
        self._ahead += min(1, 4 * passed) * (min(ahead, MAX_LEAD) - self._ahead)
        self._owed += passed / seconds * (1 - min(max(self._ahead - 1, 0) / 20, _MAX_SLOWING))
        if links and self.player == 1:
            # Input must reach every machine before that one runs out of steps that it can guess.
            journey = sum(sorted(link.round_trip for link in links)[-2:]) / 2 / seconds
            least = min(window, *(link.slack or 0 for link in links))
            self.delay = math.ceil(journey) + 1 + len(links) - least
        elif links:
            self.delay = links[0].slack or 0
        self.delay = min(max(self.delay, MIN_DELAY), MAX_DELAY)

    def _target(self, passed: float, window: int) -> int:
        """Return the step to reach in this frame, having sent the input up to it and its delay."""
        now, counts = self._steps.now, self._inputs.counts
        others = [count for player, count in counts.items() if player != self.player]
        wanted = now + int(self._owed)
        limit = min((count and count + window for count in others), default=wanted)
        target = max(now, min(wanted, limit))
        self._waited = self._waited + passed if target == now < wanted else 0.0
        self._owed = min(self._owed - (target - now), 1.0)
        while counts[self.player] < target + self.delay:
            data = self._codec.to_bytes(self._sample())
            self._inputs.add(self.player, data)
            self._tell("input", self.player, json.loads(data))
        return target

    def _sample(self) -> InputState:
        """Take this machine's input. A player who is in a menu lets go of everything."""
        stepper, last = self._stepper, self._sampled
        state = stepper.phases[self._steps.fastest].view.take(stepper.camera)
        if self._loop.paused:
            state = InputState(released=tuple(last.held), pointer=last.pointer, aim=last.aim)
        state = anyone(stepper.with_sent(state) if stepper.sent else state)
        if off := stepper.rewind_actions:  # The replay would rewind if it held one of these.
            state = replace(
                state,
                held={action: each for action, each in state.held.items() if action not in off},
                pressed=tuple(action for action in state.pressed if action not in off),
                released=tuple(action for action in state.released if action not in off),
                leaning={a: each for a, each in state.leaning.items() if a not in off},
            )
        self._sampled = state
        return state

    def _late(self) -> list[int]:
        counts = self._inputs.counts
        known = min(counts.values())
        return [each for each, count in counts.items() if count == known and each != self.player]

    def _give_up_waiting(self) -> None:
        steps, counts = self._steps, self._inputs.counts
        if self._host_left and steps.confirmed >= min(counts.values()):
            raise OnlineError("the host has left the match")
        patience = PATIENCE if steps.now else _LOADING_SECONDS
        if self.player == 1 or len(counts) == 2:
            for player in self._late() if self._waited > patience else ():
                self._drop(player, "it was silent for too long")
        elif self._waited > 2 * patience:  # by when the host would have dropped anyone else
            raise OnlineError("the host has gone silent")

    # ---- messages

    def _tell(self, *message: object, but: int = 0) -> None:
        for player, link in self._lobby._seats.items():
            if player != but:
                link.post(*message)

    def _hear(self, sender: int, message: Any) -> None:
        counts = self._inputs.counts
        if sender not in self._lobby._seats:
            return

        def may_speak_for(player: int) -> bool:
            return player in counts and player != self.player and sender in (player, 1)

        try:
            match message:
                case ["input", int(player), data] if may_speak_for(player):
                    if counts[player] > self._steps.confirmed + MAX_LEAD:
                        raise ValueError("it ran too far ahead")
                    self._inputs.add(player, json.dumps(data).encode())
                    self._tell(*message, but=sender)
                case ["left", int(player)] if may_speak_for(player):
                    self._drop(player, "it has left")
                case ["checksum", int(step), str(digits)] if step % CHECK_EVERY == 0:
                    if abs(step - self._steps.confirmed) <= MAX_LEAD + MAX_DELAY + MAX_DEPTH:
                        self._checksums[sender, step] = digits
                        self._compare(step)
                case ["mismatch", int(tick)]:
                    self._mismatch(tick)
                case ["refused", str(reason)] if sender == 1:
                    raise OnlineError(f"the host dropped this player: {printable(reason)}")
                case _:
                    raise ValueError("it broke the protocol")
        except (ValueError, RecursionError) as error:
            if sender == 1:
                raise OnlineError(f"the host sent what is not valid: {printable(error)}") from None
            self._drop(sender, printable(error))

    def _drop(self, player: int, reason: str) -> None:
        self._waited = 0.0
        if link := self._lobby._seats.pop(player, None):
            link.post(*(["refused", reason] if self.player == 1 else ["left", self.player]))
            link.closed = True
        if player == 1 and len(self._inputs.counts) > 2:  # With no host, the rest cannot agree.
            self._host_left = True
        else:
            self._inputs.drop(player)
            if self.player == 1:
                self._tell("left", player)

    # ---- checksums

    def _check(self) -> None:
        step = self._steps.confirmed
        if step % CHECK_EVERY or not (self._lobby._seats or self._is_awaited(step)):
            return
        oldest = step - 2 * MAX_LEAD
        self._checksums = {key: each for key, each in self._checksums.items() if key[1] > oldest}
        self._ticks = {each: tick for each, tick in self._ticks.items() if each > oldest}
        digits = keeper_of(self._loop).fingerprint("Match", self._ignore)[1]
        self._checksums[self.player, step], self._ticks[step] = digits, self._loop.ticks
        self._tell("checksum", step, digits)
        self._compare(step)

    def _is_awaited(self, step: int) -> bool:
        """Whether another machine, which may since have left, has sent this step's checksum."""
        return any(each == step for _, each in self._checksums)

    def _compare(self, step: int) -> None:
        found = {digits for (_, each), digits in self._checksums.items() if each == step}
        if step in self._ticks and len(found) > 1:
            self._mismatch(self._ticks[step])
        if all((player, step) in self._checksums for player in (self.player, *self._lobby._seats)):
            self.agreed = max(self.agreed, self._ticks[step])

    def _mismatch(self, tick: int) -> None:
        self._tell("mismatch", tick)
        raise MismatchError(
            f"the match diverged at tick {tick}, the first found to differ. Do the machines have "
            "the same code, levels and platform? mini_ecs.testing.check_determinism finds a system "
            "that does not repeat.",
            tick,
        )
