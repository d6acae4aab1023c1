from dataclasses import dataclass

from mini_ecs.loop._internal import parts


@dataclass(slots=True)
class Body:
    y: int = 0
    mass: int = 0


@dataclass(slots=True)
class Ship(Body):
    shield: int = 0
    ammo: int = 0


def test_slots_are_listed_as_declared():
    assert list(parts(Ship())) == [".y", ".mass", ".shield", ".ammo"]
