"""A game's files, found wherever the game is installed and whatever folder it starts in."""

import importlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import pygame

from mini_ecs._file_errors import FileError, show, suggest
from mini_ecs._paths import locate
from mini_ecs.pygame._checks import require_size
from mini_ecs.pygame._images import load_image
from mini_ecs.pygame.sprites._animation import Clip

if TYPE_CHECKING:
    from mini_ecs.pygame._aseprite import AsepriteSheet


class ImageName(NamedTuple):
    """How to load an image again, in another process."""

    assets: str
    """Which `Assets` loaded it. This is never a full path, since a game can be moved."""
    file: str
    grid: tuple[int, int, int, int] | None = None
    """For a frame of a plain sheet: its width and height, the margin and the spacing."""
    frame: int | None = None
    """The frame's number. With no grid, the file is an Aseprite export."""


class Assets:
    """The files in a folder beside a module, each loaded once. It needs no open window.

    A missing or damaged file is a `mini_ecs.data.FileError`. A sprite or an animation whose images
    came from here is saved by their names.

    Args:
        module: The name of a package or module, usually `__name__`; or a folder as a `Path`.
        folder: The folder, within that package or beside that module, that holds the files.
    """

    def __init__(self, module: str | Path, folder: str = "assets") -> None:
        self._root = (module if isinstance(module, Path) else _home(module)).absolute() / folder
        self._label = f"{module.name if isinstance(module, Path) else module}/{folder}"
        # Every loaded surface, under the name of its file and of how the file was cut.
        self._images: dict[ImageName, tuple[pygame.Surface, ...]] = {}
        self._exports: dict[str, AsepriteSheet] = {}
        self._clips: dict[tuple[str, str | None, bool | None], Clip] = {}
        _by_folder.pop(self._root, None)
        _by_folder[self._root] = self

    def path(self, name: str) -> Path:
        """The full path of a file that exists, given as `"levels/1.tmx"` on every platform."""
        path = locate(self._root / name)
        if path.exists():
            return path
        if not self._root.is_dir():
            frozen = "; freeze with --collect-data" if getattr(sys, "frozen", False) else ""
            raise FileError(path, "", f"no such file, as {self._root} is not a folder{frozen}")
        files = sorted(each.relative_to(self._root).as_posix() for each in self._root.rglob("*"))
        raise FileError(path, "", f"no such file; {suggest(name, files)}")

    def image(self, name: str) -> pygame.Surface:
        """An image, in a format that draws quickly. It is shared: copy it before painting on it."""
        key = ImageName(self._label, name)
        if key not in self._images:
            self._keep(key, (load_image(self.path(name)),))
        return self._images[key][0]

    def frames(
        self, name: str, size: tuple[int, int], *, margin: int = 0, spacing: int = 0
    ) -> tuple[pygame.Surface, ...]:
        """A sprite sheet cut into frames, left to right and then top to bottom.

        Args:
            name: The image file.
            size: The width and height of one frame.
            margin: The pixels between the sheet's edges and the frames.
            spacing: The pixels between one frame and the next.

        Raises:
            FileError: The file cannot be read, or the frames do not fill it.
        """
        width, height = require_size("Assets.frames", size)
        if not all(isinstance(gap, int) and gap >= 0 for gap in (margin, spacing)):
            raise ValueError(
                "Assets.frames: margin and spacing must be whole pixels, 0 or more, "
                f"not {margin!r} and {spacing!r}"
            )
        key = ImageName(self._label, name, (width, height, margin, spacing))
        if key not in self._images:
            sheet = self.image(name)
            across, down = sheet.get_size()
            columns = _frame_edges(across, width, margin, spacing)
            rows = _frame_edges(down, height, margin, spacing)
            if not (columns and rows):
                gaps = f" with margin {margin} and spacing {spacing}" if margin or spacing else ""
                raise FileError(
                    self.path(name),
                    "",
                    f"its {across}x{down} pixels do not divide into frames of "
                    f"{width}x{height}{gaps}; correct the frame size, or crop the sheet",
                )
            cut = (sheet.subsurface(x, y, width, height).copy() for y in rows for x in columns)
            self._keep(key, tuple(cut), numbered=True)
        return self._images[key]

    def clip(self, name: str, tag: str | None = None, *, loop: bool | None = None) -> Clip:
        """An animation from the JSON that Aseprite exports. Asking again costs one look-up.

        Args:
            name: The JSON file, in the Hash or the Array form. It names its own image.
            tag: The tag to play, in its direction and with its frames' durations. The default is
                every frame in order.
            loop: Whether it starts again at the end. By default it does, unless the tag has a
                repeat count.

        Raises:
            FileError: A file cannot be read, or there is no such tag.
        """
        if (name, tag, loop) not in self._clips:
            self._clips[name, tag, loop] = self._export(name).clip(tag, loop)
        return self._clips[name, tag, loop]

    def _export(self, name: str) -> "AsepriteSheet":
        if name not in self._exports:
            from mini_ecs.pygame._aseprite import AsepriteSheet  # It needs pydantic.

            sheet = self._exports[name] = AsepriteSheet(self.path(name))
            self._keep(ImageName(self._label, name, frame=0), sheet.images, numbered=True)
        return self._exports[name]

    def _keep(
        self, key: ImageName, images: tuple[pygame.Surface, ...], *, numbered: bool = False
    ) -> None:
        self._images[key] = images
        for number, image in enumerate(images):
            _names[image] = key._replace(frame=number) if numbered else key


