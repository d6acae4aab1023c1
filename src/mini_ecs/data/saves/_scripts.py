"""Scripts in a save: by name, with what each has been told."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import iscoroutinefunction, isfunction, signature
from typing import Any

from mini_ecs._annotations import parameter_hint
from mini_ecs._files import Place, find_named, full_name, show, suggest
from mini_ecs.data.saves._errors import SaveError
from mini_ecs.systems import Script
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
        name = names.get(record.function) or full_name(record.function)
        if _script_named(name, scripts) is not record.function:
            raise SaveError(
                f"save: the script {record.name} is playing, and a load could not find it. Define "
                "it at the top level of its module, with a first parameter of type Script, or "
                f"list it among the components: {{{record.name!r}: {record.name}}}."
            )
        told = record.arguments, record.awaits, record.answers
        return SavedScript(name, each.phase, *told, each.left, each.heard)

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
    if (function := _script_named(name, scripts)) is None:
        raise place.error(
            f"unknown script {show(name)}; {suggest(name, scripts)}. If the game no longer has it, "
            f"add a migration: data.drop_script({name!r}), or data.rename({name!r}, 'new_name')"
        )
    record = ScriptRecord(function, saved.arguments, saved.awaits, saved.answers)
    if problem := misfit(record):
        raise place.error(
            f"the script {show(name)} has changed since this save: {problem}. Raise the format's "
            f"version, and add a migration: data.restart_script({name!r}), or "
            f"data.drop_script({name!r})"
        )
    return Playing(record, saved.phase, saved.left, saved.heard)


def _script_named(name: str, scripts: Scripts) -> Callable[..., Any] | None:
    """Return a listed script, or one that says that it is a script. A file can run nothing else."""
    if name in scripts:
        return scripts[name]
    found = find_named(name)
    if not (isfunction(found) and iscoroutinefunction(found)):
        return None
    first = next(iter(signature(found).parameters.values()), None)
    return found if first and parameter_hint(found, first) is Script else None
