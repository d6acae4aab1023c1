"""`Systems[Tag]`: the typed interface to a registry."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, NoReturn, TypeAlias, TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs.systems._batch import Batch
from mini_ecs.systems._context import Context
from mini_ecs.systems._describe import describe
from mini_ecs.systems._input import NO_INPUT
from mini_ecs.systems._protocols import DestroySystem, InitSystem, Truth, UpdateSystem
from mini_ecs.systems._registry import Registry
from mini_ecs.systems._scope import create_registry, current_scope, entered
from mini_ecs.systems._tags import SystemsType, Tag, require_tag
from mini_ecs.systems._time import require_number, to_units
from mini_ecs.world import World
from mini_ecs.world._internal import require_instance

if TYPE_CHECKING:
    from typing_extensions import TypeForm

A = TypeVar("A")

_DEFAULT_DT: Final = 1 / 60  # one step of the default loop

# What `before` and `after` can name.
Target: TypeAlias = (
    UpdateSystem[Tag]
    | InitSystem[Tag]
    | DestroySystem[Tag]
    | Callable[[Context[Tag]], None]
    | Batch
)


class Systems(Generic[Tag]):
    """The systems of one tag in the current scope: `Systems[Fixed].add_update(Gravity())`.

    A registry is created, given its systems, initialized, updated many times, and destroyed. A
    `Loop` does all of that but the adding. `class Drawing(Systems[Late])` is another name for the
    same registry.

    Every method raises `LifecycleError` if the registry does not exist in the current scope, or if
    the call comes out of that order. A system's exception gains a note that names the system, the
    tag and the tick, and the registry stays usable.

    Example:
        >>> from mini_ecs import Base, Systems
        >>> Systems[Base].create()
        >>> _ = Systems[Base].add_update(lambda ctx: print("update", ctx.tick))
        >>> Systems[Base].initialize()
        >>> Systems[Base].update()
        update 0
        >>> Systems[Base].destroy()
    """

    _tag: ClassVar[type[SystemsType] | None] = None

    if not TYPE_CHECKING:
        # `Generic` would forget the tag by the time a class method runs, so each tag gets a real
        # subclass that remembers it.
        @classmethod
        @cache
        def __class_getitem__(cls, tag):
            if tag is Any or tag is SystemsType or isinstance(tag, TypeVar | str):
                return super().__class_getitem__(tag)  # only an annotation, or a generic base
            require_tag("Systems[...]", tag)
            if cls._tag is not None:
                raise TypeError(f"{cls.__name__} already has a tag. Write Systems[{tag.__name__}].")
            name = f"{cls.__name__}[{tag.__name__}]"
            return type(name, (cls,), {"_tag": tag, "__module__": cls.__module__})

    def __init__(self) -> None:
        name = type(self).__name__
        raise TypeError(f"{name} has no instances. Call its methods directly: {name}.create().")

    @classmethod
    def create(cls, world: World | None = None, static: Tag | None = None) -> None:
        """Create the registry, empty. A `Loop` does this for each of its phases.

        Args:
            world: What its systems work on. By default, a new world of its own.
            static: The instance of the tag that `ctx.static` gives. A tag with no required field
                needs none.

        Raises:
            LifecycleError: The registry already exists.
        """
        if cls._tag is None:
            cls._missing("create")
        create_registry(current_scope(), cls._tag, World() if world is None else world, static)

    @classmethod
    def add_call_once(
        cls,
        *systems: InitSystem[Tag] | DestroySystem[Tag],
        order: int = 0,
        before: Target[Tag] | Iterable[Target[Tag]] = (),
        after: Target[Tag] | Iterable[Target[Tag]] = (),
    ) -> None:
        """Add systems that have `init`, `destroy` or both, but no `update`.

        Args:
            systems: The systems, which run as listed.
            order: As for `add_update`.
            before: As for `add_update`.
            after: As for `add_update`.

        Raises:
            InvalidSystemError: One of them cannot run in this registry. None is added.
        """
        cls._registry("add_call_once").add(systems, order, before, after, updates=False)

    @classmethod
    def add_update(
        cls,
        *systems: UpdateSystem[Tag] | Callable[[Context[Tag]], None],
        order: int = 0,
        run_if: Callable[[Context[Tag]], Truth] | None = None,
        every: float | None = None,
        before: Target[Tag] | Iterable[Target[Tag]] = (),
        after: Target[Tag] | Iterable[Target[Tag]] = (),
    ) -> Batch:
        """Add systems that run in each update, as one batch. Their `init` and `destroy` run too.

        Args:
            systems: Functions of the context, or objects with an `update` method. They run as
                listed.
            order: Lower numbers run first. Within one number, `before` and `after` decide, and
                then the order of adding. The batch that says `before` or `after` is the one that
                moves.
            run_if: Asked in each update whether the batch is on.
            every: Run once in this many seconds of being on. `ctx.dt`, presses and releases then
                cover all of that time.
            before: A system or a batch of this registry, or several, that must run later than
                this batch. They may be added afterwards.
            after: The same, for those that must run earlier.

        Returns:
            The batch, whose `enabled` switches it off and on.

        Raises:
            InvalidSystemError: One of them cannot run in this registry. None is added.

        Example:
            >>> from mini_ecs import Fixed, Loop, Systems, World
            >>> def move(ctx): print("move")
            >>> def steer(ctx): print("steer")
            >>> loop = Loop(World())
            >>> _ = Systems[Fixed].add_update(move)
            >>> _ = Systems[Fixed].add_update(steer, before=move)
            >>> with loop:
            ...     loop.step()
            steer
            move
        """
        return cls._registry("add_update").add(systems, order, before, after, run_if, every)

    @classmethod
    def set_data(cls, value: A, *, key: TypeForm[A] | None = None) -> None:
        """Give this tag's systems a value that they look up by type, with `ctx.data`.

        It is for reusable systems, which cannot know the game's tag. A game's own data belongs in
        the tag's fields, where the type checker sees it.

        Args:
            value: The service or settings.
            key: The type to look it up by. By default, its own class.
        """
        registry = cls._registry("set_data")
        operation = f"{registry}.set_data"
        if key is None:
            require_instance(operation, "data", value)
        elif not (isinstance(key, type) or type(key).__module__ in _TYPE_MODULES):
            raise TypeError(f"{operation}: the key must be a type, not {key!r}. Pass a class.")
        elif isinstance(value, type) and value is key:
            require_instance(operation, "data", value)
        registry.static_data[type(value) if key is None else key] = value

    @classmethod
    def data(cls, kind: TypeForm[A]) -> A:
        """Return the data set under `kind`, as `ctx.data` does inside a system."""
        return cls._registry("data").ctx.data(kind)

    @classmethod
    def initialize(cls) -> None:
        """Run every `init`, in order. If one raises, the systems before it are destroyed.

        Raises:
            InvalidSystemError: `before` and `after` form a cycle, contradict `order`, or name
                something that was never added.
            MissingDataError: The tag has required fields, and no instance was given.
        """
        cls._registry("initialize").initialize()

    @classmethod
    def update(cls, dt: float = _DEFAULT_DT) -> None:
        """Run every batch and then every task, for `dt` seconds and with no input."""
        # This is `_registry` inlined: a call costs as much as several empty systems.
        registry = entered.get()[-1]._registries.get(cls._tag) or cls._missing("update")
        if dt is not registry.checked_dt:
            registry.checked_dt = require_number(f"{registry}.update", "dt", dt)
            registry.checked_span = to_units(registry.checked_dt)
        dt = registry.checked_dt
        registry.update(dt, registry.checked_span, dt, 0.0, NO_INPUT)

    @classmethod
    def destroy(cls) -> None:
        """Cancel the tasks, run every `destroy` in order, and drop all systems and data."""
        cls._registry("destroy").destroy()

    @classmethod
    def describe(cls) -> str:
        """Return a table of what runs, in which order and when."""
        return describe(cls._registry("describe"))

    @classmethod
    def _registry(cls, method: str) -> Registry:
        return current_scope()._registries.get(cls._tag) or cls._missing(method)

    @classmethod
    def _missing(cls, method: str) -> NoReturn:
        if cls._tag is None:
            raise LifecycleError(f"Systems.{method}: no tag. Write Systems[Base].{method}(...).")
        name = f"Systems[{cls._tag.__name__}]"
        present = [tag for tag in current_scope()._registries if tag is not None]
        if subtags := [tag.__name__ for tag in present if issubclass(tag, cls._tag)]:
            raise LifecycleError(
                f"{name}.{method}: there is no {cls._tag.__name__} registry here, but there is one "
                f"for {' and '.join(subtags)}, derived from it. Write Systems[{subtags[0]}], which "
                f"takes any {cls._tag.__name__} system too."
            )
        raise LifecycleError(
            f"{name}.{method}: the registry does not exist in the current scope. Make the loop "
            "first, with this tag among its phases: for a Game, those are Config(phases=[...]). "
            f"With no loop, call {name}.create(world), or enter the scope that has it."
        )


# Where the classes of `list[int]`, `A | B`, a `NewType` and other type forms are defined.
_TYPE_MODULES: Final = ("types", "typing", "typing_extensions", "collections.abc")


def systems_for(tag: type[Tag]) -> type[Systems[Tag]]:
    """Return `Systems[tag]` for a tag held in a variable, which a type checker would refuse."""
    require_tag("systems_for", tag)
    return Systems[tag]  # type: ignore[valid-type]
