"""Systems: tags, registries, the context, tasks and timings."""

from mini_ecs.systems._batch import Batch
from mini_ecs.systems._context import Context
from mini_ecs.systems._input import Input, InputState
from mini_ecs.systems._profiler import Profiler, Timing
from mini_ecs.systems._protocols import DestroySystem, InitSystem, UpdateSystem
from mini_ecs.systems._reacting import on_event, reactive
from mini_ecs.systems._scope import Scope
from mini_ecs.systems._systems import Systems, systems_for
from mini_ecs.systems._tags import Base, Fixed, Late, ReadOnly, SystemsType
from mini_ecs.systems._tasks import Task
from mini_ecs.systems.scripts._script import Script

__all__ = [
    "Base",
    "Batch",
    "Context",
    "DestroySystem",
    "Fixed",
    "InitSystem",
    "Input",
    "InputState",
    "Late",
    "Profiler",
    "ReadOnly",
    "Scope",
    "Script",
    "Systems",
    "SystemsType",
    "Task",
    "Timing",
    "UpdateSystem",
    "on_event",
    "reactive",
    "systems_for",
]
