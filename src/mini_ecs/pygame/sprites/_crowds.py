"""Turning packed sprites into images and screen pixels, with no Python call for each."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from mini_ecs._errors import MissingComponentError
from mini_ecs.collision import PackedBox
from mini_ecs.pygame.sprites._animation import TOLERANCE, Clip
from mini_ecs.pygame.sprites._placement import ROUNDING, WorldView
from mini_ecs.pygame.sprites._projection import Blits, Projection
from mini_ecs.pygame.sprites._sprite import WHITE, PackedSprite
from mini_ecs.pygame.sprites._transforms import Transform
from mini_ecs.world import Chunk
from mini_ecs.world._internal import gathered


def crowd_blits(view: WorldView, projection: Projection, clips: Sequence[Clip]) -> Iterator[Blits]:
    """Yield the packed sprites that show, chunk by chunk."""
    timeline = None
    for chunk in gathered(view.world.query(PackedSprite)):
        ids = chunk.entities
        if not view.world.has(ids[0], PackedBox):
            raise MissingComponentError(
                f"draw_sprites: entity {ids[0]} has a PackedSprite but nowhere to draw it. "
                "Give it a PackedBox."
            )
        layers = chunk[PackedSprite.layer]
        wanted = projection.wants(layers)
        if wanted is False:
            continue
        timeline = timeline or _Timeline(clips)
        blits, shown = _place(chunk, ids, view, projection, timeline)
        rows = (shown & wanted).nonzero()[0]
        columns: Sequence[Any] = blits[1:]
        whole = len(rows) == len(ids)
        yield blits if whole else Blits(blits.images, *(each.take(rows) for each in columns))


class _Timeline:
    """The frames of every clip in one list, and which of them each packed sprite shows."""

    def __init__(self, clips: Sequence[Clip]) -> None:
        self.frames = [frame for clip in clips for frame in clip.frames]
        self._clips = clips
        self._counts = np.array([len(clip.frames) for clip in clips], np.float64)
        self._firsts = self._counts.cumsum() - self._counts

    def frame_numbers(self, chunk: Chunk) -> NDArray[np.intp]:
        clip, clips = chunk[PackedSprite.clip].astype(np.intp), self._clips
        if clip.view(np.uintp).max() >= len(clips):  # as unsigned, a negative number is huge
            wrong = clip.min() if clip.min() < 0 else clip.max()
            raise IndexError(
                f"draw_sprites: a PackedSprite plays clip {wrong}, but clips= lists "
                f"{len(clips)}. Pass every clip that the crowd plays, counted from 0."
            )
        # The share of its clip that each has played.
        share = chunk[PackedSprite.time] + TOLERANCE
        share *= np.array([1 / each.seconds for each in clips]).take(clip)
        if all(each.loop for each in clips):
            share -= np.floor(share)
        else:
            share -= np.floor(share) * np.array([float(each.loop) for each in clips]).take(clip)
        share = np.fmin(np.fmax(share, 0.0), 1 - 1e-12)
        if all(each.durations is None for each in clips):
            share *= self._counts.take(clip)
            numbers: NDArray[np.intp] = (self._firsts.take(clip) + share).astype(np.intp)
            return numbers
        ends = [n + end / each.seconds for n, each in enumerate(clips) for end in each._ends]
        return np.array(ends).searchsorted(clip + share, side="right")


def _place(
    chunk: Chunk,
    ids: NDArray[np.int64],
    view: WorldView,
    projection: Projection,
    timeline: _Timeline,
) -> tuple[Blits, NDArray[np.bool_]]:
    """Return the blits of a whole chunk, and which of them show."""
    flipped = chunk[PackedSprite.flip_x]
    # Each frame has four looks: plain, flipped, flashing, and both.
    looks = timeline.frame_numbers(chunk) << 2
    looks += (chunk[PackedSprite.flash] > 0) * np.uint8(2) + flipped
    images, sizes = _images_of(looks, timeline.frames, projection)

    # Each of these has a row for x and a row for y.
    at = np.array([chunk[PackedBox.x], chunk[PackedBox.y]])
    at = view.between_steps(PackedBox, ids, at) + ROUNDING
    sides = np.array([chunk[PackedBox.width], chunk[PackedBox.height]])
    anchors = np.array([chunk[PackedSprite.anchor_x], chunk[PackedSprite.anchor_y]], np.float64)
    bottoms = at[1] + sides[1]
    at += anchors * sides
    at *= projection.zoom

    anchors[0] += flipped * (1 - 2 * anchors[0])
    offsets = anchors * (-sizes).take(looks, axis=1)
    if projection.whole_offsets:
        offsets = np.floor(offsets + ROUNDING)
    offsets -= projection.scroll
    at += offsets
    x, y = np.floor(at, out=at)
    inside = (at > -sizes.max()) & (at < projection.size)
    shown = inside[0] & inside[1] & chunk[PackedSprite.visible]
    layers = chunk[PackedSprite.layer]
    keys = projection.keys(layers, bottoms, view.turns(ids))
    return Blits(images, looks, x, y, layers, keys), shown


def _images_of(
    looks: NDArray[np.intp], frames: Sequence[pygame.Surface], projection: Projection
) -> tuple[list[pygame.Surface | None], NDArray[np.float64]]:
    """Return the image of each look that is in use, and a row of widths and one of heights."""
    zoom = projection.zoom
    used = np.zeros(4 * len(frames), np.bool_)
    used[looks] = True
    images: list[pygame.Surface | None] = [None] * len(used)
    widths, heights = [0.0] * len(used), [0.0] * len(used)
    for look in used.nonzero()[0].tolist():
        image = frames[look // 4]
        widths[look] = width = image.get_width() * zoom
        heights[look] = height = image.get_height() * zoom
        if look % 4 or zoom != 1:
            size = ceil(width - ROUNDING), ceil(height - ROUNDING)
            flash = WHITE if look & 2 else None
            image = projection.copy_of(image, Transform(*size, look % 2 == 1, flash=flash))
        images[look] = image
    return images, np.array([widths, heights])
