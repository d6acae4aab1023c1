"""The types by which a game describes itself: `Game`, `Launch`, `Session`, `Status`, `Host`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal

from typing_extensions import TypeVar

from mini_ecs._annotations import signature
from mini_ecs._errors import LifecycleError
from mini_ecs.data import Config, SaveFormat
from mini_ecs.game._button import Button
from mini_ecs.game._draw import Draw
from mini_ecs.game._environment import NO_SOUND, environment
from mini_ecs.game._folders import temporary_folder
from mini_ecs.game._messages import say
from mini_ecs.game._save_slot import SaveSlot
from mini_ecs.loop import Loop, Scene, SceneStack
from mini_ecs.loop._internal import guard_of, with_statics
from mini_ecs.state import Handle
from mini_ecs.systems import Late, SystemsType
from mini_ecs.world import World

if TYPE_CHECKING:
    import pygame

    from mini_ecs.pygame import Bindings, Menu

Tuning = TypeVar("Tuning", default=None)

_NO_LEVEL = Path()
_FROM_CONFIG: Any = None  # the default of `bindings`, which `__post_init__` replaces


@dataclass(frozen=True, slots=True, kw_only=True)
class _Stage(Handle, Generic[Tuning]):
    """What a game's runs and its menus are all given."""

    screen: "pygame.Surface"
    config: Config[Tuning]
    bindings: "Bindings" = field(default=_FROM_CONFIG, compare=False)
    data_folder: Path = field(default_factory=temporary_folder, compare=False)
    saves: SaveFormat | None = None
    tell: Callable[[str], None] = field(default=say, compare=False)

    def __post_init__(self) -> None:
        if self.bindings is _FROM_CONFIG:
            from mini_ecs.pygame import Bindings  # Here, so that importing `Game` loads no pygame.

            object.__setattr__(self, "bindings", Bindings(self.config.bindings))

    def slot(self, name: str = "save") -> SaveSlot:
        """Return the saved game that is kept as `NAME.json` in the data folder."""
        if self.saves is None:
            raise ValueError(
                "slot: the game has no save format. Give it Game(saves=SaveFormat(...))."
            )
        return SaveSlot(self.saves, self.data_folder / f"{name}.json", self.tell)


@dataclass(frozen=True, slots=True, kw_only=True)
class Launch(_Stage[Tuning]):
    """What `Game.start` is given to build one run.

    A replay stores the level, the seed, and the config's screen size, phases and tuning. A run
    that depends on nothing else can be replayed. Annotate it as `Launch[MyTuning]` in a game that
    has tuning.

    Attributes:
        screen: The surface to draw on. It is shown after each frame.
        config: The game's config, with the player's file laid over it.
        level: The level to play. It is an empty path if the game has no levels.
        seed: For the game's random numbers.
        player: In an online match, this machine's player, and otherwise None. It is for the view
            alone, such as a camera: the rules must be the same on every machine.
        headless: True if there is no window and no sound, so loading art may be skipped.
        bindings: The controls in use, for on-screen hints, rebinding and raw events. Only frame
            phases should read them, as replays do not hold them.
        data_folder: Where to keep saves, settings and high scores. It is the player's own folder
            only for a player at a window. Demos, replays, headless runs and tests get an empty
            temporary one, so they neither read nor overwrite the player's files.
        saves: The game's save format, which `slot` uses.
        tell: Shows the player a message for a few seconds, and prints it on standard error.
    """

    level: Path = _NO_LEVEL
    seed: int = 0
    player: int | None = None
    headless: bool = False

    def loop(self, world: World, *statics: SystemsType) -> Loop:
        """Make the run's loop as `Config.loop` does, with `Draw` in the place of a bare `Late`."""
        phases = with_statics(self.config.phases, statics)
        if any(phase.tag in (Draw, Late) and phase.static is None for phase in phases):
            statics = (*statics, Draw(self.screen, self.bindings))
        return self.config.loop(world, *statics)


@dataclass(frozen=True, slots=True)
class Status:
    """How a run stands.

    Attributes:
        outcome: `"playing"`, `"won"` or `"lost"`. A win or a loss ends a demo or a headless run.
        score: The game's own measure of progress, which the command prints.

    Raises:
        ValueError: If `outcome` is none of the three.

    Example:
        >>> from mini_ecs.game import Status
        >>> coins = 12
        >>> Status("won" if coins >= 10 else "playing", score=coins)
        Status(outcome='won', score=12)
    """

    outcome: Literal["playing", "won", "lost"]
    score: int = 0

    def __post_init__(self) -> None:
        if self.outcome not in ("playing", "won", "lost"):
            raise ValueError(f"Status: use 'playing', 'won' or 'lost', not {self.outcome!r}.")


@dataclass(frozen=True, slots=True)
class Session(Handle):
    """One run, ready to play. `Game.start` returns one if the run has a score or an end.

    Attributes:
        loop: Its loop, not yet started. The command starts, runs and closes it.
        status: Returns how the run stands. It may be called after every fixed step, so it should
            be quick and change nothing.
    """

    loop: Loop
    status: Callable[[], Status]


