"""Waiting scripts, beside components that count down.

Run it with `python -m benchmarks.scripts`. It prints Markdown.
"""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.state import fastest
from mini_ecs import Context, Fixed, Loop, Scope, Script, Systems, World

SIZE, MOVING, REPEATS = 1_000, 10, 20


@dataclass(slots=True)
class Timer:
    left: float
    period: float
    rounds: int = 0


def count_down(ctx: Context[Fixed]) -> None:
    for timer in ctx.world.query(Timer):
        timer.left -= ctx.dt
        if timer.left <= 0:
            timer.left, timer.rounds = timer.period, timer.rounds + 1


async def idle(s: Script, period: float) -> None:
    for _ in range(20):  # so that each has a past to rebuild
        await s.wait()
    while True:
        await s.wait(period)


def times(begin: Callable[[Context[Fixed], float], object]) -> list[float]:
    """Milliseconds for a step, a snapshot, a checksum, and a step that is then undone."""
    periods = [0.0] * MOVING + [3600.0] * (SIZE - MOVING)

    class Begin:
        def init(self, ctx: Context[Fixed]) -> None:
            for period in periods:
                begin(ctx, period)

    with Scope():
        loop = Loop(World())
        Systems[Fixed].add_call_once(Begin())
        Systems[Fixed].add_update(count_down)
    with loop:
        loop.step(25)
        snapshot = loop.snapshot()

        def step_and_undo() -> None:
            loop.step()
            loop.restore(snapshot)

        def repeated(call: Callable[[], object]) -> Callable[[], object]:
            return lambda: [call() for _ in range(REPEATS)]

        calls = loop.step, loop.snapshot, loop.checksum, step_and_undo
        return [each / REPEATS for each in fastest(list(map(repeated, calls)))]


def main() -> None:
    scripts = times(lambda ctx, period: ctx.play(idle, period))
    components = times(lambda ctx, period: ctx.world.spawn(Timer(period, period)))
    print(f"| {SIZE:,}, of which {MOVING} wake in each step: ms | Scripts | Components | Ratio |")
    print("|---|--:|--:|--:|")
    titles = "A step", "A snapshot", "A checksum", "A step and a restore"
    for title, ours, peer in zip(titles, scripts, components, strict=True):
        print(f"| {title} | {ours:.2f} | {peer:.2f} | {ours / peer:.1f} |")


if __name__ == "__main__":
    main()
