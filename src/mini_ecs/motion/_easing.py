"""Easings: how a tween's progress follows its time."""

from collections.abc import Callable
from math import cos, pi, sin, sqrt
from typing import Final, Literal, TypeAlias

Easing: TypeAlias = Literal[
    "linear",
    "in_quad", "out_quad", "in_out_quad",
    "in_cubic", "out_cubic", "in_out_cubic",
    "in_quart", "out_quart", "in_out_quart",
    "in_quint", "out_quint", "in_out_quint",
    "in_sine", "out_sine", "in_out_sine",
    "in_expo", "out_expo", "in_out_expo",
    "in_circ", "out_circ", "in_out_circ",
    "in_back", "out_back", "in_out_back",
    "in_elastic", "out_elastic", "in_out_elastic",
    "in_bounce", "out_bounce", "in_out_bounce",
]  # fmt: skip
"""The name of an easing. `in_` starts slowly, `out_` ends slowly, and `in_out_` does both.

From gentle to sharp, the curves are `sine`, `quad`, `cubic`, `quart`, `quint`, `expo` and `circ`.
`back` goes a tenth too far and returns, `elastic` springs to and fro, and `bounce` bounces.

The last digit of `sine`, `expo` and `elastic` may differ between platforms. For state that must
replay on another platform, choose one of the others.
"""

Curve: TypeAlias = Callable[[float], float]

_OVERSHOOT: Final = 1.70158  # makes "back" go 10% past its end


def _bounce(t: float) -> float:
    # Four parabolas of one steepness. Each is half as wide as the next, which makes 11 parts.
    parts = t * 11
    start, half_width = next(arc for arc in ((7, 4), (3, 2), (1, 1), (0, 0.5)) if parts >= arc[0])
    distance = parts - start - half_width
    return (half_width * half_width - distance * distance) / 16


_IN: Final[dict[str, Curve]] = {
    "quad": lambda t: t * t,
    "cubic": lambda t: t * t * t,
    "quart": lambda t: t * t * t * t,
    "quint": lambda t: t * t * t * t * t,
    "sine": lambda t: 1 - cos(t * pi / 2),
    "expo": lambda t: (2 ** (10 * t) - 1) / 1023,
    "circ": lambda t: 1 - sqrt(1 - t * t),
    "back": lambda t: t * t * ((_OVERSHOOT + 1) * t - _OVERSHOOT),
    "elastic": lambda t: (2 ** (10 * t) - 1) / 1023 * sin((10 * t - 9.25) * 2 * pi / 3),
    "bounce": _bounce,
}


def _family(name: str, curve: Curve) -> dict[str, Curve]:
    return {
        f"in_{name}": curve,
        f"out_{name}": lambda t: 1 - curve(1 - t),
        f"in_out_{name}": lambda t: curve(2 * t) / 2 if t < 0.5 else 1 - curve(2 - 2 * t) / 2,
    }


CURVES: Final[dict[str, Curve]] = {"linear": lambda t: t} | {
    name: curve for family in _IN.items() for name, curve in _family(*family).items()
}
