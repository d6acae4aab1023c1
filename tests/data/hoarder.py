"""A tiny game with the values that checksums of 0.1.0 read otherwise than today's do.

`fixtures/replay_v1_values.json` holds 65 steps of it.
"""

import array
import itertools
import queue
import random
from collections import ChainMap, UserDict, UserList
from dataclasses import dataclass
from decimal import Decimal
from types import MappingProxyType

import numpy as np
import pygame

from mini_ecs import Fixed, Systems, World
from mini_ecs.collision import Box
from mini_ecs.data import Config
from mini_ecs.pygame import Camera, Sprite

CONFIG = Config()


class Labelled(list):
    label = ""


class Arrow(pygame.Vector2):
    pass


class Link:
    pass


@dataclass
class Glow(Sprite):
    strength: float = 2.0


@dataclass
class Hoard:
    things: dict
    total: int = 0


def gather(ctx):
    for hoard in ctx.world.query(Hoard):
        hoard.total += next(hoard.things["counter"])
        hoard.things["bag"][ctx.tick] = hoard.things["dice"].random()


def build():
    labelled, arrow, first, second = Labelled([1, 2]), Arrow(3, 4), Link(), Link()
    labelled.label = arrow.label = "kept"
    first.next, second.next = second, [first, second]
    things = {
        "bag": UserDict(),
        "counter": itertools.count(),
        "dice": random.Random(1),
        "unread": [UserList([1]), ChainMap({1: 2}), MappingProxyType({1: 2}), queue.Queue()],
        "also unread": [pygame.Mask((3, 3), fill=True), np.random.PCG64(1), Camera((4, 4))],
        "subclasses": [labelled, arrow],
        "cycle": first,
        "flat": [np.arange(3.0), np.array([None, {1}]), array.array("b", [1]), pygame.Color("red")],
        "others": [np.random.default_rng(1), Decimal("1.5"), -0.0, frozenset({(1, "a")})],
    }
    world = World()
    world.spawn(Hoard(things), Box(1, 2, 3, 4), Glow(pygame.Surface((2, 2))))
    loop = CONFIG.loop(world)
    Systems[Fixed].add_update(gather)
    return loop
