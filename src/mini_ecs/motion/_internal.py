"""What the library's other packages need from `motion`, and users do not."""

from mini_ecs.motion._teleports import Teleports, note_teleport
from mini_ecs.motion._tracks import Tweens, VisualTweens
from mini_ecs.motion._worlds import loop_of, worlds_of

__all__ = ["Teleports", "Tweens", "VisualTweens", "loop_of", "note_teleport", "worlds_of"]
