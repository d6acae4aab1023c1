"""Reading a config file over a game's defaults."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field

from mini_ecs._control_names import control_name, plain
from mini_ecs._files import (
    Place,
    Strict,
    StrPath,
    field_names,
    is_record,
    locate,
    read_table,
    show,
    suggest,
    validate,
    with_fields,
)
from mini_ecs.data.configs._config import Config, Window, action_names, actions_of, tags_of
from mini_ecs.loop import Phase
from mini_ecs.loop._internal import MAX_HZ, check_phases
from mini_ecs.systems import SystemsType

T = TypeVar("T")

_MAX_PHASES = 100
_MAX_ACTIONS = 10_000


class PhaseEntry(Strict):
    """One phase of the loop."""

    tag: str = Field(description="The name of one of the game's tags, in any letter case.")
    hz: Annotated[float, Field(ge=0.001, le=MAX_HZ)] | None = Field(
        default=None, description="Steps a second. Without it, the phase runs once a frame."
    )
    real_time: bool | None = Field(
        default=None, description="Whether a frame phase's time ignores pause and slow motion."
    )


class LoopSection(Strict):
    """The loop."""

    phases: Annotated[list[PhaseEntry], Field(min_length=1, max_length=_MAX_PHASES)] | None = Field(
        default=None, description="Every phase, in running order."
    )
    max_frame_time: Annotated[float, Field(gt=0, le=60)] | None = Field(
        default=None, description="A longer frame is cut to this many seconds."
    )


class ConfigFile(Strict):
    """The settings of a mini_ecs game. Whatever is left out keeps the game's default."""

    schema_path: str = Field(default="", alias="$schema")
    window: Window = Field(default_factory=Window)
    loop: LoopSection = Field(default_factory=LoopSection)
    bindings: dict[str, list[str]] = Field(
        default={}, description="For each action, its keys, mouse buttons and pad controls."
    )
    tuning: dict[str, Any] = Field(default={}, description="The game's own numbers.")


def load_config(path: StrPath, defaults: Config[T]) -> Config[T]:
    """Return `defaults` with the changes that a TOML or JSON file makes, or raise `FileError`.

    The defaults also say which tags, actions and tuning fields the file may name.
    """
    if not isinstance(defaults, Config):
        raise TypeError(f"load_config: defaults must be a Config, not {show(defaults)}.")
    place = Place(locate(path))
    file = read_config(place.path)
    changes = {name: getattr(file.window, name) for name in file.window.model_fields_set}
    config = replace(
        defaults,
        window=defaults.window.model_copy(update=changes),
        max_frame_time=file.loop.max_frame_time or defaults.max_frame_time,
        bindings=_bindings(file.bindings, defaults, place / "bindings"),
    )
    return with_tuning(with_phases(config, file.loop.phases, place), file.tuning, place)


def read_config(path: Path) -> ConfigFile:
    """Read all that can be checked without knowing the game. Names come back in one spelling."""
    place = Place(path)
    table = _normalize_keys(read_table(path), field_names(ConfigFile), place)
    for name, model in (("window", Window), ("loop", LoopSection)):
        if name in table:
            table[name] = _normalize_keys(table[name], field_names(model), place / name)
    if isinstance(loop := table.get("loop"), dict) and isinstance(loop.get("phases"), list):
        if len(loop["phases"]) > _MAX_PHASES:
            raise (place / "loop.phases").error(f"it lists over {_MAX_PHASES} phases; list fewer")
        entries = [{"tag": each} if isinstance(each, str) else each for each in loop["phases"]]
        loop["phases"] = [_normalize_keys(each, field_names(PhaseEntry), place) for each in entries]
    if isinstance(bindings := table.get("bindings"), dict):
        if len(bindings) > _MAX_ACTIONS:
            raise (place / "bindings").error(f"it lists over {_MAX_ACTIONS:,} actions; list fewer")
        table["bindings"] = {k: [v] if isinstance(v, str) else v for k, v in bindings.items()}
    file = validate(ConfigFile, table, place)
    if file.loop.phases is not None:
        names = [plain(entry.tag) for entry in file.loop.phases]
        stand_ins = {name: type(name, (SystemsType,), {}) for name in names if name.isprintable()}
        _phases(file.loop.phases, stand_ins, (), place / "loop.phases")
    _normalize_keys(file.bindings, [plain(action) for action in file.bindings], place / "bindings")
    for action, controls in file.bindings.items():
        try:
            controls[:] = map(control_name, controls)
        except ValueError as error:
            raise (place / f"bindings.{action}").error(str(error)) from None
    return file


