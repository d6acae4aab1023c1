"""`mini-ecs check`: read a file as a game would, and print what was read."""

import argparse
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mini_ecs._files import json_text, kind_of, locate, parse_json, read_text, spell_floats
from mini_ecs.data import Config, FileError, load_config
from mini_ecs.data._internal import plain, read_config, read_replay, read_save, read_value
from mini_ecs.game import Game
from mini_ecs.game._internal import (
    CommandError,
    find_game,
    load_runs,
    require_writable,
    save_png,
    say,
    version_notice,
)
from mini_ecs.loop import Loop, Phase
from mini_ecs.systems import Scope, SystemsType
from mini_ecs.tiled import load_map
from mini_ecs.world import World

SUMMARY = "Validate a config, map, save, value file or replay, and print it as JSON."
EPILOG = """\
examples:
  mini-ecs check game.toml --game platformer
  mini-ecs check level.tmx --png level.png

The content tells which kind of file it is. Prefabs are checked only when their game loads them."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the file, and the flags."""
    add = parser.add_argument
    add("file", metavar="FILE", help="the file to check")
    add("--game", metavar="GAME", help="check a config or replay against this game's names too")
    add("--png", type=Path, metavar="OUT", help="draw a map, whole, to this picture")


def run(options: argparse.Namespace) -> None:
    """Check the file."""
    path = locate(options.file)
    kind = _kind(path)
    if options.png and kind != "map":
        raise CommandError(f"{path}: it is a {kind}, and --png draws only maps")
    if options.game and kind not in ("config", "replay"):
        raise CommandError(f"{path}: it is a {kind}, and --game is for configs and replays")
    game = find_game(options.game) if options.game else None
    if kind == "map":
        content = _map(path, options.png)
    elif kind == "value":
        content = read_value(path)
    elif kind == "save":
        content = _save(path)
    else:
        content = (_config if kind == "config" else _replay)(path, game)
    summary = {"kind": kind} | {key: _tidy(value) for key, value in content.items()}
    print(json_text(spell_floats(summary), depth=3), end="")


def _kind(path: Path) -> str:
    text, suffix = read_text(path), path.suffix.lower()
    start = text.lstrip()[:1]
    if start == "<":
        return "map"
    if start != "{":
        if not start and suffix != ".toml":
            raise FileError(path, "", "the file is empty; restore it or save it again")
        return "map" if suffix in (".tmx", ".tmj") else "config"
    table = parse_json(text, path)
    if kind := kind_of(table):
        return kind
    # A damaged file is told by what is left, so that the message is about the damage.
    signs = {"map": ("layers", "tilewidth", "type"), "replay": ("runs",), "save": ("entities",)}
    return next((kind for kind, keys in signs.items() if table.keys() & keys), "config")


def _map(path: Path, png: Path | None) -> dict[str, object]:
    level = load_map(path)
    if png is not None:
        require_writable(png)
        if png.suffix.lower() != ".png":
            raise CommandError(f"{png}: the picture's name must end in .png")

        from mini_ecs.pygame import MapRenderer

        save_png(MapRenderer(level).render(), png)
    return {
        "columns": level.columns,
        "rows": level.rows,
        "properties": level.properties,
        "layers": [layer.name for layer in level.layers],
        "objects": Counter(each.class_name for each in level.objects()),
    }


def _save(path: Path) -> dict[str, object]:
    version, data = read_save(path)
    entities = [{"id": e.id, "owner": e.owner, "components": e.components} for e in data.entities]
    content = {"version": version, "last_id": data.last_id, "entities": entities}
    return content | {
        key: part for key, part in (("loop", data.loop), ("shared", data.shared)) if part
    }


def _config(path: Path, game: Game[Any] | None) -> dict[str, object]:
    file = read_config(path)
    if game is not None:
        load_config(path, game.config)
    elif file.loop.phases or file.bindings or file.tuning:
        say("the names of phases, actions and tuning are checked only with --game GAME")
    for phase in file.loop.phases or ():
        phase.tag = plain(phase.tag)
    file.bindings = {action.lower(): controls for action, controls in file.bindings.items()}
    return file.model_dump(exclude_unset=True, exclude={"schema_path"})


def _tidy(data: object) -> object:
    """Sort the keys, whose order means nothing, and make text of TOML's dates."""
    if isinstance(data, Mapping):
        return {key: _tidy(data[key]) for key in sorted(data)}
    if isinstance(data, list | tuple):
        return [_tidy(item) for item in data]
    if isinstance(data, Path):
        return data.name
    return data if isinstance(data, str | int | float | None) else str(data)


def _replay(path: Path, game: Game[Any] | None) -> dict[str, object]:
    if game is not None:
        recordings = load_runs(game, path)
        for recording in recordings:
            recording.level(game)
            config = recording.config(game, game.config)
            with Scope():
                recording.play(game, _stand_in_loop(config), config, retune=lambda tuning: None)
        if notice := version_notice(game, recordings[0]):
            say(notice)
    return read_replay(path).model_dump()


def _stand_in_loop(config: Config[Any]) -> Loop:
    """Return a loop with the config's rates. Its real tags may need data that only a run has."""
    phases = [Phase(type(p.tag.__name__, (SystemsType,), {}), p.hz) for p in config.phases]
    return Loop(World(), phases)
