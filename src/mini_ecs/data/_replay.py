"""Replays, and how to build and play each of their runs."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs._files import FileError, Place, StrPath, field_names, locate
from mini_ecs.data._config import Config, actions_of, tags_of
from mini_ecs.data._config_file import match_tags, with_phases, with_tuning
from mini_ecs.data._controls import plain
from mini_ecs.data._replay_checks import Verifier
from mini_ecs.data._replay_file import ReplayFile, Run, read_replay
from mini_ecs.data._replay_playback import Playback
from mini_ecs.data._saves import SaveFormat
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import steps_begun

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class RecordedRun:
    """One loop's part of a replay. Build a loop from `level`, `seed` and `config`, then `play`.

    Attributes:
        level: The level's number or path, as given to `Recorder.record`.
        seed: The seed of the game's random numbers.
    """

    level: int | str | None
    seed: int
    _run: Run = field(repr=False)
    _place: Place = field(repr=False)
    _version: str = field(default="", repr=False)

    def config(self, defaults: Config[T], *, verify: bool = True) -> Config[T]:
        """Return `defaults` with the screen size, phases and tuning that the run began with.

        Args:
            defaults: The game's config.
            verify: Whether a phase or a tuning field that does not fit the game is a `FileError`.
                For a replay of another version, pass False here and to `play`, to take what fits.
        """
        if self._run.size is not None:
            window = defaults.window.model_copy(update={"size": tuple(self._run.size)})
            defaults = replace(defaults, window=window)
        return self._tuned(self._phased(defaults, verify), self._run.tuning, verify)

    def play(
        self,
        loop: Loop,
        config: Config[T],
        *,
        retune: Callable[[T], object] | None = None,
        ignore: Collection[type] = (),
        verify: bool = True,
        saves: SaveFormat | None = None,
    ) -> Playback:
        """Give the recorded input, restores and loads to a loop, in place of its own.

        A pause that the game makes is lifted at the end of that frame. One made between frames,
        as by the inspector, holds.

        Args:
            loop: A loop that has taken no step. It pauses when the input runs out.
            config: The game's config, whose bindings say what the actions are.
            retune: Called with the new tuning wherever the recorded run changed it.
            ignore: As for the `Recorder`.
            verify: Whether a checksum that differs raises `DivergenceError` from the loop.
            saves: The game's save format, if the run loads a save. The replay holds the save.

        Raises:
            LifecycleError: If the loop has taken a step.
            ValueError: If the run needs `retune` or `saves`.
            FileError: If the run names an action that the game lacks.
        """
        run = self._run
        if steps_begun(loop):
            raise LifecycleError("RecordedRun.play: the loop has run. Play it from its start.")
        if verify and run.retunings and retune is None:
            raise ValueError("RecordedRun.play: the tuning changes in this run. Pass `retune`.")
        if self.loads_a_save and saves is None:
            raise ValueError("RecordedRun.play: this run loads a save. Pass `saves`.")
        tunings = [
            (each.step, self._tuned(config, each.tuning, verify).tuning)
            for each in sorted(run.retunings, key=lambda each: each.step)
        ]
        retunings = [(step, partial(retune, tuning)) for step, tuning in tunings if retune]
        path, strict = self._place.path, bool(self._version)
        verifier = Verifier(loop, run, path, ignore, strict=strict) if verify else None
        return Playback(loop, run, self._place, actions_of(config), retunings, saves, verifier)

    @property
    def loads_a_save(self) -> bool:
        """Whether `play` needs `saves`."""
        return bool(self._run.saves)

    def _phased(self, config: Config[T], verify: bool) -> Config[T]:
        entries = self._run.loop.phases
        try:
            return with_phases(config, entries, self._place)
        except FileError:
            if verify or entries is None:
                raise
        tags = match_tags(entries, tags_of(config))
        rates = {tags.get(plain(entry.tag)): entry.hz for entry in entries}
        phases = [replace(p, hz=p.hz and (rates.get(p.tag) or p.hz)) for p in config.phases]
        return replace(config, phases=phases)

    def _tuned(self, config: Config[T], table: Mapping[str, object], verify: bool) -> Config[T]:
        try:
            return with_tuning(config, table, self._place)
        except FileError:
            if verify:
                raise
        names = () if config.tuning is None else field_names(type(config.tuning))
        for name in filter(table.__contains__, names):
            with suppress(FileError):
                config = with_tuning(config, {name: table[name]}, self._place)
        return config


@dataclass(frozen=True, slots=True)
class Replay:
    """A replay file.

    Attributes:
        game: The name of its game.
        runs: Its runs, in the order played.
        version: The version of the game that recorded it, or "" if that had none.
    """

    game: str
    runs: tuple[RecordedRun, ...]
    version: str = ""


def load_replay(path: StrPath) -> Replay:
    """Read what a `Recorder` saved, in any format so far, or raise `FileError`."""
    located = locate(path)
    return replay_from(read_replay(located), located)


def replay_from(file: ReplayFile, path: Path) -> Replay:
    """Return a file's content as a `Replay`, whose errors name `path`."""
    runs = (
        RecordedRun(run.level, run.seed, run, Place(path) / f"runs[{number}]", file.version)
        for number, run in enumerate(file.runs)
    )
    return Replay(file.game, tuple(runs), file.version)