def _needs_the_command(scenes: SceneStack) -> Loop:
    raise LifecycleError("Host: only a game that run_game plays can go online.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Host(_Stage[Tuning]):
    """What `Game.menus` is given: the screen, the config, and the way to start a run.

    Attributes:
        screen: The surface to draw on.
        config: The config as it was when the window opened.
        level: The level that the player asked to begin at, if any.
        start: Builds a run with `Game.start`, so that it is recorded and its tuning reloads. It
            takes the level: a number from 1, a file, or None for the first. Call it inside a
            scene, and return the session's loop from that scene.
        invite: A scene that hosts an online match on UDP port 7777, and waits for the others.
        join: A scene that asks for a host's address and code, and joins its match.
        bindings: As in `Launch`, and the same object.
        data_folder: As in `Launch`, and the same folder.
        saves: As in `Launch`.
        tell: As in `Launch`.

    Example:
        >>> from mini_ecs import Loop, Scene, SceneStack
        >>> from mini_ecs.game import Host
        >>> def menus(host: Host) -> Scene:
        ...     def play(scenes: SceneStack) -> Loop:
        ...         return host.start(host.level).loop
        ...     return play
    """

    level: Path | None
    start: Callable[[int | Path | None], Session]
    invite: Scene = _needs_the_command
    join: Scene = _needs_the_command

    def menu(
        self,
        scenes: SceneStack,
        items: "Mapping[str, Callable[[], object]] | Menu",
        *,
        title: str = "",
        back: Callable[[], object] | None = None,
        back_key: Enum = Button.BACK,
    ) -> Loop:
        """Make the loop of a scene that is one menu. As an overlay, it dims the scene beneath.

        It has the phases `Base` and `Draw`. A drawing system that you add draws behind the menu
        or, with `order=2`, over it.

        Args:
            scenes: What the scene was given.
            items: Each label, with what to call when `Button`'s actions pick it. For other actions,
                or another place or font, pass a `Menu`.
            title: Drawn above the menu.
            back: What the back key calls. By default it closes the scene, unless that is the last.
            back_key: The action that goes back.
        """
        from mini_ecs.game._menu_scene import menu_loop  # These two load pygame.
        from mini_ecs.pygame import Menu, PixelFont

        if not isinstance(items, Menu):
            if Button.CONFIRM not in self.config.bindings:
                raise ValueError(
                    "Host.menu: nothing binds Button. Add Button.bindings() to the config's "
                    "bindings, or pass a Menu that has the game's own actions."
                )
            items = Menu(
                items,
                self.screen.get_rect().center,
                up=Button.UP,
                down=Button.DOWN,
                confirm=Button.CONFIRM,
                click=Button.CLICK,
                font=PixelFont(max(1, self.screen.height // 180)),
            )
        back = back or (scenes.pop if scenes else None)
        return menu_loop(Draw(self.screen, self.bindings), scenes, items, title, back, back_key)


@dataclass(frozen=True, kw_only=True)
class Game(Handle, Generic[Tuning]):
    """A whole game: its name, its defaults, and how to build one run of it.

    `run_game` plays it, with a window, input, replays, a config that reloads and the inspector.
    For `mini-ecs play NAME`, name it in the entry-point group `mini_ecs.games`.

    Attributes:
        name: A short name that never changes. Replays carry it.
        version: Change it whenever the rules change. A replay from another version plays its
            input, and says that its checksums were not compared.
        summary: One line for the list of games.
        icon: A picture for the window, and for the program that `mini-ecs build` makes.
        config: Its default window, phases, bindings and tuning. With no title, the window has the
            game's name, and with no bindings, the game has `Button`'s.
        config_file: The file to lay over them, and to watch, unless `--config` names another.
        start: Builds one run, in a fresh `Scope`, and returns its `Loop` or a `Session`. Called
            as `GAME.start`, it always returns a `Session`.
        menus: Returns the first scene for a player at a window. Without it, a run starts at once.
        players: How many can play, from 1 to 4. With more than one, it also plays online.
        online: Returns the scene of an online match at a window, which calls `Host.start`. Without
            it, the run is played with no menus.
        levels: The files that `--level 1`, `--level 2` and so on stand for.
        demos: The replays whose input `--demo` plays: one for each level, or just one.
        saves: The format of the game's saves, if a run loads one. A replay holds each save that
            was loaded, and needs this to read it.
        visual: Component classes to leave out of checksums, besides those that derive from
            `Visual`. It is for classes that you cannot change.

    Example:
        >>> from dataclasses import dataclass
        >>> from mini_ecs import Context, Fixed, Systems, Unique, World
        >>> from mini_ecs.game import Game, Launch, Session, Status, run_game
        >>> @dataclass
        ... class Race(Unique):
        ...     metres: int = 0
        >>> def run(ctx: Context[Fixed]) -> None:
        ...     ctx.world.unique(Race).metres += 1
        >>> def start(launch: Launch) -> Session:
        ...     world = World()
        ...     world.set_unique(Race())
        ...     loop = launch.loop(world)
        ...     Systems[Fixed].add_update(run)
        ...     def status() -> Status:
        ...         metres = world.unique(Race).metres
        ...         return Status("won" if metres >= 100 else "playing", score=metres)
        ...     return Session(loop, status)
        >>> run_game(Game(name="sprint", start=start), ["--headless"])
        {"ticks": 100, "outcome": "won", "score": 100, "checksum": "..."}
        0
    """

    name: str
    version: str = ""
    summary: str = ""
    icon: Path | None = None
    config: Config[Tuning] = field(default_factory=Config[Any])
    config_file: Path | None = None
    start: Callable[[Launch[Tuning]], Session]
    menus: Callable[[Host[Tuning]], Scene] | None = None
    players: int = 1
    online: Callable[[Host[Tuning]], Scene] | None = None
    levels: Sequence[Path] = ()
    demos: Sequence[Path] = ()
    saves: SaveFormat | None = None
    visual: Collection[type] = ()

    if TYPE_CHECKING:
        # As generated, but `start` may return a loop.
        def __init__(
            self,
            *,
            name: str,
            version: str = "",
            summary: str = "",
            icon: Path | None = None,
            config: Config[Tuning] = ...,
            config_file: Path | None = None,
            start: Callable[[Launch[Tuning]], Session | Loop],
            menus: Callable[[Host[Tuning]], Scene] | None = None,
            players: int = 1,
            online: Callable[[Host[Tuning]], Scene] | None = None,
            levels: Sequence[Path] = (),
            demos: Sequence[Path] = (),
            saves: SaveFormat | None = None,
            visual: Collection[type] = (),
        ) -> None: ...

    def __post_init__(self) -> None:
        if not isinstance(self.version, str):
            raise TypeError(f"Game: version must be text, such as '1.2', not {self.version!r}.")
        if type(self.players) is not int or not 1 <= self.players <= 4:
            raise ValueError(f"Game: players must be from 1 to 4, not {self.players!r}.")
        object.__setattr__(self, "icon", self.icon and Path(self.icon))
        object.__setattr__(self, "levels", tuple(map(Path, self.levels)))
        object.__setattr__(self, "demos", tuple(map(Path, self.demos)))
        object.__setattr__(self, "config", _completed(self.config, self.name))
        object.__setattr__(self, "start", _giving_session(self))


def _completed(config: Config[Tuning], name: str) -> Config[Tuning]:
    if "title" not in config.window.model_fields_set:
        config = replace(config, window=config.window.model_copy(update={"title": name}))
    return config if config.bindings else replace(config, bindings=Button.bindings())


def _giving_session(game: Game[Tuning]) -> Callable[[Launch[Tuning]], Session]:
    start: Callable[[Launch[Tuning]], Session | Loop] = game.start
    name, visual, repeats = game.name, game.visual, bool(game.saves or game.demos)

    @wraps(getattr(start, "func", start))  # for its module, which is the game's
    def start_session(launch: Launch[Tuning]) -> Session:
        with environment(NO_SOUND if launch.headless else {}):
            run = start(launch)
        if not isinstance(run, Session | Loop):
            raise TypeError(f"{name}: start returned {run!r}. Return its Loop, or a Session.")
        session = Session(run, lambda: Status("playing")) if isinstance(run, Loop) else run
        guard_of(session.loop).ignored.update(visual)
        if repeats:
            guard_of(session.loop).arm()
        return session

    return start_session


def level_file(game: Game[Tuning], level: int | Path | None) -> Path:
    """Return the file that a level stands for, or raise `ValueError` for a wrong number."""
    if level is None:
        return next(iter(game.levels), _NO_LEVEL)
    if not isinstance(level, int):
        return Path(level)
    if not 1 <= level <= len(game.levels):
        counts = {0: "no levels", 1: "only level 1"}
        known = counts.get(len(game.levels), f"levels 1 to {len(game.levels)}")
        raise ValueError(f"there is no level {level}: {game.name} has {known}")
    return game.levels[level - 1]


def launch_from(host: Host[Tuning], level: Path, seed: int, *, headless: bool) -> Launch[Tuning]:
    """Return the terms of a run that shares all else with the game's menus."""
    shared = {each.name: getattr(host, each.name) for each in fields(_Stage)}
    return Launch(**shared, level=level, seed=seed, headless=headless)


def first_scene(game: Game[Tuning], host: Host[Tuning]) -> Scene:
    """Call the game's `menus`."""
    if game.menus is None:
        raise ValueError(f"{game.name} has no menus.")
    try:
        signature(game.menus).bind(host)
    except TypeError:
        raise TypeError(
            f"{game.name}: menus must take the host alone, and return the first scene. "
            "For a scene of (host, scenes), write: lambda host: partial(scene, host)"
        ) from None
    return game.menus(host)
