"""Helpers for a game's own tests. They need no window, and load pygame only to draw."""

from mini_ecs.testing._determinism import NondeterminismError, check_determinism
from mini_ecs.testing._harness import Harness

__all__ = ["Harness", "NondeterminismError", "check_determinism"]
