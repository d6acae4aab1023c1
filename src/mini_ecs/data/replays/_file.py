"""Replay files: for each run, how it began, each step's input, and checksums along the way."""

import warnings
from bisect import bisect_right
from pathlib import Path
from typing import Annotated, Any, Final, Literal, TypeAlias, get_args

from pydantic import Field

from mini_ecs._files import (
    MAX_FILE_BYTES,
    Place,
    Strict,
    open_envelope,
    seal,
    validate,
    write_atomically,
)
from mini_ecs.data.configs._config import Side
from mini_ecs.data.configs._file import LoopSection
from mini_ecs.data.replays._input import MAX_STEPS, InputReader, InputSpan
from mini_ecs.data.replays._packing import unpack

FORMAT_VERSION = 3
MAX_RUNS = 100_000

# Where something happened, from one step's input to the next's: in the step or its `after_step`
# hooks, between the steps, or in the next step's `before_step` hooks.
When: TypeAlias = Literal["after", "between", "before"]
WHEN_ORDER: Final[tuple[When, ...]] = get_args(When)

_Count = Annotated[int, Field(ge=0, le=MAX_STEPS)]


class Retuning(Strict):
    """The tuning that came into force when `step` steps of input had been used."""

    step: _Count
    tuning: dict[str, Any]


class EditEntry(Strict):
    """What the inspector changed when `step` steps of input had been used, as an `Edit` has it."""

    step: _Count
    owner: int | str
    name: str
    path: list[str] = []
    value: int | float


class HistoryEntry(Strict):
    """A snapshot, a restore or a load, when `step` steps of input had been used.

    `id` numbers the snapshot or, for a load, is an index into the run's `saves`.
    """

    step: _Count
    when: When = "between"
    action: Literal["snapshot", "restore", "load"]
    id: Annotated[int, Field(ge=0)]

    @property
    def moment(self) -> tuple[int, int]:
        """A key by which entries are in order of time."""
        return self.step, WHEN_ORDER.index(self.when)


class Checkpoint(Strict):
    """`Loop.checksum` after `step` steps. Format 1 has a `tick` in its place."""

    step: _Count | None = None
    tick: _Count | None = None
    checksum: str


class Run(Strict):
    """One loop, from its start. `cut_short` says why recording had to stop, if it did."""

    level: Annotated[int, Field(ge=1)] | str | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    size: Annotated[list[Side], Field(min_length=2, max_length=2)] | None = None
    loop: LoopSection = Field(default_factory=LoopSection)
    tuning: dict[str, Any] = {}
    retunings: list[Retuning] = []
    edits: list[EditEntry] = []
    input: list[InputSpan] = []
    history: list[HistoryEntry] = []
    saves: list[str] = []
    checksums: list[Checkpoint] = []
    cut_short: str = ""

    @property
    def steps(self) -> int:
        """How many steps of input there are."""
        return sum(span.steps for span in self.input)

    def entries_by(self, steps: int) -> int:
        """Count the entries of the history that come before the step after these."""
        moment = steps, WHEN_ORDER.index("between")
        return bisect_right(self.history, moment, key=lambda entry: entry.moment)

    def until(self, steps: int, place: Place) -> "Run":
        """Return the run as if it had ended after so many steps."""
        history = self.history[: self.entries_by(steps)]
        loads = [entry.id for entry in history if entry.action == "load"]
        kept = {
            "input": InputReader(self.input, place).first(steps),
            "history": history,
            "saves": self.saves[: max(loads, default=-1) + 1],
            "retunings": [each for each in self.retunings if each.step <= steps],
            "edits": [each for each in self.edits if each.step <= steps],
            "checksums": [c for c in self.checksums if c.step is not None and c.step <= steps],
            "cut_short": "",
        }
        return self.model_copy(update=kept)

    def save_text(self, index: int, place: Place) -> str:
        """Return a save that the run loads. Format 2 did not pack them."""
        stored = self.saves[index]
        return stored if stored.lstrip().startswith("{") else unpack(stored, place)


class ReplayFile(Strict):
    """A game's name and version, and its runs in the order played."""

    game: str = ""
    version: str = ""
    runs: Annotated[list[Run], Field(min_length=1)]


class OldReplayFile(ReplayFile):
    """A replay of format 1 or 2, whose checksums have digits that nothing computes any more."""


def read_replay(path: Path) -> ReplayFile:
    """Read a replay of any format, or raise `FileError`."""
    place = Place(path)
    format_version, table = open_envelope(path, "replay", FORMAT_VERSION)
    if isinstance(runs := table.get("runs"), list) and len(runs) > MAX_RUNS:
        raise place.error(f"it is over the limit of {MAX_RUNS:,} runs; record fewer")
    file = validate(OldReplayFile if format_version < 3 else ReplayFile, table, place)
    if sum(run.steps for run in file.runs) > MAX_STEPS:
        raise place.error(f"it is over the limit of {MAX_STEPS:,} steps; record a shorter run")
    for number, run in enumerate(file.runs):
        for _ in InputReader(run.input, place / f"runs[{number}]"):
            pass  # Unpacking checks it.
        _check_checksums(run, place / f"runs[{number}]")
        _check_history(run, place / f"runs[{number}]")
    return file


def write_replay(path: Path, file: ReplayFile) -> None:
    """Write as much of a replay as can be read again, or raise `FileError`."""
    kept = file
    while True:
        text = seal("replay", FORMAT_VERSION, kept.model_dump(exclude_defaults=True), depth=4)
        steps = sum(run.steps for run in kept.runs)
        excess = max(len(text) / MAX_FILE_BYTES, steps / MAX_STEPS, len(kept.runs) / MAX_RUNS)
        if excess <= 1 or not steps:
            break
        kept = _beginning(kept, int(0.99 * steps / excess), Place(path))
    write_atomically(path, text)
    if kept is not file:
        warnings.warn(f"{path}: a replay has room for only the first {steps:,} steps", stacklevel=1)


def _beginning(file: ReplayFile, steps: int, place: Place) -> ReplayFile:
    runs = []
    for run in file.runs[:MAX_RUNS]:
        runs.append(run.until(min(steps, run.steps), place))
        runs[-1].cut_short = run.cut_short
        if (steps := steps - run.steps) < 0:
            break
    runs[-1].cut_short = "it reached the limit of a replay's size"
    return file.model_copy(update={"runs": runs})


def _check_checksums(run: Run, place: Place) -> None:
    steps = run.steps
    for number, checkpoint in enumerate(run.checksums):
        if (checkpoint.step is None) == (checkpoint.tick is None):
            problem = "give it a step or, in format 1, a tick, but not both"
            raise (place / f"checksums[{number}]").error(problem)
        if (checkpoint.step or checkpoint.tick or 0) > steps:
            problem = f"the input ends after {steps} steps, before its checksums; record it again"
            raise place.error(problem)


def _check_history(run: Run, place: Place) -> None:
    end = (run.steps, WHEN_ORDER.index("between"))
    latest, snapshots = (0, 0), set()
    for number, entry in enumerate(run.history):
        problem = ""
        if entry.moment < latest:
            problem = "it is earlier than the entry before it"
        elif entry.moment > end:
            problem = f"the input ends before it, after {end[0]} steps"
        elif entry.action == "restore" and entry.id not in snapshots:
            problem = f"no earlier entry takes snapshot {entry.id}"
        elif entry.action == "load" and entry.id >= len(run.saves):
            problem = f"the run's saves have no item {entry.id}"
        if problem:
            raise (place / f"history[{number}]").error(f"{problem}; record it again")
        latest = entry.moment
        if entry.action == "snapshot":
            snapshots.add(entry.id)
