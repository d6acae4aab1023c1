"""Scopes: where the registries behind `Systems[Tag]` live."""

from contextvars import ContextVar
from typing import Self

from mini_ecs._errors import LifecycleError
from mini_ecs.systems._batch import Batch, Probe
from mini_ecs.systems._registry import Registry, Stage
from mini_ecs.systems._tags import SystemsType, require_static
from mini_ecs.world import Subscription, World


class Scope:
    """A separate set of registries, current inside `with`, for this thread or asyncio task.

    Outside any `with`, one process-wide scope is current. Leaving a scope destroys nothing, and
    it can be entered again.

    Example:
        >>> from mini_ecs import Loop, Scope, World
        >>> with Scope():
        ...     game = Loop(World())
        >>> with Scope():  # the same tags again, with systems of their own
        ...     preview = Loop(World())
        >>> game.scope is preview.scope
        False
    """

    def __init__(self) -> None:
        self._registries: dict[type[SystemsType] | None, Registry] = {}
        self._probes: list[Probe] = []

    def __enter__(self) -> Self:
        entered.set((*entered.get(), self))
        return self

    def __exit__(self, *exc: object) -> None:
        scopes = entered.get()
        if len(scopes) == 1 or scopes[-1] is not self:
            raise LifecycleError("Scope: left a scope that is not current. Enter it by `with`.")
        entered.set(scopes[:-1])

    def batches(self) -> tuple[Batch, ...]:
        """Return every batch: registries in the order created, and each in running order."""
        listed = (batch for each in self._registries.values() for batch in each.arranged())
        return tuple(batch for batch in listed if batch._updates)

    def _set_probes(self, probes: list[Probe]) -> None:
        self._probes = probes
        for registry in self._registries.values():
            registry.set_probes(probes)


# The stack is in the variable, not in the scope, so that threads can enter one scope at once.
entered: ContextVar[tuple[Scope, ...]] = ContextVar("mini_ecs.scopes", default=(Scope(),))


def current_scope() -> Scope:
    """Return the scope that `Systems[Tag]` refers to here."""
    return entered.get()[-1]


def registries(scope: Scope) -> list[Registry]:
    """Return a scope's registries, in the order created."""
    return list(scope._registries.values())


def probe(scope: Scope, probe: Probe) -> Subscription:
    """Pass each present and future system of a scope through `probe`, until cancelled."""
    scope._set_probes([*scope._probes, probe])
    return Subscription(lambda: scope._set_probes([p for p in scope._probes if p is not probe]))


def create_registry(
    scope: Scope,
    tag: type[SystemsType],
    world: World,
    static: SystemsType | None,
    loop: object = None,
) -> Registry:
    """Put a new registry in `scope`."""
    operation = f"Systems[{tag.__name__}].create"
    if not isinstance(world, World):
        raise TypeError(f"{operation}: {world!r} is not a world. Pass World() first.")
    require_static(operation, tag, static)
    existing = scope._registries.get(tag)
    if existing is not None and existing.stage is Stage.FAILED:
        existing.destroy()
    elif existing is not None:
        raise LifecycleError(
            f"{operation}: the registry already exists (a Loop creates those of its phases). "
            "Destroy it or close its loop first, or make this one inside `with Scope():`."
        )
    registry = Registry(tag, world, static, loop, lambda: scope._registries.pop(tag))
    registry.set_probes(scope._probes)
    scope._registries[tag] = registry
    return registry
