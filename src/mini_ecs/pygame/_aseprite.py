"""Reading the JSON that Aseprite exports beside a sprite sheet."""

from pathlib import Path, PureWindowsPath
from typing import Annotated, Final, Literal

import pygame
from pydantic import ConfigDict, Field

from mini_ecs._files import (
    FileModel,
    Place,
    locate_beside,
    parse_json,
    read_text,
    require_beside,
    show,
    suggest,
    validate,
)
from mini_ecs.pygame._aseprite_tags import Span, Timelines
from mini_ecs.pygame._images import load_image
from mini_ecs.pygame.sprites._animation import Clip

_MAX_PIXELS: Final = 2**27  # of all frames together: half a gigabyte
_MAX_CLIP_FRAMES: Final = 100_000
_MAX_NAME: Final = 300  # of a frame: the end of a longer one is enough
_NO_DIGITS: Final = str.maketrans("", "", "0123456789")

_Pixels = Annotated[int, Field(ge=0, le=2**16)]


class _Table(FileModel):
    # Aseprite writes much that is not needed here, and writes some numbers as text.
    model_config = ConfigDict(extra="ignore", defer_build=True)


class _Size(_Table):
    w: _Pixels
    h: _Pixels


class _Area(_Size):
    x: _Pixels
    y: _Pixels


class _Frame(_Table):
    filename: str = ""
    frame: _Area
    rotated: bool = False
    trimmed_area: _Area | None = Field(None, alias="spriteSourceSize")
    full_size: _Size | None = Field(None, alias="sourceSize")
    duration: int = Field(gt=0, le=2**31)  # in milliseconds


class _Tag(_Table):
    name: str
    first: int = Field(alias="from", ge=0)
    last: int = Field(alias="to", ge=-1)  # Old versions end an emptied tag before its start.
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: int = Field(0, ge=0, le=2**16)  # 0 is for ever


class _Layer(_Table):
    name: str = ""
    blend_mode: str = Field("normal", alias="blendMode")


class _Meta(_Table):
    version: str | float = ""
    image: str = ""
    size: _Size | None = None
    tags: list[_Tag] = Field([], alias="frameTags", max_length=10_000)
    layers: list[_Layer] = []


class _Export(_Table):
    frames: list[_Frame]
    meta: _Meta


class AsepriteSheet:
    """An export in the Hash or the Array form. Anything wrong with it is a `FileError`.

    Attributes:
        images: The picture of each frame in the file, with all of its layers.
    """

    def __init__(self, path: Path) -> None:
        self._place = place = Place(path)
        export = _read(place)
        self._frames, self._tags = export.frames, export.meta.tags
        self._timelines = Timelines(
            [frame.filename[-_MAX_NAME:] for frame in export.frames],
            [Span(tag.name, tag.first, tag.last) for tag in self._tags],
            [layer.name for layer in export.meta.layers],
            str(export.meta.version),
        )
        sizes = [frame.full_size or frame.frame for frame in export.frames]
        if sum(size.w * size.h for size in sizes) > _MAX_PIXELS:
            raise place.error(
                f"the frames have over {_MAX_PIXELS:,} pixels in all; split the sprite up"
            )
        name, sheet = _find_sheet(export.meta, place)
        blended = {f"({each.name})" for each in export.meta.layers if each.blend_mode != "normal"}
        images: dict[int, pygame.Surface] = {}
        for layers in self._timelines.pictures:
            # A trimmed frame gets its full size back, so that it does not jump.
            image = pygame.Surface((sizes[layers[0]].w, sizes[layers[0]].h), pygame.SRCALPHA)
            for number in layers:
                frame, here = export.frames[number], place / f"frame {number}"
                if number != layers[0] and any(layer in frame.filename for layer in blended):
                    raise here.error("its layer has a blend mode; export without Split Layers")
                image.blit(sheet, *_corner_and_area(frame, sheet, name, here))
                images[number] = image
        self.images = tuple(images[number] for number in range(len(images)))

    def clip(self, name: str | None, loop: bool | None) -> Clip:
        """Return a tag's animation, or with no name that of every frame."""
        if name is None:
            numbers, loops = [layers[0] for layers in self._timelines.pictures], True
        else:
            numbers, loops = self._sequence(name)
        return Clip(
            [self.images[number] for number in numbers],
            durations=[self._frames[number].duration / 1000 for number in numbers],
            loop=loops if loop is None else loop,
        )

    def _sequence(self, name: str) -> tuple[list[int], bool]:
        """Return the frame numbers that a tag plays, and whether it loops."""
        found = [tag for tag in self._tags if tag.name == name]
        if not found:
            fix = suggest(name, [tag.name for tag in self._tags])
            fix = fix if self._tags else "it lists no tags, so export it with Tags ticked"
            raise self._place.error(f"there is no tag {show(name)}; {fix}")
        place, tag = self._place / f"tag {show(name)}", found[0]
        if len(found) > 1:
            raise place.error(
                f"{len(found)} tags have this name; rename all but one, "
                "or export with --tagname-format {title}/{tag}"
            )
        try:
            pictures = self._timelines.played_by(Span(name, tag.first, tag.last))
        except ValueError as error:
            raise place.error(str(error)) from None
        numbers = [layers[0] for layers in pictures]
        if not numbers:
            raise place.error("none of its frames is in the sheet; export every frame")
        if len(numbers) * tag.repeat > _MAX_CLIP_FRAMES:
            raise place.error(f"it plays over {_MAX_CLIP_FRAMES:,} frames; repeat it fewer times")
        if tag.direction.endswith("reverse"):
            numbers.reverse()
        if not tag.direction.startswith("pingpong"):
            return numbers * max(tag.repeat, 1), not tag.repeat
        if not tag.repeat:
            return numbers + numbers[-2:0:-1], True
        # Each way counts as one repeat, and the frame at a turn is shown once.
        ways = numbers[1:], numbers[-2::-1]
        return numbers[:1] + [n for turn in range(tag.repeat) for n in ways[turn % 2]], False


