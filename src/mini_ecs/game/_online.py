"""A game's online match: its lobby, the host's terms, and what the player is shown meanwhile."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pygame

from mini_ecs._files import Place, show
from mini_ecs.data import FileError
from mini_ecs.data._internal import action_names, run_from_terms, terms_of
from mini_ecs.game._banner import draw_banner
from mini_ecs.game._game import Game, Launch, level_file
from mini_ecs.game._options import Address, Options
from mini_ecs.game._replays import level_number
from mini_ecs.game._run import Run
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import State, lifecycle
from mini_ecs.online import Lag, Lobby, Match, OnlineError, Transport, Udp


class Online:
    """One match, from its lobby to its end.

    Attributes:
        addresses: Where a host can be reached.
        match: Set once the run is built.
    """

    def __init__(
        self,
        game: Game[Any],
        options: Options,
        address: Address,
        code: str | None,
        terms: Launch[Any] | None,
    ) -> None:
        """Host on these terms or, with none, join. Raise `OnlineError` if that cannot be done."""
        self._game, self._level = game, terms.level if terms else options.level
        self._last_tick = options.frames if options.online else None
        self.match: Match | None = None
        self._loop: Loop | None = None
        self._players: list[int] = []
        host, port = address
        data = self._as_data(terms) if terms else None
        try:
            udp = Udp.listen(port, host) if terms else Udp.connect(host, port)
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or "that is not an address"
            verb = "host at" if terms else "join"
            raise OnlineError(f"cannot {verb} {host}:{port}: {reason}") from None
        self.addresses = udp.addresses if terms else [f"{host}:{port}"]
        link: Transport = Lag(udp, *options.lag) if options.lag else udp
        edition: dict[str, Any] = {"game": game.name, "version": game.version}
        try:
            if terms:
                self.lobby = Lobby.host(link, game.players, code=code, terms=data, **edition)
            else:
                self.lobby = Lobby.join(link, code or "", **edition)
        except ValueError as error:
            udp.close()
            raise OnlineError(str(error).partition(": ")[2]) from None

    @property
    def is_due(self) -> bool:
        """Whether the next run that is built is the match's."""
        return self.lobby.ready and self.match is None

    @property
    def is_over(self) -> bool:
        """Whether its scene has closed."""
        return self._loop is not None and lifecycle(self._loop) is State.CLOSED and not self.is_due

    def wait_in(self, loop: Loop) -> Loop:
        """Note the scene that shows the lobby."""
        self._loop = loop
        return loop

    @property
    def is_alone(self) -> bool:
        """Whether all the others have gone."""
        return self.match is not None and len(self.match.players) == 1

    def agrees_on(self, tick: int) -> bool:
        """Whether the checksums have been compared as far as a tick, or no one is left to ask."""
        return self.match is None or self.is_alone or self.match.agreed >= tick

    def agreed(self, own: Launch[Any]) -> Launch[Any]:
        """Return this machine's terms with the host's laid over them, or raise `OnlineError`."""
        data, place = self.lobby.terms, Place(Path("the host's game"))
        try:
            run = run_from_terms(data.get("run"), place)
            config = run.config(own.config)
            level = level_file(self._game, None if isinstance(run.level, str) else run.level)
        except (FileError, ValueError) as error:
            raise OnlineError(f"the host's game differs from this one: {error}") from None
        if config.window.size != own.config.window.size:
            size = "{} by {}".format(*config.window.size)
            raise OnlineError(f"the host's screen is {size}. Set window.size to the same.")
        if isinstance(run.level, str):  # No path from another machine is ever opened.
            if not self._level or _digest(self._level) != data.get("level"):
                raise OnlineError(
                    f"the host plays a level of its own, {show(run.level)}. Get a copy, and name "
                    "it with --level."
                )
            level = self._level
        return replace(own, config=config, level=level, seed=run.seed, player=self.lobby.player)

    def play(self, run: Run) -> None:
        """Begin the match, in a run that was built from the agreed terms."""
        loop, actions = run.session.loop, action_names(run.launch.config)
        self.match = Match(self.lobby, loop, actions, ignore=self._game.visual)
        self._loop, self._players = loop, self.match.players
        if self._last_tick:
            run.end_at_tick(self._last_tick)

    def keep_up(self, top: Loop | None, tell: Callable[[str], None]) -> None:
        """After a frame: go on with a match that a menu covers, and say who has left."""
        if self.match is not None:
            if top is not self._loop:
                self.match.update()
            for player in sorted({*self._players} - {*self.match.players}):
                tell(f"player {player} has left")
            self._players = self.match.players

    def draw(self, screen: pygame.Surface) -> None:
        """Show who is holding the match up, if anyone."""
        if self.match and (late := self.match.waiting):
            draw_banner(screen, f"Waiting for player {' and '.join(map(str, late))}", "#7a5a12")

    def close(self) -> None:
        """Leave. The run then stands at its last confirmed step."""
        (self.match or self.lobby).close()

    def _as_data(self, terms: Launch[Any]) -> dict[str, Any]:
        number = level_number(self._game, terms.level)
        if number or terms.level == Path():
            return {"run": terms_of(terms.config, number, terms.seed)}
        run = terms_of(terms.config, terms.level.name, terms.seed)
        return {"run": run, "level": _digest(terms.level)}


def _digest(level: Path) -> str:
    return hashlib.sha256(b"".join(level.read_bytes().splitlines())).hexdigest()
