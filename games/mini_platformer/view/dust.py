"""Dust and sparkles. They live on the stage, so they may be as random as they like."""

from dataclasses import dataclass

from mini_ecs import Base, Context, Entity
from mini_ecs.pygame import Animation, Position, Sprite
from mini_platformer.cues import Cue, Moment
from mini_platformer.physics import Body
from mini_platformer.player import Player
from mini_platformer.progress import Progress
from mini_platformer.rewinding import going_back
from mini_platformer.view.clips import ART, clip
from mini_platformer.view.stage import Stage, Staged

# For each moment: the sheet, how many, how fast they fly, and how far above the feet they start.
_BURSTS = {
    Moment.JUMP: ("dust", 3, 25, 1),
    Moment.LAND: ("dust", 5, 40, 1),
    Moment.SPRING: ("dust", 6, 55, 6),
    Moment.STOMP: ("dust", 10, 60, 6),
    Moment.DOOR: ("dust", 18, 70, 16),
    Moment.HURT: ("dust", 14, 85, 8),
    Moment.COIN: ("sparkle", 5, 40, 6),
    Moment.KEY: ("sparkle", 12, 65, 8),
    Moment.CHECKPOINT: ("sparkle", 10, 55, 22),
    Moment.WIN: ("sparkle", 30, 120, 18),
}


@dataclass(frozen=True, slots=True)
class Mote:
    """Drifts until its animation ends."""

    vx: float
    vy: float


def _scatter(stage: Stage, sheet: str, x: float, y: float, speed: float) -> None:
    roll = stage.dice.uniform
    animation = Animation(clip(sheet, loop=False), speed=roll(0.8, 1.3))
    sprite = Sprite(animation.image, layer=ART[sheet].layer, offset=(-4, -4))
    mote = Mote(roll(-speed, speed), roll(-speed, speed / 3) * 0.7)
    stage.world.spawn(Position(x, y), mote, sprite, animation)


def burst(ctx: Context[Base], cue: Cue) -> None:
    sheet, count, speed, height = _BURSTS[cue.moment]
    for _ in range(count):
        _scatter(ctx.data(Stage), sheet, cue.x, cue.y - height, speed)


@dataclass(slots=True)
class Trail:
    """Leaves a puff now and then behind a run or a wall slide."""

    wait: float = 0.0

    def update(self, ctx: Context[Base]) -> None:
        self.wait -= ctx.dt
        if self.wait > 0 or ctx.world.unique(Progress).won or going_back(ctx):
            return
        for player, body, at in ctx.world.query(Player, Body, Position):
            if player.sliding or (body.grounded and abs(body.vx) > 80):
                side = player.facing if player.sliding else -player.facing
                _scatter(ctx.data(Stage), "dust", at.x + 5 * side, at.y - 1, 10)
                self.wait = 0.18


def drift(ctx: Context[Staged]) -> None:
    for position, mote in ctx.world.query(Position, Mote):
        position.x += mote.vx * ctx.dt
        position.y += mote.vy * ctx.dt


def settle(ctx: Context[Staged]) -> None:
    for entity, animation in ctx.world.query(Entity, Animation).having(Mote):
        if animation.finished:
            ctx.world.despawn(entity)
