"""The objects that a save's components, fields and events hold between them."""

from collections.abc import Mapping, Sequence

from mini_ecs._files import SharedPath, find_shared, may_share, share
from mini_ecs.data._save_data import SaveData, SavedEntity
from mini_ecs.data._save_entities import Column
from mini_ecs.data._visuals import visual_forms
from mini_ecs.world import Entity

_LOOP = "loop"


def find_shared_objects(
    entities: Sequence[SavedEntity], columns: Mapping[str, Column], values: dict[str, object]
) -> list[list[SharedPath]]:
    """Return the paths to each mutable object that is held more than once."""
    columns = {n: c for n, c in columns.items() if type(c.components[0]) not in visual_forms()}
    if not may_share([*(column.components for column in columns.values()), list(values.values())]):
        return []
    return find_shared(_root(entities, columns, values))


def share_objects(data: SaveData, columns: Mapping[str, Column], values: dict[str, object]) -> None:
    """Make the places that held one object hold one again."""
    if data.shared:
        root = _root(data.entities, columns, values)
        share(root, data.shared)
        for name, (holders, components) in columns.items():
            components[:] = [root[str(data.entities[index].id)][name] for index in holders]


def links_to_components(
    data: SaveData, columns: Mapping[str, Column]
) -> list[tuple[object, Entity]]:
    """Return the loaded components that a field or an event may hold too, with their entities."""
    if not any(path[0] == _LOOP for paths in data.shared for path in paths):
        return []
    return [
        (component, Entity(data.entities[index].id))
        for holders, components in columns.values()
        for index, component in zip(holders, components, strict=True)
    ]


def _root(
    entities: Sequence[SavedEntity], columns: Mapping[str, Column], values: dict[str, object]
) -> dict[str, dict[str, object]]:
    """Return the table at which the paths start."""
    root: dict[str, dict[str, object]] = {str(entity.id): {} for entity in entities}
    for name, (holders, components) in columns.items():
        for index, component in zip(holders, components, strict=True):
            root[str(entities[index].id)][name] = component
    return root | {_LOOP: values}
