"""What the inspector says about a loop and its world."""

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from mini_ecs.loop import Loop
from mini_ecs.loop._internal import Field, is_number, keeper_of, parts
from mini_ecs.pygame._panel import ACCENT, ALERT, DIM, HEADING, TEXT, Row
from mini_ecs.state import layout
from mini_ecs.systems import Batch, SystemsType
from mini_ecs.systems._internal import constraints_of, registries
from mini_ecs.world import Entity, World

_BUDGET = 1 / 60  # The line across the graph; a system's bar is full at a tenth of it.
_PAGE = 12
_MAX_NUMBERS = 4  # A value of up to this many, such as a vector, has a row for each.


class _Brief(reprlib.Repr):
    def repr_float(self, value: float, level: int) -> str:
        return f"{value:.6g}"


_brief = _Brief()
_brief.maxother = _brief.maxstring = 32


def frame_rows(loop: Loop, frames: Sequence[float]) -> Iterator[Row]:
    """The frame rate, and a graph of recent frames."""
    recent = frames[-30:]
    mean = sum(recent) / len(recent) if recent else 0.0
    rate = f"{1 / mean:.0f} fps, {mean * 1e3:.1f} ms" if mean else ""
    yield Row(f"Tick {loop.ticks}", rate, HEADING)
    worst = f"worst {max(frames, default=0) * 1e3:.0f} ms"
    yield Row(worst, color=DIM, graph=[seconds / (2 * _BUDGET) for seconds in frames])
    for name, kind in keeper_of(loop).flow.kinds.items():
        yield Row(name, loop.state(kind).name)
    if loop.frozen:
        yield Row("Frozen", color=ALERT)


def system_rows(
    loop: Loop,
    means: Mapping[tuple[type[SystemsType], str], float],
    switch: Callable[[Batch], object],
) -> Iterator[Row]:
    """Each registry's systems in order, with their constraints. A click switches its batch."""
    rates = {phase.tag: f"{phase.hz:g} Hz" if phase.hz else "each frame" for phase in loop.phases}
    for registry in registries(loop.scope):
        tag, automatic = registry.tag, registry.automatic_names()
        if not (registry.batches or automatic):
            continue
        own = {name: mean for (owner, name), mean in means.items() if owner is tag}
        total = f"{sum(own.values()) * 1e3:.2f} ms"
        yield Row()
        yield Row(f"{tag.__name__}  {rates.get(tag, '')}", total, HEADING)
        if conditions := ", ".join(registry.conditions()):
            stopped = registry.stopped
            yield Row(conditions, "stopped" if stopped else "", ALERT if stopped else DIM)
        for batch in registry.batches:
            yield from _batch_rows(batch, own, partial(switch, batch))
        for name in automatic:
            yield Row(f"auto  {name}", _milliseconds(own.get(name)), DIM)


def _batch_rows(
    batch: Batch, means: Mapping[str, float], switch: Callable[[], object]
) -> Iterator[Row]:
    for index, name in enumerate(batch.names):
        mark = "  ·  " if index else "[x] " if batch.enabled else "[  ] "
        mean = means.get(name) if batch.enabled else None
        yield Row(
            mark + name,
            _milliseconds(mean) if batch.enabled else "off",
            TEXT if batch.enabled else ALERT,
            switch,
            bar=(mean or 0) / (_BUDGET / 10),
        )
    if constraints := constraints_of(batch):
        yield Row(f"       {constraints}", color=DIM)


def _milliseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1e3:.3f}"


def component_rows(
    world: World, entity: Entity, field_rows: Callable[[Field, Row], Iterable[Row]], title: str
) -> Iterator[Row]:
    """One entity's components, field by field. `field_rows` may add to each field's row."""
    if entity not in world:
        yield Row(f"{title} {entity}", "despawned", ALERT)
        return
    owner = world.owner(entity)
    yield Row(f"{title} {entity}", "" if owner is None else f"owned by {owner}", HEADING)
    for component in world.components(entity):
        kind, fields = type(component).__name__, parts(component)
        yield Row(kind, "" if not layout(type(component)).is_leaf else _shown(component), ACCENT)
        for name, value in list(fields.items())[:40]:
            row = Row(f"   {name.lstrip('.')}", _shown(value))
            yield from field_rows(Field(entity, kind, (name,)), row)
            inner = parts(value)
            if len(inner) <= _MAX_NUMBERS and all(map(is_number, inner.values())):
                for step, number in inner.items():
                    row = Row(f"      {name.lstrip('.')}{step}", _shown(number), DIM)
                    yield from field_rows(Field(entity, kind, (name, step)), row)


def _shown(value: object) -> str:
    return " ".join(_brief.repr(value).split())[:36]


def entity_rows(
    title: str,
    world: World,
    page: int,
    picked: Entity | None,
    pick: Callable[[Entity], object],
    turn: Callable[[int], object],
) -> Iterator[Row]:
    """One page of the entities, to pick from."""
    entities = world._storage.entities()
    pages = max(1, -(-len(entities) // _PAGE))
    page %= pages
    yield Row(title, str(len(entities)), HEADING)
    for entity in entities[page * _PAGE : (page + 1) * _PAGE]:
        names = " ".join(type(component).__name__ for component in world.components(entity))
        color = ACCENT if entity == picked else TEXT
        yield Row(f"{entity}  {names}", color=color, click=partial(pick, entity))
    if pages > 1:
        yield Row("→ next", f"page {page + 1} of {pages}", DIM, partial(turn, page + 1))
        yield Row("← previous", color=DIM, click=partial(turn, page - 1))


def count_rows(world: World) -> Iterator[Row]:
    """How many events were emitted, and how many entities match each query and hold each class."""
    stats = world.stats()
    sections = {
        "Events emitted": {kind.__name__: count for kind, count in stats.events.items()},
        "Queries": {name.removeprefix("query"): count for name, count in stats.queries.items()},
        "Components": {kind.__name__: count for kind, count in stats.components.items()},
    }
    for title, counts in sections.items():
        yield Row()
        yield Row(title, "" if counts else "none", HEADING)
        yield from (Row(name, str(count)) for name, count in counts.items())
