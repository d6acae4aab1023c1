"""What a game gives `mini-ecs play`, and what it gets back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from mini_ecs.loop import Loop, SceneStack
from mini_ecs.systems import InputState

if TYPE_CHECKING:
    import pygame

Action = TypeVar("Action", bound=Enum)


@dataclass(frozen=True, slots=True, kw_only=True)
class Launch:
    """How the player started the game.

    Attributes:
        screen: The surface to draw on, of the game's `size`. The command shows it each frame.
        level: The level to play at once. None if the game has no levels, or if a player at a
            window named none, so that the game can begin where it likes.
        demo: Whether a script is playing, so that scores and progress should not be kept.
        headless: Whether nobody is watching or listening.
    """

    screen: "pygame.Surface"
    level: Path | None = None
    demo: bool = False
    headless: bool = False


@dataclass(frozen=True, slots=True)
class Status:
    """How a run stands. An outcome other than `"playing"` ends a demo or a headless run."""

    outcome: Literal["playing", "won", "lost"]
    score: int


@dataclass(frozen=True, slots=True)
class Session:
    """A game that is ready to play.

    Attributes:
        loop: Its loop or its scenes, not yet started. The command starts, runs and closes it.
        status: Says how the run stands. It is asked after every fixed step.
    """

    loop: Loop | SceneStack
    status: Callable[[], Status]


@dataclass(frozen=True, kw_only=True)
class Game(Generic[Action]):
    """A game for `mini-ecs play`. Name one in the entry-point group `mini_ecs.games`.

    Attributes:
        title: The window's title.
        summary: One line for the list of games.
        size: The screen's width and height, in the game's own pixels.
        controls: The names of the keys, buttons and pad controls for each action; see `Bindings`.
        start: Builds the world and the loop. It is called in a fresh `Scope`, with the window open.
        levels: The files that `--level 1`, `--level 2` and so on stand for.
        demo: Given `Launch.level`, returns the input for each fixed step of a winning run.
            Presses and releases follow from `held`, so `InputState({Action.JUMP: 1})` is enough.
    """

    title: str
    summary: str = ""
    size: tuple[int, int]
    controls: Mapping[Action, Sequence[str]]
    start: Callable[[Launch], Session]
    levels: Sequence[Path] = ()
    demo: Callable[[Path | None], Iterable[InputState]] | None = None
