"""What every contender shares: the components, the amounts of work, and the plans of changes."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, make_dataclass
from typing import NamedTuple

DT = 0.25  # A power of two, so that 32-bit and 64-bit floats give the same sums.
PASSES = 20
LOOKUPS = 20_000
CHURN_FRAMES = 20
SYSTEMS, UPDATES = 100, 2_000
SCREEN = (1280, 720)


class Case(NamedTuple):
    """`run` is timed. `result` then says what it left, which must be the same for all."""

    run: Callable[[], object]
    result: Callable[[], object]


@dataclass(slots=True)
class Position:
    x: float
    y: float


@dataclass(slots=True)
class Velocity:
    x: float
    y: float


@dataclass(slots=True)
class Flag:
    pass


TAGS = [make_dataclass(f"Tag{number}", [], slots=True) for number in range(26)]


WEIGHTS = [make_dataclass(f"Weight{n}", [("value", float, 1.0)], slots=True) for n in range(10)]


def scattered_weights(size: int) -> list[list[type]]:
    """Any three of ten classes, for the first entities and for those that two frames spawn."""
    dice = random.Random(1)
    return [dice.sample(WEIGHTS, 3) for _ in range(size + 100)]


def churn_tags(number: int) -> list[int]:
    """Three of ten tags, so that each tag's query matches three entities in ten."""
    return [(number + step) % 10 for step in (0, 1, 3)]


def churn_plan(size: int) -> list[list[tuple[int, int, bool]]]:
    """For after each query of each frame: five times, a slot to respawn and one to flag or not."""
    dice, flagged, plan = random.Random(1), set(), []
    for _ in range(10 * CHURN_FRAMES):
        plan.append([])
        for _ in range(5):
            victim, toggled = dice.sample(range(size), 2)
            flagged.discard(victim)
            flagged ^= {toggled}
            plan[-1].append((victim, toggled, toggled in flagged))
    return plan


def fates(size: int) -> list[float]:
    """For each entity 0 or 1, at random. Those with 1 are despawned."""
    return random.Random(1).choices((0.0, 1.0), k=size)


def read(*queries: Iterable) -> list[int]:
    """Loop over each query, so that a library pays for the work that it put off."""
    return [len(list(query)) for query in queries]


def returning(work: Callable[[], object]) -> Case:
    """A case whose result is what its work returns."""
    results = []
    return Case(lambda: results.append(work()), results.pop)


def empty_system(method: str, base: type = object) -> type:
    """A new class each time, with code of its own, as each of a game's systems has."""
    body: dict = {}
    exec(f"def {method}(self, argument): pass", {}, body)
    return type("Empty", (base,), body)


def shuffled(items: list) -> list:
    return random.Random(1).sample(items, len(items))


def sprite_starts(size: int) -> list[tuple[float, float, float, float]]:
    """Places and speeds that keep every sprite on the screen, and on whole pixels."""
    dice = random.Random(1)
    return [
        (dice.randrange(50, 1200), dice.randrange(50, 650), *dice.choices((-64.0, 64.0), k=2))
        for _ in range(size)
    ]
