"""Prefabs: recipes for an entity and its children."""

from collections.abc import Iterable
from typing import TypeVar, cast

from mini_ecs._errors import DuplicateComponentError, MissingComponentError
from mini_ecs._files import show
from mini_ecs.state import SetUp, Template, copies
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import all_or_nothing, require_instance

T = TypeVar("T")


class Prefab(SetUp):
    """A recipe for an entity. It never changes, and each spawn gets its own copy of everything.

    Args:
        components: One instance of each class. They are copied, so changing them later is safe.
        children: Prefabs that are spawned with it, and owned by it.

    Example:
        >>> from dataclasses import dataclass
        >>> from mini_ecs import World
        >>> from mini_ecs.data import Prefab
        >>> @dataclass
        ... class Health:
        ...     points: int
        >>> world = World()
        >>> chief = Prefab(Health(30), children=[Prefab(Health(3))]).spawn(world)
        >>> [world.get(guard, Health) for guard in world.owned(chief)]
        [Health(points=3)]
    """

    __slots__ = ("_children", "_components", "_template")
    _counted = ("_components", "_children")
    _instead_of_component = "Call its spawn or derive, or list it in children."

    def __init__(self, *components: object, children: Iterable["Prefab"] = ()) -> None:
        self._components = _by_class("Prefab", copies("Prefab", components))
        self._template = Template("Prefab", list(self._components.values()))
        self._children = _prefabs("Prefab", children)

    def __repr__(self) -> str:
        parts = [repr(component) for component in self._components.values()]
        if self._children:
            parts.append(f"children={list(self._children)}")
        return f"Prefab({', '.join(parts)})"

    @property
    def kinds(self) -> tuple[type, ...]:
        """The classes of its components."""
        return tuple(self._components)

    def get(self, kind: type[T]) -> T:
        """Return a copy of one component, to read or to change into an override."""
        self._require("Prefab.get", kind)
        return cast("T", copies("Prefab.get", [self._components[kind]])[0])

    def derive(
        self, *components: object, without: Iterable[type] = (), children: Iterable["Prefab"] = ()
    ) -> "Prefab":
        """Return a prefab like this one, with components added or replaced, and children added.

        It leaves out the inherited classes in `without`.
        """
        kept = dict(self._components)
        for kind in without:
            self._require("Prefab.derive", kind)
            kept.pop(kind, None)
        given = _by_class("Prefab.derive", components)
        children = self._children + _prefabs("Prefab.derive", children)
        return Prefab(*(kept | given).values(), children=children)

    def spawn(self, world: World, *overrides: object, owner: Entity | None = None) -> Entity:
        """Spawn the entity, and then its children, and return it.

        If a child cannot be spawned, or a handler raises, none of the tree is left.

        Args:
            world: Where to spawn it.
            overrides: Components that replace those of their classes, or are added. As with
                `World.spawn`, the entity holds these instances, and not copies.
            owner: The entity that owns the new one.
        """
        if not isinstance(world, World):
            raise TypeError(f"Prefab.spawn: pass the world first, not {show(world)}")
        components = self._build(_by_class("Prefab.spawn", overrides))
        if not self._children:
            return world.spawn(*components, owner=owner)
        root = None
        try:
            with all_or_nothing(world):  # Its handlers wait, so that the id is known if they raise.
                root = world.spawn(*components, owner=owner)
            self._spawn_children(world, root)
        except BaseException:
            if root is not None:
                world.despawn(root)
            raise
        return root

    def _spawn_children(self, world: World, root: Entity) -> None:
        waiting = [(child, root) for child in reversed(self._children)]
        while waiting:
            prefab, parent = waiting.pop()
            if parent in world:  # A handler may have despawned it already.
                entity = world.spawn(*prefab._build({}), owner=parent)
                waiting += [(child, entity) for child in reversed(prefab._children)]

    def _build(self, overrides: dict[type, object]) -> list[object]:
        made = self._template.copies()
        return (
            list((dict(zip(self.kinds, made, strict=True)) | overrides).values())
            if overrides
            else made
        )

    def _require(self, operation: str, kind: type) -> None:
        if not isinstance(kind, type):
            raise TypeError(f"{operation}: name a component class, not {show(kind)}")
        if kind not in self._components:
            held = ", ".join(each.__name__ for each in self._components) or "nothing"
            raise MissingComponentError(
                f"{operation}: the prefab has no {kind.__name__}; it has {held}"
            )


def _by_class(operation: str, components: Iterable[object]) -> dict[type, object]:
    result: dict[type, object] = {}
    for component in components:
        require_instance(operation, "component", component)
        if type(component) in result:
            raise DuplicateComponentError(
                f"{operation}: {type(component).__name__} is given twice; pass one of each class"
            )
        result[type(component)] = component
    return result


def _prefabs(operation: str, children: Iterable[object]) -> tuple[Prefab, ...]:
    result = []
    for child in children:
        if not isinstance(child, Prefab):
            raise TypeError(f"{operation}: a child must be a Prefab, not {show(child)}; wrap it")
        result.append(child)
    return tuple(result)
