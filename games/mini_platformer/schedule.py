"""Every system of the game, in its phase and in its order.

Fixed plays the game, sixty steps a second, and keeps all that it knows in the world. Base and Late
only read that world. What they move is in a second one, the stage, so no frame rate can change a
run, and a snapshot holds nothing but plain data.
"""

from mini_ecs import Base, Fixed, Late, Systems, on_event
from mini_ecs.cli import Launch
from mini_ecs.collision import OverlapBegan, detect_overlaps
from mini_ecs.pygame import Audio, animate_sprites, remember_positions
from mini_ecs.tiled import ImageLayer, TileLayer
from mini_platformer import (
    enemies,
    jumping,
    lives,
    physics,
    pickups,
    player,
    progress,
    rewinding,
    routes,
    springs,
    walls,
)
from mini_platformer.cues import Cue
from mini_platformer.files import ASSETS
from mini_platformer.level import Level
from mini_platformer.tuning import Tuning
from mini_platformer.view import camera, drawing, dust, hud, poses, puppets, sounds
from mini_platformer.view.stage import RunStage, Stage, Staged


def add_simulation(level: Level, tuning: Tuning) -> None:
    """Add the rules of the game. They need no window, so tests and bots use them alone."""
    fixed = Systems[Fixed]
    fixed.set_data(tuning)
    fixed.set_data(level.space)
    fixed.set_data(lives.Abyss(level.map.box[1] + level.map.box[3]))
    fixed.add_update(remember_positions)
    fixed.add_update(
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
        # Each feature answers for what the player ran into.
        detect_overlaps,
        on_event(OverlapBegan, pickups.pick_up),
        on_event(OverlapBegan, springs.bounce),
        on_event(OverlapBegan, enemies.meet_enemy),
        on_event(OverlapBegan, lives.touch_checkpoint),
        on_event(OverlapBegan, lives.touch_hazard),
        on_event(OverlapBegan, progress.reach_goal),
        pickups.open_doors,
        lives.fall_out,
        # Time passes.
        lives.respawn,
        springs.settle_springs,
        progress.keep_time,
        physics.update_positions,
        run_if=rewinding.going_on,
    )


def add_rewind() -> None:
    """Keep the last ten seconds, to go back through."""
    Systems[Fixed].add_call_once(rewinding.KeepHistory())


def add_view(level: Level, launch: Launch[Tuning]) -> None:
    """Add all that is seen and heard."""
    stage, screen = Stage(), launch.screen
    view = camera.make_camera(level, screen.get_size())

    staged = Systems[Staged]
    staged.create(stage.world)
    staged.add_update(dust.drift, animate_sprites, dust.settle)

    base = Systems[Base]
    base.set_data(stage)
    base.set_data(view)
    base.add_update(
        puppets.cast_puppets,
        puppets.move_puppets,
        poses.pose_player,
        poses.pose_enemies,
        poses.pose_props,
        on_event(Cue, dust.burst),
        dust.Trail(),
        RunStage(),
        on_event(Cue, camera.shake),
        camera.FollowPlayer(),
    )
    if not launch.headless:
        base.set_data(Audio(ASSETS))
        base.add_update(on_event(Cue, sounds.play_sound))

    late = Systems[Late]
    late.set_data(stage)
    late.set_data(view)
    late.set_data(level)
    late.set_data(screen)
    late.add_update(
        drawing.DrawMap(level.map, ImageLayer | TileLayer),
        drawing.draw_stage,
        hud.draw_rewind,
        hud.draw_tally,
        hud.draw_signs,
        hud.DrawOpening(hud.controls_text(launch.config)),
        hud.draw_victory,
    )
