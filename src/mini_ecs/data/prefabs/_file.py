"""Reading prefabs from TOML or JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pydantic import ConfigDict

from mini_ecs._files import (
    MAX_NESTING,
    FileError,
    FileModel,
    Listing,
    Place,
    StrPath,
    find_kind,
    from_data,
    locate,
    merged,
    read_table,
    require_listed_class,
    show,
    suggest,
    using,
    validate,
)
from mini_ecs.data.prefabs._prefab import Prefab

# In one spawn. Children multiply at each level, so a short file could otherwise ask for billions.
MAX_ENTITIES = 10_000


def load_prefabs(path: StrPath, components: Iterable[type]) -> dict[str, Prefab]:
    """Read the prefabs in a TOML or JSON file, by name.

    Args:
        path: The file.
        components: The classes that the file may name, as components or as subclasses in fields.

    Returns:
        The prefabs. Looking up a name that the file lacks raises an error that is both a
        `FileError` and a `KeyError`.

    Raises:
        FileError: Something is wrong with the file.
    """
    kinds: dict[str, type] = {}
    for kind in components:
        require_listed_class("load_prefabs", kind)
        if kinds.setdefault(kind.__name__, kind) is not kind:
            raise ValueError(
                f"load_prefabs: two component classes are called {kind.__name__}; rename one"
            )
    place = Place(locate(path))
    tables = read_table(place.path)
    reader = _Reader(tables, kinds, place)
    with using(Listing(kinds, and_subclasses=False)):
        return _Prefabs(place, {name: reader.named(name, place).prefab for name in tables})


class _UnknownPrefabError(FileError, KeyError):
    pass


class _Prefabs(dict[str, Prefab]):
    def __init__(self, place: Place, prefabs: Mapping[str, Prefab]) -> None:
        super().__init__(prefabs)
        self._place = place

    def __missing__(self, name: str) -> Prefab:
        problem = f"no prefab is called {show(name)}; {suggest(str(name), self)}"
        raise _UnknownPrefabError(self._place.path, "", problem)


class _Entry(FileModel):
    """One prefab's table. Every other key is a component."""

    model_config = ConfigDict(extra="allow", defer_build=True)
    extends: str | None = None
    without: list[str] = []
    children: list[object] = []


@dataclass(frozen=True, slots=True)
class _Recipe:
    prefab: Prefab = field(default_factory=Prefab)
    # What the file gave for each component, for a derived prefab to change field by field.
    data: dict[type, object] = field(default_factory=dict)
    entities: int = 1
    depth: int = 0  # of the longest chain of bases and children that ends with it


class _Reader:
    def __init__(self, tables: dict[str, object], kinds: dict[str, type], place: Place) -> None:
        self._tables = tables
        self._kinds = kinds
        self._file = place
        self._done: dict[str, _Recipe] = {}
        self._open: list[str] = []
        self._depth = 0

    def named(self, name: str, user: Place) -> _Recipe:
        """Return the recipe of that name, reading it if this is its first use."""
        if name not in self._tables:
            raise user.error(f"no prefab is called {show(name)}; {suggest(name, self._tables)}")
        if name in self._open:
            loop = " -> ".join([*self._open[self._open.index(name) :], name])
            raise user.error(f"a prefab cannot be made from itself ({loop}); remove one link")
        if name not in self._done:
            self._open.append(name)
            self._done[name] = self._read(self._tables[name], self._file / f"prefab {show(name)}")
            self._open.pop()
        return self._done[name]

    def _read(self, table: object, place: Place) -> _Recipe:
        self._depth += 1
        _require_shallow(self._depth, place)
        entry = validate(_Entry, table, place)
        base = _Recipe() if entry.extends is None else self.named(entry.extends, place / "extends")
        without = [self._inherited(name, base, place / "without") for name in entry.without]
        data = {kind: value for kind, value in base.data.items() if kind not in without}
        components: list[object] = []
        for name, value in (entry.model_extra or {}).items():
            if name not in self._kinds:
                fix = suggest(name, [*self._kinds, *_Entry.model_fields])
                raise place.error(f"unknown component {show(name)}; {fix}")
            kind = self._kinds[name]
            data[kind] = merged(data.get(kind), value)
            components.append(from_data(kind, data[kind], place / f"component {name}"))
        children = [
            self.named(child, place / "children")
            if isinstance(child, str)
            else self._read(child, place / f"child {number}")
            for number, child in enumerate(entry.children, 1)
        ]
        entities = base.entities + sum(child.entities for child in children)
        if entities > MAX_ENTITIES:
            raise place.error(f"it spawns over {MAX_ENTITIES:,} entities; give it fewer children")
        # Prefabs that were read earlier are not entered again, so they bring their own depth.
        depth = 1 + max(each.depth for each in (base, *children))
        _require_shallow(depth, place)
        self._depth -= 1
        prefabs = [child.prefab for child in children]
        prefab = base.prefab.derive(*components, without=without, children=prefabs)
        return _Recipe(prefab, data, entities, depth)

    def _inherited(self, name: str, base: _Recipe, place: Place) -> type:
        kind = find_kind(name, self._kinds, place)
        if kind not in base.data:
            raise place.error(f"it does not inherit {name}; remove that from the list")
        return kind


def _require_shallow(depth: int, place: Place) -> None:
    if depth > MAX_NESTING:
        raise place.error(f"prefabs build on others more than {MAX_NESTING} deep; flatten them")
