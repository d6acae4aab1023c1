"""Window, input, sprites and sound on pygame-ce. Each piece works alone, in any loop."""

from mini_ecs.pygame import _edition  # noqa: F401  (first, to explain a wrong pygame)
from mini_ecs.pygame._camera import Camera
from mini_ecs.pygame._map import MapRenderer

__all__ = [
    "Camera",
    "MapRenderer",
]
