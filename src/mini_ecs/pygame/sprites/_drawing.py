"""Drawing every sprite, ordinary or packed, in one order."""

from collections.abc import Container, Iterable, Sequence
from math import floor
from typing import Any, Final, overload

import numpy as np
import pygame
from numpy.typing import NDArray

from mini_ecs.collision import Box
from mini_ecs.loop import Loop
from mini_ecs.motion import Position
from mini_ecs.pygame._camera import Camera
from mini_ecs.pygame.sprites._animation import Clip
from mini_ecs.pygame.sprites._crowds import Blits, crowd_blits
from mini_ecs.pygame.sprites._placement import ROUNDING, WorldView, own_pose, views_of
from mini_ecs.pygame.sprites._projection import Projection
from mini_ecs.pygame.sprites._sprite import WHITE, Sprite
from mini_ecs.pygame.sprites._transforms import CACHE, Transform, own_alpha
from mini_ecs.systems import Context
from mini_ecs.world import Entity, World

# Added to the ids of effects, to order them after the main world's entities.
_EFFECTS_KEY: Final = 2**48


@overload
def draw_sprites(
    world: Context | Loop,
    surface: pygame.Surface,
    *,
    camera: Camera | None = None,
    layers: Container[int] | None = None,
    y_sort: Container[int] = (),
    clips: Sequence[Clip] = (),
) -> None: ...
@overload
def draw_sprites(
    world: World,
    surface: pygame.Surface,
    *,
    alpha: float = 1.0,
    camera: Camera | None = None,
    layers: Container[int] | None = None,
    y_sort: Container[int] = (),
    clips: Sequence[Clip] = (),
) -> None: ...
def draw_sprites(
    world: Context | Loop | World,
    surface: pygame.Surface,
    *,
    alpha: float | None = None,
    camera: Camera | None = None,
    layers: Container[int] | None = None,
    y_sort: Container[int] = (),
    clips: Sequence[Clip] = (),
) -> None:
    """Draw the sprites that touch `surface`, in one batch for each layer.

    Args:
        world: A system's context, or a loop: its world and its effects are drawn between steps.
            A `World` is drawn alone, with each box where the latest step left it.
        surface: What to draw on. It is not cleared first.
        alpha: For a `World`, how far through the latest step to draw positions. A loop has its own.
        camera: The view. Without one, world pixels are surface pixels.
        layers: Draw only these, such as `range(10)`, to put other drawing between layers.
        y_sort: The layers in which lower sprites cover higher ones, by the y of the position or
            of the box's bottom edge.
        clips: The clips that `PackedSprite.clip` counts among.

    Raises:
        MissingComponentError: A sprite has no position or box, and nor does any owner.

    Example:
        >>> import pygame
        >>> from mini_ecs import Context, Late
        >>> from mini_ecs.pygame import Camera, draw_sprites
        >>> screen, camera = pygame.Surface((320, 180)), Camera((320, 180))
        >>> def draw(ctx: Context[Late]) -> None:
        ...     screen.fill("black")
        ...     draw_sprites(ctx, screen, camera=camera)
    """
    projection = Projection(surface.get_size(), camera)
    views = views_of(world, alpha)
    batches = _Batches(layers, y_sort)
    # Crowds go first, so that a layer knows whether it must be sorted before sprites join it.
    for index, view in enumerate(views):
        crowds = crowd_blits(view, projection, clips, layers, y_sort, index * _EFFECTS_KEY)
        for layer, blits in crowds:
            batches[layer].crowds.append(blits)
    for index, view in enumerate(views):
        _collect(view, projection, batches, index * _EFFECTS_KEY)
    for layer in sorted(batches):
        batches[layer].draw(surface)


class _Batch:
    """What one layer draws."""

    def __init__(self, *, wanted: bool, by_y: bool) -> None:
        self.wanted = wanted
        self.by_y = by_y
        # An image, an x and a y for each sprite. Thousands of tuples would set off the collector.
        self.blits: list[Any] = []
        self.keys: list[float] = []  # filled only if the layer must be sorted
        self.crowds: list[Blits] = []

    def draw(self, surface: pygame.Surface) -> None:
        if self.by_y or self.crowds:
            images, xs, ys = self._sorted()
        else:
            images = xs = ys = iter(self.blits)
        surface.fblits(zip(images, zip(xs, ys, strict=False), strict=False))

    def _sorted(self) -> tuple[Iterable[Any], Iterable[Any], Iterable[Any]]:
        parts, blits = list(self.crowds), self.blits
        if blits or not parts:
            xs, ys = np.array(blits[1::3], np.float64), np.array(blits[2::3], np.float64)
            parts.append(Blits(blits[::3], np.arange(len(xs)), xs, ys, np.array(self.keys)))
        images, picks, xs, ys, keys = parts[0] if len(parts) == 1 else _joined(parts)
        if self.by_y or len(parts) > 1:
            order = _order_by_y(keys) if self.by_y else keys.argsort(kind="stable")
            picks, xs, ys = picks.take(order), xs.take(order), ys.take(order)
        chosen = np.fromiter(images, np.object_, len(images)).take(picks)
        # These make each item as it is needed, which is faster than making lists.
        return chosen.flat, xs.data, ys.data


