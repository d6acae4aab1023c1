"""Several players share one enum, and each has input of their own."""

from dataclasses import dataclass
from enum import Enum

import pygame
import pytest

from mini_ecs import Fixed, Loop, SceneStack, Scope, Systems, World, on_event
from mini_ecs.data import Config, FileError, Recorder, SaveFormat
from mini_ecs.pygame import Bindings

Action = Enum("Action", "FIRE JUMP")


@dataclass
class Buy:
    item: str


def who_presses(seen, **rules):
    def look(ctx):
        seen.extend(n for n in (1, 2, 3) if ctx.input.player(n).pressed(Action.FIRE))

    loop = Loop(World())
    Systems[Fixed].add_update(look, **rules)
    return loop


def test_each_player_has_their_own_and_ctx_input_answers_for_any():
    got = []
    loop = Loop(World())
    Systems[Fixed].add_update(
        lambda ctx: got.extend(
            each.strength(Action.FIRE) for each in (ctx.input, *map(ctx.input.player, (1, 2, 3, 4)))
        )
    )
    with loop:
        loop.input.press(Action.FIRE, 0.25)
        loop.input.press(Action.FIRE, 0.5, player=3)
        loop.step()
    assert got == [0.5, 0.25, 0, 0.5, 0]


@pytest.mark.parametrize("number", [0, 9, "2", True])
def test_a_number_that_is_no_players_is_refused(number):
    with pytest.raises(ValueError, match="there is no player"):
        Loop(World()).input.press(Action.FIRE, player=number)


def test_a_slow_batch_gathers_each_players_presses():
    got = []
    with who_presses(got, every=0.5) as loop:
        loop.input.press(Action.FIRE, player=2)
        loop.input.release(Action.FIRE, player=2)
        loop.step(60)
    assert got == [2]


def test_a_scene_stack_passes_on_whose_press_it_is():
    got = []
    with SceneStack(lambda scenes: who_presses(got)) as scenes:
        scenes.input.press(Action.FIRE, player=3)
        scenes.advance(0.1)
    assert got == [3]


def shop():
    def buy(ctx, event):
        ctx.world.spawn(Buy(f"{event.item} for {ctx.input.sender(event)}"))

    def fire(ctx):
        if ctx.input.player(2).pressed(Action.FIRE):
            ctx.world.spawn(Buy("a shot"))

    with Scope():
        loop = Loop(World())
        Systems[Fixed].add_update(on_event(Buy, buy))
        Systems[Fixed].add_update(fire, every=0.5)
    return loop


def test_a_replay_holds_every_player_and_who_sent_what():
    config, recorder = Config(bindings={Action.FIRE: []}), Recorder()
    with shop() as loop:
        recorder.record(loop, config)
        loop.send(Buy("a hat"), player=3)
        loop.input.press(Action.FIRE, player=2)
        loop.step(40)
        replay = recorder.replay()
    with shop() as again:
        replay.runs[0].play(again, config)
        again.step(40)
        assert list(again.world.query(Buy)) == [Buy("a hat for 3"), Buy("a shot")]


def test_a_save_keeps_whose_the_waiting_input_is():
    saves = SaveFormat({"buy": Buy})
    with shop() as loop:
        loop.input.press(Action.FIRE, player=2)
        loop.step()
        loop.send(Buy("a hat"), player=3)
        data = saves.to_bytes(loop)
    with shop() as again:
        with pytest.raises(FileError, match="save"):
            saves.load_bytes(again, b"\xff" + data)
        saves.load_bytes(again, data)
        again.step(40)
        assert list(again.world.query(Buy)) == [Buy("a hat for 3"), Buy("a shot")]


def test_an_event_that_no_player_sent_has_no_sender():
    with shop() as loop:
        loop.world.emit(Buy("a hat"))
        with pytest.raises(ValueError, match="no players sent"):
            loop.step()


def key(code):
    return pygame.Event(pygame.KEYDOWN, key=code)


def button(pad):
    return pygame.Event(pygame.CONTROLLERBUTTONDOWN, instance_id=pad, button=0)


@pytest.mark.parametrize(
    ("events", "players", "expected"),
    [
        ([key(pygame.K_SPACE)], 2, [1]),
        ([key(pygame.K_RETURN)], 2, [2]),
        ([button(70), button(71)], 2, [1, 2]),
        ([button(70), button(71)], 1, [1]),
    ],
)
def test_a_control_is_a_players_by_its_name_or_by_its_pad(events, players, expected):
    got = []
    bindings = Bindings({Action.FIRE: ["space", "Player 2 Enter", "pad a"]}, players=players)
    with who_presses(got) as loop:
        bindings.feed(events, loop.input)
        loop.step()
    assert got == expected


def test_rebinding_one_player_leaves_the_other(tmp_path):
    table = {Action.FIRE: ["space", "player 2 enter"], Action.JUMP: ["player 2 f1"]}
    bindings = Bindings(table, players=2)
    bindings.persist(tmp_path / "keys.json")
    bindings.listen(Action.FIRE, player=2, swap_with=Action)
    with Loop(World()) as loop:
        bindings.feed([key(pygame.K_F1)], loop.input)
    again = Bindings(table, players=2)
    again.persist(tmp_path / "keys.json")
    assert again.controls(Action.FIRE) == ("player 2 f1", "space")
    assert [again.label(Action.FIRE, player=n) for n in (1, 2)] == ["Space", "F1"]
    assert again.label(Action.JUMP, player=2) == "Enter"
