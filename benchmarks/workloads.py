"""The workloads that mini_ecs and its peers are timed on."""

from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.common import CHURN_FRAMES, LOOKUPS, PASSES, UPDATES, Case
from benchmarks.contenders import CONTENDERS, with_groups

OURS, PACKED = "mini_ecs", "mini_ecs packed"


@dataclass(frozen=True)
class Workload:
    """`key` names a function of each contender that can do it.

    `units` is how many of `unit` one run does, where that is not its size.
    """

    key: str
    title: str
    unit: str = "entity"
    size: int = 10_000
    units: int | None = None
    extras: dict[str, Callable[[int], Case]] = field(default_factory=dict)
    rounds: int = 15
    scaled: bool = False  # whether the growth table has it too
    work_grows: bool = True  # with the size

    def contenders(self) -> dict[str, Callable[[int], Case]]:
        found = {name: getattr(module, self.key, None) for name, module in CONTENDERS.items()}
        return {name: make for name, make in found.items() if make} | self.extras


WORKLOADS = (
    Workload("move", "Move", "pass", units=PASSES, scaled=True),
    Workload("move_shapes", "Move, in 26 shapes", "pass", units=PASSES),
    Workload("five_rows", "Five-row query", "query", units=LOOKUPS, scaled=True, work_grows=False),
    Workload("get", "Random get", "get", scaled=True),
    Workload("spawn", "Spawn", scaled=True),
    Workload("spawn_despawn", "Spawn and despawn", scaled=True),
    Workload("five_queries", "Spawn and despawn, five queries"),
    Workload("despawn_in_loop", "Spawn, then despawn in a loop", scaled=True),
    Workload("despawn_half_in_loop", "Spawn, then despawn half in a loop"),
    Workload("owned", "Spawn and despawn, owned"),
    Workload("observed", "Spawn and despawn, observed"),
    Workload("add_remove", "Add and remove", scaled=True),
    Workload("add_remove_queried", "Add and remove, in two queries"),
    Workload("add_remove_in_loops", "Add in a loop, remove in another"),
    Workload("flag_in_loops", "Toggle a flag that both loops query", scaled=True),
    Workload("replace_in_loop", "Replace in a loop"),
    Workload("churn", "Churn frame", "frame", units=CHURN_FRAMES, rounds=5, scaled=True),
    Workload("churn_oldest", "Churn frame, oldest first", "frame", units=CHURN_FRAMES, rounds=5),
    Workload("churn_once", "Churn frame, one alone", "frame", units=1),
    Workload("dispatch", "100 empty systems", "update", units=UPDATES),
    Workload("packed_pass", "Move 100,000", "pass", 100_000, PASSES, rounds=7, scaled=True),
    Workload("packed_pass_million", "Move 1,000,000", "pass", 10**6, PASSES),
    Workload("spawn_many", "spawn_many of 1,000,000", "call", 10**6, 1, rounds=5, scaled=True),
    Workload(
        "sprite_frame",
        "5,000 sprites",
        "frame",
        size=5000,
        units=PASSES,
        extras={"pygame.sprite not interpolated": with_groups.plain_sprites},
        scaled=True,
    ),
)
