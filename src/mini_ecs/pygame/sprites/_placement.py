"""Where an entity is in the world at the moment that is drawn, and how its owners turn it."""

from collections.abc import Sequence
from dataclasses import replace
from math import cos, radians, sin
from typing import Final, NamedTuple, TypeAlias

from mini_ecs._errors import MissingComponentError
from mini_ecs.collision import Box, PackedBox
from mini_ecs.loop import Loop
from mini_ecs.motion import Position
from mini_ecs.motion._internal import loop_of
from mini_ecs.pygame.sprites._columns import Floats, Ids
from mini_ecs.pygame.sprites._history import History, Kind, history_of
from mini_ecs.pygame.sprites._sprite import PackedSprite, Sprite, anchor_fractions
from mini_ecs.systems import Context
from mini_ecs.world import Entity, World

# A box that rests on a whole pixel can be a rounding error short of it.
ROUNDING: Final = 1e-6
_AFTER_THE_WORLD: Final = 2**38

Pose: TypeAlias = tuple[float, float, float, float, float]
"""An x and a y from the entity's place, an angle, and a scale across and down."""


class WorldView(NamedTuple):
    """A world as it is drawn: between steps by its loop's history, or else by `Position.at`."""

    world: World
    alpha: float = 1.0
    history: History | None = None
    alphas: Sequence[float] = ()
    """How much of each fixed phase's next step has passed."""
    is_effects: bool = False

    def turns(self, ids: Ids) -> Ids:
        """Return the order in which some entities are drawn: by age, and effects last."""
        return ids + _AFTER_THE_WORLD if self.is_effects else ids

    def between_steps(self, kind: Kind, ids: Ids, at: Floats) -> Floats:
        """Return where some entities are drawn, given their places."""
        return at if self.history is None else at - self.history[kind].lags(ids, at, self.alphas)

    def place(self, entity: Entity, sprite: Sprite | None) -> tuple[float, float, float] | None:
        """Return the x and y that an entity's sprite is put on, and the y that it sorts by."""
        try_get = self.world.try_get
        place = try_get(entity, Position) or try_get(entity, Box) or try_get(entity, PackedBox)
        if place is None:
            return None
        x, y = place.x, place.y
        if self.history is not None:
            lag_x, lag_y = self.history[type(place)].lag(entity, x, y, self.alphas)
            x, y = x - lag_x, y - lag_y
        elif isinstance(place, Position):
            x, y = place.at(self.alpha)
        if isinstance(place, Position):
            return x, y, y
        anchor = sprite.anchor if sprite else None
        if anchor is None and (packed := try_get(entity, PackedSprite)):
            anchor = packed.anchor_x, packed.anchor_y
        across, down = anchor_fractions(anchor or (0, 0))
        x, y = x + ROUNDING, y + ROUNDING
        return x + across * place.width, y + down * place.height, y + place.height

    def locate(self, entity: Entity, sprite: Sprite) -> tuple[Sprite, float, float, float]:
        """Return a sprite as its owners move and turn it, and its own or its owner's `place`."""
        if place := self.place(entity, sprite):
            return sprite, *place
        chain = [sprite]
        owner = self.world.owner(entity)
        while owner is not None:
            owners_sprite = self.world.try_get(owner, Sprite)
            if place := self.place(owner, owners_sprite):
                return _posed(sprite, _child_pose(owners_sprite, chain[::-1])), *place
            if owners_sprite:
                chain.append(owners_sprite)
            owner = self.world.owner(owner)
        raise MissingComponentError(
            f"draw_sprites: entity {entity} has a Sprite but nowhere to draw it. "
            "Give it a Position or a Box, or an owner that has one."
        )


def views_of(source: Context | Loop | World, alpha: float | None = None) -> list[WorldView]:
    """Return the worlds to draw: the game's, and then the loop's effects if there is a loop."""
    if isinstance(source, World):
        return [WorldView(source, 1.0 if alpha is None else alpha)]
    if not isinstance(source, Context | Loop):
        raise TypeError(f"draw_sprites: pass a Context, a Loop or a World first, not {source!r}.")
    loop = source if isinstance(source, Loop) else loop_of(source)
    if loop is None:
        return views_of(source.world, alpha)
    alphas = [loop.alpha(phase.tag) for phase in loop.phases if phase.hz]
    world = WorldView(loop.world, history=history_of(loop), alphas=alphas)
    return [world, WorldView(loop.effects, is_effects=True)]


def drawn_position(source: Context | Loop, entity: Entity) -> tuple[float, float]:
    """Return where in the world an entity is drawn in this frame, for a camera or a label.

    It is the entity's `Position` between steps or, on a box, the point that its sprite's anchor
    names: the top left corner by default. An entity with neither is where its nearest owner is.

    Args:
        source: The context of a frame phase, or the loop.
        entity: An entity of the loop's main world.

    Raises:
        MissingComponentError: Neither the entity nor any owner has a position or a box.
    """
    view = views_of(source)[0]
    holder: Entity | None = entity
    while holder is not None:
        if place := view.place(holder, view.world.try_get(holder, Sprite)):
            return place[0], place[1]
        holder = view.world.owner(holder)
    raise MissingComponentError(
        f"drawn_position: entity {entity} has no place. Give it a Position or a Box, or an owner "
        "that has one."
    )


def own_pose(sprite: Sprite) -> Pose:
    """Return the pose of a sprite's anchor, leaving its owners aside."""
    x, y = sprite.offset
    if not sprite.anchor:
        width, height = sprite.image.get_size()
        x, y = x + width / 2, y + height / 2
    scale = sprite.scale
    across, down = scale if isinstance(scale, tuple) else (scale, scale)
    return x, y, sprite.angle, across, down


def _posed(sprite: Sprite, pose: Pose) -> Sprite:
    """Return a copy of a sprite whose `own_pose` is the one given."""
    x, y, angle, across, down = pose
    if not sprite.anchor:
        width, height = sprite.image.get_size()
        x, y = x - width / 2, y - height / 2
    return replace(sprite, offset=(x, y), angle=angle, scale=(across, down))


def _child_pose(root: Sprite | None, chain: list[Sprite]) -> Pose:
    """Return the pose of the last of `chain`, in which each sprite's entity owns the next."""
    # A child's offset counts from the root's place, or from the offset of a sprite in between.
    pose = origin = (0.0, 0.0, 0.0, 1.0, 1.0)
    if root:
        own = own_pose(root)
        origin = _compose(own, (-own[0], -own[1], 0.0, 1.0, 1.0))
    for sprite in chain:
        own = own_pose(sprite)
        pose = _compose(origin, own)
        x, y = sprite.offset
        origin = _compose(pose, (x - own[0], y - own[1], 0.0, 1.0, 1.0))
    return pose


def _compose(outer: Pose, inner: Pose) -> Pose:
    x, y, angle, across, down = outer
    dx, dy = turned(inner[0] * across, inner[1] * down, angle)
    turn = -inner[2] if across * down < 0 else inner[2]
    return x + dx, y + dy, angle + turn, across * inner[3], down * inner[4]


def turned(x: float, y: float, degrees: float) -> tuple[float, float]:
    """Return a vector turned clockwise on the screen."""
    if not degrees:
        return x, y
    cosine, sine = cos(radians(degrees)), sin(radians(degrees))
    return x * cosine - y * sine, x * sine + y * cosine