def with_phases(config: Config[T], entries: Sequence[PhaseEntry] | None, place: Place) -> Config[T]:
    """Return the config with these phases, which must include all that the game counts on."""
    if entries is None:
        return config
    place /= "loop.phases"
    phases = _phases(entries, match_tags(entries, tags_of(config)), config.phases, place)
    rates = {phase.tag: phase.hz for phase in phases}
    for needed in (phase for phase in config.phases if phase.tag not in config.optional_tags):
        name = needed.tag.__name__
        if needed.tag not in rates:
            raise place.error(f"the game needs the phase {name}; add it to the list")
        if needed.hz is not None and rates[needed.tag] is None:
            raise place.error(f"{name} runs at a fixed rate; give it one, such as hz = {needed.hz}")
    return replace(config, phases=phases)


def match_tags(
    entries: Sequence[PhaseEntry], tags: Sequence[type[SystemsType]]
) -> dict[str, type[SystemsType]]:
    """Return the tag that each plain name stands for.

    Besides its own name, a tag goes by that of a class it derives from, or that derives from it,
    if that leaves no doubt. So a file that names `Fixed` fits a game with `Physics(Fixed)`.
    """
    matches = {plain(tag.__name__): tag for tag in tags}
    names = [plain(entry.tag) for entry in entries]
    unnamed = [tag for tag in tags if plain(tag.__name__) not in names]
    for name in names:
        related = [tag for tag in unnamed if name in _related_names(tag, tags)]
        if name not in matches and len(related) == 1:
            matches[name] = related[0]
    return matches


def _related_names(tag: type[SystemsType], tags: Sequence[type[SystemsType]]) -> Iterator[str]:
    yield from (plain(base.__name__) for base in tag.__mro__ if base not in SystemsType.__mro__)
    descendants = [tag]
    for kind in descendants:  # grows as it goes
        yield plain(kind.__name__)
        descendants += [subtag for subtag in kind.__subclasses__() if subtag not in tags]


def with_tuning(config: Config[T], table: Mapping[str, object], place: Place) -> Config[T]:
    """Return the config with these fields of its tuning changed."""
    if not table:
        return config
    place /= "tuning"
    if config.tuning is None:
        raise place.error("this game has nothing to tune; remove the section")
    changes = _normalize_fields(dict(table), config.tuning, place)
    return replace(config, tuning=with_fields(config.tuning, changes, place))


def _normalize_fields(table: object, record: object, place: Place) -> object:
    if not (isinstance(table, dict) and is_record(type(record))):
        return table
    normalized = _normalize_keys(table, field_names(type(record)), place)
    return {k: _normalize_fields(v, getattr(record, k, None), place) for k, v in normalized.items()}


def _phases(
    entries: Sequence[PhaseEntry],
    tags: Mapping[str, type[SystemsType]],
    defaults: Sequence[Phase],
    place: Place,
) -> list[Phase]:
    """Return each as the game defines it, with its data and its `run_if`, at the entry's pace."""
    for entry in entries:
        if plain(entry.tag) not in tags:
            fix = suggest(entry.tag, list(dict.fromkeys(tag.__name__ for tag in tags.values())))
            raise place.error(f"unknown phase {show(entry.tag)}; {fix}")
    defined, phases = {phase.tag: phase for phase in defaults}, []
    try:
        for entry in entries:
            phase = defined.get(tag := tags[plain(entry.tag)]) or Phase(tag)
            inherited = phase.real_time and entry.hz is None
            real_time = inherited if entry.real_time is None else entry.real_time
            phases.append(replace(phase, hz=entry.hz, real_time=real_time))
        check_phases(phases)
    except ValueError as error:
        raise place.error(str(error).removeprefix("Loop: ")) from None
    return phases


def _bindings(
    table: Mapping[str, list[str]], defaults: Config[object], place: Place
) -> dict[Enum, Sequence[str]]:
    actions, names = actions_of(defaults), action_names(defaults)
    bindings = dict(defaults.bindings)
    for name, controls in _normalize_keys(table, actions, place).items():
        if name not in actions:
            fix = suggest(name, map(str.lower, names.values()))
            raise place.error(f"unknown action {show(name)}; {fix}")
        if (full := names[actions[name]]) != name:
            problem = f"two enums have the action {name}, so it is taken as {full.lower()}"
            warnings.warn(f"{place.path}: {problem}; write that, or the other's", stacklevel=3)
        bindings[actions[name]] = controls
    return bindings


def _normalize_keys(table: Any, names: Collection[str], place: Place) -> Any:
    """Return a table with each key spelt as in `names`, whatever its letter case."""
    if not isinstance(table, dict):
        return table
    exact = set(names)
    spellings = {plain(name): name for name in names}
    result = {}
    for key, value in table.items():
        name = key if key in exact else spellings.get(plain(key), key)
        if name in result:
            raise place.error(f"{show(key)} is given twice, in two spellings; remove one")
        result[name] = value
    return result
