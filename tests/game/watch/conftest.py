import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pygame
import pytest

from mini_ecs._paths import located
from mini_ecs.game import _runner
from mini_ecs.game._internal import Options, find_game
from mini_ecs.game.watch import _file_watcher
from mini_ecs.game.watch._dev_runner import DevRunner
from mini_ecs.pygame import _panel
from mini_ecs.pygame._internal import inspector_of

HOPPER = """
import random
from dataclasses import dataclass, field
from enum import Enum, auto

import pygame

from mini_ecs import *
from mini_ecs.collision import Box
from mini_ecs.data import Config, SaveFormat, Window
from mini_ecs.game import Game, Session, Status
from mini_ecs.pygame import Assets, Sprite

SPEED = 1


class Action(Enum):
    RIGHT = auto()
    BACK = auto()


class Mood(Enum):
    CALM = auto()
    KEEN = auto()


@dataclass(frozen=True)
class Tuning:
    boost: int = 0


@dataclass(slots=True)
class Hero(Unique):
    mood: Mood = Mood.CALM
    steps: int = 0


@dataclass
class Counter:
    dice: random.Random
    by: int = 1
    total: int = 0
    roll: int = 0

    def update(self, ctx):
        self.total += self.by
        self.roll = self.dice.randrange(1000)


def walk(ctx):
    for hero, box in ctx.world.query(Hero, Box):
        if ctx.input.held(Action.RIGHT):
            box.x += SPEED + ctx.data(Tuning).boost
            hero.mood = Mood.KEEN
            hero.steps += 1


def draw(ctx):
    pass

# definitions


def start(launch):
    world = World()
    # before the hero
    hero = world.spawn(Hero(), Box(0, 0, 10, 10))
    loop = launch.config.loop(world)
    Systems[Fixed].set_data(launch.config.tuning)
    counter = Counter(random.Random(launch.seed))
    Systems[Fixed].add_update(walk, counter)
    Systems[Late].add_update(draw)
    # setup
    return Session(loop, lambda: Status("playing", counter.total))


GAME = Game(
    name="hopper",
    config=Config(
        window=Window(size=(300, 200), scale=2),
        bindings={Action.RIGHT: "right", Action.BACK: "r"},
        tuning=Tuning(),
    ),
    start=start,
    # options
)
"""


class Bench:
    """A one-file game in the current folder, played frame by frame in a window that nobody sees."""

    def __init__(self, stack, monkeypatch):
        self._stack, self.rows, self.file = stack, {}, Path("hopper.py")
        self.file.write_text(HOPPER)
        draw_row = _panel._draw_row

        def spy(surface, line, row, font):
            self.rows[row.text.strip()] = row.value, line.center
            draw_row(surface, line, row, font)

        monkeypatch.setattr(_panel, "_draw_row", spy)

    def write(self, *pairs):
        """Replace text in the game. A `# comment` is a place to add to, and so stays."""
        text = self.file.read_text()
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            indent = "" if old == "# definitions" else "    "
            text = text.replace(old, f"{new}\n{indent}{old}" if old.startswith("#") else new, 1)
        self.file.write_text(text)

    def open(self, *, game="hopper:GAME", watch=True, **options):
        options = Options(watch=watch, **options)
        self.runner = _runner.GameRunner(find_game(game), options)
        self.dev_runner = DevRunner(self.runner) if watch else None
        self._stack.enter_context(self.runner)
        return self

    def close(self):
        self._stack.close()

    def frames(self, count=1):
        for _ in range(count):
            if self.dev_runner is None and self.runner.inspecting:
                self.dev_runner = DevRunner(self.runner)
            self.rows.clear()
            (self.dev_runner or self.runner).frame(1 / 60)
            while self.dev_runner and self.controls and self.controls.busy:
                self.dev_runner.frame(0)

    def key(self, key, frames=1, mod=0):
        """Hold a key for some frames. The next frame sees it let go."""
        pygame.event.post(
            pygame.Event(pygame.KEYDOWN, key=key, mod=mod, scancode=SCANCODES.get(key, 0))
        )
        self.frames(frames)
        pygame.event.post(
            pygame.Event(pygame.KEYUP, key=key, mod=mod, scancode=SCANCODES.get(key, 0))
        )

    def mouse(self, kind, point, button=1):
        pygame.event.post(pygame.Event(kind, pos=point, button=button, rel=(0, 0)))
        self.frames(0 if kind == pygame.MOUSEMOTION else 1)

    def click(self, text):
        self.mouse(pygame.MOUSEBUTTONDOWN, self.rows[text][1])
        self.frames(2)

    def save(self, *pairs):
        """Edit the game, and wait until that is noticed. No time passes in the game."""
        self.write(*pairs)
        self.wait_for_reload()

    def wait_for_reload(self):
        reload, calls, deadline = self.dev_runner.reload, [], time.monotonic() + 10
        self.dev_runner.reload = lambda files: calls.append(reload(files))
        while not calls or (self.controls and self.controls.busy):
            assert time.monotonic() < deadline
            time.sleep(0.01)
            self.dev_runner.frame(0)
        del self.dev_runner.reload

    def seek(self, position):
        self.controls.seek(position)
        self.frames()

    def part(self, name):
        """The first component of the class that the running code has under this name."""
        return next(iter(self.loop.world.query(getattr(self.module, name))))

    module = property(lambda self: sys.modules["hopper"])
    loop = property(lambda self: self.runner.director.run.session.loop)
    score = property(lambda self: self.runner.director.run.session.status().score)
    x = property(lambda self: self.loop.world.get(self.hero, self.module.Box).x)
    hero = property(lambda self: self.loop.world.unique_entity(self.module.Hero))
    controls = property(lambda self: self.dev_runner.controls)
    timeline = property(lambda self: self.controls.timeline)
    inspector = property(lambda self: inspector_of(self.runner.app))


SCANCODES = {pygame.K_RIGHT: pygame.KSCAN_RIGHT, pygame.K_r: pygame.KSCAN_R}


@pytest.fixture
def bench(tmp_path, monkeypatch):
    (tmp_path / "game").mkdir()
    monkeypatch.chdir(tmp_path / "game")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(_runner, "has_display", lambda: True)
    located.clear()  # or the files of every earlier test would be watched
    monkeypatch.setattr(_file_watcher, "_RESCAN_SECONDS", 0.2)
    pygame.quit()  # A key that an earlier test left in the queue would reach the game.
    with ExitStack() as stack:
        yield Bench(stack, monkeypatch)
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", "")).startswith(str(tmp_path)):
            del sys.modules[name]
