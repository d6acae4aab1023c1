"""The floor for objects: a loop over a list of tuples."""

from benchmarks.common import (
    DT,
    LOOKUPS,
    PASSES,
    SYSTEMS,
    UPDATES,
    Case,
    Position,
    Velocity,
    empty_system,
)


def _moving(count, passes, others=0):
    rows = [(Position(0.0, 0.0), Velocity(1.0, 2.0)) for _ in range(count)]

    def run():
        for _ in range(passes):
            for at, speed in rows:
                at.x += speed.x * DT
                at.y += speed.y * DT

    return Case(run, lambda: (count + others, sum(at.x + at.y for at, _ in rows)))


def move(size):
    return _moving(size, PASSES)


move_shapes = move


def five_rows(size):
    return _moving(5, LOOKUPS, size)


def dispatch(size):
    """The calls alone, written out one to a line: no framework can make them in less."""
    calls = {f"call{number}": empty_system("update")().update for number in range(SYSTEMS)}
    lines = "".join(f"        {name}(ctx)\n" for name in calls)
    exec(f"def run(ctx=None):\n    for _ in range({UPDATES}):\n{lines}", calls)
    return Case(calls["run"], lambda: SYSTEMS)
