"""Showing an edit of a `world.decorate` function on the entities that a run has spawned.

A field of a `Visual` extra that is as the old function makes it takes the new function's value.
One that the run has changed stays.
"""

from collections.abc import Callable, Mapping
from typing import Any

import pygame

from mini_ecs.game.watch.carrying._merging import Moment, columns_of
from mini_ecs.state import Table, difference, layout
from mini_ecs.world import Visual

Rules = Mapping[tuple[type, type], Callable[[Any], object]]
Components = Mapping[type, object]


def untouched_fields(held: Components, rules: Rules, moment: Moment) -> dict[type, list[str]]:
    """Return, for each of an entity's extras, the fields that were as its rule makes them."""
    untouched = {}
    for extra, made in _remade(held, rules).items():
        row = moment.row(held[extra])
        untouched[extra] = [name for name in made if _alike(row.get(name), made[name])]
    return untouched


def redecorate(held: Components, rules: Rules, untouched: Mapping[Any, list[str]]) -> list[Table]:
    """Set those fields as the new rules make them, and return the tables of the extras."""
    tables = []
    for extra, made in _remade(held, rules).items():
        fields = {name: made[name] for name in untouched.get(extra, ()) if name in made}
        layout(extra).fill([held[extra]], columns_of(fields))
        tables.append(Table.of(held[extra], Moment().row(held[extra])))
    return tables


def _remade(held: Components, rules: Rules) -> dict[type, dict[str, object]]:
    """Return the fields that the first rule for each extra gives it now."""
    remade: dict[type, dict[str, object]] = {}
    for (kind, extra), make in rules.items():
        found = layout(extra)
        plain = issubclass(extra, Visual) and found.role == "object" and not found.contents
        if plain and kind in held and extra in held and extra not in remade:
            try:
                remade[extra] = Moment().row(make(held[kind]))
            except Exception:  # The extra stays as it is, and the next spawn shows the error.
                remade[extra] = {}
    return remade


def _alike(first: object, second: object) -> bool:
    """A rule may draw a new surface each time, so pixels count."""
    if first is second:
        return True
    if isinstance(first, pygame.Surface) and isinstance(second, pygame.Surface):
        pixels = pygame.image.tobytes
        return first.size == second.size and pixels(first, "RGBA") == pixels(second, "RGBA")
    return layout(type(first)).role != "handle" and not difference(first, second, exact=True)
