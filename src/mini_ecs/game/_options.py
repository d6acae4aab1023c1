"""The flags of `mini-ecs play`, checked against the game before any window opens."""

import argparse
import os
import re
from dataclasses import dataclass, fields
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from mini_ecs._files import locate, read_text
from mini_ecs.data import FileError
from mini_ecs.data._internal import FASTEST_FPS, SLOWEST_FPS
from mini_ecs.game._game import Game, level_file
from mini_ecs.game._messages import CommandError, is_frozen

EVERY_NETWORK = "0.0.0.0"


class Address(NamedTuple):
    """Where a match is hosted."""

    host: str
    port: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """How to play a game. Each field is the flag of that name."""

    level: Path | None = None
    config: Path | None = None
    seed: int | None = None
    demo: bool = False
    replay: Path | None = None
    headless: bool = False
    frames: int | None = None
    fps: float | None = None
    watch: bool = False
    inspector: bool | None = None  # None: on, except in a frozen build
    record: Path | None = None
    profile: Path | None = None
    screenshot: Path | None = None
    host: Address | None = None
    join: Address | None = None
    code: str | None = None
    lag: tuple[float, float] | None = None  # the seconds of a round trip, and the share lost

    @property
    def online(self) -> bool:
        """Whether the command is to play one online match."""
        return bool(self.host or self.join)

    @property
    def live(self) -> bool:
        """Whether a player at a window has the controls."""
        return not (self.headless or self.demo or self.replay)

    @property
    def outputs(self) -> list[Path]:
        """The files that the command is to write."""
        return [path for path in (self.record, self.profile, self.screenshot) if path]


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that every game takes."""
    add = parser.add_argument_group("what to play").add_argument
    add("--level", metavar="NUMBER|FILE", help="one of the game's levels, from 1, or a map file")
    add("--config", type=Path, metavar="FILE", help="a game.toml; saving it reloads the tuning")
    add("--seed", type=_seed, metavar="N", help="for random numbers (default: new; 0 if headless)")
    add("--demo", action="store_true", help="watch the game's own winning run")
    add("--replay", type=Path, metavar="FILE", help="play a recording, and fail if it diverges")
    add = parser.add_argument_group("how to run").add_argument
    add("--headless", action="store_true", help="no window and no waiting; print a JSON result")
    add("--frames", type=_frames, metavar="N", help="stop after N frames")
    add("--fps", type=_fps, metavar="N", help="frames a second (default: the config's, or 60)")
    add("--watch", action="store_true", help="reload the code and assets as they are saved")
    switch = argparse.BooleanOptionalAction
    add("--inspector", action=switch, help="let F3 open it (default: on, except in a built game)")
    add = parser.add_argument_group("online").add_argument
    add("--host", type=_host, metavar="[ADDRESS:]PORT", help="wait for the other players there")
    add("--join", type=_join, metavar="ADDRESS:PORT", help="join that host's match")
    add("--code", metavar="TEXT", help="what a joiner must know (a host's default: a random one)")
    add("--lag", type=_lag, metavar="MS[:PERCENT]", help="add this round trip, and lose packets")
    add = parser.add_argument_group("what to keep").add_argument
    add("--record", type=Path, metavar="FILE", help="write a replay, after a crash too")
    add("--profile", type=Path, metavar="FILE", help="write a trace; list the slowest systems")
    add("--screenshot", type=Path, metavar="PNG", help="save the last frame")


def has_flags(flags: argparse.Namespace) -> bool:
    """Whether any of the flags was given."""
    return any(getattr(flags, field.name) is not field.default for field in fields(Options))


def read_options(game: Game[Any], flags: argparse.Namespace) -> Options:
    """Return the options, or raise `CommandError` for flags that cannot work."""
    level = None if flags.level is None else _find_level(game, flags.level)
    if flags.demo and not game.demos:
        raise CommandError(f"{game.name} has no demo. Leave out --demo.")
    if flags.replay and (flags.demo or flags.seed is not None):
        raise CommandError("a replay has its own input and seed. Leave out --demo and --seed.")
    if flags.watch and is_frozen():
        raise CommandError("a built game has no source files to watch. Leave out --watch.")
    _check_online(game, flags)
    values: dict[str, Any] = {field.name: getattr(flags, field.name) for field in fields(Options)}
    values |= {"level": level, "config": flags.config or game.config_file}
    # Normalize the paths as the readers will, so that the checks below are of the right files.
    values |= {name: locate(path) for name, path in values.items() if isinstance(path, Path)}
    options = Options(**values)
    inputs = [path for path in (level, options.config, options.replay) if path]
    for path in options.outputs:
        require_writable(path)
    for first, second in combinations(options.outputs + inputs, 2):
        if os.path.realpath(first) == os.path.realpath(second):
            raise CommandError(f"{first}: it is named twice; give each flag a file of its own")
    if options.record and not _may_overwrite(options.record):
        raise CommandError(f"{options.record}: it exists and is no replay; record to another file")
    return options


def _check_online(game: Game[Any], flags: argparse.Namespace) -> None:
    if not (flags.host or flags.join):
        if flags.code is not None or (flags.lag and not game.menus):
            raise CommandError("--code and --lag are for a match. Add --host or --join.")
    elif game.players < 2:
        raise CommandError(f"{game.name} is for one player. To play online, set Game(players=2).")
    elif flags.host and flags.join:
        raise CommandError("a player hosts or joins. Leave out --host or --join.")
    elif flags.demo or flags.replay or flags.watch:
        raise CommandError("a match is played live. Leave out --demo, --replay and --watch.")
    elif flags.join and flags.code is None:
        raise CommandError("joining needs the code that the host shows. Add --code.")


def parse_address(text: str, default: str = "") -> Address:
    """Read `ADDRESS:PORT`, or `PORT` if there is a default address, or raise `ValueError`."""
    host, _, port = text.strip().rpartition(":")
    host, lowest = host.strip("[]") or default, 0 if default else 1  # 0 is any port that is free.
    if not (host and port.isdecimal() and lowest <= int(port) <= 65535):
        example = "7777 or 192.168.1.5:7777" if default else "192.168.1.5:7777"
        raise ValueError(f"{text!r} is not an address and a port, such as {example}")
    return Address(host, int(port))


def require_writable(path: Path) -> None:
    """Refuse now a file that could not be written once the work is done."""
    if not os.path.isdir(path.parent):
        raise CommandError(f"{path}: cannot save there, as there is no such folder")
    if os.path.isdir(path):
        raise CommandError(f"{path}: cannot save there, as it is a folder; name a file")
    if not os.access(path if os.path.exists(path) else path.parent, os.W_OK):
        raise CommandError(f"{path}: cannot save there, as writing is not allowed")


def _find_level(game: Game[Any], text: str) -> Path:
    """Return the level that a number or a path stands for."""
    if not game.levels:
        raise CommandError(f"{game.name} has no levels. Leave out --level.")
    try:
        number = int(text)
    except ValueError:
        return _existing(locate(text))
    try:
        return level_file(game, number)
    except ValueError as error:
        raise CommandError(str(error)) from None


def _existing(path: Path) -> Path:
    if os.path.isdir(path):
        raise CommandError(f"{path}: is a folder; --level takes a number or a map file")
    if not os.path.exists(path):
        raise CommandError(f"{path}: no such file; --level takes a number or a map file")
    return path


def _may_overwrite(path: Path) -> bool:
    """Whether overwriting the file would lose no more than an older replay."""
    try:
        text = read_text(path) if os.path.exists(path) else ""
    except FileError:
        return False
    return not text.strip() or '"mini_ecs replay"' in text


def _host(text: str) -> Address:
    return _join(text, EVERY_NETWORK)


def _join(text: str, default: str = "") -> Address:
    try:
        return parse_address(text, default)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _lag(text: str) -> tuple[float, float]:
    if found := re.fullmatch(r"([0-9]{1,4})(?::([0-9]{1,2})%?)?", text):
        return int(found[1]) / 1000, int(found[2] or 0) / 100
    raise argparse.ArgumentTypeError(f"must be like 100, or 100:10 to lose a tenth, not {text!r}")


def _frames(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number from 0, not {text!r}")
    return int(text)


def _fps(text: str) -> float:
    try:
        if SLOWEST_FPS <= float(text) <= FASTEST_FPS:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be from {SLOWEST_FPS} to {FASTEST_FPS}, not {text!r}")
