"""A small, statically typed entity component system and game framework for pygame-ce."""

from typing import TYPE_CHECKING

from mini_ecs._errors import (
    DeadEntityError,
    DuplicateComponentError,
    EcsError,
    InvalidSystemError,
    LifecycleError,
    MissingComponentError,
    MissingDataError,
    StaleChunkError,
)
from mini_ecs.world import (
    F32,
    F64,
    I32,
    I64,
    STOP,
    U8,
    Bool,
    Changes,
    Chunk,
    Collector,
    Entity,
    Field,
    Index,
    Packed,
    Propagation,
    Query,
    Reader,
    Snapshot,
    Subscription,
    Unique,
    Visual,
    World,
    WorldChange,
    WorldStats,
    default,
)

if TYPE_CHECKING:
    from mini_ecs.loop import (
        InputFeed,
        Loop,
        LoopSnapshot,
        Phase,
        Rewind,
        Scene,
        SceneStack,
        Viewpoint,
    )
    from mini_ecs.systems import (
        Base,
        Batch,
        Context,
        DestroySystem,
        Fixed,
        InitSystem,
        Input,
        InputState,
        Late,
        Profiler,
        Scope,
        Systems,
        SystemsType,
        Task,
        Timing,
        UpdateSystem,
        on_event,
        reactive,
        systems_for,
    )
else:

    def __getattr__(name: str) -> object:
        """Load systems and the loop when one of their names is first asked for."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from mini_ecs import loop, systems

        for package in (loop, systems):
            globals().update({each: getattr(package, each) for each in package.__all__})
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "F32",
    "F64",
    "I32",
    "I64",
    "STOP",
    "U8",
    "Base",
    "Batch",
    "Bool",
    "Changes",
    "Chunk",
    "Collector",
    "Context",
    "DeadEntityError",
    "DestroySystem",
    "DuplicateComponentError",
    "EcsError",
    "Entity",
    "Field",
    "Fixed",
    "Index",
    "InitSystem",
    "Input",
    "InputFeed",
    "InputState",
    "InvalidSystemError",
    "Late",
    "LifecycleError",
    "Loop",
    "LoopSnapshot",
    "MissingComponentError",
    "MissingDataError",
    "Packed",
    "Phase",
    "Profiler",
    "Propagation",
    "Query",
    "Reader",
    "Rewind",
    "Scene",
    "SceneStack",
    "Scope",
    "Snapshot",
    "StaleChunkError",
    "Subscription",
    "Systems",
    "SystemsType",
    "Task",
    "Timing",
    "Unique",
    "UpdateSystem",
    "Viewpoint",
    "Visual",
    "World",
    "WorldChange",
    "WorldStats",
    "default",
    "on_event",
    "reactive",
    "systems_for",
]
