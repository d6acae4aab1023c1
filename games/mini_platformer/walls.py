"""Sliding down walls, and jumping off them."""

from mini_ecs import Context, Fixed
from mini_ecs.collision import Box, Space
from mini_platformer.cues import Moment, cue
from mini_platformer.jumping import launch
from mini_platformer.physics import Body
from mini_platformer.player import Player, steering
from mini_platformer.tuning import Tuning


def wall_jump(ctx: Context[Fixed]) -> None:
    """Runs after `jump`, so it gets only the presses that found no ground."""
    tuning, space = ctx.data(Tuning), ctx.data(Space)
    for player, body, box in ctx.world.query(Player, Body, Box):
        for side in (player.facing, -player.facing):
            if player.buffered_jump and space.blocked(box.moved(side * tuning.wall_reach, 0)):
                launch(player, body, tuning.wall_jump_speed, cuttable=True)
                body.vx = -side * tuning.wall_jump_push
                player.facing, player.pushed = -side, tuning.wall_jump_time
                cue(ctx.world, Moment.JUMP, box)


def wall_slide(ctx: Context[Fixed]) -> None:
    """Pushing against a wall slows a fall."""
    for player, body, box in ctx.world.query(Player, Body, Box):
        pushing = steering(ctx) * player.facing > 0
        falling = body.vy > 0 and not body.grounded
        player.sliding = (
            pushing and falling and ctx.data(Space).blocked(box.moved(player.facing, 0))
        )
        if player.sliding:
            body.vy = min(body.vy, ctx.data(Tuning).wall_slide_speed)
