"""Who is in a match. Joiners talk to the host alone, which passes on what the others need.

A joiner knocks with a random name, and the host answers with a random challenge. Both are signed
with the code. The keys of their link come from all three, so its packets are good for no other.
"""

import hashlib
import json
import secrets
import time
from collections import deque
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Self

from mini_ecs._errors import EcsError
from mini_ecs.online._link import ID_BYTES, MAC_BYTES, MAX_MESSAGE, Link, derive, is_signed, sign
from mini_ecs.online._transport import Transport

MAX_PLAYERS = 4
PATIENCE = 5.0  # seconds
_ANSWER_SECONDS = 8.0
_KNOCK_SECONDS = 0.1
_LAST_WORDS_SECONDS = 60.0  # so that a player who was away learns why the match has gone on
_MAX_READS = 256  # in one update, so that a flood cannot hold up a frame
_MAX_MESSAGES = 1000  # that wait for the match to read them
_MAX_GUESTS = 32
_PROTOCOL = 1
_LETTERS = "ACDEFHJKMNPRTUVWXY34679"  # none that looks like another


class OnlineError(EcsError):
    """A match could not begin, or cannot go on. The message is fit for a player to read."""


class Lobby:
    """Gathers the players of one match, by `host` or `join`. Call `update` until it is `ready`.

    Attributes:
        code: What a joiner must know.
        player: This machine's number. The host's is 1, and a joiner's is 0 until it is ready.
        players: How many play. A joiner learns it when it is ready.
        terms: The host's plain data for building the run, such as the seed.
        clock: Returns the time in seconds.
    """

    def __init__(
        self, transport: Transport, code: str, game: str, version: str, clock: Callable[[], float]
    ) -> None:
        plain = "".join(code.casefold().replace("-", " ").split())
        if not plain:
            raise ValueError("Lobby: the code is empty. Give one, or let the host make one.")
        self.code = code
        self.player = self.players = 0
        self.terms: Mapping[str, Any] = {}
        self.clock = clock
        self._transport = transport
        self._edition = [game, version, _PROTOCOL]
        # Slow on purpose, as someone who has seen a packet can try codes against it.
        key = hashlib.pbkdf2_hmac("sha256", plain.encode(errors="replace"), b"mini_ecs", 20_000)
        self._knock_key, self._answer_key, self._link_key = (
            derive(key, purpose) for purpose in (b"knock", b"answer", b"link")
        )
        self._name = secrets.token_bytes(ID_BYTES)  # a joiner's
        self._address: Hashable = None  # its host's
        self._began, self._knocked = clock(), float("-inf")
        self._challenges: dict[bytes, tuple[Hashable, bytes]] = {}
        self._links: dict[bytes, Link] = {}
        self._guests: list[Link] = []  # those that wait for the match to fill
        self._seats: dict[int, Link] = {}
        self._inbox: deque[tuple[int, Any]] = deque()  # for the match, by sender
        self._ready = self._closed = False

    @classmethod
    def host(
        cls,
        transport: Transport,
        players: int,
        *,
        game: str,
        version: str = "",
        code: str | None = None,
        terms: Mapping[str, Any] | None = None,
        clock: Callable[[], float] = time.perf_counter,
    ) -> Self:
        """Wait for others to join.

        Args:
            transport: Such as `Udp.listen(port)`. The lobby closes it.
            players: From 2 to 4, the host included.
            game: Its name. A joiner with another, or another `version`, is refused.
            version: Change it whenever the rules change.
            code: By default, a random one. Letter case, spaces and hyphens do not count.
            terms: What every machine needs to build the same run, as JSON can hold it.
            clock: Returns the time in seconds.
        """
        if players not in range(2, MAX_PLAYERS + 1):
            raise ValueError(f"Lobby.host: players must be 2 to {MAX_PLAYERS}, not {players!r}.")
        if len(text := json.dumps(dict(terms or {}))) > MAX_MESSAGE - 100:
            raise ValueError(f"Lobby.host: the terms are over {MAX_MESSAGE:,} bytes. Send less.")
        if code is None:
            code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
        lobby = cls(transport, code, game, version, clock)
        lobby.player, lobby.players, lobby.terms = 1, players, json.loads(text)
        return lobby

    @classmethod
    def join(
        cls,
        transport: Transport,
        code: str,
        *,
        game: str,
        version: str = "",
        address: Hashable = None,
        clock: Callable[[], float] = time.perf_counter,
    ) -> Self:
        """Ask a host for a place. `address` is the host's, for a transport that needs one."""
        lobby = cls(transport, code, game, version, clock)
        lobby._address = address
        return lobby

    @property
    def ready(self) -> bool:
        """Whether everyone is here, so that the run can be built from `terms`."""
        return self._ready

    @property
    def present(self) -> int:
        """How many players the host has, with itself. For a joiner, 1 once the host answers."""
        return len(self._guests) + 1 if self.player == 1 else len(self._seats)

    def update(self) -> None:
        """Send and receive. It does not block.

        Raises:
            OnlineError: For a joiner, if the host does not answer, refuses it, or goes away.
        """
        self._receive()
        self._send()
        if not self._ready:
            (self._wait_for_guests if self.player == 1 else self._wait_for_host)(self.clock())

    def close(self, seconds: float = 2.0) -> None:
        """Leave, and wait up to so many seconds for the others to have all that they need."""
        if self._closed:
            return
        self._closed = True
        leaving = list(self._links.values())
        for link in leaving:
            link.post("left", self.player)
        for _ in range(1 + int(seconds / 0.005)):
            self._inbox.clear()
            self._receive()
            self._send()
            gone = self.clock() - 1
            if all(link.delivered or link.heard < gone for link in leaving) or not seconds:
                break
            time.sleep(0.005)
        self._transport.close()

    # ---- before the match

    def _wait_for_guests(self, now: float) -> None:
        for link in self._links.values():
            if now - link.heard > PATIENCE and not link.closed:
                self._dismiss(link, "it was silent for too long")
        if len(self._guests) >= self.players - 1:
            self._ready, self._seats = True, dict(enumerate(self._guests[: self.players - 1], 2))
            for number, link in self._seats.items():
                link.post("start", number, self.players, self.terms)
            for link in self._links.values():
                if not (link.closed or link in self._seats.values()):
                    self._dismiss(link, "the match is full")

    def _wait_for_host(self, now: float) -> None:
        if not self._seats:
            if now - self._began > _ANSWER_SECONDS:
                raise OnlineError(
                    "the host did not answer. The address or the code may be wrong, the match may "
                    "be full or not yet hosted, or a firewall or a router may block its UDP port."
                )
            if now - self._knocked >= _KNOCK_SECONDS:
                self._knocked = now
                self._transport.send(sign(self._knock_key, self._name), self._address)
            return
        while self._inbox and not self._ready:
            match self._inbox.popleft()[1]:
                case ["start", int(player), int(players), dict(terms)] if (
                    1 < player <= players <= MAX_PLAYERS
                ):
                    self.player, self.players, self.terms = player, players, terms
                    self._ready = True
                case ["refused", str(reason)]:
                    raise OnlineError(f"the host refused this player: {printable(reason)}")
                case _:
                    raise OnlineError("the host has left")
        if now - self._seats[1].heard > PATIENCE:
            raise OnlineError("the host has gone silent")

    def _greet(self, link: Link, message: object) -> None:
        """Act on a message from a joiner that has no seat."""
        if link in self._guests or self._ready:
            self._dismiss(link, "it has left")
        elif message == ["hello", *self._edition]:
            self._guests.append(link)
        else:
            theirs = message[1:] if isinstance(message, list) and len(message) == 4 else "???"
            ours = _edition(*self._edition)
            self._dismiss(link, f"it plays {ours}, and this is {_edition(*theirs)}")

    def _dismiss(self, link: Link, reason: str) -> None:
        link.post("refused", reason)
        link.closed = True
        if link in self._guests:
            self._guests.remove(link)

    # ---- packets

    def _receive(self) -> None:
        now = self.clock()
        for _ in range(_MAX_READS):
            if (arrived := self._transport.receive()) is None:
                break
            packet, address = arrived
            link = self._links.get(packet[:ID_BYTES])
            if link is None and not (self._ready or self._closed):
                link = (self._meet if self.player == 1 else self._be_met)(packet, address, now)
            if link is not None and link.address == address and link.is_theirs(packet):
                self._read(link, packet, now)

    def _read(self, link: Link, packet: bytes, now: float) -> None:
        if len(self._inbox) >= _MAX_MESSAGES:  # It will be sent again.
            return
        try:
            messages = link.read(packet, now)
        except ValueError:
            messages = [None]  # which no one accepts
        seat = next((number for number, each in self._seats.items() if each is link), None)
        for message in messages:
            if seat is not None:
                self._inbox.append((seat, message))
            elif not link.closed:
                self._greet(link, message)

    def _meet(self, packet: bytes, address: Hashable, now: float) -> Link | None:
        """As the host, answer a knock, or return the link that a joiner's next packet opens."""
        name = packet[:ID_BYTES]
        if len(packet) == ID_BYTES + MAC_BYTES and is_signed(self._knock_key, packet):
            first, challenge = self._challenges.setdefault(name, (address, secrets.token_bytes(16)))
            if address == first:
                self._transport.send(sign(self._answer_key, name + challenge), address)
            if len(self._challenges) > _MAX_GUESTS:
                del self._challenges[next(iter(self._challenges))]
        elif name in self._challenges and len(self._links) < _MAX_GUESTS:
            first, challenge = self._challenges[name]
            link = Link(name, derive(self._link_key, name + challenge), first, now, host=True)
            if link.is_theirs(packet):
                del self._challenges[name]
                return self._links.setdefault(name, link)
        return None

    def _be_met(self, packet: bytes, address: Hashable, now: float) -> None:
        """As a joiner, open the link if this is the host's answer."""
        if packet.startswith(self._name) and is_signed(self._answer_key, packet):
            key = derive(self._link_key, packet[:-MAC_BYTES])
            link = Link(self._name, key, address, now, host=False)
            link.post("hello", *self._edition)
            self._links[self._name] = self._seats[1] = link

    def _send(self, step: int = 0, slack: int = 0) -> None:
        now = self.clock()
        for name, link in list(self._links.items()):
            if link.closed and (link.delivered or now - link.heard > _LAST_WORDS_SECONDS):
                del self._links[name]
            for packet in link.packets(now, step, slack):
                self._transport.send(packet, link.address)


def printable(text: object) -> str:
    """Return another machine's words, made safe to show."""
    return "".join(filter(str.isprintable, str(text)[:300]))


def _edition(game: object, version: object, protocol: object) -> str:
    other = "" if protocol == _PROTOCOL else " on another release of mini_ecs"
    return printable(f"{game} {f'version {version}' if version else 'with no version'}{other}")
