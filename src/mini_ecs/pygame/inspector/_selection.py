"""The picked entity and field: their rows, and typing a new number."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pygame

from mini_ecs.loop import Loop
from mini_ecs.loop._internal import Edit, Field, is_number
from mini_ecs.pygame._panel import ALERT, DIM, HEADING, Row
from mini_ecs.pygame.inspector._rows import component_rows, entity_rows
from mini_ecs.pygame.inspector._tool import Tool
from mini_ecs.world import Entity

_INDENT = " " * 9


class Selection:
    """What is picked.

    Attributes:
        entity: The picked entity of the loop's world.
        field: Its picked field.
    """

    def __init__(self) -> None:
        self.entity: Entity | None = None
        self.field: Field | None = None
        self._effect: Entity | None = None  # picked from `loop.effects`, only to be looked at
        self._pages = {"Entities": 0, "Effects": 0}
        self._typed: str | None = None
        self._problem = ""

    def pick(self, entity: Entity | None) -> None:
        """Pick an entity, or nothing."""
        self.entity, self._effect = entity, None
        self._pick_field(None)

    def renumber(self, entity: Entity | None) -> None:
        """Keep the picked entity picked, under the id that a reload has given it."""
        if entity is not None:
            self.entity, self.field = entity, self.field and self.field._replace(entity=entity)

    def rows(self, loop: Loop, tool: Tool | None) -> Iterator[Row]:
        """Yield the picked entity's components, and then the lists to pick from."""
        yield Row()
        if self.entity is not None:
            field_rows = partial(self._field_rows, loop, tool)
            yield from component_rows(loop.world, self.entity, field_rows, "Entity")
        elif self._effect is not None:
            yield from component_rows(loop.effects, self._effect, lambda _, row: [row], "Effect")
        else:
            yield Row("Click an entity, here or in the game", color=DIM)
        lists = [("Entities", loop.world, self.entity, self.pick)]
        if len(loop.effects):
            lists.append(("Effects", loop.effects, self._effect, self._pick_effect))
        for title, world, picked, pick in lists:
            turn = partial(self._pages.__setitem__, title)
            yield Row()
            yield from entity_rows(title, world, self._pages[title], picked, pick, turn)

    def type(self, loop: Loop, event: pygame.event.Event, tool: Tool | None) -> bool:
        """While a number is being typed, act on a key, and return whether the event was one."""
        if self._typed is None or self.field is None or event.type != pygame.KEYDOWN:
            return False
        letter = getattr(event, "unicode", "") or pygame.key.name(event.key).strip("[]")
        if event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            self._enter(loop, self.field, self._typed, tool)
        elif event.key == pygame.K_ESCAPE:
            self._typed, self._problem = None, ""
        elif event.key == pygame.K_BACKSPACE:
            self._typed = self._typed[:-1]
        elif len(letter) == 1 and letter in "0123456789.-e":
            self._typed += letter
        return True

    def _enter(self, loop: Loop, field: Field, text: str, tool: Tool | None) -> None:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            self._problem = "That is not a number"
            return
        whole = number.is_integer() and not isinstance(field.read(loop.world), float)
        change = Edit(*field, int(number) if whole else number)
        try:
            if tool:
                tool.edit(loop, change)
            else:
                change.make(loop)
        except (TypeError, ValueError):
            self._problem = "The field cannot hold that"
        else:
            self._typed, self._problem = None, ""

    def _pick_effect(self, entity: Entity | None) -> None:
        self.pick(None)
        self._effect = entity

    def _pick_field(self, field: Field | None) -> None:
        self.field, self._typed, self._problem = field, None, ""

    def _begin_typing(self) -> None:
        self._typed = ""

    def _field_rows(self, loop: Loop, tool: Tool | None, field: Field, row: Row) -> Iterator[Row]:
        if field != self.field:
            yield replace(row, click=partial(self._pick_field, field))
            return
        value = row.value if self._typed is None else f"{self._typed}_"
        yield replace(row, value=value, color=HEADING, click=partial(self._pick_field, None))
        if self._typed is not None:
            hint = self._problem or "Type it, then Enter or Esc"
            yield Row(_INDENT + hint, color=ALERT if self._problem else DIM)
        elif is_number(field.read(loop.world)):
            yield Row(f"{_INDENT}▶ Edit", color=HEADING, click=self._begin_typing)
        for each in tool.field_rows(loop) if tool else ():
            yield replace(each, text=_INDENT + each.text)
