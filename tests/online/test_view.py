"""Steps that run again show nothing twice, and undo nothing that frame phases did to the view."""

import wave
from dataclasses import dataclass, field
from itertools import count

import pygame
import pytest

from mini_ecs import F64, Entity, Fixed, Late, Packed, Systems, Visual, on_event, reactive
from mini_ecs.pygame import Assets, Audio
from tests.online.network import Action, Network, Party, Shot, game


@dataclass
class Bullet:
    hits: int = 0


class Spark: ...


@dataclass
class Look(Visual):
    frames: int = 0
    trail: list[int] = field(default_factory=list)
    hurt: bool = False


class Glow(Packed, Visual):
    frames: F64


def shoot(more):
    """Have each player fire three times at 200 ms, and return the party."""

    def fire(player, loop):
        loop.input.press(Action.FIRE, float(loop.ticks // 5 in (4, 8, 12)))
        loop.input.press(Action.RIGHT, float(loop.ticks % 7 < 3))  # so that guesses are wrong

    party = Party(Network(delay=0.1), build=lambda: game(more))
    party.play(2, fire)
    assert not party.errors
    assert party.matches[1].depth > 4
    return party


def test_frame_phases_hear_each_event_once_even_if_only_a_correction_emits_it():
    heard = {}

    def listen(loop):
        read, slowly, told = heard[loop] = [], [], []

        class Subscriber:
            def init(self, ctx):
                ctx.world.subscribe(Shot, lambda shot: told.append(shot.player))

        Systems[Late].add_call_once(Subscriber())
        Systems[Late].add_update(on_event(Shot, lambda _, shot: read.append(shot.player)))
        slow = on_event(Shot, lambda _, shot: slowly.append(shot.player))
        Systems[Late].add_update(slow, every=0.3)

    shoot(listen)
    assert [sorted(each) for lists in heard.values() for each in lists] == [[1, 1, 1, 2, 2, 2]] * 6


def test_the_rules_own_sparks_and_sounds_come_once(tmp_path, monkeypatch):
    with wave.open(str(tmp_path / "bang.wav"), "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes(bytes(100))
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    audio, played = Audio(Assets(tmp_path, "")), count()
    monkeypatch.setattr(audio, "_choose_channel", lambda *_: next(played) * 0)

    def spark(ctx, shot):
        ctx.effects.spawn(Spark())
        ctx.effects.spawn_many(3, Glow(0))
        audio.play("bang.wav")

    party = shoot(lambda _: Systems[Fixed].add_update(on_event(Shot, spark)))
    pygame.mixer.quit()
    for loop in party.loops.values():
        assert (len(loop.effects.query(Spark)), len(loop.effects.query(Glow))) == (6, 18)
    assert next(played) == 12


def test_a_reactive_view_hears_of_each_entity_and_each_change_once():
    told = {}

    def add(loop):
        target, counts = loop.world.spawn(Bullet()), told.setdefault(loop, [0, 0, 0])

        def hit(ctx, shot):
            if shot.player == 1:
                ctx.world.spawn(Bullet())
                ctx.world.replace(target, Bullet(ctx.world.get(target, Bullet).hits + 1))

        def react(ctx, changes):
            for index, rows in enumerate([changes.entered, changes.changed, changes.exited]):
                counts[index] += len(rows)

        Systems[Fixed].add_update(on_event(Shot, hit))
        Systems[Late].add_update(reactive(loop.world.query(Bullet), react))

    shoot(add)
    assert list(told.values()) == [[4, 3, 0]] * 2


def test_animations_go_on_and_a_corrections_mark_shows():
    def add(loop):
        hero = loop.world.spawn(Look(), Glow(0))

        def animate(ctx):
            look = ctx.world.get(hero, Look)
            look.frames += 1
            look.trail.append(look.frames)
            ctx.world.get(hero, Glow).frames += 1

        def mark(ctx, shot):
            if shot.player == 2:
                ctx.world.get(hero, Look).hurt = True

        Systems[Fixed].add_update(on_event(Shot, mark))
        Systems[Late].add_update(animate)

    for loop in shoot(add).loops.values():
        look, glow = loop.world.query(Look, Glow).single()
        assert (look, glow.frames) == (Look(120, list(range(1, 121)), hurt=True), 120)


@pytest.mark.parametrize("by", ["a decoration", "a frame phase"])
def test_an_entity_that_a_guess_spawned_keeps_its_look(by):
    frames = {}

    def add(loop):
        seen = frames[loop] = {}

        def dress(ctx, changes):
            for entity, _ in changes.entered:
                ctx.world.add(entity, Look())

        def animate(ctx):
            for entity, look in ctx.world.query(Entity, Look):
                look.frames += 1
                seen[entity] = seen.get(entity, 0) + 1

        spawn = on_event(Shot, lambda ctx, shot: shot.player == 1 and ctx.world.spawn(Bullet()))
        Systems[Fixed].add_update(spawn)
        if by == "a decoration":
            loop.world.decorate(Bullet, Look, lambda _: Look())
        else:
            Systems[Late].add_update(reactive(loop.world.query(Entity, Bullet), dress))
        Systems[Late].add_update(animate)

    for loop in shoot(add).loops.values():
        assert len(frames[loop]) == 3
        assert {e: look.frames for e, look in loop.world.query(Entity, Look)} == frames[loop]
