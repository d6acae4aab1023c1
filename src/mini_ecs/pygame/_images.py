"""Loading an image file."""

from pathlib import Path

import pygame

from mini_ecs._file_errors import FileError


def load_image(path: Path) -> pygame.Surface:
    """Return an image in a format that draws quickly, or raise `FileError`."""
    try:
        loaded = pygame.image.load(path)
    except (pygame.error, OSError) as error:
        raise FileError(
            path, "", f"cannot be read as an image ({error}); save it again as PNG"
        ) from error
    # What `convert` and `convert_alpha` give, without their need for a window.
    clear = loaded.get_flags() & pygame.SRCALPHA or loaded.get_colorkey() is not None
    image = pygame.Surface(loaded.get_size(), pygame.SRCALPHA if clear else 0, 32)
    image.blit(loaded, (0, 0))
    return image
