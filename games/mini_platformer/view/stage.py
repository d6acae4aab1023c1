"""A second world, for sprites and dust, with a tag and systems of its own."""

import random
from dataclasses import dataclass, field

from mini_ecs import Base, Context, Entity, Systems, SystemsType, World


class Staged(SystemsType):
    """The tag of the systems that run on the stage's world."""


@dataclass(slots=True)
class Stage:
    world: World = field(default_factory=World)
    puppets: dict[Entity, Entity] = field(default_factory=dict)
    """For each entity of the game, the one that shows it here."""
    dice: random.Random = field(default_factory=lambda: random.Random(0))


class RunStage:
    """Drives the stage's systems from `Base`, as the loop drives its own phases."""

    def init(self, ctx: Context[Base]) -> None:
        Systems[Staged].initialize()

    def update(self, ctx: Context[Base]) -> None:
        Systems[Staged].update(ctx.dt)

    def destroy(self, ctx: Context[Base]) -> None:
        Systems[Staged].destroy()
