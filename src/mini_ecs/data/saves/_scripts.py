"""Scripts in a save: by the names that the format lists, with what each has been told."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mini_ecs._files import Place, show, suggest
from mini_ecs.data.saves._errors import SaveError
from mini_ecs.systems._internal import Playing, ScriptRecord, misfit
from mini_ecs.world import World
from mini_ecs.world._internal import Record, components_of, records

Scripts = Mapping[str, Callable[..., Any]]


@dataclass(slots=True)
class SavedScript:
    """What takes the place of a script's component in a file."""

    script: str
    phase: str
    arguments: tuple[Any, ...] = ()
    awaits: tuple[str, ...] = ()
    answers: tuple[Any, ...] = ()
    left: float | None = 0.0
    heard: tuple[Any, ...] = ()


def with_saved_scripts(world: World, scripts: Scripts) -> list[Record]:
    """Return the entities, with each script as a file holds it."""
    names = {function: name for name, function in scripts.items()}

    def saved(each: object) -> object:
        if not isinstance(each, Playing):
            return each
        record = each.record
        if record.function not in names:
            raise SaveError(
                f"save: the script {record.name} is playing, and the SaveFormat does not list it. "
                f"Give it a name among the components: {{{record.name!r}: {record.name}}}."
            )
        told = record.arguments, record.awaits, record.answers
        return SavedScript(names[record.function], each.phase, *told, each.left, each.heard)

    playing = components_of(world, Playing)
    return [
        each._replace(components=tuple(map(saved, each.components)))
        if each.entity in playing
        else each
        for each in records(world)
    ]


def loaded_script(saved: SavedScript, scripts: Scripts, place: Place) -> Playing:
    """Return a script's component, or raise `FileError` if the script no longer fits it."""
    name = saved.script
    if name not in scripts:
        raise place.error(
            f"unknown script {show(name)}; {suggest(name, scripts)}. If the game no longer has it, "
            f"add a migration: data.drop_script({name!r})"
        )
    record = ScriptRecord(scripts[name], saved.arguments, saved.awaits, saved.answers)
    if problem := misfit(record):
        raise place.error(
            f"the script {show(name)} has changed since this save: {problem}. Raise the format's "
            f"version, and add a migration: data.restart_script({name!r}), or "
            f"data.drop_script({name!r})"
        )
    return Playing(record, saved.phase, saved.left, saved.heard)
