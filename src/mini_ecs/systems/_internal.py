"""What the library's other packages need from `systems`, and users do not."""

from mini_ecs.systems._admission import check_call, tag_of
from mini_ecs.systems._batch import Timer, constraints_of
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._cleanup import run_all
from mini_ecs.systems._fuse import Call
from mini_ecs.systems._input import (
    MAX_PLAYERS,
    NO_INPUT,
    action_name,
    actions_read,
    aim_was_read,
    anyone,
    connect_input,
    joined,
    merged,
    pressed_among,
    pressed_now,
    require_action,
    require_player,
    source_of_input,
    steady,
)
from mini_ecs.systems._keeper import (
    BatchState,
    PhaseKeeper,
    PhaseState,
    any_waiting,
    callees,
    holders,
)
from mini_ecs.systems._reacting import Listener
from mini_ecs.systems._registry import Registry, Stage
from mini_ecs.systems._scope import create_registry, current_scope, probe, registries
from mini_ecs.systems._static import replace_static, static_values
from mini_ecs.systems._tags import require_static, require_tag
from mini_ecs.systems._tasks import Delay
from mini_ecs.systems._time import SECOND, TOLERANCE, require_number, to_units
from mini_ecs.systems.scripts._playing import Playing, hints_of, misfit
from mini_ecs.systems.scripts._script import Record as ScriptRecord

__all__ = [
    "MAX_PLAYERS",
    "NO_INPUT",
    "SECOND",
    "TOLERANCE",
    "BatchState",
    "Call",
    "Delay",
    "Listener",
    "PhaseKeeper",
    "PhaseState",
    "Playing",
    "Registry",
    "ScriptRecord",
    "Stage",
    "Timer",
    "action_name",
    "actions_read",
    "aim_was_read",
    "any_waiting",
    "anyone",
    "callees",
    "check_call",
    "connect_input",
    "constraints_of",
    "create_registry",
    "current_scope",
    "hints_of",
    "holders",
    "joined",
    "merged",
    "misfit",
    "name_of",
    "pressed_among",
    "pressed_now",
    "probe",
    "registries",
    "replace_static",
    "require_action",
    "require_number",
    "require_player",
    "require_static",
    "require_tag",
    "run_all",
    "source_of_input",
    "static_values",
    "steady",
    "tag_of",
    "to_units",
]
