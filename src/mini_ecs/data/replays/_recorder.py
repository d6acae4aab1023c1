"""Recording the input of loops, so that they can be played again."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from mini_ecs._errors import LifecycleError
from mini_ecs._files import StrPath, locate, to_data
from mini_ecs.data.configs._config import Config, action_names, tags_of
from mini_ecs.data.configs._file import LoopSection, PhaseEntry
from mini_ecs.data.replays._file import ReplayFile, Run, write_replay
from mini_ecs.data.replays._replay import Replay, replay_from
from mini_ecs.data.replays._run_recorder import RunRecorder
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import guard_of, stepper_of


class Recorder:
    """Records runs for a `Replay`. Call `save` in a `finally` block, so that a crash is kept too.

    Args:
        game: A name, by which a replay of another game can be told apart.
        version: The game's version, which the replay carries.
        every: Steps between checksums. Each costs a pass over the world; the default finds a
            divergence to within half a second of the default loop.
        ignore: Component classes to leave out of the checksums, as `Visual` ones always are.
        background: For a recording that nobody asked for, as one kept in case of a crash. It holds
            only the latest run. What cannot be recorded ends it, with no error and no warning.

    Example:
        >>> from mini_ecs import World
        >>> from mini_ecs.data import Config, Recorder, load_replay
        >>> config, recorder = Config(), Recorder("pong", version="1.2")
        >>> with config.loop(World()) as loop:
        ...     recorder.record(loop, config, seed=7)
        ...     loop.step(60)
        ...     recorder.save("run.json")
        >>> replay = load_replay("run.json")
        >>> replay.game, replay.version, replay.runs[0].seed
        ('pong', '1.2', 7)
    """

    def __init__(
        self,
        game: str = "",
        *,
        version: str = "",
        every: int = 30,
        ignore: Collection[type] = (),
        background: bool = False,
    ) -> None:
        if not isinstance(every, int) or every < 1:
            raise ValueError(f"Recorder: every must be a whole number above 0, not {every!r}.")
        if not isinstance(version, str):
            raise TypeError(f"Recorder: version must be text, such as '1.2', not {version!r}.")
        self._game = game
        self._version = version
        self._every = every
        self._ignore = tuple(ignore)
        self._background = background
        self._finished: list[Run] = []
        self._current: RunRecorder | None = None

    @property
    def recording(self) -> bool:
        """Whether a run is being recorded."""
        return self._current is not None

    def record(
        self, loop: Loop, config: Config[object], *, level: int | str | None = None, seed: int = 0
    ) -> None:
        """Begin a run, which ends the one before.

        The replay keeps what the game needs to build the same loop again.

        Args:
            loop: A loop that has taken no step. It may have loaded a save.
            config: The config that it was built from, for its screen size, tuning and actions.
            level: The level's number or path, if the game has levels.
            seed: The seed of the game's random numbers.

        Raises:
            LifecycleError: If the loop has taken a step.
        """
        if stepper_of(loop).steps_begun:
            raise LifecycleError("Recorder.record: the loop has run. Record it from its start.")
        run = Run(
            level=level,
            seed=seed,
            size=list(config.window.size),
            loop=LoopSection(phases=_phase_entries(loop, config)),
            tuning=self._table(config.tuning),
        )
        if self._background and self._current:
            self._current.detach()
            self._current = None
        self.stop()
        if self._background:
            self._finished.clear()
        else:
            guard_of(loop).ignored.update(self._ignore)
            guard_of(loop).arm()
        self._current = RunRecorder(
            run, loop, action_names(config), self._every, self._ignore, quiet=self._background
        )

    def retune(self, tuning: object) -> None:
        """Note that the game has just changed its tuning, between two frames."""
        if self._current is None:
            raise LifecycleError("Recorder.retune: nothing is being recorded. Call record() first.")
        self._current.retune(self._table(tuning))

    def stop(self) -> None:
        """End the run that is being recorded, if there is one."""
        if self._current is not None:
            current, self._current = self._current, None
            current.detach()
            self._finished.append(current.so_far())

    def save(self, path: StrPath) -> None:
        """Write all that is recorded so far, or raise `FileError`. Recording goes on."""
        write_replay(locate(path), self._file("Recorder.save"))

    def replay(self) -> Replay:
        """Return all that is recorded so far, with no file. Recording goes on."""
        return replay_from(self._file("Recorder.replay"), Path("recording"))

    def _table(self, tuning: object) -> dict[str, Any]:
        try:
            return _table(tuning)
        except Exception:
            if not self._background:
                raise
            return {}  # A playback then has the game's own tuning.

    def _file(self, operation: str) -> ReplayFile:
        runs = [*self._finished, *([self._current.so_far()] if self._current else [])]
        if not runs:
            raise LifecycleError(f"{operation}: nothing was recorded. Call record() first.")
        return ReplayFile(game=self._game, version=self._version, runs=runs)


def terms_of(config: Config[object], level: int | str | None, seed: int) -> dict[str, Any]:
    """Return as plain data what a replay would keep of how a run begins."""
    phases = [PhaseEntry(tag=phase.tag.__name__, hz=phase.hz) for phase in config.phases]
    loop, size, tuning = LoopSection(phases=phases), list(config.window.size), _table(config.tuning)
    run = Run(level=level, seed=seed, size=size, loop=loop, tuning=tuning)
    return run.model_dump(exclude_defaults=True)


def _phase_entries(loop: Loop, config: Config[object]) -> list[PhaseEntry]:
    """Name each phase as the config does, since that is what a playback is built from."""
    own = [phase.tag for phase in loop.phases]
    free = [tag for tag in tags_of(config) if tag not in own]
    entries = []
    for phase in loop.phases:
        listed = next((base for base in phase.tag.__mro__ if base in tags_of(config)), None)
        if listed in free:
            free.remove(listed)
        else:
            listed = phase.tag
        entries.append(PhaseEntry(tag=listed.__name__, hz=phase.hz))
    return entries


def _table(tuning: object) -> dict[str, Any]:
    table = {} if tuning is None else to_data(tuning)
    if not isinstance(table, dict):
        raise TypeError(f"Recorder: tuning must be a dataclass or a model, not {tuning!r}.")
    return table
