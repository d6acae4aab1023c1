"""Online play: the duel on a poor connection, and the cost of the deepest rollback.

Run it with `python -m benchmarks.online`. Both machines are in this process, on the loopback.
"""

import random
import runpy
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from pathlib import Path
from statistics import mean, median

import pygame

from benchmarks.common import Position, Velocity
from mini_ecs import Context, Fixed, Loop, Scope, Systems, World
from mini_ecs.game import Launch
from mini_ecs.online import Lag, Lobby, Match, Udp

DUEL = runpy.run_path(str(Path(__file__).parent.parent / "examples/duel.py"))
SECONDS, ENTITIES, FRAMES = 10, 2000, 300
HEADERS = 28  # bytes of IPv4 and UDP

Action = Enum("Action", "PUSH")
STEPS: Counter[Loop] = Counter()  # that each loop has run in this frame


class Counted(Lag):
    sent = 0

    def send(self, packet: bytes, address: Hashable, /) -> None:
        self.sent += len(packet) + HEADERS
        super().send(packet, address)


def connect(
    loops: list[Loop],
    actions: Iterable[Enum],
    round_trip: float,
    loss: float,
    clock: Callable[[], float],
    wait: Callable[[], object],
) -> tuple[list[Match], Counted]:
    """Put two loops in a match. The host's end adds all of the lag, and loses in each direction."""
    udp = Udp.listen(0, "127.0.0.1")
    link = Counted(udp, round_trip, loss, clock=clock)
    host = Lobby.host(link, 2, game="benchmark", clock=clock)
    theirs = Udp.connect("127.0.0.1", int(udp.addresses[0].split(":")[1]))
    joiner = Lobby.join(theirs, host.code, game="benchmark", clock=clock)
    while not joiner.ready:  # The joiner gives up if it hears nothing.
        host.update()
        joiner.update()
        wait()
    return [Match(*pair, actions) for pair in zip((host, joiner), loops, strict=True)], link


def started(make: Callable[[], Loop]) -> Loop:
    with Scope():
        loop = make()
    loop.start()
    return loop


def duel() -> str:
    """Play in real time. Each player changes direction about six times a second, and fires."""
    game, actions, dice = DUEL["GAME"], DUEL["Action"], random.Random(1)
    launch = Launch(screen=pygame.Surface(game.config.window.size), config=game.config)
    loops = [started(lambda: game.start(launch).loop) for _ in range(2)]
    for loop in loops:
        for fighter in loop.world.query(DUEL["Fighter"]):
            fighter.lives = 30  # so that the fight lasts
    matches, link = connect(loops, actions, 0.1, 0.1, time.perf_counter, lambda: time.sleep(0.01))
    marks, depths, began = [], [], time.perf_counter()
    for frame in range(60 * (SECONDS + 1) + 1):
        time.sleep(max(0, began + frame / 60 - time.perf_counter()))
        for loop in loops:
            if dice.random() < 0.2:
                loop.input.press(dice.choice(list(actions)), dice.randrange(2))
            loop.advance(1 / 60)
        marks.append((time.perf_counter(), loops[0].ticks, link.sent))
        depths.append(matches[0].depth)
    for match in matches:
        match.close(0)
    seconds, steps, sent = (last - first for first, last in zip(marks[60], marks[-1], strict=True))
    return (
        f"| The duel, at 100 ms and 10% loss | {steps / seconds:.1f} steps a second "
        f"| {sent / seconds:,.0f} bytes a second from the host; mean depth {mean(depths):.1f} |"
    )


def crowd() -> Loop:
    def move(ctx: Context[Fixed]) -> None:
        STEPS[ctx.loop] += 1
        dt = ctx.dt * (2 if ctx.input.player(2).held(Action.PUSH) else 1)
        for position, velocity in ctx.world.query(Position, Velocity):
            position.x += velocity.x * dt
            position.y += velocity.y * dt

    loop, dice = Loop(World()), random.Random(1)
    for _ in range(ENTITIES):
        loop.world.spawn(Position(0.0, 0.0), Velocity(dice.random(), dice.random()))
    Systems[Fixed].add_update(move)
    return loop


def rollback() -> str:
    """Time the host's frames that go back 8 steps. The match's clock moves a step each frame."""
    now = [0.0]

    def wait() -> None:
        now[0] += 1 / 60

    host, joiner, alone = (started(crowd) for _ in range(3))
    matches, _ = connect([host, joiner], Action, 0.4, 0, lambda: now[0], wait)
    frames, plain = [], []
    for frame in range(FRAMES):
        wait()
        joiner.input.press(Action.PUSH, frame % 2)  # so that every guess is wrong
        joiner.advance(1 / 60)
        seconds = timed(lambda: host.advance(1 / 60))
        if STEPS[host] >= 9 and matches[0].depth == 8:
            frames.append(seconds)
            plain.append(timed(lambda: alone.step(9)))
        STEPS.clear()
    for match in matches:
        match.close(0)
    ours, theirs = median(frames), median(plain)
    return (
        f"| A frame that goes back 8 steps of {ENTITIES:,} moving entities | {ours * 1000:.1f} ms "
        f"| {ours / theirs:.1f} times its 9 steps alone; the slowest of {len(frames)} took "
        f"{max(frames) * 1000:.1f} ms |"
    )


def timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    """Print the figures as a Markdown table."""
    print("| Work | Result | Besides |\n|---|--:|---|")
    print(duel())
    print(rollback())


if __name__ == "__main__":
    main()
