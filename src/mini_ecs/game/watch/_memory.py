"""Letting go of a game's old code, and keeping the garbage collector's pauses short."""

import gc
import sys
import time
import typing
from typing import Annotated, Any

from mini_ecs.systems import Context, Systems

_CACHING = tuple(
    f"mini_ecs.{name}"
    for name in ("state", "world", "systems", "motion", "_files", "data", "game.watch.carrying")
)
# One of each sort of thing that takes a subscript, and how many of those `typing` keeps for each.
_FORMS: list[Any] = [Context, typing.Optional, typing.Literal, typing.Sequence, typing.Tuple]  # noqa: UP006
_FORMS.append(typing.Sequence[typing.AnyStr])  # type: ignore[valid-type]
_SUBSCRIPTS_KEPT = 128


class Tidier:
    """Collects garbage once a second.

    Attributes:
        has_old_code: Set it when an import or a run has been replaced.
    """

    def __init__(self) -> None:
        self.has_old_code = False
        self._due = 0.0

    def update(self) -> None:
        """Call it after each frame."""
        if time.monotonic() < self._due:
            return
        if self.has_old_code:
            self.has_old_code = False
            forget_classes()
            gc.unfreeze()
        # Or each full collection would walk every keyframe, and stall a frame. The app unfreezes as
        # it closes.
        gc.collect()
        gc.freeze()
        self._due = time.monotonic() + 1


def forget_classes() -> None:
    """Empty the caches that would keep an old class alive, and with it all of its module's data."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith(_CACHING) else ():
            if callable(value) and hasattr(value, "cache_clear"):
                value.cache_clear()
    vars(Systems)["__class_getitem__"].__func__.cache_clear()
    # `typing` remembers recent subscripts, such as `Launch[Tuning]`. Newer ones push those out.
    for number in range(_SUBSCRIPTS_KEPT):
        filler = Annotated[int, number]
        for form in _FORMS:
            form[filler]
        typing.Callable[[], filler]
