"""How a running game goes into an online match, and where it goes when one fails."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mini_ecs.data import FileError, Recorder
from mini_ecs.game._folders import crash_folder
from mini_ecs.game._game import Game, Host, Launch, first_scene
from mini_ecs.game._lobby_scenes import question_screen, waiting_screen
from mini_ecs.game._messages import CommandError, say
from mini_ecs.game._online import Online
from mini_ecs.game._options import EVERY_NETWORK, Address, Options, parse_address
from mini_ecs.game._run import Run
from mini_ecs.loop import Loop, SceneStack
from mini_ecs.online import MismatchError, OnlineError

_PORT = 7777  # for a match that is hosted from a menu


class Matches:
    """A game's matches, of which one at a time is `current`. Its first three methods are scenes."""

    def __init__(
        self,
        game: Game[Any],
        options: Options,
        host: Host[Any],
        own_terms: Callable[[Path | None], Launch[Any]],
    ) -> None:
        self.current: Online | None = None
        self._game, self._options, self._host = game, options, host
        self._own_terms = own_terms

    def from_flags(self, scenes: SceneStack) -> Loop:
        """Host or join as the command says."""
        options = self._options
        address = options.host or options.join
        assert address is not None
        try:
            return self._open(address, options.code, bool(options.host), scenes)
        except OnlineError as error:
            raise CommandError(str(error)) from None

    def invite(self, scenes: SceneStack) -> Loop:
        """Host, with a random code."""
        return self._open(Address(EVERY_NETWORK, _PORT), None, True, scenes)

    def join(self, scenes: SceneStack) -> Loop:
        """Ask for the address and then the code, and join."""

        def ask_for_code(text: str) -> None:
            try:
                address = parse_address(text if ":" in text else f"{text}:{_PORT}")
            except ValueError as error:
                self._host.tell(str(error))
                return

            def knock(code: str) -> None:
                scenes.replace(partial(self._open, address, code, False))

            scenes.replace(partial(question_screen, self._host, "The host's code", knock))

        return question_screen(self._host, "The host's address", ask_for_code, scenes)

    def keep_up(self, scenes: SceneStack) -> None:
        """Call it after each frame."""
        if self.current and self.current.is_over:
            self.leave()
        elif self.current and scenes:
            self.current.keep_up(scenes.top, self._host.tell)

    def leave(self) -> None:
        """Close the current match, if there is one."""
        online, self.current = self.current, None
        if online:
            online.close()

    def fail(
        self, error: Exception, scenes: SceneStack, run: Run | None, recorder: Recorder
    ) -> None:
        """Go back to the menus after an `OnlineError`, or end the command. Raise any other."""
        if not isinstance(error, OnlineError):
            raise error
        message, player = str(error), self.current.lobby.player if self.current else 0
        self.leave()
        if isinstance(error, MismatchError):
            path = self._options.record or crash_folder(self._game.name) / f"mismatch-{player}.json"
            try:
                recorder.save(path)
                message += f" This machine's replay is at {path}"
            except FileError as problem:
                message += f" No replay could be kept: {problem}"
        elif run and run.ended and self._options.online:  # Its result is in, so nothing is lost.
            return
        if self._options.online:
            raise CommandError(message) from None
        self._host.tell(message)
        scenes.clear()
        scenes.push(first_scene(self._game, self._host))

    def _open(self, address: Address, code: str | None, hosting: bool, scenes: SceneStack) -> Loop:
        game, host = self._game, self._host
        if game.players < 2:
            raise ValueError(f"{game.name} is for one player. To play online, set Game(players=2).")
        if sys.platform == "emscripten":
            raise OnlineError("a browser cannot play online")
        if self._options.watch:
            raise OnlineError("a match cannot be played under --watch")
        self.leave()
        terms = self._own_terms(self._options.level) if hosting else None
        online = self.current = Online(game, self._options, address, code, terms)
        if hosting:
            joins = (f"--join {each}" for each in online.addresses)
            shown = f"--code {online.lobby.code}" if code is None else "and your --code"
            say(f"waiting for players, who add: {' or '.join(joins)} {shown}")
        with_menus = not self._options.headless
        play = game.online(host) if game.online and with_menus else lambda _: host.start(None).loop
        return waiting_screen(host, online, play, scenes)
