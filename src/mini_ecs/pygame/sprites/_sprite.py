"""The components that give an entity an image."""

from dataclasses import KW_ONLY, dataclass
from typing import Final, TypeAlias

import pygame

from mini_ecs.motion._internal import note_teleport
from mini_ecs.pygame._anchors import HALVES, Anchor
from mini_ecs.world import F32, F64, I32, Bool, Packed, Visual, default

Color: TypeAlias = str | tuple[int, ...] | pygame.Color

WHITE: Final = (255, 255, 255)
_ANCHORS: Final[dict[str, tuple[float, float]]] = {
    name: (across / 2, down / 2) for name, (across, down) in HALVES.items()
}


@dataclass(slots=True)
class Sprite(Visual):
    """An image drawn at the entity's `Position`, or else its `Box`, or else where its owner is.

    Attributes:
        image: What to draw.
        layer: Higher layers cover lower ones. Within a layer, later spawns cover earlier ones.
        offset: Moves the image by this many pixels.
        flip_x: Mirror the image left to right, about its anchor.
        flip_y: Mirror the image top to bottom, about its anchor.
        visible: Whether to draw it. Hiding an owner does not hide its children.
        anchor: The point of the image that is put on the position, or on the same point of the
            box. The image turns and scales about it. Give a name, such as "center" or "midbottom",
            or fractions of the width and height. With None, the image is placed by its top left
            corner, and turns about its middle.
        angle: Degrees clockwise.
        scale: One factor, or one across and one down. A negative factor mirrors.
        tint: Multiplies the image's colours. White leaves them as they are.
        opacity: From 0, unseen, to 1.
        flash: Seconds for which the image is still filled with `flash_color`, as after a hit.
            It counts down by itself.
        flash_color: The colour of the flash.

    Example:
        >>> import pygame
        >>> from mini_ecs import World
        >>> from mini_ecs.collision import Box
        >>> from mini_ecs.pygame import Sprite
        >>> world = World()
        >>> image = pygame.Surface((24, 24))
        >>> hero = world.spawn(Box(0, 0, 10, 20), Sprite(image, anchor="midbottom"))
        >>> world.get(hero, Sprite).flash = 0.1
    """

    image: pygame.Surface
    _: KW_ONLY
    layer: int = 0
    offset: tuple[float, float] = (0.0, 0.0)
    flip_x: bool = False
    flip_y: bool = False
    visible: bool = True
    anchor: Anchor | tuple[float, float] | None = None
    angle: float = 0.0
    scale: float | tuple[float, float] = 1.0
    tint: Color = WHITE
    opacity: float = 1.0
    flash: float = 0.0
    flash_color: Color = WHITE

    @property
    def teleported(self) -> bool:
        """Setting this is the same as a `teleport` of its position or box. It reads as False."""
        return False

    @teleported.setter
    def teleported(self, jumped: bool) -> None:
        if jumped:
            note_teleport(self)


class PackedSprite(Packed, Visual):
    """An animated sprite on a `PackedBox`, for entities that come in thousands.

    Attributes:
        clip: Which of the `clips` given to `draw_sprites` it plays, counted from 0.
        layer: As on a `Sprite`.
        time: Seconds into the clip. It advances by itself.
        flip_x: Mirror the image left to right, about its anchor.
        flash: Seconds for which the image is still filled with white. It counts down by itself.
        visible: Whether to draw it.
        anchor_x: The point that the image and the box share, as a fraction of their widths.
        anchor_y: The same for their heights. 1 stands the image on the bottom of the box.
    """

    clip: I32 = default(0)
    layer: I32 = default(0)
    time: F64 = default(0.0)
    flip_x: Bool = default(False)
    flash: F32 = default(0.0)
    visible: Bool = default(True)
    anchor_x: F32 = default(0.5)
    anchor_y: F32 = default(0.5)


def anchor_fractions(anchor: str | tuple[float, float]) -> tuple[float, float]:
    """Return an anchor as fractions of the width and the height."""
    if not isinstance(anchor, str):
        return anchor
    try:
        return _ANCHORS[anchor]
    except KeyError:
        raise ValueError(
            f"Sprite: there is no anchor called {anchor!r}. Use one of {', '.join(_ANCHORS)}, or "
            "two fractions such as (0.5, 1)."
        ) from None