_names: WeakKeyDictionary[pygame.Surface, ImageName] = WeakKeyDictionary()
# The newest `Assets` of each folder, oldest first. A game need not keep its own for a save to load.
_by_folder: dict[Path, Assets] = {}


def asset_folders() -> list[Path]:
    """Return the folder of every `Assets` made so far."""
    return list(_by_folder)


def name_of_image(image: pygame.Surface) -> ImageName | None:
    """Return the name of an image that some `Assets` loaded, or None for any other."""
    return _names.get(image)


def image_named(name: ImageName) -> pygame.Surface:
    """Return the image with a name from a save, or raise `ValueError`.

    It looks only in folders that the game has made an `Assets` for, so a save imports nothing.
    """
    # The label is only a preference: a module may be renamed, or run as `__main__`.
    newest_first = reversed(_by_folder.values())
    for assets in sorted(newest_first, key=lambda each: each._label != name.assets):
        loaded = name._replace(assets=assets._label, frame=None) in assets._images
        if not (loaded or os.path.isfile(locate(assets._root / name.file))):
            continue
        try:
            if name.grid is not None:
                width, height, margin, spacing = name.grid
                frames = assets.frames(name.file, (width, height), margin=margin, spacing=spacing)
            elif name.frame is not None:
                frames = assets._export(name.file).images
            else:
                return assets.image(name.file)
        except FileError as error:
            raise ValueError(f"its image cannot be loaded: {error}") from error
        if not 0 <= (name.frame or 0) < len(frames):
            raise ValueError(
                f"it shows frame {name.frame} of {show(name.file)}, which now has {len(frames)}; "
                "put that frame back"
            )
        return frames[name.frame or 0]
    raise ValueError(
        f"its image {show(name.file)} is in no Assets folder; put the file back, and make the "
        "game's Assets before loading"
    )


def _frame_edges(length: int, frame: int, margin: int, spacing: int) -> range:
    """Return where each frame starts along one side of a sheet, or nothing if they do not fit."""
    # After the last frame, tools leave the margin, the spacing, both or neither.
    for after in (margin, margin + spacing, spacing, 0):
        edges = range(margin, length - after - frame + 1, frame + spacing)
        if edges and edges[-1] + frame + after == length:
            return edges
    return range(0)


def _home(name: str) -> Path:
    """The folder of a module. PyInstaller points `__file__` at its bundle, so that works too."""
    module = sys.modules.get(name) or importlib.import_module(name)
    if file := getattr(module, "__file__", None):
        return Path(file).parent
    for folder in getattr(module, "__path__", ()):
        return Path(folder)
    raise ValueError(f"Assets: module {name!r} is not in a folder. Pass the folder as a Path.")
