"""Choosing each puppet's animation from the state of the game."""

from mini_ecs import Base, Context, Entity
from mini_ecs.collision import Box
from mini_ecs.pygame import Animation, Sprite
from mini_platformer.enemies import Enemy, Patrol
from mini_platformer.labels import Look
from mini_platformer.lives import Checkpoint, Home
from mini_platformer.physics import Body, feet
from mini_platformer.player import Player
from mini_platformer.progress import Progress
from mini_platformer.routes import Route
from mini_platformer.springs import Spring
from mini_platformer.view.clips import ART, clip
from mini_platformer.view.stage import Stage


def _pose(ctx: Context[Base], entity: Entity, pose: str = "idle", facing: float = 1) -> None:
    stage = ctx.data(Stage)
    puppet, sheet = stage.puppets[entity], ctx.world.get(entity, Look).sheet
    # A map may dress a thing in another's sheet, which lacks its poses.
    stage.world.get(puppet, Animation).play(
        clip(sheet, pose if pose in ART[sheet].poses else "idle")
    )
    stage.world.get(puppet, Sprite).flip_x = facing < 0


def pose_player(ctx: Context[Base]) -> None:
    for entity, player, body in ctx.world.query(Entity, Player, Body | None):
        if body is None:
            pose = "hurt"
        elif ctx.world.unique(Progress).won:
            pose = "cheer"
        elif body.grounded:
            pose = "run" if abs(body.vx) > 10 else "idle"
        elif player.sliding:
            pose = "slide"
        else:
            pose = "rise" if body.vy < -60 else "float" if body.vy < 60 else "fall"
        _pose(ctx, entity, pose, -player.facing if pose == "slide" else player.facing)


def pose_enemies(ctx: Context[Base]) -> None:
    for entity, patrol in ctx.world.query(Entity, Patrol):
        _pose(ctx, entity, facing=patrol.direction)
    for entity, route in ctx.world.query(Entity, Route).having(Enemy):
        heading = route.dx if route.time < route.seconds else -route.dx
        _pose(ctx, entity, facing=heading or -1)


def pose_props(ctx: Context[Base]) -> None:
    for entity, spring in ctx.world.query(Entity, Spring):
        _pose(ctx, entity, "recoil" if spring.recoil else "idle")
    home = ctx.world.unique(Home)
    for entity, box in ctx.world.query(Entity, Box).having(Checkpoint):
        _pose(ctx, entity, "flying" if feet(box) == (home.x, home.y) else "idle")
