"""A game with all that a save of 0.2.0 could hold. Its fixtures are of its 24th step.

Those files name these classes and fields, so only add to them.
"""

import random
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from mini_ecs import Entity, Fixed, Loop, Reader, Systems, Visual, World, on_event, reactive
from mini_ecs.data import SaveFormat
from mini_ecs.motion import Lifetime, Position, Tween, run_tweens
from mini_ecs.pygame import Animation, Assets, Clip, Sprite

FIXTURES = Path(__file__).parents[1] / "fixtures"
ASSETS = Assets(FIXTURES)


class Key(Enum):
    HAGGLE = auto()


@dataclass
class Ware:
    price: float = 1.5


@dataclass
class Gem(Ware):
    carats: int = 2


@dataclass
class Shut:
    pass


@dataclass
class Serving:
    customer: Entity


@dataclass
class Stall:
    wares: list[Ware]
    state: Shut | Serving = field(default_factory=Shut)


@dataclass
class Purse:
    coins: int = 0


@dataclass
class Customer:
    purse: Purse
    wants: Ware


@dataclass
class Shadow(Visual):
    pass


@dataclass(frozen=True)
class Sold:
    ware: Ware


@dataclass(frozen=True)
class Closing:
    hour: int


class Abacus:
    def __init__(self, beads: int = 0):
        self.beads = beads


@dataclass
class Ledger:
    takings: Purse = field(default_factory=Purse)
    lines: list[str] = field(default_factory=list)


@dataclass
class Trader:
    ledger: Ledger
    markup: int = 2
    dice: random.Random = field(default_factory=lambda: random.Random(5))
    recent: deque[int] = field(default_factory=lambda: deque(maxlen=3))
    sales: Counter[str] = field(default_factory=Counter)
    visits: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    abacus: Abacus = field(default_factory=Abacus)
    favourite: Customer | None = None
    mode: Any = None

    def update(self, ctx):
        stall = ctx.world.query(Stall).single()
        ware = self.dice.choice(stall.wares)
        self.favourite = Customer(self.ledger.takings, ware)
        customer = ctx.world.spawn(self.favourite, Lifetime(0.21), owner=1)
        stall.state = Serving(customer)
        self.recent.append(ctx.tick)
        self.sales[type(ware).__name__] += 1
        self.visits[customer % 2].append(customer)
        self.abacus.beads += self.markup + 10 * ctx.input.pressed(Key.HAGGLE)
        self.last_customer = customer
        self.mode = self.busy
        ctx.world.emit(Sold(ware))
        ctx.emit_after(0.15, Closing(ctx.tick), owner=customer)

    def busy(self):
        pass


@dataclass
class Clerk:
    ledger: Ledger
    closings: Reader[Closing]
    hours: list[int] = field(default_factory=list)

    def update(self, ctx):
        self.hours = [*self.hours, *(closing.hour for closing in self.closings)]

    def book(self, ctx, sold):
        self.ledger.takings.coins += 1
        self.ledger.lines.append(type(sold.ware).__name__)

    def farewell(self, ctx, changes):
        self.ledger.lines += [f"left with {gone.wants.price}" for gone in changes.exited]
        self.ledger.lines += ["came"] * len(changes.entered)


def sweep(ctx):
    ctx.world.query(Stall).single().wares.clear()


SAVES = SaveFormat({"stall": Stall, "customer": Customer, "gem": Gem, "position": Position})


class Market:
    """The game, not yet started."""

    def __init__(self):
        world, ledger = World(), Ledger()
        self.loop = Loop(world)
        self.trader, self.clerk = Trader(ledger), Clerk(ledger, world.reader(Closing))
        world.decorate(Position, Shadow, lambda position: Shadow())
        world.spawn(Stall([Ware(), Gem(9.5)]), Position(0.0, 0.0), Sprite(ASSETS.image("coin.png")))
        add = Systems[Fixed].add_update
        add(on_event(Sold, self.clerk.book), reactive(world.query(Customer), self.clerk.farewell))
        add(self.clerk, every=1)
        add(self.trader, every=0.1)
        add(run_tweens)
        self.sweeping = add(sweep, every=0.5)

    def open(self):
        """Do what happens once, in the run that is saved."""
        world, frames = self.loop.world, ASSETS.frames("coin.png", (2, 2))
        self.sweeping.enabled = False
        Tween.by(Position, lambda p: p.x, 60, seconds=1).start(world, 1)
        Tween.to(Sprite, lambda s: s.opacity, 0, seconds=1).start(world, 1)
        world.remove(1, Shadow)
        sign = Sprite(frames[1], layer=3, flip_x=True, tint=(1, 2, 3))
        world.spawn(Position(5.0, 6.0), sign, Animation(Clip(frames, fps=4), time=0.3))

    def run(self, steps):
        for _ in range(steps):
            if self.loop.ticks % 12 == 0:
                self.loop.input.press(Key.HAGGLE)
                self.loop.input.release(Key.HAGGLE)
            self.loop.step()
