"""A network in memory with a clock of its own, and a small game to play over it."""

import heapq
import random
from dataclasses import dataclass, field
from enum import Enum
from itertools import count

from mini_ecs import Fixed, Late, Loop, Phase, Scope, Systems, Unique, World, on_event
from mini_ecs.online import Lobby, Match, OnlineError, PlayerLeft

Action = Enum("Action", "LEFT RIGHT FIRE")
CODE = "open sesame"


class Network:
    """Delays, loses, repeats and reorders packets. `cut` holds the addresses that are unplugged."""

    def __init__(self, seed=0, delay=0.05, jitter=0.0, loss=0.0, repeats=0.0):
        self.time, self.dice, self.order = 0.0, random.Random(seed), count()
        self.delay, self.jitter, self.loss, self.repeats = delay, jitter, loss, repeats
        self.boxes, self.cut, self.log = {}, set(), []

    def clock(self):
        return self.time

    def carry(self, packet, source, target):
        assert len(packet) <= 1200
        self.log.append((packet, source, target))
        for _ in range(1 + (self.dice.random() < self.repeats)):
            if self.dice.random() >= self.loss and not {source, target} & self.cut:
                due = self.time + self.delay + self.dice.uniform(0, self.jitter)
                box = self.boxes.setdefault(target, [])
                heapq.heappush(box, (due, next(self.order), packet, source))

    def host(self, players=2, **options):
        options = {"game": "test", "code": CODE, "clock": self.clock} | options
        return Lobby.host(Socket(self, "host"), players, **options)

    def join(self, address, code=CODE, **options):
        options = {"game": "test", "address": "host", "clock": self.clock} | options
        return Lobby.join(Socket(self, address), code, **options)

    def wait(self, seconds, *lobbies, until=bool):
        for _ in range(round(seconds * 60)):
            self.time += 1 / 60
            for lobby in lobbies:
                lobby.update()
            if until():
                return


@dataclass
class Socket:
    network: Network
    address: str

    def send(self, packet, address):
        self.network.carry(packet, self.address, address)

    def receive(self):
        box = self.network.boxes.get(self.address)
        return heapq.heappop(box)[2:] if box and box[0][0] <= self.network.time else None

    def close(self):
        pass


@dataclass
class Say:
    words: str


@dataclass
class Shot:
    player: int
    x: float


@dataclass
class Arena(Unique):
    dice: random.Random = field(default_factory=lambda: random.Random(1))
    places: list[float] = field(default_factory=lambda: [0.0] * 4)
    log: list[tuple[int, int, str]] = field(default_factory=list)


class Slow(Fixed): ...


def rules(ctx):
    arena = ctx.world.unique(Arena)
    for player in (1, 2, 3, 4):
        own = ctx.input.player(player)
        arena.places[player - 1] += own.axis(Action.LEFT, Action.RIGHT) * arena.dice.random()
        if own.pressed(Action.FIRE):
            arena.log.append((ctx.tick, player, "fire"))
            ctx.world.emit(Shot(player, arena.places[player - 1]))


def note(ctx, event):
    what = ("left", event.player) if isinstance(event, PlayerLeft) else None
    words, player = what or (event.words, ctx.input.sender(event))
    ctx.world.unique(Arena).log.append((ctx.tick, player, words))


def count_releases(ctx):
    if ctx.input.player(2).released(Action.LEFT):
        ctx.world.unique(Arena).log.append((ctx.tick, 2, "released"))


def game(more=lambda loop: None, slow_hz=25):
    with Scope():
        loop = Loop(World(), [Phase(Fixed, hz=60), Phase(Slow, hz=slow_hz), Phase(Late)])
        loop.world.set_unique(Arena())
        Systems[Fixed].add_update(rules, on_event(Say | PlayerLeft, note))
        Systems[Slow].add_update(count_releases)
        more(loop)
    loop.start()
    return loop


class Party:
    """Machines in one match, by player. One that raises `OnlineError` moves to `errors`."""

    def __init__(self, network, players=2, build=game, actions=Action):
        self.network = network
        lobbies = [network.host(players)]
        for number in range(2, players + 1):  # one at a time, so that an address gives the number
            lobbies.append(network.join(number))
            network.wait(4, *lobbies, until=lambda: lobbies[0].present == len(lobbies))
        network.wait(4, *lobbies, until=lambda: all(each.ready for each in lobbies))
        self.lobbies = {each.player: each for each in lobbies}
        self.loops = {player: build() for player in self.lobbies}
        self.matches = {n: Match(self.lobbies[n], loop, actions) for n, loop in self.loops.items()}
        self.errors, self.away = {}, set()

    def play(self, seconds, each_frame=lambda player, loop: None, fps=60):
        for _ in range(round(seconds * fps)):
            self.network.time += 1 / fps
            for player, loop in self.loops.items():
                if player not in self.away and player not in self.errors:
                    each_frame(player, loop)
                    try:
                        loop.advance(1 / fps)
                    except OnlineError as error:
                        self.errors[player] = error
                        self.network.time += 0.01
                        self.matches[player].close(0)

    def log(self, player):
        return self.loops[player].world.unique(Arena).log


def mash(seed, chance=0.1):
    """Return a player who presses, releases and says things at random."""
    dice = random.Random(seed)

    def act(player, loop):
        if dice.random() < chance:
            loop.input.press(dice.choice(list(Action)), dice.choice([0, 0, 0.5, 1]))
        if dice.random() < chance / 5:
            loop.send(Say(f"I am {player}"))

    return act
