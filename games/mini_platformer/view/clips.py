"""The sprite sheets, and the animations in them."""

from functools import cache
from typing import NamedTuple

from mini_ecs.pygame import Clip
from mini_platformer.files import ASSETS


class Art(NamedTuple):
    """A sheet's frame size, its drawing layer, and each pose's frames and frames a second."""

    size: tuple[int, int]
    layer: int
    poses: dict[str, tuple[tuple[int, ...], float]]


_STILL = ((0,), 1.0)
_FOUR, _FIVE, _SIX = (tuple(range(count)) for count in (4, 5, 6))

ART = {
    "goal": Art((32, 40), 0, {"idle": (_SIX, 10)}),
    "sign": Art((16, 16), 0, {"idle": _STILL}),
    "checkpoint": Art((32, 32), 0, {"idle": _STILL, "flying": ((1, 2, 3, 4), 8)}),
    "door": Art((16, 32), 0, {"idle": _STILL}),
    "spikes": Art((16, 16), 1, {"idle": _STILL}),
    "spring": Art((16, 16), 1, {"idle": _STILL, "recoil": ((1, 1, 2, 3), 16)}),
    "lift": Art((48, 16), 1, {"idle": ((0, 1), 15)}),
    "coin": Art((12, 12), 2, {"idle": (_SIX, 10)}),
    "key": Art((16, 16), 2, {"idle": (_FOUR, 5)}),
    "beetle": Art((18, 16), 3, {"idle": (_FOUR, 8)}),
    "wasp": Art((18, 16), 3, {"idle": (_FOUR, 18)}),
    "player": Art(
        (24, 24),
        4,
        {
            "idle": ((0, 1, 2, 2, 0, 1, 2, 2, 0, 1, 2, 3), 5),
            "run": ((4, 5, 6, 7, 8, 9), 14),
            "rise": ((10,), 1),
            "float": ((11,), 1),
            "fall": ((12,), 1),
            "slide": ((13,), 1),
            "hurt": ((14,), 1),
            "cheer": ((15, 15, 2), 6),
        },
    ),
    "dust": Art((8, 8), 5, {"idle": (_FIVE, 14)}),
    "sparkle": Art((8, 8), 5, {"idle": (_FIVE, 12)}),
}


@cache
def clip(sheet: str, pose: str = "idle", *, loop: bool = True) -> Clip:
    frames = ASSETS.frames(f"sprites/{sheet}.png", ART[sheet].size)
    numbers, fps = ART[sheet].poses[pose]
    return Clip([frames[number] for number in numbers], fps=fps, loop=loop)
