"""The workloads, and what mini_ecs must reach in each."""

from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.common import CHURN_FRAMES, LOOKUPS, PASSES, UPDATES, Case
from benchmarks.contenders import CONTENDERS, objects, packed, with_groups

OURS, PACKED = "mini_ecs", "mini_ecs packed"


@dataclass(frozen=True)
class Workload:
    """`units` is how many of `unit` one run does, where that is not its size.

    Each target is a contender of ours, a rival, and how many times as fast as it to be.
    """

    key: str
    title: str
    unit: str
    size: int = 10_000
    units: int | None = None
    targets: tuple[tuple[str, str, float], ...] = ()
    extras: dict[str, Callable[[int], Case]] = field(default_factory=dict)
    rounds: int = 15
    work_grows: bool = True  # with the size

    def contenders(self) -> dict[str, Callable[[int], Case]]:
        found = {name: getattr(module, self.key, None) for name, module in CONTENDERS.items()}
        return {name: make for name, make in found.items() if make} | self.extras


def _esper(ratio: float) -> tuple[tuple[str, str, float], ...]:
    return ((OURS, "esper", ratio),)


_NUMPY = ((PACKED, "raw numpy", 1 / 1.25),)

WORKLOADS = (
    Workload("move", "Move 10,000", "pass", units=PASSES, targets=_esper(1)),
    Workload("move_shapes", "Move 10,000, in 26 shapes", "pass", units=PASSES, targets=_esper(1)),
    Workload(
        "five_rows", "Five-row query", "query", units=LOOKUPS, targets=_esper(0.8), work_grows=False
    ),
    Workload("spawn", "Spawn", "entity", targets=_esper(1.2)),
    Workload("spawn_despawn", "Spawn and despawn", "entity", targets=_esper(1.1)),
    Workload("add_remove", "Add and remove", "entity", targets=_esper(1)),
    Workload("get", "Random get", "get", targets=_esper(1.2)),
    Workload(
        "churn",
        "Churn frame",
        "frame",
        units=CHURN_FRAMES,
        targets=(*_esper(10), (PACKED, "keelpy", 1)),
        rounds=7,
    ),
    Workload(
        "dispatch",
        "100 empty systems",
        "update",
        units=UPDATES,
        targets=_esper(3.5),
        extras={"mini_ecs unbatched": objects.dispatch_unbatched},
        work_grows=False,
    ),
    Workload("packed_pass", "Packed pass, 100,000", "pass", 100_000, PASSES, _NUMPY),
    Workload("packed_pass_million", "Packed pass, 1,000,000", "pass", 10**6, PASSES, _NUMPY),
    Workload(
        "spawn_many",
        "spawn_many of 1,000,000",
        "million",
        size=10**6,
        units=1,
        targets=((PACKED, "mini_ecs spawn loop", 50),),
        extras={"mini_ecs spawn loop": packed.spawn},
        rounds=3,
    ),
    Workload(
        "sprites",
        "5,000 sprites",
        "frame",
        size=5000,
        units=PASSES,
        targets=((OURS, "pygame.sprite", 1), (OURS, "pygame.sprite not interpolated", 1)),
        extras={"pygame.sprite not interpolated": with_groups.plain_sprites},
    ),
    Workload("despawn_oldest", "Despawn oldest first", "entity"),
    Workload("first_after_change", "first() after each change", "change"),
)
