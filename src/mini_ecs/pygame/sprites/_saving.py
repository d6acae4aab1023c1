"""How saves hold the view. An image is saved by the name that `Assets` gave it, or as pixels."""

import base64
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import pygame
from pydantic import BeforeValidator, Field

from mini_ecs._files import Listing, field_names, read, show, using
from mini_ecs.data._internal import IMAGE_FORMS, VISUAL_FORMS, ImageForm, VisualForm
from mini_ecs.pygame._assets import ImageName, image_named, name_of_image
from mini_ecs.pygame.sprites._animation import Animation, Clip
from mini_ecs.pygame.sprites._sprite import PackedSprite, Sprite
from mini_ecs.pygame.sprites._transforms import rgb

_MOST_PIXELS = 2**26
_PLACEHOLDER_SIDE = 16

# What each placeholder stands for, so that saving again does not lose the name.
_placeholders: WeakKeyDictionary[pygame.Surface, Any] = WeakKeyDictionary()


@dataclass
class _Pixels:
    width: Annotated[int, Field(ge=0)]
    height: Annotated[int, Field(ge=0)]
    pixels: str  # red, green, blue and alpha, through zlib and base64
    alpha: Annotated[int, Field(ge=0, le=255)] = 255


def _save_image(image: pygame.Surface) -> dict[str, Any]:
    if image in _placeholders:
        return dict(_placeholders[image])
    if (name := name_of_image(image)) is not None:
        return {key: part for key, part in name._asdict().items() if part is not None}
    pixels = base64.b64encode(zlib.compress(_bytes(image), 1)).decode()
    return vars(_Pixels(image.width, image.height, pixels, _alpha(image)))


def _load_image(data: Any, in_its_place: object = None) -> object:
    if not isinstance(data, dict):
        return data
    if "pixels" in data and isinstance(in_its_place, pygame.Surface):
        return in_its_place
    try:
        with using(Listing({})):  # Its fields must match their annotations.
            saved = read(_Pixels if "pixels" in data else ImageName, data)
        return _from_pixels(saved) if "pixels" in data else image_named(saved)
    except (ValueError, zlib.error, pygame.error) as error:
        reason = str(error) if type(error) is ValueError else f"{show(data)} is not an image"
        warnings.warn(f"load: {reason}. Another image stands in for it.", stacklevel=1)
    placeholder = pygame.Surface((_PLACEHOLDER_SIDE, _PLACEHOLDER_SIDE))
    placeholder.fill("magenta")
    _placeholders[placeholder] = data
    return in_its_place if isinstance(in_its_place, pygame.Surface) else placeholder


def _from_pixels(saved: _Pixels) -> pygame.Surface:
    if (count := saved.width * saved.height) > _MOST_PIXELS:
        raise ValueError(f"an image has more than {_MOST_PIXELS:,} pixels")
    pixels = zlib.decompressobj().decompress(base64.b64decode(saved.pixels), 4 * count + 1)
    size = saved.width, saved.height
    image = pygame.image.frombytes(pixels, size, "RGBA") if count else pygame.Surface(size)
    image.set_alpha(saved.alpha)
    return image


def _bytes(image: pygame.Surface) -> bytes:
    return pygame.image.tobytes(image, "RGBA")


def _alpha(image: pygame.Surface) -> int:
    return 255 if (alpha := image.get_alpha()) is None else alpha


def _alike(first: pygame.Surface, second: pygame.Surface) -> bool:
    return (first.size, _alpha(first)) == (second.size, _alpha(second)) and (
        _bytes(first) == _bytes(second)
    )


# Before format 3, each sprite had the name of its image in it.
_Image = Annotated[pygame.Surface, BeforeValidator(lambda data: _load_image(data))]


@dataclass(slots=True)
class _SavedSprite(Sprite):
    image: _Image


@dataclass
class _SavedAnimation:
    frames: tuple[_Image, ...]
    fps: float
    loop: bool
    durations: tuple[float, ...] | None
    time: float
    speed: float


def _sprite_fields(sprite: Sprite) -> dict[str, Any]:
    return {f.name: getattr(sprite, f.name) for f in fields(Sprite)}


def _make_sprite(saved: dict[str, Any], decorated: dict[str, Any]) -> Sprite:
    sprite = Sprite(**saved)
    if _is_missing([sprite.image]) and decorated:
        sprite.image = decorated["image"]
    # A wrong colour would otherwise fail as it is drawn.
    for color in (sprite.tint, sprite.flash_color):
        rgb(color)
    return sprite


def _animation_fields(animation: Animation) -> dict[str, Any]:
    clip = animation.clip
    values = clip.frames, clip.fps, clip.loop, clip.durations, animation.time, animation.speed
    return dict(zip(field_names(_SavedAnimation), values, strict=True))


def _make_animation(saved: dict[str, Any], decorated: dict[str, Any]) -> Animation:
    own = _SavedAnimation(**saved)
    look = _SavedAnimation(**decorated) if _is_missing(own.frames) and decorated else own
    clip = Clip(look.frames, fps=look.fps, loop=look.loop, durations=look.durations)
    return Animation(clip, time=own.time, speed=own.speed)


def _is_missing(images: Sequence[pygame.Surface]) -> bool:
    return any(image in _placeholders for image in images)


IMAGE_FORMS[pygame.Surface] = ImageForm(_save_image, _load_image, _alike)
VISUAL_FORMS[Sprite] = VisualForm("sprite", _SavedSprite, _sprite_fields, _make_sprite)
VISUAL_FORMS[Animation] = VisualForm(
    "animation", _SavedAnimation, _animation_fields, _make_animation
)
VISUAL_FORMS[PackedSprite] = VisualForm(
    "packed_sprite",
    PackedSprite,
    lambda sprite: {name: getattr(sprite, name) for name in field_names(PackedSprite)},
    lambda saved, _: PackedSprite(**saved),
)
