"""Where entities are on screen: for outlining hitboxes, and for picking with the mouse."""

from collections.abc import Iterator
from math import isfinite

import pygame

from mini_ecs.collision import Box, PackedBox, Sensor, Solid
from mini_ecs.loop import Loop
from mini_ecs.motion import Position
from mini_ecs.pygame._camera import Camera
from mini_ecs.pygame._panel import ACCENT, ALERT, HEADING
from mini_ecs.pygame.sprites._placement import own_pose
from mini_ecs.pygame.sprites._sprite import Sprite, anchor_fractions
from mini_ecs.systems._internal import static_values
from mini_ecs.world import Entity, World

_POINT = 8  # the side of the square that stands for a bare position


class View:
    """Maps the world onto the part of a surface that shows the game, `zoom` times as large."""

    def __init__(self, loop: Loop, area: pygame.Rect, zoom: float, camera: Camera | None) -> None:
        camera = camera or _camera_of(loop)
        self._left, self._top = camera.offset if camera else (0, 0)
        self._area = area
        self._zoom = zoom
        self._camera_zoom = camera.zoom if camera else 1.0

    def place(self, x: float, y: float) -> tuple[float, float]:
        """Return where a point of the world is on the surface."""
        scale = self._camera_zoom * self._zoom
        left, top = self._area.x - self._left * self._zoom, self._area.y - self._top * self._zoom
        return left + x * scale, top + y * scale

    def pick(self, world: World, point: tuple[int, int]) -> Entity | None:
        """The smallest entity under a point of the surface."""
        under = [(r.w * r.h, -e, e) for e, r, _ in self._rects(world) if r.collidepoint(point)]
        return min(under)[2] if under else None

    def outline(
        self, world: World, surface: pygame.Surface, picked: Entity | None, *, hitboxes: bool
    ) -> None:
        """Outline the picked entity and, if asked, every hitbox."""
        clip = surface.get_clip()
        surface.set_clip(self._area)
        for entity, rect, is_hitbox in self._rects(world):
            if entity == picked:
                pygame.draw.rect(surface, HEADING, rect.inflate(4, 4), 2)
            elif hitboxes and is_hitbox:
                solid, sensor = world.has(entity, Solid), world.has(entity, Sensor)
                color = "white" if solid else ACCENT if sensor else ALERT
                pygame.draw.rect(surface, color, rect, 1)
        surface.set_clip(clip)

    def _rects(self, world: World) -> Iterator[tuple[Entity, pygame.Rect, bool]]:
        near = self._area.inflate(8, 8)
        scale = self._camera_zoom * self._zoom
        for entity, box, is_hitbox in _boxes(world):
            left, top = self.place(box.x, box.y)
            right, bottom = left + box.width * scale, top + box.height * scale
            if isfinite(right + bottom):
                # Cut before it becomes a Rect, whose numbers have 32 bits.
                left, top = max(left, near.left), max(top, near.top)
                right, bottom = min(right, near.right), min(bottom, near.bottom)
                if left <= right and top <= bottom:
                    yield entity, pygame.Rect(left, top, right - left, bottom - top), is_hitbox


def center_of(world: World, entity: Entity) -> tuple[float, float] | None:
    """Return the middle of an entity's box, or else its position, if it has either."""
    if box := world.try_get(entity, Box) or world.try_get(entity, PackedBox):
        return box.x + box.width / 2, box.y + box.height / 2
    at = world.try_get(entity, Position)
    return None if at is None else (at.x, at.y)


def _boxes(world: World) -> Iterator[tuple[Entity, Box, bool]]:
    """Yield each entity's area in the world, and whether that is a hitbox."""
    # No query here: the world would keep it up to date, at a cost, after the inspector closes.
    stores = world._storage.stores
    boxes, sprites = stores.get(Box, {}), stores.get(Sprite, {})
    for entity, box in boxes.items():
        yield entity, box, True
    if PackedBox in stores:
        columns = PackedBox.x, PackedBox.y, PackedBox.width, PackedBox.height
        for chunk in world.query(PackedBox).chunks():  # chunks are not kept up to date
            sides = (chunk[column].tolist() for column in columns)
            for entity, *area in zip(chunk.entities.tolist(), *sides, strict=True):
                yield entity, Box(*area), True
    for entity, at in stores.get(Position, {}).items():
        if entity not in boxes and entity in sprites:
            yield entity, _upright_area(sprites[entity], at), False
        elif entity not in boxes:
            yield entity, Box(at.x - _POINT / 2, at.y - _POINT / 2, _POINT, _POINT), False


def _upright_area(sprite: Sprite, position: Position) -> Box:
    x, y, _, across, down = own_pose(sprite)
    anchor_x, anchor_y = anchor_fractions(sprite.anchor or "center")
    width, height = sprite.image.get_width() * abs(across), sprite.image.get_height() * abs(down)
    return Box(position.x + x - anchor_x * width, position.y + y - anchor_y * height, width, height)


def _camera_of(loop: Loop) -> Camera | None:
    found = (loop.camera, *static_values(loop.scope))
    return next((value for value in found if isinstance(value, Camera)), None)
