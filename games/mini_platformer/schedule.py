"""Every system of the game, in its phase and in its order.

`Rules` plays the game, sixty steps a second. `View` animates it and `Draw` draws it, once a
frame. Those two change only sprites, effects and the camera, so no frame rate can change a run.
"""

from mini_ecs import Loop, Rewind, Systems, on_event
from mini_ecs.collision import detect_overlaps, on_touch
from mini_ecs.game import Draw
from mini_ecs.pygame import Audio, Camera, draw_sprites
from mini_ecs.tiled import ImageLayer, TileLayer
from mini_platformer import (
    enemies,
    jumping,
    lives,
    physics,
    pickups,
    player,
    progress,
    routes,
    springs,
    walls,
)
from mini_platformer.actions import Action
from mini_platformer.cues import Cue
from mini_platformer.files import ASSETS
from mini_platformer.level import Level
from mini_platformer.player import Player
from mini_platformer.tags import Rules, View
from mini_platformer.view import dust, hud, poses
from mini_platformer.view.camera import FollowPlayer, shake
from mini_platformer.view.drawing import DrawMap


def add_rules() -> None:
    """Add the rules of the game. They need no window, so the demo bot uses them alone."""
    Systems[Rules].add_update(
        enemies.remember_feet,
        # Lifts go first, and take their riders along.
        routes.follow_routes,
        # Everyone decides how to move.
        enemies.patrol,
        player.run,
        jumping.time_jumps,
        jumping.drop_through,
        jumping.jump,
        walls.wall_jump,
        jumping.shape_jump,
        physics.fall,
        walls.wall_slide,
        # They move.
        jumping.correct_corners,
        physics.move_bodies,
        # Each feature handles what the player ran into, in this same step.
        detect_overlaps,
        on_touch(Player, pickups.Coin, pickups.take_coin),
        on_touch(Player, pickups.Key, pickups.take_key),
        on_touch(Player, springs.Spring, springs.bounce),
        on_touch(Player, enemies.Enemy, enemies.meet_enemy),
        on_touch(Player, lives.Checkpoint, lives.touch_checkpoint),
        on_touch(Player, lives.Hazard, lives.touch_hazard),
        on_touch(Player, progress.Goal, progress.reach_goal),
        pickups.open_doors,
        lives.fall_out,
        # Time passes.
        lives.respawn,
        springs.settle_springs,
        progress.keep_time,
        run_if=lambda ctx: progress.playing(ctx.world),
    )


def add_view(loop: Loop, level: Level, camera: Camera) -> None:
    """Add all that is seen and heard, and ten seconds of rewinding."""
    rewind = Rewind(loop, action=Action.REWIND, allow=lambda: progress.playing(loop.world))
    audio = Audio(ASSETS)
    poses.add_sprites(loop.world)
    Systems[View].add_update(
        poses.pose_player,
        poses.pose_enemies,
        poses.pose_props,
        poses.stand_on_slopes,
        on_event(Cue, dust.burst),
        on_event(Cue, shake),
        on_event(Cue, lambda ctx, cue: audio.play(cue.sound)),
        FollowPlayer(),
        dust.drift,
    )
    Systems[View].add_update(dust.Trail(), run_if=lambda _: not rewind.rewinding)

    Systems[Draw].add_update(DrawMap(level.map, ImageLayer | TileLayer, camera))
    Systems[Draw].add_update(lambda ctx: draw_sprites(ctx, ctx.static.screen, camera=camera))
    Systems[Draw].add_update(hud.draw_rewind, run_if=lambda _: rewind.rewinding)
    Systems[Draw].add_update(
        hud.draw_tally, hud.draw_signs, hud.DrawOpening(level.name), hud.draw_victory
    )
