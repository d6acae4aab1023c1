"""Values of every kind that a game may hold."""

import array
import datetime
import decimal
import fractions
import functools
import logging
import pathlib
import random
import re
import sys
import threading
import uuid
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from enum import Enum, Flag, IntEnum
from types import SimpleNamespace
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pydantic
import pygame

from mini_ecs import F32, I32, Packed, World
from mini_ecs.collision import Box
from mini_ecs.data import Prefab
from mini_ecs.pygame import Camera, Clip

A = TypeVar("A")
Mood = Enum("Mood", "CALM CROSS")
Sides = Flag("Sides", "LEFT RIGHT TOP")
Level = IntEnum("Level", "LOW HIGH")


@dataclass
class Holder:
    value: object


@dataclass(slots=True)
class Slotted:
    a: object
    a1: object


@dataclass(frozen=True)
class Team:
    number: int


class Plain:
    def __init__(self):
        self.z, self.a = 1, [2]

    def method(self):
        pass


class Wrapper:
    def __init__(self, inner):
        self.inner = inner

    def __deepcopy__(self, memo):
        return self


class Pair(NamedTuple):
    left: object
    right: object


class Model(pydantic.BaseModel, extra="allow"):
    tags: list[str]


class Name(str):
    pass


class Stack(list[A], Generic[A]):
    pass


class Spark(Packed):
    x: F32
    count: I32


def nested(depth, wrap):
    return functools.reduce(lambda inner, _: wrap(inner), range(depth), 0)


def samples():
    row = [1, [2]]
    return {
        "atoms": [None, True, 0, -3, 2**70, 0.1, 3.0, -0.0, 1e300, 1j, "é'", "", b"\xff", range(3)],
        "special floats": [float("nan"), float("inf"), float("-inf")],
        "enums": [Mood.CALM, Sides(0), Sides.LEFT | Sides.TOP, Level.HIGH],
        "subclasses": [Name("a"), Stack[int]([1]), Pair(1, [2])],
        "sequences": [[], (), (1, [2]), deque([1], 3), list(range(40))],
        "sets": [set(), {1, "a", (2, 3)}, frozenset({Team(1), Team(2)})],
        "dicts": [{}, {"b": [1], 2: {}}, OrderedDict(b=1, a=2), defaultdict(list, a=[1])],
        "counter": Counter("hello"),
        "objects": [Slotted(1, [2]), Plain(), SimpleNamespace(b=1, a=Team(2)), Box(1, 2, 3, 4)],
        "missing slot": Slotted.__new__(Slotted),
        "model": Model(tags=["a"], more=[1]),
        "packed": Spark(0.1, 2),
        "shared": [row, row, [row]],
        "shared at every level": nested(12, lambda inner: [inner, inner]),
        "deep": nested(300, Holder),
        "bytes": [bytearray(b"ab"), array.array("d", [1.5]), bytearray(40)],
        "arrays": [np.arange(4.0).reshape(2, 2), np.array([[1], "a"], object)],
        "numpy scalars": [np.float32(0.5), np.float64(2), np.int64(3), np.True_, np.str_("a")],
        "generators": [random.Random(1), np.random.default_rng(1), np.random.RandomState(1)],
        "pygame": [pygame.Vector2(1, 2.5), pygame.Vector3(), pygame.Color(1, 2, 3)],
        "rects": [pygame.Rect(1, 2, 3, 4), pygame.FRect(0.5, 2, 3, 4)],
        "text": [decimal.Decimal("1.50"), fractions.Fraction(1, 3), uuid.UUID(int=1)],
        "dates": [datetime.date(2020, 1, 2), datetime.timedelta(1), pathlib.PurePosixPath("a/b")],
        "code": [print, nested, Plain().method, Plain, functools.partial(print), sys, object()],
        "resources": [logging.getLogger(), re.compile("a"), threading.Event(), threading.Lock()],
        "surfaces": [pygame.Surface((1, 1)), Clip([pygame.Surface((1, 1))], fps=5)],
        "live": [World(), World().query(Team), Camera((10, 10))],
        "prefab": Prefab(Team(1), children=[Prefab(Holder([1]))]),
        "wrapped": Wrapper([1, iter([])]),
    }
