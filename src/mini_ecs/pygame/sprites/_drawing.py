"""Drawing every sprite, ordinary or packed, in one order."""

from collections.abc import Container, Sequence
from typing import Any, overload

import numpy as np
import pygame
from numpy.typing import NDArray

from mini_ecs.loop import Loop
from mini_ecs.pygame._camera import Camera
from mini_ecs.pygame.sprites._animation import Clip
from mini_ecs.pygame.sprites._crowds import crowd_blits
from mini_ecs.pygame.sprites._ordinary import sprite_blits
from mini_ecs.pygame.sprites._placement import views_of
from mini_ecs.pygame.sprites._projection import Blits, Projection
from mini_ecs.systems import Context
from mini_ecs.world import World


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
    """Draw the sprites that touch `surface`, in one batch.

    Coordinates are floored, so -0.5 is drawn at -1. What is new, or was moved by a load or a frame
    phase, is drawn where it is.

    Flipped, turned, scaled, zoomed and coloured copies are cached, in at most 64 MiB for the
    process. So that they can be reused, opacity moves in steps of 2%, and angles in whole degrees,
    or quarters for an image over about 128 pixels a side. Painting on an image reaches its copies.

    Args:
        world: A system's context, or a loop: its world and its effects are drawn between steps.
            A `World` is drawn alone, with each box where the latest step left it.
        surface: What to draw on. It is not cleared first.
        alpha: For a `World`, how far to draw each position from its `previous` place.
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
    projection = Projection(surface.get_size(), camera, layers, y_sort)
    views = views_of(world, alpha)
    with np.errstate(invalid="ignore", over="ignore"):  # What is not finite is not shown.
        parts = [part for view in views for part in crowd_blits(view, projection, clips)]
        if ordinary := sprite_blits(views, projection):
            parts.append(ordinary)
    if not parts:
        return
    images, picks, xs, ys, layer_of, keys = parts[0] if len(parts) == 1 else _joined(parts)
    order = _order(layer_of, keys)
    if order is not None:
        picks, xs, ys = picks.take(order), xs.take(order), ys.take(order)
    chosen: Any = np.fromiter(images, np.object_, len(images)).take(picks)
    # These make each item as it is needed. Thousands of tuples would set off the collector.
    corners = zip(xs.data, ys.data, strict=False)
    surface.fblits(zip(chosen.flat, corners, strict=False))


def _joined(parts: Sequence[Blits]) -> Blits:
    images: list[pygame.Surface | None] = []
    columns = []
    for part in parts:
        columns.append((part.picks + len(images), *part[2:]))
        images += part.images
    return Blits(images, *map(np.concatenate, zip(*columns, strict=True)))


def _order(layers: NDArray[Any], keys: NDArray[Any]) -> NDArray[np.intp] | None:
    """Return the order by layer and then by key, with ties left as they are; None if it is that."""
    one_layer = (layers == layers[:1]).all()
    if one_layer and (keys[1:] >= keys[:-1]).all():
        return None
    # Sorting integers that end in their own index is several times faster than a stable argsort.
    bits = len(keys).bit_length()
    limit = 2 ** (62 - bits)
    packed = np.fmin(np.fmax(keys, -limit), limit).astype(np.int64) << bits | np.arange(len(keys))
    packed.sort()
    order: NDArray[np.intp] = (packed & ((1 << bits) - 1)).astype(np.intp, copy=False)
    return order if one_layer else order[layers[order].argsort(kind="stable")]
