"""A loop with phases of your own: physics at 120 Hz, thinking at 5 Hz, and a report each frame."""

from dataclasses import dataclass

from mini_ecs import Context, Fixed, Late, Loop, Phase, Systems, SystemsType, World


class Think(SystemsType):
    """A tag is an empty class."""


@dataclass(slots=True)
class Guard:
    x: float = 0.0
    speed: float = 50.0


def walk(ctx: Context[Fixed]) -> None:
    for guard in ctx.world.query(Guard):
        guard.x += guard.speed * ctx.dt


def turn_at_the_wall(ctx: Context[Think]) -> None:
    for guard in ctx.world.query(Guard):
        if guard.x > 25:
            guard.speed = -abs(guard.speed)


def report(ctx: Context[Late]) -> None:
    print(f"{ctx.time:.1f} s: x = {ctx.world.query(Guard).single().x:.0f}")


world = World()
world.spawn(Guard())
loop = Loop(world, [Phase(Fixed, hz=120), Phase(Think, hz=5), Phase(Late)])
Systems[Fixed].add_update(walk)
Systems[Think].add_update(turn_at_the_wall)
Systems[Late].add_update(report)
print(Systems[Think].describe())
with loop:
    for _ in range(10):
        loop.advance(0.1)
