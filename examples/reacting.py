"""A label that is rewritten only when the score changes."""

from dataclasses import dataclass

from mini_ecs import Base, Changes, Context, Fixed, Loop, Systems, Unique, World, on_event, reactive


@dataclass(frozen=True, slots=True)
class Score(Unique):
    points: int


class CoinTaken:
    pass


def add_points(ctx: Context[Fixed], event: CoinTaken) -> None:
    ctx.world.set_unique(Score(ctx.world.unique(Score).points + 10))


def write_label(ctx: Context[Base], changes: Changes[Score]) -> None:
    for score in (*changes.entered, *changes.changed):
        print(f"frame {ctx.tick}: {score.points} points")


world = World()
world.set_unique(Score(0))
loop = Loop(world)
Systems[Fixed].add_update(on_event(CoinTaken, add_points))
Systems[Base].add_update(reactive(world.query(Score), write_label))
with loop:
    for frame in range(100):
        if frame in (30, 70):
            world.emit(CoinTaken())
        loop.advance(1 / 60)
