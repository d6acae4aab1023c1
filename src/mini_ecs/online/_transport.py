"""What carries packets: UDP, or anything else that may lose, repeat and reorder them."""

import heapq
import random
import socket
import sys
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from itertools import count
from typing import Any, Protocol, Self

MAX_PACKET = 1200  # bytes; no path of the internet splits a packet of this size
_RECEIVE_BUFFER = 1 << 21
_MAX_LANES = 8


class Transport(Protocol):
    """Carries packets of up to 1,200 bytes. It may lose, repeat or reorder them, but not block."""

    def send(self, packet: bytes, address: Hashable, /) -> None:
        """Send a packet, or drop it."""

    def receive(self) -> tuple[bytes, Hashable] | None:
        """Return a packet that has arrived and its sender's address, or None."""

    def close(self) -> None:
        """Let go of the connection."""


class Udp:
    """A UDP socket, from `listen` or `connect`."""

    def __init__(self, host: str, port: int, *, listen: bool) -> None:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._listening = listen
        self._lanes: dict[Hashable, socket.socket | None] = {}  # the latest used is last
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        try:
            self._socket.setblocking(False)
            with suppress(OSError):
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER)
            (self._socket.bind if listen else self._socket.connect)(address)
        except OSError:
            self._socket.close()
            raise

    @classmethod
    def listen(cls, port: int, host: str = "0.0.0.0") -> Self:
        """Open a host's socket, or raise `OSError`. By default it is on every IPv4 network."""
        return cls(host, port, listen=True)

    @classmethod
    def connect(cls, host: str, port: int) -> Self:
        """Open a joiner's socket, which hears only that host, or raise `OSError`."""
        return cls(host, port, listen=False)

    @property
    def addresses(self) -> list[str]:
        """Each `ADDRESS:PORT` at which this socket can be reached."""
        host, port, *_ = self._socket.getsockname()
        hosts = _own_addresses() if host == "0.0.0.0" else [host]
        return [f"[{each}]:{port}" if ":" in each else f"{each}:{port}" for each in hosts]

    def send(self, packet: bytes, address: Any, /) -> None:
        """Send a packet. A joiner's all go to its host."""
        with suppress(OSError):  # a full buffer, or no route just now
            if self._listening:
                self._keep_lane(address)
                self._socket.sendto(packet, address)
            else:
                self._socket.send(packet)

    def receive(self) -> tuple[bytes, Hashable] | None:
        """Return a packet that has arrived and its sender's address, or None."""
        for each in filter(None, (*self._lanes.values(), self._socket)):
            try:
                return each.recvfrom(MAX_PACKET + 1)
            except BlockingIOError:
                continue
            except OSError:  # News of a packet that was refused, or was too long. More may follow.
                return b"", None
        return None

    def close(self) -> None:
        """Close the socket."""
        for each in filter(None, (*self._lanes.values(), self._socket)):
            each.close()

    def _keep_lane(self, address: Any) -> None:
        """Give whoever we answer a socket of their own, whose queue a stranger cannot fill."""
        lanes = self._lanes
        lanes[address] = lanes.pop(address) if address in lanes else self._new_lane(address)
        if len(lanes) > _MAX_LANES and (oldest := lanes.pop(next(iter(lanes)))):
            oldest.close()

    def _new_lane(self, address: Any) -> socket.socket | None:
        if sys.platform != "linux":  # Elsewhere, two sockets of one port do not share it this way.
            return None
        lane = socket.socket(self._socket.family, socket.SOCK_DGRAM)
        try:
            lane.setblocking(False)
            for each in (lane, self._socket):
                each.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            lane.bind(self._socket.getsockname())
            lane.connect(address)
        except OSError:
            lane.close()
            return None
        finally:  # so that no other program can bind the port
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
        return lane


def _own_addresses() -> list[str]:
    """Ask the system for this machine's IPv4 addresses. Nothing is sent."""
    found = []
    if sys.platform == "win32":
        with suppress(OSError):
            found = socket.gethostbyname_ex(socket.gethostname())[2]
    else:
        import fcntl

        get_address = 0x8915 if sys.platform == "linux" else 0xC0206921  # SIOCGIFADDR
        with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            for _, name in socket.if_nameindex():
                with suppress(OSError):  # It has no such address.
                    answer = fcntl.ioctl(probe, get_address, name.encode().ljust(256, b"\0"))
                    found.append(socket.inet_ntoa(answer[20:24]))
    return [each for each in found if not each.startswith("127.")] or ["127.0.0.1"]


class Lag:
    """Makes a transport worse, so as to try a poor connection on one machine.

    Args:
        transport: The real one.
        round_trip: The seconds to add, half in each direction.
        loss: The share of packets to drop, in each direction.
        seed: Decides which are dropped.
        clock: Returns the time in seconds.
    """

    def __init__(
        self,
        transport: Transport,
        round_trip: float,
        loss: float = 0.0,
        *,
        seed: int = 0,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        if not (round_trip >= 0 and 0 <= loss < 1):
            raise ValueError("Lag: round_trip must be 0 or more, and loss from 0 to below 1.")
        self._transport = transport
        self._delay = round_trip / 2
        self._loss = loss
        self._dice = random.Random(seed)
        self._clock = clock
        self._order = count()
        self._going: list[tuple[float, int, bytes, Hashable]] = []
        self._coming: list[tuple[float, int, bytes, Hashable]] = []

    def send(self, packet: bytes, address: Hashable, /) -> None:
        """Send a packet later, or drop it."""
        self._hold(self._going, packet, address)

    def receive(self) -> tuple[bytes, Hashable] | None:
        """Return a packet that has waited long enough, or None."""
        while self._going and self._going[0][0] <= self._clock():
            self._transport.send(*heapq.heappop(self._going)[2:])
        arrived = self._transport.receive()
        if arrived:
            self._hold(self._coming, *arrived)
        if self._coming and self._coming[0][0] <= self._clock():
            return heapq.heappop(self._coming)[2:]
        return (b"", None) if arrived else None  # An empty packet says that there may be more.

    def close(self) -> None:
        """Close the real transport."""
        self._transport.close()

    def _hold(
        self, queue: list[tuple[float, int, bytes, Hashable]], packet: bytes, address: Hashable
    ) -> None:
        if self._dice.random() >= self._loss:
            heapq.heappush(queue, (self._clock() + self._delay, next(self._order), packet, address))
