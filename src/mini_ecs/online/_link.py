"""Messages between two machines: authentic, in order, and sent again until acknowledged.

They are lines of JSON in one zlib stream, so input that is like the last step's takes few bytes.
Each packet holds all of the stream that is not yet acknowledged, so a lost one costs one frame.
"""

import hmac
import json
import struct
import zlib
from collections.abc import Hashable, Iterator
from typing import Any

from mini_ecs.online._transport import MAX_PACKET

ID_BYTES = 12
MAC_BYTES = 16
MAX_MESSAGE = 65_536  # bytes, of which a game's tuning may need many
MAX_PACKETS_A_SECOND = 1000

# The packet's number; where its bytes start in the stream; how many of the other's have arrived;
# the time; the other's latest time plus its wait here; the sender's step; a number of steps.
_HEADER = struct.Struct("!IIIddIB")
_CHUNK = MAX_PACKET - ID_BYTES - _HEADER.size - MAC_BYTES
_CHUNKS = 4  # packets in one go
_INTERVAL = 1 / 130  # seconds between goes
_SMOOTHING = 0.1


def sign(key: bytes, body: bytes) -> bytes:
    """Return a packet: its body, and the proof that a holder of the key made it."""
    return body + hmac.digest(key, body, "sha256")[:MAC_BYTES]


def is_signed(key: bytes, packet: bytes) -> bool:
    """Whether `sign` made this packet with this key."""
    return hmac.compare_digest(sign(key, packet[:-MAC_BYTES]), packet)


def derive(key: bytes, purpose: bytes) -> bytes:
    """Return a key that is good for one purpose alone."""
    return hmac.digest(key, purpose, "sha256")


class Link:
    """One machine's end of a connection.

    Attributes:
        heard: When the latest new packet arrived.
        round_trip: In seconds, smoothed.
        step: The other machine's step, as of that packet.
        slack: From a joiner, how far it can predict. From the host, the input delay to use.
        closed: Whether this end is only waiting for its last words to arrive.
    """

    def __init__(self, name: bytes, key: bytes, address: Hashable, now: float, *, host: bool):
        self.address = address
        self.heard = now
        self.round_trip = 0.0
        self.step = 0
        self.slack: int | None = None
        self.closed = False
        self._name = name
        keys = derive(key, b"from the host"), derive(key, b"to the host")
        self._our_key, self._their_key = keys if host else keys[::-1]
        self._deflate, self._inflate = zlib.compressobj(), zlib.decompressobj()
        self._lines: list[bytes] = []  # not yet in the stream
        self._unacknowledged = bytearray()
        self._partial = b""  # the start of a line
        self._acknowledged = self._received = 0  # bytes of our stream, and of theirs
        self._our_number = self._their_number = 0
        self._their_time = self._sent_at = float("-inf")
        self._second, self._packets = now, 0

    @property
    def delivered(self) -> bool:
        """Whether all that was posted has arrived."""
        return not (self._lines or self._unacknowledged)

    def post(self, *message: object) -> None:
        """Queue a message of plain data."""
        self._lines.append(json.dumps(message, separators=(",", ":")).encode() + b"\n")

    def packets(self, now: float, step: int, slack: int) -> Iterator[bytes]:
        """Yield what to send now."""
        if now - self._sent_at < _INTERVAL:
            return
        self._sent_at, stream = now, self._unacknowledged
        if self._lines:
            stream += self._deflate.compress(b"".join(self._lines))
            stream += self._deflate.flush(zlib.Z_SYNC_FLUSH)
            self._lines.clear()
        echo = self._their_time + now - self.heard
        for start in range(0, min(len(stream), _CHUNKS * _CHUNK) or 1, _CHUNK):
            self._our_number += 1
            places = self._our_number, self._acknowledged + start, self._received
            header = _HEADER.pack(*places, now, echo, step, slack)
            yield sign(self._our_key, self._name + header + stream[start : start + _CHUNK])

    def is_theirs(self, packet: bytes) -> bool:
        """Whether the other end made this packet."""
        fits = ID_BYTES + _HEADER.size + MAC_BYTES <= len(packet) <= MAX_PACKET
        return fits and is_signed(self._their_key, packet)

    def read(self, packet: bytes, now: float) -> list[Any]:
        """Take in a packet that `is_theirs`, and return the messages that it completes.

        Raises:
            ValueError: The other end breaks the protocol.
        """
        number, start, acknowledged, time, echo, step, slack = _HEADER.unpack_from(packet, ID_BYTES)
        if now - self._second >= 1:
            self._second, self._packets = now, 0
        # Any later packet says all that an earlier one did, and a copy is no sign of life.
        if number <= self._their_number or self._packets >= MAX_PACKETS_A_SECOND:
            return []
        self._packets += 1
        if not 0 <= (arrived := acknowledged - self._acknowledged) <= len(self._unacknowledged):
            raise ValueError("it acknowledged what was never sent")
        del self._unacknowledged[:arrived]
        self._their_number, self._their_time, self._acknowledged = number, time, acknowledged
        self.heard, self.step, self.slack = now, step, slack
        if 0 <= now - echo < 10:
            weight = _SMOOTHING if self.round_trip else 1
            self.round_trip += weight * (now - echo - self.round_trip)
        if start > self._received:
            return []
        new = packet[ID_BYTES + _HEADER.size : -MAC_BYTES][self._received - start :]
        self._received += len(new)
        return [] if self.closed else self._messages(new)

    def _messages(self, data: bytes) -> list[Any]:
        try:
            text = self._partial + self._inflate.decompress(data, 4 * MAX_MESSAGE)
            *lines, self._partial = text.split(b"\n")
            if self._inflate.eof or self._inflate.unconsumed_tail:
                raise ValueError("it sent too much")
            if max(map(len, (*lines, self._partial))) > MAX_MESSAGE:
                raise ValueError("it sent too long a message")
            return [json.loads(line.decode()) for line in lines]
        except (zlib.error, RecursionError):
            raise ValueError("it sent what cannot be read") from None
