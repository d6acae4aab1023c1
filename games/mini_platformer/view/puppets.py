"""A sprite on the stage for each entity that has a `Look`."""

from mini_ecs import Base, Context, Entity
from mini_ecs.collision import Box
from mini_ecs.pygame import Animation, Position, Sprite
from mini_platformer.labels import Look
from mini_platformer.physics import feet
from mini_platformer.rewinding import going_back
from mini_platformer.view.clips import ART, clip
from mini_platformer.view.stage import Stage


def cast_puppets(ctx: Context[Base]) -> None:
    """Match the stage to the world by comparing them, which stays right after a restore too."""
    stage = ctx.data(Stage)
    for entity in [entity for entity in stage.puppets if entity not in ctx.world]:
        stage.world.despawn(stage.puppets.pop(entity))
    for entity, look, box in ctx.world.query(Entity, Look, Box):
        if entity not in stage.puppets:
            (width, height), layer, _ = ART[look.sheet]
            animation = Animation(clip(look.sheet), time=box.x / 150)  # A row of coins ripples.
            sprite = Sprite(animation.image, layer=layer, offset=(-width / 2, -height))
            stage.puppets[entity] = stage.world.spawn(Position(*feet(box)), sprite, animation)


def alpha(ctx: Context[Base]) -> float:
    """Blending from one step to the next would judder while the steps run backwards."""
    return 1.0 if going_back(ctx) else ctx.alpha


def move_puppets(ctx: Context[Base]) -> None:
    """Put each moving thing where it is between the last two steps."""
    stage = ctx.data(Stage)
    for entity, position in ctx.world.query(Entity, Position):
        # Rounding errors must not tip something that rests on a whole pixel onto the one before.
        x, y = position.at(alpha(ctx))
        stage.world.get(stage.puppets[entity], Position).teleport(x + 1e-6, y + 1e-6)
