"""What the library's other packages need from `systems`, and users do not."""

# mypy: implicit-reexport

from mini_ecs.systems._admission import check_call, check_condition, tag_of
from mini_ecs.systems._batch import SCRIPTS, Timer, constraints_of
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
from mini_ecs.systems._protocols import Truth
from mini_ecs.systems._reacting import Listener, OnEvent
from mini_ecs.systems._registry import Registry, Stage
from mini_ecs.systems._scope import create_registry, current_scope, probe, registries
from mini_ecs.systems._static import replace_static, static_values
from mini_ecs.systems._tags import require_static, require_tag
from mini_ecs.systems._tasks import Delay
from mini_ecs.systems._time import SECOND, TOLERANCE, require_number, to_units
from mini_ecs.systems.scripts._playing import Playing, hints_of, misfit
from mini_ecs.systems.scripts._script import Record as ScriptRecord
