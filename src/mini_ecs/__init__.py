"""A small, statically typed entity component system and game framework for pygame-ce."""

from importlib import import_module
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
        in_state,
        on_state,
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
        ReadOnly,
        Scope,
        Script,
        Systems,
        SystemsType,
        Task,
        Timing,
        UpdateSystem,
        on_event,
        reactive,
        systems_for,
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
else:

    def __getattr__(name: str) -> object:
        """Load the core a layer at a time, as far as the name that is asked for."""
        for layer in ("world", "systems", "loop") if name in __all__ else ():
            package = import_module(f"{__name__}.{layer}")
            globals().update({each: getattr(package, each) for each in package.__all__})
            if name in package.__all__:
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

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
    "ReadOnly",
    "Reader",
    "Rewind",
    "Scene",
    "SceneStack",
    "Scope",
    "Script",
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
    "in_state",
    "on_event",
    "on_state",
    "reactive",
    "systems_for",
]
