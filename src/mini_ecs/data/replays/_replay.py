"""Replays, and how to build and play each of their runs."""

import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from mini_ecs._control_names import plain
from mini_ecs._errors import LifecycleError
from mini_ecs._files import FileError, Place, StrPath, field_names, locate, show, suggest, validate
from mini_ecs.data.configs._config import Config, actions_of, tags_of
from mini_ecs.data.configs._file import match_tags, with_phases, with_tuning
from mini_ecs.data.replays._file import OldReplayFile, ReplayFile, Run, read_replay
from mini_ecs.data.replays._history import StepCursor
from mini_ecs.data.replays._input import ActionsByName, InputReader
from mini_ecs.data.replays._playback import Playback
from mini_ecs.data.replays._player import RunPlayer
from mini_ecs.data.saves._format import SaveFormat
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import stepper_of

T = TypeVar("T")

OLD_FORMAT_NOTICE = (
    "checksums were not compared: an earlier mini_ecs recorded it; "
    "renew it with --replay OLD --record NEW"
)


@dataclass(frozen=True, slots=True)
class RecordedRun:
    """One loop's part of a replay. Build a loop from `level`, `seed` and `config`, then `play`.

    Attributes:
        level: The level's number or path, as given to `Recorder.record`.
        seed: The seed of the game's random numbers.
        old_format: Whether mini_ecs 0.1 or 0.2 recorded it, so its checksums cannot be compared.

    Example:
        >>> from mini_ecs import World
        >>> from mini_ecs.data import Config, Recorder
        >>> defaults, recorder = Config(), Recorder("pong")
        >>> with defaults.loop(World()) as live:
        ...     recorder.record(live, defaults, seed=7)
        ...     live.step(60)
        >>> (run,) = recorder.replay().runs  # or load_replay(path).runs
        >>> config = run.config(defaults)  # with the recorded phases and tuning
        >>> with config.loop(World()) as again:  # built as before, from run.level and run.seed
        ...     playback = run.play(again, config)
        ...     while not playback.finished:
        ...         again.advance(1 / 144)
        >>> playback.steps
        60
    """

    level: int | str | None
    seed: int
    _run: Run = field(repr=False)
    _place: Place = field(repr=False)
    old_format: bool = False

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
        return tuned(self._phased(defaults, verify), self._run.tuning, self._place, verify=verify)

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
            verify: Whether a checksum that differs raises `DivergenceError` from the loop. A run
                of an old format gives a warning that they are not compared.
            saves: The game's save format, if the run loads a save. The replay holds the save.

        Raises:
            LifecycleError: If the loop has taken a step.
            ValueError: If the run needs `retune` or `saves`.
            FileError: If the run names an action that the game lacks.
        """
        run, place, actions = self._run, self._place, ActionsByName(actions_of(config))
        if stepper_of(loop).steps_begun:
            raise LifecycleError("RecordedRun.play: the loop has run. Play it from its start.")
        if verify and run.retunings and retune is None:
            raise ValueError("RecordedRun.play: the tuning changes in this run. Pass `retune`.")
        if self.loads_a_save and saves is None:
            raise ValueError("RecordedRun.play: this run loads a save. Pass `saves`.")
        for span in InputReader(run.input, place):
            for name in (name for each in span.everyone for name in each.actions):
                if name not in actions:
                    problem = f"the game has no action {show(name)}; {suggest(name, actions)}"
                    raise (place / "input").error(problem)
        for each in run.retunings:
            tuned(config, each.tuning, place, verify=verify)
        if verify and self.old_format:
            warnings.warn(f"{place.path}: {OLD_FORMAT_NOTICE}", stacklevel=2)

        def apply(table: Mapping[str, object]) -> None:
            assert retune is not None
            retune(tuned(config, table, place, verify=verify).tuning)

        ignored = ignore if verify and not self.old_format else None
        cursor = StepCursor(loop)
        return Playback(
            RunPlayer(run, place, cursor, actions, saves, apply if retune else None, ignored, {})
        )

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


def tuned(
    config: Config[T], table: Mapping[str, object], place: Place, *, verify: bool
) -> Config[T]:
    """Return `config` with a recorded tuning: all of it or, without `verify`, what fits."""
    try:
        return with_tuning(config, table, place)
    except FileError:
        if verify:
            raise
    names = () if config.tuning is None else field_names(type(config.tuning))
    for name in filter(table.__contains__, names):
        with suppress(FileError):
            config = with_tuning(config, {name: table[name]}, place)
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


def run_from_terms(terms: object, place: Place) -> RecordedRun:
    """Return the run that `terms_of` describes, or raise `FileError`."""
    run = validate(Run, terms, place)
    return RecordedRun(run.level, run.seed, run, place)


def replay_from(file: ReplayFile, path: Path) -> Replay:
    """Return a file's content as a `Replay`, whose errors name `path`."""
    old = isinstance(file, OldReplayFile)
    runs = (
        RecordedRun(run.level, run.seed, run, Place(path) / f"runs[{number}]", old)
        for number, run in enumerate(file.runs)
    )
    return Replay(file.game, tuple(runs), file.version)
