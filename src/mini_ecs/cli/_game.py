"""What a game gives `mini-ecs play`, and what it gets back."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Literal

from typing_extensions import TypeVar

from mini_ecs.data import Config
from mini_ecs.loop import Loop, Scene

if TYPE_CHECKING:
    import pygame

Tuning = TypeVar("Tuning", default=None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Launch(Generic[Tuning]):
    """All that one run starts from. A replay keeps the config, the level and the seed.

    Attributes:
        screen: The surface to draw on. The command shows it each frame.
        config: The game's config, with the player's file laid over it.
        level: The level to play, or None if the game has none.
        seed: For the game's random numbers.
        headless: Whether nobody is watching or listening.
    """

    screen: "pygame.Surface"
    config: Config[Tuning]
    level: Path | None = None
    seed: int = 0
    headless: bool = False


@dataclass(frozen=True, slots=True)
class Status:
    """How a run stands. An outcome other than `"playing"` ends a demo or a headless run."""

    outcome: Literal["playing", "won", "lost"]
    score: int


@dataclass(frozen=True, slots=True)
class Session:
    """One run, ready to play.

    Attributes:
        loop: Its loop, not yet started. The command starts, runs and closes it.
        status: Says how the run stands. It is asked after every fixed step.
    """

    loop: Loop
    status: Callable[[], Status]


@dataclass(frozen=True, slots=True, kw_only=True)
class Host(Generic[Tuning]):
    """What a game's menus have to work with.

    Attributes:
        screen: The surface to draw on.
        config: The config as it was when the window opened.
        level: The level that the player asked to begin at, if any.
        start: Begins a run of a level, which the command can then record and retune. Call it
            inside a scene, and return the session's loop from that scene.
    """

    screen: "pygame.Surface"
    config: Config[Tuning]
    level: Path | None
    start: Callable[[Path | None], Session]


@dataclass(frozen=True, kw_only=True)
class Game(Generic[Tuning]):
    """A game for `mini-ecs play`. Name one in the entry-point group `mini_ecs.games`.

    Attributes:
        name: A short name that never changes. Replays carry it.
        summary: One line for the list of games.
        config: Its default window, phases, bindings and tuning.
        start: Builds the world and the loop of one run. It is called in a fresh `Scope`.
        menus: Returns the first scene for a player at a window. Without it, a run starts at once.
        levels: The files that `--level 1`, `--level 2` and so on stand for.
        demos: The replays whose input `--demo` plays: one for each level, or just one.
        visual: Component classes that frame phases change, to leave out of checksums. `Sprite`
            and `Animation` always are.
    """

    name: str
    summary: str = ""
    config: Config[Tuning]
    start: Callable[[Launch[Tuning]], Session]
    menus: Callable[[Host[Tuning]], Scene] | None = None
    levels: Sequence[Path] = ()
    demos: Sequence[Path] = ()
    visual: Collection[type] = ()
