"""The pictures and traces that the command writes."""

from pathlib import Path
from typing import TYPE_CHECKING

from mini_ecs.data import FileError
from mini_ecs.systems import Profiler

if TYPE_CHECKING:
    import pygame


def save_png(picture: "pygame.Surface", path: Path) -> None:
    """Write a PNG file, or raise `FileError`."""
    import pygame  # Not at the top, so that commands which draw nothing do not load it.

    try:
        with path.open("wb") as file:
            pygame.image.save(picture, file, "png")
    except (OSError, pygame.error) as error:
        reason = getattr(error, "strerror", error)
        raise FileError(path, "", f"cannot save the picture: {reason}") from error


def write_trace(profiler: Profiler, path: Path) -> None:
    """Write a profile, or raise `FileError`."""
    try:
        profiler.write_trace(path)
    except OSError as error:
        raise FileError(path, "", f"cannot save the trace: {error.strerror}") from error
