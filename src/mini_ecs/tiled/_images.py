"""Finding and measuring a map's images."""

from functools import lru_cache
from pathlib import Path

from mini_ecs._files import Place, require_beside, show
from mini_ecs.tiled import _schema
from mini_ecs.tiled._model import Image
from mini_ecs.tiled._schema import MAX_IMAGE_SIDE


def read_image(owner: _schema.Pictured, place: Place) -> Image | None:
    """Return the image of a tileset, tile or layer, if it has one."""
    if not owner.image:
        return None
    path = require_beside(place, owner.image, "image")
    try:
        status = path.stat()
        # As in Tiled, the file wins over the stated size, which is stale once the art is edited.
        width, height = _measure(path.absolute(), (status.st_mtime_ns, status.st_size))
    except (RuntimeError, OSError) as error:  # pygame.error is the first.
        raise place.error(
            f"{show(owner.image)} cannot be read as an image ({error}); save it again as PNG"
        ) from None
    if max(width, height) > MAX_IMAGE_SIDE:
        raise place.error(
            f"the image {show(owner.image)} is over the limit of {MAX_IMAGE_SIDE} pixels a side; "
            "split it up"
        )
    return Image(path=path, width=width, height=height, color_key=owner.transparentcolor)


@lru_cache(maxsize=1024)
def _measure(path: Path, version: object) -> tuple[int, int]:
    """Decode each version of a file once: many tiles may be cut from it, and levels restart."""
    import pygame  # Only now, since a game imports its rules before it hides pygame's greeting.

    return pygame.image.load(path).get_size()