def _read(place: Place) -> _Export:
    if place.path.suffix.lower() in (".ase", ".aseprite", ".png"):
        raise place.error("this is not JSON; in Export Sprite Sheet, tick JSON Data and name that")
    data = parse_json(read_text(place.path), place.path)
    if isinstance(by_name := data.get("frames"), dict):
        data["frames"] = [
            frame | {"filename": name} if isinstance(frame, dict) else frame
            for name, frame in _in_order(by_name)
        ]
    export = validate(_Export, data, place)
    if not export.frames:
        raise place.error("it has no frames; export the sprite again")
    return export


def _in_order(frames: dict[str, object]) -> list[tuple[str, object]]:
    """Undo the work of a tool that sorts a JSON file's keys, and puts "hero 10" before "hero 2"."""
    if len({name.translate(_NO_DIGITS) for name in frames}) > 1 or list(frames) != sorted(frames):
        return list(frames.items())
    return sorted(frames.items(), key=lambda pair: len(pair[0]))


def _find_sheet(meta: _Meta, place: Place) -> tuple[str, pygame.Surface]:
    """Return the image's name and pixels. Exports are often moved or renamed afterwards."""
    stem, written = place.path.stem, PureWindowsPath(meta.image)
    # Some versions write the image's full path on the artist's computer.
    for reference in (written.name,) if written.anchor else (meta.image, written.name):
        if (path := locate_beside(place, reference)).is_file():
            return path.name, load_image(path)
    usual = {name.casefold() for name in (written.name, f"{stem}.png", f"{stem}-Sheet.png")}
    for path in sorted(place.path.parent.iterdir()):
        if path.name.casefold() in usual:
            sheet = load_image(locate_beside(place, path.name))
            if meta.size is None or sheet.get_size() == (meta.size.w, meta.size.h):
                return path.name, sheet
    if written.name or meta.size is None:
        require_beside(place, written.name or f"{stem}.png", "image")
    raise place.error("its image is not beside it; export with Output File ticked")


def _corner_and_area(
    frame: _Frame, sheet: pygame.Surface, name: str, place: Place
) -> tuple[tuple[int, int], pygame.Rect]:
    """Return where a frame goes in its untrimmed picture, and where it is in the sheet."""
    area = pygame.Rect(frame.frame.x, frame.frame.y, frame.frame.w, frame.frame.h)
    if frame.rotated:
        raise place.error("it is rotated in the sheet; export it without rotation")
    if area.right > sheet.width or area.bottom > sheet.height:
        raise place.error(
            f"it lies outside {name}, which has {sheet.width}x{sheet.height} pixels; "
            "export both files again"
        )
    trim, size = frame.trimmed_area, frame.full_size or frame.frame
    if trim is None:
        return (0, 0), area
    if trim.x + trim.w > size.w or trim.y + trim.h > size.h:
        raise place.error("spriteSourceSize lies outside sourceSize; export it again")
    if trim.w < area.width and trim.h < area.height:  # exported with inner padding
        area.inflate_ip(trim.w - area.width, trim.h - area.height)
    return (trim.x, trim.y), area
