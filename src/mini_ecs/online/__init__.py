"""Online play with rollback, for any loop that repeats. It needs no pygame."""

from mini_ecs.online._inputs import InputCodec, PlayerLeft
from mini_ecs.online._lobby import Lobby, OnlineError
from mini_ecs.online._match import Match, MismatchError
from mini_ecs.online._transport import Lag, Transport, Udp

__all__ = [
    "InputCodec",
    "Lag",
    "Lobby",
    "Match",
    "MismatchError",
    "OnlineError",
    "PlayerLeft",
    "Transport",
    "Udp",
]
