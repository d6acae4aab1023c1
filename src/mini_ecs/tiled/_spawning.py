"""Spawning a map's objects from prefabs."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, TypeAlias

from mini_ecs._files import Place, field_hints, field_names, show, suggest, with_fields
from mini_ecs.data import Prefab
from mini_ecs.tiled._model import MapObject
from mini_ecs.tiled._properties import place_of, plain
from mini_ecs.tiled._references import as_annotated
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import all_or_nothing, next_entity, require_instance

_Choice: TypeAlias = Literal["class", "name", "layer"] | Callable[[MapObject], str | None]

_ATTRIBUTES = {"class": "class_name", "name": "name", "layer": "layer_name"}


def spawn_objects(
    world: World,
    prefabs: Mapping[str, Prefab],
    objects: Iterable[MapObject],
    *,
    by: _Choice = "class",
    components: Callable[[MapObject], Iterable[object]] | None = None,
    ignore: Collection[str] = (),
    owner: Entity | None = None,
) -> dict[MapObject, Entity]:
    """Spawn a prefab for each object, with the object's properties set on its components.

    A property is called `field`, `Component.field` or `Component`. One that refers to another of
    these objects becomes that object's entity, or None if it is unset. No handler runs until all
    are spawned.

    Args:
        world: Where to spawn them.
        prefabs: Prefabs by name, from `load_prefabs` or from code.
        objects: The objects, such as `level.objects()`.
        by: What names an object's prefab: its `"class"`, its `"name"` or its `"layer"`. Or a
            function that returns the prefab's name, or None to skip the object.
        components: A function that returns components to add or replace for an object, such as
            its `Box`. Properties apply to them too.
        ignore: Properties that are not for components.
        owner: The entity that owns the new ones.

    Returns:
        The entity of each object that was spawned, in order.

    Raises:
        FileError: An object has no prefab, a property fits no field, or a reference leads to an
            object that is not spawned. After any error, none of the entities is left.
    """
    if not isinstance(world, World):
        raise TypeError(f"spawn_objects: pass the world first, not {show(world)}")
    if not callable(by) and by not in _ATTRIBUTES:
        raise ValueError(
            f"spawn_objects: by is {show(by)}; pass 'class', 'name', 'layer' or a function"
        )
    chosen: dict[MapObject, Prefab] = {}
    for source in objects:
        if not isinstance(source, MapObject):
            raise TypeError(f"spawn_objects: {show(source)} is not an object; pass level.objects()")
        name = by(source) if callable(by) else getattr(source, _ATTRIBUTES[by])
        if name is not None:
            chosen[source] = _prefab(prefabs, name, source, "prefab name" if callable(by) else by)
    extras = {each: _extras(components, each) for each in chosen}
    ids = _Ids(chosen, next_entity(world))
    # Everything is built first, so that a mistake in the map uses up no entity ids.
    built = {
        source: _components(prefab, source, extras[source], ignore, partial(ids.resolve, source))
        for source, prefab in chosen.items()
    }
    spawned: dict[MapObject, Entity] = {}
    with all_or_nothing(world):
        for source, prefab in chosen.items():
            spawned[source] = prefab.spawn(world, *built[source], owner=owner)
        if ids.used and spawned != ids.entities:
            raise RuntimeError(
                "spawn_objects: a component or a decorator spawned an entity meanwhile, so "
                "references would be wrong; spawn it from a system or a handler instead"
            )
    return spawned


class _Ids:
    """The entity that each object will be. Ids are consecutive, so they are known in advance."""

    def __init__(self, chosen: dict[MapObject, Prefab], first: Entity) -> None:
        self._chosen, self._first = chosen, first
        self.used = False

    @cached_property
    def entities(self) -> dict[MapObject, Entity]:
        sizes = {prefab: _entity_count(prefab) for prefab in dict.fromkeys(self._chosen.values())}
        entities, entity = {}, self._first
        for source, prefab in self._chosen.items():
            entities[source] = entity
            entity = Entity(entity + sizes[prefab])
        return entities

    @cached_property
    def _by_id(self) -> dict[tuple[Path, int], list[Entity]]:
        found: dict[tuple[Path, int], list[Entity]] = {}
        for source, entity in self.entities.items():
            found.setdefault((place_of(source.properties).path, source.id), []).append(entity)
        return found

    def resolve(self, source: MapObject, place: Place, object_id: int) -> Entity:
        self.used = True
        found = self._by_id.get((place_of(source.properties).path, object_id), [])
        if len(found) > 1:
            raise place.error(
                f"it refers to object {object_id}, but {len(found)} objects have that id; "
                "give each its own"
            )
        if not found:
            raise place.error(
                f"it refers to object {object_id}, which is not among those being spawned; "
                "spawn both in one call of spawn_objects, or clear the property"
            )
        return found[0]


def _entity_count(prefab: Prefab) -> int:
    scratch = World()
    prefab.spawn(scratch)
    return len(scratch)


def _extras(
    components: Callable[[MapObject], Iterable[object]] | None, source: MapObject
) -> list[object]:
    made = () if components is None else components(source)
    if not isinstance(made, Iterable):
        raise TypeError(f"spawn_objects: components returned {show(made)}; return a list")
    extras = list(made)
    for each in extras:
        require_instance("spawn_objects", "component", each)
    return extras


def _prefab(prefabs: Mapping[str, Prefab], name: object, source: MapObject, by: str) -> Prefab:
    if not isinstance(name, str):
        raise TypeError(f"spawn_objects: by returned {show(name)}; return a prefab's name, or None")
    if name in prefabs:
        return prefabs[name]
    problem = f"no prefab is called {show(name)}" if name else f"it has no {by}"
    fix = suggest(name, prefabs)
    if not name and by == "class":
        fix += ", or pass by='name' or by='layer'"
    raise place_of(source.properties).error(f"{problem}; {fix}")


def _components(
    prefab: Prefab,
    source: MapObject,
    overrides: Collection[object],
    ignore: Collection[str],
    resolve: Callable[[Place, int], Entity],
) -> list[object]:
    """Return the overrides, and the prefab's components that the object's properties change."""
    place = place_of(source.properties)
    given = {type(override): override for override in overrides}
    kinds = list(dict.fromkeys([*prefab.kinds, *given]))
    ignored = (ignore,) if isinstance(ignore, str) else ignore
    changes: dict[type, object] = {}
    for name, value in source.properties.items():
        if name in ignored:
            continue
        here = place / f"property {show(name)}"
        kind, field = _target(name, kinds, here)
        change = plain(value) if field is None else {field: plain(value)}
        if isinstance(change, dict):
            hints = field_hints(kind)
            change = {
                key: as_annotated(hints.get(key), item, resolve, here, any_field=True)
                for key, item in change.items()
            }
        else:
            change = as_annotated(kind, change, resolve, here, any_field=True)
        earlier = changes.get(kind)
        if isinstance(earlier, dict) and isinstance(change, dict):
            change = earlier | change
        changes[kind] = change
    # Set together, so that a class that checks one field against another sees them all.
    changed = [
        with_fields(
            given[kind] if kind in given else prefab.get(kind),
            change,
            place / f"component {kind.__name__}",
        )
        for kind, change in changes.items()
    ]
    return [*(override for override in overrides if type(override) not in changes), *changed]


def _target(name: str, kinds: list[type], place: Place) -> tuple[type, str | None]:
    """Return the component that a property is for, and its field unless it is for all of it."""
    targets: dict[str, list[tuple[type, str | None]]] = {}
    for kind in kinds:
        targets.setdefault(kind.__name__, []).append((kind, None))
        for field in field_names(kind):
            for spelling in (field, f"{kind.__name__}.{field}"):
                targets.setdefault(spelling, []).append((kind, field))
    if name not in targets:
        raise place.error(f"no component of the prefab has that field; {suggest(name, targets)}")
    if len(targets[name]) > 1:
        names = " or ".join(f"'{kind.__name__}.{name}'" for kind, _ in targets[name])
        raise place.error(f"several components have that field; call it {names}")
    return targets[name][0]
