"""A scene stack that remembers what built each scene, so that a tool can build them again."""

from dataclasses import dataclass
from functools import wraps
from typing import Any

from mini_ecs.loop import Loop, Scene, SceneStack
from mini_ecs.loop._internal import State, keeper_of, lifecycle

_NO_SCENE: Any = object()


@dataclass(slots=True)
class OpenedScene:
    """A scene, and the loop that it returned. That is None if it raised."""

    scene: Scene
    overlay: bool
    loop: Loop | None = None

    @property
    def started(self) -> bool:
        return isinstance(self.loop, Loop) and keeper_of(self.loop).started

    @property
    def is_open(self) -> bool:
        return isinstance(self.loop, Loop) and lifecycle(self.loop) in (State.IDLE, State.BUSY)


class TrackedScenes(SceneStack):
    """The stack that a game's menus run in."""

    def __init__(self, first: Scene | None) -> None:
        """With None, push a scene before starting the stack."""
        self._opened: list[OpenedScene] = []
        super().__init__(_NO_SCENE if first is None else first)

    def opened(self) -> list[OpenedScene]:
        """Return the open scenes from the bottom up, and the latest too if it failed to open."""
        return [each for each in self._opened if each.is_open or not each.started]

    def push(self, scene: Scene, *, overlay: bool = False) -> None:
        if scene is not _NO_SCENE:
            super().push(self._tracked(scene, overlay), overlay=overlay)

    def replace(self, scene: Scene, *, overlay: bool = False) -> None:
        super().replace(self._tracked(scene, overlay), overlay=overlay)

    def _tracked(self, scene: Scene, overlay: bool) -> Scene:
        @wraps(getattr(scene, "func", scene))  # for its name in messages
        def open_scene(scenes: SceneStack) -> Loop:
            opened = OpenedScene(scene, overlay)
            self._opened = [*(each for each in self._opened if each.is_open), opened]
            opened.loop = scene(scenes)
            return opened.loop

        return open_scene if callable(scene) else scene