def _joined(parts: Sequence[Blits]) -> Blits:
    images: list[pygame.Surface | None] = []
    picks = []
    for part in parts:
        picks.append(part.picks + len(images))
        images += part.images
    _, _, xs, ys, keys = zip(*parts, strict=True)
    join = np.concatenate
    return Blits(images, join(picks), join(xs), join(ys), join(keys))


def _order_by_y(ys: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the order of `ys` to a sixteenth of a pixel, with ties left as they are."""
    # Sorting integers that end in their own index is several times faster than a stable argsort.
    bits = len(ys).bit_length()
    limit = 2.0 ** (62 - bits)
    keys = np.minimum(np.maximum(np.rint(ys * 16), -limit), limit).astype(np.int64)
    keys <<= bits
    keys |= np.arange(len(ys))
    keys.sort()
    order: NDArray[np.intp] = keys & ((1 << bits) - 1)
    return order


class _Batches(dict[int, _Batch]):
    def __init__(self, layers: Container[int] | None, y_sort: Container[int]) -> None:
        self._layers = layers
        self._y_sort = y_sort

    def __missing__(self, layer: int) -> _Batch:
        wanted = self._layers is None or layer in self._layers
        batch = self[layer] = _Batch(wanted=wanted, by_y=layer in self._y_sort)
        return batch


def _collect(view: WorldView, projection: Projection, batches: _Batches, first_key: int) -> None:
    """Add a world's ordinary sprites to the batches."""
    width, height = float(projection.width), float(projection.height)
    scroll_x, scroll_y = float(projection.left), float(projection.top)
    whole_offsets, behind = projection.whole_offsets, 1.0 - view.position_alpha
    mirrored = _Mirrored()
    layer = offset = None
    # For each layer, its list, and the tint that a plain sprite has. Where the layer or the zoom
    # rules the short cut out, that is None, which saves the loop a test.
    routes: dict[int, tuple[list[Any], object]] = {}

    # This runs for every sprite in every frame, so a plain sprite on a position passes through
    # without a call. What depends on the layer or the offset is redone only when they change.
    for entity, sprite, position, box in view.world.query(
        Entity, Sprite, Position | None, Box | None
    ):
        if sprite.layer is not layer:
            layer = sprite.layer
            try:
                blits, plain_tint = routes[layer]
            except KeyError:
                batch = batches[layer]
                plain = batch.wanted and not (batch.by_y or batch.crowds) and projection.zoom == 1
                blits, plain_tint = routes[layer] = batch.blits, WHITE if plain else None
        if not sprite.visible:
            continue
        if (
            position is None
            or sprite.tint is not plain_tint
            or sprite.anchor is not None
            or sprite.angle != 0.0
            or sprite.scale != 1.0
            or sprite.opacity != 1.0
            or sprite.flash > 0.0
            or sprite.flip_y
        ):
            batch = batches[layer]
            if not batch.wanted:
                continue
            if position is not None:
                x, y = position.at(view.position_alpha)
                sort_y, pose = y, own_pose(sprite)
            elif box is not None:
                (x, y, sort_y), pose = view.place_on(entity, box, sprite.anchor), own_pose(sprite)
            else:
                x, y, sort_y, pose = view.locate(entity, sprite)
            if blit := projection.blit_of(sprite, x, y, pose):
                blits += blit
                if batch.by_y or batch.crowds:
                    batch.keys.append(sort_y if batch.by_y else entity + first_key)
            continue

        if sprite.offset is not offset:
            left, top = offset = sprite.offset
            if whole_offsets:
                left, top = floor(left + ROUNDING), floor(top + ROUNDING)
            left -= scroll_x
            top -= scroll_y
        previous = position.previous
        if previous is None:
            x = position.x + left
            y = position.y + top
        else:
            x, y = previous
            x = position.x - (position.x - x) * behind + left
            y = position.y - (position.y - y) * behind + top
        if not (x < width and y < height):
            continue
        if x < 0.0 or y < 0.0:
            if x <= -sprite.image.get_width() or y <= -sprite.image.get_height():
                continue
            x, y = floor(x), floor(y)  # a blit truncates, which rounds the wrong way below zero
        blits.append(mirrored[sprite.image] if sprite.flip_x else sprite.image)
        blits.append(x)  # three appends are faster than one tuple
        blits.append(y)


class _Mirrored(dict[pygame.Surface, pygame.Surface]):
    """The images flipped left to right in one call: a faster look-up than the shared cache's."""

    def __missing__(self, image: pygame.Surface) -> pygame.Surface:
        transform = Transform(*image.get_size(), flip_x=True, alpha=own_alpha(image))
        copy = self[image] = CACHE.get(image, transform)
        return copy
