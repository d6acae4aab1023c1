"""The loop: phases, exact time, the input feed and the scene stack."""

from mini_ecs.loop._feed import InputFeed, Viewpoint
from mini_ecs.loop._loop import Loop
from mini_ecs.loop._phase import Phase
from mini_ecs.loop._rewind import Rewind
from mini_ecs.loop._scenes import Scene, SceneStack
from mini_ecs.loop._state import LoopSnapshot
from mini_ecs.loop._states import in_state, on_state

__all__ = [
    "InputFeed",
    "Loop",
    "LoopSnapshot",
    "Phase",
    "Rewind",
    "Scene",
    "SceneStack",
    "Viewpoint",
    "in_state",
    "on_state",
]
